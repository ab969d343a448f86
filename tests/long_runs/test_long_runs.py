"""`progress` and `timeout`."""

import io
import math
import signal
import sys
import threading

import pytest

import lifeleap as ll
from lifeleap import _progress

FOR_EVER = 10**400


@pytest.fixture
def chaos():
    """It grows without order or end, so no run of `FOR_EVER` generations finishes."""
    return ll.soup(32, 32, seed=1, rule="B34/S34")


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Enough(Exception):
    pass


def timed_out(pattern, **options):
    with pytest.raises(ll.Timeout) as caught:
        pattern.advance(FOR_EVER, **options)
    return caught.value


@pytest.mark.parametrize("method", ["auto", "hashlife", "tiles"])
def test_a_timeout_holds_a_true_generation(chaos, method):
    error = timed_out(chaos.with_generation(7), timeout=0.2, method=method)
    assert isinstance(error, TimeoutError)
    assert "of 1.00e400 generations" in str(error)
    assert error.pattern == chaos.advance(error.pattern.generation - 7, method="tiles")


def test_a_timeout_of_zero_still_finishes_an_empty_run(chaos):
    assert chaos.advance(0, timeout=0) == chaos
    assert timed_out(chaos, timeout=0).pattern.generation >= 0


@pytest.mark.parametrize("timeout", [600, math.inf, 10**400], ids=["600", "inf", "huge"])
def test_a_generous_timeout_changes_nothing(timeout):
    assert ll.named("acorn").advance(5206, timeout=timeout).population == 633


@pytest.mark.parametrize("n", [0, 1, 12 * 10**30])
def test_the_last_report_is_the_whole(n):
    reports = []
    ll.named("replicator").with_generation(5).advance(n, progress=lambda *r: reports.append(r))
    assert reports[-1] == (n, n)


def test_one_huge_jump_reports_as_it_goes_and_the_callable_can_stop_it(chaos):
    reports = []

    def watch(done, total):
        assert total == FOR_EVER
        reports.append(done)
        if len(set(reports) - {0}) == 2:
            raise Enough

    with pytest.raises(Enough):
        chaos.advance(FOR_EVER, progress=watch, timeout=120)
    assert reports == sorted(reports)


@pytest.mark.parametrize(
    ("progress", "stream", "quiet_seconds", "shown"),
    [
        (None, Terminal, 0, True),
        (None, Terminal, 1000, False),
        (None, io.StringIO, 0, False),
        (False, Terminal, 0, False),
        (True, io.StringIO, 1000, True),
    ],
)
def test_when_the_bar_shows(chaos, monkeypatch, progress, stream, quiet_seconds, shown):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(_progress, "QUIET_SECONDS", quiet_seconds)
    timed_out(chaos, progress=progress, timeout=0.05)
    text = sys.stderr.getvalue()
    assert "of 1.00e400 generations" in text if shown else text == ""


def test_a_notebook_gets_a_widget():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    code = """
import lifeleap as ll, lifeleap._progress
lifeleap._progress.QUIET_SECONDS = 0
ll.named("glider").advance(4, timeout=600)
assert ll.sweep(lambda n: ll.named("glider").advance(n).population, [4, 8]) == [5, 5]
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    nbclient.NotebookClient(notebook, timeout=600, startup_timeout=600).execute()
    bars = [output["data"] for output in notebook.cells[0].outputs]
    assert ["application/vnd.jupyter.widget-view+json" in bar for bar in bars] == [True, True]
    assert "4 of 4 generations" in bars[0]["text/plain"]
    assert "of 2 inputs" in bars[1]["text/plain"]


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_an_interrupt_leaves_a_checkpoint_of_a_true_generation(chaos, tmp_path):
    main = threading.main_thread().ident
    ctrl_c = threading.Timer(0.05, signal.pthread_kill, (main, signal.SIGINT))

    def press_once(done, total):
        if ctrl_c.ident is None:
            ctrl_c.start()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            chaos.advance(FOR_EVER, progress=press_once, checkpoint=tmp_path / "run.mc")
    finally:
        signal.signal(signal.SIGINT, previous)
    stored = ll.load(tmp_path / "run.mc")
    assert stored == chaos.advance(stored.generation)


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"timeout": -1}, ValueError, "timeout"),
        ({"timeout": math.nan}, ValueError, "timeout"),
        ({"timeout": "5"}, TypeError, "timeout"),
        ({"timeout": 5, "progress": "bar"}, TypeError, "progress"),
        ({"checkpoint": 3}, TypeError, "checkpoint"),
        ({"checkpoint": "unused.mc", "checkpoint_every": -1}, ValueError, "checkpoint_every"),
    ],
)
def test_bad_options_are_named(options, kind, words):
    with pytest.raises(kind, match=words):
        ll.named("glider").advance(4, **options)
