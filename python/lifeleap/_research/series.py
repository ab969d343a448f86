"""A measure of a pattern at each of many generations."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import SupportsIndex, TypeVar, overload

from .._native import Pattern

Value = TypeVar("Value")


def count_of(name: str, value: SupportsIndex) -> int:
    if isinstance(value, float):
        raise TypeError(f"{name} must be an int, not the float {value}: write 10**30, not 1e30")
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    if (count := operator.index(value)) < 0:
        raise ValueError(f"{name} must not be negative")
    return count


def series(
    pattern: Pattern, generations: Iterable[SupportsIndex], measure: Callable[[Pattern], Value]
) -> list[Value]:
    """`measure` of the pattern after each count of generations, which may come in any order."""
    if not isinstance(generations, Iterable):
        kind = type(generations).__name__
        raise TypeError(f"expected an iterable of generations, such as range(100), not {kind}")
    counts = [count_of("a count of generations", count) for count in generations]
    values, done = {}, 0
    for count in sorted(set(counts)):
        pattern, done = pattern.advance(count - done, progress=False), count
        values[count] = measure(pattern)
    return [values[count] for count in counts]


@overload
def state_counts(self: Pattern, generations: None = None) -> dict[int, int]: ...
@overload
def state_counts(self: Pattern, generations: Iterable[SupportsIndex]) -> list[dict[int, int]]: ...
def state_counts(
    self: Pattern, generations: Iterable[SupportsIndex] | None = None
) -> dict[int, int] | list[dict[int, int]]:
    """How many cells are in each state other than the background's.

    With `generations`, a list of those after each count of generations. All its dicts have the
    same keys, so that `pandas.DataFrame` takes it as it is.
    """
    if generations is None:
        return self._state_counts()
    rows = series(self, generations, Pattern._state_counts)
    states = sorted({state for row in rows for state in row})
    return [{state: row.get(state, 0) for state in states} for row in rows]
