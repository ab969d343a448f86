"""Ctrl-C stops every call whose time follows the size of what it is given or gives."""

import contextlib
import gzip
import itertools
import os
import signal

import numpy as np
import pytest

import lifeleap as ll

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs setitimer")


def full_square(levels):
    nodes = (f"{level} {f'{level - 3} ' * 4}\n" for level in range(4, levels + 1))
    return ll.Pattern("[M2]\n*$\n" + "".join(nodes))


def wrong_at_the_end():
    """An array whose check must be stopped before it reaches the last cell."""
    array = np.zeros((24_000, 24_000), np.uint8)
    array[-1, -1] = 2
    return array


CALLS = {
    "rle": lambda: (ll.Pattern, "3o2bo9b" * 8_000_000 + "!"),
    "picture": lambda: (ll.Pattern, ("O..O." * 1000 + "\n") * 8000),
    "life": lambda: (ll.Pattern, "#Life 1.06\n" + "1 2\n" * 8_000_000),
    "macrocell": lambda: (ll.Pattern, "[M2]\n*$\n" + "4 1 0 0 1\n" * 5_000_000 + "5 2 0 0 0"),
    "gzip": lambda: (ll.Pattern, gzip.compress(b"b" * 2**24) * 65),
    "comments above RLE": lambda: (ll.Pattern, "#C\n" * 12_000_000 + "x = 1, y = 1\no!"),
    "comments below RLE": lambda: (ll.Pattern, "o!" + "\n#" * 12_000_000),
    "comments in macrocell": lambda: (ll.Pattern, "[M2]" + "\n#" * 12_000_000),
    "comments in Life 1.06": lambda: (ll.Pattern, "#Life 1.06" + "\r#" * 12_000_000),
    "blank lines": lambda: (ll.Pattern, "\n" * 50_000_000),
    "with_metadata": lambda: (
        lambda lines: ll.Pattern().with_metadata(comments=lines),
        itertools.repeat("", 12_000_000),
    ),
    "from_array": lambda: (ll.Pattern.from_array, wrong_at_the_end()),
    "to_array": lambda: (ll.Pattern("o!").to_array, (0, 0, 1, 2**29)),
    "save": lambda: (full_square(16).shift(3, 3).save, "p.lif"),
}


@contextlib.contextmanager
def interrupted():
    """Expects the fifth tick of the timer that it gives to stop a call.

    A call that does not listen lets the handler run only between its few steps.
    """
    ticks = itertools.count(1)

    def handler(*_):
        if next(ticks) == 5:
            raise InterruptedError

    before = signal.signal(signal.SIGPROF, handler)
    with pytest.raises(InterruptedError):
        try:
            yield lambda: signal.setitimer(signal.ITIMER_PROF, 0.004, 0.004)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, before)


@pytest.mark.parametrize("call", CALLS)
def test_a_long_call_can_be_interrupted(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    work, argument = CALLS[call]()
    with interrupted() as start_timer:
        start_timer()
        work(argument)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", ["with_cells", "from_cells"])
def test_placing_cells_can_be_interrupted_once_they_are_all_given(method):
    class Cells:
        def items(self):
            # Far cells are the slowest to place. The wrong one must never be reached.
            yield from (((2**70 + x, 0), 1) for x in range(600_000))
            yield (0, 0), 2
            start_timer()

    with interrupted() as start_timer:
        if method == "with_cells":
            ll.Pattern().with_cells(Cells())
        else:
            ll.Pattern.from_cells((*at, state) for at, state in Cells().items())
