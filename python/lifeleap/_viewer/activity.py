"""Finding the spots where something happens.

A machine such as Gemini is mostly gliders in flight. Their cells change all the time, but in the
same way as a moment before, a little further on. What is left without those is the reactions.
"""

from __future__ import annotations

from collections.abc import Generator

from .._native import Pattern
from .._pictures.arguments import Bounds
from .job import Progress

_PERIOD = 12
"""Oscillators whose period divides this, such as blinkers and pulsars, count as quiet."""
_FLIGHTS = [(3, 3), (-3, -3), (3, -3), (-3, 3), (6, 0), (-6, 0), (0, 6), (0, -6)]
"""How far a glider, or a ship of half the speed of light, flies in that time."""
_REACH = 64
"""Changes this near the first one of a spot belong to it."""
MOST_SPOTS = 500
_LOOKING = "Looking for cells that change."


def find_spots(pattern: Pattern) -> Generator[Progress, None, list[Bounds]]:
    """The box of each reaction or, if there is none, of each group of cells that change at all."""
    yield Progress(_LOOKING, 0)
    second = pattern.advance(_PERIOD, progress=False)
    yield Progress(_LOOKING, 0.15)
    third = second.advance(_PERIOD, progress=False)
    yield Progress(_LOOKING, 0.3)
    before, reactions = _changes(pattern, second), _changes(second, third)
    for index, (across, down) in enumerate(_FLIGHTS):
        if before and reactions:
            yield Progress(_LOOKING, 0.4 + 0.6 * index / len(_FLIGHTS))
            # An operator's cost follows its right side, and that is the smaller one here.
            reactions -= (before & reactions.shift(-across, -down)).shift(across, down)
    changing = reactions
    for generations in (1, 2):
        changing = changing or _changes(pattern, pattern.advance(generations, progress=False))
    return _spots(changing)


def _changes(earlier: Pattern, later: Pattern) -> Pattern:
    """The cells that differ, off any grid. If the background has changed, all count."""
    changes = earlier._differences(later) if earlier.background == later.background else later
    return changes.with_rule(later.rule.with_grid(None))


def _spots(changes: Pattern) -> list[Bounds]:
    spots: list[Bounds] = []
    while changes and len(spots) < MOST_SPOTS:
        x, y = next(changes.cells())
        spot = changes.crop((x - _REACH, y - _REACH, 2 * _REACH, 2 * _REACH))
        spots.append(spot.bounding_box or (x, y, 1, 1))
        changes -= spot
    return spots
