#!/usr/bin/python3
"""A PostgreSQL of a test's own, on loopback. Run by itself, it prints its URL and serves until its
input ends."""

import itertools
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PASSWORD = "s3cret-of-the-tests"


def program(name):
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")) or [shutil.which(name)]
    assert found[-1], f"{name} is missing: install PostgreSQL"
    return found[-1]


def as_owner(name, *arguments):
    """It will not run as root, and must not outlive a test that is killed."""
    user = ["--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
    return ["setpriv", *user, "--pdeathsig=QUIT", program(name), *map(str, arguments)]


class Postgres:
    def __init__(self, *settings, standby_of=None):
        self.home = Path(tempfile.mkdtemp(prefix="troupe-postgres-"))
        if os.geteuid() == 0:
            shutil.chown(self.home, "nobody")
        # An address of its own, where nothing takes its port while it restarts.
        self.host = "127." + ".".join(str(random.randint(1, 254)) for _ in range(3))
        with socket.create_server((self.host, 0)) as probe:
            self.port = probe.getsockname()[1]
        self.settings = [f"listen_addresses={self.host}", f"port={self.port}",
                         "unix_socket_directories=", "shared_buffers=32MB", *settings]
        self.numbers = itertools.count(1)
        self.process = None
        if standby_of:
            self.run("pg_basebackup", "-d", standby_of.url(), "-D", "data", "-R", "--no-sync",
                     "--checkpoint=fast")
        else:
            (self.home / "password").write_text(PASSWORD)
            (self.home / "password").chmod(0o644)
            # Not the C locale, so that a query which relies on the order of bytes must say so.
            self.run("initdb", "-D", "data", "-U", "troupe", "--pwfile=password", "--no-sync",
                     "--auth=password", "-E", "UTF8", "--locale=C.UTF-8", "--locale-provider=icu",
                     "--icu-locale=en")
        self.start()

    def run(self, name, *arguments):
        ran = subprocess.run(as_owner(name, *arguments), cwd=self.home, capture_output=True,
                             text=True, timeout=120)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def start(self):
        with open(self.home / "log", "ab") as log:
            self.process = subprocess.Popen(
                as_owner("postgres", "-D", "data", *(f"--{each}" for each in self.settings)),
                cwd=self.home, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        deadline = time.monotonic() + 60
        while subprocess.run([program("pg_isready"), "-q", "-d", self.url()]).returncode != 0:
            assert self.process.poll() is None and time.monotonic() < deadline, self.log()
            time.sleep(0.05)

    def crash(self):
        """It stops at once, and recovers from its WAL at the next start."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(60)

    def close(self):
        self.crash()
        shutil.rmtree(self.home)

    def log(self):
        return (self.home / "log").read_text()

    def url(self, database="postgres"):
        return f"postgresql://troupe:{PASSWORD}@{self.host}:{self.port}/{database}"

    def sql(self, statement, url=None):
        return self.run("psql", "-XAtq", "-d", url or self.url(), "-c", statement).strip()

    def new_database(self, options=""):
        name = f"world{next(self.numbers)}"
        self.sql(f"CREATE DATABASE {name} {options}")
        return self.url(name)


if __name__ == "__main__":
    server = Postgres("fsync=off")
    try:
        print(server.url(""), flush=True)
        sys.stdin.read()
    finally:
        server.close()
