#!/usr/bin/env python3
"""`causes` on the seven traces, beside the sweep and the best of the paper's methods."""
import json
from statistics import geometric_mean, mean
from typing import Any, Optional

from harness import DATA, SONDE, Word, build, print_table, run

Run = dict[str, Any]

WARMUPS = {"seattle": 20, "planetlab": 4, "menog": 20, "grenoble": 20, "strasbourg": 20,
           "synthetic-grid": 20, "synthetic-transient": 20}
PAPER_METHODS = "ewm,mmmf,smf,smfa"


def replay(trace: str, warmup: int, *options: Word, seeds: int = 3) -> list[Run]:
    out = run(SONDE, "replay", DATA / "mesh" / f"{trace}.csv.gz", "--json", "--warmup", warmup,
              "--repeats", seeds, *options)
    results: list[Run] = json.loads(out)["results"]
    return results


def wrong(runs: list[Run], budget: str = "10%") -> float:
    return float(mean(each["wrong"] for each in runs if each["budget"] == budget))


def best_of_paper(trace: str, warmup: int) -> float:
    """One seed each, since these methods are slow."""
    runs = (replay(trace, warmup, "--method", PAPER_METHODS, seeds=1)
            + replay(trace, warmup, "--method", PAPER_METHODS, "--smooth", seeds=1))
    return float(min(each["wrong"] for each in runs))


def errors(is_warm: bool) -> None:
    rows, ratios = [], []
    for trace, rounds in WARMUPS.items():
        warmup = rounds if is_warm else 0
        ours = replay(trace, warmup, "--method", "causes", "--budget", "10%,5%,2.5%")
        sweep = wrong(replay(trace, warmup, "--method", "sweep"))
        paper = best_of_paper(trace, warmup)
        ratios.append(min(sweep, paper) / wrong(ours))
        counts = [sweep, paper, wrong(ours), wrong(ours, "5%"), wrong(ours, "2.5%")]
        rows.append([trace, *(f"{count:,.0f}" for count in counts), f"{ratios[-1]:.1f}×"])
    rows.append(["Geometric mean", "", "", "", "", "", f"{geometric_mean(ratios):.1f}×"])
    print_table(["Warm" if is_warm else "Cold", "Sweep", "Paper", "causes", "At 5%", "At 2.5%",
                 "Best baseline ÷ causes"], rows)


def mean_of(runs: list[Run], part: str, key: str, digits: int) -> str:
    values: list[Optional[float]] = [each[part][key] for each in runs]
    known = [value for value in values if value is not None]
    return f"{mean(known):.{digits}f}" if known else "none"


def trust() -> None:
    rows = []
    for trace, warmup in WARMUPS.items():
        ours = replay(trace, warmup, "--method", "causes")
        sweep = replay(trace, warmup, "--method", "sweep")
        rows.append([trace, mean_of(ours, "calibration", "error", 3),
                     mean_of(ours, "calibration", "failed_when_sure", 3),
                     str(max(each["longest_unprobed"] for each in ours)),
                     mean_of(ours, "lasting_alone", "mean_delay", 1),
                     mean_of(sweep, "lasting_alone", "mean_delay", 1)])
    print_table(["Warm", "Calibration error", "Failed, of those given 0.9 or more", "Longest wait",
                 "Delay, lone pair", "The sweep's"], rows)


def simulated() -> None:
    rows = []
    for name, options in [("All faults", ""), ("No site links", "--site-links 0"),
                          ("Nor degraded endpoints", "--site-links 0 --degraded 0")]:
        faults = options.split()
        runs: list[Run] = []
        for seed in range(3):
            trace = run(SONDE, "simulate", "mesh", "--rounds", 300, "--seed", seed, *faults)
            runs += json.loads(run(SONDE, "replay", "-", "--warmup", 20, "--json",
                                   "--method", "causes,sweep", stdin=trace))["results"]
        both = [runs[0::2], runs[1::2]]
        rows.append([name, *(f"{wrong(method):,.0f}" for method in both),
                     *(mean_of(method, "lasting_alone", "mean_delay", 1) for method in both)])
    print_table(["Simulated", "causes", "Sweep", "Delay, lone pair", "The sweep's"], rows)


if __name__ == "__main__":
    build()
    trust()
    simulated()
    errors(is_warm=True)
    errors(is_warm=False)
