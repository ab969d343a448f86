"""Life on a board with dead edges, by summing shifted slices into preallocated arrays."""

import numpy as np
from stopwatch import answer, random_board, request, timed

side = request["side"]
padded = np.pad(random_board(), 1)
cells = padded[1:-1, 1:-1]
neighbours = np.empty((side, side), dtype=np.uint8)
first, second, *others = (
    padded[y : y + side, x : x + side] for y in range(3) for x in range(3) if (x, y) != (1, 1)
)


def step_and_count() -> int:
    for _ in range(request["generations"]):
        np.add(first, second, out=neighbours)
        for shifted in others:
            np.add(neighbours, shifted, out=neighbours)
        # A cell lives if its count is 3, or is 2 and the cell supplies the low bit.
        np.bitwise_or(neighbours, cells, out=neighbours)
        np.equal(neighbours, 3, out=cells.view(bool))
    return int(np.count_nonzero(cells))


population, seconds = timed(step_and_count)
answer(seconds=seconds, population=population)
