"""The scenarios of scripts/check-kubernetes, which starts this in namespaces of its own."""
import json
import os
import re
import shutil
import signal
import ssl
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

from control_plane import URL, ControlPlane, run, wait_for
from kubelets import NAMESPACE, Kubelets, Pod, replace_file

ROOT = Path(__file__).resolve().parents[2]
SONDE = ROOT / "build" / "sonde"
ROUND = 3
AGENT = "sonde-agent"


class Server:
    """A client of one of Sonde's services."""

    def __init__(self, plane: ControlPlane, service: str) -> None:
        found = plane.call("GET", f"{NAMESPACE}/services/{service}")
        self.url = f"https://{found['spec']['clusterIP']}:9470"
        self._token = (plane.folder / "creds/read.token").read_text().strip()
        self._tls = ssl.create_default_context(cafile=plane.folder / "creds/server.crt")
        self._tls.check_hostname = False

    def text(self, path: str) -> str:
        request = urllib.request.Request(self.url + path,
                                         headers={"Authorization": f"Bearer {self._token}"})
        with urllib.request.urlopen(request, context=self._tls, timeout=10) as reply:
            return str(reply.read().decode())

    def get(self, path: str) -> Any:
        return json.loads(self.text(f"/api/v1/{path}"))

    def metric(self, pattern: str) -> float:
        values = re.findall(rf"^sonde_{pattern}.* (\S+)$", self.text("/metrics"), re.MULTILINE)
        assert values, pattern
        return sum(map(float, values))

    def works(self, pairs: int) -> bool:
        verdicts = (self.get("status")["meshes"][0]["last_round"] or {}).get("verdicts", {})
        return bool(verdicts.get("ok") == pairs == sum(verdicts.values()))

    def pages(self) -> list[str]:
        """Every incident that was ever confirmed."""
        return [f"{each['kind']} {each['subject']} {each['resolution'] or 'open'}"
                for each in self.get("incidents")["incidents"] if each["state"] != "suspected"]

    def keeps_working(self, pairs: int, rounds: int) -> None:
        before = self.metric("results_total.*ok")
        for _ in range(4 * ROUND * rounds):
            assert self.works(pairs) and self.metric("source_silent") == 0, self.get("status")
            time.sleep(0.25)
        assert self.metric("results_total.*ok") >= before + pairs * (rounds - 1)


