"""A pack that uses every kind of rule, and what the tests of rules share."""

import itertools
import shutil

from contract import ROOT
from programs import ServerTest, items, troupe

KEEP = ROOT / "tests/support/village/keep.toml"
MOST = 2**53 - 1
MALFORMED = (400, "bad_request")
NAMES = ("".join(letters) for letters in itertools.product("BCDFG", "aeiou", "lmnr"))


def op(kind, character=None, **fields):
    return {"op": kind, **({"character": character} if character else {}), **fields}


def pay(payer, payee, amount, currency="gold"):
    sides = {side: name for side, name in (("from", payer), ("to", payee)) if name}
    return op("pay", currency=currency, amount=amount, **sides)


def holdings(chests):
    return {chest["key"]: [(item["key"], item["count"]) for item in chest["items"]]
            for chest in chests}


def write_pack(pack):
    assert troupe("init", pack).returncode == 0
    shutil.copy(KEEP, pack)
    (pack / "yard.toml").write_text(
        "[zone.yard]\nbounds = { from = [-9, -9], to = [9, 9] }\nmax_ground_items = 3\n")
    return pack


class RulesTest(ServerTest):
    def knight(self, template="knight", **fields):
        name = next(NAMES)
        self.server.create(name, template=template, **fields)
        return name

    def player(self, template="knight", *flags):
        name = next(NAMES)
        return name, self.server.join(name, "--template", template, *flags)

    def item(self, name, key):
        return items(self.server.sheet(name), key)[0]

    def feed(self, query="&kinds=all", after="0", limit=1000):
        """The entries, and the cursor after them."""
        entries, page = [], {"more": True, "next": after}
        while page["more"]:
            page = self.server.get(f"/v1/ledger?after={page['next']}&limit={limit}{query}").must()
            self.assertLessEqual(len(page["entries"]), limit)
            entries += page["entries"]
        return entries, page["next"]

    def refuses(self, error, *ops):
        """Each op by itself. An error that is only a code comes from a rule."""
        for each in ops:
            with self.subTest(op=each):
                reply = self.server.transact(each)
                self.assertEqual(reply.refusal, (422, error) if isinstance(error, str) else error,
                                 reply.text)
                self.assertRegex(reply.json["message"], r"^ops\[0\]")

    def stored(self):
        return self.server.get("/v1/zones/keep/stored").must()
