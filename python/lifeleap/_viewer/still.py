"""The picture that stands in for the viewer in a saved or exported notebook.

It is an output of its own, after the viewer's, because Jupyter shows nothing else of an output
that has a widget in it. A live viewer hides it, and keeps it up to date: see `page/still.js`.
"""

from __future__ import annotations

import html
from typing import TYPE_CHECKING

from .._display import describe, pattern_facts
from .._pictures.colours import Palette
from .._pictures.drawing import draw
from .._pictures.output import embedded, summary

if TYPE_CHECKING:
    from .session import Session

# Where the widget cannot be shown, Jupyter puts bare text: "model not found". An untrusted
# notebook loses this style, but does not try to show widgets either.
_HIDE_MISSING_WIDGET = (
    "<style>.jp-OutputArea-child:has(+ .jp-OutputArea-child .lifeleap-still)"
    " .jp-OutputArea-output:not(:has(*)) { display: none }</style>"
)


def still_bundle(session: Session, theme: str, name: str) -> dict[str, str]:
    """The output. `name` is the class by which the page finds it."""
    pattern = session.pattern
    palette = Palette(pattern, theme, moving=True)
    image = draw(session.camera.frame, pattern, palette, session.highlight)
    png, tag = embedded(image, "A still picture of the viewer")
    figure = (
        f'<figure class="lifeleap-still {name} mathjax_ignore tex2jax_ignore" style="margin:0">'
        f"{tag}<figcaption><span>{html.escape(summary(pattern_facts(pattern)))}</span><br>"
        '<small style="opacity:.65">A still picture. The viewer is live while its kernel runs.'
        "</small></figcaption></figure>"
    )
    return {
        "text/plain": describe(pattern),
        "text/html": figure + _HIDE_MISSING_WIDGET,
        "image/png": png,
    }
