"""Runs the real programs, on loopback ports and in folders of their own."""

import atexit
import functools
import http.client
import json
import os
import queue
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import uuid
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

import contract

sys.path.append(str(contract.ROOT / "tests/support"))
from postgres import Postgres  # noqa: E402

BIN = Path(os.environ.get("TROUPE_TEST_BIN", contract.ROOT / "build/bin"))
PATIENCE = 60
CLEAN_ENVIRONMENT = {name: value for name, value in os.environ.items()
                     if not name.startswith("TROUPE_")}
# Then every server has a database of its own there.
ON_POSTGRES = os.environ.get("TROUPE_TEST_STORE") == "postgres"


@functools.cache
def shared_postgres():
    postgres = Postgres("fsync=off")
    atexit.register(postgres.close)
    return postgres


def of_sqlite_files(test):
    """Leaves a test out of a run on PostgreSQL."""
    return None if ON_POSTGRES else test


def troupe(*arguments, environment=None):
    return subprocess.run([BIN / "troupe", *arguments], capture_output=True, text=True,
                          timeout=PATIENCE, env={**CLEAN_ENVIRONMENT, **(environment or {})})


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.05)
    return result


def items(sheet, key):
    return [item for item in sheet["items"] if item["key"] == key]


def units(sheet, key):
    return sum(item["count"] for item in items(sheet, key))


def grant(character, item="log", **more):
    return {"op": "grant", "character": character, "item": item, **more}


def transfer(item_id, to, **more):
    return {"op": "transfer", "id": item_id, "to": to, **more}


class Process:
    def __init__(self, command, errors, environment, prepare=None):
        with open(errors, "ab") as sink:
            self.popen = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                          stderr=sink, encoding="utf-8", env=environment,
                                          preexec_fn=prepare)
        self.errors = errors
        self.lines = queue.Queue()
        threading.Thread(target=self.pump, daemon=True).start()

    def pump(self):
        with self.popen.stdout:
            for line in self.popen.stdout:
                self.lines.put(line)
        self.lines.put(None)

    def read_line(self):
        line = self.lines.get(timeout=PATIENCE)
        assert line is not None, "the program has exited:\n" + self.errors.read_text()
        return line

    def end(self, how=signal.SIGKILL):
        self.popen.send_signal(how)
        with suppress(BrokenPipeError):
            self.popen.stdin.close()
        return self.popen.wait(PATIENCE)


class Client(Process):
    def __init__(self, server, name, *flags):
        super().__init__(
            [BIN / "troupe-client", *([] if "--server" in flags else ["--server", server.game]),
             "--json", "--character", name, *flags],
            server.home / "clients.log", {**CLEAN_ENVIRONMENT, "XDG_STATE_HOME": str(server.home)})
        self.notices = []
        self.joined = self.read()

    def read(self):
        reply = json.loads(self.read_line())
        self.notices += reply.get("notices", [])
        return reply

    def ask(self, line):
        print(line, file=self.popen.stdin, flush=True)
        return self.read()

    def must(self, line):
        reply = self.ask(line)
        assert reply["ok"], f"{line} gave {reply}"
        return reply

    def sheet(self):
        return self.must("sheet")["sheet"]

    def look(self, name=""):
        return self.must(f"look {name}")["look"]

    def told(self, kind):
        """Waits for notices of this kind, and gives their items."""
        def heard():
            self.must("wait 1")
            return [notice["id"] for notice in self.notices if notice["kind"] == kind]
        return eventually(heard)

    def quit(self):
        self.must("quit")
        self.popen.wait(PATIENCE)


class Reply:
    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.text = response.read().decode()

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def refusal(self):
        return self.status, self.json.get("error")

    def must(self, status=200):
        assert self.status == status, f"{self.status}: {self.text}"
        return self.json


class Events:
    """Gives each entry of /v1/events, until the server ends the stream."""

    def __init__(self, server, query, headers):
        self.connection = server.connect()
        self.connection.request("GET", f"/v1/events?{query}",
                                headers={"Authorization": f"Bearer {server.token}", **headers})
        self.response = self.connection.getresponse()
        self.cursor = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.response.close()
        self.connection.close()

    def __iter__(self):
        return self

    def __next__(self):
        fields = {}
        while (line := self.response.readline().decode()).endswith("\n"):
            if line != "\n":
                fields.update([line[:-1].partition(": ")[::2]])
                continue
            self.cursor = fields["id"]
            if "data" in fields:
                return json.loads(fields["data"])
        raise StopIteration


