"""`Rule.random`."""

import re

import pytest

import lifeleap as ll

SPELLINGS = {
    "life-like": r"B[1-8]*/S[0-8]*",
    "isotropic": r"B[1-8][-a-z0-8]*/S.*[a-z].*",
    "map": r"MAP\S{86}",
    "generations": r"[0-8]*/[1-8]*/[3-8]",
    "larger-than-life": r"R[2-7],.*",
}


@pytest.mark.parametrize("family", SPELLINGS)
def test_rules_are_of_their_family_and_follow_their_seed(family):
    rules = [ll.Rule.random(family, seed=seed) for seed in range(-10, 10)]
    assert all(re.fullmatch(SPELLINGS[family], str(rule)) for rule in rules)
    assert len(set(rules)) == 20
    assert ll.Rule.random(family, seed=0) == rules[10]
    assert len({ll.Rule.random(family) for _ in range(5)}) > 1
    assert all(ll.Pattern("!", rule=rule).advance(1).background == 0 for rule in rules)


def test_a_seed_gives_the_same_rule_in_every_release():
    assert [str(ll.Rule.random(family, seed=1))[:24] for family in SPELLINGS] == [
        "B23468/S345",
        "B1e2-ei3enq4aceijkt5ajnr",
        "MAPTfCyUrs7afGszmJVjgWw0",
        "2357/1235/4",
        "R3,C0,M1,S5..39,B11..25,",
    ]


def test_the_options():
    assert ll.Rule.random(density=0) == ll.Rule("B/S")
    assert ll.Rule.random("map", density=1) == ll.Rule("B12345678/S012345678")
    for family in "life-like", "isotropic", "map", "generations":
        for neighbourhood in "hexagonal", "vonNeumann":
            rule = ll.Rule.random(family, seed=3, neighbourhood=neighbourhood)
            assert rule.neighbourhood == neighbourhood
    assert ll.Rule.random("generations", states=200).states == 200
    for density in 0, 0.2, 1:
        options = {"range": 9, "states": 4, "neighbourhood": "vonNeumann", "density": density}
        rule = ll.Rule.random("larger-than-life", **options)
        assert (rule.range, rule.states, rule.neighbourhood) == (9, 4, "vonNeumann")


@pytest.mark.parametrize(
    "options",
    [{"family": "life"}, {"density": 2}, {"states": 3}, {"range": 2}, {"neighbourhood": "round"}],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ll.Rule.random(**options)
