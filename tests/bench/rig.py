"""Starts a server on one core and its load on another, and measures the server from outside."""

import json
import math
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

Run = dict[str, float]
Words = Sequence[object]

PEER = Path(__file__).resolve().parent / "colyseus"
SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[0], sorted(os.sched_getaffinity(0))[-1]
# No process outlives this, beyond the time that it is meant to run.
PATIENCE_S = 240


class Failure(Exception):
    pass


@contextmanager
def started(command: Words, core: int, limit_s: float,
            stderr: int = subprocess.PIPE) -> Iterator["subprocess.Popen[str]"]:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TROUPE_")}
    words = ["taskset", "--cpu-list", str(core), *map(str, command)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr,
                          text=True, env={**clean, "NODE_ENV": "production"}) as process:
        watchdog = threading.Timer(limit_s, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


@dataclass
class Serving:
    pid: int
    address: str
    admin: str  # empty for a server that has no admin port


@contextmanager
def serving(command: Words, limit_s: float) -> Iterator[Serving]:
    """Gives it once it is listening."""
    with tempfile.TemporaryFile("w+") as log:
        with started(command, SERVER_CORE, limit_s, log.fileno()) as server:
            assert server.stdout
            admin = ""
            for line in server.stdout:
                if found := re.search(r"admin API on http://(\S+)", line):
                    admin = found[1]
                if found := re.search(r"listening on (\S+)", line):
                    yield Serving(server.pid, found[1], admin)
                    return
        log.seek(0)
        raise Failure(f"{command[0]} did not start: {log.read()}")


def output_of(command: Words, folder: Path | None = None) -> str:
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, cwd=folder,
                          timeout=PATIENCE_S)
    if done.returncode != 0:
        raise Failure(f"{command[0]} failed: {done.stderr}")
    return done.stdout


