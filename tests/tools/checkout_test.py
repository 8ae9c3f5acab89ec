"""A checkout on Windows must give the image's build the same bytes."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
SCRIPT = "tools/install-packages"


class Checkout(unittest.TestCase):
    def test_scripts_get_no_carriage_returns(self):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder)
            (copy / "tools").mkdir()
            for name in (".gitattributes", SCRIPT):
                shutil.copy(PROJECT / name, copy / name)
            git = ["git", "-C", folder, "-c", "core.autocrlf=true"]
            for line in ("init --quiet", "add .", "checkout-index --all --prefix=out/"):
                subprocess.run([*git, *line.split()], check=True)
            self.assertEqual((copy / "out" / SCRIPT).read_bytes(), (PROJECT / SCRIPT).read_bytes())


if __name__ == "__main__":
    unittest.main()
