"""A file that was cut short never reads as another pattern, wherever that can be told."""

import pytest

import lifeleap as ll

TABLE = (
    "@RULE Maze\n@TABLE\nn_states:12\nneighborhood:vonNeumann\nsymmetries:rotate4\n"
    "0,1,0,0,0,1\n0,1,1,0,0,11\n"
)


def starts_that_misread(text, whole):
    """The starts of `text` that read without an error, and as something else than `whole`."""
    wrong = []
    # A lone # is a picture of one cell.
    for end in range(2, len(text)):
        try:
            if ll.Pattern(text[:end]) != whole:
                wrong.append(text[:end])
        except (ll.ParseError, ll.RuleError):
            pass
    return wrong


@pytest.mark.parametrize("rule", ["Life", ll.Rule.from_source(TABLE)], ids=["Life", "table"])
@pytest.mark.parametrize("extension", ["mc", "cells", "lif"])
def test_our_own_files_know_their_length(extension, rule, tmp_path):
    pattern = ll.soup(30, 12, seed=3).shift(-20, 100).with_rule(rule).with_metadata(name="N")
    pattern.save(tmp_path / f"p.{extension}")
    text = (tmp_path / f"p.{extension}").read_text()
    # Before it has said how long it is, a file is like one of an empty pattern.
    assert all(" Lines=" not in start for start in starts_that_misread(text, pattern))
    assert len(starts_that_misread(text, pattern)) < 60
    assert ll.Pattern(text.strip()) == pattern
    with pytest.raises(ll.ParseError, match=r'cut short\? If it was edited, delete "Lines='):
        ll.Pattern(text[: text.rindex("\n", 0, -1)])


def test_rle_that_lost_a_row_or_a_part_of_its_rule_is_refused():
    pattern = ll.Pattern("o9bo$3o2$9bo!", rule=ll.Rule.from_source(TABLE))
    assert starts_that_misread(pattern.to_rle(), pattern) == []


@pytest.mark.parametrize("data", ["bo$2bo", "bo$2bo$", "bo$2bo$b", "o$o$o", "3o$3o$ob", "3b"])
def test_rle_with_no_end_mark_must_fill_its_header(data):
    with pytest.raises(ll.ParseError, match=r"3 x 3 cells: is the text cut short\?") as caught:
        ll.Pattern(f"x = 3, y = 3\n{data}\n")
    assert (caught.value.line, caught.value.column) == (2, len(data) + 1)
    assert ll.Pattern(f"x = 3, y = 3\n{data}!") == ll.Pattern(f"{data}!")


@pytest.mark.parametrize("size", ["x = 3, y = 3", "x = 0, y = 0", "x = 2, y = -1"])
@pytest.mark.parametrize("data", ["bo$2bo$3o", "2bo2$o2b", "3o2$o$"])
def test_a_whole_pattern_needs_no_end_mark(size, data):
    assert ll.Pattern(f"#CXRLE Pos=-9,-9\n{size}\n{data}") == ll.Pattern(f"{data}!").shift(-9, -9)


def test_a_size_of_any_length_counts():
    text = ll.Pattern(f"o{10**30}bo!").to_rle()
    with pytest.raises(ll.ParseError, match="cut short"):
        ll.Pattern(text[: text.index("\no") + 2])


def test_a_file_can_still_be_edited(tmp_path):
    ll.Pattern("3o$o!").with_metadata(comments="one\ntwo").save(tmp_path / "p.cells")
    text = (tmp_path / "p.cells").read_text()
    assert ll.Pattern(text.replace("! one\n", "").replace("O..", "O") + "OO") == ll.Pattern(
        "3o$o$2o!"
    )
    # Golly keeps the comments when it saves a later, smaller generation over a macrocell.
    assert ll.Pattern("[M2] (golly 4.3)\n#CLIFELEAP Version=1 Lines=9 LastLine=9\n*$\n")
