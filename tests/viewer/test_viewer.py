"""The viewer's kernel side, given the messages that its page would send."""

import argparse
import json
import re
from pathlib import Path

import numpy as np
import pytest

import lifeleap as ll
from lifeleap._cli_arguments import count
from lifeleap._viewer import playhead, timeline
from lifeleap._viewer.script import PAGE
from viewer_page import HEIGHT, MIDDLE, WIDTH, Page


@pytest.fixture
def glider():
    return ll.Pattern("bo$2bo$3o!")


@pytest.mark.parametrize(
    ("text", "generation"),
    [
        (" 12,345,678 ", 12345678),
        ("2^64-1", 2**64 - 1),
        ("3*2^20 + 1_000", 3 * 2**20 + 1000),
        ("12*10^30", 12 * 10**30),
        ("3 \N{MULTIPLICATION SIGN} 2**64", 3 * 2**64),
        ("1.2e31", 12 * 10**30),
        ("1E+3", 1000),
        ("+2^10", 1124),
        ("-1", 99),
        ("-2^4+1", 85),
    ],
)
def test_generations_and_steps_are_read_exactly(glider, text, generation):
    page = Page(glider, step=100)
    assert page.do(["step"], ["go", text]).generation == generation
    page.do(["stride", text])
    assert page.viewer.step == generation


@pytest.mark.parametrize("text", ["1,5", "+1,5", "0,500", "1234,567", "2*1,50", "1.000"])
def test_an_ambiguous_number_gets_one_message_in_every_field_and_on_the_command_line(text):
    with pytest.raises(argparse.ArgumentTypeError, match="is ambiguous") as refusal:
        count(text)
    page = Page(ll.Pattern("A!", rule="JvN29"), step=7)
    for field in ("go", "stride", "pen"):
        assert page.finish([field, text]) == str(refusal.value)
    assert (page.viewer.pattern.generation, page.viewer.step) == (0, 7)
    assert page.frame["pen"]["state"] == 1


@pytest.mark.parametrize(
    "text",
    [
        *("", "soon", "1.5", "1 5", "1.25e1", "9^9^9", "9^99999999", "10^10000+1"),
        pytest.param("9" * 15_000, id="long"),
        pytest.param("9^99999*" * 9999 + "9", id="long product"),
    ],
)
def test_a_wrong_generation_is_explained_and_changes_nothing(glider, text):
    page = Page(glider)
    assert 10 < len(page.ask(["go", text])["message"]) < 120
    assert page.viewer.pattern is glider and page.inked().sum() == 5


def test_the_frame_is_the_cells_in_view_and_no_number_is_too_big_for_javascript(glider):
    page = Page(glider.shift(10**30, -(10**30)).with_generation(10**40), step=2**70)
    page.do(["pan", 37, -21])
    assert (page.inked() == page.viewer.pattern.to_array(page.viewer.box)).all()
    assert page.inked().sum() == 5
    numbers = []
    json.loads(json.dumps(page.reply), parse_int=numbers.append, parse_float=numbers.append)
    assert max(map(len, numbers)) <= 3


def test_the_step_is_halved_and_doubled(glider):
    page = Page(glider, step=12)
    commands = ["faster", "slower", "slower", "slower", "slower", "slower", "faster"]
    steps = [page.ask([command])["frame"]["step"] for command in commands]
    assert steps == ["24", "12", "6", "3", "1", "1", "2"]
    page.do(["stride", "12"], *[["faster"]] * 98, ["step"])
    assert page.viewer.pattern == glider.shift(3 * 2**98, 3 * 2**98)
    assert page.frame["step"] == "3*2^100"
    assert "at least 1" in page.finish(["stride", "0"])


def test_exact_numbers_have_all_their_digits_and_can_be_typed_back(glider):
    page = Page(glider.shift(3**90, 0).with_generation(10**5000 + 1))
    sheet = dict(page.ask(exact=True)["numbers"])
    assert sheet["generation"] == "1" + "0" * 4999 + "1"
    assert (sheet["population"], sheet["bounding box"]) == ("5", f"{3**90}, 0, 3, 3")
    assert page.do(["step"], ["go", sheet["generation"]]).generation == 10**5000 + 1


def test_a_batch_has_a_frame_for_each_step_and_marks_its_last(glider, monkeypatch):
    monkeypatch.setattr("lifeleap._viewer.widget._QUICK_SECONDS", float("inf"))
    page = Page(glider)
    page.ask(["step"], frames=3)
    frames = [
        (dict(reply["frame"]["facts"])["generation"], reply["more"]) for reply, _ in page.sent[1:]
    ]
    assert frames == [("1", True), ("2", True), ("3", False)]


