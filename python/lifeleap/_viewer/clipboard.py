"""Cells to and from the text on a clipboard."""

from __future__ import annotations

from .._display import shorten
from .._errors import LimitError, ParseError
from .._native import Pattern, Rule

_MOST_CELLS = 2_000_000


def to_text(cells: Pattern) -> str:
    """RLE as people post it, with no position, generation, grid or comments."""
    if cells.population > _MOST_CELLS:
        raise LimitError(
            f"the clipboard takes at most {_MOST_CELLS:,} cells: "
            "use viewer.pattern.crop(viewer.selection).save(path)"
        )
    rule = cells.rule.with_grid(None)
    plain = on_background(cells.with_rule(rule), Pattern(rule=rule).background)
    bare = plain.with_generation(0).with_metadata(name=None, author=None, comments=None)
    lines = bare.to_rle().splitlines(keepends=True)
    return "".join(lines[lines[0].startswith("#CXRLE") :])


def read(text: str, rule: Rule) -> Pattern:
    """The pattern in `text`, off any grid. `rule` serves if it has states but names no rule."""
    try:
        cells = Pattern(text)
    except ParseError:
        cells = Pattern(text, rule=rule.with_grid(None))
    if not cells:
        raise ValueError("the pasted text has no cells")
    return cells.with_rule(cells.rule.with_grid(None))


def suited_to(cells: Pattern, pattern: Pattern) -> tuple[Pattern, str]:
    """The cells with the pattern's rule and background, and what the user should know of that."""
    rule, own_rule = pattern.rule.with_grid(None), cells.rule
    # Text without a rule reads as Life, so Life is no news.
    is_news = own_rule not in (rule, Rule("Life"))
    names = (shorten(str(each), 40) for each in (own_rule, rule))
    news = "This is for {}, but will run under {}.".format(*names) if is_news else ""
    if rule.family == "history" and own_rule.family == "super":
        cells = cells.to_history()
    elif rule.base is None:
        cells = cells.to_base_rule()
    if not cells:
        raise ValueError("the pasted text has only marks, and no live cells")
    return on_background(on_background(cells, 0).with_rule(rule), pattern.background), news


def on_background(cells: Pattern, background: int) -> Pattern:
    """The same shape on another background. With more than two states, the same states."""
    if cells.background == background:
        return cells
    listed = cells.cells(None, cells.rule.states > 2)
    return Pattern.from_cells(listed, rule=cells.rule, background=background)
