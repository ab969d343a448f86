"""Every call that looks at many generations: its box, its timeout and its progress."""

import io
import pickle
import random

import numpy as np
import pytest
from PIL import Image

import lifeleap as ll
import plainly

BLOCK, GLIDER = ll.Pattern("2o$2o!"), ll.named("glider")
CHAOS = ll.soup(32, 32, seed=1, rule="B34/S34")
FAR = 10**9


def test_a_copy_counts_only_with_all_its_cells_in_the_box():
    assert BLOCK.counts(BLOCK, [0], box=(0, 0, 2, 2)) == [1]
    assert BLOCK.counts(BLOCK, [0], box=(1, 0, 9, 9)) == [0]
    # The box cuts a block out of this, but the cells outside still touch it.
    slab = ll.Pattern("3o$3o!")
    assert slab.counts(BLOCK, [0], box=(0, 0, 2, 2)) == [0]
    assert slab.counts(BLOCK, [0], box=(0, 0, 2, 2), isolated=False) == [1]


@pytest.mark.parametrize("grid", ["", ":P24,24", ":T24,24", ":K24*,24"])
@pytest.mark.parametrize("isolated", [True, False])
def test_counts_in_a_box_are_those_of_the_plain_search(grid, isolated):
    rng, soup = random.Random(grid), ll.soup(24, 24, density=0.2, seed=5, rule=f"B3/S23{grid}")
    x, y, _, _ = soup.bounding_box
    total = 0
    for needle in ll.Pattern("o!"), ll.Pattern("2o!"), ll.Pattern("o2$2bo!"), BLOCK:
        shapes = plainly.turned(plainly.states_of(needle))
        copies = [plainly.copies(soup.advance(n), shapes, isolated) for n in (0, 3)]
        for _ in range(8):
            left, top = x + rng.randrange(-2, 9), y + rng.randrange(-2, 9)
            box = left, top, (width := rng.randrange(28)), (height := rng.randrange(28))
            inside = {(left + i, top + j) for i in range(width) for j in range(height)}
            expected = [sum(copy <= inside for copy in found) for found in copies]
            options = {"box": box, "isolated": isolated, "all_orientations": True}
            assert soup.counts(needle, [0, 3], **options) == expected
            total += sum(expected)
    assert total > 20


def test_a_box_may_hold_more_copies_than_can_be_listed():
    field = BLOCK
    for power in range(20):
        field |= field.shift(4 << power, 0)
        field |= field.shift(0, 4 << power)
    box = (-2, -2, 2**21 + 1, 2**23)
    assert field.counts(BLOCK, [0], box=box) == [2**39]


SERIES = {
    "populations": CHAOS.populations,
    "state_counts": CHAOS.state_counts,
    "counts": lambda *counts, **options: CHAOS.counts(BLOCK, *counts, **options),
}


@pytest.mark.parametrize("name", SERIES)
def test_a_series_that_runs_out_of_time_has_its_values_so_far(name):
    with pytest.raises(ll.Timeout, match=f"{name} ran out.*partial") as caught:
        SERIES[name]([FAR, 7, 0, 3], timeout=0.3)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.partial == dict(zip([0, 3, 7], SERIES[name]([0, 3, 7]), strict=True))
    assert error.pattern == CHAOS.advance(error.pattern.generation, method="tiles")


@pytest.mark.parametrize("name", SERIES)
def test_many_short_moves_run_out_of_time_too(name):
    with pytest.raises(ll.Timeout) as caught:
        SERIES[name](range(10**5), timeout=0.05)
    so_far = caught.value.partial
    assert list(so_far) == list(range(len(so_far)))


def test_frames_that_run_out_of_time_have_come_already():
    frames = CHAOS.frames([2, FAR], timeout=0.2)
    assert next(frames) == CHAOS.advance(2)
    with pytest.raises(ll.Timeout, match="frames ran out"):
        next(frames)


