"""The rows of scripts/bench for series and job logs. Peers' times leave out their start-up."""
import json
import random
from pathlib import Path
from typing import Iterator

from harness import ROOT, SONDE, Row, awk_seconds, best_seconds, conda_peer, library_seconds, run
from readers import date
from series_speed import simulate

ONE_THREAD = ["env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"]


def python_peer(package: str, script: str, *arguments: Path | int) -> float:
    return float(json.loads(run(*ONE_THREAD, conda_peer(package) / "python",
                                ROOT / "bench" / script, *arguments))["seconds"])


def r_peer(expression: str, table: Path) -> float:
    """The least time of an expression on the table's last column, x."""
    program = f"""x <- rev(read.csv(commandArgs(TRUE)))[[1]]
        once <- function(run) {{
          start <- Sys.time()
          suppressWarnings(suppressMessages({expression}))
          as.numeric(Sys.time() - start, units = "secs")
        }}
        cat(min(sapply(1:3, once)))"""
    return float(run(*ONE_THREAD, "Rscript", "-", table, stdin=program + "\n"))


def both_ways(feature: str, table: Path, size: str, peer: str, theirs: float) -> Iterator[Row]:
    yield Row(f"`{feature}`", "command", size, best_seconds(SONDE, feature, table, repeats=20),
              peer, theirs)
    yield Row(f"`{feature}`", "library", size, library_seconds(feature, table), peer, theirs)


def job_log(path: Path, jobs: int, seed: int) -> None:
    """A year of sacct's output."""
    draw = random.Random(seed)
    with path.open("w") as file:
        file.write("JobID|Cluster|Submit|Start|End\n")
        for job in range(jobs):
            submit = job * 365 * 86400 // jobs
            start = submit + draw.randrange(5000)
            end = start + 1 + int(draw.lognormvariate(7, 1.5))
            dates = "|".join(date(moment) for moment in [submit, start, end])
            file.write(f"{job}|c{draw.randrange(5)}|{dates}\n")


def rows(folder: Path, seed: int, is_large: bool) -> Iterator[Row]:
    length = 30_000 if is_large else 1000
    size = f"{length:,} points"
    table, breaks = simulate(folder, "many", length, seed)
    binseg = python_peer("ruptures", "ruptures_binseg.py", table, len(breaks))
    yield from both_ways("segment", table, size, "ruptures' Binseg", binseg)
    yield Row("`segment --report`", "command", size,
              best_seconds(SONDE, "segment", table, "--report", folder / "report.html"),
              "ruptures' Binseg", binseg)
    yield Row("`segment --criterion nml`", "command", size,
              best_seconds(SONDE, "segment", table, "--criterion", "nml"),
              "ruptures' Binseg", binseg)
    yield Row("`segment --model arma`", "command", size,
              best_seconds(SONDE, "segment", table, "--model", "arma"),
              "R's arima: each order once, no breaks",
              r_peer('for (p in 0:3) for (q in 0:3) try(arima(x, c(p, 0, q)), TRUE)', table))
    table = simulate(folder, "garch", length, seed)[0]
    yield Row("`segment --model garch`", "command", size,
              best_seconds(SONDE, "segment", table, "--model", "garch"),
              "R's tseries: each order once, no breaks",
              r_peer("for (p in 0:2) for (q in 1:2) tseries::garch(x, c(p, q), trace = FALSE)",
                     table))

    length = 1_000_000 if is_large else 1000
    table = simulate(folder, "dyadic", length, seed)[0]
    yield from both_ways("watch", table, f"{length:,} points", "river's ADWIN",
                         python_peer("river", "river_adwin.py", table))

    length = 100_000 if is_large else 1000
    table = simulate(folder, "cycles", length, seed)[0]
    yield from both_ways("forecast", table, f"{length:,} points", "R's HoltWinters",
                         r_peer("predict(HoltWinters(ts(x, frequency = 24)), 24, TRUE)", table))

    jobs = 3_000_000 if is_large else 10_000
    job_log(folder / "jobs.txt", jobs, seed)
    yield from both_ways("workload", folder / "jobs.txt", f"{jobs:,} jobs",
                         "mawk splitting the file", awk_seconds(folder / "jobs.txt", "|"))
