"""`ll.step`."""

import numpy as np
import pytest

import lifeleap as ll


def plainly(board, n, **options):
    board = ll.Board(board, **options)
    board.step(n, method="plain")
    return board.to_array()


@pytest.mark.parametrize("edges", ["dead", "wrap"])
@pytest.mark.parametrize(
    "rule",
    ["B3/S23", "B2-a/S12", "B017/S1", "B2/S34H", "345/2/5", "QuadLife", "R2,C0,M1,S5..9,B7..8,NM"],
)
def test_it_steps_each_board(rule, edges):
    rng, states = np.random.default_rng(1), ll.Rule(rule).states
    shapes = (1, 1), (9, 1), (1, 70), (2, 3), (5, 8), (32, 32), (7, 62), (6, 63), (5, 64), (5, 130)
    for height, width in shapes:
        if rule.startswith("R2") and min(height, width) < 5:
            continue
        boards, n = rng.integers(states, size=(3, height, width)), int(rng.integers(6))
        expected = [plainly(board, n, rule=rule, edges=edges) for board in boards]
        assert np.array_equal(ll.step(boards, n, rule=rule, edges=edges), expected)


@pytest.mark.parametrize("edges", ["dead", "wrap"])
@pytest.mark.parametrize("rule", ["B017/S1", "B2-a/S12"])
def test_many_batches_and_a_last_that_is_short(rule, edges):
    boards = np.random.default_rng(2).integers(2, size=(70, 9, 11), dtype=np.uint8)
    expected = np.array([plainly(board, 3, rule=rule, edges=edges) for board in boards])
    stepped = ll.step(np.tile(boards, (301, 1, 1)), 3, rule=rule, edges=edges)
    assert np.array_equal(stepped, np.tile(expected, (301, 1, 1)))


def test_twisted_edges_and_long_runs():
    boards = np.random.default_rng(3).integers(2, size=(4, 8, 10))
    expected = [plainly(board, 9, edges="K10*,8") for board in boards]
    assert np.array_equal(ll.step(boards, 9, rule="B3/S23:K10*,8"), expected)
    glider = ll.named("glider").to_array((0, 0, 8, 8))
    assert np.array_equal(ll.step([glider] * 2, 32 * 10**20, edges="wrap"), [glider] * 2)


def test_any_shape_and_layout_is_taken_and_left_alone():
    boards = np.random.default_rng(4).random((2, 3, 9, 7)) < 0.4
    before, stepped = boards.copy(), ll.step(boards)
    assert (stepped.shape, stepped.dtype) == (boards.shape, np.uint8)
    assert np.array_equal(boards, before)
    assert np.array_equal(ll.step(boards[1, 2].tolist()), stepped[1, 2])
    assert np.array_equal(ll.step(boards.swapaxes(2, 3)[::-1]), stepped.swapaxes(2, 3)[::-1])
    for shape in (0, 4, 4), (3, 0, 4):
        assert ll.step(np.zeros(shape, int)).shape == shape


@pytest.mark.parametrize(
    ("array", "options", "error", "text"),
    [
        ([0, 1], {}, ValueError, "shaped"),
        ([[[0.0, 1.0]]], {}, TypeError, "float64"),
        ([[[0, 1]], [[0, 257]]], {}, ValueError, r"array\[1, 0, 1\] is 257"),
        (np.full((2, 1, 1), 2, np.uint8), {}, ValueError, r"array\[0, 0, 0\] is 2"),
        ([[[-1, 1]]], {}, ValueError, "is -1"),
        ([[[1]]], {"n": -1}, ValueError, "negative"),
        ([[[1]]], {"edges": "torus"}, ValueError, "wrap"),
        ([[[1]]], {"rule": "B3/S23:T5,5"}, ValueError, "size"),
    ],
)
def test_bad_input(array, options, error, text):
    with pytest.raises(error, match=text):
        ll.step(array, **options)
