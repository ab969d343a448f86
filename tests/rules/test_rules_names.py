"""Finding a rule by its name: the common names, and the tables that come with Golly."""

import re
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import golly
import lifeleap as ll

DRIFT = "@RULE Drift\n@TABLE\nn_states:{}\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,1\n"


def listed_names():
    lines = (Path(__file__).parents[2] / "src/rule/names.txt").read_text().splitlines()
    spellings = defaultdict(list)
    for spelling, names in (line.split(" ", 1) for line in lines if line and line[0] != "#"):
        for name in names.split("; "):
            spellings[name].append(spelling)
    return spellings


def test_every_listed_name_gives_its_rule_or_all_that_it_could_mean():
    assert len(listed_names()) > 280
    for name, spellings in listed_names().items():
        rules = {ll.Rule(spelling) for spelling in spellings}
        if len(spellings) == 1:
            assert {ll.Rule(name), ll.Rule(name.upper().replace(" ", ""))} == rules, name
            continue
        assert len(rules) == len(spellings), name
        with pytest.raises(ll.RuleError, match=re.escape(" or ".join(spellings))):
            ll.Rule(name)


def test_a_file_may_use_a_name():
    assert str(ll.Pattern("x = 1, y = 1, rule = LeapLife\no!").rule) == "B2n3/S23-q"
    assert str(ll.Pattern("x = 1, y = 1, rule = Ebb & Flow:T9,9\no!").rule) == "012478/36/18:T9,9"


@golly.needs_golly
@pytest.mark.parametrize("page", ["QuickLife", "Generations"])
def test_the_names_in_gollys_help_mean_the_same(page):
    text = (golly.HOME / f"Help/Algorithms/{page}.html").read_text("latin-1")
    named = re.findall(r'href="rule:([^"]+)"[^\[]{0,80}\[([^\]]+)\]', text)
    assert len(named) >= 7
    for spelling, names in named:
        assert {ll.Rule(name) for name in names.split(" or ")} == {ll.Rule(spelling)}


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("LaepLife", 'Did you mean "LeapLife"? Also near: '),
        ("Pedestrian", 'Did you mean "Pedestrian Life"? Also near: Pedestrian '),
        ("Nobili", 'Did you mean "Nobili32"? '),
        ("qqqqqq", '"qqqqqq". No qqqqqq.rule|"qqqqqq". There was no folder'),
    ],
)
def test_an_unknown_name_gets_the_nearest(typed, advice):
    with pytest.raises(ll.RuleError, match=advice.replace("?", r"\?")):
        ll.Rule(typed)


@golly.needs_golly
def test_the_tables_that_come_with_golly_need_no_set_up(monkeypatch):
    monkeypatch.delenv("LIFELEAP_RULE_PATH", raising=False)
    assert ll.Rule("Langtons-Loops") == ll.Rule.load(golly.RULES / "Langtons-Loops.rule")
    assert ll.Pattern("x = 1, y = 1, rule = wireworld\nC!").rule == ll.Rule("WireWorld")
    with pytest.raises(ll.RuleError, match='Did you mean "Langtons-'):
        ll.Rule("Langton")


@pytest.mark.skipif(sys.platform != "linux", reason="the folders are those of Linux")
def test_the_users_own_golly_rules_outrank_those_that_came_with_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in ["GOLLY_HOME", "LIFELEAP_RULE_PATH"]:
        monkeypatch.delenv(variable, raising=False)

    def install(folder, states, name="Drift"):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / f"{name}.rule").write_text(DRIFT.format(states))

    install("golly-4.3-gtk-64bit/Rules", 3)
    assert ll.Rule("Drift").states == 3
    install("anywhere/Rules", 4)
    monkeypatch.setenv("GOLLY_HOME", str(tmp_path / "anywhere"))
    assert ll.Rule("Drift").states == 4
    install(".golly/Rules", 5)
    assert ll.Rule("Drift").states == 5
    install("chosen", 6)
    (tmp_path / ".golly/GollyPrefs").write_text(f"rule=B3/S23\nuser_rules={tmp_path}/chosen/\n")
    assert ll.Rule("Drift").states == 6

    # A file from that Golly means its table, but a name in a program means the same everywhere.
    install("chosen", 7, "Maze")
    (tmp_path / "p.rle").write_text("x = 1, y = 1, rule = Maze\no!")
    assert (ll.load(tmp_path / "p.rle").rule.states, ll.Rule("Maze").states) == (7, 2)
