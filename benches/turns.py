"""Repeats runs in turn, and takes their medians."""

import random
import statistics
from dataclasses import replace


def fastest(results):
    finished = [name for name, result in results.items() if result.finished]
    return min(finished, key=lambda name: results[name].seconds, default=None)


def median(results):
    """The median run. One that was cut off counts as the slowest, and any error prevails."""
    for result in results:
        if result.error:
            return result
    middle = sorted(results, key=lambda result: (result.cut_off, result.seconds))[len(results) // 2]
    return replace(middle, megabytes=statistics.median(result.megabytes for result in results))


def runs_in_turn(entries, repeats):
    """The entries take turns, so that a drift in the machine's speed touches them all.

    An entry is its first result and the call that gives another. `repeats` has the number of runs
    of each, with the first.

    Their order varies, since a run can be slowed by the state in which the last left the memory.
    """
    rng = random.Random(1)
    runs = {name: [first] for name, (first, _) in entries.items()}
    rounds = max(repeats.values(), default=1)
    for turn in range(2, rounds + 1):
        for name, (_, run_again) in rng.sample(list(entries.items()), len(entries)):
            if runs[name][0].finished and len(runs[name]) < turn * repeats[name] // rounds:
                runs[name].append(run_again())
    return runs


def medians(runs):
    return {name: median(results) for name, results in runs.items()}


def is_undecided(runs, baseline, aim):
    """Whether `aim` lies within the middle half of the rounds' ratios of `runs` to `baseline`."""
    if len(runs) < 2 or not all(result.finished for result in runs + baseline):
        return False
    ratios = [run.seconds / base.seconds for run, base in zip(runs, baseline, strict=True)]
    lower, _, upper = statistics.quantiles(ratios, method="inclusive")
    return lower <= aim <= upper
