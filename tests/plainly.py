"""Slow, obvious versions of the research questions, which work on sets of cells."""

import re

AROUND = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
JOINED_GRIDS = ["T12,9", "T12+5,9", "T12,9-2", "K12*,9", "K12,9*", "K12*+1,9", "C12,9", "S10"]
TURNS = {
    "identity": lambda x, y: (x, y),
    "rcw": lambda x, y: (-y, x),
    "rot180": lambda x, y: (-x, -y),
    "rccw": lambda x, y: (y, -x),
    "flip_x": lambda x, y: (-x, y),
    "flip_y": lambda x, y: (x, -y),
    "swap_xy": lambda x, y: (y, x),
    "swap_xy_flip": lambda x, y: (-y, -x),
}


def states_of(pattern):
    return {(x, y): state for x, y, state in pattern.cells(states=True)}


def folder(rule):
    """The function from a place on the plane to the cell that lies there, an edge at a time."""
    if rule.grid is None or rule.grid[0] == "P":
        return lambda x, y: (x, y)
    letter, sides = rule.grid[0], (rule.grid[1:].split(",") * 2)[:2]
    width, height = (int(re.match(r"\d+", side)[0]) for side in sides)
    across, down = (int((re.findall(r"[+-]\d+", side) or [0])[0]) for side in sides)
    left, top = -(width // 2), -(height // 2)

    def fold(x, y):
        x, y = x - left, y - top
        while True:
            laps_x, laps_y = x // width if width else 0, y // height if height else 0
            if not (laps_x or laps_y):
                return x + left, y + top
            if letter == "S" and laps_y:
                x, y = (-1 - y, x) if y < 0 else (2 * width - 1 - y, x)
            elif letter == "S":
                x, y = (y, -1 - x) if x < 0 else (y, 2 * width - 1 - x)
            elif laps_y:
                twisted = letter == "C" or "*" in sides[0]
                x = width - 1 - x - across if twisted and laps_y % 2 else x + laps_y * across
                y -= laps_y * height
            else:
                twisted = letter == "C" or "*" in sides[1]
                y = height - 1 - y - down if twisted and laps_x % 2 else y + laps_x * down
                x -= laps_x * width

    return fold


def copies(haystack, shapes, isolated=True):
    """The cells of each copy of any of `shapes`, which are `{(x, y): state}`."""
    states, fold, found = states_of(haystack), folder(haystack.rule), set()
    joined = haystack.rule.grid is not None
    for shape in shapes:
        # A copy may lie across an edge from any of its cells.
        for first_x, first_y in list(shape)[: None if joined else 1]:
            for x, y in states:
                probes = (fold(a + x - first_x, b + y - first_y) for a, b in shape)
                if not all(cell in states for cell in probes):
                    continue
                placed = {(a + x - first_x, b + y - first_y): s for (a, b), s in shape.items()}
                cells = {fold(*place): state for place, state in placed.items()}
                if len(cells) < len(shape) or any(states.get(c) != s for c, s in cells.items()):
                    continue
                near = {fold(a + i, b + j) for a, b in placed for i, j in AROUND}
                if not isolated or {c for c in near if c in states} == cells.keys():
                    found.add(frozenset(cells))
    return found


def turned(shape):
    return [{turn(*place): state for place, state in shape.items()} for turn in TURNS.values()]


def flood_fill(pattern, reach=1):
    left, fold, pieces = set(pattern.cells()), folder(pattern.rule), set()
    steps = range(-reach, reach + 1)
    while left:
        piece = [left.pop()]
        for x, y in piece:
            near = left & {fold(x + i, y + j) for i in steps for j in steps}
            left -= near
            piece += near
        pieces.add(frozenset(piece))
    return pieces
