#!/usr/bin/env python3
"""Measures Troupe beside Colyseus, over loopback. See docs/performance.md."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from chart import chart
from parts import PARTS, USUAL_PARTS
from report import Series, number, report
from rig import LOAD_CORE, SERVER_CORE, Failure, Rig


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:<10}{part.__doc__}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"parts:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help="what to measure, by default all but the soak; "
                             "`report` measures nothing")
    parser.add_argument("--build", type=Path, default=Path("build"), help="a Release build")
    parser.add_argument("--repeats", type=int, default=3, help="of each comparison")
    parser.add_argument("--seconds", type=int, default=5, help="measured in each run")
    parser.add_argument("--warm-up-seconds", type=int, default=3)
    parser.add_argument("--profile", action="store_true",
                        help="record each server with perf, which slows it")
    parser.add_argument("--chart", type=Path, help="where to draw; by default beside the results")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*PARTS, "report"}:
        parser.error(f"there is no part named {', '.join(sorted(unknown))}")
    if min(arguments.repeats, arguments.seconds, arguments.warm_up_seconds) < 1:
        parser.error("counts and times must be at least 1")
    if SERVER_CORE == LOAD_CORE:
        parser.error("the server and its load need a core each")
    return arguments


def run_part(name: str, rig: Rig, repeats: int, file: Path) -> bool:
    """Saves after every run, so that a late failure loses nothing."""
    series: Series = {}
    try:
        for label, run in PARTS[name](rig, repeats):
            series.setdefault(label, []).append(run)
            file.write_text(json.dumps(series, indent=1))
            cost = f": {number(run['cpu_us'])} µs a client a tick" if "cpu_us" in run else ""
            print(f"{name}: {label}{cost}", file=sys.stderr)
    except (Failure, OSError, subprocess.TimeoutExpired) as failure:
        print(f"{name} failed: {failure}", file=sys.stderr)
        return False
    return True


def main() -> int:
    arguments = parse_arguments()
    rig = Rig(arguments.build.resolve(), arguments.seconds, arguments.warm_up_seconds,
              arguments.profile)
    results = rig.build / "bench"
    results.mkdir(exist_ok=True)
    files = {name: results / f"{name}.json" for name in PARTS}
    finished = [run_part(name, rig, arguments.repeats, files[name])
                for name in arguments.parts or USUAL_PARTS if name in PARTS]

    series: Series = {}
    for file in filter(Path.exists, files.values()):
        series.update(json.loads(file.read_text()))
    print(report(series))
    try:
        (arguments.chart or results / "performance.svg").write_text(chart(series))
    except KeyError as missing:
        print(f"There is no chart without a run of {missing}.", file=sys.stderr)
    return 0 if all(finished) else 1


if __name__ == "__main__":
    sys.exit(main())
