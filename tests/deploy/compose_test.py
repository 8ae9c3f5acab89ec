"""The Compose file's nodes, as processes on a real PostgreSQL. Takes the command for Compose."""

import json
import os
import re
import signal
import subprocess
import sys
import unittest
from typing import Any
from urllib.parse import urlsplit

import contract
from containers import Container, loopback_network
from programs import Postgres, ServerTest, eventually
from postgres import PASSWORD

COMPOSE = sys.argv[1:]
NODES = ["node-a", "node-b"]


def services(*flags: str, **variables: str) -> Any:
    ran = subprocess.run(
        [*COMPOSE, "--env-file", os.devnull, "-f", contract.ROOT / "deploy/compose.yaml", *flags,
         "config", "--format", "json"], check=True, stdout=subprocess.PIPE,
        env={"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], **variables})
    return json.loads(ran.stdout)["services"]


def public_ports(service: Any) -> set[tuple[int, int, str]]:
    return {(int(port["published"]), port["target"], port["protocol"])
            for port in service.get("ports", []) if port.get("host_ip") != "127.0.0.1"}


class Compose(ServerTest):
    def test_by_default_it_is_one_server_and_needs_no_variable(self) -> None:
        self.assertEqual(list(services()), ["troupe"])

    def test_only_the_game_ports_are_public(self) -> None:
        found = {name: ports for name, service in services("--profile", "*").items()
                 if (ports := public_ports(service))}
        self.assertEqual(found, {name: {(port, port, "tcp"), (port, port, "udp")} for name, port in
                                 {"troupe": 7450, "node-a": 7460, "node-b": 7470}.items()})

    def test_prometheus_can_scrape_the_nodes(self) -> None:
        prometheus = services("--profile", "monitoring", PROMETHEUS_CONFIG="cluster.yml")
        self.assertIn("--config.file=/etc/prometheus/cluster.yml",
                      prometheus["prometheus"]["command"])
        config = (contract.ROOT / "deploy/prometheus/cluster.yml").read_text()
        self.assertEqual(re.findall(r'"([\w-]+):7451"', config), NODES)

    def test_the_nodes_run_one_world(self) -> None:
        postgres, host = Postgres("fsync=off"), f"{loopback_network()}.1"
        self.addCleanup(postgres.close)
        given = services("--profile", "cluster", POSTGRES_PASSWORD=PASSWORD, PUBLIC_HOST=host,
                         TROUPE_ADMIN_TOKEN="t" * 32)
        database = given["postgres"]["environment"]
        self.assertEqual((database["POSTGRES_USER"], database["POSTGRES_PASSWORD"]),
                         ("troupe", PASSWORD))
        postgres.sql(f"CREATE DATABASE {database['POSTGRES_DB']}")

        nodes = []
        for name in NODES:
            service = given[name]
            environment = service["environment"]
            url = environment["TROUPE_DATABASE"]
            self.assertEqual(service["depends_on"][urlsplit(url).hostname]["condition"],
                             "service_healthy")
            environment["TROUPE_DATABASE"] = url.replace("@postgres/",
                                                         f"@{postgres.host}:{postgres.port}/")
            # Both are on the one host here, so each admin port is where it is published.
            [admin] = (port["published"] for port in service["ports"] if port["target"] == 7451)
            environment["TROUPE_ADMIN"] = f"0.0.0.0:{admin}"
            node = Container(self.folder(), host, service.get("command") or ["serve"], environment,
                             [volume["target"] for volume in service["volumes"]])
            self.assertIn(int(node.game.rpartition(":")[2]),
                          [port["target"] for port in service["ports"]])
            check = service["healthcheck"]["test"][1:]
            self.assertEqual(node.execute(check).returncode, 1)
            node.launch()
            self.addCleanup(node.stop, signal.SIGKILL)
            node.await_banner()
            self.assertEqual(node.execute(check).returncode, 0)
            nodes.append(node)

        a, b = nodes
        self.assertEqual(b.nodes("address"), {"a": f"{host}:7460", "b": f"{host}:7470"})
        eventually(lambda: "village" in b.nodes("zones")["a"] and b.nodes("zones")["b"])
        ann = b.join("Ann")
        ann.must("equip robe")
        eventually(lambda: b.nodes("players") == {"a": 1, "b": 0})
        self.assertEqual(a.stop(), 0)
        ann.must("unequip robe")
        eventually(lambda: b.nodes("players") == {"b": 1})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
