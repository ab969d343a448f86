"""Still pictures, GIFs and spacetime pictures."""

import io
import itertools
import math
import random

import numpy as np
import pytest
from PIL import Image, ImageSequence

import lifeleap as ll

WHITE = 255, 255, 255


@pytest.fixture
def glider():
    return ll.Pattern("bo$2bo$3o!")


def inked(image):
    """Which pixels are darker than the paper, its grid and the faintest halo."""
    return np.asarray(image.convert("L")) < 200


def frames_of(animation):
    gif = Image.open(io.BytesIO(animation.data))
    frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    for frame in frames:
        frame.info = {}  # Images are compared by this as well.
    return frames


@pytest.mark.parametrize("seed", range(12))
def test_magnified_cells_are_crisp_squares_in_their_places(seed):
    rng = random.Random(seed)
    far, cell = rng.randrange(-(10**40), 10**40), rng.choice([1, 2, 5, 6, 13])
    pattern = ll.soup(30, 30, seed=seed, rule=rng.choice(["Life", "QuadLife"])).shift(far, -far)
    box = far + rng.randrange(-5, 9), -far + rng.randrange(-5, 9), 25, 20
    pixels = np.array(pattern.to_image(box, size=(25 * cell, 20 * cell)))
    squares = pixels.reshape(20, cell, 25, cell, 3).transpose(0, 2, 1, 3, 4)
    middles = squares[:, :, -1, -1]
    inside = squares[:, :, 1:, 1:] if cell >= 6 else squares
    assert (inside == middles[:, :, None, None]).all()
    pairs = set(zip(pattern.to_array(box).flat, map(tuple, middles.reshape(-1, 3)), strict=True))
    assert len(pairs) == len(dict(pairs)) == len({colour for _, colour in pairs})
    assert dict(pairs)[0] == WHITE
    if cell >= 6:
        (line,) = set(map(tuple, pixels[::cell].reshape(-1, 3)))
        assert 200 < min(line) < 255


