#!/usr/bin/env python3
"""How the live page and the reports scale. Every probe is a TCP connection on loopback."""
import contextlib
import json
import random
import statistics
import tempfile
from pathlib import Path
from typing import Any, Iterator

from harness import ROOT, SONDE, build, print_table, run
from monitor_rig import Server, Web, free_port, running


@contextlib.contextmanager
def served(size: int, seconds: int, web: Web) -> Iterator[str]:
    """The address of a square mesh that has run two rounds. One target in fifty is down."""
    closed = f"127.0.0.1:{free_port()}"
    mesh = {
        "name": "bench", "round": f"{seconds}s", "budget": 3 * size, "probe": {"kind": "tcp"},
        "sources": [{"name": f"source{at}", "via": "local", "labels": {"site": f"s{at % 10}"}}
                    for at in range(size)],
        "targets": [{"name": f"target{at}", "address": closed if at % 50 == 1 else web.address,
                     "labels": {"site": f"s{at % 10}"}} for at in range(size)]}
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), {"meshes": [mesh]})
        with running(*server.command):
            server.await_rounds(2, 600)
            yield server.url + "/"


def measure(repeats: int, *urls: str) -> Any:
    return json.loads(run("node", ROOT / "web" / "tools" / "measure.js", repeats, *urls))


def page() -> None:
    web = Web()
    with served(50, 10, web) as small, served(1000, 10, web) as large:
        results = measure(9, small, large)
    with served(10_000, 60, web) as huge:
        results += measure(3, huge)
    print_table(["Mesh", "Usable after, median", "Slowest", "Largest view"], [
        [f"{size:,} × {size:,}", f"{statistics.median(result['ms']):.0f} ms",
         f"{max(result['ms']):.0f} ms", f"{result['bytes'] / 1e3:.0f} kB"]
        for size, result in zip([50, 1000, 10_000], results)])


def report() -> None:
    """A million timed points at full precision, with spikes of one point up and down."""
    generator = random.Random(1)
    values = [generator.gauss(at // 250_000, 1) for at in range(1_000_000)]
    spikes = generator.sample(range(len(values)), 200)
    for at in spikes:
        values[at] += generator.choice([-1, 1]) * generator.uniform(10, 100)
    rows = "".join(f"{1_700_000_000 + 10 * at},{value!r}\n" for at, value in enumerate(values))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.html"
        run(SONDE, "segment", "-", "--report", path, stdin="time,load\n" + rows)
        data = path.read_text().split('id="data">')[1].split("</script>")[0]
        drawn = set(json.loads(data)["extra"][0]["y"])
        kept = sum(values[at] in drawn for at in spikes)
        size = path.stat().st_size
    print_table(["Points", "Report", "Spikes drawn"],
                [[f"{len(values):,}", f"{size / 1e6:.1f} MB", f"{kept} of {len(spikes)}"]])


if __name__ == "__main__":
    build()
    run(ROOT / "scripts" / "install-web-tools")
    report()
    page()
