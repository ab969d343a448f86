"""Larger than Life's neighbourhoods: named, custom, weighted and triangular."""

import numpy as np
import pytest

import lifeleap as ll


def in_numpy(cells, weights, birth, survival, state_weights, tiling, mode, outside=0):
    """One generation, from the definition."""
    reach, (height, width) = len(weights) // 2, cells.shape
    edges = {"constant_values": outside} if mode == "constant" else {}
    padded = np.array(state_weights)[np.pad(cells, reach, mode, **edges)]
    count, flipped = (
        sum(weight * padded[y:][:height, x:][:, :width] for (y, x), weight in np.ndenumerate(rows))
        for rows in (weights, weights[::-1])
    )
    if tiling == "triangular":
        count = np.where(np.indices(cells.shape).sum(0) % 2, flipped, count)
    lives = np.where(cells == 0, np.isin(count, birth), (cells == 1) & np.isin(count, survival))
    return np.where(lives, 1, np.where(cells, (cells.astype(int) + 1) % len(state_weights), 0))


def random_weights(rng, kind):
    """Each kind takes another sheet of sums, or another width of lane."""
    reach = rng.choice([1, 2, 3, 6])
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    return [
        rng.integers(0, 2, y.shape),
        rng.integers(-7, 8, y.shape),
        rng.integers(-127, 128, y.shape),
        np.where((x + y) % 2, 3, 0) + (x > y),
        (x * x + y * y <= reach * reach) * 5 - 2 * (abs(x) + y <= 1),
        (reach + 1 - abs(y)) * rng.integers(1, 9, len(y)),
    ][kind]


