"""The ships method gives the cells of Hashlife and the plain stepper, on all that it may meet."""

import random
import sys

import pytest

import lifeleap as ll
from rule_samples import assert_plain_stepper_agrees

# The glider, the three standard spaceships, Josh Ball's loafer and zdr's copperhead.
SHIPS = [
    "bo$2bo$3o!",
    "bo2bo$o$o3bo$4o!",
    "3bo$bo3bo$o$o4bo$5o!",
    "3b2o$bo4bo$o$o5bo$6o!",
    "b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o!",
    "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!",
]
# Block, beehive, boat, eater, blinker, toad, beacon and pentadecathlon.
ASH = [
    "2o$2o!",
    "b2o$o2bo$b2o!",
    "2o$obo$bo!",
    "2o$obo$2bo$2b2o!",
    "3o!",
    "b3o$3o!",
    "2o$2o$2b2o$2b2o!",
    "2bo4bo$2ob4ob2o$2bo4bo!",
]
# Mike Playle's Snark, and a glider that is about to enter it.
SNARK = (
    "6b2o3b2o$6b2o2bob3o$10bo4bo$6b4ob2o2bo$6bo2bobobob2o$9bobobobo$10b2obobo$14bo2$2o$bo7b2o$"
    "bobo5b2o$2b2o7$12b2o$12bo$13b3o$15bo!"
)
ARRIVAL = [(3, 20), (4, 20), (2, 21), (4, 21), (4, 22)]


def anywhere(rng, reach):
    return rng.randint(-reach, reach), rng.randint(-reach, reach)


def later(pattern, generations):
    return pattern.advance(generations, method="hashlife")


def ash(rng, count, reach):
    cells = ll.Pattern()
    for _ in range(count):
        thing = later(ll.Pattern(rng.choice(ASH)), rng.randrange(30))
        cells |= thing.rotate(rng.randrange(4)).shift(*anywhere(rng, reach))
    return cells


def salvo(rng, count, reach, lead=40):
    """Ships of one kind in one lane, or nearly, that will pass a place near the origin."""
    ship = ll.Pattern(rng.choice(SHIPS)).rotate(rng.randrange(4))
    dx, dy = ship.classify().displacement
    cells, laps = ll.Pattern(), rng.randrange(5, lead)
    for _ in range(count):
        cells |= later(ship, rng.randrange(4)).shift(-laps * dx + rng.randrange(2), -laps * dy)
        laps += rng.randrange(8, lead)
    return cells.shift(*anywhere(rng, reach))


