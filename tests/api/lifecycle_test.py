"""Renaming, moving, deleting, rolling back, exporting and erasing."""

import shutil
import signal
import sqlite3
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timezone
from urllib.parse import quote

import jwt

import contract
from players import Game
from programs import (ON_POSTGRES, ServerTest, eventually, grant, items, of_sqlite_files,
                      shared_postgres, transfer, units)

DAY_MS = 24 * 3600 * 1000
KNIGHT = ["--template", "knight"]


def now():
    """A moment that is apart from the ticks on either side of it."""
    time.sleep(0.06)
    moment = datetime.now(timezone.utc).isoformat()
    time.sleep(0.06)
    return moment


def take(character, item, count=1):
    return {"op": "take", "character": character, "item": item, "count": count}


class KeepTest(ServerTest):
    def serve(self, *flags):
        pack = self.folder() / "pack"
        shutil.copytree(contract.ROOT / "content", pack)
        shutil.copy(contract.ROOT / "tests/support/village/keep.toml", pack)
        self.server = super().serve("--content", pack, *flags)
        return self.server

    def patch(self, character, **fields):
        return self.server.call("PATCH", "/v1/characters/" + quote(character), fields)

    def delete(self, name):
        return self.server.call("DELETE", "/v1/characters/" + quote(name))

    def account(self, account, rest=""):
        return self.server.get("/v1/accounts/" + quote(account, safe="") + rest)

    def erase(self, account, **headers):
        return self.server.call("DELETE", "/v1/accounts/" + quote(account, safe=""), None, headers)

    def files_with(self, *words):
        if ON_POSTGRES:
            rows = shared_postgres().run("pg_dump", "--data-only", "--column-inserts",
                                         self.server.environment["TROUPE_DATABASE"])
            return [("rows", word) for word in words if word.lower() in rows.lower()]
        return [(file.name, word) for file in self.server.data.glob("troupe.db*") for word in words
                if word.lower().encode() in file.read_bytes().lower()]


class Rename(KeepTest):
    def test_a_player_stays_is_seen_anew_and_resumes_after_a_restart(self):
        server = self.serve()
        ann, bob = server.join("Ann"), server.join("Bob")
        self.patch("ann", name="Zoë").must()
        eventually(lambda: "Zoë" in bob.must("who")["who"])
        self.assertNotIn("Ann", bob.must("who")["who"])
        self.assertEqual(ann.sheet()["name"], "Zoë")
        server.get("/v1/characters/Ann").must(404)
        server.create("Ann")
        server.restart_under_players()
        ann.must("wait 2")
        self.assertEqual(ann.sheet()["name"], "Zoë")
        self.assertFalse(server.character("Ann")["online"])

    def test_a_client_that_missed_it_gets_its_own_character(self):
        server = self.serve()
        game = Game(server, guest_secret="a secret of 16 bytes", name="Ann", create={})
        game.plays()
        game.popen.send_signal(signal.SIGSTOP)
        server.restart_under_players()
        self.patch("Ann", name="Anna").must()
        game.popen.send_signal(signal.SIGCONT)
        self.assertEqual(game.plays()["name"], "Anna")
        server.get("/v1/characters/Ann").must(404)

    def test_the_rules_of_names_hold(self):
        server = self.serve()
        server.create("Ann", "Bob", "Cy")
        self.delete("Cy").must()
        resident = next(it["name"] for it in server.get("/v1/zones/village").must()["characters"])
        for name, error in [("bob", "name_taken"), ("\u0412\u041e\u0412", "name_taken"),
                            ("Cy", "name_taken"),
                            (resident, "name_taken"), ("<b>", "name_invalid")]:
            self.assertEqual(self.patch("Ann", name=name).refusal, (422, error))
        self.assertEqual(self.patch("Bob", name="BOB").must()["name"], "BOB")
        self.assertEqual(self.patch(resident, name="Zed").refusal, (422, "not_yours"))
        self.patch("Nobody", name="Zed").must(404)
        self.patch("Ann").must(400)

    def test_of_many_who_want_one_name_one_gets_it(self):
        server = self.serve()
        names = ["Ann", "Bob", "Cy", "Di"]
        server.create(*names)
        with ThreadPoolExecutor(8) as pool:
            renames = [pool.submit(self.patch, name, name="Zed") for name in names]
            births = [pool.submit(server.post, "/v1/characters", {"name": "Zed", "npc": True})
                      for _ in names]
        self.assertEqual(sum(it.result().status < 300 for it in renames + births), 1)


