"""Numbers, patterns and boards as short text."""

from __future__ import annotations

import math

from ._native import Board, Pattern

_LONGEST_NUMBER = 10**15
SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
TIMES = "\N{MULTIPLICATION SIGN}"


def _scientific(number: int) -> tuple[str, int, bool]:
    """The four leading digits, the power of ten, and whether the two are exact.

    It never spells the whole number: Python refuses to beyond 4300 digits.
    """
    exponent = int(math.log10(abs(number))) - 1
    leading, rest = divmod(abs(number), 10 ** (exponent - 4))
    digits = str(leading)
    exact = rest == 0 and not digits[4:].strip("0")
    rounded = str(round(leading, 4 - len(digits)))
    mantissa = f"{rounded[0]}.{rounded[1:4]}".rstrip("0").rstrip(".")
    return "-" * (number < 0) + mantissa, exponent - 5 + len(rounded), exact


def plain_number(number: int, grouping: str = "") -> str:
    """An int in at most some twenty ASCII characters, such as `1.2e31` or `~1.235e31`."""
    if abs(number) < _LONGEST_NUMBER:
        return format(number, grouping)
    mantissa, exponent, exact = _scientific(number)
    return f"{'' if exact else '~'}{mantissa}e{exponent}"


def pretty_number(number: int) -> str:
    """An int as a reader would like it: in groups of three, or with a raised power of ten."""
    if abs(number) < _LONGEST_NUMBER:
        return f"{number:,}"
    mantissa, exponent, exact = _scientific(number)
    factor = mantissa[:-1] if mantissa in ("1", "-1") else f"{mantissa}{TIMES}"
    return f"{'' if exact else '≈'}{factor}10{str(exponent).translate(SUPERSCRIPT)}"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def describe(self: Pattern) -> str:
    """A pattern's `repr`."""
    name = f"{shorten(self.name, 32)!r} " if self.name else ""
    parts = [
        name + shorten(str(self.rule), 32),
        f"generation {plain_number(self.generation)}",
        f"population {plain_number(self.population)}",
    ]
    if box := self.bounding_box:
        x, y, width, height = map(plain_number, box)
        parts.append(f"{width} x {height} at ({x}, {y})")
    if self.background:
        parts.append(f"background {self.background}")
    return f"<Pattern {', '.join(parts)}>"


def _facts(subject: Pattern | Board, size: tuple[int, int] | None) -> dict[str, str]:
    facts = {
        "rule": shorten(str(subject.rule), 40),
        "generation": pretty_number(subject.generation),
        "population": pretty_number(subject.population),
    }
    if size:
        joint = f" {TIMES} " if max(size) < _LONGEST_NUMBER else " by "
        facts["size"] = joint.join(map(pretty_number, size))
    return facts


def pattern_facts(pattern: Pattern) -> dict[str, str]:
    """What a caption says about a pattern, by label."""
    box = pattern.bounding_box
    facts = _facts(pattern, (box.width, box.height) if box else None)
    if pattern.background:
        facts["background"] = str(pattern.background)
    return facts


def board_facts(board: Board) -> dict[str, str]:
    return _facts(board, (board.width, board.height))
