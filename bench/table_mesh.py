"""The rows of scripts/bench for traces: replay, complete and the solver."""
import json
import random
from pathlib import Path
from typing import Iterator

from completion import Problem, csdp, soft_impute, sonde, sufficient_tolerance
from harness import SONDE, Row, awk_seconds, best_seconds, library_seconds, run

AWK = "mawk splitting the file"


def sampled_round(lines: list[str], sources: int, targets: int, seed: int) -> Problem:
    """A fifth of the last round, as one of SMF's solves has."""
    last = lines[-1].split(",")[0]
    rows = [line.split(",") for line in lines if line.startswith(last)]
    places = [{name: at for at, name in enumerate(sorted({row[side] for row in rows}))}
              for side in [1, 2]]
    return Problem(sources, targets, [
        (places[0][row[1]], places[1][row[2]], 1 if row[3] == "fail" else -1)
        for row in random.Random(seed).sample(rows, len(rows) // 5)])


def rows(folder: Path, seed: int, is_large: bool) -> Iterator[Row]:
    sources, targets, rounds = (400, 400, 30) if is_large else (60, 80, 30)
    size = f"{sources} × {targets} × {rounds}"
    simulate = [str(SONDE), "simulate", "mesh", f"--sources={sources}", f"--targets={targets}",
                f"--rounds={rounds}", f"--seed={seed}"]
    lines = run(*simulate).splitlines(keepends=True)
    trace, tenth = folder / "trace.csv", folder / "tenth.csv"
    trace.write_text("".join(lines))
    draw = random.Random(seed)
    tenth.write_text(lines[0] + "".join(line for line in lines[1:] if draw.random() < 0.1))
    awk = awk_seconds(trace)

    results = {result["method"]: result
               for result in json.loads(run(SONDE, "replay", trace, "--json"))["results"]}
    wrong = {method: result["fp"] + result["fn"] for method, result in results.items()}
    yield Row("Wrong verdicts at 10%", "command", size, wrong.pop("causes"),
              "The better of SMFA and a sweep", min(wrong.values()), is_time=False)
    yield Row("`replay` of `causes`", "library", size, library_seconds("replay", trace),
              "SMFA, on Sonde's solver", library_seconds("replay", trace, "smfa"))
    yield Row("`replay` of `causes`", "command", size,
              best_seconds(SONDE, "replay", trace, "--method", "causes"), AWK, awk)
    yield Row("`replay --report`", "command", size,
              best_seconds(SONDE, "replay", trace, "--method", "causes", "--report",
                           folder / "report.html"), AWK, awk)
    yield Row("`complete`", "command", size, best_seconds(SONDE, "complete", tenth),
              "SMF, on Sonde's solver", best_seconds(SONDE, "complete", tenth, "--method", "smf"))
    yield Row("`complete`", "library", size, library_seconds("complete", tenth),
              "SMF, on Sonde's solver", library_seconds("complete", tenth, "smf"))
    yield Row("`describe`", "command", size, best_seconds(SONDE, "describe", trace), AWK, awk)
    yield Row("`simulate mesh`", "command", size, best_seconds(*simulate), AWK, awk)

    problem = sampled_round(lines, sources, targets, seed)
    entries = f"{len(problem.entries):,} entries"
    optimum = sonde(problem, tolerance=1e-4, repeats=1)
    yield Row("Matrix completion", "solver", entries,
              sonde(problem, tolerance=sufficient_tolerance(problem, optimum.objective)).seconds,
              "softImpute", soft_impute(problem, optimum.objective, optimum.rank).seconds)
    if not is_large:  # CSDP would take hours
        solve = csdp(problem).seconds
        yield Row("MMMF", "solver", entries, sonde(problem, "hinge").seconds, "CSDP", solve)
        yield Row("`experiment`", "command", size,
                  best_seconds(SONDE, "experiment", trace, "--repeats=1", "--warmup=0", repeats=1),
                  "One such CSDP solve a round", solve * rounds)
