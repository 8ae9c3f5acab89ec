"""Runs what a container of the image would, as a process on a loopback address of its own."""

import random
import re
import shlex
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import contract
from programs import BIN, PATIENCE, Process, Server

DOCKERFILE = (contract.ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "")
IMAGE_ENVIRONMENT = dict(pair.split("=", 1)
                         for pair in shlex.split(re.findall(r"^ENV (.*)", DOCKERFILE, re.M)[0]))


def loopback_network() -> str:
    """Its first three numbers. There the real port numbers are free."""
    return f"127.{random.randint(1, 254)}.{random.randint(1, 254)}"


class Container(Server):
    """Two things differ from the real one: each mount is a folder under `home`, and `host` takes
    the place of the wildcard address."""

    def __init__(self, home: Path, host: str, arguments: list[str], environment: dict[str, str],
                 mounts: list[str]) -> None:
        super().__init__(home, [], {})
        self.host, self.mounts = host, mounts
        for mount in mounts:
            Path(self.outside(mount)).mkdir(parents=True)
        self.arguments = arguments
        self.environment = {name: self.outside(value)
                            for name, value in {**IMAGE_ENVIRONMENT, **environment}.items()}
        self.environment["PATH"] = f"{BIN}:/usr/bin:/bin"
        self.game = self.environment["TROUPE_LISTEN"]
        self.port = int(self.environment["TROUPE_ADMIN"].rpartition(":")[2])
        self.token = self.environment["TROUPE_ADMIN_TOKEN"].strip()
        # Any other would be out of a Service's or a published port's reach.
        for name in ("TROUPE_LISTEN", "TROUPE_ADMIN"):
            assert self.environment[name].startswith(f"{host}:"), f"{name} is no wildcard"

    def outside(self, text: str) -> str:
        text = re.sub(r"^(\[::\]|0\.0\.0\.0):", f"{self.host}:", text)
        mounts = "|".join(map(re.escape, self.mounts))
        return re.sub(f"(^|,)({mounts})(?=/|,|$)", rf"\1{self.home}\2", text)

    def launch(self) -> None:
        self.process = Process(["troupe", *map(self.outside, self.arguments)],
                               self.home / "server.log", self.environment)

    def await_banner(self) -> None:
        assert self.process
        while "listening on" not in self.process.read_line():
            pass

    def connect(self) -> HTTPConnection:
        return HTTPConnection(self.host, self.port, timeout=PATIENCE)

    def execute(self, command: list[str]) -> subprocess.CompletedProcess[str]:
        return subprocess.run(list(map(self.outside, command)), env=self.environment, text=True,
                              capture_output=True, timeout=PATIENCE)

    def nodes(self, field: str) -> dict[str, Any]:
        return {node["name"]: node[field] for node in self.get("/v1/nodes").must()["nodes"]}
