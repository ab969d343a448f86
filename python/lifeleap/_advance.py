"""The methods `advance` and `populations` of `Pattern`, and the long steps of a `Board`."""

from __future__ import annotations

import contextlib
import operator
import os
from collections.abc import Iterable
from typing import SupportsIndex, cast

from ._box import BoxLike
from ._long_run import Control, Method, move, resume, seconds
from ._native import Board, Pattern, _Counts, _Run
from ._progress import Progress
from ._route import is_logged

# Most runs are over in this time, and need nothing to watch them.
QUICK_SECONDS = 0.02
# Nor does a series of up to so many generations of so many cells.
SHORT_SERIES, SMALL_PATTERN = 256, 2**16


def is_unattended(timeout: float | None, progress: Progress) -> bool:
    """Whether a call that is soon over needs nothing to watch it."""
    return timeout is None and (progress is None or progress is False) and not is_logged()


def advance(
    self: Pattern,
    n: SupportsIndex,
    *,
    method: Method = "auto",
    progress: Progress = None,
    timeout: float | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_every: float = 60.0,
) -> Pattern:
    """The pattern `n` generations later, for any `n >= 0`.

    Every `method` gives the same cells. `progress` is None (a bar after a couple of seconds),
    False, or a callable that takes `(generations_done, n)`. After `timeout` seconds, `Timeout` is
    raised. `checkpoint` is a path that is written every `checkpoint_every` seconds, and that the
    same call resumes from.
    """
    if checkpoint is None and is_unattended(timeout, progress):
        run = self._advance(n, method, QUICK_SECONDS)
        if isinstance(run, Pattern):
            return run
    else:
        run = _Run(self, method)
    with contextlib.closing(run):
        run.expect(n)
        with Control(timeout, progress, operator.index(n)) as control:
            interval = seconds("checkpoint_every", checkpoint_every)
            if checkpoint is None:
                has_arrived, reached = move(run, control.total, control), run.finish()
            else:
                has_arrived, reached = resume(run, method, control, checkpoint, interval)
    if not has_arrived:
        raise control.timeout("advance", reached.generation - self.generation, reached)
    return reached


def populations(
    self: Pattern,
    generations: Iterable[SupportsIndex],
    *,
    box: BoxLike | None = None,
    method: Method = "auto",
    progress: Progress = None,
    timeout: float | None = None,
) -> list[int]:
    """The population, or that of `box`, after each count of generations in `generations`.

    The other options are as in `advance`. A `Timeout` has the populations so far in `partial`.
    """
    counts, run = _Counts(generations), _Run(self, method)
    try:
        is_short = counts.greatest <= SHORT_SERIES and self.population <= SMALL_PATTERN
        if is_short and is_unattended(timeout, progress):
            return cast("list[int]", run.populations(counts, box, (None, None))[1])
        with Control(timeout, progress, counts.greatest) as control:
            has_ended, found = run.populations(counts, box, control.for_engine())
            if not has_ended:
                pairs = zip(counts.to_list(), found, strict=True)
                so_far = {count: value for count, value in pairs if value is not None}
                raise control.timeout("populations", run.done, run.pattern, so_far)
            control.report(control.total, is_last=True)
    finally:
        run.close()
    return cast("list[int]", found)


def long_step(board: Board, n: int, method: str, timeout: float | None, progress: Progress) -> None:
    """What `Board.step` does unless it will be over at once."""
    with Control(timeout, progress, n) as control:
        done = board._step(n, method, control.for_engine())
        control.report(done, is_last=True)
    if done < n:
        raise control.timeout("step", done, board.to_pattern())
