"""Conditions for `Pattern.advance_until`. The engine tests them, with no Python call for each.

Each is about the whole pattern, or about the `box` that `advance_until` is given.
"""

from __future__ import annotations

import dataclasses
from typing import SupportsIndex

from ._arguments import check_type, count_of, positive
from ._native import Pattern
from ._research.copies import LONGEST_PERIOD, shapes_of

__all__ = [
    "Condition",
    "appears",
    "changes",
    "contains",
    "halts",
    "population_above",
    "population_below",
    "vanishes",
]


@dataclasses.dataclass(frozen=True)
class Condition:
    """What the functions of this module return."""

    _kind: str
    _arguments: object = dataclasses.field(repr=False)


def population_above(n: SupportsIndex) -> Condition:
    """There are more than `n` cells."""
    return Condition("population", (True, count_of("n", n)))


def population_below(n: SupportsIndex) -> Condition:
    """There are fewer than `n` cells. With 1, there are none."""
    return Condition("population", (False, count_of("n", n)))


def appears(
    pattern: Pattern,
    count: SupportsIndex = 1,
    *,
    all_orientations: bool = False,
    phases: bool | SupportsIndex = False,
    isolated: bool = True,
) -> Condition:
    """There are at least `count` copies of `pattern`, as `Pattern.counts` counts them."""
    wanted = shapes_of(pattern, phases), all_orientations, isolated
    return Condition("copies", (wanted, True, positive("count", count) - 1))


def vanishes(
    pattern: Pattern,
    *,
    all_orientations: bool = False,
    phases: bool | SupportsIndex = False,
    isolated: bool = True,
) -> Condition:
    """There is no copy of `pattern`. For a ship or an oscillator, give `phases=True`."""
    wanted = shapes_of(pattern, phases), all_orientations, isolated
    return Condition("copies", (wanted, False, 1))


def contains(cells: Pattern) -> Condition:
    """Each of these cells is there, in its place and state, whatever else is."""
    check_type(cells, Pattern, "expected a Pattern to look for")
    return Condition("contains", cells)


def changes(period: SupportsIndex = 1) -> Condition:
    """The cells are not as they were at the start or, given a `period`, whole periods ago."""
    return Condition("changes", positive("period", period, LONGEST_PERIOD))


def halts(
    *, max_period: SupportsIndex = 256, max_population: SupportsIndex | None = None
) -> Condition:
    """Only oscillators and ships are left that never meet, as `Pattern.settle` proves it.

    Under a rule that `settle` does not take, the pattern must repeat as a whole. What repeats only
    after more than `max_period` generations may be missed. A pattern that grows past
    `max_population`, which is as in `settle`, raises `LimitError`.
    """
    most = None if max_population is None else count_of("max_population", max_population)
    return Condition("halts", (positive("max_period", max_period, 10**12), most))
