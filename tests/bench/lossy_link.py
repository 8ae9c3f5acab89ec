#!/usr/bin/env python3
"""Joins two network namespaces of its own by a slow link that loses real IP packets.

Run as: unshare --user --map-root-user --net lossy_link.py ROUND_TRIP_MS LOSS_PERCENT BURST_MS

It prints the ids of a process at each end, for nsenter. For each line of input it then prints the
bytes that have been sent each way, headers included, until its input ends. With a BURST_MS, the
same share of packets is lost, but in outages of that length, which each client has apart.
"""

import fcntl
import os
import random
import select
import struct
import subprocess
import sys
import time
from collections import deque

SERVER_ADDRESS, CLIENT_ADDRESS = "10.74.50.1", "10.74.50.2"
TUNSETIFF, IFF_TUN_WITHOUT_HEADER = 0x400454CA, 0x1001


def open_tunnel(name: str) -> int:
    tunnel = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
    fcntl.ioctl(tunnel, TUNSETIFF, struct.pack("16sH", name.encode(), IFF_TUN_WITHOUT_HEADER))
    return tunnel


def bring_up(pid: int, name: str, address: str) -> None:
    for words in (f"address add {address}/24 dev {name}", f"link set {name} up txqueuelen 10000",
                  "link set lo up"):
        subprocess.run(["nsenter", "--net", "--target", str(pid), "ip", *words.split()], check=True)


class Loss:
    def __init__(self, percent: float, burst_s: float) -> None:
        self.share, self.burst_s = percent / 100, burst_s
        self.dice = random.Random(1)
        self.outages: dict[bytes, float] = {}  # when the next begins, by the ports

    def takes(self, packet: bytes, now: float) -> bool:
        if not self.burst_s:
            return self.dice.random() < self.share
        ports = packet[20:24]
        begins = self.outages.get(ports, now - self.burst_s)
        while now >= begins + self.burst_s:
            begins += self.burst_s + self.dice.expovariate(self.share / self.burst_s)
        self.outages[ports] = begins
        return now >= begins


def relay(near: int, far: int, delay_s: float, loss: Loss) -> None:
    in_flight: deque[tuple[float, int, bytes]] = deque()
    sent = {near: 0, far: 0}
    while True:
        wait_s = max(in_flight[0][0] - time.monotonic(), 0) if in_flight else None
        for source in select.select([near, far, 0], [], [], wait_s)[0]:
            if source == 0:
                if not os.read(0, 64):
                    return
                print(sent[near], sent[far], flush=True)
                continue
            packet, now = os.read(source, 2048), time.monotonic()
            sent[source] += len(packet)
            if not loss.takes(packet, now):
                in_flight.append((now + delay_s, far if source == near else near, packet))
        while in_flight and in_flight[0][0] <= time.monotonic():
            os.write(*in_flight.popleft()[1:])


def main() -> None:
    round_trip_ms, percent, burst_ms = map(float, sys.argv[1:])
    near, far = open_tunnel("near"), open_tunnel("far")
    with subprocess.Popen(["unshare", "--net", "sh", "-c", "echo; exec cat"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as far_end:
        assert far_end.stdout
        far_end.stdout.readline()
        subprocess.run(["ip", "link", "set", "far", "netns", str(far_end.pid)], check=True)
        bring_up(os.getpid(), "near", SERVER_ADDRESS)
        bring_up(far_end.pid, "far", CLIENT_ADDRESS)
        print(os.getpid(), far_end.pid, flush=True)
        relay(near, far, round_trip_ms / 2000, Loss(percent, burst_ms / 1000))


if __name__ == "__main__":
    main()
