#!/usr/bin/env python3
"""A server and twelve agents across network namespaces, through faults, packet loss and churn.

It fails unless each fault pages once, as the right incident, and is resolved; nothing else pages;
ThreadSanitizer finds nothing; and memory and descriptors stay flat. Run it as root. The logs stay
in build/soak.
"""
import argparse
import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Iterator, NamedTuple, Optional, Sequence

from harness import BUILD, ROOT, SONDE, Word, build, print_table, run
from monitor_rig import cpu_seconds, require
from soak_fleet import (LASTING, NODES, RACKS, RESTLESS, ROUND, SERVICE_PORT, SILENT_AFTER, Fleet,
                        Site)
from soak_network import HUB, address, loss, partition

FOLDER = BUILD / "soak"
STEADY_LOSS = loss(1)
PATIENCE = 120  # seconds for an incident to come or go; how soon it does is measured, not judged
# Megabytes, from the middle third of a part to its last. One step of an agent's heap is up to 0.26.
MOST_GROWTH = 0.3
PLANTED_RACE = """#include <thread>
int count;
int main() { std::thread other([] { ++count; }); ++count; other.join(); }"""


class Fault(NamedTuple):
    name: str
    incident: Optional[tuple[str, str]]  # kind and subject; None if it must page nobody
    rules: Sequence[str] = ()
    stopped: Optional[int] = None  # the node whose agent is down
    unlisted: Optional[int] = None  # the node that discovery drops
    members: Sequence[int] = ()  # nodes that may page before their group, if it then absorbs them


class Episode(NamedTuple):
    fault: Fault
    seconds_to_page: float
    seconds_to_resolve: float
    early_pages: int
    complaint: str


def faults(chance: random.Random) -> Iterator[Fault]:
    """One of each, on hosts chosen at random."""
    def cut_off(hosts: list[int]) -> list[str]:
        return partition(hosts, [host for host in (HUB, *NODES) if host not in hosts])

    service = f"tcp dport {SERVICE_PORT}"
    a, b, c, d, e, f = chance.sample(NODES, 6)
    dead, retired = chance.sample(RESTLESS, 2)
    rack, other_rack = chance.sample(list(RACKS), 2)
    yield Fault("A service refuses connections", ("target", f"n{a}"),
                [f"ip daddr {address(a)} {service} reject with tcp reset"])
    yield Fault("A node's probes are dropped", ("source", f"n{b}"),
                [f"ip saddr {address(b)} {service} drop"])
    yield Fault("One path is dropped", ("pair", f"n{c} -> n{d}"),
                [f"ip saddr {address(c)} ip daddr {address(d)} {service} drop"])
    yield Fault("A node is cut off", ("target", f"n{e}"), cut_off([e]))
    yield Fault("A rack is cut off", ("group", f"rack={rack}"), cut_off(RACKS[rack]))
    inside = RACKS[other_rack]
    yield Fault("A rack reaches only itself and the server", ("group", f"rack={other_rack}"),
                partition(inside, [node for node in NODES if node not in inside]), members=inside)
    yield Fault("A node is cut off from the server", ("silent", f"n{f}"),
                [f"ip saddr {address(f)} tcp dport 9470 drop",
                 f"ip daddr {address(f)} tcp sport 9470 drop"])
    yield Fault("Every agent is cut off from the server", ("mesh", "silent sources"),
                [f"tcp {end} 9470 drop" for end in ("sport", "dport")])
    yield Fault("An agent is killed", ("silent", f"n{dead}"), stopped=dead)
    yield Fault("A node is retired, and comes back", None, stopped=retired, unlisted=retired)
    yield Fault("Another 4% of packets are lost", None, [loss(4)])


