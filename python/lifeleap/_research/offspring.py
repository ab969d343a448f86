"""The number of a replicator's copies over time."""

from __future__ import annotations

from collections.abc import Iterable
from typing import SupportsIndex

from .._native import Pattern, Replication, _CopyCounter
from .._progress import Progress
from .copies import first_phases
from .series import series


def copies(
    self: Replication,
    generations: Iterable[SupportsIndex],
    *,
    progress: Progress = None,
    timeout: float | None = None,
) -> list[int]:
    """How many copies of the replicator there are after each count of generations.

    A copy counts in any orientation, and at any stage of making its own copies, while nothing
    touches it. One that has stopped for lack of room, as inner loops do, does not.
    `progress` and `timeout` are as in `Pattern.populations`.
    """
    start, replicator, period = self._start, self.pattern, self.period
    if period is None:
        raise ValueError(f"there is no replicator to count: the reason is {self.reason!r}")
    if start is None or replicator is None:
        raise ValueError("this result was stored without its pattern: call replication() again")
    shapes = stages(self, replicator._unmarked("copies()")._unrolled(), period)
    count = _CopyCounter((shapes, True, True), None).count  # In any orientation, and isolated.
    return series(start, generations, count, call="copies", progress=progress, timeout=timeout)


def stages(found: Replication, replicator: Pattern, period: int) -> list[Pattern]:
    """What one copy looks like in each generation until it is, or has made, another."""
    children = list(zip(found.phases, found.orientations, found.offsets, strict=True))
    shapes = first_phases(replicator, period - max(found.phases))
    late = [phase for phase in found.phases if phase < 0]
    if len(late) == 1:
        # The parent has yet to become an exact copy, so it is what is left without its children.
        for wait in range(-late[0]):
            rest = replicator.advance(period + wait)
            for phase, orientation, offset in children:
                if phase >= 0:
                    rest -= replicator.advance(phase + wait).transform(orientation).shift(*offset)
            shapes.append(rest)
    return shapes
