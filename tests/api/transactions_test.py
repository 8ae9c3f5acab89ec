"""Every op, on characters in the world and on disk; all or nothing; once for each key."""

import http.client
import json
import random
import sqlite3
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from programs import ServerTest, eventually, grant, items, of_sqlite_files, transfer, units


def op(name, character="Ann", **fields):
    return {"op": name, "character": character, **fields}


def together(function, arguments):
    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(function, arguments))


class Ops(ServerTest):
    def run_every_op(self, server):
        made = server.do(
            grant("Ann", "bracelet", modifiers=[{"attribute": "str", "flat": 10}]),
            grant("ann", count=5),
            op("take", item="iron_ore", count=2),
            op("set_base", attribute="str", value=80),
            op("set_base", attribute="tactics", value=33.3),
            op("apply_effect", effect="bless", seconds=600),
            op("apply_effect", effect="curse"),
            op("remove_effect", effect="curse"),
            op("teleport", zone="village", position=[3, 0, 4], yaw=90),
            op("damage", amount=40))
        self.assertEqual(made[-1], {"left": 35})
        worn = server.do(op("equip", id=made[0]["id"]), transfer(made[1]["id"], "Bob", count=4))
        self.assertNotEqual(worn[1]["id"], made[1]["id"])
        cap = items(server.sheet("Ann"), "leather_cap")[0]["id"]
        self.assertEqual(server.do(op("unequip", id=cap), transfer(cap, "Bob"))[1],
                         {"id": cap, "from": "Ann"})

    def check_outcome(self, ann, look, bob):
        self.assertEqual(ann["attributes"]["str"]["effective"], 80 + 5 + 10 + 10)
        self.assertEqual(ann["attributes"]["tactics"]["base"], 33.3)
        self.assertEqual([effect["key"] for effect in ann["effects"]], ["bless"])
        self.assertEqual((units(ann, "log"), units(ann, "iron_ore")), (11, 3))
        self.assertEqual((units(bob, "log"), units(bob, "leather_cap")), (14, 2))
        self.assertLess(ann["vitals"]["hits"]["now"], 50)
        self.assertEqual((look["state"]["position"], look["state"]["yaw"]), ([3, 0, 4], 90))
        self.assertNotIn("item", look["appearance"]["regions"]["head"])

    def test_every_op_online(self):
        server = self.serve()
        ann, bob = server.join("Ann"), server.join("Bob")
        self.run_every_op(server)
        self.check_outcome(ann.sheet(), bob.look("Ann"), bob.sheet())

    def test_every_op_offline_and_through_a_kill(self):
        server = self.serve()
        server.create("Ann", "Bob")
        server.restart()
        self.run_every_op(server)
        server.restart()
        ann = server.character("Ann")
        self.assertFalse(ann["online"])
        self.assertEqual(ann["sheet"]["effects"], [{"key": "bless", "seconds": 600}])
        self.check_outcome(ann["sheet"], ann["look"], server.sheet("Bob"))

    def test_a_transfer_finds_an_owner_on_disk_and_takes_the_contents(self):
        server = self.serve()
        server.create("Ann", "Bob", "Cy")
        bag = items(server.sheet("Ann"), "bag")[0]["id"]
        server.restart()
        results = server.do(transfer(bag, "Bob"), transfer(bag, "Cy"), transfer(bag, "Cy"))
        self.assertEqual([result["from"] for result in results], ["Ann", "Bob", "Cy"])
        self.assertEqual([units(server.sheet(name), "log") for name in ("Ann", "Bob", "Cy")],
                         [0, 10, 20])

    def test_one_refusal_undoes_every_op(self):
        server = self.serve()
        ann = server.join("Ann")
        server.create("Bob")
        dropped = ann.must("drop torch")["id"]
        helm = items(ann.sheet(), "plate_helm")[0]["id"]
        before = ann.sheet(), ann.look()["state"], server.sheet("Bob"), server.ledger()
        for last, error in [
                (grant("Bob", "iron_ore", count=50), "too_heavy"),
                (grant("Bob", "unheard_of"), "not_found"),
                (grant("Nobody"), "not_found"),
                (grant("Bob", "bracelet", count=500), "container_full"),
                (op("take", item="log", count=12), "not_found"),
                (transfer("999999", "Bob"), "not_found"),
                (transfer(dropped, "Bob"), "not_found"),
                (op("equip", "Bob", id=helm), "requirement_unmet"),
                (op("unequip", "Bob", id=helm), "not_found"),
                (op("set_base", attribute="str", value=126), "bad_request"),
                (op("set_base", attribute="str", value=50.5), "bad_request"),
                (op("remove_effect", effect="curse"), "not_found"),
                (op("teleport", zone="nowhere"), "not_found"),
                (op("teleport", position=[-25, 0, -25]), "bad_request"),
                (op("teleport", position=[0, 5, 0]), "bad_request"),
                (op("teleport", position=[9000, 0, 0]), "bad_request")]:
            with self.subTest(last):
                reply = server.transact(grant("Ann"), transfer(helm, "Bob"), op("damage", amount=9),
                                        op("teleport", position=[9, 0, 9]), last)
                self.assertEqual(reply.refusal, (422, error))
                self.assertIn("ops[4]", reply.json["message"])
        self.assertEqual((ann.sheet(), ann.look()["state"], server.sheet("Bob"), server.ledger()),
                         before)

    def test_a_teleport_changes_zone_and_frees_the_seat(self):
        server = self.serve()
        ann = server.join("Ann")
        ann.must("goto bench_1; sit bench_1")
        server.do(op("teleport", zone="arena"), op("teleport", position=[2, 0, 2]))
        self.assertEqual(ann.must("who")["who"], ["Ann"])
        self.assertIsNone(ann.look()["state"]["seat"])
        self.assertEqual(server.character("Ann")["zone"], "arena")

    def test_a_death_while_away_is_in_the_ledger_once(self):
        server = self.serve()
        server.create("Ann")
        for _ in range(2):
            self.assertEqual(server.do(op("damage", amount=1000)), [{"left": 0}])
        deaths = [entry for entry in server.ledger() if entry["change"] == "death"]
        self.assertEqual([entry["key"] for entry in deaths], ["village"])

    def test_a_plain_item_is_taken_before_a_magic_one(self):
        server = self.serve()
        server.create("Ann")
        magic = {"modifiers": [{"attribute": "int", "flat": 3}]}
        first, _ = server.do(grant("Ann", "robe", **magic), grant("Ann", "robe"))
        server.do(op("take", item="robe", count=units(server.sheet("Ann"), "robe") - 1))
        self.assertEqual([robe["id"] for robe in items(server.sheet("Ann"), "robe")], [first["id"]])

    def test_an_account_that_could_never_log_in_gets_no_character(self):
        reply = self.serve().post("/v1/characters", {"name": "Ann", "account": "a\nb"})
        self.assertEqual(reply.refusal, (400, "bad_request"))
        self.assertIn("account", reply.json["message"])

    def test_a_corpse_keeps_its_look(self):
        server = self.serve()
        ann, bob = server.join("Ann"), server.join("Bob")
        alive = ann.look()["appearance"]
        self.assertEqual(server.do(op("damage", amount=1000)), [{"left": 0}])
        self.assertEqual(bob.look("Ann")["activity"]["state"], "die")
        eventually(lambda: ann.ask("equip robe")["ok"])
        self.assertNotEqual(bob.look("Ann")["appearance"]["key"], alive["key"])
        self.assertEqual(bob.look('"corpse of Ann"')["appearance"], alive)

    def test_a_thousand_ops_and_no_more(self):
        server = self.serve()
        server.create("Ann")
        ops = [grant("Ann"), op("take", item="log")] * 500
        self.assertEqual(len(server.do(*ops)), 1000)
        self.assertEqual(server.transact(*ops, grant("Ann")).refusal, (422, "too_large"))
        self.assertEqual(units(server.sheet("Ann"), "log"), 10)

    def test_dozens_of_transfers_of_the_same_items_at_once(self):
        server = self.serve()
        names = ["Ann", "Bob", "Cy", "Di"]
        server.create(*names)
        rings = [items(server.sheet(name), "gold_ring")[0]["id"] for name in names]
        server.restart()
        choose = random.Random(1).choice
        moves = [[transfer(choose(rings), choose(names)) for _ in range(3)] for _ in range(80)]
        together(lambda ops: server.do(*ops), moves)
        held = [ring["id"] for name in names for ring in items(server.sheet(name), "gold_ring")]
        self.assertCountEqual(held, rings)


