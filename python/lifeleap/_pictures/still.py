"""Pictures of one generation."""

from __future__ import annotations

import io
import math
from fractions import Fraction

from PIL import Image

from .._native import Board, Pattern
from .arguments import Bounds, Size, bounds, picture_size
from .colours import Palette, ThemeName
from .drawing import draw
from .frame import Frame, extent, fitting_scale, middle, padded
from .highlight import Highlight, Highlighted

_LARGEST_CELL = 64
_THUMBNAIL = 600, 400
_THUMBNAIL_CELL = 20
_THINNEST_THUMBNAIL = 60


def to_image(
    self: Pattern,
    box: Bounds | None = None,
    *,
    size: Size = (512, 512),
    theme: ThemeName = "light",
    highlight: Highlighted = None,
) -> Image.Image:
    """A Pillow image of `box`, or of the whole pattern, at whatever scale fits `size`.

    `highlight` marks places: what `find` returned, a pattern, a box, or a list of them.
    """
    size, palette, marks = picture_size(size), Palette(self, theme), Highlight.of(highlight)
    if box is not None:
        return draw_box(self, bounds(box), size, palette, marks)
    box = padded(extent(self))
    scale = max(fitting_scale(*box[2:], size), Fraction(1, _LARGEST_CELL))
    return draw(Frame.around(middle(box), scale, size), self, palette, marks)


def board_to_image(
    self: Board,
    box: Bounds | None = None,
    *,
    size: Size = (512, 512),
    theme: ThemeName = "light",
    highlight: Highlighted = None,
) -> Image.Image:
    """A Pillow image of `box`, or of the whole board, at whatever scale fits `size`."""
    box = whole_board(self) if box is None else box
    return to_image(self.to_pattern(), box, size=size, theme=theme, highlight=highlight)


def whole_board(board: Board) -> Bounds:
    return 0, 0, max(board.width, 1), max(board.height, 1)


def draw_box(
    pattern: Pattern, box: Bounds, size: Size, palette: Palette, highlight: Highlight | None
) -> Image.Image:
    """The box and nothing else, as large as fits, in the middle of the picture."""
    scale = fitting_scale(*box[2:], size)
    if scale > 1:
        # The pixels at the edge reach beyond the box.
        pattern = pattern.crop(box)
    image = draw(_covering(box, scale), pattern, palette, highlight)
    if image.size == size:
        return image
    page = Image.new("RGB", size, palette.paper)
    page.paste(image, ((size[0] - image.width) // 2, (size[1] - image.height) // 2))
    return page


def _covering(box: Bounds, scale: Fraction) -> Frame:
    x, y, width, height = box
    size = math.ceil(width / scale), math.ceil(height / scale)
    return Frame(Fraction(x), Fraction(y), scale, size)


def thumbnail(pattern: Pattern, box: Bounds | None = None) -> Image.Image:
    """A picture no larger than its subject needs, for a notebook's output."""
    shown = box or padded(extent(pattern))
    scale = max(fitting_scale(*shown[2:], _THUMBNAIL), Fraction(1, _THUMBNAIL_CELL))
    frame = _covering(shown, scale)
    if box is None:
        width, height = (max(side, _THINNEST_THUMBNAIL) for side in frame.size)
        frame = Frame.around(middle(shown), scale, (width, height))
    return draw(frame, pattern, Palette(pattern, "light"))


def to_png(image: Image.Image, effort: int = 6) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=effort)
    return file.getvalue()
