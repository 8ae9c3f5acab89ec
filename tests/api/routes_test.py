"""Characters, NPCs, moderation, item history and the ledger."""

import signal
import unittest
from urllib.parse import quote

from programs import ServerTest, eventually, grant, items, of_sqlite_files, transfer, troupe


class Characters(ServerTest):
    def setUp(self):
        self.server = self.serve()

    def command(self, name, line):
        return self.server.post(f"/v1/characters/{quote(name)}/commands", {"line": line})

    def test_the_view_is_the_players_own_online_and_off(self):
        ann = self.server.join("Ann")
        ann.must("equip robe; emote dance; wait 10")
        shown = self.server.character("ANN")
        self.assertTrue(shown["online"])
        self.assertEqual(shown["sheet"], ann.sheet())
        self.assertEqual(shown["look"], ann.look(f"at {shown['tick']}"))
        ann.quit()
        self.server.restart(signal.SIGTERM)
        stored = self.server.character("Ann")
        self.assertFalse(stored["online"])
        self.assertEqual(stored["sheet"], shown["sheet"])
        self.assertEqual(stored["look"]["appearance"], shown["look"]["appearance"])
        self.assertEqual(stored["look"]["state"]["position"], shown["look"]["state"]["position"])
        self.assertEqual(self.server.get("/v1/characters/Nobody").refusal, (404, "not_found"))

    def test_a_resident_is_shown_but_never_changed(self):
        name = next(name for name in self.server.join("Ann").must("who")["who"] if name != "Ann")
        self.assertTrue(self.server.character(name)["resident"])
        for reply in (self.server.transact(grant(name)), self.command(name, "jump"),
                      self.server.post(f"/v1/characters/{quote(name)}/kick")):
            self.assertEqual(reply.refusal, (422, "not_yours"))

    def test_a_character_is_made_for_an_account(self):
        identity = str(self.folder() / "identity")
        account = self.server.join("Ann", "--identity", identity).joined["account"]
        reply = self.server.post("/v1/characters",
                                 {"name": "Zoë d'Arc", "template": "orc", "account": account})
        self.assertFalse(reply.must(201)["online"])
        self.assertEqual(self.server.get(reply.headers["Location"]).must()["name"], "Zoë d'Arc")
        zoe = self.server.join("Zoë d'Arc", "--identity", identity)
        self.assertEqual((zoe.joined["created"], zoe.sheet()["body"]), (False, "orc"))

    def test_creation_keeps_the_rules(self):
        self.server.create(*[f"Ann {number}" for number in range(8)], account="full")
        for fields, refusal in [({"name": "ANN 1", "npc": True}, (422, "name_taken")),
                                ({"name": "<b>", "npc": True}, (422, "name_invalid")),
                                ({"name": "Bob", "npc": True, "template": "x"}, (422, "not_found")),
                                ({"name": "Bob", "account": "full"}, (422, "character_limit")),
                                ({"name": "Bob"}, (400, "bad_request")),
                                ({"name": "Bob", "npc": True, "account": "a"},
                                 (400, "bad_request"))]:
            self.assertEqual(self.server.post("/v1/characters", fields).refusal, refusal)

    def test_search_is_paged(self):
        self.server.create("Anya", "Bob", "Анна", "Anders")
        self.server.join("Ann")
        first = self.server.get("/v1/characters?q=aN&limit=2").must()
        self.assertEqual([(each["name"], each["online"]) for each in first["characters"]],
                         [("Anders", False), ("Ann", True)])
        rest = self.server.get(f"/v1/characters?q=aN&limit=1&after={first['next']}").must()
        self.assertEqual(([each["name"] for each in rest["characters"]], rest["next"]),
                         (["Anya"], None))
        found = self.server.get("/v1/characters?q=" + quote("ан")).must()["characters"]
        self.assertEqual([each["name"] for each in found], ["Анна"])

    def test_an_npc_is_driven_and_returns_after_a_restart(self):
        bob = self.server.join("Bob")
        self.server.create("Old Tom", npc=True)
        self.command("Old Tom", "equip robe; emote dance").must()
        self.assertEqual(bob.look('"Old Tom"')["activity"]["state"], "emote_dance")
        self.command("Old Tom", "goto 5 -2").must()
        eventually(lambda: bob.look('"Old Tom"')["state"]["position"] == [5, 0, -2])
        self.server.restart()
        look = self.server.join("Bob").look('"Old Tom"')
        self.assertEqual(look["appearance"]["regions"]["body"]["item"], "robe")
        self.assertFalse(self.server.join("Old Tom").joined["ok"])

    def test_an_npc_trades_with_a_player(self):
        ann = self.server.join("Ann")
        self.server.create("Tom", npc=True)
        self.server.do(*[{"op": "teleport", "character": name, "position": [0, 0, 0]}
                         for name in ("Ann", "Tom")])
        second_robe = self.server.do(grant("Tom", "robe"))[0]["id"]
        self.command("Tom", f"trade Ann; offer {second_robe}; offer torch").must()
        self.command("Tom", "withdraw robe; accept").must()
        ann.must("offers; accept")
        self.assertEqual([len(items(ann.sheet(), key)) for key in ("robe", "torch")], [1, 2])

    def test_commands_are_for_npcs_and_keep_the_rules(self):
        self.server.join("Ann")
        self.server.create("Tom", npc=True)
        for name, line, refusal in [("Ann", "jump", (422, "not_yours")),
                                    ("Nobody", "jump", (404, "not_found")),
                                    ("Tom", "equip plate_helm", (422, "requirement_unmet")),
                                    ("Tom", "stance prone; jump", (422, "wrong_posture")),
                                    ("Tom", "fly", (422, "bad_request")),
                                    ("Tom", "sheet", (422, "bad_request")),
                                    ("Tom", "quit", (422, "bad_request")),
                                    ("Tom", " ; ", (400, "bad_request"))]:
            self.assertEqual(self.command(name, line).refusal, refusal, line)