def test_going_back_replays_edits_and_reset_keeps_those_made_at_the_start(glider):
    page = Page(glider)
    start = page.do(["draw", 5, 5])
    edited = page.do(["go", "8"], ["draw", 5, 5])
    assert (start.population, edited.population, edited.generation) == (6, 6, 8)
    assert page.do(["go", "100"], ["go", "8"]) == edited
    assert page.do(["go", "-4"]) == start.advance(4)
    assert page.do(["reset"]) == start
    assert "starts at generation 0" in page.ask(["go", "-1"])["message"]


@pytest.mark.parametrize("make", [[["draw", 5, 5]], [["paste", "3o!", None], ["place"]]])
@pytest.mark.parametrize("text", ["!", "2o$2o!"])
def test_reset_keeps_the_first_cells_put_into_an_empty_viewer_that_was_played(text, make):
    page = Page(ll.Pattern(text))
    if page.viewer.pattern:
        page.do(["select all"], ["clear"])
    drawn = page.do(["go", "37"], *make)
    assert drawn and page.do(["reset"]) == drawn
    assert page.do(["step"], ["reset"]) == drawn


@pytest.mark.parametrize("back", [["reset"], ["go", "10"]])
def test_an_edit_does_not_come_back_after_going_to_before_it(back):
    page = Page(ll.named("gosper-gun"))
    page.viewer.box = -MIDDLE[0], -MIDDLE[1], WIDTH, HEIGHT
    beside_the_block = MIDDLE[0] + 2, MIDDLE[1] + 4
    edited = page.do(["go", "20"], ["draw", *beside_the_block])
    assert edited.advance(4980).population != 884
    assert page.do(back, ["go", "5000"]).population == 884


def test_edits_that_cannot_be_made_are_explained():
    page = Page(ll.Pattern("o!", rule="B3/S23:T4,4"))
    assert "grid" in page.ask(["draw", 0, 0])["message"]
    assert "zoom in" in page.ask(["zoom", -20, *MIDDLE], ["draw", *MIDDLE])["message"]
    assert page.viewer.pattern.population == 1


def test_zooming_keeps_the_cell_under_the_pointer(glider):
    page = Page(glider)
    edited = page.do(["draw", 31, 47])
    assert page.do(["zoom", 3, 31, 47], ["zoom", -1, 31, 47], ["draw", 31, 47]) == glider
    assert edited != glider


def test_zooming_in_from_afar_lands_on_live_cells(glider):
    page = Page(glider | glider.shift(10**30 + 12345, 10**29))
    rows, columns = np.nonzero(page.inked())
    assert page.viewer.box.width > 10**30
    page.do(*[["zoom", 8, int(columns[-1]) + 2, int(rows[-1])]] * 23)
    assert page.viewer.box.width < 10**4
    assert page.viewer.pattern.crop(page.viewer.box).population == 5


def test_following_keeps_a_spaceship_in_view_until_the_user_pans(glider):
    page = Page(glider, step=1000)
    page.do(["follow"], ["step"])
    assert page.inked().sum() == 5 and not page.frame["lost"]
    page.do(["pan", 1, 1], ["step"])
    assert page.frame["lost"] and not page.inked().any() and not page.frame["following"]


@pytest.mark.parametrize("seed", range(4))
def test_zooming_in_by_key_never_loses_the_cells(glider, seed):
    rng = np.random.default_rng(seed)
    scale = 10 ** (3 * seed)
    places = [(int(x) * scale, int(y) * scale) for x, y in rng.integers(-999, 999, (3, 2))]
    page = Page(glider.shift(*places[0]) | glider.shift(*places[1]) | glider.shift(*places[2]))
    while page.frame["cell"] < 64:
        page.do(["zoom", 1])
        assert page.inked().any()


def test_zooming_by_key_keeps_the_centre_if_cells_are_there():
    page = Page(ll.soup(3000, 3000, density=0.1, seed=1))
    place = page.frame["place"].split(" at ")[0]
    page.do(*[["zoom", 1]] * 10, ["zoom", -1])
    assert page.frame["place"].startswith(place)


def spots_visited(page, spots):
    visited = []
    for _ in range(spots):
        assert f"of {spots} where" in page.finish(["activity"])
        visited.append(page.viewer.pattern.crop(page.viewer.box))
    return visited


def test_the_jump_to_activity_passes_over_gliders_and_ash_and_visits_each_reaction(glider):
    quiet = ll.named("pulsar").shift(-500, 0) | ll.named("lwss").shift(0, -900)
    for n in range(1, 41):
        quiet |= glider.advance(n).rotate(n).shift(1000 * n, 777 * n)
    far, near = ll.named("acorn").shift(10**20, 5), ll.named("r-pentomino").shift(0, 9000)
    assert set(spots_visited(Page(quiet | far | near), 2)) == {far, near}


