"""Wolfram's elementary rules, as arrays."""

import numpy as np
import pytest

import lifeleap as ll


def test_rule_30_from_one_cell():
    rows = ["0001000", "0011100", "0110010", "1101111"]
    history = ll.elementary(30, [1], 3, edges="infinite")
    assert (history.dtype, ["".join(map(str, row)) for row in history]) == (np.uint8, rows)
    assert (ll.Pattern("o!", rule="Rule 30").advance(3).to_array() == history).all()


@pytest.mark.parametrize("width", [1, 2, 3, 70])
def test_all_256_follow_their_numbers(width):
    def step(number, row, mode):
        padded = np.pad(row.astype(int), 1, mode)
        return number >> (4 * padded[:-2] + 2 * padded[1:-1] + padded[2:]) & 1

    start = np.random.default_rng(width).integers(0, 2, width) > 0
    for number in range(256):
        for edges, mode, margin in [
            ("wrap", "wrap", 0),
            ("dead", "constant", 0),
            ("infinite", "wrap", 6),
        ]:
            rows = [np.pad(start, 2 * margin)]
            for _ in range(6):
                rows.append(step(number, rows[-1], mode))
            expected = np.array(rows)[:, margin : width + 3 * margin]
            assert np.array_equal(ll.elementary(number, start, 6, edges=edges), expected)


@pytest.mark.parametrize(
    ("arguments", "error", "explanation"),
    [
        ((256, [1], 1), ValueError, "0 to 255"),
        ((30, [], 1), ValueError, "at least one cell"),
        ((30, [0, 2], 1), ValueError, "cell 1 of the row is 2"),
        ((30, [[1]], 1), ValueError, "one sequence"),
        ((30, "010", 1), ValueError, "one sequence"),
        ((30, [0.5], 1), TypeError, "integers"),
        ((30, [1], -1), ValueError, "negative"),
        ((30, [1], 10**30), ll.LimitError, "limit"),
    ],
)
def test_bad_arguments_are_explained(arguments, error, explanation):
    with pytest.raises(error, match=explanation):
        ll.elementary(*arguments)
