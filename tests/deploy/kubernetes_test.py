"""The Helm chart on a real control plane, and its pods as processes on a real PostgreSQL."""

import functools
import signal
import time
import tomllib
import unittest
from contextlib import ExitStack
from pathlib import Path

import contract
from containers import loopback_network
from control_plane import ControlPlane, Namespace, Object, make_certificate
from kubelet import Pod, port_of
from programs import Postgres, ServerTest, eventually, grant, troupe

CHART = str(contract.ROOT / "deploy/helm/troupe")
LEAST: Object = {"image": {"repository": "registry.example.com/troupe"}, "logins": {"guests": True}}


@functools.cache
def shared_plane() -> ControlPlane:
    cleanup = ExitStack()
    unittest.addModuleCleanup(cleanup.close)
    return ControlPlane(cleanup)


class ChartTest(ServerTest):
    def setUp(self) -> None:
        self.namespace = Namespace(shared_plane())

    def helm(self, verb: str, **values: object) -> str:
        return self.namespace.run("helm", verb, "troupe", CHART, "--values=-",
                                  given={**LEAST, **values})

    def pods(self, count: int) -> dict[str, Object]:
        eventually(lambda: len(self.namespace.all("pods")) == count)
        return self.namespace.all("pods")


class Objects(ChartTest):
    def routes(self, name: str) -> set[tuple[str, int, str, int]]:
        """Each protocol and port of a Service, with a pod and port that it leads to."""
        service = self.namespace.get("service", name)["spec"]
        return {(port["protocol"], port.get("nodePort", port["port"]), pod_name,
                 port_of(pod, port["targetPort"], port["protocol"]))
                for pod_name, pod in self.namespace.all("pods", service["selector"]).items()
                for port in service["ports"]}

    def advertised(self) -> list[str]:
        files = self.namespace.get("configmap", "troupe")["data"]
        return [tomllib.loads(text)["advertise"]
                for name, text in sorted(files.items()) if name.endswith(".toml")]

    def template(self) -> object:
        return self.namespace.get("statefulset", "troupe")["spec"]["template"]

    def test_it_passes_lint_and_has_the_servers_version(self) -> None:
        self.namespace.run("helm", "lint", "--strict", CHART, "--values=-", given=LEAST)
        version = troupe("--version").stdout.split()[-1]
        self.assertIn(f'"registry.example.com/troupe:{version}"', self.helm("template"))

    def test_install_upgrade_and_uninstall(self) -> None:
        self.helm("install")
        pods, both = self.pods(2), ("TCP", "UDP")
        self.assertEqual(self.routes("troupe"),
                         {(protocol, 7450, pod, 7450) for protocol in both for pod in pods})
        for name in ("troupe-admin", "troupe-nodes"):
            self.assertEqual(self.routes(name), {("TCP", 7451, pod, 7451) for pod in pods})
        for pod in pods:
            self.assertEqual(self.routes(pod), {(protocol, 7450, pod, 7450) for protocol in both})
            self.assertEqual(pods[pod]["spec"]["subdomain"], "troupe-nodes")
        self.assertEqual(self.advertised(),
                         [f"{pod}.{self.namespace.name}.svc:7450" for pod in pods])
        self.assertEqual({name for name, service in self.namespace.all("services").items()
                          if service["spec"].get("publishNotReadyAddresses")},
                         {*pods, "troupe-nodes"})
        budget = eventually(lambda: (status := self.namespace.get("pdb", "troupe")["status"])
                            ["expectedPods"] == 2 and status)
        self.assertEqual(budget["desiredHealthy"], 1)

        template = self.template()
        self.helm("upgrade", replicas=3)
        self.pods(3)
        self.assertEqual(self.template(), template, "another node would restart the rest")

        self.helm("upgrade", replicas=3, gameService={"type": "NodePort", "port": 30449},
                  nodeService={"type": "NodePort", "host": "play.example.com", "port": 30450})
        self.assertNotEqual(self.template(), template, "nodes would keep their old addresses")
        self.assertEqual(self.advertised(), [f"play.example.com:{30450 + n}" for n in range(3)])
        for n in range(3):
            routes = {(protocol, 30450 + n, f"troupe-{n}", 7450) for protocol in both}
            eventually(lambda: self.routes(f"troupe-{n}") == routes)
        self.assertEqual({route[:2] for route in self.routes("troupe")},
                         {(protocol, 30449) for protocol in both})

        self.namespace.run("helm", "uninstall", "troupe")
        eventually(lambda: not self.namespace.all("statefulsets,pods,services,configmaps,pdb"))

    def test_the_values_of_the_manual_give_each_node_a_load_balancer(self) -> None:
        manual = (contract.ROOT / "docs/kubernetes.md").read_text()
        values = self.folder() / "values.yaml"
        values.write_text(manual.split("```yaml\n")[1].split("```")[0])
        self.namespace.run("helm", "install", "troupe", CHART, f"--values={values}")
        self.pods(3)
        self.assertEqual(self.advertised(), [f"node-{n}.play.example.com:7450" for n in range(3)])
        services = self.namespace.all("services")
        self.assertIn("node-2.play.example.com",
                      services["troupe-2"]["metadata"]["annotations"].values())
        self.assertEqual({name for name, service in services.items()
                          if service["spec"]["type"] == "LoadBalancer"},
                         {"troupe", "troupe-0", "troupe-1", "troupe-2"})

    def test_the_longest_name_and_the_values_for_scheduling_make_a_pod(self) -> None:
        given = {"nodeSelector": {"pool": "games"}, "podAnnotations": {"team": "live"},
                 "tolerations": [{"key": "games", "operator": "Exists"}], "replicas": 1,
                 "image": {**LEAST["image"], "pullSecrets": ["registry"]},
                 "extraVolumes": [{"name": "ca", "configMap": {"name": "ca"}}],
                 "extraVolumeMounts": [{"name": "ca", "mountPath": "/ca"}],
                 "content": {"path": "/pack"}}
        self.namespace.run("helm", "install", "x" * 53, CHART, "--values=-", given=LEAST | given)
        [pod] = self.pods(1).values()
        spec, [container] = pod["spec"], pod["spec"]["containers"]
        self.assertEqual(pod["metadata"]["annotations"]["team"], "live")
        self.assertEqual(spec["nodeSelector"], {"pool": "games"})
        self.assertEqual(spec["imagePullSecrets"], [{"name": "registry"}])
        self.assertIn({"key": "games", "operator": "Exists"}, spec["tolerations"])
        self.assertIn({"name": "ca", "mountPath": "/ca"}, container["volumeMounts"])
        self.assertIn({"name": "TROUPE_CONTENT", "value": "/pack"}, container["env"])

    def test_values_that_could_not_work_are_refused_by_name(self) -> None:
        cases: list[tuple[Object, str]] = [
            ({"image": {}}, "image.repository"),
            ({"logins": {}}, "Nobody could log in"),
            ({"logins": {"publicKeys": ["a.pem"]}}, "logins.secret"),
            ({"logins": {"jwks": "https://example.com/keys"}}, "logins.audience"),
            ({"nodeService": {"type": "LoadBalancer"}}, "nodeService.host"),
            ({"nodeService": {"host": "play.example.com"}}, "needs {n}"),
            ({"nodeService": {"host": "node-{n}.example.com:7450"}}, "host"),
            ({"settings": {"advertise": "a:1"}}, "advertise"),
            ({"replica": 3}, "replica")]
        for values, named in cases:
            with self.subTest(values):
                ran = self.namespace.attempt("helm", "install", "troupe", CHART, "--values=-",
                                             given=LEAST | values)
                self.assertNotEqual(ran.returncode, 0)
                self.assertIn(named, ran.stderr)