class Check:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plane = ControlPlane(folder)
        self.kubectl = self.plane.kubectl
        self.kubelets = Kubelets(self.plane, SONDE)
        self.manifests = folder / "manifests"
        shutil.copytree(ROOT / "deploy/kubernetes", self.manifests)
        for config in self.manifests.glob("*/sonde.yml"):  # only its pace is changed
            config.write_text(config.read_text().replace("round: 60s", f"round: {ROUND}s")
                              .replace("{agents:", "{review_every: 5s, agents:"))

    def apply(self, manifests: Path, claim: str) -> None:
        self.plane.call("POST", "/api/v1/persistentvolumes", {"metadata": {"name": claim}, "spec": {
            "capacity": {"storage": "10Gi"}, "accessModes": ["ReadWriteOnce"],
            "hostPath": {"path": str(self.folder / claim)},
            "claimRef": {"namespace": "sonde", "name": claim}}})
        self.kubectl("apply", "--warnings-as-errors", "-k", manifests)

    def agent_on(self, node: str) -> Pod:
        return next(pod for pod in self.kubelets.running(AGENT) if pod.node == node)

    def the_manifests_make_a_working_mesh(self) -> None:
        # The server stays on the first node, which is the only one when it is placed.
        self.kubelets.add_node("n0", "zone-a")
        self.apply(self.manifests, "sonde-data")
        creds = self.folder / "creds"
        run(SONDE, "credentials", creds, "--host", "sonde", "--host", "sonde-zone-a",
            "--host", "sonde-zone-b")
        self.kubectl("create", "secret", "generic", "sonde-credentials", *(
            f"--from-file={creds / name}" for name in ["server.crt", "server.key", "tokens"]))
        self.kubectl("create", "configmap", "sonde-certificate", f"--from-file={creds}/server.crt")
        wait_for("the server's pod", lambda: self.kubelets.running("sonde-server"))
        for number in range(1, 6):
            self.kubelets.add_node(f"n{number}", "zone-a" if number < 3 else "zone-b")
        self.server = Server(self.plane, "sonde")
        wait_for("30 good pairs", lambda: self.server.works(30))
        assert self.server.get("endpoints")["targets"][4]["labels"] == {
            "node": "n4", "zone": "zone-b"}
        assert self.server.pages() == []

    def the_accounts_may_do_little(self) -> None:
        def rights(account: str, namespace: str) -> set[str]:
            return {" ".join(line.split()) for line in self.kubectl(
                "auth", "can-i", "--list", "-n", namespace,
                f"--as=system:serviceaccount:sonde:{account}").splitlines()}

        anywhere = {"tokenreviews.authentication.k8s.io [] [] [create]", "nodes [] [] [list]"}
        anyones = rights("default", "sonde")
        assert rights(AGENT, "sonde") == anyones
        assert rights("sonde-server", "sonde") - anyones == anywhere | {"pods [] [] [list]"}
        assert rights("sonde-server", "kube-system") - anyones == anywhere

    def one_call(self, name: str, token: str) -> str:
        """Runs an agent by hand, in a pod's network, and returns what it said."""
        pod = self.agent_on("n1")
        (self.folder / "token").write_text(token)
        return subprocess.run(
            ["ip", "netns", "exec", pod.manifest["metadata"]["name"], "sh", "-c",
             'mount --bind "$0" /etc/hosts && exec "$@"', pod.folder / "hosts", SONDE, "agent",
             "--once", "--wait=2s", "--name", name, "--server=https://sonde:9470",
             f"--ca-file={self.folder}/creds/server.crt", f"--token-file={self.folder}/token"],
            text=True, stderr=subprocess.PIPE).stderr

    def wrong_tokens_are_refused(self) -> None:
        token, agent = self.plane.token, self.agent_on("n1").manifest
        server = self.kubelets.running("sonde-server")[0].manifest
        good = token(AGENT, ["sonde"], agent)
        for name, given, expected in [
                ("n1", good, "n1 is connected"),
                ("n2", good, "does not speak for"),
                ("n1", token(AGENT, ["other"], agent), "audiences"),
                ("n1", token(AGENT, [], agent), "audiences"),
                ("n0", token("sonde-server", ["sonde"], server), "account is not"),
                ("n1", token(AGENT, ["sonde"], None), "names no node"),
                ("n1", good[:-8] + "AAAAAAAA", "Kubernetes refuses")]:
            said = self.one_call(name, given)
            assert expected in said, (expected, said)

    def tokens_rotate_and_a_bad_one_ends_an_agent(self) -> None:
        pod = self.agent_on("n2")
        (path, good), = self.kubelets.fresh_tokens(pod).items()
        replace_file(path, self.plane.token(AGENT, ["other"], pod.manifest).encode())
        wait_for("a refusal", lambda: "audiences" in pod.log())
        replace_file(path, good)
        wait_for("its return", lambda: pod.log().count("is connected") == 2)
        time.sleep(2 * ROUND)
        for each in self.kubelets.running(AGENT) + self.kubelets.running("sonde-server"):
            for path, token in self.kubelets.fresh_tokens(each).items():
                replace_file(path, token)
        self.server.keeps_working(30, 3)

    def a_rolling_update_pages_nobody(self) -> None:
        old = self.agent_on("n1")
        (token,) = (path.read_text() for path in old.tokens)
        self.kubectl("rollout", "restart", f"daemonset/{AGENT}")
        self.kubectl("rollout", "status", f"daemonset/{AGENT}", "--timeout=120s")
        wait_for("30 good pairs", lambda: self.server.works(30))
        assert self.agent_on("n1").ip != old.ip and self.server.pages() == []
        wait_for("the old pod's token to lapse",
                 lambda: "Kubernetes refuses" in self.one_call("n1", token))

    def nodes_come_and_go_quietly(self) -> None:
        for node in ["n6", "n7"]:
            self.kubelets.add_node(node, "zone-b")
        wait_for("56 good pairs", lambda: self.server.works(56))
        self.kubectl("drain", "n6", "--ignore-daemonsets")
        self.kubelets.power_off("n6")
        time.sleep(7 * ROUND)
        self.kubectl("delete", "node", "n6", "n7")
        self.kubelets.power_off("n7")
        wait_for("30 good pairs", lambda: self.server.works(30))
        assert self.server.pages() == []

    def a_dead_node_is_one_incident_until_it_is_deleted(self) -> None:
        pod = self.agent_on("n5").manifest["metadata"]["name"]
        self.kubelets.power_off("n5")
        wait_for("an incident", self.server.pages)
        wait_for("Kubernetes to notice", lambda: "NotReady" in self.kubectl("get", "node", "n5"))
        self.kubectl("delete", "pod", pod, "--force")
        time.sleep(6 * ROUND)
        assert self.server.pages() == ["target n5 open"], self.server.pages()
        self.kubectl("delete", "node", "n5")
        wait_for("it to close", lambda: self.server.pages() == ["target n5 removed"])
        wait_for("20 good pairs", lambda: self.server.works(20))

    def an_outage_of_the_api_server_silences_nobody(self) -> None:
        later = [self.kubelets.fresh_tokens(pod) for pod in self.kubelets.running(AGENT)]
        api_server = self.plane.processes["kube-apiserver"]
        api_server.send_signal(signal.SIGSTOP)  # first it hangs, then it refuses
        for tokens in later:
            for path, token in tokens.items():
                replace_file(path, token)
        self.server.keeps_working(20, 5)
        api_server.kill()
        api_server.wait()
        self.server.keeps_working(20, 4)
        assert self.server.metric("discovery_problems") == 2
        assert self.server.metric("token_reviews_total.*failed") > 0
        accepted = self.server.metric("token_reviews_total.*accepted")
        self.plane.start_api_server()
        wait_for("reviews", lambda: self.server.metric("token_reviews_total.*accepted") > accepted)
        wait_for("discovery", lambda: self.server.metric("discovery_problems") == 0)
        self.server.keeps_working(20, 2)

    def an_outage_of_etcd_silences_nobody(self) -> None:
        self.plane.processes["etcd"].send_signal(signal.SIGSTOP)
        self.server.keeps_working(20, 5)
        self.plane.processes["etcd"].send_signal(signal.SIGCONT)
        wait_for("discovery", lambda: self.server.metric("discovery_problems") == 0)

    def a_new_server_pod_takes_up_the_history(self) -> None:
        self.kubectl("delete", "pod", "-l", "app.kubernetes.io/name=sonde-server")
        wait_for("20 good pairs", lambda: self.server.works(20))
        assert self.server.pages() == ["target n5 removed"], self.server.pages()

    def two_servers_split_the_mesh_by_zone(self) -> None:
        self.kubectl("delete", "deployment/sonde-server", f"daemonset/{AGENT}",
                     "--cascade=foreground")
        shutil.copytree(self.manifests / "zone-a", self.manifests / "zone-b")
        for file in (self.manifests / "zone-b").iterdir():
            file.write_text(file.read_text().replace("zone-a", "zone-b"))
        for zone in ["zone-a", "zone-b"]:
            self.apply(self.manifests / zone, f"sonde-data-{zone}")
        wait_for("3 x 4 good pairs", lambda: Server(self.plane, "sonde-zone-a").works(12))
        wait_for("2 x 4 good pairs", lambda: Server(self.plane, "sonde-zone-b").works(8))

    def a_thousand_nodes_are_listed(self) -> None:
        pod = self.agent_on("n1").manifest
        self.kubectl("delete", "deployments,daemonsets", "--all", "--cascade=foreground")
        for name in ["kube-scheduler", "kube-controller-manager"]:
            self.plane.processes[name].kill()
        # Most of a real node's size is its list of images, which a kubelet cuts at 50.
        images = [{"names": [f"images.test/team/app{at}@sha256:{at:064}",
                             f"images.test/team/app{at}:1.0"], "sizeBytes": 1} for at in range(50)]
        for at in range(995):
            self.plane.call("POST", "/api/v1/nodes", {
                "metadata": {"name": f"m{at}", "labels": {"kubernetes.io/os": "linux"}},
                "status": {"images": images}})
            self.plane.call("POST", f"{NAMESPACE}/pods", {
                "metadata": {"name": f"m{at}", "labels": pod["metadata"]["labels"]},
                "spec": {**pod["spec"], "nodeName": f"m{at}"}})
            self.plane.call("PATCH", f"{NAMESPACE}/pods/m{at}/status", {
                "status": {"phase": "Running", "podIP": f"10.89.{at // 250}.{1 + at % 250}"}})
        account = self.folder / "account"
        replace_file(account / "token", self.plane.token("sonde-server", [], None).encode())
        replace_file(account / "ca.crt", self.plane.certificate.read_bytes())
        replace_file(account / "namespace", b"sonde")
        meshes = (ROOT / "deploy/kubernetes/base/sonde.yml").read_text().split("meshes:")[1]
        (account / "sonde.yml").write_text(
            f"kubernetes: {{api_server: '{URL}', account_dir: .}}\nmeshes:{meshes}")
        before = os.times()
        mesh, = json.loads(run(SONDE, "check", account / "sonde.yml", "--json"))["meshes"]
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        assert (mesh["sources"], mesh["targets"]) == (1000, 995), mesh
        size = len(self.plane.text("GET", "/api/v1/nodes")) * 2
        size += len(self.plane.text("GET", f"{NAMESPACE}/pods"))
        print(f"One refresh reads {size / 1e6:.0f} MB, in {seconds:.2f} s of Sonde's CPU")


def main() -> None:
    folder = Path(tempfile.mkdtemp(prefix="sonde-kubernetes-"))
    print(f"If a step fails, the logs are in {folder}")
    check = Check(folder)
    print("Kubernetes", check.plane.call("GET", "/version")["gitVersion"])
    for step in [check.the_manifests_make_a_working_mesh,
                 check.the_accounts_may_do_little,
                 check.wrong_tokens_are_refused,
                 check.tokens_rotate_and_a_bad_one_ends_an_agent,
                 check.a_rolling_update_pages_nobody,
                 check.nodes_come_and_go_quietly,
                 check.a_dead_node_is_one_incident_until_it_is_deleted,
                 check.an_outage_of_the_api_server_silences_nobody,
                 check.an_outage_of_etcd_silences_nobody,
                 check.a_new_server_pod_takes_up_the_history,
                 check.two_servers_split_the_mesh_by_zone,
                 check.a_thousand_nodes_are_listed]:
        start = time.monotonic()
        step()
        print(f"ok: {step.__name__.replace('_', ' ')} ({time.monotonic() - start:.0f} s)")
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
