#!/usr/bin/env python3
"""One server with 1,000 agents and 1,000 targets, at 10% in rounds of ten seconds.

The agents speak the real protocol over TLS. The server starts with a soft limit of 1,024
descriptors, its history has a cap small enough for retention to be deleting, and exports run one
after another. Usage: monitor_load.py [ROUNDS]
"""
import json
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from harness import BUILD, SONDE, build, print_table, run
from monitor_rig import Server, cpu_seconds, folder_megabytes, megabytes, running

SIZE = 1000
CAP_MEGABYTES = 80


def export_until(done: threading.Event, data: Path, statuses: list[int]) -> None:
    while not done.wait(10):
        statuses.append(subprocess.call([SONDE, "export", data], stdout=subprocess.DEVNULL))


def measure(folder: Path, rounds: int) -> None:
    credentials = folder / "credentials"
    run(SONDE, "credentials", credentials, *(f"--agent=s{at}" for at in range(SIZE)))
    server = Server(folder, {"retention": {"size": f"{CAP_MEGABYTES}MB", "age": "2m"}, "meshes": [{
        "name": "load", "round": 10, "budget": "10%", "probe": {"kind": "tcp", "timeout": 1},
        "sources": [{"name": f"s{at}", "via": "agent"} for at in range(SIZE)],
        "targets": [{"name": f"t{at}", "address": "127.0.0.1:1"} for at in range(SIZE)]}]},
        credentials)
    done = threading.Event()
    exports: list[int] = []
    probes: list[int] = []
    memory, disk, lateness = [], [], []
    with running("prlimit", "--nofile=1024:", *server.command) as process, \
            running(BUILD / "bench" / "monitor_fleet", server.url, credentials, SIZE):
        exporter = threading.Thread(target=export_until, args=(done, server.data, exports))
        exporter.start()
        start = time.monotonic()
        try:
            while len(probes) < rounds:
                time.sleep(1)
                memory.append(megabytes(process))
                disk.append(folder_megabytes(server.data))
                mesh = json.loads(server.text("/api/v1/status"))["meshes"][0]
                if mesh["rounds"] > len(probes):
                    probes.append(mesh["last_round"]["probes"])
                    lateness.append(server.metric("round_lateness_seconds"))
        finally:
            done.set()
            exporter.join()
        with sqlite3.connect(server.data / "history.db") as history:
            first, size = history.execute(
                "SELECT min(round), max(length(results)) FROM blocks").fetchone()
        capped = server.metric("capped_probes_total") / server.metric("probes_total")
        third = len(memory) // 3
        medians = [sorted(memory[at * third:][:third])[third // 2] for at in range(3)]
        print_table(["Measure", "Value"], [
            ["Rounds", rounds],
            ["Late rounds", f"{server.metric('late_rounds_total'):.0f}"],
            ["Latest close, s", f"{max(lateness):.2f}"],
            ["Probes per round, mean and most", f"{sum(probes) // len(probes)}, {max(probes)}"],
            ["Probes left out to spare a target", f"{capped:.2%}"],
            ["Results", f"{server.metric('results_total'):,.0f}"],
            ["Incidents confirmed", len(server.incidents())],
            ["Server CPU, cores", f"{cpu_seconds(process) / (time.monotonic() - start):.2f}"],
            ["Peak memory, MB", f"{megabytes(process, 'VmHWM'):.0f}"],
            ["Median memory by third of the run, MB", ", ".join(f"{mb:.0f}" for mb in medians)],
            [f"Peak disk under a cap of {CAP_MEGABYTES}, MB", f"{max(disk):.1f}"],
            ["Rounds deleted by retention", first - 1],
            ["Bytes per result", f"{size / max(probes):.1f}"],
            ["Exports, and those that failed", f"{len(exports)}, {sum(map(bool, exports))}"],
            ["Series in /metrics", server.text("/metrics").count("\nsonde_")]])


def main() -> None:
    build("monitor_fleet")
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), int(sys.argv[1]) if len(sys.argv) > 1 else 60)


if __name__ == "__main__":
    main()
