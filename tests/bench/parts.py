"""The parts of the benchmark. Each yields its runs one at a time, named by their series."""

import json
import random
import secrets
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from backends import backends
from big_world import Backend, big, soak
from events import events
from loss import loss
from nodes import commute, nodes, postgres
from rig import (LOAD_CORE, PATIENCE_S, Failure, Rig, Run, Serving, Words, output_of,
                 prepare_peer, serving, started)
from scripted import hook, instances, wolves

Runs = Iterator[tuple[str, Run]]

WORKLOADS = {"world": 1000, "plaza": 200, "twitch": 1000}
CEILING_STEPS = (4000, 6000, 8000, 10000)
HELD_TICKS_PER_SECOND = 19.8
LOGINS_PER_START = 7
# With thousands of full replicas, the load would fall behind before the server did.
FEW_REPLICAS = 250


def compare(rig: Rig, repeats: int) -> Runs:
    """world, plaza and twitch on Troupe and on Colyseus"""
    missing_peer = None
    try:
        prepare_peer()
    except Failure as failure:
        missing_peer = failure
    for _ in range(repeats):
        for scenario, bots in WORKLOADS.items():
            yield f"troupe {scenario}", rig.troupe(scenario, bots)
            if scenario == "world":
                yield "world on the stream", rig.troupe(scenario, bots, datagrams=False)
                yield "world, 2 % playing", rig.troupe(scenario, bots, active_percent=2)
            if not missing_peer:
                yield f"colyseus {scenario}", rig.colyseus(scenario, bots)
    if missing_peer:
        raise missing_peer


def scale(rig: Rig, repeats: int) -> Runs:
    """world with 250 and with 2,500 clients"""
    for _ in range(repeats):
        for bots in (250, 2500):
            yield f"world {bots}", rig.troupe("world", bots, replicas=FEW_REPLICAS)


def ceiling(rig: Rig, _: int) -> Runs:
    """world with ever more clients, until the tick slows"""
    for bots in CEILING_STEPS:
        run = rig.troupe("world", bots, replicas=FEW_REPLICAS)
        yield f"world {bots}", run
        if run["ticks_per_second"] < HELD_TICKS_PER_SECOND:
            return


def idle(rig: Rig, _: int) -> Runs:
    """10,000 clients, of whom 2 % move"""
    # On the stream, since a second socket for each bot would pass many hosts' limit of files.
    yield "idle", rig.troupe("world", 10000, active_percent=2, replicas=FEW_REPLICAS,
                             datagrams=False)


def economy(rig: Rig, _: int) -> Runs:
    """1,000 clients moving items as fast as they are answered"""
    # The first seconds flatter it: the ledger is short, and its index is all in the cache.
    longer = replace(rig, seconds=max(rig.seconds, 30))
    yield "economy", longer.troupe("economy", 1000, replicas=50)


def hostile(rig: Rig, repeats: int) -> Runs:
    """the others' replies when a tenth of 1,000 clients are hostile, and when none is"""
    # Long enough for a thousand durable replies.
    longer = replace(rig, seconds=max(rig.seconds, 35))
    for _ in range(repeats):
        yield "none hostile", longer.troupe("world", 1000, replicas=FEW_REPLICAS)
        yield "a tenth hostile", longer.troupe("hostile", 1000, replicas=FEW_REPLICAS)


