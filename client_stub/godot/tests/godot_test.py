"""The packaged addon in a real Godot, against real servers. tools/test-godot runs this."""

import os
import re
import shutil
import socket
import time
import unittest
from pathlib import Path

import awkward_art
import jwt
from programs import BUILD, HERE, ROOT, Project, new_folder, run, serve

DEMO = HERE.parent / "demo"


class GodotTest(unittest.TestCase):
    project: Project
    art: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.project = Project((DEMO / "project.godot").read_text())
        shutil.copytree(DEMO, cls.project.folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("addons", "art", ".godot"))
        shutil.copytree(HERE, cls.project.folder / "tests")
        awkward_art.write(cls.project.folder / "awkward")
        #ART
        cls.project.make_strict()
        cls.project.import_all()

    def suite(self, script: str, expected: str = "^$", window: bool = False,
              **settings: str | Path) -> str:
        """Fails on any error or warning of Godot's but those that match `expected`."""
        output = self.project.godot("--script", f"tests/{script}", window=window, **settings)
        complaints = [line for line in output.splitlines()
                      if re.search("ERROR|WARNING", line) and not re.search(expected, line)]
        if complaints or "all ran" not in output:
            self.fail(output)
        for note in re.findall("^note: (.*)", output, re.M):
            print(note)
        return output

    def test_scripts_are_typed_and_free_of_warnings(self) -> None:
        self.suite("scripts_test.gd")

    def test_an_untyped_script_in_the_addon_would_be_caught(self) -> None:
        planted = self.project.folder / "addons/troupe/planted.gd"
        planted.write_text("var untyped = 1\n")
        self.addCleanup(planted.unlink)
        with self.assertRaisesRegex(AssertionError, "has no static type"):
            self.suite("scripts_test.gd")

    def test_conformance_vectors(self) -> None:
        self.suite("vectors_test.gd", server=serve(self), vectors=ROOT / "tests/vectors")

    def test_transports(self) -> None:
        folder = new_folder()
        key, certificate = folder / "key.pem", folder / "certificate.crt"
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj",
            "/CN=localhost", "-keyout", key, "-out", certificate)
        self.suite("transports_test.gd", expected="TLS handshake error", server=serve(self),
                   secure_server=serve(self, "--tls-cert", certificate, "--tls-key", key),
                   certificate=certificate)

    def test_client(self) -> None:
        secret = new_folder() / "secret"
        secret.write_text(os.urandom(32).hex())

        def token(seconds: int) -> str:
            claims = {"sub": "hal", "exp": int(time.time()) + seconds}
            return jwt.encode(claims, secret.read_text())

        # Bound and never listening, so it refuses, and no other program can have the port.
        deaf = self.enterContext(socket.socket())
        deaf.bind(("127.0.0.1", 0))
        self.suite("client_test.gd", token=token(3600), expired_token=token(-3600),
                   server=serve(self, "--content", larger_pack(), "--jwt-secret-file", secret),
                   deaf_server=f"127.0.0.1:{deaf.getsockname()[1]}")

    def test_puppets_from_an_imported_wardrobe(self) -> None:
        self.suite("puppet_test.gd", expected="has no .*Lost", wardrobe="res://awkward")

    def test_puppets_from_a_wardrobe_on_disk(self) -> None:
        folder = new_folder() / "awkward"
        awkward_art.write(folder)
        self.suite("puppet_test.gd", expected="has no .*Lost", wardrobe=folder)

    def test_a_frame_costs_at_most_twice_what_it_costs_c(self) -> None:
        characters = 200
        program = new_folder() / "frame_cost"
        run("cc", "-O2", "-I", ROOT / "client_stub/c/include", HERE / "frame_cost.c", "-o", program,
            "-L", BUILD / "lib", "-ltroupe", f"-Wl,-rpath,{BUILD / 'lib'}")
        pack = new_folder() / "pack"
        run(BUILD / "bin/troupe", "init", pack)
        village = pack / "zones/village.toml"
        village.write_text(village.read_text().replace("view_radius = 30", "view_radius = 200"))
        server = serve(self, "--content", pack, "--crowd", str(characters))

        def least_cost(output: str) -> float:
            rounds = re.findall(r"^cost (\d+) (\S+)$", output, re.M)
            self.assertGreaterEqual(min(int(count) for count, _ in rounds), characters)
            return min(float(us) * characters / int(count) for count, us in rounds)

        c = least_cost(run(program, server, str(characters)))
        godot = least_cost(self.suite("frame_cost.gd", server=server, characters=str(characters)))
        print(f"{characters} characters: C {c:.0f} us, GDScript {godot:.0f} us ({godot / c:.2f}x)")
        self.assertLessEqual(godot, 2 * c)


def larger_pack() -> Path:
    pack = new_folder() / "pack"
    run(BUILD / "bin/troupe", "init", pack)
    shutil.copy(ROOT / "tests/support/village/keep.toml", pack)
    shutil.copy(HERE / "pack.toml", pack)
    return pack


if __name__ == "__main__":
    unittest.main(verbosity=2)
