"""Every method gives the plain stepper's cells, and the known answers."""

import math
import random
import threading
from pathlib import Path

import pytest

import lifeleap as ll
from rule_samples import FAMILIES, assert_plain_stepper_agrees, cases, methods

METHODS = ["auto", "hashlife", "tiles", "streamlife"]
TESTS = Path(__file__).parents[1]


@pytest.mark.parametrize("simd", ["avx512", "avx512vl", "avx2", "neon", "portable"])
def test_methods_agree_with_the_plain_stepper_on_each_kernel(simd, run_python, monkeypatch):
    monkeypatch.setenv("LIFELEAP_SIMD", simd)
    if run_python("print(ll.stats().simd)").strip() != simd:
        pytest.skip(f"this CPU has no {simd}")
    code = """
        import sys
        sys.path.insert(0, sys.argv[1])
        from rule_samples import assert_plain_stepper_agrees, cases, methods
        checked = 0
        for start, n in cases(120):
            results = {method: start.advance(n, method=method) for method in methods(start)}
            assert_plain_stepper_agrees(start, n, results)
            checked += 1
        print(checked)
    """
    assert run_python(code, TESTS).strip() == "120"


@pytest.mark.parametrize("rule", ["B3/S23", "B03/S23", "B0123478/S01234678", "B3/S238"])
@pytest.mark.parametrize("background", [0, 1])
def test_every_background_under_every_kind_of_rule(rule, background):
    start = ll.soup(20, 20, seed=1, rule=rule, background=background)
    for n in (1, 2, 9, 32, 33):
        results = {method: start.advance(n, method=method) for method in methods(start)}
        assert_plain_stepper_agrees(start, n, results)


@pytest.mark.parametrize(
    "rule", ["B3/S23", "B36/S23", "B2-a/S12", "B03/S23", "345/2/4", "QuadLife"]
)
def test_hashlife_on_one_small_active_site(rule):
    # So few nodes are new at a time that they skip the batches. Empty tables fill up on the way.
    for seed in range(4):
        ll.clear_cache()
        start, n = ll.soup(5 + seed, 6, density=0.5, seed=seed, rule=rule), 128 + 21 * seed
        assert_plain_stepper_agrees(start, n, {"hashlife": start.advance(n, method="hashlife")})


@pytest.mark.parametrize("threads", [1, 3])
def test_hashlife_on_small_active_sites_for_long_in_little_memory(run_python, threads):
    code = f"""
        ll.configure(threads={threads}, memory="2MB")
        for seed in range(40):
            start = ll.soup(9, 9, seed=seed) | ll.soup(9, 9, seed=seed + 40).shift(300, 170)
            print(start.advance(3000, method="hashlife") == start.advance(3000, method="tiles"))
        print(ll.stats().collections > 0)
    """
    assert run_python(code).split() == ["True"] * 41


def stream(rng, count, heading):
    """Gliders in one lane, unevenly spaced, that will pass the origin."""
    glider = ll.named("glider")
    dx, dy = glider.classify().displacement
    cells, distance = ll.Pattern(), rng.randrange(20, 60)
    for _ in range(count):
        cells |= glider.advance(rng.randrange(4)).shift(-distance * dx, -distance * dy)
        distance += rng.randrange(8, 90)
    return cells.rotate(heading)


@pytest.mark.parametrize("lanes_apart", range(-16, 17))
def test_methods_agree_on_colliding_and_near_missing_streams(lanes_apart):
    rng = random.Random(lanes_apart)
    turn = rng.randrange(4)
    start = stream(rng, 25, turn) | stream(rng, 25, turn + 2).shift(lanes_apart, 0)
    if lanes_apart % 3 == 0:
        start |= stream(rng, 3, turn + 1).shift(rng.randrange(300), 0)
    if lanes_apart % 4 == 0:
        start |= ll.Pattern("2o$2o!").shift(rng.randrange(-14, 14), 0)
    for n in (4096, rng.randrange(9000)):
        ll.clear_cache()
        expected = start.advance(n, method="tiles")
        for method in ("streamlife", "hashlife", "auto"):
            ll.clear_cache()
            assert start.advance(n, method=method) == expected, (method, n)


