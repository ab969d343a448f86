"""The viewer's kernel side, given the messages that its page would send."""

import io
import json

import numpy as np
import pytest
from PIL import Image

import lifeleap as ll
from lifeleap._viewer.timeline import parse_generation

WIDTH, HEIGHT = 400, 300
MIDDLE = WIDTH // 2, HEIGHT // 2


class Page:
    def __init__(self, pattern, **options):
        self.viewer = pattern.view(height=HEIGHT, **options)
        self.sent = []
        self.viewer.send = lambda reply, buffers=(): self.sent.append((reply, buffers))
        self.ask()

    def ask(self, *commands, frames=1):
        request = {"view": "v", "width": WIDTH, "theme": None, "pageTheme": "light"}
        self.viewer._handle_custom_msg(request | {"commands": commands, "frames": frames}, [])
        self.reply, self.buffers = self.sent[-1]
        return self.reply

    def do(self, *commands):
        """Carries each command through, and returns the pattern then on screen."""
        for command in commands:
            self.ask(command)
            while self.reply["target"]:
                self.ask(["continue"])
            assert not self.reply["error"]
        return self.viewer.pattern

    def inked(self):
        return np.asarray(Image.open(io.BytesIO(self.buffers[0])).convert("L")) < 200


@pytest.fixture
def glider():
    return ll.Pattern("bo$2bo$3o!")


@pytest.mark.parametrize(
    ("text", "generation"),
    [
        (" 1,234 567_8 ", 12345678),
        ("12*10^30", 12 * 10**30),
        ("3 x 2**64", 3 * 2**64),
        ("1.2e31", 12 * 10**30),
        ("1E+3", 1000),
        ("+2^10", 1124),
        ("-1", 99),
    ],
)
def test_generations_are_read_exactly(text, generation):
    assert parse_generation(text, 100) == generation


@pytest.mark.parametrize("text", ["", "soon", "1.5", "1.25e1", "9^9^9", "9^99999999", "9" * 5000])
def test_a_wrong_generation_is_explained_and_changes_nothing(glider, text):
    page = Page(glider)
    assert 10 < len(page.ask(["go", text])["error"]) < 120
    assert page.viewer.pattern is glider and page.inked().sum() == 5


def test_the_frame_is_the_cells_in_view_and_no_number_is_too_big_for_javascript(glider):
    page = Page(glider.shift(10**30, -(10**30)).with_generation(10**40), step=2**70)
    page.do(["pan", 37, -21])
    assert (page.inked() == page.viewer.pattern.to_array(page.viewer.box)).all()
    assert page.inked().sum() == 5
    numbers = []
    json.loads(json.dumps(page.reply), parse_int=numbers.append, parse_float=numbers.append)
    assert max(map(len, numbers)) <= 3


def test_steps_go_by_powers_of_two(glider):
    page = Page(glider, step=12)
    steps = [page.ask([command])["step"] for command in ["slower"] * 5 + ["faster"] * 2]
    assert steps == ["8", "4", "2", "1", "1", "2", "4"]
    assert page.do(*[["faster"]] * 98, ["step"]).generation == 2**100
    assert page.viewer.pattern == glider.shift(2**98, 2**98) and page.reply["step"] == "2¹⁰⁰"


def test_a_batch_has_a_frame_for_each_step_and_marks_its_last(glider, monkeypatch):
    monkeypatch.setattr("lifeleap._viewer.widget._QUICK_SECONDS", float("inf"))
    page = Page(glider)
    page.ask(["step"], frames=3)
    frames = [(dict(reply["facts"])["generation"], reply["more"]) for reply, _ in page.sent[1:]]
    assert frames == [("1", True), ("2", True), ("3", False)]


def test_going_back_replays_edits_and_reset_keeps_those_made_at_the_start(glider):
    page = Page(glider)
    start = page.do(["toggle", 5, 5, 1])
    edited = page.do(["go", "8"], ["toggle", 5, 5, 1])
    assert (start.population, edited.population, edited.generation) == (6, 6, 8)
    assert page.do(["go", "100"], ["go", "8"]) == edited
    assert page.do(["go", "-4"]) == start.advance(4)
    assert page.do(["reset"]) == start
    assert "starts at generation 0" in page.ask(["go", "-1"])["error"]


@pytest.mark.parametrize("back", [["reset"], ["go", "10"]])
def test_an_edit_does_not_come_back_after_going_to_before_it(back):
    page = Page(ll.named("gosper-gun"))
    page.viewer.box = -MIDDLE[0], -MIDDLE[1], WIDTH, HEIGHT
    beside_the_block = MIDDLE[0] + 2, MIDDLE[1] + 4
    edited = page.do(["go", "20"], ["toggle", *beside_the_block, 1])
    assert edited.advance(4980).population != 884
    assert page.do(back, ["go", "5000"]).population == 884


def test_edits_that_cannot_be_made_are_explained():
    page = Page(ll.Pattern("o!", rule="B3/S23:T4,4"))
    assert "grid" in page.ask(["toggle", 0, 0, 1])["error"]
    assert "zoom in" in page.ask(["zoom", -20, *MIDDLE], ["toggle", *MIDDLE, 1])["error"]
    assert page.viewer.pattern.population == 1


def test_zooming_keeps_the_cell_under_the_pointer(glider):
    page = Page(glider)
    edited = page.do(["toggle", 31, 47, 1])
    assert page.do(["zoom", 3, 31, 47], ["zoom", -1, 31, 47], ["toggle", 31, 47, 1]) == glider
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
    assert page.inked().sum() == 5 and not page.reply["lost"]
    page.do(["pan", 1, 1], ["step"])
    assert page.reply["lost"] and not page.inked().any() and not page.reply["following"]


def test_a_slow_step_answers_between_slices_and_can_be_given_up():
    explosive = ll.soup(32, 32, seed=1, rule="B2/S")
    page = Page(explosive, step=2**40)
    assert page.ask(["step"])["target"] == "1,099,511,627,776"
    assert page.ask(["pause"], ["continue"])["target"] is None
    assert page.viewer.pattern == explosive.advance(page.viewer.pattern.generation)


def test_a_failed_step_stops_play_and_keeps_the_pattern(glider):
    page = Page(glider | glider.rotate(2).shift(-9, -9))
    before = page.viewer.pattern
    page.viewer.step = 2**20_000
    reply = page.ask(["step"])
    while reply.get("target"):
        reply = page.ask(["continue"])
    assert reply["stopped"] and "fewer generations" in reply["error"]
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


def test_a_saved_notebook_keeps_a_still_picture(glider):
    bundle, _ = glider.view()._repr_mimebundle_()
    assert {"application/vnd.jupyter.widget-view+json", "image/png"} < set(bundle)
