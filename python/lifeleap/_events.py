"""Finding when something happens: `Pattern.advance_until` and `Pattern.divergence`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, SupportsIndex

from ._arguments import check_type, count_of, positive
from ._box import Box, BoxLike
from ._long_run import Control, Method
from ._native import Pattern, _Run
from ._progress import Progress
from ._research.copies import LONGEST_PERIOD

if TYPE_CHECKING:
    from .until import Condition


class Divergence(NamedTuple):
    """When and where the difference between two runs first does more than stand or travel."""

    generation: int
    """As `first.generation` counts."""
    box: Box
    """Round the cells at which the difference has left its course."""
    first: Pattern
    """The pattern that was asked, at that generation."""
    second: Pattern
    """The one that it was compared with."""


Divergence.__module__ = "lifeleap"


def advance_until(
    self: Pattern,
    condition: Condition | Callable[[Pattern], object],
    max_generations: SupportsIndex,
    *,
    every: SupportsIndex = 1,
    box: BoxLike | None = None,
    method: Method = "auto",
    progress: Progress = None,
    timeout: float | None = None,
) -> Pattern | None:
    """The whole pattern when `condition` first holds, now or within `max_generations`; or None.

    `condition` comes from `lifeleap.until`, or is a function of the pattern, or of its cells in
    `box`. It is tested `every` so many generations, and then ever more finely in the last interval.
    The answer is exactly the first generation if the condition, once true, stays so for `every`
    generations. A shorter spell may be missed; the answer is still the start of a spell.

    The other options are as in `advance`. A search can go on from the `pattern` of a `Timeout`.
    """
    from .until import Condition

    if isinstance(condition, Condition):
        test = condition._kind, condition._arguments
    elif getattr(condition, "__module__", None) == Condition.__module__:
        name = condition.__name__
        raise TypeError(f"until.{name} makes a condition, so call it: until.{name}(...)")
    elif callable(condition):
        test = "function", condition
    else:
        kind = type(condition).__name__
        raise TypeError(f"a condition is a function, or comes from lifeleap.until, not {kind}")
    last, stride = count_of("max_generations", max_generations), positive("every", every)
    with contextlib.closing(_Run(self, method)) as run, Control(timeout, progress, last) as control:
        has_ended, is_found = run.until(test, box, (last, stride), control.for_engine())
        control.report(last if has_ended and not is_found else run.done, is_last=True)
        if not has_ended:
            raise control.timeout("advance_until", run.done, run.finish())
        return run.finish() if is_found else None


def divergence(
    self: Pattern,
    other: Pattern,
    max_generations: SupportsIndex,
    *,
    every: SupportsIndex | None = None,
    max_period: SupportsIndex = 64,
    method: Method = "auto",
    progress: Progress = None,
    timeout: float | None = None,
) -> Divergence | None:
    """When and where the difference from `other` first does more than stand or travel; or None.

    The difference is the set of cells at which the two runs differ. Its period, up to `max_period`,
    and its velocity are those of its first generations. The answer is the first generation at which
    it is anything else: it has spread, turned, been delayed or vanished.

    A disturbance that leaves no trace, so that the difference is back on its course by the next
    sample, may be missed. Samples are ever further apart, or else `every` so many generations: with
    1, nothing is missed. The other options are as in `advance`.
    """
    check_type(other, Pattern, "expected a Pattern to compare with")
    last = count_of("max_generations", max_generations)
    stride = None if every is None else positive("every", every)
    period = positive("max_period", max_period, LONGEST_PERIOD)
    with (
        contextlib.closing(_Run(other, method)) as second,
        contextlib.closing(_Run(self, method)) as first,
        Control(timeout, progress, last) as control,
    ):
        has_ended, box = first.divergence(second, (last, stride), period, control.for_engine())
        control.report(last if has_ended and box is None else first.done, is_last=True)
        if not has_ended:
            raise control.timeout("divergence", first.done, first.finish())
        if box is None:
            return None
        return Divergence(self.generation + first.done, box, first.finish(), second.finish())