class Server:
    def __init__(self, home, flags, environment):
        self.home = home
        self.data = home / "data"
        self.flags = flags
        self.environment = {**CLEAN_ENVIRONMENT, **environment}
        self.prepare = None  # runs in the server's process, before the program
        self.listen = "127.0.0.1:0"
        self.process = None
        self.clients = []

    def start(self):
        self.process = Process(
            [BIN / "troupe", "serve", "--data", self.data, "--listen", self.listen,
             "--admin", "127.0.0.1:0", *self.flags], self.home / "server.log", self.environment,
            self.prepare)
        self.banner = self.process.read_line() + self.process.read_line()
        found = re.match(r"admin API on http://127\.0\.0\.1:(\d+)\n.*listening on (\S+)",
                         self.banner)
        self.port, self.game = int(found[1]), found[2]
        self.token = (self.environment.get("TROUPE_ADMIN_TOKEN")
                      or (self.data / "admin.token").read_text().strip())

    def stop(self, how=signal.SIGTERM):
        while self.clients:
            self.clients.pop().end()
        return self.process.end(how)

    def restart_under_players(self, how=signal.SIGKILL):
        self.process.end(how)
        self.listen = self.game
        self.start()

    def restart(self, how=signal.SIGKILL):
        """Afterwards no player's character is in memory."""
        self.stop(how)
        self.start()

    def log(self):
        return (self.home / "server.log").read_text()

    def join(self, name, *flags):
        self.clients.append(Client(self, name, *flags))
        return self.clients[-1]

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def call(self, method, target, body=None, headers=None):
        """A header that is given as None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        connection = self.connect()
        try:
            connection.request(method, target, json.dumps(body) if isinstance(body, dict) else body,
                               {name: value for name, value in headers.items()
                                if value is not None})
            reply = Reply(connection.getresponse())
        finally:
            connection.close()
        contract.check_exchange(method, target, body, reply)
        return reply

    def get(self, target):
        return self.call("GET", target)

    def post(self, target, body=None):
        return self.call("POST", target, body)

    def submit(self, body, key=None, headers=None):
        return self.call("POST", "/v1/transactions", body,
                         {"Idempotency-Key": key or str(uuid.uuid4()), **(headers or {})})

    def transact(self, *ops, key=None, reason="test"):
        return self.submit({"reason": reason, "ops": list(ops)}, key)

    def do(self, *ops, **more):
        return self.transact(*ops, **more).must()["results"]

    def create(self, *names, **fields):
        for name in names:
            owner = {} if fields.get("npc") else {"account": f"account of {name}"}
            self.post("/v1/characters", {"name": name, **owner, **fields}).must(201)

    def character(self, name):
        return self.get("/v1/characters/" + quote(name)).must()

    def sheet(self, name):
        return self.character(name)["sheet"]

    def ledger(self, after="0", kinds=""):
        page = self.get(f"/v1/ledger?after={after}&limit=1000{kinds and '&kinds='}{kinds}").must()
        return page["entries"] + (self.ledger(page["next"], kinds) if page["more"] else [])

    def metrics(self):
        lines = self.call("GET", "/metrics", headers={"Authorization": None}).text.splitlines()
        return {name: float(value) for name, value in
                (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))}

    def make_token(self, name, *scopes):
        """Gives the headers that bear it."""
        made = self.post("/v1/tokens", {"name": name, "scopes": list(scopes)}).must(201)
        return {"Authorization": f"Bearer {made['token']}"}

    def follow(self, query="", headers=None):
        return Events(self, query, headers or {})

    def edit_stopped(self, statement):
        assert self.stop() == 0
        if ON_POSTGRES:
            shared_postgres().sql(statement, self.environment["TROUPE_DATABASE"])
        else:
            with closing(sqlite3.connect(self.data / "troupe.db")) as database, database:
                database.execute(statement)
        self.start()


class ServerTest(unittest.TestCase):
    """Each test ends with a clean stop and a clean audit."""

    maxDiff = None

    def folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def serve(self, *flags, **environment):
        if ON_POSTGRES:
            environment["TROUPE_DATABASE"] = shared_postgres().new_database()
        server = Server(self.folder(), flags, environment)
        self.addCleanup(self.finish, server)
        server.start()
        return server

    def finish(self, server):
        self.assertEqual(server.stop(), 0, server.log())
        audit = troupe("audit", "--data", server.data, environment=server.environment)
        self.assertEqual(audit.returncode, 0, audit.stdout + audit.stderr)
