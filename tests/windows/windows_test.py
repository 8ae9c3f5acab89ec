"""troupe.dll under Wine, against a real server. tests/windows/run builds it."""

import json
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/api"))

from programs import ServerTest  # noqa: E402

BIN = ROOT / "build/windows/bin"


class Windows(ServerTest):
    def wine(self, program: str, *arguments: str, lines: str = "") -> str:
        """Gives what it printed. It must succeed."""
        wine = {**os.environ, "WINEPREFIX": str(ROOT / "build/windows/wine"), "WINEDEBUG": "-all",
                "WINEDLLOVERRIDES": "mscoree,mshtml="}
        self.addCleanup(subprocess.run, ["wineserver", "--kill"], env=wine)
        done = subprocess.run(["wine", BIN / program, *arguments], input=lines,
                              capture_output=True, text=True, timeout=600, env=wine)
        self.assertEqual(done.returncode, 0, done.stderr + done.stdout)
        return done.stdout

    def test_its_cipher_gives_the_known_answers(self):
        self.assertEqual(self.wine("cross_cipher.exe"), "")

    def test_a_c_program_plays_in_a_crowd_and_agrees_with_the_vectors(self):
        vectors = [vector for file in sorted((ROOT / "tests/vectors").glob("*.json"))
                   for vector in json.loads(file.read_text())]
        lines = "".join(json.dumps({"state": it["state"], "tick": it["tick"]}) + "\n"
                        for it in vectors)
        server = self.serve("--crowd", "30")
        printed = self.wine("player.exe", server.game.rpartition(":")[2], lines=lines)
        looks = [json.loads(line) for line in printed.splitlines()]
        self.assertTrue(vectors)
        for vector, look in zip(vectors, looks, strict=True):
            for part in "appearance", "activity":
                self.assertEqual(look[part], vector[part], vector["about"])

    def test_it_exports_the_header_and_needs_only_windows(self):
        dump = subprocess.run(["x86_64-w64-mingw32-objdump", "-p", BIN / "troupe.dll"], check=True,
                              capture_output=True, text=True).stdout
        header = (ROOT / "client_stub/c/include/troupe/troupe.h").read_text()
        declared = set(re.findall(r"^TROUPE_API [^(]*?(\w+)\(", header, re.M))
        exported = set(re.findall(r"^\t\[ *\d+\] (\w+)$", dump, re.M))
        self.assertEqual(declared ^ exported, {"troupe_client_connect", "troupe_client_service"})
        self.assertEqual(set(re.findall(r"DLL Name: (\S+)", dump)),
                         {"KERNEL32.dll", "bcrypt.dll", "msvcrt.dll"})


if __name__ == "__main__":
    unittest.main()
