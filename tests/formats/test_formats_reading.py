"""What texts mean, and how those that mean nothing are refused."""

import gzip
import io
import json
from pathlib import Path

import pytest

import lifeleap as ll

CASES = json.loads((Path(__file__).parents[1] / "data/reading-cases.json").read_text())
GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def row(*states):
    return {(x, 0, state) for x, state in enumerate(states) if state}


@pytest.mark.parametrize("from_file", [False, True], ids=["text", "file"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reading_case(case, from_file, tmp_path):
    def read():
        if not from_file:
            return ll.Pattern(case["text"])
        (tmp_path / "case").write_bytes(case["text"].encode())
        return ll.load(tmp_path / "case")

    if "error" in case:
        with pytest.raises((ll.ParseError, ll.RuleError), match=case["error"]):
            read()
        return
    pattern = read()
    assert set(pattern.cells(states=True)) == {(*cell, 1)[:3] for cell in case["cells"]}
    assert str(pattern.rule) == case.get("rule", "B3/S23")
    assert pattern.generation == case.get("generation", 0)


@pytest.mark.parametrize(
    "text",
    [
        "bo$2bo$3o",
        "b\no$2\nb o$ 3o\n!",
        "BO$2BO$3O!",
        ".A$2.A$3A!",
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "x = 3, y = 3 b o$2bo$3o!",
        "x = 3, y = 3, rule = Life\tbo$2bo$ 3o!",
        "x = 3,\ny = 3,\nrule = B3/S23\nbo$2bo$3o!",
        "rule = 'B3/S23'; y = 3; x = 3\nbo$2bo$3o!",
        "x = 3 y = 3 rule =\nbo$2bo$3o!",
        "x = 3, y = 3 # a glider, at last!\nbo$\n#C costs $3!\n2bo$3o!",
        "Look at this!\n```rle\nx = 3, y = 3\nbo$2bo$3o\n```",
        "```\nbo$2bo$3o!\n```",
        "[code]x = 3, y = 3, rule = B3/S23\nbo$2bo$3o![/code]",
        "#R -1 -1\n#P 4 4\n#Rabbits come next\nx = 3, y = 3\nbo$2bo$3o!",
        "bo$2bo$3o!\nand a blinker:\nx = 3, y = 1\n3o!",
        "x\xa0=\xa03,\xa0y\xa0=\xa03\nbo$\u200b2bo$3o!",
        ".O.\n..O\nOOO",
        ".*\n..*\n***\n",
        ".#.\n..#\n###\n",
        "_x_\n__x\nxxx\n",
        ". O .\n. . O\nO O O\n",
        " *\n  *\n***\n",
        "\n     #\n      #\n    ###\n",
        ".O.\n        ..O\n        OOO",
        "# A glider\n.#.\n..#\n###\n",
        "#########\n# Glider\n#########\n.O.\n..O\nOOO\n",
        "Glider\n\n.O.\n..O\nOOO\n",
        "!\n.O\n..O\nOOO\n!\n",
        "! counted, as by dblife\n.O\n2.O\n3O\n",
        "#P 0 0\n.*\n..*\n***\n",
        "#Life 1.05\n#N\n#P\n.*\n\n..*\n#P\n***\n",
        "#Life 1.06\n1 0\n+2,1\n0\t2\n1, 2\n2 2\n2 2\n",
        "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#CCOLORS 9\n#L .A$..C$3\n#L B\n",
    ],
)
def test_ways_to_write_a_glider(text):
    pattern = ll.Pattern(text)
    assert set(pattern.cells()) == GLIDER
    assert str(pattern.rule) == "B3/S23"


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("x = 0, y = 0, rule = //256\nX2pAp\nXyO!", row(24, 25, 25, 48, 255)),
        ("x = 0, y = 0, rule = /2/5\noxbB!", row(1, 1, 0, 2)),
        ("#MCell 4.00\n#GAME Generations\n#RULE 23/3/100\n#L XaAaXbA", row(24, 25, 48, 49)),
        ("[M2]\n#R /2/3\n1 1 0 0 2\n", {(-1, 0, 1), (0, 1, 2)}),
        ("[M2]\n#R QuadLife\n*$\n", {(-4, -3, 1)}),
        ("[M2]\n#RB36/S23\n$\n4 1 1 1 1\n", set()),
        (f"#Life 1.06\n{-(10**40)} 3\n\u22121 {2**63}\n", {(-(10**40), 3, 1), (-1, 2**63, 1)}),
        (f"#Life 1.05\n#P {2**63 - 1} 0\n**\n", {(2**63 - 1, 0, 1), (2**63, 0, 1)}),
        (f"o{10**50}${10**40}bo!", {(0, 0, 1), (10**40, 10**50, 1)}),
        (f"#C first\n#cxrle pos = {10**30}, -1\no!", {(10**30, -1, 1)}),
        ("2k@!\n12.O\n", {(12, 1, 1)}),
        ("x = 0, y = 0\n", set()),
        ("!", set()),
        ("...\n...\n", set()),
    ],
)
def test_states_and_places(text, cells):
    assert set(ll.Pattern(text).cells(states=True)) == cells


