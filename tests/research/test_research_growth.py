"""Guns, puffers and rakes in a census."""

import hashlib
import pickle
from collections import Counter

import pytest

import lifeleap as ll

BLOCK, GLIDER, PULSAR = ll.Pattern("2o$2o!"), ll.named("glider"), ll.named("pulsar")
GUN = ll.named("gosper-gun")
# Paul Callahan's ten cells, and Bill Gosper's second puffer.
TEN_CELLS = ll.Pattern("6bo$4bob2o$4bobo$4bo$2bo$obo!")
PUFFER = ll.Pattern("3bo$4bo$o3bo$b4o4$o$b2o$2bo$2bo$bo3$3bo$4bo$o3bo$b4o!")
# David Buckingham's space rake.
RAKE = ll.Pattern(
    "11b2o5b4o$9b2ob2o3bo3bo$9b4o8bo$10b2o5bo2bo2$8bo$7b2o8b2o$6bo9bo2bo$7b5o4bo2bo$8b4o3b2ob2o$"
    "11bo4b2o4$18b4o$o2bo13bo3bo$4bo16bo$o3bo12bo2bo$b4o!"
)


def code_by_definition(pattern, start, period):
    """apgsearch's code, from the populations of a pattern that gains the same in each `period`."""
    cells = pattern.populations(range(start, start + 3 * period))

    def least(holds):
        return next(p for p in range(1, period + 1) if all(holds(t, p) for t in range(period)))

    p = least(lambda t, p: cells[t + p] - cells[t] == cells[t + 2 * p] - cells[t + p])
    q = least(lambda t, q: cells[t + p] - cells[t] == cells[t + q + p] - cells[t + q])
    gain, squares, cubes = (
        sum((cells[t + q] - cells[t]) ** k for t in range(p)) for k in (1, 2, 3)
    )
    return f"yl{p}_{q}_{gain}_" + hashlib.md5(f"{squares}#{cubes}".encode()).hexdigest()


GUN_CODE = code_by_definition(GUN, 0, 30)


def sources(settlement):
    return {code: count for code, count in settlement.census.items() if code.startswith("yl")}


def test_a_switch_engine_has_catagolues_code():
    for pattern in TEN_CELLS, ll.hashsoup("k_lifeleap38631"):
        found = pattern.settle()
        assert sources(found) == {"yl144_1_16_afb5f3db909e60548f086e22ee3353ac": 1}
        assert (found.settled, found.growing, found.reason) == (False, True, "max_generations")
        assert (found.lifespan, found.ash, found.pattern.generation) == (None, None, 100_000)
    assert "block-laying switch engine" in str(found)
    assert pickle.loads(pickle.dumps(found)).census == found.census
    assert not pickle.loads(pickle.dumps(found)).settled


@pytest.mark.parametrize(("pattern", "period"), [(GUN, 30), (RAKE, 20), (PUFFER, 140)])
def test_codes_follow_their_definition(pattern, period):
    later = pattern.advance(8000)
    # The puffer's start leaves a pulsar, which is no part of it.
    for pulsar in (one for one in later.objects() if one.apgcode == PULSAR.apgcode()):
        later -= pulsar.pattern
    assert sources(pattern.settle()) == {code_by_definition(later, 0, period): 1}


@pytest.mark.parametrize("pattern", [GUN, RAKE, TEN_CELLS])
def test_the_census_does_not_depend_on_when_it_is_taken(pattern):
    later = (pattern.advance(n).rotate(n) for n in (1, 502, 3003, 20_000))
    assert all(one.settle().census == pattern.settle().census for one in later)


def test_output_is_not_counted_and_all_else_is():
    assert GUN.settle().census == {GUN_CODE: 1}
    beside = GUN | BLOCK.shift(3, -5) | PULSAR.shift(-40, 0) | GLIDER.shift(0, 100)
    assert beside.settle().census == {GUN_CODE: 1, "xs4_33": 1, "xq4_153": 1, PULSAR.apgcode(): 1}
    pair = GUN | GUN.flip("x").shift(-200, 0) | RAKE.rotate(2).shift(-300, -300)
    assert sources(pair.settle()) == {GUN_CODE: 2} | sources(RAKE.settle())


def test_growth_that_will_be_disturbed_is_not_named():
    doomed = GUN | GLIDER.flip("y").shift(-3000, 3000)
    assert doomed.settle(max_generations=5000).census == {}
    assert doomed.settle().lifespan == 12_219
    crossing = GUN | GUN.flip("x").shift(40_000, 0)
    blocked = RAKE | BLOCK.shift(50_000, 8)
    for pattern in crossing, blocked:
        assert pattern.settle(max_generations=5000).census == {}


def test_a_block_is_counted_exactly_if_the_stream_misses_it():
    verdicts = Counter()
    for x in range(2000, 2030):
        block = BLOCK.shift(x, 2000)
        named = (GUN | block).settle(max_generations=2000).census == {GUN_CODE: 1, "xs4_33": 1}
        is_missed = (GUN | block).advance(9000) == GUN.advance(9000) | block
        verdicts[named, is_missed] += 1
    # A glider can pass so close that the two share a neighbour, and yet do no harm.
    assert (verdicts[True, False], verdicts[False, True] <= 2) == (0, True)
    assert min(verdicts[True, True], verdicts[False, False]) > 5


@pytest.mark.parametrize("pattern", [GUN, RAKE, TEN_CELLS])
def test_the_limit_of_population_is_met_where_a_run_would_meet_it(pattern):
    found = pattern.settle(max_population=4000)
    populations = pattern.populations(range(found.pattern.generation + 1))
    assert (found.reason, len(sources(found))) == ("max_population", 1)
    assert max(populations[:-1]) <= 4000 < populations[-1]
