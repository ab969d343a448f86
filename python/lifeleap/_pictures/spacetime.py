"""Pictures of a whole run: space across, time downwards."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal

from PIL import Image

from .._arguments import choice, positive
from .._native import Pattern
from .._progress import Progress
from .._sampler import Sampler
from .arguments import Bounds, Size, bounds, picture_size
from .colours import Palette, ThemeName
from .frame import padded, union
from .moments import Moments


def spacetime(
    self: Pattern,
    generations: int,
    *,
    axis: Literal["x", "y"] = "x",
    box: Bounds | None = None,
    size: Size = (512, 512),
    theme: ThemeName = "light",
    progress: Progress = None,
    timeout: float | None = None,
) -> Image.Image:
    """A Pillow image of the next `generations`, with `axis` across and time downwards.

    Each row is one generation, projected onto that axis: all its cells, or those in `box`.
    `progress` and `timeout` are as in `advance`; a `Timeout` has the rows so far in `partial`.
    """
    generations = positive("generations", generations)
    vertical = choice("axis", axis, "x", "y") == "y"
    size, box = picture_size(size), None if box is None else bounds(box)
    Palette(self, theme)  # A wrong theme should fail before the long part.

    # Equal steps let each one reuse the work of those before.
    step = -(generations // -size[1])
    counts = range(0, generations, step)
    with Sampler(self, counts[-1], "spacetime", progress, timeout) as sampler:
        moments: Iterable[Pattern]
        if box is None:
            moments = whole = Moments(self, counts, sampler)
            x, y, width, height = padded(union(whole.extents))
        else:
            moments, (x, y, width, height) = sampler.frames(counts, box), box
        start, cells = (y, height) if vertical else (x, width)
        columns = min(cells, size[0])
        scale = Fraction(cells, columns).as_integer_ratio()
        rows = [
            moment._render_shadow(
                vertical, start, scale, columns, Palette(moment, theme, moving=True).cells
            )
            for moment in moments
        ]
        image = Image.frombytes("RGB", (columns, len(rows)), b"".join(rows))
        reached = size[0], max(size[1] * len(rows) // len(counts), 1)
        return sampler.hand_over(image.resize(reached, Image.Resampling.NEAREST))
