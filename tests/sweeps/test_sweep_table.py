"""`read_sweep`."""

import dataclasses
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import lifeleap as ll

SAMPLES = Path(__file__).parents[1] / "samples" / "0.1.0"


@dataclasses.dataclass(frozen=True)
class Trial:
    seed: int
    rule: str


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.jsonl"


def table_of(function, inputs, path, **options):
    with ThreadPoolExecutor(2) as executor:
        ll.sweep(function, inputs, executor=executor, results=path, **options)
    return ll.read_sweep(path)


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([3, 1, 2], "int64"),
        ([0.5, float("inf")], "float64"),
        ([2**60 + 1, None], "Int64"),
        ([2**60 + 1, 0.5], "object"),
        ([1, 10**400], "object"),
        ([(1, 2), (3, 4)], "object"),
        ([ll.named("glider").shift(10**30, 0), ll.Rule("HighLife")], "object"),
    ],
)
def test_inputs_and_results_are_exact_and_in_order(path, values, dtype):
    table = table_of(lambda value: value, values, path)
    assert list(table.columns) == ["input", "result"]
    for column in table["input"], table["result"]:
        assert column.dtype == dtype
        assert column.dropna().tolist() == [value for value in values if value is not None]


def test_arrays_stay_arrays(path):
    first, second = table_of(np.eye, [2, 2], path)["result"]
    assert first.tolist() == second.tolist() == [[1, 0], [0, 1]]


def test_named_parts_have_columns(path):
    def classify(name):
        return ll.named(name).classify(max_generations=50)

    table = table_of(classify, ["glider", "acorn"], path)
    assert table["result.kind"].tolist() == ["spaceship", "unknown"]
    assert table[table["result.period"] == 4]["input"].tolist() == ["glider"]


def test_a_class_that_is_gone_gives_a_dict(path, monkeypatch):
    table_of(lambda trial: {trial: 1}, [Trial(1, "Life")], path)
    monkeypatch.delattr(sys.modules[__name__], "Trial")
    table = ll.read_sweep(path)
    assert table["input"][0] == {"seed": 1, "rule": "Life"} == next(iter(table["result"][0]))
    assert table["input.seed"].tolist() == [1]


def test_a_running_or_killed_sweep_is_read_and_left_alone(path):
    sizes = []
    table_of(abs, [-1], path, progress=lambda *_: sizes.append(len(ll.read_sweep(path))))
    assert sizes[-1] == 1
    path.write_bytes(cut := path.read_bytes() + b'{"version": 2, "swe')
    assert ll.read_sweep(path)["result"].tolist() == [1]
    assert path.read_bytes() == cut


def test_version_1_is_read():
    table = ll.read_sweep(SAMPLES / "findings.jsonl")
    assert table["input"].tolist() == [0, 1, 2, 3, 4, 5]
    assert table["result"][4].lifespan == table["result.lifespan"][4] == 1103


def test_an_empty_file_a_missing_one_and_another(path):
    with pytest.raises(FileNotFoundError):
        ll.read_sweep(path)
    assert table_of(abs, [], path).shape == (0, 2)
    path.write_text("a,b\n1,2\n")
    with pytest.raises(ll.CheckpointError, match="some other file"):
        ll.read_sweep(path)
