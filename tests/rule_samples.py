"""One rule of every family, and seeded patterns to run under them."""

import random

import numpy as np

import lifeleap as ll

FAMILIES = [
    "B3/S23",
    "B36/S23",
    "B2/S34H",
    "B13/S012V",
    "B2-a/S12",
    "W110",
    "B03/S23",
    "B0123478/S01234678",
    "345/2/4",
    "QuadLife",
    "LifeHistory",
    "B36/S23Super",
    "Nobili32",
]


def random_rule(rng):
    """Any B/S rule, with B0 and B1 less often than the rest."""
    birth = [count for count in range(9) if rng.random() < (0.15 if count < 2 else 0.4)]
    survival = [count for count in range(9) if rng.random() < 0.4]
    return f"B{''.join(map(str, birth))}/S{''.join(map(str, survival))}"


def cases(count):
    """Yields a soup, at any offset, and a number of generations."""
    for seed in range(count):
        rng = random.Random(seed)
        rule = FAMILIES[seed // 2 % len(FAMILIES)] if seed % 2 else random_rule(rng)
        width, height = rng.randrange(1, 70), rng.randrange(1, 70)
        soup = ll.soup(width, height, density=rng.random(), seed=seed, rule=rule)
        reach = rng.choice([50, 2**33, 10**30])
        yield soup.shift(*(rng.randrange(-reach, reach) for _ in "xy")), rng.randrange(70)


def methods(pattern):
    """The methods that can advance `pattern`."""
    rule = pattern.rule
    births_from_nothing = ll.Pattern(rule=rule).advance(1).background == 1
    has_streams = rule.states == 2 and not pattern.background and not births_from_nothing
    return ["auto", "hashlife", "tiles", *["streamlife"] * has_streams]


def assert_plain_stepper_agrees(start, generations, results):
    """Steps `start` on a torus that is too wide for anything to come round."""
    x, y, width, height = start.bounding_box or (0, 0, 0, 0)
    margin = generations + 2
    box = (x - margin, y - margin, width + 2 * margin, height + 2 * margin)
    board = start.to_board(box, edges="wrap")
    board.step(generations, method="plain")
    expected = board.to_array()
    for name, result in results.items():
        context = f"{name}, {start.rule}, {generations} generations"
        np.testing.assert_array_equal(result.to_array(box), expected, context)
        assert result.population == np.count_nonzero(expected != expected[0, 0]), context
