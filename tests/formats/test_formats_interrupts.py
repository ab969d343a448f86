"""Ctrl-C stops every call whose time follows the size of what it is given or gives."""

import _thread
import gzip
import io
import itertools
import operator
import signal
import sys
import zipfile
from functools import partial

import numpy as np
import pytest

import lifeleap as ll


def full_square(levels):
    nodes = (f"{level} {f'{level - 3} ' * 4}\n" for level in range(4, levels + 1))
    return ll.Pattern("[M2]\n*$\n" + "".join(nodes))


def wrong_at_the_end():
    """An array whose check must be stopped before it reaches the last cell."""
    array = np.zeros((24_000, 24_000), np.uint8)
    array[-1, -1] = 2
    return array


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("p.rle", content)
    return buffer.getvalue()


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
        partial(ll.Pattern().with_metadata, comments=itertools.repeat("", 12_000_000)),
    ),
    "from_array": lambda: (ll.Pattern.from_array, wrong_at_the_end()),
    "to_array": lambda: (ll.Pattern("o!").to_array, (0, 0, 1, 2**29)),
    "zip": lambda: (ll.Pattern, zipped(b"3o2bo9b" * 8_000_000)),
    "elementary": lambda: (ll.elementary, 30, [0, 1, 0], 2**29),
    "save": lambda: (full_square(16).shift(3, 3).save, "p.lif"),
}


# Leaves a Ctrl-C waiting. Being native, it runs no Python code, in which that would be handled.
press = partial(_thread.interrupt_main, signal.SIGINT)


class PressAgain:
    """A handler returns this, and so presses again just after it has run."""

    __del__ = staticmethod(press)


def assert_stops_at_its_third_look(*steps):
    """Runs `steps`, with a Ctrl-C always waiting once one is pressed. The last must not finish.

    No timer is involved: every look for a signal finds one, and a loaded machine only makes a
    call look more often.
    """
    here, looks, finished, is_running = sys._getframe(), itertools.count(1), [], True

    def handler(_, frame):
        # In any other frame it is Python that has looked, and not the native call.
        if frame is here and next(looks) == 3:
            raise InterruptedError
        return PressAgain() if is_running else None

    before = signal.signal(signal.SIGINT, handler)
    try:
        with pytest.raises(InterruptedError) as caught:
            finished.extend(map(operator.methodcaller("__call__"), steps))
    finally:
        is_running = False
        signal.signal(signal.SIGINT, before)
    assert (len(finished), caught.value.__context__) == (len(steps) - 1, None)


@pytest.mark.parametrize("call", CALLS)
def test_a_long_call_can_be_interrupted(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_stops_at_its_third_look(press, partial(*CALLS[call]()))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", ["with_cells", "from_cells"])
def test_placing_cells_can_be_interrupted_once_they_are_all_given(method):
    far = 2**2000

    class Cells:
        def items(self):
            # Far cells are the slowest to place. The wrong one must never be reached.
            yield from (((far + x, far), 1) for x in range(400_000))
            yield (0, 0), 2
            press()

    triples = ((*at, state) for at, state in Cells().items())
    calls = {
        "with_cells": partial(ll.Pattern().with_cells, Cells()),
        "from_cells": partial(ll.Pattern.from_cells, triples),
    }
    assert_stops_at_its_third_look(calls[method])
