"""What the rules store, through restarts and reloads."""

import re
import signal
import time
import unittest

from keep import KEEP, MALFORMED, MOST, RulesTest, holdings, op, pay, write_pack
from programs import eventually, items, transfer, units


class Lasting(RulesTest):
    def setUp(self):
        self.pack = write_pack(self.folder() / "pack")
        self.server = self.serve("--content", self.pack)
        self.identity = ("--identity", self.server.home / "shared.identity")

    def fill_chests(self):
        name, client = self.player("knight", *self.identity)
        for chest, item in (("coffer", "ruby"), ("bank", "letter"), ("vault", "elixir")):
            client.must(f"open {chest}")
            client.must(f"put {item} {chest}")
        return name, client

    def reload(self, text, query=""):
        (self.pack / "keep.toml").write_text(text)
        return self.server.post("/v1/content/reload" + query).must()

    def test_a_chest_is_a_place(self):
        ann, client = self.fill_chests()
        account = client.joined["account"]
        places = [{"zone": "keep", "chest": "vault", "position": [-1, 0, 0], "owner": account,
                   "count": 5},
                  {"zone": "keep", "chest": "bank", "position": [0, 0, 1], "owner": ann,
                   "count": 1},
                  {"zone": "keep", "chest": "coffer", "position": [1, 0, 0], "count": 3}]
        losses = self.server.get(f"/v1/characters/{ann}/losses").must()["entries"]
        self.assertEqual([entry["to"] for entry in losses], places)
        for entry, place in zip(losses, places):
            item = self.server.get(f"/v1/items/{entry['item']}").must()["item"]
            self.assertEqual(item["place"], place)

    def test_ops_reach_into_every_kind_of_chest_with_its_owner_here_or_away(self):
        bob = self.knight("mage")
        for is_away in (False, True):
            ann, client = self.fill_chests()
            elixir, letter, ruby = (entry["item"] for entry in self.server.get(
                f"/v1/characters/{ann}/losses").must()["entries"])
            if is_away:
                self.server.stop()
                self.server.start()
            self.refuses("not_yours", op("take", ann, id=letter),
                         {**transfer(ruby, bob), "from": ann})
            self.refuses("bound", transfer(letter, bob))
            self.refuses("bad_request", op("edit_item", id=letter, looks_like="torch"))
            self.assertEqual(self.server.transact(op("take", id=elixir),
                                                  pay(bob, None, MOST)).refusal[1], "not_enough")
            self.server.do(op("take", id=elixir, count=2))
            self.server.do(op("set", id=elixir, property="maker", value="Eve"))
            if not is_away:
                eventually(lambda: holdings([client.must("chest")["chest"]])
                           == {"vault": [("elixir", 3)]})
            self.assertEqual(self.server.do(transfer(ruby, bob), transfer(letter, ann)),
                             [{"id": ruby, "chest": "coffer"}, {"id": letter, "chest": "bank"}])
            self.server.stop(signal.SIGKILL)
            self.server.start()
            vault, = self.server.character(ann)["chests"]
            self.assertEqual([(item["count"], item["properties"]["maker"])
                              for item in vault["items"]], [(3, "Eve")])
            self.assertEqual((self.item(ann, "letter")["id"], self.stored()["chests"]),
                             (letter, []))
            self.server.do(op("take", bob, id=ruby), op("take", id=elixir))

    def test_a_crash_loses_nothing(self):
        ann, client = self.fill_chests()
        self.server.do(op("damage", ann, amount=20), pay(None, ann, MOST - 100),
                       op("apply_effect", ann, effect="well_fed"),
                       op("apply_effect", ann, effect="rage", seconds=3600),
                       op("add_tag", ann, tag="mage"), op("add", ann, property="kills", amount=2),
                       op("set", zone="keep", property="weather", value="snow"),
                       op("add", zone="keep", property="visits", amount=3))
        client.must("use tonic")
        client.must("perform buy_ruby")
        eventually(lambda: units(self.server.sheet(ann), "ruby") == 1)
        self.server.stop(signal.SIGKILL)
        time.sleep(2)
        self.server.start()

        shown = self.server.character(ann)
        sheet = shown["sheet"]
        self.assertEqual((sheet["currencies"]["gold"], sheet["tags"], sheet["properties"]["kills"]),
                         (MOST - 30, ["knight", "mage"], 2))
        self.assertEqual(holdings(shown["chests"]),
                         {"bank": [("letter", 1)], "vault": [("elixir", 5)]})
        self.assertEqual((holdings(self.stored()["chests"]), self.stored()["properties"]),
                         ({"coffer": [("ruby", 3)]}, {"weather": "snow", "visits": 3}))
        # They were applied together, and only one runs while its bearer is away.
        left = {effect["key"]: effect["seconds"] for effect in sheet["effects"]}
        self.assertGreaterEqual(left["rage"] - left["well_fed"], 1.9)
        self.assertTrue(0 < sheet["cooldowns"]["potion"] <= 8, sheet["cooldowns"])

        sister, client = self.player("mage", *self.identity)
        self.assertEqual(holdings(self.server.character(sister)["chests"]),
                         {"vault": [("elixir", 5)]})
        self.assertEqual(client.must("open bank")["chest"]["items"], [])
        client.must("open vault")
        client.must("take elixir")
        self.assertEqual(holdings(self.server.character(ann)["chests"]), {"bank": [("letter", 1)]})

    def test_what_a_reload_loses_is_reported_kept_and_comes_back(self):
        away, _ = self.fill_chests()
        self.server.restart(signal.SIGTERM)
        here, client = self.fill_chests()
        for name in (away, here):
            self.server.do(pay(None, name, 7, "favor"), op("add", name, property="kills", amount=2))
        self.server.do(op("set", zone="keep", property="visits", value=5))
        whole = KEEP.read_text()
        less = re.sub(r"(?m)^(favor|knight|kills|visits|bank|coffer) = .*", "", whole)
        less = less.replace('tags = ["knight"]', "").replace(", favor = 1", "")
        _, cursor = self.feed()
        for query in ("?dry_run=true", ""):
            report = self.reload(less, query)
            self.assertEqual(
                {each["name"]: [(change["kind"], change["key"]) for change in each["changes"]]
                 for each in report["affected"]},
                dict.fromkeys((away, here), [("tag_gone", "knight"), ("currency_gone", "favor"),
                                             ("property_gone", "kills"), ("chest_gone", "bank")]))
            self.assertEqual([(zone["key"], change["kind"], change["key"])
                              for zone in report["affected_zones"] for change in zone["changes"]],
                             [("keep", "property_gone", "visits"),
                              ("keep", "chest_gone", "coffer")])
        self.refuses("not_found", pay(here, None, 1, "favor"), op("expect", here, tag="knight"),
                     op("add", here, property="kills", amount=1))
        self.assertFalse(client.ask("open bank")["ok"])
        self.assertEqual([entry["change"] for entry in self.feed(after=cursor)[0]], ["reload"])

        def assert_kept(inert):
            for name in (away, here):
                shown = self.server.character(name)
                sheet = shown["sheet"]
                self.assertEqual(
                    (sheet["currencies"]["favor"], sheet["tags"], sheet["properties"]["kills"]),
                    (7, ["knight"], 2))
                self.assertEqual(holdings(shown["chests"])["bank"], [("letter", 1)])
                self.assertEqual({each["key"]: "inert" in each for each in shown["chests"]},
                                 {"bank": inert, "vault": False})
            [coffer] = self.stored()["chests"]
            self.assertEqual((units(coffer, "ruby"), "inert" in coffer), (6, inert))
            self.assertEqual(self.stored()["properties"]["visits"], 5)
        assert_kept(True)
        # They are also saved and loaded while they are lost.
        self.server.do(pay(here, away, 1))
        self.server.restart(signal.SIGTERM)
        assert_kept(True)
        client = self.server.join(here, *self.identity)
        self.assertEqual(self.reload(whole)["affected"], [])
        assert_kept(False)
        self.server.do(pay(here, away, 7, "favor"), op("expect", here, tag="knight"))
        eventually(lambda: client.ask("open bank")["ok"])
        client.must("take letter")

    def test_a_change_that_no_client_sees_is_still_a_change(self):
        ann = self.knight()
        text = KEEP.read_text()
        before = self.reload(text)
        self.assertFalse(before["changed"])
        text = text.replace('"server", default = false', '"server", default = true')
        report = self.reload(text)
        self.assertEqual((report["changed"], report["hash"]), (True, before["hash"]))
        self.assertTrue(self.server.sheet(ann)["properties"]["suspect"])
        residents = self.pack / "residents.toml"
        residents.write_text(residents.read_text().replace('"emote dance"', '"stance prone"'))
        report = self.reload(text)
        self.assertEqual((report["changed"], report["hash"]), (True, before["hash"]))
        eventually(lambda: self.server.character("Dancer")["look"]["state"]["stance"] == "prone")


