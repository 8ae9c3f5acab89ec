"""Turns the saved runs into Markdown tables."""

import statistics
from collections.abc import Callable, Iterable, Iterator

from parts import HELD_TICKS_PER_SECOND
from rig import Run
from scripted import OPS

Series = dict[str, list[Run]]


def median(series: Series, name: str, key: str) -> float:
    return statistics.median(run[key] for run in series[name])


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def with_spread(runs: list[Run], key: str) -> str:
    values = [run[key] for run in runs]
    spread = f" ({number(min(values))}–{number(max(values))})" if len(values) > 1 else ""
    return number(statistics.median(values)) + spread


def table(heads: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [heads, *rows]]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:], ""])


def series_table(series: Series, columns: dict[str, str]) -> str:
    """Of the series that have the first column, which also shows its spread."""
    first, *others = columns
    rows = [[name, with_spread(runs, first),
             *(number(median(series, name, key)) if key in runs[0] else "" for key in others)]
            for name, runs in series.items() if first in runs[0]]
    return table(["Run", *columns.values()], rows) if rows else ""


def targets(series: Series) -> Iterator[list[str]]:
    def of(name: str, key: str) -> Callable[[], float]:
        return lambda: median(series, name, key)

    def ratio(name: str, other: str, key: str) -> Callable[[], float]:
        return lambda: median(series, name, key) / median(series, other, key)

    def to_peer(workload: str, key: str) -> Callable[[], float]:
        return ratio(f"troupe {workload}", f"colyseus {workload}", key)

    def derivation(key: str) -> Callable[[], float]:
        return lambda: of("derive_appearance", key)() + of("derive_activity", key)()

    def total(key: str) -> Callable[[], float]:
        return lambda: sum(run.get(key, 0) for runs in series.values() for run in runs)

    held = HELD_TICKS_PER_SECOND
    for measure, figure, bound, limit in [
        ("world: CPU, to Colyseus", to_peer("world", "cpu_us"), "≤", 0.2),
        ("world: the world's thread alone, to Colyseus",
         lambda: of("troupe world", "world_us")() / of("colyseus world", "cpu_us")(), "≤", 0.1),
        ("plaza: CPU, to Colyseus", to_peer("plaza", "cpu_us"), "≤", 0.4),
        ("twitch: CPU, to Colyseus", to_peer("twitch", "cpu_us"), "≤", 0.4),
        ("2 % playing: CPU, to world", ratio("world, 2 % playing", "troupe world", "cpu_us"),
         "≤", 0.2),
        *((f"Frames over 100 ms late at {link}: %",
           of(f"datagrams at {link}", "late_frames_percent"), "≤", most)
          for link, most in (("150 ms, 2 %", 0.1), ("150 ms, 5 %", 0.5))),
        ("Bytes with headers at 80 ms, to the stream's",
         ratio("datagrams at 80 ms, 0 %", "stream at 80 ms, 0 %", "wire_bytes_down"), "≤", 1.5),
        ("A transaction on a quiet server, median ms", of("backends", "transaction_ms"), "≤", 10),
        ("Payments, to bare SQLite", lambda: of("backends", "payments_per_second")()
         / of("backends", "bare_payments_per_second")(), "≥", 0.5),
        ("world on the stream: bytes, to Colyseus",
         ratio("world on the stream", "colyseus world", "bytes_per_client_tick"), "≤", 0.2),
        ("2,500 clients: ticks a second", of("world 2500", "ticks_per_second"), "≥", held),
        ("2,500 clients: CPU each, to 250", ratio("world 2500", "world 250", "cpu_us"), "≤", 1.3),
        ("10,000 mostly still: KiB each", of("idle", "kib_per_client"), "≤", 32),
        ("economy: item operations a second", of("economy", "item_operations_per_second"),
         "≥", 30_000),
        ("economy: ticks a second", of("economy", "ticks_per_second"), "≥", held),
        ("world: command to durable reply, p99 ms", of("troupe world", "command_ms_p99"), "≤", 75),
        ("A tenth hostile: the others' p99, to none",
         ratio("a tenth hostile", "none hostile", "command_ms_p99"), "≤", 2),
        ("Public health, a tenth hurt: bytes, to none",
         ratio("a tenth hurt", "nobody hurt", "bytes_per_client_tick"), "≤", 1.3),
        *((f"{name.capitalize()}: CPU, to its command's", of(name, "share"), "≤", 0.5)
          for name in OPS),
        ("1,000 wolves: ticks a second", of("wolves", "ticks_per_second"), "≥", held),
        ("Appearance and activity: ns", derivation("ns"), "≤", 1000),
        ("Appearance and activity: allocations", derivation("allocations"), "≤", 0),
        ("100,000 stored: start-up, to 1,000",
         ratio("stored 100000", "stored 1000", "start_ms"), "≤", 2),
        ("100,000 stored: login, to 1,000",
         ratio("stored 100000", "stored 1000", "login_ms"), "≤", 2),
        ("1,000 in one view: clients dropped", of("crowd", "dropped"), "≤", 0),
        ("world on PostgreSQL: CPU, to SQLite",
         ratio("world on PostgreSQL", "world on SQLite", "cpu_us"), "≤", 1.3),
        ("economy on PostgreSQL: item operations, to SQLite",
         ratio("economy on PostgreSQL", "economy on SQLite", "item_operations_per_second"),
         "≥", 0.5),
        ("A change of zone between nodes, p99 ms", of("commute", "zone_change_ms_p99"), "≤", 300),
        ("All runs: state hashes failed", total("mismatches"), "≤", 0),
    ]:
        try:
            value = figure()
        except KeyError:
            continue  # its part has not been run
        met = value <= limit if bound == "≤" else value >= limit
        yield [measure, f"{bound} {number(limit)}", number(value), "met" if met else "**missed**"]


