"""Patterns and boards as a notebook cell's output."""

from __future__ import annotations

import base64
import html
from typing import TYPE_CHECKING

from .._display import board_facts, pattern_facts, shorten
from .still import thumbnail, to_png, whole_board

if TYPE_CHECKING:
    from PIL.Image import Image

    from .._native import Board, Pattern

_COMMENT_LINES = 40


def pattern_bundle(self: Pattern, include: object = None, exclude: object = None) -> dict[str, str]:
    """The pattern as a notebook's output. IPython itself applies `include` and `exclude`."""
    title = ", by ".join(shorten(text, 80) for text in (self.name, self.author) if text)
    return _bundle(thumbnail(self), pattern_facts(self), title, list(self.comments))


def board_bundle(self: Board, include: object = None, exclude: object = None) -> dict[str, str]:
    """The board as a notebook's output. IPython itself applies `include` and `exclude`."""
    if not len(self):
        return {}
    return _bundle(thumbnail(self.to_pattern(), whole_board(self)), board_facts(self), "", [])


def summary(facts: dict[str, str]) -> str:
    return ", ".join(f"{label} {value}" for label, value in facts.items())


def embedded(image: Image, alt: str) -> tuple[str, str]:
    """A picture as a PNG in base 64, and the HTML that shows that."""
    png = base64.b64encode(to_png(image)).decode()
    return png, (
        f'<img src="data:image/png;base64,{png}" alt="{html.escape(alt)}" '
        f'width="{image.width}" height="{image.height}" '
        'style="border:1px solid rgba(128,128,128,.3);border-radius:4px">'
    )


def _bundle(image: Image, facts: dict[str, str], title: str, comments: list[str]) -> dict[str, str]:
    png, tag = embedded(image, summary(facts))
    caption = " &nbsp; ".join(
        f'<span style="white-space:nowrap"><span style="opacity:.65">{label}</span> '
        f"{html.escape(value)}</span>"
        for label, value in facts.items()
    )
    page = [
        # The classes keep MathJax, new and old, from reading a "$" in the user's text.
        '<div class="mathjax_ignore tex2jax_ignore" style="line-height:1.6">',
        f"<div><b>{html.escape(title)}</b></div>" if title else "",
        tag,
        f"<div>{caption}</div>",
        _comments(comments),
        "</div>",
    ]
    return {"text/html": "".join(page), "image/png": png}


def _comments(comments: list[str]) -> str:
    if not comments:
        return ""
    lines = [shorten(line, 200) for line in comments[:_COMMENT_LINES]]
    if len(comments) > len(lines):
        lines.append(f"... and {len(comments) - len(lines):,} more lines in .comments")
    text = html.escape("\n".join(lines))
    return f"<details><summary>Comments</summary><pre>{text}</pre></details>"