def cpu_seconds(pid: int, name: str | None = None) -> float:
    """Of all its threads, or those of this name, in the kernel and out."""
    threads = [thread for thread in Path(f"/proc/{pid}/task").iterdir()
               if name in (None, (thread / "comm").read_text().strip())]
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def resident_kib(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1024


def await_measuring(stderr: IO[str]) -> None:
    said = ""
    for line in stderr:
        if line == "measuring\n":
            return
        said += line
    raise Failure(f"the load ended before it began to measure: {said}")


def half_width_m(scenario: str, bots: int) -> int:
    """Half the side of the square that they are spread over. The plaza does not grow."""
    return 9 if scenario == "plaza" else round(112 * math.sqrt(bots / 1000))


def prepare_peer() -> None:
    if not shutil.which("node") or int(output_of(["node", "-v"])[1:].split(".")[0]) < 24:
        raise Failure("Colyseus is measured on Node 24 or later, which is not on the PATH")
    output_of(["npm", "ci", "--ignore-scripts"], PEER)
    output_of(["npm", "run", "check"], PEER)


@dataclass
class Rig:
    build: Path
    seconds: int
    warm_up_s: int
    profile: bool

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        # Not in /tmp, which may be memory, and would make every commit free.
        with tempfile.TemporaryDirectory(dir=self.build / "bench") as folder:
            yield Path(folder)

    def serve_command(self, data: Path, listen: str = "127.0.0.1:0") -> list[object]:
        return [self.build / "bin/troupe", "serve", "--data", data,
                "--new-characters-per-second", "1000", "--listen", listen, "--admin", "127.0.0.1:0"]

    def tls_flags(self, folder: Path) -> list[object]:
        output_of(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                   "ec_paramgen_curve:P-256", "-nodes", "-days", "1", "-subj", "/CN=bench",
                   "-keyout", folder / "key.pem", "-out", folder / "certificate.pem"])
        return ["--tls-cert", folder / "certificate.pem", "--tls-key", folder / "key.pem"]

    def pack_for(self, folder: Path, bots: int, more_content: str = "", script: str = "") -> Path:
        """The built-in one, with `world` as dense for so many as it is for 1,000."""
        pack = folder / "pack"
        output_of([self.build / "bin/troupe", "init", pack])
        zones = pack / "zones/workloads.toml"
        spread = f"scatter = {half_width_m('world', bots)}"
        zones.write_text(zones.read_text().replace("scatter = 112", spread))
        (pack / "more.toml").write_text(more_content)
        if script:
            (pack / "scripts").mkdir()
            (pack / "scripts/more.lua").write_text(script)
        return pack

    def troupe(self, scenario: str, bots: int, active_percent: int = 100,
               replicas: int = 1000, more_content: str = "", script: str = "",
               flags: Words = (), datagrams: bool = True,
               meanwhile: Callable[[Serving, Path, float], None] | None = None) -> Run:
        """`meanwhile` gets the server, its data folder and the seconds that it must fill."""
        with self.scratch() as folder:
            return self.measure(
                f"troupe-{scenario}-{bots}",
                [*self.serve_command(folder / "data"), *self.tls_flags(folder), *flags,
                 "--content", self.pack_for(folder, bots, more_content, script)],
                [self.build / "bin/troupe-bots", "load", "--server", "tls://ADDRESS", "--insecure",
                 "--json", *(["--datagrams"] if datagrams else []),
                 "--scenario", scenario, "--bots", bots, "--active-percent", active_percent,
                 "--replicas", replicas,
                 "--warm-up-seconds", self.warm_up_s, "--seconds", self.seconds], bots,
                (lambda server, seconds: meanwhile(server, folder / "data", seconds))
                if meanwhile else None)

    def colyseus(self, scenario: str, bots: int) -> Run:
        # Twice the warm-up, for the JIT.
        return self.measure(f"colyseus-{scenario}-{bots}", ["node", PEER / "server.ts"],
                            ["node", PEER / "load.ts", "ADDRESS", scenario, bots,
                             half_width_m(scenario, bots), 2 * self.warm_up_s, self.seconds], bots)

    def measure(self, name: str, server: Words, load: Words, clients: int,
                meanwhile: Callable[[Serving, float], None] | None = None) -> Run:
        limit_s = PATIENCE_S + 2 * self.warm_up_s + self.seconds
        with serving(server, limit_s) as running:
            pid = running.pid
            empty_kib = resident_kib(pid)
            command = [str(word).replace("ADDRESS", running.address) for word in load]
            with started(command, LOAD_CORE, limit_s) as bots:
                assert bots.stdout and bots.stderr
                await_measuring(bots.stderr)
                world_before = cpu_seconds(pid, "world")
                cpu_before, start = cpu_seconds(pid), time.monotonic()
                if meanwhile:
                    meanwhile(running, self.seconds - 0.05)
                else:
                    self.watch(name, pid)
                busy = (cpu_seconds(pid) - cpu_before) / (time.monotonic() - start)
                world = (cpu_seconds(pid, "world") - world_before) / (time.monotonic() - start)
                used_kib = resident_kib(pid)
                line = bots.stdout.readline()
                if not line:
                    raise Failure(f"the load gave no report: {bots.stderr.read()}")
        report = json.loads(line)
        run: Run = {key: value for key, value in report.items() if isinstance(value, (int, float))}
        run.update({f"refused_{why}": count for why, count in report.get("refusals", {}).items()})
        if run["ticks_per_second"] == 0:
            raise Failure("the server did not tick")
        return {**run, "clients": clients, "core_percent": 100 * busy, "mib": used_kib / 1024,
                "bytes_per_client_tick": run["bytes_per_client_second"] / run["ticks_per_second"],
                "kib_per_client": (used_kib - empty_kib) / clients,
                "world_us": 1e6 * world / run["ticks_per_second"] / clients,
                "cpu_us": 1e6 * busy / run["ticks_per_second"] / clients}

    def watch(self, name: str, pid: int) -> None:
        """Waits out the measurement, but for its last tick, after which the load leaves."""
        window_s = self.seconds - 0.05
        if self.profile:
            output_of(["perf", "record", "-o", self.build / f"bench/{name}.perf", "-p", pid,
                       "--", "sleep", window_s - 0.5])
        else:
            time.sleep(window_s)
