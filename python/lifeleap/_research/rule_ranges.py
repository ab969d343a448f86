"""The rules in which a pattern evolves as it does in its own.

A block is 3 x 3 cells as nine bits, row by row from bit 0. A family of rules sorts blocks into
classes, and a rule of the family is the set of classes whose middle cell lives.
"""

from __future__ import annotations

import base64
from collections.abc import Hashable, Iterable
from functools import cache
from typing import NamedTuple, SupportsIndex

from .._arguments import count_of
from .._native import Pattern, Rule
from .fates import cycle_of

MIDDLE = 4
# The neighbours' bits clockwise, and by how many of them the grid can be turned.
RINGS = {
    "Moore": ((1, 2, 5, 8, 7, 6, 3, 0), 2),
    "hexagonal": ((1, 5, 8, 7, 3, 0), 1),
    "vonNeumann": ((1, 5, 7, 3), 1),
}


class RuleRange(NamedTuple):
    """What `Pattern.rule_range` found. It holds each rule with all of `least` and no more than
    `greatest`."""

    least: Rule
    greatest: Rule


RuleRange.__module__ = "lifeleap"


@cache
def classes(neighbourhood: str, isotropic: bool) -> list[Hashable]:
    """The class of each block."""
    ring, turn = RINGS.get(neighbourhood, RINGS["Moore"])

    def class_of(block: int) -> Hashable:
        cells = [block >> bit & 1 for bit in ring]
        if not isotropic:
            return block >> MIDDLE & 1, sum(cells)
        mirrored = cells[:1] + cells[:0:-1]
        starts = range(0, len(ring), turn)
        images = (side[at:] + side[:at] for side in (cells, mirrored) for at in starts)
        return block >> MIDDLE & 1, tuple(min(images))

    return [class_of(block) for block in range(512)]


def rule_of(lives: Iterable[bool], like: Rule) -> Rule:
    """The rule with these outcomes for the blocks in turn, on the grid of `like`."""
    outcomes = list(lives)
    # A MAP string numbers the blocks with their first cell as the highest bit.
    bits = "".join("01"[outcomes[int(f"{index:09b}"[::-1], 2)]] for index in range(512))
    text = base64.b64encode(int(bits, 2).to_bytes(64, "big")).decode().rstrip("=")
    return Rule("MAP" + text).with_grid(like.grid)


def rule_range(
    self: Pattern, generations: SupportsIndex | None = None, *, isotropic: bool | None = None
) -> RuleRange:
    """The least and the greatest rule in which the pattern's next `generations` are the same.

    Without `generations` that is all its future, which must become periodic. The rules are
    outer-totalistic, or `isotropic`; by default they are isotropic only if the pattern needs it.
    """
    live = self._live_cells("rule_range()")
    if generations is None:
        cycle = cycle_of(live, 10_000)
        if cycle.onset is None or cycle.period is None:
            raise ValueError(
                "this pattern does not come back as a whole within 10,000 generations: tell "
                "rule_range() for how many generations it must be the same"
            )
        generations = cycle.onset + cycle.period
    transitions = live._transitions(count_of("generations", generations))
    for family in (False, True) if isotropic is None else (isotropic,):
        class_of = classes(live.rule.neighbourhood, bool(family))
        needed = {class_of[block] for block, lives in transitions if lives}
        barred = {class_of[block] for block, lives in transitions if not lives}
        if needed.isdisjoint(barred):
            least = rule_of((one in needed for one in class_of), live.rule)
            return RuleRange(least, rule_of((one not in barred for one in class_of), live.rule))
    if isotropic is False:
        raise ValueError("no outer-totalistic rule runs this pattern alike: try isotropic=True")
    raise ValueError(f"no isotropic rule runs this pattern as {self.rule} does")
