"""A game's scripts on the real server, and under `troupe test`."""

import json
import re
import shutil
import time
import unittest

from contract import ROOT
from programs import ServerTest, eventually, grant, items, troupe, units

PROVING = ROOT / "tests/packs/proving"


def op(kind, **fields):
    return {"op": kind, **fields}


class ScriptedTest(ServerTest):
    def saltmarsh(self):
        pack = self.folder() / "my game"
        self.assertEqual(troupe("init", pack, "--example", "saltmarsh").returncode, 0)
        return pack

    def proving(self):
        pack = self.saltmarsh()
        for folder in ("scripts", "tests"):
            shutil.rmtree(pack / folder)
        return shutil.copytree(PROVING, pack, dirs_exist_ok=True)

    def metric(self, server, name):
        text = server.get("/metrics").text
        return float(re.search(rf"^troupe_{re.escape(name)} (\S+)$", text, re.M)[1])


class RunnerTest(ScriptedTest):
    def test_saltmarsh_passes_its_own_tests(self):
        done = troupe("test", self.saltmarsh())
        self.assertEqual((done.returncode, done.stdout.splitlines()[-1]),
                         (0, "34 passed, 0 failed."), done.stdout + done.stderr)

    def test_the_rules_of_hooks_and_of_the_world_hold(self):
        done = troupe("test", self.proving())
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_a_failure_names_its_line_and_both_values(self):
        pack = self.saltmarsh()
        quest = pack / "scripts/quest.lua"
        quest.write_text(quest.read_text().replace("5, 25, 100", "5, 26, 100"))
        done = troupe("test", pack, "--only", "quest")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout,
                         r"tests/town.lua:\d+: expected \{75, 5, 2\}, but it is \{76, ")

    def test_a_mistake_that_no_player_hears_of_fails_the_test(self):
        pack = self.saltmarsh()
        (pack / "scripts/oops.lua").write_text('troupe.on("joined", function(e) e.x.y = 1 end)')
        done = troupe("test", pack, "--only", "three classes")
        self.assertEqual(done.returncode, 1)
        self.assertIn("a script failed: scripts/oops.lua:1: ", done.stdout)

    def test_no_tests_is_a_failure(self):
        self.assertEqual(troupe("test", self.saltmarsh(), "--only", "unicorns").returncode, 1)

    def test_check_names_what_cannot_load(self):
        pack = self.saltmarsh()
        for text, words in [(b"\n\nlocal = 1", "expected"),
                            (b'\n\ntroupe.on("eqiup", print)', "there is no event"),
                            (b'\n\ntroupe.command("buy", print)', "already defined"),
                            (b"\n\ntroupe.run {}", "only inside a handler"),
                            (b"\n\nwhile true do end", "budget"),
                            (b"\n\n-- caf\xe9", "UTF-8")]:
            (pack / "scripts/zz.lua").write_bytes(text)
            errors = json.loads(troupe("check", pack, "--json").stdout)["errors"]
            self.assertEqual([(e["file"], e["line"]) for e in errors], [("scripts/zz.lua", 3)])
            self.assertIn(words, errors[0]["message"])

    def test_a_script_as_windows_saves_it_loads(self):
        pack = self.saltmarsh()
        for script in pack.glob("*/*.lua"):
            script.write_bytes(b"\xef\xbb\xbf" + script.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(troupe("test", pack, "--only", "vendor").returncode, 0)

    def test_check_refuses_a_zones_chest_in_an_instance(self):
        pack = self.saltmarsh()
        (pack / "more.toml").write_text(
            '[zone.crypt.fixture]\nhoard = { kind = "chest", position = [1, 1] }')
        self.assertIn("more.toml:2: error", troupe("check", pack).stderr)


class MistakesTest(ScriptedTest):
    def test_each_costs_one_command_and_the_log_names_its_line(self):
        server = self.serve("--content", self.proving())
        ann = server.join("Ann")
        source = (PROVING / "scripts/mistakes.lua").read_text().splitlines()
        mistakes = [(found[1], number) for number, text in enumerate(source, 1)
                    if (found := re.match(r'mistake\("(\w+)"', text))]
        self.assertGreater(len(mistakes), 30)
        for name, line in mistakes:
            with self.subTest(name):
                spent = self.metric(server, "tick_cpu_seconds_sum")
                self.assertEqual(ann.ask(f"call {name}").get("error"), "script_error")
                self.assertLess(self.metric(server, "tick_cpu_seconds_sum") - spent, 1)
                self.assertEqual(ann.must("call echo 7")["result"], 7)
                place = f"scripts/mistakes.lua:{line}: "
                eventually(lambda: f"(in the command {name}, for Ann)" in server.log())
                self.assertRegex(server.log(), rf"{place}.*\(in the command {name}, for Ann\)")
        sheet = ann.sheet()
        self.assertEqual((sheet["currencies"], sheet["properties"]["marks"]), ({"gold": 50}, 0))
        self.assertEqual([notice for notice in ann.notices if notice.get("topic") == "paid"], [])
        self.assertEqual(self.metric(server, "script_errors_total"), len(mistakes))
        first = f'{{file="scripts/mistakes.lua",line="{mistakes[0][1]}"}}'
        self.assertEqual(self.metric(server, "script_line_errors_total" + first), 1)
        listed = server.get("/v1/scripts").must()["errors"]
        self.assertEqual([error["line"] for error in listed], [line for _, line in mistakes])

    def test_timers_that_spend_the_ticks_budget_wait_and_play_goes_on(self):
        pack = self.proving()
        (pack / "scripts/slow.lua").write_text("""
            troupe.timer("slow", function(zone)
              for _ = 1, 800000 do end
              troupe.run { op = "add", zone = zone, property = "tally", amount = 1 }
            end)""")
        server = self.serve("--content", pack)
        ann = server.join("Ann")
        began = ann.must("stop")["tick"]
        server.do(*[op("schedule", zone="town", timer="slow", seconds=0)] * 60)
        self.assertEqual(ann.must("call echo 7")["result"], 7)
        eventually(lambda: server.get("/v1/zones/town/stored").must()["properties"]["tally"] == 60)
        self.assertGreaterEqual(ann.must("stop")["tick"] - began, 20)
        self.assertEqual(self.metric(server, "script_errors_total"), 0)

    def test_a_dear_command_in_a_spent_tick_is_put_off_and_is_no_mistake(self):
        server = self.serve("--content", self.proving())
        server.create("Ann")
        toil = op("call", character="Ann", name="toil", args={"rounds": 800_000})
        server.do(toil)
        self.assertEqual(server.transact(*[toil] * 12).refusal, (429, "rate_limited"))
        self.assertEqual(self.metric(server, "script_errors_total"), 0)


class BackendTest(ScriptedTest):
    def test_ops_and_hooks_work_over_http_and_the_ledger_names_the_script(self):
        server = self.serve("--content", self.proving())
        server.create("Ann")
        results = server.do(
            op("spawn", template="wolf", zone="town", position=[1, 0, 1], **{"as": "wolf"}),
            op("hide", character="$wolf", hidden=True),
            op("command", character="$wolf", line="goto 2 2"),
            op("call", character="Ann", name="try", args=grant("Ann", "pelt")),
            op("message", zone="town", topic="news", data={"a": 1}),
            op("hide", character="Ann", hidden=True),
            op("teleport", character="Ann", zone="crypt", instance="x y"),
            op("grant", item="pelt", zone="crypt", instance="x y", position=[0, 0, 0]))
        self.assertEqual(results[3], {"result": True})
        handle = results[0]["character"]
        eventually(lambda: server.character(handle)["position"] == [2, 0, 2])
        shown = [c for c in server.get("/v1/zones/town").must()["characters"] if "handle" in c]
        self.assertEqual([(c["handle"], c["kind"], c["hidden"]) for c in shown],
                         [(handle, "creature", True)])
        self.assertEqual(server.get("/v1/zones").must()["zones"][0]["instances"], ["x y"])
        self.assertEqual(len(server.get("/v1/zones/crypt?instance=x%20y").must()["things"]), 1)
        entries = server.get("/v1/ledger?kinds=all").must()["entries"]
        self.assertEqual({e.get("script") for e in entries if e.get("key") == "pelt"},
                         {"scripts/listeners.lua"})

        server.restart()
        self.assertEqual((server.character("Ann")["zone"], server.character("Ann")["hidden"]),
                         ("wilds", True))
        last = server.get("/v1/items/" + results[7]["id"]).must()["history"][-1]
        self.assertEqual((last["change"], last["reason"], last["from"]["instance"]),
                         ("destroyed", "instance closed", "x y"))

        server.do(op("set", zone="town", property="veto", value="unequip"))
        tunic = items(server.sheet("Ann"), "tunic")[0]["id"]
        self.assertEqual(server.transact(op("take", id=tunic)).refusal, (422, "refused"))

    def test_scripts_reload_with_players_online_and_a_broken_one_changes_nothing(self):
        pack = self.saltmarsh()
        server = self.serve("--content", pack)
        ann = server.join("Ann")
        ann.must("goto -3 -2; ride Cart")
        greeting = pack / "scripts/greeting.lua"
        for word in ("hello", "hail"):
            greeting.write_text(f'troupe.command("greet", function() return "{word}" end)')
            self.assertTrue(server.post("/v1/content/reload").must()["changed"])
            self.assertEqual(ann.must("call greet")["result"], word)
        greeting.write_text("troupe.command(")
        self.assertEqual(server.post("/v1/content/reload").must(422)["errors"][0]["file"],
                         "scripts/greeting.lua")
        self.assertEqual(ann.must("call greet")["result"], "hail")
        self.assertEqual(ann.look()["state"]["seat"], "driver")
        self.assertEqual(ann.must("who")["who"].count("Cart"), 1)


class SaltmarshTest(ScriptedTest):
    def same_look(self, name, tick, *clients):
        looks = [client.must(f"look {name} at {tick}")["look"] for client in clients]
        self.assertEqual(looks, [looks[0]] * len(looks))
        return looks[0]

    def test_a_whole_evening(self):
        server = self.serve("--content", self.saltmarsh())
        ann = server.join("Ann", "--template", "warrior")
        bob = server.join("Bob", "--template", "rogue")
        bought = ann.must('goto stall; call buy {"item": "potion", "count": 2}')["results"][1]
        self.assertEqual(items(ann.sheet(), "potion")[0]["id"], bought["result"]["id"])

        ann.must("goto gate sprint; enter gate; goto 7 5 sprint")
        while ann.sheet()["properties"]["experience"] == 0:
            ann.ask("attack Wolf; wait 20")
        self.assertEqual(ann.sheet()["attributes"]["level"]["base"], 2)
        self.assertIn({"who": "Ann", "level": 2},
                      [notice["data"] for notice in ann.notices if notice["kind"] == "message"])
        ann.must("take pelt; goto gate sprint; enter gate; goto bank sprint; put pelt bank")
        self.assertEqual(units(ann.sheet(), "pelt"), 0)
        self.assertEqual(server.character("Ann")["chests"][0]["items"][0]["key"], "pelt")

        ann.must("goto -4 -2 sprint; ride Cart")
        bob.must("goto -3 -3; ride Cart")
        ann.must("walk 0 walk")
        cat = server.join("Cat", "--template", "mage")
        time.sleep(0.5)
        tick = cat.must("stop")["tick"]
        cart = self.same_look("Cart", tick, ann, bob, cat)["state"]
        self.assertEqual(cart["speed"], 1.2)
        self.assertEqual(self.same_look("Ann", tick, ann, bob, cat)["activity"]["clip"], "Drive")
        seated = self.same_look("Bob", tick, ann, bob, cat)["state"]["position"]
        self.assertEqual([round(a - b, 3) for a, b in zip(seated, cart["position"])],
                         [-0.5, 0.7, -0.5])

        ann.must('goto 0 9; call invite {"who": "Bob"}')
        bob.must("call join")
        cat.must("goto gate sprint")
        for player in (bob, ann, cat):
            if player is not cat:
                player.must("unsit; goto gate")
            player.must("enter gate; goto barrow sprint; enter barrow")
        self.assertEqual(ann.must("who")["who"], ["Ann", "Bob", "Wolf"])
        self.assertEqual(cat.must("who")["who"], ["Cat", "Wolf"])
        party = bob.sheet()["properties"]["party"]
        self.assertRegex(party, r"^\d+$")
        self.assertEqual([it.must("zone")["zone"]["instance"] for it in (ann, bob)], [party] * 2)
        self.assertEqual(self.metric(server, "script_errors_total"), 0)


if __name__ == "__main__":
    unittest.main()
