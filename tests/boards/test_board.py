import copy
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import lifeleap as ll

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]]
GLIDER_NEXT = [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]
# The example of Advent of Code 2015, day 18.
LIGHTS = ".#.#.#\n...##.\n#....#\n..#...\n#.#..#\n####.."
CORNERS = [(0, 0), (5, 0), (0, 5), (5, 5)]
METHODS = ["auto", "plain"]


def soup(height, width, states=2, seed=0):
    return np.random.default_rng(seed).integers(0, states, (height, width), dtype=np.uint8)


def life_in_numpy(cells, mode="constant"):
    height, width = cells.shape
    padded = np.pad(cells.astype(int), 1, mode)
    total = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3))
    return (total == 3) | ((total == 4) & (cells == 1))


def stepped(board, n=1, **options):
    board = board.copy()
    board.step(n, **options)
    return board


@pytest.mark.parametrize("method", METHODS)
def test_known_answers(method):
    assert stepped(ll.Board(GLIDER), method=method).to_array().tolist() == GLIDER_NEXT
    assert stepped(ll.Board(LIGHTS), 4, method=method).population == 4
    assert stepped(ll.Board(LIGHTS, stuck=CORNERS), 5, method=method).population == 17


@pytest.mark.parametrize("method", METHODS)
def test_known_colours(method):
    quad = ll.Board("... ABC ...", rule="QuadLife")
    assert str(stepped(quad, 1, method=method)) == ".D.\n.B.\n.D."
    assert str(stepped(quad, 2, method=method)) == "...\nDBD\n..."
    immigration = ll.Board("... ABA ...", rule="Immigration")
    assert str(stepped(immigration, method=method)) == ".A.\n.B.\n.A."


@pytest.mark.parametrize(("rule", "states"), [("Immigration", 3), ("QuadLife", 5)])
def test_colours_erased_are_life(rule, states):
    cells = soup(70, 131, states) * soup(70, 131, seed=1)
    coloured = stepped(ll.Board(cells, rule=rule), 50).to_array()
    assert np.array_equal(coloured > 0, stepped(ll.Board(cells > 0), 50))
    assert len(np.unique(coloured)) == states


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("edges", "mode"), [("dead", "constant"), ("wrap", "wrap")])
@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (2, 2), (65, 129)])
def test_agrees_with_numpy(shape, edges, mode, method):
    cells = soup(*shape)
    board = ll.Board(cells, edges=edges)
    for _ in range(3):
        board.step(method=method)
        cells = life_in_numpy(cells, mode)
        assert np.array_equal(board, cells)


def test_a_board_on_threads_agrees_with_numpy():
    cells = soup(3001, 3003)
    assert np.array_equal(stepped(ll.Board(cells)), life_in_numpy(cells))


@pytest.mark.parametrize("method", METHODS)
def test_b0_is_literal(method):
    board = stepped(ll.Board("... ... ...", rule="B0/S3"), method=method)
    assert board.population == 9
    assert str(stepped(board, method=method)) == "#.#\n...\n#.#"


