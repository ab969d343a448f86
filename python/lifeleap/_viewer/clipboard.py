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


def read(text: str, rule: Rule) -> tuple[Pattern, str]:
    """The pattern in `text`, and a note if it took the viewer's `rule` to hold its states."""
    try:
        cells, note = Pattern(text), ""
    except ParseError:
        cells = Pattern(text, rule=rule.with_grid(None))
        note = f"This names no rule that fits its cells, and will run under {_name(rule)}."
    if not cells:
        raise ValueError("the pasted text has no cells")
    return cells, note


def rule_note(own_rule: Rule, rule: Rule) -> str:
    """What to say of cells that come with `own_rule`, and are to run under `rule`."""
    if own_rule in (rule, rule.with_grid(None)):
        return ""
    # Text without a rule reads as Life.
    or_none = " or names no rule" if own_rule == Rule("Life") else ""
    return f"This is for {_name(own_rule)}{or_none}, but will run under {_name(rule)}."


def _name(rule: Rule) -> str:
    return shorten(str(rule), 40)


def suited_to(cells: Pattern, pattern: Pattern) -> Pattern:
    """The cells with the pattern's rule and background, off any grid."""
    rule, own_rule = pattern.rule.with_grid(None), cells.rule.with_grid(None)
    cells = cells.with_rule(own_rule)
    if rule.family == "history" and own_rule.family == "super":
        cells = cells.to_history()
    elif rule.base is None:
        cells = cells.to_base_rule()
    if not cells:
        raise ValueError("the pasted text has only marks, and no live cells")
    return on_background(on_background(cells, 0).with_rule(rule), pattern.background)


def on_background(cells: Pattern, background: int) -> Pattern:
    """The same shape on another background. With more than two states, the same states."""
    if cells.background == background:
        return cells
    listed = cells.cells(None, cells.rule.states > 2)
    return Pattern.from_cells(listed, rule=cells.rule, background=background)