class Move(KeepTest):
    def test_it_takes_a_place_and_leaves_the_accounts_chest(self):
        server = self.serve("--max-characters", "1")
        ann = server.join("Ann", *KNIGHT)
        old = ann.joined["account"]
        ann.must("put ruby vault; put letter bank")
        server.create("Bob", account="full")
        self.assertEqual(self.patch("Ann", account="full").refusal, (422, "character_limit"))
        self.assertEqual(self.patch("Ann", account="new", name="Bob").refusal, (422, "name_taken"))
        self.assertEqual(self.patch("Ann", account="new").must(), {"name": "Ann", "account": "new"})
        self.assertEqual(ann.read()["error"], "kicked")
        self.assertEqual([chest["key"] for chest in server.character("Ann")["chests"]], ["bank"])
        server.post("/v1/characters", {"name": "Cy", "account": "new"}).must(422)
        server.create("Di", account=old)
        self.assertEqual([chest["key"] for chest in server.character("Di")["chests"]], ["vault"])


class Delete(KeepTest):
    def test_it_frees_the_place_and_keeps_the_name_and_items(self):
        server = self.serve("--max-characters", "1")
        ann = server.join("Ann", *KNIGHT)
        account, before = ann.joined["account"], ann.sheet()["items"]
        server.create("Bob")
        self.delete("Ann").must()
        self.assertEqual(ann.read()["error"], "kicked")
        for _ in range(2):
            for reply in [server.get("/v1/characters/Ann"), self.delete("Ann"),
                          self.patch("Ann", name="Zed")]:
                reply.must(404)
            for op in [grant("Ann"), transfer(before[-1]["id"], "Bob")]:
                self.assertEqual(server.transact(op).refusal, (422, "not_found"))
            self.assertEqual(server.post("/v1/characters", {"name": "Ann", "npc": True}).refusal,
                             (422, "name_taken"))
            self.assertEqual(server.get("/v1/characters?q=A").must()["characters"], [])
            server.restart()
        [listed] = server.get("/v1/characters?deleted=true").must()["characters"]
        self.assertEqual(self.account(account).must()["characters"], [listed])

        server.create("Cy", account=account)
        self.assertEqual(server.post("/v1/characters/Ann/undelete").refusal,
                         (422, "character_limit"))
        self.delete("Cy").must()
        server.post("/v1/characters/Ann/undelete").must()
        server.post("/v1/characters/Ann/undelete").must(422)
        self.assertEqual(server.join("Ann").sheet()["items"], before)

    def test_after_30_days_its_items_are_destroyed_and_its_name_is_free(self):
        server = self.serve()
        server.create("Annika", "Bob", template="knight")
        sword = items(server.sheet("Annika"), "keep_sword")[0]["id"]
        for name in "Annika", "Bob":
            self.delete(name).must()
        server.edit_stopped("UPDATE characters"
                            f" SET deleted_ms = deleted_ms - CAST({DAY_MS} AS BIGINT)"
                            " * CASE name WHEN 'Bob' THEN 29 ELSE 31 END")
        eventually(lambda: server.get(f"/v1/items/{sword}").must()["item"]["destroyed"])
        server.post("/v1/characters/Annika/undelete").must(404)
        server.post("/v1/characters/Bob/undelete").must()
        server.create("Annika")

    def test_an_npc_leaves_the_world_and_comes_back(self):
        server = self.serve()
        server.create("Zed", npc=True)
        self.delete("Zed").must()
        server.restart()
        self.assertNotIn("Zed", server.get("/v1/zones/village").text)
        server.post("/v1/characters/Zed/undelete").must()
        self.assertTrue(server.character("Zed")["online"])

    def test_a_player_deletes_only_its_own_from_the_lobby(self):
        server = self.serve()
        game = Game(server, guest_secret="a secret of 16 bytes")
        server.create("Ann", "Cy", account=game.hear("status", status="lobby")["account"])
        server.create("Bob")
        for name, error in [("Bob", "not_yours"), ("Zed", "not_found"), *[("Ann", None)] * 2]:
            game.tell(f"delete {name}")
            self.assertEqual(game.hear("deleted", name=name).get("error"), error)
        self.assertEqual([it["name"] for it in eventually(
            lambda: game.read("status")["characters"])], ["Cy"])
        game.tell("join Cy")
        game.plays()
        game.tell("delete Cy")
        game.hear("refused")

    def test_a_player_cannot_hoard_names_by_deleting(self):
        server = self.serve()
        game = Game(server, guest_secret="a secret of 16 bytes")
        account = game.hear("status", status="lobby")["account"]
        for index, letter in enumerate("abcdefghijklmnopq"):
            server.create(f"Ann{letter}", account=account)
            game.tell(f"delete Ann{letter}")
            self.assertEqual(game.hear("deleted").get("error"),
                             None if index < 16 else "character_limit")
        self.delete("Annq").must()

    def test_guests_who_stay_away_are_erased_if_that_is_set(self):
        server = self.serve("--guest-days", "90")
        server.create("Gone", account="guest:1")
        server.create("Old", "Recent", account="guest:2")
        server.create("Member", account="member")
        server.edit_stopped(f"UPDATE characters SET seen_ms = seen_ms - CAST({DAY_MS} AS BIGINT)"
                            " * CASE name WHEN 'Recent' THEN 89 ELSE 91 END")
        eventually(lambda: self.account("guest:1").status == 404)
        self.assertEqual([it["name"] for it in server.get("/v1/characters").must()["characters"]],
                         ["Member", "Old", "Recent"])


