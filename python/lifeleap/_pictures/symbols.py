"""The arrows and other shapes that tell von Neumann's states apart when cells are large."""

from __future__ import annotations

import functools

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from .._native import Rule

_SYMBOLS_FROM = 8
"""The least width of a cell, in pixels, at which an arrow can be read."""
_FIRST_ARROW, _FIRST_CONFLUENT, _FIRST_FIRING, _FIRST_CROSSING = 9, 25, 27, 29

# Shapes are drawn in a square of this side, and shrunk.
_SIDE = 240
_ARROW_EAST = [(10, 90), (110, 90), (110, 10), (235, 120), (110, 230), (110, 150), (10, 150)]
_DIAMOND = [(120, 0), (240, 120), (120, 240), (0, 120)]
_HOLLOW = [(120, 60), (180, 120), (120, 180), (60, 120)]
_BARS = (30, 100, 210, 140), (100, 30, 140, 210)


def has_symbols(rule: Rule, cell: int) -> bool:
    return cell >= _SYMBOLS_FROM and rule.family == "von-neumann"


def symbol_mask(states: NDArray[np.uint8], cell: int) -> Image.Image:
    """How much of each pixel the symbols cover, at `cell` pixels to a cell."""
    rows, columns = states.shape
    present, places = np.unique(states, return_inverse=True)
    tiles = np.zeros((len(present), cell, cell), np.uint8)
    for tile, state in zip(tiles, present.tolist(), strict=True):
        if state:
            # The first row and column are the grid's.
            shrunk = _symbol(state).resize((cell - 1, cell - 1), Image.Resampling.BOX)
            tile[1:, 1:] = np.asarray(shrunk)
    laid = tiles[places.reshape(rows, columns)].transpose(0, 2, 1, 3)
    return Image.fromarray(laid.reshape(rows * cell, columns * cell))


@functools.cache
def _symbol(state: int) -> Image.Image:
    shape = Image.new("L", (_SIDE, _SIDE))
    pen = ImageDraw.Draw(shape)
    if state < _FIRST_ARROW:
        pen.ellipse((30, 30, 210, 210), 255)
    elif state < _FIRST_CONFLUENT:
        pen.polygon(_ARROW_EAST, 255)
        # East, north, west, south: anticlockwise, as Pillow turns.
        return shape.rotate(90 * (state - _FIRST_ARROW))
    else:
        pen.polygon(_DIAMOND, 255)
        if state < _FIRST_FIRING:
            pen.polygon(_HOLLOW, 0)
        # A crossing's two bits are its signals, across and down.
        for bit, bar in enumerate(_BARS):
            if state >= _FIRST_CROSSING and (state - _FIRST_CROSSING + 1) >> bit & 1:
                pen.rectangle(bar, 0)
    return shape
