"""Counting, finding and replacing the copies of one pattern in another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, SupportsIndex, TypeVar, cast, overload

from .._arguments import check_type, count_of, missing_extra
from .._box import Box, BoxLike
from .._native import Pattern, _CopyCounter, _Search
from .._progress import Progress
from .fates import cycle_of, period_of
from .flight import Flight, compass_point
from .series import series

if TYPE_CHECKING:
    import pandas


Shift = tuple[int, int]
Item = TypeVar("Item", covariant=True)

LONGEST_PERIOD = 10_000
# Without `phases=True` nothing is known to be periodic, so only a small, quick ship is noticed.
SMALL_SHIP_CELLS, SMALL_SHIP_PERIOD = 1_000, 64


class _MatchFields(NamedTuple):
    dx: int
    dy: int
    orientation: str
    phase: int
    displacement: Shift | None
    """How far this copy moves in one period, if `p` is periodic."""
    box: Box


class Match(_MatchFields):
    """A copy of `p`, which is `p.advance(phase).transform(orientation).shift(dx, dy)`.

    A ship also has a `direction`, a `lane` and a `time`, which stay the same while it flies. They
    are None for anything else, and are no part of the tuple.
    """

    _flight: Flight | None = None

    @property
    def direction(self) -> str | None:
        """Where it is heading, such as "E" or "NW". North is up, towards lower y."""
        return compass_point(self.displacement or (0, 0))

    @cached_property
    def lane(self) -> int | None:
        """Which of the parallel paths it is on: x - y for a ship that heads south-east."""
        return self._flight.lane(self.dx, self.dy) if self._flight else None

    @cached_property
    def time(self) -> int | None:
        """The generation at which it passes x = 0, or y = 0 if it heads north or south."""
        return self._flight.time(self.dx, self.dy) if self._flight else None

    def __getstate__(self) -> dict[str, int | None] | None:
        return None if self.lane is None else {"lane": self.lane, "time": self.time}


class Matches(Iterator[Item]):
    """What `Pattern.find` returns: a lazy iterator of the copies, in no promised order."""

    def __init__(
        self, search: _Search, haystack: Pattern, period: int | None, *, only_shifts: bool = False
    ) -> None:
        self._search, self._haystack, self._period = search, haystack, period
        self._describe = None if only_shifts else describer(search, period, haystack.generation)
        self._copies = search.find(haystack)
        self._ready: list[Any] = []

    def __next__(self) -> Item:
        while not self._ready:
            if not (batch := self._copies.next_batch()):
                raise StopIteration
            self._ready += reversed(batch)
        image, shift = self._ready.pop()
        return cast("Item", self._describe(image, shift) if self._describe else shift)

    def to_pattern(self) -> Pattern:
        """The cells of all the copies, in place, however many of them have been iterated over."""
        return self._search.matched(self._haystack)

    def to_frame(self) -> pandas.DataFrame:
        """A pandas table of all the copies. Ships are sorted by direction, lane and time."""
        try:
            import pandas
        except ImportError as error:
            raise missing_extra("to_frame", "pandas") from error
        matches: Matches[Match] = Matches(self._search, self._haystack, self._period)
        rows = [
            (m.direction, m.lane, m.time, *m.box, m.dx, m.dy, m.orientation, m.phase)
            for m in matches
        ]
        rows.sort(key=lambda row: (row[0] or "", row[1] or 0, row[2] or 0, row[4], row[3]))
        names = ["direction", "lane", "time", *Box._fields, "dx", "dy", "orientation", "phase"]
        return pandas.DataFrame(rows, columns=names)


Match.__module__ = Matches.__module__ = "lifeleap"


def phase_count(pattern: Pattern, phases: bool | SupportsIndex) -> int:
    check_type(pattern, Pattern, "expected a Pattern to look for")
    if phases is True:
        return period_of(pattern._unrolled(), LONGEST_PERIOD, "phases=True").period or 1
    return max(count_of("phases", phases), 1)


def first_phases(pattern: Pattern, count: int) -> list[Pattern]:
    return [pattern] if count == 1 else series(pattern._unrolled(), range(count), lambda p: p)


def shapes_of(pattern: Pattern, phases: bool | SupportsIndex) -> list[Pattern]:
    """What a search for `pattern` looks for, given its option `phases`."""
    return first_phases(pattern, phase_count(pattern, phases))


def describer(
    search: _Search, period: int | None, generation: int
) -> Callable[[int, Shift], Match]:
    images = search.images()

    @cache
    def facts(image: int) -> tuple[str, int, Shift | None, Box | None, Flight | None]:
        orientation, phase, cells = images[image]
        # A rule need not treat a turned ship as it does the original.
        displacement = flight = None
        if period is not None and (cycle := cycle_of(cells, period)).onset == 0:
            displacement = cycle.displacement
            if cycle.period and displacement and any(displacement):
                flight = Flight(cells, cycle.period, displacement, generation)
        return orientation, phase, displacement, cells.bounding_box, flight

    def describe(image: int, shift: Shift) -> Match:
        (dx, dy), (orientation, phase, displacement, box, flight) = shift, facts(image)
        assert box is not None
        place = Box(box.x + dx, box.y + dy, box.width, box.height)
        match = Match(dx, dy, orientation, phase, displacement, place)
        if flight:
            match._flight = flight
        return match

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
    return _Search(self, shapes_of(pattern, phases), [], all_orientations, isolated).count(self)


def counts(
    self: Pattern,
    pattern: Pattern,
    generations: Iterable[SupportsIndex],
    *,
    all_orientations: bool = False,
    phases: bool | SupportsIndex = False,
    isolated: bool = True,
    box: BoxLike | None = None,
    progress: Progress = None,
    timeout: float | None = None,
) -> list[int]:
    """What `count` gives after each count of generations.

    With `box`, only those copies count that have all their cells in it. A cell outside the box
    that touches a copy still keeps it from being isolated. `progress` and `timeout` are as in
    `populations`.
    """
    copies = _CopyCounter((shapes_of(pattern, phases), all_orientations, isolated), box)
    return series(
        self,
        generations,
        copies.count,
        box=copies.view(self),
        call="counts",
        progress=progress,
        timeout=timeout,
    )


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
    each item is a `Match`, which also has the copy's orientation, phase and box, and a ship's
    direction, lane and time.
    """
    period: int | None
    shapes = first_phases(pattern, period := phase_count(pattern, phases))
    search = _Search(self, shapes, [], all_orientations, isolated)
    if phases is not True:
        period = SMALL_SHIP_PERIOD if pattern.population <= SMALL_SHIP_CELLS else None
    return Matches(search, self, period, only_shifts=not all_orientations and phases is False)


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
    check_type(new, Pattern, "expected a Pattern to put in place")
    count = phase_count(old, phases)
    search = _Search(
        self, first_phases(old, count), first_phases(new, count), all_orientations, isolated
    )
    return search.replace(self)
