"""The viewer's pattern through time and through its edits."""

from __future__ import annotations

import time
from collections import deque
from fractions import Fraction
from itertools import dropwhile
from typing import NamedTuple

from .._display import pretty_number
from .._native import Pattern
from .._pictures.arguments import Bounds
from .job import Job, Progress
from .playhead import Playhead

_SLICE_SECONDS = 0.1
_SECONDS_BETWEEN_LOOKS = 0.5
_LOOKING_SHARE = 0.05
"""The most of a long step's time that goes into showing how far it has got."""
_MOST_UNDONE = 200
_STEPS_EXPECTED = 2000
"""Play is taken to go on for about a minute, so a method that is slow to start can pay."""
_RUNNING, _SLIDING = object(), object()


class _Moment(NamedTuple):
    pattern: Pattern
    anchors: tuple[Pattern, ...]
    selection: Bounds | None
    furthest: int


class Timeline:
    """The pattern now, the way back through its generations, and the way back through changes.

    Going forward always gives what `advance` would: no edit lies in wait in the future.
    """

    def __init__(self, start: Pattern) -> None:
        self.head = Playhead(start)
        self.selection: Bounds | None = None
        self.revision = 0
        """Goes up whenever there is something new to show."""
        self._furthest = start.generation
        # The start, then each generation up to now that was edited, in order.
        self._anchors: tuple[Pattern, ...] = (start,)
        self._past: deque[_Moment] = deque(maxlen=_MOST_UNDONE)
        self._future: deque[_Moment] = deque()
        self._gesture: object = None

    @property
    def pattern(self) -> Pattern:
        """The whole pattern, which may be dear to make. `head` tells of parts of it."""
        return self.head.whole()

    @property
    def span(self) -> tuple[int, int]:
        """The first generation, and the furthest that has been reached since the last edit."""
        return self._anchors[0].generation, max(self._furthest, self.head.generation)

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
        self._record(None)
        self._show(pattern, (pattern,), pattern.generation)

    def reset(self) -> None:
        start = self._anchors[0]
        if self.head.generation != start.generation:
            self._record(None)
            self._show(start, (start,), self._furthest)

    def edit(self, pattern: Pattern, gesture: object = None) -> None:
        """Replaces this generation. Edits in a row with one `gesture` are undone together."""
        # An empty start is nothing to go back to: the first cells drawn are the start.
        anchors = dropwhile(lambda each: not each, self._anchors)
        earlier = (each for each in anchors if each.generation < pattern.generation)
        self._record(gesture)
        self._show(pattern, (*earlier, pattern), pattern.generation)

    def step(self, generations: int) -> Job:
        goal = self.head.generation + generations
        return self._travel(goal, _RUNNING, horizon=goal + _STEPS_EXPECTED * generations)

    def step_back(self, generations: int) -> Job:
        """A step that would pass the start ends there."""
        now = self.head.generation
        return self._travel(now - min(generations, now - self.span[0] or 1), _RUNNING)

    def slide(self, share: Fraction) -> Job:
        """Goes to the generation so far along `span`."""
        first, last = self.span
        return self._travel(first + round(share * (last - first)), _SLIDING)

    def go_to(self, generation: int) -> Job:
        forward = generation >= self.head.generation
        return self._travel(generation, _RUNNING if forward else object())

    def _travel(self, goal: int, gesture: object, horizon: int = 0) -> Job:
        """Goes to a generation. Going forward, the present now and then moves to one in between."""
        anchors = tuple(each for each in self._anchors if each.generation <= goal)
        if not anchors:
            raise ValueError(f"this pattern starts at generation {pretty_number(self.span[0])}")
        if gesture is not self._gesture:
            # Undo will want this pattern, and the run is about to leave it.
            self.head.whole()
        head = self.head if anchors[-1] is self.head.start else Playhead(anchors[-1])
        origin = shown = self.head.generation
        self._furthest = self.span[1]
        began = time.monotonic()
        look_due = began + _SECONDS_BETWEEN_LOOKS
        while not head.head_for(goal, max(goal, horizon), _SLICE_SECONDS):
            now, reached = time.monotonic(), head.reached
            is_between = origin < reached < goal
            if is_between and now >= look_due and reached > shown:
                self._record(gesture)
                head.catch_up()
                shown, _ = reached, (head.whole().population, head.whole().bounding_box)
                cost = time.monotonic() - now
                look_due = now + max(_SECONDS_BETWEEN_LOOKS, cost / _LOOKING_SHARE)
            text = f"Heading for generation {pretty_number(goal)} ({now - began:.0f} s)."
            yield Progress(text, (reached - origin) / (goal - origin) if is_between else 0)
        self._record(gesture)
        head.catch_up()
        self.head, self._anchors = head, anchors

    def _record(self, gesture: object) -> None:
        """Comes before each change, so that it can be undone."""
        if gesture is None or gesture is not self._gesture:
            self._past.append(self._moment())
        self._future.clear()
        self._gesture, self._furthest = gesture, self.span[1]
        self.revision += 1

    def _show(self, pattern: Pattern, anchors: tuple[Pattern, ...], furthest: int) -> None:
        if anchors[-1] is not self.head.start:
            self.head = Playhead(anchors[-1])
        self.head.put(pattern)
        self._anchors, self._furthest = anchors, furthest

    def _moment(self) -> _Moment:
        return _Moment(self.pattern, self._anchors, self.selection, self.span[1])

    def _swap(self, source: deque[_Moment], other: deque[_Moment], verb: str) -> None:
        if not source:
            raise ValueError(f"there is nothing to {verb}")
        other.append(self._moment())
        pattern, anchors, self.selection, furthest = source.pop()
        self._show(pattern, anchors, furthest)
        self._gesture = None
        self.revision += 1
