"""History, Super, von Neumann's rules, Larger than Life and hexagonal letters."""

import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import lifeleap as ll

CASES = json.loads((Path(__file__).parents[1] / "data/rule-cases.json").read_text())
BUGS = "R5,C0,M1,S34..58,B34..45,NM"
SAMPLES = [
    *["LifeHistory", "B2-a/S12History", "LifeSuper", "B2/S34HSuper", "B2o/S2m34H"],
    *["JvN29", "Nobili32", "Hutton32", BUGS, "R3,C4,M1,S6..12,B6..9,NN", "R2,C2,S5,7-9,B7-8,NC"],
    *["R2,C0,M1,S7..10,B7..8,NM:T40,37", "LifeInvestigator", "B2/S34HInvestigator:K64*,64"],
]


def at_origin(pattern):
    x, y, _, _ = pattern.bounding_box
    return {(cell_x - x, cell_y - y, state) for cell_x, cell_y, state in pattern.cells(states=True)}


@pytest.mark.parametrize("case", CASES[:-3], ids=lambda case: case["name"])
def test_known_answers(case):
    end = ll.Pattern(case["text"]).advance(case["generations"])
    assert end.population == case["population"]
    assert at_origin(end) == at_origin(ll.Pattern(case["result"], rule=end.rule.name))


@pytest.mark.parametrize("rule", SAMPLES)
def test_a_family_agrees_with_the_plain_stepper(rule):
    for seed in range(3):
        start = ll.soup(30, 25, seed=seed, rule=rule)
        ll.check(start, 9 + seed)
        assert start.advance(40, method="tiles") == start.advance(13).advance(27)
        counts = [30, *range(20), 7]
        assert list(start.populations(counts)) == [start.advance(n).population for n in counts]


@pytest.mark.parametrize("rule", SAMPLES)
def test_a_family_is_stored_and_drawn(rule, tmp_path):
    pattern = ll.soup(30, 25, seed=1, rule=rule).advance(2)
    assert pickle.loads(pickle.dumps(pattern)) == pattern
    for name in ["soup.rle", "soup.mc"]:
        pattern.save(tmp_path / name)
        assert "@RULE" not in (tmp_path / name).read_text()
        assert ll.load(tmp_path / name) == pattern
    assert len(pattern.to_image().getcolors(10**6)) > 1
    board = pattern.to_board()
    board.step(2)
    assert pickle.loads(pickle.dumps(board)) == board


@pytest.mark.parametrize("rule", ["LifeHistory", "B36/S23Super", "B2o/S2m34HSuper"])
def test_without_walls_the_live_cells_follow_the_base_rule(rule):
    cells = ll.soup(60, 60, density=0.8, seed=2, rule=rule).to_array()
    start = ll.Pattern.from_array(np.where(cells == 6, 0, cells), rule=rule).shift(10**30, -7)
    live = start.to_base_rule()
    assert live.rule == start.rule.base
    assert set(live.cells()) == {(x, y) for x, y, state in start.cells(states=True) if state % 2}
    end = start.advance(700).to_base_rule()
    assert (end, end.generation) == (live.advance(700), 700)


def test_a_pattern_goes_to_history_and_super_and_back():
    glider = ll.named("glider").with_rule("Life:T20,20")
    assert glider.rule.base is None
    assert glider.to_base_rule() == glider
    for marked, name in [(glider.to_history(), "LifeHistory"), (glider.to_super(), "LifeSuper")]:
        assert (str(marked.rule), marked.name) == (f"{name}:T20,20", glider.name)
        assert marked.advance(80).state_counts()[2] > 50
        assert marked.advance(80).to_base_rule() == glider
    every = ll.Pattern.from_array([range(1, 26)], rule="LifeSuper").to_history()
    assert every.to_array()[0].tolist() == [1, 2, 3, 4, 5, 6, 3, 4, 1, 2, 1, 2, *[1, 0] * 6, 1]
    assert every.to_super().to_history() == every
    for rule in ["Star Wars", "B03/S23", BUGS]:
        with pytest.raises(ll.RuleError, match="two states and range 1"):
            ll.Pattern(rule=rule).to_history()


