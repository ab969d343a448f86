"""Where the viewer is looking."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from .._display import pretty_number
from .._native import Pattern
from .._pictures.arguments import Bounds, Size
from .._pictures.frame import Frame, extent, middle, padded

Point = tuple[Fraction, Fraction]
Pose = tuple[Point, int]
"""A centre and a zoom level."""
Crop = Callable[[Bounds], "Pattern"]
"""Gives the pattern's cells in a box."""

CLOSEST = -11
"""64 pixels a cell."""
CLOSEST_FIT = -7
"""16 pixels a cell."""
_AIM_RADII = 1, 4, 12


def _scale(level: int) -> Fraction:
    """Cells per pixel: 1, 2, 3, 4, 6, 8, 12 and so on, and their inverses below level 0."""
    doublings, odd = divmod(abs(level), 2)
    factor = Fraction((4 if odd else 3) << doublings, 2) if level else Fraction(1)
    return factor if level >= 0 else 1 / factor


class Camera:
    """A centre and a zoom level. Pixels are counted from the top left of the picture."""

    def __init__(self, size: Size) -> None:
        self.centre = Fraction(0), Fraction(0)
        self.level = CLOSEST_FIT
        self.size = size
        # Until the camera is moved, this is fitted again whenever the page's size changes.
        self._fitted: tuple[Bounds, int] | None = None

    @property
    def frame(self) -> Frame:
        return Frame.around(self.centre, _scale(self.level), self.size)

    @property
    def box(self) -> Bounds:
        x, y, scale, (width, height) = self.frame
        left, top = math.floor(x), math.floor(y)
        return left, top, math.ceil(x + width * scale) - left, math.ceil(y + height * scale) - top

    @property
    def pose(self) -> Pose:
        return self.centre, self.level

    @pose.setter
    def pose(self, pose: Pose) -> None:
        (self.centre, self.level), self._fitted = pose, None

    def describe(self) -> str:
        cells, pixels = _scale(self.level).as_integer_ratio()
        return f"{pretty_number(cells)} cells/px" if cells > 1 else f"{pixels} px/cell"

    def cell_at(self, column: int, row: int) -> tuple[int, int]:
        x, y, scale, _ = self.frame
        return math.floor(x + column * scale), math.floor(y + row * scale)

    def cells_at(self, column: int, row: int) -> Bounds:
        """All that one pixel shows."""
        side = math.ceil(_scale(self.level))
        return (*self.cell_at(column, row), side, side)

    def resize(self, size: Size) -> None:
        if size != self.size:
            self.size = size
            if self._fitted:
                self.fit(*self._fitted)

    def fit(self, box: Bounds, closest: int = CLOSEST) -> None:
        needed = max(Fraction(box[2], self.size[0]), Fraction(box[3], self.size[1]))
        self.level = max(closest, 2 * (int(needed).bit_length() - 2)) if needed > 4 else closest
        while _scale(self.level) < needed:
            self.level += 1
        self.centre, self._fitted = middle(box), (box, closest)

    def fit_pattern(self, pattern: Pattern) -> None:
        self.fit(padded(extent(pattern)), CLOSEST_FIT)

    def pan(self, across: int, down: int) -> None:
        scale = _scale(self.level)
        self.pose = (self.centre[0] + across * scale, self.centre[1] + down * scale), self.level

    def zoom_at(self, levels: int, column: int, row: int, crop: Crop) -> None:
        """Zooms in by so many levels, or out if negative, keeping one point where it is."""
        x, y, before, _ = self.frame
        point = x + column * before, y + row * before
        if levels > 0 and before > 1:
            # A pixel may be 10**27 cells wide. Without this aim, zooming would land on nothing.
            near = (_live_cell(crop, point, *[radius * before] * 2) for radius in _AIM_RADII)
            point = next(filter(None, near), point)
        level = max(self.level - levels, CLOSEST)
        # Whole pixels keep the denominators from growing with every turn of the wheel.
        x, y = (
            fixed + round((centre - fixed) / before) * _scale(level)
            for fixed, centre in zip(point, self.centre, strict=True)
        )
        self.pose = (x, y), level

    def zoom(self, levels: int, crop: Crop) -> None:
        """Zooms about the centre. If no cell is near it, turns to the nearest ones."""
        before, level = _scale(self.level), max(self.level - levels, CLOSEST)
        centre = self.centre
        # From the middle of the new view out to a pixel beyond the edges of the old.
        scales = [_scale(level) / 4, _scale(level) / 3, _scale(level) / 2, before / 2]
        for index, scale in enumerate(scales if level < self.level else []):
            across, down = (side * scale + before for side in self.size)
            if cell := _live_cell(crop, centre, across, down):
                centre = cell if index else centre
                break
        self.pose = centre, level


def _live_cell(crop: Crop, point: Point, across: Fraction, down: Fraction) -> Point | None:
    """The middle of some cell that is at most about so far from the point."""
    width, height = math.ceil(across), math.ceil(down)
    box = math.floor(point[0]) - width, math.floor(point[1]) - height, 2 * width, 2 * height
    for x, y in crop(box).cells():
        return middle((x, y, 1, 1))
    return None
