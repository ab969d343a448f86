"""Checks on what the picture functions are given."""

from __future__ import annotations

from typing import Any

from .._arguments import integer, positive
from .._errors import LimitError

Bounds = tuple[int, int, int, int]
"""x, y, width and height, in cells."""
Size = tuple[int, int]
"""Width and height, in pixels."""

_LONGEST_SIDE = 8192


def _items(value: Any, name: str, *fields: str) -> list[Any]:
    shape = f"{name} must be ({', '.join(fields)})"
    if isinstance(value, str | bytes) or not hasattr(value, "__len__"):
        raise TypeError(f"{shape}, not {type(value).__name__}")
    if len(value) != len(fields):
        raise ValueError(f"{shape}, but its length is {len(value)}")
    return list(value)


def bounds(box: Any) -> Bounds:
    x, y, width, height = _items(box, "box", "x", "y", "width", "height")
    return (
        integer("the box's x", x),
        integer("the box's y", y),
        positive("the box's width", width),
        positive("the box's height", height),
    )


def picture_size(size: Any) -> Size:
    width, height = _items(size, "size", "width", "height")
    width, height = positive("the width", width), positive("the height", height)
    if max(width, height) > _LONGEST_SIDE:
        raise LimitError(
            f"a picture has at most {_LONGEST_SIDE} pixels a side: ask for a smaller size, "
            "or draw it in parts with box="
        )
    return width, height
