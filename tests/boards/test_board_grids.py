"""Patterns on bounded grids, patterns to and from boards, and `check`."""

import random
import re
import subprocess
import sys

import numpy as np
import pytest

import golly
import lifeleap as ll

GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
METHODS = ["auto", "hashlife"]
GRIDS = [
    *("P21,14", "P0,9", "P10,0"),
    *("T21,14", "T70,3", "T1,1", "T2,1", "T0,9", "T10,0", "T21+5,14", "T21,14-3", "T21-30,14"),
    *("K21*,14", "K21,14*", "K20,13"),
    *("K20*+1,13", "K20*-6,13", "K21*+1,14", "K21,14*+1", "K21,13*+1"),
    *("C21,14", "C2,2", "S15", "S16"),
]
RULES = [
    ("B3/S23", "HashLife"),
    ("B2-a3j/S12-k4", "HashLife"),
    ("B24/S35H", "HashLife"),
    ("B0123478/S01234678", "HashLife"),
    ("B013/S23", "QuickLife"),
    ("345/2/4", "Generations"),
]


def soup_on(rule):
    """Cells over all of the rule's grid, and over 12 lines of an infinite side."""
    sides = [int(re.match(r"\d+", side)[0]) or 12 for side in rule.split(":")[1][1:].split(",")]
    columns, rows = (range(-(side // 2), side - side // 2) for side in (sides[0], sides[-1]))
    choose = random.Random(rule).random
    return {(x, y): 1 for x in columns for y in rows if choose() < 0.4} or {(0, 0): 1}


def glider(rule):
    return ll.Pattern.from_cells(GLIDER, rule=rule)


@golly.needs_golly
@pytest.mark.parametrize(("rule", "algorithm"), RULES)
@pytest.mark.parametrize("grid", GRIDS)
def test_agrees_with_golly(grid, rule, algorithm):
    rule = f"{rule}:{grid}"
    text = golly.rle(soup_on(rule), rule)
    expected = golly.cells(text, 11, algorithm=algorithm)
    for method in METHODS:
        end = ll.Pattern(text).advance(11, method=method)
        found = {(x, y): state ^ end.background for x, y, state in end.cells(states=True)}
        assert (golly.at_origin(found) if algorithm == "QuickLife" else found) == expected


@golly.needs_golly
@pytest.mark.parametrize(
    "grid", ["P{0},{0}", "T{0},{0}", "T{0}+7,{0}", "K{0}*+1,{0}", "C{0},{0}", "S{0}"]
)
def test_the_corner_of_a_large_grid_agrees_with_golly(grid):
    side = 20_000
    rule = "B3/S23:" + grid.format(side)
    cells = {(x + side // 2 - 6, y - side // 2 + 6): 1 for x, y in soup_on("B3/S23:T12,12")}
    text = golly.rle(cells, rule)
    assert golly.cells_of(ll.Pattern(text).advance(30)) == golly.cells(text, 30)


@golly.needs_golly
def test_gollys_own_bounded_patterns(monkeypatch):
    monkeypatch.setenv("LIFELEAP_RULE_PATH", str(golly.RULES))
    paths = sorted((golly.PATTERNS / "Life" / "Bounded-Grids").glob("*.rle"))
    assert paths
    for path in paths:
        start = ll.load(path)
        algorithm = "HashLife" if start.rule.states == 2 else "RuleLoader"
        expected = golly.cells(path, 50, algorithm=algorithm)
        assert golly.cells_of(start.advance(50)) == expected, path.name


@pytest.mark.parametrize("edges", ["dead", "wrap", "T70+3,65", "K70,65*", "C70,65"])
@pytest.mark.parametrize("neighbourhood", ["Moore", "vonNeumann"])
def test_rule_tables_agree_on_all_three_steppers(neighbourhood, edges):
    random = np.random.default_rng(0)
    transitions = random.integers(0, 5, (1500, 10 if neighbourhood == "Moore" else 6))
    transitions = transitions[transitions[:, :-1].any(axis=1)]
    rule = ll.Rule.from_source(
        f"@RULE Random\n@TABLE\nn_states:5\nneighborhood:{neighbourhood}\nsymmetries:rotate4\n"
        + "\n".join(",".join(map(str, row)) for row in transitions)
    )
    packed = ll.Board(random.integers(0, 5, (65, 70)), rule=rule, edges=edges)
    start, plain = packed.copy(), packed.copy()
    packed.step(5)
    plain.step(5, method="plain")
    assert start != packed == plain
    ll.check(start.to_pattern(), 5)
    grid = {"dead": "P70,65", "wrap": "T70,65"}.get(edges, edges)
    bounded = start.to_pattern((-35, -32)).with_rule(rule.with_grid(grid))
    for method in METHODS:
        assert bounded.advance(5, method=method).to_board() == plain


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("width", "height"), [(8, 8), (50, 70), (0, 20), (2_000_000_000, 1_999_999_999)]
)
def test_a_glider_circles_a_torus_for_ever(width, height, method):
    rule, distance = f"B3/S23:T{width},{height}", 10**18 + 123_456_789

    def wrap(at, side):
        return (at + side // 2) % side - side // 2 if side else at

    cells = [(wrap(x + distance, width), wrap(y + distance, height)) for x, y in GLIDER]
    end = glider(rule).advance(4 * distance, method=method)
    assert (end, end.generation) == (ll.Pattern.from_cells(cells, rule=rule), 4 * distance)


def test_a_glider_ends_in_the_far_corner_of_a_vast_plane_as_on_a_small_one():
    small = glider("B3/S23:P20,20").advance(100)
    vast = glider("B3/S23:P2000000000,2000000000").advance(10**18)
    assert small.population == 4
    assert vast == small.with_rule(vast.rule).shift(10**9 - 10, 10**9 - 10)


def test_a_pattern_that_fills_a_large_grid_moves_to_the_packed_stepper():
    start = ll.soup(8, 8, seed=1, rule="B2/S:K2100*,2100").shift(1040, 1040)
    board = start.to_board()
    board.step(400)
    assert np.array_equal(start.advance(400).to_board(), board)


def test_a_small_budget_keeps_a_grid_on_the_tree():
    script = f"""
import lifeleap as ll
ll.configure(memory="1MB")
glider = ll.Pattern.from_cells({GLIDER}, rule="B3/S23:T2000,2000")
assert glider.advance(8004) == glider.shift(1, 1)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("rule", ["B3/S23:T70,9", "B03/S23:P9,9", "345/2/4:S9", "B3/S23:T0,9"])
def test_populations(rule):
    start, counts = ll.soup(9, 9, seed=1).shift(-4, -4).with_rule(rule), [7, 0, 300, 7, 1, 8]
    expected = [start.advance(count, method="hashlife").population for count in counts]
    assert start.populations(counts) == expected


def test_cells_must_be_on_the_grid():
    start = glider("B3/S23:P7,0")
    assert start.shift(1, 10**30).shift(-4, 0).bounding_box.x == -3
    for leave in [
        lambda: start.shift(2, 0),
        lambda: start.shift(-4, 0),
        lambda: start.shift(0, 9).rotate(1),
        lambda: start.with_cells({(4, 0): 1}),
        lambda: start.with_rule("B3/S23:P4,4"),
        lambda: glider("B3/S23:S3"),
    ]:
        with pytest.raises(ValueError, match="outside the bounded grid"):
            leave()


def test_patterns_and_boards_convert():
    start = ll.soup(70, 9, seed=1, rule="QuadLife").shift(10**30, -5).with_generation(7)
    box = start.bounding_box
    board = start.to_board()
    assert (board.edges, board.generation, board.rule) == ("dead", 7, start.rule)
    assert np.array_equal(board, start.to_array(box))
    back = board.to_pattern(origin=box[:2])
    assert (back, back.generation) == (start, 7)
    assert ll.Pattern.from_cells([]).to_board().to_array().shape == (0, 0)


def test_a_board_of_a_whole_grid_keeps_its_edges():
    start = glider("B3/S23:K9*,8")
    board = start.to_board()
    board.step(50)
    assert board.to_pattern((-4, -4)) == start.advance(50).with_rule("Life")
    assert start.to_board((0, 0, 3, 3)).edges == "dead"
    assert start.to_board(edges="wrap").edges == "wrap"


def test_a_board_holds_true_states():
    start = ll.Pattern.from_cells([(0, 0)], rule="B0123478/S01234678", background=1)
    board = start.to_board((-1, 0, 3, 1))
    assert str(board) == "#.#"
    assert (board.to_pattern().background, board.to_pattern().population) == (0, 2)


def test_check():
    assert ll.check(ll.named("r-pentomino").shift(10**40, 3), 150) is None
    ll.check(ll.soup(9, 9, seed=1, rule="B03/S23", background=1), 21)
    ll.check(glider("B3/S23:C2000000000,2000000000"), 40)
    with pytest.raises(ll.LimitError, match="fewer generations"):
        ll.check(glider("Life"), 10**18)
    with pytest.raises(ll.LimitError, match=r"2\*\*32"):
        ll.check(glider("Life") | glider("Life").shift(10**6, 10**6), 1)
    with pytest.raises(ValueError, match="negative"):
        ll.check(glider("Life"), -1)
