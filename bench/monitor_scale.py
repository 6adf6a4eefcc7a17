#!/usr/bin/env python3
"""What one server takes as its mesh grows, in rounds of a minute, and how it returns from kill -9.

One process plays the agents, over TLS. It takes about 15 minutes.
Usage: monitor_scale.py [SOURCES TARGETS BUDGET]
"""
import contextlib
import json
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD, SONDE, Word, build, print_table, run
from monitor_rig import Server, cpu_seconds, megabytes, require, running, wait_until

MESHES = [(1000, 1000, "10%"), (3000, 3000, "10%"), (5000, 5000, "1%"), (100, 100_000, "1%")]
ROUND = 60
ROUNDS = 2  # that are measured, after one in which the agents connect


def measure(folder: Path, sources: int, targets: int, budget: str) -> list[Word]:
    credentials = folder / "credentials"
    run(SONDE, "credentials", credentials, *(f"--agent=s{at}" for at in range(sources)))
    (folder / "targets.json").write_text(
        json.dumps([{"targets": [f"t{at}.test:1" for at in range(targets)]}]))
    server = Server(folder, {"meshes": [{
        "name": "scale", "round": ROUND, "budget": budget, "probe": {"kind": "tcp"},
        "sources": [{"name": f"s{at}", "via": "agent"} for at in range(sources)],
        "targets": {"file_sd": "targets.json", "refresh": "1h"}}]}, credentials)

    def mesh_after_round(number: int) -> dict[str, int]:
        while True:
            time.sleep(2)
            require(process.poll() is None, "the server stays up")
            with contextlib.suppress(OSError):  # a long close outlasts a new connection's patience
                mesh = json.loads(server.text("/api/v1/status"))["meshes"][0]
                if mesh["rounds"] >= number:
                    return {"probes": mesh["last_round"]["probes"], "silent": len(mesh["silent"])}

    with running(BUILD / "bench" / "monitor_fleet", server.url, credentials, sources):
        with running(*server.command) as process:
            wait_until(lambda: server.text("/-/healthy"))
            mesh_after_round(1)
            cpu, start, lateness, silent = cpu_seconds(process), time.monotonic(), [], []
            for number in range(2, 2 + ROUNDS):
                last = mesh_after_round(number)
                silent.append(last["silent"])
                lateness.append(server.metric("round_lateness_seconds"))
            cores = (cpu_seconds(process) - cpu) / (time.monotonic() - start)
            memory = megabytes(process, "VmHWM")
            time.sleep(5)
        with sqlite3.connect(server.data / "history.db") as history:
            size, = history.execute(
                "SELECT length(results) + length(verdicts) FROM blocks JOIN rounds "
                "ON number = round WHERE round = ?", [1 + ROUNDS]).fetchone()
        start = time.monotonic()
        with running(*server.command):
            wait_until(lambda: server.text("/-/healthy"))
            restart = time.monotonic() - start
    return [f"{sources:,} × {targets:,}", budget, f"{last['probes']:,}", f"{cores:.2f}",
            f"{memory:,.0f}", f"{max(lateness):.1f}", max(silent),
            f"{size * 86400 / ROUND / 1e9:.1f}", f"{restart:.1f}"]


def main() -> None:
    build("monitor_fleet")
    rows = []
    for mesh in [(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])] if sys.argv[1:] else MESHES:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(Path(folder), *mesh))
    print_table(["Mesh", "Budget", "Probes a round", "Cores", "Peak memory, MB", "Latest close, s",
                 "Most agents silent", "Disk a day, GB", "Restart, s"], rows)


if __name__ == "__main__":
    main()
