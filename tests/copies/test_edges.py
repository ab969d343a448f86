"""The research questions across the joined edges of bounded grids."""

import pytest

import lifeleap as ll
from plainly import JOINED_GRIDS, TURNS, copies, flood_fill, folder, states_of, turned

BLOCK, GLIDER = ll.Pattern("2o$2o!"), ll.named("glider")
NEEDLES = [ll.Pattern(text) for text in ("o!", "2o!", "2o$o!", "obo!", "o$bo$bo!")]
each_grid = pytest.mark.parametrize("grid", [*JOINED_GRIDS, "T0,9", "T12,0", "P12,9"])


def on(grid, cells):
    rule = ll.Rule(f"B3/S23:{grid}")
    return ll.Pattern.from_cells([folder(rule)(*cell) for cell in cells], rule=rule)


def sparse_soups(grid, count):
    size = (10, 10) if grid == "S10" else (12, 9)
    return [ll.soup(*size, density=0.16, seed=n, rule=f"B3/S23:{grid}") for n in range(count)]


@pytest.mark.parametrize("grid", JOINED_GRIDS)
def test_the_plain_folding_gives_cells_the_neighbours_that_they_step_with(grid):
    soup = sparse_soups(grid, 1)[0].with_rule(f"B1357/S1357:{grid}")
    live, fold = set(soup.cells()), folder(soup.rule)
    places = {fold(x, y) for x in range(-6, 6) for y in range(-5, 5)}
    near = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]
    odd = {(x, y) for x, y in places if sum(fold(x + i, y + j) in live for i, j in near) % 2}
    assert set(soup.advance(1).cells()) == odd


def test_a_block_across_a_seam_is_one_block():
    block = on("T8,8", [(3, 3), (4, 3), (3, 4), (4, 4)])
    assert (block.count(BLOCK), block.count(ll.Pattern("o!"))) == (1, 0)
    assert list(block.find(BLOCK)) == [(3, 3)]


def test_a_block_that_touches_a_cell_across_a_seam_is_not_isolated():
    touched = on("T8,8", [(2, 0), (3, 0), (2, 1), (3, 1), (4, 2)])
    assert (touched.count(BLOCK), list(touched.find(BLOCK))) == (0, [])


@each_grid
def test_count_agrees_with_trying_every_place(grid):
    total = 0
    for soup in sparse_soups(grid, 9):
        for needle in NEEDLES:
            shape = states_of(needle)
            assert soup.count(needle) == len(copies(soup, [shape]))
            expected = len(copies(soup, turned(shape)))
            assert soup.count(needle, all_orientations=True) == expected
            total += expected
    assert total > 20


@each_grid
@pytest.mark.parametrize("isolated", [True, False])
def test_find_and_replace_agree_with_trying_every_place(grid, isolated):
    for soup, needle in zip(sparse_soups(grid, 10), NEEDLES * 2, strict=True):
        shape, fold = states_of(needle), folder(soup.rule)
        expected = copies(soup, turned(shape), isolated)
        options = {"all_orientations": True, "isolated": isolated}
        found, firsts = [], set()
        for dx, dy, orientation, *_ in soup.find(needle, **options):
            cells = [fold(x + dx, y + dy) for x, y in (TURNS[orientation](*c) for c in shape)]
            found.append(frozenset(cells))
            firsts.add(cells[0])
        assert (len(found), set(found)) == (len(expected), expected)
        assert soup.count(needle, **options) == len(expected)
        matched = set().union(*expected)
        assert set(soup.find(needle, **options).to_pattern().cells()) == matched
        dot = ll.Pattern.from_cells(list(shape)[:1])
        replaced = soup.replace(needle, dot, **options)
        assert set(replaced.cells()) == set(soup.cells()) - matched | firsts


def test_a_ring_round_a_strip_touches_only_itself():
    ring = on("T0,5", [(0, y) for y in range(5)])
    assert ring.count(ring) == 1
    assert (ring | ring.shift(10**30, 0) | ring.shift(5, 0) | ring.shift(6, 0)).count(ring) == 2
    assert ring.count(ll.Pattern("o$o$o$o$o$o!"), isolated=False) == 0


@pytest.mark.parametrize("grid", ["T12,9", "T12+5,9", "K12*,9", "K12,9*"])
def test_a_glider_is_one_glider_all_the_way_round(grid):
    glider = GLIDER.with_rule(f"B3/S23:{grid}")
    for n in range(0, 120, 3):
        later = glider.advance(n)
        assert later.apgcode() == "xq4_153"
        assert later.count(GLIDER, all_orientations=True, phases=True) == 1
        assert later.count(later, all_orientations=True) == 1
        assert later.objects() == [(later, "xq4_153")]
        assert later.rewind(n) == glider


def test_an_apgcode_is_of_the_whole_object():
    assert on("T8,8", [(3, 0), (4, 0), (3, 1), (4, 1)]).apgcode() == "xs4_33"


def test_a_census_joins_objects_across_the_seam_of_a_sphere():
    beehive = on("S20", [(x - 2, y - 11) for x, y in ll.named("beehive").cells()])
    assert beehive.settle().census == {"xs6_696": 1}


def test_a_full_grid_is_growing():
    found = ll.soup(6, 6, seed=1, rule="B2/S:T64,64").settle(max_population=200)
    assert found.growing
    assert found.pattern.population > 200


@each_grid
@pytest.mark.parametrize("reach", [1, 2])
def test_components_agree_with_a_flood_fill(grid, reach):
    for soup in sparse_soups(grid, 8):
        pieces = [frozenset(piece.cells()) for piece in soup.components(reach=reach)]
        assert (set(pieces), len(pieces)) == (flood_fill(soup, reach), len(set(pieces)))


@pytest.mark.parametrize("grid", ["T12,9", "T12+5,9", "T12,9-2", "T0,9"])
def test_shift_wraps_on_a_torus(grid):
    soup = sparse_soups(grid, 1)[0]
    for dx, dy in [(1, 0), (-7, 5), (40, -31), (10**30, -(10**25))]:
        assert soup.shift(dx, dy) == on(grid, [(x + dx, y + dy) for x, y in soup.cells()])
        assert soup.shift(dx, dy).advance(3) == soup.advance(3).shift(dx, dy)


def test_a_replicator_on_a_torus_needs_room_for_its_first_copies():
    replicator = ll.named("replicator")
    across = replicator.with_rule("B36/S23:T40,40").shift(18, 18)
    assert across.replication() == replicator.replication()
    cramped = replicator.shift(-2, -2).with_rule("B36/S23:T8,8")
    assert cramped.replication(explain=True).reason == "no room"


def test_an_oscillator_across_a_seam_is_analysed_whole():
    pulsar = ll.named("pulsar")
    across = pulsar.with_rule("B3/S23:T30,30").shift(9, 11)
    assert across.analyse()[:9] == pulsar.analyse()[:9]
    assert [rule.name for rule in across.rule_range()] == [r.name for r in pulsar.rule_range()]