def play(fault: Fault, fleet: Fleet) -> Episode:
    site, first = fleet.site, len(fleet.site.webhook.posts)

    def news() -> list[tuple[str, ...]]:
        by_id = {(post["id"], post["state"]): post for post in site.webhook.posts[first:]}
        return [(post["kind"], post["subject"], post["resolution"] or post["state"])
                for post in by_id.values()]  # a delivery may be repeated

    def seconds_until(state: str) -> float:
        start = time.monotonic()
        if fault.incident:
            awaited = (*fault.incident, state)
            fleet.work(PATIENCE, lambda: awaited in news())
        return time.monotonic() - start

    site.network.filter([STEADY_LOSS, *fault.rules])
    site.list_nodes([node for node in NODES if node != fault.unlisted])
    if fault.stopped:
        fleet.stop(fault.stopped, signal.SIGKILL)
    to_page = seconds_until("confirmed")
    # Long enough for any side effect to page as well.
    fleet.work(max(2 * ROUND, SILENT_AFTER + 3 * ROUND - to_page))
    before_mending = news()
    site.network.filter([STEADY_LOSS])
    site.list_nodes(NODES)
    if fault.stopped:
        fleet.start_agent(fault.stopped)
    to_resolve = seconds_until("recovered")
    fleet.work(4 * ROUND)

    states = ("confirmed", "recovered")
    expected = [(*fault.incident, state) for state in states] if fault.incident else []
    early = [(kind, f"n{node}") for kind in ("source", "target") for node in fault.members
             if (kind, f"n{node}", "absorbed") in before_mending]
    is_right = all([item for item in heard if item[:2] not in early] == wanted
                   for heard, wanted in ((before_mending, expected[:1]), (news(), expected)))
    complaint = "" if is_right else f"{fault.name}: expected {expected}, got {news()}"
    print(time.strftime("%T"), complaint or f"{fault.name}: {to_page:.0f}s, {to_resolve:.0f}s",
          file=sys.stderr)
    return Episode(fault, to_page, to_resolve, len(early), complaint)


