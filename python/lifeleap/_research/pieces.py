"""Taking a pattern apart."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import NamedTuple, SupportsIndex, overload

from .._digits import legible
from .._native import Pattern, _Components
from .census import common_name
from .series import count_of

BATCH = 1024


class Components(Sequence[Pattern]):
    """What `Pattern.components` returns: a sequence of patterns, each made when it is asked for."""

    def __init__(self, pieces: _Components) -> None:
        self._pieces = pieces

    @property
    def total(self) -> int:
        """How many there are, even if that is more than `len` can give."""
        return self._pieces.count

    def __len__(self) -> int:
        return self.total

    def __bool__(self) -> bool:
        return self.total > 0

    @overload
    def __getitem__(self, index: int) -> Pattern: ...
    @overload
    def __getitem__(self, index: slice) -> list[Pattern]: ...
    def __getitem__(self, index: int | slice) -> Pattern | list[Pattern]:
        if isinstance(index, slice):
            return [self[one] for one in range(self.total)[index]]
        if not -self.total <= operator.index(index) < self.total:
            raise IndexError(f"there are {legible(self.total)} components")
        return self._pieces.some(operator.index(index) % self.total, 1)[0]

    def __iter__(self) -> Iterator[Pattern]:
        for first in range(0, self.total, BATCH):
            yield from self._pieces.some(first, BATCH)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Components | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __reduce__(self) -> tuple[type[list[Pattern]], tuple[list[Pattern]]]:
        return list, (list(self),)

    def __repr__(self) -> str:
        return f"<Components: {legible(self.total)}>"


class Object(NamedTuple):
    """An independent part of a pattern."""

    pattern: Pattern
    """Its cells, in their place."""
    apgcode: str | None
    """None if it does not repeat on its own."""

    @property
    def name(self) -> str | None:
        """Its common name, if it has one."""
        return self.apgcode and common_name(self.apgcode)


Components.__module__ = Object.__module__ = "lifeleap"


def components(self: Pattern, *, reach: SupportsIndex = 1) -> Components:
    """The connected pieces, each in its place, in no promised order.

    Cells are connected if they are at most `reach` apart along each axis, across joined edges too.
    """
    if count_of("reach", reach) == 0:
        raise ValueError("reach must be 1 or more")
    return Components(self._components(reach))


def objects(self: Pattern, *, max_period: SupportsIndex = 256) -> list[Object]:
    """The still lifes, oscillators and ships that the pattern is made of now, in reading order.

    They are split as in a census. Ships may still be on their way to a collision. A group of cells
    that does not repeat on its own within `max_period` generations has the apgcode None.
    """
    return list(map(Object._make, self._objects(count_of("max_period", max_period))))
