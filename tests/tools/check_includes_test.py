import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "tools" / "check_includes.py"


def check(path, include):
    with tempfile.TemporaryDirectory() as root:
        file = Path(root) / path
        file.parent.mkdir(parents=True)
        file.write_text(f"#include {include}\n")
        return subprocess.run([sys.executable, CHECK, root], capture_output=True, text=True)


class IncludeCheck(unittest.TestCase):
    def test_allows_a_module_several_steps_below(self):
        self.assertEqual(check("shared/replica/a.h", '"shared/core/ids.h"').returncode, 0)

    def test_refuses_what_goes_against_the_layers(self):
        for path, include, words in [
            ("client_stub/cli/a.cpp", '"server/world/world.h"', "may not include"),
            ("shared/derive/a.cpp", '"shared/sheet/sheet.h"', "may not include"),
            ("server/engine/a.cpp", '"proto/messages_generated.h"', "generated code"),
            ("shared/sheet/a.cpp", "<chrono>", "is pure"),
            ("server/novel/a.cpp", "<vector>", "not listed"),
        ]:
            with self.subTest(path):
                run = check(path, include)
                self.assertEqual(run.returncode, 1)
                self.assertIn(words, run.stdout)


unittest.main()
