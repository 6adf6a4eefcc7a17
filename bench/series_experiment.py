"""Éltető's experiment on public logs: the raw workload against its difference, under mdl."""
import json
from statistics import fmean, median

from harness import DATA, SONDE, Word, build, print_table, run

LOGS = {"METACENTRUM": "METACENTRUM-2009-2", "KTH": "KTH-SP2-1996-2.1-cln",
        "HPC2N": "HPC2N-2002-2.1-cln", "Thunder": "LLNL-Thunder-2007-1.1-cln"}
SERIES = {"raw": "none", "hourly difference": "difference",
          "smoothed difference": "smoothed-difference"}


def figures(log: str, transform: str) -> list[Word]:
    series = json.loads(run(SONDE, "workload", DATA / "jobs" / f"{log}.swf.gz", "--by", "none",
                            "--max-runtime", "1d", "--criterion", "mdl", "--transform", transform,
                            "--json"))["series"][0]
    segments = series["segments"]

    def present(key: str) -> list[float]:
        return [segment[key] for segment in segments if segment[key] is not None]

    def passing(key: str) -> float:
        return fmean(p >= 0.05 for p in present(key))

    return [len(series["breaks"]), f"{100 * len(series['breaks']) / series['points']:.1f}",
            f"{fmean(present('order')):.1f}", f"{median(present('smallest_root')):.2f}",
            f"{1 - passing('phillips_perron'):.0%}", f"{passing('ljung_box'):.0%}",
            f"{passing('dufour_roy'):.0%}"]


if __name__ == "__main__":
    build()
    print_table(["Log", "Series", "Breaks", "In 100 points", "Mean order", "Median smallest root",
                 "No unit root", "White (Ljung-Box)", "White (Dufour-Roy)"],
                [[title, name, *figures(log, transform)]
                 for title, log in LOGS.items() for name, transform in SERIES.items()])