class Rollback(KeepTest):
    def roll_back(self, name, moment, query=""):
        return self.server.post(f"/v1/characters/{name}/rollback{query}", {"to": moment})

    def lists(self, *arguments):
        report = self.roll_back(*arguments).must()
        return {kind: sorted((it["key"], it["count"]) for it in report[kind])
                for kind in ("restored", "exchanged", "elsewhere") if report[kind]}

    def test_it_brings_back_only_what_was_lost_for_nothing_and_only_once(self):
        server = self.serve()
        ann = server.join("Ann", *KNIGHT)
        server.create("Bob", template="knight")
        server.do(grant("Ann", count=10))
        was = server.sheet("Ann")
        moment = now()
        sword, helm, logs = (items(was, key)[0] for key in ("keep_sword", "keep_helm", "log"))
        server.do({"op": "set_base", "character": "Ann", "attribute": "str", "value": 11},
                  {"op": "take", "id": sword["id"]}, take("Ann", "log", 4))
        server.do(transfer(helm["id"], "Bob"), transfer(logs["id"], "Bob", count=2))
        server.do(grant("Ann", "lantern"))
        server.do(take("Ann", "lantern"))
        ann.must("perform sell_ruby; drop bag")
        gold = ann.sheet()["currencies"]

        expected = {"restored": [("keep_sword", 1), ("log", 4)], "exchanged": [("ruby", 1)],
                    "elsewhere": [("bag", 1), ("keep_helm", 1), ("log", 2)]}
        self.assertEqual(self.lists("Ann", moment, "?dry_run=true"), expected)
        self.assertEqual(units(ann.sheet(), "log"), 4)
        with ThreadPoolExecutor(4) as pool:
            reports = list(pool.map(lambda _: self.lists("Ann", moment), range(4)))
        self.assertEqual([it for it in reports if "restored" in it], [expected])
        server.restart()
        self.assertNotIn("restored", self.lists("Ann", moment))
        after = server.sheet("Ann")
        self.assertEqual((units(after, "log"), units(after, "ruby"), after["currencies"]),
                         (8, 2, gold))
        self.assertEqual(after["attributes"]["str"]["base"], 40)
        self.assertEqual(items(after, "keep_sword")[0]["properties"], sword["properties"])

    def test_what_passed_through_other_hands_comes_back_once_in_all(self):
        server = self.serve()
        server.create("Ann", "Bob", template="knight")
        helm = items(server.sheet("Ann"), "keep_helm")[0]["id"]
        hers = now()
        server.do(transfer(helm, "Bob"))
        his = now()
        server.do({"op": "take", "id": helm})
        self.assertEqual(self.lists("Ann", hers), {"restored": [("keep_helm", 1)]})
        self.assertEqual(self.lists("Bob", his), {"elsewhere": [("keep_helm", 1)]})
        self.assertEqual(self.lists("Ann", hers), {})
        server.do(take("Ann", "keep_helm"))
        self.assertEqual(self.lists("Ann", hers), {"restored": [("keep_helm", 1)]})
        self.assertEqual(self.lists("Bob", his), {"elsewhere": [("keep_helm", 1)]})
        self.assertEqual([units(server.sheet(name), "keep_helm") for name in ("Ann", "Bob")],
                         [1, 1])

    def test_what_was_traded_for_something_stays_traded(self):
        server = self.serve()
        server.create("Ann", "Bob", template="knight")
        helm = items(server.sheet("Ann"), "keep_helm")[0]["id"]
        moment = now()
        server.do(transfer(helm, "Bob"),
                  {"op": "pay", "from": "Bob", "to": "Ann", "currency": "gold", "amount": 9})
        server.do({"op": "take", "id": helm})
        self.assertEqual(self.lists("Ann", moment), {"exchanged": [("keep_helm", 1)]})

    def test_times(self):
        server = self.serve("--ledger-days", "1")
        server.create("Ann", template="knight")
        server.do(take("Ann", "ruby"), {"op": "add_base", "character": "Ann", "attribute": "str",
                                        "amount": 5})
        for moment in "yesterday", "2026-02-30T00:00:00Z", "2026-01-01T00:00:00", "":
            self.assertIn("RFC 3339", self.roll_back("Ann", moment).must(400)["message"])
        report = self.roll_back("Ann", "2020-01-01T02:00:00.5+02:00", "?dry_run=true").must()
        self.assertEqual(report["to"], "2020-01-01T00:00:00.500Z")
        self.assertEqual(report["bases"], [{"key": "str", "from": 45, "to": 40}])
        self.assertEqual([it["key"] for it in report["restored"]], ["ruby"])
        self.assertEqual(self.lists("Ann", "2999-01-01T00:00:00Z"), {})
        server.edit_stopped(f"UPDATE ledger SET at_ms = at_ms - 2 * {DAY_MS}")
        eventually(lambda: not server.ledger())
        self.roll_back("Ann", "2020-01-01T00:00:00Z").must(410)
        self.roll_back("Ann", now()).must()