def test_a_step_written_with_map_and_get():
    board = ll.Board(LIGHTS, stuck=CORNERS)

    def rule(x, y, state):
        total = sum(board.get(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
        return total == 3 or (state and total == 4)

    assert board.map(rule) == stepped(board)


def test_short_cycles_are_jumped():
    cells = np.zeros((50, 70), int)
    cells[:4, :3] = GLIDER
    board = ll.Board(cells, edges="wrap")
    board.step(10**18)
    assert np.array_equal(board, np.roll(cells, (10**18 // 4 % 50, 10**18 // 4 % 70), (0, 1)))
    blinker = stepped(ll.Board("... ### ..."), 10**100 + 1)
    assert (str(blinker), blinker.generation) == (".#.\n.#.\n.#.", 10**100 + 1)


def test_cells_and_sizes():
    board = ll.Board(GLIDER)
    assert (board.width, board.height, len(board), board.population) == (3, 4, 12, 5)
    assert (board[1, 0], board[np.int8(0), 1], board.get(2, 1)) == (1, 0, 1)
    assert (board.get(-1, 0), board.get(3, 0, default=7), board.get(0, 10**30, None)) == (
        0,
        7,
        None,
    )
    for cell in [(-1, 0), (0, -1), (3, 0), (0, 4), (10**30, 0)]:
        with pytest.raises(IndexError, match="3 wide and 4 high"):
            board[cell]
        with pytest.raises(IndexError):
            board[cell] = 1
    board[0, 3] = np.True_
    assert board.to_array()[3, 0] == 1
    assert list(board)[:4] == [(0, 0, 0), (1, 0, 1), (2, 0, 0), (0, 1, 0)]
    assert board.reduce(lambda cells, *cell: [*cells, cell], []) == list(board)
    assert board.filter(lambda x, y, state: y == 2).population == 3


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0)])
def test_boards_without_cells(shape):
    board = stepped(ll.Board(np.zeros(shape, int), edges="wrap"), 10**18)
    assert (board.to_array().shape, board.generation, list(board)) == (shape, 10**18, [])
    assert pickle.loads(pickle.dumps(board)) == board.map(max)
    assert board.to_pattern().population == 0


def test_stuck_cells_hold():
    board = ll.Board("### ### ###", stuck={(1, 1): 0, (0, 1): 1})
    board[1, 1], board[0, 1] = 1, 0
    changed = [board.map(lambda x, y, state: 1 - state), board.filter(lambda *_: False)]
    for held in [board, *changed, stepped(board, 2)]:
        assert (held[1, 1], held[0, 1]) == (0, 1)
        assert held.stuck == {(0, 1): 1, (1, 1): 0}


def test_input_and_output_are_copies():
    cells = np.array(GLIDER, np.uint8)
    board = ll.Board(cells)
    cells[:] = 0
    np.asarray(board)[:] = 0
    assert board.population == 5
    assert np.asarray(board, dtype=float).dtype == float


def test_every_form_of_rows():
    forms = [
        np.asfortranarray(GLIDER),
        np.array(GLIDER, ">i4"),
        list(np.array(GLIDER, bool)),
        (tuple(row) for row in GLIDER),
        "\n  .#.\r\n  ..#\n  ###\n  ...\n",
        [".O.", "..O", "OOO", "..."],
    ]
    assert [ll.Board(rows) for rows in forms] == [ll.Board(GLIDER)] * len(forms)


def test_a_grid_in_the_rule_gives_the_edges():
    assert ll.Board(GLIDER, rule="B3/S23:T3,4") == ll.Board(GLIDER, edges="wrap")
    assert ll.Board(GLIDER, rule="B3/S23:K3*,4").edges == "K3*,4"


def test_equality_ignores_only_the_generation():
    block = ll.Board("## ##")
    assert stepped(block) == block
    for options in [{"rule": "HighLife"}, {"edges": "wrap"}, {"stuck": [(0, 0)]}]:
        assert ll.Board("## ##", **options) != block
    assert block != ll.Board("####")
    assert block != "## ##"
    with pytest.raises(TypeError):
        hash(block)


def sample_board():
    return stepped(ll.Board("AB.. .CD. ..A.", rule="QuadLife", edges="K4*,3", stuck={(0, 0): 3}), 2)


def test_copies_and_pickles():
    board = sample_board()
    stored = (Path(__file__).parents[1] / "data" / "board-v1.pickle").read_bytes()
    clones = [copy.copy(board), copy.deepcopy(board), pickle.loads(pickle.dumps(board))]
    for clone in [*clones, pickle.loads(stored)]:
        assert (clone, clone.generation) == (board, 2)
        clone[1, 1] = (board[1, 1] + 1) % 5
        assert clone != board
    with pytest.raises(ValueError, match="later lifeleap"):
        ll.Board._restore(2, None)


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (lambda: ll.Board([[0, 1], [1]]), ValueError, "row 1 has 1 cells"),
        (lambda: ll.Board([[0, 2]]), ValueError, r"\(1, 0\) cannot be 2"),
        (lambda: ll.Board([[0], [-1]]), ValueError, r"\(0, 1\) cannot be -1"),
        (lambda: ll.Board(np.array([[0, 256]])), ValueError, r"\(1, 0\) cannot be 256"),
        (lambda: ll.Board([[0.5]]), TypeError, "not float"),
        (lambda: ll.Board(np.ones((2, 2))), TypeError, "astype"),
        (lambda: ll.Board(np.ones(2, int)), ValueError, "2 dimensions"),
        (lambda: ll.Board([0, 1]), TypeError, "row 0"),
        (lambda: ll.Board([{0, 1}]), TypeError, "row 0"),
        (lambda: ll.Board(None), TypeError, "list of lists"),
        (lambda: ll.Board("##\n é#"), ll.ParseError, "line 2, column 2"),
        (lambda: ll.Board("##\n###"), ll.ParseError, "line 2, column 3"),
        (lambda: ll.Board("#", edges="torus"), ValueError, '"wrap"'),
        (lambda: ll.Board("#", rule="B3/S23:T8,8"), ValueError, "1 x 1"),
        (lambda: ll.Board("#", rule="B3/S23:T1,1", edges="dead"), ValueError, "contradicts"),
        (lambda: ll.Board("#", stuck=[(1, 0)]), ValueError, "off the board"),
        (lambda: ll.Board("#", stuck=(0, 0)), TypeError, "pair"),
        (lambda: ll.Board("#", stuck={(0, 0): 2}), ValueError, "cannot be 2"),
        (lambda: ll.Board("#").step(-1), ValueError, "negative"),
        (lambda: ll.Board("#").step(1e3), TypeError, r"10\*\*30"),
        (lambda: ll.Board("#").step(method="fast"), ValueError, "plain"),
        (lambda: ll.Board("#")[0], TypeError, "pair"),
        (lambda: ll.Board("#").map(lambda *_: None), TypeError, "NoneType"),
        (lambda: ll.Board("#").map(lambda *_: 1 / 0), ZeroDivisionError, "zero"),
        (lambda: ll.Board(np.broadcast_to(0, (10**6, 10**6))), ll.LimitError, r"2\*\*32"),
        (lambda: ll.Board([[0] * 10**5] * 10**5), ll.LimitError, r"2\*\*32"),
        (lambda: ll.named("glider").to_board((0, 0, 10**30, 1)), ll.LimitError, "smaller box"),
    ],
)
def test_bad_input(action, error, words):
    with pytest.raises(error, match=words):
        action()


