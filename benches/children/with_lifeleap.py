"""One run of one row in lifeleap."""

import importlib
from collections.abc import Callable
from pathlib import Path

from stopwatch import answer, random_board, request, resident_megabytes, timed

import lifeleap as ll

path, generations = request["path"], request["generations"]


def advance() -> Callable[[], int]:
    start = ll.load(path)
    options = {"method": request["method"]}
    if request["watched"]:
        options |= {"progress": lambda done, total: None, "timeout": 10**6}
    return lambda: start.advance(generations, **options).population


def series() -> Callable[[], int]:
    start = ll.load(path)
    return lambda: start.populations(range(generations + 1))[-1]


def loop() -> Callable[[], int]:
    start = ll.load(path)

    def work() -> int:
        pattern = start
        for _ in range(generations):
            pattern = pattern.advance(1)
            population = pattern.population
        return population

    return work


def soups() -> Callable[[], int]:
    texts, rule = Path(path).read_text().split(), request["rule"]
    return lambda: sum(
        ll.Pattern(text, rule=rule).advance(generations).population for text in texts
    )


def board() -> Callable[[], int]:
    grid = ll.Board(random_board())

    def work() -> int:
        grid.step(generations)
        return grid.population

    return work


def load() -> Callable[[], int]:
    return lambda: ll.load(path).population


if request["job"] == "board":
    importlib.import_module("numpy.random")  # It only makes the input: count it as interpreter.
interpreter = resident_megabytes()
ll.configure(memory=f"{request['megabytes']}MB", threads=request["threads"])
population, seconds = timed(globals()[request["job"]]())
answer(
    seconds=seconds, population=population, megabytes=resident_megabytes(peak=True) - interpreter
)
