"""PostgreSQL against SQLite, and what several nodes cost."""

import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from big_world import Backend
from rig import (LOAD_CORE, PATIENCE_S, Failure, Rig, Run, Serving, await_measuring, cpu_seconds,
                 output_of, serving, started)

sys.path.append(str(Path(__file__).resolve().parent.parent / "support"))
from postgres import Postgres  # noqa: E402

Runs = Iterator[tuple[str, Run]]

NODES, PLAYERS_ON_EACH, COMMUTERS = 16, 25, 500
REPLICAS = 50
# Doors lead all over a square in which each of 250 players sees about 50 others.
ARRIVALS = [(x, z) for x in range(-50, 51, 20) for z in range(-50, 51, 20)]
TWIN_ZONE = "zone.twin.bounds = { from = [-400, -400], to = [400, 400] }\n" + "".join(
    f'zone.{here}.fixture.door_{number} = {{ kind = "door", to = "{there}", position = [0, 0],'
    f" arrival = [{x}, {z}] }}\n"
    for here, there in (("world", "twin"), ("twin", "world"))
    for number, (x, z) in enumerate(ARRIVALS))


def new_database() -> "closing[Postgres]":
    """It may use both cores, and syncs every commit."""
    return closing(Postgres("shared_buffers=512MB", "max_wal_size=4GB"))


def database_percent(database: Postgres, seconds: float) -> float:
    """Of one core, for all of its processes, over the next so many seconds."""
    parent = database.process.pid
    pids = [parent, *map(int, Path(f"/proc/{parent}/task/{parent}/children").read_text().split())]

    def used() -> dict[int, float]:
        return {pid: cpu_seconds(pid) for pid in pids if Path(f"/proc/{pid}").exists()}
    before = used()
    time.sleep(seconds)
    return 100 * sum(cpu - before[pid] for pid, cpu in used().items()) / seconds


def commit_totals(server: Serving) -> tuple[float, float]:
    text = Backend(server.admin, "").call("/metrics")
    seconds, count = (float(re.findall(rf"commit_seconds_{part} (\S+)", text)[0])
                      for part in ("sum", "count"))
    return seconds, count


def on_postgres(rig: Rig, scenario: str) -> Run:
    extra: Run = {}

    def watch(server: Serving, _: Path, seconds: float) -> None:
        spent, count = commit_totals(server)
        extra["database_percent"] = database_percent(database, seconds - 0.1)
        spent_after, count_after = commit_totals(server)
        extra["commit_ms"] = 1000 * (spent_after - spent) / (count_after - count)
        extra["commits_per_second"] = (count_after - count) / seconds

    with new_database() as database:
        run = rig.troupe(scenario, 1000, replicas=REPLICAS, meanwhile=watch,
                         flags=["--database", database.url()])
    return {**run, **extra}


def postgres(rig: Rig, repeats: int) -> Runs:
    """world and economy on PostgreSQL and on SQLite, in turn"""
    for _ in range(repeats):
        yield "world on SQLite", rig.troupe("world", 1000, replicas=REPLICAS)
        yield "world on PostgreSQL", on_postgres(rig, "world")
    longer = replace(rig, seconds=max(rig.seconds, 30))
    yield "economy on SQLite", longer.troupe("economy", 1000, replicas=REPLICAS)
    yield "economy on PostgreSQL", on_postgres(longer, "economy")


@contextmanager
def cluster(rig: Rig, pack: Path, database: Postgres, zones: list[str]) -> Iterator[list[Serving]]:
    """One node for each zone."""
    with ExitStack() as stack:
        servers = [stack.enter_context(serving(
            [*rig.serve_command(pack.parent / zone), "--content", pack, "--node", zone,
             "--zones", zone, "--database", database.url()], PATIENCE_S)) for zone in zones]
        time.sleep(3)  # for the zones to reach the nodes that prefer them
        yield servers


@contextmanager
def bots_on(rig: Rig, server: Serving, *flags: object) -> Iterator[Run]:
    """Once they are measuring. The run is filled in as they end."""
    run: Run = {}
    with started([rig.build / "bin/troupe-bots", "load", "--server", server.address, "--json",
                  *flags], LOAD_CORE, PATIENCE_S) as bots:
        assert bots.stdout and bots.stderr
        await_measuring(bots.stderr)
        yield run
        report = json.loads(bots.stdout.readline())
    if report["dropped"] or report["unanswered"]:
        raise Failure(f"bots were lost: {report}")
    run.update({key: value for key, value in report.items() if isinstance(value, (int, float))})


def nodes(rig: Rig, _: int) -> Runs:
    """the database's CPU under 16 nodes, with no players and with 25 on each"""
    zones = [f"zone_{number}" for number in range(NODES)]
    with rig.scratch() as folder, new_database() as database:
        output_of([rig.build / "bin/troupe", "init", folder / "pack"])
        workloads = (folder / "pack/zones/workloads.toml").read_text()
        world = workloads[workloads.index("[zone.world]"):workloads.index("[zone.plaza]")]
        (folder / "pack/more.toml").write_text("".join(world.replace("world", zone)
                                                       for zone in zones))
        with cluster(rig, folder / "pack", database, zones) as servers, ExitStack() as loads:
            yield f"{NODES} empty nodes", {"database_percent": database_percent(database, 10)}
            flags = ["--bots", PLAYERS_ON_EACH, "--warm-up-seconds", 0, "--seconds", 30]
            runs = [loads.enter_context(bots_on(rig, server, *flags, "--template", zone))
                    for server, zone in zip(servers, zones)]
            percent = database_percent(database, 10)
            loads.close()
    yield f"{NODES} nodes of {PLAYERS_ON_EACH} players", {
        "database_percent": percent, "command_ms_p99": max(run["command_ms_p99"] for run in runs)}


def commute(rig: Rig, _: int) -> Runs:
    """500 clients who go to and fro between zones on two nodes"""
    with rig.scratch() as folder, new_database() as database:
        output_of([rig.build / "bin/troupe", "init", folder / "pack"])
        rules = folder / "pack/rules.toml"
        rules.write_text(rules.read_text().replace("\nreach = 2", "\nreach = 600"))
        (folder / "pack/more.toml").write_text(TWIN_ZONE)
        with cluster(rig, folder / "pack", database, ["world", "twin"]) as servers:
            with bots_on(rig, servers[0], "--scenario", "commute", "--bots", COMMUTERS,
                         "--seconds", max(rig.seconds, 30)) as run:
                pass
    yield "commute", run
