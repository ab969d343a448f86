"""`step`: many boards at once, as an array."""

from __future__ import annotations

from typing import Any, SupportsIndex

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
    # The engine checks bytes as it reads them, but cannot say where the fault is.
    if boards.dtype not in (np.uint8, np.bool_):
        check_states(boards, rule)
    states, stepped = np.ascontiguousarray(boards), np.empty(boards.shape, np.uint8)
    states = states.view(np.uint8) if states.itemsize == 1 else states.astype(np.uint8)
    height, width = boards.shape[-2:]
    try:
        _step_stack(states.reshape(-1), stepped.reshape(-1), (width, height), n, rule, edges)
    except ValueError:
        check_states(boards, rule)
        raise
    return stepped


def check_states(boards: NDArray[Any], rule: Rule) -> None:
    if boards.size and not 0 <= int(boards.min()) <= int(boards.max()) < rule.states:
        first = np.argmax((boards < 0) | (boards >= rule.states))
        place = tuple(map(int, np.unravel_index(first, boards.shape)))
        fault = f"array{list(place)} is {boards[place]}"
        raise ValueError(f"{fault}, but {rule} has states 0 to {rule.states - 1}") from None
