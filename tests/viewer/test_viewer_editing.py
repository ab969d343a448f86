"""Drawing, selecting, the clipboard and undo, on the viewer's kernel side."""

import random

import numpy as np
import pytest

import lifeleap as ll
from viewer_page import MIDDLE, Page

GLIDER = "bo$2bo$3o!"


def page_of(text="!", rule="Life"):
    return Page(ll.Pattern(text, rule=rule)).cell_for_pixel()


def test_a_stroke_has_no_gaps_and_is_undone_whole():
    page = page_of()
    drawn = page.do(["draw", 2, 1], ["draw to", 6, 1], ["draw to", 9, 4])
    assert drawn == ll.Pattern("5o$5bo$6bo$7bo!").shift(2, 1)
    assert page.do(["draw", 3, 1], ["draw to", 5, 1]) == drawn - ll.Pattern("3o!").shift(3, 1)
    assert page.do(["undo"]) == drawn and not page.do(["undo"])
    assert page.finish(["undo"]) == "there is nothing to undo"
    assert page.do(["redo"]) == drawn


def test_a_stroke_stops_at_the_edge_of_a_grid():
    page = page_of(rule="B3/S23:T8,8")
    assert set(page.do(["draw", 1, 0], ["draw to", 50, 0]).cells()) == {(1, 0), (2, 0), (3, 0)}


def test_the_pen_draws_its_state_and_shows_its_colour():
    page = page_of(rule="QuadLife")
    assert page.do(["pen", "3"], ["draw", 4, 4])[4, 4] == 3
    assert page.frame["pen"]["colour"] == "#" + bytes(page.image.getpixel((4, 4))).hex()
    assert "from 0 to 4" in page.finish(["pen", "5"])


def test_drawing_does_not_move_a_picture_that_is_kept_fitted():
    page = Page(ll.Pattern(GLIDER), step=400)
    page.do(["follow"])
    box = page.viewer.box
    page.do(["draw", 1, 1], ["draw to", 399, 1])
    assert page.viewer.box == box
    page.do(["step"])
    assert page.viewer.box != box


def test_a_click_lands_where_the_user_saw_it_though_newer_frames_are_on_their_way():
    page = Page(ll.Pattern(GLIDER), step=400)
    page.do(["follow"])
    seen = page.frame["number"]
    later = page.do(["step"])
    assert page.do(["at frame", seen, ["draw", *MIDDLE]]) == later.with_cells({(1, 1): 1})


def test_a_selection_is_dragged_either_way_and_read_or_set_from_python():
    page = page_of(GLIDER)
    page.do(["select", 9, 7], ["select to", 2, 3])
    assert page.viewer.selection == (2, 3, 8, 5) and page.frame["selection"] == (2, 3, 10, 8)
    page.do(["select", 9, 7])
    assert page.viewer.selection is None
    page.viewer.selection = 0, 2, 10**40, 1
    assert page.do(["clear"]) == ll.Pattern("bo$2bo!")
    assert max(page.frame["selection"]) < 1000


def test_zoomed_far_out_a_selection_takes_all_that_its_pixels_show():
    far = ll.Pattern(GLIDER).shift(10**30, 10**30)
    page = Page(ll.Pattern(GLIDER) | far)
    assert page.do(["select", 0, 0], ["select to", *MIDDLE], ["clear"]) == far


@pytest.mark.parametrize("command", [["copy"], ["cut"], ["clear"], ["turn", 1], ["mirror", "x"]])
def test_without_a_selection_nothing_happens(command):
    page = page_of(GLIDER)
    assert "nothing is selected" in page.finish(command)
    assert page.viewer.pattern == ll.Pattern(GLIDER) and not page.frame["undo"]


def test_a_copy_is_bare_rle():
    page = Page(ll.named("glider", rule="B36/S23:T50,50").advance(8))
    text = page.ask(["select all"], ["copy"])["clipboard"]
    assert text == f"x = 3, y = 3, rule = B36/S23\n{GLIDER}\n"


