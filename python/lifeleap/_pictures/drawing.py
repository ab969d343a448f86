"""A pattern in a frame, with its grid, symbols and marks."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from .highlight import Highlight, tint
from .symbols import has_symbols, symbol_mask

if TYPE_CHECKING:
    from .._native import Pattern
    from .colours import Palette
    from .frame import Frame

GRID_FROM = 6
"""The least width of a cell, in pixels, that leaves room for a grid line."""


class Sample(NamedTuple):
    """A picture before it is magnified, cut to its frame and given a grid."""

    image: Image.Image
    cell: int
    """The side of a cell in the finished picture, or 1 when zoomed out."""
    zoom: int
    """How many times `image` is to be magnified."""
    left: int
    top: int
    """How much of the first cell lies outside the frame."""


def sample(
    frame: Frame, pattern: Pattern, palette: Palette, highlight: Highlight | None = None
) -> Sample:
    coarse, cell, left, top = frame.coarse()
    image = coarse.render(pattern, palette.cells)
    symbols = has_symbols(pattern.rule, cell)
    layers = [image, Image.new("RGB", image.size, palette.paper)] if symbols else [image]
    marks = highlight.mask(coarse, cell) if highlight else None
    for layer in layers:
        _shade_beyond_grid(layer, coarse, pattern, palette)
        if marks:
            tint(layer, marks, palette)
    if not symbols:
        return Sample(image, cell, cell, left, top)
    mask = symbol_mask(pattern.to_array((int(coarse.x), int(coarse.y), *coarse.size)), cell)
    ink, ground = (_magnified(layer, cell) for layer in layers)
    return Sample(Image.composite(ink, ground, mask), cell, 1, left, top)


def draw(
    frame: Frame, pattern: Pattern, palette: Palette, highlight: Highlight | None = None
) -> Image.Image:
    image, cell, zoom, left, top = sample(frame, pattern, palette, highlight)
    if cell == 1:
        return image
    width, height = frame.size
    image = _magnified(image, zoom)
    if image.size != frame.size:
        image = image.crop((left, top, left + width, top + height))
    if cell >= GRID_FROM:
        for x in range(-left % cell, width, cell):
            image.paste(palette.grid, (x, 0, x + 1, height))
        for y in range(-top % cell, height, cell):
            image.paste(palette.grid, (0, y, width, y + 1))
    return image


def _magnified(image: Image.Image, zoom: int) -> Image.Image:
    return image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST)


def _shade_beyond_grid(
    image: Image.Image, frame: Frame, pattern: Pattern, palette: Palette
) -> None:
    # Zoomed out, a cell may be drawn a pixel from its place.
    slack = int(frame.scale > 1)
    for axis, cells in enumerate(pattern.rule._grid_size()):
        if cells == 0:
            continue
        edge = -(cells // 2) - (frame.x, frame.y)[axis]
        first = math.floor(edge / frame.scale) - slack
        last = math.ceil((edge + cells) / frame.scale) + slack
        length = frame.size[axis]
        for start, end in ((0, min(first, length)), (max(last, 0), length)):
            if start < end:
                band = (0, start, image.width, end) if axis else (start, 0, end, image.height)
                image.paste(palette.beyond, band)
