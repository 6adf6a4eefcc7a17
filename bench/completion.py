"""Matrix completion problems, and the time that Sonde and its peers take to solve them."""
import csv
import gzip
import itertools
import random
import re
import resource
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, DATA, ROOT, conda_peer, run

PENALTY = 10  # C, as in the paper


@dataclass
class Problem:
    rows: int
    columns: int
    entries: list[tuple[int, int, int]]  # row, column, and +1 for failed or -1 for ok

    def text(self) -> str:
        lines = [f"{i} {j} {sign}" for i, j, sign in self.entries]
        return "\n".join([f"{self.rows} {self.columns}", *lines, ""])


@dataclass
class Solved:
    seconds: float
    objective: float
    rank: int = 0


def sample_round(trace: str, number: int, count: int) -> Problem:
    """A seeded sample of one round of a trace."""
    sources: dict[str, int] = {}
    targets: dict[str, int] = {}
    with gzip.open(DATA / "mesh" / f"{trace}.csv.gz", "rt") as file:
        rounds = itertools.groupby(csv.DictReader(file), key=lambda row: row["time"])
        for _, rows in itertools.islice(rounds, number + 1):
            entries = [(sources.setdefault(row["source"], len(sources)),
                        targets.setdefault(row["target"], len(targets)),
                        1 if row["status"] == "fail" else -1) for row in rows]
    return Problem(len(sources), len(targets), random.Random(1).sample(entries, count))


def paper_problem() -> Problem:
    """The size of one of SMF's solves in the paper: 1,516 entries of 79 x 96."""
    return sample_round("synthetic-grid", 30, 1516)


def sonde(problem: Problem, loss: str = "squared", norm: str = "trace", tolerance: float = 1e-3,
          repeats: int = 10) -> Solved:
    """The least processor time of several cold solves, on one thread."""
    words = run(BUILD / "bench" / "solver", loss, norm, PENALTY, tolerance, repeats,
                stdin=problem.text()).split()
    return Solved(float(words[0]), float(words[1]), int(words[4]))


def sufficient_tolerance(problem: Problem, optimum: float) -> float:
    """Like its peer, Sonde gets the loosest setting that comes within 0.1% of the optimum."""
    return next(tolerance for tolerance in [0.05, 0.03, 0.02, 0.01, 0.005, 0.001]
                if sonde(problem, tolerance=tolerance, repeats=1).objective < 1.001 * optimum)


def soft_impute(problem: Problem, optimum: float, rank: int) -> Solved:
    """The least processor time in which R's softImpute comes within 0.1% of the optimum."""
    rscript = conda_peer("r-softimpute") / "Rscript"
    words = run("env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", rscript,
                ROOT / "bench" / "soft_impute.R", PENALTY, 1.001 * optimum, rank,
                stdin=problem.text()).split()
    return Solved(float(words[0]), float(words[1]))


def hinge_program(problem: Problem, norm: str) -> str:
    """MMMF as a semidefinite program over [A Y; Y' B], in SDPA's sparse format.

    A diagonal block holds each entry's loss and surplus, then the max norm's bound and slacks.
    """
    nodes = problem.rows + problem.columns
    count = len(problem.entries)
    cells: list[tuple[int, int, int, int, float]] = []
    for k, (i, j, sign) in enumerate(problem.entries, 1):
        cells += [(k, 1, i + 1, problem.rows + j + 1, sign / 2), (k, 2, k, k, 1),
                  (k, 2, count + k, count + k, -1), (0, 2, k, k, -PENALTY)]
    sides = [1] * count
    diagonal = 2 * count
    if norm == "trace":
        cells += [(0, 1, i, i, -0.5) for i in range(1, nodes + 1)]
    else:
        bound = diagonal + 1
        cells.append((0, 2, bound, bound, -1))
        for i in range(1, nodes + 1):
            cells += [(count + i, 1, i, i, 1), (count + i, 2, bound + i, bound + i, 1),
                      (count + i, 2, bound, bound, -1)]
        sides += [0] * nodes
        diagonal = bound + nodes
    lines = [[len(sides)], [2], [nodes, -diagonal], sides, *cells]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def csdp(problem: Problem, norm: str = "trace") -> Solved:
    """The processor time of one hinge-loss solve by CSDP, on one thread, to a gap of 0.1%."""
    if not shutil.which("csdp"):
        run(ROOT / "scripts" / "install-packages", "test")
    # Debian's default BLAS is the slow reference one; R's environment has OpenBLAS.
    openblas = conda_peer("r-softimpute").parent / "lib" / "libopenblas.so.0"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "problem").write_text(hinge_program(problem, norm))
        Path(folder, "param.csdp").write_text("axtol=1e-5\natytol=1e-5\nobjtol=5e-4\n")
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        out = run("env", "-C", folder, "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1",
                  f"LD_PRELOAD={openblas}", "csdp", "problem")
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    return Solved(seconds, -float(re.findall(r"Primal objective value: (\S+)", out)[0]))


def csdp_seconds() -> float:
    """The yardstick for a method's whole round: one CSDP solve of the paper's size."""
    return csdp(paper_problem()).seconds
