"""The viewer's pattern through time and through its edits."""

from __future__ import annotations

import time
from collections import deque
from itertools import dropwhile
from typing import NamedTuple

from .._display import pretty_number
from .._native import Pattern, _Run
from .._pictures.arguments import Bounds
from .job import Job, Progress

_SLICE_SECONDS = 0.1
_SECONDS_BETWEEN_LOOKS = 0.5
_LOOKING_SHARE = 0.05
"""The most of a long step's time that goes into showing how far it has got."""
_MOST_UNDONE = 200
_RUNNING = object()


class _Moment(NamedTuple):
    pattern: Pattern
    anchors: tuple[Pattern, ...]
    selection: Bounds | None


class Timeline:
    """The pattern now, the way back through its generations, and the way back through changes.

    Going forward always gives what `advance` would: no edit lies in wait in the future.
    """

    def __init__(self, start: Pattern) -> None:
        self.pattern = start
        self.selection: Bounds | None = None
        # The start, then each generation up to now that was edited, in order.
        self._anchors: tuple[Pattern, ...] = (start,)
        self._past: deque[_Moment] = deque(maxlen=_MOST_UNDONE)
        self._future: deque[_Moment] = deque()
        self._gesture: object = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        self._swap(self._past, self._future, "undo")

    def redo(self) -> None:
        self._swap(self._future, self._past, "redo")

    def restart(self, pattern: Pattern) -> None:
        self._change(pattern, ())

    def reset(self) -> None:
        if self.pattern is not self._anchors[0]:
            self._change(self._anchors[0], ())

    def edit(self, pattern: Pattern, gesture: object = None) -> None:
        """Replaces this generation. Edits in a row with one `gesture` are undone together."""
        # An empty start is nothing to go back to: the first cells drawn are the start.
        anchors = dropwhile(lambda each: not each, self._anchors)
        earlier = (each for each in anchors if each.generation < pattern.generation)
        self._change(pattern, (*earlier, pattern), gesture)

    def travel(self, generation: int) -> Job:
        """Goes to a generation. On the way, `pattern` now and then moves to one in between."""
        anchors = tuple(each for each in self._anchors if each.generation <= generation)
        if not anchors:
            first = pretty_number(self._anchors[0].generation)
            raise ValueError(f"this pattern starts at generation {first}")
        forward = generation >= self.pattern.generation
        start = self.pattern if forward else anchors[-1]
        gesture = _RUNNING if forward else object()
        # One run serves all the slices: a new one would start its longest jump afresh.
        run, total = _Run(start), generation - start.generation
        began = time.monotonic()
        look_due, shown = began + _SECONDS_BETWEEN_LOOKS, 0
        while not run.goto(total, pause=_SLICE_SECONDS):
            now = time.monotonic()
            if now >= look_due and run.done > shown:
                self._change(run.pattern, anchors, gesture)
                shown, _ = run.done, (self.pattern.population, self.pattern.bounding_box)
                cost = time.monotonic() - now
                look_due = now + max(_SECONDS_BETWEEN_LOOKS, cost / _LOOKING_SHARE)
            text = f"Heading for generation {pretty_number(generation)} ({now - began:.0f} s)."
            yield Progress(text, run.done / total)
        self._change(run.finish(), anchors, gesture)

    def _change(
        self, pattern: Pattern, anchors: tuple[Pattern, ...], gesture: object = None
    ) -> None:
        if gesture is None or gesture is not self._gesture:
            self._past.append(self._moment())
        self._future.clear()
        self.pattern, self._anchors, self._gesture = pattern, anchors or (pattern,), gesture

    def _moment(self) -> _Moment:
        return _Moment(self.pattern, self._anchors, self.selection)

    def _swap(self, source: deque[_Moment], other: deque[_Moment], verb: str) -> None:
        if not source:
            raise ValueError(f"there is nothing to {verb}")
        other.append(self._moment())
        self.pattern, self._anchors, self.selection = source.pop()
        self._gesture = None
