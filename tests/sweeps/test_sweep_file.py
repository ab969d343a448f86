"""A sweep's results file."""

import collections
import dataclasses
import enum
import errno
import hashlib
import json
import math
import operator
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import lifeleap as ll

SAMPLE = Path(__file__).parents[1] / "samples" / "sweep-1.jsonl"


@dataclasses.dataclass(frozen=True)
class Trial:
    seed: int
    offset: tuple


class Verdict(enum.Enum):
    GROWS = 1


class Direction(enum.Flag):
    NORTH = 1
    EAST = 2


@dataclasses.dataclass
class Measured:
    side: int

    def __post_init__(self):
        self.area = self.side**2


def sweep(function, inputs, path, **options):
    with ThreadPoolExecutor(1) as executor:
        return ll.sweep(function, inputs, executor=executor, results=path, **options)


def never(value):
    raise AssertionError("this result was already in the file")


def stored(inputs, path):
    return sweep(never, inputs, path, keep_results=True)


def announced(value):
    """Prints its input, since a list of the calls would be a variable that changes."""
    print(repr(value))
    return (value,)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.jsonl"


def assert_refused(inputs, path, words):
    before = path.read_bytes()
    with pytest.raises(ll.CheckpointError, match=words) as caught:
        stored(inputs, path)
    assert str(path) in str(caught.value)
    assert path.read_bytes() == before


def standard_values():
    return [
        *(None, True, 0, -(2**63), 2**63, -(10**400), 0.1, -0.0, math.inf, math.nan, 1 + 2j),
        *("é\n\u2028", b"\0\xff", (), (1, [2, (3,)]), {1, 2}, frozenset({(0, 1)}), range(1, 9, 2)),
        *({"a": 1}, {"$": "int", "of": "5"}, {(0, 1): "cell", 2: None}, Path("a b")),
        *(collections.Counter("aab"), collections.OrderedDict(b=1), Fraction(1, 3), Decimal("1.0")),
        *(np.int8(-3), np.float64(0.1), np.bool_(True), np.eye(2, dtype=np.uint8)),
        np.array([10**30, (1, 2)], dtype=object),
    ]


def lifeleap_values():
    glider, majority = ll.named("glider"), lambda cell, around: int(cell + sum(around) > 4)
    table = ll.Rule.from_function(majority, states=2, name="Majority")
    return [
        ll.named("replicator").advance(12 * 10**30),
        ll.Pattern("ABC!", rule="QuadLife").shift(-(10**20), 3),
        ll.Pattern("3o!", rule="B013/S23").advance(1),
        ll.Pattern("3o$3o!", rule=table),
        *(glider.bounding_box, glider.rule, table, ll.Board([[0, 1], [1, 1]], edges="wrap")),
        *(glider.classify(), ll.named("replicator").replication(), glider.settle()),
    ]


def test_other_values_come_back_with_their_types(path):
    values = [*standard_values(), Trial(1, (2, 3)), Verdict.GROWS]
    values.append(collections.defaultdict(list, {1: [2]}))
    sweep(lambda value: value, values, path)
    assert list(map(repr, stored(values, path))) == list(map(repr, values))


def test_lifeleap_values_and_the_longest_ints_come_back(path):
    values = [*lifeleap_values(), -(10**5000)]
    sweep(lambda value: value, values, path)
    resumed = stored(values, path)
    assert resumed == values
    assert list(map(type, resumed)) == list(map(type, values))
    assert resumed[0].generation == 12 * 10**30


def test_the_answers_to_research_questions_come_back(path):
    glider = ll.named("glider")
    pair = glider | glider.shift(9, 0)
    answers = [ll.Census(pair.settle().census), glider.analyse(), glider.rule_range()]
    answers += [list(pair.objects()), list(pair.find(glider, all_orientations=True))]
    sweep([*answers, pair.components()].__getitem__, range(6), path)
    resumed = stored(range(6), path)
    assert resumed == [*answers, list(pair.components())]
    assert list(map(type, resumed[:5])) == list(map(type, answers))


def test_version_1_still_resumes(path):
    shutil.copy(SAMPLE, path)
    with pytest.raises(ll.CheckpointError, match=r"no record of the function.*keep_results=True"):
        sweep(never, ["standard", ll.Pattern("3o!")], path)
    assert path.read_bytes() == SAMPLE.read_bytes()
    standard, own = stored(["standard", ll.Pattern("3o!")], path)
    assert repr(standard) == repr(standard_values())
    assert own[:8] == lifeleap_values()[:8]
    assert (own[8].period, own[9].period, own[10].census) == (4, 12, {"xq4_153": 1})
    with pytest.raises(ll.CheckpointError, match="the function changed"):
        sweep(announced, ["standard"], path)


