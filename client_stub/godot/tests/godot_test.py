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
from programs import (BUILD, HERE, ROOT, Project, new_database, new_folder, new_pack, run, serve,
                      serve_node, serve_with_admin)

DEMO = HERE.parent / "demo"
VECTORS = ROOT / "tests/vectors"
MAKE_ART = ROOT / "tools/make-art"
EXPORT_PRESET = """[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""

[preset.0.options]
"""


class GodotTest(unittest.TestCase):
    project: Project
    art: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.project = Project((DEMO / "project.godot").read_text())
        shutil.copytree(DEMO, cls.project.folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("project.godot", "addons", "art", ".godot"))
        awkward_art.write(cls.project.folder / "awkward")
        cls.art = new_folder() / "art"
        run(MAKE_ART, cls.art)
        shutil.copytree(cls.art, cls.project.folder / "art")
        cls.project.import_all()

    def test_scripts_are_typed_and_free_of_warnings(self) -> None:
        self.project.suite("scripts_test.gd")

    def test_an_untyped_script_in_the_addon_would_be_caught(self) -> None:
        planted = self.project.folder / "addons/troupe/planted.gd"
        planted.write_text("var untyped = 1\n")
        self.addCleanup(planted.unlink)
        with self.assertRaisesRegex(AssertionError, "has no static type"):
            self.project.suite("scripts_test.gd")

    def test_conformance_vectors(self) -> None:
        self.project.suite("vectors_test.gd", server=serve(self), vectors=VECTORS)

    def test_transports(self) -> None:
        folder = new_folder()
        key, certificate = folder / "key.pem", folder / "certificate.crt"
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj",
            "/CN=localhost", "-keyout", key, "-out", certificate)
        self.project.suite("transports_test.gd", expected="TLS handshake error", server=serve(self),
                           secure_server=serve(self, "--tls-cert", certificate, "--tls-key", key),
                           certificate=certificate)

    def test_datagrams(self) -> None:
        self.project.suite("datagrams_test.gd", server=serve(self))

    def test_cluster_over_tls(self) -> None:
        folder = new_folder()

        def tls_flags(zone: str, names: str) -> list[str | Path]:
            key, certificate = folder / f"{zone}.key", folder / f"{zone}.crt"
            run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj",
                f"/CN={zone}", "-addext", f"subjectAltName={names}", "-keyout", key,
                "-out", certificate)
            with (folder / "trusted.crt").open("a") as trusted:
                trusted.write(certificate.read_text())
            return ["--tls-cert", certificate, "--tls-key", key]

        database = new_database(self)
        # The village has no certificate for the name that the game dials.
        village = serve_node(self, database, "village", *tls_flags("village", "IP:127.0.0.1"))
        arena = serve_node(self, database, "arena",
                           *tls_flags("arena", "IP:127.0.0.1,DNS:localhost"))
        self.play_cluster("tls://" + arena["server"].replace("127.0.0.1", "localhost"), village,
                          arena, folder / "trusted.crt")

    def test_cluster_over_websocket_and_ipv6(self) -> None:
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("This host has no IPv6.")
        database = new_database(self)
        village = serve_node(self, database, "village", host="[::1]")
        arena = serve_node(self, database, "arena")
        self.play_cluster(f"ws://{arena['server']}/play", village, arena)

    def play_cluster(self, address: str, village: dict[str, str], arena: dict[str, str],
                     trusted: str | Path = "") -> None:
        self.project.suite("cluster_test.gd", server=address, trusted=trusted,
                           village=village["server"], arena=arena["server"], arena_pid=arena["pid"],
                           admin=village["admin"], admin_token=village["admin_token"])

    def test_client(self) -> None:
        secret = new_folder() / "secret"
        secret.write_text(os.urandom(32).hex())

        def token(seconds: int) -> str:
            claims = {"sub": "hal", "exp": int(time.time()) + seconds}
            return jwt.encode(claims, secret.read_text())

        # Bound and never listening, so it refuses, and no other program can have the port.
        deaf = self.enterContext(socket.socket())
        deaf.bind(("127.0.0.1", 0))
        pack = new_pack()
        shutil.copy(ROOT / "tests/support/village/keep.toml", pack)
        self.project.suite("client_test.gd", token=token(3600), expired_token=token(-3600),
                           server=serve(self, "--content", pack, "--jwt-secret-file", secret),
                           deaf_server=f"127.0.0.1:{deaf.getsockname()[1]}")

    def test_puppets_from_an_imported_wardrobe(self) -> None:
        self.project.suite("puppet_test.gd", expected="has no .*Lost", wardrobe="res://awkward")

    def test_puppets_from_a_wardrobe_on_disk(self) -> None:
        folder = new_folder() / "awkward"
        awkward_art.write(folder)
        self.project.suite("puppet_test.gd", expected="has no .*Lost", wardrobe=folder)

    def test_stage(self) -> None:
        for wardrobe in ("res://art", str(self.art)):
            self.project.suite("stage_test.gd", server=serve(self), wardrobe=wardrobe,
                               vectors=VECTORS)

    def test_saltmarsh(self) -> None:
        server = serve_with_admin(self, "--content", new_pack("--example", "saltmarsh"))
        self.project.suite("saltmarsh_test.gd", server=server["server"], admin=server["admin"],
                           admin_token=server["admin_token"])

    def test_demo(self) -> None:
        self.play_demo("generated", "res://art")

    @unittest.skipUnless("TROUPE_SAMPLE_MODELS" in os.environ, "TROUPE_SAMPLE_MODELS is not set")
    def test_demo_with_quaternius(self) -> None:
        art = new_folder() / "art"
        run(MAKE_ART, art, "--quaternius", os.environ["TROUPE_SAMPLE_MODELS"])
        self.assertNotEqual((art / "human_male.glb").stat().st_size,
                            (self.art / "human_male.glb").stat().st_size)
        self.play_demo("quaternius", art)

    def play_demo(self, name: str, wardrobe: str | Path) -> None:
        pictures = Path(os.environ.get("SCREENSHOTS") or new_folder()).resolve()
        pictures.mkdir(parents=True, exist_ok=True)
        server = serve(self)
        self.project.suite("demo_test.gd", "--resolution", "1280x720", "--", f"--server={server}",
                           "--name=Visitor", window=True, expected="V-Sync", server=server,
                           wardrobe=wardrobe, picture=pictures / f"godot-{name}.png")

    def test_the_script_in_the_manual(self) -> None:
        script = (ROOT / "docs/godot.md").read_text().split("```gdscript\n")[1].split("```")[0]
        self.assertLessEqual(len(script.splitlines()), 30)
        self.assertEqual(script.count("127.0.0.1:7450"), 1)
        game = Project("")
        (game.folder / "main.gd").write_text(script.replace("127.0.0.1:7450", serve(self)))
        shutil.copytree(self.art, game.folder / "art")
        game.import_all()
        game.suite("guide_test.gd")

        # An export has only the imported art, and none of the files that were imported.
        (game.folder / "export_presets.cfg").write_text(EXPORT_PRESET)
        exported = new_folder()
        game.godot("--export-pack", "Linux", exported / "game.pck")
        shutil.copytree(game.folder / "addons/troupe/bin", exported / "addons/troupe/bin")
        game.folder = exported
        game.suite("guide_test.gd", "--main-pack", exported / "game.pck")

    def test_windows_libraries_are_packaged_if_they_are_built(self) -> None:
        addon = self.project.folder / "addons/troupe"
        named = set(re.findall(r'"bin/(\S+?)"', (addon / "troupe.gdextension").read_text()))
        if not (BUILD / "windows/bin/troupe.dll").exists():
            named = {name for name in named if not name.endswith(".dll")}
        self.assertEqual({file.name for file in (addon / "bin").iterdir()}, named)

    def test_a_frame_costs_at_most_twice_what_it_costs_c(self) -> None:
        characters = 200
        program = new_folder() / "frame_cost"
        run("cc", "-O2", "-I", ROOT / "client_stub/c/include", HERE / "frame_cost.c", "-o", program,
            "-L", BUILD / "lib", "-ltroupe", f"-Wl,-rpath,{BUILD / 'lib'}")
        pack = new_pack()
        village = pack / "zones/village.toml"
        village.write_text(village.read_text().replace("view_radius = 30", "view_radius = 200"))
        server = serve(self, "--content", pack, "--crowd", str(characters))

        def least_cost(output: str) -> float:
            rounds = re.findall(r"^cost (\d+) (\S+)$", output, re.M)
            self.assertGreaterEqual(min(int(count) for count, _ in rounds), characters)
            return min(float(us) * characters / int(count) for count, us in rounds)

        c = least_cost(run(program, server, str(characters)))
        godot = least_cost(
            self.project.suite("frame_cost.gd", server=server, characters=str(characters)))
        print(f"{characters} characters: C {c:.0f} us, GDScript {godot:.0f} us ({godot / c:.2f}x)")
        self.assertLessEqual(godot, 2 * c)


if __name__ == "__main__":
    unittest.main(verbosity=2)
