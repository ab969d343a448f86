"""The part of `advance` that watches a run: progress, timeout, checkpoints and log."""

from __future__ import annotations

import contextlib
import math
import numbers
import os
import time
from typing import TYPE_CHECKING

from ._digits import legible
from ._errors import Timeout
from ._native import Pattern, _Run
from ._progress import Progress, Reporter
from ._route import RouteLog, is_logged

if TYPE_CHECKING:
    from ._checkpoint import Checkpoint

SECONDS_BETWEEN_REPORTS = 0.2
LONGEST_STRETCH = 3600.0
SHORTEST_JUMP = 0.02


class HeldRun:
    """The only reference to a run, so that a traceback's frames need not keep its memory."""

    def __init__(self, run: _Run) -> None:
        self.run = run


def finish(
    held: HeldRun,
    progress: Progress,
    timeout: float | None,
    checkpoint: str | os.PathLike[str] | None,
    checkpoint_every: float,
) -> Pattern:
    """Works on the run until it ends, and returns its last generation."""
    allowed = math.inf if timeout is None else seconds("timeout", timeout)
    deadline = time.monotonic() + allowed
    interval = seconds("checkpoint_every", checkpoint_every)
    start, total = held.run.start, held.run.total
    reporter = Reporter(progress, total, "generations")

    with contextlib.ExitStack() as stack:
        file, skipped = None, 0
        if checkpoint is not None:
            from ._checkpoint import Checkpoint

            file = stack.enter_context(Checkpoint(checkpoint, start))
            stored = file.resume(target=start.generation + total)
            if stored is not None:
                skipped = stored.generation - start.generation
                held.run = _Run(stored, total - skipped, held.run.method)

        # A jump shows nothing until it lands, so whoever is waiting sets how long one may take.
        patience = min(reporter.patience, allowed / 8, math.inf if file is None else interval / 4)
        held.run.show_progress(max(patience, SHORTEST_JUMP))

        try:
            with reporter:
                finished = work(held, skipped, deadline, reporter, file, interval)
        finally:
            if file is not None:
                file.store(held.run.pattern)
    if not finished:
        extent = f"{legible(skipped + held.run.done)} of {legible(total)} generations"
        message = f"advance ran out of its {allowed:g} s after {extent}; .pattern holds that state"
        raise Timeout(message, held.run.pattern)
    return held.run.pattern


def work(
    held: HeldRun,
    skipped: int,
    deadline: float,
    reporter: Reporter,
    file: Checkpoint | None,
    interval: float,
) -> bool:
    """Returns whether the run ended before the deadline."""
    stretch = SECONDS_BETWEEN_REPORTS if reporter.is_wanted or is_logged() else LONGEST_STRETCH
    # Each pause costs the engine a little, so a tiny interval must not leave it no time to work.
    interval = math.inf if file is None else max(interval, 0.01)
    store_due = time.monotonic() + interval
    log = RouteLog()
    while True:
        now = time.monotonic()
        finished = held.run.work(max(0.0, min(stretch, deadline - now, store_due - now)))
        reporter.report(skipped + held.run.done)
        is_over = finished or time.monotonic() >= deadline
        log.update(is_over)
        if is_over:
            return finished
        if file is not None and time.monotonic() >= store_due:
            file.store(held.run.pattern)
            store_due = time.monotonic() + interval


def seconds(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} is a number of seconds, not {type(value).__name__}")
    try:
        number = float(value)
    except OverflowError:
        number = -math.inf if value < 0 else math.inf
    if not number >= 0:
        raise ValueError(f"{name} must be 0 seconds or more, not {number:g}")
    return number
