"""The table of scripts/bench. Inputs are made afresh from a seed, so none can be tuned to."""
import argparse
import random
import sys
import tempfile
from pathlib import Path

import table_live
import table_mesh
import table_series
from harness import Row, build, print_table

PARTS = {"mesh": table_mesh.rows, "series": table_series.rows, "live": table_live.rows}


def three_digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}".rstrip(".")


def cells(row: Row) -> list[str]:
    def shown(figure: float) -> str:
        return f"{three_digits(1000 * figure)} ms" if row.is_time else f"{figure:,.0f}"
    return [row.feature, row.interface, row.size, shown(row.ours), row.peer, shown(row.theirs),
            f"{three_digits(row.theirs / row.ours)}×"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench")
    parser.add_argument("parts", nargs="*", choices=[*PARTS, []])
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    arguments = parser.parse_args()
    build("library", "solver")
    rows = []
    for part in arguments.parts or PARTS:
        for is_large in [False, True]:
            with tempfile.TemporaryDirectory() as folder:
                for row in PARTS[part](Path(folder), arguments.seed, is_large):
                    print(*cells(row), sep="  ", file=sys.stderr)
                    rows.append(row)
    features = [(row.feature, row.interface, row.peer) for row in rows]
    rows.sort(key=lambda row: features.index((row.feature, row.interface, row.peer)))
    print(f"Seed {arguments.seed}\n")
    print_table(["Feature", "Through", "Input", "Sonde", "Peer or baseline", "Its figure", "Ratio"],
                [cells(row) for row in rows])


if __name__ == "__main__":
    main()
