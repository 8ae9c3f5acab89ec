"""A server on a real PostgreSQL, which crashes, fails over and is restored."""

import itertools
import shutil
import signal
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPException

import contract
from programs import (PATIENCE, Postgres, Server, ServerTest, eventually, grant, items,
                      shared_postgres, troupe, units)

ANY_PORTS = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"]


def url_of(*servers):
    """libpq tries each in turn."""
    first = servers[0]
    return first.url().replace(f"{first.host}:{first.port}",
                               ",".join(f"{each.host}:{each.port}" for each in servers))


class PostgresTest(ServerTest):
    def postgres(self, **more):
        postgres = Postgres("fsync=off", **more)
        self.addCleanup(postgres.close)
        return postgres

    def refusal(self, *words):
        run = troupe(*words, *(ANY_PORTS if words[0] == "serve" else []))
        self.assertNotEqual(run.returncode, 0, run.stdout)
        return run.stderr

    def assert_stops(self, server, words):
        self.assertEqual(server.process.popen.wait(PATIENCE), 1)
        self.assertIn(words, server.log())
        server.stop()


class Settings(PostgresTest):
    def test_a_released_world_moves_whole_and_its_folder_serves_no_other(self):
        url = shared_postgres().new_database()
        server = Server(self.folder(), [], {"TROUPE_DATABASE": url})
        server.data.mkdir()
        shutil.copy(contract.ROOT / "tests/fixtures/release-0.1.0/troupe.db", server.data)
        folder = ["--data", server.data]
        self.assertIn("troupe migrate", self.refusal("serve", *folder, "--database", url))
        before = troupe("audit", *folder, "--json").stdout
        self.assertEqual(troupe("migrate", *folder, "--database", url, "--json").stdout, before)
        self.assertEqual(troupe("audit", "--database", url, "--json").stdout, before)

        for words in [["serve"], ["audit"], ["backup", server.home / "copy.db"],
                      ["migrate", "--database", shared_postgres().new_database()]]:
            self.assertIn("world is in PostgreSQL", self.refusal(*words, *folder))
        self.assertIn("it is empty, but", self.refusal(
            "serve", *folder, "--database", shared_postgres().new_database()))
        (server.data / "troupe.postgres").rename(server.home / "aside")
        self.assertIn("holds a world already", self.refusal("migrate", *folder, "--database", url))
        (server.home / "aside").rename(server.data / "troupe.postgres")

        server.start()
        self.addCleanup(self.finish, server)
        logs = units(server.sheet("Ann"), "log")
        server.do(grant("Ann"))
        self.assertEqual(units(server.sheet("Ann"), "log"), logs + 1)

    def test_no_message_shows_the_password(self):
        postgres = shared_postgres()
        place = f"{postgres.host}:{postgres.port}"
        for url, cause in [(f"postgresql://troupe:hunter2@{place}/postgres", "authentication"),
                           (f"postgresql://troupe:x@hunter2@{place}/postgres", "%40"),
                           (f"postgresql://troupe:hunter2/x@{place}/postgres", "%2F"),
                           (f"postgresql://troupe:hunter2%zz@{place}/postgres", "%25"),
                           (f"postgres:/troupe:hunter2@{place}/postgres", "not a URL"),
                           (f"host={postgres.host} password=a hunter2", "not a URL")]:
            for command in ["serve", "audit", "migrate"]:
                folder = self.folder()
                if command == "migrate":
                    shutil.copy(contract.ROOT / "tests/fixtures/release-0.1.0/troupe.db", folder)
                said = self.refusal(command, "--data", folder, "--database", url)
                self.assertIn(cause, said)
                self.assertNotIn("hunter2", said)

    def test_what_cannot_work_is_named(self):
        latin = shared_postgres().new_database(
            "TEMPLATE template0 ENCODING LATIN1 LOCALE_PROVIDER libc LOCALE 'C'")
        serve = ["serve", "--data", self.folder(), "--database", latin]
        self.assertIn("its encoding is LATIN1", self.refusal(*serve))
        self.assertIn("--backup-every is for SQLite", self.refusal(*serve, "--backup-every", "1h"))

    def test_the_owner_of_a_database_needs_no_other_privilege(self):
        postgres = shared_postgres()
        postgres.sql("CREATE ROLE plain LOGIN PASSWORD 'plain'")
        url = postgres.new_database("OWNER plain")
        self.serve(TROUPE_DATABASE="postgresql://plain:plain@" + url.split("@")[1]).create("Ann")

    def test_a_second_server_takes_over_and_the_first_stops(self):
        url = shared_postgres().new_database()
        first = Server(self.folder(), [], {"TROUPE_DATABASE": url})
        first.start()
        self.addCleanup(first.stop)
        first.create("Ann")
        second = self.serve(TROUPE_DATABASE=url)
        second.do(grant("Ann"))
        # It may have found out already, in renewing its lease.
        with suppress(ConnectionError):
            first.post("/v1/characters", {"name": "Bob", "account": "bob"}).must(503)
        self.assert_stops(first, "taken over")
        self.assertEqual(second.get("/v1/characters/Bob").status, 404)