def test_threads_take_turns():
    start = ll.Board(soup(200, 200), edges="wrap")
    board = start.copy()
    threads = [threading.Thread(target=lambda: [board.step(3) for _ in range(20)]) for _ in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (board, board.generation) == (stepped(start, 180), 180)


FORK_DURING_A_STEP = """
import os, signal, sys, threading, time
import lifeleap as ll

rule, method = sys.argv[1:]
start = ll.soup(101, 103, seed=1, rule=rule).to_board(edges="wrap")
board = start.copy()
threading.Thread(target=lambda: board.step(10**18, method=method), daemon=True).start()
time.sleep(0.05)
if not os.fork():
    signal.alarm(20)
    board.step(3)
    start.step(board.generation)
    os._exit(board != start)
os._exit(os.wait()[1] != 0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize(
    ("rule", "method"),
    [("B1357/S02468", "auto"), ("B1357/S02468", "plain"), ("R2,C2,S6-11,B6-9", "auto")],
)
def test_a_child_forked_during_a_step_gets_a_whole_generation(rule, method):
    subprocess.run([sys.executable, "-c", FORK_DURING_A_STEP, rule, method], check=True)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a Unix timer")
@pytest.mark.parametrize("method", METHODS)
def test_a_signal_stops_a_step_at_a_whole_generation(method):
    start = ll.Board(soup(101, 103), rule="B1357/S02468", edges="wrap")
    board = start.copy()
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            board.step(10**18, method=method)
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert board == stepped(start, board.generation)


def test_game_of_life_keeps_the_row_objects_and_needs_no_numpy():
    script = f"""
import sys, lifeleap as ll
rows = {GLIDER}
before = list(rows)
assert ll.game_of_life(rows) is None
assert rows == {GLIDER_NEXT} and all(a is b for a, b in zip(rows, before))
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_game_of_life_keeps_bools():
    rows = np.array(GLIDER, bool).tolist()
    ll.game_of_life(rows)
    assert rows == GLIDER_NEXT
    assert {type(cell) for row in rows for cell in row} == {bool}


@pytest.mark.parametrize(
    "rows", [[], [[]], [[], []], np.zeros((0, 0), int), np.zeros((2, 0), bool)]
)
def test_game_of_life_without_cells(rows):
    assert ll.game_of_life(rows) is None


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", ">u2", "i4", "i8", "u8"])
def test_game_of_life_on_a_view(dtype):
    whole = soup(40, 150).astype(dtype)
    expected = whole.copy()
    expected[::-2, 3::2] = life_in_numpy(whole[::-2, 3::2])
    ll.game_of_life(whole[::-2, 3::2])
    assert np.array_equal(whole, expected)


def read_only(cells):
    array = np.array(cells)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("rows", "error", "words"),
    [
        ([[1, 1, 1], [1, 1]], ValueError, "ragged"),
        ([[1, 1, 1], [1, 1, 2]], ValueError, r"\(2, 1\)"),
        ([[1, 1, 1], [1, 1, "1"]], TypeError, r"\(2, 1\)"),
        ([[1, 1, 1], (1, 1, 1)], TypeError, "row 1 is a read-only tuple"),
        ([[1, 1, 1], read_only([1, 1, 1])], ValueError, "row 1 is a read-only"),
        ([[1, 1, 1]] * 3, ValueError, "same object"),
        (np.array([[1, 1, 1], [1, 1, 257]]), ValueError, "257"),
        (read_only(GLIDER), ValueError, "read-only"),
        (ll.Board(GLIDER), TypeError, "step"),
        (LIGHTS, TypeError, "not str"),
    ],
)
def test_game_of_life_leaves_bad_rows_untouched(rows, error, words):
    before = repr(rows)
    with pytest.raises(error, match=words):
        ll.game_of_life(rows)
    assert repr(rows) == before
