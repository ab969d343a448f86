"""What is written is spelt as Golly 5 needs it, and opens again after Golly has saved over it."""

import pickle
import warnings

import pytest

import lifeleap as ll

TABLE = "@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n"
MAZE = ll.Rule.from_source("@RULE Maze\n" + TABLE)
HEXAGONAL = "MAPAAkEgCAAIgCEQEEgACoIgA"


def spelling_in_files(rule):
    text = ll.Pattern("o!", rule=rule).to_rle()
    assert ll.Pattern(text).rule == ll.Rule(rule)
    return text.partition("rule = ")[2].split()[0]


@pytest.mark.parametrize(
    ("rule", "spelling"),
    [
        ("R2,C0,M1,S7..10,B0..3,NM", "R2,C2,S6-9,B0-3"),
        ("R2,C3,M1,S0..0,B2..2,NN:T30,30", "R2,C3,S,B2,NN:T30,30"),
        ("R2,C0,M0,S6..9,B7..8,NM", "R2,C0,M1,S7..10,B7..8,NM"),
        ("W30History", "MAP"),
        ("W30Super", "MAP"),
        ("W30Investigator", "MAP"),
        (HEXAGONAL + "History", HEXAGONAL + "History"),
    ],
)
def test_a_rule_is_spelt_as_golly_reads_it(rule, spelling):
    assert spelling_in_files(rule).startswith(spelling)


def test_a_hexagonal_map_with_a_suffix_is_read_from_the_top_as_one_with_states_is():
    base = ll.Rule(HEXAGONAL + "Super").base
    soup = ll.soup(30, 30, seed=1, rule=base)
    with_states = soup.with_rule(HEXAGONAL + "/3").advance(1)
    assert {(x, y) for x, y, state in with_states.cells(states=True) if state == 1} == set(
        soup.advance(1).cells()
    )
    assert base != ll.Rule(HEXAGONAL)


def test_a_pickle_of_such_a_rule_keeps_its_meaning():
    """Pickles hold the map from the bottom row up."""
    marked = ll.Pattern("3o!", rule=HEXAGONAL + ":T40,40").to_history()
    assert ll.Rule._restore(1, HEXAGONAL + "History:T40,40", None) == marked.rule
    assert pickle.loads(pickle.dumps([marked, marked.rule])) == [marked, marked.rule]


def test_a_wall_kills_in_the_neighbourhood_that_the_rule_is_spelt_in():
    for rule, survives in [("B/S012345678History", False), ("B/S01234VHistory", True)]:
        start = ll.Pattern(ll.Pattern("A$.F!", rule=rule).to_rle())
        assert (start.advance(1)[0, 0] == 1) == survives


def test_nothing_follows_the_name_of_a_rule_file(tmp_path):
    rule = ll.Rule.from_source("@RULE Mine  by me, @TABLE too\n" + TABLE)
    rule.save(tmp_path / "Mine.rule")
    for text in [ll.Pattern("o!", rule=rule).to_rle(), (tmp_path / "Mine.rule").read_text()]:
        assert "@RULE Mine\n# by me, @TABLE too\n@TABLE" in text


def test_compressed_rle_says_that_golly_will_miss_its_table(tmp_path, monkeypatch):
    pattern = ll.Pattern("o!", rule=ll.Rule.from_source("@RULE Mine\n" + TABLE))
    with pytest.warns(UserWarning, match="Golly takes no rule from a compressed file"):
        pattern.save(tmp_path / "p.rle.gz")
    assert ll.load(tmp_path / "p.rle.gz") == pattern
    pattern.rule.save(tmp_path / "Mine.rule")
    monkeypatch.setenv("LIFELEAP_RULE_PATH", str(tmp_path))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        pattern.save(tmp_path / "p.rle.gz")


def saved_over(text):
    """What Golly leaves of a large RLE: the comments, and nothing below the end mark."""
    return text[: text.index("!\n") + 2]


def test_a_large_rle_keeps_its_rule_when_golly_saves_over_it():
    pattern = ll.soup(1200, 1100, seed=1, rule=MAZE)
    text = pattern.to_rle()
    assert len(text) > 10**6
    for again in [ll.Pattern(text), ll.Pattern(saved_over(text))]:
        assert (again, again.comments) == (pattern, ())
    edited = text[:-2] + "0\n"
    assert ll.Pattern(edited).rule not in [MAZE, ll.Rule("Maze")]


def test_rle_that_has_lost_its_rule_file_finds_it_or_says_so(tmp_path):
    pattern, path = ll.Pattern("o!", rule=MAZE), tmp_path / "p.rle"
    path.write_text(saved_over(pattern.to_rle()))
    for other in ["@RULE Maze\n", MAZE.source + "1,0,0,0,0,0\n"]:
        (tmp_path / "Maze.rule").write_text(other)
        with pytest.raises(ll.ParseError, match=r"is gone.*Maze\.rule"):
            ll.load(path)
    assert ll.load(path, rule=MAZE) == pattern
    MAZE.save(tmp_path / "Maze.rule")
    assert ll.load(path) == pattern
    changed = path.read_text().replace("rule = Maze", "rule = B36/S23")
    assert ll.Pattern(changed) == pattern.with_rule("HighLife")
    colours = ll.Pattern("ABC!", rule="QuadLife")
    assert ll.Pattern(saved_over(colours.to_rle())) == colours


@pytest.mark.parametrize("rule", [MAZE, ll.Rule("QuadLife")], ids=str)
def test_rle_for_pasting_only_names_its_table(rule):
    text = ll.Pattern("2A!", rule=rule).to_rle(table=False)
    assert text.splitlines()[0::2] == [f"x = 2, y = 1, rule = {rule}"]
    assert ll.Pattern(text, rule=rule).population == 2