class Accidents(PostgresTest):
    @contextmanager
    def granting(self, server):
        """Four backends swap bracelets of Ann's for new ones, each until answered. Those that
        they were given must be all that were made, and she must have just the last."""
        before = {item["id"] for item in items(server.sheet("Ann"), "bracelet")}
        granted, numbers, running = [], itertools.count(), [True]

        def attempt(key, ops):
            try:
                reply = server.transact(grant("Ann", "bracelet"), *ops, key=key, reason="swap")
            except (OSError, HTTPException):
                return None
            return None if reply.status == 503 else reply.must()

        def backend():
            last = None
            while running:
                key = f"grant {next(numbers)}"
                take = [{"op": "take", "id": last}] if last else []
                last = eventually(lambda: attempt(key, take))["results"][0]["id"]
                granted.append(last)
            return last

        def go_on():
            count = len(granted)
            eventually(lambda: len(granted) > count + 8)

        with ThreadPoolExecutor(4) as pool:
            backends = [pool.submit(backend) for _ in range(4)]
            try:
                go_on()
                yield go_on
            finally:
                running.clear()
        kept = [each.result() for each in backends]
        server.restart()
        self.assertCountEqual([item["id"] for item in items(server.sheet("Ann"), "bracelet")],
                              [*before, *kept])
        self.assertCountEqual([entry["item"] for entry in server.ledger()
                               if entry["reason"] == "swap" and not entry["from"]], granted)

    def pair(self, synchronous):
        primary = self.postgres()
        standby = self.postgres(standby_of=primary)
        if synchronous:
            primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
            primary.sql("SELECT pg_reload_conf()")
        eventually(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication")
                   == ("sync" if synchronous else "async"))
        server = self.serve(TROUPE_DATABASE=url_of(primary, standby))
        server.create("Ann")
        return primary, standby, server

    def test_players_move_on_while_the_database_is_away(self):
        postgres = self.postgres()
        server = self.serve(TROUPE_DATABASE=postgres.url())
        ann = server.join("Ann")
        postgres.crash()
        eventually(lambda: server.get("/readyz").status == 503)
        self.assertEqual(ann.ask("equip robe")["error"], "storage_unavailable")
        ann.must("emote dance")
        postgres.start()
        eventually(lambda: server.get("/readyz").status == 200)
        ann.must("equip robe")

    def test_crashes_of_either_lose_and_double_nothing(self):
        postgres = self.postgres()
        server = self.serve(TROUPE_DATABASE=postgres.url())
        server.create("Ann")
        with self.granting(server) as go_on:
            for _ in range(3):
                postgres.crash()
                postgres.start()
                go_on()
                server.restart_under_players()
                go_on()

    def test_promoting_a_synchronous_standby_loses_nothing(self):
        primary, standby, server = self.pair(synchronous=True)
        with self.granting(server) as go_on:
            primary.crash()
            standby.sql("SELECT pg_promote()")
            go_on()

    def test_a_cancelled_wait_for_the_standby_is_not_acknowledged(self):
        primary, standby, server = self.pair(synchronous=True)
        ann = server.join("Cy")
        standby.crash()
        with ThreadPoolExecutor(1) as pool:
            equipping = pool.submit(ann.ask, "equip robe")
            # A renewal of the lease may wait first, and the command must be in before that fails.
            time.sleep(0.5)
            cancel = ("SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity"
                      " WHERE wait_event = 'SyncRep'")
            # The second wait is the retry's, which finds its batch stored.
            for _ in range(2):
                eventually(lambda: primary.sql(cancel) == "1")
                time.sleep(0.5)
                self.assertFalse(equipping.done())
            standby.start()
            self.assertTrue(equipping.result()["ok"])

    def test_a_failover_that_lost_commits_stops_the_server_and_reuses_no_id(self):
        primary, standby, server = self.pair(synchronous=False)
        eventually(lambda: standby.sql("SELECT count(*) FROM characters") == "1")
        standby.crash()
        lost = server.do(grant("Ann", "bracelet"))[0]["id"]
        cursor = server.get("/v1/ledger?after=0&limit=1000").must()["next"]
        primary.crash()
        standby.start()
        standby.sql("SELECT pg_promote()")
        self.assert_stops(server, "DATA WAS LOST")
        server.start()
        self.assertNotIn(lost, [item["id"] for item in server.sheet("Ann")["items"]])
        self.assertGreater(int(server.do(grant("Ann", "bracelet"))[0]["id"]), 2**32)
        self.assertNotEqual(server.get(f"/v1/ledger?after={cursor}").status, 200)

    def test_a_dump_restores_and_reuses_no_id(self):
        postgres = shared_postgres()
        server = self.serve(TROUPE_DATABASE=postgres.new_database())
        server.create("Ann")
        sheet = server.sheet("Ann")
        postgres.run("pg_dump", "-Fc", "-f", "monday", server.environment["TROUPE_DATABASE"])
        server.do(grant("Ann", "bracelet"))
        server.stop(signal.SIGTERM)
        server.environment["TROUPE_DATABASE"] = postgres.new_database()
        postgres.run("pg_restore", "--exit-on-error", "-d", server.environment["TROUPE_DATABASE"],
                     "monday")
        server.start()
        self.assertEqual(server.sheet("Ann")["items"], sheet["items"])
        self.assertGreater(int(server.do(grant("Ann", "bracelet"))[0]["id"]), 2**32)


if __name__ == "__main__":
    unittest.main()
