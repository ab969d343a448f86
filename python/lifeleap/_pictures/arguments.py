"""Checks on what the picture functions are given."""

from __future__ import annotations

import operator
from typing import Any

from .._display import plain_number
from .._errors import LimitError

Bounds = tuple[int, int, int, int]
"""x, y, width and height, in cells."""
Size = tuple[int, int]
"""Width and height, in pixels."""

_LONGEST_SIDE = 8192


def integer(value: Any, name: str, least: int | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        kind = type(value).__name__
        hint = ": write 10**30, not 1e30" if kind.startswith("float") else ""
        raise TypeError(f"{name} must be an int, not {kind}{hint}") from None
    if least is not None and number < least:
        raise ValueError(f"{name} must be at least {least}, not {plain_number(number)}")
    return number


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
        integer(x, "the box's x"),
        integer(y, "the box's y"),
        integer(width, "the box's width", 1),
        integer(height, "the box's height", 1),
    )


def picture_size(size: Any) -> Size:
    width, height = _items(size, "size", "width", "height")
    width, height = integer(width, "the width", 1), integer(height, "the height", 1)
    if max(width, height) > _LONGEST_SIDE:
        raise LimitError(
            f"a picture has at most {_LONGEST_SIDE} pixels a side: ask for a smaller size, "
            "or draw it in parts with box="
        )
    return width, height


def choice(value: Any, name: str, *choices: str) -> str:
    listed = " or ".join(map(repr, choices))
    if not isinstance(value, str):
        raise TypeError(f"{name} must be {listed}, not {type(value).__name__}")
    if value not in choices:
        raise ValueError(f"{name} must be {listed}, not {value!r}")
    return value


def missing_extra(feature: str, package: str) -> ImportError:
    return ImportError(f"{feature} needs {package}: pip install {package}", name=package)