@pytest.mark.parametrize("turn", range(4))
def test_methods_agree_on_a_stream_that_runs_between_two_others(turn):
    rng = random.Random(turn)
    for lanes_apart in range(-24, 25):
        far = rng.randrange(40, 1500) * (-1 if lanes_apart > 0 else 1)
        start = stream(rng, 12, turn) | stream(rng, 12, turn + 2).shift(lanes_apart, 0)
        start |= stream(rng, 12, turn + 2).shift(far, 0)
        ll.clear_cache()
        assert start.advance(4096, method="streamlife") == start.advance(4096, method="tiles")


def test_results_do_not_depend_on_the_number_of_threads(run_python):
    code = """
        start = ll.soup(500, 400, seed=3)
        for method in ("tiles", "hashlife", "streamlife", "auto"):
            for threads in (1, 2, 5):
                ll.clear_cache()
                ll.configure(threads=threads)
                print(start.advance(1001 if method == "tiles" else 301, method=method)
                      .advance(0 if method == "tiles" else 700).digest())
    """
    digests = run_python(code).split()
    assert len(digests) == 12
    assert len(set(digests)) == 1


@pytest.mark.parametrize("memory", ["1GB", "6MB"])
def test_threads_that_wait_for_each_others_nodes_agree_with_tiles(run_python, memory):
    # The few active sites of a sparse pattern are in both halves of most batches.
    code = f"""
        start = ll.Pattern()
        for seed in range(60):
            start |= ll.soup(20, 20, seed=seed).shift(700 * (seed // 6), 450 * (seed % 6))
        print(start.advance(5003, method="tiles").digest())
        for method in ("hashlife", "streamlife"):
            for threads in (2, 3, 9):
                ll.clear_cache()
                ll.configure(threads=threads, memory="{memory}")
                print(start.advance(5003, method=method).digest())
    """
    digests = run_python(code).split()
    assert len(digests) == 7
    assert len(set(digests)) == 1


@pytest.mark.parametrize("method", METHODS)
def test_known_answers(method):
    def after(name, n):
        return ll.named(name).advance(n, method=method)

    assert after("r-pentomino", 1103).population == 116
    assert after("r-pentomino", 1103).bounding_box == (-240, -258, 501, 525)
    assert after("acorn", 5206).population == 633
    assert (after("diehard", 129).population, after("diehard", 130).population) == (2, 0)
    assert ll.Pattern("7o!").advance(8, method=method).population == 32


def test_the_replicator_follows_pascals_triangle():
    replicator = ll.named("replicator")
    for n in (1, 2, 5, 11, 31):
        expected = ll.Pattern(rule="HighLife")
        for k in (k for k in range(n + 1) if math.comb(n, k) % 2):
            expected |= replicator.shift(4 * k - 2 * n, 4 * k - 2 * n)
        assert replicator.advance(12 * n) == expected
    assert replicator.advance(12 * 10**30).population == 1_649_267_441_664


@pytest.mark.parametrize("method", ["auto", "hashlife", "streamlife"])
def test_huge_jumps_add_up(method):
    rng = random.Random(5)
    starts = [ll.named("gosper-gun"), ll.named("replicator"), ll.soup(16, 16, seed=2)]
    for start in starts:
        a, b = rng.randrange(10**40), rng.randrange(10**25)
        whole = start.advance(a + b, method=method)
        assert start.advance(a, method=method).advance(b, method=method) == whole
        assert whole.generation == a + b
    assert ll.named("diehard").advance(10**40, method=method).population == 0


def test_ten_to_the_2000_on_a_thread_with_a_small_stack():
    n, answers = 10**2000, []

    def work():
        glider, replicator = ll.named("glider"), ll.named("replicator")
        both = glider.advance(4 * n) | glider
        far = replicator.advance(12 * n)
        answers.append(both.rotate(1).rotate(-1) - glider == glider.shift(n, n))
        answers.append(far.population == 12 * 2 ** n.bit_count())
        answers.append(far.bounding_box.width == 4 * n + 5)
        answers.append(hash(far) == hash(far.with_generation(0)))
        answers.append(both.crop((1, 1, 2 * n, 2 * n)).population == 8)

    before = threading.stack_size(128 * 1024)
    try:
        thread = threading.Thread(target=work)
        thread.start()
    finally:
        threading.stack_size(before)
    thread.join()
    assert answers == [True] * 5


