"""What three nodes share, while nothing fails."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from nodes import ClusterTest, teleport
from programs import Server, eventually, grant, items, transfer, units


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
        stored = [units(self.c.sheet(name), "longsword") for name in ("Ann", "Bob")]
        self.assertEqual(stored, [0, 2])
        # Bob hears of it once his node has him back.
        eventually(lambda: [units(each.sheet(), "longsword") for each in (ann, bob)] == [0, 2])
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

    def test_a_token_that_is_made_on_every_node_at_once_is_made_once(self):
        for name in "sam", "sue", "sid":
            with ThreadPoolExecutor(3) as pool:
                replies = list(pool.map(
                    lambda node: node.post("/v1/tokens", {"name": name, "scopes": ["read"]}),
                    self.nodes.values()))
            self.assertEqual(sorted(reply.status for reply in replies), [201, 422, 422])
        self.a.call("DELETE", "/v1/tokens/sam").must()
        for node in self.nodes.values():
            node.post("/v1/tokens", {"name": "sam", "scopes": ["read"]}).must(201)
            node.call("DELETE", "/v1/tokens/sam").must()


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

    def test_messages_and_announcements_reach_every_node(self):
        ann, bob = self.a.join("Ann"), self.a.join("Bob")
        self.a.do(teleport("Bob", "arena"))
        eventually(lambda: self.players()["b"] == 1)
        self.add_content("[property]\nseen = { on = 'zone', type = 'int' }")
        self.c.post("/v1/announcements", {"text": "Hello"}).must()
        self.c.do({"op": "message", "to": "all", "topic": "news", "data": 1})

        def heard(client):
            client.must("wait 1")
            return sorted(notice["kind"] for notice in client.notices)
        for client in ann, bob:
            eventually(lambda: len(heard(client)) >= 2)
            self.assertEqual(heard(client), ["announcement", "message"])

    def test_one_request_cannot_change_zones_on_two_nodes(self):
        litter = [{"op": "grant", "item": "log", "zone": zone, "position": [0, 0, 0]}
                  for zone in ("village", "arena")]
        before = self.c.ledger()
        self.assertEqual(self.c.transact(*litter).refusal, (422, "bad_request"))
        self.assertEqual(self.c.ledger(), before)
        for op in litter:
            self.c.do(op)

    def test_what_needs_a_players_surroundings_runs_where_they_are(self):
        self.add_content("[property]\nseen = { on = 'zone', type = 'int' }")
        self.a.join("Ann")
        bob = self.a.join("Bob")
        self.a.do(teleport("Bob", "arena"))
        eventually(lambda: self.players()["b"] == 1)

        def shout(name):
            return {"op": "message", "near": name, "topic": "shout", "data": 1}
        self.c.transact(grant("Ann", "lantern"), shout("Bob")).must()
        eventually(lambda: bob.must("wait 1") and bob.notices)
        self.assertEqual([notice["topic"] for notice in bob.notices], ["shout"])
        self.assertEqual(self.c.transact(shout("Ann"), shout("Bob")).refusal, (422, "bad_request"))

    def test_every_node_finds_a_creature(self):
        self.add_content("[property]\nseen = { on = 'zone', type = 'int' }")
        for zone in "village", "arena", "highlands":
            spawn = {"op": "spawn", "template": "demo", "zone": zone}
            handle = self.a.transact(spawn).must()["results"][0]["character"]
            for node in self.nodes.values():
                self.assertEqual(node.get(f"/v1/characters/%23{handle[1:]}").must()["zone"], zone)

    def test_a_node_with_no_folder_does_not_reload_the_built_in_pack_for_all(self):
        self.add_content("[item.pebble]\nweight = 1")
        bare = Server(self.folder(), ["--node", "d"], {"TROUPE_DATABASE": self.url})
        bare.start()
        self.addCleanup(self.stop, bare)
        refused = bare.post("/v1/content/reload")
        self.assertIn("no --content", refused.must(422)["message"])


if __name__ == "__main__":
    unittest.main()
