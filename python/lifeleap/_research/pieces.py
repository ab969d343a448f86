"""Taking a pattern apart."""

from __future__ import annotations

import operator
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, SupportsIndex, TypeVar, overload

from .._digits import legible
from .._native import Pattern, _Components
from .census import Census, common_name
from .series import count_of

BATCH = 1024

Item = TypeVar("Item")


class Pieces(Sequence[Item]):
    """A sequence of the parts of a pattern, each made when it is asked for."""

    def __init__(self, pieces: _Components) -> None:
        self._pieces = pieces

    @abstractmethod
    def _some(self, first: int, most: int) -> list[Item]: ...

    @property
    def total(self) -> int:
        """How many there are, even if that is more than `len` can give."""
        return self._pieces.count

    def __len__(self) -> int:
        return self.total

    def __bool__(self) -> bool:
        return self.total > 0

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self[one] for one in range(self.total)[index]]
        if not -self.total <= operator.index(index) < self.total:
            raise IndexError(f"there are {legible(self.total)} {type(self).__name__.lower()}")
        return self._some(operator.index(index) % self.total, 1)[0]

    def __iter__(self) -> Iterator[Item]:
        for first in range(0, self.total, BATCH):
            yield from self._some(first, BATCH)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pieces | list):
            return NotImplemented
        total = other.total if isinstance(other, Pieces) else len(other)
        return self.total == total and all(map(operator.eq, self, other))

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {legible(self.total)}>"


class Components(Pieces[Pattern]):
    """What `Pattern.components` returns: a sequence of patterns, each made when it is asked for."""

    def _some(self, first: int, most: int) -> list[Pattern]:
        return [piece for piece, _ in self._pieces.some(first, most)]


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


class Objects(Pieces[Object]):
    """What `Pattern.objects` returns: a sequence of `Object`, each made when it is asked for."""

    def __init__(self, pieces: _Components, apgcodes: list[str | None]) -> None:
        super().__init__(pieces)
        self._apgcodes = apgcodes

    def _some(self, first: int, most: int) -> list[Object]:
        pieces = self._pieces.some(first, most)
        return [Object(piece, self._apgcodes[shape]) for piece, shape in pieces]

    @property
    def census(self) -> Census:
        """How many there are with each apgcode, without listing them."""
        census = Census()
        for apgcode, count in zip(self._apgcodes, self._pieces.multiplicities(), strict=True):
            if apgcode is not None:
                census[apgcode] += count
        return census


Components.__module__ = Object.__module__ = Objects.__module__ = "lifeleap"


def components(self: Pattern, *, reach: SupportsIndex = 1) -> Components:
    """The connected pieces, each in its place, in no promised order.

    Cells are connected if they are at most `reach` apart along each axis, across joined edges too.
    """
    if count_of("reach", reach) == 0:
        raise ValueError("reach must be 1 or more")
    return Components(self._components(reach))


def objects(self: Pattern, *, max_period: SupportsIndex = 256) -> Objects:
    """The still lifes, oscillators and ships that the pattern is made of now, each in its place.

    They are split as in a census. Ships may still be on their way to a collision. A group of cells
    that does not repeat on its own within `max_period` generations has the apgcode None.
    """
    return Objects(*self._objects(count_of("max_period", max_period)))
