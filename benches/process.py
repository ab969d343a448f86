"""Runs one cold process under a time limit."""

import re
import subprocess
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# Loading and start-up are not timed. lifelib compiles each new rule in them.
SETUP_SECONDS = 600


@dataclass
class Result:
    """One run. With `cut_off`, `seconds` is only a lower bound."""

    seconds: float = 0
    answer: int | None = None
    megabytes: float | None = None
    cut_off: bool = False
    error: str | None = None

    @property
    def finished(self) -> bool:
        return not self.cut_off and self.error is None


class Process:
    """Runs `command`, and allows it `limit` seconds from a line that matches `start` to one that
    matches `stop`. It is ended at a line that matches `last`."""

    def __init__(
        self,
        command: Iterable[object],
        folder: Path,
        limit: float,
        *,
        start: str,
        stop: str | None = None,
        last: str | None = None,
    ) -> None:
        self._lines: list[tuple[float, str]] = []  # With their times of arrival.
        self._limit, self._is_started, self._is_late = limit, False, False
        self._timer: threading.Timer | None = None
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        words = list(map(str, command))
        with subprocess.Popen(
            words, cwd=folder, text=True, errors="replace", **pipes
        ) as self._child:
            try:
                self._allow(SETUP_SECONDS)
                for line in self._child.stdout:
                    self._lines.append((time.monotonic(), line.rstrip()))
                    if not self._is_started and re.match(start, line):
                        self._is_started = True
                        self._allow(limit)
                    elif stop and re.match(stop, line):
                        self._allow(SETUP_SECONDS)
                    elif last and re.match(last, line):
                        break
            finally:
                self._timer.cancel()
                self._child.kill()

    def _allow(self, seconds: float) -> None:
        def end() -> None:
            self._is_late = True
            self._child.kill()

        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, end)
        self._timer.start()

    def find(self, pattern: str) -> list[tuple[float, re.Match[str]]]:
        """The time of arrival and the match of each line that matches."""
        return [(when, match) for when, line in self._lines if (match := re.match(pattern, line))]

    def unfinished(self) -> Result:
        if self._is_started and self._is_late:
            return Result(self._limit, cut_off=True)
        return Result(error=self._lines[-1][1] if self._lines else "no output")
