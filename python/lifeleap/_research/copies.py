"""Counting, finding and replacing the copies of one pattern in another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeVar, overload

from .._box import Box
from .._native import Pattern, _Search
from .fates import cycle_of, period_of
from .series import count_of, series

Shift = tuple[int, int]
Item = TypeVar("Item", covariant=True)

LONGEST_PERIOD = 10_000
# Without `phases=True` nothing is known to be periodic, so only a small, quick ship is noticed.
SMALL_SHIP_CELLS, SMALL_SHIP_PERIOD = 1_000, 64


class Match(NamedTuple):
    """A copy of `p`, which is `p.advance(phase).transform(orientation).shift(dx, dy)`."""

    dx: int
    dy: int
    orientation: str
    phase: int
    displacement: Shift | None
    """How far this copy moves in one period, if `p` is periodic."""
    box: Box


class Matches(Iterator[Item]):
    """What `Pattern.find` returns: a lazy iterator of the copies, in no promised order."""

    def __init__(
        self, search: _Search, haystack: Pattern, describe: Callable[[int, Shift], Item] | None
    ) -> None:
        self._search, self._haystack, self._describe = search, haystack, describe
        self._copies = search.find(haystack)
        self._ready: list[Any] = []

    def __next__(self) -> Item:
        while not self._ready:
            if not (batch := self._copies.next_batch()):
                raise StopIteration
            self._ready += reversed(batch)
        image, shift = self._ready.pop()
        return self._describe(image, shift) if self._describe else shift

    def to_pattern(self) -> Pattern:
        """The cells of all the copies, in place, however many of them have been iterated over."""
        return self._search.matched(self._haystack)


Match.__module__ = Matches.__module__ = "lifeleap"


def phase_count(pattern: Pattern, phases: bool | SupportsIndex) -> int:
    if not isinstance(pattern, Pattern):
        raise TypeError(f"expected a Pattern to look for, not {type(pattern).__name__}")
    if phases is True:
        return period_of(pattern._unrolled(), LONGEST_PERIOD, "phases=True").period or 1
    return max(count_of("phases", phases), 1)


def first_phases(pattern: Pattern, count: int) -> list[Pattern]:
    return [pattern] if count == 1 else series(pattern._unrolled(), range(count), lambda p: p)


def describer(search: _Search, period: int | None) -> Callable[[int, Shift], Match]:
    images = search.images()

    @cache
    def facts(image: int) -> tuple[str, int, Shift | None, Box | None]:
        orientation, phase, cells = images[image]
        # A rule need not treat a turned ship as it does the original.
        displacement = None
        if period is not None and (cycle := cycle_of(cells, period)).onset == 0:
            displacement = cycle.displacement
        return orientation, phase, displacement, cells.bounding_box

    def describe(image: int, shift: Shift) -> Match:
        (dx, dy), (orientation, phase, displacement, box) = shift, facts(image)
        assert box is not None
        place = Box(box.x + dx, box.y + dy, box.width, box.height)
        return Match(dx, dy, orientation, phase, displacement, place)

    return describe


def count(
    self: Pattern,
    pattern: Pattern,
    *,
    all_orientations: bool = False,
    phases: bool | SupportsIndex = False,
    isolated: bool = True,
) -> int:
    """The number of copies of `pattern`.

    With `all_orientations`, turned and mirrored copies count too. `phases` is True for every phase
    of an oscillator or a ship, or a number for that many of any pattern's first generations. A
    copy is `isolated` if no other live cell touches it; if not, only its live cells must match.
    """
    shapes = first_phases(pattern, phase_count(pattern, phases))
    return _Search(self, shapes, [], all_orientations, isolated).count(self)


def counts(
    self: Pattern,
    pattern: Pattern,
    generations: Iterable[SupportsIndex],
    *,
    all_orientations: bool = False,
    phases: bool | SupportsIndex = False,
    isolated: bool = True,
) -> list[int]:
    """What `count` gives after each count of generations."""
    shapes = first_phases(pattern, phase_count(pattern, phases))
    return series(self, generations, counter(shapes, all_orientations, isolated))


def counter(
    shapes: Sequence[Pattern], all_orientations: bool, isolated: bool
) -> Callable[[Pattern], int]:
    """Counts `shapes` in the generations of one pattern, with a search for each background."""
    searches: dict[int, _Search] = {}

    def measure(haystack: Pattern) -> int:
        if haystack.background not in searches:
            search = _Search(haystack, shapes, [], all_orientations, isolated)
            searches[haystack.background] = search
        return searches[haystack.background].count(haystack)

    return measure


@overload
def find(
    self: Pattern,
    pattern: Pattern,
    *,
    all_orientations: Literal[False] = False,
    phases: Literal[False] = False,
    isolated: bool = True,
) -> Matches[Shift]: ...
@overload
def find(
    self: Pattern,
    pattern: Pattern,
    *,
    all_orientations: Literal[True],
    phases: bool | SupportsIndex = False,
    isolated: bool = True,
) -> Matches[Match]: ...
@overload
def find(
    self: Pattern,
    pattern: Pattern,
    *,
    all_orientations: bool = False,
    phases: bool | SupportsIndex = False,
    isolated: bool = True,
) -> Matches[Any]: ...
def find(
    self: Pattern,
    pattern: Pattern,
    *,
    all_orientations: bool = False,
    phases: bool | SupportsIndex = False,
    isolated: bool = True,
) -> Matches[Any]:
    """A lazy iterator of each (dx, dy) for which `pattern.shift(dx, dy)` is a copy.

    The options are as in `count`. With `all_orientations` or `phases` a shift is not enough, and
    each item is a `Match`, which also has the copy's orientation, phase, direction and box.
    """
    period: int | None
    shapes = first_phases(pattern, period := phase_count(pattern, phases))
    search = _Search(self, shapes, [], all_orientations, isolated)
    if not all_orientations and phases is False:
        return Matches(search, self, None)
    if phases is not True:
        period = SMALL_SHIP_PERIOD if pattern.population <= SMALL_SHIP_CELLS else None
    return Matches(search, self, describer(search, period))


def replace(
    self: Pattern,
    old: Pattern,
    new: Pattern,
    *,
    all_orientations: bool = False,
    phases: bool | SupportsIndex = False,
    isolated: bool = True,
) -> Pattern:
    """The pattern with `new` in place of each copy of `old`. The options are as in `count`.

    `new` is advanced, turned and shifted as `old` was to make that copy.
    """
    if not isinstance(new, Pattern):
        raise TypeError(f"expected a Pattern to put in place, not {type(new).__name__}")
    count = phase_count(old, phases)
    search = _Search(
        self, first_phases(old, count), first_phases(new, count), all_orientations, isolated
    )
    return search.replace(self)
