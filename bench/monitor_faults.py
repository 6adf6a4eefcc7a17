#!/usr/bin/env python3
"""What the monitor loses when things go wrong around it. It fails if it loses anything.

Each trial has a real agent that probes a live target and a dead one, so there is an incident to
keep. The results in the history are compared with the probes counted at the targets.
Run it as root: the full disk is a small tmpfs. Usage: monitor_faults.py [KILLS]
"""
import contextlib
import http.client
import json
import random
import select
import socket
import socketserver
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Callable

from harness import ROOT, SONDE, Word, build, print_table, run
from monitor_rig import Process, Server, Web, megabytes, require, running, wait_until


class Link(socketserver.ThreadingTCPServer):
    """Carries the agent's connections to the server. While cut, it swallows every byte."""
    daemon_threads = True

    class Handler(socketserver.BaseRequestHandler):
        server: "Link"

        def handle(self) -> None:
            with contextlib.suppress(OSError), \
                    socket.create_connection(("127.0.0.1", self.server.far_port)) as far:
                while True:
                    ready = select.select([self.request, far], [], [])[0][0]
                    data = ready.recv(65536)
                    if not data:
                        return
                    if not self.server.is_cut:
                        (self.request if ready is far else far).sendall(data)

    def __init__(self, far_port: int) -> None:
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.far_port, self.is_cut = far_port, False
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Trial(contextlib.ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder, self.web = folder, Web()
        targets = [{"name": name, "address": f"http://{self.web.address}/{name}"}
                   for name in ("up", "also-up", "down")]
        self.server = Server(folder, {"webhooks": f"http://{self.web.address}", "meshes": [{
            "name": "m", "round": 0.3, "probe": {"kind": "http", "timeout": 0.2},
            "sources": [{"name": "agent", "via": "agent"}, {"name": "poster", "via": "push"}],
            "targets": [*targets, {"name": "posted", "address": "127.0.0.1:1"}],
            "never": {"source": "agent", "target": "posted"}}]})
        self.link = Link(self.server.port)

    def serve(self, *prefix: Word) -> Process:
        process = self.enter_context(running(*prefix, *self.server.command))
        wait_until(lambda: self.server.text("/-/healthy"))
        return process

    def start_agent(self) -> None:
        self.enter_context(running(SONDE, "agent", "--name", "agent", "--server",
                                   f"http://127.0.0.1:{self.link.server_address[1]}"))
        wait_until(self.server.incidents)
        self.incident = self.server.incidents()[0]["id"]

    def stored(self, source: str) -> list[list[str]]:
        rows = (line.split(",") for line in run(SONDE, "export", self.server.data).splitlines())
        return [row for row in rows if row[1] == source]

    def audit(self) -> str:
        """Every probe that reached a target is stored once, and the incident is the same one."""
        def balances() -> bool:
            probes = len(self.web.paths)
            return len(self.stored("agent")) == probes == len(self.web.paths)
        wait_until(balances)
        ids = [found["id"] for found in self.server.incidents() if found["kind"] == "target"]
        require(ids == [self.incident], "the incident changed")
        return f"{len(self.web.paths)} probes each stored once; the incident kept its id"


def kills(trial: Trial) -> str:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    process, posted = trial.serve(), 0
    trial.start_agent()

    def post() -> None:
        trial.server.text("/api/v1/results", {"source": "poster", "results": [
            {"id": str(posted), "mesh": "m", "target": "posted", "status": "ok", "age": 0}]})

    for _ in range(count):
        threading.Timer(random.uniform(0.02, 1), process.kill).start()
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                post()
                posted += 1
        process.wait()
        require(posted <= len(trial.stored("poster")) <= posted + 1, "a posted result is amiss")
        process = trial.serve()
        with contextlib.closing(sqlite3.connect(trial.server.data / "history.db")) as history:
            require(history.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "damaged")
        require(trial.incident in [found["id"] for found in trial.server.incidents()], "new id")
    post()
    require(len(trial.stored("poster")) == posted + 1, "a retry counted twice")
    news = Counter(post["id"] for post in trial.web.posts if post["kind"] == "target")
    return (f"{count} kills; {posted + 1} posted results and {trial.audit()}, "
            f"and was announced {news[trial.incident]} time(s)")


def full_disk(trial: Trial) -> str:
    trial.server.data.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", trial.server.data)
    trial.callback(run, "umount", trial.server.data)
    trial.serve()
    trial.start_agent()
    with contextlib.suppress(OSError):
        (trial.server.data / "filler").write_bytes(bytes(4_000_000))
    wait_until(lambda: trial.server.metric("history_failing"))
    trial.server.await_rounds(20)
    (trial.server.data / "filler").unlink()
    wait_until(lambda: not trial.server.metric("history_failing"))
    return f"Reported, and recovered; {trial.audit()}"


def clock_steps(trial: Trial) -> str:
    offset = trial.folder / "offset"
    offset.write_text("+0")
    trial.serve("env", f"LD_PRELOAD={next(Path('/usr/lib').glob('*/faketime/libfaketimeMT.so.1'))}",
                f"FAKETIME_TIMESTAMP_FILE={offset}", "FAKETIME_NO_CACHE=1",
                "FAKETIME_DONT_FAKE_MONOTONIC=1")
    trial.start_agent()
    for step in ("+400d", "-1d", "+0"):
        (trial.folder / "next").write_text(step)
        (trial.folder / "next").replace(offset)
        trial.server.await_rounds(10)
    require(trial.server.metric("clock_steps_total") == 3, "the steps went unnoticed")
    late = trial.server.metric("late_rounds_total")
    return f"3 steps reported, {late:.0f} late rounds; {trial.audit()}"


def partition(trial: Trial) -> str:
    trial.serve()
    trial.start_agent()
    trial.link.is_cut = True
    time.sleep(15)
    require({found["kind"]: found["stale"] for found in trial.server.incidents()}
            == {"target": True, "silent": False}, "the partition went unnoticed")
    trial.link.is_cut = False
    wait_until(lambda: any(found["state"] == "resolved" for found in trial.server.incidents()))
    return f"One silent incident, resolved; {trial.audit()}"


def churn(trial: Trial) -> str:
    """Not a loss but a leak: a fifth of 500 targets is replaced in every round."""
    feed = trial.folder / "targets.json"
    trial.server = Server(trial.folder, {"meshes": [{
        "name": "m", "round": 0.3, "probe": {"kind": "tcp"},
        "sources": [{"name": f"s{at}", "via": "local"} for at in range(4)],
        "targets": {"file_sd": str(feed), "name_from": "id"}}]}, port=trial.server.port)
    process, memory = trial.serve(), []
    for first in range(0, 30_000, 100):
        (trial.folder / "next").write_text(json.dumps([
            {"targets": [f"127.0.0.1:{trial.server.port}"], "labels": {"id": f"t{at}"}}
            for at in range(first, first + 500)]))
        (trial.folder / "next").replace(feed)
        time.sleep(0.3)
        memory.append(megabytes(process))
    require(memory[-1] < 1.1 * memory[99], "memory grew")
    return (f"30,000 targets came and went; {memory[99]:.0f}, {memory[199]:.0f} and "
            f"{memory[-1]:.0f} MB after each third; {len(trial.server.incidents())} incidents")


def main() -> None:
    build()
    run(ROOT / "scripts" / "install-packages", "bench-monitor")
    faults: dict[str, Callable[[Trial], str]] = {
        "Full disk": full_disk, "Clock steps": clock_steps, "Partition": partition,
        "kill -9": kills, "Churn": churn}
    rows = []
    for name, fault in faults.items():
        with tempfile.TemporaryDirectory() as folder, Trial(Path(folder)) as trial:
            rows.append([name, fault(trial)])
            print(*rows[-1], file=sys.stderr)
    print_table(["Fault", "Outcome"], rows)


if __name__ == "__main__":
    main()
