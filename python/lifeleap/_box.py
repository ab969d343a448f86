"""A rectangle of cells."""

from typing import NamedTuple, SupportsIndex

BoxLike = tuple[SupportsIndex, SupportsIndex, SupportsIndex, SupportsIndex]


class Box(NamedTuple):
    """A rectangle of cells, from its top-left corner. Any 4-tuple serves as one."""

    x: int
    y: int
    width: int
    height: int


Box.__module__ = "lifeleap"