class Moderation(ServerTest):
    def setUp(self):
        self.server = self.serve()

    def test_a_kicked_player_is_told_why_and_may_return(self):
        ann, bob = self.server.join("Ann"), self.server.join("Bob")
        reply = self.server.post("/v1/characters/Ann/kick", {"reason": "spam"})
        self.assertTrue(reply.must()["kicked"])
        closed = ann.read()
        self.assertEqual(closed["error"], "kicked")
        self.assertIn("spam", closed["message"])
        self.assertNotIn("Ann", bob.must("who")["who"])
        self.assertFalse(self.server.post("/v1/characters/Ann/kick").must()["kicked"])
        self.assertTrue(self.server.join("Ann").joined["ok"])

    def test_a_ban_holds_across_restarts_until_it_is_lifted(self):
        ann = self.server.join("Ann")
        ban = self.server.post("/v1/bans", {"character": "Ann", "reason": "duping"}).must(201)
        self.assertEqual((ban["account"], ban["until"]), (ann.joined["account"], None))
        self.assertEqual(ann.read()["error"], "banned")
        self.server.restart()
        self.assertEqual(self.server.join("Ann").joined["error"], "banned")
        self.assertEqual(self.server.get("/v1/bans").must()["bans"], [ban])
        self.server.call("DELETE", "/v1/bans/" + quote(ban["account"])).must()
        self.server.restart()
        self.assertTrue(self.server.join("Ann").joined["ok"])
        self.server.call("DELETE", "/v1/bans/" + quote(ban["account"])).must(404)

    def test_bans_are_paged_and_run_out(self):
        for account, more in [("a/1", {}), ("b", {"seconds": 1}), ("c", {"seconds": 3600})]:
            self.server.post("/v1/bans", {"account": account, **more}).must(201)
        self.assertEqual(self.server.get("/v1/bans?limit=1").must()["next"], "a/1")
        eventually(lambda: ["c"] == [
            ban["account"] for ban in self.server.get("/v1/bans?after=a%2F1").must()["bans"]])
        self.server.call("DELETE", "/v1/bans/a%2F1").must()


