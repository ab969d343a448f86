"""The memory budget, the collector, threads and forks."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import lifeleap as ll
from rule_samples import FAMILIES

TABLE = """@RULE Sparks
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:permute
0,1,0,0,0,1
1,2,0,0,0,2
1,1,1,2,0,0
2,1,1,0,0,0
"""


@pytest.mark.parametrize("rule", [*FAMILIES, TABLE], ids=[*FAMILIES, "table"])
def test_a_tiny_budget_gives_the_same_cells(rule, run_python):
    code = """
        import sys
        sys.path.insert(0, sys.argv[1])
        from rule_samples import methods
        rule = ll.Rule.from_source(sys.argv[2]) if "@" in sys.argv[2] else sys.argv[2]
        starts = [ll.soup(90, 70, seed=seed, rule=rule).shift(seed, 10**20) for seed in range(6)]

        def outcomes():
            for start in starts:
                for method in methods(start):
                    yield start.advance(75, method=method).to_rle()
                yield start.populations(range(40))
                assert ll.stats().bytes <= ll.stats().budget

        expected = list(outcomes())
        a_result = starts[0].advance(75)
        ll.clear_cache()
        ll.configure(memory=2 * ll.stats().bytes + 50_000)
        del a_result
        before = ll.stats().collections
        assert list(outcomes()) == expected
        print(ll.stats().collections - before)
    """
    assert int(run_python(code, Path(__file__).parents[1], rule)) >= 6


@pytest.mark.parametrize("method", ["hashlife", "streamlife", "auto"])
def test_one_jump_survives_many_collections(method, run_python):
    code = """
        import sys
        start = ll.soup(200, 200, seed=4)
        expected = start.advance(10**6).to_rle()
        ll.configure(memory="250KB")
        ll.clear_cache()
        before = ll.stats().collections
        assert start.advance(10**6, method=sys.argv[1]).to_rle() == expected
        print(ll.stats().collections - before)
    """
    assert int(run_python(code, method)) >= (1 if method == "auto" else 20)


@pytest.mark.parametrize("method", ["auto", "hashlife", "tiles", "streamlife"])
def test_outgrowing_the_budget_is_a_memory_error_that_harms_nothing(method, run_python):
    code = """
        import sys
        ll.configure(memory="120KB")
        start = ll.soup(100, 100, seed=1, rule="B2/S")
        text = start.to_rle()
        for work in (lambda: start.advance(10**5, method=sys.argv[1]), lambda: ll.soup(3000, 3000)):
            try:
                work()
            except MemoryError as error:
                print(isinstance(error, ll.LifeleapError), "budget" in str(error))
        print(start.to_rle() == text, ll.named("acorn").advance(5206).population)
    """
    assert run_python(code, method).split() == ["True"] * 5 + ["633"]


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs Linux's limits")
def test_a_refusal_by_the_system_is_a_memory_error(run_python):
    code = """
        import re, resource
        ll.configure(memory="100GB", threads=1)
        start = ll.soup(300, 300, seed=1, rule="B34/S34")
        text = start.to_rle()
        used = int(re.search(r"VmData:\\s+(\\d+)", open("/proc/self/status").read())[1]) << 10
        resource.setrlimit(resource.RLIMIT_DATA, (used + (8 << 20), resource.RLIM_INFINITY))
        try:
            start.advance(10**5, method="tiles", progress=False)
        except MemoryError as error:
            print("system refused" in str(error))
        print(start.to_rle() == text)
    """
    assert run_python(code).split() == ["True", "True"]


def test_dropped_patterns_and_unused_rules_give_their_memory_back(run_python):
    code = """
        ll.configure(memory="2MB")
        kept = ll.named("acorn").advance(1000)
        for number in range(1000):
            survival = "".join(str(count) for count in range(9) if number >> count & 1)
            ll.soup(16, 16, seed=number, rule=f"B3{6 + number // 512}/S{survival}").advance(20)
            ll.soup(300, 300, seed=number)
        assert kept.advance(4206).population == 633
        del kept
        ll.clear_cache()
        print(ll.stats().bytes, ll.stats().nodes)
    """
    assert run_python(code).split() == ["0", "0"]


def test_configure_reads_sizes_and_refuses_one_that_is_too_small(run_python):
    code = """
        for size in ("4GB", "100 MB", "1.5gb", "512KiB", 10**6):
            ll.configure(memory=size)
            print(ll.stats().budget)
        soup = ll.soup(800, 800, seed=1)
        try:
            ll.configure(memory="64KB")
        except MemoryError:
            print(ll.stats().budget)
    """
    sizes = [2**32, 100 * 2**20, 3 * 2**29, 2**19, 10**6, 10**6]
    assert run_python(code).split() == list(map(str, sizes))


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"memory": "lots"}, ValueError),
        ({"memory": 100}, ValueError),
        ({"memory": -1}, ValueError),
        ({"memory": 4e9}, TypeError),
        ({"threads": 0}, ValueError),
        ({"threads": "2"}, TypeError),
    ],
)
def test_bad_settings_change_nothing(settings, error):
    before = ll.stats()
    with pytest.raises(error, match=next(iter(settings))):
        ll.configure(**settings)
    assert ll.stats() == before


def test_an_iterator_outlasts_collections():
    soup = ll.soup(200, 200, seed=1).advance(3)
    expected, seen = set(soup.cells()), set()
    for count, cell in enumerate(soup.cells()):
        seen.add(cell)
        if count % 1000 == 0:
            ll.soup(50, 50, seed=count)
            ll.clear_cache()
    assert seen == expected


def test_threads_share_patterns_while_one_of_them_collects():
    soups = [ll.soup(64, 64, seed=seed) for seed in range(4)]
    expected = [soup.advance(2000, method="tiles") for soup in soups]

    def work(job):
        if job % 3 == 0:
            ll.clear_cache()
        return soups[job % 4].advance(2000, method=["hashlife", "streamlife", "auto"][job % 3])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(24))) == expected * 6


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_use_the_engine_while_the_parent_is_busy(run_python):
    code = """
        import os, threading
        ll.configure(threads=2)
        soup = ll.soup(600, 600, seed=1)
        expected = soup.advance(500)
        stop = threading.Event()

        def busy():
            while not stop.is_set():
                ll.soup(200, 200).advance(300, method="hashlife")

        thread = threading.Thread(target=busy)
        thread.start()
        for _ in range(5):
            if (child := os.fork()) == 0:
                os._exit(int(soup.advance(500) != expected))
            print(os.waitpid(child, 0)[1])
        stop.set()
    """
    assert run_python(code).split() == ["0"] * 5


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs interval timers")
@pytest.mark.parametrize("method", ["auto", "hashlife", "tiles", "streamlife"])
def test_a_signal_handler_can_use_the_engine_and_stop_a_run(method, run_python):
    code = """
        import signal, sys
        start = ll.soup(64, 64, seed=1, rule="B34/S34")
        expected = start.advance(100, method="tiles").to_rle()

        def stop(*_):
            print(ll.named("acorn").advance(5206).population)
            raise KeyboardInterrupt

        signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            start.advance(10**9, method=sys.argv[1], progress=False)
        except KeyboardInterrupt:
            print(start.generation, start.advance(100, method=sys.argv[1]).to_rle() == expected)
    """
    assert run_python(code, method).split() == ["633", "0", "True"]
