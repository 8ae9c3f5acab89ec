"""What an operator relies on: settings, logs, metrics, health, backups, uids and addresses."""

import ctypes
import errno
import json
import os
import platform
import re
import shutil
import signal
import socket
import sqlite3
import struct
import subprocess
import unittest
from contextlib import closing

import contract
from programs import (BIN, CLEAN_ENVIRONMENT, PATIENCE, Client, ServerTest, eventually, grant,
                      shared_postgres, troupe, units)

ANY_PORTS = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"]


class Settings(ServerTest):
    def crowd_of(self, server):
        return server.metrics()["troupe_characters"]

    def test_a_flag_beats_a_variable_and_a_variable_the_file(self):
        config = self.folder() / "troupe.toml"
        config.write_text("crowd = 1\n")
        residents = self.crowd_of(self.serve())
        self.assertEqual(self.crowd_of(self.serve("--config", config)), residents + 1)
        self.assertEqual(self.crowd_of(self.serve(TROUPE_CONFIG=str(config), TROUPE_CROWD="2")),
                         residents + 2)
        self.assertEqual(self.crowd_of(self.serve("--config", config, "--crowd", "3",
                                                  TROUPE_CROWD="2")), residents + 3)

    def test_a_wrong_setting_is_refused_by_name(self):
        config = self.folder() / "troupe.toml"
        for flags, variables, text, words in [
            (["--crowd", "many"], {}, "", ["--crowd", "many"]),
            (["--backup-every", "6"], {}, "", ["--backup-every", "6h"]),
            (["--crwod", "1"], {}, "", ["--crwod"]),
            ([], {"TROUPE_LOG_FORMAT": "xml"}, "", ["TROUPE_LOG_FORMAT", "text, json"]),
            ([], {"TROUPE_CRWOD": "1"}, "", ["TROUPE_CRWOD", "TROUPE_CROWD"]),
            ([], {}, "\nlisen = 'x'", ["troupe.toml:2", "lisen", "listen"]),
            ([], {}, "crowd = [1]", ["troupe.toml:1", "crowd"]),
            ([], {}, "crowd = ", ["troupe.toml:1"]),
        ]:
            with self.subTest(words):
                config.write_text(text)
                run = troupe("serve", "--data", config.parent / "data", *ANY_PORTS,
                             "--config", config, *flags, environment=variables)
                self.assertEqual(run.returncode, 2)
                for word in words:
                    self.assertIn(word, run.stderr)

    def test_the_variables_that_kubernetes_sets_for_a_service_do_no_harm(self):
        server = self.serve(TROUPE_PORT="tcp://troupe:7450", TROUPE_SERVICE_HOST="troupe",
                            TROUPE_PORT_7450_TCP_PROTO="tcp", TROUPE_ADMIN_SERVICE_HOST="troupe",
                            TROUPE_ADMIN_PORT="tcp://troupe:7451", TROUPE_WHATEVER="6h")
        self.assertEqual(server.get("/readyz").status, 200)
        eventually(lambda: "data in" in server.log())
        self.assertEqual(re.findall(r"(\w+) is not a setting", server.log()), ["TROUPE_WHATEVER"])

    def test_a_token_is_signed_with_the_first_secret_of_a_rotation(self):
        new, old = self.folder() / "new", self.folder() / "old"
        new.write_text("n" * 32)
        old.write_text("o" * 32)
        signed = troupe("token", "--account", "ann",
                        environment={"TROUPE_JWT_SECRET_FILE": f"{new},{old}"})
        server = self.serve("--jwt-secret-file", new)
        self.assertTrue(server.join("Ann", "--token", signed.stdout.strip()).joined["ok"])


class Logs(ServerTest):
    def test_json_lines_hold_no_secret_and_cannot_be_forged(self):
        server = self.serve("--log-format", "json", "--log-level", "debug")
        identity = server.home / "identity"
        server.join("Ann", "--identity", identity)
        forged = 'x"}\n{"level":"error","message":"forged\\'
        server.post("/v1/characters/Ann/kick", {"reason": forged}).must()
        self.assertFalse(server.join("Bob", "--token", "a.secret.token").joined["ok"])
        eventually(lambda: "refused" in server.log())

        entries = [json.loads(line) for line in server.log().splitlines()]
        self.assertTrue(all(set(entry) == {"time", "level", "message"} for entry in entries))
        self.assertNotIn("error", [entry["level"] for entry in entries])
        self.assertTrue(any("forged" in entry["message"] for entry in entries))
        for secret in (server.token, identity.read_text().strip(), "a.secret.token"):
            self.assertNotIn(secret, server.log())

    def test_the_reason_for_not_starting_is_json_too(self):
        pack = self.folder()
        (pack / "broken.toml").write_text("= 1")
        run = troupe("serve", "--data", self.folder(), *ANY_PORTS, "--content", pack,
                     "--log-format", "json")
        self.assertEqual(run.returncode, 1)
        messages = [json.loads(line)["message"] for line in run.stderr.splitlines()]
        self.assertTrue(any("broken.toml:1" in message for message in messages), messages)
        self.assertIn("did not start", messages[-1])


