"""What the monitor's benchmarks share: processes on loopback, and readings from them."""
import contextlib
import json
import os
import socket
import ssl
import subprocess
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

from harness import SONDE, Word

Process = subprocess.Popen[bytes]


def require(holds: bool, what: str) -> None:
    if not holds:
        raise RuntimeError(what)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def running(*command: Word) -> Iterator[Process]:
    """A process that is killed at the end of the block."""
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(holds: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(OSError):
            if holds():
                return
        if time.monotonic() > deadline:
            raise TimeoutError("the awaited state did not come")
        time.sleep(0.05)


def cpu_seconds(process: Process) -> float:
    """Summed over its threads, from the scheduler's exact count."""
    tasks = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def megabytes(process: Process, field: str = "VmRSS") -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def folder_megabytes(folder: Path) -> float:
    total = 0
    for entry in os.scandir(folder):
        with contextlib.suppress(FileNotFoundError):
            total += entry.stat().st_size
    return total / 1e6


class Server:
    """A configuration in a folder, and the API of a server that runs it."""

    def __init__(self, folder: Path, config: dict[str, Any], credentials: Optional[Path] = None,
                 port: int = 0):
        self.port = port or free_port()
        self.url = f"{'https' if credentials else 'http'}://127.0.0.1:{self.port}"
        self.data = folder / "data"
        self.headers = {"Content-Type": "application/json"}
        self.tls = None
        config = {"listen": f"127.0.0.1:{self.port}", "data_dir": str(self.data), **config}
        if credentials:
            config["tls"] = {"certificate": f"{credentials}/server.crt",
                             "key": f"{credentials}/server.key"}
            config["tokens"] = f"{credentials}/tokens"
            token = (credentials / "admin.token").read_text().strip()
            self.headers["Authorization"] = f"Bearer {token}"
            self.tls = ssl.create_default_context(cafile=credentials / "server.crt")
        (folder / "sonde.yml").write_text(json.dumps(config))
        self.command: list[Word] = [SONDE, "serve", folder / "sonde.yml"]

    def text(self, path: str, body: object = None) -> str:
        data = None if body is None else json.dumps(body).encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                             urllib.request.HTTPSHandler(context=self.tls))
        with opener.open(urllib.request.Request(self.url + path, data, self.headers), None,
                         30) as reply:
            return str(reply.read().decode())

    def metric(self, name: str) -> float:
        """The sum of the samples whose name and labels start so."""
        lines = self.text("/metrics").splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"sonde_{name}"))

    def incidents(self) -> list[dict[str, Any]]:
        """Those that page: a busy machine changes latencies, and so makes regimes."""
        found = json.loads(self.text("/api/v1/incidents"))["incidents"]
        return [one for one in found if one["state"] != "suspected" and one["kind"] != "regime"]

    def await_rounds(self, count: int, seconds: float = 120) -> None:
        wait_until(lambda: self.text("/-/healthy"))
        goal = self.metric("rounds_total") + count
        wait_until(lambda: self.metric("rounds_total") >= goal, seconds)


class Web(ThreadingHTTPServer):
    """A target that fails at /down, and a webhook. It keeps the paths and bodies that it gets."""
    request_queue_size = 1024

    class Handler(BaseHTTPRequestHandler):
        server: "Web"

        def do_GET(self) -> None:
            self.server.paths.append(self.path)
            self.send_response(503 if self.path == "/down" else 200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.server.posts.append(json.loads(body))
            self.send_response(200)
            self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            pass

    def __init__(self, host: str = "127.0.0.1", port: int = 0) -> None:
        super().__init__((host, port), self.Handler)
        self.paths: list[str] = []
        self.posts: list[Any] = []
        self.address = f"{host}:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_bind(self) -> None:
        self.socket.bind(self.server_address)  # the base class would also look its name up
        self.server_address = self.socket.getsockname()

    def handle_error(self, request: object, client_address: object) -> None:
        """A client that was killed is expected."""