class Ledger(ServerTest):
    def setUp(self):
        self.server = self.serve()

    def item(self, item_id, query=""):
        return self.server.get(f"/v1/items/{item_id}{query}").must()

    def test_an_item_is_followed_from_its_making_to_its_end(self):
        ann = self.server.join("Ann")
        self.server.create("Bob", template="duelist")
        pack = items(ann.sheet(), "backpack")[0]["id"]
        lamp = self.server.do(grant("Ann", "lantern"), reason="quest <1>", key="q1")[0]["id"]
        ann.must("unequip main_hand; equip lantern; drop lantern")
        self.assertEqual(self.item(lamp)["item"]["place"]["zone"], "village")
        ann.must("take lantern")
        self.server.do(transfer(lamp, "Bob"), reason="gift")
        self.assertEqual(self.item(lamp)["item"]["place"]["character"], "Bob")
        self.server.do({"op": "take", "character": "Bob", "item": "lantern"}, reason="refund")

        shown = self.item(lamp)
        self.assertEqual((shown["item"]["key"], shown["item"]["destroyed"]), ("lantern", True))
        history = shown["history"]
        self.assertEqual([(row["actor"], row["reason"], row["change"]) for row in history],
                         [("api", "quest <1>", "made"), ("Ann", "equip", "moved"),
                          ("Ann", "drop", "moved"), ("Ann", "take", "moved"),
                          ("api", "gift", "moved"), ("api", "refund", "destroyed")])
        self.assertEqual(history[0]["request"], "q1")
        self.assertEqual(history[1]["summary"],
                         f"1 lantern moved from Ann (inside {pack}) to Ann (worn on off_hand)")
        self.assertEqual([row["from"] for row in history] + [None],
                         [None] + [row["to"] for row in history])
        page = self.item(lamp, "?limit=4")
        self.assertEqual(page["history"] + self.item(lamp, "?after=" + page["next"])["history"],
                         history)
        self.assertEqual(self.server.get("/v1/items/999999").refusal, (404, "not_found"))

    def test_splits_and_merges_show_their_ancestry(self):
        ann = self.server.join("Ann")
        stack = items(ann.sheet(), "log")[0]["id"]
        part = ann.must(f"put {stack} root 3")["id"]
        ann.must(f"put {part} {stack}")
        born, merged = self.item(part)["history"]
        self.assertEqual((born["change"], born["split_from"]), ("split", stack))
        self.assertEqual((merged["change"], merged["merged_into"]), ("merged", stack))
        self.assertIn(merged, self.item(stack)["history"])

    def test_the_feed_resumes_where_it_left_off(self):
        self.assertEqual(self.server.get("/v1/ledger").must(),
                         {"entries": [], "next": "0", "more": False})
        self.server.create("Ann")
        first = self.server.get("/v1/ledger?limit=7").must()
        self.assertTrue(first["more"])
        whole = self.server.ledger()
        self.assertEqual(first["entries"] + self.server.ledger(first["next"]), whole)
        self.server.restart()
        self.server.do({"op": "set_base", "character": "Ann", "attribute": "str", "value": 80},
                       {"op": "apply_effect", "character": "Ann", "effect": "bless",
                        "seconds": 1.5})
        self.assertEqual([(row["character"], row["change"], row["key"], row["from"], row["to"])
                          for row in self.server.ledger(whole[-1]["id"])],
                         [("Ann", "base", "str", 45, 80), ("Ann", "effect", "bless", None, 1.5)])

    @of_sqlite_files
    def test_a_cursor_that_a_restore_left_behind_is_an_error(self):
        server = self.server
        server.create("Ann")
        backup = server.home / "backup.db"
        self.assertEqual(troupe("backup", "--data", server.data, backup).returncode, 0)
        server.do(grant("Ann"))
        cursor = server.ledger()[-1]["id"]
        server.stop()
        self.assertEqual(troupe("restore", "--force", "--data", server.data, backup).returncode, 0)
        server.start()
        server.do(grant("Ann"), grant("Ann", "torch"))
        self.assertEqual(server.get("/v1/ledger?after=" + cursor).refusal, (410, "not_found"))


if __name__ == "__main__":
    unittest.main()
