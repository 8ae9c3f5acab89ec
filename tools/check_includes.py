#!/usr/bin/env python3
"""Checks that each module includes only those below it, and that the rules stay pure."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A module may also include whatever these may.
ARROWS: dict[str, list[str]] = {
    "shared/core": [],
    "shared/content": ["shared/core"],
    "shared/sheet": ["shared/content"],
    "shared/presence": ["shared/content"],
    "shared/derive": ["shared/presence"],
    "shared/command": ["shared/sheet", "shared/presence"],
    "shared/wire": ["shared/command"],
    "shared/frames": ["shared/presence"],
    "shared/datagram": ["shared/wire"],
    "shared/cipher": ["shared/datagram"],
    "shared/replica": ["shared/datagram", "shared/frames", "shared/derive"],
    "shared/text": ["shared/command", "shared/derive"],
    "shared/names": ["shared/core"],
    "shared/net": ["shared/core"],
    "server/authoring": ["shared/wire", "shared/text", "shared/names", "server/lua"],
    "server/lua": ["shared/content"],
    "server/models": ["server/authoring"],
    "server/records": ["shared/command", "shared/names"],
    "server/world": ["server/records", "shared/text"],
    "server/json": ["server/world"],
    "server/scripts": ["server/json", "server/lua"],
    "server/store": ["server/records"],
    "server/store/sql": ["server/store", "server/auth"],
    "server/store/sqlite": ["server/store/sql"],
    "server/store/postgres": ["server/store/sqlite"],
    "server/session": ["server/records", "shared/wire"],
    "server/replication": ["shared/wire", "shared/frames"],
    "server/auth": ["shared/core"],
    "server/engine": ["server/scripts", "server/store", "server/session", "server/replication",
                      "server/auth", "shared/net"],
    "server/rehearsal": ["server/engine", "server/store/sqlite", "shared/replica"],
    "server/transport": ["shared/cipher", "shared/frames", "shared/net"],
    "server/cluster": ["server/engine"],
    "server/console": [],
    "server/http": ["shared/net", "server/auth"],
    "server/api": ["server/http", "server/cluster", "server/transport",
                   "server/authoring", "server/console"],
    "server/tools": ["server/models", "server/rehearsal", "server/store/postgres"],
    "server/app": ["server/api", "server/tools"],
    "client_stub/connection": ["shared/replica", "shared/cipher", "shared/net"],
    "client_stub/c": ["client_stub/connection", "shared/text"],
    "client_stub/cli": ["client_stub/connection", "shared/text", "shared/names"],
    "client_stub/load": ["client_stub/connection"],
    "client_stub/bots": ["client_stub/load", "shared/text"],
    "client_stub/js": ["client_stub/c"],
    "client_stub/csharp": ["client_stub/c"],
    "client_stub/godot": ["client_stub/c"],
    "client_stub/examples": ["client_stub/connection"],
}

# These must give the same result everywhere, so they have no I/O, clock, thread or hash order.
PURE = {"shared/core", "shared/content", "shared/sheet", "shared/presence", "shared/derive",
        "shared/command", "shared/wire", "shared/frames", "shared/datagram", "shared/replica",
        "server/world"}
IMPURE_HEADERS = {"chrono", "cmath", "ctime", "filesystem", "fstream", "iostream", "mutex",
                  "random", "ranges", "thread", "unordered_map", "unordered_set"}

INCLUDE = re.compile(r'^#include ["<]([^">]+)[">]', re.MULTILINE)
TOP_FOLDERS = ("shared", "server", "client_stub")


def reachable(module: str) -> set[str]:
    return {module}.union(*(reachable(below) for below in ARROWS[module]))


def module_of(path: str) -> str:
    folder = path.rpartition("/")[0]
    return folder if folder in ARROWS else "/".join(path.split("/")[:2])


def problems(path: str, text: str) -> Iterator[str]:
    module = module_of(path)
    if module not in ARROWS:
        yield f"{path}: {module} is not listed in tools/check_includes.py"
        return
    for included in INCLUDE.findall(text):
        top = included.split("/")[0]
        if top in (*TOP_FOLDERS, "tests") and module_of(included) not in reachable(module):
            yield f"{path}: {module} may not include {included}"
        elif top == "proto" and module != "shared/wire":
            yield f"{path}: only shared/wire may include generated code"
        elif module in PURE and included in IMPURE_HEADERS:
            yield f"{path}: {module} is pure, and may not include <{included}>"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    files = [path for top in TOP_FOLDERS for path in sorted((root / top).rglob("*"))
             if path.suffix in (".h", ".c", ".cpp") and "node_modules" not in path.parts]
    found = [problem for path in files
             for problem in problems(path.relative_to(root).as_posix(), path.read_text())]
    print("\n".join([*found, f"includes: {len(found)} problems in {len(files)} files"]))
    return 1 if found or not files else 0


if __name__ == "__main__":
    sys.exit(main())
