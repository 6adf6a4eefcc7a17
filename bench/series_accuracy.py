"""How often segmentation is right: on simulated series, annotated series and job logs.

Usage: python3 bench/series_accuracy.py [simulated] [annotated] [logs] [online] [forecasts]
"""
import gzip
import json
import random
import sys
from statistics import mean
from typing import Any, Optional

import annotated
from harness import BUILD, DATA, SONDE, Word, build, print_table, run

DAY = 86400
SHUFFLES = 40
LOGS = {"METACENTRUM": "METACENTRUM-2009-2.swf.gz", "KTH": "KTH-SP2-1996-2.1-cln.swf.gz",
        "HPC2N": "HPC2N-2002-2.1-cln.swf.gz"}

Job = tuple[int, int, int]  # submit, wait and run times


def first_series(*arguments: Word, stdin: Optional[str] = None) -> Any:
    return json.loads(run(SONDE, *arguments, "--json", stdin=stdin))["series"][0]


def simulated() -> None:
    print("| Over 1,000 seeds | Result |\n| --- | --- |")
    print(run(BUILD / "bench" / "series_rates", 1000), flush=True)


def annotated_series() -> None:
    folder = DATA / "series" / "tcpd"
    marks = json.loads((folder / "annotations.json").read_text())
    rows: list[list[Word]] = []
    for criterion in ["robust", "mdl", "no breaks"]:
        coverings, scores = [], []
        for name, by_person in marks.items():
            options = [] if criterion == "no breaks" else ["--criterion", criterion]
            series = first_series("segment", folder / f"{name}.csv", *options)
            breaks = series["breaks"] if options else []
            people = list(by_person.values())
            coverings.append(annotated.covering(people, breaks, series["segments"][-1]["end"]))
            scores.append(annotated.f1(people, breaks))
        rows.append([criterion, f"{mean(coverings):.3f}", f"{mean(scores):.3f}"])
    print_table([f"{len(marks)} annotated series", "Covering", "F1"], rows)


def read_log(name: str) -> list[Job]:
    with gzip.open(DATA / "jobs" / name, "rt", errors="replace") as lines:
        fields = [line.split() for line in lines if line.strip() and line[0] != ";"]
    jobs = [(int(float(job[1])), int(float(job[2])), int(float(job[3]))) for job in fields]
    first = min(jobs)[0]
    return [(submit - first, wait, ran) for submit, wait, ran in jobs if min(wait, ran) >= 0]


def break_times(jobs: list[Job], triple_from: float) -> list[int]:
    """In seconds. Jobs submitted from `triple_from` on count three times."""
    rows = [f"{submit},{submit + wait},{submit + wait + ran}\n" * (1 if submit < triple_from else 3)
            for submit, wait, ran in jobs]
    series = first_series("workload", "-", stdin="accept,start,end\n" + "".join(rows))
    first_hour = -(-min(jobs)[0] // 3600)
    return [(first_hour + index) * 3600 for index in series["breaks"]]


def logs() -> None:
    rows: list[list[Word]] = []
    for title, name in LOGS.items():
        jobs = read_log(name)
        days = list(range(max(jobs)[0] // DAY + 1))
        halfway = len(days) // 2 * DAY
        false_breaks, found = [], []
        for seed in range(SHUFFLES):
            random.Random(seed).shuffle(days)
            shuffled = [(days[submit // DAY] * DAY + submit % DAY, wait, ran)
                        for submit, wait, ran in jobs]
            false_breaks.append(len(break_times(shuffled, float("inf"))))
            found.append(any(abs(time - halfway) <= 7 * DAY
                             for time in break_times(shuffled, halfway)))
        rows.append([title, len(break_times(jobs, float("inf"))), f"{mean(false_breaks):.2f}",
                     f"{mean(found):.1%}"])
    print_table(["Log", "Breaks", "With its days shuffled", "Tripling found within 7 days"], rows)


def online() -> None:
    print("| `watch` | Result |\n| --- | --- |")
    print(run(BUILD / "bench" / "series_online"), flush=True)


def forecasts() -> None:
    rows: list[list[Word]] = []
    for title, name in LOGS.items():
        test = first_series("workload", DATA / "jobs" / name, "--by", "none", "--backtest")
        losses = [score["loss"] for score in test["scores"]]
        rows.append([title, test["origins"], *(f"{loss:.3f}" for loss in losses),
                     f"{1 - losses[0] / min(losses[1:]):.1%}",
                     f"{test['scores'][0]['coverage']:.1%}"])
    print_table(["Log", "Forecasts", "Sonde", "Same as now", "Same as yesterday", "One AR model",
                 "Better than the best by", "90% interval covers"], rows)


if __name__ == "__main__":
    build("series_rates", "series_online")
    parts = {"simulated": simulated, "annotated": annotated_series, "logs": logs, "online": online,
             "forecasts": forecasts}
    for part in sys.argv[1:] or parts:
        parts[part]()
