"""The figures that have a target but no peer. `children/figure.py` has a function for each."""

import shutil
import statistics
import sys
from argparse import Namespace
from dataclasses import dataclass, field
from typing import Any

from inputs import Unavailable, locate
from process import run_child
from race import rule_environment
from workloads import CATERPILLAR, GEMINI, PROPAGATOR, TEN_MEGABYTE_RLE, Soup

LIMIT = 300

Record = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    name: str
    description: str
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    files: list[Soup | str] = field(default_factory=list)
    repeats: int | None = None  # At most this many.
    function: str | None = None  # By default, the name.
    program: str | None = None  # One that must be on the PATH.


# fmt: off
FIGURES = [
    Figure("import", "`import lifeleap` and a first `advance`", "ms", 200, function="first_use"),
    Figure("replicator", "The HighLife replicator to 12 x 10^30, and its population", "ms", 50),
    Figure("count", "Counting its 137,438,953,472 copies there", "ms", 1000),
    Figure("interrupt", "Slowest answer to Ctrl-C, of 24 in heavy runs by every method", "ms", 100,
           files=[PROPAGATOR], repeats=1),
    Figure("load-scaling", "Loading a 10 MB RLE, over loading a 1 MB one", "x", 12,
           files=[Soup(1170), TEN_MEGABYTE_RLE]),
    Figure("budget-soups", "Growth over 100,000 small soups, in a budget of 64 MB", "MB", 64 * 1.15,
           repeats=1),
    Figure("budget-rules", "Growth over 10,000 rules, in a budget of 64 MB", "MB", 64 * 1.15,
           repeats=1),
    Figure("census", "Life soups of 16 x 16 settled and censused, on one core", "a second",
           at_least=2000),
    Figure("sweep", "A sweep on two cores, over the same on one", "x", at_least=1.7),
    Figure("frame-gemini", "Slowest 1000 x 1000 frame of Gemini, over all zooms", "ms", 20,
           files=[GEMINI], function="frame"),
    Figure("frame-caterpillar", "The same for the Caterpillar", "ms", 20,
           files=[CATERPILLAR], function="frame"),
    Figure("viewer", "The viewer playing the Gosper gun in JupyterLab", "frames a second",
           at_least=30, repeats=1, program="chromium"),
]
# fmt: on


def measure(figure: Figure, options: Namespace) -> Record:
    """The figure as a record, with a `value`, a `skipped` or an `error`."""
    record = {
        name: getattr(figure, name)
        for name in ("name", "description", "unit", "at_most", "at_least")
    }
    if figure.program and not shutil.which(figure.program):
        return record | {"skipped": f"{figure.program} is not installed"}
    try:
        files = [locate(source, options) for source in figure.files]
    except Unavailable as reason:
        return record | {"skipped": str(reason)}
    request = {"function": figure.function or figure.name.replace("-", "_"), "files": files}
    values = []
    for _ in range(min(options.repeats, figure.repeats or options.repeats)):
        result = run_child(
            sys.executable, "figure.py", request, options.scratch, LIMIT, rule_environment(options)
        )
        if not result.finished:
            return record | {"error": result.error or f"no answer in {LIMIT} s"}
        values.append(result.value)
    return record | {"value": statistics.median(values)}
