"""A sweep knows the files and the modules that its workers read."""

import functools
import os
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest

import lifeleap as ll


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    sys.modules.pop("cfg", None)


def sweep(function, inputs=(1,), executor=None, **options):
    with ThreadPoolExecutor(1) as threads:
        options |= {"executor": executor or threads, "results": "out.jsonl"}
        return ll.sweep(function, inputs, **options)


def assert_noticed(function, change, name, **options):
    results = sweep(function, **options)
    assert sweep(function, **options) == results
    change()
    with pytest.raises(ll.CheckpointError, match=f"{name} changed"):
        sweep(function, **options)
    assert sweep(function, keep_results=True, **options) == sweep(function, **options) == results


def writer(name, text):
    return functools.partial(Path(name).write_text, text)


def on_another_thread(n):
    with ThreadPoolExecutor(1) as threads:
        return threads.submit(ll.load, f"p{n}.rle").result()


def beside_a_temporary_file(n):
    with tempfile.NamedTemporaryFile(dir="."):
        return ll.load(f"p{n}.rle")


@functools.cache
def cached(n):
    return ll.load(f"p{n}.rle")


@pytest.mark.parametrize(
    "function",
    [
        lambda n: ll.load(f"p{n}.rle"),
        lambda n: Path(f"p{n}.rle").read_text(),
        lambda n: np.fromfile(f"p{n}.rle", np.uint8).tolist(),
        lambda n: os.close(os.open(f"p{n}.rle", os.O_RDONLY)),
        on_another_thread,
        beside_a_temporary_file,
    ],
)
def test_a_file_with_a_built_name_counts(function):
    writer("p1.rle", "3o!")()
    assert_noticed(function, writer("p1.rle", "4o!"), "the file p1.rle")


