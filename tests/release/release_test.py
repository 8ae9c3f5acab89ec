"""The two promises: a release's clients work with today's server, and its data opens.

tests/release/run starts this. Whatever can come from the release's own tree does, down to the
helpers that drive the programs, so that no later edit can make a broken promise look kept.
"""

import importlib.util
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).resolve().parent
RELEASE = Path(os.environ["TROUPE_RELEASE_TREE"])
BUILD = Path(os.environ["TROUPE_BUILD_DIR"])
SCRATCH = tempfile.TemporaryDirectory()
sys.path.insert(0, str(RELEASE / "tests/api"))


def helpers_for(server):
    """The release's tests/api/programs.py, set to run this server and the release's client."""
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    # Copies, since a test that runs as another user may not reach the originals.
    shutil.copy(server, folder)
    shutil.copy(RELEASE / "build/bin/troupe-client", folder)
    spec = importlib.util.spec_from_file_location("programs", RELEASE / "tests/api/programs.py")
    helpers = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(helpers)
    helpers.BIN = folder
    return helpers


released = helpers_for(RELEASE / "build/bin/troupe")
today = helpers_for(BUILD / "bin/troupe")
grant, items, transfer, units = today.grant, today.items, today.transfer, today.units


def run(*command, timeout=300, cwd=None, **environment):
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, cwd=cwd,
                          env={**today.CLEAN_ENVIRONMENT, **environment})
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def without_new_fields(value, old):
    """Today's answers may have fields that the release's lack, since its readers ignore them."""
    if isinstance(value, dict) and isinstance(old, dict):
        return {key: without_new_fields(value[key], old[key]) for key in old if key in value}
    if isinstance(value, list) and isinstance(old, list) and len(value) == len(old):
        return list(map(without_new_fields, value, old))
    return value


class ReleaseTest(today.ServerTest):
    def assert_as_released(self, value, old):
        self.assertEqual(without_new_fields(value, old), old)


def trade(ann, bob, item):
    ann.must("trade Bob")
    bob.must("trade Ann")
    ann.must(f"offer {item}")
    bob.must("offers")
    ann.must("accept")
    bob.must("accept")


class Clients(ReleaseTest):
    def bots(self, server, *arguments):
        return json.loads(run(RELEASE / "build/bin/troupe-bots", *arguments,
                              "--server", server.game, "--json"))

    def test_two_players_dress_trade_and_move(self):
        server = self.serve()
        ann, bob = server.join("Ann"), server.join("Bob")
        self.assertEqual((ann.joined["created"], ann.joined["zone"]), (True, "village"))

        ann.must("equip robe")
        self.assertEqual(bob.look("Ann")["appearance"]["regions"]["body"]["item"], "robe")
        helm = ann.ask("equip plate_helm")
        self.assertEqual((helm["error"], helm["message"]),
                         ("requirement_unmet", "Plate helm needs Str 80; you have 50."))

        pile = ann.must("drop log 3")["id"]
        self.assertIn((pile, 3), [(it["id"], it["count"]) for it in bob.must("ground")["ground"]])
        bob.must(f"take {pile}")
        trade(ann, bob, "longsword")
        self.assertEqual([(units(sheet, "log"), units(sheet, "longsword"))
                          for sheet in (ann.sheet(), bob.sheet())], [(7, 0), (13, 2)])

        ann.must("emote yes")
        self.assertIn(("Ann", "yes"),
                      [(event["who"], event["key"]) for event in bob.must("events")["events"]])
        ann.must("goto bench_1")
        ann.must("sit bench_1")
        self.assertEqual(bob.look("Ann")["state"]["position"], [4, 0, 3])
        self.assertEqual(bob.look("Ann")["state"], ann.look()["state"])

        server.do({"op": "teleport", "character": "Ann", "zone": "arena"})
        self.assertNotIn("Ann", bob.must("who")["who"])
        self.assertEqual(ann.sheet()["items"], server.sheet("Ann")["items"])

    def test_every_conformance_check_passes(self):
        report = self.bots(self.serve(), "conform")
        self.assertEqual([check for check in report["checks"] if check["result"] != "pass"], [])
        self.assertGreaterEqual(report["passed"], 22)

    def test_the_load_bots_agree_with_every_state_hash(self):
        server = self.serve()
        for scenario in "world", "plaza", "twitch", "economy":
            with self.subTest(scenario):
                report = self.bots(server, "load", "--scenario", scenario, "--bots", "20",
                                   "--seconds", "3", "--warm-up-seconds", "1")
                self.assertEqual((report["connected"], report["dropped"], report["mismatches"]),
                                 (20, 0, 0))
                self.assertGreater(report["hashes_checked"], 20)
        self.assertGreater(report["item_operations_per_second"], 0)

    def test_the_python_example_equips_an_item(self):
        server, generated = self.serve(), self.folder()
        run("flatc", "--python", "--gen-all", "--gen-onefile", "--gen-object-api", "-o", generated,
            RELEASE / "proto/messages.fbs")
        said = run(sys.executable, RELEASE / "client_stub/python/example.py", "--server",
                   f"ws://{server.game}", "--secret", "a secret that only Ann knows", "Ann", "robe",
                   PYTHONPATH=str(generated))
        self.assertIn("(robe) is worn in the slot robe", said)
        self.assertEqual(items(server.sheet("Ann"), "robe")[0]["slot"], "robe")


