"""`Pattern.advance_until`, against a look at every generation."""

import itertools
import random
import time

import numpy as np
import pytest
from run_cases import RULES, Future, methods_of, start_of

import lifeleap as ll
from lifeleap import until

LAST = 60
BLOCK, GLIDER, ACORN = ll.Pattern("2o$2o!"), ll.named("glider"), ll.named("acorn")


def assert_promise_is_kept(found, truths, every):
    """`truths` says whether the condition holds at each generation, and `found` is the answer."""
    last = len(truths) - 1
    samples = [count for count in [*range(0, last, every), last] if truths[count]]
    if not samples:
        assert found is None
        return
    assert samples[0] - every < found <= samples[0]
    assert truths[found]
    assert found == 0 or not truths[found - 1]
    first = truths.index(True)
    if all(truths[first : first + every]):
        assert found == first


def conditions(future, box, rng):
    """Each condition, with its truth at every generation."""
    counts, start = range(LAST + 1), future.start
    populations = [future.population(count, box) for count in counts]
    bound = int(rng.choice(populations))
    yield until.population_above(bound), [cells > bound for cells in populations]
    yield until.population_below(bound), [cells < bound for cells in populations]
    yield (lambda p: p.population == bound), [cells == bound for cells in populations]

    period, arrays = rng.choice([1, 2, 5]), [future.array(count, box) for count in counts]
    yield until.changes(period), [(arrays[n] != arrays[n % period]).any() for n in counts]

    later = start.advance(rng.randrange(LAST))
    if cells := list(later.crop(box or future.box).cells(states=True))[:4]:
        wanted = ll.Pattern.from_cells(cells, rule=start.rule, background=later.background)
        truths = [
            frame.background == wanted.background and all(frame[x, y] == s for x, y, s in cells)
            for frame in start.frames(counts)
        ]
        yield until.contains(wanted), truths

    if not start.advance(1).background:
        dot = ll.Pattern.from_cells([(0, 0)], rule=start.rule.with_grid(None))
        dots = start.counts(dot, counts, box=box)
        yield until.appears(dot, 2), [count >= 2 for count in dots]
        yield until.vanishes(dot), [count == 0 for count in dots]


@pytest.mark.parametrize("rule", RULES)
def test_each_condition_keeps_its_promise(rule):
    rng = random.Random(rule)
    future = Future(start := start_of(rule, rng.randrange(99)), LAST)
    methods = list(methods_of(start))
    for box in None, future.random_box(rng):
        for (condition, truths), every in itertools.product(
            conditions(future, box, rng), [1, 7, 40]
        ):
            options = {"every": every, "box": box, "method": rng.choice(methods)}
            found = start.advance_until(condition, LAST, **options)
            count = None if found is None else found.generation - start.generation
            assert_promise_is_kept(count, list(map(bool, truths)), every)
            if found is not None:
                future.check(found, count)


@pytest.mark.parametrize("every", [1, 3, 32, 33, 1000])
def test_populations_that_are_counted_in_batches(every):
    populations = ACORN.populations(range(5001))
    for bound in 7, 100, 290, 500, 800, 1056, 1057:
        found = ACORN.advance_until(until.population_above(bound), 5000, every=every)
        truths = [cells > bound for cells in populations]
        assert_promise_is_kept(found and found.generation, truths, every)
        assert found is None or found == ACORN.advance(found.generation)


def test_a_vast_interval_is_refined_to_one_generation():
    far = 10**30
    box = (far, 0, 10 * far, 100 * far)
    found = GLIDER.advance_until(until.population_above(0), 30 * far, every=7 * far, box=box)
    assert found.crop(box)
    assert not GLIDER.advance(found.generation - 1).crop(box)


def test_plain_cells_are_found_among_marks():
    found = GLIDER.to_history().advance_until(until.contains(GLIDER.shift(9, 9)), 100)
    assert found == GLIDER.to_history().advance(36)