def report(series: Series) -> str:
    tables = [
        series_table(series, {
            "cpu_us": "µs a client a tick", "world_us": "On the world's thread",
            "core_percent": "% of a core",
            "ticks_per_second": "Ticks/s", "visible": "In view",
            "bytes_per_client_second": "B/s a client", "packets_per_client_second": "Packets/s",
            "mib": "MiB"}),
        series_table(series, {"start_ms": "Start-up, ms", "login_ms": "Login, ms",
                              "load_us": "Reading the character, µs", "audit_s": "Audit, s",
                              "backup_s": "Backup, s", "backup_mb": "MB"}),
        series_table(series, {
            "database_percent": "The database, % of a core", "commits_per_second": "Commits/s",
            "commit_ms": "ms a commit", "item_operations_per_second": "Item operations/s",
            "command_ms_p99": "Reply's p99, ms"}),
        series_table(series, {"zone_change_ms_p99": "A change of zone's p99, ms",
                              "zone_change_ms_p50": "Median, ms", "hand_offs": "Changes"}),
        series_table(series, {
            "wire_bytes_down": "B/s down", "wire_bytes_up": "B/s up",
            "late_frames_percent": "Frames over 100 ms late, %",
            "frame_late_ms_max": "The latest, ms"}),
        series_table(series, {"transaction_ms": "A quiet transaction, ms",
                              "payments_per_second": "Payments/s",
                              "bare_payments_per_second": "In bare SQLite"}),
        series_table(series, {"worst_tick_ms": "Dearest tick, at most ms of CPU"}),
        series_table(series, {"hook_us": "µs a hook", "command_us": "µs a command without",
                              "share": "Share"}),
        series_table(series, {"resident_mib": "MiB", "most_open": "Instances that were open"}),
        series_table(series, {"event_p99_ms": "An event's p99, ms", "event_p50_ms": "Median, ms",
                              "events": "Events"}),
        series_table(series, {"ns": "ns", "allocations": "Allocations"}),
        table(["Measure", "Target", "Figure", ""], targets(series))]
    return "\n".join(filter(None, tables))
