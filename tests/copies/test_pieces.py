"""`components`, `objects`, the ash, and common names."""

import operator
import pickle
from collections import Counter
from functools import reduce

import pytest

import lifeleap as ll
from lifeleap._research.census import COMMON_NAMES
from plainly import flood_fill

GLIDER = ll.named("glider")


@pytest.mark.parametrize("reach", [1, 2, 5])
@pytest.mark.parametrize("density", [0.02, 0.2, 0.42])
def test_components_agree_with_a_flood_fill(density, reach):
    for seed, rule in enumerate(["B3/S23", "QuadLife"]):
        soup = ll.soup(90, 70, density=density / reach, seed=seed, rule=rule).shift(-37, 10**20)
        pieces = soup.components(reach=reach)
        assert {frozenset(piece.cells()) for piece in pieces} == flood_fill(soup, reach)
        assert sum(piece.population for piece in pieces) == soup.population
        assert reduce(operator.or_, pieces) == soup


def test_components_are_a_sequence():
    pieces = ll.soup(200, 200, density=0.1, seed=1).components()
    listed = list(pieces)
    assert len(listed) == len(pieces) > 2048
    assert [pieces[n] for n in (0, 1025, -1)] == [listed[n] for n in (0, 1025, -1)]
    assert pieces[5:2000:700] == listed[5:2000:700]
    assert pieces == listed == pickle.loads(pickle.dumps(pieces))
    assert ll.Pattern("!").components() == []
    with pytest.raises(IndexError):
        pieces[len(listed)]
    with pytest.raises(ValueError, match="reach"):
        GLIDER.components(reach=0)


def test_a_hundred_billion_components():
    replicator = ll.named("replicator")
    pieces = replicator.advance(12 * 10**30).components()
    assert len(pieces) == 2**37
    assert pieces[2**36 + 12345].digest() == replicator.digest()
    far = GLIDER.shift(10**2000, -7)
    assert set((GLIDER | far).components()) == {GLIDER, far}


def test_one_component_of_billions_of_cells():
    square = ll.Pattern("o!").metafy(ll.Pattern("!"), ll.Pattern("o!"))
    for _ in range(16):
        square = ll.Pattern("2o$2o!").metafy(ll.Pattern("!"), square)
    assert square.population == 2**32
    assert square.components() == [square]


@pytest.mark.parametrize("rule", ["B3/S23", "QuadLife", "Immigration", "B017/S1", "B3/S23:T24,24"])
def test_the_ash_is_the_objects_of_the_census(rule):
    settled = 0
    for seed in range(25):
        soup = ll.soup(10, 10, seed=seed, rule=rule)
        found = soup.settle(max_generations=3000, max_population=3000)
        if not found.settled:
            assert found.ash is None
            continue
        settled, ash = settled + 1, found.ash
        objects = ash.objects()
        assert (
            ash
            == soup.advance(ash.generation)
            == reduce(operator.or_, [ash - ash, *(one.pattern for one in objects)])
        )
        assert Counter(one.apgcode for one in objects) == found.census
        later = [one.pattern.advance(500) for one in objects]
        assert reduce(operator.or_, later, ash - ash) == ash.advance(500)
    assert settled > 3


def test_the_ash_can_come_after_the_lifespan():
    found = ll.Pattern("4o!").settle()
    assert (found.lifespan, found.ash.generation, found.ash.apgcode()) == (1, 2, "xs6_696")


@pytest.mark.parametrize("rule", ["Immigration", "QuadLife"])
def test_colours_settle_as_life_does(rule):
    coloured, plain = (ll.soup(16, 16, seed=3, rule=one).settle() for one in (rule, "B3/S23"))
    assert (coloured.lifespan, coloured.census) == (plain.lifespan, plain.census)
    assert set(coloured.ash.cells()) == set(plain.ash.cells())
    assert coloured.ash.rule == ll.Rule(rule)


def test_objects_before_they_have_settled():
    pentadecathlon = ll.named("pentadecathlon")
    for n in range(15):
        parts = [
            GLIDER,
            ll.named("block").shift(20, 20),
            pentadecathlon.advance(n).shift(0, 50),
            ll.named("r-pentomino").shift(0, 100),
        ]
        objects = reduce(operator.or_, parts).objects()
        assert [one.pattern for one in objects] == parts
        assert [one.name for one in objects] == ["glider", "block", "pentadecathlon", None]
    assert {one.apgcode for one in pentadecathlon.objects(max_period=14)} == {None}


def field(unit, side, pitch):
    return ll.Pattern("o!").metafy(unit, unit, pitch=pitch, box=(0, 0, side, side))


def as_set(objects):
    return {(frozenset(one.pattern.cells(states=True)), one.apgcode) for one in objects}


