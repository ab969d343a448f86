"""Counts of generations, as people type them."""

from __future__ import annotations

import re

from .._digits import from_digits
from .._display import plain_number, shorten

_MOST_BITS = 40_000
_LONGEST_TEXT = 20_000
_TOO_FAR = "the viewer goes up to 10^10000: beyond that, use advance()"
_GENERATION = re.compile(
    r"""(?P<sign>[+-])?
        (?: (?P<whole>\d+) (?: (?:\.(?P<decimals>\d+))? e\+?(?P<tens>\d+) )?
          | (?: (?P<factor>\d+) [*x\N{MULTIPLICATION SIGN}] )?
            (?P<base>\d+) (?:\^|\*\*) (?P<power>\d+) )""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)


def parse_generation(text: str, now: int) -> int:
    """Reads `1,000`, `12*10^30`, `2**64` or `1.2e31` exactly; with a sign, counts from `now`."""
    if len(text) > _LONGEST_TEXT:
        raise ValueError(_TOO_FAR)
    match = _GENERATION.fullmatch(re.sub(r"[\s,_]", "", text))
    if not match:
        raise ValueError(
            f"{shorten(text, 30)!r} is not a generation: try 5000, +100, 2^64 or 12*10^30"
        )
    if match["base"]:
        factor, base, power = map(
            from_digits, (match["factor"] or "1", match["base"], match["power"])
        )
    else:
        decimals = (match["decimals"] or "").rstrip("0")
        factor, base = from_digits(match["whole"] + decimals), 10
        power = from_digits(match["tens"] or "0") - len(decimals)
    if power < 0:
        raise ValueError(f"{shorten(text, 30)!r} is not a whole number")
    if max(factor.bit_length(), base.bit_length() * power) > _MOST_BITS:
        raise ValueError(_TOO_FAR)
    count: int = factor * base**power
    return {"+": now + count, "-": now - count}.get(match["sign"], count)


def spell_step(step: int) -> str:
    """A short spelling, which stays exact as a small step is doubled."""
    doublings = (step & -step).bit_length() - 1
    factor = step >> doublings
    if step < 10**6 or factor > 1000 or step % 1000 == 0:
        return plain_number(step, ",")
    return f"{factor}*2^{doublings}".removeprefix("1*")
