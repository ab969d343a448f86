"""The checkpoint of a `Run`, which lives for long and moves both ways."""

from __future__ import annotations

import contextlib
import math
import os
import time
import warnings
from typing import cast

from ._checkpoint import Checkpoint
from ._errors import LifeleapError
from ._native import Pattern, _Run

# After its first write, a run that moves in short steps works this long before each further one,
LEAST_SECONDS = 1.0
# and this many times as long as the last write took.
WORK_PER_WRITE = 20


class RunFile:
    """Holds the furthest generation that any run from `start` has stored.

    The file is locked only while it is read or written, so a run that is forgotten in a notebook
    keeps no other out. Each write first looks whether another run has got further.
    """

    def __init__(self, path: str | os.PathLike[str], start: Pattern, interval: float) -> None:
        self._checkpoint, self._first = Checkpoint(path, start), start.generation
        self._name, self._path = os.fspath(path), os.path.realpath(os.path.expanduser(path))
        self._interval = interval
        self._stored_generation = start.generation
        self._seen: tuple[int, ...] | None = None
        # A state that the run has yet to be told of, and one that it left without storing.
        self._news: Pattern | None = None
        self._unstored: Pattern | None = None
        self._seconds_to_next_write = 0.0
        with self._checkpoint:
            self._read()

    def prepare(self, run: _Run, goal: int) -> None:
        """Call before a move to `goal`, which is counted from the start."""
        if self._news is not None:
            run.remember(self._news, self._news.generation - self._first)
            self._news = None
        if goal < run.done and self._is_ahead(run):
            self._unstored = run.pattern

    def conclude(self, run: _Run, seconds: float, *, was_stopped: bool) -> None:
        """Call after a move that took so many `seconds`."""
        self._seconds_to_next_write -= seconds
        is_due = was_stopped or self._seconds_to_next_write <= 0
        if is_due and (self._unstored is not None or self._is_ahead(run)):
            self.store(run.pattern)

    def store(self, pattern: Pattern) -> None:
        """Writes `pattern`, or a later one that is waiting. A failure only warns."""
        if self._unstored is not None and self._unstored.generation > pattern.generation:
            pattern = self._unstored
        if pattern.generation <= self._stored_generation:
            return
        began, self._unstored = time.monotonic(), pattern
        try:
            with self._checkpoint:
                if self._stamp() != self._seen:
                    self._read()
                if pattern.generation > self._stored_generation:
                    self._checkpoint.write(pattern)
                    self._stored_generation, self._seen = pattern.generation, self._stamp()
                self._unstored = None
        except (OSError, LifeleapError) as error:
            message = f"the checkpoint {self._name} was not written: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        pause = max(LEAST_SECONDS, WORK_PER_WRITE * (time.monotonic() - began))
        self._seconds_to_next_write = min(pause, self._interval)

    def _is_ahead(self, run: _Run) -> bool:
        waiting = 0 if self._unstored is None else self._unstored.generation
        return self._first + run.done > max(self._stored_generation, waiting)

    def _read(self) -> None:
        # A run has no target, so no stored generation is past it.
        self._news = self._checkpoint.resume(target=cast("int", math.inf))
        self._stored_generation = self._first if self._news is None else self._news.generation
        self._seen = self._stamp()

    def _stamp(self) -> tuple[int, ...] | None:
        """What tells one writing of the file from another."""
        with contextlib.suppress(FileNotFoundError):
            status = os.stat(self._path)
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None
