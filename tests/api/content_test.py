"""Content that is replaced, whole or in part, with players online."""

import os
import shutil
import signal
import sqlite3
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from contract import ROOT
from programs import ServerTest, eventually, grant, items, troupe, units

SATCHEL = '''
[item.satchel]
name = "Satchel"
weight = 2
container = { max_items = 125, max_weight = 400 }
'''
CROWN = '[item.crown]\nname = "Crown"\nweight = 1\nslot = "ring"\nrequires = { str = %d }\n'
GHOST = '''
[body.ghost]
height = 1
slots = { %s }
[animation_set.ghost]
clips = { idle = "Float" }
[zone.crypt]
bounds = { from = [-9, -9], to = [9, 9] }
[item.veil]
weight = 1
slot = "%s"
[template.ghost]
body = "ghost"
zone = "crypt"
base = { str = 30 }
worn = [%s]
'''


def ids(sheet):
    return [item["id"] for item in sheet["items"]]


def changes(report):
    return {each["name"]: [(change["kind"], change.get("key")) for change in each["changes"]]
            for each in report["affected"]}


class PackTest(ServerTest):
    def setUp(self):
        self.pack = self.folder() / "pack"
        self.assertEqual(troupe("init", self.pack).returncode, 0)

    def write(self, text):
        (self.pack / "extra.toml").write_text(text)


