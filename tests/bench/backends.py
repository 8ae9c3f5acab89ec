"""How quickly a backend's transactions are answered."""

import json
import random
import sqlite3
import statistics
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from rig import PATIENCE_S, Failure, Rig, Run, Serving, output_of, serving

CHARACTERS, PAYMENTS_EACH, BACKENDS = 10_000, 100, 8
WARM_UP_S, MEASURED_S = 6, 8


class KeptConnection:
    def __init__(self, server: Serving, data: Path) -> None:
        self.connection = HTTPConnection(server.admin, timeout=PATIENCE_S)
        self.authorization = f"Bearer {(data / 'admin.token').read_text().strip()}"

    def close(self) -> None:
        self.connection.close()

    def transact(self, ops: list[dict[str, object]]) -> None:
        self.connection.request(
            "POST", "/v1/transactions", json.dumps({"reason": "bench", "ops": ops}).encode(),
            {"Authorization": self.authorization, "Idempotency-Key": uuid.uuid4().hex})
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise Failure(f"a transaction gave {body.decode()}")


def payment(**sides: int) -> dict[str, object]:
    return {"op": "pay", "currency": "gold", "amount": 1,
            **{side: f"Stored-{number}" for side, number in sides.items()}}


def random_pairs(dice: random.Random) -> list[list[int]]:
    return [dice.sample(range(1, CHARACTERS + 1), 2) for _ in range(PAYMENTS_EACH)]


def quiet_ms(server: Serving, data: Path) -> float:
    times = []
    with closing(KeptConnection(server, data)) as backend:
        for _ in range(200):
            started = time.monotonic()
            backend.transact([payment(to=1)])
            times.append(1000 * (time.monotonic() - started))
            time.sleep(0.013)  # so that they fall all over the tick
    return statistics.median(times)


def payments_per_second(server: Serving, data: Path) -> float:
    with closing(KeptConnection(server, data)) as backend:
        for first in range(1, CHARACTERS + 1, 500):
            backend.transact([{**payment(to=number), "amount": 10**6}
                              for number in range(first, first + 500)])
    begins = time.monotonic() + WARM_UP_S

    def pay(seed: int) -> int:
        dice, paid = random.Random(seed), 0
        with closing(KeptConnection(server, data)) as backend:
            while time.monotonic() < begins + MEASURED_S:
                backend.transact([payment(**{"from": payer, "to": payee})
                                  for payer, payee in random_pairs(dice)])
                paid += PAYMENTS_EACH if begins <= time.monotonic() < begins + MEASURED_S else 0
        return paid
    with ThreadPoolExecutor(BACKENDS) as pool:
        return sum(pool.map(pay, range(BACKENDS))) / MEASURED_S


def bare_payments_per_second(file: Path) -> float:
    """Writes the balances and the ledger's rows into the same tables, with a commit for each
    transaction. Only the time inside SQLite's calls counts."""
    dice, spent_s, paid = random.Random(1), 0.0, 0
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.executescript("PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;"
                         "PRAGMA wal_autocheckpoint = 16384")
        ids = [row[0] for row in db.execute("SELECT character FROM balances")]
        while spent_s < MEASURED_S / 2:
            sides = [(amount, ids[number - 1]) for pair in random_pairs(dice)
                     for amount, number in zip((-1, 1), pair)]
            started = time.monotonic()
            db.execute("BEGIN")
            db.executemany("UPDATE balances SET value = value + ? WHERE character = ?"
                           " AND key = 'gold'", sides)
            db.executemany(
                "INSERT INTO ledger (deed, at_ms, actor, reason, request, conserves, staff, field,"
                " key, from_value, to_value, character) VALUES (1, 1800000000000, 'api', 'bench',"
                f" '{'0' * 32}', 1, 1, 'currency', 'gold', 1000000, 1000000 + ?, ?)", sides)
            db.execute("COMMIT")
            spent_s += time.monotonic() - started
            paid += PAYMENTS_EACH
    return paid / spent_s


def backends(rig: Rig, _: int) -> Iterator[tuple[str, Run]]:
    """one transaction on a quiet server, and payments between 10,000 characters"""
    with rig.scratch() as folder:
        data, pack = folder / "data", rig.pack_for(folder, 1, "[currency.gold]")
        output_of([rig.build / "tests/bin/bench_stored", data, CHARACTERS])
        with serving([*rig.serve_command(data), "--content", pack], PATIENCE_S) as server:
            run = {"transaction_ms": quiet_ms(server, data),
                   "payments_per_second": payments_per_second(server, data)}
        bare = bare_payments_per_second(data / "troupe.db")
    yield "backends", {**run, "bare_payments_per_second": bare}
