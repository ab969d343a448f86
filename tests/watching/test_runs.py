"""`Pattern.run`, `Pattern.frames`, and loops of `advance`."""

import itertools
import os
import pickle
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from run_cases import RULES, Future, machine, methods_of, start_of

import lifeleap as ll

LAST = 40
each_rule = pytest.mark.parametrize("rule", RULES)
machine_methods = pytest.mark.parametrize("method", ["auto", "hashlife", "tiles", "ships"])


@each_rule
def test_a_random_walk_shows_what_the_plain_stepper_does(rule):
    rng = random.Random(rule)
    future = Future(start := start_of(rule, rng.randrange(99)), LAST)
    for method in methods_of(start):
        run, count = start.run(method=method), 0
        for _ in range(25):
            if rng.random() < 0.5:
                run.goto(start.generation + (count := rng.randint(0, LAST)))
            else:
                run.advance(step := rng.randint(0, min(3, LAST - count)))
                count += step
            assert run.generation == start.generation + count
            box = future.random_box(rng)
            # Looking changes what a run has at hand, so it is not always done.
            if rng.random() < 0.5:
                future.check(run.crop(box), count, box)
            if rng.random() < 0.5:
                assert run.population == future.population(count)
            if rng.random() < 0.5:
                future.check(run.pattern, count)


@each_rule
def test_frames_and_series_show_what_the_plain_stepper_does(rule):
    rng = random.Random(rule)
    future = Future(start := start_of(rule, rng.randrange(99)), LAST)
    for method, box in itertools.product(methods_of(start), [None, future.random_box(rng)]):
        counts = rng.choice([range(LAST + 1), range(LAST, 0, -7), rng.choices(range(LAST), k=12)])
        given = rng.choice([counts, iter(counts)])
        for count, frame in zip(counts, start.frames(given, box, method=method), strict=True):
            future.check(frame, count, box)
        populations = [future.population(count, box) for count in counts]
        assert start.populations(counts, box=box, method=method) == populations
        assert [sum(row.values()) for row in start.state_counts(counts, box=box)] == populations


@each_rule
def test_loops_of_advance_may_branch_and_mix_methods(rule):
    rng = random.Random(rule)
    future = Future(start := start_of(rule, rng.randrange(99)), LAST)
    methods, made = list(methods_of(start)), [(start, 0)]
    method = "auto"
    for _ in range(60):
        pattern, count = made[-1] if rng.random() < 0.7 else rng.choice(made)
        method = method if rng.random() < 0.7 else rng.choice(methods)
        step = rng.randint(0, min(5, LAST - count))
        made.append((pattern.advance(step, method=method), count + step))
    for pattern, count in made:
        future.check(pattern, count)


def test_a_box_cuts_through_long_wires_and_their_signals():
    rng = random.Random(0)
    wires = [(x, y, rng.choice([9, 9, 13])) for x in range(700) for y in (0, 9, 40)]
    start = ll.Pattern.from_cells(wires, rule="JvN29").shift(-(10**30), 5)
    run = start.run(method="wires")
    for _ in range(20):
        run.advance(rng.randrange(40))
        x, y = rng.randrange(-20, 700) - 10**30, rng.randrange(50)
        box = x, y, rng.choice([1, 30, 10**40]), rng.randrange(60)
        assert run.crop(box) == start.advance(run.generation, method="hashlife").crop(box)


def test_an_edited_result_does_not_go_on_with_the_run_that_made_it():
    made = machine().advance(500, method="tiles")
    edits = [made.shift(7, 0), made.with_rule("B36/S23"), made.flip("x"), made.with_generation(3)]
    for edited in [*edits, made.crop((0, 0, 330, 330)), made]:
        fresh = pickle.loads(pickle.dumps(edited))
        later = edited.advance(90, method="tiles")
        assert (later, later.generation) == (fresh.advance(90), edited.generation + 90)


