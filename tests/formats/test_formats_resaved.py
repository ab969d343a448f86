"""Each format, saved again as people and their editors save text, is the same pattern."""

import gzip
import textwrap

import pytest

import lifeleap as ll

SAMPLES = {
    "rle": "#CXRLE Pos=-3,2 Gen=7\n#N Café\nx = 13, y = 4, rule = B36/S23\nbo$12bo2$\n3o!\n",
    "colours": "#N Café\nx = 4, y = 2, rule = QuadLife\nAB.D$\n2C!\n",
    "macrocell": "[M2] (golly 4.3)\n#R B36/S23\n#G 7\n#N Café\n.*$..*$***$\n4 0 1 1 0\n5 2 0 0 2\n",
    "life 1.05": "#Life 1.05\n#N Café\n#R 23/36\n#P -1 -1\n.*\n**\n#P 10 0\n*.*\n",
    "life 1.06": "#Life 1.06\n#N Café\n5 7\n-1 -2\n0 0\n",
    "plaintext": "!Name: Café\n!\n.O\n\n..O\nOOO\n",
    "picture": "# Café\n##.\n.#.\n..#\n",
    "mcell": "#MCell 4.00\n#GAME Generations\n#RULE 345/2/4\n#BOARD 20x10\n#WRAP 1\n#D Café\n"
    "#L .AB$3\n#L C\n",
}


def utf8(change):
    return lambda text: change(text).encode()


EDITS = {
    "crlf": utf8(lambda text: text.replace("\n", "\r\n")),
    "cr": utf8(lambda text: text.replace("\n", "\r")),
    "crlf twice": utf8(lambda text: text.replace("\n", "\r\r\n")),
    "mixed line ends": utf8(lambda text: text.replace("\n", "\r\n", 2)),
    "no last line end": utf8(str.rstrip),
    "dos end mark": utf8(lambda text: text + "\x1a"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "two boms": lambda text: ("\ufeff" + text).encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
    "gzip twice": lambda text: gzip.compress(gzip.compress(text.encode())),
    "indented": utf8(lambda text: textwrap.indent(text, "    ")),
    "indented by tabs": utf8(lambda text: textwrap.indent(text, "\t")),
    "trailing spaces": utf8(lambda text: text.replace("\n", " \t\n")),
    "wide spaces": utf8(lambda text: text.replace(" ", "  ")),
    "tabs": utf8(lambda text: text.replace(" ", "\t")),
    "no-break spaces": utf8(lambda text: text.replace(" ", "\xa0")),
    "blank lines around": utf8(lambda text: f"\n \n{text}\n\n"),
    "blank second line": utf8(lambda text: text.replace("\n", "\n\n", 1)),
    "title": utf8(lambda text: f"My best pattern, 2nd try!\n\n{text}"),
    "long title": utf8(lambda text: f"{'very ' * 100_000}long\n{text}"),
    "code fence": utf8(lambda text: f"```\n{text}```\n"),
    "chat": utf8(lambda text: f"```{text.rstrip()}```"),
    "forum": utf8(lambda text: f"[code]{text.rstrip()}[/code]"),
    "forum, after words": utf8(lambda text: f"Look at this: [CODE]{text}[/CODE]\n"),
}


def facts(pattern):
    return pattern, pattern.generation


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("kind", SAMPLES)
def test_same_pattern_and_words(kind, edit, tmp_path):
    (tmp_path / "saved").write_bytes(EDITS[edit](SAMPLES[kind]))
    pattern = ll.load(tmp_path / "saved")
    assert pattern.population >= 3
    assert facts(pattern) == facts(ll.Pattern(SAMPLES[kind]))
    assert "Café" in [pattern.name, *map(str.strip, pattern.comments)]


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize(
    ("edit", "refused"),
    [
        (str.upper, set()),
        (str.lower, {"colours", "mcell"}),
        (lambda text: text.replace("\n", "\n\n"), {"plaintext", "picture"}),
        (lambda text: text.replace("\n", " "), set(SAMPLES)),
        (lambda text: textwrap.indent(text, "> "), set(SAMPLES)),
    ],
    ids=["capitals", "small letters", "double-spaced", "on one line", "quoted"],
)
def test_same_pattern_or_an_error(kind, edit, refused):
    text = edit(SAMPLES[kind])
    if kind in refused:
        with pytest.raises(ll.ParseError):
            ll.Pattern(text)
    else:
        assert facts(ll.Pattern(text)) == facts(ll.Pattern(SAMPLES[kind]))


def test_a_line_may_be_very_long():
    assert ll.Pattern("x = 0, y = 0\n" + "2ob" * 500_000 + "!").population == 10**6
    assert ll.Pattern("OO." * 500_000).bounding_box == (0, 0, 1_499_999, 1)


def test_windows_letters():
    pattern = ll.Pattern("#N €5 “deal”\n#O Ekström\no!".encode("cp1252"))
    assert (pattern.name, pattern.author) == ("€5 “deal”", "Ekström")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_an_encoding_that_is_not_read_is_named(encoding):
    with pytest.raises(ll.ParseError, match="UTF-32 or in UTF-16 without a byte order mark"):
        ll.Pattern(SAMPLES["rle"].encode(encoding))
