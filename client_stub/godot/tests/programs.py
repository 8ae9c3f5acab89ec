"""Real servers on loopback, and Godot projects outside the checkout. All end with the test run."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BUILD = Path(os.environ["BUILD_DIR"])
GODOT = os.environ["GODOT"]
PATIENCE_SECONDS = 300

# Off in a new project. With those that are on, they are errors in a strict one.
TYPING_WARNINGS = ["untyped_declaration", "unsafe_property_access", "unsafe_method_access",
                   "unsafe_cast", "unsafe_call_argument"]


def new_folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="troupe-godot-"))
    unittest.addModuleCleanup(shutil.rmtree, folder)
    return folder


def run(*command: str | Path, env: dict[str, str] | None = None) -> str:
    """Gives all that it printed. It must succeed."""
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              env={**os.environ, **(env or {})}, timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired as late:
        raise AssertionError(f"{command} did not end:\n{(late.stdout or b'').decode()}") from None
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}"
    return done.stdout


def serve_with_admin(test: unittest.TestCase, *flags: str | Path,
                     host: str = "127.0.0.1") -> dict[str, str]:
    """A server that ends with the test. Gives its "server", "admin", "admin_token" and "pid"."""
    data = new_folder()
    server = subprocess.Popen(
        [BUILD / "bin/troupe", "serve", "--data", data, "--listen", f"{host}:0",
         "--admin", "127.0.0.1:0", "--log-level", "error", *flags],
        stdout=subprocess.PIPE, text=True)
    test.enterContext(server)
    test.addCleanup(server.kill)
    printed = ""
    for line in server.stdout or []:
        printed += line
        if found := re.search(r"API on (?P<admin>\S+).*listening on (?P<server>[][\d.:]+)",
                              printed, re.S):
            token = (data / "admin.token").read_text().strip()
            return found.groupdict() | {"admin_token": token, "pid": str(server.pid)}
    raise AssertionError("The server did not start.")


def serve(test: unittest.TestCase, *flags: str | Path) -> str:
    return serve_with_admin(test, *flags)["server"]


def new_database(test: unittest.TestCase) -> str:
    """On a PostgreSQL that ends with the test."""
    postgres = test.enterContext(subprocess.Popen(
        [ROOT / "tests/support/postgres.py"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        text=True))
    for url in postgres.stdout or []:
        return url.strip() + "postgres"
    raise AssertionError("PostgreSQL did not start.")


def serve_node(test: unittest.TestCase, database: str, zone: str, *flags: str | Path,
               host: str = "127.0.0.1") -> dict[str, str]:
    """One of several on a database. It returns once the node runs that zone."""
    server = serve_with_admin(test, "--database", database, "--node", zone, "--zones", zone, *flags,
                              host=host)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with closing(HTTPConnection(server["admin"].removeprefix("http://"), timeout=60)) as http:
            http.request("GET", "/v1/nodes",
                         headers={"Authorization": f"Bearer {server['admin_token']}"})
            nodes = json.load(http.getresponse())["nodes"]
        if any(node["name"] == zone and zone in node["zones"] for node in nodes):
            return server
        time.sleep(0.05)
    raise AssertionError(f"The node never took {zone}.")


def new_pack(*flags: str) -> Path:
    pack = new_folder() / "pack"
    run(BUILD / "bin/troupe", "init", pack, *flags)
    return pack


class Project:
    """A strict project with the addon and the suites, and a home of its own for user://."""

    def __init__(self, settings: str) -> None:
        self.home = new_folder()
        self.folder = self.home / "game"
        self.folder.mkdir()
        (self.folder / "project.godot").write_text(settings)
        run(ROOT / "tools/package-godot", BUILD, self.folder)
        shutil.copytree(HERE, self.folder / "tests")
        self._make_strict()

    def godot(self, *arguments: str | Path, window: bool = False, **settings: str | Path) -> str:
        """Scripts read the settings with setting()."""
        env = {f"TEST_{key.upper()}": str(value) for key, value in settings.items()}
        env |= {f"XDG_{kind}_HOME": str(self.home / kind) for kind in ("DATA", "CONFIG", "CACHE")}
        env["GODOT_SILENCE_ROOT_WARNING"] = "1"
        start = [GODOT, "--headless"]
        if window:
            start = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x900x24",
                     GODOT, "--rendering-driver", "opengl3", "--audio-driver", "Dummy"]
        return run(*start, "--path", self.folder, *arguments, env=env)

    def suite(self, script: str, *arguments: str | Path, expected: str = "^$", window: bool = False,
              **settings: str | Path) -> str:
        """Fails on any error or warning of Godot's but those that match `expected`."""
        output = self.godot("--script", f"res://tests/{script}", *arguments, window=window,
                            **settings)
        complaints = [line for line in output.splitlines()
                      if re.search("ERROR|WARNING", line) and not re.search(expected, line)]
        assert "all ran" in output and not complaints, output
        for note in re.findall("^note: (.*)", output, re.M):
            print(note, flush=True)
        return output

    def import_all(self) -> None:
        """What the editor does on opening the project."""
        output = self.godot("--import")
        assert "ERROR" not in output, output

    def _make_strict(self) -> None:
        output = self.godot("--script", HERE / "list_warnings.gd")
        warnings = re.findall(r"^warning (\w+)$", output, re.M)
        assert warnings, output
        with (self.folder / "project.godot").open("a") as file:
            file.write("\n[debug]\n")
            file.write('gdscript/warnings/directory_rules={"res://addons": 1}\n')
            file.writelines(f"gdscript/warnings/{name}=2\n" for name in warnings + TYPING_WARNINGS)