def thirds(values: Sequence[float]) -> list[Sequence[float]]:
    return [values[at * len(values) // 3:(at + 1) * len(values) // 3] for at in range(3)]


class Soak:
    def __init__(self, site: Site, seed: int) -> None:
        self.site, self.chance = site, random.Random(seed)
        self.episodes: list[Episode] = []
        self.complaints: list[str] = []
        self.parts: list[list[Word]] = []
        self.footprints: list[list[Word]] = []

    def run_part(self, part: str, minutes: float) -> None:
        """Plays every fault, and goes on until the time is up."""
        start, server = time.monotonic(), self.site.server
        with Fleet(self.site, FOLDER / part, random.Random(self.chance.random())) as fleet:
            fleet.start()
            self.site.network.filter([STEADY_LOSS])
            fleet.work(10 * ROUND)
            self.episodes += [play(fault, fleet) for fault in faults(self.chance)]
            while (end := start + 60 * minutes) > time.monotonic():
                self.episodes += [play(fault, fleet) for fault in faults(self.chance)
                                  if time.monotonic() < end]
            seconds = time.monotonic() - start
            self.parts.append([
                part, f"{seconds / 60:.1f}",
                *(f"{server.metric(f'{name}_total'):,.0f}"
                  for name in ("rounds", "late_rounds", "results")),
                *(fleet.done[chore] for chore in ("restarts", "jobs", "reloads")),
                sum(found["kind"] == "regime"
                    for found in json.loads(server.text("/api/v1/incidents"))["incidents"]),
                f"{sum(map(cpu_seconds, fleet.processes.values())) / seconds:.3f}"])
            fleet.finish()
        for host in (HUB, *LASTING):
            self.judge_footprint(part, host, fleet)

    def judge_footprint(self, part: str, host: int, fleet: Fleet) -> None:
        name = "server" if host == HUB else f"agent n{host}"
        readings = fleet.readings[host]
        (FOLDER / f"{part}-{host}.csv").write_text("".join(f"{mb},{n}\n" for mb, n in readings))
        memory = [median(third) for third in thirds([one.megabytes for one in readings])]
        descriptors = [median(third) for third in thirds([one.descriptors for one in readings])]
        self.footprints.append([part, name, ", ".join(f"{mb:.2f}" for mb in memory),
                                ", ".join(f"{count:.0f}" for count in descriptors)])
        # ThreadSanitizer's own record of accesses grows for long, so that memory says nothing.
        if part == "plain" and memory[2] > memory[1] + MOST_GROWTH:
            self.complaints.append(f"{part}: the memory of the {name} grew")
        if descriptors[2] > descriptors[0] + 2:
            self.complaints.append(f"{part}: the descriptors of the {name} grew")

    def judge_pages(self) -> None:
        self.complaints += [episode.complaint for episode in self.episodes if episode.complaint]
        paged = {post["id"] for post in self.site.webhook.posts}
        planted = sum(bool(episode.fault.incident) + episode.early_pages
                      for episode in self.episodes)
        if len(paged) != planted:
            self.complaints.append(f"{len(paged)} incidents paged, not {planted}")

    def print(self) -> None:
        by_name = defaultdict(list)
        for episode in self.episodes:
            by_name[episode.fault.name].append(episode)
        rows: list[list[Word]] = []
        for name, episodes in by_name.items():
            incident = episodes[0].fault.incident
            times = zip(*((one.seconds_to_page, one.seconds_to_resolve) for one in episodes))
            rows.append([name, f"`{incident[0]}`" if incident else "none",
                         f"{sum(not one.complaint for one in episodes)} of {len(episodes)}",
                         sum(one.early_pages for one in episodes),
                         *(f"{max(seconds):.0f}" if incident else "" for seconds in times)])
        print_table(["Fault", "Incident", "Right", "Early pages", "Slowest page, s",
                     "Slowest resolution, s"], rows)
        print_table(["Build", "Minutes", "Rounds", "Late", "Results", "Agent restarts",
                     "`--once` jobs", "Reloads", "`regime` incidents", "Cores"], self.parts)
        print_table(["Build", "Process", "Memory by third, MB", "Descriptors by third"],
                    self.footprints)


def race_reports() -> list[Path]:
    return sorted(FOLDER.glob("race.*"))


def build_sanitized() -> Path:
    """Builds sonde under ThreadSanitizer, and shows that a race would be noticed."""
    folder = BUILD / "tsan"
    run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DSONDE_SANITIZE=thread",
        "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_FLAGS=-O1 -g1")
    run("cmake", "--build", folder, "--target", "sonde_cli", "--parallel", os.cpu_count() or 1)
    require("__tsan_write8" in run("nm", "-D", folder / "sonde"), "sonde is not instrumented")
    os.environ["TSAN_OPTIONS"] = f"log_path={FOLDER}/race"  # and no suppressions
    run("c++", "-fsanitize=thread", "-xc++", "-", "-o", FOLDER / "planted", stdin=PLANTED_RACE)
    subprocess.call(FOLDER / "planted")
    require(any("data race" in report.read_text() for report in race_reports()),
            "a planted race went unnoticed")
    race_reports()[0].unlink()
    return folder / "sonde"


def replay_a_wide_mesh(binary: Path) -> None:
    """The soak's own mesh is too small for the estimator to use threads."""
    trace = run(SONDE, "simulate", "mesh", "--sources=400", "--targets=400", "--rounds=3")
    run(binary, "replay", "-", "--method=causes", stdin=trace)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plain", type=float, default=20, metavar="MINUTES")
    parser.add_argument("--sanitized", type=float, default=10, metavar="MINUTES")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    build()
    run(ROOT / "scripts" / "install-packages", "bench-soak")
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    parts = [("plain", SONDE, options.plain)] if options.plain else []
    if options.sanitized:
        parts.append(("TSan", build_sanitized(), options.sanitized))
        replay_a_wide_mesh(parts[-1][1])
    for part, binary, _ in parts:
        shutil.copy(binary, FOLDER / part)  # so that a build during the soak changes nothing

    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)  # so that the cleanup runs
    print("Seed", options.seed, file=sys.stderr)
    with contextlib.ExitStack() as cleanup:
        soak = Soak(Site(FOLDER, cleanup), options.seed)
        for part, _, minutes in parts:
            soak.run_part(part, minutes)
    soak.judge_pages()
    soak.complaints += [f"ThreadSanitizer wrote {report}" for report in race_reports()]
    soak.print()
    sys.exit("\n".join(soak.complaints) or None)


if __name__ == "__main__":
    main()
