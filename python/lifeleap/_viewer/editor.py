"""Drawing, and what can be done to a selection or to cells that wait to be placed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from .._native import Pattern, Rule
from .._pictures.arguments import Bounds
from . import clipboard
from .timeline import Timeline

Cell = tuple[int, int]


class Editor:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._pen = 1
        self._stroke: _Stroke | None = None
        self.floating: Pattern | None = None
        """Pasted cells that are not placed yet. Their position means nothing."""
        self._pasted = Pattern()
        """The same cells as the text has them, with its rule and grid."""
        self._noted_rule = timeline.pattern.rule
        """The rule that they were to run under when they were pasted."""

    def pen_on(self, pattern: Pattern) -> int:
        """The state that the pen draws. Of two states, the one that is not the background."""
        states = pattern.rule.states
        return pattern.background ^ 1 if states == 2 else min(self._pen, states - 1)

    def set_pen(self, state: int) -> None:
        rule = self._timeline.pattern.rule
        if state not in range(rule.states):
            raise ValueError(f"the pen takes a state from 0 to {rule.states - 1}")
        self._pen = state

    def lift_pen(self) -> None:
        self._stroke = None

    def start_stroke(self, cell: Cell) -> None:
        """A stroke that starts on a cell in the pen's state erases."""
        pattern = self._timeline.pattern
        pen = self.pen_on(pattern)
        stroke = _Stroke(cell, pattern.background if pattern[cell] == pen else pen)
        self._timeline.edit(pattern.with_cells({cell: stroke.state}), stroke)
        self._stroke = stroke

    def draw_to(self, cell: Cell) -> None:
        stroke, pattern = self._stroke, self._timeline.pattern
        if stroke and cell != stroke.end:
            cells = (each for each in _line(stroke.end, cell) if _on_grid(each, pattern.rule))
            self._timeline.edit(pattern.with_cells(dict.fromkeys(cells, stroke.state)), stroke)
            stroke.end = cell

    def copy(self) -> str:
        cells = self._timeline.pattern.crop(self._selection())
        if not cells:
            raise ValueError("the selection has no cells")
        return clipboard.to_text(cells)

    def clear(self) -> None:
        pattern = self._timeline.pattern
        self._timeline.edit(pattern - pattern.crop(self._selection()))

    def paste(self, text: str) -> str:
        """Makes the text's cells float, and returns what the user should know."""
        pasted, note = clipboard.read(text, self._timeline.pattern.rule)
        target = self._target(pasted.rule)
        self.floating = clipboard.suited_to(pasted, target)
        self._pasted, self._noted_rule = pasted, target.rule
        self.lift_pen()
        return note or clipboard.rule_note(pasted.rule, target.rule)

    @property
    def pinned_at(self) -> Cell | None:
        """The centre of floating cells that bring their grid, and so keep their place on it."""
        rule = self._pasted.rule
        if rule.grid is None or self._target(rule) is self._timeline.pattern:
            return None
        x, y, width, height = _box(self._pasted)
        return x + width // 2, y + height // 2

    def floating_at(self, pointer: Cell) -> Pattern | None:
        if not self.floating:
            return None
        centre, (x, y, width, height) = self.pinned_at or pointer, _box(self.floating)
        return self.floating.shift(centre[0] - x - width // 2, centre[1] - y - height // 2)

    def place(self, pointer: Cell) -> str:
        """Lays the floating cells over the pattern, selects them, and returns any new note."""
        timeline, cells = self._timeline, self.floating_at(pointer)
        if not cells:
            return ""
        # Undo may have brought back another rule since the paste.
        target = self._target(self._pasted.rule)
        cells = clipboard.suited_to(cells, target).with_rule(target.rule)
        change = timeline.edit if target is timeline.pattern else timeline.restart
        change(target | cells)
        timeline.selection, self.floating = _box(cells), None
        if target.rule == self._noted_rule:
            return ""
        return clipboard.rule_note(self._pasted.rule, target.rule)

    def _target(self, rule: Rule) -> Pattern:
        """What cells of this rule are laid over. An empty viewer may take the rule for its own."""
        pattern = self._timeline.pattern
        gives_way = not pattern and pattern.rule in (Rule("Life"), rule.with_grid(None))
        return Pattern(rule=rule) if gives_way and pattern.rule != rule else pattern

    def turn(self, quarter_turns: Literal[1, -1]) -> None:
        self._transform(lambda cells: cells.rotate(quarter_turns), swaps_sides=True)

    def mirror(self, axis: Literal["x", "y"]) -> None:
        self._transform(lambda cells: cells.flip(axis), swaps_sides=False)

    def _transform(self, change: Callable[[Pattern], Pattern], *, swaps_sides: bool) -> None:
        """Changes the floating cells, or else the selection, about their centre."""
        if self.floating:
            self.floating = change(self.floating)
            return
        pattern, (x, y, width, height) = self._timeline.pattern, self._selection()
        cells = pattern.crop((x, y, width, height))
        corners = _box(change(Pattern.from_cells([(x, y), (x + width - 1, y + height - 1)])))
        if swaps_sides:
            # Rounding towards zero makes a turn and its opposite cancel.
            slide = abs(width - height) // 2 * (1 if width > height else -1)
            x, y, width, height = x + slide, y - slide, height, width
        changed = change(cells.with_rule(pattern.rule.with_grid(None)))
        moved = changed.shift(x - corners[0], y - corners[1]).with_rule(pattern.rule)
        self._timeline.edit((pattern - cells) | moved)
        self._timeline.selection = x, y, width, height

    def _selection(self) -> Bounds:
        if self._timeline.selection is None:
            raise ValueError("nothing is selected: drag with Shift, or press Ctrl+A")
        return self._timeline.selection


@dataclass
class _Stroke:
    end: Cell
    state: int


def _box(cells: Pattern) -> Bounds:
    return cells.bounding_box or (0, 0, 1, 1)


def _line(start: Cell, end: Cell) -> Iterator[Cell]:
    """The cells after `start`, up to `end`, with no gap between them."""
    across, down = end[0] - start[0], end[1] - start[1]
    steps = max(abs(across), abs(down))
    for step in range(1, steps + 1):
        yield start[0] + round(across * step / steps), start[1] + round(down * step / steps)


def _on_grid(cell: Cell, rule: Rule) -> bool:
    sides = zip(cell, rule._grid_size(), strict=True)
    return all(side == 0 or 0 <= place + side // 2 < side for place, side in sides)
