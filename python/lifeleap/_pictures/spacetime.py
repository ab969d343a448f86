"""Pictures of a whole run: space across, time downwards."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Literal

from PIL import Image

from .animation import extents, history
from .arguments import Size, choice, integer, picture_size
from .colours import Palette, ThemeName
from .frame import padded, union

if TYPE_CHECKING:
    from .._native import Pattern


def spacetime(
    self: Pattern,
    generations: int,
    *,
    axis: Literal["x", "y"] = "x",
    size: Size = (512, 512),
    theme: ThemeName = "light",
) -> Image.Image:
    """A Pillow image of the next `generations`, with `axis` across and time downwards.

    Each row is one generation, projected onto that axis.
    """
    generations = integer(generations, "generations", 1)
    vertical = choice(axis, "axis", "x", "y") == "y"
    size = picture_size(size)
    Palette(self, theme)  # A wrong theme should fail before the long part.

    # Equal steps let each one reuse the work of those before.
    step = -(generations // -size[1])
    rows = -(generations // -step)
    x, y, width, height = padded(union(extents(history(self, rows, step))))
    start, cells = (y, height) if vertical else (x, width)
    columns = min(cells, size[0])
    scale = Fraction(cells, columns).as_integer_ratio()
    pixels = b"".join(
        moment._render_shadow(
            vertical, start, scale, columns, Palette(moment, theme, moving=True).cells
        )
        for moment in history(self, rows, step)
    )
    return Image.frombytes("RGB", (columns, rows), pixels).resize(size, Image.Resampling.NEAREST)
