"""`analyse` and `rule_range`."""

import itertools

import pytest

import lifeleap as ll
from plainly import states_of

GLIDER = ll.named("glider")


@pytest.mark.parametrize(
    ("name", "mod", "heat", "volatility", "symmetry", "populations"),
    [
        ("block", 1, 0, 0, "D8_4", (4, 4)),
        ("beehive", 1, 0, 0, "D4_+2", (6, 6)),
        ("eater", 1, 0, 0, "C1", (7, 7)),
        ("blinker", 1, 4, 0.8, "D4_+1", (3, 3)),
        ("toad", 2, 8, 0.8, "C2_4", (6, 6)),
        ("beacon", 2, 2, 0.25, "D4_x4", (6, 8)),
        ("pulsar", 3, 42.7, 0.73, "D8_1", (48, 72)),
        ("pentadecathlon", 15, 22.4, 1, "D4_+2", (12, 40)),
        ("glider", 2, 4, None, "C1", (5, 5)),
        ("lwss", 2, 11, None, "C1", (9, 12)),
    ],
)
def test_published_values(name, mod, heat, volatility, symmetry, populations):
    for n in range(3):
        found = ll.named(name).advance(n).rotate(n).shift(10**20, n).analyse()
        assert (found.mod, round(found.heat, 1), found.symmetry) == (mod, heat, symmetry)
        assert (found.volatility and round(found.volatility, 2)) == volatility
        assert (found.min_population, found.max_population) == populations


@pytest.mark.parametrize("rule", ["B3/S23:T8,8", "QuadLife:T8,8", "345/2/4:T6,6", "B017/S1:T6,6"])
def test_analyse_agrees_with_comparing_cells(rule):
    moving = 0
    for seed in range(30):
        soup = ll.soup(6, 6, seed=seed, rule=rule)
        cycle = soup.classify(max_generations=300)
        if cycle.kind != "oscillator" or not (start := soup.advance(cycle.onset)):
            continue
        phases = [start.advance(n) for n in range(cycle.period + 1)]
        phases = [{c: s ^ p.background for c, s in states_of(p).items()} for p in phases]
        changes = [
            {cell for cell in a.keys() | b.keys() if a.get(cell) != b.get(cell)}
            for a, b in itertools.pairwise(phases)
        ]
        found, moving = start.analyse(), moving + 1
        assert found.heat == sum(map(len, changes)) / cycle.period
        assert set(found.rotor.cells()) == set().union(*changes)
        assert set(found.envelope.cells()) == set().union(*phases)
        assert found.stator == found.envelope - found.rotor
    assert moving


@pytest.mark.parametrize("symmetry", ["C2_1", "C4_4", "D2_+1", "D2_+2", "D2_x", "D4_+4", "D4_x1"])
def test_a_symmetry_has_its_name(symmetry):
    side = 15 if symmetry.endswith("1") else 16
    frozen = ll.soup(side, side, seed=1, symmetry=symmetry, rule="B/S012345678")
    assert frozen.analyse().symmetry == frozen.rotate(1).analyse().symmetry == symmetry


def test_only_what_is_periodic_is_analysed():
    with pytest.raises(ValueError, match=r"advance\(1\)"):
        ll.Pattern("2o$o!").analyse()
    with pytest.raises(ValueError, match="within 50 generations"):
        ll.named("gosper-gun").analyse(max_generations=50)


def test_the_gliders_rules():
    assert GLIDER.rule_range() == (ll.Rule("B3/S23"), ll.Rule("B3678/S0235678"))
    least, greatest = GLIDER.rule_range(isotropic=True)
    assert least == ll.Rule("B3aijn/S2ae3jnr")
    assert GLIDER.with_rule(greatest).advance(40).shift(-10, -10) == GLIDER.with_rule(greatest)
    assert GLIDER.with_rule(least).rule_range() == GLIDER.rule_range()


@pytest.mark.parametrize("rule", ["B36/S23", "B2/S34H", "B13/S2V", "B017/S1", "B3/S23:K5*,4"])
def test_the_range_is_what_changing_one_count_at_a_time_finds(rule):
    def counts(rule):
        halves = rule.name.rstrip("HV").split("/")
        return {(half[0], digit) for half in halves for digit in half[1:]}

    def future(pattern):
        return [(set(p.cells()), p.background) for p in map(pattern.advance, range(4))]

    own = ll.Rule(rule)
    suffix = own.name[-1] if own.name[-1] in "HV" else ""
    for seed in range(3):
        soup, free = ll.soup(4, 3, seed=seed, rule=own), set()
        for change in itertools.product("BS", "012345678"[: {"H": 7, "V": 5, "": 9}[suffix]]):
            changed = sorted(counts(own) ^ {change})
            halves = (half + "".join(n for h, n in changed if h == half) for half in "BS")
            other = ll.Rule("/".join(halves) + suffix).with_grid(own.grid)
            if future(soup.with_rule(other)) == future(soup):
                free.add(change)
        least, greatest = soup.rule_range(3)
        assert (counts(least), counts(greatest)) == (counts(own) - free, counts(own) | free)


def test_what_has_no_range():
    with pytest.raises(ValueError, match="how many generations"):
        ll.named("gosper-gun").rule_range()
    soup = ll.soup(20, 20, seed=1, rule="B2-a/S12")
    assert soup.rule_range(5).least.is_isotropic
    with pytest.raises(ValueError, match="isotropic=True"):
        soup.rule_range(5, isotropic=False)
    with pytest.raises(ValueError, match="two states"):
        ll.Pattern("2A!", rule="/2/3").rule_range(1)
