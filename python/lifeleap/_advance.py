"""The methods `advance` and `populations` of `Pattern`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Literal, SupportsIndex

from ._long_run import HeldRun, finish
from ._native import Pattern, _Run
from ._progress import Progress
from ._route import RouteLog, is_logged

# Most runs are over in this time, and need nothing to watch them.
QUICK_SECONDS = 0.02


def advance(
    self: Pattern,
    n: SupportsIndex,
    *,
    method: Literal["auto", "hashlife", "tiles", "ships", "wires", "streamlife"] = "auto",
    progress: Progress = None,
    timeout: float | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_every: float = 60.0,
) -> Pattern:
    """The pattern `n` generations later, for any `n >= 0`.

    Every `method` gives the same cells. `progress` is None (a bar after a couple of seconds),
    False, or a callable that takes `(generations_done, n)`. After `timeout` seconds, `Timeout` is
    raised. `checkpoint` is a path that is written every `checkpoint_every` seconds, and that the
    same call resumes from.
    """
    is_unattended = (
        timeout is None and checkpoint is None and (progress is None or progress is False)
    )
    held = HeldRun(_Run(self, n, method))
    try:
        if is_unattended and not is_logged() and held.run.work(QUICK_SECONDS):
            return held.run.pattern
        return finish(held, progress, timeout, checkpoint, checkpoint_every)
    finally:
        del held.run


def populations(self: Pattern, generations: Iterable[SupportsIndex]) -> list[int]:
    """The population after each count of generations in `generations`."""
    counts = self._populations(generations)
    RouteLog().update(is_over=True)
    return counts