class Idempotency(ServerTest):
    def setUp(self):
        self.server = self.serve()
        self.server.create("Ann")

    def ann_has(self, key):
        return units(self.server.sheet("Ann"), key)

    def test_a_key_gives_its_first_answer_also_after_a_kill(self):
        server = self.server
        first = server.transact(grant("Ann", "bracelet"), key="order%2F7")
        self.assertNotIn("Idempotent-Replayed", first.headers)
        respaced = json.dumps({"ops": [grant("Ann", "bracelet")], "reason": "test"},
                              indent=2, sort_keys=True)
        for _ in range(2):
            again = server.submit(respaced, "order%2F7")
            self.assertEqual((again.status, again.text), (200, first.text))
            self.assertEqual(again.headers["Idempotent-Replayed"], "true")
            self.assertEqual(server.transact(grant("Ann"), key="order%2F7").refusal,
                             (409, "idempotency_conflict"))
            server.restart()
        server.do(grant("Ann"), key="order/7")
        self.assertEqual((self.ann_has("bracelet"), self.ann_has("log")), (2, 11))

    def test_a_refusal_is_kept_but_a_malformed_request_is_not(self):
        server = self.server
        first = server.transact(grant("Bob"), key="early")
        server.create("Bob")
        server.restart()
        again = server.transact(grant("Bob"), key="early")
        self.assertEqual((again.status, again.text), (422, first.text))
        self.assertEqual(server.transact(grant("Ann", count="x"), key="typo").status, 400)
        server.do(grant("Ann"), key="typo")

    def test_a_key_is_needed(self):
        for key in (None, "", "k" * 256, "é"):
            reply = self.server.submit({"reason": "r", "ops": [grant("Ann")]},
                                       headers={"Idempotency-Key": key})
            self.assertEqual(reply.refusal, (400, "bad_request"))
            self.assertIn("Idempotency-Key", reply.json["message"])

    def test_one_key_from_many_callers_at_once(self):
        counts = [1, 2] * 24
        replies = together(lambda count: self.server.transact(grant("Ann", count=count), key="k"),
                           counts)
        winner = self.ann_has("log") - 10
        self.assertIn(winner, counts)
        self.assertEqual([reply.status for reply in replies],
                         [200 if count == winner else 409 for count in counts])

    def test_a_kill_amid_requests_loses_and_doubles_nothing(self):
        server = self.server
        keys = [f"key {number}" for number in range(48)]
        acknowledged = {}
        some_done = threading.Semaphore(0)

        def send(key):
            try:
                acknowledged[key] = server.do(grant("Ann", "bracelet"), key=key)
                some_done.release()
            except (OSError, http.client.HTTPException):
                pass

        with ThreadPoolExecutor(12) as pool:
            sent = pool.map(send, keys)
            for _ in range(14):
                self.assertTrue(some_done.acquire(timeout=60))
            server.process.end()
            list(sent)
        server.start()
        held = {item["id"] for item in items(server.sheet("Ann"), "bracelet")}
        self.assertLessEqual({results[0]["id"] for results in acknowledged.values()}, held)
        answers = dict(zip(keys, together(
            lambda key: server.do(grant("Ann", "bracelet"), key=key), keys)))
        self.assertEqual({key: answers[key] for key in acknowledged}, acknowledged)
        self.assertEqual(self.ann_has("bracelet"), 1 + len(keys))

    @of_sqlite_files
    def test_a_read_and_a_replay_pass_a_write_lock(self):
        server = self.server
        server.do(grant("Ann"), key="done")
        server.restart()
        with closing(sqlite3.connect(server.data / "troupe.db", timeout=60)) as other:
            # Once this is answered, the write that reserves ids at a start is over.
            server.do(grant("Ann"), key="done")
            other.execute("BEGIN IMMEDIATE")
            self.assertEqual(self.ann_has("log"), 11)
            server.do(grant("Ann"), key="done")
            server.get("/readyz").must()

    @of_sqlite_files
    def test_nothing_is_acknowledged_while_the_disk_fails(self):
        server = self.server
        with closing(sqlite3.connect(server.data / "troupe.db", timeout=60)) as other:
            other.execute("BEGIN IMMEDIATE")
            stuck = server.transact(grant("Ann"), key="stuck")
            self.assertEqual(stuck.refusal, (503, "storage_unavailable"))
            self.assertIn("same Idempotency-Key", stuck.json["message"])
            for reply in (server.get("/readyz"), server.get("/v1/characters/Ann"),
                          server.transact(grant("Ann"), key="stuck"),
                          server.transact(grant("Ann", count=2), key="refused")):
                self.assertEqual(reply.refusal, (503, "storage_unavailable"))
            server.get("/healthz").must()
        eventually(lambda: server.get("/readyz").status == 200)
        # The server is ready once the key is claimed, and only then does it load Ann for the grant.
        eventually(lambda: self.ann_has("log") != 10)
        self.assertEqual(self.ann_has("log"), 11)
        server.do(grant("Ann"), key="stuck")
        server.do(grant("Ann", count=2), key="refused")
        self.assertEqual(self.ann_has("log"), 13)


if __name__ == "__main__":
    unittest.main()
