"""A measure of a pattern at each of many generations."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import SupportsIndex, TypeVar, overload

from .._box import BoxLike
from .._native import Pattern, _Counts
from .._progress import Progress
from .._sampler import Sampler

Value = TypeVar("Value")


def series(
    pattern: Pattern,
    generations: Iterable[SupportsIndex],
    measure: Callable[[Pattern], Value],
    *,
    box: BoxLike | None = None,
    call: str = "the call",
    progress: Progress = False,
    timeout: float | None = None,
) -> list[Value]:
    """`measure` of the cells in `box` after each count of generations, in any order."""
    counts = _Counts(generations).to_list()
    rising = sorted(set(counts))
    with Sampler(pattern, max(rising, default=0), call, progress, timeout) as sampler:
        values = dict(zip(rising, map(measure, sampler.frames(rising, box)), strict=False))
        sampler.hand_over(values)
    return [values[count] for count in counts]


@overload
def state_counts(
    self: Pattern, generations: None = None, *, box: BoxLike | None = None
) -> dict[int, int]: ...
@overload
def state_counts(
    self: Pattern,
    generations: Iterable[SupportsIndex],
    *,
    box: BoxLike | None = None,
    progress: Progress = None,
    timeout: float | None = None,
) -> list[dict[int, int]]: ...
def state_counts(
    self: Pattern,
    generations: Iterable[SupportsIndex] | None = None,
    *,
    box: BoxLike | None = None,
    progress: Progress = None,
    timeout: float | None = None,
) -> dict[int, int] | list[dict[int, int]]:
    """How many cells, in all or in `box`, are in each state other than the background's.

    With `generations`, a list of those after each count of generations. All its dicts have the
    same keys, so that `pandas.DataFrame` takes it as it is. `progress` and `timeout` are as in
    `populations`.
    """
    if generations is None:
        return (self if box is None else self.crop(box))._state_counts()
    rows = series(
        self,
        generations,
        Pattern._state_counts,
        box=box,
        call="state_counts",
        progress=progress,
        timeout=timeout,
    )
    states = sorted({state for row in rows for state in row})
    return [{state: row.get(state, 0) for state in states} for row in rows]
