"""Three real nodes on one real PostgreSQL."""

import shutil
import signal

import contract
from programs import Postgres, Server, ServerTest, eventually, troupe

HOMES = {"a": "village", "b": "arena", "c": "highlands"}


def teleport(name, zone):
    return {"op": "teleport", "character": name, "zone": zone}


class ClusterTest(ServerTest):
    def start_postgres(self, *settings, **options):
        postgres = Postgres("fsync=off", *settings, **options)
        self.addCleanup(postgres.close)
        return postgres

    def start_database(self):
        """Gives its URL."""
        self.postgres = self.start_postgres()
        return self.postgres.url()

    def setUp(self):
        self.url = self.start_database()
        self.addCleanup(self.audit)
        self.content = shutil.copytree(contract.ROOT / "content", self.folder() / "content")
        self.nodes = {}
        for name, zone in HOMES.items():
            flags = ["--node", name, "--zones", zone, "--content", self.content]
            self.nodes[name] = Server(self.folder(), flags, {
                "TROUPE_DATABASE": self.url, "TROUPE_ADMIN_TOKEN": "t" * 32})
            self.nodes[name].start()
            self.addCleanup(self.stop, self.nodes[name])
        self.a, self.b, self.c = self.nodes.values()
        eventually(lambda: all(self.holder(zone) == name for name, zone in HOMES.items()))

    def stop(self, node):
        node.stop(signal.SIGKILL)
        self.assertNotIn("Sanitizer", node.log())

    def audit(self):
        audit = troupe("audit", "--database", self.url)
        self.assertEqual(audit.returncode, 0, audit.stdout + audit.stderr)

    def holder(self, zone, asked=None):
        nodes = (asked or self.a).get("/v1/nodes").must()["nodes"]
        return next((node["name"] for node in nodes if zone in node["zones"]), None)

    def players(self, asked=None):
        return {node["name"]: node["players"]
                for node in (asked or self.a).get("/v1/nodes").must()["nodes"]}
