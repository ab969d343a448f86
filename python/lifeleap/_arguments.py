"""Checks on arguments, with errors that say what was expected."""

import operator
from typing import Any

from ._display import plain_number


def check_type(value: object, kind: Any, expected: str) -> None:
    """`expected` starts the message, as in "checkpoint is a path"."""
    if not isinstance(value, kind):
        raise TypeError(f"{expected}, not {type(value).__name__}")


def integer(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        kind = type(value).__name__
        hint = ": write 10**30, not 1e30" if kind.startswith("float") else ""
        raise TypeError(f"{name} must be an int, not {kind}{hint}") from None


def count_of(name: str, value: Any) -> int:
    if (number := integer(name, value)) < 0:
        raise ValueError(f"{name} must be at least 0, not the negative {plain_number(number)}")
    return number


def positive(name: str, value: Any, most: int | None = None) -> int:
    if (number := integer(name, value)) < 1:
        raise ValueError(f"{name} must be at least 1, not {plain_number(number)}")
    if most is not None and number > most:
        raise ValueError(f"{name} must be at most {most:,}")
    return number


def choice(name: str, value: Any, *choices: str) -> str:
    expected = f"{name} must be {' or '.join(map(repr, choices))}"
    check_type(value, str, expected)
    if value not in choices:
        raise ValueError(f"{expected}, not {value!r}")
    return str(value)


def missing_extra(feature: str, package: str) -> ImportError:
    return ImportError(f"{feature} needs {package}: pip install {package}", name=package)
