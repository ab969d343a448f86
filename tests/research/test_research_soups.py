"""`ll.census` and `lifeleap census`."""

import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import lifeleap as ll

SAMPLES = Path(__file__).parents[1] / "samples"


def general(soup, **limits):
    """`settle` by the general path, which a pattern takes if it is wide: so add a far copy."""
    limits = limits | {"max_population": 2 * limits["max_population"]}
    return (soup | soup.shift(10**7, 3 * 10**6)).settle(**limits)


@pytest.mark.parametrize(
    ("rule", "symmetry", "n"),
    [
        ("B3/S23", "C1", 300),
        ("B3/S23", "D8_1", 60),
        ("B3/S23", "D2_+1", 60),
        ("B3/S23", "1x256", 20),
        ("B3/S23", "iC1", 20),
        ("B36/S23", "C2_4", 40),
        ("B368/S245", "C4_1", 40),
        ("B3/S2-i34q", "C1", 100),
        ("B2-a/S12", "8x32", 30),
        ("B2/S34H", "C6", 40),
        ("B2/S013V", "C1", 20),
        ("B017/S1", "C1", 30),
        ("B0123478/S01234678", "C1", 20),
        ("B2/S", "C1", 3),
        ("23/3/3", "D4_+1", 30),
        ("QuadLife", "C1", 20),
    ],
)
def test_it_is_the_sum_of_its_soups(rule, symmetry, n):
    limits = {"max_generations": 1500, "max_population": 20_000 if rule == "B3/S23" else 1500}
    found = ll.census(n, seed="k_", rule=rule, symmetry=symmetry, **limits)
    counts, samples, lifespans, unsettled = ll.Census(), {}, {}, {}
    for seed in (f"k_{i}" for i in range(n)):
        soup = ll.hashsoup(seed, symmetry, rule=rule)
        one, two = soup.settle(**limits), general(soup, **limits)
        assert (one.lifespan, one.reason) == (two.lifespan, two.reason), seed
        if one.settled:
            assert {code: 2 * count for code, count in one.census.items()} == two.census, seed
            lifespans[seed] = one.lifespan
        elif not one.census:
            unsettled[seed] = one.reason
        counts.update(one.census)
        for code in one.census:
            samples.setdefault(code, []).append(seed)
    assert (found.soups, found.counts, found.unsettled) == (n, counts, unsettled)
    assert found.samples == {code: seeds[:5] for code, seeds in samples.items()}
    assert list(found.longest.items()) == sorted(lifespans.items(), key=lambda one: -one[1])[:10]


def test_on_a_torus():
    rule = "B3/S23:T32,32"
    each = (ll.Census(ll.hashsoup(f"7{i}", rule=rule).settle().census) for i in range(10))
    assert ll.census(10, seed=7, rule=rule).counts == sum(each, ll.Census())


def test_growth_is_counted():
    found = ll.census(range(38_630, 38_633), seed="k_lifeleap")
    code = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"
    assert (found.counts[code], found.samples[code]) == (1, ["k_lifeleap38631"])
    assert found.unsettled == {}


def test_threads_and_executors_change_nothing(run_python):
    code = """
        import sys
        ll.configure(threads=int(sys.argv[1]), memory=sys.argv[2])
        found = ll.census(2000, seed="a", max_generations=2000)
        print(found, found.samples, found.longest, found.unsettled)
    """
    assert run_python(code, "1", "1GB") == run_python(code, "3", "8MB")
    with ThreadPoolExecutor(2) as executor:
        assert ll.census(600, seed="a", executor=executor) == ll.census(600, seed="a")


@pytest.mark.slow
def test_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert ll.census(2000, seed="a", executor=client) == ll.census(2000, seed="a")


def test_results_add_up():
    parts = [ll.census(range(at, at + 100), seed="a", max_generations=900) for at in (200, 0, 100)]
    assert sum(parts) == ll.census(300, seed="a", max_generations=900)
    assert sum(parts).seeds == {"a": [range(300)]}
    assert parts[0].soups == 100
    other = ll.census(10, seed="b", max_generations=900)
    assert (parts[0] + other).counts == parts[0].counts + other.counts


def test_what_does_not_add_up():
    first = ll.census(20, seed=1)
    for other, fault in [
        (ll.census(range(19, 30), seed=1), "'119'"),
        (ll.census(5, seed=11), "'110'"),
        (ll.census(5, seed=2, rule="B3/S238"), "rule"),
        (ll.census(5, seed=2, symmetry="C2_1"), "symmetry"),
        (ll.census(5, seed=2, max_generations=5), "max_generations"),
    ]:
        for a, b in (first, other), (other, first):
            with pytest.raises(ValueError, match=fault):
                a + b
    assert (first + ll.census(5, seed=12) + ll.census(5, seed=10)).soups == 30


