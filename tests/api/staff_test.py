"""Staff tokens: what each may do, and the record of what each did."""

import re
import unittest

import contract
from programs import ServerTest, eventually, grant

SCOPES = ["read", "moderate", "transact", "content", "admin"]
FOR_ANY_TOKEN = {"/v1", "/v1/me"}


class Scopes(ServerTest):
    def test_every_route_is_held_against_every_scope(self):
        server = self.serve()
        bearers = {scope: server.make_token(f"only-{scope}", scope) for scope in SCOPES}
        routes = [route for route in server.get("/v1").must()["routes"]
                  if route["path"].startswith("/v1")]
        self.assertGreater(len(routes), 30)
        for route in routes:
            method, path = route["method"], route["path"]
            needed = contract.DOCUMENT["paths"][path][method.lower()].get("x-scope")
            self.assertIn(needed, [None] if path in FOR_ANY_TOKEN else SCOPES, path)
            self.assertTrue(method == "GET" or needed not in (None, "read"), path)
            # No route has this parameter, so a token that gets past its scope does nothing.
            target = re.sub(r"\{\w+\}", "1", path) + "?nonsense=1"
            stranger = server.call(method, target, headers={"Authorization": "Bearer x"})
            self.assertEqual(stranger.refusal, (401, "unauthorized"))
            for scope, bearer in bearers.items():
                with self.subTest(f"{scope}: {method} {path}"):
                    self.assertEqual(
                        server.call(method, target, headers=bearer).refusal,
                        (400, "bad_request") if needed in (None, scope) else (403, "forbidden"))

    def test_moving_a_character_needs_admin_too(self):
        server = self.serve()
        server.create("Ann")
        moderator = server.make_token("mod", "moderate")
        self.assertIn("admin", server.call("PATCH", "/v1/characters/Ann", {"account": "mine"},
                                           moderator).must(403)["message"])
        server.call("PATCH", "/v1/characters/Ann", {"name": "Anna"}, moderator).must()


class Tokens(ServerTest):
    def test_one_is_shown_once_stored_hashed_and_ended_at_once(self):
        server = self.serve()
        wanted = {"name": "sam@studio", "scopes": ["moderate", "read", "read"]}
        key = {"Idempotency-Key": "k"}
        made = server.call("POST", "/v1/tokens", wanted, key).must(201)
        secret = made.pop("token")
        bearer = {"Authorization": f"Bearer {secret}"}
        server.restart()
        self.assertEqual(server.call("POST", "/v1/tokens", wanted, key).must(201), made)
        self.assertEqual(server.get("/v1/tokens").must(), {"tokens": [made]})
        self.assertEqual(server.call("GET", "/v1/me", headers=bearer).must(),
                         {"name": "sam@studio", "scopes": ["read", "moderate"]})
        for file in [*server.data.iterdir(), server.home / "server.log"]:
            self.assertNotIn(secret.encode(), file.read_bytes())

        server.call("DELETE", "/v1/tokens/sam@studio").must()
        for _ in range(2):
            server.call("GET", "/v1/me", headers=bearer).must(401)
            server.restart()
        server.call("DELETE", "/v1/tokens/sam@studio").must(404)
        self.assertEqual(server.get("/v1/me").must(), {"name": "api", "scopes": SCOPES})

    def test_bad_ones_are_refused(self):
        server = self.serve()
        server.make_token("sam", "read")
        for name in ["sam", "SAM", "api", "server"]:
            self.assertEqual(server.post("/v1/tokens", {"name": name, "scopes": ["read"]}).refusal,
                             (422, "name_taken"))
        for body, field in [({"name": "a b", "scopes": ["read"]}, "name"),
                            ({"name": "..", "scopes": ["read"]}, "name"),
                            ({"name": "a", "scopes": []}, "scopes"),
                            ({"name": "a", "scopes": ["root"]}, "scopes[0]")]:
            self.assertIn(field, server.post("/v1/tokens", body).must(400)["message"])
        server.call("DELETE", "/v1/tokens/api").must(422)

    def test_its_name_is_on_all_that_it_does(self):
        server = self.serve()
        ann = server.join("Ann")
        sam = server.make_token("sam", *SCOPES)
        for method, target, body in [
            ("POST", "/v1/announcements", {"text": "<b>Back in 5</b>"}),
            ("POST", "/v1/characters", {"name": "Zed", "npc": True}),
            ("POST", "/v1/characters/Zed/commands", {"line": "emote dance"}),
            ("POST", "/v1/content/reload", None),
        ]:
            self.assertLess(server.call(method, target, body, sam).status, 300)
        eventually(lambda: ann.must("wait 1") and ann.notices)
        self.assertEqual(ann.notices, [{"kind": "announcement", "message": "<b>Back in 5</b>"}])
        server.submit({"reason": "gift", "ops": [grant("Ann")]}, headers=sam).must()
        server.submit({"reason": "stuck", "ops": [{"op": "teleport", "character": "Ann",
                                                   "zone": "village"}]}, headers=sam).must()
        server.call("POST", "/v1/characters/Ann/kick", None, sam).must()
        server.call("POST", "/v1/bans", {"account": "eve"}, sam).must(201)
        server.call("DELETE", "/v1/bans/eve", None, sam).must()
        server.call("POST", "/v1/content/reload?dry_run=true", None, sam).must()

        page = server.get("/v1/actions?actor=sam&limit=5").must()
        rest = server.get(f"/v1/actions?actor=sam&after={page['next']}").must()
        self.assertEqual([action["reason"] for action in page["actions"] + rest["actions"]],
                         ["unban", "ban", "kick", "stuck", "gift", "reload", "command", "create",
                          "announce"])
        self.assertIsNone(rest["next"])
        everyone = server.get("/v1/actions").must()["actions"]
        self.assertEqual([action["actor"] for action in everyone], ["sam"] * 9 + ["api"])
        self.assertEqual({entry["actor"] for action in everyone[:9] for entry in action["entries"]},
                         {"sam"})

    def test_every_route_that_changes_something_takes_a_key(self):
        server = self.serve()
        for path, methods in contract.DOCUMENT["paths"].items():
            for method, operation in methods.items():
                names = [contract.resolve(it)["name"] for it in operation.get("parameters", [])]
                self.assertEqual("Idempotency-Key" in names, method != "get", path)
        replies = [server.call("POST", "/v1/content/reload", None, {"Idempotency-Key": "k"})
                   for _ in range(2)]
        self.assertEqual(replies[1].must(), replies[0].must())
        self.assertEqual(replies[1].headers["Idempotent-Replayed"], "true")
        self.assertEqual(len(server.ledger(kinds="staff")), 1)


if __name__ == "__main__":
    unittest.main()
