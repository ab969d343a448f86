"""The open-ended searches, with their limits and their progress."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, SupportsIndex, TypeVar

from .._long_run import seconds
from .._native import Classification, Pattern, Replication, Settlement
from .._progress import Progress, Reporter

Result = TypeVar("Result")


def search(
    question: Callable[[Any], Result],
    max_generations: SupportsIndex,
    max_population: SupportsIndex | None,
    timeout: float | None,
    progress: Progress,
) -> Result:
    allowed = None if timeout is None else seconds("timeout", timeout)
    # The engine refuses a wrong limit, with the better message.
    total = operator.index(max_generations) if hasattr(max_generations, "__index__") else 0
    with Reporter(progress, total, "generations") as reporter:
        report = reporter.report if reporter.is_wanted else None
        return question((max_generations, max_population, allowed, report))


def cycle_of(pattern: Pattern, max_generations: SupportsIndex) -> Classification:
    """The cycle of the whole pattern: `classify` without guns, puffers and rakes."""
    return pattern._cycle((max_generations, None, None, None))


def period_of(pattern: Pattern, max_generations: SupportsIndex, question: str) -> Classification:
    """The cycle of a pattern that `question` needs to be periodic already."""
    cycle = cycle_of(pattern, max_generations)
    if cycle.onset == 0:
        return cycle
    if cycle.onset is None:
        fault = f"does not come back within {max_generations} generations"
    elif cycle.kind == "dies":
        fault = f"dies after {cycle.onset} generations"
    else:
        fault = f"becomes one after {cycle.onset} generations: call advance({cycle.onset}) first"
    raise ValueError(f"{question} needs an oscillator, a ship or a still life, and this {fault}")


def classify(
    self: Pattern,
    *,
    max_generations: SupportsIndex = 10_000,
    max_population: SupportsIndex | None = None,
    timeout: float | None = None,
    progress: Progress = None,
) -> Classification:
    """Whether the pattern dies or becomes a still life, oscillator, spaceship, gun, puffer or rake.

    The kind is "unknown", and `reason` names the limit, if none of those shows within
    `max_generations` or `timeout` seconds, or before it grows past `max_population`: by default a
    million cells, or ten times its own population. `progress` is as in `advance`.
    """
    return search(self._classify, max_generations, max_population, timeout, progress)


def settle(
    self: Pattern,
    *,
    max_generations: SupportsIndex = 100_000,
    max_population: SupportsIndex | None = None,
    timeout: float | None = None,
    progress: Progress = None,
) -> Settlement:
    """Runs the pattern until only ash is left, and counts the objects by apgcode.

    The result's `settled` is False, and its `reason` names the limit, if that does not happen
    within the limits, which are as in `classify`.
    """
    return search(self._settle, max_generations, max_population, timeout, progress)


def replication(
    self: Pattern,
    *,
    max_generations: SupportsIndex = 1_000,
    max_population: SupportsIndex | None = None,
    timeout: float | None = None,
    progress: Progress = None,
    explain: bool = False,
) -> Replication | None:
    """When and where the pattern, or what it turns into, first makes copies of itself.

    None unless that happens within the limits, which are as in `classify`, and the copies go on
    multiplying. With `explain`, a false `Replication` takes the place of None, with a `reason`.
    """
    found = search(self._replication, max_generations, max_population, timeout, progress)
    return found if found or explain else None