class Libraries(ReleaseTest):
    def test_the_c_example_runs_with_either_library(self):
        server, hello = self.serve(), self.folder() / "hello"
        run("cc", RELEASE / "client_stub/examples/c/hello.c", "-o", hello,
            f"-I{RELEASE}/client_stub/c/include", f"-L{RELEASE}/build/lib", "-ltroupe")
        for folder in str(BUILD / "lib"), str(RELEASE / "build/lib"):
            with self.subTest(folder):
                self.assertIn(f"=> {folder}/libtroupe", run("ldd", hello, LD_LIBRARY_PATH=folder))
                self.assertRegex(run(hello, server.game, LD_LIBRARY_PATH=folder),
                                 r"(?m)^Hello +at .* plays \w")

    def test_every_exported_symbol_is_still_there(self):
        def exports(build):
            return set(run("nm", "--dynamic", "--defined-only", "--format=just-symbols",
                           build / "lib/libtroupe.so").split())
        self.assertIn("troupe_client_connect@@TROUPE_1", exports(RELEASE / "build"))
        self.assertEqual(exports(RELEASE / "build") - exports(BUILD), set())

    def test_the_cpp_example_and_the_manuals_calls_build_and_play(self):
        game = BUILD / "releases" / f"game-{RELEASE.name}"
        (game / "snippets").mkdir(parents=True, exist_ok=True)
        for page in (RELEASE / "docs").glob("*.md"):
            blocks = re.findall(r"^```cpp\n(.*?)\n```$", page.read_text(), re.M | re.S)
            paragraphs = [paragraph for block in blocks for paragraph in block.split("\n\n")]
            for number, paragraph in enumerate(paragraphs, 1):
                name = f"{page.stem}.{number}.inc"
                self.assertIn(f'#include "{name}"', (HERE / "cpp/manual.cpp").read_text())
                (game / "snippets" / name).write_text(paragraph + "\n")
        run("cmake", "-S", HERE / "cpp", "-B", game, "-G", "Ninja", f"-DRELEASE={RELEASE}",
            f"-DTODAY={HERE.parents[1]}")
        run("cmake", "--build", game, "--target", "who", "manual", timeout=1800)

        server = self.serve()
        self.assertIn("Who", run(game / "example/who", server.game).splitlines())
        self.assertIn("calls work", run(game / "manual", server.game.partition(":")[2]))


class Packs(ReleaseTest):
    def test_every_value_of_the_vectors_stays(self):
        for file in (RELEASE / "tests/vectors").glob("*.json"):
            old = json.loads(file.read_text())
            new = json.loads((HERE.parent / "vectors" / file.name).read_text())
            self.assert_as_released(new[:len(old)], old)

    def test_each_has_the_same_hash_and_warnings(self):
        for pack in RELEASE / "content", *(RELEASE / "tests/packs").iterdir():
            with self.subTest(pack.name):
                old, new = (json.loads(run(side.BIN / "troupe", "check", pack, "--json"))
                            for side in (released, today))
                # The one warning that the release lacked.
                new["warnings"] = [warning for warning in new["warnings"]
                                   if "sets no creation budget" not in warning["message"]]
                self.assert_as_released(new, old)
                server = self.serve("--content", pack)
                self.assertEqual(server.get("/v1/content").must()["hash"], old["hash"])
                self.assertTrue(server.join("Ann").sheet()["items"])


