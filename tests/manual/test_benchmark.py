"""The benchmark's harness, on rows that take no time. Speed itself is not tested."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import golly

BENCHES = Path(__file__).parents[2] / "benches"

WITH_TINY_ROWS = """
import sys, run
from rows import GROUPS, Row, large, ll, soup
glider = lambda _: ll.named("glider")
GROUPS["main"][:] = [
    Row("agreed", soup(32), 100, ("golly-hash", "golly-quick", "gol-hash")),
    Row("disputed", soup(32), 8, ("golly-quick",), answer=10**6, job="series"),
    Row("absent", large("nothing.mc"), 8, ()),
    Row("cycle", glider, 4, (), moves_by=(1, 1)),
    Row("no-cycle", glider, 5, (), moves_by=(1, 1)),
]
sys.exit(run.main())
"""


@golly.needs_golly
def test_ratios_wrong_answers_and_skipped_rows_are_reported(tmp_path):
    options = ["--rows", "main", "--peers", "golly", "--repeats", "1", "--output", tmp_path]
    command = [sys.executable, "-c", WITH_TINY_ROWS, *options]
    done = subprocess.run(command, cwd=BENCHES, capture_output=True, text=True)
    assert done.returncode == 1
    assert "nothing.mc is missing" in done.stdout, done.stderr
    assert re.findall(r"FAULT in (\S+): (\S+)", done.stdout) == [
        ("disputed", "lifeleap"),
        ("disputed", "golly-quick"),
        ("no-cycle", "lifeleap"),
    ]
    agreed = json.loads((tmp_path / "results.json").read_text())["rows"]["agreed"]
    ours = agreed.pop("lifeleap")
    assert list(agreed) == ["golly-hash", "golly-quick"]
    assert ours["answer"] == agreed["golly-hash"]["answer"] > 0
    best = min(peer["seconds"] for peer in agreed.values() if not peer["cut_off"])
    ratio = re.search(r"\| agreed .* (\S+)x \|", done.stdout)[1].replace(",", "")
    assert float(ratio) == pytest.approx(best / ours["seconds"], rel=0.01)


def test_a_run_past_its_limit_is_cut_off_and_a_failure_is_not(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(BENCHES)
    from process import Process, Result

    def outcome(code, limit):
        return Process([sys.executable, "-uc", code], tmp_path, limit, start="start").unfinished()

    assert outcome("print('start'); __import__('time').sleep(600)", 0.1) == Result(
        0.1, cut_off=True
    )
    assert outcome("print('start'); exit('no luck')", 600) == Result(error="no luck")
