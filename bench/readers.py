#!/usr/bin/env python3
"""Each reader's time and memory at two sizes, beside awk splitting the same file."""
import resource
import tempfile
import time
from pathlib import Path
from typing import Callable

from harness import BUILD, Word, build, print_table, run

ROWS = 100_000
EPOCH = 1_700_000_000


def date(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(EPOCH + seconds))


def trace(k: int) -> str:
    return f"{date(k // 10_000 * 60)}Z,s{k // 100 % 100},t{k % 100},ok,{k % 977 / 8}"


def trace_json(k: int) -> str:
    return '{{"time":"{}","source":"{}","target":"{}","status":"{}","value":{}}}'.format(
        *trace(k).split(","))


def sacct(k: int) -> str:
    return f"{k}|north|p{k % 7}|{date(k)}|{date(k + 60)}|{date(k + 660)}|00:10:00|COMPLETED"


def pbs(k: int) -> str:
    return (f"11/14/2023 22:13:20;E;{k}.head;user=u{k % 99} group=staff jobname=run queue=q{k % 7} "
            f"ctime={EPOCH + k} qtime={EPOCH + k} etime={EPOCH + k} start={EPOCH + k + 60} "
            f"exec_host=n1/0 Resource_List.ncpus=4 end={EPOCH + k + 660} Exit_status=0")


def grid_engine(k: int) -> str:
    return (f"q{k % 7}:n1:staff:u{k % 99}:run:{k}:sge:0:{EPOCH + k}:{EPOCH + k + 60}:"
            f"{EPOCH + k + 660}:{'0:' * 28}-q main:0.000000:NONE:0:0")


def htcondor(k: int) -> str:
    return (f'ClusterId = {k}\nProcId = 0\nOwner = "u{k % 99}"\nQDate = {EPOCH + k}\n'
            f"JobCurrentStartDate = {EPOCH + k + 60}\nJobStatus = 4\nRequestCpus = 1\n"
            f"CompletionDate = {EPOCH + k + 660}\n")


# Name, reader, separator, header and the text of row k.
FORMATS: list[tuple[str, str, str, str, Callable[[int], str]]] = [
    ("Trace, CSV", "trace", ",", "time,source,target,status,value", trace),
    ("Trace, JSON Lines", "trace", ",", "", trace_json),
    ("Series", "series", ",", "time,a,b", lambda k: f"{date(k)}Z,{k % 977 / 8},{k % 31}"),
    ("Job table", "jobs", ",", "site,submit,start,end",
     lambda k: f"p{k % 7},{EPOCH + k},{EPOCH + k + 60},{EPOCH + k + 660}"),
    ("SWF", "jobs", " ", "", lambda k: f"{k} {k} 60 600 4 -1 -1 4 900 -1 1 7 8 -1 3 {k % 7} -1 -1"),
    ("sacct", "jobs", "|", "JobID|Cluster|Partition|Submit|Start|End|Elapsed|State", sacct),
    ("PBS", "jobs", " ", "", pbs),
    ("Grid Engine", "jobs", ":", "", grid_engine),
    ("HTCondor", "jobs", " ", "", htcondor),
]


def seconds(*command: Word) -> float:
    """The processor time of one run."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(path: Path, reader: str, separator: str) -> tuple[float, float, float]:
    """The reader's least time, mawk's, and the MiB that the reader adds at its peak."""
    ours: list[Word] = [BUILD / "bench" / "read_logs", reader, path]
    runs = [(seconds(*ours), seconds("mawk", "-F", separator, "{ fields += NF }", path))
            for _ in range(5)]
    return min(own for own, _ in runs), min(awk for _, awk in runs), float(run(*ours)) / 2**20


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        for name, reader, separator, header, row in FORMATS:
            costs = []
            for count in [ROWS, 10 * ROWS]:
                with path.open("w") as file:
                    file.write(header + "\n")
                    file.writelines(row(k) + "\n" for k in range(count))
                costs.append(measure(path, reader, separator))
            rows.append([name, *(f"{1000 * own:.0f}" for own, _, _ in costs),
                         *(f"{memory:.1f}" for _, _, memory in costs),
                         f"{costs[1][0] / costs[1][1]:.1f}"])
    print_table(["Format", "100,000 rows, ms", "A million, ms", "100,000, MiB", "A million, MiB",
                 "Time over mawk's"], rows)


if __name__ == "__main__":
    build("read_logs")
    main()