class Http(ReleaseTest):
    NOT_PROMISED = {
        # It writes rows in the release's format.
        "test_a_scan_that_is_cut_short_says_where_to_go_on",
        # These allow no new route or op. The release's other tests use each of its own.
        "test_it_describes_exactly_what_is_served",
        "test_it_has_every_op",
    }

    def test_every_route_is_still_served_with_its_parameters(self):
        served = {(route["method"].lower(), route["path"]): set(route["parameters"])
                  for route in self.serve().get("/v1").must()["routes"]}
        for path, methods in today.contract.DOCUMENT["paths"].items():
            for method, operation in methods.items():
                parameters = map(today.contract.resolve, operation.get("parameters", []))
                self.assertLessEqual({it["name"] for it in parameters if it["in"] == "query"},
                                     served[method, path])

    def test_the_releases_own_tests_pass(self):
        folder = RELEASE / "tests/api"
        cases = [case for module in unittest.TestLoader().discover(str(folder), "*_test.py")
                 for suite in module for case in suite]
        names = [case.id() for case in cases if case.id().split(".")[-1] not in self.NOT_PROMISED]
        self.assertGreater(len(names), 70)

        def attempt(name):
            # It wants the server's JSON to equal the client's, and both have gained fields.
            needs_todays_client = name.endswith("test_the_view_is_the_players_own_online_and_off")
            programs = BUILD / "bin" if needs_todays_client else today.BIN
            return subprocess.run(
                [sys.executable, "-B", "-m", "unittest", "--verbose", name], cwd=folder, text=True,
                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=900,
                env={**os.environ, "TROUPE_TEST_BIN": str(programs)})

        with ThreadPoolExecutor(3) as pool:
            for name, done in zip(names, pool.map(attempt, names)):
                with self.subTest(name):
                    self.assertEqual(done.returncode, 0, done.stdout)
                    # tests/skips.py judges these.
                    if "skipped=" in done.stdout:
                        print(done.stdout, file=sys.stderr)


