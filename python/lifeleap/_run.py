"""Watching a pattern through time: `Pattern.run` and `Pattern.frames`."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TYPE_CHECKING, NoReturn, SupportsIndex

from ._arguments import check_type, count_of
from ._box import BoxLike
from ._digits import legible
from ._long_run import Control, Method, move, seconds
from ._native import Pattern, _Counts, _Run
from ._progress import Progress
from ._sampler import Sampler

if TYPE_CHECKING:
    from ._run_file import RunFile


class Run:
    """A pattern on its way through time, which `Pattern.run` starts.

    Many short moves cost little more than one long one, and a move back starts from a state that
    was kept nearby. A run serves one thread at a time.
    """

    __module__ = "lifeleap"

    def __init__(
        self,
        pattern: Pattern,
        *,
        method: Method = "auto",
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_every: float = 60.0,
    ) -> None:
        check_type(pattern, Pattern, "a Run starts from a Pattern")
        self._first = pattern.generation
        self._interval = seconds("checkpoint_every", checkpoint_every)
        self._run = _Run(pattern, method, keeps_states=True)
        self._file: RunFile | None = None
        if checkpoint is not None:
            from ._run_file import RunFile

            self._file = RunFile(checkpoint, pattern, self._interval)

    @property
    def generation(self) -> int:
        """Where the run is, as `Pattern.generation` counts."""
        return self._first + self._run.done

    @property
    def pattern(self) -> Pattern:
        """The whole pattern at this generation. It stays as it is when the run moves on."""
        return self._run.frame()

    @property
    def population(self) -> int:
        """The number of cells that differ from the background."""
        return self._run.population

    def crop(self, box: BoxLike) -> Pattern:
        """The cells inside `box`, at the cost of those alone."""
        return self._run.crop(box)

    def advance(
        self, n: SupportsIndex = 1, *, progress: Progress = None, timeout: float | None = None
    ) -> None:
        """Goes on by `n` generations. The options are as in `goto`."""
        self._move("advance", self._run.done + count_of("n", n), progress, timeout)

    def goto(
        self, generation: SupportsIndex, *, progress: Progress = None, timeout: float | None = None
    ) -> None:
        """Goes to any `generation` from the start's on, forwards or back.

        `progress` and `timeout` are as in `Pattern.advance`. After a `Timeout` or an interrupt, a
        move forwards is where it got to, and a move back is where it began.
        """
        if (goal := count_of("generation", generation) - self._first) < 0:
            raise ValueError(
                f"the run starts at generation {legible(self._first)}, so it cannot go back to "
                f"{legible(self._first + goal)}"
            )
        self._move("goto", goal, progress, timeout)

    def _move(self, call: str, goal: int, progress: Progress, timeout: float | None) -> None:
        run, file, done = self._run, self._file, self._run.done
        # A move back is a move forwards from some earlier state.
        origin = done if goal >= done else 0
        run.new_route()
        with Control(timeout, progress, goal - origin) as control:
            if file is None:
                has_arrived = move(run, goal, control, origin)
            else:
                file.prepare(run, goal)
                has_arrived, began = False, time.monotonic()
                try:
                    has_arrived = move(run, goal, control, origin, file, self._interval)
                finally:
                    file.conclude(run, time.monotonic() - began, was_stopped=not has_arrived)
        if not has_arrived:
            raise control.timeout(call, run.done - origin if goal > done else 0, run.pattern)

    def close(self) -> None:
        """Brings the checkpoint up to date, and frees the run's memory. `with` does so too."""
        file, self._file = self._file, None
        try:
            if file is not None:
                file.store(self._run.pattern)
        finally:
            self._run.close()

    def __enter__(self) -> Run:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Run cannot be pickled or copied: take its .pattern, and run that")

    def __repr__(self) -> str:
        try:
            return f"<Run at generation {legible(self.generation)}>"
        except ValueError as error:
            return f"<Run: {error}>"


def run(
    self: Pattern,
    *,
    method: Method = "auto",
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_every: float = 60.0,
) -> Run:
    """A `Run` that starts here, and can be moved forwards and back and looked at.

    `checkpoint` is a path that holds the furthest generation reached. The run starts here even if
    the file exists, and a move to its generation or beyond skips that work.
    """
    return Run(self, method=method, checkpoint=checkpoint, checkpoint_every=checkpoint_every)


def frames(
    self: Pattern,
    generations: Iterable[SupportsIndex],
    box: BoxLike | None = None,
    *,
    method: Method = "auto",
    progress: Progress = None,
    timeout: float | None = None,
) -> Iterator[Pattern]:
    """A lazy iterator of the pattern, or its cells in `box`, after each count of generations.

    The counts may come in any order, and may be endless. The options are as in `advance`, and only
    the time inside the iterator counts against the `timeout`.
    """
    counts: Iterable[int]
    if isinstance(generations, range):
        counts, goes_back = generations, generations.step < 0
        last = _Counts([*counts[:1], *counts[-1:]]).greatest
    elif isinstance(generations, Sized) or not isinstance(generations, Iterable):
        counts = _Counts(generations).to_list()
        last, goes_back = max(counts, default=0), counts != sorted(counts)
    else:
        counts = (count_of("a count of generations", count) for count in generations)
        last, goes_back = 0, True
    if box is not None:
        Pattern().crop(box)  # A wrong box should fail here, and not at the first frame.
    sampler = Sampler(self, last, "frames", progress, timeout, method, goes_back=goes_back)
    return _lazily(sampler, counts, box)


def _lazily(sampler: Sampler, counts: Iterable[int], box: BoxLike | None) -> Iterator[Pattern]:
    with sampler:
        sampler.control.restart()
        for frame in sampler.frames(counts, box):
            began = time.monotonic()
            yield frame
            sampler.control.postpone(time.monotonic() - began)
        sampler.hand_over(None)