class Running(ChartTest):
    def setUp(self) -> None:
        super().setUp()
        self.postgres = Postgres("fsync=off")
        self.addCleanup(self.postgres.close)
        self.network = loopback_network()
        self.hosts = [f"{self.network}.1{n}" for n in range(2)]

    def create(self, *arguments: str) -> None:
        self.namespace.run("kubectl", "create", *arguments)

    def install(self, token: str = "t" * 32, **values: object) -> list[Pod]:
        self.create("secret", "generic", "troupe", f"--from-literal=database={self.postgres.url()}",
                    f"--from-literal=admin-token={token}")
        self.helm("install", nodeService={"host": self.network + ".1{n}"},
                  zones=[["village"], ["arena"]], **values)
        self.pods(2)
        pods = self.run_pods(0, 1)
        eventually(lambda: "village" in pods[0].nodes("zones")["troupe-0"]
                   and "arena" in pods[0].nodes("zones")["troupe-1"])
        return pods

    def run_pods(self, *numbers: int) -> list[Pod]:
        pods = [Pod(self.namespace, self.namespace.get("pod", f"troupe-{n}"), self.folder(),
                    self.hosts[n]) for n in numbers]
        for pod in pods:
            pod.launch()
            self.addCleanup(pod.stop, signal.SIGKILL)
        for pod in pods:
            pod.await_banner()
            eventually(lambda: pod.passes("startup") and pod.passes("readiness"))
            self.assertNotIn("is not a setting", pod.log())
        return pods

    def test_a_player_stays_while_each_pod_is_replaced(self) -> None:
        pods = self.install(token="from-a-file-that-ends-in-a-newline\n")
        # The client is not the pod's own, so it outlasts it.
        ann = pods[1].join("Ann")
        self.addCleanup(pods[1].clients.pop().end)
        ann.must("equip robe")
        items = ann.sheet()["items"]
        eventually(lambda: pods[1].nodes("players") == {"troupe-0": 1, "troupe-1": 0})
        shown = {"troupe_nodes": 2, 'troupe_node_players{node="troupe-0"}': 1,
                 'troupe_zone_node{zone="village",node="troupe-0"}': 1,
                 'troupe_zone_node{zone="arena",node="troupe-1"}': 1}
        eventually(lambda: all(shown.items() <= pod.metrics().items() for pod in pods))
        for n, old in enumerate(list(pods)):
            self.assertEqual(old.pre_stop(), (0, ""))
            self.assertEqual(old.nodes("zones")[f"troupe-{n}"], [])
            self.assertEqual(old.metrics()["troupe_players"], 0)
            self.assertEqual((old.passes("liveness"), old.passes("readiness")), (True, False))
            self.assertEqual(old.stop(), 0)
            self.assertEqual(ann.sheet()["items"], items)
            [pods[n]] = self.run_pods(n)
            time.sleep(self.namespace.get("statefulset", "troupe")["spec"]["minReadySeconds"])
        ann.must("unequip robe")

        self.assertEqual(pods[0].pre_stop(), (0, ""))
        self.assertEqual(pods[1].pre_stop(), (0, ""), "the last has nobody to hand over to")
        self.assertEqual([pod.stop() for pod in pods], [0, 0])
        self.assertEqual(troupe("audit", "--database", self.postgres.url()).returncode, 0)

    def test_without_the_database_pods_are_unready_and_stay_alive(self) -> None:
        pods = self.install(drainSeconds=2)
        ann = pods[0].join("Ann")
        self.postgres.crash()
        eventually(lambda: not any(pod.passes("readiness") for pod in pods))
        status, complaint = pods[1].pre_stop()
        self.assertEqual(status, 1)
        self.assertIn("503", complaint)
        # Longer than a lease.
        for _ in range(7):
            self.assertTrue(all(pod.passes("liveness") and pod.passes("startup") for pod in pods))
            time.sleep(1)
        self.postgres.start()
        eventually(lambda: all(pod.passes("readiness") for pod in pods))
        ann.must("equip robe")

    def test_tls_logins_content_and_settings_reach_the_nodes(self) -> None:
        keys, pack = self.folder(), self.folder() / "pack"
        make_certificate(keys, *self.hosts)
        (keys / "shared").write_text("s" * 32)
        self.assertEqual(troupe("init", pack).returncode, 0)
        (pack / "more.toml").write_text('[item.pebble]\nname = "Pebble"\nweight = 1\n')
        self.create("secret", "tls", "tls", f"--cert={keys}/cert.pem", f"--key={keys}/key.pem")
        self.create("secret", "generic", "logins", f"--from-file={keys}/cert.pem",
                    f"--from-file={keys}/shared")
        items = [{"key": f"file-{n}", "path": str(path.relative_to(pack))}
                 for n, path in enumerate(pack.rglob("*.toml"))]
        self.create("configmap", "pack",
                    *(f"--from-file={item['key']}={pack / item['path']}" for item in items))
        _, second = self.install(
            tls={"secret": "tls"},
            content={"volume": {"configMap": {"name": "pack", "items": items}}},
            logins={"secret": "logins", "publicKeys": ["cert.pem"], "sharedSecrets": ["shared"],
                    "issuer": "backend", "audience": "troupe"},
            settings={"log-format": "json", "max-unsent-bytes": 2_000_000,
                      "allow-origin": ["https://a.example.com", "https://b.example.com"]})

        def token(flag: str, key: Path, issuer: str = "backend") -> list[str]:
            made = troupe("token", "--account", "ann", flag, key, "--jwt-issuer", issuer,
                          "--jwt-audience", "troupe")
            return ["--token", made.stdout.strip()]

        tls = ["--server", f"tls://{second.game}", "--ca-file", f"{keys}/cert.pem"]
        cases: list[tuple[str, list[str], bool]] = [
            ("Ann", token("--jwt-private-key", keys / "key.pem"), True),
            ("Bob", token("--jwt-secret-file", keys / "shared"), True),
            ("Cy", token("--jwt-secret-file", keys / "shared", "another"), False),
            ("Guest", [], False)]
        for name, login, admitted in cases:
            joined = second.join(name, *tls, *login).joined
            self.assertEqual(joined.get("error"), None if admitted else "unauthorized", name)
        eventually(lambda: second.nodes("players") == {"troupe-0": 2, "troupe-1": 0})
        second.do(grant("Ann", "pebble"))
        self.assertTrue(second.log().startswith("{"))
        reload = second.execute(["troupe", "reload"])
        self.assertEqual(reload.returncode, 0, reload.stderr)


if __name__ == "__main__":
    unittest.main()