def test_patterns_that_are_far_apart_are_not_taken_for_each_other(path):
    glider = ll.named("glider")
    for start in glider, glider.shift(2**61 - 2, 0):
        assert sweep(lambda p: p.advance(4), [start], path) == [start.shift(1, 1)]


def test_version_2_keeps_its_patterns_apart_and_its_other_lines_for_later(path):
    shutil.copy(SAMPLE.parent / "0.2.0" / "values.jsonl", path)
    glider = ll.named("glider")
    assert sweep(bool, [glider.shift(2**61 - 2, 0)], path, keep_results=True) == [True]
    assert sweep(bool, [glider, 0.1], path) == [glider, 0.1]


def write_version_1(path, inputs, finished):
    text = "".join(json.dumps(value) + "\n" for value in inputs)
    stamp = {"version": 1, "sweep": f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:24]}"}
    rows = ({"index": n, "input": inputs[n], "result": "old", "exact": None} for n in finished)
    path.write_text("".join(json.dumps(stamp | row) + "\n" for row in rows))


@pytest.mark.parametrize(
    ("finished", "inputs", "expected"),
    [
        ([2, 0], [5, 6, 7, 8, 9], ["old", -6, "old", -8, -9]),
        ([0, 1, 2, 3], [8, 4, 5], ["old", -4, "old"]),
        ([0, 1, 2, 3], [], []),
    ],
)
def test_version_1_takes_other_inputs(path, finished, inputs, expected):
    write_version_1(path, [5, 6, 7, 8], finished)
    assert sweep(operator.neg, inputs, path, keep_results=True) == expected
    assert stored([[5, 6, 7, 8][n] for n in finished], path) == ["old"] * len(finished)


def test_version_1_is_refused_where_its_inputs_cannot_be_proved(path):
    write_version_1(path, [5, 6, 7, 8], [0, 2])
    assert_refused([7, 5], path, "sweep those inputs once more")


def test_flags_and_attributes_beyond_the_fields_come_back(path):
    def function(n):
        return Direction(n), Measured(n)

    sweep(function, [0, 3], path)
    resumed = sweep(function, [0, 3], path)
    assert resumed == [function(0), function(3)]
    assert resumed[1][1].area == 9


def test_pandas_reads_it(path):
    pandas = pytest.importorskip("pandas")
    sweep(lambda n: 10**n, [1, 30, 400], path)
    assert list(pandas.read_json(path, lines=True)["input"]) == [1, 30, 400]
    exact = pandas.read_json(path, lines=True, dtype=False)["result"]
    assert [int(value) for value in exact] == [10, 10**30, 10**400]

    path.unlink()
    values = [ll.named("glider").classify(), *standard_values(), *lifeleap_values()]
    sweep(lambda value: value, values, path)
    table = pandas.read_json(path, lines=True)
    assert len(table) == len(values)
    assert table["result"][0]["displacement"] == [1, 1]


def test_a_rerun_after_a_cut_at_any_byte_does_only_what_is_missing(path, capsys):
    sweep(announced, range(2), path)
    whole = path.read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        capsys.readouterr()
        assert sweep(announced, range(2), path) == [(0,), (1,)]
        assert capsys.readouterr().out.split() == ["0", "1"][whole[: size + 1].count(b"\n") :]
        assert path.read_bytes() == whole


def test_a_file_resumes_after_an_editor_has_sorted_and_saved_it(path, capsys):
    sweep(announced, range(3), path)
    lines = path.read_bytes().splitlines()
    path.write_bytes(b"\xef\xbb\xbf" + b"\r\n\r\n".join(lines[:0:-1]))
    assert sweep(announced, range(3), path) == [(0,), (1,), (2,)]
    assert capsys.readouterr().out.split() == ["0", "1", "2", "0"]
    assert len(stored(range(3), path)) == 3