def hurt_a_tenth(server: Serving, data: Path, seconds: float) -> None:
    """Of all characters in each second, spread over ten transactions. Each blow has a source."""
    start = time.monotonic()
    backend = Backend(server.admin, (data / "admin.token").read_text().strip())
    found = json.loads(backend.call("/v1/characters?limit=1000"))["characters"]
    names = [character["name"] for character in found]
    dice = random.Random(1)
    for turn in range(1, int(10 * seconds)):
        backend.transact(*({"op": "damage", "character": name, "amount": 5,
                            "source": dice.choice(names)}
                           for name in dice.sample(names, len(names) // 100)))
        time.sleep(max(start + turn / 10 - time.monotonic(), 0))
    time.sleep(max(start + seconds - time.monotonic(), 0))


def health(rig: Rig, _: int) -> Runs:
    """world's bytes when health is public, and a tenth of the characters are hurt each second"""
    # Long enough for most of them to be healing.
    longer = replace(rig, seconds=max(rig.seconds, 30))
    yield "nobody hurt", longer.troupe("world", 1000, replicas=FEW_REPLICAS)
    yield "a tenth hurt", longer.troupe("world", 1000, replicas=FEW_REPLICAS,
                                        more_content="vital.hits.public = true",
                                        meanwhile=hurt_a_tenth)


def crowd(rig: Rig, _: int) -> Runs:
    """1,000 clients in one view"""
    yield "crowd", rig.troupe("plaza", 1000, replicas=50)


def login_ms(rig: Rig, address: str, secret: Path, number: int) -> float:
    token = output_of([rig.build / "bin/troupe", "token", "--jwt-secret-file", secret,
                       "--account", f"account-{number}"]).strip()
    start = time.monotonic()
    with started([rig.build / "bin/troupe-client", "--server", address, "--token", token,
                  "--character", f"Stored-{number}", "--json"], LOAD_CORE, PATIENCE_S) as client:
        assert client.stdout
        joined = client.stdout.readline()
        elapsed = time.monotonic() - start
    if not joined or not json.loads(joined)["ok"]:
        raise Failure(f"Stored-{number} could not log in: {joined}")
    return 1000 * elapsed


def seconds_of(command: Words) -> float:
    start = time.monotonic()
    output_of(command)
    return time.monotonic() - start


def stored_folder(rig: Rig, data: Path, count: int) -> Run:
    troupe, backup = rig.build / "bin/troupe", data.with_suffix(".backup")
    return {**json.loads(output_of([rig.build / "tests/bin/bench_stored", data, count])),
            "audit_s": seconds_of([troupe, "audit", "--data", data]),
            "backup_s": seconds_of([troupe, "backup", "--data", data, backup]),
            "backup_mb": backup.stat().st_size / 1e6}


def stored(rig: Rig, repeats: int) -> Runs:
    """start-up and login with 1,000 and with 100,000 stored characters"""
    with rig.scratch() as folder:
        secret = folder / "secret"
        secret.write_text(secrets.token_hex(32))
        folders = {count: stored_folder(rig, folder / str(count), count)
                   for count in (1000, 100_000)}
        for repeat in range(repeats):
            for count, figures in folders.items():
                command = [*rig.serve_command(folder / str(count)), "--jwt-secret-file", secret]
                start = time.monotonic()
                with serving(command, PATIENCE_S) as server:
                    start_ms = 1000 * (time.monotonic() - start)
                    numbers = range(1 + repeat, count, count // LOGINS_PER_START + 1)
                    logins = [login_ms(rig, server.address, secret, number) for number in numbers]
                yield f"stored {count}", {**figures, "start_ms": start_ms,
                                          "login_ms": statistics.median(logins)}


def micro(rig: Rig, repeats: int) -> Runs:
    """derivation, attributes and the codec"""
    output = output_of([rig.build / "tests/bin/bench_micro", "--benchmark_format=json",
                        "--benchmark_min_time=0.2", f"--benchmark_repetitions={repeats}"])
    for row in json.loads(output)["benchmarks"]:
        if row["run_type"] == "iteration":
            yield row["name"], {"ns": row["cpu_time"], "allocations": row["allocations"]}


PARTS: dict[str, Callable[[Rig, int], Runs]] = {
    part.__name__: part
    for part in (compare, scale, idle, economy, backends, loss, hostile, health, crowd, big, hook,
                 wolves, instances, events, stored, postgres, nodes, commute, micro, ceiling,
                 soak)}
# The soak takes half an hour, so it runs only when it is named.
USUAL_PARTS = [name for name in PARTS if name != "soak"]
