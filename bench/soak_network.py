"""A star of network namespaces with no route out, and a firewall in each to plant faults with."""
import contextlib
import ctypes
import os
from typing import Iterator, Sequence

from harness import run

HUB = 0  # the host that routes between the others
CLONE_NEWNET = 0x40000000


def address(host: int) -> str:
    return f"10.77.{host}.2"


def enter(namespace: int) -> None:
    """Moves this thread, and so whatever it starts from now on."""
    if ctypes.CDLL(None, use_errno=True).setns(namespace, CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "cannot enter a network namespace")


class Network:
    def __init__(self, nodes: int, cleanup: contextlib.ExitStack) -> None:
        """Makes the hub and the hosts 1 to `nodes`, which `cleanup` removes."""
        self.names = [f"sonde-soak-{os.getpid()}-{host}" for host in range(nodes + 1)]
        for name in self.names:
            run("ip", "netns", "add", name)
            cleanup.callback(run, "ip", "netns", "delete", name)
        self.ip(HUB, "link set lo up", f"address add {address(HUB)}/32 dev lo")
        run("ip", "netns", "exec", self.names[HUB], "tee", "/proc/sys/net/ipv4/ip_forward",
            stdin="1")
        for host in range(1, nodes + 1):
            link, gateway = f"node{host}", f"10.77.{host}.1"
            self.ip(HUB, f"link add {link} type veth peer name uplink netns {self.names[host]}",
                    f"address add {gateway}/24 dev {link}", f"link set {link} up")
            self.ip(host, "link set lo up", f"address add {address(host)}/24 dev uplink",
                    "link set uplink up", f"route add 10.77.0.0/16 via {gateway}")
            self.ip(HUB, f"route add {address(host)} dev {link} src {address(HUB)}")

    def ip(self, host: int, *commands: str) -> None:
        run("ip", "-netns", self.names[host], "-batch", "-", stdin="\n".join(commands))

    @contextlib.contextmanager
    def inside(self, host: int) -> Iterator[None]:
        """Sockets, threads and processes that are made in the block stay on that host."""
        with open("/proc/thread-self/ns/net") as before, \
                open(f"/run/netns/{self.names[host]}") as there:
            enter(there.fileno())
            try:
                yield
            finally:
                enter(before.fileno())

    def filter(self, rules: Sequence[str]) -> None:
        """Replaces the nftables rules that each packet meets once, on the host that it is for."""
        chain = "\n".join(["type filter hook input priority 0", "iif lo accept", *rules])
        for name in self.names:
            run("ip", "netns", "exec", name, "nft", "-f", "-",
                stdin=f"flush ruleset\ntable ip soak {{\nchain input {{\n{chain}\n}}\n}}\n")


def among(hosts: Sequence[int]) -> str:
    return "{" + ", ".join(address(host) for host in hosts) + "}"


def partition(side: Sequence[int], other: Sequence[int]) -> list[str]:
    return [f"ip saddr {among(sender)} ip daddr {among(receiver)} drop"
            for sender, receiver in ((side, other), (other, side))]


def loss(percent: int) -> str:
    return f"numgen random mod 100 < {percent} drop"
