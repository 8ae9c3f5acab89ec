"""How soon a backend hears of what players do."""

import json
import statistics
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from urllib.request import Request, urlopen

from rig import PATIENCE_S, Rig, Run, Serving


def delays_ms(server: Serving, data: Path, seconds: float) -> Iterator[float]:
    """From the start of the tick that made each entry, which is before its commit."""
    token = (data / "admin.token").read_text().strip()
    request = Request(f"http://{server.admin}/v1/events",
                      headers={"Authorization": f"Bearer {token}"})
    end = time.time() + seconds
    with urlopen(request, timeout=PATIENCE_S) as stream:
        while time.time() < end:
            line = stream.readline()
            if line.startswith(b"data: "):
                made = datetime.fromisoformat(json.loads(line[6:])["at"])
                yield 1000 * (time.time() - made.timestamp())


def events(rig: Rig, repeats: int) -> Iterator[tuple[str, Run]]:
    """the time from a tick's start until a reader of /v1/events has its entries, under `world`"""
    delays: list[float] = []

    def listen(server: Serving, data: Path, seconds: float) -> None:
        delays[:] = delays_ms(server, data, seconds - 0.2)

    for _ in range(repeats):
        run = rig.troupe("world", 1000, meanwhile=listen)
        yield "world with a reader", {
            **run, "events": len(delays), "event_p50_ms": statistics.median(delays),
            "event_p99_ms": statistics.quantiles(delays, n=100)[-1]}
