"""The wires method gives the cells of Hashlife and the plain stepper, on all that it may meet."""

import random

import pytest

import lifeleap as ll
from rule_samples import assert_plain_stepper_agrees

# Von Neumann's states: the first of four headings, and the confluent cell.
ORDINARY, EXCITED, SPECIAL, CONFLUENT = 9, 13, 17, 25
EAST, NORTH, WEST, SOUTH = range(4)
STEPS = [(1, 0), (0, -1), (-1, 0), (0, 1)]
RULES = ["JvN29", "Nobili32", "Hutton32"]


def loop(rng, length, rule="JvN29", density=0.3):
    """A winding wire that carries a tape round for ever, with a few delays on it."""
    headings, height = [], 0
    while len(headings) < length:
        rise = rng.randrange(2, 40) - height
        headings += [EAST] * rng.randrange(3, 100) + [NORTH if rise > 0 else SOUTH] * abs(rise)
        height += rise
    headings += [EAST] * 3 + [SOUTH] * (height + 1)
    headings += [WEST] * headings.count(EAST) + [NORTH]
    cells, (x, y) = {}, (0, 0)
    for place, heading in enumerate(headings):
        cells[x, y] = (EXCITED if rng.random() < density else ORDINARY) + heading
        if heading == WEST and place % 2 and x > 1 and rng.random() < 0.004:
            cells[x, y] = CONFLUENT
        x, y = x + STEPS[heading][0], y + STEPS[heading][1]
    return ll.Pattern(rule=rule).with_cells(cells)


def wander(rng, cells, start, length):
    """Lays a wire at random, over or up to whatever is in its way."""
    (x, y), heading, kind = start, rng.randrange(4), rng.choice([ORDINARY] * 3 + [SPECIAL])
    cells[x, y] = CONFLUENT
    for _ in range(length):
        x, y = x + STEPS[heading][0], y + STEPS[heading][1]
        heading = (heading + rng.choice([0] * 10 + [1, 3])) % 4
        is_joint = (x, y) in cells or rng.random() < 0.04
        cells[x, y] = CONFLUENT if is_joint else kind + heading


def machine(rng, length, rule):
    """A tape whose signals are led off to build, destroy, cross and meet."""
    cells = {(x, y): state for x, y, state in loop(rng, length, rule).cells(states=True)}
    for _ in range(rng.randrange(1, 6)):
        wander(rng, cells, rng.choice(sorted(cells)), rng.randrange(3, 60))
    return ll.Pattern(rule=rule).with_cells(cells)


def later(pattern, generations):
    return pattern.advance(generations, method="hashlife")


@pytest.mark.parametrize("seed", range(9))
def test_machines_against_the_plain_stepper(seed):
    rng = random.Random(seed)
    start, n = machine(rng, 1, RULES[seed % 3]), rng.randrange(60, 140)
    assert_plain_stepper_agrees(start, n, {"wires": start.advance(n, method="wires")})


@pytest.mark.parametrize("seed", range(45))
def test_machines_against_hashlife(seed):
    rng = random.Random(seed)
    start = machine(rng, rng.choice([100, 1500]), RULES[seed % 3]).shift(10**20, -5)
    for n in (rng.randrange(64), rng.randrange(3000)):
        assert start.advance(n, method="wires") == later(start, n)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("density", [0.2, 0.6, 1])
def test_soups_against_hashlife(rule, density):
    start = ll.soup(40, 40, density=density, seed=1, rule=rule)
    for n in (1, 64, 65, 700):
        assert start.advance(n, method="wires") == later(start, n)


def test_a_wire_that_extends_itself_is_joined_up_as_it_grows():
    # Each 10000 on the tape builds one more arrow to the east.
    ring = [((x, 0), EAST) for x in range(4)] + [((4, 0), SOUTH)]
    ring += [((x, 1), WEST) for x in range(4, 0, -1)] + [((0, 1), NORTH)]
    cells = {cell: ORDINARY + heading for cell, heading in ring}
    cells |= {(0, 0): EXCITED + EAST, (4, 0): CONFLUENT, (5, 0): ORDINARY + EAST}
    start = ll.Pattern(rule="JvN29").with_cells(cells)
    end = start.advance(110_000, method="wires")
    (stretch,) = ll.stats().route
    assert end == later(start, 110_000)
    assert end.bounding_box.width > 9000
    # Were each new cell a part for good, there would be a gate for each in every block.
    assert stretch.events < 110_000 // 64 * 9000 // 2 // 10


def test_what_has_come_to_rest_stays_so_for_ever():
    start = loop(random.Random(1), 100, density=0)
    assert start.advance(10**40, method="wires") == start
    assert not ll.Pattern(rule="JvN29").advance(10**40, method="wires")


def test_auto_takes_it_for_a_tape_and_leaves_it_to_leap():
    rng = random.Random(1)
    ll.clear_cache()
    loop(rng, 5000).advance(10**6)
    assert sum(leg.generations for leg in ll.stats().route if leg.method == "wires") > 900_000

    ll.clear_cache()
    loop(rng, 5000, density=0.001).advance(10**5)
    assert "wires" not in [leg.method for leg in ll.stats().route]

    start = loop(rng, 400, density=0.5)
    assert start.advance(start.classify().period * 10**30) == start


def test_a_series_puts_it_down_at_any_generation():
    start, counts = machine(random.Random(5), 3000, "Nobili32"), range(0, 60_000, 997)
    start |= loop(random.Random(6), 3000, "Nobili32").shift(0, 300)
    ll.clear_cache()
    series = start.populations(counts)
    assert "wires" in [leg.method for leg in ll.stats().route]
    assert series[-1] == start.advance(counts[-1], method="wires").population


def test_a_budget_that_is_too_small_is_an_error_and_auto_goes_on(run_python, tmp_path):
    loop(random.Random(3), 60_000, density=0.0005).save(tmp_path / "loop.mc")
    code = """
        import sys
        start = ll.load(sys.argv[1])
        expected = start.advance(9000, method="wires")
        ll.configure(memory="6MB")
        try:
            start.advance(9000, method="wires")
        except ll.OutOfMemoryError:
            print(start.advance(9000) == expected)
    """
    assert run_python(code, tmp_path / "loop.mc").split() == ["True"]


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (lambda: ll.named("glider"), "only JvN29"),
        (lambda: ll.Pattern(rule="JvN29").with_cells({(0, 0): 9, (2**70, 0): 9}), "cells wide"),
    ],
)
def test_what_it_cannot_run_is_named(start, cause):
    with pytest.raises(ll.LimitError, match=cause):
        start().advance(1, method="wires")