def test_what_investigators_fixed_cells_do_to_their_neighbours():
    def after(state, cell, others):
        """The next state of `cell`, beside one fixed cell and so many live ones."""
        cells = [(0, 0, cell), (0, -1, state), *[(x, 1, 1) for x in (-1, 0, 1)][:others]]
        return ll.Pattern.from_cells(cells, rule="LifeInvestigator").advance(1)[0, 0]

    def states(cell, others, outcome):
        return {state for state in range(2, 21) if after(state, cell, others) == outcome}

    forces_birth, kills = {8, 9, 12, 13, 14}, {2, 3, 6, 7, 14, 16}
    assert states(0, 0, 1) == forces_birth
    assert states(1, 2, 0) == kills
    assert states(0, 2, 1) == forces_birth | {2, 4, 6, 10, 15, 16, 17, 19}
    assert states(1, 1, 1) == {4, 8, 10, 12, 15, 18, 20}
    rows = ll.Pattern.from_array([[4, 4, 4], [0] * 3, [0] * 3, [4, 15, 4]], rule="LifeInvestigator")
    assert (rows.advance(1)[1, -1], rows.advance(1)[1, 4]) == (1, 0)
    fixed = ll.Pattern.from_array([range(2, 21)], rule="LifeInvestigator").advance(1)
    swapped = {6: 7, 7: 6, 10: 11, 11: 10, 12: 13, 13: 12, 19: 20, 20: 19}
    assert [fixed[x, 0] for x in range(19)] == [swapped.get(state, state) for state in range(2, 21)]


def test_hexagonal_letters_are_ortho_meta_and_para():
    ring = [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)]
    shapes = {"2o": "01", "2m": "02", "2p": "03", "3o": "012", "3m": "013", "3p": "024"}
    shapes |= {"4o": "2345", "4m": "1345", "4p": "1245"}
    for born in shapes:
        for name, places in shapes.items():
            for turn, way in [(turn, way) for turn in range(6) for way in [1, -1]]:
                cells = [ring[(turn + way * int(place)) % 6] for place in places]
                pattern = ll.Pattern.from_cells(cells, rule=f"B{born}/SH")
                assert pattern.advance(1)[0, 0] == (name == born)


def in_numpy(cells, size, states, survival, birth, shape, mode):
    """One generation of Larger than Life, from its definition."""
    inside = {
        "M": lambda x, y: True,
        "N": lambda x, y: abs(x) + abs(y) <= size,
        "C": lambda x, y: x * x + y * y < (size + 0.5) ** 2,
    }[shape]
    padded, (height, width) = np.pad(cells == 1, size, mode), cells.shape
    count = np.zeros(cells.shape, int)
    for y in range(-size, size + 1):
        for x in range(-size, size + 1):
            if (x or y) and inside(x, y):
                count += padded[size + y :][:height, size + x :][:, :width]
    lives = np.where(cells == 0, np.isin(count, birth), (cells == 1) & np.isin(count, survival))
    return np.where(lives, 1, np.where(cells, (cells.astype(int) + 1) % states, 0))