@pytest.mark.parametrize(
    ("text", "corner"),
    [
        ("x = 4, y = 4, rule = B3/S23:T8,8\no!", (-2, -2)),
        ("x = 0, y = 0, rule = B3/S23:T8,8\no!", (-4, -4)),
        ("x = 20, y = 2, rule = B3/S23:P8,8\no!", (-4, -4)),
        ("x = 20, y = 2, rule = B3/S23:P0,8\no!", (-10, -1)),
        ("#CXRLE Gen=3\nx = 4, y = 4, rule = B3/S23:T8,8\no!", (-2, -2)),
        ("#CXRLE Pos=1,1\nx = 4, y = 4, rule = B3/S23:T8,8\no!", (1, 1)),
        ("#r B3/S23:T8,8\n4o!", (0, 0)),
        ("#r B3/S23:T8,8\n8o!", (-4, 0)),
        ("#MCell 4.00\n#BOARD 10x10\n#WRAP 1\n#L 4A$A", (-2, -1)),
        ("#MCell 4.00\n#BOARD 11x11\n#L 4A$A", (-1, 0)),
    ],
)
def test_place_on_a_bounded_grid(text, corner):
    assert ll.Pattern(text).bounding_box[:2] == corner


def test_cells_off_a_bounded_grid_are_not_dropped():
    with pytest.raises(ValueError, match="grid"):
        ll.Pattern("x = 2, y = 2, rule = B3/S23:T4,4\n8o!")


@pytest.mark.parametrize("marks", [("[code]", "[/code]"), ("```", "```"), ("`", "`")])
def test_a_header_may_share_its_line_with_a_code_mark(marks):
    pattern = ll.Pattern("x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!".join(marks))
    assert (set(pattern.cells()), str(pattern.rule), pattern.comments) == (GLIDER, "B36/S23", ())


def test_a_timeline_gives_its_first_frame():
    text = "[M2]\n#G 15\n#FRAMES 2 7 2^3\n*$\n4 0 0 0 1\n#FRAME 0 2\n4 1 0 0 0\n#FRAME 1 3\n"
    pattern = ll.Pattern(text)
    assert (list(pattern.cells()), pattern.generation, pattern.comments) == ([(0, 1)], 7, ())


def test_a_generation_may_have_commas():
    assert ll.Pattern("#CXRLE Pos=0,0 Gen=1,000,001\no!").generation == 1_000_001
    assert ll.Pattern("[M2]\n#G 12,345\n").generation == 12_345