def reflected_tape(rng, count, gaps=(43, 200)):
    """A Snark and the gliders on their way to it, unevenly spaced."""
    glider = ll.Pattern.from_cells(ARRIVAL)
    phases = [list(later(glider, phase).cells()) for phase in range(4)]
    cells, delay = [], 0
    for _ in range(count):
        delay += rng.randrange(*gaps)
        laps = -(-delay // 4)
        cells += [(x - laps, y + laps) for x, y, *_ in phases[4 * laps - delay]]
    return ll.Pattern(SNARK) | ll.Pattern.from_cells(cells)


@pytest.mark.parametrize("seed", range(12))
def test_salvos_at_ash_against_the_plain_stepper(seed):
    rng = random.Random(seed)
    start = ash(rng, 3, 14) | salvo(rng, 1, 8, lead=9) | salvo(rng, 1, 8, lead=9)
    n = rng.randrange(40, 64)
    assert_plain_stepper_agrees(start, n, {"ships": start.advance(n, method="ships")})


@pytest.mark.parametrize("seed", range(12))
def test_salvos_at_circuits_against_hashlife(seed):
    rng = random.Random(seed)
    start = ash(rng, 10, 300)
    for _ in range(3):
        start |= reflected_tape(rng, 100).rotate(rng.randrange(4)).shift(*anywhere(rng, 300))
        start |= salvo(rng, 4, 300)
    for n in (rng.randrange(500), rng.randrange(12_000)):
        assert start.advance(n, method="ships") == later(start, n)


@pytest.mark.parametrize("rule", ["B36/S23", "B368/S245", "B3/S2-i34q", "B2-a/S12", "B2/S34H"])
def test_soups_under_other_rules(rule):
    for seed in range(3):
        start = ll.soup(14, 14, seed=seed, rule=rule)
        start |= ll.soup(14, 14, seed=seed + 3, rule=rule).shift(90, 70)
        assert start.advance(700, method="ships") == later(start, 700)


def with_marks(rng, plain, rule):
    """Some live cells in states 3 and 5, and some dead ones near them in states 2 and 4."""
    live = sorted(plain.cells())
    some = rng.sample(live, len(live) // 3)
    beside = {(x + rng.randint(-9, 9), y + rng.randint(-9, 9)) for x, y in some} - set(live)
    marks = {cell: rng.choice([3, 5]) for cell in some}
    marks |= {cell: rng.choice([2, 4]) for cell in sorted(beside)}
    return plain.with_rule(rule).with_cells(marks)


@pytest.mark.parametrize("seed", range(12))
def test_marks_against_the_plain_stepper(seed):
    rng = random.Random(seed)
    start = ash(rng, 5, 25) | salvo(rng, 1, 8, lead=9) | salvo(rng, 1, 8, lead=9)
    start = with_marks(rng, start, ["LifeHistory", "LifeSuper", "B36/S23History"][seed % 3])
    n = rng.randrange(1, 12 if seed % 2 else 100)
    assert_plain_stepper_agrees(start, n, {"ships": start.advance(n, method="ships")})


@pytest.mark.parametrize("seed", range(8))
def test_trails_of_salvos_against_hashlife(seed):
    rng = random.Random(seed)
    start = ash(rng, 10, 300)
    for _ in range(2):
        start |= reflected_tape(rng, 30).rotate(rng.randrange(4)).shift(*anywhere(rng, 300))
        start |= salvo(rng, 3, 300)
    start = with_marks(rng, start, ["LifeHistory", "LifeSuper"][seed % 2]).shift(10**20, 5)
    for n in (rng.randrange(500), rng.randrange(8000)):
        assert start.advance(n, method="ships") == later(start, n)


@pytest.mark.parametrize("ship", SHIPS)
def test_a_trail_of_any_length_is_drawn_at_once(ship):
    start = (ll.Pattern(ship) | ll.Pattern(ship).rotate(2).shift(100, 0)).to_history()
    assert start.advance(10**12 + 3, method="ships") == later(start, 10**12 + 3)


def test_auto_takes_marks_to_ships_but_not_walls():
    start = reflected_tape(random.Random(4), 3000).to_history()
    ll.clear_cache()
    end = start.advance(200_000)
    assert ll.stats().route[-1].method == "ships"
    walled = start.with_cells({(0, -1000): 6})
    assert walled.advance(200_000) == end.with_cells({(0, -1000): 6})
    with pytest.raises(ll.LimitError, match="states 0 to 5"):
        walled.advance(1, method="ships")


def test_a_long_tape_is_reflected_whole():
    start = reflected_tape(random.Random(1), 3000, gaps=(43, 10**6))
    end = start.advance(3 * 10**9, method="ships")
    snark = ll.Pattern(SNARK)
    assert end.population == start.population
    assert end & snark == snark
    assert min((end - snark).bounding_box[:2]) > 10**8


def test_a_pattern_far_from_the_origin_keeps_its_place():
    start = reflected_tape(random.Random(2), 10).shift(10**30, -(10**25))
    assert start.advance(2001, method="ships") == later(start, 2001)


@pytest.mark.parametrize("cells", ["!", "o!", "2o$2o!", "3o!", "bo$2bo$3o!"])
def test_the_least_patterns(cells):
    start = ll.Pattern(cells)
    for n in (0, 1, 2, 10**12 + 1):
        assert start.advance(n, method="ships") == later(start, n)


def test_auto_takes_it_for_a_tape_and_not_for_a_gun():
    def generations_on_ships(start, n):
        ll.clear_cache()
        start.advance(n)
        return sum(leg.generations for leg in ll.stats().route if leg.method == "ships")

    assert generations_on_ships(reflected_tape(random.Random(3), 20_000), 2_000_000) > 1_000_000
    assert generations_on_ships(ll.named("gosper-gun"), 2**40) < 2**20


def test_a_small_budget_costs_only_time(run_python):
    code = """
        start = ll.soup(150, 150, seed=1)
        expected = start.advance(3000, method="tiles")
        ll.configure(memory="4MB")
        print(start.advance(3000, method="ships") == expected)
    """
    assert run_python(code).split() == ["True"]


def test_a_budget_that_is_too_small_is_an_error(run_python):
    code = """
        start = ll.named("gosper-gun")
        ll.configure(memory="2MB")
        try:
            start.advance(10**8, method="ships")
        except ll.OutOfMemoryError:
            print("refused")
            print(start.advance(300, method="ships").population)
    """
    assert run_python(code).split() == ["refused", "86"]


def test_billions_of_ships_are_refused_at_once():
    start = later(ll.named("gosper-gun"), 2**43)
    with pytest.raises(ll.OutOfMemoryError):
        start.advance(1, method="ships")


@pytest.mark.parametrize(
    ("start", "n", "cause"),
    [
        (lambda: ll.soup(8, 8, seed=1, rule="345/2/4"), 1, "two.state"),
        (lambda: ll.Pattern("3o!") | ll.Pattern("3o!").shift(2**50, 0), 1, "cells wide"),
        (lambda: ll.named("glider"), 2**50, "generations"),
        (lambda: ll.Pattern.from_cells([(i, i) for i in range(20_000)]), 1, "connected part"),
    ],
)
def test_what_it_cannot_run_is_named(start, n, cause):
    with pytest.raises((ValueError, ll.LimitError), match=cause):
        start().advance(n, method="ships")


@pytest.mark.parametrize("rule", ["LifeHistory", "LifeSuper"])
@pytest.mark.parametrize("step", [1, 97])
def test_marks_are_counted_on_ships(rule, step):
    rng = random.Random(step)
    start = with_marks(rng, reflected_tape(rng, 30) | ash(rng, 8, 90) | salvo(rng, 3, 60), rule)
    start = start.shift(10**20 + 5, -7)
    generations = range(0, 40 * step + 400, step)
    expected, now = [], start
    for _ in generations:
        expected.append(now.population)
        now = later(now, step)
    assert start.populations(generations, method="ships") == expected


def test_machines_far_apart_give_the_same_cells_on_any_number_of_threads(run_python):
    machine = reflected_tape(random.Random(5), 1500)
    code = f"""
        machine = ll.Pattern({machine.to_rle()!r})
        start = machine | machine.shift(10**6, 3) | machine.shift(3 * 10**6, -5)
        alone = machine.advance(10**5, method="hashlife")
        expected = alone | alone.shift(10**6, 3) | alone.shift(3 * 10**6, -5)
        for threads in (1, 2):
            ll.configure(threads=threads)
            ll.clear_cache()
            print(start.advance(10**5, method="ships") == expected)
    """
    assert run_python(code).split() == ["True", "True"]


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in kilobytes on Linux")
@pytest.mark.parametrize(
    ("cells", "pitch"), [("2o$2o!", 3), ("2o$2o!", 7), ("3o!", 7), ("bo$2bo$3o!", 7)]
)
def test_entering_a_vast_field_stays_within_the_budget(run_python, cells, pitch):
    code = f"""
        import resource
        ll.configure(memory="64MB")
        field = ll.Pattern({cells!r})
        for doubling in range(11):
            field |= field.shift({pitch} << doubling, 0)
            field |= field.shift(0, {pitch} << doubling)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        try:
            assert field.advance(4, method="ships").population == field.population
        except ll.OutOfMemoryError:
            pass
        print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) >> 10)
    """
    assert int(run_python(code)) < 72
