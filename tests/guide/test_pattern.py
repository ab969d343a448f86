"""Queries, edits and set algebra, against plain Python sets."""

import itertools
import random

import numpy as np
import pytest

import lifeleap as ll

GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
FAR = [0, -7, 2**31 - 5, -(2**63) - 3, 2**64 - 9, 10**40]
RULES = {"B3/S23": 2, "QuadLife": 5, "345/2/40": 40}


def random_cells(rng, states):
    """A few clumps, some of them astronomically far apart."""
    cells = {}
    for _ in range(rng.randrange(4)):
        left, top = (rng.choice(FAR[: rng.choice([2, 6])]) for _ in range(2))
        size = rng.choice([3, 20, 90])
        for _ in range(rng.randrange(60)):
            cells[left + rng.randrange(size), top + rng.randrange(size)] = rng.randrange(1, states)
    return cells


def build(rng, cells, rule):
    """The pattern of `cells`, on a tree with a random alignment."""
    dx, dy = rng.randrange(-99, 99), rng.randrange(-99, 99)
    moved = [(x - dx, y - dy, state) for (x, y), state in cells.items()]
    return ll.Pattern.from_cells(moved, rule=rule).shift(dx, dy)


def read(pattern):
    listed = list(pattern.cells(states=True))
    cells = {(x, y): state for x, y, state in listed}
    assert len(cells) == len(listed) == pattern.population
    return cells


def cases(count=40):
    for seed, (rule, states) in itertools.product(range(count), RULES.items()):
        rng = random.Random(seed)
        cells = random_cells(rng, states)
        yield rng, rule, cells, build(rng, cells, rule)


def test_queries_match_the_cells():
    for _, _, cells, pattern in cases():
        assert read(pattern) == cells
        assert bool(pattern) == bool(cells)
        states = list(cells.values())
        assert pattern.state_counts() == {state: states.count(state) for state in states}
        for x, y in list(cells)[:5]:
            assert (pattern[x, y], pattern[x + 1, y]) == (cells[x, y], cells.get((x + 1, y), 0))
        if cells:
            xs, ys = zip(*cells, strict=True)
            box = (min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)
            assert pattern.bounding_box == ll.Box(*box)
        else:
            assert pattern.bounding_box is None


def test_crops_and_arrays_match_the_cells():
    for rng, rule, cells, pattern in cases():
        x, y = rng.choice([*cells, (0, 0)])
        left, top = x - rng.randrange(40), y - rng.randrange(40)
        for width, height in [(rng.randrange(70), rng.randrange(70)), (10**41, 33)]:
            box = (left, top, width, height)
            inside = {
                (x, y): state
                for (x, y), state in cells.items()
                if left <= x < left + width and top <= y < top + height
            }
            assert read(pattern.crop(box)) == inside
            assert set(pattern.cells(box)) == set(inside)
            if width < 100:
                expected = np.zeros((height, width), np.uint8)
                for (x, y), state in inside.items():
                    expected[y - top, x - left] = state
                np.testing.assert_array_equal(pattern.to_array(box), expected, strict=True)
                assert read(ll.Pattern.from_array(expected, rule=rule, origin=box[:2])) == inside


@pytest.mark.parametrize(
    ("transform", "move"),
    [
        (lambda p: p.rotate(1), lambda x, y: (-y, x)),
        (lambda p: p.rotate(2), lambda x, y: (-x, -y)),
        (lambda p: p.rotate(-1 + 4 * 10**30), lambda x, y: (y, -x)),
        (lambda p: p.flip("x"), lambda x, y: (-x, y)),
        (lambda p: p.flip("y"), lambda x, y: (x, -y)),
        (lambda p: p.shift(10**50, -3), lambda x, y: (x + 10**50, y - 3)),
    ],
)
def test_transforms_move_each_cell(transform, move):
    for _, _, cells, pattern in cases(10):
        moved = transform(pattern.with_generation(5))
        assert read(moved) == {move(*cell): state for cell, state in cells.items()}
        assert moved.generation == 5


def test_set_algebra_and_edits_match_dicts():
    for rng, rule, left, p in cases():
        right = random_cells(rng, RULES[rule]) | dict.fromkeys(list(left)[::3], 1)
        q = build(rng, right, rule)
        only_left = {cell: left[cell] for cell in left.keys() - right.keys()}
        only_right = {cell: right[cell] for cell in right.keys() - left.keys()}
        assert read(p | q) == left | right
        assert read(p & q) == {cell: left[cell] for cell in left.keys() & right.keys()}
        assert read(p - q) == only_left
        assert read(p ^ q) == only_left | only_right
        edits = right | dict.fromkeys(list(left)[::2], 0)
        assert read(p.with_cells(edits)) == {c: s for c, s in (left | edits).items() if s}