class Data(ReleaseTest):
    """The release's server makes a history. Then each server opens its own copy of the result."""

    # Requests with their idempotency keys. The rules refuse the last.
    REQUESTS = {
        "magic": [grant("Ann", "bracelet", modifiers=[{"attribute": "str", "flat": 10}]),
                  grant("Zoë", "tunic", dye=[10, 20, 30]), grant("Smith", count=40)],
        "training": [{"op": "set_base", "character": "Bob", "attribute": "tactics", "value": 33.3},
                     {"op": "apply_effect", "character": "Zoë", "effect": "bless", "seconds": 900},
                     {"op": "take", "character": "Bob", "item": "iron_ore", "count": 2}],
        "travel": [{"op": "teleport", "character": "Zoë", "zone": "arena", "yaw": 90},
                   {"op": "damage", "character": "Zoë", "amount": 40}],
        "refused": [{"op": "take", "character": "Ann", "item": "log", "count": 9999}],
    }

    def start(self, side, home):
        server = side.Server(home, (), {})
        server.start()
        self.addCleanup(server.stop, signal.SIGKILL)
        return server

    def make_history(self):
        server = self.start(released, self.folder())
        # A restore leaves a gap in the ids, which a later reader has to know of.
        server.create("Zoë", "Mallory")
        run(released.BIN / "troupe", "backup", "--data", server.data, server.home / "early.db")
        server.stop()
        run(released.BIN / "troupe", "restore", "--force", "--data", server.data,
            server.home / "early.db")
        server.start()

        run(RELEASE / "build/bin/troupe-bots", "load", "--server", server.game, "--scenario",
            "economy", "--bots", "4", "--seconds", "1", "--warm-up-seconds", "1")
        server.create("Smith", npc=True)
        ann, bob = server.join("Ann", "--look", "hair=long"), server.join("Bob")
        ann.must("equip robe; put log root 2; drop torch; drop iron_ore 2")
        bob.must("take iron_ore")
        trade(ann, bob, "longsword")
        server.do(transfer(items(ann.sheet(), "bag")[0]["id"], "Mallory"))
        ann.must("goto 5 -8")
        ann.quit()
        self.answers = {key: server.transact(*ops, key=key) for key, ops in self.REQUESTS.items()}
        self.assertEqual([reply.status for reply in self.answers.values()], [200, 200, 200, 422])
        server.post("/v1/bans", {"character": "Mallory", "reason": "duping"}).must(201)
        server.post("/v1/bans", {"account": "spammer", "seconds": 86_400}).must(201)
        self.ledger = server.ledger()
        return server

    def everything_in(self, server):
        ledger = server.ledger()
        seen = {"ledger": ledger, "bans": server.get("/v1/bans").must(),
                "characters": server.get("/v1/characters?limit=1000").must(),
                "ground": server.get("/v1/zones/village").must()["things"]}
        for name in (row["name"] for row in seen["characters"]["characters"]):
            character = server.character(name)
            # These go by the server's own clock.
            del character["tick"], character["look"]["activity"]
            seen[name] = character
        for item in {entry["item"] for entry in ledger if entry["kind"] == "item"}:
            seen[item] = server.get(f"/v1/items/{item}").must()
        return seen

    def assert_both_open_alike(self, home, prepare=lambda side, data: None):
        seen = {}
        for side in released, today:
            copy = shutil.copytree(home, self.folder() / "copy")
            prepare(side, copy / "data")
            server = self.start(side, copy)
            seen[side] = self.everything_in(server)
        self.assertEqual(seen[released]["ledger"][:len(self.ledger)], self.ledger)
        self.assertEqual(len(seen[released]["bans"]["bans"]), 2)
        for key, old in seen[released].items():
            with self.subTest(key):
                self.assert_as_released(seen[today][key], old)
        self.assert_play_goes_on(server, seen[today])

    def assert_play_goes_on(self, server, before):
        for key, first in self.answers.items():
            again = server.transact(*self.REQUESTS[key], key=key)
            self.assertEqual((again.status, again.json, again.headers["Idempotent-Replayed"]),
                             (first.status, first.json, "true"))
        self.assertEqual(server.transact(grant("Ann"), key="magic").status, 409)
        self.assertEqual(server.post("/v1/characters", {"name": "ZOË", "account": "a"}).refusal,
                         (422, "name_taken"))
        self.assertEqual(server.ledger(), before["ledger"])

        ann = server.join("Ann")
        self.assertFalse(ann.joined["created"])
        self.assertEqual(ann.sheet()["items"], before["Ann"]["sheet"]["items"])
        self.assertEqual(ann.look()["state"]["position"], [5, 0, -8])
        ann.must("equip bracelet")
        self.assertNotIn(server.do(grant("Ann", "lantern"))[0]["id"], before)
        self.finish(server)

    def test_a_database_after_a_clean_stop(self):
        server = self.make_history()
        self.assertEqual(server.stop(), 0)
        self.assert_both_open_alike(server.home)

    def test_a_database_and_its_log_after_a_kill(self):
        server = self.make_history()
        # An idle server moves its log into the database, unless a reader holds it back.
        with closing(sqlite3.connect(server.data / "troupe.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM items").fetchall()
            server.do(grant("Bob", "lantern"), reason="only in the log")
            self.ledger = server.ledger()
            server.process.end(signal.SIGKILL)
            home = shutil.copytree(server.home, self.folder() / "killed")
        self.assertNotIn(b"only in the log", (home / "data/troupe.db").read_bytes())
        self.assert_both_open_alike(home)

    def test_a_backup_of_a_running_server(self):
        server, backup = self.make_history(), self.folder() / "backup.db"
        run(released.BIN / "troupe", "backup", "--data", server.data, backup)
        server.stop()
        shutil.rmtree(server.data)
        self.assert_both_open_alike(
            server.home,
            lambda side, data: run(side.BIN / "troupe", "restore", "--data", data, backup))


if __name__ == "__main__":
    with SCRATCH:
        unittest.main()