def test_a_file_counts_though_it_was_cached_before_or_by_an_input_that_failed():
    writer("p1.rle", "3o!")()
    cached(1)
    with pytest.raises(ll.SweepError):
        sweep(function := lambda n: cached(1).population // n, [0, 1])
    assert_noticed(function, writer("p1.rle", "4o!"), "the file p1.rle")


def rule_saver(name, divisor):
    rule = ll.Rule.from_function(lambda _, around: int(sum(around) % divisor == 1), name="Mine")
    return functools.partial(rule.save, name)


def test_a_rule_file_beside_a_pattern_counts_though_this_process_has_used_it():
    writer("p.rle", "x = 1, y = 1, rule = Mine\no!")()
    rule_saver("Mine.rule", 2)()
    ll.load("p.rle")
    assert_noticed(ll.load, rule_saver("Mine.rule", 3), "Mine.rule", inputs=["p.rle"])


def test_a_rule_file_that_comes_to_hide_another_counts(folder, monkeypatch):
    os.mkdir("rules")
    monkeypatch.setenv("LIFELEAP_RULE_PATH", str(folder / "rules"))
    writer("p.rle", "x = 1, y = 1, rule = Mine\no!")()
    rule_saver("rules/Mine.rule", 2)()
    assert_noticed(ll.load, rule_saver("Mine.rule", 3), "Mine.rule", inputs=["p.rle"])


def test_a_folder_that_is_listed_counts():
    assert_noticed(lambda n: len(list(Path().glob("*.rle"))), writer("a.rle", "o!"), "folder ..")


def test_one_input_s_file_counts_for_another_that_reads_it():
    def function(name):
        return ll.load(name) == ll.load(f"p{len(name) // 6}.rle")

    writer("p1.rle", "3o!")(), writer("p2.rle", "3o!")()
    assert_noticed(function, writer("p1.rle", "4o!"), "p1.rle", inputs=["p2.rle"])


def test_what_the_function_writes_itself_does_not_count():
    def function(n):
        warnings.warn("this shows a line of the source", stacklevel=1)
        with tempfile.TemporaryDirectory() as scratch:
            for place in scratch, ".":
                ll.soup(4, 4, seed=n).save(name := os.path.join(place, "scratch"), format="rle")
                ll.load(name)
        try:
            return Path(f"kept{n}").read_text()
        except FileNotFoundError:
            return str(Path(f"kept{n}").write_text("1"))

    with pytest.warns(UserWarning, match="a line"):
        assert sweep(function, [1, 2]) == sweep(function, [1, 2]) == ["1", "1"]
    assert Path("out.jsonl").read_text().count('"files": null') == 2


def test_a_missing_file_may_be_supplied():
    writer("p2.rle", "o!")()
    with pytest.raises(ll.SweepError):
        sweep(function := lambda n: ll.load(f"p{n}.rle").population, [1, 2])
    writer("p1.rle", "3o!")()
    assert sweep(function, [1, 2]) == [3, 1]


IMPORTS = [
    "def f(n):\n import cfg\n return cfg.STEPS",
    "def f(n):\n from cfg import STEPS\n return STEPS",
    "import importlib\nf = lambda n: importlib.import_module('cfg').STEPS",
    "import importlib\nf = lambda n: importlib.import_module('cfg' * n).STEPS",
]


def defined(source):
    exec(source, variables := {"__name__": "__main__"})
    return variables["f"]


@pytest.mark.parametrize("source", IMPORTS)
def test_a_module_that_the_function_imports_counts(source):
    writer("cfg.py", "STEPS = 100")()
    for _ in range(2):
        assert sweep(defined(source)) == [100]
        sys.modules.pop("cfg", None)
    writer("cfg.py", "STEPS = 200")()
    with pytest.raises(ll.CheckpointError, match="cfg"):
        sweep(defined(source))


def write_old_module(text):
    writer("cfg.py", text)()
    os.utime("cfg.py", (0, 0))
    return __import__("cfg")


@pytest.mark.parametrize("source", ["import cfg\nf = lambda n: cfg.STEPS", *IMPORTS[1::2]])
def test_workers_see_what_was_assigned_to_a_module(source):
    write_old_module("STEPS = 100").STEPS = 200
    assert ll.sweep(defined(source), [1]) == [200]


def test_a_module_s_own_table_of_answers_is_no_obstacle():
    cfg = write_old_module("seen = {}\ndef f(n):\n assert n\n return seen.setdefault(n, -n)")
    cfg.f(1)
    assert ll.sweep(cfg.f, [1, 2], workers=1) == [-1, -2]


@pytest.mark.parametrize(
    "change",
    [
        lambda cfg: setattr(cfg.Settings, "steps", 200),
        lambda cfg: setattr(cfg, "g", lambda: 2),
        lambda cfg: writer("cfg.py", Path("cfg.py").read_text().replace("k = 1", "k = 2"))(),
    ],
)
def test_any_other_difference_from_the_workers_is_refused(change):
    text = "k = 1\nclass Settings: steps = 1\ng = lambda: 1\nf = lambda n: g() + Settings.steps + k"
    change(cfg := write_old_module(text))
    with pytest.raises(ll.LifeleapError, match=r"see another `cfg\.(Settings|g|k)` than"):
        ll.sweep(cfg.f, [1])


def checked(n):
    assert n > 0
    return n


def test_a_test_may_sweep_a_function_whose_asserts_were_rewritten():
    assert ll.sweep(checked, [1]) == [1]


def assert_long_lived_workers_are_followed(executor):
    loader = "import functools, lifeleap\nload = functools.cache(lambda n: lifeleap.load(n))"
    cfg = write_old_module(f"{loader}\nSTEPS = 1")
    function = defined("import cfg\nf = lambda n: cfg.load(f'p{1}.rle').population * cfg.STEPS")
    writer("p1.rle", "3o!")()
    for cfg.STEPS in 2, 1:
        assert ll.sweep(function, range(6), executor=executor) == [3 * cfg.STEPS] * 6
    assert_noticed(function, writer("p1.rle", "4o!"), "the file p1.rle", executor=executor)


def test_a_pool_that_outlives_its_sweeps():
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as executor:
        assert_long_lived_workers_are_followed(executor)


@pytest.mark.slow
def test_a_dask_worker_with_several_threads(folder):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=1,
        threads_per_worker=3,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=folder / "dask",
    )
    with cluster, distributed.Client(cluster) as client:
        assert_long_lived_workers_are_followed(client)
        # The files that count are the workers', which the caller may not have.
        os.mkdir("there")
        writer("there/p2.rle", "o!")()
        client.run(os.chdir, "there")
        os.remove("out.jsonl")
        function, change = (lambda n: ll.load(f"p{2 * n}.rle")), writer("there/p2.rle", "2o!")
        assert_noticed(function, change, "the file p2.rle", executor=client)