CALLS = {
    "populations": lambda **options: GLIDER.populations([40, 3], **options),
    "state_counts": lambda **options: GLIDER.state_counts([40, 3], **options),
    "counts": lambda **options: GLIDER.counts(GLIDER, [40, 3], **options),
    "frames": lambda **options: list(GLIDER.frames([3, 40], **options)),
    "goto": lambda **options: GLIDER.with_generation(2).run().goto(42, **options),
    "until": lambda **options: GLIDER.advance_until(ll.until.population_below(1), 40, **options),
    "divergence": lambda **options: GLIDER.divergence(ll.Pattern(), 40, **options),
    "animate": lambda **options: GLIDER.animate(frames=3, step=20, **options),
    "spacetime": lambda **options: GLIDER.spacetime(41, **options),
    "step": lambda **options: GLIDER.to_board().step(40, **options),
    "board film": lambda **options: GLIDER.to_board().animate(frames=3, step=20, **options),
}


@pytest.mark.parametrize("name", CALLS)
def test_every_long_call_reports_and_checks_its_options(name):
    reports = []
    CALLS[name](progress=lambda *report: reports.append(report), timeout=600)
    assert reports[-1] == (40, 40)
    assert reports == sorted(reports)
    with pytest.raises(ValueError, match="timeout"):
        CALLS[name](timeout=-1)
    with pytest.raises(TypeError, match="progress"):
        CALLS[name](progress="bar")


@pytest.mark.parametrize("method", ["auto", "plain"])
def test_a_board_that_runs_out_of_time_is_at_a_true_generation(method):
    board = CHAOS.to_board((-40, -40, 100, 100), edges="wrap")
    again = board.copy()
    with pytest.raises(ll.Timeout, match="step ran out") as caught:
        board.step(10**30, method=method, timeout=0.05)
    again.step(board.generation)
    assert board == again
    assert caught.value.pattern == board.to_pattern()


def test_a_boards_progress_can_stop_it():
    board = CHAOS.to_board((-40, -40, 100, 100), edges="wrap")
    with pytest.raises(ZeroDivisionError):
        board.step(10**30, progress=lambda done, total: 1 / 0)
    assert board.generation > 0


@pytest.mark.parametrize("box", [None, (0, 0, 30, 30)])
def test_a_film_that_runs_out_of_time_is_handed_back_and_not_saved(tmp_path, box):
    with pytest.raises(ll.Timeout) as caught:
        CHAOS.animate(tmp_path / "film.gif", frames=2, step=FAR, box=box, timeout=0.05)
    assert caught.value.partial.data == CHAOS.animate(frames=1, box=box).data
    with pytest.raises(ll.Timeout) as caught:
        CHAOS.to_board(box).animate(tmp_path / "film.gif", frames=9, timeout=0)
    assert Image.open(io.BytesIO(caught.value.partial.data)).n_frames == 1
    assert not list(tmp_path.iterdir())


def test_a_spacetime_picture_that_runs_out_of_time_has_its_first_rows():
    with pytest.raises(ll.Timeout) as caught:
        CHAOS.spacetime(4 * FAR, size=(50, 4), timeout=0.05)
    assert caught.value.partial.size == (50, 1)


def test_a_spacetime_picture_of_a_box_has_only_its_cells():
    options = {"box": (0, 0, 16, 16), "size": (16, 30)}
    alone = np.asarray(GLIDER.spacetime(30, **options))
    assert (np.asarray((GLIDER | BLOCK.shift(9, 40)).spacetime(30, **options)) == alone).all()
    inked = (alone != alone[0, -1]).any(axis=2)
    for row, frame in zip(inked, GLIDER.frames(range(30)), strict=True):
        assert set(np.flatnonzero(row)) == {x for x, _ in frame.cells()}


def test_a_film_works_out_again_the_frames_that_were_dropped():
    acorn = ll.named("acorn")
    dropped = acorn.animate(frames=9, step=30, progress=lambda *_: ll.clear_cache())
    assert dropped.data == acorn.animate(frames=9, step=30).data


def test_a_plot_takes_a_box_and_shows_what_was_reached():
    pytest.importorskip("matplotlib").use("agg")
    ax = ll.plot_population(GLIDER, [0, 400], box=(0, 0, 9, 9))
    assert list(ax.lines[0].get_ydata()) == [5, 0]
    with pytest.raises(ll.Timeout) as caught:
        ll.plot_population(CHAOS, [0, 5, FAR], timeout=0.3)
    assert list(caught.value.partial.lines[0].get_ydata()) == CHAOS.populations([0, 5])
