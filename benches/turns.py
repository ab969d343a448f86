"""Repeats runs in turn, and takes their medians."""

import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace

from process import Result


@dataclass
class Entry:
    """The runs so far of one program or variant, and the call that gives another."""

    runs: list[Result]
    run_again: Callable[[], Result]


def fastest(results: dict[str, Result]) -> str | None:
    finished = [name for name, result in results.items() if result.finished]
    return min(finished, key=lambda name: results[name].seconds, default=None)


def median(results: list[Result]) -> Result:
    """The median run. One that was cut off counts as the slowest, and any error prevails."""
    for result in results:
        if result.error:
            return result
    middle = sorted(results, key=lambda result: (result.cut_off, result.seconds))[len(results) // 2]
    return replace(middle, megabytes=statistics.median(result.megabytes for result in results))


def take_turns(entries: dict[str, Entry], repeats: dict[str, int]) -> None:
    """Runs the entries named in `repeats` until each has that many runs.

    They take turns, so that a drift in the machine's speed touches them all. Their order varies,
    since a run can be slowed by the state in which the last left the memory.
    """
    rng = random.Random(1)
    rounds = max(repeats.values(), default=1)
    for turn in range(2, rounds + 1):
        for name in rng.sample(list(repeats), len(repeats)):
            runs = entries[name].runs
            if runs[0].finished and len(runs) < turn * repeats[name] // rounds:
                runs.append(entries[name].run_again())


def is_undecided(runs: list[Result], baseline: list[Result], aim: float) -> bool:
    """Whether `aim` lies within the middle half of the rounds' ratios of `runs` to `baseline`."""
    if len(runs) < 2 or not all(result.finished for result in runs + baseline):
        return False
    ratios = [run.seconds / base.seconds for run, base in zip(runs, baseline, strict=True)]
    lower, _, upper = statistics.quantiles(ratios, method="inclusive")
    return lower <= aim <= upper
