"""No accident to the files, the disk or the content loses the world without a word."""

import json
import os
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
import unittest
from contextlib import ExitStack, closing

from programs import ServerTest, eventually, grant, troupe, units

ANY_PORTS = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"]


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def edit(server, statement):
    with closing(sqlite3.connect(server.data / "troupe.db", timeout=10)) as database, database:
        database.execute(statement)


class DamagedFiles(ServerTest):
    def crash_after_grants(self):
        server = self.serve()
        server.create("Ann")
        server.stop()
        # A reader from before the start lets no checkpoint copy anything out of the WAL.
        reader = sqlite3.connect(f"file:{server.data}/troupe.db?mode=ro", uri=True)
        with closing(reader):
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM progress").fetchall()
            server.start()
            ids = [server.do(grant("Ann", "torch"))[0]["id"] for _ in range(10)]
            server.stop(signal.SIGKILL)
        return server, ids

    def test_a_folder_that_held_a_world_is_never_given_a_blank_one(self):
        server, _ = self.crash_after_grants()
        whole = files_in(server.data)
        traces = [["troupe.db-wal"], ["troupe.commits"], ["troupe.lock", "admin.token"]]
        for kept in traces:
            for database in [None, b""]:
                folder = self.folder()
                for name in kept:
                    (folder / name).write_bytes(whole[name])
                if database is not None:
                    (folder / "troupe.db").write_bytes(database)
                before = files_in(folder)
                run = troupe("serve", "--data", folder, *ANY_PORTS)
                self.assertEqual(run.returncode, 1, kept)
                self.assertIn(f"{kept[0]} shows that this folder held a world", run.stderr)
                self.assertEqual(files_in(folder), before)
        server.start()
        self.assertNotIn("LOST", server.log())

    def test_a_link_to_a_missing_disk_is_not_given_a_blank_world(self):
        folder = self.folder()
        (folder / "troupe.db").symlink_to(self.folder() / "troupe.db")
        run = troupe("serve", "--data", folder, *ANY_PORTS)
        self.assertEqual(run.returncode, 1)
        self.assertIn("which is missing", run.stderr)

    def test_a_lost_folder_does_not_rotate_its_backups_out(self):
        backups = self.folder()
        schedule = ["--backup-dir", str(backups), "--backup-every", "1s"]
        server = self.serve(*schedule)
        eventually(lambda: list(backups.glob("*.db")))
        server.stop()
        shutil.rmtree(server.data)
        run = troupe("serve", "--data", server.data, *ANY_PORTS, *schedule)
        self.assertEqual(run.returncode, 1)
        self.assertIn("there is a backup of a world", run.stderr)
        troupe("restore", "--data", server.data, max(backups.glob("*.db"))).check_returncode()
        server.start()

    def test_no_tool_deletes_the_wal_of_an_emptied_database(self):
        server, _ = self.crash_after_grants()
        good = server.home / "good.db"
        troupe("backup", "--data", server.data, good).check_returncode()
        for left in [b"", b"S"]:
            (server.data / "troupe.db").write_bytes(left)
            before = files_in(server.data)
            for words in [["audit", "--data", server.data],
                          ["backup", "--data", server.data, server.home / "copy.db"],
                          ["restore", "--data", self.folder(), server.data / "troupe.db"]]:
                self.assertEqual(troupe(*words).returncode, 1)
                self.assertEqual(files_in(server.data), before)
        troupe("restore", "--force", "--data", server.data, good).check_returncode()
        self.assertEqual(files_in(server.data / "replaced-1")["troupe.db-wal"],
                         before["troupe.db-wal"])
        server.start()

    def test_a_backup_replaces_no_other_world(self):
        server, other = self.serve(), self.serve()
        other.stop()
        before = files_in(other.data)
        run = troupe("backup", "--data", server.data, other.data / "troupe.db")
        self.assertIn("the database of another data folder", run.stderr)
        self.assertEqual(files_in(other.data), before)
        other.start()

    def test_a_database_removed_under_its_server_is_noticed_and_rescued(self):
        for name in ["troupe.db", "troupe.db-wal"]:
            server = self.serve()
            server.create("Ann")
            server.do(grant("Ann", "torch"))
            (server.data / name).rename(server.home / name)
            eventually(lambda: server.get("/readyz").status == 503)
            eventually(lambda: f"{name} was removed or replaced" in server.log())
            (server.home / name).rename(server.data / name)
            eventually(lambda: server.get("/readyz").status == 200)
            server.do(grant("Ann", "torch"))

            (server.data / name).unlink()
            self.assertEqual(server.transact(grant("Ann", "torch")).status, 503)
            server.stop(signal.SIGKILL)
            rescued = server.data / "troupe.db.rescued"
            troupe("restore", "--force", "--data", server.data, rescued).check_returncode()
            server.start()
            self.assertEqual(units(server.sheet("Ann"), "torch"), 3)

    def test_going_back_in_time_is_said_once_and_no_id_is_used_again(self):
        for harm in [lambda wal: os.truncate(wal, wal.stat().st_size // 2), os.remove]:
            server, ids = self.crash_after_grants()
            harm(server.data / "troupe.db-wal")
            names = set(files_in(server.data))
            for words in [["audit"], ["backup", server.home / "copy.db"]]:
                run = troupe(*words, "--data", server.data)
                self.assertEqual(run.returncode, 1)
                self.assertIn("gone back in time", run.stdout + run.stderr)
            self.assertEqual(set(files_in(server.data)), names)
            server.start()
            eventually(lambda: "DATA WAS LOST" in server.log())
            self.assertEqual(len(list(server.data.glob("*.damaged-*"))), harm is not os.remove)
            self.assertGreater(int(server.do(grant("Ann", "lantern"))[0]["id"]), int(ids[-1]))
            server.restart()
            self.assertEqual(server.log().count("DATA WAS LOST"), 1)

    def test_a_damaged_wal_that_was_already_copied_loses_nothing(self):
        server, _ = self.crash_after_grants()
        wal = (server.data / "troupe.db-wal").read_bytes()
        edit(server, "PRAGMA wal_checkpoint")
        (server.data / "troupe.db-wal").write_bytes(wal[:len(wal) // 2])
        server.start()
        self.assertEqual(units(server.sheet("Ann"), "torch"), 11)
        self.assertNotIn("LOST", server.log())

    def test_reading_a_stopped_server_changes_nothing(self):
        crashed, _ = self.crash_after_grants()
        (crashed.data / "troupe.db-shm").unlink()
        stopped = self.serve()
        stopped.create("Ann")
        stopped.stop()
        items = []
        for server in [crashed, stopped]:
            before = files_in(server.data)
            audit = troupe("audit", "--data", server.data, "--json")
            items.append(json.loads(audit.stdout)["items"])
            backup = troupe("backup", "--data", server.data, server.home / "copy.db")
            self.assertEqual((audit.returncode, backup.returncode), (0, 0), backup.stderr)
            self.assertEqual(files_in(server.data), before)
            server.start()
        self.assertEqual(items[0], items[1] + 10)

    def test_skeletons_from_other_rules_are_made_anew(self):
        server = self.serve()
        server.create("Ann")
        server.stop()
        edit(server, "UPDATE characters SET skeleton = 'stale'")
        edit(server, "UPDATE progress SET skeleton_rules = 'ICU 1.0'")
        server.start()
        twin = server.post("/v1/characters", {"name": "\u0410nn", "npc": True})
        self.assertEqual(twin.refusal, (422, "name_taken"))


class Disks(ServerTest):
    def test_a_hung_disk_is_not_ready_is_logged_and_does_not_hold_up_a_stop(self):
        hang = self.folder() / "hang"
        server = self.serve(LD_PRELOAD=os.environ["TROUPE_TEST_HUNG_DISK"],
                            HUNG_DISK_FILE=str(hang), ASAN_OPTIONS="verify_asan_link_order=0")
        ann = server.join("Ann")

        def hang_disk():
            hang.touch()
            print("drop log 1", file=ann.popen.stdin, flush=True)
            eventually(lambda: server.get("/readyz").status == 503)

        hang_disk()
        self.assertEqual(server.get("/readyz").json["message"],
                         "The server cannot save just now. Its log says why.")
        eventually(lambda: "the disk has not answered" in server.log())
        self.assertEqual(server.post("/v1/characters/Ann/kick", {}).status, 503)
        self.assertEqual(server.post("/v1/bans", {"account": "eve"}).status, 503)
        hang.unlink()
        self.assertTrue(ann.read()["ok"])
        eventually(lambda: server.get("/readyz").status == 200)
        hang_disk()
        began = time.monotonic()
        self.assertEqual(server.process.end(signal.SIGTERM), 1)
        self.assertLess(time.monotonic() - began, 5.5)
        hang.unlink()
        server.start()

    def test_a_backup_that_hangs_is_logged(self):
        hang = self.folder() / "hang"
        server = self.serve("--backup-every", "1s", LD_PRELOAD=os.environ["TROUPE_TEST_HUNG_DISK"],
                            HUNG_DISK_FILE=str(hang), ASAN_OPTIONS="verify_asan_link_order=0")
        hang.touch()
        eventually(lambda: "has not ended after 2 s" in server.log())
        made = server.log().count("backed up")
        hang.unlink()
        eventually(lambda: server.log().count("backed up") > made)

    def test_on_a_slow_disk_a_reply_costs_one_flush_and_the_wal_is_still_emptied(self):
        flushes = self.folder() / "flushes"
        server = self.serve(LD_PRELOAD=os.environ["TROUPE_TEST_HUNG_DISK"],
                            SLOW_DISK_FILE=str(flushes), ASAN_OPTIONS="verify_asan_link_order=0")
        server.create("Ann")
        flushes.touch()
        for _ in range(12):
            server.do(grant("Ann", "wheat"))
        # One checkpoint may come before the disk is known to be slow.
        self.assertLessEqual(flushes.stat().st_size, 12 + 5)
        flushes.unlink()
        server.do(grant("Ann", "wheat"))
        eventually(lambda: (server.data / "troupe.db-wal").stat().st_size == 0)

    def test_a_database_at_its_limit_names_the_setting_and_is_pruned(self):
        server = self.serve("--max-database-mb", "1")
        server.create("Ann")
        there_and_back = [grant("Ann", "wheat"),
                          {"op": "take", "character": "Ann", "item": "wheat"}] * 200
        reply = next(reply for _ in range(200)
                     if (reply := server.transact(*there_and_back)).status != 200)
        self.assertEqual(reply.status, 503)
        self.assertIn("max-database-mb", server.log())
        server.stop()
        edit(server, "UPDATE ledger SET at_ms = 1")
        server.flags += ("--ledger-days", "1")
        server.start()
        eventually(lambda: server.transact(*there_and_back).status == 200)

    def test_a_backup_that_fails_its_audit_says_so_and_replaces_no_good_one(self):
        server = self.serve("--backup-every", "1s", "--backup-keep", "1")
        server.create("Ann")
        backups = server.data / "backups"
        manual = server.home / "copy.db"
        self.assertEqual(troupe("backup", "--data", server.data, manual).returncode, 0)
        good = manual.read_bytes()
        eventually(lambda: list(backups.glob("*.db")))
        edit(server, "UPDATE items SET count = count + 1 WHERE key = 'log'")
        run = troupe("backup", "--data", server.data, manual)
        self.assertEqual(run.returncode, 1)
        self.assertIn("fails its audit", run.stderr)
        self.assertEqual(manual.read_bytes(), good)
        eventually(lambda: server.log().count("fails its audit") >= 3)
        server.stop()
        (sound,) = backups.glob("*.db")
        self.assertIn(len(list(backups.glob("*.unsound"))), [1, 2])
        self.assertEqual(troupe("restore", "--force", "--data", server.data, sound).returncode, 0)
        server.start()
        self.assertNotIn("LOST", server.log())


class Content(ServerTest):
    def setUp(self):
        self.pack = self.folder() / "pack"
        troupe("init", self.pack)
        self.server = self.serve("--content", self.pack)

    def reload(self, text, *flags):
        (self.pack / "more.toml").write_text(text)
        return troupe("reload", "--admin", f"127.0.0.1:{self.server.port}",
                      "--data", self.server.data, *flags)

    def loader(self):
        tasks = f"/proc/{self.server.process.popen.pid}/task"
        found = subprocess.run(f"cat {tasks}/*/children", shell=True, capture_output=True)
        return int(found.stdout) if found.stdout.strip() else None

    def test_the_reload_command_says_what_came_of_it(self):
        self.assertIn("is unchanged", self.reload("").stdout)
        pebble = "[item.pebble]\nweight = 1\n"
        self.assertIn("was not put in force", self.reload(pebble, "--dry-run").stdout)
        self.assertIn("is now in force", self.reload(pebble).stdout)
        broken = self.reload(pebble + "wieght = 2\n")
        self.assertEqual(broken.returncode, 1)
        self.assertIn("more.toml:3: error: item.pebble.wieght: Unknown key", broken.stderr)

    def test_dots_are_refused_in_a_key_and_pass_in_any_string(self):
        dots = ".a" * 100_000
        for before in ['"""x""""', "'''x'''''", '"\\\\"', '"""\n#"""']:
            run = self.reload(f"a = {{ b = {before} , c{dots} = 1 }}", "--dry-run")
            self.assertIn("more than 16 dots", run.stderr, before)
        for quotes in ['"""', "'''"]:
            run = self.reload(f"[item.pebble]\nweight = 1\nname = {quotes}\n{'.' * 40}{quotes}")
            self.assertEqual(run.returncode, 0, run.stderr)

    def test_a_load_that_dies_or_never_ends_takes_neither_the_server_nor_its_stop(self):
        (self.pack / "more.toml").write_text("a = [" + "1," * 7_000_000 + "]")
        for end in ["the loader", "the server"]:
            self.server.process.popen.send_signal(signal.SIGHUP)
            loader = eventually(self.loader)
            if end == "the loader":
                os.kill(loader, signal.SIGKILL)
                eventually(lambda: "reload refused" in self.server.log())
                self.server.create("Ann")
            else:
                os.kill(loader, signal.SIGSTOP)
                self.assertEqual(self.server.stop(), 0)
                self.assertFalse(os.path.exists(f"/proc/{loader}"))
        (self.pack / "more.toml").unlink()
        self.server.start()


class Keys(ServerTest):
    def test_a_quoted_key_is_the_same_key_also_if_an_older_server_stored_it(self):
        server = self.serve()
        server.create("Ann")
        for key in ['"k1"', "k1", "k2"]:
            server.do(grant("Ann"), key=key)
        edit(server, "UPDATE answers SET key = '\"k2\"' WHERE key = 'k2'")
        for key in ['"k2"', "k2"]:
            self.assertEqual(server.transact(grant("Ann"), key=key).headers["Idempotent-Replayed"],
                             "true")
        self.assertEqual(units(server.sheet("Ann"), "log"), 12)

    def test_every_route_that_changes_takes_a_key_of_its_own(self):
        server = self.serve()
        key = {"Idempotency-Key": "same"}
        calls = [("POST", "/v1/characters", {"name": "Zed", "npc": True}),
                 ("POST", "/v1/characters/Zed/commands", {"line": "drop log 1"}),
                 ("POST", "/v1/transactions", {"reason": "gift", "ops": [grant("Zed", "wheat")]}),
                 ("POST", "/v1/bans", {"account": "eve"}),
                 ("DELETE", "/v1/bans/eve", None)]
        first = [server.call(*call, key) for call in calls]
        self.assertEqual([reply.status for reply in first], [201, 200, 200, 201, 200])
        server.restart()
        for call, reply in zip(calls, first):
            again = server.call(*call, key)
            self.assertEqual((again.text, again.headers["Location"]),
                             (reply.text, reply.headers["Location"]))
            self.assertEqual(again.headers["Idempotent-Replayed"], "true")
        self.assertEqual(units(server.sheet("Zed"), "log"), 9)
        other = server.call("POST", "/v1/characters/zed/commands", {"line": "jump"}, key)
        self.assertEqual(other.refusal, (409, "idempotency_conflict"))


class Backends(ServerTest):
    def test_an_npc_reads_the_offers_and_accepts_only_that_revision(self):
        server = self.serve()
        server.create("Zed", npc=True)
        ann = server.join("Ann")
        ann.must("trade Zed; offer log; offer torch")

        def npc(line):
            return server.post("/v1/characters/Zed/commands", {"line": line})

        offers = npc("offers").must()["results"][0]["offers"]
        self.assertEqual([item["key"] for item in offers["theirs"]], ["log", "torch"])
        ann.must("withdraw log; wait 1; accept")
        self.assertEqual(npc(f"accept {offers['revision']}").refusal, (422, "bad_request"))
        npc(f"accept {npc('offers').must()['results'][0]['offers']['revision']}").must()
        self.assertEqual(units(server.sheet("Zed"), "torch"), 2)

    def test_a_transaction_of_too_many_items_is_refused_for_good(self):
        pack = self.folder() / "pack"
        self.assertEqual(troupe("init", pack).returncode, 0)
        (pack / "more.toml").write_text("[item]\npebble = {}\npair = { max_stack = 2 }\n")
        goods = pack / "items/goods.toml"
        goods.write_text(goods.read_text().replace("max_items = 125", "max_items = 60000"))
        server = self.serve("--content", pack)
        server.create("Ann")
        reply = server.transact(*[grant("Ann", "pebble", count=1000)] * 100, grant("Ann", "pebble"))
        self.assertEqual(reply.refusal, (422, "too_large"))
        self.assertIn("makes at most 100000 items", reply.json["message"])
        server.do(*[grant("Ann", "pair", count=2000)] * 13)
        self.assertEqual(units(server.sheet("Ann"), "pair"), 26_000)


class Ports(ServerTest):
    def test_a_busy_udp_port_is_warned_of_and_play_is_on_the_stream(self):
        server = self.serve()
        server.stop()
        self.assertNotIn("takes no UDP", server.log())
        host, port = server.game.split(":")
        self.enterContext(socket.socket(type=socket.SOCK_DGRAM)).bind((host, int(port)))
        server.listen = server.game
        server.start()
        eventually(lambda: "takes no UDP" in server.log())
        server.join("Ann").must("equip robe")

    def test_game_connections_leave_descriptors_for_the_rest(self):
        server = self.serve("--backup-every", "1s", "--handshake-seconds", "60")
        server.stop()
        server.prepare = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
        server.start()
        eventually(lambda: "may open only 128 files" in server.log())
        host, port = server.game.split(":")
        with ExitStack() as held:
            for _ in range(150):
                held.enter_context(socket.create_connection((host, int(port))))
            backups = server.log().count("backed up")
            eventually(lambda: server.log().count("backed up") >= backups + 2)
            server.get("/healthz").must()
            server.post("/v1/content/reload").must()
        self.assertNotIn("failed:", server.log())

    def test_a_library_may_name_its_target_as_its_origin_and_refusals_are_logged_sparingly(self):
        server = self.serve()
        host, port = server.game.split(":")

        def upgrade(origin, more=""):
            with socket.create_connection((host, int(port))) as link:
                link.sendall(f"GET / HTTP/1.1\r\nHost: play.example:7450\r\nOrigin: {origin}\r\n"
                             "Upgrade: websocket\r\nConnection: Upgrade\r\n"
                             "Sec-WebSocket-Version: 13\r\n"
                             f"Sec-WebSocket-Key: {'A' * 22}==\r\n{more}\r\n".encode())
                return int(link.recv(4096).split()[1])

        for origin in ["http://play.example:7450", "ws://play.example", "play.example"]:
            self.assertEqual(upgrade(origin, f"Cookie: {'x' * 9000}\r\n"), 101)
        self.assertEqual(upgrade("http://play.example:7450", "User-Agent: Mozilla/5.0\r\n"), 403)
        began = time.monotonic()
        for _ in range(30):
            self.assertEqual(upgrade("https://other.example"), 403)
        eventually(lambda: "https://other.example" in server.log())
        self.assertLessEqual(server.log().count("failed to open"), 11 + time.monotonic() - began)
        cookie = {"Cookie": "x" * 9000}
        self.assertEqual(server.call("GET", "/v1/status", headers=cookie).status, 200)

    def test_every_key_of_a_file_admits_and_a_missing_audience_is_warned_of(self):
        folder = self.folder()
        public = b""
        for name in ["old", "new"]:
            subprocess.run(["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout",
                            "-out", folder / name], check=True)
            public += subprocess.check_output(["openssl", "pkey", "-in", folder / name, "-pubout"])
        (folder / "both.pem").write_bytes(public)
        server = self.serve("--jwt-public-key", folder / "both.pem")
        eventually(lambda: "jwt-audience is not set" in server.log())
        for name in ["old", "new"]:
            token = troupe("token", "--account", name, "--jwt-private-key", folder / name).stdout
            self.assertTrue(server.join(name, "--token", token.strip()).joined["ok"])


if __name__ == "__main__":
    unittest.main()
