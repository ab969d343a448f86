"""Runs lifeleap beside whichever of Golly, python-lifelib and gol_engines are installed.

Each run is a cold process. Peers run once each, and are cut off when they can no longer win; the
fastest is then repeated. The ratio is its median time over lifeleap's. ">" marks a run that was cut
off. The exit status is 1 if populations disagree or lifeleap fails, not if a target is missed.
"""

import argparse
import dataclasses
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import figures
import plot
import race
import report
from peers import PEERS
from workloads import TABLES, rows_named

PARTS = ("lifeleap", "peers", "methods", "watched", "memory")
ROWS = [row.name for rows in TABLES.values() for row in rows]
FIGURES = [figure.name for figure in figures.FIGURES]
GROUPS = [*TABLES, "figures", "plot"]

Outcome = TypeVar("Outcome")


def names_from(choices: list[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.split(",")
        if unknown := [name for name in names if name not in choices]:
            raise argparse.ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(choices)}")
        return names

    return parse


def absolute(text: str) -> Path:
    # Not resolved: a virtual environment's Python is a link that must be called by its own name.
    return Path(text).expanduser().absolute()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add, environment = parser.add_argument, os.environ.get
    rows = [*GROUPS, *ROWS, *FIGURES]
    peers = ["golly", "lifelib", "gol", *(peer.name for peer in PEERS)]
    add("--rows", type=names_from(rows), default=GROUPS, help=f"some of: {', '.join(rows)}")
    add("--peers", type=names_from(peers), help=f"some of: {', '.join(peers)}")
    add(
        "--skip",
        type=names_from(PARTS),
        default=[],
        help="some of: lifeleap, peers, methods (the forced ones), watched (runs with progress and "
        "timeout), memory (letting Golly's hashing run on after it has lost, to learn its memory)",
    )
    add("--repeats", type=int, default=3, help="runs for each median (default: 3)")
    add("--threads", type=int, help="lifeleap's threads (default: all cores)")
    add(
        "--patterns",
        type=absolute,
        default=environment("LIFELEAP_BENCH_PATTERNS"),
        help="the folder with gemini.mc.gz, caterpillar.mc.gz and pi.mc.gz, which are in the res "
        "folder of gol_engines (default: $LIFELEAP_BENCH_PATTERNS)",
    )
    add(
        "--lifelib-python",
        type=absolute,
        default=environment("LIFELEAP_BENCH_LIFELIB_PYTHON", sys.executable),
        help="a Python with python-lifelib (default: $LIFELEAP_BENCH_LIFELIB_PYTHON, or this one)",
    )
    add("--golly", type=absolute, default="/usr/share/golly", help="holds Patterns and Rules")
    add("--bgolly", type=absolute, default=shutil.which("bgolly"), help="(default: from PATH)")
    add("--gol-engines", type=absolute, default=shutil.which("gol_engines_cli"), help="(likewise)")
    add(
        "--output",
        type=absolute,
        default=Path(__file__).parent.parent / "target" / "bench",
        help="the folder for results.json, results.md and replicators.png (default: target/bench)",
    )
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    for program in (options.bgolly, options.gol_engines, options.lifelib_python):
        if program and not shutil.which(program):
            parser.error(f"{program} is not a program")
    options.parts = set(PARTS) - set(options.skip)
    return options


def output_of(*command: Path | str) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def describe_machine(options: argparse.Namespace) -> dict[str, str]:
    """Also forgets the Python given for lifelib, if lifelib is not in it."""
    processor = platform.processor()
    if (cpuinfo := Path("/proc/cpuinfo")).exists():
        model = re.search(r"model name\s*: (.*)", cpuinfo.read_text())
        processor = model[1] if model else processor
    machine = {
        "Processor": f"{processor}, {os.cpu_count()} cores",
        "System": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
    }
    if options.bgolly and (version := re.search(r"bgolly (\S+)", output_of(options.bgolly))):
        machine["Golly"] = version[1]
    ask_version = "from importlib.metadata import version; print(version('python-lifelib'))"
    if version := output_of(options.lifelib_python, "-c", ask_version):
        machine["python-lifelib"] = version
    else:
        options.lifelib_python = None
    return machine


def announce(name: str, measure: Callable[..., Outcome], *arguments: object) -> Outcome:
    print(f"{name} ... ", end="", file=sys.stderr, flush=True)
    began = time.monotonic()
    outcome = measure(*arguments)
    ratio = f"{outcome.ratio:.2f}x, " if getattr(outcome, "ratio", None) else ""
    print(f"{ratio}took {time.monotonic() - began:.0f} s", file=sys.stderr)
    return outcome


def save(
    folder: Path,
    machine: dict[str, str],
    races: list[race.Race],
    records: list[figures.Record],
    curves: plot.Curves,
) -> str:
    rows = [dataclasses.asdict(row) | {"ratio": row.ratio} for row in races]
    results = {"version": 1, "machine": machine, "rows": rows, "figures": records, "plot": curves}
    (folder / "results.json").write_text(json.dumps(results, indent=1) + "\n")
    text = report.markdown(machine, races, records)
    (folder / "results.md").write_text(text)
    return text


def main() -> int:
    options = parse_options()
    machine, races, records, curves = describe_machine(options), [], [], {}
    options.output.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory(prefix="lifeleap-bench-") as scratch:
            options.scratch = Path(scratch)
            for row in rows_named(options.rows):
                races.append(announce(row.name, race.measure, row, options))
                save(options.output, machine, races, records, curves)
            if "lifeleap" in options.parts:
                for figure in figures.FIGURES:
                    if {"figures", figure.name} & set(options.rows):
                        records.append(announce(figure.name, figures.measure, figure, options))
                if "plot" in options.rows:
                    curves = announce("plot", plot.measure, options)
                    plot.draw(curves, options.output / "replicators.png")
    finally:
        print("\n" + save(options.output, machine, races, records, curves))
    return 1 if any(report.faults(races, records)) else 0


if __name__ == "__main__":
    sys.exit(main())
