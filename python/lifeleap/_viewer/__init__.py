"""The live viewer. The kernel holds the pattern and the camera; the page holds only pixels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from .._arguments import missing_extra
from .._pictures.arguments import Bounds

if TYPE_CHECKING:
    from .._native import Pattern
    from .._pictures.highlight import Highlighted
    from .widget import Viewer


def view(
    self: Pattern,
    box: Bounds | None = None,
    *,
    step: int = 1,
    height: int = 440,
    theme: Literal["auto", "light", "dark"] = "auto",
    highlight: Highlighted = None,
) -> Viewer:
    """A live viewer for Jupyter, whose `.pattern` is what is on screen.

    It needs `pip install anywidget`.
    """
    try:
        import anywidget  # noqa: F401
    except ImportError as error:
        raise missing_extra("view()", "anywidget") from error
    from .widget import Viewer

    return Viewer(self, box, step=step, height=height, theme=theme, highlight=highlight)