class Reload(PackTest):
    def start(self, extra=""):
        self.write(extra)
        self.server = self.serve("--content", self.pack)
        return self.server

    def reload(self, extra, query=""):
        self.write(extra)
        return self.server.post("/v1/content/reload" + query).must()

    def hang_up(self, extra, logged):
        self.write(extra)
        before = self.server.log().count(logged)
        self.server.process.popen.send_signal(signal.SIGHUP)
        eventually(lambda: self.server.log().count(logged) > before)

    def test_players_stay_get_the_new_content_and_dance_on(self):
        server = self.start()
        ann, bob = server.join("Ann"), server.join("Bob")
        ann.must("emote dance; wait 20")
        self.hang_up("[emote.aaa]\n", "content reloaded")
        bob.must("wait 5; emote aaa")
        self.assertTrue(self.reload("[emote.aaa]\n[emote.aab]\n" + SATCHEL)["changed"])
        server.do(grant("Ann", "satchel"))
        self.assertEqual(items(ann.sheet(), "satchel")[0]["name"], "Satchel")
        for activity in (ann.look()["activity"], bob.look("Ann")["activity"]):
            self.assertEqual(activity["state"], "emote_dance")
            self.assertGreater(activity["elapsed"], 1.2)
        self.assertNotIn("resumed", server.log())
        self.assertFalse(server.post("/v1/content/reload").must()["changed"])

    def test_a_dry_run_counts_those_whose_values_change(self):
        server = self.start()
        server.create("Ann")
        was = server.sheet("Ann")["attributes"]["max_hits"]["effective"]
        file = self.pack / "attributes.toml"
        file.write_text(file.read_text().replace("base = 50\n", "base = 5\n"))
        [affected] = self.reload("", "?dry_run=true")["affected"]
        self.assertEqual(affected["changes"], [{
            "kind": "changed", "key": "max_hits",
            "message": f"Max hits goes from {was} to {was - 45}."}])

    def test_invalid_content_leaves_the_old_running_and_starts_no_server(self):
        server = self.start(SATCHEL)
        ann = server.join("Ann")
        broken = '[item.one]\nwieght = 1\n[item.two]\nweight = "heavy"\n'
        self.hang_up(broken, "reload refused")
        for query in ("", "?dry_run=true"):
            errors = server.post("/v1/content/reload" + query).must(422)["errors"]
            self.assertLessEqual({("extra.toml", 2), ("extra.toml", 4)},
                                 {(error["file"], error["line"]) for error in errors})
        server.do(grant("Ann", "satchel"))
        ann.must("put torch satchel")
        ran = troupe("serve", "--content", self.pack, "--data", self.folder(),
                     "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0")
        self.assertEqual((ran.returncode, ran.stdout), (1, ""))
        self.assertIn("extra.toml:2", ran.stderr)

    def test_a_raised_requirement_leaves_the_item_worn_dormant_and_the_owner_told(self):
        server = self.start(CROWN % 10)
        server.create("Ann", "Bob", "Cy")
        crown = server.do(grant("Bob", "crown"))[0]["id"]
        server.do({"op": "equip", "character": "Bob", "id": crown})
        server.restart()
        di = server.join("Di")
        crown = server.do(grant("Di", "crown"))[0]["id"]
        di.must("equip crown")
        pack = items(di.sheet(), "backpack")[0]["id"]
        inside = [item for item in di.sheet()["items"] if "in" in item]
        server.do(grant("Di", "bracelet", count=125 - len(inside)))
        self.assertEqual(di.ask(f"put cloak {pack}")["error"], "container_full")

        preview = self.reload(CROWN % 90, "?dry_run=true")
        self.assertEqual(changes(preview), dict.fromkeys(["Bob", "Di"], [("dormant", "crown")]))
        self.assertEqual([each["online"] for each in preview["affected"]], [False, True])
        self.assertFalse(items(di.sheet(), "crown")[0]["dormant"])
        self.assertEqual(list(changes(self.reload(CROWN % 90, "?dry_run=true&after=bob"))), ["Di"])
        self.assertEqual(self.reload(CROWN % 90), {**preview, "dry_run": False})
        self.assertEqual(di.told("dormant"), [crown])
        worn = items(di.sheet(), "crown")[0]
        self.assertEqual((worn["slot"], worn["dormant"]), ("ring", True))
        self.assertEqual(changes(self.reload(CROWN % 10))["Di"], [("awake", "crown")])
        self.assertEqual(di.told("awake"), [crown])

    def test_the_scan_reaches_every_stored_character(self):
        server = self.start(GHOST % ("aura = 1", "aura", '"veil"'))
        names = [f"Ghost {number:03}" for number in range(120)]
        with ThreadPoolExecutor(40) as pool:
            list(pool.map(lambda name: server.create(name, template="ghost"), names))
        server.restart()
        report = self.reload("", "?dry_run=true")
        self.assertEqual((list(changes(report)), report["complete"]), (names, True))

    def test_a_scan_that_is_cut_short_says_where_to_go_on(self):
        server = self.start(GHOST % ("aura = 1", "aura", ""))
        server.create("Ghost", template="ghost")
        copies = [f"ghost {number:05}" for number in range(12_000)]
        server.stop()
        with closing(sqlite3.connect(server.data / "troupe.db", isolation_level=None)) as db:
            db.execute("CREATE TEMP TABLE copy AS SELECT * FROM characters")
            db.execute("BEGIN")
            for number, name in enumerate(copies, 1 << 40):
                db.execute("UPDATE copy SET id = ?1, name = ?2, folded = ?2, skeleton = ?2",
                           (number, name))
                db.execute("INSERT INTO characters SELECT * FROM copy")
            db.execute("COMMIT")
            server.start()
            report = self.reload("", "?dry_run=true")
            self.assertFalse(report["complete"])
            listed = list(changes(report))
            while not report["complete"]:
                report = self.reload("", "?dry_run=true&after=" + quote(report["next"]))
                listed += changes(report)
            self.assertEqual(listed, ["Ghost", *copies])
            # The ledger knows nothing of them, so they would fail the audit.
            db.execute("DELETE FROM characters WHERE id >= ?", (1 << 40,))

    def test_a_new_wall_and_a_new_weight_are_reported(self):
        ghost = GHOST % ("aura = 1", "aura", '"veil"')
        ann = self.start(ghost).join("Ann", "--template", "ghost")
        ann.must("goto 5 5")
        wall = 'areas = [{ terrain = "wall", from = [4, 4], to = [7, 7] }]\n'
        report = self.reload(ghost.replace("[item.veil]\nweight = 1",
                                           wall + "[item.veil]\nweight = 200"))
        self.assertEqual(changes(report), {"Ann": [("displaced", "crypt"), ("overloaded", None)]})
        self.assertEqual(ann.look()["state"]["position"], [0, 0, 0])

    def fill_a_satchel(self):
        ann = self.start(SATCHEL).join("Ann")
        self.server.do(grant("Ann", "satchel"))
        ann.must("put bag satchel; put robe satchel")
        return ann, ann.sheet()["items"]

    def play_without_the_satchel(self, ann, before):
        self.assertTrue(items(ann.sheet(), "satchel")[0]["inert"])
        self.assertEqual(ids(ann.sheet()), [item["id"] for item in before])
        ann.must("unequip head; equip leather_cap; jump")

    def test_a_full_bag_returns_with_its_definition_live(self):
        ann, before = self.fill_a_satchel()
        self.assertEqual(changes(self.reload("")), {"Ann": [("inert", "satchel")]})
        self.play_without_the_satchel(ann, before)
        self.assertEqual(changes(self.reload(SATCHEL)), {"Ann": [("restored", "satchel")]})
        self.assertEqual(ann.sheet()["items"], before)
        ann.must("equip robe")

    def test_a_full_bag_returns_with_its_definition_across_restarts(self):
        _, before = self.fill_a_satchel()
        self.write("")
        self.server.restart()
        self.play_without_the_satchel(self.server.join("Ann"), before)
        self.write(SATCHEL)
        self.server.restart()
        self.assertEqual(self.server.join("Ann").sheet()["items"], before)

    def test_a_renamed_item_follows_its_alias(self):
        ann, _ = self.fill_a_satchel()
        report = self.reload('[alias.item]\nsatchel = "bag"\n')
        self.assertEqual(changes(report), {"Ann": [("renamed", "satchel")]})
        self.server.do(grant("Ann", "satchel"))
        self.assertEqual(units(ann.sheet(), "bag"), 3)

    def test_a_removed_slot_body_or_zone_locks_nobody_out_and_destroys_nothing(self):
        whole = GHOST % ("aura = 1", "aura", '"veil"')
        server = self.start(whole)
        server.join("Bob", "--template", "ghost").quit()
        ann = server.join("Ann", "--template", "ghost")
        before = {name: server.sheet(name)["items"] for name in ("Ann", "Bob")}

        report = self.reload(GHOST % ("halo = 1", "halo", ""))
        self.assertEqual(changes(report), dict.fromkeys(before, [("dormant", "veil")]))
        self.assertTrue(items(ann.sheet(), "veil")[0]["dormant"])
        gone = [("body_gone", "ghost"), ("zone_gone", "crypt"), ("inert", "veil")]
        self.assertEqual(changes(self.reload("")), dict.fromkeys(before, gone))
        self.assertIn("Ann", server.join("Bob").must("who")["who"])
        ann.must("goto 3 3")
        server.restart()
        players = {name: server.join(name) for name in before}
        for name, player in players.items():
            self.assertEqual(ids(player.sheet()), [item["id"] for item in before[name]])

        self.reload(whole)
        for name, player in players.items():
            self.assertEqual((player.sheet()["body"], player.sheet()["items"]),
                             ("ghost", before[name]))