@pytest.mark.parametrize("generation", [0, 1])
@pytest.mark.parametrize(
    "rule", ["Life", "QuadLife", "345/2/4", "B0/S2", "B3/S23:T90,90", "LifeSuper", "JvN29"]
)
def test_what_is_cut_can_be_pasted_back(rule, generation):
    start = ll.soup(20, 15, seed=2, rule=rule).shift(5, 5).advance(generation)
    page, (x, y, width, height) = Page(start).cell_for_pixel(), start.bounding_box
    text = page.ask(["select all"], ["cut"])["clipboard"]
    assert not page.viewer.pattern
    again = page.do(["paste", text, None], ["place", x + width // 2, y + height // 2])
    assert (again, again.generation) == (start, generation)
    assert page.viewer.selection == start.bounding_box


def test_too_many_cells_are_neither_copied_nor_cut():
    page = page_of("9999999o!")
    assert "viewer.selection" in page.ask(["select all"], ["cut"])["message"]
    assert page.viewer.pattern.population == 9_999_999 and "clipboard" not in page.reply


def test_pasted_cells_follow_the_pointer_and_change_nothing_until_they_are_placed():
    page = page_of("o!")
    page.do(["paste", GLIDER, [50, 50]], ["point", 21, 11])
    assert page.frame["floating"] == (20, 10, 23, 13) and page.inked()[10:13, 20:23].sum() == 5
    assert page.do(["cancel"]).population == 1 == page.inked().sum()
    page.do(["paste", "3o$o!", [50, 50]], ["mirror", "y"])
    assert page.do(["place"]) == ll.Pattern("o!") | ll.Pattern("o$3o!").shift(49, 49)


def test_a_large_paste_is_brought_into_view():
    page = page_of("o!")
    page.do(["paste", "o9999bo!", None])
    assert page.viewer.box.width > 10_000


@pytest.mark.parametrize("text", ["<b>hello</b> there", "x = 3, y = 1\no?o!", "x=1,y=1,rule=Q\no!"])
def test_bad_text_gets_the_readers_message(text):
    with pytest.raises(ValueError) as refusal:
        ll.Pattern(text)
    page = page_of(GLIDER)
    assert page.finish(["paste", text, None]) == str(refusal.value)
    assert not page.frame["floating"]


def test_a_paste_keeps_the_viewers_rule_and_says_so_unless_the_viewer_is_blank():
    text = "x = 3, y = 1, rule = B36/S23\n3o!"
    page = page_of("o!")
    assert page.finish(["paste", text, None]) == "This is for B36/S23, but will run under B3/S23."
    assert page.do(["place"]).rule == ll.Rule("Life")
    assert page_of().do(["paste", text, None], ["place"]).rule == ll.Rule("HighLife")


@pytest.mark.parametrize("header", ["", "x = 3, y = 1, rule = B3/S23\n", "x=3,y=1,rule=/2/3\n"])
def test_states_that_the_texts_rule_lacks_are_read_under_the_viewers_with_a_note(header):
    page = page_of(rule="QuadLife")
    assert "will run under QuadLife" in page.finish(["paste", f"{header}ABD!", None])
    assert page.do(["place"]).state_counts() == {1: 1, 2: 1, 4: 1}


@pytest.mark.parametrize(
    ("own_rule", "rule"),
    [("B3/S23", "B36/S23"), ("B3/S23:T8,8", "B3/S23"), ("B3/S23:T8,8", "B3/S23:P90,90")],
)
def test_a_paste_that_loses_its_rule_or_its_grid_gets_a_note(own_rule, rule):
    note = page_of("o!", rule).finish(["paste", f"x = 3, y = 1, rule = {own_rule}\n3o!", None])
    assert f"for {own_rule}" in note and note.endswith(f"will run under {rule}.")


@pytest.mark.parametrize("rule", ["HighLife", "QuadLife", "B0/S2", "B3/S23:T8,8", "JvN29"])
def test_an_empty_viewer_takes_the_rule_only_when_the_cells_are_placed(rule):
    page, text = page_of(), ll.soup(6, 6, seed=1, rule=rule).to_rle()
    assert page.do(["paste", text, None]).rule == ll.Rule("Life") and page.frame["floating"]
    assert page.do(["cancel"]).rule == ll.Rule("Life") and not page.frame["undo"]
    assert page.do(["paste", text, None], ["place"]).rule == ll.Rule(rule)
    assert page.do(["undo"]) == ll.Pattern() and not page.frame["undo"]


@pytest.mark.parametrize("grid", ["T8,8", "P30,20", "K8*,8", "T0,9"])
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23"])
def test_an_empty_viewer_takes_a_pasted_grid_with_the_cells_in_their_place(rule, grid):
    cells = ll.soup(8, 8, seed=1).shift(-4, -4).with_rule(f"{rule}:{grid}")
    page = page_of(rule=rule)
    assert page.do(["paste", cells.to_rle(), [300, 200]], ["place", 390, 10]) == cells
    assert cells.crop(page.viewer.box) == cells


def test_a_rule_that_undo_brings_back_under_a_paste_gets_a_note():
    page = page_of("o!")
    page.do(["select all"], ["clear"], ["paste", "x = 3, y = 1, rule = B36/S23\n3o!", None])
    page.do(["undo"])
    assert page.finish(["place"]) == "This is for B36/S23, but will run under B3/S23."


def test_a_click_that_overtakes_a_paste_places_it():
    page = page_of()
    placed = page.do(["paste", "3o!", None], ["draw", 11, 5], ["draw to", 11, 9])
    assert placed == ll.Pattern("3o!").shift(10, 5)


@pytest.mark.parametrize(
    ("rule", "states"),
    [("Life", [1, 0, 1, 1]), ("LifeHistory", [1, 2, 3, 1]), ("LifeSuper", [1, 2, 3, 9])],
)
def test_marked_cells_keep_what_the_viewers_rule_can_hold(rule, states):
    page = page_of("o!", rule=rule)
    page.finish(["paste", "x = 4, y = 1, rule = LifeSuper\nABCI!", [12, 10]])
    assert list(page.do(["place"]).to_array((10, 10, 4, 1))[0]) == states


@pytest.mark.parametrize("text", ["!", "x = 1, y = 1, rule = LifeHistory\nB!"])
def test_text_with_nothing_to_place_is_explained(text):
    assert "cells" in page_of("o!").finish(["paste", text, None])


def test_cells_that_do_not_fit_on_the_grid_stay_floating():
    page = page_of("o!", rule="B3/S23:T8,8")
    page.do(["paste", GLIDER, [100, 100]])
    assert "grid" in page.finish(["place"]) and page.frame["floating"]
    assert page.viewer.pattern.population == 1


@pytest.mark.parametrize(("width", "height"), [(5, 5), (8, 3), (3, 8), (4, 7), (6, 2), (1, 1)])
@pytest.mark.parametrize(
    ("command", "back", "change"),
    [
        (["turn", 1], ["turn", -1], lambda states: np.rot90(states, -1)),
        (["turn", -1], ["turn", 1], np.rot90),
        (["mirror", "x"], ["mirror", "x"], np.fliplr),
        (["mirror", "y"], ["mirror", "y"], np.flipud),
    ],
)
def test_a_selection_turns_and_mirrors_in_place(width, height, command, back, change):
    box, bystander = (-3, 10**20, width, height), ll.Pattern("A!", rule="QuadLife")
    cells = ll.soup(width, height, density=0.8, seed=1, rule="QuadLife").shift(*box[:2])
    page = Page(cells | bystander)
    page.viewer.selection = box
    changed, selection = page.do(command), page.viewer.selection
    assert np.array_equal(changed.to_array(selection), change(cells.to_array(box)))
    assert changed - changed.crop(selection) == bystander
    assert abs(2 * selection.x + selection.width - (2 * box[0] + width)) <= 1
    assert page.do(back) == cells | bystander and page.viewer.selection == box


def test_undo_takes_back_a_run_a_reset_and_an_assignment():
    page = page_of(GLIDER)
    start = page.viewer.pattern
    edited = page.do(["step"], ["step"], ["step"], ["draw", 9, 9])
    page.do(["reset"])
    page.viewer.pattern = ll.Pattern("3o!")
    history = [page.do(["undo"]) for _ in range(4)]
    assert history == [start, edited, start.advance(3), start] and not page.frame["undo"]


@pytest.mark.parametrize("seed", range(5))
def test_whatever_was_done_going_forward_is_advance_and_undo_leads_back(seed):
    rng, page = random.Random(seed), Page(ll.soup(12, 12, seed=seed))
    start = page.viewer.pattern
    for _ in range(40):
        place = rng.randrange(100, 300), rng.randrange(50, 250)
        commands = [["draw", *place], ["reset"], ["undo"], ["redo"], ["go", str(rng.randrange(30))]]
        page.finish(rng.choice(commands))
        if rng.random() < 0.3:
            before = page.viewer.pattern
            assert page.do(["go", "+30"]) == before.advance(30)
    while page.frame["undo"]:
        page.do(["undo"])
    assert page.viewer.pattern is start
