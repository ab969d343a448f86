"""Highlights, symbols, and the colours of rules with many states."""

import io

import numpy as np
import pytest
from PIL import Image

import lifeleap as ll
from viewer_page import Page

BOX, SIZE = (0, 0, 60, 40), (240, 160)


@pytest.fixture
def glider():
    return ll.named("glider")


def marked_cells(pattern, highlight):
    """Which cells of BOX look different for the highlight."""
    plain, marked = (
        np.asarray(pattern.to_image(BOX, size=SIZE, highlight=each)) for each in (None, highlight)
    )
    return (plain != marked).any(axis=2)[::4, ::4]


def grown(cells):
    """The cells and their neighbours, within BOX."""
    around = [cells.shift(dx, dy).to_array(BOX) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    return np.any(around, axis=0)


def test_patterns_and_boxes_are_marked_with_a_margin_of_one_cell(glider):
    one, other, outside = glider.shift(10, 5), glider.shift(40, 20), glider.shift(60, 9)
    pattern = one | other
    assert (marked_cells(pattern, one) == grown(one)).all()
    assert (marked_cells(pattern, [one, outside]) == grown(one | outside)).all()
    filled = ll.Pattern("3o$3o$3o!").shift(40, 20)
    for box in (other.bounding_box, (40, 20, 3, 3), [(40, 20, 3, 3), (10**30, 0, 5, 5)]):
        assert (marked_cells(pattern, box) == grown(filled)).all()
    assert not marked_cells(pattern, []).any()


def test_what_find_and_objects_return_is_marked(glider):
    plain, turned = glider.shift(10, 5), glider.rotate().shift(40, 20)
    pattern = plain | turned | ll.Pattern("2o$2o!").shift(25, 30)
    assert (marked_cells(pattern, pattern.find(glider)) == grown(plain)).all()
    found = pattern.find(glider, all_orientations=True)
    assert (marked_cells(pattern, found) == grown(plain | turned)).all()
    (match,) = (each for each in found if each.box == turned.bounding_box)
    in_box = marked_cells(pattern, turned.bounding_box)
    assert (marked_cells(pattern, match) == in_box).all() and in_box.any()
    assert (marked_cells(pattern, [match]) == in_box).all()
    for pieces in (pattern.objects(), pattern.components()):
        assert (marked_cells(pattern, pieces) == grown(pattern)).all()


def test_a_mark_can_be_seen_from_afar(glider):
    far = glider.shift(7 * 10**29, 2 * 10**29)
    view = {"box": (0, 0, 10**30, 10**30), "size": (100, 100)}
    plain, marked = (np.asarray((glider | far).to_image(**view, highlight=h)) for h in (None, far))
    rows, columns = np.nonzero((plain != marked).any(axis=2))
    assert len(rows) >= 49 and abs(rows.mean() - 20) < 2 and abs(columns.mean() - 70) < 2


def test_gifs_boards_and_the_viewer_take_a_highlight(glider):
    view = {"box": BOX, "size": SIZE, "highlight": glider}
    expected = np.asarray(glider.to_image(**view))
    board = glider.to_board(BOX)
    assert (np.asarray(board.to_image(**view)) == expected).all()
    for subject in (glider, board):
        gif = Image.open(io.BytesIO(subject.animate(frames=1, caption=False, **view).data))
        assert (np.asarray(gif.convert("RGB")) == expected).all()
    page = Page(glider, highlight=glider)
    assert len(page.image.getcolors()) == 3
    page.viewer.highlight(None)
    page.ask()
    assert len(page.image.getcolors()) == 2


@pytest.mark.parametrize(
    ("highlight", "error", "words"),
    [
        ([(3, 4)], ValueError, "has no shape"),
        ("glider", TypeError, "not str"),
        (5, TypeError, "int"),
    ],
)
def test_what_cannot_be_highlighted_is_explained(glider, highlight, error, words):
    with pytest.raises(error, match=words):
        glider.to_image(highlight=highlight)


def every_state(rule):
    return ll.Pattern.from_array(np.arange(ll.Rule(rule).states, dtype=np.uint8)[None], rule=rule)


def symbols_of(rule, cell):
    """For each state, the pixels of its cell that have its full colour, without the grid."""
    row, states = every_state(rule), ll.Rule(rule).states
    picture = np.asarray(row.to_image((0, 0, states, 1), size=(states * cell, cell)))
    cells = np.hsplit(picture, states)
    return [(cells[n][1:, 1:] == row.rule.colours[n]).all(axis=2) for n in range(states)]


@pytest.mark.parametrize("rule", ["JvN29", "Nobili32", "Hutton32"])
@pytest.mark.parametrize("state", range(9, 25))
def test_an_arrow_points_where_its_state_sends_a_signal(rule, state):
    # An excited cell of the same kind and direction builds in the empty cell that it points at.
    excited = state + 4 if (state - 9) % 8 < 4 else state
    sender = ll.Pattern.from_cells([(0, 0, excited)], rule="JvN29")
    (target,) = set(sender.advance(1).cells()) - {(0, 0)}
    arrow = symbols_of(rule, 32)[state]
    widths = arrow.sum(axis=0 if target[0] else 1)[:: sum(target)]
    shaft, head, tip = widths[4], widths[16], widths[27]
    assert head > 2 * shaft > 0 and tip < shaft


def test_confluent_and_crossing_states_have_shapes_of_their_own():
    symbols = symbols_of("Nobili32", 32)
    assert len({symbols[state].tobytes() for state in (1, 9, 25, 27, 29, 30, 31)}) == 7
    assert [symbols[state][15, 15] for state in range(25, 29)] == [False, False, True, True]
    assert not symbols[29][15, 7] and symbols[29][7, 15] and not symbols[30][7, 15]


def test_the_viewer_draws_the_same_arrows_as_a_picture():
    row = every_state("JvN29")
    page = Page(row, box=(5, -7, 20, 15))
    cell, (x, y, _, _) = page.frame["cell"], page.viewer.box
    columns, rows = page.image.width // cell, page.image.height // cell
    picture = np.asarray(row.to_image((x, y, columns, rows), size=page.image.size))
    inside = (np.indices(picture.shape[:2]) % cell).all(axis=0)
    assert cell > 8 and (np.asarray(page.image)[inside] == picture[inside]).all()


@pytest.mark.parametrize("rule", ["LifeHistory", "B36/S23Super", "JvN29", "Hutton32"])
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_built_in_colours_are_used(rule, theme):
    row, states = every_state(rule), ll.Rule(rule).states
    pixels = np.asarray(row.to_image((0, 0, states, 1), size=(states, 1), theme=theme))[0]
    assert dict(enumerate(map(tuple, pixels))) == row.rule.colours


def test_dying_states_of_a_long_range_fade():
    row = every_state("R2,C5,S6-9,B7-8")
    lightness = np.asarray(row.to_image((0, 0, 5, 1), size=(5, 1)).convert("L"), int)[0]
    assert (np.diff([*lightness[1:], lightness[0]]) > 0).all()


@pytest.mark.parametrize(
    "rule",
    ["LifeHistory", "LifeSuper", "Nobili32", "R5,C0,M1,S34..58,B34..45,NM", "B2o/S2m34H"],
)
def test_each_family_runs_in_the_viewer_a_gif_and_spacetime(rule):
    soup = ll.soup(30, 30, seed=1, rule=rule)
    page = Page(soup, step=3).cell_for_pixel()
    later = page.do(["step"])
    assert later == soup.advance(3) != soup
    cells = (np.asarray(page.image) != page.image.getpixel((399, 299))).any(axis=2)
    assert (cells == (later.to_array(page.viewer.box) != 0)).all() and cells.any()
    view = {"box": (0, 0, 30, 30), "size": (60, 60)}
    gif = Image.open(io.BytesIO(soup.animate(frames=2, step=3, caption=False, **view).data))
    gif.seek(1)
    assert gif.convert("RGB").tobytes() == later.to_image(**view).tobytes()
    assert len(soup.spacetime(8, size=(64, 8)).getcolors(512)) > 2
