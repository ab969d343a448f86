"""`step`: many boards at once, as an array."""

from __future__ import annotations

from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Rule, _step_stack


def step(
    array: ArrayLike,
    n: SupportsIndex = 1,
    *,
    rule: Rule | str = "B3/S23",
    edges: str | None = None,
) -> NDArray[np.uint8]:
    """A new array of the boards in `array`, each `n` generations later.

    `array` holds integers or bools, and is shaped `(k, height, width)`; one board, or more axes
    before the last two, will do too. `rule` and `edges` are as for `Board`.
    """
    boards, rule = np.asarray(array), Rule(rule)
    if boards.ndim < 2:
        raise ValueError(f"the boards are shaped (k, height, width), not {boards.shape}")
    if boards.size and boards.dtype.kind not in "biu":
        kind = boards.dtype
        raise TypeError(f"the boards hold integers or bools, not {kind}: convert with astype(int)")
    if boards.size and (
        boards.max() >= rule.states or (boards.dtype.kind == "i" and boards.min() < 0)
    ):
        first = np.argmax((boards < 0) | (boards >= rule.states))
        place = tuple(map(int, np.unravel_index(first, boards.shape)))
        raise ValueError(
            f"array{list(place)} is {boards[place]}, but {rule} has states 0 to {rule.states - 1}"
        )
    states, stepped = np.ascontiguousarray(boards, np.uint8), np.empty(boards.shape, np.uint8)
    height, width = boards.shape[-2:]
    _step_stack(states.reshape(-1), stepped.reshape(-1), (width, height), n, rule, edges)
    return stepped