@pytest.mark.parametrize(
    ("rule", "generation", "background"),
    [("B0123478/S01234678", 0, 1), ("B03/S23", 4, 0), ("B03/S23", 5, 1), ("B0/S4V", 0, 1)],
)
def test_the_background_is_gollys(rule, generation, background):
    pattern = ll.Pattern(f"#CXRLE Gen={generation}\nx = 1, y = 1, rule = {rule}\no!")
    assert (pattern.background, list(pattern.cells())) == (background, [(0, 0)])
    assert pattern[0, 0] == 1 - background


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("", 1, 1, "empty"),
        ("#C nothing else\n", 1, 1, "only comments"),
        ("x = 3, y = 3\n", 1, 1, "no data"),
        ("x = 3, y = 3\nbo$2", 2, 5, "cut short"),
        ("x = three, y = 3\no!", 1, 5, "whole number"),
        ("#N é\r\nx = 1, y = 1\r\n\u00a0oé!", 3, 3, "'é'"),
        ("bo$2b?o!", 1, 6, "'?'"),
        ("o?o!", 1, 2, "'?'"),
        ("x = 1, y = 1\no0bo!", 2, 3, "count of 0"),
        ("x = 1, y = 1\nAB!", 2, 2, "state 2"),
        ("x = 1, y = 1\noBo!", 2, 2, "state 2"),
        ("x = 1, y = 1, rule = //256\nyP!", 2, 1, "state 256"),
        ("x = 1, y = 1, rule = //99\nAp$A!", 2, 2, "prefix"),
        ("x = 1, y = 1\no$\nx = 1, y = 1\no!", 3, 3, "'='"),
        ("#CXRLE Pos=1.5,2\no!", 1, 12, "Pos=x,y"),
        ("#CXRLE Gen=-5\no!", 1, 12, "generation"),
        ("#CXRLE Gen=1e+30\no!", 1, 12, "generation"),
        ("#CLIFELEAP Version=2\no!", 1, 20, "newer"),
        ("[M2]\n.........*$\n", 2, 9, "8 x 8"),
        ("[M2]\n$$$$$$$$*$\n", 2, 9, "8 x 8"),
        ("[M2]\n*$\n4 0 0 1\n", 3, 1, "five numbers"),
        ("[M2]\n*$\n4 0 0 0 1 1\n", 3, 11, "five numbers"),
        ("[M2]\n*$\n4 0 0 0 2\n", 3, 9, "not defined"),
        ("[M2]\n*$\n4 0 0 0 1\n**$\n", 4, 1, "cut short"),
        ("[M2]\n1 0 2 0 0\n", 2, 5, "state 2"),
        ("[M2]\n0 0 0 0 0\n", 2, 1, "level"),
        ("[M2] (golly 4.3) #R B3/S23 *$ 4 0 0 0 1", 1, 18, "line breaks"),
        ("#Life 1.06\n1 2\n3\n", 3, 1, "two whole numbers"),
        ("#Life 1.06\n1 2 3\n", 2, 1, "two whole numbers"),
        ("#Life 1.06\n1.5 2\n", 2, 1, "two whole numbers"),
        ("#Life 1.06 1 2 3 4", 1, 11, "end of the line"),
        ("#Life 1.05\n#P 1\n*\n", 2, 4, "#P"),
        ("#Life 1.05\n#P 1 1\n*?*\n", 3, 2, "row of cells"),
        ("0 1\n1 1\n", 1, 1, "#Life 1.06"),
        ("#MCell 4.00\n#BOARD big\n#L A\n", 2, 8, "board size"),
        ("#MCell 4.00\n#L A$\nAA\n", 3, 1, "starts with #"),
        ("!\n.O\n2k@!\nO\n", 3, 1, "cursor"),
        ("!\n.1.\nOOO\n", 2, 2, "cell of a picture"),
        (".O?.\n..O.\n", 1, 3, "cell of a picture"),
        ("#..\n#?.\n", 2, 2, "cell of a picture"),
        ("!Name: x\n.O.\n..Q\n", 3, 3, "cell of a picture"),
        (".O.\n\n..O\n\nOOO\n", 2, 1, "blank"),
        ("!Name: x\n\n.O\n\n..O\n\nOOO\n", 4, 1, "blank"),
        (".O\n  O\nOOO\n", 2, 1, "indented"),
        ("# Glider\n#\n.#.\n..#\n###\n", 2, 1, "comment or a row"),
        ("#Life 1.05\n#P 0 0\n##.\n.#.\n", 4, 2, "row of cells"),
        ("x = 1, y = 1, rlue = B36/S23\no!", 1, 15, '"rule"'),
        ("..O O\n", 1, 4, "ambiguous"),
        ("{\\rtf1\\ansi\nx = 1, y = 1\\\no!}", 1, 1, "rich text"),
        ("<pre>\nx = 1, y = 1\no!\n</pre>", 1, 1, "web page"),
        ("version https://git-lfs.github.com/spec/v1\n", 1, 1, "Git LFS"),
        ("o$\0o!", 1, 3, "binary"),
    ],
)
def test_an_error_names_the_place_and_the_cause(text, line, column, cause):
    with pytest.raises(ll.ParseError) as caught:
        ll.Pattern(text)
    assert cause in str(caught.value)
    assert (caught.value.line, caught.value.column) == (line, column)