def test_equality_and_hash_ignore_alignment_and_generation():
    for rng, rule, cells, pattern in cases():
        same = build(rng, cells, rule).with_generation(9)
        assert same == pattern
        assert hash(same) == hash(pattern)
        x, y = rng.choice([*cells, (0, 0)])
        changed = pattern.with_cells({(x, y): int(not pattern[x, y])})
        assert changed != pattern
        assert hash(changed) != hash(pattern)


def test_patterns_of_other_rules_or_backgrounds_differ_and_do_not_combine():
    glider = ll.Pattern.from_cells(GLIDER)
    holes = ll.Pattern.from_cells(GLIDER, background=1)
    assert glider not in (glider.with_rule("HighLife"), holes, GLIDER)
    assert glider.with_rule("QuadLife").with_rule("Life") == glider
    assert (holes[1, 0], holes[0, 0], holes.state_counts()) == (0, 1, {0: 5})
    with pytest.raises(ValueError, match="different rules, B3/S23 and B36/S23"):
        glider | glider.with_rule("HighLife")
    with pytest.raises(ValueError, match="different backgrounds"):
        glider & holes


def test_cost_follows_nodes_not_cells():
    square = ll.Pattern.from_cells([(0, 0)])
    for power in range(100):
        square |= square.shift(2**power, 0)
        square |= square.shift(0, 2**power)
    assert square.population == 4**100
    assert (square - square.shift(1, 3)).population == 4 * 2**100 - 3
    assert square.crop((5, 7, 10**20, 3**30)).population == 10**20 * 3**30
    assert square.rotate(1).bounding_box == (1 - 2**100, 0, 2**100, 2**100)
    assert len(set(itertools.islice(square.cells(), 10_000))) == 10_000


def test_numpy_integers_and_any_integer_array_are_accepted():
    glider = ll.Pattern.from_cells(np.array(GLIDER, np.int16))
    assert glider.advance(np.uint64(4)) == glider.shift(np.int8(1), 1)
    array = glider.to_array()
    for form in (array.tolist(), array.astype(bool), np.asfortranarray(array.astype(">i8"))):
        assert ll.Pattern.from_array(form) == glider
    assert ll.Pattern.from_array([]).to_array().shape == (0, 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda p: p.advance(1e30), TypeError, r"10\*\*30"),
        (lambda p: p.shift(np.float32(1), 0), TypeError, r"10\*\*30"),
        (lambda p: p[0.5, 0], TypeError, r"10\*\*30"),
        (lambda p: p[1], TypeError, r"\(x, y\)"),
        (lambda p: p[1, 2, 3], ValueError, r"\(x, y\)"),
        (lambda p: list(p), TypeError, "not iterable"),
        (lambda p: p.advance(-1), ValueError, "negative"),
        (lambda p: p.advance(1, method="quick"), ValueError, "streamlife"),
        (lambda p: p.advance(2**16000), ll.LimitError, r"2\^16000"),
        (lambda p: p.populations(range(10**30)), ll.LimitError, "at most"),
        (lambda p: p.populations(5), TypeError, "iterable"),
        (lambda p: p | p.shift(2**20000, 0), ll.LimitError, r"2\^16384"),
        (lambda p: p.crop((0, 0, -1, 1)), ValueError, "width"),
        (lambda p: p.to_array((0, 0, 10**6, 10**6)), ll.LimitError, "crop"),
        (lambda p: p.flip("z"), ValueError, '"x" or "y"'),
        (lambda p: p.with_cells({(3, 4): 2}), ValueError, r"\(3, 4\) has state 2"),
        (lambda p: p.with_cells([(0, 0)]), TypeError, "state"),
        (lambda p: p.from_cells([(0,)]), ValueError, r"\(x, y, state\)"),
        (lambda p: p.from_cells([], background=2), ValueError, "background"),
        (lambda p: p.from_cells([(0, 0, 3)], rule="QuadLife").with_rule("Life"), ValueError, "3"),
        (lambda p: p.from_array([[0, 1], [0, 2]]), ValueError, r"\(1, 1\) has state 2"),
        (lambda p: p.from_array([[0, 256]]), ValueError, r"\(1, 0\) is 256"),
        (lambda p: p.from_array([[0], [0, 1]]), ValueError, "same length"),
        (lambda p: p.from_array([[0.5]]), TypeError, "float64"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call(ll.Pattern.from_cells(GLIDER))
