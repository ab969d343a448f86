"""What runs in a sweep's workers, and how values travel there and back."""

from __future__ import annotations

import contextlib
import functools
import io
import os
import pickle
import pkgutil
import signal
import socket
import sys
import threading
import time
import traceback
from typing import Any, NamedTuple

import cloudpickle
import psutil

from .. import _progress
from .._engine import configure, stats
from .._errors import LifeleapError
from .description import library_name

# A worker hands back its results once it has held them this long, so that a kill loses little.
BATCH_SECONDS = 0.2
LEAST_BUDGET = 1 << 16
CACHED_FUNCTION = type(functools.cache(abs))


class Parcel:
    """A value that is pickled apart from its neighbours, and only if it leaves the process.

    cloudpickle carries lambdas and a notebook's functions through any executor. A value that
    cannot travel fails in `open`, for its own input alone, and does not break the pool.
    """

    def __init__(self, value: Any, sealed: bytes | None = None, fault: str | None = None) -> None:
        self._value, self._sealed, self._fault = value, sealed, fault
        self._is_here = sealed is None and fault is None

    def __reduce__(self) -> tuple[Any, ...]:
        self.seal()
        return Parcel, (None, self._sealed, self._fault)

    def seal(self) -> str | None:
        """Pickles the value, and returns the reason if that fails."""
        if self._sealed is None and self._fault is None:
            try:
                ParcelWriter(file := io.BytesIO()).dump(self._value)
                self._sealed = file.getvalue()
            except Exception as error:
                kind = type(self._value).__name__
                self._fault = f"a {kind} could not be sent between processes: {error}"
        return self._fault

    def open(self, reader: type[pickle.Unpickler] = pickle.Unpickler) -> Any:
        if not self._is_here:
            if self._sealed is None:
                raise TypeError(self._fault)
            self._value, self._is_here = reader(io.BytesIO(self._sealed)).load(), True
        return self._value


class ParcelWriter(cloudpickle.Pickler):  # type: ignore[misc]
    """Carries two kinds of function that cloudpickle gets wrong for a sweep."""

    def reducer_override(self, value: Any) -> Any:
        # It would send only the name of a notebook's `functools.cache` function.
        if type(value) is CACHED_FUNCTION and value.__module__ == "__main__":
            return cached, (value.__wrapped__, value.cache_parameters())
        # It would copy `randint` with its generator, and all workers would draw the same numbers.
        if name := library_name(value):
            return pkgutil.resolve_name, (name,)
        return super().reducer_override(value)


def cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class ReplyReader(pickle.Unpickler):
    """Leaves the caller's classes alone when their instances come back.

    cloudpickle would replace their methods by the worker's copies, which see frozen copies of the
    notebook's variables, and would go on seeing those after the variables have changed.
    """

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if not (module.startswith("cloudpickle") and name == "_class_setstate"):
            return found

        def fill_if_new(kind: type, state: tuple[dict[str, Any], Any]) -> None:
            # A class that is new here lacks its members. Python adds a few of its own in passing.
            if (
                state[0].keys()
                - vars(kind).keys()
                - {"__slotnames__", "__annotations__", "_abc_impl"}
            ):
                found(kind, state)

        return fill_if_new


class WorkerTraceback(Exception):
    """Shows, as the cause of an exception, where in the worker it was raised."""


class Outcome(NamedTuple):
    position: int
    result: Any
    error: BaseException | None


class Reply(NamedTuple):
    """One input's result, or its exception and the text of its traceback."""

    position: int
    parcel: Parcel
    trace: str | None

    def open(self) -> Outcome:
        try:
            value = self.parcel.open(ReplyReader)
        except Exception as error:
            if self.trace is None:
                return Outcome(self.position, None, error)
            value = LifeleapError(self.trace.splitlines()[-1])  # It did not survive pickling.
        if self.trace is None:
            return Outcome(self.position, value, None)
        if value.__traceback__ is None:
            value.__cause__ = WorkerTraceback("\n" + self.trace)
        return Outcome(self.position, None, value)


def attempt(function: Parcel, position: int, argument: Parcel) -> Reply:
    try:
        return Reply(position, Parcel(function.open()(argument.open())), None)
    except (Exception, SystemExit) as error:
        return Reply(position, Parcel(error), traceback.format_exc().rstrip())


def take_share(budget: int, threads: int) -> None:
    configure(memory=max(budget, LEAST_BUDGET), threads=max(threads, 1))
    _progress.automatic_bars = False


# --- In lifeleap's own workers ---

installed_function = Parcel(None)


def start_worker(function: Parcel, budget: int, threads: int, parent: int) -> None:
    global installed_function
    installed_function = function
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
        replies.append(attempt(installed_function, position, argument))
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
    sweep: str  # Unique, because Dask would answer a repeated call from its cache.


def run_one(caller: Caller, function: Parcel, position: int, argument: Parcel) -> Reply:
    if (caller.host, caller.process) != (socket.gethostname(), os.getpid()):
        limit_worker(caller.share, os.getpid())
    return attempt(function, position, argument)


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