@pytest.mark.parametrize("power", [3, 4, 9, 30, 200, 2000])
def test_a_lone_glider_shows_at_any_scale_beside_a_crowd(glider, power):
    side = 10**power
    pattern = ll.soup(200, 200, seed=1) | glider.shift(side * 7 // 10, side * 9 // 10)
    picture = np.asarray(pattern.to_image((0, 0, side, side), size=(100, 100)).convert("L"))
    assert picture[89:92, 69:72].min() < 180
    assert (picture[25:85] == 255).all()


@pytest.mark.parametrize(("x", "y"), list(itertools.product([0, 50, 99], repeat=2)))
def test_a_specks_halo_surrounds_it_and_stops_at_the_edges(x, y):
    speck = ll.Pattern.from_cells([(1024 * x, 1024 * y)])
    picture = np.asarray(speck.to_image((0, 0, 102_400, 102_400), size=(100, 100)).convert("L"))
    rows, columns = np.indices((100, 100))
    assert ((picture < 255) == (np.maximum(abs(columns - x), abs(rows - y)) <= 1)).all()
    assert picture.argmin() == 100 * y + x


def test_denser_is_darker():
    parts = [ll.soup(512, 512, density=density, seed=1) for density in (0.01, 0.1, 0.5)]
    row = parts[0] | parts[1].shift(512, 0) | parts[2].shift(1024, 0)
    picture = np.asarray(row.to_image((0, 0, 1536, 512), size=(60, 20)).convert("L"))
    sparse, medium, dense = (part.mean() for part in np.hsplit(picture, 3))
    assert sparse - 20 > medium > dense + 20


def test_a_box_shows_nothing_outside_it():
    full = ll.soup(50, 50, density=1, seed=1)
    picture = inked(full.to_image((10, 10, 20, 5), size=(40, 40)))
    assert picture[15:25].all() and picture.sum() == 40 * 10


@pytest.mark.parametrize("cell", [(4, 500), (500, 4), (100_005, 500), (500, 100_005)])
def test_a_box_shows_nothing_outside_it_when_zoomed_out(cell):
    outside = ll.Pattern.from_cells([cell])
    assert not inked(outside.to_image((5, 5, 100_000, 100_000), size=(100, 100))).any()


@pytest.mark.parametrize("size", [(1, 1), (3, 700), (512, 512), np.array([64, 48])])
@pytest.mark.parametrize("cells", [[], [(0, 0)], [(0, 0), (10**30, 2)], [(0, 0), (1, -(10**30))]])
def test_the_image_has_the_size_asked_for_and_shows_any_cells(cells, size):
    image = ll.Pattern.from_cells(cells).to_image(size=size)
    assert (image.size, image.mode) == (tuple(size), "RGB")
    assert inked(image).any() == bool(cells)


def test_a_lit_background_is_drawn_lit():
    hole = ll.Pattern.from_cells([(0, 0)], rule="AntiLife", background=1)
    picture = inked(hole.to_image((-1, -1, 3, 3), size=(3, 3)))
    assert (picture == hole.to_array((-1, -1, 3, 3))).all() and picture.sum() == 8


def test_a_bounded_grid_is_shown_whole_with_its_outside_shaded():
    picture = np.asarray(ll.Pattern("o!", rule="B3/S23:T20,10").to_image(size=(22, 22)))
    inside = np.zeros((22, 22), bool)
    inside[6:16, 1:21] = True
    assert ((picture != picture[0, 0]).any(axis=2) == inside).all()


def colours_of(rule, theme):
    states = ll.Rule(rule).states if isinstance(rule, str) else rule.states
    row = ll.Pattern.from_array(np.arange(states, dtype=np.uint8)[None], rule=rule)
    return np.asarray(row.to_image((0, 0, states, 1), size=(states, 1), theme=theme))[0]


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHTS = {
    "full": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("sight", SIGHTS)
def test_colour_blind_readers_can_tell_quadlifes_colours_apart(sight, theme):
    seen = np.clip((colours_of("QuadLife", theme) / 255) ** 2.2 @ np.transpose(SIGHTS[sight]), 0, 1)
    to_xyz = [[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]
    x, y, z = np.cbrt(to_xyz @ seen.T)
    cielab = np.transpose([116 * y, 500 * (x - y), 200 * (y - z)])
    assert min(itertools.starmap(math.dist, itertools.combinations(cielab, 2))) > 25


def test_dying_states_fade_towards_the_paper():
    lightness = colours_of("345/2/12", "light") @ [0.299, 0.587, 0.114]
    assert (np.diff([*lightness[1:], lightness[0]]) > 0).all()


def test_a_rule_files_colours_are_used_and_the_gaps_filled(tmp_path):
    table = "@RULE Paint\n@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:none\n"
    (tmp_path / "Paint.rule").write_text(table + "@COLORS\n1 255 255 255\n3 200 10 20\n")
    for theme in ("light", "dark"):
        paper, first, second, third = colours_of(ll.Rule.load(tmp_path / "Paint.rule"), theme)
        assert (list(first), list(third)) == ([255, 255, 255], [200, 10, 20])
        assert max(paper) < 60 < max(second)


def test_a_board_is_drawn_whole():
    board = ll.Board([[0, 1, 0, 0], [0, 0, 1, 0], [1, 1, 1, 0]])
    assert (inked(board.to_image(size=(4, 3))) == board.to_array()).all()


def test_each_frame_of_a_gif_is_its_generation(glider, tmp_path):
    view = {"box": (0, 0, 8, 8), "size": (80, 80)}
    animation = glider.animate(tmp_path / "a.gif", frames=6, step=3, fps=10, caption=False, **view)
    assert animation.path.read_bytes() == animation.data
    assert Image.open(animation.path).info["duration"] == 100
    assert frames_of(animation) == [glider.advance(3 * n).to_image(**view) for n in range(6)]
    assert animation._repr_html_().startswith('<img src="data:image/gif;base64,R0lGOD')


@pytest.mark.parametrize("step", [4, 4 * 10**30])
def test_a_followed_spaceship_stays_where_it_is(glider, step):
    frames = frames_of(glider.animate(frames=5, step=step, follow=True, size=(200, 200)))
    above_caption = [inked(frame)[:170] for frame in frames]
    assert len(frames) == 5 and above_caption[0].sum() > 2000
    assert all((each == above_caption[0]).all() for each in above_caption)


def test_by_default_a_gif_holds_all_that_happens(glider):
    frames = frames_of(glider.animate(frames=40, size=(100, 100), caption=False))
    assert len({inked(frame).sum() for frame in frames}) == 1 and inked(frames[0]).any()


@pytest.mark.parametrize("follow", [False, True])
def test_a_pattern_may_die_during_a_gif(follow):
    frames = frames_of(ll.Pattern("2o!").animate(frames=3, follow=follow, caption=False))
    assert inked(frames[0]).any() and not inked(frames[-1]).any()


def delays_of(animation):
    gif = Image.open(io.BytesIO(animation.data))
    return [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]


def test_a_picture_may_stand_still_for_longer_than_one_gif_frame_can():
    diehard = ll.named("diehard")
    animation = diehard.animate(frames=800, fps=1, caption=False, size=(40, 40))
    assert sum(delays_of(animation)) == 800_000
    frames = frames_of(animation)
    assert inked(frames[0]).any() and not inked(frames[-1]).any() and frames[-1] == frames[-2]


@pytest.mark.parametrize("fps", [3, 30, 40, 50])
def test_a_gif_plays_at_the_rate_asked_for(glider, fps):
    delays = delays_of(glider.animate(frames=fps, fps=fps, size=(40, 40), caption=False))
    assert len(delays) == fps and sum(delays) == 1000 and min(delays) >= 20


@pytest.mark.parametrize("rule", ["QuadLife", "345/2/40"])
def test_a_gif_keeps_every_colour(rule):
    soup, view = ll.soup(20, 20, seed=1, rule=rule), {"box": (0, 0, 20, 20), "size": (120, 120)}
    frames = frames_of(soup.animate(frames=8, caption=False, **view))
    assert frames == [soup.advance(n).to_image(**view) for n in range(8)]


def test_the_caption_hides_no_cell():
    corner = ll.Pattern("2o$2o!").shift(0, 98)
    with_cells, without = (
        frames_of(each.animate(frames=1, box=(0, 0, 100, 100), size=(200, 200)))
        for each in (corner, ll.Pattern())
    )
    assert with_cells != without


def test_the_caption_is_never_cut_off():
    late = ll.Pattern().with_generation(10**8)
    one, other = (frames_of(late.advance(n).animate(frames=1, size=(100, 100))) for n in (111, 222))
    assert one != other


def test_a_gif_that_cannot_be_written_leaves_the_old_one(run_python, tmp_path):
    pytest.importorskip("resource")
    (tmp_path / "a.gif").write_bytes(b"old")
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        try:
            ll.named("glider").animate("a.gif", frames=4)
        except OSError:
            print("failed")
    """
    assert run_python(code) == "failed\n"
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.gif": b"old"}


def test_a_blinking_background_does_not_flash():
    frames = frames_of(ll.Pattern("o!", rule="B0/S").animate(frames=4, box=(-50, -50, 100, 100)))
    assert [frame.getpixel((1, 1)) for frame in frames] == [WHITE] * 4


def test_a_boards_gif_keeps_its_edges_and_leaves_it_unstepped(glider):
    board = ll.Board(glider.to_array((0, 0, 6, 6)), edges="wrap")
    frames = frames_of(board.animate(frames=7, step=4, size=(6, 6), caption=False))
    assert frames[6] == frames[0] != frames[3] and board.generation == 0


@pytest.mark.parametrize("axis", ["x", "y"])
def test_each_row_of_spacetime_is_a_generations_shadow(axis):
    start = ll.Pattern("b2o$2o$bo!")
    history = np.array([start.advance(n).to_array((-30, -30, 60, 60)) for n in range(40)])
    shadows = history.any(axis=1 if axis == "x" else 2)
    used = np.flatnonzero(shadows.any(axis=0))
    margin = 1 + (used[-1] + 1 - used[0]) // 25
    shadows = shadows[:, used[0] - margin : used[-1] + 1 + margin]
    assert (inked(start.spacetime(40, axis=axis, size=shadows.shape[::-1])) == shadows).all()


def test_the_replicator_draws_sierpinskis_triangle_at_any_scale():
    replicator = ll.Pattern("2b3o$bo2bo$o3bo$o2bo$3o!", rule="HighLife")
    picture = inked(replicator.spacetime(12 * 2**100, size=(600, 32)))
    marks = (picture[:, 1:] & ~picture[:, :-1]).sum(axis=1)
    assert list(marks) == [2 ** row.bit_count() for row in range(32)]


@pytest.mark.parametrize(
    ("method", "options", "error", "words"),
    [
        ("to_image", {"box": (0, 0, 1e30, 5)}, TypeError, r"width must be an int.*10\*\*30"),
        ("to_image", {"box": (0, 0, 5, 0)}, ValueError, "height must be at least 1"),
        ("to_image", {"box": (0, 0, 5)}, ValueError, r"box must be \(x, y, width, height\)"),
        ("to_image", {"size": 512}, TypeError, r"size must be \(width, height\), not int"),
        ("to_image", {"size": (10**6, 10**6)}, ll.LimitError, "8192 pixels a side"),
        ("to_image", {"theme": "blue"}, ValueError, "'light' or 'dark', not 'blue'"),
        ("animate", {"frames": 0}, ValueError, "frames must be at least 1"),
        ("animate", {"frames": 10**9}, ll.LimitError, "fewer frames"),
        ("animate", {"step": 1.0}, TypeError, "step must be an int"),
        ("animate", {"fps": math.nan}, ValueError, "fps must be from"),
        ("animate", {"path": "film.mp4"}, ValueError, "must end in .gif"),
        ("animate", {"path": "no/such/folder.gif"}, FileNotFoundError, "such"),
        ("animate", {"box": (0, 0, 5, 5), "follow": True}, ValueError, "not both"),
        ("spacetime", {"generations": -1}, ValueError, "generations must be at least 1"),
        ("spacetime", {"generations": 5, "axis": "z"}, ValueError, "'x' or 'y'"),
    ],
)
def test_bad_arguments_are_named(glider, method, options, error, words):
    with pytest.raises(error, match=words):
        getattr(glider, method)(**options)