@pytest.mark.parametrize("rule", ["B3/S23", "QuadLife", "B017/S1"])
def test_many_objects_are_split_as_few_are(rule):
    """With some thousands in a regular pattern, that is first cut up on the tree."""
    tile = ll.Pattern("!", rule=rule)
    for n in range(8):
        soup = ll.soup(12, 12, seed=n, rule=rule).advance(40 + 20 * n)
        tile |= soup.shift(n % 4 * 201, n // 4 * 203)
    few, whole, expected = as_set(tile.objects(max_period=30)), tile - tile, set()
    copies = max(16, 2100 // len(tile.components(reach=2)) + 1)
    for dx in range(0, 1024 * copies, 1024):
        whole |= tile.shift(dx, 0)
        expected |= {(frozenset((x + dx, y, s) for x, y, s in cells), code) for cells, code in few}
    assert len(whole.components(reach=2)) > 2048
    objects = whole.objects(max_period=30)
    assert (as_set(objects), len(objects)) == (expected, len(expected))
    assert objects.census == Counter(code for _, code in expected if code)
    assert objects[-5:] == list(objects)[-5:]


@pytest.mark.parametrize("phase", [0, 5])
def test_the_objects_of_a_billion_cells(phase):
    parts = {"glider": (0, 0), "beacon": (10, 0), "pentadecathlon": (10, 20), "block": (0, 10)}
    unit = reduce(operator.or_, (ll.named(name).shift(*at) for name, at in parts.items()))
    objects = field(unit.advance(phase), 10**4, 64).objects()
    assert objects.census == {ll.named(name).apgcode(): 10**8 for name in parts}
    one = objects[314_159_265]
    assert (len(objects), one.pattern.apgcode()) == (4 * 10**8, one.apgcode)


def test_oscillators_that_touch_later_are_not_told_apart_among_many():
    blinker = ll.Pattern("o$o$o!")
    pair = blinker | blinker.shift(3, 0)
    assert [one.apgcode for one in pair.objects()] == [None]
    objects = field(pair, 100, 64).objects()
    assert (len(objects), objects.census) == (100**2, {})


def test_pieces_across_the_edges_of_a_large_torus():
    side = 2**7
    blocks = field(ll.named("block"), side, 16).shift(-8 * side, -8 * side)
    torus = blocks.with_rule(f"B3/S23:T{16 * side},{16 * side}").shift(-1, -1)
    assert torus.objects().census == {"xs4_33": side**2}
    pieces = torus.components()
    assert (len(pieces), pieces[0].population, pieces[-1].population) == (side**2, 4, 4)
    assert torus.replace(ll.named("block"), ll.Pattern("o!")).population == side**2


def test_what_cannot_settle_in_the_budget_is_refused():
    with pytest.raises(MemoryError):
        field(ll.named("block"), 10**6, 64).settle(timeout=5)


def test_a_huge_crowd_is_refused():
    line = ll.Pattern("o!").metafy(ll.Pattern("o!"), ll.Pattern("o!"), box=(0, 0, 2**39, 1))
    with pytest.raises(ll.LimitError, match="549755813888 cells"):
        line.objects()


def test_common_names_belong_to_true_codes():
    for code in COMMON_NAMES:
        assert ll.Pattern.from_apgcode(code).apgcode() == code
    for name in ["block", "beehive", "blinker", "toad", "beacon", "pulsar", "loafer", "copperhead"]:
        assert ll.common_name(ll.named(name).apgcode()) == name
    assert ll.common_name("xs8_rr") is None


def test_a_census_is_shown_with_names():
    found = ll.named("r-pentomino").settle()
    assert str(found).splitlines()[2].split() == ["8", "xs4_33", "block"]
    assert "<td>6</td><td>xq4_153</td><td>glider</td>" in found._repr_html_()
    assert "&lt;b&gt;" in ll.Census({"<b>": 1})._repr_html_()
    assert pickle.loads(pickle.dumps(ll.Census(found.census))) == found.census


@pytest.mark.parametrize("rule", ["B3/S23", "QuadLife:T300,200", "LifeHistory"])
@pytest.mark.parametrize(("density", "reach"), [(0.1, 1), (0.4, 1), (0.03, 3)])
def test_labels_and_census_agree_with_the_listed_pieces(rule, density, reach):
    live = "B3/S23" if rule == "LifeHistory" else rule
    soup = ll.soup(300, 200, density=density, seed=2, rule=live).with_rule(rule)
    pieces = soup.components(reach=reach)
    label_at = {cell: n for n, piece in enumerate(pieces, 1) for cell in piece.cells()}
    for box in (None, (-17, 40, 90, 33), (-999, 0, 3, 2), (0, 0, 0, 5)):
        left, top, width, height = box or soup.bounding_box
        rows = [range(top, top + height), range(left, left + width)]
        expected = [[label_at.get((x, y), 0) for x in rows[1]] for y in rows[0]]
        assert pieces.labels(box).tolist() == expected
    assert pieces.census == Counter(piece.digest() for piece in pieces)


def test_labels_and_census_of_a_hundred_billion_pieces():
    replicator = ll.named("replicator")
    pieces = replicator.advance(12 * 10**30).components()
    assert pieces.census == {replicator.digest(): 2**37}
    labels = pieces.labels(pieces[10**11].bounding_box)
    assert Counter(labels.flat) == {10**11 + 1: 12, 0: 13}
    with pytest.raises(ll.LimitError, match="smaller"):
        pieces.labels()
    with pytest.raises(ValueError, match="width"):
        pieces.labels((0, 0, -1, 1))
    crowd = replicator.advance(12 * (2**70 - 1)).components()
    with pytest.raises(ll.LimitError, match="crop"):
        crowd.labels(crowd[-1].bounding_box)
