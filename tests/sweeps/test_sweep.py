"""`sweep`: its workers, executors and failures."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import lifeleap as ll


def fate(seed):
    later = ll.soup(8, 8, seed=seed).advance(200)
    return later.population, later


def share(_):
    return ll.stats().budget, ll.stats().threads


def failure_of(*arguments, **options):
    with pytest.raises(ll.SweepError) as caught:
        ll.sweep(*arguments, **options)
    return caught.value


def spawning_pool(workers):
    return ProcessPoolExecutor(workers, mp_context=get_context("spawn"))


def test_results_come_in_order_with_progress():
    reports, offset = [], 10**30
    inputs = (n for n in range(5000))
    results = ll.sweep(lambda n: n + offset, inputs, progress=lambda *r: reports.append(r))
    assert results == [n + offset for n in range(5000)]
    assert reports == sorted(reports)
    assert reports[-1] == (5000, 5000)


def test_no_inputs():
    assert ll.sweep(fate, []) == []


def test_slow_inputs_in_a_batch_sized_for_quick_ones():
    def uneven(n):
        time.sleep(0.25 if n in (300, 301) else 0)
        return n

    assert ll.sweep(uneven, range(1000), workers=1) == list(range(1000))


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, spawning_pool])
def test_an_executor_takes_a_lambda_and_stays_open(pool):
    before = share(None)
    with pool(2) as executor:
        results = ll.sweep(lambda seed: fate(seed), range(20), executor=executor)
        assert results == [fate(seed) for seed in range(20)]
        assert executor.submit(abs, -1).result() == 1
    assert share(None) == before


def test_workers_do_not_repeat_each_other_s_random_numbers():
    from random import getrandbits

    from numpy.random import rand

    first, second = ll.sweep(lambda _: (getrandbits(64), rand()), range(2), workers=2)
    assert first[0] != second[0]
    assert first[1] != second[1]


def test_a_dask_cluster_gives_the_results_of_a_serial_run(tmp_path):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        memory_limit="1GiB",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    )
    seeds = [*range(30), 0, 0]
    with cluster, distributed.Client(cluster) as client:
        executor = client.get_executor()
        results = ll.sweep(fate, seeds, executor=executor, results=tmp_path / "out.jsonl")
        assert results == [fate(seed) for seed in seeds]
        assert all(b <= 2**29 and t == 1 for b, t in ll.sweep(share, range(4), executor=client))
        error = failure_of(lambda n: 6 // n, [1, 0, 2], executor=executor)
        assert error.results == [6, None, 3]


def test_workers_share_the_budget_and_the_threads(run_python):
    printed = run_python("""
        from concurrent.futures import ProcessPoolExecutor
        ll.configure(memory="96MB", threads=3)
        def share(_):
            return ll.stats().budget >> 20, ll.stats().threads
        print(set(ll.sweep(share, range(6))), ll.sweep(share, [0]), end=" ")
        with ProcessPoolExecutor(2) as pool:
            print(set(ll.sweep(share, range(6), executor=pool)), share(0))
    """)
    assert printed == "{(32, 1)} [(96, 3)] {(48, 1)} (96, 3)\n"


def test_failures_are_reported_with_their_inputs_and_lose_nothing():
    class Stubborn(Exception):
        def __init__(self, two, arguments):
            super().__init__("cannot be unpickled")

    def fragile(n):
        if n == 103:
            raise KeyError("no luck")
        if n == 104:
            raise Stubborn(1, 2)
        if n == 105:
            sys.exit(3)
        if n == 400:
            os._exit(1)
        return threading.Lock() if n == 106 else -n

    inputs = [*range(100, 600), threading.Lock()]
    error = failure_of(fragile, inputs, workers=2)
    failed = {103: "no luck", 104: "Stubborn", 105: "3", 106: "a lock", 400: "process died"}
    assert error.results == [None if n in failed else -n for n in inputs[:-1]] + [None]
    assert [failure.input for failure in error.failures] == [*failed, inputs[-1]]
    for index, value, cause in error.failures:
        assert inputs[index] is value
        assert failed.get(value, "could not be sent") in str(cause)
    assert str(error).startswith("6 of 501 inputs failed:\n  inputs[3] = 103: KeyError: 'no luck'")
    assert "in fragile" in str(error.__cause__.__cause__)
    assert isinstance(error, ll.LifeleapError)


def test_a_sweep_error_pickles_and_prints_any_input():
    with ThreadPoolExecutor(1) as executor:
        error = failure_of(lambda n: [][0], [10**5000], executor=executor)
    assert "inputs[0] = 1.00e5000: IndexError" in str(pickle.loads(pickle.dumps(error)))


def test_a_function_that_cannot_travel_is_refused_but_runs_on_threads():
    lock = threading.Lock()
    with pytest.raises(TypeError, match="could not be sent between processes"):
        ll.sweep(lambda n: lock.locked(), [1])
    with ThreadPoolExecutor(1) as executor:
        assert ll.sweep(lambda n: lock.locked(), [1], executor=executor) == [False]


def test_a_class_whose_instances_came_back_still_sees_the_present_variables(run_python):
    printed = run_python("""
        import dataclasses
        @dataclasses.dataclass
        class Trial:
            seed: int
            def scaled(self):
                return self.seed * factor
        for factor in 2, 3:
            ((trial, scaled),) = ll.sweep(lambda n: (Trial(n), Trial(n).scaled()), [5])
            print(scaled, trial.scaled(), end=" ")
        def local(_):
            class Made:
                size = 7
            return Made()
        print(ll.sweep(local, [0])[0].size)
    """)
    assert printed == "10 10 15 15 7\n"


STUCK_SWEEP = """
import os, signal, time, lifeleap as ll
signal.signal(signal.SIGINT, signal.default_int_handler)
def work(n):
    if n == 3:
        os.write(1, b"stuck\\n")  # In one piece, which an unbuffered `print` is not.
        time.sleep(3600)
    return n * n
