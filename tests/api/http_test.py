"""The port itself: the token, limits, bad input, stopping, and the OpenAPI document."""

import gzip
import http.client
import json
import os
import resource
import signal
import socket
import sqlite3
import time
import unittest
import zlib
from contextlib import closing

import jsonschema

import contract
from programs import PATIENCE, Reply, ServerTest, eventually, grant, troupe, units

MIB = 1 << 20
GOOD = json.dumps({"reason": "test", "ops": [grant("Ann")]}).encode()


def open_socket(test, port, sent=b""):
    peer = socket.create_connection(("127.0.0.1", int(port)), PATIENCE)
    test.addCleanup(peer.close)
    peer.sendall(sent)
    return peer


def reply_on(peer):
    response = http.client.HTTPResponse(peer)
    response.begin()
    return Reply(response)


def raw_transaction(server):
    return (f"POST /v1/transactions HTTP/1.1\r\nAuthorization: Bearer {server.token}\r\n"
            f"Idempotency-Key: k\r\nContent-Length: {len(GOOD)}\r\n\r\n").encode() + GOOD


class Token(ServerTest):
    def test_a_generated_one_is_private_lasting_and_never_printed(self):
        server = self.serve("--log-level", "debug")
        token = server.token
        self.assertEqual((server.data / "admin.token").stat().st_mode & 0o777, 0o600)
        self.assertNotEqual(self.serve().token, token)
        server.restart()
        self.assertEqual(server.token, token)
        server.get("/v1/bans").must()
        self.assertNotIn(token, server.log() + server.banner)

    def test_the_variable_is_taken_as_it_is(self):
        server = self.serve(TROUPE_ADMIN_TOKEN="s3%41+cret")
        server.get("/v1/bans").must()
        self.assertFalse((server.data / "admin.token").exists())

    def test_an_empty_file_stops_the_server_rather_than_open_it(self):
        data = self.folder()
        (data / "admin.token").write_text("\n")
        ran = troupe("serve", "--data", data, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0")
        self.assertEqual(ran.returncode, 1)
        self.assertIn("admin.token", ran.stderr)

    def test_without_it_everything_under_v1_is_401(self):
        server = self.serve()
        calls = [(method.upper(), path.replace("{", "").replace("}", ""))
                 for path, methods in contract.DOCUMENT["paths"].items() for method in methods
                 if path.startswith("/v1")]
        calls += [("GET", "/v1/unknown"), ("PUT", "/v1/ledger"), ("PROPFIND", "/v1/"),
                  ("GET", "/%76%31/ledger"), ("GET", "/v1/characters/%ff?%")]
        for method, target in calls:
            reply = server.call(method, target, b"{broken", {"Authorization": None})
            self.assertEqual(reply.refusal, (401, "unauthorized"), target)
        for wrong in ("Bearer", "Bearer ", server.token, f"Basic {server.token}",
                      f"Bearer {server.token[:-1]}", f"Bearer {server.token}0"):
            server.call("GET", "/v1", headers={"Authorization": wrong}).must(401)
        self.assertEqual(server.submit(b" " * 2 * MIB, headers={"Authorization": None}).status, 401)
        for target in ("/", "/healthz", "/readyz", "/openapi.json"):
            reply = server.call("GET", target, headers={"Authorization": None})
            self.assertEqual(reply.status, 200)


class Input(ServerTest):
    def setUp(self):
        self.server = self.serve()
        self.server.create("Ann")

    def assert_names(self, reply, field):
        self.assertEqual(reply.refusal, (400, "bad_request"), reply.text)
        self.assertIn(field, reply.json["message"])

    def test_a_bad_op_is_named_and_changes_nothing(self):
        before = self.server.ledger()
        log = b'"op": "grant", "character": "Ann", "item": "log", '
        ann = b'"character": "Ann", "op": '
        cases = [(log + b'"count": ' + count, "ops[2].count") for count in (
            b'"5"', b"true", b"null", b"[]", b"{}", b"0", b"-1", b"1.5", b"1e30", b"1e999",
            b"4294967301", b"18446744073709551621", b"9" * 5000, b"NaN", b'1, "count": 2')]
        cases += [(log + b'"cuont": 1', "ops[2].cuont"),
                  (log + b'"condition": "\xff"', "ops[2].condition is not valid UTF-8"),
                  (log + b'"condition": "\\ud800"', "ops[2].condition"),
                  (log + b'"condition": "a\\u0000"', "ops[2].condition"),
                  (log + b'"dye": [1, 2, 256]', "ops[2].dye[2]"),
                  (log + b'"modifiers": [{"attribute": "str", "flat": 1e18}]',
                   "ops[2].modifiers[0].flat"),
                  (log + b'"modifiers": [{"attribute": "str"}]', "ops[2].modifiers[0]"),
                  (log + b'"modifiers": ' + b"[" * 100_000 + b"]" * 100_000, "ops[2].modifiers"),
                  (b'"op": "grant", "item": "log"', "ops[2].character is missing"),
                  (b'"op": "explode"', "ops[2].op"),
                  (b"", "ops[2].op is missing"),
                  (b'"op": "transfer", "id": 88, "to": "Ann"', "ops[2].id"),
                  (b'"op": "transfer", "id": "9223372036854775808", "to": "Ann"', "ops[2].id"),
                  (ann + b'"damage", "amount": -5', "ops[2].amount"),
                  (ann + b'"set_base", "attribute": "str", "value": 1e300', "ops[2].value"),
                  (ann + b'"apply_effect", "effect": "bless", "seconds": 0', "ops[2].seconds"),
                  (ann + b'"teleport", "position": [1, 2]', "ops[2].position"),
                  (ann + b'"teleport", "position": [1, 1e12, 0]', "ops[2].position[1]")]
        good = json.dumps(grant("Ann")).encode()
        for fields, named in cases:
            with self.subTest(fields[:120]):
                body = b'{"reason": "r", "ops": [%s, %s, {%s}]}' % (good, good, fields)
                self.assert_names(self.server.submit(body), named)
        self.assertEqual(self.server.ledger(), before)

    def test_a_bad_body_is_named(self):
        many_fields = json.dumps({str(number): 0 for number in range(50_000)}).encode()
        for body, named in [(b"", "reason is missing"), (b"[]", "The body must be an object"),
                            (b"null", "The body"), (GOOD[:-1], "JSON"), (GOOD + b"x", "JSON"),
                            (GOOD + b"\0x", "JSON"), (b"[" * 500_000, "nested"),
                            (many_fields, "too many"), ({"reason": "r", "ops": []}, "ops"),
                            ({"reason": "r", "ops": {}}, "ops"),
                            ({"reason": "r", "ops": [1]}, "ops[0]"),
                            ({"reason": 1, "ops": [grant("Ann")]}, "reason"),
                            ({"reason": "r" * 1025, "ops": [grant("Ann")]}, "reason")]:
            self.assert_names(self.server.submit(body), named)
        for path, methods in contract.DOCUMENT["paths"].items():
            if "post" in methods:
                target = path.format(name="Ann", node="a")
                self.assert_names(self.server.call("POST", target, {"extra": 1},
                                                   {"Idempotency-Key": "k"}), "extra")
        self.assert_names(self.server.post("/v1/characters", {"name": "Bo", "npc": "yes"}), "npc")
        self.assert_names(self.server.post("/v1/bans", {"account": "a", "seconds": 1e30}),
                          "seconds")
        self.assert_names(self.server.post("/v1/bans"), "account")

    def test_a_bad_path_or_parameter_is_named(self):
        for target, named in [("/v1/ledger?limit=0", "limit"), ("/v1/ledger?limit=1001", "limit"),
                              ("/v1/bans?limit=ten", "limit"), ("/v1/ledger?after=-1", "after"),
                              ("/v1/ledger?after=" + "9" * 30, "after"),
                              ("/v1/ledger?limt=1", "limt"),
                              ("/v1/ledger?limit=1&limit=2", "limit"),
                              ("/v1/characters?q=%ff", "q"),
                              ("/v1/items/1.5", "id"), ("/v1/characters/%c3", "UTF-8"),
                              ("/v1/characters/A%2", "%")]:
            self.assert_names(self.server.get(target), named)
        self.assert_names(self.server.post("/v1/content/reload?dry_run=maybe"), "dry_run")
        self.assertEqual(self.server.get("/v1/unknown").refusal, (404, "not_found"))
        wrong_method = self.server.call("PUT", "/v1/bans", b"{}")
        self.assertEqual((wrong_method.status, wrong_method.headers["Allow"]), (405, "GET, POST"))

    def test_a_body_may_be_one_mib_however_it_is_sent(self):
        for size, status in ((MIB, 200), (MIB + 1, 413), (20 * MIB, 413)):
            body = GOOD.ljust(size)
            chunks = (body[at:at + 60_000] for at in range(0, size, 60_000))
            replies = [self.server.submit(body), self.server.submit(chunks),
                       self.server.submit(gzip.compress(body),
                                          headers={"Content-Encoding": "gzip"})]
            self.assertEqual([reply.status for reply in replies], [status] * 3)
        self.assertEqual(units(self.server.sheet("Ann"), "log"), 13)

    def test_a_body_may_be_compressed(self):
        def in_brotli(body):
            """Uncompressed blocks, each after its length, and then an empty last one."""
            blocks = [body[at:at + 65_536] for at in range(0, len(body), 65_536)]
            # The stream's first bit gives the size of its window.
            heads = [((len(block) - 1) << 3 | 1 << 19) << (number == 0)
                     for number, block in enumerate(blocks)]
            return b"".join(head.to_bytes(3, "little") + block
                            for head, block in zip(heads, blocks)) + b"\x03"

        for coding, compress in (("gzip", gzip.compress), ("deflate", zlib.compress),
                                 ("br", in_brotli)):
            headers = {"Content-Encoding": coding}
            self.server.submit(compress(GOOD.ljust(100_000)), headers=headers).must()
            self.assert_names(self.server.submit(b"\xff" * 20, headers=headers), "badly encoded")
        self.assertEqual(units(self.server.sheet("Ann"), "log"), 13)

    def test_headers_may_be_16_kib(self):
        for size, status in ((9000, 200), (16_384, 200), (16_385, 431)):
            head = b"GET /healthz HTTP/1.1\r\nCookie: ".ljust(size - 4, b"c") + b"\r\n\r\n"
            self.assertEqual(reply_on(open_socket(self, self.server.port, head)).status, status)

    def test_a_request_may_come_a_byte_at_a_time(self):
        peer = open_socket(self, self.server.port)
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for chunks in (b"", b"1;a=b\r\n{\r\n1\r\n}\r\n"):
            for byte in (b"GET /healthz HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
                         + chunks + b"0\r\n\r\n"):
                peer.sendall(bytes([byte]))
                time.sleep(0.002)
            reply_on(peer).must()

    def test_a_client_that_asks_is_told_to_send_its_body(self):
        peer = open_socket(self, self.server.port,
                           b"POST /v1/characters/Ann/kick HTTP/1.1\r\nExpect: 100-continue\r\n"
                           b"Content-Length: 2\r\nAuthorization: Bearer %s\r\n\r\n"
                           % self.server.token.encode())
        self.assertEqual(peer.recv(100), b"HTTP/1.1 100 Continue\r\n\r\n")
        peer.sendall(b"{}")
        reply_on(peer).must()

    def test_any_content_type_is_read_as_json(self):
        for media in ("application/x-www-form-urlencoded", "multipart/form-data", "text/plain"):
            self.server.submit(GOOD.ljust(20_000), headers={"Content-Type": media}).must()
        self.server.do(grant("Ann", count=2.0))

    def test_malformed_http_gets_json_too(self):
        token = f"Authorization: Bearer {self.server.token}\r\n"
        for request, status in [("nonsense\r\n", 400), ("GET / HTTP/9\r\n", 400),
                                (f"GET /{'a' * 9000} HTTP/1.1\r\n", 414),
                                ("GET / HTTP/1.1\r\n" + "Padding: x\r\n" * 9000, 431),
                                (f"POST /v1/bans HTTP/1.1\r\n{token}Content-Length: -1\r\n", 400),
                                ("GET / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n", 400),
                                (f"POST /v1/bans HTTP/1.1\r\n{token}"
                                 "Transfer-Encoding: chunked\r\n\r\nzz", 400)]:
            reply = reply_on(open_socket(self, self.server.port, request.encode() + b"\r\n"))
            self.assertEqual((reply.status, set(reply.json)), (status, {"error", "message"}))

    def test_one_connection_carries_many_requests(self):
        peer = open_socket(self, self.server.port)
        for _ in range(8):
            # As `curl -X POST` sends it, with no length.
            peer.sendall(b"POST /v1/characters/Ann/kick HTTP/1.1\r\n"
                         b"Authorization: bearer %s\r\n\r\n" % self.server.token.encode())
            reply_on(peer).must()
        peer.sendall(b"HEAD /healthz HTTP/1.1\r\nConnection: close\r\n\r\n")
        with peer.makefile("rb") as stream:
            self.assertRegex(stream.read(), rb"(?s)^HTTP/1.1 200 .*\r\n\r\n$")


class Port(ServerTest):
    def test_a_busy_port_is_one_line(self):
        address = f"127.0.0.1:{self.serve().port}"
        ran = troupe("serve", "--data", self.folder(), "--listen", "127.0.0.1:0",
                     "--admin", address)
        self.assertEqual((ran.returncode, ran.stdout, ran.stderr.count("\n")), (1, "", 1))
        self.assertIn(f"{address}: Address already in use", ran.stderr)

    def test_sigterm_is_not_held_up_by_idle_or_stalled_connections(self):
        server = self.serve()
        head = f"POST /v1/bans HTTP/1.1\r\nAuthorization: Bearer {server.token}\r\n".encode()
        for sent in (b"", head, head + b"Content-Length: 99\r\n\r\n{",
                     b"GET /openapi.json HTTP/1.1\r\n\r\n" * 500):
            open_socket(self, server.port, sent)
        server.get("/readyz").must()
        began = time.monotonic()
        self.assertEqual(server.stop(), 0)
        self.assertLess(time.monotonic() - began, 5)

    def test_each_wait_has_its_deadline(self):
        server = self.serve()
        server.create("Ann")
        post = raw_transaction(server)
        with closing(sqlite3.connect(server.data / "troupe.db", timeout=60)) as other:
            other.execute("BEGIN IMMEDIATE")
            began = time.monotonic()
            idle, in_head, in_body, unanswered = (open_socket(self, server.port, sent)
                                                  for sent in (b"", post[:20], post[:-1], post))
            self.assertEqual((idle.recv(1), in_head.recv(1)), (b"", b""))
            self.assertTrue(5 <= time.monotonic() - began < 10)
            self.assertEqual(reply_on(in_body).refusal, (400, "bad_request"))
            self.assertGreaterEqual(time.monotonic() - began, 10)
            self.assertEqual(reply_on(unanswered).refusal, (503, "storage_unavailable"))
        eventually(lambda: server.submit(GOOD, "k").status == 200)
        self.assertEqual(units(server.sheet("Ann"), "log"), 11)

    def test_a_request_that_waits_holds_no_thread_and_is_answered_at_a_stop(self):
        server = self.serve()
        server.create("Ann")
        threads = f"/proc/{server.process.popen.pid}/task"
        before = len(os.listdir(threads))
        post = raw_transaction(server)
        with closing(sqlite3.connect(server.data / "troupe.db", timeout=60)) as other:
            other.execute("BEGIN IMMEDIATE")
            waiting = [open_socket(self, server.port, post) for _ in range(50)]
            server.get("/v1/status").must()
            self.assertEqual(len(os.listdir(threads)), before)
            server.stop()
            first, *rest = [reply_on(peer).refusal for peer in waiting]
        self.assertEqual(first, (503, "shutting_down"))
        # One that arrives after the store has given up on the lock is refused without waiting.
        self.assertLessEqual(set(rest), {first, (503, "storage_unavailable")})
        server.start()

    def test_it_is_not_ready_while_it_stops(self):
        server = self.serve()
        server.create("Tom", npc=True)
        with closing(sqlite3.connect(server.data / "troupe.db", timeout=60)) as other:
            # Tom cannot be saved, which draws the stop out.
            other.execute("BEGIN IMMEDIATE")
            server.process.popen.send_signal(signal.SIGTERM)
            eventually(lambda: server.get("/readyz").refusal == (503, "shutting_down"))
            self.assertEqual(server.transact(grant("Tom")).refusal, (503, "shutting_down"))
        server.restart()

    def test_connections_over_the_limit_wait_their_turn(self):
        server = self.serve()
        for _ in range(300):
            open_socket(self, server.port, b"GET /heal")
        server.get("/healthz").must()

    def test_it_answers_with_over_a_thousand_descriptors_in_use(self):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if most < 2048:
            self.skipTest(f"only {most} descriptors are allowed")
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        server = self.serve()
        for _ in range(1100):
            open_socket(self, server.game.partition(":")[2])
        server.join("Ann")
        server.get("/readyz").must()


class Document(ServerTest):
    def test_it_describes_exactly_what_is_served(self):
        server = self.serve()
        self.assertEqual(server.get("/openapi.json").must(), contract.DOCUMENT)
        described = [
            {"method": method.upper(), "path": path,
             "parameters": [parameter["name"]
                            for parameter in map(contract.resolve, operation.get("parameters", []))
                            if parameter["in"] == "query"]}
            for path, methods in contract.DOCUMENT["paths"].items()
            for method, operation in methods.items()]
        self.assertCountEqual(server.get("/v1").must()["routes"], described)

    def test_it_has_every_op(self):
        schemas = contract.DOCUMENT["components"]["schemas"]
        for schema in schemas.values():
            jsonschema.Draft202012Validator.check_schema(schema)
        described = [contract.resolve(op)["properties"]["op"]["const"]
                     for op in schemas["Op"]["oneOf"]]
        message = self.serve().transact({"op": "?"}).json["message"]
        self.assertCountEqual(message.partition("not one of ")[2].rstrip(".").split(", "),
                              described)


if __name__ == "__main__":
    unittest.main()
