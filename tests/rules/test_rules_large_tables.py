"""Tables that are too large to compile, and run as they are written."""

import pickle

import numpy as np
import pytest

import golly
import large_tables
import lifeleap as ll

SOURCES = {"Bridge": large_tables.bridge(), "TintedTrail": large_tables.tinted_trail()}


def soup(name, side=40):
    """Few live states, so that the transitions that need two alike are met."""
    cells = ll.soup(side, side, density=0.4, seed=1, rule="345/2/6").to_array()
    return ll.Pattern.from_array(cells, rule=ll.Rule.from_source(SOURCES[name]))


@pytest.mark.parametrize(
    ("name", "cells", "generations", "population"),
    [("Bridge", "A.A.B2$A.C.B2$C3.B!", 4, 14), ("TintedTrail", ".C$2.C$ECE!", 20, 27)],
)
def test_gollys_populations(name, cells, generations, population):
    pattern = ll.Pattern(f"x = 5, y = 5, rule = {name}\n{cells}\n{SOURCES[name]}")
    assert pattern.advance(generations).population == population


@golly.needs_golly
@pytest.mark.parametrize("name", SOURCES)
def test_golly_gives_the_same_cells(name, tmp_path):
    start = soup(name)
    start.rule.save(tmp_path / f"{name}.rule")
    start.save(tmp_path / "start.mc")
    expected = golly.cells(tmp_path / "start.mc", 30, algorithm="RuleLoader", rules=tmp_path)
    assert golly.cells_of(start.advance(30)) == expected


@pytest.mark.parametrize("name", SOURCES)
def test_it_agrees_with_the_plain_stepper_and_is_stored_and_drawn(name, tmp_path):
    start = soup(name)
    ll.check(start, 19)
    end = start.advance(100, method="tiles")
    assert end == start.advance(100, method="hashlife") != start
    assert pickle.loads(pickle.dumps(end)) == end
    for file in ["end.rle", "end.mc"]:
        end.save(tmp_path / file)
        assert ll.load(tmp_path / file) == end
    assert len(end.to_image().getcolors(10**6)) > 2


def test_repeated_variables_need_not_be_written_out(tmp_path):
    """Written out, the transition would be 256**4."""

    def rule(transition, names="abcd"):
        lines = [*large_tables.variables(names, range(256)), transition]
        return ll.Rule.from_source(large_tables.source("Huge", 256, "rotate8", lines))

    pairs = rule("0,a,a,b,b,c,c,d,d,d")
    ring = [[7, 200, 200], [7, 0, 9], [30, 30, 9]]
    start = ll.Pattern.from_array(ring, rule=pairs)
    assert start.advance(1)[1, 1] == 7
    assert start.with_cells({(0, 0): 8}).advance(1)[1, 1] == 0
    assert pairs == rule("0, e,e, f,f, g,g, h,h, h  # the same", "efgh")
    assert pairs != rule("0,a,a,b,b,c,c,d,d,a")

    start.advance(2, checkpoint=tmp_path / "run")
    assert start.advance(5, checkpoint=tmp_path / "run") == start.advance(5)
    with pytest.raises(ll.CheckpointError):
        start.with_rule(rule("0,a,a,b,b,c,c,d,d,a")).advance(9, checkpoint=tmp_path / "run")


def test_a_long_table_that_is_compiled_in_the_middle_of_a_run_gives_the_same_cells():
    """Each of its many searches is slow, so it is compiled after some thousands."""
    digits = np.random.default_rng(1).integers(0, 5, (40_000, 10))
    lines = ["".join(map(str, line)) for line in digits if line[:9].any()]
    rule = ll.Rule.from_source(large_tables.source("Long", 5, "rotate8reflect", lines))
    start = ll.soup(100, 100, density=0.8, seed=1, rule=rule)
    cells, after = start.to_array(), start.advance(1).to_array(start.bounding_box)
    first = {
        tuple(line[:9]): (at, line[9]) for at, line in reversed(list(enumerate(digits.tolist())))
    }
    for y, x in np.ndindex(98, 98):
        ring = cells[y : y + 3, x : x + 3].ravel()[[1, 2, 5, 8, 7, 6, 3, 0]].tolist()
        cell = int(cells[y + 1, x + 1])
        images = [
            (cell, *(way[turn:] + way[:turn])) for way in (ring, ring[::-1]) for turn in range(8)
        ]
        matches = [first[image] for image in images if image in first and any(image)]
        assert after[y + 1, x + 1] == min(matches, default=(0, cell))[1]


def test_a_line_whose_breaks_were_lost_meets_a_limit():
    with pytest.raises(ll.LimitError, match="line breaks"):
        ll.Rule.from_source(large_tables.source("Long", 2, "none", ["0," * 2**20]))
