"""Marking places in a picture, such as the copies that `find` found."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from PIL import Image, ImageDraw, ImageFilter

from .._native import Pattern
from .arguments import Bounds, bounds
from .colours import Palette, lightness
from .frame import Frame


class Found(Protocol):
    def to_pattern(self) -> Pattern: ...


Highlighted = Pattern | Found | Bounds | Iterable[Any] | None

_MARGIN = 3
"""How many pixels a mark reaches beyond its cells, or one cell if that is more."""
_ON_LIGHT, _ON_DARK = (255, 170, 0), (255, 90, 160)
_STRENGTH = 120
"""Out of 255. The cells show through."""
_WHITE_ON_BLACK = [(0, 0, 0)] + [(255, 255, 255)] * 255
_KINDS = "what find returned, a Pattern, a box, or a list of matches, objects, patterns or boxes"


class Highlight(NamedTuple):
    patterns: list[Pattern]
    boxes: list[Bounds]

    @classmethod
    def of(cls, what: Highlighted) -> Highlight | None:
        if what is None:
            return None
        patterns, boxes = [], []
        for item in _items(what):
            place = _place(item)
            if isinstance(place, Pattern):
                patterns.append(place)
            else:
                boxes.append(place)
        return cls(_united(patterns), boxes)

    def mask(self, frame: Frame, cell: int) -> Image.Image:
        """The marked pixels of a frame that is to be magnified `cell` times."""
        margin = math.ceil(_MARGIN / cell)
        width, height = frame.size
        # Marks reach in from cells that are just out of view.
        x, y = (each - margin * frame.scale for each in (frame.x, frame.y))
        wider = Frame(x, y, frame.scale, (width + 2 * margin, height + 2 * margin))
        mask = Image.new("L", wider.size)
        for cells in self.patterns:
            mask.paste(255, mask=wider.render(cells, _WHITE_ON_BLACK).convert("L").point(_is_lit))
        pen = ImageDraw.Draw(mask)
        for left, top, right, bottom in map(wider.pixels_of, self.boxes):
            pen.rectangle((left, top, right - 1, bottom - 1), 255)
        mask = mask.filter(ImageFilter.MaxFilter(2 * margin + 1))
        return mask.crop((margin, margin, margin + width, margin + height))


def tint(image: Image.Image, mask: Image.Image, palette: Palette) -> None:
    colour = _ON_LIGHT if lightness(palette.paper) > 0.5 else _ON_DARK
    image.paste(colour, mask=mask.point(lambda level: _STRENGTH * (level > 0)))


def _is_lit(level: int) -> int:
    return 255 * (level > 0)


def _items(what: Any) -> Iterable[Any]:
    """What is given may be one place or many. A tuple that starts with a number is one."""
    is_record = hasattr(what, "_fields") or _starts_with_int(what)
    if is_record or hasattr(what, "to_pattern") or isinstance(what, Pattern | str):
        return [what]
    return what if isinstance(what, Iterable) else [what]


def _starts_with_int(item: object) -> bool:
    return isinstance(item, tuple | list) and bool(item) and isinstance(item[0], numbers.Integral)


def _place(item: Any) -> Pattern | Bounds:
    if hasattr(item, "to_pattern"):
        item = item.to_pattern()
    item = getattr(item, "box", getattr(item, "pattern", item))
    if isinstance(item, Pattern):
        return item
    if not isinstance(item, tuple | list):
        raise TypeError(f"highlight takes {_KINDS}, not {type(item).__name__}")
    if len(item) == 2:
        raise ValueError(
            "a pair (dx, dy) has no shape to highlight: pass what find returned as it is, "
            "or pattern.shift(dx, dy) for each pair"
        )
    return bounds(item)


def _united(patterns: list[Pattern]) -> list[Pattern]:
    """One pattern for each rule and background, so that a picture draws few."""
    groups: dict[object, Pattern] = {}
    for pattern in patterns:
        kind = pattern.rule, pattern.background
        groups[kind] = groups[kind] | pattern if kind in groups else pattern
    return list(groups.values())