@pytest.mark.parametrize(
    ("rule", "ship", "reaction"),
    [
        ("Life", "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!", "b2o$2o$bo!"),
        ("B3/S23:T4000,4000", "bo$2bo$3o!", "b2o$2o$bo!"),
        ("B2/S", "b2o$o2bo!", "3o$o!"),
        ("/2/3", "2A$2B!", "2A$2A!"),
    ],
)
def test_the_jump_to_activity_learns_the_ships_of_any_rule(rule, ship, reaction):
    ship, reaction = ll.Pattern(ship, rule=rule), ll.Pattern(reaction, rule=rule).shift(900, 900)
    assert ship.classify().displacement != (0, 0)
    assert spots_visited(Page(ship | ship.rotate().shift(-700, 0) | reaction), 1) == [reaction]


@pytest.mark.parametrize(
    ("text", "rule"),
    [("3o!", "Life"), ("3o!", "B3/S23:T8,8"), ("o!", "B0/S"), ("A!", "/2/9")],
)
def test_without_reactions_the_jump_goes_to_whatever_changes(text, rule):
    page = Page(ll.Pattern(text, rule=rule))
    page.do(["pan", 9000, 0])
    assert spots_visited(page, 1) == [page.viewer.pattern]


def test_a_still_life_has_no_activity():
    assert Page(ll.Pattern("2o$2o!")).finish(["activity"]) == "no cell is changing"


@pytest.mark.parametrize("seed", range(6))
def test_differences_are_the_cells_whose_states_differ(seed):
    rule = ["Life", "QuadLife", "345/2/6"][seed % 3]
    one, other = (ll.soup(70, 50, seed=seed + n, rule=rule).shift(7 * n, -seed) for n in (0, 1))
    box = -10, -10, 100, 100
    differences = one._differences(other)
    assert ((differences.to_array(box) != 0) == (one.to_array(box) != other.to_array(box))).all()
    assert max(differences.state_counts()) < one.rule.states and not one._differences(one)


def test_a_slow_step_answers_between_slices_and_can_be_given_up(monkeypatch):
    monkeypatch.setattr(timeline, "_SECONDS_BETWEEN_LOOKS", 0)
    explosive = ll.soup(32, 32, seed=1, rule="B2/S")
    page = Page(explosive, step=2**40)
    assert "1,099,511,627,776" in page.ask(["step"])["progress"]["text"]
    while page.viewer.pattern.generation == 0:
        page.ask(["continue"])
    assert 0 < page.reply["progress"]["share"] < 1
    assert page.ask(["pause"], ["continue"])["progress"] is None
    assert page.viewer.pattern == explosive.advance(page.viewer.pattern.generation)


def test_a_far_jump_is_one_run_however_many_slices_it_takes(monkeypatch):
    runs, start_run = [], playhead._Run
    monkeypatch.setattr(playhead, "_Run", lambda p, **how: runs.append(p) or start_run(p, **how))
    monkeypatch.setattr(timeline, "_SLICE_SECONDS", 0)
    monkeypatch.setattr("lifeleap._viewer.session._SHORTEST_SLICE", 0)
    ll.clear_cache()
    page = Page(ll.named("acorn"))
    assert page.do(["go", "10^60"]) == ll.named("acorn").advance(10**60)
    assert len(runs) == 1 and len(page.sent) > 3


def test_a_failed_step_stops_play_and_keeps_the_pattern(glider):
    page = Page(glider | glider.rotate(2).shift(-9, -9))
    before = page.viewer.pattern
    page.viewer.step = 2**20_000
    assert "fewer generations" in page.finish(["step"]) and page.reply["stopped"]
    assert page.viewer.pattern.population == before.population


def test_python_can_set_the_pattern_and_the_box(glider):
    page = Page(glider)
    page.viewer.pattern = glider.advance(400)
    assert page.sent[-1][0] == {"changed": True}
    page.ask()
    assert page.inked().sum() == 5
    page.viewer.box = 0, 0, WIDTH, HEIGHT
    assert page.viewer.box == (0, 0, WIDTH, HEIGHT)
    with pytest.raises(TypeError, match="not str"):
        page.viewer.pattern = "3o!"


def test_a_notebook_gets_the_widget_and_then_a_still_picture(glider, monkeypatch):
    outputs = []
    publish = "lifeleap._viewer.widget.publish_display_data"
    monkeypatch.setattr(publish, lambda data, metadata=None: outputs.append(data))
    glider.view()._ipython_display_()
    widget, still = outputs
    assert "application/vnd.jupyter.widget-view+json" in widget
    assert set(still) == {"text/plain", "text/html", "image/png"}
    assert still["image/png"] in still["text/html"] and "population 5" in still["text/html"]


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[2] / "docs/viewer.md").read_text(encoding="utf-8")
    rows = manual.partition("| Do | Key |")[2].partition("\n\n")[0].splitlines()
    listed = {key for row in rows for key in re.findall("`(.+?)`", row)}
    lists = re.findall(r'keys: \[(".*?")\]', (PAGE / "actions.js").read_text())
    keys = {key.removeprefix("Arrow") for each in lists for key in json.loads(f"[{each}]")}
    assert keys == listed - {"0", "9"} and len(keys) > 30
