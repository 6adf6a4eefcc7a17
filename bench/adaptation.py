#!/usr/bin/env python3
"""SMFA's self-calibration beside each fixed split, and its change detection."""
import json
from statistics import mean

from harness import BUILD, DATA, SONDE, Word, build, print_table, run

# Warm-up rounds and seeds. Traces with few failures need more seeds to show a difference.
TRACES = {"synthetic-grid": (20, 3), "synthetic-transient": (20, 3), "seattle": (20, 3),
          "planetlab": (4, 1), "menog": (20, 10), "grenoble": (20, 5), "strasbourg": (20, 10)}
SPLITS = [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1]


def score(trace: str, *flags: Word) -> tuple[float, float]:
    """Wrong verdicts and pooled MCC, as means over the seeds."""
    warmup, seeds = TRACES[trace]
    runs = json.loads(run(SONDE, "replay", DATA / "mesh" / f"{trace}.csv.gz", "--method", "smfa",
                          "--warmup", warmup, "--repeats", seeds, "--json", *flags))["results"]
    return mean(one["wrong"] for one in runs), mean(one["mcc"] for one in runs)


def self_calibration() -> None:
    rows = []
    for trace in TRACES:
        fixed = {split: score(trace, "--uncertain", split) for split in SPLITS}
        best = min(fixed, key=fixed.__getitem__)
        wrong, mcc = score(trace, "--self-calibrate")
        rows.append([trace, str(best), f"{fixed[best][0]:,.0f}", f"{wrong:,.0f}",
                     f"{wrong / fixed[best][0] - 1:+.1%}",
                     f"{max(fixed_mcc for _, fixed_mcc in fixed.values()):.3f}", f"{mcc:.3f}"])
    print_table(["Trace", "Best fixed split", "Wrong, fixed", "Wrong, calibrated", "Change",
                 "MCC, fixed", "MCC, calibrated"], rows)


if __name__ == "__main__":
    build("change_detection")
    print(run(BUILD / "bench" / "change_detection"), flush=True)
    self_calibration()
