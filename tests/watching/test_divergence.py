"""`Pattern.divergence`, against the two runs side by side."""

import pickle
import random

import pytest

import lifeleap as ll

BLOCK, BLINKER, GLIDER = ll.Pattern("2o$2o!"), ll.Pattern("3o!"), ll.named("glider")


def plain_divergence(one, other, alone, last):
    """The first generation at which the runs do not differ by just what `alone` does by itself."""
    runs = (pattern.frames(range(last + 1)) for pattern in (one, other, alone))
    for count, (a, b, expected) in enumerate(zip(*runs, strict=True)):
        if (
            off := a.to_base_rule() ^ b.to_base_rule() ^ expected
            if a.rule.base
            else a ^ b ^ expected
        ):
            return count, off.bounding_box
    return None


@pytest.mark.parametrize("method", ["auto", "hashlife", "tiles", "ships"])
@pytest.mark.parametrize("seed", range(6))
def test_a_glider_less_on_a_tape(method, seed):
    rng = random.Random(seed)
    tape = [GLIDER.advance(rng.randrange(4)).shift(-25 * n, -25 * n) for n in range(2, 9)]
    machine = ll.soup(12, 12, seed=seed).with_generation(5)
    for glider in tape:
        machine |= glider
    missing = rng.choice(tape)
    expected = plain_divergence(machine, machine - missing, missing, 1200)
    for every in None, 1:
        found = machine.divergence(machine - missing, 1200, every=every, method=method)
        assert (found and (found.generation - machine.generation, found.box)) == expected
    if found:
        count = expected[0]
        assert (found.first, found.second) == (
            machine.advance(count),
            (machine - missing).advance(count),
        )
        assert machine.divergence(machine - missing, count - 1) is None
        assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize(
    "extra",
    [
        BLOCK.shift(40, 40),
        BLINKER.shift(40, 40),
        ll.Pattern("2bo4bo$2ob4ob2o$2bo4bo!").shift(40, 40),
        BLOCK.shift(40, 40) | GLIDER.flip("x").shift(-30, 0) | BLINKER.shift(0, 50),
    ],
    ids=["block", "blinker", "pentadecathlon", "parts that move differently"],
)
def test_what_stands_matters_when_it_is_hit(extra):
    expected = plain_divergence(GLIDER, GLIDER | extra, extra, 400)
    assert expected[0] > 128
    assert GLIDER.divergence(GLIDER | extra, 400)[:2] == expected
    assert (GLIDER | extra).divergence(GLIDER, 400)[:2] == expected


@pytest.mark.parametrize("distance", range(6, 40, 3))
def test_a_collision_may_come_while_the_period_is_learnt(distance):
    block = BLOCK.shift(distance, distance)
    assert block.divergence(block | GLIDER, 400)[:2] == plain_divergence(
        block, block | GLIDER, GLIDER, 400
    )


def test_a_late_glider_differs_from_a_punctual_one_by_something_that_travels():
    block = BLOCK.shift(60, 60)
    one, other = block | GLIDER, block | GLIDER.advance(1)
    alone = block.divergence(other, 400).generation
    assert one.divergence(other, 400).generation == alone - other.generation


def test_a_vast_wait():
    near = BLOCK.shift(60, 60).divergence(BLOCK.shift(60, 60) | GLIDER, 400)
    block = BLOCK.shift(60 + 10**12, 60 + 10**12)
    assert block.divergence(block | GLIDER, 10**30).generation == near.generation + 4 * 10**12


def test_an_effect_that_the_ship_leaves_behind_is_found():
    def step(cell, neighbours):
        """State 1 flies east, and turns each 2 that it passes into a 3."""
        if cell >= 2:
            return 3 if 1 in neighbours else cell
        return int(neighbours[3] == 1)

    rule = ll.Rule.from_function(step, states=4, neighbourhood="vonNeumann")
    lamp = ll.Pattern.from_cells([(500, 1, 2)], rule=rule)
    found = lamp.divergence(lamp.with_cells({(0, 0): 1}), 10**4, every=3000)
    assert found[:2] == (501, (500, 1, 1, 1))


def test_what_never_matters():
    assert GLIDER.divergence(GLIDER, 10**30) is None
    assert BLOCK.shift(50, 0).divergence(GLIDER | BLOCK.shift(50, 0), 10**9) is None


def test_what_neither_stands_nor_travels_matters_at_once():
    assert BLOCK.divergence(BLOCK | ll.named("acorn").shift(50, 0), 99).generation == 1
    healed = BLOCK.divergence(BLOCK.with_cells({(20, 0): 1}), 99)
    assert (healed.generation, healed.box, healed.first) == (1, (20, 0, 1, 1), healed.second)


@pytest.mark.parametrize(
    "rule", ["LifeHistory", "B3/S23:T64,50", "B3/S23:P70,70", "B3/S23:K64*,50"]
)
def test_other_rules_and_grids(rule):
    ship, block = GLIDER.shift(12, 5).with_rule(rule), BLOCK.shift(-8, -1).with_rule(rule)
    if rule == "LifeHistory":
        block = block.shift(60, 46)
    expected = plain_divergence(block, block | ship, ship.to_base_rule(), 3000)
    found = block.divergence(block | ship, 3000)
    if ":P" in rule:
        # The glider stops travelling at the wall, with or without the block.
        assert found.generation == 83
    else:
        assert expected
        assert found[:2] == expected


@pytest.mark.parametrize("grid", ["T24+5,20", "K24*,20", "K24,20*", "C24,20", "S24", "T0,20"])
def test_a_ship_that_starts_across_an_edge_merely_travels(grid):
    nothing = ll.Pattern(rule=f"B3/S23:{grid}")
    for ship in GLIDER.shift(-4, 5).with_rule(nothing.rule).frames(range(0, 36, 3)):
        assert nothing.divergence(ship, 24, max_period=8) is None


def test_a_signal_travels_along_a_wire_until_its_end():
    wire = ll.Pattern.from_cells([(x, 0, 9) for x in range(300)], rule="JvN29")
    found = wire.divergence(wire.with_cells({(0, 0): 13}), 1000)
    assert found.generation == 301


def test_a_timeout_and_bad_arguments():
    chaos = ll.soup(32, 32, seed=1, rule="B34/S34")
    with pytest.raises(ll.Timeout, match="divergence ran out"):
        chaos.divergence(chaos | BLOCK.with_rule(chaos.rule).shift(10**9, 0), 10**9, timeout=0.2)
    with pytest.raises(ValueError, match="different rules"):
        GLIDER.divergence(chaos, 9)
    with pytest.raises(TypeError, match="Pattern"):
        GLIDER.divergence("glider", 9)
