"""Runs one cold process under a time limit, and notes its output and peak memory."""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# Loading and start-up are not timed. lifelib compiles each new rule in them.
SETUP_SECONDS = 600
CHILDREN = Path(__file__).parent / "children"


@dataclass
class Result:
    """One run. With `cut_off`, `seconds` and `megabytes` are only lower bounds."""

    seconds: float | None = None
    population: int | None = None
    megabytes: float | None = None
    cut_off: bool = False
    error: str | None = None
    value: float | None = None

    @property
    def finished(self) -> bool:
        return not self.cut_off and self.error is None


@dataclass
class Transcript:
    lines: list[tuple[float, str]] = field(default_factory=list)  # With their times of arrival.
    cut_off: bool = False
    status: int = 0
    megabytes: float = 0

    def find(self, pattern: str) -> list[tuple[float, re.Match[str]]]:
        """The time of arrival and the match of each line that matches."""
        matches = ((when, re.match(pattern, line)) for when, line in self.lines)
        return [(when, match) for when, match in matches if match]

    def unfinished(self, limit: float) -> Result:
        if self.cut_off:
            return Result(limit, megabytes=self.megabytes, cut_off=True)
        last = self.lines[-1][1] if self.lines else "no output"
        return Result(error=f"exit status {self.status}: {last}")


def run(
    command: Iterable[object],
    folder: Path,
    limit: float,
    *,
    starts: str,
    stops: str | None = None,
    last: str | None = None,
    env: dict[str, str] | None = None,
) -> Transcript:
    """Runs `command`, and allows it `limit` seconds from the line `starts` to the line `stops`.

    Once the line `last` has come, the process is of no more use, and is ended.
    """
    transcript = Transcript()
    child = subprocess.Popen(
        [str(word) for word in command],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    deadline, started, partial, wanted = time.monotonic() + SETUP_SECONDS, False, b"", True
    try:
        while wanted:
            if not select.select([child.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                transcript.cut_off = started
                break
            chunk, now = os.read(child.stdout.fileno(), 1 << 16), time.monotonic()
            if not chunk:
                break
            *complete, partial = (partial + chunk).split(b"\n")
            for line in (line.decode(errors="replace") for line in complete):
                transcript.lines.append((now, line))
                if not started and re.match(starts, line):
                    started, deadline = True, now + limit
                elif stops and re.match(stops, line):
                    deadline = now + SETUP_SECONDS
                elif last and re.match(last, line):
                    wanted = False
            if now > deadline:
                transcript.cut_off = started
                break
    finally:
        # Not `child.kill()`, which may reap the child and so lose its peak memory.
        with contextlib.suppress(ProcessLookupError):
            os.kill(child.pid, signal.SIGKILL)
        _, status, usage = os.wait4(child.pid, 0)
        transcript.status = child.returncode = os.waitstatus_to_exitcode(status)
        child.stdout.close()
    # Linux counts the moment before `exec`, so this is never below our own size, about 16 MB.
    transcript.megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return transcript


def run_child(
    python: Path | str,
    script: str,
    request: dict[str, Any],
    folder: Path,
    limit: float,
    env: dict[str, str] | None = None,
) -> Result:
    """Runs a script of `children`, which prints "start" and then a `Result` as JSON."""
    command = [python, CHILDREN / script, json.dumps(request, default=str)]
    transcript = run(command, folder, limit, starts="start$", stops=r"\{", env=env)
    answers = transcript.find(r"\{.*\}$")
    if not answers:
        return transcript.unfinished(limit)
    return Result(**{"megabytes": transcript.megabytes, **json.loads(answers[-1][1][0])})


def warm_memory(megabytes: float) -> None:
    """Leaves recently used pages for a run of about `megabytes` that starts at once.

    A virtual machine may give idle pages back to its host, and fetching them again can double a
    run's time. Another process touches them, since our own peak would count in every child's.
    """
    room = round(2 * megabytes) + 16
    subprocess.run([sys.executable, "-S", CHILDREN / "touch_memory.py", str(room)], check=True)
