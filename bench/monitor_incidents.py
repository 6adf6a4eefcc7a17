#!/usr/bin/env python3
"""How soon a dead target is confirmed, and how often a healthy mesh pages.

Usage: monitor_incidents.py [ROUNDS]
"""
import sys

from harness import BUILD, Word, build, print_table, run

PROGRAM = BUILD / "bench" / "monitor_incidents"


def main() -> None:
    build("monitor_incidents")
    print_table(["Loss", "Trials", "Exactly one incident", "And within two rounds"],
                [line.split() for line in run(PROGRAM, "dead", 200).splitlines()])
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    rows: list[list[Word]] = [[loss, rounds, *run(PROGRAM, loss, 1000, rounds).split()]
                              for loss in ("random", "bursts", "outages")]
    print_table(["Loss", "Rounds", "Incidents confirmed", "Share of probes lost"], rows)


if __name__ == "__main__":
    main()
