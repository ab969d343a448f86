"""Writing a GIF, a frame at a time.

Pillow's own writer holds every frame, and adds up the delays of equal frames until they overflow.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

_LONGEST_DELAY = 2**16 - 1
"""In hundredths of a second, as are all times here."""
_KEEP_FRAME = 1
"""The disposal method by which a frame is drawn over the one before."""


def encode(pictures: Iterable[Image.Image], fps: float) -> bytes:
    """A looping GIF of RGB pictures of one size. There must be at least one."""
    frames = iter(pictures)
    before, held, delay = None, next(frames), _delay(0, fps)
    blocks, _ = GifImagePlugin.getheader(held.quantize(), info={"loop": 0})
    for index, picture in enumerate(frames, 1):
        if delay + _delay(index, fps) > _LONGEST_DELAY or _changed_part(held, picture):
            blocks += _frame(before, held, delay)
            before, held, delay = held, picture, 0
        delay += _delay(index, fps)
    return b"".join([*blocks, *_frame(before, held, delay), b";"])


def _delay(index: int, fps: float) -> int:
    """Rounding the moments, and not their distance, keeps the rate exact over the whole film."""
    return round(100 * (index + 1) / fps) - round(100 * index / fps)


def _changed_part(before: Image.Image, after: Image.Image) -> tuple[int, int, int, int] | None:
    return ImageChops.difference(before, after).getbbox()


def _frame(before: Image.Image | None, picture: Image.Image, delay: int) -> list[bytes]:
    """The blocks that turn one picture into the next. Unchanged pixels are left transparent."""
    settings = {"duration": 10 * delay, "disposal": _KEEP_FRAME, "include_color_table": True}
    if before is None:
        return GifImagePlugin.getdata(picture.quantize(), (0, 0), **settings)
    part = _changed_part(before, picture) or (0, 0, 1, 1)
    before, picture = before.crop(part), picture.crop(part)
    indexed = picture.quantize(255)
    spare = int(np.asarray(indexed).max()) + 1
    indexed.putpalette([*(indexed.getpalette() or [])[: 3 * spare], 0, 0, 0])
    unchanged = (np.asarray(before) == np.asarray(picture)).all(axis=2)
    indexed.paste(spare, mask=Image.fromarray(unchanged))
    return GifImagePlugin.getdata(indexed, part[:2], transparency=spare, **settings)