def test_a_rerun_retries_the_failures(path):
    with pytest.raises(ll.SweepError):
        sweep(lambda n: 6 // n, [1, 0, 2], path)
    assert sweep(str, [1, 0, 2], path, keep_results=True) == [6, "0", 3]


def test_a_value_that_cannot_be_kept_is_named(path):
    with pytest.raises(TypeError, match=r"inputs\[1\]: .* cannot keep a object"):
        sweep(never, [1, object()], path)
    assert not path.exists()
    with pytest.raises(ll.SweepError, match="cannot keep a object") as caught:
        sweep(lambda n: [object()] if n else "fine", [0, 1], path)
    assert caught.value.results == ["fine", None]


def test_a_sweep_grows_shrinks_and_is_reordered(path, capsys):
    for inputs, new in [
        ([1, 2, 3], "1 2 3"),
        ([1, 2, 3, 4, 5], "4 5"),
        ([5, 1, 0], "0"),
        ([], ""),
        ([True, 2.0, "3", 4], "True 2.0 '3'"),
        ([2, 2, 2], "2 2"),
        ([0, 1, 2, 2, 2, 3, 4, 5], ""),
    ]:
        assert repr(sweep(announced, inputs, path)) == repr([(value,) for value in inputs])
        assert capsys.readouterr().out.split() == new.split()


def test_each_repeat_of_an_input_keeps_its_own_result(path):
    trials = sweep(os.urandom, [16] * 3, path)
    assert len(set(trials)) == 3
    assert sweep(os.urandom, [16] * 5, path)[:3] == trials


def test_patterns_as_inputs_are_known_by_their_cells_and_labels(path, capsys):
    acorn = ll.named("acorn")
    sweep(announced, [acorn], path)
    rebuilt = acorn.shift(37, 5).with_cells({(-99, 0): 0}).shift(-37, -5)
    inputs = [rebuilt, acorn.shift(1, 0), acorn.with_metadata(name="Oak")]
    assert [each.name for (each,) in sweep(announced, inputs, path)] == ["acorn", "acorn", "Oak"]
    assert capsys.readouterr().out.count("\n") == 3


@pytest.mark.parametrize(
    ("name", "form"), [("any", Path), ("any", str), ("a.rle", lambda file: (1, str(file)))]
)
def test_an_input_that_names_a_file_is_known_by_its_contents(path, name, form):
    def load(value):
        return ll.load(value[1] if isinstance(value, tuple) else value)

    file = path.with_name(name)
    for text in "o!", "3o!", "o!":
        file.write_text(text)
        assert sweep(load, [form(file)], path) == [ll.Pattern(text)]
    assert path.read_text().count("\n") == 2


def test_a_second_sweep_on_the_file_is_refused(path):
    link = path.with_name("link.jsonl")
    link.symlink_to(path)

    def rival(done, total):
        assert_refused([1, 2], link, "in use by another run")

    assert sweep(abs, [-1, -2], path, progress=rival) == [1, 2]
    assert sweep(abs, [-1, -2, -3], link) == [1, 2, 3]
    assert sorted(os.listdir(path.parent)) == [link.name, path.name]


def test_a_missing_folder_is_not_created(path):
    with pytest.raises(FileNotFoundError) as caught:
        sweep(never, [1], path / "out.jsonl")
    assert caught.value.filename == str(path / "out.jsonl")
    assert not path.exists()


def test_a_file_system_without_fsync_is_no_failure(path, monkeypatch):
    def unsupported(descriptor):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", unsupported)
    assert sweep(abs, [-1], path) == stored([-1], path) == [1]


@pytest.mark.parametrize("text", ["my notes", "a,b\n1,2\n", '{"seed": 1}\n', "[1]\n"])
def test_some_other_file_is_refused(path, text):
    path.write_text(text)
    assert_refused([1], path, "some other file")


def test_damage_and_later_versions_are_refused(path):
    sweep(abs, [1, 2, 3], path)
    whole = path.read_text()
    path.write_text(whole.replace('"index": 1,', '"index'))
    assert_refused([1, 2, 3], path, "damaged at line 2")
    path.write_text(whole.replace('"index": 2,', '"index": "2",'))
    assert_refused([1, 2, 3], path, "damaged at line 3")
    path.write_text(whole.replace('"version": 3', '"version": 4'))
    assert_refused([1, 2, 3], path, "version 4")


@pytest.mark.parametrize(
    "exact",
    [
        {"$": "record", "of": ["this", "Anything", {}]},
        {"$": "record", "of": ["builtins", "print", {"value": "called"}]},
        {"$": "record", "of": ["collections", "UserDict", {"data": {}}]},
        {"$": "configure", "of": []},
    ],
)
def test_a_file_cannot_name_code_to_import_or_call(path, exact, capsys):
    sweep(abs, [1], path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"exact": json.dumps(exact)}) + "\n")
    assert_refused([1], path, "cannot be read at line 1")
    assert "this" not in sys.modules
    assert capsys.readouterr().out == ""
