"""`advance(checkpoint=...)`."""

import gzip
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import golly
import lifeleap as ll
from lifeleap import _long_run

SAMPLE = Path(__file__).parents[1] / "samples" / "checkpoint-1.mc"
ACORN = "bo$3bo$2o2b3o!"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mc"


@pytest.fixture
def resumed_from(monkeypatch):
    """The generation of each pattern that a run has gone on from."""
    generations, new_run = [], _long_run._Run

    def spy(pattern, *rest):
        generations.append(pattern.generation)
        return new_run(pattern, *rest)

    monkeypatch.setattr(_long_run, "_Run", spy)
    return generations


def assert_refused(start, n, path, words):
    before = path.read_bytes()
    with pytest.raises(ll.CheckpointError, match=words) as caught:
        start.advance(n, checkpoint=path)
    assert str(path) in str(caught.value)
    assert path.read_bytes() == before


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("background", [0, 1])
@pytest.mark.parametrize("rule", ["B013/S23", "AntiLife"])
def test_a_background_is_kept_without_warnings(path, rule, background):
    start = ll.soup(12, 12, seed=3, rule=rule, background=background)
    for n in (0, 7, 10, 31):
        assert start.advance(n, checkpoint=path) == start.advance(n)


@pytest.mark.parametrize("name", ["run.mc", "run.mc.gz", "no [extension]"])
@pytest.mark.parametrize(
    "rule", ["Life", "QuadLife", "345/2/4", "B2-a/S12", "B3/S23:T30,20", "B3/S23:K31*,20"]
)
def test_the_same_call_and_a_longer_one_resume(tmp_path, resumed_from, rule, name):
    start = ll.soup(9, 9, seed=5, rule=rule).with_generation(1000)
    for n in (40, 40, 101):
        result = start.advance(n, checkpoint=tmp_path / name)
        assert result == start.advance(n) == ll.load(tmp_path / name)
        assert result.generation == ll.load(tmp_path / name).generation == 1000 + n
    assert resumed_from == [1040, 1040]
    assert os.listdir(tmp_path) == [name]
    assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_huge_generations_and_places(path, resumed_from):
    start = ll.named("glider").shift(-(10**50), 7).with_generation(10**5000)
    start.advance(4 * 10**40, checkpoint=path)
    assert start.advance(8 * 10**40, checkpoint=path) == start.shift(2 * 10**40, 2 * 10**40)
    assert resumed_from == [10**5000 + 4 * 10**40]
    assert_refused(start, 1, path, "past the target of 1.00e5000")


def test_an_empty_result_resumes(path):
    diehard = ll.named("diehard")
    diehard.advance(130, checkpoint=path)
    assert diehard.advance(200, checkpoint=path).generation == 200


def test_a_table_rule_is_told_from_another_of_the_same_name(path):
    def blinker(survivals):
        def next_state(cell, neighbours):
            return int(sum(neighbours) in (survivals if cell else (3,)))

        return ll.Pattern("3o!", rule=ll.Rule.from_function(next_state, states=2, name="Mine"))

    blinker((2, 3)).advance(3, checkpoint=path)
    assert blinker((2, 3)).advance(4, checkpoint=path) == blinker((2, 3))
    assert_refused(blinker((3,)), 4, path, "another start")


def test_resuming_keeps_the_labels_and_counts_progress_from_the_start(path):
    start = ll.Pattern(f"#N Acorn\n#O Charles Corderman\n#C lifeleap checkpoint 1 x\n{ACORN}")
    start.advance(100, checkpoint=path)
    reports = []
    resumed = start.advance(150, checkpoint=path, progress=lambda *r: reports.append(r))
    assert resumed.to_rle() == start.advance(150).to_rle()
    assert reports[0][0] >= 100
    assert reports[-1] == (150, 150)


def test_the_start_is_its_cells_however_they_were_made(path, resumed_from):
    acorn = ll.Pattern(ACORN)
    acorn.advance(10, checkpoint=path)
    ll.Pattern.from_cells(acorn.shift(37, -5).cells()).shift(-37, 5).advance(20, checkpoint=path)
    assert resumed_from == [10]


def test_another_start_or_an_earlier_target_is_refused(path):
    acorn = ll.Pattern(ACORN)
    acorn.advance(100, checkpoint=path)
    for other in (
        acorn.shift(1, 0),
        acorn.shift(2**61 - 2, 0),
        acorn.shift(0, 2**61 - 2),
        acorn.with_cells({(1, 0): 0, (2**61 - 1, 0): 1}),
        acorn.with_cells({(0, 0): 1}),
        acorn.with_rule("HighLife"),
        acorn.with_generation(1),
        ll.load(path),
    ):
        assert_refused(other, 200, path, "another start")
    assert_refused(acorn, 99, path, "at generation 100, past the target of 99")


def test_every_cut_and_every_changed_byte_is_refused(path):
    acorn = ll.Pattern(ACORN)
    acorn.advance(30, checkpoint=path)
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert_refused(acorn, 50, path, "damaged|version")
    path.write_bytes(gzip.compress(whole)[:-20])
    assert_refused(acorn, 50, path, "damaged")


def test_an_ordinary_pattern_file_is_refused(path):
    ll.Pattern(ACORN).save(path)
    assert_refused(ll.Pattern(ACORN), 5, path, "some other file")


