"""The stream of events."""

import http.client
import itertools
import random
import signal
import socket
import threading
import time
import unittest

import contract
from programs import ServerTest, eventually, grant


def first(events, count):
    return list(itertools.islice(events, count))


class Stream(ServerTest):
    def test_it_is_the_ledger_from_any_cursor(self):
        server = self.serve()
        server.create("Ann", "Bob")
        ledger = server.ledger(kinds="all")
        with server.follow("after=0") as events:
            self.assertEqual(events.response.headers["Content-Type"], "text/event-stream")
            self.assertEqual(first(events, len(ledger)), ledger)
            self.assertEqual(events.cursor, ledger[-1]["id"])
        with server.follow("after=0", {"Last-Event-ID": ledger[4]["id"]}) as events:
            self.assertEqual(next(events), ledger[5])
        with server.follow() as events:
            server.do(grant("Bob", "bag"))
            self.assertEqual(next(events)["key"], "bag")

    def test_it_tells_of_players_staff_and_the_games_own_events(self):
        server = self.serve()
        with server.follow("kinds=joined,left,teleported,staff,custom") as events:
            ann = server.join("Ann")
            server.do({"op": "teleport", "character": "Ann", "position": [3, 0, 4]},
                      {"op": "emit", "topic": "won", "character": "Ann", "data": {"n": [1]}},
                      {"op": "emit", "topic": "dawn"})
            server.transact({"op": "emit", "topic": "never"}, grant("Nobody")).must(422)
            server.post("/v1/characters/Ann/kick", {"reason": "spam"}).must()
            entries = first(events, 6)
        ann.popen.wait()
        for entry in entries:
            contract.validate(entry, {"$ref": "#/components/schemas/Entry"})
        self.assertEqual([(it["kind"], it["actor"], it.get("character")) for it in entries],
                         [("joined", "Ann", "Ann"), ("custom", "api", "Ann"),
                          ("custom", "api", None), ("teleported", "api", "Ann"),
                          ("staff", "api", "Ann"), ("left", "Ann", "Ann")])
        self.assertEqual((entries[1]["topic"], entries[1]["data"]), ("won", {"n": [1]}))
        self.assertEqual(entries[3]["to"], {"zone": "village", "position": [3, 0, 4]})
        self.assertEqual(entries[4]["summary"], "api kicked Ann: spam")
        self.assertEqual({entry["kind"] for entry in server.ledger()}, {"item", "sheet"})

    def test_an_entry_names_its_verb_and_fixture_and_a_filter_follows_a_rename(self):
        server = self.serve()
        ann = server.join("Ann")
        server.create("Bob")
        server.do(grant("Ann", "hatchet"),
                  {"op": "teleport", "character": "Ann", "position": [-6, 0, -4]})
        with server.follow("character=ann&kinds=item") as events:
            server.do(grant("Bob"))
            server.call("PATCH", "/v1/characters/Ann", {"name": "Anna"}).must()
            ann.must("gather oak")
            entry = next(events)
        self.assertEqual((entry["actor"], entry["verb"], entry["fixture"]),
                         ("Anna", "chop", "oak"))

    def test_a_crash_ends_with_left_for_each_player(self):
        server = self.serve()
        server.join("Ann")
        server.restart_under_players()
        with server.follow("after=0&kinds=joined,left") as events:
            told = first(events, 3)
        self.assertEqual([(it["kind"], it["reason"]) for it in told],
                         [("joined", "join"), ("left", "crash"), ("joined", "join")])

    def test_bad_requests_say_why(self):
        server = self.serve()
        for query, status, words in [("after=x", 400, "after"), ("kinds=gossip", 400, "gossip"),
                                     ("after=99", 410, "stale"), ("character=Zed", 404, "Zed")]:
            self.assertIn(words, server.get(f"/v1/events?{query}").must(status)["message"])

    def test_a_reader_cut_at_random_gets_each_entry_once_through_20_kills(self):
        server = self.serve()
        server.create("Ann")
        dice = random.Random(14)
        heard = []

        def read():
            while True:
                resume = {"Last-Event-ID": heard[-1]["id"]} if heard else {}
                try:
                    with server.follow("after=0", resume) as events:
                        if events.response.status == 200:
                            for entry in itertools.islice(events, dice.randint(1, 40)):
                                heard.append(entry)
                                if entry.get("topic") == "end":
                                    return
                except (OSError, http.client.HTTPException):
                    time.sleep(0.02)

        def write():
            try:
                while True:
                    server.transact(grant("Ann", "bag", **{"as": "it"}),
                                    {"op": "take", "id": "$it"},
                                    *[{"op": "emit", "topic": "tick"}] * 5)
            except (OSError, http.client.HTTPException):
                return

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        for _ in range(20):
            writers = [threading.Thread(target=write) for _ in range(3)]
            for writer in writers:
                writer.start()
            time.sleep(dice.uniform(0.2, 0.6))
            server.stop(signal.SIGKILL)
            for writer in writers:
                writer.join()
            server.start()
        server.do({"op": "emit", "topic": "end"})
        reader.join(60)
        self.assertGreater(len(heard), 200)
        self.assertEqual(heard, server.ledger(kinds="all"))

    def test_a_reader_that_stops_is_dropped_and_the_others_go_on(self):
        server = self.serve()
        with server.follow() as events, socket.socket() as slow:
            slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            slow.connect(("127.0.0.1", server.port))
            slow.sendall(b"GET /v1/events?after=0 HTTP/1.1\r\nAuthorization: Bearer "
                         + server.token.encode() + b"\r\n\r\n")
            for _ in range(4):
                server.do(*[{"op": "emit", "topic": "bulk", "data": "x" * 15_000}] * 50)
                self.assertEqual(len(first(events, 50)), 50)
            time.sleep(12)
            slow.settimeout(10)
            self.assertLess(sum(map(len, iter(lambda: slow.recv(1 << 20), b""))), 1_500_000)
            server.do({"op": "emit", "topic": "after"})
            self.assertEqual(next(events)["topic"], "after")

    def test_there_are_at_most_64_and_a_closed_one_frees_its_place(self):
        server = self.serve()
        streams = [server.follow() for _ in range(64)]
        for stream in streams:
            self.addCleanup(stream.__exit__)
        self.assertEqual(server.get("/v1/events").refusal, (429, "rate_limited"))
        streams[0].__exit__()

        def opens():
            with server.follow() as events:
                return events.response.status == 200
        eventually(opens)

    def test_it_ends_with_its_token(self):
        server = self.serve()
        with server.follow("kinds=item", server.make_token("feed", "read")) as events:
            server.call("DELETE", "/v1/tokens/feed").must()
            server.create("Ann")
            self.assertEqual(list(events), [])


if __name__ == "__main__":
    unittest.main()
