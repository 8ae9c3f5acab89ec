"""Three real nodes on one real PostgreSQL."""

import os
import random
import shutil
import signal
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

import contract
from programs import Postgres, Server, ServerTest, eventually, grant, items, transfer, troupe, units

ROUNDS = int(os.environ.get("TROUPE_TEST_ROUNDS", 3))
HOMES = {"a": "village", "b": "arena", "c": "highlands"}


def teleport(name, zone):
    return {"op": "teleport", "character": name, "zone": zone}


class ClusterTest(ServerTest):
    def setUp(self):
        self.postgres = Postgres("fsync=off")
        self.addCleanup(self.postgres.close)
        self.addCleanup(self.audit)
        self.content = shutil.copytree(contract.ROOT / "content", self.folder() / "content")
        self.nodes = {}
        for name, zone in HOMES.items():
            flags = ["--node", name, "--zones", zone, "--content", self.content]
            self.nodes[name] = Server(self.folder(), flags, {
                "TROUPE_DATABASE": self.postgres.url(), "TROUPE_ADMIN_TOKEN": "t" * 32})
            self.nodes[name].start()
            self.addCleanup(self.nodes[name].stop, signal.SIGKILL)
        self.a, self.b, self.c = self.nodes.values()
        eventually(lambda: all(self.holder(zone) == name for name, zone in HOMES.items()))

    def audit(self):
        audit = troupe("audit", "--database", self.postgres.url())
        self.assertEqual(audit.returncode, 0, audit.stdout + audit.stderr)

    def holder(self, zone, asked=None):
        nodes = (asked or self.a).get("/v1/nodes").must()["nodes"]
        return next((node["name"] for node in nodes if zone in node["zones"]), None)

    def players(self, asked=None):
        return {node["name"]: node["players"]
                for node in (asked or self.a).get("/v1/nodes").must()["nodes"]}


class Playing(ClusterTest):
    def test_a_player_dials_any_node_and_follows_a_change_of_zone(self):
        ann, bob = self.b.join("Ann"), self.c.join("Bob")
        self.assertEqual(ann.joined["zone"], "village")
        self.assertIn("Ann", bob.must("who")["who"])
        ann.must("equip robe")
        before = ann.sheet()["items"]
        self.c.do(teleport("Ann", "arena"))
        eventually(lambda: self.players() == {"a": 1, "b": 1, "c": 0})
        self.assertEqual(ann.sheet()["items"], before)
        ann.must("unequip robe")
        self.assertNotIn("Ann", bob.must("who")["who"])
        for node in self.nodes.values():
            self.assertEqual(node.sheet("Ann")["items"], ann.sheet()["items"])

    def test_a_transaction_over_two_nodes_is_whole_and_its_key_runs_once(self):
        ann, bob = self.a.join("Ann"), self.a.join("Bob")
        self.a.do(teleport("Bob", "arena"))
        eventually(lambda: self.players()["b"] == 1)
        sword = items(ann.sheet(), "longsword")[0]["id"]
        too_many = {"op": "take", "character": "Bob", "item": "log", "count": 9999}
        self.assertEqual(self.c.transact(transfer(sword, "Bob"), too_many).status, 422)
        self.assertEqual(units(ann.sheet(), "longsword"), 1)
        with ThreadPoolExecutor(3) as pool:
            replies = list(pool.map(
                lambda node: node.transact(transfer(sword, "Bob"), grant("Ann", "lantern"),
                                           key="once").must(), self.nodes.values()))
        self.assertEqual(replies, replies[:1] * 3)
        self.assertEqual((units(ann.sheet(), "longsword"), units(bob.sheet(), "longsword")), (0, 2))
        self.assertEqual(self.a.ledger(), self.b.ledger())

    def test_a_name_and_a_ban_hold_on_every_node(self):
        ann = self.a.join("Ann")
        self.assertEqual(self.b.post("/v1/characters", {"name": "ANN", "account": "x"}).refusal,
                         (422, "name_taken"))
        self.c.post("/v1/bans", {"character": "Ann"}).must(201)
        self.assertEqual(ann.read()["error"], "banned")

    def test_a_reload_and_a_token_reach_every_node(self):
        bearer = self.a.make_token("sam", "read")
        self.assertEqual(self.b.call("GET", "/v1/me", headers=bearer).must()["name"], "sam")
        self.c.call("DELETE", "/v1/tokens/sam").must()
        self.assertEqual(self.b.call("GET", "/v1/me", headers=bearer).status, 401)

        with open(self.content / "more.toml", "w") as file:
            print('[item.pebble]\nname = "Pebble"\nweight = 1', file=file)
        self.assertTrue(self.c.post("/v1/content/reload").must()["changed"])
        ann = self.a.join("Ann")
        self.b.do(grant("Ann", "pebble"))
        self.assertEqual(units(ann.sheet(), "pebble"), 1)


