"""Hosted logins: key sets, new tokens, linking, renewed certificates and proxies."""

import datetime
import json
import os
import resource
import shutil
import signal
import socket
import ssl
import struct
import subprocess
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from players import Game, answer_on, dial, hello, log_in
from programs import PATIENCE, ServerTest, eventually, troupe

PEM = serialization.Encoding.PEM
MAKERS = {"RS256": lambda: rsa.generate_private_key(65537, 2048),
          "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
          "EdDSA": ed25519.Ed25519PrivateKey.generate}
SECRET = "a secret of 16 bytes"


class Key:
    def __init__(self, kid, algorithm="RS256"):
        self.kid, self.algorithm, self.private = kid, algorithm, MAKERS[algorithm]()

    def token(self, account="ann", seconds=600, **claims):
        return jwt.encode({"sub": account, "aud": "game", "exp": time.time() + seconds, **claims},
                          self.private, self.algorithm, {"kid": self.kid})

    def jwk(self, **more):
        public = self.private.public_key()
        fields = json.loads(jwt.get_algorithm_by_name(self.algorithm).to_jwk(public))
        if self.algorithm == "ES256":
            # This version of the library leaves out leading zeros, which RFC 7518 forbids.
            fields.update({axis: jwt.utils.base64url_encode(
                getattr(public.public_numbers(), axis).to_bytes(32, "big")).decode()
                for axis in "xy"})
        return {**fields, "kid": self.kid, **more}

    def certificate(self):
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, self.kid)])
        today = datetime.datetime.now()
        return x509.CertificateBuilder(
            name, name, self.private.public_key(), 1, today, today + datetime.timedelta(1)
        ).sign(self.private, hashes.SHA256()).public_bytes(PEM).decode()

    def pem(self):
        return self.private.private_bytes(PEM, serialization.PrivateFormat.PKCS8,
                                          serialization.NoEncryption()).decode()


def key_set(*keys):
    return json.dumps({"keys": [key.jwk() for key in keys]})


class Provider(ThreadingHTTPServer):
    """`mood` is `well`, `failing`, `babbling` or `hung`."""

    def __init__(self, *keys):
        super().__init__(("127.0.0.1", 0), Answer)
        self.keys, self.mood, self.max_age, self.fetches = keys, "well", 3600, 0
        self.url = f"http://127.0.0.1:{self.server_port}/keys"
        self.over = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.over.set()
        self.shutdown()
        self.server_close()


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, mood = self.server, self.server.mood
        body = key_set(*provider.keys) if mood == "well" else "<h1>Sorry</h1>"
        provider.fetches += 1
        if mood == "hung":
            provider.over.wait(PATIENCE)
            return
        self.send_response(503 if mood == "failing" else 200)
        self.send_header("Cache-Control", f"public, max-age={provider.max_age}, must-revalidate")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class LoginTest(ServerTest):
    def provider(self, *keys):
        provider = Provider(*keys)
        self.addCleanup(provider.close)
        return provider

    def serve_for(self, source, *flags):
        return self.serve("--jwt-jwks", source, "--jwt-audience", "game", *flags)

    def serve_file(self, text, *flags):
        self.file = self.folder() / "keys.json"
        self.file.write_text(text)
        return self.serve_for(self.file, *flags)


