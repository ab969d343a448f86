"""Population plots."""

import math

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import lifeleap as ll

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def draw_every_figure():
    """Overflow in matplotlib shows only when a figure is drawn."""
    yield
    with np.errstate(over="raise"):
        for number in pyplot.get_fignums():
            pyplot.figure(number).canvas.draw()
    pyplot.close("all")


@pytest.fixture
def replicator():
    return ll.Pattern("2b3o$bo2bo$o3bo$o2bo$3o!", rule="HighLife")


@pytest.mark.parametrize("generations", [20, range(21), np.arange(21)[::-1], iter(range(21))])
def test_the_line_is_the_population_at_each_generation(generations):
    start = ll.Pattern("b2o$2o$bo!").advance(5)
    ax = ll.plot_population(start, generations)
    (line,) = ax.lines
    assert list(line.get_xdata()) == list(range(5, 26))
    assert list(line.get_ydata()) == [start.advance(n).population for n in range(21)]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("generation", "population")
    assert ax.get_xlim()[0] <= 5 and ax.get_xlim()[1] >= 25


def test_the_users_axes_labels_and_style_are_kept(replicator):
    ax = pyplot.subplots()[1]
    ax.set(ylabel="cells", xscale="log")
    assert ll.plot_population(replicator, 30, ax=ax, logy=True, c="red", label="mine") is ax
    assert (ax.get_xscale(), ax.get_yscale(), ax.get_ylabel()) == ("log", "log", "cells")
    assert (ax.lines[0].get_color(), ax.get_legend().texts[0].get_text()) == ("red", "mine")


def test_a_line_for_each_colour():
    soup = ll.soup(20, 20, seed=1, rule="QuadLife")
    lines = ll.plot_population(soup, [0, 7, 30]).lines
    assert len({line.get_color() for line in lines}) == 4
    for state, line in enumerate(lines, 1):
        expected = [soup.advance(n).state_counts().get(state, 0) for n in (0, 7, 30)]
        assert (line.get_label(), list(line.get_ydata())) == (f"state {state}", expected)
    (total,) = ll.plot_population(soup, [7], by_state=False).lines
    assert list(total.get_ydata()) == [soup.advance(7).population]


@pytest.mark.parametrize("logx", [False, True])
def test_a_long_run_is_sampled_from_end_to_end(logx):
    (line,) = ll.plot_population(ll.Pattern("bo$2bo$3o!"), 10**20, logx=logx).lines
    times = line.get_xdata()
    assert 400 < len(times) < 600 and times[-1] == 1e20 and set(line.get_ydata()) == {5}
    assert math.log10(times[len(times) // 2]) == pytest.approx(10 if logx else 19.7, abs=1)


def test_counts_beyond_a_floats_range(replicator):
    # At 12n the population is 12 * 2**popcount(n).
    counts = [12 * (2**bits - 1) for bits in (1, 1100)]
    ax = ll.plot_population(replicator, counts, logx=True, logy=True)
    exponents = [math.log10(24), math.log10(12 * 2**1100)]
    assert list(ax.lines[0].get_ydata()) == pytest.approx(exponents)
    assert ax.yaxis.get_major_formatter()(300) == "$10^{300}$"

    ax = ll.plot_population(replicator, [0, 12])
    ll.plot_population(replicator, counts, ax=ax)
    assert ax.get_ylabel() == "population (\N{MULTIPLICATION SIGN}10³³²)"
    assert [line.get_ydata()[-1] for line in ax.lines] == [0, 12 * 2**1100 / 10**332]


def test_late_generations_stay_apart(replicator):
    ax = ll.plot_population(replicator.with_generation(10**30), 3)
    assert list(ax.lines[0].get_xdata()) == [0, 1, 2, 3]
    assert ax.get_xlabel() == "generation, counted from 10³⁰"


def test_a_pattern_may_die_on_a_log_axis():
    (line,) = ll.plot_population(ll.Pattern("2o!"), 1, logy=True).lines
    assert line.get_ydata()[0] == 2 and math.isnan(line.get_ydata()[1])


@pytest.mark.parametrize(
    ("generations", "error", "words"),
    [
        (1e6, TypeError, r"10\*\*30"),
        ([1, -1], ValueError, "at least 0"),
        ([], ValueError, "empty"),
        (range(10**30), ll.LimitError, "give the range a step"),
    ],
)
def test_bad_generations_are_named(replicator, generations, error, words):
    with pytest.raises(error, match=words):
        ll.plot_population(replicator, generations)
    assert not pyplot.get_fignums()
