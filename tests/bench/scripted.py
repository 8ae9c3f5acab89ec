"""What a game's scripts cost: a hook, a thousand creatures, and a thousand instances."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from big_world import Backend, served
from rig import PATIENCE_S, Failure, Rig, Run, Serving, half_width_m, output_of, resident_kib

WOLVES, PLAYERS, INSTANCES, ROUNDS = 1000, 500, 1000, 8
# So few that they are hardly slowed, or a tick's own cost would be spread over fewer commands.
TRADERS = 80

COUNTER = '[property.strength_shown]\non = "character"\ntype = "int"\naudience = "server"\n'
HOOK = """
for _, event in ipairs { "equip", "unequip", "drop", "take" } do
  troupe.on(event, function(e)
    local str = troupe.character(e.character).sheet.attributes.str.effective
    troupe.run { %s }
  end)
end
"""
OPS = {"a hook that sends a message": 'op = "message", to = e.character, topic = "str", data = str',
       "a hook that stores a property":
           'op = "add", character = e.character, property = "strength_shown", amount = str'}

WOLF = '[template.wolf]\nbody = "quadruped"\nplayable = false\nbase = { str = 10 }\n'
PACK = f"""
local reach = {half_width_m("world", PLAYERS)}
troupe.on("zone_opened", function(e)
  if e.zone ~= "world" then return end
  for second = 1, 10 do
    troupe.run {{ op = "schedule", zone = "world", timer = "litter", seconds = second / 10 }}
  end
end)
troupe.timer("litter", function()
  for number = 1, {WOLVES // 10} do
    local position = {{ troupe.random(-reach, reach), 0, troupe.random(-reach, reach) }}
    local wolf = troupe.run {{ op = "spawn", template = "wolf", zone = "world",
      position = position }}.character
    troupe.run {{ op = "schedule", character = wolf, timer = "think", seconds = number / 100 }}
  end
end)
troupe.timer("think", function(wolf)
  local line = "wander 8"
  for _, other in ipairs(troupe.near(wolf, 8)) do
    if other:sub(1, 1) ~= "#" then
      line = ('follow "%s"; attack "%s"'):format(other, other)
      break
    end
  end
  troupe.run {{ op = "command", character = wolf, line = line }}
  troupe.run {{ op = "schedule", character = wolf, timer = "think", seconds = 1 }}
end)
"""

CAVE = """
[zone.cave]
bounds = { from = [-20, -20], to = [20, 20] }
instanced = true
exit = "village"
"""
# It stores nothing, since a growing ledger would fill SQLite's cache and hide a leak.
FURNISH = """
troupe.on("zone_opened", function(e)
  if e.zone ~= "cave" then return end
  for _ = 1, 3 do troupe.run { op = "spawn", template = "wolf", zone = "cave" } end
  troupe.run { op = "schedule", zone = "cave", timer = "drip", seconds = 60 }
end)
troupe.timer("drip", function() end)
"""


def metric(backend: Backend, name: str) -> float:
    values = re.findall(rf"^troupe_{name}(?:{{.*}})? (\S+)$", backend.call("/metrics"), re.M)
    return sum(map(float, values))


def counted(rig: Rig, scenario: str, bots: int, content: str, script: str) -> Run:
    """A run, with how often each second the scripts were called and the players gave commands."""
    rates: Run = {}

    def meanwhile(server: Serving, data: Path, seconds: float) -> None:
        backend = Backend(server.admin, (data / "admin.token").read_text().strip())
        names = ("script_calls_total", "commands_total")
        before, began = [metric(backend, name) for name in names], time.monotonic()
        time.sleep(seconds - 0.2)
        for name, earlier in zip(names, before):
            rates[name] = (metric(backend, name) - earlier) / (time.monotonic() - began)
        rates["creatures"] = metric(backend, "creatures")
        if metric(backend, "script_errors_total") > 0:
            raise Failure(backend.call("/v1/scripts"))

    run = rig.troupe(scenario, bots, more_content=content, script=script, meanwhile=meanwhile)
    return {**run, **rates}


def hook(rig: Rig, repeats: int) -> Iterator[tuple[str, Run]]:
    """what a hook that reads an attribute and runs one op adds to a command of `economy`"""
    def command_us(run: Run) -> float:
        return 1e4 * run["core_percent"] / run["commands_total"]

    for _ in range(repeats):
        plain = counted(rig, "economy", TRADERS, COUNTER, "")
        for name, op in OPS.items():
            hooked = counted(rig, "economy", TRADERS, COUNTER, HOOK % op)
            hooks_each = hooked["script_calls_total"] / hooked["commands_total"]
            hook_us = (command_us(hooked) - command_us(plain)) / hooks_each
            yield name, {"hook_us": hook_us, "command_us": command_us(plain),
                         "share": hook_us / command_us(plain)}


def wolves(rig: Rig, repeats: int) -> Iterator[tuple[str, Run]]:
    """1,000 creatures that each choose whom to chase once a second, among 500 players"""
    for _ in range(repeats):
        yield "wolves", counted(rig, "world", PLAYERS, WOLF, PACK)


def instances(rig: Rig, _: int) -> Iterator[tuple[str, Run]]:
    """the server's memory after each time that 1,000 instances have opened and closed"""
    with rig.scratch() as folder:
        output_of([rig.build / "bin/troupe", "init", folder / "pack"])
        (folder / "pack/more.toml").write_text(WOLF + CAVE)
        (folder / "pack/scripts").mkdir()
        (folder / "pack/scripts/more.lua").write_text(FURNISH)
        with served(rig, folder, PATIENCE_S) as (pid, _address, backend):
            backend.call("/v1/characters", {"name": "Npc", "npc": True})
            for turn in range(1, ROUNDS + 1):
                for first in range(0, INSTANCES, 100):
                    backend.transact(*[
                        {"op": "teleport", "character": "Npc", "zone": "cave",
                         "instance": f"{turn}-{number}"} for number in range(first, first + 100)])
                most_open = metric(backend, "instances")
                while metric(backend, "instances") > 0:
                    time.sleep(0.2)
                yield f"instances, round {turn}", {"most_open": most_open,
                                                   "resident_mib": resident_kib(pid) / 1024}
