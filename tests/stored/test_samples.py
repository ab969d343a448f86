"""What earlier releases stored still opens, whole. `samples/make.py` wrote the samples."""

import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import lifeleap as ll
from samples.facts import checkpoint_starts, facts_of, sweep_inputs

SAMPLES = Path(__file__).parents[1] / "samples"
FACTS = {
    index.parent / name: facts
    for index in sorted(SAMPLES.glob("*/facts.json"))
    for name, facts in json.loads(index.read_text()).items()
}


def each(*globs):
    paths = [path for path in FACTS if any(map(path.match, globs))]
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.name}")


def holds_its_facts(value, path):
    return facts_of(value, later_fields=path.parent.name != "0.1.0") == FACTS[path]


@each("*.pickle")
def test_a_pickle_opens(path):
    assert holds_its_facts(pickle.loads(path.read_bytes()), path)


@each("*.rle", "*.mc", "*.cells", "*.lif", "*.gz")
def test_a_pattern_or_a_checkpoint_loads(path):
    assert holds_its_facts(ll.load(path), path)


@each("*.rule")
def test_a_rule_loads(path):
    assert holds_its_facts(ll.Rule.load(path), path)


@each("checkpoint-*")
def test_a_checkpoint_resumes(path, tmp_path):
    start = checkpoint_starts()[path.name.removeprefix("checkpoint-")]
    copy = shutil.copy(path, tmp_path)
    with pytest.raises(ll.CheckpointError, match="past the target"):
        start.advance(29, checkpoint=copy)
    assert facts_of(start.advance(30, checkpoint=copy))["cells"] == FACTS[path]["cells"]
    assert start.advance(45, checkpoint=copy) == start.advance(45)


@each("*.jsonl")
def test_a_sweep_resumes(path, tmp_path):
    def never(value):
        raise AssertionError("this result was already in the file")

    inputs = sweep_inputs() if path.stem == "values" else range(len(FACTS[path]["list"]))
    copy = shutil.copy(path, tmp_path)
    for keep in True, False:
        with ThreadPoolExecutor(1) as executor:
            results = ll.sweep(never, inputs, executor=executor, results=copy, keep_results=keep)
        assert holds_its_facts(results, path)
