"""lifeleap and its peers: how each is run and timed."""

import json
import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import lifeleap as ll
from process import Process, Result
from rows import Row

CHILDREN = Path(__file__).parent / "children"
GOLLY_ALGORITHMS = {
    "golly-hash": "HashLife",
    "golly-quick": "QuickLife",
    "golly-table": "RuleLoader",
    "golly-generations": "Generations",
    "golly-jvn": "JvN",
    "golly-larger": "Larger than Life",
}


@dataclass
class Task:
    """A row and its pattern, which every program reads from a file in `folder`."""

    row: Row
    pattern: ll.Pattern
    folder: Path
    options: Namespace

    def file(self, suffix: str) -> Path:
        path = self.folder / f"start{suffix}"
        if not path.exists():
            bare = self.pattern.with_metadata(name=None, author=None, comments=None)
            bare.with_generation(0).save(path)
        return path


def run_script(script: str, python: Path, task: Task, limit: float, **request: object) -> Result:
    """Runs a script of `children`, which prints "start" and then a `Result` as JSON."""
    row = task.row
    request |= {"job": row.job, "size": row.size, "path": task.file(".mc")}
    request |= {"megabytes": task.options.memory}
    # Without -E, a PYTHONPATH would give the baseline this build's package.
    flags = ["-E"] if python == task.options.baseline else []
    command = [python, *flags, CHILDREN / script, json.dumps(request, default=str)]
    process = Process(command, task.folder, limit, start="start$", stop="stop$")
    answers = process.find(r"\{.*\}$")
    return Result(**json.loads(answers[-1][1][0])) if answers else process.unfinished()


def run_lifeleap(python: Path, task: Task, limit: float, method: str = "auto") -> Result:
    request = {"threads": task.options.threads, "method": method, "moves_by": task.row.moves_by}
    # An older build finds Golly's tables only if told where. This one must use its built-in rules.
    request["rules"] = task.options.golly / "Rules" if python == task.options.baseline else None
    return run_script("with_lifeleap.py", python, task, limit, **request)


def run_lifelib(layers: int, python: Path, task: Task, limit: float) -> Result:
    rule = str(task.pattern.rule)
    return run_script("with_lifelib.py", python, task, limit, layers=layers, rule=rule)


def golly_command(peer: str, bgolly: Path, task: Task, *more: object) -> list[object]:
    algorithm, options = GOLLY_ALGORITHMS[peer], task.options
    file = task.file(".rle" if algorithm in ("QuickLife", "Larger than Life") else ".mc")
    rule, rules = task.pattern.rule, options.golly / "Rules"
    if rule.source and not (rules / f"{rule.name}.rule").exists():
        rule.save(task.folder / f"{rule.name}.rule")
        rules = task.folder
    command = [bgolly, "-b", "-a", algorithm, "-M", options.memory, "-s", f"{rules}/"]
    return [*command, *more, file]


def run_golly(peer: str, bgolly: Path, task: Task, limit: float) -> Result:
    row = task.row
    step = 1 if row.job == "series" else row.size
    command = golly_command(peer, bgolly, task, "-m", row.size, "-i", step)
    # Golly counts the population once before it starts. That is part of loading.
    counted = r"(\S+) pop ([\d,]+)$"
    process = Process(command, task.folder, limit, start=counted)
    counts = [match for _, match in process.find(counted)]
    reached = [match[1] for _, match in process.find(r"[\d.e+-]+ ([\d,]+)$")]
    if len(counts) != len(reached) or reached[-1:] != [f"{row.size:,}"]:
        return process.unfinished()
    return Result(float(counts[-1][1]) - float(counts[0][1]), int(counts[-1][2].replace(",", "")))


def run_gol_engines(engine: str, workers: int, program: Path, task: Task, limit: float) -> Result:
    gigabytes, exponent = max(1, round(task.options.memory / 1024)), task.row.size.bit_length() - 1
    command = [program, "update", task.file(".mc"), "-o", "out.mc", "-m", gigabytes, "-g", exponent]
    command += ["-p", "-e", engine, "-w", workers]
    loaded, updated, counted = "Loaded", r"Updated .* in ([\d.]+) secs", r"Population: ([\d_]+)"
    process = Process(command, task.folder, limit, start=loaded, stop=updated, last=counted)
    if not process.find(counted):
        return process.unfinished()
    (began, _), (ended, claim) = process.find(loaded)[0], process.find(updated)[0]
    # It prints tenths of a second. The arrival of its lines supplies the further digits.
    seconds = min(max(ended - began, float(claim[1]) - 0.05), float(claim[1]) + 0.05)
    return Result(seconds, int(process.find(counted)[0][1][1]))


# A name's first word is the program. Each has a title, and a function that takes the program.
PEERS: dict[str, tuple[str, Callable[[Path, Task, float], Result]]] = {
    **{
        peer: (f"Golly {algorithm}", partial(run_golly, peer))
        for peer, algorithm in GOLLY_ALGORITHMS.items()
    },
    "lifelib-hash": ("lifelib", partial(run_lifelib, 1)),
    "lifelib-stream": ("lifelib StreamLife", partial(run_lifelib, -1)),
    "gol-hash": ("gol_engines", partial(run_gol_engines, "hashlife-st", 1)),
    "gol-threads": ("gol_engines, threaded", partial(run_gol_engines, "hashlife", os.cpu_count())),
    "gol-stream": ("gol_engines StreamLife", partial(run_gol_engines, "streamlife-st", 1)),
}
