"""Rules as data over HTTP, on tests/support/village/keep.toml. The figures are worked from it."""

import itertools
import json
import tempfile
import unittest
from pathlib import Path

from keep import MALFORMED, MOST, RulesTest, holdings, op, pay, write_pack
from programs import Server, eventually, grant, items, transfer, units


class SharedServerTest(RulesTest):
    """Each test makes its own characters. The class ends with a clean stop and a clean audit."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        home = Path(folder.name)
        cls.server = Server(home, ("--content", write_pack(home / "pack")), {})
        cls.server.start()
        cls.addClassCleanup(cls().finish, cls.server)

    def tearDown(self):
        while self.server.clients:
            self.server.clients.pop().end()


class Ops(SharedServerTest):
    def test_pay_moves_mints_and_burns(self):
        ann, bob = self.knight(), self.knight("mage")
        self.assertEqual(
            self.server.do(pay(ann, bob, 30), pay(None, ann, 5), pay(bob, None, 80),
                           pay(ann, ann, 75), pay(ann, bob, 0)),
            [{"from_balance": 70, "to_balance": 80}, {"to_balance": 75}, {"from_balance": 0},
             {"from_balance": 75, "to_balance": 75}, {"from_balance": 75, "to_balance": 0}])
        self.refuses("not_enough", pay(ann, bob, 76), pay(bob, None, 1), pay(ann, ann, 76))
        self.refuses("container_full", pay(None, ann, 101, "favor"))
        self.refuses("not_found", pay(ann, bob, 1, "zloty"), pay(ann, "Nobody", 1))
        self.refuses("not_yours", pay(ann, "Woodcutter", 1))
        self.refuses(MALFORMED, pay(None, None, 1), *(pay(ann, bob, amount) for amount in
                                                      (-1, 0.5, "1", None, MOST + 1, 2**64)))
        self.assertEqual(self.server.sheet(ann)["currencies"], {"favor": 0, "gold": 75})

    def test_the_largest_balance_is_exact_and_never_wraps(self):
        (ann, client), bob = self.player(), self.knight()
        self.assertEqual(self.server.do(pay(None, ann, MOST - 100)), [{"to_balance": MOST}])
        self.refuses("container_full", pay(None, ann, 1), pay(None, ann, MOST), pay(ann, bob, MOST))
        self.server.do(op("expect", ann, currency="gold", equals=MOST))
        self.refuses("expectation_failed", op("expect", ann, currency="gold", at_most=MOST - 1))
        eventually(lambda: client.sheet()["currencies"]["gold"] == MOST)
        # Together they hold more than one balance can, which the audit must still add up.
        self.server.do(pay(None, bob, MOST - 100))

    def test_properties_keep_their_types_and_limits(self):
        ann = self.knight()
        sword = self.item(ann, "keep_sword")["id"]
        longest = "é" * 127 + "x"
        self.assertEqual(
            self.server.do(op("set", ann, property="guild", value=longest),
                           op("add", ann, property="kills", amount=MOST),
                           op("set", ann, property="suspect", value=True),
                           op("add", id=sword, property="charges", amount=-MOST),
                           op("set", id=sword, property="maker", value=""),
                           op("set", zone="moor", property="weather", value="fog")),
            [{"value": longest}, {"value": MOST}, {"value": True}, {"id": sword, "value": -MOST},
             {"id": sword, "value": ""}, {"value": "fog"}])
        self.refuses("too_large", op("set", ann, property="guild", value=longest + "x"))
        self.refuses("bad_request", op("add", ann, property="kills", amount=1),
                     op("add", ann, property="kills", amount=MOST),
                     op("add", id=sword, property="charges", amount=-1),
                     op("add", ann, property="guild", amount=1),
                     op("add", ann, property="suspect", amount=1),
                     op("set", ann, property="kills", value="1"),
                     op("set", ann, property="suspect", value=1),
                     op("set", ann, property="guild", value="a\0b"),
                     op("set", ann, property="maker", value="Ann"))
        self.refuses("not_found", op("set", ann, property="mood", value=1),
                     op("set", zone="moon", property="visits", value=1),
                     op("set", id="999999999", property="charges", value=1))
        self.refuses(MALFORMED, op("set", property="kills", value=1),
                     op("set", ann, zone="keep", property="kills", value=1),
                     op("set", ann, property="kills"),
                     op("add", ann, property="kills", amount=-MOST - 1),
                     *(op("set", ann, property="kills", value=value)
                       for value in (1.5, None, [], {}, MOST + 1)))
        self.assertEqual(self.server.sheet(ann)["properties"],
                         {"guild": longest, "kills": MOST, "suspect": True})
        self.assertEqual(self.item(ann, "keep_sword")["properties"],
                         {"charges": -MOST, "maker": "", "serial": 7})
        self.assertEqual(self.server.get("/v1/zones/moor/stored").must(),
                         {"properties": {"weather": "fog"}, "chests": []})
        self.assertEqual(self.server.get("/v1/zones/moon/stored").refusal, (404, "not_found"))

    def test_expect_reads_each_subject(self):
        ann = self.knight()
        sword = self.item(ann, "keep_sword")["id"]

        def expect(**fields):
            return op("expect", ann, **fields)
        self.server.do(expect(attribute="crit", equals=8),  # dex 20 * luck 40 / 100
                       expect(attribute="str", at_least=39.5, at_most=40),
                       expect(currency="favor", equals=0), expect(item="ruby", equals=3),
                       expect(property="guild", equals="Reeds"), expect(property="kills", equals=0),
                       expect(property="suspect", equals=False), expect(tag="knight"),
                       expect(tag="mage", equals=False), expect(zone="keep"),
                       expect(zone="moor", equals=False),
                       op("expect", id=sword, property="serial", equals=7),
                       op("expect", zone="village", property="weather", equals="clear"))
        self.refuses("expectation_failed", expect(attribute="str", at_least=40.001),
                     expect(currency="gold", at_least=1, at_most=99), expect(tag="mage"),
                     expect(item="log", at_least=1), expect(property="guild", equals="reeds"),
                     expect(zone="moor"), expect(tag="knight", equals=False))
        self.refuses("not_found", *(expect(**{subject: "nothing"}, equals=0) for subject in
                                    ("attribute", "currency", "item", "property", "tag", "zone")))
        self.refuses("bad_request", expect(currency="gold", equals="100"),
                     expect(property="guild", at_least=1))
        self.refuses(MALFORMED, expect(equals=1), expect(currency="gold"),
                     expect(currency="gold", item="ruby", equals=1),
                     expect(currency="gold", at_most=MOST + 1),
                     op("expect", currency="gold", equals=1))
        # It sees what the ops before it did.
        self.server.do(op("apply_effect", ann, effect="stun"), expect(tag="stunned"),
                       op("teleport", ann, zone="moor"), expect(zone="moor"),
                       grant(ann, "ruby"), expect(item="ruby", equals=4))

    def test_a_failed_expect_undoes_everything(self):
        ann, bob = self.knight(), self.knight()
        sword = self.item(ann, "keep_sword")["id"]

        def everything():
            return ([{**self.server.character(name), "tick": 0} for name in (ann, bob)],
                    self.stored(), self.server.get("/v1/zones/keep").must()["things"])
        before, (_, cursor) = everything(), self.feed()
        reply = self.server.transact(
            pay(ann, bob, 60), op("add_tag", ann, tag="mage"), op("remove_tag", bob, tag="knight"),
            op("add_base", ann, attribute="level", amount=1), op("damage", bob, amount=500),
            op("add", ann, property="kills", amount=1), op("apply_effect", ann, effect="rage"),
            op("add", zone="keep", property="visits", amount=1),
            op("edit_item", id=sword, durability=1), op("equip", ann, id=sword),
            op("restyle", ann, choices={"hair": "buns"}), op("teleport", ann, zone="moor"),
            op("grant", item="log", zone="keep", position=[5, 0, 5]),
            op("take", id=self.item(ann, "ruby")["id"]),
            op("expect", ann, currency="gold", at_least=41))
        self.assertEqual((reply.status, reply.json), (422, {
            "error": "expectation_failed",
            "message": f"ops[14]: Expected gold of {ann} to be at least 41; it is 40."}))
        self.assertEqual(everything(), before)
        self.assertEqual(self.feed(after=cursor)[0], [])

    def test_a_label_stands_for_an_earlier_result(self):
        ann = self.knight()
        made, worn, _ = self.server.do(
            grant(ann, "keep_sword", properties={"maker": "Ann"}, **{"as": "x"}),
            op("equip", ann, id="$x"), op("set", id="$x", property="charges", value=3))
        [sword] = [item for item in self.server.sheet(ann)["items"] if item["id"] == made["id"]]
        self.assertEqual((worn, sword["slot"], sword["bound"], sword["properties"]),
                         (made, "main_hand", True, {"charges": 3, "maker": "Ann"}))
        self.refuses(MALFORMED, op("equip", ann, id="$x"), op("equip", ann, id="$"),
                     op("equip", ann, id="$x", **{"as": "x"}),
                     *(grant(ann, **{"as": label}) for label in ("", "x" * 65, 1)))
        labelled = grant(ann, **{"as": "x" * 64})
        self.assertEqual(self.server.transact(labelled, labelled).refusal, MALFORMED)
        self.server.do(labelled, op("take", id="$" + "x" * 64))
        no_item = self.server.transact({**pay(ann, None, 1), "as": "x"}, op("take", id="$x"))
        self.assertEqual(no_item.refusal, (422, "bad_request"))

    def test_a_labelled_grant_is_not_mixed_with_what_was_there(self):
        ann, bob = self.knight(), self.knight("mage")
        self.server.do(grant(ann, "tonic", **{"as": "x"}), transfer("$x", bob))
        self.assertEqual([units(self.server.sheet(name), "tonic") for name in (ann, bob)], [5, 1])

    def test_stacks_merge_only_with_equal_properties(self):
        ann = self.knight()
        signed = grant(ann, "ruby", properties={"maker": "Ann"})
        first, second, plain = self.server.do(signed, signed, grant(ann, "ruby"))
        self.assertEqual(first, second)
        self.assertEqual({item["id"]: item["count"]
                          for item in items(self.server.sheet(ann), "ruby")},
                         {first["id"]: 2, plain["id"]: 4})
        self.refuses("not_found", grant(ann, properties={"mood": 1}))
        self.refuses("bad_request", grant(ann, properties={"guild": "Reeds"}),
                     grant(ann, properties={"maker": 1}))
        self.refuses("too_large", grant(ann, properties={"maker": "x" * 256}))
        self.refuses(MALFORMED, grant(ann, properties={f"p{n}": n for n in range(17)}),
                     grant(ann, properties=[]))

    def test_grant_onto_the_ground(self):
        ann, client = self.player()

        def lay(**fields):
            return {**op("grant", item="ruby", zone="keep", position=[1, 0, 1]), **fields}
        [pile] = self.server.do(lay(count=7, properties={"serial": 9}))
        self.assertEqual(self.server.get(f"/v1/items/{pile['id']}").must()["item"]["place"],
                         {"zone": "keep", "position": [1, 0, 1], "count": 7})
        self.refuses("not_found", op("take", id=pile["id"]), transfer(pile["id"], ann),
                     lay(zone="moon"), lay(item="nothing"))
        self.refuses("bad_request", *(lay(position=at) for at in
                                      ([0, 0, 10.5], [101, 0, 0], [0, 1, 0])))
        self.refuses("bad_request", lay(count=1_000_000_000))
        two_piles = lay(zone="yard", count=40)
        self.assertEqual(self.server.transact(two_piles, two_piles).refusal,
                         (422, "container_full"))
        self.server.do(two_piles, lay(zone="yard"))
        self.refuses("container_full", lay(zone="yard"))
        self.refuses(MALFORMED, lay(character=ann), op("grant", item="ruby", zone="keep"),
                     op("grant", item="ruby", position=[1, 0, 1]), lay(count=1_000_000_001))
        eventually(lambda: client.must("ground")["ground"])
        client.must(f"take {pile['id']}")
        self.assertEqual(units(self.server.sheet(ann), "ruby"), 10)

    def test_take_by_id_and_transfer_with_from(self):
        ann, bob = self.knight(), self.knight()
        ruby, tonic, letter, pack = (self.item(ann, key)["id"]
                                     for key in ("ruby", "tonic", "letter", "backpack"))
        self.refuses("not_yours", op("take", bob, id=ruby), transfer(ruby, bob, **{"from": bob}))
        self.refuses("bound", transfer(letter, bob), transfer(pack, bob))
        self.refuses("bad_request", op("take", id=pack))
        self.refuses("not_found", transfer(ruby, bob, **{"from": "Nobody"}))
        self.refuses(MALFORMED, op("take", ann, id=ruby, item="ruby"), op("take", id=ruby, count=0))
        self.assertEqual(self.server.transact(op("take", id=ruby, count=4)).status, 422)
        taken = self.server.do(op("take", id=ruby, count=1), op("take", ann, id=ruby),
                               op("take", id=letter), transfer(tonic, bob, **{"from": ann}))
        self.assertEqual(taken, [{"id": ruby, "count": 1}, {"id": ruby, "count": 2},
                                 {"id": letter, "count": 1}, {"id": tonic, "from": ann}])
        self.assertEqual(units(self.server.sheet(bob), "tonic"), 10)
        self.refuses("not_found", op("take", id=ruby))

    def test_an_effect_that_an_item_gives_is_not_removed(self):
        name = self.knight("mage")
        self.server.do(op("equip", name, id=self.item(name, "troll_ring")["id"]))
        reply = self.server.transact(op("remove_effect", name, effect="mending"))
        self.assertEqual(reply.refusal, (422, "not_found"))
        self.assertIn("only from Troll ring", reply.json["message"])

    def test_add_base_and_tags(self):
        ann = self.knight("mage")
        self.assertEqual(self.server.do(op("add_base", ann, attribute="level", amount=2),
                                        op("add_base", ann, attribute="luck", amount=-15),
                                        op("add_tag", ann, tag="knight"),
                                        op("add_tag", ann, tag="knight"),
                                        op("remove_tag", ann, tag="mage")),
                         [{"base": 5}, {"base": 25}, {}, {}, {}])
        sheet = self.server.sheet(ann)
        self.assertEqual((sheet["tags"], sheet["attributes"]["crit"]["effective"]), (["knight"], 5))
        self.assertEqual(items(sheet, "staff")[0]["why"]["error"], "requirement_unmet")
        self.refuses("not_enough", op("add_base", ann, attribute="level", amount=-6))
        self.refuses("bad_request", op("add_base", ann, attribute="crit", amount=1),
                     op("add_base", ann, attribute="level", amount=0.5))
        self.refuses("not_found", op("add_tag", ann, tag="king"), op("remove_tag", ann, tag="king"),
                     op("add_base", ann, attribute="charm", amount=1))
        self.refuses(MALFORMED, op("add_tag", ann), op("add_tag", ann, tag="x" * 65),
                     op("add_base", ann, attribute="level", amount=1_000_001))

    def test_restore_stops_at_the_maximum_and_does_not_revive(self):
        ann = self.knight()

        def restore(amount, vital="hits"):
            return op("restore", ann, vital=vital, amount=amount)
        self.assertEqual(self.server.do(op("damage", ann, amount=30), restore(10), restore(10**9)),
                         [{"left": 40}, {"now": 50}, {"now": 70}])
        self.refuses("not_found", restore(1, "soul"))
        self.refuses(MALFORMED, restore(0), restore(-1), restore(10**9 + 1))
        self.server.do(op("damage", ann, amount=70))
        self.refuses("dead", restore(1))

    def test_a_source_is_named_and_lends_its_attributes(self):
        (ann, client), mage = self.player(), self.knight("mage", npc=True)
        eventually(lambda: client.ask(f"look {mage}")["ok"])
        self.server.do(op("damage", ann, amount=3, source=mage),
                       op("apply_effect", ann, effect="poison", seconds=2, source=mage))
        events = []

        def hits():
            events.extend(client.must("events")["events"])
            return [(each["amount"], each["target"]) for each in events if each["kind"] == "hit"]
        # The staff makes the mage's int 45, and 45 / 5 + level 1 is 10.
        eventually(lambda: len(hits()) > 1)
        self.assertEqual(hits(), [(3, mage), (10, mage)])
        self.refuses("not_found", op("damage", ann, amount=1, source="Nobody"),
                     op("apply_effect", ann, effect="poison", source="Nobody"))

    def test_effects_stack_outrank_and_bar(self):
        ann = self.knight()

        def apply(effect):
            return op("apply_effect", ann, effect=effect)
        self.assertEqual([result["stacks"] for result in self.server.do(*[apply("rage")] * 4)],
                         [1, 2, 3, 3])
        ring = self.server.do(grant(ann, "troll_ring", **{"as": "ring"}),
                              op("equip", ann, id="$ring"),
                              apply("lesser_ward"), apply("greater_ward"))[0]["id"]
        self.refuses("prevented", apply("poison"))
        sheet = self.server.sheet(ann)
        self.assertCountEqual(sheet["effects"], [
            {"key": "rage", "seconds": 10, "stacks": 3},
            {"key": "greater_ward", "seconds": 5, "stacks": 1},
            {"key": "lesser_ward", "seconds": 20, "stacks": 1, "outranked": True},
            {"key": "mending", "seconds": None, "stacks": 1, "item": ring}])
        self.assertEqual(sheet["attributes"]["str"]["effective"], 46)

    def test_edit_item_breaks_repairs_and_unbinds(self):
        ann, bob = self.knight(), self.knight()
        sword, helm = (self.item(ann, key)["id"] for key in ("keep_sword", "keep_helm"))
        self.server.do(op("equip", ann, id=sword), op("equip", ann, id=helm))
        details = self.server.get(f"/v1/characters/{ann}/details").must()
        [dex] = [each for each in details["attributes"] if each["key"] == "dex"]
        self.assertEqual(dex["modifiers"], [{"origin": "set", "source": "keep", "id": None,
                                             "name": "Arms of the keep", "flat": 5}])
        self.server.do(op("edit_item", id=sword, durability=0),
                       op("expect", ann, attribute="dex", equals=20))
        self.assertTrue(self.item(ann, "keep_sword")["dormant"])
        self.server.do(op("edit_item", id=sword, durability=10**9),
                       op("expect", ann, attribute="dex", equals=25))
        self.assertEqual(self.item(ann, "keep_sword")["durability"], 9)
        self.refuses("bound", transfer(sword, bob))
        self.refuses("bad_request", op("edit_item", id=self.item(ann, "bag")["id"], durability=1))
        self.refuses(MALFORMED, op("edit_item", id=sword, durability=-1), op("edit_item"),
                     op("edit_item", id=sword, bound="no"), op("edit_item", id=sword, dye="red"))
        self.server.do(op("edit_item", id=sword, bound=False), op("unequip", ann, id=sword),
                       transfer(sword, bob))
        history = self.server.get(f"/v1/items/{sword}").must()["history"]
        self.assertRegex(" | ".join(entry["summary"] for entry in history), "broken.*repaired")

    def test_the_content_and_the_zones_describe_the_rules(self):
        content = self.server.get("/v1/content?limit=1000").must()
        self.assertIn({"key": "rooted", "name": "Rooted", "public": True, "prevents": ["move"]},
                      content["tags"])
        self.assertIn({"key": "gold", "name": "Gold", "max": MOST, "data": {"icon": "coin.png"}},
                      content["currencies"])
        self.assertIn({"key": "suspect", "name": "suspect", "on": "character", "type": "bool",
                       "audience": "server", "default": False}, content["properties"])
        [keep] = [zone for zone in self.server.get("/v1/zones").must()["zones"]
                  if zone["key"] == "keep"]
        self.assertEqual({each["key"]: each["owner"] for each in keep["fixtures"]},
                         {"coffer": "zone", "bank": "character", "vault": "account"})


class Ledger(SharedServerTest):
    def test_new_kinds_come_only_when_asked_and_paging_loses_none(self):
        ann, bob = self.knight(), self.knight()
        _, start = self.feed()
        for each in (pay(ann, bob, 30), pay(None, ann, 1), op("add_tag", ann, tag="mage"),
                     grant(ann), op("set", ann, property="guild", value="Oaks"),
                     op("add", zone="keep", property="visits", amount=2),
                     op("restyle", ann, choices={"hair": "buns"}),
                     op("add_base", ann, attribute="level", amount=1)):
            self.server.do(each)
        entries, end = self.feed(after=start)
        self.assertEqual(
            [(each["kind"], each.get("character", each.get("zone")), each["key"], each["from"],
              each["to"], each.get("minted")) for each in entries if each["kind"] != "item"],
            [("currency", ann, "gold", 100, 70, False), ("currency", bob, "gold", 100, 130, False),
             ("currency", ann, "gold", 70, 71, True), ("tag", ann, "mage", False, True, None),
             ("property", ann, "guild", "Reeds", "Oaks", None),
             ("property", "keep", "visits", None, 2, None),
             ("looks", ann, "human", None, None, None), ("sheet", ann, "level", 1, 2, None)])
        for kinds, limit in itertools.product(("", "currency", "looks,tag", "item,property"),
                                              (1, 2, 1000)):
            wanted = [each for each in entries if each["kind"] in (kinds or "item,sheet")]
            self.assertEqual(self.feed(kinds and "&kinds=" + kinds, start, limit), (wanted, end))
        for kinds in ("", "gold", "tag,", "all,tag", "TAG"):
            self.assertEqual(self.server.get(f"/v1/ledger?kinds={kinds}").refusal, MALFORMED)

    def test_a_rare_kind_is_found_past_more_entries_than_one_request_reads(self):
        ann, bob = self.knight(), self.knight()
        _, start = self.feed("&kinds=looks")
        for _ in range(6):
            # As bytes, since checking each op against the document would take seconds.
            ops = [pay(ann, bob, 1), pay(bob, ann, 1)] * 500
            self.server.submit(json.dumps({"reason": "test", "ops": ops})).must()
        self.server.do(op("add_tag", ann, tag="mage"))
        page = self.server.get(f"/v1/ledger?after={start}&kinds=tag").must()
        self.assertEqual((page["entries"], page["more"]), ([], True))
        self.assertEqual([each["key"] for each in self.feed("&kinds=tag", start)[0]], ["mage"])
        self.assertEqual(self.feed("", start)[0], [])


class Audiences(SharedServerTest):
    def test_only_http_sees_everything(self):
        (ann, owner), (bob, other) = self.player(), self.player()
        sword = self.item(ann, "keep_sword")["id"]
        signed = {"maker": "Ann", "charges": 3, "serial": 9}
        public, own = {"maker": "Ann"}, {"maker": "Ann", "charges": 3}
        self.server.do(op("set", ann, property="suspect", value=True),
                       op("set", ann, property="kills", value=4), op("add_tag", ann, tag="mage"),
                       *(op("set", id=sword, property=key, value=value)
                         for key, value in signed.items()),
                       op("equip", ann, id=sword), grant(ann, "log", properties=signed),
                       op("apply_effect", ann, effect="rage", seconds=600),
                       op("apply_effect", ann, effect="haste", seconds=600))
        shown = self.server.character(ann)
        self.assertEqual(shown["sheet"]["properties"],
                         {"guild": "Reeds", "kills": 4, "suspect": True})
        self.assertEqual(items(shown["sheet"], "log")[0]["properties"], signed)

        eventually(lambda: items(owner.sheet(), "log"))
        self.assertEqual(owner.sheet()["properties"], {"guild": "Reeds", "kills": 4})
        self.assertEqual(items(owner.sheet(), "log")[0]["properties"], own)

        eventually(lambda: other.ask(f"look {ann}")["ok"] and other.look(ann)["state"]["effects"])
        for look in (other.look(ann), shown["look"]):
            self.assertEqual([look["state"][part] for part in ("properties", "tags", "effects")],
                             [{"guild": "Reeds"}, ["knight"], ["haste"]])
            self.assertEqual([each["properties"] for each in look["appearance"]["attachments"]
                              if each["item"] == "keep_sword"], [public])

        owner.must(f"trade {bob}")
        other.must(f"trade {ann}")
        owner.must("offer log")
        for client, side, seen in ((owner, "mine", own), (other, "theirs", public)):
            [log] = eventually(lambda: (client.must("offers")["offers"] or {}).get(side))
            self.assertEqual(log["properties"], seen)
        owner.must("cancel")

        for line in ("open coffer", "put log coffer"):
            owner.must(line)
        self.assertEqual(other.must("open coffer")["chest"]["items"][0]["properties"], public)
        self.assertEqual(self.stored()["chests"][0]["items"][0]["properties"], signed)

    def test_an_npc_uses_a_chest(self):
        npc = self.knight(npc=True)
        results = self.server.post(f"/v1/characters/{npc}/commands",
                                   {"line": "open bank; put ruby bank; chest"}).must()["results"]
        self.assertEqual([holdings([results[index]["chest"]]) for index in (0, 2)],
                         [{"bank": []}, {"bank": [("ruby", 3)]}])


if __name__ == "__main__":
    unittest.main()
