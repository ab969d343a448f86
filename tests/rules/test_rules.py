"""Spellings, names and errors of the built-in rules, and the `Rule` value."""

import copy
import pickle
from pathlib import Path

import pytest

import lifeleap as ll

LIFE_MAP = (
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"
)

SPELLINGS = {
    "B3/S23": [
        *["b3s23", "S23/B3", "s23b3", "23/3", "B3/23", "B3_S23", " B3 / S32 ", "23/3/2"],
        *["Life", "LIFE", "conway's life", "B3aceijknqry/S2-3", LIFE_MAP, LIFE_MAP + "=="],
        *["R1,C0,M0,S2..3,B3..3,NM", "1,3,3,3,4", "R1,C2,S2-3,B3,NC"],
    ],
    "B36/S23": ["HighLife", "high life", "23/36"],
    "B2/S": ["Seeds", "/2", "b2s", "B2"],
    "B/S23": ["23/", "S23", "bs23"],
    "B/S": ["/", "B/SH", "B2-aceikn/S"],
    "B3678/S34678": ["Day & Night", "day and night", "DayAndNight"],
    "B0123478/S01234678": ["AntiLife"],
    "B2/S34H": ["b2s34h", "34/2H"],
    "B13/S012V": ["012/13v"],
    "B2-a/S12": ["B2ceikn/S12", "b2-as12", "B2NIKEC_S12", "Just Friends"],
    "B4aceikny/S": ["B4-qjrtwz/S"],
    "W22": ["w22"],
    "345/2/4": ["B2/S345/4", "B2/S345/C4", "b2s345/g4", "g4b2s345", "345_2_4", "Star Wars"],
    "/2/3": ["Brian's Brain", "briansbrain", "B2/S/C3"],
    "34/2/5H": ["B2/S34/5H", "B2/S34H/C5"],
    "23/3/256": [LIFE_MAP + "/256", LIFE_MAP + "==/256"],
    "MAPaaaa/w": ["MAPaaaa/w==", "MAPaaaa/w/2"],
    "Immigration": ["IMMIGRATION"],
    "QuadLife": ["quadlife"],
    "B2o/S2m34H": ["b2os2m34h", "B2-mp/S2m3omp4H", "2m34/2oH"],
    "B2-p/S3-mH": ["B2mo/S3poH"],
    "2m/2o/3H": ["B2o/S2m/C3H"],
    "LifeHistory": ["lifehistory", "B3/S23History", "23/3 History", "History"],
    "LifeInvestigator": ["B3/S23Investigator", "life investigator"],
    "W90": ["Rule 90", "rule90"],
    "B36/S23Super": ["HighLifeSuper", "b36s23super"],
    "B2/S34HHistory": ["b2s34hhistory"],
    "JvN29": ["jvn29", "JvN-29"],
    "Nobili32": ["JvN-32"],
    "Hutton32": ["modJvN-32"],
    "R5,C0,M1,S34..58,B34..45,NM": [
        *["r5, c2, m0, s33..57, b34..45, nm", "R5,C2,S33-57,B34-45", "5,34,45,34,58"],
        "R5,C1,S40-57,33-41,B34,35,36-45,NM",
    ],
    "R4,C0,M1,S41..81,B41..81,NM": ["R4,C0,M0,S40..80,B41..80,NM"],
    "R2,C3,M1,S0..0,B2..2,NN": ["R2,C3,S,B2,NN"],
    "R2,C2,S5,7-9,B,NC": ["R2,C0,S9,8,7,5,B,NC"],
    "B3/S23:T8,8": ["Life:t8", "23/3 : T8,8"],
}


@pytest.mark.parametrize("canonical", SPELLINGS)
def test_every_spelling_gives_one_rule(canonical):
    rules = [ll.Rule(text) for text in [canonical, *SPELLINGS[canonical]]]
    assert {str(rule) for rule in rules} == {canonical}
    assert len(set(rules)) == 1


def test_different_rules_differ():
    assert len({ll.Rule(text) for text in SPELLINGS}) == len(SPELLINGS)


@pytest.mark.parametrize(
    ("text", "explanation"),
    [
        ("B39/S23", "8 neighbours, never 9"),
        ("B7/S2H", "6 neighbours, never 7"),
        ("B5/S2V", "4 neighbours, never 5"),
        ("B1a/S", "whose letters are ce"),
        ("B2a/S3H", "whose letters are omp"),
        ("B2e/S3V", "do not go with V"),
        ("B03/S23History", "without birth on 0"),
        ("345/2/4Super", "two states"),
        ("B3/B3", "expected a count"),
        ("B3/S23/S4/5", "expected a form"),
        ("23/3/1", "from 2 to 256"),
        ("23/3/257", "from 2 to 256"),
        ("23/03/4", "birth on 0"),
        ("W31", "even number"),
        ("W256", "even number"),
        ("MAPAAAA", "86 digits"),
        ("MAPAAA!AA", "base 64"),
        ("B3/S23:Q8", "P, T, K, C and S"),
        ("R501,C0,M1,S3..5,B3..4,NM", "from 1 to 500"),
        ("R2,C0,M1,S3..26,B3..4,NM", "25 cells, never 26"),
        ("R2,C0,M1,S5..3,B3..4,NM", "run backwards"),
        ("R2,C2,S6-9,B7-8,NQ", "N takes one of M N C"),
        ("R51,C2,S6-9,B7-8,NG", "from 1 to 50"),
        ("R251,C2,S6-9,B7-8,NL", "from 1 to 250"),
        ("R2,C2,S6-9,B7-8,N@123", "6 digits in this rule, not 3"),
        ("R1,C2,S6-9,B7-8,NW12345678g", "hexadecimal digits, not 'G'"),
        ("R1,C3,S6-9,B7-8,NW123456789,01", "3 digits in this rule, not 2"),
        ("R1,C2,S6-99,B7-8,NW111121111", "10 at most, never 99"),
        ("Rule 31", "elementary(number"),
        ("R2,C2,S6-9", "expected a form"),
        ("R2,C2,S6-9,S3,B4", "expected a form"),
        ("R2,C3,S6-9,B0", "birth on 0"),
        ("R2,C2,S6-9,B7-8:K9*,9", "unshifted torus"),
        ("R5,C2,S6-9,B7-8:T9,20", "at least 10"),
        ("R5,C2,S6-9,B7-8:T0,20", "finite"),
        ("HihgLife", 'Did you mean "HighLife"'),
        ("Brian Brane", 'Did you mean "Brian\'s Brain"'),
        ("quadlive", 'Did you mean "QuadLife"'),
    ],
)
def test_a_bad_rule_is_quoted_and_explained(text, explanation):
    with pytest.raises(ll.RuleError) as caught:
        ll.Rule(text)
    assert text in str(caught.value)
    assert explanation in str(caught.value)


