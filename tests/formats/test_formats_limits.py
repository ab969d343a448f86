"""Huge patterns cost their text, and past a limit they are refused."""

import gzip
import subprocess
import sys

import pytest

import lifeleap as ll


def tower(levels, children="{0} {0} {0} {0}"):
    """Macrocell with one node at each level."""
    nodes = (f"{level} {children.format(level - 3)}\n" for level in range(4, levels + 1))
    return "[M2]\n*$\n" + "".join(nodes)


@pytest.mark.parametrize("count", [99_999_999_999_999, 2**64, 10**2000], ids=["14", "20", "2000"])
def test_a_run_costs_its_digits(count):
    pattern = ll.Pattern(f"b{count}o{count}$3b{count}o!")
    assert pattern.population == 2 * count
    assert pattern.bounding_box == (1, 0, count + 2, count + 1)
    assert [pattern[count + step, count] for step in (2, 3)] == [1, 0]


def test_many_long_rows_cost_their_text():
    assert ll.Pattern("1000000007o$" * 100_001 + "!").population == 1_000_000_007 * 100_001


def test_a_very_deep_tree_is_read_and_written():
    pattern = ll.Pattern(tower(16_000))
    assert pattern.population == 4 ** (16_000 - 3)
    assert ll.Pattern(pattern.to_macrocell()) == pattern


LONG = "9" * 100_001
TOO_MUCH = {
    "count": (f"{LONG}o!", "digits"),
    "position": (f"#CXRLE Pos={LONG},0\no!", "digits"),
    "generation": (f"#CXRLE Gen={LONG}\no!", "digits"),
    "macrocell generation": (f"[M2]\n#G {LONG}\n", "digits"),
    "coordinate": (f"#Life 1.06\n0 -{LONG}\n", "digits"),
    "block": (f"#Life 1.05\n#P {LONG} 0\n*\n", "digits"),
    "wide": (f"o{LONG[:5000]}bo!", "depth"),
    "tall": (f"o{LONG[:5000]}$o!", "depth"),
    "wide in sum": ("o" + f"{LONG[:4932]}bo" * 2 + "!", "depth"),
    "far apart": (f"#Life 1.06\n0 0\n0 {LONG[:5000]}\n", "depth"),
    "deep": (tower(16_385), "depth"),
    "deep at once": ("[M2]\n4000000000 0 0 0 0\n", "depth"),
    "deep beyond 64 bits": (f"[M2]\n{LONG} 0 0 0 0\n", "depth"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_limits_on_reading(case):
    text, cause = TOO_MUCH[case]
    with pytest.raises(ll.LimitError, match=cause):
        ll.Pattern(text)


def test_limit_on_lines(tmp_path):
    with pytest.raises(ll.LimitError, match="lines of comment"):
        ll.Pattern("o!" + "\n#" * 10_000_001)
    with pytest.raises(ll.LimitError, match="rows"):
        ll.Pattern("O" + "\n" * 10_000_000 + "O")
    with pytest.raises(ll.LimitError, match="rows"):
        ll.Pattern("o10000000$o!").save(tmp_path / "p.cells")


def test_limit_on_decompressed_size(tmp_path):
    member = gzip.compress(b"b" * 2**24)
    with pytest.raises(ll.LimitError, match="512 MB"):
        ll.Pattern(member * 33)
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(ll.LimitError, match="1 GB"):
        ll.load(tmp_path / "sparse")


def test_a_row_that_golly_would_split_is_not_written(tmp_path):
    widest = ll.Pattern("ob" * 9999 + "o!")
    widest.save(tmp_path / "p.cells")
    with pytest.raises(ll.LimitError, match="19999 characters"):
        widest.with_cells({(19_999, 0): 1, (19_998, 0): 0}).save(tmp_path / "p.cells")
    assert ll.load(tmp_path / "p.cells") == widest


@pytest.mark.parametrize("extension", ["rle", "cells", "lif"])
def test_limits_on_writing_cells(extension, tmp_path):
    pattern = ll.named("replicator").advance(12 * 10**30)
    with pytest.raises(ll.LimitError, match=r"crop it, or save it as macrocell"):
        pattern.save(tmp_path / f"p.{extension}")
    assert not list(tmp_path.iterdir())


def test_to_rle_counts_the_digits_of_the_gaps():
    pair = ll.Pattern(f"o{10**4000}bo!")
    assert pair.to_rle().count("0") >= 4000
    with pytest.raises(ll.LimitError):
        ll.Pattern(f"1000000o{10**4000}bo!").to_rle()


def test_a_generation_that_could_not_be_read_is_not_written():
    glider = ll.named("glider")
    assert (
        ll.Pattern(glider.with_generation(10**100_000 - 1).to_rle()).generation == 10**100_000 - 1
    )
    with pytest.raises(ll.LimitError, match="digits"):
        glider.with_generation(10**100_000).to_macrocell()


def test_loading_under_a_small_budget_works_or_says_so():
    script = """
import lifeleap as ll
small, large = (ll.soup(side, side, seed=1).to_rle() for side in (300, 3000))
population = ll.Pattern(small).population
ll.configure(memory="1MB")
try:
    ll.Pattern(large)
except MemoryError:
    print(ll.Pattern(small).population == population)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
@pytest.mark.parametrize(
    "text",
    [
        tower(28, "{0} {0} 0 0"),
        f"#Life 1.05\n#P {10**4000} {10**4000}\n" + ("*" + "." * 15) * 400_000,
    ],
    ids=["millions of leaves in a row", "leaves with long places"],
)
def test_what_outgrows_its_text_or_its_tree_is_charged_to_the_budget(text, run_python, tmp_path):
    (tmp_path / "text").write_text(text)
    printed = run_python("""
        import resource
        ll.configure(memory="64MB", threads=1)
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        try:
            ll.load("text").to_rle()
        except MemoryError as error:
            print(error)
    """)
    assert "memory budget" in printed
