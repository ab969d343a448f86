"""The named patterns are what their names say."""

import pytest

import lifeleap as ll

# Population, period and displacement.
PERIODIC = {
    "beacon": (8, 2, (0, 0)),
    "beehive": (6, 1, (0, 0)),
    "blinker": (3, 2, (0, 0)),
    "block": (4, 1, (0, 0)),
    "copperhead": (30, 10, (0, -1)),
    "eater": (7, 1, (0, 0)),
    "glider": (5, 4, (1, 1)),
    "hwss": (13, 4, (-2, 0)),
    "loafer": (20, 7, (-1, 0)),
    "lwss": (9, 4, (-2, 0)),
    "mwss": (11, 4, (-2, 0)),
    "pentadecathlon": (12, 15, (0, 0)),
    "pulsar": (48, 3, (0, 0)),
    "toad": (6, 2, (0, 0)),
}
# A generation, and the population then.
LATER = {
    "acorn": (5206, 633),
    "b-heptomino": (148, 28),
    "diehard": (129, 2),
    "gosper-gun": (300, 86),
    "pi-heptomino": (173, 55),
    "r-pentomino": (1103, 116),
    "rabbits": (17331, 1744),
    "replicator": (36, 48),
}


def test_every_name_is_listed_and_tested():
    assert ll.names() == sorted(PERIODIC | LATER)
    assert all(ll.named(name).bounding_box[:2] == (0, 0) for name in ll.names())


@pytest.mark.parametrize("name", PERIODIC)
def test_periodic(name):
    population, period, displacement = PERIODIC[name]
    pattern = ll.named(name)
    assert pattern.population == population
    assert pattern.advance(period) == pattern.shift(*displacement)


@pytest.mark.parametrize("name", LATER)
def test_later_population(name):
    generation, population = LATER[name]
    assert ll.named(name).advance(generation).population == population


def test_spelling_rule_and_credit():
    gun = ll.named("Gosper Gun")
    assert (gun, gun.name, gun.author) == (ll.named("gosper-gun"), "gosper-gun", "Bill Gosper")
    assert str(ll.named("replicator").rule) == "B36/S23"
    assert str(ll.named("glider", rule="HighLife").rule) == "B36/S23"
    with pytest.raises(ValueError, match='did you mean "acorn"'):
        ll.named("acron")
