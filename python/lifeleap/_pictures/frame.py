"""Which cells fall on which pixels. Fractions keep that exact at any coordinate and scale."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from PIL import Image

from .._native import Pattern
from .arguments import Bounds, Size
from .colours import Colour

_WHOLE_GRID_UP_TO = 256


def fitting_scale(width: Fraction | int, height: Fraction | int, size: Size) -> Fraction:
    """The least cells per pixel at which so many cells fit. Magnified cells are whole pixels."""
    scale = max(Fraction(width, size[0]), Fraction(height, size[1]))
    return scale if scale >= 1 else Fraction(1, math.floor(1 / scale))


def middle(box: Bounds) -> tuple[Fraction, Fraction]:
    x, y, width, height = box
    return x + Fraction(width, 2), y + Fraction(height, 2)


def padded(box: Bounds) -> Bounds:
    """The box with a margin, so that its contents do not touch the picture's edge."""
    x, y, width, height = box
    across, down = 1 + width // 25, 1 + height // 25
    return x - across, y - down, width + 2 * across, height + 2 * down


def extent(pattern: Pattern) -> Bounds:
    """What a picture should show: the cells, or the whole of a small bounded grid."""
    width, height = pattern.rule._grid_size()
    if min(width, height) > 0 and max(width, height) <= _WHOLE_GRID_UP_TO:
        return -(width // 2), -(height // 2), width, height
    return pattern.bounding_box or (-4, -4, 8, 8)


def union(boxes: Iterable[Bounds]) -> Bounds:
    edges = [(x, y, x + width, y + height) for x, y, width, height in boxes]
    lefts, tops, rights, bottoms = zip(*edges, strict=True)
    x, y = min(lefts), min(tops)
    return x, y, max(rights) - x, max(bottoms) - y


class Frame(NamedTuple):
    """A rectangle of pixels laid on the plane, with its top-left corner at `x`, `y`."""

    x: Fraction
    y: Fraction
    scale: Fraction
    """Cells per pixel: at least 1, or 1 over a whole number."""
    size: Size

    @classmethod
    def around(cls, centre: tuple[Fraction, Fraction], scale: Fraction, size: Size) -> Frame:
        return cls(centre[0] - scale * size[0] / 2, centre[1] - scale * size[1] / 2, scale, size)

    def coarse(self) -> tuple[Frame, int, int, int]:
        """The frame with at most one pixel a cell that, magnified, covers this one.

        With it come the magnification, and how many pixels then jut out at the left and the top.
        """
        cell = max(1, math.floor(1 / self.scale))
        x, left = divmod(math.floor(self.x * cell), cell)
        y, top = divmod(math.floor(self.y * cell), cell)
        size = -((self.size[0] + left) // -cell), -((self.size[1] + top) // -cell)
        return Frame(Fraction(x), Fraction(y), self.scale * cell, size), cell, left, top

    def render(self, pattern: Pattern, colours: list[Colour]) -> Image.Image:
        """The bare cells. The frame must be a coarse one."""
        corner, scale = (int(self.x), int(self.y)), self.scale.as_integer_ratio()
        return Image.frombytes("RGB", self.size, pattern._render(corner, scale, self.size, colours))

    def pixels_of(self, box: Bounds) -> tuple[int, int, int, int]:
        """A box's left, top, right and bottom. Edges that are out of view come just outside it."""
        edges = []
        for corner, start, cells, pixels in zip(
            (self.x, self.y), box[:2], box[2:], self.size, strict=True
        ):
            first = math.ceil((start - corner) / self.scale)
            last = max(math.ceil((start + cells - corner) / self.scale), first + 1)
            edges.append((min(max(first, -3), pixels + 2), min(max(last, -2), pixels + 3)))
        (left, right), (top, bottom) = edges
        return left, top, right, bottom
