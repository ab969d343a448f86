"""One run of one figure. Each function checks its own result, and returns the figure."""

import importlib
import os
import random
import runpy
import signal
import threading
import time
from collections.abc import Callable, Iterable

from stopwatch import answer, request, resident_megabytes, timed

PICTURES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "pictures.py")

began = time.perf_counter()
ll = importlib.import_module("lifeleap")
import_seconds = time.perf_counter() - began


def seconds_of(work: Callable[[], object]) -> float:
    return timed(work)[1]


def first_use() -> float:
    population, seconds = timed(lambda: ll.named("acorn").advance(5206).population)
    assert population == 633
    return 1000 * (import_seconds + seconds)


def replicator() -> float:
    start = ll.named("replicator")
    population, seconds = timed(lambda: start.advance(12 * 10**30).population)
    assert population == 1_649_267_441_664
    return 1000 * seconds


def count() -> float:
    start = ll.named("replicator")
    later = start.advance(12 * 10**30)
    copies, seconds = timed(lambda: later.count(start))
    assert copies == 137_438_953_472
    return 1000 * seconds


def interrupt(propagator: str) -> float:
    def press_ctrl_c() -> None:
        pressed.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    ll.configure(memory="4000MB")
    rng, pressed, delays = random.Random(1), [], []
    for start in (ll.load(propagator), ll.soup(8192, 8192, seed=1)):
        for method in ("auto", "hashlife", "tiles", "streamlife") * 3:
            threading.Timer(rng.uniform(0.02, 1), press_ctrl_c).start()
            try:
                start.advance(2**40, method=method)
            except KeyboardInterrupt:
                delays.append(time.perf_counter() - pressed[-1])
    assert len(delays) == 24, f"only {len(delays)} runs lasted until the interrupt"
    assert ll.load(propagator).advance(2**25).population == 290_928
    return 1000 * max(delays)


def load_scaling(small: str, large: str) -> float:
    ll.named("glider")  # The first use sets up the engine, which is no part of loading.
    larger_by = os.path.getsize(large) / os.path.getsize(small)
    assert 9.9 < larger_by < 10.1
    small_seconds = seconds_of(lambda: ll.load(small))
    return seconds_of(lambda: ll.load(large)) / small_seconds


def growth_in_64_megabytes(patterns: Iterable["ll.Pattern"], generations: int) -> float:
    before = resident_megabytes()
    ll.configure(memory="64MB")
    assert sum(pattern.advance(generations).population for pattern in patterns) > 0
    return resident_megabytes(peak=True) - before


def budget_soups() -> float:
    return growth_in_64_megabytes((ll.soup(16, 16, seed=seed) for seed in range(100_000)), 256)


def budget_rules() -> float:
    def digits(mask: int) -> str:
        return "".join(str(count) for count in range(9) if mask >> count & 1)

    masks = random.Random(1).sample(range(2**17), 10_000)
    rules = (f"B{digits(mask >> 9 << 1)}/S{digits(mask)}" for mask in masks)
    return growth_in_64_megabytes((ll.soup(16, 16, seed=1, rule=rule) for rule in rules), 64)


def ash_of_soups(seeds: range) -> int:
    return sum(sum(ll.soup(16, 16, seed=seed).settle().census.values()) for seed in seeds)


def census() -> float:
    ll.configure(threads=1)
    objects, seconds = timed(lambda: ash_of_soups(range(4000)))
    assert objects > 4000
    return 4000 / seconds


def sweep() -> float:
    """Starting the workers is part of the time."""
    ll.configure(threads=1)
    batches = [range(first, first + 50) for first in range(0, 40_000, 50)]
    serial, serial_seconds = timed(lambda: [ash_of_soups(batch) for batch in batches])
    ll.configure(threads=2)
    parallel, seconds = timed(lambda: ll.sweep(ash_of_soups, batches))
    assert parallel == serial
    return serial_seconds / seconds


def frame(path: str) -> float:
    return runpy.run_path(PICTURES)["frame"](path)


def viewer() -> float:
    return runpy.run_path(PICTURES)["viewer"]()


if __name__ == "__main__":
    answer(value=globals()[request["function"]](*request["files"]))
