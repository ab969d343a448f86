"""The viewer's way through time: stepping back, the slider, and frames that take only a part."""

import random
from pathlib import Path

import pytest

import lifeleap as ll
from lifeleap._viewer import playhead, timeline
from viewer_page import Page


@pytest.fixture
def partial_frames(monkeypatch):
    monkeypatch.setattr(playhead, "_FEW_CELLS", 0)


@pytest.fixture
def short_slices(monkeypatch):
    monkeypatch.setattr(timeline, "_SLICE_SECONDS", 0)
    monkeypatch.setattr("lifeleap._viewer.session._SHORTEST_SLICE", 0)


def facts(page):
    return dict(page.frame["facts"])


def test_a_step_back_undoes_a_step_and_ends_at_the_start():
    gun = ll.named("gosper-gun")
    page = Page(gun.with_generation(5), step=10)
    page.do(["go", "30"])
    assert [page.do(["back"]).generation for _ in range(3)] == [20, 10, 5]
    assert page.viewer.pattern == gun
    assert page.finish(["back"]) == "this pattern starts at generation 5"


def test_the_slider_spans_what_has_been_run_since_the_last_edit():
    page = Page(ll.named("glider").with_generation(100))
    page.do(["go", "140"], ["slide", 10, 40])
    assert page.frame["slider"] == {
        "notch": 10,
        "notches": 40,
        "ends": ("100", "140"),
        "now": "110",
    }
    page.do(["reset"])
    assert page.do(["slide", 30, 40]).generation == 130
    page.do(["draw", 5, 5])
    assert page.frame["slider"]["ends"] == ("100", "130")
    page.do(["undo"])
    assert page.frame["slider"]["ends"] == ("100", "140")


def test_the_slider_is_exact_over_any_span_and_a_drag_is_undone_at_once():
    glider = ll.named("glider")
    page = Page(glider)
    end = page.do(["go", "10^30"])
    assert page.do(["slide", 900, 1000], ["slide", 1, 1000]) == glider.advance(10**27)
    assert page.frame["slider"]["notch"] == 1
    assert page.do(["undo"]) == end


@pytest.mark.parametrize("has_edit", [False, True])
def test_a_move_backwards_that_is_stopped_leaves_everything_as_it_was(
    short_slices, monkeypatch, has_edit
):
    monkeypatch.setattr(timeline, "_SECONDS_BETWEEN_LOOKS", 0)
    page = Page(ll.named("acorn"))
    there = page.do(["go", "10^60"], *[["draw", 5, 5]] * has_edit)
    ll.clear_cache()
    page.ask(["go", "10^40"], ["continue"], ["continue"])
    assert page.reply["progress"]
    page.ask(["pause"])
    assert page.viewer.pattern is there and facts(page)["generation"] == "10⁶⁰"
    assert page.do(["step"]) == there.advance(1)


@pytest.mark.parametrize("rule", ["Life", "QuadLife", "B017/S1", "B3/S23:T9100,50", "345/2/4"])
@pytest.mark.parametrize("zoom", [0, -8, -9])
def test_a_frame_of_a_part_is_the_frame_of_the_whole(partial_frames, rule, zoom):
    soup = ll.soup(9000, 20, seed=1, rule=rule).shift(-4501, -7)
    page = Page(soup, box=(-300, 0, 40, 30), step=3)
    page.ask(["zoom", zoom], ["step"])
    part, shown = page.image, facts(page)
    assert page.frame["partial"] and shown["size"] == "…"
    page.ask(["measure"])
    assert not page.frame["partial"] and page.image.tobytes() == part.tobytes()
    assert facts(page) | {"size": "…"} == shown
    assert page.viewer.pattern == soup.advance(3)


def test_playing_and_moving_the_camera_make_the_whole_only_if_most_is_in_view():
    page = Page(ll.soup(400, 400, seed=1), box=(0, 0, 20, 20))
    for command in ["step"], ["pan", 9, 9], ["zoom", 1], ["faster"], ["point", 1, 1], ["pause"]:
        assert page.ask(command)["frame"]["partial"]
    assert not page.ask(["step"], exact=True)["frame"]["partial"]
    assert not page.ask(["fit"], ["step"])["frame"]["partial"]


@pytest.mark.parametrize("seed", range(8))
def test_any_walk_through_time_and_edits_shows_what_advance_gives(
    partial_frames, short_slices, seed
):
    rng = random.Random(seed)
    start = ll.soup(120, 120, seed=seed, rule=rng.choice(["Life", "HighLife", "23/3/3"]))
    page = Page(start, box=(0, 0, 9, 9), step=rng.choice([1, 7, 150]))
    edits, generation = [start], 0
    for _ in range(25):
        moves = ["step"], ["step"], ["back"], ["slide", rng.randrange(9), 8], ["go", "+90"]
        command = rng.choice([*moves, ["draw", 200, 150], ["reset"]])
        page.ask(command)
        while page.reply["progress"]:
            page.ask(["continue"] if rng.random() < 0.8 else ["pause"])
        generation = int(facts(page)["generation"].replace(",", ""))
        edits = [each for each in edits if each.generation <= generation]
        if command[0] == "draw":
            edits.append(page.viewer.pattern)
        expected = edits[-1].advance(generation - edits[-1].generation, method="hashlife")
        assert facts(page)["population"] == f"{expected.population:,}"
        if rng.random() < 0.3:
            assert page.viewer.pattern == expected
            assert page.viewer.pattern.generation == generation


def test_an_idle_viewer_gives_up_its_run_to_the_next_and_still_goes_back(
    partial_frames, monkeypatch
):
    monkeypatch.setattr(playhead, "_IDLE_SECONDS", 0)
    soup = ll.soup(100, 100, seed=1)
    first, second = (Page(soup, box=(0, 0, 9, 9), step=5) for _ in range(2))
    first.ask(["step"], ["step"])
    second.ask(["step"])
    assert list(playhead._WITH_RUNS) == [second.viewer._session.timeline.head]
    assert first.viewer.pattern == soup.advance(10)
    assert first.do(["back"]) == soup.advance(5)


def test_a_viewer_that_runs_out_of_memory_says_so_and_can_go_on(run_python):
    code = """
        import sys
        sys.path.insert(0, sys.argv[1])
        from viewer_page import Page

        ll.configure(memory="16MB", threads=1)
        soup = ll.soup(32, 32, seed=1, rule="B2/S")
        page = Page(soup, box=(0, 0, 9, 9), step=200)
        while not (message := page.finish(["step"])):
            pass
        page.ask()
        reached = page.viewer.pattern
        assert dict(page.frame["facts"])["generation"] == f"{reached.generation:,}"
        assert page.do(["go", "50"]) == soup.advance(50)
        print(message)
    """
    assert "memory" in run_python(code, Path(__file__).parents[1])
