"""What the benchmarks share: building, installing peers, timing and printing."""
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
SONDE = BUILD / "sonde"
DATA = Path(os.environ.get("SONDE_DATA", ROOT.parent / "shared" / "data"))

Word = Union[str, int, float, Path]


@dataclass
class Row:
    """A line of scripts/bench. The figures are seconds, or else a count; less is better."""
    feature: str
    interface: str
    size: str
    ours: float
    peer: str
    theirs: float
    is_time: bool = True


def run(*command: Word, stdin: Optional[str] = None) -> str:
    """Runs a command to its end and returns what it printed."""
    return subprocess.run([str(word) for word in command], input=stdin, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def quickest(action: Callable[[], object], repeats: int) -> float:
    """The shortest wall time of several runs, or of as many as start within ten seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 10:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def best_seconds(*command: Word, repeats: int = 5) -> float:
    """The shortest wall time of several runs, with the output thrown away."""
    words = [str(word) for word in command]
    return quickest(lambda: subprocess.run(words, check=True, stdout=subprocess.DEVNULL,
                                           stderr=subprocess.DEVNULL), repeats)


def awk_seconds(path: Path, separator: str = ",") -> float:
    """The yardstick for a command that reads a file: mawk only splitting it into fields."""
    return best_seconds("mawk", "-F", separator, "{ fields += NF }", path)


def library_seconds(call: str, path: Path, method: str = "causes") -> float:
    """The time of one of the calls in library.cpp."""
    return float(run(BUILD / "bench" / "library", call, path, method))


def build(*programs: str) -> None:
    """Builds sonde and the named programs of bench/, which land in build/bench/."""
    run(ROOT / "scripts" / "install-packages", "test")
    run(ROOT / "scripts" / "build", "-DSONDE_DEVELOPER=ON")
    for program in programs:
        run("cmake", "--build", BUILD, "--target", f"bench_{program}")


def conda_peer(*packages: str) -> Path:
    """Installs conda-forge packages under build/peers, once, and returns their bin folder."""
    prefix = BUILD / "peers" / packages[0]
    if not (prefix / "bin").exists():
        print("Installing", *packages, "from conda-forge with micromamba", file=sys.stderr)
        run("micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", *packages)
    return prefix / "bin"


def print_table(header: Sequence[str], rows: Sequence[Sequence[Word]]) -> None:
    """Prints Markdown, ready for the docs."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell) for cell in row) + " |")
    print(flush=True)