class OtherGames(PackTest):
    def test_a_pack_that_shares_no_key_with_the_village(self):
        server = self.serve("--content", ROOT / "tests/packs/reef")
        ann, bob = server.join("Ann"), server.join("Bob")
        self.assertEqual(ann.must("who")["who"], ["Ann", "Bob", "Old Pincer"])
        self.assertEqual(ann.ask("equip conch_shell")["error"], "requirement_unmet")
        ann.must("cast surge; equip conch_shell; goto oyster_bed; gather oyster_bed")
        eventually(lambda: units(ann.sheet(), "pearl") == 4)
        ann.must("wait 40; emote bubble")
        tick = ann.must("wait 5")["tick"]
        look = bob.look(f"Ann at {tick}")
        self.assertEqual(look, ann.look(f"at {tick}"))
        self.assertEqual(look["appearance"]["regions"]["dorsal"]["part"], "conch")
        self.assertEqual(look["activity"]["clip"], "Bubble")
        self.assertEqual(server.do({"op": "damage", "character": "Bob", "amount": 7}),
                         [{"left": 23}])

    def test_the_village_is_swapped_for_it_and_back_with_a_player_in_it(self):
        server = self.serve("--content", self.pack)
        ann = server.join("Ann")
        before = ann.sheet()["items"]
        village = self.pack.rename(self.pack.with_name("village"))
        shutil.copytree(ROOT / "tests/packs/reef", self.pack)
        server.post("/v1/content/reload").must()
        ann.must("wait 5; emote bubble")
        self.assertEqual(ann.must("who")["who"], ["Ann", "Old Pincer"])
        shutil.rmtree(self.pack)
        village.rename(self.pack)
        server.post("/v1/content/reload").must()
        self.assertEqual(ann.sheet()["items"], before)

    @unittest.skipUnless("TROUPE_SAMPLE_MODELS" in os.environ, "TROUPE_SAMPLE_MODELS is not set")
    def test_an_imported_fox_walks_and_runs(self):
        model = Path(os.environ["TROUPE_SAMPLE_MODELS"]) / "Fox.glb"
        self.write(troupe("import", model, "--key", "fox").stdout)
        server = self.serve("--content", self.pack)
        fox, bob = server.join("Reynard", "--template", "fox"), server.join("Bob")
        for line, clip in (("walk 0 walk", "Walk"), ("walk 180 run", "Run"), ("stop", "Survey")):
            fox.must(line)
            tick = fox.must("wait 20")["tick"]
            look = bob.look(f"Reynard at {tick}")
            self.assertEqual((look["appearance"]["body"], look["activity"]["clip"]), ("fox", clip))


if __name__ == "__main__":
    unittest.main()
