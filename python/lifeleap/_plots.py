"""Population plots."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ._arguments import check_type, count_of, missing_extra
from ._box import BoxLike
from ._display import SUPERSCRIPT, TIMES, pretty_number
from ._errors import LimitError, Timeout
from ._native import Pattern
from ._pictures.colours import css, lightness, mix, state_colours
from ._progress import Progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_EVERY_GENERATION_UP_TO = 10_000
_SAMPLES = 500
_MOST_POINTS = 10**6
_LARGEST_PLAIN = 10**100
"""Well inside a float's range: matplotlib needs room for margins, ticks and products."""
_LONGEST_LEGEND = 12
_EXACT = "_lifeleap_exact"
"""The attribute in which a line keeps its ints, so that later plots can rescale it."""
_LOG = "_lifeleap_log"
"""The attribute that marks an axis as logarithmic, even while it is drawn as exponents."""


def plot_population(
    pattern: Pattern,
    generations: int | Iterable[int],
    *,
    ax: Axes | None = None,
    logx: bool = False,
    logy: bool = False,
    by_state: bool | None = None,
    box: BoxLike | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    **style: Any,
) -> Axes:
    """Plot population against generation, and return the matplotlib Axes.

    `generations` lists counts of generations from `pattern`. A single int stands for all of
    them up to it, or for some 500 evenly spread ones if it is above 10,000. `by_state` draws a
    line for each live state, and is the default if there are several. `box`, `progress` and
    `timeout` are as in `Pattern.populations`; what was reached is plotted before a `Timeout`. Other
    keywords go to `Axes.plot`.
    """
    try:
        from matplotlib import axes, pyplot
    except ImportError as error:
        raise missing_extra("plot_population", "matplotlib") from error
    check_type(pattern, Pattern, "plot_population takes a Pattern")
    check_type(ax, axes.Axes | None, "ax must be a matplotlib Axes")

    counts = _counts(generations, logx)
    if by_state is None:
        by_state = pattern.rule.states > 2
    measure: Any = pattern.state_counts if by_state else pattern.populations
    late = None
    try:
        values = measure(counts, box=box, progress=progress, timeout=timeout)
    except Timeout as error:
        if not error.partial:
            error.partial = None
            raise
        late, counts, values = error, list(error.partial), list(error.partial.values())
    lines = _state_lines(pattern, values) if by_state else [(values, {})]

    if ax is None:
        ax = pyplot.subplots(figsize=(7, 3.6), layout="constrained")[1]
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(alpha=0.25)
    times = [pattern.generation + count for count in counts]
    for populations, defaults in lines:
        (line,) = ax.plot([], [], **_merged(defaults, style))
        setattr(line, _EXACT, (times, populations))
    _lay_out(ax, 0, "generation", logx)
    _lay_out(ax, 1, "population", logy)
    ax.relim()
    ax.autoscale_view()
    if 0 < len(ax.get_legend_handles_labels()[1]) <= _LONGEST_LEGEND:
        ax.legend(frameon=False)
    if late:
        late.partial = ax
        raise late
    return ax


def _merged(defaults: dict[str, Any], style: dict[str, Any]) -> dict[str, Any]:
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.lines import Line2D

    merged = defaults | normalize_kwargs(style, Line2D)
    if "label" in defaults and "label" in style:
        merged["label"] = f"{style['label']}, {defaults['label']}"
    return merged


def _counts(generations: Any, geometric: bool) -> list[int]:
    if isinstance(generations, Iterable) and not isinstance(generations, str):
        listed = list(itertools.islice(generations, _MOST_POINTS + 1))
        if len(listed) > _MOST_POINTS:
            raise LimitError(
                f"a plot has at most {_MOST_POINTS:,} points: give the range a step, "
                "or give only the last generation"
            )
        counts = [count_of("a count of generations", count) for count in listed]
        if not counts:
            raise ValueError("generations is empty, so there is nothing to plot")
        return sorted(counts)
    last = count_of("generations", generations)
    if last <= _EVERY_GENERATION_UP_TO:
        return list(range(last + 1))
    if not geometric:
        return [*range(0, last, last // _SAMPLES), last]
    # Few set bits make few steps for Hashlife.
    exponents = (math.log2(last) * index / _SAMPLES for index in range(_SAMPLES))
    return sorted({0, last, *(int(2 ** (e % 1 + 8)) << int(e) >> 8 for e in exponents)})


def _state_lines(
    pattern: Pattern, tallies: list[dict[int, int]]
) -> list[tuple[list[int], dict[str, Any]]]:
    colours = state_colours(pattern.rule, "light")
    names = pattern.rule.state_names
    lines = []
    for state in sorted({state for tally in tallies for state in tally}) or [1]:
        # A rule file's colours are meant for a dark ground, and white is a favourite.
        colour = mix(colours[state], (0, 0, 0), max(0, lightness(colours[state]) - 0.7) * 1.3)
        # To matplotlib a "$" starts mathematics, and a leading "_" hides a label.
        name = (names.get(state) or f"state {state}").replace("$", r"\$").lstrip("_")
        defaults = {"label": name, "color": css(colour)}
        lines.append(([tally.get(state, 0) for tally in tallies], defaults))
    return lines


def _lay_out(ax: Axes, index: int, name: str, log: bool) -> None:
    """Turns one coordinate of all our lines into floats, in a unit that holds the largest."""
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    axis, set_scale = ((ax.xaxis, ax.set_xscale), (ax.yaxis, ax.set_yscale))[index]
    log = log or axis.get_scale() == "log" or hasattr(axis, _LOG)
    lines = [line for line in ax.get_lines() if hasattr(line, _EXACT)]
    series: list[Sequence[int]] = [getattr(line, _EXACT)[index] for line in lines]
    largest, least = max(map(max, series)), min(map(min, series))
    label = name
    floats: list[list[float]]
    if log and largest > _LARGEST_PLAIN:
        floats = [[math.log10(n) if n else math.nan for n in numbers] for numbers in series]
        set_scale("linear")
        setattr(axis, _LOG, True)
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda exponent, _: f"$10^{{{exponent:g}}}$"))
    elif log:
        floats = [[float(n) if n else math.nan for n in numbers] for numbers in series]
        set_scale("log")
    else:
        # Floats would merge generation 10**30 with the thousand after it.
        origin = least if 0 < largest - least < least >> 40 else 0
        exponent = int(math.log10(largest - origin)) if largest - origin > _LARGEST_PLAIN else 0
        unit = 10**exponent
        floats = [[(n - origin) / unit for n in numbers] for numbers in series]
        if origin:
            label += f", counted from {pretty_number(origin)}"
        if exponent:
            label += f" ({TIMES}10{str(exponent).translate(SUPERSCRIPT)})"
    for line, values in zip(lines, floats, strict=True):
        (line.set_xdata, line.set_ydata)[index](values)
    # A label of the user's own stays, unless it would hide a change of unit.
    if label != name or not axis.get_label_text() or axis.get_label_text().startswith(name):
        axis.set_label_text(label)
