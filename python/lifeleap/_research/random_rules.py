"""`Rule.random`."""

from __future__ import annotations

import numbers
import operator
from random import Random
from typing import SupportsIndex

from .._arguments import check_type
from .._native import Rule
from .rule_ranges import MIDDLE, RINGS, classes, rule_of

FAMILIES = ("life-like", "isotropic", "map", "generations", "larger-than-life")


def draw(
    family: str = "life-like",
    *,
    seed: SupportsIndex | None = None,
    density: float = 0.5,
    neighbourhood: str = "Moore",
    states: SupportsIndex | None = None,
    range: SupportsIndex | None = None,
) -> Rule:
    """A random rule of a `family`, without B0.

    The families are "life-like", "isotropic", "map", "generations" and "larger-than-life".
    `density` is the chance that each transition gives a live cell. A `seed` gives the same rule
    on every platform and in every release. `states` and `range` are drawn unless they are given.
    """
    if family not in FAMILIES:
        raise ValueError(f"family is one of {', '.join(map(repr, FAMILIES))}, not {family!r}")
    check_type(density, numbers.Real, "density is a number")
    if not 0 <= float(density) <= 1:
        raise ValueError(f"density is a chance from 0 to 1, not {density}")
    is_ranged = family == "larger-than-life"
    known = [name for name in RINGS if not (is_ranged and name == "hexagonal")]
    if neighbourhood not in known:
        names = ", ".join(map(repr, known))
        raise ValueError(
            f"a {family} rule's neighbourhood is one of {names}, not {neighbourhood!r}"
        )
    if range is not None and not is_ranged:
        raise ValueError(f"a {family} rule has a range of 1: try 'larger-than-life'")
    # Of all a generator's methods, only `random` is promised to stay the same.
    chance = Random(None if seed is None else hex(operator.index(seed))).random

    def between(least: int, most: int) -> int:
        return least + int(chance() * (most + 1 - least))

    if states is None:
        states = between(3, 8) if family == "generations" else 2
    states = operator.index(states)
    least, most = {"generations": (3, 256), "larger-than-life": (2, 256)}.get(family, (2, 2))
    if not least <= states <= most:
        allowed = f"{least} to {most}" if least < most else least
        raise ValueError(f"a {family} rule has {allowed} states, not {states}")

    if is_ranged:
        reach = between(2, 7) if range is None else operator.index(range)
        if reach < 2:
            raise ValueError(f"a {family} rule has a range of 2 or more, not {reach}")
        cells = 2 * reach * (reach + 1) * (2 if neighbourhood == "Moore" else 1)
        # Birth and survival are each one interval of counts, `density` of them on average.
        spread = min(float(density), 1 - float(density))
        lengths = [max(1, round(cells * (density + spread * (2 * chance() - 1)))) for _ in "SB"]
        starts = [between(1, cells + 1 - length) for length in lengths]
        s, b = (f"{at}..{at + length - 1}" for at, length in zip(starts, lengths, strict=True))
        return Rule(f"R{reach},C{states},M0,S{s},B{b},N{'M' if neighbourhood == 'Moore' else 'N'}")

    class_of = classes(neighbourhood, family == "isotropic")
    if family == "map":
        seen = (1 << MIDDLE) + sum(1 << bit for bit in RINGS[neighbourhood][0])
        class_of = [block & seen for block, _ in enumerate(class_of)]
    lives = {one: chance() < density for one in dict.fromkeys(class_of)} | {class_of[0]: False}
    rule = rule_of((lives[one] for one in class_of), Rule("B3/S23"))
    return rule if states == 2 else Rule(f"{rule}/{states}")


random = staticmethod(draw)