@pytest.mark.parametrize("seed", range(18))
def test_larger_than_life_follows_its_definition(seed):
    draw = random.Random(seed)
    size, states, shape = draw.choice([2, 4, 8, 13]), draw.choice([2, 2, 5]), "MNC"[seed % 3]
    survival, birth = (draw.sample(range(1, 2 * size * size), size * size) for _ in "sb")
    rule = (
        f"R{size},C{states},S{','.join(map(str, survival))},B{','.join(map(str, birth))},N{shape}"
    )
    width, height = draw.choice([64, 65, 129, 200]), draw.choice([30, 67])
    cells = np.zeros((height, width), np.uint8)
    cells[-20:, -20:] = np.random.default_rng(seed).integers(0, states, (20, 20))
    grid, mode = draw.choice([("T", "wrap"), ("P", "constant")])
    board = ll.Board(cells, rule=f"{rule}:{grid}{width},{height}")
    corner = (-(width // 2), -(height // 2))
    pattern = board.to_pattern(corner).with_rule(f"{rule}:{grid}{width},{height}")
    for _ in range(7):
        cells = in_numpy(cells, size, states, survival, birth, shape, mode)
    board.step(7)
    np.testing.assert_array_equal(board.to_array(), cells)
    np.testing.assert_array_equal(pattern.advance(7).to_array((*corner, width, height)), cells)


def test_a_field_large_enough_for_threads_agrees_with_numpy():
    cells = np.random.default_rng(1).integers(0, 2, (700, 900), np.uint8)
    board = ll.Board(cells, rule=BUGS, edges="wrap")
    board.step()
    expected = in_numpy(cells, 5, 2, range(33, 58), range(34, 46), "M", "wrap")
    np.testing.assert_array_equal(board.to_array(), expected)


@pytest.mark.parametrize("grid", ["", ":T70,20", ":P70,20"])
@pytest.mark.parametrize(
    "rule", ["R2,C2,S3-9,B0,7-11", "R2,C2,S5-9,24,B0-3,9", "R3,C2,S9-24,B7-9,NN"]
)
def test_larger_than_life_follows_the_background(rule, grid):
    for background in [0, 1]:
        cells = ll.soup(18, 15, seed=background).to_array()
        start = ll.Pattern.from_array(
            cells, origin=(-9, -7), rule=rule + grid, background=background
        )
        for generations in [1, 2, 7]:
            ll.check(start, generations)


@pytest.fixture(scope="module")
def bug():
    """A spaceship from a soup, and its motion."""
    for seed in range(1000):
        ship = ll.soup(12, 12, seed=seed, rule=BUGS).advance(200)
        if 0 < ship.population < 100 and ship.advance(100).bounding_box[0] > 30:
            for period in range(1, 30):
                later = ship.advance(period)
                if at_origin(later) == at_origin(ship):
                    moves = zip(later.bounding_box, ship.bounding_box, strict=True)
                    return ship, period, [after - before for after, before in moves][:2]
    raise AssertionError("no soup gave a bug")


@pytest.mark.parametrize("gap", [10**6, 2**44 - 40, 2**63, 10**40])
def test_bugs_far_apart_cost_nothing_between_them(bug, gap):
    def fleet(ship):
        return ship | ship.shift(gap, 3) | ship.shift(-5, -gap)

    assert fleet(bug[0]).advance(300) == fleet(bug[0].advance(300))


def test_a_repeating_pattern_is_jumped_to_the_end(bug):
    ship, period, (dx, dy) = bug
    fleet, laps = ship | ship.shift(10**30, 0), 10**25
    assert fleet.advance(period * laps + 1) == fleet.advance(1).shift(dx * laps, dy * laps)
    on_torus = ship.shift(*(-at for at in ship.bounding_box[:2])).with_rule(f"{BUGS}:T50,50")
    assert on_torus.advance(50 * period * laps) == on_torus


def test_what_larger_than_life_cannot_do_is_explained():
    soup = ll.soup(20, 20, seed=1, rule=BUGS)
    for method in ["hashlife", "streamlife"]:
        with pytest.raises(ValueError, match="range 1"):
            soup.advance(5, method=method)
    with pytest.raises(ll.RuleError, match="unshifted torus"):
        soup.rule.with_grid("K30*,20")
    with pytest.raises(ll.RuleError, match="unshifted torus"):
        ll.Board(np.zeros((20, 20), int), rule=BUGS, edges="S20")


@pytest.mark.parametrize("states", [[1, 3, 5], [7], [9], [13], [25], [15, 17], [13, 4]])
def test_a_super_pattern_in_few_states_agrees_with_the_plain_stepper(states):
    """These take short cuts in the kernel."""
    cells = np.random.default_rng(1).choice([0] * len(states) + states, (40, 40))
    start = ll.Pattern.from_array(cells, rule="LifeSuper")
    ll.check(start, 21)
    assert start.advance(21, method="tiles") == start.advance(21, method="hashlife")
