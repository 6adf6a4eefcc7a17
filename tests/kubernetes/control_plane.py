"""A real etcd, API server, controller manager and scheduler, on a bridge in this namespace."""
import json
import secrets
import ssl
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Any, Callable, Optional, Union

BRIDGE = "pods"
ADDRESS = "10.88.0.1"
PORT = 6443
URL = f"https://{ADDRESS}:{PORT}"

Word = Union[str, int, Path]


def run(*command: Word, stdin: str = "") -> str:
    """Runs a command to its end, and returns what it wrote to either stream."""
    done = subprocess.run([str(word) for word in command], input=stdin, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        raise RuntimeError(f"{command}: {done.stdout}")
    return done.stdout


def wait_for(what: str, holds: Callable[[], object], seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if holds():
                return
        except OSError:
            pass
        time.sleep(0.25)
    raise AssertionError(f"gave up waiting for {what}")


class ControlPlane:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.certificate = folder / "api.crt"
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._token = secrets.token_hex()
        self._make_network()
        self._make_credentials()
        self._tls = ssl.create_default_context(cafile=self.certificate)
        self._start("etcd", f"--data-dir={folder}/etcd")
        self.start_api_server()
        common = [f"--kubeconfig={folder}/kubeconfig", "--leader-elect=false", "--secure-port=0"]
        self._start("kube-scheduler", *common)
        self._start("kube-controller-manager", *common, f"--root-ca-file={self.certificate}",
                    f"--flex-volume-plugin-dir={folder}/plugins",
                    "--node-monitor-period=2s", "--node-monitor-grace-period=12s")

    def _make_network(self) -> None:
        run("mount", "-t", "tmpfs", "tmpfs", "/run")  # for the names of network namespaces
        run("ip", "-batch", "-", stdin=f"""link set lo up
            link add {BRIDGE} address 02:00:00:00:00:01 type bridge
            address add {ADDRESS}/16 dev {BRIDGE}
            link set {BRIDGE} up\n""")

    def _make_credentials(self) -> None:
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=api",
            "-addext", f"subjectAltName=IP:{ADDRESS}", "-keyout", self.folder / "api.key",
            "-out", self.certificate)
        (self.folder / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        (self.folder / "kubeconfig").write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "here",
            "clusters": [{"name": "here", "cluster": {
                "server": URL, "certificate-authority": str(self.certificate)}}],
            "users": [{"name": "admin", "user": {"token": self._token}}],
            "contexts": [{"name": "here", "context": {
                "cluster": "here", "user": "admin", "namespace": "sonde"}}]}))

    def _start(self, *command: str) -> None:
        with open(self.folder / f"{command[0]}.log", "ab") as log:
            self.processes[command[0]] = subprocess.Popen(command, stdout=log, stderr=log)

    def start_api_server(self) -> None:
        key = self.folder / "api.key"
        self._start("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379",
                    f"--bind-address={ADDRESS}", f"--advertise-address={ADDRESS}",
                    f"--secure-port={PORT}", f"--tls-cert-file={self.certificate}",
                    f"--tls-private-key-file={key}", f"--token-auth-file={self.folder}/tokens.csv",
                    "--authorization-mode=Node,RBAC", f"--service-account-issuer={URL}",
                    f"--service-account-key-file={key}",
                    f"--service-account-signing-key-file={key}",
                    "--service-cluster-ip-range=10.88.200.0/24")
        wait_for("the API server", lambda: self.text("GET", "/readyz") == "ok", 180)

    def text(self, method: str, path: str, body: Optional[object] = None) -> str:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        request = urllib.request.Request(
            URL + path, json.dumps(body).encode() if body else None, method=method,
            headers={"Authorization": f"Bearer {self._token}", "Content-Type": kind})
        with urllib.request.urlopen(request, context=self._tls, timeout=10) as reply:
            return str(reply.read().decode())

    def call(self, method: str, path: str, body: Optional[object] = None) -> Any:
        return json.loads(self.text(method, path, body))

    def kubectl(self, *words: Word, stdin: str = "") -> str:
        return run("kubectl", f"--kubeconfig={self.folder}/kubeconfig",
                   f"--cache-dir={self.folder}/cache", *words, stdin=stdin)

    def token(self, account: str, audiences: list[str], pod: Optional[Any]) -> str:
        """A token as a kubelet would ask for it."""
        spec: dict[str, object] = {"audiences": audiences}
        if pod:
            spec["boundObjectRef"] = {"apiVersion": "v1", "kind": "Pod",
                                      "name": pod["metadata"]["name"]}
        path = f"/api/v1/namespaces/sonde/serviceaccounts/{account}/token"
        return str(self.call("POST", path, {"spec": spec})["status"]["token"])