class BuiltInPack(RulesTest):
    def test_restyle_and_edit_item_reach_observers_and_the_disk(self):
        self.server = self.serve()
        self.server.join("Ann")
        bob = self.server.join("Bob")
        hatchet, tunic = (self.item("Ann", key)["id"] for key in ("hatchet", "leather_tunic"))
        magic = [{"attribute": "str", "flat": 2}]
        self.assertEqual(
            self.server.do(op("restyle", "Ann", choices={"hair": "buns"}),
                           op("edit_item", id=hatchet, looks_like="longsword", dye=[10, 20, 30],
                              modifiers=magic),
                           op("edit_item", id=tunic, looks_like="none")),
            [{}, {"id": hatchet}, {"id": tunic}])
        drawn = self.server.character("Ann")["look"]["appearance"]
        self.assertEqual((drawn["looks"]["hair"], drawn["regions"]["body"]["item"],
                          drawn["attachments"][0]["mesh"], drawn["attachments"][0]["dye"]),
                         ("buns", "shirt", "Longsword", [10, 20, 30]))
        eventually(lambda: bob.ask("look Ann").get("look", {}).get("appearance") == drawn)
        paperdoll = {row["id"]: (row["drawn"], row["hidden"])
                     for row in self.server.get("/v1/characters/Ann/details").must()["paperdoll"]}
        self.assertEqual((paperdoll[hatchet], paperdoll[tunic]),
                         ((["socket main_hand"], False), ([], False)))

        self.refuses("wrong_slot", op("edit_item", id=hatchet, looks_like="robe"))
        self.refuses("wrong_body", op("edit_item", id=hatchet, looks_like="log"))
        self.refuses("not_found", op("edit_item", id=hatchet, looks_like="nothing"),
                     op("restyle", "Ann", body="ghost"))
        self.refuses("bad_request", *(op("restyle", "Ann", **change) for change in (
            {"choices": {"hair": "mohawk"}}, {"colors": {"Tail": [1, 2, 3]}}, {"scale": 100},
            {"state": "peak"})))
        self.refuses(MALFORMED, op("restyle", "Ann", colors={"Head": [0, 0, 256]}),
                     op("restyle", "Ann", choices={f"c{n}": "x" for n in range(17)}),
                     op("edit_item", id=hatchet, modifiers=magic * 17))

        self.server.restart()
        shown = self.server.character("Ann")
        self.assertEqual(shown["look"]["appearance"], drawn)
        self.assertEqual(items(shown["sheet"], "hatchet")[0]["modifiers"], magic)
        self.assertNotIn("chests", shown)
        self.server.do(op("edit_item", id=hatchet, looks_like="", dye="none", modifiers=[]),
                       op("restyle", "Ann", body="orc", state="declining"))
        shown = self.server.character("Ann")
        self.assertFalse({"looks_like", "dye", "modifiers"} & set(self.item("Ann", "hatchet")))
        self.assertEqual([shown["look"]["appearance"][part] for part in ("body", "state")],
                         ["orc", "declining"])


if __name__ == "__main__":
    unittest.main()