@machine_methods
def test_a_long_walk_starts_from_kept_states(method):
    rng, start = random.Random(method), machine()
    run, box = start.run(method=method), (250, 250, 150, 150)
    for _ in range(12):
        run.goto(rng.randrange(6000))
        for _ in range(2):
            run.goto(max(run.generation - rng.randrange(70), 0))
            expected = start.advance(run.generation, method="hashlife")
            assert run.crop(box) == expected.crop(box)
        assert run.pattern == expected


@pytest.mark.parametrize(
    ("rule", "method"),
    [("B3/S23", "tiles"), ("B3/S23", "ships"), ("R2,C0,M1,S6..10,B7..9,NM:T64,64", "auto")],
)
def test_a_step_back_is_not_run_from_the_start(rule, method):
    run = ll.soup(64, 64, seed=1, rule=rule).run(method=method)
    run.goto(1000)
    run.goto(999)
    pattern = run.pattern
    assert 0 < sum(stretch.generations for stretch in ll.stats().route) < 100
    assert pattern == ll.soup(64, 64, seed=1, rule=rule).advance(999)


def test_steps_back_that_look_only_at_a_box_leave_the_method_where_it_is():
    start, box = ll.soup(900, 900, seed=1), (400, 400, 50, 50)
    expected = list(start.frames(range(999, 989, -1), box))
    run = start.run(method="tiles")
    run.goto(1000)
    for cells in expected:
        run.goto(run.generation - 1)
        assert (run.crop(box), run.generation) == (cells, cells.generation)
        assert not ll.stats().route
    run.goto(1001)
    assert [stretch.generations for stretch in ll.stats().route] == [1]


@machine_methods
def test_moves_that_run_out_of_time_lose_nothing(method):
    start = machine()
    run, stops = start.run(method=method), 0
    for goal in [5000, 4000, 9000, 10]:
        for timeout in itertools.count(0, 0.002):
            before = run.generation
            try:
                run.goto(goal, timeout=timeout)
                break
            except ll.Timeout as error:
                stops += 1
                assert before <= run.generation <= max(goal, before)
                assert (error.pattern, error.pattern.generation) == (run.pattern, run.generation)
                if stops < 8:
                    assert run.pattern == start.advance(run.generation, method="hashlife")
        assert run.pattern == start.advance(goal, method="hashlife")
    assert stops > 0


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX signals")
def test_interrupts_at_any_moment_leave_a_true_generation(run_python):
    run_python(
        """
        import random, signal, sys
        sys.path[:0] = sys.argv[1:]
        from run_cases import machine

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        start, rng, stops = machine() | ll.soup(400, 400, seed=2).shift(900, 0), random.Random(0), 0
        for method in "auto", "hashlife", "tiles":
            run = start.run(method=method)
            for _ in range(8):
                try:
                    signal.setitimer(signal.ITIMER_REAL, rng.uniform(0.00001, 0.002))
                    run.goto(rng.randrange(3000))
                    signal.setitimer(signal.ITIMER_REAL, 0)
                except KeyboardInterrupt:
                    stops += 1
                assert run.pattern == start.advance(run.generation, method="tiles")
        assert stops
        """,
        Path(__file__).parent,
        Path(__file__).parents[1],
    )


@pytest.mark.parametrize("threads", [1, 3])
def test_a_tiny_budget_changes_no_cell(run_python, threads):
    run_python(
        """
        import random, sys
        sys.path[:0] = sys.argv[2:]
        from run_cases import machine

        start, rng = machine() | ll.soup(120, 120, seed=2).shift(900, 0), random.Random(0)
        counts = [rng.randrange(3000) for _ in range(10)]
        expected = [start.advance(count, method="tiles").to_rle() for count in counts]
        picture = start.spacetime(1500, size=(4000, 60))
        ll.configure(memory="1MB", threads=int(sys.argv[1]))
        for method in "auto", "hashlife", "tiles", "streamlife":
            run = start.run(method=method)
            for count, text in zip(counts, expected):
                run.goto(count)
                assert run.pattern.to_rle() == text, (method, count)
            assert [frame.to_rle() for frame in start.frames(counts, method=method)] == expected
            later = start
            for _ in range(counts[0] // 100):
                later = later.advance(100, method=method)
            assert later.advance(counts[0] % 100).to_rle() == expected[0]
        assert start.spacetime(1500, size=(4000, 60)) == picture
        assert ll.stats().collections > 3
        """,
        threads,
        Path(__file__).parent,
        Path(__file__).parents[1],
    )


