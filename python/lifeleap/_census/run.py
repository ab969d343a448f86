"""`census`: handing soups to the engine's threads or to an executor, and gathering the counts."""

from __future__ import annotations

import contextlib
import itertools
import math
import operator
import os
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, SupportsIndex

from .._arguments import count_of
from .._long_run import seconds
from .._native import Rule, _SoupCensus
from .._progress import Progress, Reporter
from .checkpoint import CensusCheckpoint
from .result import LONGEST, SAMPLES, CensusResult, Settings, Span

if TYPE_CHECKING:
    from concurrent.futures import Executor

MOST_SOUPS = 2**63 - 1
# An executor gets about this many tasks, or more if they would pass this size.
TASKS, LARGEST_TASK = 256, 50_000
# Tasks end by themselves at the deadline, and get this long to hand in their counts.
GRACE_SECONDS = 1.0


@dataclass(frozen=True)
class SoupCounter:
    """Counts the soups of one seed. It can be sent to a worker."""

    rule: Rule
    seed: str
    settings: Settings
    # By the wall clock, which workers share.
    deadline: float

    def native(self) -> _SoupCensus:
        return _SoupCensus(self.rule, self.seed, self.settings.symmetry, (SAMPLES, LONGEST))

    def count(self, spans: list[Span], result: CensusResult, tell: Callable[[], object]) -> None:
        """Adds the soups to `result` a few times a second, and then calls `tell`."""
        native, seed = self.native(), self.seed

        def collect() -> None:
            done, objects, longest, unsettled = native.take()
            result._add(
                {seed: done},
                [(code, n, [(seed, i) for i in samples]) for code, (n, samples) in objects],
                [((seed, i), lifespan) for i, lifespan in longest],
                [((seed, i), reason) for i, reason in unsettled],
            )

        def report(_: int) -> None:
            collect()
            tell()

        limits = self.settings.max_generations, self.settings.max_population
        try:
            for start, stop in spans:
                native.count(start, stop, (*limits, max(self.deadline - time.time(), 0), report))
        finally:
            collect()

    def __call__(self, span: Span) -> CensusResult:
        result = CensusResult(self.settings)
        self.count([span], result, lambda: None)
        return result

    def count_on(
        self,
        executor: Executor,
        spans: list[Span],
        result: CensusResult,
        tell: Callable[[], object],
    ) -> None:
        from .._sweep.pool import MOST_IN_FLIGHT
        from .._sweep.runner import Runner

        size = min(LARGEST_TASK, sum(stop - start for start, stop in spans) // TASKS + 1)
        parts = (
            (at, min(at + size, stop)) for start, stop in spans for at in range(start, stop, size)
        )
        runner = Runner(self, [], executor, None, for_file=False)
        while tasks := list(enumerate(itertools.islice(parts, MOST_IN_FLIGHT))):
            with contextlib.closing(runner.run(tasks)) as arrivals:
                for outcomes in arrivals:
                    for outcome in outcomes:
                        if outcome.error is not None:
                            raise outcome.error
                        result._add_result(outcome.result)
                    tell()
                    if time.time() > self.deadline + GRACE_SECONDS:
                        return


def numbers_of(n: SupportsIndex | range) -> range:
    numbers = n if isinstance(n, range) else range(count_of("n", n))
    if numbers.step != 1 or not 0 <= numbers.start <= numbers.stop <= MOST_SOUPS:
        raise ValueError(
            f"n is a count below 2**63, or a range of such numbers in steps of 1, not {n}"
        )
    return numbers


def gaps(numbers: range, spans: list[Span]) -> Iterator[Span]:
    """The `numbers` that are in none of the sorted `spans`."""
    starts = [numbers.start, *(stop for _, stop in spans)]
    stops = [*(start for start, _ in spans), numbers.stop]
    return ((start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop)


def census(
    n: SupportsIndex | range,
    *,
    seed: str | SupportsIndex | None = None,
    rule: Rule | str = "B3/S23",
    symmetry: str = "C1",
    max_generations: SupportsIndex = 100_000,
    max_population: SupportsIndex | None = None,
    timeout: float | None = None,
    progress: Progress = None,
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_every: float = 60,
    executor: Executor | None = None,
) -> CensusResult:
    """Settles the soups `hashsoup(f"{seed}{i}")` for `i` in `range(n)`, and counts their objects.

    `n` may be a range itself. Without a `seed`, one is drawn at random. The limits hold for each
    soup, as in `settle`. After `timeout` seconds it returns what it has counted so far.

    `checkpoint` is a file that keeps the result as it grows, and from which the same call resumes.
    The soups run on all of `configure`'s threads, or else on `executor`, as in `sweep`. `progress`
    is as for `advance`; a callable receives `(soups_done, soups)`.
    """
    numbers, rule = numbers_of(n), Rule(rule)
    if not (seed is None or isinstance(seed, str) or hasattr(seed, "__index__")):
        raise TypeError(f"seed is text or an int, not {type(seed).__name__}")
    prefix = seed if seed is None or isinstance(seed, str) else str(operator.index(seed))
    population = None if max_population is None else count_of("max_population", max_population)
    settings = Settings.of(rule, symmetry, count_of("max_generations", max_generations), population)
    deadline = time.time() + (math.inf if timeout is None else seconds("timeout", timeout))
    interval = seconds("checkpoint_every", checkpoint_every)
    reporter = Reporter(progress, len(numbers), "soups")
    if executor is not None:
        from .._sweep.run import checked_executor

        executor = checked_executor(executor, None)
    # A wrong rule or symmetry is refused before any file is written.
    SoupCounter(rule, prefix or "", settings, deadline).native()

    with contextlib.ExitStack() as stack:
        result, file = CensusResult(settings), None
        if checkpoint is not None:
            file = stack.enter_context(CensusCheckpoint(checkpoint, interval))
            result = file.resume(settings, prefix, numbers)
            stack.callback(file.store, result)
        if prefix is None:
            prefix = next(iter(result._done), f"k_{secrets.token_hex(6)}_")
        stack.enter_context(reporter)

        def tell() -> None:
            if file is not None:
                file.store_if_due(result)
            reporter.report(result.soups)

        counter = SoupCounter(rule, prefix, settings, deadline)
        spans = list(gaps(numbers, result._done.get(prefix, [])))
        if executor is None:
            counter.count(spans, result, tell)
        else:
            counter.count_on(executor, spans, result, tell)
        if not spans:
            tell()
    return result
