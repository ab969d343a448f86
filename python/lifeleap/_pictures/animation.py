"""GIFs."""

from __future__ import annotations

import base64
import copy
import errno
import numbers
import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from .._arguments import check_type, positive
from .._display import plain_number
from .._errors import LimitError
from .._long_run import Control
from .._native import Board, Pattern, _write_atomically
from .._progress import Progress
from .._sampler import Sampler
from . import gif
from .arguments import Bounds, Size, bounds, picture_size
from .colours import Palette, ThemeName
from .drawing import draw
from .frame import Frame, fitting_scale, middle, padded, union
from .highlight import Highlight, Highlighted
from .moments import Moments
from .still import draw_box, whole_board

_MOST_PIXELS = 2**31
_FASTEST = 50
"""Browsers slow down a GIF that asks for more frames a second."""
_CAPTION_HEIGHT = 25
_CAPTION_MARGIN = 8


class Animation:
    """A GIF, which plays when it is a notebook cell's last expression."""

    def __init__(self, data: bytes, path: Path | None) -> None:
        self.data = data
        self.path = path

    def __repr__(self) -> str:
        place = f" in {str(self.path)!r}" if self.path else ""
        return f"<Animation, {len(self.data):,} bytes{place}>"

    def _repr_html_(self) -> str:
        encoded = base64.b64encode(self.data).decode()
        return f'<img src="data:image/gif;base64,{encoded}" alt="An animation of a pattern">'


def animate(
    self: Pattern,
    path: str | os.PathLike[str] | None = None,
    *,
    frames: int = 100,
    step: int = 1,
    box: Bounds | None = None,
    follow: bool = False,
    size: Size = (400, 400),
    fps: float = 20,
    theme: ThemeName = "light",
    caption: bool = True,
    highlight: Highlighted = None,
    progress: Progress = None,
    timeout: float | None = None,
) -> Animation:
    """A GIF of `frames` generations, `step` apart, saved to `path` if one is given.

    It shows `box`, or all that the pattern reaches; with `follow`, the view moves with the
    pattern. The result plays when it is a notebook cell's last expression. `progress` and `timeout`
    are as in `advance`; a `Timeout` saves nothing, and has the film so far in `partial`.
    """
    reel, marks = _Reel(path, frames, step, size, fps, caption), Highlight.of(highlight)
    if box is not None and follow:
        raise ValueError("give box= for a fixed view or follow=True for a moving one, not both")
    box = None if box is None else bounds(box)
    Palette(self, theme)  # A wrong theme should fail before the long part.
    counts = range(0, reel.frames * reel.step, reel.step)

    def pictures(sampler: Sampler) -> Iterator[Image.Image]:
        if box is None:
            whole = Moments(self, counts, sampler)
            shots = _shots(whole.extents if follow else [union(whole.extents)], reel.view)
        for index, moment in enumerate(whole if box is None else sampler.frames(counts, box)):
            palette = Palette(moment, theme, moving=True)
            if box is None:
                image = draw(shots[min(index, len(shots) - 1)], moment, palette, marks)
            else:
                image = draw_box(moment, box, reel.view, palette, marks)
            yield reel.label(image, moment.generation, palette)

    with Sampler(self, counts[-1], "animate", progress, timeout) as sampler:
        return reel.save(sampler.hand_over(reel.record(pictures(sampler))))


