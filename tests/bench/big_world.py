"""What one request costs the tick, in a world that is large in every way."""

import json
import re
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from rig import (LOAD_CORE, PATIENCE_S, Failure, Rig, Run, await_measuring, output_of,
                 resident_kib, serving, started)

DEFINITIONS, SHEET_ITEMS, PILES = 50_000, 10_000, 4_992
EXTRA = "[item.pebble]\nweight = {}\n[item.chip]\nweight = 0\nmax_stack = 60000\n"
SOAK_MINUTES = 30
# Thirty-two commands are the most that one line holds.
LITTER = "; ".join(["drop chip 1"] * 32)


@dataclass
class Backend:
    address: str
    token: str

    def call(self, path: str, body: object = None) -> str:
        request = Request(f"http://{self.address}{path}",
                          None if body is None else json.dumps(body).encode(),
                          {"Authorization": f"Bearer {self.token}",
                           "Idempotency-Key": uuid.uuid4().hex})
        try:
            with urlopen(request, timeout=PATIENCE_S) as response:
                return str(response.read().decode())
        except HTTPError as error:
            raise Failure(f"{path} gave {error.read().decode()}") from None

    def transact(self, *ops: object) -> str:
        return self.call("/v1/transactions", {"reason": "bench", "ops": ops})

    def command(self, line: str) -> str:
        return self.call("/v1/characters/Npc/commands", {"line": line})

    def ticks_within(self) -> dict[float, int]:
        """How many ticks have taken at most each number of seconds of CPU."""
        rows = re.findall(r'tick_cpu_seconds_bucket\{le="(.*)"\} (\d+)', self.call("/metrics"))
        return {float(bound): int(count) for bound, count in rows}

    def worst_tick_ms(self, act: Callable[[], object]) -> float:
        before = self.ticks_within()
        act()
        time.sleep(1)
        during = {bound: count - before[bound] for bound, count in self.ticks_within().items()}
        return 1000 * min(bound for bound, count in during.items() if count == max(during.values()))


@contextmanager
def served(rig: Rig, folder: Path, limit_s: float) -> Iterator[tuple[int, str, Backend]]:
    command = [*rig.serve_command(folder / "data"), "--content", folder / "pack"]
    with serving(command, limit_s) as server:
        token = (folder / "data/admin.token").read_text().strip()
        yield server.pid, server.address, Backend(server.admin, token)


def grant(character: str, item: str, count: int) -> object:
    return {"op": "grant", "character": character, "item": item, "count": count}


def write_big_pack(rig: Rig, pack: Path) -> None:
    output_of([rig.build / "bin/troupe", "init", pack])
    goods = pack / "items/goods.toml"
    goods.write_text(goods.read_text().replace("max_items = 125", "max_items = 60000"))
    (pack / "extra.toml").write_text(EXTRA.format(0))
    (pack / "many.toml").write_text("".join(
        f'[item.thing_{number}]\nname = "Thing {number}"\nweight = 1\nslot = "ring"\n'
        f'modifiers = [{{ attribute = "dex", flat = 1 }}]\n' for number in range(DEFINITIONS)))


def big(rig: Rig, _: int) -> Iterator[tuple[str, Run]]:
    """the dearest tick that each request causes, with a large sheet, pack and ground"""
    for viewers in (10, 200):
        for name, worst_ms in worst_ticks(rig, viewers):
            yield f"{name}, {viewers} watching", {"worst_tick_ms": worst_ms}


def worst_ticks(rig: Rig, viewers: int) -> Iterator[tuple[str, float]]:
    with rig.scratch() as folder:
        write_big_pack(rig, folder / "pack")
        with served(rig, folder, 2 * PATIENCE_S) as (_pid, address, backend):
            backend.call("/v1/characters", {"name": "Npc", "template": "plaza", "npc": True})
            backend.transact(grant("Npc", "chip", PILES + 100))
            for _line in range(PILES // 32):
                backend.command(LITTER)
            client = [rig.build / "bin/troupe-client", "--server", address, "--json",
                      "--character", "Hoarder", "--template", "plaza", "--identity", folder / "id"]

            def play(line: str) -> None:
                done = subprocess.run([*map(str, client)], input=line, capture_output=True,
                                      text=True, timeout=PATIENCE_S)
                if done.returncode != 0 or '"ok":false' in done.stdout:
                    raise Failure(f"{line} gave {done.stdout[-300:]}{done.stderr}")

            def reload(weight: float) -> None:
                (folder / "pack/extra.toml").write_text(EXTRA.format(weight))
                backend.call("/v1/content/reload", {})

            play("wait 1")
            thousands = SHEET_ITEMS // 1000
            backend.transact(*[grant("Npc", "pebble", 1000)] * thousands)
            bases = [{"op": "set_base", "character": "Npc", "attribute": "dex", "value": 10 + n % 2}
                     for n in range(1000)]
            requests: dict[str, Callable[[], object]] = {
                "nothing": lambda: None,
                "grant 10,000 items":
                    lambda: backend.transact(*[grant("Hoarder", "pebble", 1000)] * thousands),
                "grant one item": lambda: backend.transact(grant("Npc", "pebble", 1)),
                "1,000 ops": lambda: backend.transact(*bases),
                "drop and take one item": lambda: backend.command("drop torch; take torch"),
                "log in and change a hat": lambda: play("equip wizards_hat"),
                "drop 10,000 items": lambda: play("drop backpack"),
                "read the character": lambda: backend.call("/v1/characters/Npc"),
                "read its details": lambda: backend.call("/v1/characters/Npc/details"),
                "read the zone": lambda: backend.call("/v1/zones/plaza?limit=1000"),
                "reload, changing 10,000 weights": lambda: reload(0.001)}
            with started([rig.build / "bin/troupe-bots", "load", "--server", address, "--scenario",
                          "plaza", "--bots", viewers, "--replicas", 50, "--seconds", PATIENCE_S],
                         LOAD_CORE, PATIENCE_S) as bots:
                assert bots.stderr
                await_measuring(bots.stderr)
                for name, request in requests.items():
                    yield name, backend.worst_tick_ms(request)


def soak(rig: Rig, _: int) -> Iterator[tuple[str, Run]]:
    """the server's memory over 30 minutes of joins, leaves and reloads"""
    with rig.scratch() as folder:
        output_of([rig.build / "bin/troupe", "init", folder / "pack"])
        with served(rig, folder, 60 * SOAK_MINUTES + PATIENCE_S) as (pid, address, backend):
            began, rounds = time.monotonic(), 0
            for minute in range(3, SOAK_MINUTES + 1, 3):
                while time.monotonic() - began < 60 * minute:
                    rounds += 1
                    scenario = ["world", "economy", "hostile"][rounds % 3]
                    output_of([rig.build / "bin/troupe-bots", "load", "--server", address,
                               "--scenario", scenario, "--bots", 60, "--seconds", 10])
                    (folder / "pack/extra.toml").write_text(EXTRA.format(rounds))
                    backend.call("/v1/content/reload", {})
                yield f"soak, minute {minute}", {"resident_mib": resident_kib(pid) / 1024}