@pytest.mark.parametrize(
    "text",
    [
        "hello world",
        "Hello, world!",
        "404: Not Found",
        "404",
        "bob",
        "box!",
        "you too!",
        "XOXO",
        "-----",
        "B3/S23",
        "xq4_153",
        "Shopping\n* eggs\n* milk\n",
        "Wait for it\n...\n",
        "Title\n*****\n",
        "# Heading\n\nSome prose.\n",
        "x = 5\nprint(x)\n",
        "name,age\nbob,3\n",
        '{"cells": [[0, 0]]}',
        "010\n001\n111\n",
        "#!/bin/sh\n",
        "!important\n",
    ],
)
def test_text_that_is_no_pattern_is_refused(text):
    with pytest.raises(ll.ParseError):
        ll.Pattern(text)


@pytest.mark.parametrize("name", ["gemini.mc.gz", "bo.rle", "~/patterns/x", "C:\\life\\A.CELLS"])
def test_a_file_name_points_to_load(name):
    with pytest.raises(ll.ParseError, match=r"load\("):
        ll.Pattern(name)
    with pytest.raises(TypeError, match=r"load\("):
        ll.Pattern(Path(name))


def test_a_name_points_to_named():
    with pytest.raises(ll.ParseError, match=r'named\("glider"\)'):
        ll.Pattern("glider")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("x = 1, y = 1, rule = B45/S23L\no!", "B45/S23L"),
        ("[M2]\n#R NoSuchRule\n*$\n", "NoSuchRule"),
        ("[M2]\n#RNoSuchRule\n*$\n", "NoSuchRule"),
        ("#Life 1.05\n#R 9/9\n*\n", "9/9"),
        ("!Rule: NoSuchRule\nO\n", "NoSuchRule"),
        ("#MCell 4.00\n#GAME Vote for Life\n#RULE 23/3\n#L A\n", "Vote for Life"),
    ],
)
def test_a_rule_that_cannot_run_is_named_and_can_be_overridden(text, named):
    with pytest.raises(ll.RuleError, match=named):
        ll.Pattern(text)
    pattern = ll.Pattern(text, rule="HighLife")
    assert (str(pattern.rule), pattern.population) == ("B36/S23", 1)


def test_load_takes_paths_and_open_files_and_goes_by_content(tmp_path):
    path = tmp_path / "glider.mc"
    path.write_bytes(gzip.compress(b"bo$2b") + gzip.compress(b"o$3o!"))
    with path.open("rb") as packed, gzip.open(path, "rt") as text:
        sources = [path, str(path), bytes(path), packed, text, io.StringIO("bo$2bo$3o!")]
        assert [set(ll.load(source).cells()) for source in sources] == [GLIDER] * len(sources)
    assert set(ll.Pattern(path.read_bytes()).cells()) == GLIDER
    assert str(ll.load(path, rule="HighLife").rule) == "B36/S23"


def test_load_says_what_is_wrong_with_a_file(tmp_path):
    path = tmp_path / "pattern.rle"
    with pytest.raises(FileNotFoundError, match=r"pattern\.rle"):
        ll.load(path)
    with pytest.raises(OSError, match=tmp_path.name):
        ll.load(tmp_path)
    with pytest.raises(TypeError, match="a path or an open file"):
        ll.load(3)
    packed = gzip.compress(b"bo$2bo$3o!")
    for content, cause in [(packed[:-5], "cut short"), (packed[:-8] + bytes(8), "damaged")]:
        path.write_bytes(content)
        with pytest.raises(ll.ParseError, match=rf"{cause}.*pattern\.rle"):
            ll.load(path)
    path.write_bytes(b"7z\xbc\xaf\x27\x1c")
    with pytest.raises(ll.ParseError, match="7z archive"):
        ll.load(path)


HISTORICAL = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"


@pytest.mark.parametrize(
    ("game", "spelling", "rule", "data", "states"),
    [
        ("Larger than Life", "R5,C0,M1,S34..58,B34..45,NM", "Bosco's Rule", "A.C", (1, 0, 1)),
        ("Larger than Life", "R10,C255,M1,S2..3,B3..3,NM", "ModernArt", "AaA", (1, 25)),
        ("Rules table", "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1", "Life", "2A", (1, 1)),
        ("Rules table", HISTORICAL, "LifeHistory", "A2B", (1, 2, 2)),
        ("Rules table", HISTORICAL + ",\n#RULE 0,8,8", "LifeHistory", "B2CEH", (2, 5, 5, 3, 4)),
    ],
)
def test_mcells_spellings_of_other_families(game, spelling, rule, data, states):
    pattern = ll.Pattern(f"#MCell 4.20\n#GAME {game}\n#RULE {spelling}\n#L {data}\n")
    assert (pattern.rule, set(pattern.cells(states=True))) == (ll.Rule(rule), row(*states))
