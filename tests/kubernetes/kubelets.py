"""Stands in for the kubelets, the container runtime, the pod network and cluster DNS.

Each pod that the scheduler binds runs from its spec: in a network namespace of its own, as its
user, on a read-only root that holds only the libraries, the binary and its volumes."""
import base64
import os
import re
import signal
import subprocess
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from control_plane import ADDRESS, BRIDGE, PORT, ControlPlane, Word, run

NAMESPACE = "/api/v1/namespaces/sonde"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"


@dataclass
class Pod:
    manifest: Any
    folder: Path
    ip: str
    process: subprocess.Popen[bytes] = field(init=False)
    tokens: dict[Path, list[str]] = field(default_factory=dict)  # each file's audiences

    @property
    def node(self) -> str:
        return str(self.manifest["spec"]["nodeName"])

    def log(self) -> str:
        return (self.folder / "log").read_text()


def replace_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".new").write_bytes(content)
    path.with_suffix(".new").rename(path)


class Kubelets:
    def __init__(self, plane: ControlPlane, binary: Path) -> None:
        self.plane = plane
        self.binary = binary
        self.nodes: set[str] = set()
        self.pods: dict[str, Pod] = {}
        self._started = 0
        self._lock = threading.Lock()
        threading.Thread(target=self._work, daemon=True).start()

    def add_node(self, name: str, zone: str) -> None:
        room = {"cpu": "4", "memory": "8Gi", "pods": "10"}
        self.plane.call("POST", "/api/v1/nodes", {
            "metadata": {"name": name, "labels": {"kubernetes.io/os": "linux",
                                                  "topology.kubernetes.io/zone": zone}},
            "status": {"capacity": room, "allocatable": room}})
        self.plane.call("POST", LEASES, {"metadata": {"name": name}})
        with self._lock:
            self.nodes.add(name)

    def power_off(self, node: str) -> None:
        """Tells Kubernetes nothing."""
        with self._lock:
            self.nodes.remove(node)
            for name in [name for name, pod in self.pods.items() if pod.node == node]:
                self._stop(name, signal.SIGKILL)

    def running(self, app: str) -> list[Pod]:
        with self._lock:
            return [pod for pod in self.pods.values()
                    if pod.manifest["metadata"]["labels"]["app.kubernetes.io/name"] == app]

    def fresh_tokens(self, pod: Pod) -> dict[Path, bytes]:
        account = pod.manifest["spec"]["serviceAccountName"]
        return {path: self.plane.token(account, audiences, pod.manifest).encode()
                for path, audiences in pod.tokens.items()}

    def _work(self) -> None:
        while True:
            try:
                self._sync()
            except OSError:  # the API server is down, or a volume's source is not there yet
                pass
            time.sleep(1)

    def _sync(self) -> None:
        now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        for node in self.plane.call("GET", "/api/v1/nodes")["items"]:
            name = node["metadata"]["name"]
            if name not in self.nodes:
                continue
            self.plane.call("PATCH", f"{LEASES}/{name}", {"spec": {"renewTime": now}})
            if [each["status"] for each in node["status"].get("conditions", [])] != ["True"]:
                self.plane.call("PATCH", f"/api/v1/nodes/{name}/status",
                                {"status": {"conditions": [{"type": "Ready", "status": "True"}]}})
        for manifest in self.plane.call("GET", f"{NAMESPACE}/pods")["items"]:
            with self._lock:
                if manifest["spec"].get("nodeName") in self.nodes:
                    self._sync_pod(manifest)

    def _sync_pod(self, manifest: Any) -> None:
        name = manifest["metadata"]["name"]
        if "deletionTimestamp" in manifest["metadata"]:
            if name in self.pods:
                self._stop(name, signal.SIGTERM)
            self.plane.call("DELETE", f"{NAMESPACE}/pods/{name}?gracePeriodSeconds=0")
            return
        if name not in self.pods:
            self.pods[name] = self._start(manifest)
        ready = {"type": "Ready", "status": "True"}
        if not any(ready.items() <= each.items() for each in manifest["status"]["conditions"]):
            ip = self.pods[name].ip
            self.plane.call("PATCH", f"{NAMESPACE}/pods/{name}/status", {"status": {
                "phase": "Running", "podIP": ip, "podIPs": [{"ip": ip}], "conditions": [ready]}})

    def _start(self, manifest: Any) -> Pod:
        name, spec = manifest["metadata"]["name"], manifest["spec"]
        container = spec["containers"][0]
        self._started += 1
        pod = Pod(manifest, self.plane.folder / name,
                  f"10.88.{1 + self._started // 250}.{1 + self._started % 250}")
        volumes = {volume["name"]: self._make_volume(pod, volume) for volume in spec["volumes"]}
        for path, token in self.fresh_tokens(pod).items():
            replace_file(path, token)
        self._connect(pod)

        fields = {"spec.nodeName": pod.node, "status.podIP": pod.ip}
        env = {each["name"]: each.get("value") or fields[each["valueFrom"]["fieldRef"]["fieldPath"]]
               for each in container.get("env", [])}
        command: list[Word] = [
            "ip", "netns", "exec", name, "bwrap", "--unshare-user", "--cap-drop", "ALL",
            "--uid", spec["securityContext"]["runAsUser"], "--dev", "/dev",
            "--ro-bind", self.binary, "/usr/bin/sonde", "--ro-bind", pod.folder / "hosts",
            "/etc/hosts"]
        for libraries in ["/usr/lib", "/lib", "/lib64"]:
            command += ["--ro-bind-try", libraries, libraries]
        for mount in container["volumeMounts"]:
            command += ["--ro-bind" if mount.get("readOnly") else "--bind", volumes[mount["name"]],
                        mount["mountPath"]]
        command += ["--remount-ro", "/", "/usr/bin/sonde"]
        command += [re.sub(r"\$\((\w+)\)", lambda name: env[name[1]], word)
                    for word in container["args"]]
        env |= {"PATH": os.environ["PATH"], "KUBERNETES_SERVICE_HOST": ADDRESS,
                "KUBERNETES_SERVICE_PORT": str(PORT)}
        with open(pod.folder / "log", "wb") as log:
            pod.process = subprocess.Popen([str(word) for word in command], env=env, stdout=log,
                                           stderr=log, start_new_session=True)
        return pod

    def _make_volume(self, pod: Pod, volume: Any) -> Path:
        claim = volume.get("persistentVolumeClaim")
        folder = Path(self.plane.folder / claim["claimName"] if claim else
                      pod.folder / volume["name"])
        folder.mkdir(parents=True, exist_ok=True)
        for source in volume.get("projected", {}).get("sources", []):
            (kind, detail), = source.items()
            if kind == "serviceAccountToken":
                audiences = [detail["audience"]] if "audience" in detail else []
                pod.tokens[folder / detail["path"]] = audiences
            elif kind == "downwardAPI":
                replace_file(folder / "namespace", pod.manifest["metadata"]["namespace"].encode())
            else:
                data = self.plane.call("GET", f"{NAMESPACE}/{kind.lower()}s/{detail['name']}")
                every = [{"key": key, "path": key} for key in data["data"]]
                for item in detail.get("items", every):
                    value = data["data"][item["key"]]
                    replace_file(folder / item["path"],
                                 base64.b64decode(value) if kind == "secret" else value.encode())
        return folder

    def _connect(self, pod: Pod) -> None:
        """A service's address goes to the pod that the service selects."""
        name, labels = pod.manifest["metadata"]["name"], pod.manifest["metadata"]["labels"]
        services = self.plane.call("GET", f"{NAMESPACE}/services")["items"]
        replace_file(pod.folder / "hosts", "".join(
            f"{each['spec']['clusterIP']} {each['metadata']['name']}\n"
            for each in services).encode())
        addresses = [pod.ip] + [each["spec"]["clusterIP"] for each in services
                                if each["spec"]["selector"].items() <= labels.items()]
        # A service keeps its hardware address from pod to pod, as its clients remember that.
        mac = "02:00:" + ":".join(f"{int(part):02x}" for part in addresses[-1].split("."))
        run("ip", "netns", "add", name)
        run("ip", "link", "add", f"v{pod.ip}", "up", "master", BRIDGE, "type", "veth",
            "peer", "eth0", "address", mac, "netns", name)
        run("ip", "-n", name, "-batch", "-", stdin="link set eth0 up\n" + "".join(
            f"address add {address}/16 dev eth0\n" for address in addresses))

    def _stop(self, name: str, how: signal.Signals) -> None:
        pod = self.pods.pop(name)
        os.killpg(pod.process.pid, how)
        pod.process.wait()
        run("ip", "link", "delete", f"v{pod.ip}")
        run("ip", "netns", "delete", name)