class Metrics(ServerTest):
    def test_they_follow_play(self):
        server = self.serve()
        ann = server.join("Ann")
        ann.must("equip robe")
        ann.ask("equip plate_helm")
        seen = server.metrics()
        self.assertEqual(seen["troupe_players"], 1)
        self.assertEqual(seen['troupe_commands_total{result="ok"}'], 1)
        self.assertEqual(seen['troupe_commands_total{result="requirement_unmet"}'], 1)
        for name in ("sent_bytes_total", "received_bytes_total", "tick_seconds_sum",
                     "commit_seconds_count"):
            self.assertGreater(seen[f"troupe_{name}"], 0, name)
        ann.quit()
        eventually(lambda: server.metrics()['troupe_disconnects_total{reason="quit"}'] == 1)

    def test_every_one_that_alerts_and_the_dashboard_read_exists(self):
        served = {name.partition("{")[0] for name in self.serve().metrics()}
        node = self.serve(TROUPE_DATABASE=shared_postgres().new_database())
        of_nodes = {"troupe_draining", "troupe_nodes", "troupe_node_players", "troupe_zone_node"}
        eventually(lambda: of_nodes <= {name.partition("{")[0] for name in node.metrics()})
        served |= of_nodes
        for file in ("prometheus/alerts.yml", "grafana/dashboard.json"):
            read = set(re.findall(r"troupe_\w+", (contract.ROOT / "deploy" / file).read_text()))
            self.assertTrue(read)
            self.assertEqual(read - served, set(), file)

    def test_they_and_the_health_check_show_a_failing_disk(self):
        server = self.serve()
        health = ["health", "--admin", f"127.0.0.1:{server.port}"]
        ann = server.join("Ann")
        self.assertEqual(troupe(*health).returncode, 0)
        with closing(sqlite3.connect(server.data / "troupe.db", timeout=PATIENCE)) as other:
            other.execute("BEGIN IMMEDIATE")
            print("equip robe", file=ann.popen.stdin, flush=True)
            eventually(lambda: server.metrics()["troupe_store_failing"] == 1)
            unready = troupe(*health)
            self.assertEqual(unready.returncode, 1)
            self.assertIn("storage_unavailable", unready.stderr)
            for for_the_console in ("status", "content", "zones", "zones/village"):
                self.assertEqual(server.get(f"/v1/{for_the_console}").status, 200)
            self.assertEqual(server.get("/v1/characters/Ann").status, 503)
        eventually(lambda: server.metrics()["troupe_store_failing"] == 0)

    def test_one_shows_the_wal_grow_under_a_reader_and_shrink_after(self):
        server = self.serve()
        server.create("Ann")
        with closing(sqlite3.connect(server.data / "troupe.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM items").fetchall()
            churn = [grant("Ann"), {"op": "take", "character": "Ann", "item": "log", "count": 1}]
            eventually(lambda: server.do(*churn * 400)
                       and server.metrics()["troupe_wal_bytes"] > 2_000_000)
        eventually(lambda: server.metrics()["troupe_wal_bytes"] < 1_000_000)


class Backups(ServerTest):
    def test_the_newest_few_are_kept_and_restore(self):
        folder = self.folder()
        (folder / "notes.txt").write_text("mine")
        server = self.serve("--backup-every", "1s", "--backup-keep", "2", "--backup-dir", folder)
        server.create("Ann")
        server.do(grant("Ann", count=5))
        made = server.log().count("backed up")
        eventually(lambda: server.log().count("backed up") >= made + 3)
        server.flags = ["--backup-every", "1h", "--backup-dir", folder]
        server.restart(how=signal.SIGTERM)

        backups = sorted(folder.glob("troupe-*.db"))
        self.assertEqual(len(backups), 2)
        self.assertTrue((folder / "notes.txt").exists())
        eventually(lambda: server.metrics()["troupe_backup_timestamp_seconds"] > 0)
        self.assertEqual(sorted(folder.glob("troupe-*.db")), backups)
        server.stop()
        restored = troupe("restore", "--force", "--data", server.data, backups[-1])
        self.assertEqual(restored.returncode, 0, restored.stderr)
        server.start()
        self.assertEqual(units(server.sheet("Ann"), "log"), 15)

    @unittest.skipUnless(os.geteuid() == 0, "needs root")
    def test_a_restore_by_root_is_the_folders_owners(self):
        server = self.serve()
        backup, data = self.folder() / "backup.db", self.folder()
        self.assertEqual(troupe("backup", "--data", server.data, backup).returncode, 0)
        os.chown(data, 54321, 54322)
        self.assertEqual(troupe("restore", "--data", data, backup).returncode, 0)
        restored = (data / "troupe.db").stat()
        self.assertEqual((restored.st_uid, restored.st_gid), (54321, 54322))

    def test_a_failure_is_logged_and_counted_and_serving_goes_on(self):
        blocker = self.folder() / "file"
        blocker.write_text("")
        server = self.serve("--backup-every", "1h", "--backup-dir", blocker / "backups")
        eventually(lambda: server.metrics()["troupe_backup_failures_total"] == 1)
        eventually(lambda: str(blocker) in server.log())
        self.assertTrue(server.join("Ann").joined["ok"])


def refuse_ipv6_sockets():
    """Makes this process's kernel look as if it were built without IPv6."""
    socket_call = {"x86_64": 41, "aarch64": 198}[platform.machine()]
    load, jump_if_equal, answer = 0x20, 0x15, 0x06
    steps = [(load, 0, 0, 0), (jump_if_equal, 0, 3, socket_call),
             (load, 0, 0, 16), (jump_if_equal, 0, 1, socket.AF_INET6),
             (answer, 0, 0, 0x50000 | errno.EAFNOSUPPORT), (answer, 0, 0, 0x7fff0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    no_new_privileges, set_seccomp, by_filter = 38, 22, 2
    prctl = ctypes.CDLL(None).prctl
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0 and prctl(set_seccomp, by_filter, program) == 0


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


class Hosts(ServerTest):
    def setUp(self):
        self.home = self.folder()

    def start(self, program, *flags, **options):
        process = subprocess.Popen([program, "serve", "--admin", "127.0.0.1:0", "--guests", *flags],
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                                   env=CLEAN_ENVIRONMENT, cwd="/", **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        banner = process.stdout.readline() + process.stdout.readline()
        found = re.search(r"listening on \S+:(\d+)", banner)
        return process, found and found[1]

    def on_every_address(self):
        return ["--data", self.home / "data", "--listen", "[::]:0"]

    def can_join(self, address):
        self.game = address
        client = Client(self, "Ann")
        client.end()
        return client.joined["ok"]

    def stopped_log(self, process):
        process.terminate()
        log = process.communicate(timeout=PATIENCE)[1]
        self.assertEqual(process.returncode, 0, log)
        return log

    def test_an_unwritable_folder_is_named_with_the_uid_and_one_it_owns_works(self):
        uid = 54321 if os.geteuid() == 0 else os.geteuid()
        user = {"user": uid, "group": uid, "extra_groups": []} if os.geteuid() == 0 else {}
        self.home.chmod(0o755)
        program = shutil.copy(BIN / "troupe", self.home / "server")
        data = self.home / "data"
        data.mkdir(mode=0o555)
        flags = ["--data", data, "--listen", "127.0.0.1:0"]

        refused, _ = self.start(program, *flags, **user)
        error = refused.communicate(timeout=PATIENCE)[1]
        self.assertEqual((refused.returncode, len(error.splitlines())), (1, 1), error)
        self.assertIn(str(data), error)
        self.assertIn(str(uid), error)

        os.chown(data, uid, -1)
        data.chmod(0o700)
        server, port = self.start(program, *flags, **user)
        self.assertTrue(self.can_join(f"127.0.0.1:{port}"))
        self.stopped_log(server)

    @unittest.skipUnless(has_ipv6(), "this host has no IPv6")
    def test_the_ipv6_wildcard_takes_both_families(self):
        server, port = self.start(BIN / "troupe", *self.on_every_address())
        self.assertTrue(self.can_join(f"127.0.0.1:{port}"))
        self.assertTrue(self.can_join(f"[::1]:{port}"))
        self.assertNotIn("no IPv6", self.stopped_log(server))

    def test_without_ipv6_it_takes_ipv4_and_says_so(self):
        server, port = self.start(BIN / "troupe", *self.on_every_address(),
                                  preexec_fn=refuse_ipv6_sockets)
        self.assertTrue(self.can_join(f"127.0.0.1:{port}"))
        self.assertIn("no IPv6", self.stopped_log(server))


if __name__ == "__main__":
    unittest.main()
