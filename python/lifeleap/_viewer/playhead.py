"""One generation of a run, of which only as much is made as somebody asks for."""

from __future__ import annotations

import contextlib
import time
from weakref import WeakSet

from .._errors import OutOfMemoryError
from .._native import Pattern, _Run
from .._pictures.arguments import Bounds

_FEW_CELLS = 20_000
"""So many cells out of view add little to a frame."""
_IDLE_SECONDS = 2.0
_WITH_RUNS: WeakSet[Playhead] = WeakSet()


class Playhead:
    """The present, somewhere in the future of `start`.

    The engine runs most patterns in a form that is not a Pattern. Making one of a million cells
    takes a hundred times as long as a short step, so a frame takes only the cells in view.
    """

    def __init__(self, start: Pattern) -> None:
        self.start = start
        self._run: _Run | None = None
        self._moved_at = 0.0
        # The latest whole pattern. While `_followed` is set, that run's generation is the present
        # instead, and no whole pattern has been made of it yet.
        self._whole = start
        self._followed: _Run | None = None

    @property
    def is_whole(self) -> bool:
        """Whether the whole pattern is made already."""
        return self._followed is None

    @property
    def generation(self) -> int:
        return self._whole.generation if self.is_whole else self.reached

    @property
    def reached(self) -> int:
        """The run's generation, which in a long move is not the present."""
        return self.start.generation + (self._run.done if self._run else 0)

    @property
    def population(self) -> int:
        return (self._followed or self._whole).population

    def crop(self, box: Bounds) -> Pattern:
        return (self._followed or self._whole).crop(box)

    def whole(self, *, every_frame: bool = False) -> Pattern:
        """The present pattern, which then stays the present while the run goes on.

        If it will be wanted for `every_frame`, the engine allows for that in its choice of method.
        If there is no room for it, the present goes back to the latest one that there was room for.
        """
        if run := self._followed:
            try:
                self.put(run.frame() if every_frame else run.pattern)
            except OutOfMemoryError:
                self._run = self._followed = None
                raise
        return self._whole

    def cells_in(self, box: Bounds) -> Pattern:
        """At least the cells in `box`, and the whole pattern if that costs little more."""
        latest = self._whole
        if not self.is_whole and latest.population > _FEW_CELLS:
            inside = latest.crop(box).population
            # For some methods the population takes the whole tree, which then serves the crop too.
            if latest.population - inside > max(inside, _FEW_CELLS) and self.population:
                return self.crop(box)
        return self.whole(every_frame=True)

    def put(self, pattern: Pattern) -> None:
        """Makes `pattern`, a generation of this run, the present."""
        self._whole, self._followed = pattern, None

    def catch_up(self) -> None:
        """Makes the run's generation the present."""
        self._followed = self._run

    def head_for(self, generation: int, horizon: int, seconds: float) -> bool:
        """Moves the run for about so many `seconds`, and returns whether it has arrived.

        `horizon` is the generation to which it is likely to be taken in the end.
        """
        run, origin = self._run or self._start_run(), self.start.generation
        if self.is_whole:
            run.remember(self._whole, self._whole.generation - origin)
        run.expect(horizon - origin)
        try:
            return run.goto(generation - origin, pause=seconds)
        except OutOfMemoryError:
            self._end_run()
            raise
        finally:
            self._moved_at = time.monotonic()

    def _start_run(self) -> _Run:
        # Jupyter keeps every widget that was ever shown, and their runs would fill the budget.
        for other in list(_WITH_RUNS):
            if time.monotonic() - other._moved_at >= _IDLE_SECONDS:
                other._end_run()
        _WITH_RUNS.add(self)
        self._run = _Run(self.start, keeps_states=True)
        return self._run

    def _end_run(self) -> None:
        with contextlib.suppress(OutOfMemoryError):
            self.whole()
        if self._run:
            self._run.close()
        self._run = None
        _WITH_RUNS.discard(self)
