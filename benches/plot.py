"""Time against generations for the replicators. Each point is a cold run from generation 0."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from inputs import Input, Unavailable, describe, locate
from peers import PEERS
from process import Result
from race import run_lifeleap
from workloads import DEMONOID, GEMINI, PROPAGATOR, Row

# A curve ends at the first run that takes longer than this.
LIMIT = 5

REPLICATORS = {
    "HighLife replicator": (None, [12 * 10**digits for digits in range(1, 202, 25)]),
    "Linear propagator": (PROPAGATOR, [2**power for power in range(11, 29, 2)]),
    "Demonoid": (DEMONOID, [2**power for power in range(9, 25, 2)]),
    "Gemini": (GEMINI, [2**power for power in range(7, 25, 2)]),
}

Curve = list[tuple[int, float]]
Curves = dict[str, dict[str, Curve]]


def highlife_replicator(options: Namespace) -> Input:
    path = options.scratch / "replicator.rle"
    path.write_text("x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!\n")
    return Input(path, "B36/S23", 0)


def curve(
    run: Callable[..., Result], counts: list[int], source: Input, options: Namespace
) -> Curve:
    points = []
    for count in counts:
        result = run(Row("plot", "", count), source, options, LIMIT)
        if not result.finished:
            break
        points.append((count, result.seconds))
    return points


def measure(options: Namespace) -> Curves:
    """Generations and seconds, by replicator and program, for the replicators that were found."""
    golly = next(peer for peer in PEERS if peer.name == "golly-hash-bits")
    programs = {"lifeleap": run_lifeleap}
    if options.bgolly and "peers" in options.parts:
        programs["Golly HashLife"] = golly.run
    curves = {}
    for title, (file, counts) in REPLICATORS.items():
        try:
            source = describe(locate(file, options)) if file else highlife_replicator(options)
        except Unavailable:
            continue
        curves[title] = {
            name: curve(run, counts, source, options) for name, run in programs.items()
        }
    return curves


def draw(curves: Curves, path: Path) -> None:
    import math

    from matplotlib.figure import Figure

    figure = Figure(figsize=(2.8 * len(curves), 3), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for axes, (title, programs) in zip(panels, curves.items(), strict=True):
        for name, points in programs.items():
            exponents = [math.log10(count) for count, _ in points]
            axes.plot(exponents, [seconds for _, seconds in points], marker="o", ms=4, label=name)
        axes.set(title=title, xlabel="generations", yscale="log")
        axes.xaxis.get_major_locator().set_params(integer=True, nbins=5)
        axes.xaxis.set_major_formatter("$10^{{{x:.0f}}}$")
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("seconds")
    panels[0].legend()
    figure.savefig(path, dpi=120)
