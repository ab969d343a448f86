"""Finding the spots where something happens.

A machine such as Gemini is mostly gliders in flight, whose cells change all the time. So each kind
of piece is run on its own, and those that come back are set aside. What is left is the reactions.
"""

from __future__ import annotations

from collections.abc import Generator

from .._native import Pattern
from .._pictures.arguments import Bounds
from .._research.cycles import at_origin
from .._research.fates import cycle_of
from .job import Progress

_PERIOD = 12
"""Cells whose period divides this count as quiet, whatever they are part of."""
_MOST_KINDS, _MOST_CELLS, _LONGEST = 2000, 1000, 64
"""How many kinds of piece are run on their own, of what size, and for how many generations."""
_REACH = 64
"""Changes this near the first one of a spot belong to it."""
MOST_SPOTS = 500
_LOOKING = "Looking for cells that change."


def find_spots(pattern: Pattern) -> Generator[Progress, None, list[Bounds]]:
    """The box of each reaction or, if there is none, of each group of cells that change at all."""
    yield Progress(_LOOKING, 0)
    changing = _changes(pattern, pattern.advance(_PERIOD, progress=False))
    if changing:
        restless = yield from _restless_pieces(pattern.with_rule(changing.rule))
        changing = (changing & restless) or changing
    for generations in (1, 2):
        changing = changing or _changes(pattern, pattern.advance(generations, progress=False))
    return _spots(changing)


def _restless_pieces(pattern: Pattern) -> Generator[Progress, None, Pattern]:
    """The pattern without its still lifes, oscillators and ships."""
    # Cells further apart than this have no neighbour in common.
    pieces = pattern._components(2 * pattern.rule.range)
    shapes, comes_back, restless = pieces.shapes(), dict[Pattern, bool](), set()
    for index, shape in enumerate(map(at_origin, shapes)):
        yield Progress(_LOOKING, index / len(shapes))
        if shape not in comes_back and len(comes_back) < _MOST_KINDS:
            is_small = shape.population <= _MOST_CELLS
            comes_back[shape] = is_small and cycle_of(shape, _LONGEST).onset == 0
        if not comes_back.get(shape):
            restless.add(index)
    return pieces.selected(restless)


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
