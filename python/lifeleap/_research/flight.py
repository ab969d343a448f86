"""Where and when a ship flies, in numbers that do not change while it does."""

from __future__ import annotations

import math
from functools import cached_property

from .._native import Pattern
from .series import series


def compass_point(displacement: tuple[int, int]) -> str | None:
    """An oblique ship gets the diagonal of its quadrant, and what stands still gets None."""
    dx, dy = displacement
    return "N" * (dy < 0) + "S" * (dy > 0) + "W" * (dx < 0) + "E" * (dx > 0) or None


class Flight:
    """The flight of `cells`, which were found at `generation`, and of their shifted copies."""

    def __init__(
        self, cells: Pattern, period: int, displacement: tuple[int, int], generation: int
    ) -> None:
        self._cells, self._period = cells, period
        self._displacement, self._generation = displacement, generation

    @cached_property
    def _reference(self) -> tuple[int, int, int]:
        """The x and y of the bounding box in one chosen phase, and a generation that has it.

        The choice goes by the phases' shapes, so it is the same whichever of them was found.
        """
        populations = self._cells.populations(range(self._period), progress=False)
        fewest = min(populations)
        waits = [wait for wait, population in enumerate(populations) if population == fewest]

        def rank(phase: Pattern) -> tuple[int, list[tuple[int, int, int]], int, int]:
            x, y, _, _ = phase.bounding_box or (0, 0, 0, 0)
            shape = sorted((b - y, a - x, state) for a, b, state in phase.cells(states=True))
            return phase.background, shape, x, y

        (_, _, x, y), wait = min(zip(series(self._cells, waits, rank), waits, strict=True))
        return x, y, self._generation + wait

    def lane(self, dx: int, dy: int) -> int:
        x, y, _ = self._reference
        across, down = self._displacement
        # Ships that fly in opposite directions share a formula.
        unit = math.gcd(across, down) * (1 if (down, -across) > (0, 0) else -1)
        return (down * (x + dx) - across * (y + dy)) // unit

    def time(self, dx: int, dy: int) -> int:
        x, y, generation = self._reference
        across, down = self._displacement
        place, speed = (x + dx, across) if across else (y + dy, down)
        return generation - self._period * place // speed
