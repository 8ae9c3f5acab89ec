"""Runs the content docs, and `troupe init` and `check`, as a reader would.

Usage: guide_test.py PATH_TO_TROUPE
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
PROGRAMS = Path(sys.argv.pop(1)).resolve().parent


def code_blocks(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```$", text, re.M | re.S)


class GuideTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def shell(self, script, status=0):
        done = subprocess.run(
            ["sh", "-ec", script],
            cwd=self.folder,
            env={**os.environ, "PATH": f"{PROGRAMS}:{os.environ['PATH']}"},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        self.assertEqual(done.returncode, status, script + done.stderr)
        return done.stderr + done.stdout

    def test_first_pack_prints_what_it_shows(self):
        self.follow("first-pack.md")

    def test_first_quest_prints_what_it_shows(self):
        self.follow("first-quest.md")

    def follow(self, page):
        shown = 0
        for language, block in code_blocks(page):
            if language == "sh":
                output = self.shell(block)
            elif language == "text":
                for line in block.splitlines():
                    self.assertIn(line, output)
                    shown += 1
        self.assertGreater(shown, 0)

    def test_the_smallest_pack_is_valid(self):
        smallest = code_blocks("content.md")[0][1]
        (self.folder / "pack.toml").write_text(smallest)
        self.assertIn("valid: 1 body", self.shell("troupe check ."))

    def test_init_writes_the_built_in_pack(self):
        self.shell("troupe init 'my pack'")
        report = json.loads(self.shell("troupe check 'my pack' --json"))
        self.assertTrue(report["ok"])
        self.assertEqual(report["errors"], [])
        self.assertEqual(report["bodies"]["colonist"], {"looks": 243})
        self.assertEqual(self.shell("troupe check").split()[-1], report["hash"])

    def test_init_never_overwrites(self):
        mine = self.folder / "verbs.toml"
        mine.write_text("# mine")
        self.assertIn("verbs.toml", self.shell("troupe init .", status=1))
        self.assertEqual(list(self.folder.iterdir()), [mine])
        self.assertEqual(mine.read_text(), "# mine")

    def test_check_gives_errors_as_json(self):
        self.shell("troupe init .")
        (self.folder / "items/bad.toml").write_text("[item.a]\nweight = -1\n")
        report = json.loads(self.shell("troupe check . --json", status=1))
        self.assertFalse(report["ok"])
        places = [(error["file"], error["line"]) for error in report["errors"]]
        self.assertEqual(places, [("items/bad.toml", 2)])


if __name__ == "__main__":
    unittest.main()