class Sharing(ClusterTest):
    def add_content(self, text):
        (self.content / "more.toml").write_text(text)
        self.a.post("/v1/content/reload").must()

    def test_an_accounts_chests_serve_its_characters_on_two_nodes(self):
        self.add_content("".join(
            f"[zone.{zone}.fixture.{zone}_vault]\nkind = 'chest'\nowner = 'account'\n"
            "position = [1, 0]\n" for zone in ("arena", "village")))
        identity = self.folder() / "identity"
        ann, alt = (self.a.join(name, "--identity", identity) for name in ("Ann", "Alt"))
        self.a.do({**teleport("Ann", "village"), "position": [0, 0, 0]},
                  {**teleport("Alt", "arena"), "position": [0, 0, 0]})
        eventually(lambda: self.players()["b"] == 1)
        for _ in range(3):
            for client, chest in (ann, "village_vault"), (alt, "arena_vault"):
                client.must(f"open {chest}")
                client.must(f"put log {chest} 1")
        stored = self.c.character("Ann")["chests"]
        self.assertEqual([units(chest, "log") for chest in stored], [3, 3])
        self.assertEqual([units(client.sheet(), "log") for client in (ann, alt)], [7, 7])

    def test_a_party_meets_in_one_instance(self):
        self.add_content("[zone.cave]\nbounds = { from = [-9, -9], to = [9, 9] }\n"
                         "instanced = true\nexit = 'village'\n")
        ann, bob, cy = (self.a.join(name) for name in ("Ann", "Bob", "Cy"))
        self.a.do(teleport("Bob", "arena"))
        for node, name, party in (self.a, "Ann", "x"), (self.b, "Bob", "x"), (self.c, "Cy", "y"):
            node.do({**teleport(name, "cave"), "instance": party})
        eventually(lambda: ann.must("who")["who"] == ["Ann", "Bob"])
        eventually(lambda: cy.must("who")["who"] == ["Cy"])
        self.assertEqual(bob.must("zone")["zone"]["instance"], "x")

    def test_one_stream_has_what_every_node_stored(self):
        self.a.join("Ann")
        self.a.join("Bob")
        self.a.do(teleport("Bob", "arena"))
        eventually(lambda: self.players()["b"] == 1)
        with self.c.follow() as stream:
            made = [self.a.do(grant(name, "bracelet"))[0]["id"] for name in ["Ann", "Bob"] * 3]
            seen = (entry["item"] for entry in stream if entry["kind"] == "item")
            self.assertEqual([next(seen) for _ in made], made)

    def test_an_erasure_reaches_a_player_on_another_node(self):
        player = self.a.join("Wilhelmina")
        self.a.do(teleport("Wilhelmina", "arena"))
        eventually(lambda: self.players()["b"] == 1)
        account = player.joined["account"]
        self.assertEqual(self.c.call("DELETE", f"/v1/accounts/{account}").must()["characters"], 1)

        def is_gone():
            dump = self.postgres.run("pg_dump", "-d", self.postgres.url()).lower()
            return account not in dump and "wilhelmina" not in dump
        # A letter between nodes may name it until that is read.
        eventually(is_gone)


class Failing(ClusterTest):
    def test_the_players_of_a_dead_or_hung_node_resume_within_ten_seconds(self):
        ann = self.a.join("Ann")
        ann.must("equip robe")
        for how in signal.SIGKILL, signal.SIGSTOP:
            name = self.holder("village", self.c)
            victim = self.nodes.pop(name)
            other = next(iter(self.nodes.values()))
            started = time.monotonic()
            victim.process.popen.send_signal(how)
            eventually(lambda: self.holder("village", other) not in (None, name))
            self.assertLess(time.monotonic() - started, 10)
            self.assertEqual(items(ann.sheet(), "robe")[0]["slot"], "robe")
            ann.must("drop log 1")
            self.c = other

    def test_a_drain_loses_no_command(self):
        ann = self.a.join("Ann")
        with ThreadPoolExecutor(1) as pool:
            drained = pool.submit(self.b.post, "/v1/nodes/a/drain")
            for _ in range(9):
                ann.must("drop log 1")
            self.assertIn(drained.result().status, (200, 202))
        eventually(lambda: self.holder("village") in ("b", "c"))
        self.assertEqual(units(ann.sheet(), "log"), 1)
        self.assertEqual(sum(it["count"] for it in ann.must("ground")["ground"]
                             if it["key"] == "log"), 9)

    def test_nothing_is_lost_or_doubled(self):
        names = ["Ann", "Bob", "Cy"]
        for name in names:
            self.a.join(name)
        clients, self.a.clients = self.a.clients, []
        for client in clients:
            self.addCleanup(client.end)
        owners = {self.a.do(grant(name, "bracelet"))[0]["id"]: name for name in names}
        is_over = threading.Event()

        def until_answered(chance, key, *ops):
            for _ in range(200):
                try:
                    reply = chance.choice(list(self.nodes.values())).transact(*ops, key=key)
                    if reply.status in (200, 422):
                        return reply
                except (OSError, HTTPException):
                    pass
                time.sleep(0.2)
            self.fail(f"{ops} was never answered")

        def pass_around(item):
            chance = random.Random(item)
            for step in range(1_000_000):
                if is_over.is_set():
                    return step
                to = chance.choice([name for name in names if name != owners[item]])
                until_answered(chance, f"{item}-{step}", transfer(item, to)).must()
                owners[item] = to
                until_answered(chance, f"{item}-{step}-on",
                               teleport(to, chance.choice(list(HOMES.values())))).must()

        chance = random.Random(1)
        with ThreadPoolExecutor(3) as pool:
            work = [pool.submit(pass_around, item) for item in owners]
            try:
                for number in range(ROUNDS):
                    time.sleep(chance.uniform(0.5, 2))
                    node = chance.choice(list(self.nodes.values()))
                    [self.kill, self.pause, self.restart_database][number % 3](node)
                time.sleep(2)
            finally:
                is_over.set()
            self.assertGreater(min(each.result() for each in work), 0)
        for name, client in zip(names, clients):
            held = {it["id"] for it in client.sheet()["items"] if it["id"] in owners}
            self.assertEqual(held, {item for item, owner in owners.items() if owner == name})

    def kill(self, node):
        node.restart_under_players()

    def pause(self, node):
        node.process.popen.send_signal(signal.SIGSTOP)
        time.sleep(8)
        node.process.popen.send_signal(signal.SIGCONT)
        time.sleep(2)
        if node.process.popen.poll() is not None:
            node.restart_under_players()

    def restart_database(self, _):
        self.postgres.crash()
        self.postgres.start()


if __name__ == "__main__":
    unittest.main()
