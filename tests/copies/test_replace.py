"""The options of `count` and `find`, and `replace`."""

import random

import pytest

import lifeleap as ll
from plainly import TURNS, copies, states_of, turned

GLIDER, BLOCK, BEEHIVE = map(ll.named, ("glider", "block", "beehive"))


def strewn(needle, seed, phases):
    """Copies in every orientation and phase, some of which touch."""
    rng, haystack = random.Random(seed), needle - needle
    room = 8 * max(needle.bounding_box[2:]) + 10
    for _ in range(16):
        copy = needle.advance(rng.randrange(phases)).transform(rng.choice(list(TURNS)))
        haystack |= copy.shift(rng.randrange(room), rng.randrange(room))
    return haystack


def place(pattern, match):
    return pattern.advance(match.phase).transform(match.orientation).shift(match.dx, match.dy)


@pytest.mark.parametrize("name", TURNS)
def test_transform_moves_each_cell(name):
    soup = ll.soup(20, 9, seed=1, rule="QuadLife").shift(10**20, -4)
    expected = {TURNS[name](*cell): state for cell, state in states_of(soup).items()}
    assert states_of(soup.transform(name)) == expected
    with pytest.raises(ValueError, match="use one of identity, rcw"):
        soup.transform(name.upper())


@pytest.mark.parametrize("isolated", [True, False])
@pytest.mark.parametrize(("rule", "size"), [("B3/S23", 4), ("QuadLife", 5), ("B3/S0123", 19)])
def test_every_option_agrees_with_trying_every_place(rule, size, isolated):
    for seed in range(3):
        needle = ll.soup(size, size, density=min(0.6, 3 / size), seed=seed, rule=rule)
        haystack = strewn(needle, seed, phases=3)
        shapes = [image for n in range(3) for image in turned(states_of(needle.advance(n)))]
        expected = copies(haystack, shapes, isolated)
        options = {"all_orientations": True, "phases": 3, "isolated": isolated}
        matches = list(haystack.find(needle, **options))
        assert {frozenset(place(needle, match).cells()) for match in matches} == expected
        assert len(matches) == haystack.count(needle, **options) == len(expected) > 0
        assert all(match.box == place(needle, match).bounding_box for match in matches)
        matched = haystack.find(needle, **options).to_pattern()
        assert set(matched.cells()) == set().union(*expected)

        new = ll.soup(3, 25 * seed + 3, seed=seed, rule=rule).shift(-20 * seed, -9 * seed)
        rest = haystack - matched
        for match in matches:
            rest |= place(new, match)
        replaced = haystack.replace(needle, new, **options)
        # Where replacements overlap, either may give a cell its state.
        assert not replaced ^ rest
        assert replaced == rest or rule == "QuadLife"


def test_a_replacement_keeps_its_colours():
    blocks = ll.Pattern("2A3.2B3.2A$2A3.2B3.2A!", rule="QuadLife")
    replaced = blocks.replace(BLOCK, ll.Pattern("CD!", rule="QuadLife"))
    assert replaced == ll.Pattern("CD3.2B3.CD$5.2B!", rule="QuadLife")
    with pytest.raises(ValueError, match="state 4"):
        BLOCK.replace(BLOCK, replaced)


def test_gliders_come_with_their_directions():
    ash = ll.named("r-pentomino").advance(1103)
    matches = list(ash.find(GLIDER, all_orientations=True, phases=True))
    assert len(matches) == 6
    for match in matches:
        glider = ash.crop(match.box)
        assert glider.advance(4) == glider.shift(*match.displacement)


def test_a_hundred_billion_copies_are_replaced():
    replicator = ll.named("replicator")
    far = replicator.advance(12 * 10**30)
    dots = far.replace(replicator, ll.Pattern("o!"))
    assert dots.population == 2**37
    assert dots.replace(ll.Pattern("o!"), replicator) == far == far.find(replicator).to_pattern()
    assert far.replace(replicator, ll.Pattern("!")).population == 0


def test_counts_are_a_series():
    gun, generations = ll.named("gosper-gun"), [300, 0, 90, 300]
    options = {"all_orientations": True, "phases": True}
    expected = [gun.advance(n).count(GLIDER, **options) for n in generations]
    assert gun.counts(GLIDER, generations, **options) == expected == [10, 0, 3, 10]


def test_a_hexagonal_rule_has_twelve_orientations():
    ship = ll.Pattern("3o$2bo$4bo!", rule="B2/S34H")
    names = [f"{side}rot{angle}" for side in ("", "swap_xy_") for angle in (60, 120, 240, 300)]
    haystack = ship - ship
    for n, name in enumerate([*names, "identity", "rot180", "swap_xy", "swap_xy_flip"]):
        assert ship.transform(name).advance(1) == ship.advance(1).transform(name)
        haystack |= ship.transform(name).shift(20 * n, 0)
    assert haystack.count(ship, all_orientations=True) == 12


def test_hexagonal_neighbours_are_counted_in_every_direction():
    dominoes = ll.Pattern("2o3bo3bo$5bo4bo!", rule="B/S1H")
    assert dominoes.count(ll.Pattern("2o!", rule="B/S1H"), all_orientations=True) == 3


def test_phases_need_a_cycle_or_a_number():
    with pytest.raises(ValueError, match="does not come back"):
        GLIDER.count(ll.named("r-pentomino"), phases=True)
    with pytest.raises(ValueError, match="negative"):
        GLIDER.count(GLIDER, phases=-1)
    with pytest.raises(TypeError, match="Pattern"):
        GLIDER.replace(GLIDER, "o!")
