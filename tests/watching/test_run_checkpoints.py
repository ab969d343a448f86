"""`Pattern.run(checkpoint=)`."""

import time

import pytest

import lifeleap as ll
from lifeleap._checkpoint import Checkpoint

START = ll.named("acorn").with_generation(100)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mc"


def generations_run():
    return sum(stretch.generations for stretch in ll.stats().route)


def test_a_script_run_again_gives_the_same_and_skips_the_stored_work(path):
    def script():
        seen, work = [], []
        with START.run(checkpoint=path, method="tiles") as run:
            seen.append((run.generation, run.pattern))
            for goal in 150, 3000, 2000, 3000:
                run.goto(goal)
                seen.append((run.generation, run.pattern, run.pattern.generation))
                work.append(generations_run())
        return seen, work[1]

    (first, first_work), (second, second_work) = script(), script()
    assert first == second
    assert first[0] == (100, START)
    assert (first_work, second_work) == (2850, 0)


def test_advance_and_a_run_share_the_file(path):
    START.run(checkpoint=path).advance(1000)
    assert START.advance(1200, checkpoint=path, method="tiles") == START.advance(1200)
    run = START.run(checkpoint=path, method="tiles")
    run.advance(1250)
    assert generations_run() == 50


def test_the_file_never_goes_back(path):
    # As when a notebook's cell is run again: both runs are alive.
    old, new = (START.run(checkpoint=path, checkpoint_every=0) for _ in range(2))
    new.goto(900)
    for run, goal in (old, 500), (new, 200), (old, 899):
        run.goto(goal)
        assert ll.load(path).generation == 900
    old.goto(1000)
    new.close()
    stored = ll.load(path)
    assert (stored, stored.generation) == (START.advance(900), 1000)
    assert [file.name for file in path.parent.iterdir()] == ["run.mc"]


def test_short_moves_are_seldom_written_and_closing_writes_the_furthest(path, monkeypatch):
    writes, write = [], Checkpoint.write
    monkeypatch.setattr(Checkpoint, "write", lambda *call: writes.append(write(*call)))
    began = time.monotonic()
    with START.run(checkpoint=path) as run:
        for _ in range(500):
            run.advance()
        run.goto(300)
        run.goto(200)
        assert 1 <= len(writes) <= 1 + time.monotonic() - began
    assert ll.load(path).generation == 600


def test_a_timeout_is_stored(path):
    chaos = ll.soup(32, 32, seed=1, rule="B34/S34")
    run = chaos.run(checkpoint=path)
    run.advance()
    with pytest.raises(ll.Timeout):
        run.advance(10**9, timeout=0.05)
    stored = ll.load(path)
    assert (stored, stored.generation) == (run.pattern, run.generation)


def test_another_starts_file_is_refused_and_left_alone(path):
    run = START.run(checkpoint=path)
    ll.named("glider").advance(8, checkpoint=path)
    text = path.read_bytes()
    with pytest.raises(ll.CheckpointError, match="another start"):
        START.run(checkpoint=path)
    with pytest.warns(RuntimeWarning, match="not written"):
        run.advance(50)
    assert (run.pattern, path.read_bytes()) == (START.advance(50), text)


def test_a_missing_folder_fails_at_once(tmp_path):
    with pytest.raises(FileNotFoundError):
        START.run(checkpoint=tmp_path / "missing" / "run.mc")
