"""`rewind`, `metafy`, `map_states` and the series of `state_counts`."""

from collections import Counter

import pytest

import lifeleap as ll
from plainly import states_of

GLIDER = ll.named("glider")


@pytest.mark.parametrize("name", ["glider", "lwss", "pulsar", "block", "copperhead"])
def test_rewind_undoes_advance(name):
    start = ll.named(name)
    for n in (0, 1, 7, 10**30 + 1):
        assert start.advance(n).rewind(n) == start == start.rewind(n).advance(n)
    assert [start.advance(9).rewind(n).generation for n in (4, 20)] == [5, 0]


def test_a_synthesis_is_rewound_object_by_object():
    synthesis = GLIDER | GLIDER.rotate(2).shift(12, 13) | ll.named("blinker").shift(30, 0)
    earlier = synthesis.rewind(1001)
    assert earlier.population == 13
    assert earlier.bounding_box.width > 500
    assert earlier.advance(1500) == synthesis.advance(499)


def test_what_has_no_past():
    with pytest.raises(ValueError, match="would have met"):
        (GLIDER | ll.named("block").shift(-20, -20)).rewind(200)
    with pytest.raises(ValueError, match="do not repeat"):
        ll.named("r-pentomino").rewind(1)
    with pytest.raises(ValueError, match="negative"):
        GLIDER.rewind(-1)


@pytest.mark.parametrize("pitch", [None, 1, 8, 37, (5, 11), (2, 100), 10**20])
@pytest.mark.parametrize("states", [2, 3])
def test_metafy_agrees_with_placing_each_unit(pitch, states):
    rule = ["B3/S23", "Immigration"][states - 2]
    soup = ll.soup(21, 18, seed=1, rule=rule).shift(-5, 3)
    units = [ll.soup(7, 6, density=0.7, seed=seed).shift(-1, 2) for seed in range(states)]
    across, down = pitch if isinstance(pitch, tuple) else (pitch or 7, pitch or 6)
    expected = {
        (across * x + i, down * y + j)
        for x in range(-5, 16)
        for y in range(3, 21)
        for i, j in units[soup[x, y]].cells()
    }
    assert set(soup.metafy(*units, pitch=pitch).cells()) == expected


def test_metafy_works_on_the_tree():
    far, off, on = ll.named("replicator").advance(12 * 2**20), ll.Pattern("o!"), GLIDER
    box = far.bounding_box
    tiled = far.metafy(off, on, pitch=2048)
    assert tiled.population == box.width * box.height + 4 * far.population
    assert GLIDER.metafy(off, on, pitch=4, box=(-1, -1, 5, 5)).count(off) == 20


def test_metafy_of_a_billion_cells_that_are_out_of_step_with_the_tree():
    field = ll.Pattern("o!").metafy(GLIDER, GLIDER, pitch=7, box=(0, 0, 15_000, 15_000))
    tiled = field.metafy(ll.Pattern("!"), ll.named("block"), pitch=3)
    unit = GLIDER.metafy(ll.Pattern("!"), ll.named("block"), pitch=3)
    assert tiled == ll.Pattern("o!").metafy(unit, unit, pitch=21, box=(0, 0, 15_000, 15_000))
    assert tiled.population == 20 * 15_000**2
    far = 21 * 12_345
    assert tiled.crop((far, far, 21, 21)) == unit.shift(far, far)


def test_map_states():
    soup = ll.soup(40, 40, seed=1, rule="QuadLife").with_generation(7).shift(10**30, 0)
    table = {1: 2, 2: 1, 3: 0}
    expected = {cell: table.get(s, s) for cell, s in states_of(soup).items() if s != 3}
    assert states_of(soup.map_states(table)) == expected
    life = soup.map_states(lambda state: 1, rule="B3/S23")
    assert (life.generation, life) == (7, ll.soup(40, 40, seed=1).shift(10**30, 0))
    inverse = life.map_states({0: 1, 1: 0})
    assert (inverse.background, set(inverse.cells())) == (1, set(life.cells()))
    for wrong, words in [({1: 5}, "become 5"), ({9: 1}, "no 9"), ({0: 1}, "background")]:
        with pytest.raises(ValueError, match=words):
            soup.map_states(wrong)


def test_state_counts_as_a_series():
    soup, generations = ll.soup(6, 6, seed=2, rule="QuadLife"), [40, 0, 3, 3]
    rows = soup.state_counts(generations)
    for n, row in zip(generations, rows, strict=True):
        cells = Counter(states_of(soup.advance(n)).values())
        assert row == {state: cells[state] for state in (1, 2, 3, 4)}
    with pytest.raises(TypeError, match="iterable"):
        soup.state_counts(5)


def test_a_billion_cells_are_rewound():
    unit = ll.named("glider") | ll.named("blinker").shift(20, 0) | ll.named("block").shift(0, 20)
    later = ll.Pattern("o!").metafy(unit, unit, pitch=64, box=(0, 0, 10**4, 10**4))
    assert later.advance(7).rewind(7) == later
