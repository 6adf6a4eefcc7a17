"""What the manual takes its reader to have: files, a scheduler, and a Prometheus."""
import gzip
import os
import random
import shutil
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Quick to start, so that its rounds are there to export.
MONITOR = """meshes:
  - {name: storage, round: 100ms, probe: {kind: tcp},
     targets: {name: se01, address: "127.0.0.1:9470"},
     sources: [{name: here, via: local}, {name: ci, via: push}]}
"""


def sonde(words: str) -> str:
    return subprocess.run([os.environ["SONDE"], *words.split()], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def jobs() -> list[tuple[int, int, int]]:
    """Submit time, wait and running time, for six weeks."""
    draw = random.Random(0)
    return [(1_704_067_200 + 1800 * at, draw.randrange(600), draw.randrange(1, 20_000))
            for at in range(2000)]


def sacct() -> str:
    def date(seconds: int) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    return "JobID|Cluster|Partition|Submit|Start|End|Elapsed|State\n" + "".join(
        f"{job}|north|p{job % 2}|{date(at)}|{date(at + wait)}|{date(at + wait + ran)}|"
        f"{date(ran)[-8:]}|COMPLETED\n" for job, (at, wait, ran) in enumerate(jobs()))


def write(folder: Path) -> None:
    """Programs go in the subfolder `build`."""
    for name in ["examples", "deploy"]:
        shutil.copytree(ROOT / name, folder / name)
    trace = sonde("simulate mesh --sources 20 --targets 30 --rounds 24")
    series = sonde("simulate series --example cycles")
    swf = "".join(f"{job} {at} {wait} {ran} 1 -1 -1 1 -1 -1 1 1 1 -1 1 1 -1 -1\n"
                  for job, (at, wait, ran) in enumerate(jobs()))
    files = {"trace.csv": trace, "metrics.csv": series, "running.csv": series, "sonde.yml": MONITOR}
    for name, text in files.items():
        (folder / name).write_text(text)
    for name, text in {"trace.csv.gz": trace, "jobs.swf.gz": swf}.items():
        (folder / name).write_bytes(gzip.compress(text.encode()))

    (folder / "docs").mkdir()
    (folder / "build").mkdir()
    (folder / "build/sonde").symlink_to(os.environ["SONDE"])
    for name, text in {"sacct": sacct(), "collector": series}.items():
        (folder / "build" / name).write_text(f"#!/bin/sh\ncat <<'END'\n{text}END\n")
        (folder / "build" / name).chmod(0o755)


def prometheus(folder: Path) -> str:
    """Stores four hours of two metrics, and returns the command that serves them."""
    minutes = [60 * (int(time.time()) // 60 - ago) for ago in range(240, 0, -1)]
    draw = random.Random(0)
    lines = [f'probe_success{{job="from{source}",instance="se{target}"}} {int(target != 3)} {at}'
             for source in range(5) for target in range(20) for at in minutes]
    lines += [f'http_requests_total{{job="web"}} {100 * count + draw.randrange(50)} {at}'
              for count, at in enumerate(minutes)]
    (folder / "metrics").write_text("\n".join([*lines, "# EOF\n"]))
    (folder / "empty.yml").touch()
    subprocess.run("promtool tsdb create-blocks-from openmetrics --quiet metrics tsdb".split(),
                   cwd=folder, check=True)
    return ("prometheus --web.listen-address=127.0.0.1:9090 --config.file=empty.yml "
            "--storage.tsdb.path=tsdb")