class KeySets(LoginTest):
    def test_players_log_in_while_the_provider_rotates_fails_and_hangs(self):
        old, new, newest = Key("old"), Key("new"), Key("newest")
        provider = self.provider(old)
        provider.max_age = 1
        server = self.serve_for(provider.url)
        self.assertEqual(log_in(server, old.token()), "admitted")
        provider.keys = old, new
        self.assertEqual(log_in(server, new.token()), "admitted")

        for mood in "failing", "babbling", "hung":
            provider.mood, before = mood, provider.fetches
            while provider.fetches == before or mood == "hung" and provider.fetches < before + 2:
                started = time.monotonic()
                self.assertEqual(log_in(server, old.token()), "admitted")
                self.assertLess(time.monotonic() - started, 2)
        self.assertEqual(log_in(server, newest.token()), "storage_unavailable")
        server.restart()
        self.assertEqual(log_in(server, new.token()), "admitted")

        game = Game(server, token=newest.token(), name="Ann", create={}, retry_first=True)
        provider.keys, provider.mood = (new, newest), "well"
        game.plays()
        self.assertEqual(log_in(server, old.token()), "unauthorized")
        provider.keys = [newest]
        eventually(lambda: log_in(server, new.token()) == "unauthorized")
        self.assertIn("Cannot fetch the keys", server.log())

    def test_unknown_keys_cause_few_fetches_and_hold_nobody_up(self):
        key, stray = Key("real", "EdDSA"), Key("", "EdDSA")
        provider = self.provider(key)
        server = self.serve_for(provider.url)
        started = time.monotonic()
        strays = []
        for number in range(200):
            stray.kid = f"made-up-{number}"
            strays.append(dial(server.game, hello(stray.token())))
            self.addCleanup(strays[-1].close)
        self.assertEqual(log_in(server, key.token()), "admitted")
        self.assertEqual({answer_on(connection) for connection in strays}, {"unauthorized"})
        self.assertLessEqual(provider.fetches, 2 + (time.monotonic() - started) // 5)

    def test_a_thousand_at_once_make_no_tick_late(self):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
        key = Key("key")
        server = self.serve_for(self.provider(key).url)
        hellos = [hello(key.token(f"player {number}")) for number in range(1000)]
        server.process.popen.send_signal(signal.SIGSTOP)
        try:
            connections = [dial(server.game, first) for first in hellos]
        finally:
            server.process.popen.send_signal(signal.SIGCONT)
        for connection in connections:
            with connection:
                self.assertEqual(answer_on(connection), "admitted")
        metrics = server.metrics()
        if not os.environ.get("TROUPE_TEST_SANITIZED"):
            self.assertEqual(metrics['troupe_tick_cpu_seconds_bucket{le="0.05"}'],
                             metrics["troupe_tick_cpu_seconds_count"])

    def test_each_providers_form_is_read(self):
        keys = [Key(name, name) for name in MAKERS]
        sealing = Key("sealing")
        server = self.serve_file("\ufeff" + json.dumps({"keys": [
            sealing.jwk(use="enc", alg="RSA-OAEP"), {"kty": "oct", "k": "c2VjcmV0"}, 7,
            sealing.jwk(key_ops=["encrypt"]),
            *(key.jwk(use="sig", alg=key.algorithm, key_ops=["verify"]) for key in keys)]},
            indent=1))
        self.assertEqual({log_in(server, key.token()) for key in keys}, {"admitted"})
        for token in sealing.token(), keys[0].token(aud="another game"):
            self.assertEqual(log_in(server, token), "unauthorized")

        firebase = Key("f1")
        server = self.serve_file(json.dumps({"f1": firebase.certificate()}),
                                 "--jwt-account-claim", "uid")
        self.assertEqual(log_in(server, firebase.token()), "unauthorized")
        self.assertEqual(Game(server, token=firebase.token(uid="u-1")).hear(
            "status", status="lobby")["account"], "u-1")

    def test_mistakes_stop_the_start_and_say_why(self):
        file = self.folder() / "keys.json"
        for text, flags, words in [
            (key_set(Key("k")), [], "needs --jwt-audience"),
            ('{"keys": []}', ["--jwt-audience", "a"], "no signing key"),
            ('{"jwks_uri": "x"}', ["--jwt-audience", "a"], "jwks_uri"),
            ("<html>", ["--jwt-audience", "a"], "not a JSON object"),
            (key_set(Key("k")), ["--jwt-audience", "a", "--trusted-proxy", "10.0.0.0/33"], "/33"),
        ]:
            file.write_text(text)
            done = troupe("serve", "--data", file.parent / "data", "--listen", "127.0.0.1:0",
                          "--admin", "127.0.0.1:0", "--jwt-jwks", file, *flags)
            self.assertEqual(done.returncode, 1)
            self.assertIn(words, done.stderr)


class NewTokens(LoginTest):
    def test_a_game_that_can_get_one_comes_back_and_any_other_is_refused(self):
        key = Key("key")
        server = self.serve_file(key_set(key))
        expiry = time.monotonic() + 4
        able, unable = (Game(server, token=key.token(name, 4), name=name, create={},
                             refreshes_token=name == "Ann") for name in ("Ann", "Bob"))
        able.plays()
        unable.plays()
        time.sleep(max(expiry - time.monotonic(), 0) + 0.5)
        server.restart_under_players(signal.SIGTERM)
        unable.hear("status", status="closed", error="unauthorized")
        able.hear("token_expired")
        able.tell("do emote dance")
        able.hear("token_expired")
        able.tell(f"token {key.token('Ann')}")
        self.assertTrue(able.hear("reply")["ok"])

    def test_a_guest_is_linked_in_the_middle_of_play(self):
        key = Key("key")
        server = self.serve_file(key_set(key), "--max-characters", "2")
        server.create("Bob", "Cy", account="full")
        server.post("/v1/bans", {"account": "banned"}).must(201)
        game = Game(server, guest_secret=SECRET, name="Ann", create={})
        guest = game.plays()
        for token, error in [(Key("key").token(), "unauthorized"), (key.token("banned"), "banned"),
                             (key.token("full"), "character_limit"), (key.token("ann"), None)]:
            game.tell(f"link {token}")
            self.assertEqual(game.hear("linked").get("error"), error)
            game.must("emote dance")
            status = game.read("status")
            self.assertEqual((status["account"], status["entity"]),
                             (guest["account"] if error else "ann", guest["entity"]))
        server.get("/v1/accounts/" + guest["account"]).must(404)
        server.restart_under_players()
        self.assertEqual(game.plays()["account"], "ann")


class Reload(LoginTest):
    def test_keys_and_the_certificate_are_read_again_and_bad_ones_change_nothing(self):
        folder = self.folder()
        old, new = Key("old", "ES256"), Key("new", "ES256")

        def install(key):
            (folder / "cert.pem").write_text(key.certificate())
            (folder / "key.pem").write_text(key.pem())

        def offered(key):
            context = ssl.create_default_context()
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            with context.wrap_socket(dial(server.game, b"")) as connection:
                connection.sendall(hello(key.token()))
                certificate = x509.load_der_x509_certificate(connection.getpeercert(True))
                return certificate.subject.rfc4514_string(), answer_on(connection)

        install(old)
        server = self.serve("--tls-cert", folder / "cert.pem", "--tls-key", folder / "key.pem",
                            "--jwt-public-key", folder / "cert.pem")
        player = server.join("Ann", "--insecure", "--server", f"tls://{server.game}")
        with dial(server.game, b"") as check:  # as a balancer checks, ending with a reset
            check.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        eventually(lambda: server.metrics()['troupe_handshakes_failed_total{reason="invalid"}'])
        self.assertNotIn("reset", server.log())
        install(new)
        server.post("/v1/content/reload?dry_run=true").must()
        self.assertEqual(offered(old), ("CN=old", "admitted"))
        server.process.popen.send_signal(signal.SIGHUP)
        eventually(lambda: offered(new) == ("CN=new", "admitted"))
        self.assertEqual(offered(old), ("CN=new", "unauthorized"))
        (folder / "cert.pem").write_text("half a file")
        warnings = server.post("/v1/content/reload").must()["warnings"]
        self.assertEqual(sum("cert.pem" in warning["message"] for warning in warnings), 2)
        self.assertEqual(offered(new), ("CN=new", "admitted"))
        player.must("emote dance")


HAPROXY = """
defaults
  timeout connect 5s
  timeout client 30s
  timeout server 30s
listen version_1
  bind fd@{0}
  server troupe {game} send-proxy source 127.0.0.2
listen version_2
  bind fd@{1}
  server troupe {game} send-proxy-v2 source 127.0.0.2
listen websocket
  mode http
  option forwardfor
  bind fd@{2}
  server troupe {game} source 127.0.0.2
listen admin
  mode http
  bind fd@{3}
  server troupe 127.0.0.1:{admin}
"""
UPGRADE = (b"GET / HTTP/1.1\r\nHost: game\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
           b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAECAwQFBgcICQoLDA0ODw==\r\n")


class Proxies(LoginTest):
    def seen_as(self, server, address, source, head=b"", forwarded=None):
        """The address that the log gives for a login that is refused."""
        before = len(server.log())
        first = hello(secret="short")
        if forwarded is not None:
            head += UPGRADE + (forwarded and f"X-Forwarded-For: {forwarded}\r\n").encode() + b"\r\n"
        with dial(address, head, source) as connection:
            if forwarded is not None:
                self.assertIn(b" 101 ", connection.recv(4096))
                first = bytes([0x82, 0x80 | len(first), 0, 0, 0, 0]) + first
            connection.sendall(first)
            said = eventually(lambda: server.log()[before:].partition("login from ")[2])
        return said.split()[0]

    def test_through_haproxy(self):
        server = self.serve("--trusted-proxy", "127.0.0.2")
        doors = [socket.create_server(("127.0.0.1", 0)) for _ in range(4)]
        numbers = [door.fileno() for door in doors]
        ports = [door.getsockname()[1] for door in doors]
        config = server.home / "haproxy.cfg"
        config.write_text(HAPROXY.format(*numbers, game=server.game, admin=server.port))
        proxy = subprocess.Popen([shutil.which("haproxy") or "/usr/sbin/haproxy", "-db", "-q", "-f",
                                  config], pass_fds=numbers)
        self.addCleanup(proxy.wait)
        self.addCleanup(proxy.kill)
        for door in doors:
            door.close()

        for port in ports[:2]:
            self.assertEqual(self.seen_as(server, f"127.0.0.1:{port}", "127.0.0.7"), "127.0.0.7")
        for port in ports[:3]:
            self.assertEqual(self.seen_as(server, f"127.0.0.1:{port}", "127.0.0.8",
                                          forwarded="203.0.113.9"), "127.0.0.8")
        server.port = ports[3]
        with server.follow("kinds=joined") as events:
            for name, address in [("Ann", f"127.0.0.1:{ports[1]}"),
                                  ("Bob", f"ws://127.0.0.1:{ports[2]}")]:
                server.join(name, "--server", address).must("emote dance")
                self.assertEqual(next(events)["character"], name)

    def test_only_a_trusted_proxy_is_believed_and_limits_go_by_the_client(self):
        server = self.serve("--trusted-proxy", "127.0.0.2/31", "--trusted-proxy", "fd00::/8",
                            "--max-connections-per-address", "1")
        for source, head, forwarded, expected in [
            ("127.0.0.3", b"", None, "127.0.0.3"),
            ("127.0.0.3", b"PROXY UNKNOWN\r\n", None, "127.0.0.3"),
            ("127.0.0.3", b"PROXY TCP6 2001:db8::1 ::1 1 2\r\n", None, "2001:db8::1"),
            ("127.0.0.3", b"", "198.51.100.1, 203.0.113.9:4000, fd00::5", "203.0.113.9"),
            ("127.0.0.3", b"", "<script>", "127.0.0.3"),
            ("127.0.0.3", b"", "100", "127.0.0.3"),
            ("127.0.0.4", b"", "203.0.113.9", "127.0.0.4"),
        ]:
            self.assertEqual(self.seen_as(server, server.game, source, head, forwarded), expected)

        def through(source, client):
            connection = dial(server.game, f"PROXY TCP4 {client} 127.0.0.1 1 2\r\n".encode()
                              + hello(secret=SECRET), source)
            self.addCleanup(connection.close)
            return answer_on(connection)
        self.assertEqual([through("127.0.0.2", "192.0.2.1"), through("127.0.0.2", "192.0.2.2"),
                          through("127.0.0.2", "192.0.2.1"), through("127.0.0.4", "192.0.2.3")],
                         ["admitted", "admitted", "server_full", "bad_request"])
        for head in (b"PROXY TCP4 nowhere\r\n", b"PROXY TCP4 100 7450\r\n"):
            with dial(server.game, head, "127.0.0.2") as connection:
                self.assertEqual(connection.recv(1), b"")
        server.get("/healthz").must()


if __name__ == "__main__":
    unittest.main()
