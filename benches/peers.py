"""The other programs: which can do a row, and how each is run and timed."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inputs import Input, converted
from process import Result, run, run_child
from workloads import Row

OWN_RULES = Path(__file__).parent / "rules"


def family(rule: str) -> str:
    """One of "life", "two-state", "bounded" (two-state on a grid), "generations" and "table"."""
    name, _, grid = rule.lower().partition(":")
    if name.count("/") == 2:
        return "generations"
    if "/" not in name and not re.fullmatch(r"life|b\d+|b\d.*s.*|map.{22,}|w\d+", name):
        return "table"
    if grid:
        return "bounded"
    return "life" if name in ("b3/s23", "b3s23", "s23/b3", "23/3", "life") else "two-state"


def is_power_of_two(count: int) -> bool:
    return count.bit_count() == 1


def run_golly(
    algorithm: str,
    row: Row,
    source: Input,
    options: Namespace,
    limit: float,
    *,
    binary_steps: bool = False,
) -> Result:
    if algorithm == "QuickLife" and ".mc" in source.path.suffixes:
        source = converted(source, ".rle", options)
    rules = OWN_RULES if (OWN_RULES / f"{source.rule}.rule").exists() else options.golly / "Rules"
    command = [options.bgolly, "-b", "-a", algorithm, "-M", row.megabytes, "-s", f"{rules}/"]
    command += ["-m", source.generation + row.generations]
    if row.job in ("series", "loop"):
        command += ["-i", 1]
    elif row.job == "advance" and not binary_steps:
        command += ["-i", row.generations]
    counted = r"(\S+) pop ([\d,]+)$"
    # Golly counts the population once before it starts. That is part of loading.
    transcript = run([*command, source.path], options.scratch, limit, starts=counted)
    counts = [match for _, match in transcript.find(counted)]
    reached = transcript.find(r"[\d.e+-]+ ([\d,]+)$")
    target = source.generation + row.generations
    if not counts or len(counts) != len(reached) or reached[-1][1][1] != f"{target:,}":
        return transcript.unfinished(limit)
    seconds = float(counts[-1][1]) - (0 if row.job == "load" else float(counts[0][1]))
    return Result(seconds, int(counts[-1][2].replace(",", "")), transcript.megabytes)


def run_lifelib(layers: int, row: Row, source: Input, options: Namespace, limit: float) -> Result:
    if row.job == "advance":
        source = converted(source, ".mc", options)
    request = {
        "job": row.job,
        "path": source.path,
        "rule": "b3s23" if family(source.rule) == "life" else source.rule,
        "generations": row.generations,
        "megabytes": row.megabytes,
        "layers": layers,
    }
    return run_child(options.lifelib_python, "with_lifelib.py", request, options.scratch, limit)


def run_gol_engines(
    engine: str, workers: int, row: Row, source: Input, options: Namespace, limit: float
) -> Result:
    source = converted(source, ".mc", options)
    command = [options.gol_engines, "update", source.path, "-o", "out.mc"]
    command += ["-m", max(1, round(row.megabytes / 1024)), "-g", row.generations.bit_length() - 1]
    command += ["-p", "-e", engine, "-w", workers]
    loaded, updated, counted = "Loaded", r"Updated .* in ([\d.]+) secs", r"Population: ([\d_]+)"
    transcript = run(command, options.scratch, limit, starts=loaded, stops=updated, last=counted)
    if not transcript.find(counted):
        return transcript.unfinished(limit)
    (began, _), (ended, claim) = transcript.find(loaded)[0], transcript.find(updated)[0]
    # It prints tenths of a second. The arrival of its lines supplies the further digits.
    seconds = min(max(ended - began, float(claim[1]) - 0.05), float(claim[1]) + 0.05)
    return Result(seconds, int(transcript.find(counted)[0][1][1]), transcript.megabytes)


def run_numpy(row: Row, source: Input, options: Namespace, limit: float) -> Result:
    request = {"side": row.source.side, "seed": row.source.seed, "generations": row.generations}
    return run_child(sys.executable, "with_numpy.py", request, options.scratch, limit)


@dataclass(frozen=True)
class Peer:
    name: str
    program: str | None  # The option that says where it is installed.
    families: tuple[str, ...]
    jobs: tuple[str, ...]
    run: Callable[[Row, Input, Namespace, float], Result]
    takes_count: Callable[[int], bool] = lambda count: True

    def can_do(self, row: Row, source: Input) -> bool:
        return (
            row.job in self.jobs
            and family(source.rule) in self.families
            and self.takes_count(row.generations)
        )

    def is_among(self, names: Collection[str]) -> bool:
        """Whether `names` has this peer's name, or its first words, as "golly" or "gol"."""
        groups = set(names) - {peer.name for peer in PEERS}
        return self.name in names or any(self.name.startswith(f"{group}-") for group in groups)


def golly_peers(name: str, algorithm: str, families: tuple[str, ...]) -> Iterator[Peer]:
    whole = partial(run_golly, algorithm)
    yield Peer(name, "bgolly", families, ("advance", "series", "loop", "load"), whole)
    if algorithm != "QuickLife":
        # Golly takes a step of m x 2^k, with m odd, as m steps of 2^k. Left to choose, it takes
        # one step for each set bit. Either may be the faster.
        by_bits = partial(whole, binary_steps=True)
        yield Peer(
            f"{name}-bits", "bgolly", families, ("advance",), by_bits, lambda n: n.bit_count() > 1
        )


def lifelib_peer(name: str, families: tuple[str, ...], jobs: tuple[str, ...], layers: int) -> Peer:
    return Peer(name, "lifelib_python", families, jobs, partial(run_lifelib, layers))


def gol_engines_peer(name: str, engine: str, workers: int = 1) -> Peer:
    runner = partial(run_gol_engines, engine, workers)
    return Peer(name, "gol_engines", ("life",), ("advance",), runner, is_power_of_two)


TWO_STATE = ("life", "two-state")
PEERS = [
    lifelib_peer("lifelib-hash", TWO_STATE, ("advance", "soups", "load"), layers=1),
    gol_engines_peer("gol-hash", "hashlife-st"),
    gol_engines_peer("gol-threads", "hashlife", os.cpu_count()),
    *golly_peers("golly-quick", "QuickLife", (*TWO_STATE, "bounded")),
    *golly_peers("golly-hash", "HashLife", (*TWO_STATE, "bounded")),
    *golly_peers("golly-generations", "Generations", ("generations",)),
    *golly_peers("golly-rules", "RuleLoader", ("table",)),
    lifelib_peer("lifelib-stream", ("life",), ("advance",), layers=-1),
    gol_engines_peer("gol-stream", "streamlife-st"),
    Peer("numpy", None, ("life",), ("board",), run_numpy),
]

# The yardstick for memory is Golly's hashing algorithm for the rule.
MEMORY_PEERS = ("golly-hash", "golly-generations", "golly-rules")
