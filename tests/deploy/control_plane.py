"""A real etcd, API server and controller manager on loopback. Nothing schedules or runs a pod."""

import json
import os
import secrets
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from containers import loopback_network
from programs import eventually

Object = dict[str, Any]


class ControlPlane:
    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self.home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="troupe-kube-")))
        self.kubeconfig = self.home / "kubeconfig"
        # Nothing of the user's own clusters, proxies or Helm settings.
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.home)}
        self.servers: dict[str, subprocess.Popen[bytes]] = {}
        host = f"{loopback_network()}.1"
        with ExitStack() as held:
            probes = [held.enter_context(socket.create_server((host, 0))) for _ in range(3)]
            store, peer, port = (probe.getsockname()[1] for probe in probes)
        self.write_credentials(host, port)

        self.start("etcd", "--data-dir=etcd", f"--listen-client-urls=http://{host}:{store}",
                   f"--advertise-client-urls=http://{host}:{store}",
                   f"--listen-peer-urls=http://{host}:{peer}",
                   f"--initial-advertise-peer-urls=http://{host}:{peer}",
                   f"--initial-cluster=default=http://{host}:{peer}")
        self.start("kube-apiserver", f"--etcd-servers=http://{host}:{store}",
                   f"--bind-address={host}", f"--advertise-address={host}", f"--secure-port={port}",
                   "--endpoint-reconciler-type=none", "--service-cluster-ip-range=192.0.2.0/24",
                   "--tls-cert-file=cert.pem", "--tls-private-key-file=key.pem",
                   "--token-auth-file=tokens", "--authorization-mode=RBAC",
                   f"--service-account-issuer=https://{host}:{port}",
                   "--service-account-key-file=key.pem",
                   "--service-account-signing-key-file=key.pem")
        eventually(self.is_ready)
        self.start("kube-controller-manager", f"--kubeconfig={self.kubeconfig}", "--secure-port=0",
                   "--leader-elect=false",
                   "--controllers=statefulset,serviceaccount,disruption,garbagecollector")

    def write_credentials(self, host: str, port: int) -> None:
        make_certificate(self.home, host)
        token = secrets.token_hex()
        (self.home / "tokens").write_text(f"{token},test,test,system:masters\n")
        cluster = {"server": f"https://{host}:{port}", "certificate-authority": "cert.pem"}
        self.kubeconfig.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}))
        self.kubeconfig.chmod(0o600)

    def start(self, name: str, *flags: str) -> None:
        with open(self.home / f"{name}.log", "wb") as log:
            server = subprocess.Popen(["setpriv", "--pdeathsig=KILL", name, *flags], cwd=self.home,
                                      env=self.environment, stdout=log, stderr=log)
        self.servers[name] = server
        self.cleanup.callback(server.wait)
        self.cleanup.callback(server.kill)

    def is_ready(self) -> bool:
        for name, server in self.servers.items():
            assert server.poll() is None, (self.home / f"{name}.log").read_text()[-2000:]
        return self.attempt("kubectl", "get", "--raw=/readyz").returncode == 0

    def attempt(self, program: str, *arguments: str,
                given: Object | None = None) -> subprocess.CompletedProcess[str]:
        return subprocess.run([program, f"--kubeconfig={self.kubeconfig}", *arguments], text=True,
                              input=json.dumps(given or {}), env=self.environment,
                              capture_output=True, timeout=120)


class Namespace:
    """It admits only pods that meet the strictest of Kubernetes' security standards."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane, self.name = plane, f"game-{secrets.token_hex(3)}"
        self.run("kubectl", "create", "namespace", self.name)
        self.run("kubectl", "label", "namespace", self.name,
                 "pod-security.kubernetes.io/enforce=restricted")

    def attempt(self, program: str, *arguments: str,
                given: Object | None = None) -> subprocess.CompletedProcess[str]:
        return self.plane.attempt(program, f"--namespace={self.name}", *arguments, given=given)

    def run(self, program: str, *arguments: str, given: Object | None = None) -> str:
        ran = self.attempt(program, *arguments, given=given)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def get(self, kind: str, name: str) -> Object:
        found: Object = json.loads(self.run("kubectl", "get", kind, name, "--output=json"))
        return found

    def all(self, kind: str, labels: dict[str, str] | None = None) -> dict[str, Object]:
        selector = ",".join(f"{key}={value}" for key, value in (labels or {}).items())
        found = self.run("kubectl", "get", kind, f"--selector={selector}", "--output=json")
        return {each["metadata"]["name"]: each for each in json.loads(found)["items"]}


def make_certificate(folder: Path, *addresses: str) -> None:
    """As cert.pem and key.pem."""
    names = ",".join(f"IP:{address}" for address in addresses)
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1",
                    "-subj", "/CN=test", "-addext", f"subjectAltName={names}", "-keyout", "key.pem",
                    "-out", "cert.pem"], cwd=folder, check=True, capture_output=True)
