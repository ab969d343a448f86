"""What the page is told about a session. Large numbers go as text, as JavaScript's are floats."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from PIL import Image, ImageChops

from .._digits import to_digits
from .._display import TIMES, pattern_facts, pretty_number, shorten
from .._pictures.colours import Colour, Palette, css, state_colours
from .._pictures.drawing import GRID_FROM, sample
from .._pictures.frame import padded
from .._pictures.still import to_png
from .fields import spell_step

if TYPE_CHECKING:
    from .._native import Rule
    from .._pictures.arguments import Bounds
    from .._pictures.frame import Frame
    from .session import Session

_FLOATING_TINT = 60, 140, 240
_MOST_NOTCHES = 1000


def frame_of(session: Session, theme: str, is_exact: bool) -> tuple[dict[str, Any], bytes]:
    """The picture as a PNG, and all that the page shows with it. Exact numbers take the whole."""
    camera, timeline, head = session.camera, session.timeline, session.timeline.head
    # Zoomed out, a cell may be drawn a pixel from its place, so those just out of view count too.
    pattern = head.whole(every_frame=True) if is_exact else head.cells_in(padded(camera.box))
    frame, floating, selection = camera.frame, session.floating, timeline.selection
    palette = Palette(pattern, theme, moving=True)
    image, cell, zoom, left, top = sample(frame, pattern, palette, session.highlight)
    is_blank = image.getcolors(1) == [(image.width * image.height, palette.paper)]
    if floating:
        # They may bring their own rule, and so their own colours.
        colours = Palette(floating, theme, moving=True)
        _lay_over(image, sample(frame, floating, colours).image, colours.paper)
    facts = pattern_facts(pattern)
    if not head.is_whole:
        facts |= {"population": pretty_number(head.population), "size": "\N{HORIZONTAL ELLIPSIS}"}
    if selection:
        facts["selection"] = f" {TIMES} ".join(map(pretty_number, selection[2:]))
    x, y = (pretty_number(math.floor(each)) for each in camera.centre)
    session.count_frame()
    details = {
        "number": session.frame_number,
        "size": camera.size,
        "cell": cell,
        "zoom": zoom,
        "left": left,
        "top": top,
        "grid": css(palette.grid) if cell >= GRID_FROM else None,
        "selection": _outline(frame, selection),
        "floating": _outline(frame, floating.bounding_box if floating else None),
        "theme": theme,
        "facts": list(facts.items()),
        "partial": not head.is_whole,
        "slider": _slider(*timeline.span, head.generation),
        "place": f"({x}, {y}) at {camera.describe()}",
        "step": spell_step(session.step),
        "pen": _pen(pattern.rule, session.editor.pen_on(pattern), palette, theme),
        "following": session.following,
        "undo": timeline.can_undo,
        "redo": timeline.can_redo,
        "lost": is_blank and head.population > 0,
    }
    return details, to_png(image, effort=1)


def exact_numbers(session: Session) -> list[tuple[str, str]]:
    """Labels and all the digits of what the status line shortens, as Python reads them."""
    pattern = session.pattern
    rows = {
        "generation": [pattern.generation],
        "population": [pattern.population],
        "bounding box": pattern.bounding_box,
        "selection": session.timeline.selection,
        "centre": [math.floor(each) for each in session.camera.centre],
        "step": [session.step],
    }
    numbers = {label: ", ".join(map(to_digits, row or ())) or "None" for label, row in rows.items()}
    return [*numbers.items(), ("rule", str(pattern.rule))]


def _lay_over(image: Image.Image, cells: Image.Image, paper: Colour) -> None:
    """Adds tinted cells to a picture of the same size."""
    difference = ImageChops.difference(cells, Image.new("RGB", cells.size, paper))
    tinted = Image.blend(cells, Image.new("RGB", cells.size, _FLOATING_TINT), 0.5)
    image.paste(tinted, mask=difference.convert("L").point(lambda level: 255 * (level > 0)))


def _outline(frame: Frame, box: Bounds | None) -> tuple[int, int, int, int] | None:
    return box and frame.pixels_of(box)


def _slider(first: int, last: int, now: int) -> dict[str, Any]:
    notches = min(last - first, _MOST_NOTCHES)
    notch = round(Fraction(notches * (now - first), last - first or 1))
    ends = pretty_number(first), pretty_number(last)
    return {"notch": notch, "notches": notches, "ends": ends, "now": pretty_number(now)}


def _pen(rule: Rule, state: int, palette: Palette, theme: str) -> dict[str, Any]:
    colour = palette.cells[1] if rule.states == 2 else state_colours(rule, theme)[state]
    name = shorten(rule.state_names.get(state, ""), 40)
    return {"state": state, "states": rule.states, "colour": css(colour), "name": name}
