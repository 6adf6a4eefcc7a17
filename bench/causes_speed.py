#!/usr/bin/env python3
"""The time and memory of a round of `causes`, and of reading a trace."""
import json

from completion import csdp_seconds
from harness import BUILD, DATA, SONDE, best_seconds, build, print_table, run


def at_scale() -> None:
    rows = []
    for side, budget, rounds in [(1000, 0.01, 31), (3000, 0.01, 11), (10_000, 0.01, 9),
                                 (100_000, 0.1, 9)]:
        per_source = [20] if side > 10_000 else []
        out = json.loads(run(BUILD / "bench" / "causes_speed", side, budget, rounds, *per_source))
        rows.append([f"{side:,} × {side:,}", f"{out['pairs']:,}", f"{budget:.0%}",
                     f"{1000 * out['median']:,.0f}", f"{1e9 * out['median'] / out['pairs']:.1f}",
                     f"{out['median'] / out['sum']:,.0f}×", f"{out['bytes'] / out['pairs']:.1f}"])
    print_table(["Mesh", "Pairs", "Budget", "Round, ms", "ns a pair", "Ratio to the sum",
                 "Bytes a pair"], rows)


def beside_csdp() -> None:
    times = []
    for _ in range(5):
        out = json.loads(run(SONDE, "replay", DATA / "mesh" / "synthetic-grid.csv.gz", "--json",
                             "--method", "causes", "--warmup", 20))
        times.append(out["results"][0]["seconds"] / out["scored_rounds"])
    peer = csdp_seconds()
    print_table(["A round of synthetic-grid, ms", "One CSDP solve, ms", "Ratio"],
                [[f"{1000 * min(times):.2f}", f"{1000 * peer:,.0f}", f"{peer / min(times):,.0f}×"]])


def reading() -> None:
    trace = DATA / "mesh" / "planetlab.csv.gz"
    out = json.loads(run(BUILD / "bench" / "read_trace", trace))
    peer = best_seconds("zcat", trace)
    print_table(["Reading planetlab, ms", "zcat, ms", "Ratio", "Bytes a result", "At the peak"],
                [[f"{1000 * out['seconds']:.0f}", f"{1000 * peer:.0f}",
                  f"{out['seconds'] / peer:.2f}", f"{out['held'] / out['results']:.1f}",
                  f"{out['peak'] / out['results']:.1f}"]])


if __name__ == "__main__":
    build("causes_speed", "read_trace")
    at_scale()
    beside_csdp()
    reading()