def test_the_cache_does_not_confuse_rules_or_steps():
    soup = ll.soup(30, 30, seed=9)
    for rule, n in [("B3/S23", 40), ("B36/S23", 40), ("B3/S23", 41), ("B3/S23", 8), ("B3/S23", 40)]:
        start = soup.with_rule(rule)
        assert_plain_stepper_agrees(start, n, {"hashlife": start.advance(n, method="hashlife")})
    glider = ll.named("glider")
    for n in (2**40 + 4, 2**40 + 2**35 + 4, 2**40 + 2**34 + 4):
        assert glider.advance(n, method="hashlife") == glider.shift(n // 4, n // 4)


def test_tiles_keep_a_small_pattern_in_place_wherever_it_lies_in_its_tree():
    rng = random.Random(1)
    for seed in range(200):
        width, height = (rng.randrange(1, rng.choice([33, 130])) for _ in range(2))
        anchor = ll.Pattern("o!")
        soup = ll.soup(width, height, seed=seed).shift(rng.randrange(1, 99), rng.randrange(1, 99))
        start = (anchor | soup) - anchor
        assert_plain_stepper_agrees(start, 19, {"tiles": start.advance(19, method="tiles")})


def test_tiles_skip_ahead_once_everything_sleeps():
    blinker = ll.Pattern("3o!")
    assert blinker.advance(10**30 + 1, method="tiles") == blinker.advance(1)


@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B0123478/S01234678", "B3/S2-i34q"])
def test_tiles_move_escaping_ships_to_the_right_place(rule):
    background = int(rule.startswith("B0"))
    for seed in range(150):
        soup = ll.soup(16, 16, seed=seed, rule=rule, background=background)
        n = 3000 + seed
        assert soup.advance(n, method="tiles") == soup.advance(n, method="hashlife"), seed


def test_tiles_do_not_move_ships_past_what_they_would_hit():
    glider, block = ll.named("glider"), ll.Pattern("2o$2o!")
    assert glider.advance(4 * 10**15, method="tiles") == glider.shift(10**15, 10**15)
    for offset in range(-12, 13):
        for other in (block, glider.rotate(2), glider.rotate(1).shift(0, -600)):
            start = glider | other.shift(600 + offset, 600)
            assert start.advance(5000, method="tiles") == start.advance(5000, method="hashlife")


def test_a_method_that_cannot_run_says_why_and_auto_can():
    for rule in ("QuadLife", "B03/S23"):
        with pytest.raises(ValueError, match="two-state, History or Super rule without B0"):
            ll.soup(8, 8, seed=1, rule=rule).advance(8, method="streamlife")
    soup = ll.soup(40, 40, seed=1)
    apart = soup | soup.shift(10**30, 0)
    with pytest.raises(ll.LimitError, match='"auto"'):
        apart.advance(50, method="tiles")
    assert apart.advance(50) == soup.advance(50) | soup.advance(50).shift(10**30, 0)
    with pytest.raises(MemoryError, match="budget"):
        ll.named("gosper-gun").advance(10**16).advance(1, method="tiles")


def test_populations_match_advancing_one_by_one():
    starts = [start for start, _ in cases(2 * len(FAMILIES))]
    starts += [ll.named("gosper-gun"), ll.Pattern(), ll.named("gosper-gun").advance(10**30)]
    for start in starts:
        expected, pattern = [], start
        for _ in range(140):
            expected.append(pattern.population)
            pattern = pattern.advance(1, method="hashlife")
        assert start.populations(range(140)) == expected, start.rule
        counts = [139, 0, *range(100, 20, -3), 0, 77]
        assert start.populations(counts) == [expected[count] for count in counts], start.rule


@pytest.mark.parametrize("name", ["gosper-gun", "acorn"])
def test_a_long_series_matches_single_jumps(name):
    start = ll.named(name)
    series = start.populations([*range(5000), 10**30])
    for n in (*range(0, 5000, 311), 4999):
        assert series[n] == start.advance(n, method="tiles").population
    assert series[-1] == start.advance(10**30).population
