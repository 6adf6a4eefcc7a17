"""How fast segmentation and workload are: beside ruptures, as series grow, and beside awk.

Usage: python3 bench/series_speed.py [peer] [scaling] [workload] [genetic] [models]
"""
import json
import os
import random
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Sequence

from harness import BUILD, ROOT, SONDE, Word, best_seconds, build, conda_peer, print_table, run

SPEED = BUILD / "bench" / "segment_speed"


def simulate(folder: Path, example: str, length: int, seed: int = 0) -> tuple[Path, list[int]]:
    """A table, and the breaks planted in it."""
    table, truth = folder / "series.csv", folder / "breaks.csv"
    table.write_text(run(SONDE, "simulate", "series", "--example", example, "--length", length,
                         "--seed", seed, "--breaks", truth))
    return table, [int(line) for line in truth.read_text().split()[1:]]


def timed(table: Path, repeats: int, *options: str) -> tuple[float, float]:
    """The library's CPU seconds on one thread, and the code length."""
    seconds, nats = run(SPEED, table, repeats, *options).split()
    return float(seconds), float(nats)


def location_error(truth: Sequence[int], found: Sequence[int]) -> float:
    return fmean(min(abs(at - other) for other in found) for at in truth)


def peer(folder: Path) -> None:
    python = conda_peer("ruptures") / "python"
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    rows: list[list[Word]] = []
    for example in ["dyadic", "many"]:
        figures = []
        for seed in range(5):
            table, truth = simulate(folder, example, 10_000, seed)
            theirs = json.loads(run(python, ROOT / "bench/ruptures_binseg.py", table, len(truth)))
            ours = json.loads(run(SONDE, "segment", table, "--json"))["series"][0]["breaks"]
            figures.append([len(truth), len(ours), theirs["seconds"], timed(table, 50)[0],
                            best_seconds(SONDE, "segment", table, repeats=20),
                            location_error(truth, theirs["breaks"]), location_error(truth, ours)])
        planted, found, binseg, library, command, their_error, error = map(fmean, zip(*figures))
        rows.append([f"{found:.1f} of {planted:.1f}", f"{binseg:.2f} s",
                     f"{1e3 * library:.2f} ms ({binseg / library:.0f}×)",
                     f"{1e3 * command:.1f} ms ({binseg / command:.0f}×)",
                     f"{their_error:.1f}", f"{error:.1f}"])
    print_table(["Breaks found", "Binseg", "Sonde, library", "Sonde, whole command",
                 "Location error, Binseg", "Sonde"], rows)


def scaling(folder: Path) -> None:
    rows: list[list[Word]] = []
    for example in ["stationary", "many"]:
        small, large = (timed(simulate(folder, example, length)[0], 10)[0]
                        for length in [100_000, 1_000_000])
        peak = folder / "peak"
        run("/usr/bin/time", "-o", peak, "-f", "%M", SONDE, "segment", folder / "series.csv")
        rows.append([example, f"{small:.3f} s", f"{large:.3f} s", f"{large / small:.1f}×",
                     f"{int(peak.read_text()) * 1024 / 1e6:.0f}"])
    print_table(["Example", "10⁵ points", "10⁶ points", "Ratio", "Peak bytes a point"], rows)


def workload(folder: Path) -> None:
    generator = random.Random(0)
    rests = [f"{generator.randrange(5000)} {int(generator.lognormvariate(7, 1.5))} 4 -1 -1 4 7200 "
             f"-1 1 {generator.randrange(300)} 12 -1 2 {generator.randrange(1, 51)} -1 -1\n"
             for _ in range(100_003)]
    log = folder / "jobs.swf"
    with log.open("w") as file:
        for first in range(0, 10_000_000, 100_000):
            file.writelines(f"{job} {3 * job} {rest}" for job, rest
                            in enumerate(generator.choices(rests, k=100_000), first))
    awk = best_seconds("awk", "{s+=$4}", log, repeats=3)
    ours = best_seconds(SONDE, "workload", log, repeats=3)
    print_table(["10⁷ jobs at 50 sites", "awk", "Ratio"],
                [[f"{ours:.2f} s", f"{awk:.2f} s", f"{ours / awk:.2f}"]])


def genetic(folder: Path) -> None:
    rows: list[list[Word]] = []
    for example in ["dyadic", "many"]:
        pairs = []
        for seed in range(40):
            table = simulate(folder, example, 10_000, seed)[0]
            pairs.append((timed(table, 3, "ar", "mdl", "fast"),
                          timed(table, 1, "ar", "mdl", "genetic")))
        rows.append([example, f"{fmean(fast[1] <= slow[1] + 1e-6 for fast, slow in pairs):.0%}",
                     f"{fmean(slow[1] - fast[1] for fast, slow in pairs):.0f}",
                     f"{fmean(slow[0] / fast[0] for fast, slow in pairs):.0f}×"])
    print_table(["10⁴ points, 40 seeds", "`fast` matches or beats `genetic`", "By nats, on average",
                 "And is quicker by"], rows)


def models(folder: Path) -> None:
    rows: list[list[Word]] = []
    for example in ["stationary", "dyadic", "many", "garch"]:
        table = simulate(folder, example, 100_000)[0]
        base = timed(table, 5)[0]
        rows.append([example, f"{1e3 * base:.0f} ms",
                     *(f"{timed(table, 2, model)[0] / base:.0f}×" for model in ["arma", "garch"])])
    print_table(["10⁵ points", "`ar`", "`arma`", "`garch`"], rows)


if __name__ == "__main__":
    build("segment_speed")
    parts = {"peer": peer, "scaling": scaling, "workload": workload, "genetic": genetic,
             "models": models}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
