#!/usr/bin/env python3
"""The solver beside softImpute and CSDP, and each of the paper's methods beside one CSDP solve."""
import json

from completion import csdp, paper_problem, sample_round, soft_impute, sonde, sufficient_tolerance
from harness import DATA, SONDE, build, print_table, run


def against_soft_impute() -> None:
    rows = []
    for problem, rank in [(paper_problem(), 24), (sample_round("planetlab", 5, 48000), 104)]:
        optimum = sonde(problem, tolerance=1e-4, repeats=1).objective
        peer = soft_impute(problem, optimum, rank)
        enough = sufficient_tolerance(problem, optimum)
        for name, tolerance in [("within 0.1%", enough), ("proved within 0.1%", 1e-3)]:
            ours = sonde(problem, tolerance=tolerance)
            rows.append([f"{problem.rows}×{problem.columns}, {len(problem.entries):,}", name,
                         f"{1000 * ours.seconds:.1f}", f"{abs(ours.objective / optimum - 1):.3%}",
                         f"{1000 * peer.seconds:.0f}", f"{peer.objective / optimum - 1:.3%}",
                         f"{peer.seconds / ours.seconds:.0f}×"])
    print_table(["Problem", "Sonde stops", "Sonde, ms", "Above optimum", "softImpute, ms",
                 "Above optimum", "Ratio"], rows)


def against_csdp() -> float:
    """Returns the time of CSDP's quicker solve."""
    problem = paper_problem()
    peers = {norm: csdp(problem, norm) for norm in ["trace", "max"]}
    rows = []
    for norm, peer in peers.items():
        ours = sonde(problem, "hinge", norm)
        rows.append([norm, f"{1000 * ours.seconds:.1f}", f"{ours.objective:.4f}",
                     f"{1000 * peer.seconds:.0f}", f"{peer.objective:.4f}",
                     f"{peer.seconds / ours.seconds:.0f}×"])
    print_table(["Norm", "Sonde, ms", "Objective", "CSDP, ms", "Objective", "Ratio"], rows)
    return min(peer.seconds for peer in peers.values())


def round_seconds(trace: str, method: str, warmup: int) -> float:
    out = json.loads(run(SONDE, "replay", DATA / "mesh" / f"{trace}.csv.gz", "--method", method,
                         "--warmup", warmup, "--threads", 1, "--json"))
    return float(out["results"][0]["seconds"] / out["scored_rounds"])


def whole_rounds(csdp_seconds: float) -> None:
    rows = []
    for method in ["ewm", "ssvd", "tensor", "mmmf", "mmmfa", "smf", "smfa"]:
        small = round_seconds("synthetic-grid", method, 20)
        rows.append([method, f"{1000 * small:.2f}", f"{csdp_seconds / small:,.0f}×",
                     f"{1000 * round_seconds('planetlab', method, 4):,.0f}"])
    print_table(["Method", "synthetic-grid, ms", "Ratio to one CSDP solve", "planetlab, ms"], rows)


if __name__ == "__main__":
    build("solver")
    against_soft_impute()
    whole_rounds(against_csdp())