def test_clearing_the_cache_changes_no_cell():
    start = machine()
    run = start.run()
    for goal in 3000, 2990, 100, 2000:
        run.goto(goal)
        ll.clear_cache()
        assert run.pattern == start.advance(goal, method="tiles")


def test_threads_may_go_on_from_one_pattern_at_once():
    shared = machine().advance(300)

    def walk(seed):
        rng, run, later = random.Random(seed), shared.run(), shared
        for _ in range(15):
            run.goto(rng.randrange(300, 1500))
            later = later.advance(rng.randrange(100))
        return run.pattern, later

    with ThreadPoolExecutor(4) as pool:
        for pattern in itertools.chain(*pool.map(walk, range(8))):
            assert pattern == machine().advance(pattern.generation, method="tiles")


def test_a_moving_run_refuses_another_thread():
    refusals = []

    def look():
        with pytest.raises(ValueError, match="one thread") as caught:
            run.advance()
        refusals.append(caught)

    def report(done, total):
        if not refusals and done < total:
            (thread := threading.Thread(target=look)).start()
            thread.join()
            raise KeyboardInterrupt

    run = ll.soup(32, 32, seed=1, rule="B34/S34").run()
    with pytest.raises(KeyboardInterrupt):
        run.advance(10**9, progress=report)
    assert refusals


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_goes_on_with_a_run(run_python):
    run_python(
        """
        import os, sys
        sys.path[:0] = sys.argv[1:]
        from run_cases import machine

        ll.configure(threads=2)
        start = machine() | ll.soup(300, 300, seed=2).shift(900, 0)
        run, frames, later = start.run(), start.frames(range(500, 9999, 200)), start.advance(500)
        run.goto(800), next(frames)
        child = os.fork()
        run.goto(700)
        expected = start.advance(700, method="tiles")
        assert run.pattern == next(frames) == later.advance(200) == expected
        if not child:
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
        """,
        Path(__file__).parent,
        Path(__file__).parents[1],
    )


def test_frames_are_lazy_and_may_be_endless_or_vast():
    glider = ll.named("glider")
    for counts in itertools.count(0, 4 * 10**20), range(0, 10**40, 4 * 10**20):
        frames = itertools.islice(glider.frames(counts), 3)
        assert list(frames) == [glider.shift(n * 10**20, n * 10**20) for n in range(3)]
    assert list(glider.frames([])) == list(glider.frames(range(0))) == []


def test_the_time_between_frames_is_the_callers_own(monkeypatch):
    clock, delay = time.monotonic, 0
    monkeypatch.setattr(time, "monotonic", lambda: clock() + delay)
    frames = ll.named("glider").frames(range(1, 4), timeout=600)
    for generation in range(1, 4):
        delay += 1000
        assert next(frames).generation == generation


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda p: p.with_generation(9).run().goto(8), ValueError, "starts at generation 9"),
        (lambda p: p.run().advance(-1), ValueError, "negative"),
        (lambda p: p.run().goto(1e3), TypeError, "float"),
        (lambda p: p.run(method="quick"), ValueError, "quick"),
        (lambda p: pickle.dumps(p.run()), TypeError, r"\.pattern"),
        (lambda p: ll.Run("glider"), TypeError, "Pattern"),
        (lambda p: p.frames(100), TypeError, "iterable"),
        (lambda p: p.frames(range(-1, 5)), ValueError, "negative"),
        (lambda p: p.frames([1], (0, 0, 5)), (TypeError, ValueError), "box"),
        (lambda p: next(p.frames(iter([0.5]))), TypeError, "float"),
    ],
)
def test_bad_arguments_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call(ll.named("glider"))


def test_a_closed_run_says_so():
    with ll.named("glider").run() as run:
        run.advance(1200)
        assert repr(run) == "<Run at generation 1,200>"
    run.close()
    with pytest.raises(ValueError, match="closed"):
        run.advance()
