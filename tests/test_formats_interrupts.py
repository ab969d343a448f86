"""Ctrl-C stops every call whose time follows the size of what it is given or gives."""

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
    "from_array": lambda: (ll.Pattern.from_array, np.broadcast_to(np.int8(0), (8000, 8000))),
    "to_array": lambda: (ll.Pattern("o!").to_array, (0, 0, 1, 2**29)),
    "save": lambda: (full_square(16).shift(3, 3).save, "p.lif"),
}


@pytest.fixture
def on_each_tick():
    """Runs a handler every few milliseconds of work, or as soon after as a call lets it."""

    def start(handler):
        signal.signal(signal.SIGPROF, lambda *_: handler())
        signal.setitimer(signal.ITIMER_PROF, 0.004, 0.004)

    before = signal.getsignal(signal.SIGPROF)
    yield start
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, before)


def third_tick_raises():
    """A handler that is run again and again was run during the call, not just after it."""
    ticks = itertools.count(1)

    def handler():
        if next(ticks) == 3:
            raise InterruptedError

    return handler


@pytest.mark.parametrize("call", CALLS)
def test_a_long_call_can_be_interrupted(call, on_each_tick, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    work, argument = CALLS[call]()
    on_each_tick(third_tick_raises())
    with pytest.raises(InterruptedError):
        work(argument)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", ["with_cells", "from_cells"])
def test_placing_cells_can_be_interrupted_once_they_are_all_given(method, on_each_tick):
    class Cells:
        def items(self):
            # Far cells are the slowest to place. The wrong one must never be reached.
            yield from (((2**70 + x, 0), 1) for x in range(600_000))
            yield (0, 0), 2
            on_each_tick(third_tick_raises())

    with pytest.raises(InterruptedError):
        if method == "with_cells":
            ll.Pattern().with_cells(Cells())
        else:
            ll.Pattern.from_cells((*at, state) for at, state in Cells().items())
