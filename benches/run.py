"""Races lifeleap against whichever of Golly, python-lifelib and gol_engines are installed.

Each run is a cold process, timed without its start-up and loading. Each peer runs once, and is cut
off when it can no longer win; lifeleap and the fastest are then repeated. A ratio is the other's
median time over lifeleap's, and ">" marks a run that was cut off. The exit status is 1 if answers
disagree or lifeleap fails.
"""

import argparse
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import lifeleap as ll
from programs import PEERS, Task
from race import Race, measure
from report import markdown
from rows import GROUPS, Row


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


def program(text: str) -> Path:
    if not (found := shutil.which(os.path.expanduser(text))):
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return absolute(found)


def parser_of(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)

    def add(name: str, kind: Callable[[str], object], default: object, meaning: str) -> None:
        shown = f"{meaning} (default: %(default)s)" if default else meaning
        parser.add_argument(name, type=kind, default=default, help=shown)

    rows = [*GROUPS, *(row.name for group in GROUPS.values() for row in group)]
    usual, peers = (
        ",".join(GROUPS).removesuffix(",extra"),
        ["golly", "lifelib", "gol", *PEERS, "none"],
    )
    add("--rows", names_from(rows), usual, f"some of: {', '.join(rows)}")
    add("--peers", names_from(peers), "golly,lifelib,gol", f"some of: {', '.join(peers)}")
    add("--baseline", program, None, "the Python of another build of lifeleap, to race as well")
    add("--repeats", int, 3, "runs for each median")
    add("--slow", float, 5, "a run of more seconds than this is not repeated")
    add("--limit", float, None, "seconds for a run of a peer (default: the row's, mostly 30)")
    add("--memory", int, 4000, "each program's budget, in megabytes")
    add("--threads", int, None, "lifeleap's threads (default: all cores)")
    add("--method", str, "auto", "lifeleap's method; the baseline keeps to auto")
    add("--patterns", absolute, ".", "the large patterns, from the res folder of gol_engines")
    add("--golly", absolute, "/usr/share/golly", "the folder with Golly's Patterns and Rules")
    add("--bgolly", program, shutil.which("bgolly"), "Golly's command")
    add("--gol-engines", program, shutil.which("gol_engines_cli"), "the command of gol_engines")
    add("--lifelib-python", program, sys.executable, "a Python that has python-lifelib")
    add("--output", absolute, "target/bench", "the folder for the results")
    return parser


def output_of(*command: Path | str) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def set_up(options: argparse.Namespace) -> str:
    """Gets ready for a race, and returns the line of `find_programs`."""
    options.output.mkdir(parents=True, exist_ok=True)
    # A race that is killed still writes what it has.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return find_programs(options)


def find_programs(options: argparse.Namespace) -> str:
    """Sets `options.programs`, and returns a line that names them and the machine."""
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    facts = [
        model[1] if model else platform.processor(),
        f"{os.cpu_count()} cores",
        ll.stats().simd,
    ]
    facts += [platform.system(), f"Python {platform.python_version()}"]
    if options.bgolly and (version := re.search(r"bgolly (\S+)", output_of(options.bgolly))):
        facts.append(f"Golly {version[1]}")
    ask = "from importlib.metadata import version; print(version('python-lifelib'))"
    if lifelib := output_of(options.lifelib_python, "-c", ask):
        facts.append(f"python-lifelib {lifelib}")
    options.programs = {"golly": options.bgolly, "gol": options.gol_engines}
    options.programs["lifelib"] = lifelib and options.lifelib_python
    return ", ".join(facts)


def run_row(row: Row, options: argparse.Namespace) -> Race:
    print(f"{row.name} ...", file=sys.stderr, flush=True)
    try:
        pattern = row.source({"golly": options.golly / "Patterns", "large": options.patterns})
    except FileNotFoundError as error:
        return Race(row, skipped=[f"all ({error.filename} is missing: see --patterns and --golly)"])
    ll.clear_cache()
    with tempfile.TemporaryDirectory(prefix="lifeleap-bench-") as folder:
        return measure(Task(row, pattern, Path(folder), options))


def main() -> int:
    options = parser_of(__doc__).parse_args()
    machine, races = set_up(options), list[Race]()
    try:
        for group, rows in GROUPS.items():
            races.extend(
                run_row(row, options) for row in rows if {group, row.name} & {*options.rows}
            )
    finally:
        results = {race.row.name: race.results for race in races}
        record = {"version": 2, "machine": machine, "rows": results}
        (options.output / "results.json").write_text(json.dumps(record, indent=1, default=vars))
        (options.output / "results.md").write_text(text := markdown(machine, races))
        print(text, end="")
    return 1 if any(race.faults for race in races) else 0


if __name__ == "__main__":
    sys.exit(main())
