"""A file carries its rule, and the rule that it carries is the one that runs."""

import json
import pickle
import textwrap
from pathlib import Path

import pytest

import lifeleap as ll

TESTS = Path(__file__).parents[1]
EXTENSIONS = ["rle", "mc", "cells", "lif"]
TABLE = "@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n"
MAZE = "@RULE Maze\n" + TABLE
DOT = "x = 1, y = 1, rule = Maze\no!\n"


def saved(pattern, path):
    pattern.save(path)
    return ll.load(path)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("name", ["Spread", "Life", "Immigration", "Maze", "a!", "$'", "'生';"])
def test_a_table_comes_back_whatever_its_name(name, extension, tmp_path):
    prose = f"Some `prose` [code]\n```\nx = 1, y = 1\n3o!\n{'long ' * 9000}\n"
    extras = "# the `end`\n@COLORS\n1 2 3 4\n@NAMES\n1 ink\n"
    rule = ll.Rule.from_source(f"@RULE {name}\n{prose}{TABLE}{extras}").with_grid("T9,8")
    pattern = ll.Pattern("2o$bo!", rule=rule).with_metadata(comments=["@RULE Maze", "@TABLE"])
    again = saved(pattern, tmp_path / f"p.{extension}")
    assert (again, again.comments) == (pattern, pattern.comments)
    assert (again.rule.colours, again.rule.state_names) == ({1: (2, 3, 4)}, {1: "ink"})
    assert prose in again.rule.source
    assert saved(again, tmp_path / f"p.{extension}").rule.source == again.rule.source


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_function_comes_back_and_outranks_a_file_of_its_name(extension, tmp_path):
    rule = ll.Rule.from_function(lambda _, neighbours: neighbours[0], states=3, name="Maze")
    (tmp_path / "Maze.rule").write_text(MAZE)
    pattern = ll.Pattern("A.A!", rule=rule)
    assert saved(pattern, tmp_path / f"p.{extension}") == pattern
    assert ll.load(tmp_path / f"p.{extension}", rule="Life") == pattern.with_rule("Life")


@pytest.mark.parametrize("name", ["Immigration", "QuadLife"])
def test_a_colour_rule_carries_a_table_for_golly_and_stays_built_in(name, tmp_path):
    soup = ll.soup(40, 40, seed=1, rule=name)
    ll.Rule(name).save(tmp_path / "colours.rule")
    table = ll.Rule.load(tmp_path / "colours.rule")
    assert table == ll.Rule.load(TESTS / f"data/{name}.rule")
    assert soup.to_rle().endswith(f"!\n\n{table.source}")
    assert ll.Pattern(soup.to_rle()) == soup
    assert ll.Pattern(soup.with_rule(table).to_rle()).rule == table
    edited = soup.to_rle().replace("0,1,1,1,0,0,0,0,0,1", "0,1,1,1,0,0,0,0,0,2")
    assert ll.Pattern(edited).rule not in [table, soup.rule]


@pytest.mark.filterwarnings("ignore:the background")
@pytest.mark.parametrize("extension", ["rle", "mc"])
def test_any_background_of_a_table_comes_back(extension, tmp_path):
    rule = ll.Rule.from_function(
        lambda cell, neighbours: (cell + neighbours[0] + 1) % 5,
        states=5,
        neighbourhood="vonNeumann",
    )
    patterns = [ll.Pattern("AB$C!", rule=rule).advance(steps) for steps in range(4)]
    assert [pattern.background for pattern in patterns] == [0, 1, 3, 2]
    assert [saved(pattern, tmp_path / f"p.{extension}") for pattern in patterns] == patterns
    assert pickle.loads(pickle.dumps(patterns)) == patterns


@pytest.mark.parametrize(
    "text",
    [
        DOT + MAZE,
        DOT.replace("!", "") + MAZE,
        DOT.replace("Maze", "maze") + MAZE,
        "o!\n" + MAZE,
        DOT + "@RULE Other\n" + TABLE.replace("0,1,0", "0,1,1") + MAZE,
        MAZE + "\n#N Dot\n" + DOT,
        f"My rule:\n[code]{MAZE}[/code]\nand a pattern: [code]{DOT}[/code]",
        f"[code]{DOT}{MAZE.rstrip()}[/code] Enjoy!",
        f"```\n{DOT}```\nThe rule:\n```\n{MAZE}```\nEnjoy!",
        textwrap.indent(DOT + MAZE, "    "),
        (DOT + MAZE).replace("\n", "\r\n"),
        (DOT + MAZE).replace(" ", "\xa0"),
    ],
)
def test_a_rule_in_the_text_wins_over_a_built_in_name(text):
    pattern = ll.Pattern(text)
    assert pattern == ll.Pattern("o!", rule=ll.Rule.from_source(MAZE))
    assert pattern.advance(2).population == 9
    assert "@RULE Maze" not in pattern.comments


@pytest.mark.parametrize("other", ["@RULE Other\n" + TABLE, "@RULE Maze\n@COLORS\n1 2 3 4\n"])
def test_a_rule_file_that_does_not_define_the_rule_stays_a_comment(other):
    pattern = ll.Pattern(DOT + other)
    assert (str(pattern.rule), pattern.comments) == ("B3/S12345", tuple(other.splitlines()))


def test_a_mistake_in_the_rule_has_its_line_in_the_file():
    with pytest.raises(ll.ParseError, match="not 5") as caught:
        ll.Pattern(DOT + MAZE + "0,1,1,0,1\n")
    assert caught.value.line == 9


CASES = json.loads((TESTS / "data/rule-cases.json").read_text())


@pytest.mark.parametrize("case", CASES[-3:], ids=lambda case: case["name"])
def test_golly_5s_results(case):
    end = ll.Pattern(case["text"]).advance(case["generations"])
    x, y, *_ = end.bounding_box
    assert end.shift(-x, -y) == ll.Pattern(case["result"], rule=end.rule)


PASTES = {
    "indented": lambda text: textwrap.indent(text, "  \t"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "forum": lambda text: f"Look:\n[code]{text.rstrip()}[/code]\n",
    "forum page": lambda text: f"Code: Select all\n\n{text}".replace(" ", "\xa0"),
    "markdown": lambda text: f"```rle\n{text}```\n",
    "header run on": lambda text: text.replace("\n", " ", 1),
    "no spaces": lambda text: text.replace(" = ", "=").replace(", ", ","),
}


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_every_family_reads_the_same_when_pasted(case, paste):
    text = case["text"]
    if paste == "header run on" and text.startswith("!"):
        text = "!\n" + text
    assert ll.Pattern(PASTES[paste](text)) == ll.Pattern(case["text"])