def test_without_a_seed_each_census_has_new_soups():
    first, second = ll.census(5), ll.census(5)
    assert first.seeds != second.seeds
    assert ll.census(5, seed=next(iter(first.seeds))) == first


def test_a_timeout_returns_what_is_counted():
    seen = []
    found = ll.census(10**12, seed="a", timeout=0.3, progress=lambda *counts: seen.append(counts))
    assert seen[-1] == (found.soups, 10**12)
    again = sum(
        (ll.census(numbers, seed="a") for numbers in found.seeds.get("a", [])), ll.census(0)
    )
    assert found == again
    assert ll.census(3, rule="B2/S", max_population=10**12, timeout=0.1).soups == 0


def test_a_checkpoint_resumes_and_extends(tmp_path):
    path = tmp_path / "census.json"

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ll.census(10**9, checkpoint=path, progress=interrupt)
    stored = ll.CensusResult.load(path)
    ((seed, numbers),) = stored.seeds.items()
    n, seen = numbers[-1].stop + 100, []
    resumed = ll.census(n, checkpoint=path, progress=lambda done, _: seen.append(done))
    assert seen[0] >= stored.soups > 0
    assert resumed == ll.census(n, seed=seed) == ll.CensusResult.load(path)
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


@pytest.mark.parametrize(
    "change",
    [{"seed": "b"}, {"rule": "B3/S238"}, {"symmetry": "C2_1"}, {"max_population": 99}, {"n": 5}],
)
def test_a_checkpoint_of_another_census_is_left_alone(tmp_path, change):
    arguments = {"n": 10, "seed": "a", "checkpoint": tmp_path / "census.json"}
    ll.census(**arguments)
    before = arguments["checkpoint"].read_bytes()
    with pytest.raises(ll.CheckpointError, match=next(iter(change)).replace("n", "[ns]", 1)):
        ll.census(**arguments | change)
    assert arguments["checkpoint"].read_bytes() == before


def test_a_damaged_checkpoint_is_left_alone(tmp_path):
    path = tmp_path / "census.json"
    whole = (SAMPLES / "census-1.json").read_text()
    newer = whole.replace('census": 1', 'census": 2')
    for text in "", "[]", "3o!", whole[:-9], whole.replace('"xs4_33", ', '"xs4_33", -'), newer:
        path.write_text(text)
        with pytest.raises(ll.CheckpointError, match="version 2" if text is newer else "damaged"):
            ll.census(30, checkpoint=path)
        assert path.read_text() == text
    with pytest.raises(FileNotFoundError):
        ll.census(10**12, checkpoint=tmp_path / "missing" / "census.json")


def test_stored_results_open(tmp_path):
    options = {"seed": "k_é", "max_generations": 1000}
    fresh = ll.census(20, **options)
    assert fresh.unsettled
    assert pickle.loads(pickle.dumps(fresh)) == fresh
    assert pickle.loads((SAMPLES / "census-1.pickle").read_bytes()) == fresh
    path = shutil.copy(SAMPLES / "census-1.json", tmp_path)
    assert ll.CensusResult.load(path) == fresh
    assert ll.census(30, checkpoint=path, **options) == ll.census(30, **options)


@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        ({"n": 1e6}, TypeError, "float"),
        ({"n": -1}, ValueError, "negative"),
        ({"n": 10**30}, ValueError, r"2\*\*63"),
        ({"n": range(0, 9, 2)}, ValueError, "steps of 1"),
        ({"seed": 1.5}, TypeError, "seed"),
        ({"symmetry": "C5"}, ValueError, "D8_1"),
        ({"rule": "JvN29"}, ValueError, "two states"),
        ({"rule": "B3/S23:T0,40"}, ValueError, "strip"),
        ({"timeout": -1}, ValueError, "timeout"),
        ({"executor": 3}, TypeError, "executor"),
    ],
)
def test_bad_arguments(arguments, error, text):
    with pytest.raises(error, match=text):
        ll.census(**{"n": 5} | arguments)


def test_the_command(tmp_path):
    def command(*arguments):
        line = [sys.executable, "-m", "lifeleap", "census", *arguments]
        return subprocess.run(line, capture_output=True, text=True, cwd=tmp_path)

    expected = ll.census(range(100, 300), seed="k_", symmetry="C2_1")
    options = ["2e2", "--first", "100", "--seed", "k_", "--symmetry", "C2_1", "--checkpoint", "c"]
    report = json.loads(command(*options, "--json").stdout)
    assert (report["counts"], report["longest"]) == (expected.counts, expected.longest)
    assert ll.CensusResult.load(tmp_path / "c") == expected
    row = [f"{expected.counts['xs4_33']:,}", "xs4_33", "block", expected.samples["xs4_33"][0]]
    assert row in [line.split() for line in command(*options).stdout.splitlines()]
    assert command("1e12", "--timeout", "0.1").returncode == 124
    assert command("5", "--checkpoint", "c").returncode == 1
