"""The soak's server and agents: kept running, restarted, looked at and measured."""
import contextlib
import json
import os
import random
import signal
import subprocess
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Callable, NamedTuple, Optional

from harness import SONDE, Word, run
from monitor_rig import Process, Server, Web, megabytes, require, wait_until
from soak_network import HUB, Network, address

RACKS = {"r1": [1, 2, 3], "r2": [4, 5, 6], "r3": [7, 8, 9], "r4": [10, 11, 12]}
NODES = [node for rack in RACKS.values() for node in rack]
LASTING = [rack[0] for rack in RACKS.values()]  # never restarted, so that a leak would add up
RESTLESS = [node for node in NODES if node not in LASTING]
SERVICE_PORT = 80
ROUND = 2
SILENT_AFTER = 15


class Reading(NamedTuple):
    megabytes: float
    descriptors: int


class Site:
    """What outlasts a change of binary: the network, the services, the credentials, the history."""

    def __init__(self, folder: Path, cleanup: contextlib.ExitStack) -> None:
        self.folder, self.network = folder, Network(len(NODES), cleanup)
        for node in NODES:
            with self.network.inside(node):
                Web(address(node), SERVICE_PORT)
        cleanup.enter_context(self.network.inside(HUB))
        self.webhook = Web()
        self.credentials = folder / "credentials"
        run(SONDE, "credentials", self.credentials, "--host", address(HUB), "--agent=job",
            *(f"--agent=n{node}" for node in NODES))
        self.list_nodes(NODES)
        feed = {"file_sd": "nodes.json", "name_from": "node"}
        self.server = Server(folder, {
            "listen": "0.0.0.0:9470", "retention": {"age": "3m"},
            "webhooks": f"http://{self.webhook.address}",
            "meshes": [{
                "name": "soak", "round": ROUND, "budget": "40%", "silent_after": SILENT_AFTER,
                "probe": {"kind": "http", "timeout": 0.6}, "targets": feed,
                "sources": [{**feed, "via": "agent"}, {"name": "hub", "via": "local"},
                            {"name": "job", "via": "agent", "intermittent": True}]}]},
            self.credentials, 9470)

    def list_nodes(self, nodes: list[int]) -> None:
        (self.folder / "next.json").write_text(json.dumps([
            {"targets": [f"{address(node)}:{SERVICE_PORT}"],
             "labels": {"node": f"n{node}", "rack": rack}}
            for rack, members in RACKS.items() for node in members if node in nodes]))
        (self.folder / "next.json").replace(self.folder / "nodes.json")


class Fleet(contextlib.ExitStack):
    """The processes of one binary. Each must run until it is stopped, and then exit with 0."""

    def __init__(self, site: Site, binary: Path, chance: random.Random) -> None:
        super().__init__()
        self.site, self.binary, self.chance = site, binary, chance
        self.processes: dict[int, Process] = {}  # by host; the hub's is the server
        self.job: Optional[Process] = None
        self.readings: dict[int, list[Reading]] = defaultdict(list)
        self.done: Counter[str] = Counter()
        self.chores = {self.measure: 1, self.look: 3, self.restart_an_agent: 5, self.run_job: 11,
                       self.export: 29, self.reload: 47}  # seconds between turns
        self.turns = dict.fromkeys(self.chores, time.monotonic() + 5 * ROUND)
        self.callback(self.kill_all)

    def spawn(self, host: int, log: str, *arguments: Word) -> Process:
        with self.site.network.inside(host), open(self.site.folder / f"{log}.log", "ab") as file:
            return subprocess.Popen([self.binary, *map(str, arguments)], stdout=file, stderr=file)

    def spawn_agent(self, host: int, name: str, *options: Word) -> Process:
        return self.spawn(host, name, "agent", "--name", name, *options,
                          "--server", f"https://{address(HUB)}:{self.site.server.port}",
                          "--ca-file", self.site.credentials / "server.crt",
                          "--token-file", self.site.credentials / "agents" / f"{name}.token")

    def start_agent(self, node: int) -> None:
        self.processes[node] = self.spawn_agent(node, f"n{node}")

    def start(self) -> None:
        self.processes[HUB] = self.spawn(HUB, "server", *self.site.server.command[1:])
        wait_until(lambda: self.site.server.text("/-/healthy"))
        for node in NODES:
            self.start_agent(node)

    def stop(self, host: int, how: signal.Signals = signal.SIGTERM) -> None:
        self.processes[host].send_signal(how)
        status = self.processes[host].wait(60)
        del self.processes[host]
        # One that has only just started does not catch signals yet.
        require(status in (0, -how), f"host {host} exited with {status}; see {self.site.folder}")

    def finish(self) -> None:
        for host in sorted(self.processes):
            self.stop(host)

    def kill_all(self) -> None:
        for process in filter(None, [*self.processes.values(), self.job]):
            process.kill()
            process.wait()

    def work(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        """Lets time pass, with each chore in its turn."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not until():
            for host, process in self.processes.items():
                require(process.poll() is None, f"host {host} died; see {self.site.folder}")
            for chore, pause in self.chores.items():
                if time.monotonic() >= self.turns[chore]:
                    chore()
                    self.turns[chore] = time.monotonic() + pause
            time.sleep(0.2)

    def measure(self) -> None:
        for host in (HUB, *LASTING):
            process = self.processes[host]
            self.readings[host].append(Reading(megabytes(process, "RssAnon"),
                                               len(os.listdir(f"/proc/{process.pid}/fd"))))

    def look(self) -> None:
        """As Prometheus and an open page do. The map is drawn on a thread of its own."""
        for path in ("/metrics", "/page/overview", "/page/map", "/api/v1/verdicts",
                     "/api/v1/explain?source=n1&target=n4"):
            self.site.server.text(path)

    def restart_an_agent(self) -> None:
        node = self.chance.choice([node for node in RESTLESS if node in self.processes])
        self.stop(node, self.chance.choice([signal.SIGTERM, signal.SIGKILL]))
        self.start_agent(node)
        self.done["restarts"] += 1

    def run_job(self) -> None:
        if self.job and self.job.poll() is None:
            return
        if self.job:
            require(self.job.returncode == 0, f"agent --once ended with {self.job.returncode}")
            self.done["jobs"] += 1
        self.job = self.spawn_agent(HUB, "job", "--once")

    def export(self) -> None:
        require(run(self.binary, "export", self.site.server.data).count("\n") > 1, "no history")

    def reload(self) -> None:
        self.processes[HUB].send_signal(signal.SIGHUP)
        self.done["reloads"] += 1
