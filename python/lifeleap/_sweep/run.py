"""`sweep`: one function over many inputs, in parallel, resumably."""

from __future__ import annotations

import contextlib
import operator
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any, NamedTuple, TypeVar

from .._arguments import check_type
from .._errors import LifeleapError
from .._progress import Progress, Reporter
from .file import Inputs, open_results
from .runner import Runner
from .values import brief

Input = TypeVar("Input")
Result = TypeVar("Result")

FAILURES_SHOWN = 5


class Failure(NamedTuple):
    """An input that failed, its place among the inputs, and the exception."""

    index: int  # type: ignore[assignment]  # It hides `tuple.index`.
    input: Any
    error: BaseException


Failure.__module__ = "lifeleap._sweep"


class SweepError(LifeleapError):
    """Some inputs of a sweep failed, and the rest were finished.

    `results` is the whole list, with None for each input that failed. `failures` is a list of
    named tuples `(index, input, error)`, in the order of the inputs.
    """

    __module__ = "lifeleap"

    def __init__(self, results: list[Any], failures: list[Failure]) -> None:
        super().__init__(results, failures)
        self.results = results
        self.failures = failures

    def __repr__(self) -> str:
        return f"SweepError({str(self)!r})"

    def __str__(self) -> str:
        lines = [f"{len(self.failures):,} of {len(self.results):,} inputs failed:"]
        for index, value, error in self.failures[:FAILURES_SHOWN]:
            lines.append(f"  inputs[{index}] = {brief(value)}: {type(error).__name__}: {error}")
        if len(self.failures) > FAILURES_SHOWN:
            lines.append(f"  and {len(self.failures) - FAILURES_SHOWN:,} more, in .failures")
        return "\n".join(lines)


def sweep(
    function: Callable[[Input], Result],
    inputs: Iterable[Input],
    *,
    executor: Executor | None = None,
    results: str | os.PathLike[str] | None = None,
    keep_results: bool = False,
    workers: int | None = None,
    progress: Progress = None,
) -> list[Result]:
    """Returns `[function(input) for input in inputs]`, computed in parallel.

    By default there is one worker process for each of `configure`'s threads, and they share its
    memory budget; `workers` sets another number. `executor` is any `concurrent.futures` executor,
    or a Dask client, to use instead.

    `results` is a JSON Lines file to which each result is added as it arrives. A later sweep does
    only the inputs that the file lacks, in whatever order or number they come. If the function, or
    anything that it reads, has changed since, it raises `CheckpointError`; `keep_results=True`
    says that the file's results hold for the changed function too.

    `progress` is as for `advance`; a callable receives `(inputs_done, inputs)`.

    If any input fails, the rest are finished and then `SweepError` is raised.
    """
    if not callable(function):
        raise TypeError(f"sweep needs a function to call, not {type(function).__name__}")
    executor = checked_executor(executor, workers)
    check_type(results, str | os.PathLike | None, "results is a path")
    check_type(keep_results, bool, "keep_results is True or False")
    if keep_results and results is None:
        raise ValueError("keep_results needs a results file")
    values = list(inputs)
    reporter = Reporter(progress, len(values), "inputs")
    done: dict[int, Any] = {}
    failures = []

    with contextlib.ExitStack() as stack:
        file, keyed = None, None if results is None else Inputs(values)
        classes = keyed.classes if keyed else set(map(type, values))
        runner = Runner(function, classes, executor, workers, for_file=keyed is not None)
        if results is not None and keyed is not None:
            path = os.path.expanduser(results)
            opened = open_results(path, keyed, runner.parts, runner.states_of, keep_results)
            file = stack.enter_context(opened)
            done.update(file.finished)
        tasks = [(index, value) for index, value in enumerate(values) if index not in done]
        arrivals = stack.enter_context(contextlib.closing(runner.run(tasks)))
        stack.enter_context(reporter)

        for outcomes in arrivals:
            for index, result, error, reads in outcomes:
                if file is not None:
                    file.note(reads)
                    error = file.append(index, result) if error is None else error
                if error is None:
                    done[index] = result
                else:
                    failures.append(Failure(index, values[index], error))
            reporter.report(len(done) + len(failures))
        if not tasks:
            reporter.report(len(done))

    ordered: list[Any] = [done.get(index) for index in range(len(values))]
    if failures:
        failures.sort(key=lambda failure: failure.index)
        raise SweepError(ordered, failures) from failures[0].error
    return ordered


def checked_executor(executor: Any, workers: int | None) -> Executor | None:
    if workers is not None and operator.index(workers) < 1:
        raise ValueError(f"workers must be 1 or more, not {workers}")
    if executor is None:
        return None
    if workers is not None:
        raise ValueError("give executor or workers, not both: an executor has its own workers")
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor()
    if isinstance(executor, type) or not hasattr(executor, "submit"):
        raise TypeError(f"executor is an instance of concurrent.futures.Executor, not {executor!r}")
    checked: Executor = executor
    return checked
