"""Three nodes, while they and their database fail."""

import itertools
import json
import os
import random
import signal
import subprocess
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException

from nodes import HOMES, ClusterTest, teleport
from programs import BIN, PATIENCE, eventually, grant, items, transfer, units

ROUNDS = int(os.environ.get("TROUPE_TEST_ROUNDS", 3))
BOTS = int(os.environ.get("TROUPE_TEST_BOTS", 40))


class Failing(ClusterTest):
    def test_the_players_of_a_dead_or_hung_node_resume_within_ten_seconds(self):
        ann = self.a.join("Ann")
        ann.must("equip robe")
        for how in signal.SIGKILL, signal.SIGSTOP:
            name = self.holder("village", self.c)
            victim = self.nodes.pop(name)
            other = next(iter(self.nodes.values()))
            started = time.monotonic()
            victim.process.popen.send_signal(how)
            eventually(lambda: self.holder("village", other) not in (None, name))
            self.assertLess(time.monotonic() - started, 10)
            self.assertEqual(items(ann.sheet(), "robe")[0]["slot"], "robe")
            ann.must("drop log 1")
            self.c = other

    def test_a_drain_loses_no_command(self):
        ann = self.a.join("Ann")
        with ThreadPoolExecutor(1) as pool:
            drained = pool.submit(self.b.post, "/v1/nodes/a/drain")
            for _ in range(9):
                ann.must("drop log 1")
            self.assertIn(drained.result().status, (200, 202))
        eventually(lambda: self.holder("village") in ("b", "c"))
        self.assertEqual(units(ann.sheet(), "log"), 1)
        self.assertEqual(sum(it["count"] for it in ann.must("ground")["ground"]
                             if it["key"] == "log"), 9)

    def test_bots_play_on_while_each_node_is_drained_and_restarted(self):
        bots = subprocess.Popen(
            [BIN / "troupe-bots", "load", "--server", self.a.game, "--json", "--bots", str(BOTS),
             "--warm-up-seconds", "0", "--seconds", "20"],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(bots.kill)
        self.assertEqual(bots.stderr.readline(), "measuring\n")
        # The bots' node first, so that they have to move however the zones are shared out.
        left = set(self.nodes)
        while left:
            busiest = self.holder("world")
            name = busiest if busiest in left else min(left)
            left.remove(name)
            node = self.nodes[name]
            eventually(lambda: node.post(f"/v1/nodes/{name}/drain").status == 200)
            node.restart_under_players(signal.SIGTERM)
            time.sleep(2)
        self.assertIsNone(bots.poll())
        report = json.loads(bots.communicate(timeout=PATIENCE)[0])
        print(f"{BOTS} bots: {report}")
        self.assertEqual([report[key] for key in ("connected", "dropped", "unanswered")],
                         [BOTS, 0, 0])
        self.assertGreaterEqual(report["hand_offs"], BOTS)
        self.assertEqual(report["mismatches"], 0)
        # These two are the rules' answers to a bot that jumps or gestures at the wrong moment.
        self.assertLessEqual(report["refusals"].keys(), {"wrong_posture", "rate_limited"})
        equipped = "SELECT count(DISTINCT request) FROM ledger WHERE reason = 'equip'"
        self.assertGreater(report["item_operations"], 0)
        self.assertEqual(int(self.postgres.sql(equipped)), report["item_operations"])


class BusyCluster(ClusterTest):
    """Backends pass items round and players trade them, and all keep changing zone."""

    def until_answered(self, chance, key, *ops):
        for _ in range(200):
            try:
                reply = chance.choice(list(self.nodes.values())).transact(*ops, key=key)
                if reply.status in (200, 422):
                    return reply.must()
            except (OSError, HTTPException):
                pass
            time.sleep(0.2)
        self.fail(f"{ops} was never answered")

    def steps(self):
        return itertools.takewhile(lambda _: not self.is_over.is_set(), itertools.count(1))

    def pass_around(self, item, names):
        chance = random.Random(item)
        for step in self.steps():
            to = chance.choice([name for name in names if name != self.owners[item]])
            self.until_answered(chance, f"{item}-{step}", transfer(item, to))
            self.owners[item] = to
            self.moves[item] += 1
            self.until_answered(chance, f"{item}-{step}-on",
                                teleport(to, chance.choice(list(HOMES.values()))))

    def holders(self, item, names):
        return [name for name in names
                if any(it["id"] == item for it in self.clients[name].sheet()["items"])]

    def trade_to_and_fro(self, item, names):
        chance = random.Random(item)
        for step in self.steps():
            if step % 3 == 1:
                zone = chance.choice(list(HOMES.values()))
                self.until_answered(chance, f"{item}-{step}",
                                    *({**teleport(name, zone), "position": [0, 0, 0]}
                                      for name in names))
            giver = self.owners[item]
            taker, = set(names) - {giver}
            lines = ((giver, f"trade {taker}"), (giver, f"offer {item}"), (giver, "accept"),
                     (taker, "offers"), (taker, "accept"))
            if all(self.clients[name].ask(line)["ok"] for name, line in lines):
                self.owners[item] = taker
                self.moves[item] += 1
            else:
                self.clients[giver].ask("cancel")
            self.assertEqual(self.holders(item, names), [self.owners[item]])

    @contextmanager
    def busy(self):
        passers, traders = ["Ann", "Bob", "Cy"], ["Di", "Ed"]
        self.clients = {name: self.a.join(name) for name in passers + traders}
        self.a.clients = []
        for client in self.clients.values():
            self.addCleanup(client.end)
        self.owners = {self.a.do(grant(name, "bracelet"))[0]["id"]: name
                       for name in passers + traders[:1]}
        self.moves = dict.fromkeys(self.owners, 0)
        self.is_over = threading.Event()
        with ThreadPoolExecutor(len(self.owners)) as pool:
            self.work = [pool.submit(self.pass_around, item, passers) if name in passers
                         else pool.submit(self.trade_to_and_fro, item, traders)
                         for item, name in self.owners.items()]
            try:
                self.see_all_move()
                yield
                self.see_all_move()
            finally:
                self.is_over.set()
            for each in self.work:
                each.result()
        print(f"moves of each item, the last by trades: {list(self.moves.values())}")
        for item, owner in self.owners.items():
            self.assertEqual(self.holders(item, self.clients), [owner])

    def see_all_move(self):
        before = dict(self.moves)

        def have_all_moved():
            for each in self.work:
                if each.done():
                    each.result()
            return all(self.moves[item] > before[item] for item in before)
        eventually(have_all_moved)


class Faults(BusyCluster):
    def test_nothing_is_lost_or_doubled(self):
        chance = random.Random(1)
        with self.busy():
            for number in range(ROUNDS):
                time.sleep(chance.uniform(0.5, 2))
                node = chance.choice(list(self.nodes.values()))
                [self.kill, self.pause, self.restart_database][number % 3](node)

    def kill(self, node):
        node.restart_under_players()

    def pause(self, node):
        node.process.popen.send_signal(signal.SIGSTOP)
        time.sleep(8)
        node.process.popen.send_signal(signal.SIGCONT)
        time.sleep(2)
        if node.process.popen.poll() is not None:
            node.restart_under_players()

    def restart_database(self, _):
        self.postgres.crash()
        self.postgres.start()


class Promotion(BusyCluster):
    def start_database(self):
        self.primary = self.start_postgres()
        self.standby = self.start_postgres(standby_of=self.primary)
        self.primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
        self.primary.sql("SELECT pg_reload_conf()")
        eventually(lambda: self.primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync")
        return self.primary.url().removesuffix("/postgres") + (
            f",{self.standby.host}:{self.standby.port}/postgres")

    def test_promoting_a_synchronous_standby_loses_nothing(self):
        with self.busy():
            time.sleep(1)
            self.primary.crash()
            self.standby.sql("SELECT pg_promote()")


if __name__ == "__main__":
    unittest.main()
