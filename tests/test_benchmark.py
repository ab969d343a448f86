"""The benchmark's harness, on rows that take no time. Speed itself is not tested."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import golly

BENCHES = Path(__file__).parent.parent / "benches"

WITH_TINY_ROWS = """
import sys, run
from workloads import TABLES, Row, Soup
TABLES["core"][:] = [
    Row("agreed", Soup(32), 100, peers=("golly",), methods=("tiles",)),
    Row("disputed", Soup(32), 8, population=10**6, peers=("golly-quick",), methods=()),
    Row("absent", "large:nothing.mc", 8),
]
sys.exit(run.main())
"""


@golly.needs_golly
def test_ratios_wrong_populations_and_skipped_rows_are_reported(tmp_path):
    options = ["--rows", "core", "--repeats", "1", "--output", tmp_path]
    command = [sys.executable, "-c", WITH_TINY_ROWS, *options]
    done = subprocess.run(command, cwd=BENCHES, capture_output=True, text=True)
    assert done.returncode == 1
    assert "absent: the whole row (nothing.mc was not found" in done.stdout, done.stderr
    agreed, disputed, _ = json.loads((tmp_path / "results.json").read_text())["rows"]

    assert agreed["faults"] == []
    assert agreed["ours"]["population"] == agreed["peers"]["golly-hash"]["population"] > 0
    variants = agreed["plain"], agreed["watched"], agreed["forced"]["tiles"]
    assert {variant["population"] for variant in variants} == {agreed["ours"]["population"]}
    best = min(peer["seconds"] for peer in agreed["peers"].values() if not peer["cut_off"])
    assert agreed["ratio"] == pytest.approx(best / agreed["ours"]["seconds"])
    assert {fault.split()[0] for fault in disputed["faults"]} == {"lifeleap", "golly-quick"}


@pytest.mark.parametrize(
    ("seconds", "is_open"),
    [
        ([1.0, 1.1, 1.1, 1.2, 2.0], False),
        ([1.0, 1.2, 1.2, 1.3, 1.4], True),
        ([1.0, 1.2, 1.3, 1.3, 1.4], True),
        ([1.0, 1.3, 1.4, 1.4, 1.5], False),
        ([1.25], False),
    ],
)
def test_a_close_comparison_is_repeated_whichever_way_it_leans(monkeypatch, seconds, is_open):
    monkeypatch.syspath_prepend(BENCHES)
    from process import Result
    from turns import is_undecided

    runs, baseline = [Result(each) for each in seconds], [Result(1.0) for _ in seconds]
    assert is_undecided(runs, baseline, 1.25) is is_open


def test_more_turns_add_to_the_runs_so_far_of_the_named_entries(monkeypatch):
    monkeypatch.syspath_prepend(BENCHES)
    from process import Result
    from turns import Entry, take_turns

    entries = {name: Entry([Result(1.0)], lambda: Result(2.0)) for name in "abc"}
    take_turns(entries, dict.fromkeys("abc", 3))
    take_turns(entries, dict.fromkeys("ab", 9))
    seconds = {name: [run.seconds for run in entry.runs] for name, entry in entries.items()}
    assert seconds == {"a": [1.0] + [2.0] * 8, "b": [1.0] + [2.0] * 8, "c": [1.0, 2.0, 2.0]}
