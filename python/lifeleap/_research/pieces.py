"""Taking a pattern apart."""

from __future__ import annotations

import operator
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeVar, overload

from .._arguments import count_of, positive
from .._box import Box
from .._digits import legible
from .._errors import LimitError
from .._native import Pattern, _Components
from .census import Census, common_name

if TYPE_CHECKING:
    from numpy import int64
    from numpy.typing import NDArray

BATCH = 1024
MOST_LABELS = 2**28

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

    def labels(self, box: tuple[int, int, int, int] | None = None) -> NDArray[int64]:
        """An array `[y, x]` with `n + 1` at the cells of item `n`, and 0 where there is none.

        `box` is `(x, y, width, height)`. By default it is the box round all of them.
        """
        import numpy

        if box is None:
            box = self._pieces.cells.bounding_box or (0, 0, 0, 0)
        area = Box(*box)
        shape = count_of("height", area.height), count_of("width", area.width)
        if max(*shape, shape[0] * shape[1]) > MOST_LABELS:
            raise LimitError(
                f"labels() gives at most {MOST_LABELS:,} cells, and this box is larger: pass a "
                "smaller one"
            )
        labels = numpy.zeros(shape, numpy.int64)
        self._pieces.label(area, labels.reshape(-1))
        return labels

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

    @property
    def census(self) -> Counter[str]:
        """How many there are with each `digest()`, without listing them."""
        census = Counter[str]()
        for digest, count in zip(
            self._pieces.digests(), self._pieces.multiplicities(), strict=True
        ):
            census[digest] += count
        return census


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


def components(self: Pattern, *, reach: SupportsIndex = 1, unrolled: bool = False) -> Components:
    """The connected pieces, each in its place, in no promised order.

    Cells are connected if they are at most `reach` apart along each axis, across joined edges too.
    With `unrolled` the pieces lie on the infinite plane, and one that crosses an edge is whole.
    """
    return Components(self._components(positive("reach", reach), bool(unrolled)))


def objects(self: Pattern, *, max_period: SupportsIndex = 256) -> Objects:
    """The still lifes, oscillators and ships that the pattern is made of now, each in its place.

    They are split as in a census. Ships may still be on their way to a collision. A group of cells
    that does not repeat on its own within `max_period` generations has the apgcode None.
    """
    return Objects(*self._objects(count_of("max_period", max_period)))