def report(done, total):
    if done == 5:
        os.write(1, b"stored\\n")
ll.sweep(work, range(6), results="out.jsonl", workers=2, progress=report)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_sweep_leaves_no_worker_and_resumes(tmp_path, name):
    command = [sys.executable, "-c", STUCK_SWEEP]
    child = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    seen = set()
    while seen != {"stuck\n", "stored\n"}:
        seen.add(child.stdout.readline() or pytest.fail("the sweep ended"))
    try:
        with pytest.raises(ll.CheckpointError, match="in use by another run"):
            ll.sweep(str, range(6), results=tmp_path / "out.jsonl")
    finally:
        child.send_signal(getattr(signal, name))
    child.communicate(timeout=300)  # The pipe closes only when every worker has gone.
    with ThreadPoolExecutor(1) as executor:
        options = {"results": tmp_path / "out.jsonl", "keep_results": True}
        assert ll.sweep(str, range(6), executor=executor, **options) == [0, 1, 4, "3", 16, 25]
    assert os.listdir(tmp_path) == ["out.jsonl"]


@pytest.mark.parametrize(
    ("function", "options", "kind", "words"),
    [
        (3, {}, TypeError, "function"),
        (abs, {"executor": ThreadPoolExecutor}, TypeError, "an instance"),
        (abs, {"workers": 0}, ValueError, "workers"),
        (abs, {"workers": 1, "executor": ThreadPoolExecutor(1)}, ValueError, "not both"),
        (abs, {"results": 1}, TypeError, "results is a path"),
        (abs, {"keep_results": True}, ValueError, "needs a results file"),
        (abs, {"progress": "bar"}, TypeError, "progress"),
    ],
)
def test_bad_arguments_are_named(function, options, kind, words):
    with pytest.raises(kind, match=words):
        ll.sweep(function, [1], **options)