def test_cells_that_stay_while_the_background_blinks_have_not_changed():
    soup = ll.soup(16, 16, seed=0, rule="B03/S23")
    before, after = soup.to_array((0, 0, 16, 16)), soup.advance(1).to_array((0, 0, 16, 16))
    y, x = np.argwhere(before == after)[0]
    assert soup.advance_until(until.changes(), 1, box=(x, y, 1, 1)) is None


@pytest.mark.parametrize("grid", ["", ":T24,24"])
def test_halting_is_what_settle_proves(grid):
    for seed in range(12):
        soup = ll.soup(12, 12, seed=seed, rule=f"B3/S23{grid}")
        ash, found = soup.settle().ash, soup.advance_until(until.halts(), 10**9)
        assert (found, found.generation) == (ash, ash.generation)
        assert soup.advance_until(until.halts(), ash.generation - 1) is None


def test_a_ship_that_will_hit_something_has_not_halted():
    near = (GLIDER | BLOCK.shift(20, 20)).settle().ash
    far = (GLIDER | BLOCK.shift(20 + 10**7, 20 + 10**7)).advance_until(until.halts(), 10**30)
    assert (far, far.generation) == (near.shift(10**7, 10**7), near.generation + 4 * 10**7)


def test_without_a_census_the_whole_must_repeat():
    wire = ll.Pattern.from_cells([(x, 0, 9 if x else 13) for x in range(3000)], rule="JvN29")
    found = wire.advance_until(until.halts(), 10**6)
    assert found == found.advance(1) != wire.advance(found.generation - 1)


def test_what_grows_for_ever_does_not_halt():
    assert ll.named("gosper-gun").advance_until(until.halts(), 10**30) is None
    chaos = ll.soup(32, 32, seed=1, rule="B34/S34")
    with pytest.raises(ll.LimitError, match="max_population"):
        chaos.advance_until(until.halts(max_population=1000), 10**30)


@pytest.mark.parametrize("every", [1, 64])
def test_a_search_goes_on_from_its_timeout(every):
    chaos = ll.soup(32, 32, seed=1, rule="B34/S34")
    condition = until.population_above(chaos.advance(1200).population)
    expected = chaos.advance_until(condition, 2000, every=every)
    stops, pattern = 0, chaos
    for timeout in itertools.count(0, 0.0005):
        try:
            found = pattern.advance_until(condition, 2000, every=every, timeout=timeout)
            break
        except ll.Timeout as error:
            stops, pattern = stops + 1, error.pattern
            assert every > 1 or pattern.generation <= expected.generation
    assert stops
    assert found == chaos.advance(found.generation)
    assert every > 1 or found == expected


def test_a_timeout_in_the_last_interval_is_not_past_the_answer():
    def is_late(pattern):
        if 0 < pattern.generation < 1000:
            raise TimeoutError("the caller's own")
        return pattern.generation > 5

    with pytest.raises(TimeoutError, match="caller's own"):
        GLIDER.advance_until(is_late, 1000, every=1000)

    def slowly(pattern):
        time.sleep(0.3 * (pattern.generation == 1000))
        return pattern.generation > 5

    with pytest.raises(ll.Timeout) as caught:
        GLIDER.advance_until(slowly, 1000, every=1000, timeout=0.2)
    assert caught.value.pattern.generation <= 6


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: GLIDER.advance_until(until.halts, 9), TypeError, r"until\.halts\(\.\.\.\)"),
        (lambda: GLIDER.advance_until(BLOCK, 9), TypeError, "not Pattern"),
        (lambda: GLIDER.advance_until(bool, 1e9), TypeError, "max_generations"),
        (lambda: GLIDER.advance_until(bool, 9, every=0), ValueError, "every"),
        (lambda: GLIDER.advance_until(until.halts(), 9, box=(0, 0, 5, 5)), ValueError, "no box"),
        (lambda: GLIDER.advance_until(until.contains(ll.Pattern()), 9), ValueError, "no cells"),
        (lambda: until.contains("2o!"), TypeError, "Pattern"),
        (lambda: until.changes(0), ValueError, "period"),
    ],
)
def test_bad_arguments_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
