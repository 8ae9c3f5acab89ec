"""What a slow link that loses packets does to frames, on the stream and by datagram."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from lossy_link import SERVER_ADDRESS
from rig import (LOAD_CORE, PATIENCE_S, SERVER_CORE, Failure, Rig, Run, await_measuring, serving,
                 started)

BOTS = 100
# The round trip in ms, the loss each way in %, and the length of a burst in ms.
LINKS = ((80, 0, 0), (150, 2, 0), (150, 5, 0), (150, 2, 150))


def inside(pid: str) -> list[object]:
    return ["nsenter", "--user", "--preserve-credentials", "--net", "--target", pid]


def over_link(rig: Rig, link: tuple[int, int, int], datagrams: bool, seconds: int) -> Run:
    program = Path(__file__).with_name("lossy_link.py")
    with rig.scratch() as folder, started(
            ["unshare", "--user", "--map-root-user", "--net", sys.executable, program, *link],
            SERVER_CORE, PATIENCE_S) as relay:
        assert relay.stdin and relay.stdout and relay.stderr
        ends = relay.stdout.readline().split()
        if not ends:
            raise Failure(f"there is no lossy link: {relay.stderr.read()}")

        def bytes_so_far() -> list[int]:
            assert relay.stdin and relay.stdout
            print(file=relay.stdin, flush=True)
            return [int(count) for count in relay.stdout.readline().split()]

        # Of a hundred handshakes at 5 % loss, one can lose a packet three times over.
        serve = [*rig.serve_command(folder / "data", f"{SERVER_ADDRESS}:0"),
                 "--handshake-seconds", 30]
        with serving([*inside(ends[0]), *serve, "--guests", *rig.tls_flags(folder), "--content",
                      rig.pack_for(folder, BOTS)], PATIENCE_S) as server, started(
                [*inside(ends[1]), rig.build / "bin/troupe-bots", "load", "--json", "--insecure",
                 "--server", f"tls://{server.address}", "--bots", BOTS, "--seconds", seconds,
                 *(["--datagrams"] if datagrams else [])], LOAD_CORE, PATIENCE_S) as bots:
            assert bots.stdout and bots.stderr
            await_measuring(bots.stderr)
            before = bytes_so_far()
            time.sleep(seconds - 0.2)
            down, up = (now - then for now, then in zip(bytes_so_far(), before))
            report = json.loads(bots.stdout.readline())
    return {"wire_bytes_down": down / BOTS / (seconds - 0.2),
            "wire_bytes_up": up / BOTS / (seconds - 0.2),
            **{key: report[key] for key in ("late_frames_percent", "frame_late_ms_max", "dropped",
                                            "mismatches")}}


def loss(rig: Rig, _: int) -> Iterator[tuple[str, Run]]:
    """world with 100 clients, over links that delay and lose real packets"""
    for round_trip_ms, percent, burst_ms in LINKS:
        bursts = f" in {burst_ms} ms bursts" if burst_ms else ""
        link = f"{round_trip_ms} ms, {percent} %{bursts}"
        for carrier in "stream", "datagrams":
            yield f"{carrier} at {link}", over_link(rig, (round_trip_ms, percent, burst_ms),
                                                    carrier == "datagrams", max(rig.seconds, 15))
