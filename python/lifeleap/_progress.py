"""Reporting progress: to a bar, to a callable, or to nobody."""

from __future__ import annotations

import importlib.util
import sys
import time
from collections.abc import Callable
from typing import Any

from ._digits import legible

Progress = Callable[[int, int], object] | bool | None

# Work that ends sooner than this shows no bar, unless one was asked for.
QUIET_SECONDS = 2.0

# A sweep's workers turn this off: they share one terminal, where the sweep has its own bar.
automatic_bars = True


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def someone_is_watching() -> bool:
    return in_notebook() or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


class Reporter:
    """Passes counts of `unit`, out of `total`, to wherever a `progress` argument says."""

    def __init__(self, progress: Progress, total: int, unit: str) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            kind = type(progress).__name__
            raise TypeError(f"progress is None, True, False or a callable, not {kind}")
        automatic = progress is None and automatic_bars and someone_is_watching()
        self.is_wanted = automatic or progress is True or callable(progress)
        self._callback = progress if callable(progress) else None
        self._bar_due = time.monotonic() + (QUIET_SECONDS if automatic else 0)
        self._bar: Any = None
        self.total = total
        self._unit = unit

    def report(self, done: int) -> None:
        if self._callback is not None:
            self._callback(done, self.total)
        elif self.is_wanted and time.monotonic() >= self._bar_due:
            # tqdm computes in floats, which a count of generations can overflow.
            fraction = done / self.total if self.total else 1.0
            counts = f"{legible(done)} of {legible(self.total)} {self._unit}"
            if self._bar is None:
                self._bar = open_bar(fraction, counts)
            self._bar.set_description_str(counts, refresh=False)
            self._bar.n = fraction
            self._bar.update(0)

    def __enter__(self) -> Reporter:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()


def open_bar(fraction: float, counts: str) -> Any:
    has_widgets = in_notebook() and importlib.util.find_spec("ipywidgets") is not None
    return importlib.import_module("tqdm.notebook" if has_widgets else "tqdm").tqdm(
        total=1.0,
        initial=fraction,
        desc=counts,
        miniters=0,
        smoothing=0,
        dynamic_ncols=not has_widgets,
        bar_format="{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]",
    )
