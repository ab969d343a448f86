"""Watching a long call: its timeout, its progress, its log and its checkpoints."""

from __future__ import annotations

import contextlib
import math
import numbers
import os
import time
from collections.abc import Callable
from typing import Literal, Protocol

from ._digits import legible
from ._errors import Timeout
from ._native import Pattern, _Run
from ._progress import Progress, Reporter
from ._route import RouteLog, is_logged

Method = Literal["auto", "hashlife", "tiles", "ships", "wires", "cells", "streamlife"]

# A little less than the engine waits, so that none of its reports is dropped.
SECONDS_BETWEEN_REPORTS = 0.19


class Control:
    """The `timeout` and `progress` of one call of `total` generations, as a context manager.

    The call may be made of many calls of the engine, each of which is handed `for_engine()`.
    """

    def __init__(self, timeout: float | None, progress: Progress, total: int) -> None:
        self._allowed = math.inf if timeout is None else seconds("timeout", timeout)
        self._deadline = time.monotonic() + self._allowed
        self._reporter = Reporter(progress, total, "generations")
        self._log = RouteLog()
        self._done, self._report_due = 0, time.monotonic() + SECONDS_BETWEEN_REPORTS

    def __enter__(self) -> Control:
        return self

    def __exit__(self, *exception: object) -> None:
        self._reporter.__exit__()
        self._log.update(is_over=True)

    @property
    def total(self) -> int:
        return self._reporter.total

    def extend_to(self, total: int) -> None:
        """For a call that learns only on its way how far it will go."""
        self._reporter.total = max(total, self.total)

    def restart(self) -> None:
        """For a lazy call, whose time begins when its first result is wanted."""
        self._deadline = time.monotonic() + self._allowed

    def postpone(self, seconds: float) -> None:
        """For a lazy call, whose caller has spent so many seconds between two results."""
        self._deadline += seconds

    def for_engine(self, origin: int = 0) -> tuple[float, Callable[[int], None] | None]:
        """The seconds that are left, and what to tell of the run's generation.

        The call's progress is that less `origin`.
        """
        is_heard = self._reporter.is_wanted or is_logged()
        report = (lambda at: self.report(at - origin)) if is_heard else None
        return self._deadline - time.monotonic(), report

    def report(self, done: int, is_last: bool = False) -> None:
        """Passes on how much is done, if it is time to. The count never goes down."""
        self._done = min(max(done, self._done), self.total)
        if is_last or time.monotonic() >= self._report_due:
            self._report_due = time.monotonic() + SECONDS_BETWEEN_REPORTS
            self._reporter.report(self._done)
            self._log.update(is_over=False)

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def timeout(self, call: str, done: int, reached: Pattern, partial: object = None) -> Timeout:
        """The error for a `call` that has `reached` a pattern, and has made `partial`."""
        extent = f"{legible(done)} of {legible(self.total)} generations"
        message = f"{call} ran out of its {self._allowed:g} s after {extent}"
        more = "" if partial is None else ", and .partial the result so far"
        return Timeout(f"{message}; .pattern holds that state{more}", reached, partial)


class Store(Protocol):
    def store(self, pattern: Pattern) -> None: ...


def move(
    run: _Run,
    goal: int,
    control: Control,
    origin: int = 0,
    file: Store | None = None,
    interval: float = math.inf,
) -> bool:
    """Takes `run` to `goal`, storing it at each `interval`. Returns whether it arrived in time."""
    # Each pause costs the engine a little, so a tiny interval must not leave it no time to work.
    pause = None if file is None else max(interval, 0.01)
    while not run.goto(goal, control.for_engine(origin), pause):
        control.report(run.done - origin, is_last=control.is_out_of_time)
        if control.is_out_of_time:
            return False
        if file is not None:
            file.store(run.pattern)
    control.report(goal - origin, is_last=goal - origin == control.total)
    return True


def resume(
    run: _Run, method: str, control: Control, path: str | os.PathLike[str], interval: float
) -> tuple[bool, Pattern]:
    """Does a new run's work from its checkpoint. Returns whether it ended in time, and where."""
    from ._checkpoint import Checkpoint

    start, skipped = run.pattern, 0
    with Checkpoint(path, start) as file:
        if (stored := file.resume(target=start.generation + control.total)) is not None:
            run, skipped = _Run(stored, method), stored.generation - start.generation
        with contextlib.closing(run):
            try:
                has_arrived = move(run, control.total - skipped, control, -skipped, file, interval)
            finally:
                file.store(run.pattern)
            return has_arrived, run.finish()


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
