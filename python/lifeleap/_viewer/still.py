"""The picture that stands in for the viewer in a saved or exported notebook.

It is an output of its own, after the viewer's, because Jupyter shows nothing else of an output
that has a widget in it. A live viewer hides it, and keeps it up to date: see `page/still.js`.
"""

from __future__ import annotations

import base64
import html
from typing import TYPE_CHECKING

from .._display import describe, pattern_facts
from .._pictures.colours import Palette
from .._pictures.drawing import draw
from .._pictures.still import to_png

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
    png = base64.b64encode(to_png(image)).decode()
    facts = ", ".join(" ".join(fact) for fact in pattern_facts(pattern).items())
    figure = (
        f'<figure class="lifeleap-still {name} mathjax_ignore tex2jax_ignore" style="margin:0">'
        f'<img src="data:image/png;base64,{png}" alt="A still picture of the viewer" '
        f'width="{image.width}" height="{image.height}" '
        'style="border:1px solid rgba(128,128,128,.3);border-radius:4px">'
        f"<figcaption><span>{html.escape(facts)}</span><br>"
        '<small style="opacity:.65">A still picture. The viewer is live while its kernel runs.'
        "</small></figcaption></figure>"
    )
    return {
        "text/plain": describe(pattern),
        "text/html": figure + _HIDE_MISSING_WIDGET,
        "image/png": png,
    }
