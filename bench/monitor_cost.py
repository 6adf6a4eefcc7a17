#!/usr/bin/env python3
"""CPU per probe: Sonde's agent beside blackbox_exporter.

One server drives both at once, with the same targets and the same pacing, so they share the load
of the machine. The agent's figure includes its talk with the server, as the exporter's does.
The target is the server's own listener.
"""
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import SONDE, Word, build, print_table
from monitor_rig import Server, cpu_seconds, free_port, megabytes, running

ROUND = 5


@dataclass
class Cost:
    seconds: float
    peer_seconds: float
    megabytes: float
    peer_megabytes: float


def cost_per_probe(folder: Path, kind: str, rate: int) -> Cost:
    port, exporter = free_port(), f"127.0.0.1:{free_port()}"
    address = f"127.0.0.1:{port}" if kind == "tcp" else f"http://127.0.0.1:{port}/-/healthy"
    (folder / "modules.yml").write_text(f"modules: {{only: {{prober: {kind}}}}}")
    server = Server(folder, {"meshes": [{
        "name": "cost", "round": ROUND, "budget": "100%", "probe": {"kind": kind, "timeout": 0.5},
        "sources": [{"name": "agent", "via": "agent"},
                    {"name": "peer", "via": "blackbox", "url": f"http://{exporter}",
                     "module": "only"}],
        "targets": [{"name": f"t{at}", "address": address} for at in range(rate * ROUND)]}]},
        port=port)
    with running("prometheus-blackbox-exporter", f"--web.listen-address={exporter}",
                 f"--config.file={folder}/modules.yml") as peer, running(*server.command), \
            running(SONDE, "agent", "--server", server.url, "--name", "agent") as agent:
        def reading() -> list[float]:
            return [cpu_seconds(agent), cpu_seconds(peer),
                    server.metric('results_total{mesh="cost",status="ok"}') / 2]
        server.await_rounds(1)
        before = reading()
        server.await_rounds(4)
        ours, theirs, probes = (after - first for after, first in zip(reading(), before))
        if probes < 0.98 * 4 * rate * ROUND:
            raise RuntimeError("some probes did not succeed")
        return Cost(ours / probes, theirs / probes, megabytes(agent), megabytes(peer))


def main() -> None:
    build()
    rows: list[list[Word]] = []
    for kind in ("tcp", "http"):
        for rate in (10, 200):
            with tempfile.TemporaryDirectory() as folder:
                cost = cost_per_probe(Path(folder), kind, rate)
            rows.append([kind, rate, f"{1e6 * cost.seconds:.0f}", f"{1e6 * cost.peer_seconds:.0f}",
                         f"{cost.seconds / cost.peer_seconds:.2f}", f"{cost.megabytes:.0f}",
                         f"{cost.peer_megabytes:.0f}"])
    print_table(["Probe", "Per second", "Agent, µs", "Exporter, µs", "Ratio", "Agent, MB",
                 "Exporter, MB"], rows)


if __name__ == "__main__":
    main()