@pytest.mark.parametrize("text", ["", ":T8", "\0", "\ud800", "é" * 10**5, "MAP" + "é" * 43])
def test_nonsense_gives_a_short_error(text):
    with pytest.raises(ll.RuleError) as caught:
        ll.Rule(text)
    assert len(str(caught.value)) < 1000


@pytest.mark.parametrize("value", [3, None, b"Life", Path("Life.rule")])
def test_a_rule_is_text(value):
    with pytest.raises(TypeError, match="string or a Rule"):
        ll.Rule(value)


@pytest.mark.parametrize(
    ("text", "states", "family", "neighbourhood", "is_isotropic"),
    [
        ("Life", 2, "two-state", "Moore", True),
        ("B2-a/S12", 2, "two-state", "Moore", True),
        ("B2/S34H", 2, "two-state", "hexagonal", False),
        ("W30", 2, "two-state", "Moore", False),
        ("1/1/200V", 200, "generations", "vonNeumann", True),
        ("Immigration", 3, "colours", "Moore", True),
        ("QuadLife", 5, "colours", "Moore", True),
        ("B2o/S2m34H", 2, "two-state", "hexagonal", False),
        ("R3,C4,S6-9,B7,NC", 4, "larger-than-life", "circular", True),
    ],
)
def test_a_rule_describes_itself(text, states, family, neighbourhood, is_isotropic):
    rule = ll.Rule(text)
    assert (rule.states, rule.family) == (states, family)
    assert (rule.neighbourhood, rule.is_isotropic) == (neighbourhood, is_isotropic)
    assert (rule.source, rule.colours, rule.state_names) == (None, {}, {})


@pytest.mark.parametrize(
    ("text", "states", "family", "colour"),
    [
        ("LifeHistory", 7, "history", (0, 0, 128)),
        ("LifeSuper", 26, "super", (0, 0, 160)),
        ("JvN29", 29, "von-neumann", (255, 125, 0)),
        ("Hutton32", 32, "von-neumann", (255, 125, 0)),
    ],
)
def test_some_built_in_rules_name_and_colour_their_states(text, states, family, colour):
    rule = ll.Rule(text)
    assert (rule.states, rule.family, rule.range, rule.source) == (states, family, 1, None)
    assert list(rule.colours) == list(rule.state_names) == list(range(states))
    assert rule.colours[2] == colour


def test_a_grid_can_be_put_on_and_taken_off():
    torus = ll.Rule("Life").with_grid("t8")
    assert (repr(torus), torus.name, torus.grid) == ("Rule('B3/S23:T8,8')", "B3/S23", "T8,8")
    assert torus.with_grid(None) == ll.Rule("Life:T0,0") == ll.Rule("Life")


@pytest.mark.parametrize("text", SPELLINGS)
def test_pickles_and_copies_are_equal(text):
    rule = ll.Rule(text)
    assert pickle.loads(pickle.dumps(rule)) == copy.deepcopy(rule) == ll.Rule(rule) == rule


def test_the_first_pickle_format_still_opens():
    built_in, table = pickle.loads((Path(__file__).parents[1] / "data/rule-v1.pickle").read_bytes())
    assert built_in == ll.Rule("HighLife:T8,8")
    assert (str(table), table.states) == ("Fade:P4,4", 3)
    assert ll.Pattern("AB!", rule=table).advance(1).state_counts() == {2: 1}


@pytest.mark.parametrize(("rule", "colours"), [("Immigration", 2), ("QuadLife", 4)])
def test_with_colours_erased_a_colour_rule_is_life(rule, colours):
    soup = ll.soup(70, 50, seed=3, rule=rule)
    assert len(soup.state_counts()) == colours
    for generations in [1, 37, 500]:
        life = ll.Pattern.from_cells(soup.cells()).advance(generations)
        assert set(soup.advance(generations).cells()) == set(life.cells())


def test_a_newborn_takes_the_majority_colour_or_the_fourth():
    quad, two = ll.Pattern("ABC!", rule="QuadLife"), ll.Pattern("ABA!", rule="Immigration")
    assert quad.advance(1) == ll.Pattern("D$B$D!", rule="QuadLife").shift(1, -1)
    assert quad.advance(2) == ll.Pattern("DBD!", rule="QuadLife")
    assert two.advance(1) == ll.Pattern("A$B$A!", rule="Immigration").shift(1, -1)
