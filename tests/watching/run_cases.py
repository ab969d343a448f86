"""Small patterns under every kind of rule and grid, with their future by the plain stepper."""

import random

import numpy as np

import lifeleap as ll
from rule_samples import FAMILIES

RULES = [
    *FAMILIES,
    "R1,C2,S3-4,B4-5,NL",
    "R2,C0,M1,S6..10,B7..9,NM",
    *(f"B3/S23:{grid}" for grid in ["T20,18", "P22,19", "K20*,18", "C18,18", "S18"]),
    "345/2/4:T17,21",
]
METHODS = ["auto", "hashlife", "tiles", "ships", "wires", "cells", "streamlife"]


def start_of(rule, seed=0):
    soup = ll.soup(14, 12, density=0.4, seed=seed, rule=rule)
    if soup.rule.family == "history":
        soup = soup.map_states({6: 1})  # Ships take no walls.
    if not soup.rule.grid:
        rng = random.Random(seed)
        reach = rng.choice([50, 2**33, 10**30])
        soup = soup.shift(rng.randrange(-reach, reach), rng.randrange(-reach, reach))
    return soup.with_generation(1000 * seed)


def methods_of(pattern):
    """Each method that takes `pattern`."""
    for method in METHODS:
        try:
            pattern.advance(2, method=method)
        except (ValueError, ll.LimitError):
            continue
        yield method


class Future:
    """The first generations of `start`, on a board that nothing can come round."""

    def __init__(self, start, last):
        self.start, self.last = start, last
        if start.rule.grid:
            board = start.to_board()
            self.box = ll.Box(-(board.width // 2), -(board.height // 2), board.width, board.height)
        else:
            (x, y, width, height), margin = start.bounding_box, last * start.rule.range + 2
            self.box = ll.Box(x - margin, y - margin, width + 2 * margin, height + 2 * margin)
            board = start.to_board(self.box, edges="wrap")
        self.arrays = [board.to_array()]
        for _ in range(last):
            board.step(method="plain")
            self.arrays.append(board.to_array())

    def random_box(self, rng):
        x, y, width, height = self.start.bounding_box
        left, top = x + rng.randrange(width), y + rng.randrange(height)
        right, bottom = self.box.x + self.box.width, self.box.y + self.box.height
        return ll.Box(left, top, rng.randint(1, right - left), rng.randint(1, bottom - top))

    def array(self, count, box=None):
        x, y, width, height = box or self.box
        x, y = x - self.box.x, y - self.box.y
        return self.arrays[count][y : y + height, x : x + width]

    def population(self, count, box=None):
        background = 0 if self.start.rule.grid else self.arrays[count][0, 0]
        return np.count_nonzero(self.array(count, box) != background)

    def check(self, pattern, count, box=None):
        """Fails unless `pattern` is the cells in `box` after `count` generations, and no others."""
        assert pattern.generation == self.start.generation + count
        np.testing.assert_array_equal(pattern.to_array(box or self.box), self.array(count, box))
        assert pattern.population == self.population(count, box)


def machine():
    """Gliders that fly into an eater and into debris, so that every method has something to do."""
    glider = ll.named("glider")
    cells = ll.soup(40, 40, seed=3).shift(300, 300)
    for number in range(24):
        cells |= glider.advance(number).shift(-23 * number, -23 * number + number % 3 * 9)
    return cells.with_generation(0)
