"""Saving, pickling, and what survives them."""

import copy
import errno
import gzip
import operator
import os
import pickle
import random
import shutil
import stat
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import lifeleap as ll

DATA = Path(__file__).parents[1] / "data"
RULES = {"B3/S23": 2, "B2-a/S12": 2, "B2/S34H": 2, "QuadLife": 5, "345/2/4": 4, "/2/256": 256}
EXTENSIONS = ["rle", "mc", "cells", "lif"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def random_pattern(rng, rule, reach):
    """Clusters and long runs, up to `reach` from the origin."""
    cells = {}
    for _ in range(rng.randrange(5)):
        left, top = (rng.randint(-reach, reach) for _ in "xy")
        for _ in range(rng.randrange(60)):
            x, y, state = rng.randrange(40), rng.randrange(40), rng.randrange(1, RULES[rule])
            cells |= {
                (left + x + step, top + y): state for step in range(rng.choice([1, 1, 2, 50]))
            }
    pattern = ll.Pattern.from_cells([(*at, state) for at, state in cells.items()], rule=rule)
    return pattern.with_generation(rng.choice([0, 1, 10**40]))


def saved(pattern, path):
    pattern.save(path)
    return ll.load(path)


def everything(p):
    return p, p.generation, p.background, p.name, p.author, p.comments


@pytest.mark.parametrize("reach", [0, 100, 2**31, 2**64, 10**60])
@pytest.mark.parametrize("rule", RULES)
def test_rle_macrocell_and_pickle_keep_everything(rule, reach):
    rng = random.Random(f"{rule} {reach}")
    for _ in range(8):
        pattern = random_pattern(rng, rule, reach)
        assert everything(ll.Pattern(pattern.to_rle())) == everything(pattern)
        assert everything(ll.Pattern(pattern.to_macrocell())) == everything(pattern)
        assert everything(pickle.loads(pickle.dumps(pattern))) == everything(pattern)


@pytest.mark.parametrize("rule", ["B3/S23", "B2-a/S12"])
def test_life_106_and_plaintext_keep_everything(rule, tmp_path):
    rng = random.Random(rule)
    for reach in [0, 100, 2**63, 10**30] * 3:
        far, near = random_pattern(rng, rule, reach), random_pattern(rng, rule, 100)
        assert everything(saved(far, tmp_path / "p.lif")) == everything(far)
        near = near.shift(-reach, reach)
        assert everything(saved(near, tmp_path / "p.cells")) == everything(near)


@pytest.mark.filterwarnings("ignore:the background")
@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_blinking_background_and_a_very_long_generation_come_back(extension, tmp_path):
    pattern = ll.Pattern("3o!", rule="B03/S23").with_generation(10**25_000).advance(1)
    assert everything(saved(pattern, tmp_path / f"p.{extension}")) == everything(pattern)


def test_runs_of_any_length_land_on_the_right_cells():
    rng = random.Random(1)
    for _ in range(200):
        text, cells, x, y = "", set(), 0, 0
        for _ in range(rng.randrange(40)):
            count, symbol = (
                rng.choice([1, 2, 15, 16, 17, 32, 63, 64, 65, 130]),
                rng.choice("..AABC$"),
            )
            if symbol == "." and rng.random() < 0.2:
                count = rng.choice([4096, 2**20, 2**32, 2**64]) - count
            text += f"{count}{symbol}"
            if symbol in "ABC":
                cells |= {(x + step, y, ".ABC".index(symbol)) for step in range(count)}
            x, y = (0, y + count) if symbol == "$" else (x + count, y)
        assert set(ll.Pattern(text + "!", rule="/2/4").cells(states=True)) == cells


def test_the_text_of_each_format(tmp_path):
    glider = ll.Pattern("bo$2bo$3o!")
    assert glider.to_rle() == "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    pattern = glider.shift(-1, 1).with_generation(9).with_rule("HighLife")
    pattern = pattern.with_metadata(name="N", author="A", comments="C")
    expected = {
        "rle": "#CXRLE Pos=-1,1 Gen=9\n#N N\n#O A\n#C C\n"
        "x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n",
        "mc": f"[M2] (lifeleap {ll.__version__})\n#R B36/S23\n#G 9\n"
        "#CLIFELEAP Version=1 Lines=3 LastLine=9\n#N N\n#O A\n#C C\n"
        "$$.......*$\n*$.*$**$\n4 0 0 1 2\n",
        "cells": "!Name: N\n!Author: A\n!Rule: B36/S23\n"
        "!Lifeleap: Version=1 Lines=3 LastLine=3 Pos=-1,1 Gen=9\n! C\n.O.\n..O\nOOO\n",
        "lif": "#Life 1.06\n#CLIFELEAP Version=1 Lines=5 LastLine=3 Gen=9\n"
        "#CNAME N\n#O A\n#D C\n#R B36/S23\n0 1\n1 2\n-1 3\n0 3\n1 3\n",
    }
    for extension, text in expected.items():
        pattern.save(tmp_path / f"p.{extension}")
        pattern.save(tmp_path / f"P.{extension.upper()}.GZ")
        pattern.save(tmp_path / "p.txt", format=extension)
        assert (tmp_path / f"p.{extension}").read_text() == text
        assert (
            gzip.decompress((tmp_path / f"P.{extension.upper()}.GZ").read_bytes()).decode() == text
        )
        assert (tmp_path / "p.txt").read_text() == text


def test_rle_lines_are_at_most_70_long():
    lines = ll.soup(200, 20, seed=1, rule="/2/200").to_rle().splitlines()
    assert 60 < max(map(len, lines)) <= 70


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("cells", ["!", "o2$o2$o!", "bo$2bo$3o!"])
def test_words_survive_exactly_and_stay_words(extension, cells, tmp_path):
    comments = ("", "  indented ", "Name: no", "Rule: B2/S", "x = 1, y = 1", "3o$!", "#R B2/S")
    comments += ("XRLE Pos=5,5", "LIFELEAP Background=1", "[M2]", "...", "生命\u2028\t#G 5", "")
    pattern = ll.Pattern(cells).with_metadata(name=": #1 $!", author="Zoë", comments=comments)
    assert pattern.comments == comments
    assert everything(saved(pattern, tmp_path / f"p.{extension}")) == everything(pattern)


def test_words_are_read_from_wherever_files_have_them():
    pattern = ll.Pattern("Title\n#N a\n#O b\n#c c\n# d\n#N e\nx = 1, y = 1\n#D f\no! g\nh\n")
    assert (pattern.name, pattern.author) == ("a", "b")
    assert pattern.comments == ("Title", "c", "d", "e", "f", "g", "h")


def test_with_metadata_changes_only_what_it_is_given():
    glider = ll.named("glider")
    changed = glider.with_metadata(author=None, comments=["a\r\nb", "c"])
    assert (changed.name, changed.author, changed.comments) == ("glider", None, ("a", "b", "c"))
    assert changed == glider
    assert glider.author == "Richard Guy"
    with pytest.raises(ValueError, match="one line"):
        glider.with_metadata(name="a\nb")
    with pytest.raises(TypeError):
        glider.with_metadata(comments=[1])


@pytest.mark.parametrize("combine", [operator.or_, operator.and_, operator.xor, operator.sub])
def test_a_combination_does_not_take_the_credit_of_a_part(combine):
    glider = ll.named("glider")
    combined = combine(glider, glider.shift(9, 0))
    assert (combined.name, combined.author, combined.comments) == (None, None, ())


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_bounded_pattern_keeps_its_place(extension, tmp_path):
    for corner in [(-4, -3), (0, 0), (3, 2)]:
        pattern = ll.Pattern.from_cells([corner], rule="B3/S23:K8*,6")
        assert saved(pattern, tmp_path / f"p.{extension}") == pattern


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize(("rule", "implied"), [("B0123478/S01234678", 1), ("B03/S23", 0)])
def test_a_background_that_golly_would_not_infer(rule, implied, extension, tmp_path):
    usual, other = (
        ll.Pattern.from_cells([(0, 0, 1 - background)], rule=rule, background=background)
        for background in (implied, 1 - implied)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert saved(usual, tmp_path / f"p.{extension}") == usual
        assert pickle.loads(pickle.dumps(other)) == other
    with pytest.warns(UserWarning, match="Golly"):
        assert saved(other, tmp_path / f"p.{extension}") == other


def test_version_1_of_the_background_comment_still_reads():
    assert ll.Pattern("#CLIFELEAP Version=1 Background=1\n#r B03/S23\no!").background == 1
    assert ll.Pattern("!Rule: B03/S23\n!Lifeleap: Version=1 Background=1\nO\n").background == 1


@pytest.mark.parametrize(
    ("name", "cause"), [("p.cells", "state 2"), ("p.lif", "state 2"), ("p.gz", r"\.rle, \.mc")]
)
def test_a_refused_save_leaves_the_old_file(name, cause, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=cause):
        ll.Pattern("AB!", rule="Immigration").save(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix
@pytest.mark.parametrize("name", ["p.rle", "p.mc.gz"])
def test_a_write_that_fails_midway_leaves_the_old_file(name, tmp_path):
    (tmp_path / name).write_text("old")
    script = (
        "import resource, sys, lifeleap as ll\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "ll.soup(300, 300, seed=1).save(sys.argv[1])"
    )
    command = [sys.executable, "-c", script, tmp_path / name]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert f"File too large: '{tmp_path / name}'" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix
def test_save_respects_permissions_and_links(tmp_path):
    glider, target, link = ll.named("glider"), tmp_path / "p.rle", tmp_path / "link.rle"
    (tmp_path / "usual").touch()
    link.symlink_to("p.rle")
    glider.save(link)
    assert target.stat().st_mode == (tmp_path / "usual").stat().st_mode
    target.chmod(0o640)
    glider.shift(1, 1).save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert ll.load(target) == glider.shift(1, 1)
    with pytest.raises(FileNotFoundError, match="missing"):
        glider.save(tmp_path / "missing/p.rle")


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="replaces fsync")
@pytest.mark.parametrize(
    ("number", "is_saved"), [(errno.EINVAL, True), (errno.ENOTSUP, True), (errno.EIO, False)]
)
def test_only_a_failed_fsync_is_a_failure_and_not_a_missing_one(number, is_saved, tmp_path):
    source = f"#include <errno.h>\nint fsync(int file) {{ errno = {number}; return -1; }}"
    library, path = tmp_path / "fsync.so", tmp_path / "p.rle"
    compiler = ["cc", "-shared", "-fPIC", "-o", library, "-xc", "-"]
    subprocess.run(compiler, input=source.encode(), check=True)
    path.write_text("o!")
    script = "import sys, lifeleap as ll; ll.Pattern('3o!').save(sys.argv[1])"
    environment = os.environ | {"LD_PRELOAD": str(library)}
    done = subprocess.run([sys.executable, "-c", script, path], env=environment, check=False)
    assert (done.returncode == 0, ll.load(path).population) == (is_saved, 3 if is_saved else 1)
    assert set(tmp_path.iterdir()) == {library, path}


def test_a_pickle_follows_the_nodes():
    pattern = ll.named("replicator").advance(12 * 10**30).shift(10**50 + 1, -3)
    packed = pickle.dumps(pattern)
    assert len(packed) < 200_000
    assert everything(pickle.loads(packed)) == everything(pattern)
    assert everything(copy.copy(pattern)) == everything(pattern)
    assert everything(copy.deepcopy([pattern])[0]) == everything(pattern)


def test_a_pickle_of_version_1_still_opens():
    pattern = pickle.loads((DATA / "pattern-v1.pickle").read_bytes())
    cells = ll.Pattern("AB$2.D!", rule="QuadLife").shift(10**30, -7)
    assert everything(pattern) == (cells, 10**20, 0, "name", "author", ("one", "two"))


def test_a_pickle_from_the_future_is_refused():
    restore, (version, state) = ll.named("glider").__reduce__()
    with pytest.raises(ValueError, match="newer lifeleap"):
        restore(version + 1, state)


def test_a_table_is_found_beside_the_file_and_travels_in_a_pickle(tmp_path):
    table = "@RULE Drift\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n"
    (tmp_path / "Drift.rule").write_text(table + "0,1,0,0,0,1\n1,0,0,0,0,0\n")
    (tmp_path / "p.rle").write_text("x = 1, y = 1, rule = Drift:P0,20\no!")
    with (tmp_path / "p.rle").open() as file:
        pattern = ll.load(file)
    assert saved(pattern, tmp_path / "p.mc") == pattern
    (tmp_path / "Drift.rule").unlink()
    script = "import pickle, sys; print(*pickle.load(sys.stdin.buffer).advance(5).cells())"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(pattern))
    assert printed.strip() == b"(0, 5)"
