"""Two more ways to be a player: a game on the C API, and a bare socket."""

import json
import os
import socket

import flatbuffers

from programs import BIN, CLEAN_ENVIRONMENT, PATIENCE, Process

PILOT = os.environ.get("TROUPE_TEST_PILOT", BIN.parent / "tests/bin/pilot")
HELLO, ADMITTED, CLOSED = 1, 1, 11


class Game(Process):
    def __init__(self, server, **options):
        super().__init__([PILOT, server.game, json.dumps(options)], server.home / "clients.log",
                         CLEAN_ENVIRONMENT)
        self.unheard = []
        server.clients.append(self)

    def tell(self, line):
        print(line, file=self.popen.stdin, flush=True)

    def hear(self, sort, /, **fields):
        """Passes over all before the next message of that type with those fields."""
        while True:
            while not self.unheard:
                self.unheard = json.loads(self.read_line())
            message = self.unheard.pop(0)
            if message["type"] == sort and fields.items() <= message.items():
                return message

    def plays(self):
        return self.hear("status", status="playing")

    def read(self, view):
        self.tell(f"read {view}")
        return self.hear("view")["view"]

    def must(self, line):
        self.tell(f"do {line}")
        reply = self.hear("reply")
        assert reply["ok"], reply


def packet(kind, fill):
    builder = flatbuffers.Builder(256)
    table = fill(builder)
    builder.StartObject(2)
    builder.PrependUint8Slot(0, kind, 0)
    builder.PrependUOffsetTRelativeSlot(1, table, 0)
    builder.Finish(builder.EndObject())
    payload = bytes(builder.Output())
    number, head = len(payload) * 2, b""
    while number >= 128:
        head += bytes([number & 127 | 128])
        number >>= 7
    return head + bytes([number]) + payload


def hello(token="", secret=""):
    def fill(builder):
        text = builder.CreateString(token or secret)
        builder.StartObject(4)
        builder.PrependUint16Slot(0, 1, 0)
        builder.PrependUint16Slot(1, 2, 0)
        builder.PrependUOffsetTRelativeSlot(3 if token else 2, text, 0)
        return builder.EndObject()
    return packet(HELLO, fill)


def dial(address, first_bytes, source="127.0.0.1"):
    host, _, port = address.rpartition(":")
    connection = socket.create_connection((host, int(port)), PATIENCE, (source, 0))
    connection.sendall(first_bytes)
    return connection


def verdict(payload):
    """Of a server's first message: `admitted`, or the error that it closed with."""
    root = flatbuffers.Table(payload, int.from_bytes(payload[:4], "little"))
    kind = payload[root.Pos + root.Offset(4)]
    if kind == ADMITTED:
        return "admitted"
    assert kind == CLOSED, kind
    closed = flatbuffers.Table(payload, root.Indirect(root.Pos + root.Offset(6)))
    refusal = flatbuffers.Table(payload, closed.Indirect(closed.Pos + closed.Offset(4)))
    return refusal.String(refusal.Pos + refusal.Offset(4)).decode()


def answer_on(connection):
    with connection.makefile("rb") as stream:
        while True:
            number, shift = 0, 0
            while (byte := stream.read(1)[0]) >= 128:
                number, shift = number | (byte & 127) << shift, shift + 7
            payload = stream.read((number | byte << shift) // 2)
            root = flatbuffers.Table(payload, int.from_bytes(payload[:4], "little"))
            # One of no known kind only keeps the connection alive.
            if payload[root.Pos + root.Offset(4)] != 255:
                return verdict(payload)


def log_in(server, token):
    with dial(server.game, hello(token)) as connection:
        return answer_on(connection)