@pytest.mark.parametrize("seed", range(72))
def test_weights_follow_their_definition(seed):
    rng = np.random.default_rng(seed)
    weights, tiling = random_weights(rng, seed % 6), ["square", "triangular"][seed // 6 % 2]
    states = [2, 2, 3, 20, 2, 5][seed // 12]
    state_weights = rng.integers(0, 16, states) if seed >= 36 else np.arange(states) == 1
    state_weights = state_weights.astype(int).tolist()
    most = weights.clip(0).sum() * max(state_weights)
    runs = [range(at, at + most // 40 + 1) for at in rng.integers(0, most + 1, 40)]
    birth, survival = ({count for run in half for count in run} for half in (runs[:20], runs[20:]))
    if states > 2:
        birth.discard(weights.sum() * state_weights[0])
    options = {"states": states, "state_weights": state_weights, "tiling": tiling}
    rule = ll.Rule.from_weights(weights, birth=birth, survival=survival, **options)
    assert ll.Rule(str(rule)) == rule

    width, height = int(rng.choice([64, 65, 131])), int(rng.choice([30, 67]))
    cells = np.zeros((height, width), np.uint8)
    cells[-20:, -25:] = rng.integers(0, states, (20, 25)) * rng.integers(0, 2, (20, 25))
    cells[-20::3, -25::2] = 1
    grid, mode = [("T", "wrap"), ("P", "constant")][rng.integers(2)]
    rule = rule.with_grid(f"{grid}{width},{height}")
    box = (-(width // 2), -(height // 2), width, height)
    board, pattern = (
        ll.Board(cells, rule=rule),
        ll.Pattern.from_array(cells, rule=rule, origin=box[:2]),
    )
    definition = (weights, list(birth), list(survival), state_weights, tiling, mode)
    on_board = cells
    for generation in range(5):
        on_board = in_numpy(on_board, *definition)
        cells = in_numpy(cells, *definition, outside=pattern.advance(generation).background)
    board.step(5)
    np.testing.assert_array_equal(board.to_array(), on_board)
    np.testing.assert_array_equal(pattern.advance(5).to_array(box), cells)
    ll.check(pattern, 3)
    ll.check(pattern.with_rule(rule.with_grid(None)).shift(seed // 2, 0), 3)


@pytest.mark.parametrize("letter", "MNC2BD+X*#HA3LG")
@pytest.mark.parametrize("size", [3, 9])
def test_each_named_shape_agrees_with_the_plain_stepper(letter, size):
    lone = ll.Pattern("o!", rule=f"R{size},C2,S,B1-{size},N{letter}").advance(1)
    most = (size + 1) ** 4 if letter == "G" else lone.population
    for states, birth in [(2, most // 4), (4, most // 4), (2, f"0,{most // 4}")]:
        rule = f"R{size},C{states},S{most // 5}-{most // 2},B{birth}-{most // 3 + 1},N{letter}"
        start = ll.soup(24, 21, density=0.35, seed=size, rule=rule).shift(states // 2, 0)
        assert start.advance(2)
        ll.check(start, 2)


def test_triangles_point_as_their_places_say():
    rule = "R1,C2,S,B1,NL"
    up = [[1, 1, 1, 1, 1], [1, 1, 0, 1, 1], [0, 1, 1, 1, 0]]
    for x, y in [(0, 0), (1, 0), (-3, 8), (10**30, 10**20 + 2), (10**30, -1)]:
        born = ll.Pattern.from_cells([(x, y)], rule=rule).advance(1)
        assert born.to_array().tolist() == (up if (x + y) % 2 == 0 else up[::-1])


def test_a_ship_on_triangles_is_jumped_ahead_but_not_classified():
    weights = [[0, 1, 0], [2, 0, 0], [0, 0, 0]]
    rule = ll.Rule.from_weights(weights, birth=[2], survival=[], tiling="triangular")
    start = ll.Pattern("o!", rule=rule)
    assert list(start.advance(10**20 + 1).cells()) == [(10**20 + 1, 0)]
    for question in [start.classify, start.analyse, start.replication]:
        with pytest.raises(ValueError, match="is triangular"):
            question()


@pytest.mark.parametrize(
    ("canonical", "others"),
    [
        ("R2,C2,S2-3,B3,N+", ["r2,c0,m1,s3..4,b3..3,n+", "R2,C2,S2-3,B3,N@213c84"]),
        ("R2,C2,S2,B3,NX", ["R2,C2,S5,B3,NW1000101010003000101010001"]),
        ("R2,C0,M1,S3..3,B3..3,NN", ["R2,C2,S2,B3,N2"]),
        ("R2,C0,M1,S7..10,B7..8,NM", ["r2b7t8s7t10", "R2,C2,S6-9,B7-8,N@FFFFFF"]),
        ("R2,C3,M1,S7..10,B7..8,NM", ["g3r2b7t8s7t10"]),
        ("R2,C2,S2,B3,N@f1c32aH", ["R2,C0,M1,S3..3,B3..3,N@F1C32Ah"]),
        ("R1,C4,S3,B5,NW1111f1111,a121L", ["R1,C4,M1,S3..3,B5..5,NW010101018701010101,A121L"]),
        ("B3/S23", ["R1,C2,S4,6,B6,NW222202222", "R1,C2,S5-6,B5,NW111101111,10"]),
        ("B2/S34H", ["R1,C2,S3-4,B2,NH"]),
    ],
)
def test_every_spelling_gives_one_rule(canonical, others):
    assert {str(ll.Rule(text)) for text in [canonical, *others]} == {canonical}


def test_a_rule_from_weights():
    life = ll.Rule.from_weights(np.ones((3, 3), bool), birth=[3], survival={3, 4})
    assert life == ll.Rule("Life")
    rule = ll.Rule.from_weights([[1, 2, 0, -3, 9]], birth=range(3, 10**12), survival=np.array([2]))
    assert str(rule) == f"R2,C2,S2,B3-12,NW{'00' * 10}0102008309{'00' * 10}"
    facts = (rule.family, rule.neighbourhood, rule.range, rule.is_isotropic)
    assert facts == ("larger-than-life", "weighted", 2, False)
    assert (ll.Rule("R3,C2,S1,B2,NL").range, ll.Rule("R3,C2,S1,B2,N*").is_isotropic) == (6, True)


def test_a_very_long_spelling_is_saved(tmp_path):
    weights = np.random.default_rng(1).integers(-100, 100, (121, 121))
    pattern = ll.Pattern("3o!", rule=ll.Rule.from_weights(weights, birth=[9], survival=[2]))
    for extension in ["rle", "mc", "lif", "cells"]:
        pattern.save(tmp_path / f"p.{extension}")
        assert ll.load(tmp_path / f"p.{extension}") == pattern
    assert pattern.advance(1)


@pytest.mark.parametrize(
    ("weights", "options", "error", "explanation"),
    [
        ([[1, 1], [1, 1]], {}, ValueError, "odd"),
        ([], {}, ValueError, "odd"),
        ([[1], [1, 1, 1], [1]], {}, ValueError, "same length"),
        ([[128]], {}, ValueError, "-127 to 127"),
        ([[0.5]], {}, TypeError, "integers"),
        ([1, 0, 1], {}, TypeError, "each row"),
        ([[1] * 1003], {}, ValueError, "at most 1001"),
        ([[1]], {"birth": [-1]}, ValueError, "below 0"),
        ([[1]], {"birth": 3}, TypeError, "iterable of counts"),
        ([[1]], {"birth": [0], "states": 3}, ValueError, "birth on 0"),
        ([[1]], {"states": 1}, ValueError, "from 2 to 256"),
        ([[1]], {"state_weights": [0, 16]}, ValueError, "0 to 15"),
        ([[1]], {"state_weights": [0, 1, 1]}, ValueError, "each of the 2 states"),
        ([[1]], {"tiling": "round"}, ValueError, "tiling must be"),
    ],
)
def test_bad_weights_are_explained(weights, options, error, explanation):
    with pytest.raises(error, match=explanation):
        ll.Rule.from_weights(weights, **{"birth": [1], "survival": [], **options})