def test_a_missing_folder_is_found_before_any_work(tmp_path):
    path = tmp_path / "absent" / "run.mc"
    with pytest.raises(FileNotFoundError) as caught:
        ll.Pattern(ACORN).advance(5, checkpoint=path, progress=lambda *_: pytest.fail("it ran"))
    assert caught.value.filename == str(path)
    assert os.listdir(tmp_path) == []


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_failed_write_keeps_the_old_file_and_the_result(path, run_python):
    ll.Pattern(ACORN).advance(10, checkpoint=path)
    printed = run_python(f"""
        import resource, warnings
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
        with warnings.catch_warnings(record=True) as caught:
            print(ll.Pattern("{ACORN}").advance(5206, checkpoint="run.mc").population)
        print(caught[0].message)
    """)
    assert printed.startswith("633\nthe checkpoint run.mc was not written")
    assert ll.load(path).generation == 10
    assert os.listdir(path.parent) == [path.name]


def test_a_second_run_is_refused_and_cannot_move_the_file_back(path):
    def rival(done, total):
        assert_refused(acorn, 20, path, "in use by another run")

    acorn = ll.Pattern(ACORN)
    acorn.advance(10, checkpoint=path)
    acorn.advance(100, checkpoint=path, progress=rival)
    assert ll.load(path).generation == 100
    assert os.listdir(path.parent) == [path.name]


def test_a_file_saved_under_the_name_during_the_run_is_not_overwritten(path):
    with pytest.warns(RuntimeWarning, match="some other file|lacks generation 5") as caught:
        ll.Pattern(ACORN).advance(
            5, checkpoint=path, progress=lambda *_: ll.Pattern("o!").save(path)
        )
    assert len(caught) == 2
    assert ll.load(path).population == 1


def test_only_its_own_drafts_are_cleared(path):
    ours, theirs = (path.with_name(f".{name}.aB3xY9.partial") for name in ("run.mc", "run.mc.gz"))
    ours.touch()
    theirs.touch()
    ll.Pattern(ACORN).advance(5, checkpoint=path)
    assert (ours.exists(), theirs.exists()) == (False, True)


def test_a_timeout_stores_its_pattern(path):
    with pytest.raises(ll.Timeout) as caught:
        ll.soup(32, 32, seed=1, rule="B34/S34").advance(10**30, checkpoint=path, timeout=0.05)
    assert ll.load(path) == caught.value.pattern


@golly.needs_golly
@pytest.mark.parametrize(("rule", "algorithm"), [("Life", "HashLife"), ("345/2/4", "Generations")])
def test_golly_goes_on_from_a_checkpoint(path, rule, algorithm):
    start = ll.soup(20, 20, seed=2, rule=rule).shift(-100, 33)
    start.advance(30, checkpoint=path)
    assert golly.cells(path, 45, algorithm=algorithm) == golly.cells_of(start.advance(45))


def test_version_1_still_resumes(path, resumed_from):
    shutil.copy(SAMPLE, path)
    assert ll.Pattern(ACORN).advance(5206, checkpoint=path).population == 633
    assert resumed_from == [100]


@pytest.mark.parametrize("is_slow", [False, True])
def test_version_1_is_refused_to_a_start_that_shares_its_hash(path, monkeypatch, is_slow):
    def advance(start, n, **options):
        if is_slow and options.get("timeout"):
            raise ll.Timeout("the check was too long", start)
        return whole_advance(start, n, **options)

    whole_advance, acorn, far = ll.Pattern.advance, ll.Pattern(ACORN), 2**61 - 2
    monkeypatch.setattr(ll.Pattern, "advance", advance)
    shutil.copy(SAMPLE, path)
    torn = acorn.with_cells({(1, 0): 0, (1 + far, 0): 1})
    for other in acorn.shift(far, 0), acorn.shift(0, -far), torn:
        assert_refused(other, 200, path, "another start")
    assert acorn.advance(200, checkpoint=path) == acorn.advance(200)
    assert "lifeleap checkpoint 2 " in path.read_text()


KILLED_RUN = """
import sys, lifeleap as ll
start = ll.soup(32, 32, seed=1, rule="B34/S34")
report = lambda done, total: print(done, flush=True)
start.advance(10**30, progress=report, checkpoint=sys.argv[1], checkpoint_every=0, timeout=120)
"""


def test_twenty_kills_lose_nothing(path):
    """The target is out of reach, so every kill lands in mid-run, however fast the machine."""
    rng, reached = random.Random(5), 0
    for _ in range(20):
        command = [sys.executable, "-c", KILLED_RUN, path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
            assert int(child.stdout.readline()) >= reached
            # A checkpoint is written between one report and the next.
            next(line for line in child.stdout if int(line) > reached)
            child.stdout.readline()
            time.sleep(rng.uniform(0, 0.04))
            child.kill()
        assert ll.load(path).generation > reached
        reached = ll.load(path).generation
    start = ll.soup(32, 32, seed=1, rule="B34/S34")
    assert start.advance(reached + 100, checkpoint=path) == start.advance(reached + 100)
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize("file", ["run.mc", "run.mc.gz"])
@pytest.mark.parametrize("name", ["Mine", "Life", "Immigration"])
def test_a_checkpoint_reopens_under_its_own_table(tmp_path, name, file):
    parity = ll.Rule.from_function(lambda cell, around: sum(around) % 2, name="Mine")
    rule = ll.Rule.from_source(parity.source.replace("Mine", name))
    start = ll.Pattern("3o!", rule=rule)
    start.advance(5, checkpoint=tmp_path / file)
    reopened = ll.load(tmp_path / file)
    assert reopened.rule == rule
    assert reopened.advance(4) == start.advance(9, checkpoint=tmp_path / file) == start.advance(9)


def test_version_1_resumes_under_a_rule_that_is_now_spelt_with_letters(tmp_path, resumed_from):
    path = tmp_path / "run.mc"
    path.write_bytes((Path(__file__).parents[1] / "samples/checkpoint-hexagonal-1.mc").read_bytes())
    start = ll.Pattern("2o$obo$3o$bo!", rule="B2o/S2m34H")
    assert start.advance(20, checkpoint=path) == start.advance(20)
    assert resumed_from == [10]
