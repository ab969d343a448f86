"""Zip archives of patterns and their rules."""

import gzip
import io
import struct
import zipfile

import pytest

import golly
import lifeleap as ll

TABLE = "n_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n"
DOT = "x = 1, y = 1, rule = Sprout\nA!\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def save(tmp_path):
    def save(files):
        (tmp_path / "all.zip").write_bytes(zipped(files))
        return tmp_path / "all.zip"

    return save


@pytest.mark.parametrize(
    "files",
    [
        {"dot.rle": DOT, "Sprout.rule": "@RULE Sprout\n@TABLE\n" + TABLE},
        {"a/dot.RLE": DOT, "rules/sprout.table": TABLE, "Sprout.ruel": "?", "README": "Hello"},
        {"a\\dot.rle.gz": gzip.compress(DOT.encode()), "b\\Sprout.table": TABLE},
        {"dot": DOT, "Sprout.table": TABLE, "readme.txt": "Hello", "run.lua": "error()"},
        {"dot.rle": DOT, "__MACOSX/._dot.rle": "\0", "Sprout.table": TABLE, "empty/": ""},
        {"a/Sprout.table": TABLE.replace(":3", ":4"), "b/Sprout.table": TABLE, "b/dot.mc": DOT},
    ],
)
def test_the_pattern_is_read_with_its_rule(files, save, tmp_path):
    (tmp_path / "Sprout.table").write_text(TABLE.replace(":3", ":5"))
    pattern = ll.load(save(files))
    assert (pattern.rule.states, pattern.advance(1).population) == (3, 5)
    assert ll.load(io.BytesIO(zipped(files, zipfile.ZIP_STORED))) == pattern
    assert {path.name for path in tmp_path.iterdir()} == {"all.zip", "Sprout.table"}


def test_a_rule_may_lie_beside_the_archive_and_colours_in_it(save, tmp_path):
    files = {"dot.rle": DOT, "Sprout.table": TABLE, "Sprout.colors": "color=1 9 8 7"}
    assert ll.load(save(files)).rule.colours == {1: (9, 8, 7)}
    (tmp_path / "Sprout.table").write_text(TABLE)
    assert ll.load(save({"dot.rle": DOT})).rule.states == 3


def test_one_of_several_patterns_can_be_named(save):
    path = save({"one.rle": "o!", "x/two é.rle": "2o!", "x/one.rle": "3o!", "y/one.rle": "4o!"})
    with pytest.raises(ValueError, match=r'4 patterns.*"one.rle", "x/two é.rle".*member=.*all.zip'):
        ll.load(path)
    for member, population in [("one.rle", 1), ("two é.rle", 2), ("x/one.rle", 3)]:
        assert ll.load(path, member=member).population == population
        assert ll.load(path / member).population == population
        with path.open("rb") as file:
            assert ll.load(file, member=member).population == population
    with pytest.raises(ValueError, match=r'no "three.rle", but "one.rle"'):
        ll.load(path / "three.rle")


def test_a_rule_is_read_from_an_archive(save):
    files = {"p.rle": DOT, "a/Sprout.table": TABLE, "a/Sprout.colors": "color=1 9 8 7"}
    rule = ll.Rule.load(save(files))
    assert (rule, rule.colours) == (ll.load(save(files)).rule, {1: (9, 8, 7)})
    path = save({**files, "Other.table": TABLE})
    with pytest.raises(ValueError, match=r'2 rules to choose from: "a/Sprout\.table", "Other'):
        ll.Rule.load(path)
    assert ll.Rule.load(path / "Other.table").name == "Other"


def test_only_an_archive_has_members(tmp_path):
    (tmp_path / "p.rle").write_text("o!")
    with pytest.raises(ValueError, match="no zip archive"):
        ll.load(tmp_path / "p.rle", member="q.rle")
    with pytest.raises(OSError, match=r"q.rle"):
        ll.load(tmp_path / "p.rle/q.rle")


@pytest.mark.parametrize(
    ("files", "error", "explanation"),
    [
        ({}, ValueError, "is empty"),
        ({"make.py": "open('ran', 'w')"}, ValueError, 'runs no scripts: it has "make.py"'),
        ({f"{n}.rle": "o!" for n in range(999)}, ValueError, '"19.rle", and 979 more'),
        ({"p.rle": "x = 1, y = 1\no?!"}, ll.ParseError, r"line 2, column 2.*all\.zip.p\.rle"),
        ({"p.rle": DOT, "Sprout.table": TABLE + "0,1"}, ll.ParseError, r"line 5.*Sprout\.table"),
        ({"p.rle": DOT, "Sprout.rule": "@RULE Sprout"}, ll.RuleError, "no @TABLE"),
        ({"inner.zip": zipped({"p.rle": "o!"})}, ll.ParseError, "inside another"),
    ],
)
def test_what_is_wrong_is_named(files, error, explanation, save):
    with pytest.raises(error, match=explanation):
        ll.load(save(files))


def test_a_damaged_archive_is_refused_or_gives_the_right_cells():
    whole = zipped({"p.rle": "x = 3, y = 3\nbo$2bo$3o!"}, zipfile.ZIP_STORED)
    for at in range(4, len(whole)):
        with pytest.raises(ll.ParseError, match="cut short"):
            ll.Pattern(whole[:at])
        try:
            assert ll.Pattern(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]).population == 5
        except ValueError as error:
            assert "zip archive" in str(error)
    with pytest.raises(ll.ParseError, match="deflated or stored"):
        ll.Pattern(zipped({"p.rle": "o!"}, zipfile.ZIP_BZIP2))


def test_the_limits_on_size_hold(save):
    claimed = zipped({"p.rle": "o" * 998 + "!"}).replace(
        struct.pack("<I", 999), struct.pack("<I", 2**30)
    )
    with pytest.raises(ll.LimitError, match="512 MB"):
        ll.Pattern(claimed)
    size = 2**26 + 9
    large = zipped({"p.rle": DOT, "Sprout.table": " " * size})
    with pytest.raises(ll.LimitError, match="64 MB"):
        ll.Pattern(large)
    with pytest.raises((ll.LimitError, ll.ParseError)):
        ll.Pattern(large.replace(struct.pack("<I", size), struct.pack("<I", 9)))


@golly.needs_golly
@pytest.mark.parametrize("path", sorted(golly.PATTERNS.rglob("*.zip")), ids=lambda path: path.name)
def test_gollys_archives_read_as_their_unpacked_files_do(path, tmp_path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        for name in names:
            (tmp_path / name.split("/")[-1]).write_bytes(archive.read(name))
    patterns = [name for name in names if name.endswith((".rle", ".mc"))]
    for name in patterns:
        found = ll.load(path, member=name if len(patterns) > 1 else None)
        assert found == ll.load(tmp_path / name.split("/")[-1])
    if not patterns:
        with pytest.raises(ValueError, match="runs no scripts"):
            ll.load(path)