class Erase(KeepTest):
    def test_nothing_of_it_is_left_and_the_rest_is_whole(self):
        server = self.serve()
        ann, bob = server.join("Wilhelmina", *KNIGHT), server.join("Bob", *KNIGHT)
        account = ann.joined["account"]
        alt = {"name": "Þórdís", "account": account}
        server.call("POST", "/v1/characters", alt, {"Idempotency-Key": "alt"}).must(201)
        self.delete("Þórdís").must()
        ann.must("put ruby vault 1; put letter bank; drop tonic")
        helm = items(ann.sheet(), "keep_helm")[0]["id"]
        gift = [transfer(helm, "Bob"), {"op": "apply_effect", "character": "Bob",
                                        "effect": "poison", "source": "Wilhelmina", "seconds": 900}]
        server.do(*gift, key="gift")
        server.do({"op": "teleport", "character": "Wilhelmina", "position": [9, 0, 0]})
        self.assertFalse(bob.ask("trade Wilhelmina")["ok"])
        server.call("POST", "/v1/characters/Wilhelmina/kick", None, {"Idempotency-Key": "k"}).must()
        self.patch("Wilhelmina", name="Gwendolyn").must()
        server.post("/v1/bans", {"account": account, "reason": "bots"}).must(201)
        history = server.get(f"/v1/items/{helm}").must()["history"]

        export = self.account(account, "/export").must()
        self.assertEqual([(it["name"], it["former_names"], "deleted" in it)
                          for it in export["characters"]],
                         [("Gwendolyn", ["Wilhelmina"], False), ("Þórdís", [], True)])
        self.assertEqual([export["chests"][0]["key"], export["characters"][0]["chests"][0]["key"],
                          export["bans"][0]["reason"]], ["vault", "bank", "bots"])
        self.assertLessEqual({entry["id"] for entry in history},
                             {entry["id"] for entry in export["ledger"]})
        self.assertNotIn(bob.joined["account"], str(export))

        words = [account, account[6:], "Wilhelmina", "Gwendolyn", "órdís", quote("Þórdís")]
        self.assertEqual({word for _, word in self.files_with(*words)}, set(words))
        for _ in range(2):
            self.assertEqual(self.erase(account, **{"Idempotency-Key": "e"}).must(),
                             {"erased": True, "characters": 2})
            self.assertEqual(self.files_with(*words), [])
        bob.must("wait 40; quit")
        server.restart(signal.SIGTERM)
        self.assertEqual(self.files_with(*words), [])

        replay = server.transact(*gift, key="gift")
        self.assertEqual(replay.must()["results"][0], {"id": helm, "from": "(erased)"})
        self.assertEqual(units(server.sheet("Bob"), "keep_helm"), 2)
        kept = server.get(f"/v1/items/{helm}").must()["history"]
        self.assertEqual([entry["id"] for entry in kept], [entry["id"] for entry in history])
        self.assertEqual(server.join("Wilhelmina").joined["error"], "banned")
        [ban] = server.get("/v1/bans").must()["bans"]
        server.call("DELETE", "/v1/bans/" + ban["account"]).must()
        self.erase(account).must(404)
        self.assertEqual(server.join("Wilhelmina").sheet()["name"], "Wilhelmina")
        self.assertEqual(server.character("Wilhelmina")["chests"], [])

    def test_others_keep_their_history_under_the_same_words(self):
        server = self.serve()
        server.post("/v1/tokens", {"name": "ruby", "scopes": ["read"]}).must(201)

        def play_as_ruby(account, next_name=None):
            player = server.join("Ruby", *KNIGHT)
            player.must("drop tonic; quit")
            self.patch("Ruby", account=account).must()
            if next_name:
                self.patch("Ruby", name=next_name).must()

        for account, next_name in ("aBc", "Early"), ("ABC", "Wilhelmina"), ("ruby", None):
            play_as_ruby(account, next_name)
        gem = server.do(grant("Early", "ruby"), key="gem")
        self.erase("early").must(404)
        self.erase("ABC").must()

        entries = server.ledger(kinds="all")
        self.assertEqual([it["actor"] for it in entries if it["reason"] == "drop"],
                         ["Ruby", "(erased)", "Ruby"])
        said = [(it["change"], it["data"].get("account") or it["data"].get("token")
                 or it["data"].get("former_name")) for it in entries if it["kind"] == "staff"]
        self.assertEqual(said, [
            ("make_token", "ruby"), ("move", "aBc"), ("rename", "Ruby"), ("move", "(erased)"),
            ("rename", "(erased)"), ("move", "ruby"), ("erase", None), ("erase", None)])
        self.assertEqual(self.account("aBc", "/export").must()["characters"][0]["former_names"],
                         ["Ruby"])
        self.assertEqual(server.do(grant("Early", "ruby"), key="gem"), gem)
        self.assertEqual(self.files_with("Wilhelmina"), [])

    def test_the_guest_that_was_linked_to_it_goes_too(self):
        secret = "a signing secret of at least 32 bytes"
        secret_file = self.folder() / "secret"
        secret_file.write_text(secret)
        server = self.serve("--jwt-secret-file", secret_file, "--guests")
        game = Game(server, guest_secret="a secret of 16 bytes", name="Ann",
                    create={"template": "knight"})
        guest = game.plays()["account"]
        game.must("put ruby vault 1")
        game.tell("link " + jwt.encode({"sub": "wilhelmina", "exp": time.time() + 600}, secret))
        self.assertNotIn("error", game.hear("linked"))
        self.assertTrue(self.files_with(guest))
        self.erase("wilhelmina").must()
        self.assertEqual(self.files_with(guest, "wilhelmina"), [])

    def test_looking_at_an_erased_account_does_not_store_it_again(self):
        server = self.serve()
        server.create("Ann", account="wilhelmina")
        server.post("/v1/bans", {"account": "wilhelmina"}).must(201)
        self.erase("wilhelmina").must()
        self.assertEqual(len(self.account("wilhelmina", "/export").must()["bans"]), 1)
        self.assertEqual(self.files_with("wilhelmina"), [])

    def test_a_player_that_missed_the_goodbye_does_not_bring_its_name_back(self):
        server = self.serve()
        game = Game(server, guest_secret="a secret of 16 bytes", name="Wilhelmina", create={})
        account = game.plays()["account"]
        game.popen.send_signal(signal.SIGSTOP)
        server.restart_under_players()
        self.erase(account).must()
        game.popen.send_signal(signal.SIGCONT)
        game.hear("status", status="lobby", error="not_found")
        self.assertEqual(self.files_with("Wilhelmina"), [])

    @of_sqlite_files
    def test_stale_bytes_in_a_pages_unused_middle_go_too(self):
        server = self.serve()
        server.create("Wilhelmina", account="wil")
        server.stop()
        with closing(sqlite3.connect(server.data / "troupe.db")) as database:
            [[page, size]] = database.execute("SELECT rootpage, page_size FROM sqlite_schema,"
                                              " pragma_page_size WHERE name = 'characters'")
        with open(server.data / "troupe.db", "r+b") as file:
            file.seek((page - 1) * size + size // 2)
            file.write(b"Wilhelmina")
        server.start()
        self.erase("wil").must()
        server.create("Bob")
        self.assertEqual(self.files_with("Wilhelmina"), [])

    @of_sqlite_files
    def test_a_long_reader_and_a_crash_only_put_the_cleaning_off(self):
        server = self.serve()
        server.create("Wilhelmina", account="wil")
        with closing(sqlite3.connect(server.data / "troupe.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM characters").fetchall()
            self.erase("wil").must(202)
            self.assertTrue(server.get("/v1/status").must()["erasing"])
            server.create("Bob")
            server.restart()
        eventually(lambda: "erasing" not in server.get("/v1/status").must())
        self.assertEqual(self.files_with("Wilhelmina"), [])

    @of_sqlite_files
    def test_what_the_first_release_had_deleted_goes_too(self):
        server = self.serve()
        server.stop()
        shutil.rmtree(server.data)
        server.data.mkdir()
        shutil.copy(contract.ROOT / "tests/fixtures/release-0.1.0/troupe.db", server.data)
        with closing(sqlite3.connect(server.data / "troupe.db")) as database, database:
            [account, name] = database.execute(
                "SELECT account, name FROM characters WHERE NOT npc").fetchone()
            database.executescript("PRAGMA secure_delete = FAST; CREATE TABLE old (text)")
            database.executemany("INSERT INTO old VALUES (?)", [[f"{account} " * 20]] * 500)
            database.executescript("DROP TABLE old")
        server.start()
        (server.data / "troupe.db.format-1").unlink()
        self.erase(account).must()
        self.assertEqual(self.files_with(account), [])
        self.assertNotIn(name, [entry["actor"] for entry in server.ledger(kinds="all")])


if __name__ == "__main__":
    unittest.main()
