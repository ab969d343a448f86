"""Moving the viewer's pattern through time, in slices short enough to be paused."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .._display import pretty_number, shorten
from .._errors import Timeout

if TYPE_CHECKING:
    from .._native import Pattern

_SHORTEST_SLICE = 0.05
_LONGEST_SLICE = 0.4
_MOST_BITS = 40_000
_GENERATION = re.compile(
    r"""(?P<sign>[+-])?
        (?: (?P<whole>\d+) (?: (?:\.(?P<decimals>\d+))? e\+?(?P<tens>\d+) )?
          | (?: (?P<factor>\d+) [*x\N{MULTIPLICATION SIGN}] )?
            (?P<base>\d+) (?:\^|\*\*) (?P<power>\d+) )""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)


def parse_generation(text: str, now: int) -> int:
    """Reads `1,000`, `12*10^30`, `2**64` or `1.2e31` exactly; with a sign, counts from `now`."""
    match = _GENERATION.fullmatch(re.sub(r"[\s,_]", "", text)) if len(text) <= 4000 else None
    if not match:
        raise ValueError(
            f"{shorten(text, 30)!r} is not a generation: try 5000, +100, 2^64 or 12*10^30"
        )
    if match["base"]:
        factor, base, power = int(match["factor"] or 1), int(match["base"]), int(match["power"])
    else:
        decimals = (match["decimals"] or "").rstrip("0")
        factor, base = int(match["whole"] + decimals), 10
        power = int(match["tens"] or 0) - len(decimals)
    if power < 0:
        raise ValueError(f"{shorten(text, 30)!r} is not a whole number")
    if base.bit_length() * power > _MOST_BITS:
        raise ValueError("the viewer goes up to 10^10000: beyond that, use advance()")
    count: int = factor * base**power
    return {"+": now + count, "-": now - count}.get(match["sign"], count)


class Timeline:
    """The pattern now, the generation that it is heading for, and the way back."""

    def __init__(self, start: Pattern) -> None:
        self.pattern = start
        self.target: int | None = None
        # The start, then each generation that was edited, in order.
        self._anchors = [start]
        self._slice = _SHORTEST_SLICE

    def reset(self) -> None:
        del self._anchors[1:]
        self.pattern, self.target = self._anchors[0], None

    def edit(self, pattern: Pattern) -> None:
        """Replaces this generation, and with it whatever followed."""
        earlier = [each for each in self._anchors if each.generation < pattern.generation]
        self._anchors = [*earlier, pattern]
        self.pattern, self.target = pattern, None

    def head_for(self, generation: int) -> None:
        known = [each for each in (*self._anchors, self.pattern) if each.generation <= generation]
        if not known:
            start = pretty_number(self._anchors[0].generation)
            raise ValueError(f"this pattern starts at generation {start}")
        self._anchors = [each for each in self._anchors if each.generation <= generation]
        self.pattern = max(known, key=lambda each: each.generation)
        self.target, self._slice = generation, _SHORTEST_SLICE

    def work(self) -> None:
        """Gets some way towards the target. After an error there is none."""
        target, self.target = self.target, None
        if target is None:
            return
        try:
            self.pattern = self.pattern.advance(
                target - self.pattern.generation, timeout=self._slice, progress=False
            )
        except Timeout as unfinished:
            self.pattern, self.target = unfinished.pattern, target
            self._slice = min(2 * self._slice, _LONGEST_SLICE)