def animate_board(
    self: Board,
    path: str | os.PathLike[str] | None = None,
    *,
    frames: int = 100,
    step: int = 1,
    box: Bounds | None = None,
    size: Size = (400, 400),
    fps: float = 20,
    theme: ThemeName = "light",
    caption: bool = True,
    highlight: Highlighted = None,
    progress: Progress = None,
    timeout: float | None = None,
) -> Animation:
    """A GIF of `frames` generations, `step` apart, saved to `path` if one is given.

    The board itself is not stepped. The options are as in `Pattern.animate`.
    """
    reel, marks = _Reel(path, frames, step, size, fps, caption), Highlight.of(highlight)
    shown = whole_board(self) if box is None else bounds(box)
    board, done = copy.deepcopy(self), 0

    def pictures(control: Control) -> Iterator[Image.Image]:
        nonlocal done
        for count in range(0, control.total + 1, reel.step):
            if done < count and not control.is_out_of_time:
                done += board._step(reel.step, "auto", control.for_engine(-done))
            if done < count:
                return
            control.report(done, is_last=done == control.total)
            moment = board.to_pattern()
            palette = Palette(moment, theme)
            image = draw_box(moment, shown, reel.view, palette, marks)
            yield reel.label(image, board.generation, palette)

    with Control(timeout, progress, (reel.frames - 1) * reel.step) as control:
        film = reel.record(pictures(control))
    if done < control.total:
        raise control.timeout("animate", done, board.to_pattern(), film)
    return reel.save(film)


def _shots(boxes: list[Bounds], size: Size) -> list[Frame]:
    """A frame for each box, all at one scale, gliding evenly from the first box to the last.

    Centring each box instead would shake, as a spaceship's outline changes with its phase.
    """
    (x, y), (last_x, last_y) = middle(boxes[0]), middle(boxes[-1])
    moves = max(len(boxes) - 1, 1)
    centres = [
        (x + (last_x - x) * index / moves, y + (last_y - y) * index / moves)
        for index in range(len(boxes))
    ]
    width = height = Fraction(0)
    for box, centre in zip(map(padded, boxes), centres, strict=True):
        width = max(width, box[2] + 2 * abs(middle(box)[0] - centre[0]))
        height = max(height, box[3] + 2 * abs(middle(box)[1] - centre[1]))
    scale = fitting_scale(width, height, size)
    return [Frame.around(centre, scale, size) for centre in centres]


class _Reel:
    """The checked settings of a GIF, and the writing of it."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None,
        frames: int,
        step: int,
        size: Size,
        fps: float,
        caption: bool,
    ) -> None:
        self.path = None if path is None else _gif_path(path)
        self.frames = positive("frames", frames)
        self.step = positive("step", step)
        self.size = picture_size(size)
        if self.frames * self.size[0] * self.size[1] > _MOST_PIXELS:
            raise LimitError(
                f"a GIF has at most {_MOST_PIXELS:,} pixels in all its frames: "
                "ask for fewer frames with a larger step, or for a smaller size"
            )
        check_type(fps, float | numbers.Real, "fps must be a number")
        if not 0.1 <= fps <= _FASTEST:
            raise ValueError(f"fps must be from 0.1 to {_FASTEST}, not {fps}")
        self.fps = float(fps)
        width, height = self.size
        captioned = caption and height >= 3 * _CAPTION_HEIGHT
        self.font = ImageFont.load_default(13) if captioned else None
        # The caption has a strip of its own, so that it hides no cell.
        self.view = width, height - _CAPTION_HEIGHT * bool(captioned)

    def label(self, image: Image.Image, generation: int, palette: Palette) -> Image.Image:
        if not self.font:
            return image
        page = Image.new("RGB", self.size, palette.paper)
        page.paste(image)
        number = plain_number(generation, ",")
        # A number that is cut off would read as another.
        for text in (f"generation {number}", number):
            if self.font.getlength(text) + _CAPTION_MARGIN <= page.width:
                place = _CAPTION_MARGIN, image.height + 4
                ImageDraw.Draw(page).text(place, text, palette.text, self.font)
                break
        return page

    def record(self, pictures: Iterator[Image.Image]) -> Animation:
        return Animation(gif.encode(pictures, self.fps), None)

    def save(self, film: Animation) -> Animation:
        if self.path:
            _write_atomically(self.path, film.data)
        return Animation(film.data, self.path)


def _gif_path(path: str | os.PathLike[str]) -> Path:
    check_type(path, str | os.PathLike, "path must be a path or None")
    path = Path(path).expanduser()
    if path.suffix.lower() != ".gif":
        raise ValueError(f"animate writes a GIF, so the path must end in .gif: {str(path)!r}")
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path.parent))
    return path
