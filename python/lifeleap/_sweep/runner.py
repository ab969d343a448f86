"""Runs a sweep's function on workers that see what the caller sees."""

from __future__ import annotations

import collections
import contextlib
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

from .._errors import CheckpointError, LifeleapError
from .description import Parts, describe, listed, user_modules
from .modules import Mismatch, ModuleView
from .parcel import Parcel
from .pool import Arrivals, Task, run_on_executor, run_on_own_workers
from .reads import state_of
from .worker import Job

MISMATCH = (
    "the workers import modules for themselves, and see another {} than this process. If you have "
    "edited a module, reload it, and restart any executor. Otherwise make the value in the "
    "function, or pass it as an input or as a variable of your script or notebook"
)


class Runner:
    """`parts` describe the function, if that is `for_file`."""

    def __init__(
        self,
        function: Callable[[Any], Any],
        input_classes: Iterable[type],
        executor: Executor | None,
        workers: int | None,
        for_file: bool,
    ) -> None:
        self._function, self._executor, self._workers = function, executor, workers
        self._for_file, self._imports_any = for_file, False
        self._view: ModuleView | None = None
        self.parts: Parts = {}
        is_elsewhere = not isinstance(executor, ThreadPoolExecutor)
        if for_file or (is_elsewhere and user_modules()):
            description = describe(function, input_classes, for_file)
            description.clear_caches()
            self.parts, self._imports_any = description.parts, description.imports_any
            if is_elsewhere and description.variables:
                self._view = ModuleView(description.variables, for_file)

    def _start(self, job: Job, tasks: list[Task]) -> contextlib.closing[Arrivals]:
        if self._executor is None:
            return contextlib.closing(run_on_own_workers(job, tasks, self._workers))
        return contextlib.closing(run_on_executor(job, tasks, self._executor))

    def states_of(self, paths: list[str]) -> list[str | None]:
        """The files as the workers see them, who may be on other machines."""
        if self._executor is None or not paths:
            return list(map(state_of, paths))
        job = Job(Parcel(lambda paths: list(map(state_of, paths))), uuid.uuid4().hex)
        with self._start(job, [(0, paths)]) as arrivals:
            (outcome,) = next(filter(None, arrivals))
        if outcome.error is not None:
            raise outcome.error
        return list(outcome.result)

    def run(self, tasks: list[Task]) -> Arrivals:
        if not tasks and self._view and self._view.has_edits:
            # Stored results must not pass for those of a module's new text.
            collections.deque(self._run(bool, {0: None}))
        yield from self._run(self._function, dict(tasks))

    def _run(self, function: Callable[[Any], Any], waiting: dict[int, Any]) -> Arrivals:
        """Starts again whenever a worker turns out to need more of the caller's variables."""
        while waiting:
            view = Parcel(self._view) if self._view else None
            job = Job(Parcel(function), uuid.uuid4().hex, view, self._for_file, self._imports_any)
            with self._start(job, list(waiting.items())) as arrivals:
                for outcomes in arrivals:
                    if outcomes and self._view and isinstance(outcomes[0].error, Mismatch):
                        if not self._view.send(labels := outcomes[0].error.args):
                            kind = CheckpointError if self._for_file else LifeleapError
                            raise kind(MISMATCH.format(listed(labels)))
                        break
                    for outcome in outcomes:
                        del waiting[outcome.position]
                    yield outcomes
