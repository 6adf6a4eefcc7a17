"""What the benchmarks share: building, installing peers, timing and printing."""
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Optional, Sequence, Union

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
SONDE = BUILD / "sonde"
DATA = Path(os.environ.get("SONDE_DATA", ROOT.parent / "shared" / "data"))

Word = Union[str, int, float, Path]


def run(*command: Word, stdin: Optional[str] = None) -> str:
    """Runs a command to its end and returns what it printed."""
    return subprocess.run([str(word) for word in command], input=stdin, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def best_seconds(*command: Word, repeats: int = 5) -> float:
    """The shortest wall time of several runs, with the output thrown away."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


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
