"""Patterns made from others: rewound, tiled with unit cells, or with other states."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import reduce
from typing import SupportsIndex

from .._arguments import count_of
from .._box import Box
from .._native import Classification, Pattern, Rule
from .fates import cycle_of, period_of
from .pieces import Components


def map_states(
    self: Pattern,
    mapping: Mapping[int, SupportsIndex] | Callable[[int], SupportsIndex],
    *,
    rule: Rule | str | None = None,
) -> Pattern:
    """The pattern with each state changed as `{old: new}` or a function says, under `rule`.

    A state that a mapping leaves out stays as it is. A function is asked only of the states that
    differ from the background.
    """
    if isinstance(mapping, Mapping):
        pairs = list(mapping.items())
    elif callable(mapping):
        pairs = [(state, mapping(state)) for state in self._state_counts()]
    else:
        raise TypeError(f"expected {{old: new}} or a function, not {type(mapping).__name__}")
    table = {count_of("a state", old): count_of("a state", new) for old, new in pairs}
    for old, new in table.items():
        if old >= self.rule.states:
            raise ValueError(f"{self.rule} has states 0 to {self.rule.states - 1}, and no {old}")
        if new > 255:
            raise ValueError(f"state {old} would become {new}, but no rule has states past 255")
    return self._map_states(table, self.rule if rule is None else rule)


def rewind(self: Pattern, n: SupportsIndex, *, max_generations: SupportsIndex = 10_000) -> Pattern:
    """The pattern `n` generations earlier: what `advance(n)` takes to this one.

    It must be a ship or an oscillator with a period of at most `max_generations`, or be made of
    such objects, which have not met in that time. The generation goes back too, as far as 0.
    """
    n, live = count_of("n", n), self._unmarked("rewind()")
    can_be_split = live.rule.range == 1 and (live.rule.states == 2 or live.rule.family == "colours")
    if cycle_of(live, max_generations).onset == 0 or not can_be_split:
        earlier = rewind_cycle(live, n, period_of(live, max_generations, "rewind()"))
    else:
        earlier = rewind_objects(live, n, max_generations)
        if earlier.advance(n) != live:
            raise ValueError(f"the objects would have met within the last {n} generations")
    return earlier.with_rule(self.rule).with_generation(max(self.generation - n, 0))


def rewind_objects(live: Pattern, n: int, max_generations: SupportsIndex) -> Pattern:
    pieces, apgcodes = live._objects(256)
    loose = pieces.selected({shape for shape, code in enumerate(apgcodes) if code is None})
    if loose:
        x, y, *_ = loose.components()[0].bounding_box or (0, 0)
        raise ValueError(
            "rewind() needs ships, oscillators and still lifes, and the cells from "
            f"({x}, {y}) on do not repeat on their own"
        )
    earlier = live - live
    if live.rule.grid is not None:
        for piece in Components(pieces):
            alone = piece._unrolled()
            cycle = period_of(alone, max_generations, "rewind()")
            earlier |= rewind_cycle(alone, n, cycle)._wrapped_onto(live.rule)
        return earlier
    # All that keep step go back together, however many they are.
    in_step = defaultdict(set)
    for number, shape in enumerate(pieces.shapes()):
        in_step[period_of(shape, max_generations, "rewind()")].add(number)
    for cycle, shapes in in_step.items():
        earlier |= rewind_cycle(pieces.selected(shapes), n, cycle)
    return earlier


def rewind_cycle(pattern: Pattern, n: int, cycle: Classification) -> Pattern:
    assert cycle.period is not None and cycle.displacement is not None
    (periods, rest), (dx, dy) = divmod(-n, cycle.period), cycle.displacement
    return pattern.advance(rest).shift(periods * dx, periods * dy)


def metafy(
    self: Pattern,
    off: Pattern,
    on: Pattern,
    *more: Pattern,
    pitch: SupportsIndex | tuple[SupportsIndex, SupportsIndex] | None = None,
    box: tuple[int, int, int, int] | None = None,
) -> Pattern:
    """The unit cell `on` for each live cell in `box`, and `off` for each dead one.

    The unit for (x, y) is shifted by `pitch` times that: by default the size of the units. `box`
    defaults to the bounding box. With `more` units, there is one for each state from 2 on.
    """
    units = [off, on, *more]
    if not all(isinstance(unit, Pattern) for unit in units):
        raise TypeError("the unit cells must be patterns")
    units = [unit.with_rule(unit.rule.with_grid(None)).with_generation(0) for unit in units]
    if any(unit.background for unit in units):
        raise ValueError("the unit cells must be on background 0")
    outline = reduce(operator.or_, units)
    if pitch is None:
        pitch = (outline.bounding_box or Box(0, 0, 1, 1))[2:]
    across, down = pitch if isinstance(pitch, tuple | list) else (pitch, pitch)
    steps = count_of("pitch", across), count_of("pitch", down)

    area = Box(*(box or self.bounding_box or (0, 0, 0, 0)))
    cells = self.to_base_rule().crop(area)
    cells = cells.with_rule(cells.rule.with_grid(None))
    rule, states = outline.rule, range(cells.rule.states)
    tiled, rest = Pattern.from_cells([], rule=rule), filled(area, rule)
    for state in [*cells._state_counts(), cells.background]:
        if more and state >= len(units):
            raise ValueError(f"the pattern has cells in state {state}, but no unit cell for it")
        places = rest
        if state != cells.background:
            places = cells._map_states({other: int(other == state) for other in states}, rule)
        tiled |= units[min(state, len(units) - 1)]._repeated(places, steps)
        rest -= places
    return tiled


def filled(box: Box, rule: Rule) -> Pattern:
    square, side = Pattern.from_cells([(box.x, box.y)], rule=rule), 1
    while side < max(box.width, box.height):
        square |= square.shift(side, 0)
        square |= square.shift(0, side)
        side *= 2
    return square.crop(box)
