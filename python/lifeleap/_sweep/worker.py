"""What runs in a sweep's workers."""

from __future__ import annotations

import contextlib
import functools
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from typing import Any, NamedTuple

import psutil

from .. import _progress
from .._engine import configure, stats
from .._errors import LifeleapError
from .description import user_modules
from .modules import Mismatch
from .parcel import Parcel, ReplyReader
from .reads import Read, Recorder

# A worker hands back its results once it has held them this long, so that a kill loses little.
BATCH_SECONDS = 0.2
LEAST_BUDGET = 1 << 16
JOBS_REMEMBERED = 64


class WorkerTraceback(Exception):
    """Shows, as the cause of an exception, where in the worker it was raised."""


class Job(NamedTuple):
    """What all the calls of a sweep share."""

    function: Parcel
    name: str  # Unique, also because Dask would answer a repeated call from its cache.
    view: Parcel | None = None  # A `ModuleView`.
    records_reads: bool = False
    imports_any: bool = False


class Outcome(NamedTuple):
    position: int
    result: Any
    error: BaseException | None
    reads: Sequence[Read] = ()


class Reply(NamedTuple):
    """One input's result, or its exception and the text of its traceback."""

    position: int
    parcel: Parcel
    trace: str | None
    reads: Sequence[Read] = ()

    def open(self) -> Outcome:
        try:
            value = self.parcel.open(ReplyReader)
        except Exception as error:
            if self.trace is None:
                return Outcome(self.position, None, error, self.reads)
            value = LifeleapError(self.trace.splitlines()[-1])  # It did not survive pickling.
        if self.trace is None:
            return Outcome(self.position, value, None, self.reads)
        if value.__traceback__ is None:
            value.__cause__ = WorkerTraceback("\n" + self.trace)
        return Outcome(self.position, None, value)


# The recorder of each recent job in this process, or what made the job impossible here.
prepared: dict[str, Recorder | Mismatch | None] = {}
preparing = threading.Lock()


def prepare(job: Job) -> Recorder | Mismatch | None:
    if not job.view and not job.records_reads:
        return None
    with preparing:
        if job.name not in prepared:
            for old in list(prepared)[:-JOBS_REMEMBERED]:
                del prepared[old]
            mismatch = job.view.open().adopt() if job.view else None
            prepared[job.name] = mismatch or (Recorder() if job.records_reads else None)
            if job.imports_any and isinstance(recorder := prepared[job.name], Recorder):
                # No file is opened for a module that is already imported.
                for module in user_modules():
                    recorder.read(-1, str(module.__file__))
        return prepared[job.name]


def attempt(job: Job, position: int, argument: Parcel) -> Reply:
    try:
        function, value, recorder = job.function.open(), argument.open(), prepare(job)
        if isinstance(recorder, Mismatch):
            raise Mismatch(*recorder.args)
        if recorder is None:
            return Reply(position, Parcel(function(value)), None)
        with recorder.recording(position):
            result = function(value)
        return Reply(position, Parcel(result), None, recorder.report())
    except (Exception, SystemExit) as error:
        return Reply(position, Parcel(error), traceback.format_exc().rstrip())


def take_share(budget: int, threads: int) -> None:
    configure(memory=max(budget, LEAST_BUDGET), threads=max(threads, 1))
    _progress.automatic_bars = False


# --- In lifeleap's own workers ---

installed_job: Job


def start_worker(job: Job, budget: int, threads: int, parent: int) -> None:
    global installed_job
    installed_job = job
    take_share(budget, threads)
    # A terminal sends Ctrl-C to every process. The parent answers it, and ends the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with, args=(parent,), daemon=True).start()


def exit_with(parent: int) -> None:
    """A parent that is killed cannot end its workers, which would hold their memory for ever."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def run_batch(batch: list[tuple[int, Parcel]]) -> tuple[list[Reply], float]:
    """Replies for as many of the first inputs as there was time for, and the time."""
    replies, began = [], time.perf_counter()
    for position, argument in batch:
        replies.append(attempt(installed_job, position, argument))
        replies[-1].parcel.seal()  # The next call might change a value that it shares.
        if time.perf_counter() - began > BATCH_SECONDS:
            break
    return replies, time.perf_counter() - began


# --- In the workers of the caller's executor ---


class Caller(NamedTuple):
    """The process that runs the sweep, and the share for each worker on its machine, if known."""

    host: str
    process: int
    share: tuple[int, int] | None


def run_one(caller: Caller, job: Job, position: int, argument: Parcel) -> Reply:
    if (caller.host, caller.process) != (socket.gethostname(), os.getpid()):
        limit_worker(caller.share, os.getpid())
    return attempt(job, position, argument)


@functools.cache
def limit_worker(share: tuple[int, int] | None, process: int) -> None:
    """Lowers this worker's budget and threads to its share, once in each `process`."""
    now = stats()
    budget, threads = share or dask_share() or (now.budget, now.threads)
    take_share(min(budget, now.budget), min(threads, now.threads))


def dask_share() -> tuple[int, int] | None:
    """Half of what Dask allows this worker: it pauses and kills workers well short of the whole."""
    try:
        worker = sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return None
    limit = worker.memory_manager.memory_limit
    return limit // 2 if limit else stats().budget, worker.state.nthreads
