"""Ships' lanes and times, and cells on a lattice."""

import pickle
import random

import numpy as np
import pytest

import lifeleap as ll
from plainly import TURNS
from rule_samples import cases

GLIDER, LWSS = ll.named("glider"), ll.Pattern("bo2bo$o$o3bo$4o!")


def flight(haystack, needle):
    (match,) = haystack.find(needle, all_orientations=True, phases=True)
    return match.direction, match.lane, match.time


@pytest.mark.parametrize("ship", [GLIDER, LWSS], ids=["glider", "lwss"])
@pytest.mark.parametrize("turn", TURNS)
def test_a_flight_is_the_same_at_any_time_and_for_any_needle(ship, turn):
    start = ship.transform(turn).shift(37, -(10**20))
    direction, lane, time = flight(start, ship)
    dx, dy = start.classify().displacement
    assert (
        direction == {-1: "N", 0: "", 1: "S"}[np.sign(dy)] + {-1: "W", 0: "", 1: "E"}[np.sign(dx)]
    )
    for count in 1, 2, 3, 1001:
        needle = ship.advance(count // 2).rotate(count).shift(count, 5)
        assert flight(start.advance(count), needle) == (direction, lane, time)
        # One that is so many generations ahead passes every place that much sooner.
        assert flight(start.advance(count).with_generation(0), ship) == (
            direction,
            lane,
            time - count,
        )
    aside = start.shift(0, 1) if dy == 0 else start.shift(1, 0)
    assert flight(aside, ship)[1] == lane + 1


def test_what_is_no_ship_has_no_flight():
    assert flight(ll.Pattern("3o!"), ll.Pattern("3o!")) == (None, None, None)


def test_a_match_is_still_a_tuple_of_six_and_pickles_with_its_flight():
    (match,) = GLIDER.shift(9, 2).find(GLIDER, phases=True)
    assert match == (9, 2, "identity", 0, (1, 1), (9, 2, 3, 3))
    again = pickle.loads(pickle.dumps(match))
    assert (again, again.lane, again.time) == (match, match.lane, match.time)
    assert repr(again).startswith("Match(dx=9")


def test_a_tape_reads_as_a_table():
    pytest.importorskip("pandas")
    tape, times = ll.Pattern("2o$2o!").shift(50, 0), [0, 90, 181, 275, 400]
    for time in times:
        tape |= GLIDER.advance(400 - time)
    matches = tape.find(GLIDER, all_orientations=True, phases=True)
    next(matches)
    table = matches.to_frame()
    assert list(table.time - table.time[0]) == times
    assert (set(table.direction), table.lane.nunique()) == ({"SE"}, 1)
    blocks = tape.find(ll.Pattern("2o$2o!")).to_frame()
    assert blocks[["x", "y", "width", "lane"]].values.tolist() == [[50, 0, 2, None]]
    assert list(ll.Pattern().find(GLIDER).to_frame()) == list(table)


def test_blocks_are_those_of_the_whole_array():
    rng = random.Random(0)
    for soup, generations in cases(60):
        pattern = soup.advance(generations)
        x, y, _, _ = soup.bounding_box or (0, 0, 0, 0)
        box = x - rng.randrange(60), y - rng.randrange(60), rng.randrange(200), rng.randrange(200)
        across, down = (rng.choice([1, 2, 3, 16, 23, 64, 500]) for _ in "xy")
        cells = pattern.to_array(box)
        assert np.array_equal(pattern.to_array(box, step=(across, down)), cells[::down, ::across])
        is_live = cells != pattern.background
        expected = np.zeros_like(cells[::down, ::across], dtype=int)
        rows, columns = np.nonzero(is_live)
        np.add.at(expected, (rows // down, columns // across), 1)
        assert np.array_equal(pattern.block_populations(box, (across, down)), expected)


def test_blocks_cost_what_is_in_them_and_not_their_area():
    pitch = 10**25 + 7
    pattern = GLIDER | GLIDER.shift(2 * pitch - 1, pitch)
    assert pattern.block_populations(None, pitch).tolist() == [[5, 0, 0], [0, 1, 4]]
    assert pattern.to_array(step=pitch).tolist() == [[0, 0, 0], [0, 0, 1]]
    assert ll.Pattern().block_populations(None, 5).shape == (0, 0)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: GLIDER.to_array(step=0), ValueError, "step must be at least 1"),
        (lambda: GLIDER.to_array(step=2.0), TypeError, "float"),
        (lambda: GLIDER.block_populations(None, (2, -1)), ValueError, "pitch"),
        (lambda: GLIDER.block_populations((0, 0, 10**9, 10**9), 2), ll.LimitError, "array"),
        (lambda: GLIDER.block_populations((0, 0, 10**40, 1), 10**39), ll.LimitError, "2\\^120"),
    ],
)
def test_bad_arguments_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
