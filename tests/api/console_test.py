"""The console's files, and the routes that it reads."""

import unittest

from programs import ServerTest


class Console(ServerTest):
    def setUp(self):
        self.server = self.serve()

    def get(self, target):
        return self.server.get(target).must()

    def pages(self, target, field):
        page = self.get(target)
        found = page[field]
        while page["next"] is not None:
            page = self.get(f"{target}&after={page['next']}")
            found += page[field]
        return found

    def test_its_files_need_no_token_and_allow_no_other_origin(self):
        for target in ("/", "/console/main.js", "/console/main.css", "/console/icon.svg"):
            reply = self.server.call("GET", target, headers={"Authorization": None})
            self.assertEqual(reply.status, 200)
            self.assertIn("default-src 'none'", reply.headers["Content-Security-Policy"])
            self.assertEqual(reply.headers["X-Content-Type-Options"], "nosniff")

    def test_status_counts_players_ticks_and_bytes(self):
        before = self.get("/v1/status")
        self.server.join("Ann").must("wait 2")
        after = self.get("/v1/status")
        self.assertEqual((before["players"], after["players"]), (0, 1))
        self.assertEqual(after["characters"], before["characters"] + 1)
        for total, value in after["totals"].items():
            self.assertGreater(value, before["totals"][total], total)

    def test_details_explain_formulas_and_caps_if_asked(self):
        name = self.get("/v1/zones/village")["characters"][0]["name"]
        attributes = self.get(f"/v1/characters/{name}/details?explain=true")["attributes"]
        by_key = {attribute["key"]: attribute for attribute in attributes}
        self.assertEqual([by_key["str"][cap] for cap in ("max_base", "max_effective", "capped")],
                         [125, 150, False])
        derived = next(it for it in attributes if it.get("inputs"))
        self.assertIn(derived["inputs"][0]["key"], derived["formula"])
        self.assertEqual(derived["inputs"][0]["effective"],
                         by_key[derived["inputs"][0]["key"]]["effective"])

    def test_content_is_paged(self):
        whole = self.get("/v1/content?limit=1000")
        self.assertEqual(self.pages("/v1/content?limit=7", "items"), whole["items"])
        self.assertIn({"key": "bless", "name": "Bless", "seconds": 60}, whole["effects"])
        self.assertEqual(whole["hash"], self.get("/v1/status")["content"])

    def test_a_zone_shows_what_its_players_derive(self):
        [village] = [zone for zone in self.get("/v1/zones")["zones"] if zone["default"]]
        self.assertIn({"from": [18, 18], "to": [32, 30], "terrain": "water"}, village["areas"])
        self.assertIn({"key": "bench_1", "kind": "seat", "position": [4, 0, 3]},
                      village["fixtures"])
        ann = self.server.join("Ann")
        for line in ("drop log 3", "goto bench_1", "sit bench_1"):
            ann.must(line)
        scene = self.get("/v1/zones/village")
        shown, look = scene["characters"][-1], ann.look(f"at {scene['tick']}")
        self.assertEqual((shown["name"], shown["kind"], shown["seat"]),
                         ("Ann", "player", "bench_1"))
        self.assertEqual((shown["position"], shown["facing"], shown["activity"]),
                         (look["state"]["position"], "north", look["activity"]["state"]))
        self.assertIn(("log", 3), [(thing["key"], thing["count"]) for thing in scene["things"]])
        paged = self.pages("/v1/zones/village?limit=4", "characters")
        self.assertEqual([each["name"] for each in paged],
                         [each["name"] for each in scene["characters"]])
        self.assertEqual(len(paged), scene["totals"]["characters"])
        self.assertEqual(self.server.get("/v1/zones/moon").refusal, (404, "not_found"))
        self.assertEqual(self.server.get("/v1/zones/village?after=x").refusal, (400, "bad_request"))

    def test_details_hold_the_paperdoll_loads_and_origins(self):
        ann = self.server.join("Ann")
        ann.must("cast bless")
        details = self.get("/v1/characters/Ann/details")
        self.assertEqual(details["paperdoll"], ann.must("paperdoll")["paperdoll"])
        [backpack] = details["worn_containers"]
        [bag] = [item["container"] for item in backpack["container"]["contents"]
                 if item["key"] == "bag"]
        self.assertEqual((bag["items"], bag["weight"], bag["max_items"]), (3, 45.1, 125))
        [strength] = [each for each in details["attributes"] if each["key"] == "str"]
        self.assertCountEqual([(each["origin"], each["name"], each["flat"])
                               for each in strength["modifiers"]],
                              [("instance", "Gold ring", 5), ("effect", "Bless", 10)])
        self.assertEqual(self.server.get("/v1/characters/Zed/details").refusal, (404, "not_found"))

    def test_losses_are_what_left_newest_first(self):
        ann = self.server.join("Ann")
        ann.must("equip robe")
        ann.must("drop longsword")
        self.server.do({"op": "take", "character": "Ann", "item": "log", "count": 4})
        self.server.do({"op": "take", "character": "Ann", "item": "torch"})
        losses = self.pages("/v1/characters/Ann/losses?limit=2", "entries")
        self.assertEqual([(entry["key"], entry["change"]) for entry in losses],
                         [("torch", "destroyed"), ("log", "changed"), ("longsword", "moved")])
        self.assertEqual(self.server.get("/v1/characters/Zed/losses").refusal, (404, "not_found"))


if __name__ == "__main__":
    unittest.main()
