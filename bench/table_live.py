"""The rows of scripts/bench for the live monitor, all on loopback.

The peer is a Prometheus that holds `probe_success` for every pair of the same mesh, and is asked
the nearest question.
"""
import contextlib
import http.client
import itertools
import json
import random
import sqlite3
import time
import urllib.parse
from pathlib import Path
from typing import Iterator, Optional

from harness import SONDE, Row, awk_seconds, best_seconds, quickest, run
from monitor_cost import cost_per_probe
from monitor_rig import Server, free_port, running, wait_until

START = 1_700_006_400  # a midnight
EVERYTHING = "probe_success"
BY_TARGET = "avg by (target) (probe_success)"
ONE_PAIR = 'probe_success{source="s1",target="t2"}'
QUESTIONS = [("Status", "/api/v1/status", "count(probe_success == 0)"),
             ("Incidents", "/api/v1/incidents", BY_TARGET + " < 0.5"),
             ("Endpoints", "/api/v1/endpoints", BY_TARGET),
             ("Metrics", "/metrics", BY_TARGET),
             ("One pair", "/api/v1/explain?source=s1&target=t2", ONE_PAIR),
             ("Every verdict", "/api/v1/verdicts", EVERYTHING),
             ("The page's map", "/page/map", EVERYTHING)]


def call(port: int, path: str, body: Optional[str] = None) -> bytes:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as link:
        link.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
        reply = link.getresponse()
        text = reply.read()
        if reply.status != 200:
            raise OSError(f"{path}: {text[:200]!r}")
        return text


def query_path(query: str, at: int = START) -> str:
    return "/api/v1/query?" + urllib.parse.urlencode({"query": query, "time": at})


@contextlib.contextmanager
def prometheus(folder: Path, side: int, down: set[int], minutes: int) -> Iterator[int]:
    """The port of a server with one sample of each pair, and a history of `side` × 10 more."""
    with (folder / "metrics").open("w") as file:
        for source, target in itertools.product(range(side), repeat=2):
            file.write(f'probe_success{{source="s{source}",target="t{target}"}} '
                       f"{int(target not in down)} {START}\n")
        for source, target in itertools.product(range(10), range(side)):
            file.writelines(f'history{{source="s{source}",target="t{target}"}} '
                            f"{int(target not in down)} {START + 60 * minute}\n"
                            for minute in range(minutes))
        file.write("# EOF\n")
    run("promtool", "tsdb", "create-blocks-from", "openmetrics", "--quiet",
        "--max-block-duration=24h", folder / "metrics", folder / "tsdb")
    (folder / "empty.yml").touch()
    port = free_port()
    with running("prometheus", f"--web.listen-address=127.0.0.1:{port}",
                 f"--config.file={folder}/empty.yml", f"--storage.tsdb.path={folder}/tsdb"):
        wait_until(lambda: call(port, "/-/ready"))
        yield port


def questions(server: Server, peer: int, size: str) -> Iterator[Row]:
    for feature, path, query in QUESTIONS:
        yield Row(feature, "HTTP", size, quickest(lambda: call(server.port, path), 20),
                  "Prometheus", quickest(lambda: call(peer, query_path(query)), 20))
    for feature, words, query in [("Status", ["status"], QUESTIONS[0][2]),
                                  ("One pair", ["explain", "s1", "t2"], ONE_PAIR)]:
        yield Row(feature, "command", size,
                  best_seconds(SONDE, *words, "--server", server.url, repeats=20), "promtool query",
                  best_seconds("promtool", "query", "instant", f"--time={START}",
                               f"http://127.0.0.1:{peer}", query, repeats=20))


def posting(server: Server, folder: Path, side: int) -> Row:
    """Ten results for each target. The baseline stores them as safely, and does no more."""
    bodies = [json.dumps({"source": "ci", "results": [
        {"id": f"{post}-{at}", "target": f"t{at % side}", "status": "ok", "latency": 0.01, "age": 0}
        for at in range(10 * side)]}) for post in range(10)]
    unsent = iter(bodies)
    ours = quickest(lambda: call(server.port, "/api/v1/results", next(unsent)), len(bodies))
    with contextlib.closing(sqlite3.connect(folder / "plain.db")) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE results (id TEXT PRIMARY KEY, target, status, latency)")

        def store() -> None:
            with database:
                database.executemany("INSERT INTO results VALUES (:id, :target, :status, :latency)",
                                     json.loads(bodies.pop())["results"])
        return Row("Posting results", "HTTP", f"{10 * side:,} results", ours,
                   "Python storing them in SQLite", quickest(store, len(bodies)))


def importing(peer: int, side: int, minutes: int) -> Row:
    url = f"http://127.0.0.1:{peer}"
    end = START + 60 * minutes
    dates = [time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at)) for at in [START, end]]
    return Row("`import prometheus`", "command", f"{10 * side * minutes:,} samples",
               best_seconds(SONDE, "import", "prometheus", "--url", url, "--query", "history",
                            "--as", "trace", "--start", dates[0], "--end", dates[1]),
               "curl fetching the samples",
               best_seconds("curl", "--fail", "--noproxy", "*",
                            url + query_path(f"history[{minutes}m]", end)))


def rows(folder: Path, seed: int, is_large: bool) -> Iterator[Row]:
    side, minutes = (500, 720) if is_large else (20, 60)
    down = set(random.Random(seed).sample(range(side), side // 20))
    port, closed = free_port(), free_port()
    server = Server(folder, {"meshes": [{
        "name": "bench", "round": 4, "budget": 40 * side if is_large else "50%",
        "probe": {"kind": "tcp", "timeout": 0.4},
        "sources": [{"name": "ci", "via": "push"},
                    *({"name": f"s{at}", "via": "local"} for at in range(side))],
        "targets": [{"name": f"t{at}", "address": f"127.0.0.1:{closed if at in down else port}"}
                    for at in range(side)]}]}, port=port)
    with prometheus(folder, side, down, minutes) as peer:
        yield importing(peer, side, minutes)
        with running(*server.command):
            server.await_rounds(4)
            yield from questions(server, peer, f"{side} × {side}")
            yield posting(server, folder, side)

    trace = folder / "trace.csv"
    trace.write_text(run(SONDE, "export", server.data))
    yield Row("`export`", "command", f"{trace.read_text().count(chr(10)) - 1:,} results",
              best_seconds(SONDE, "export", server.data), "mawk splitting the file",
              awk_seconds(trace))

    rate = 200 if is_large else 10
    for kind in ["tcp", "http"]:
        (folder / kind).mkdir()
        cost = cost_per_probe(folder / kind, kind, rate)
        yield Row(f"CPU of a probe, {kind}", "agent", f"{rate} a second", cost.seconds,
                  "blackbox_exporter", cost.peer_seconds)
