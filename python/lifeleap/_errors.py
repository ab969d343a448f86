"""The exceptions that lifeleap raises."""

from __future__ import annotations

from typing import Any

from ._native import Pattern


class LifeleapError(Exception):
    """The base of all of lifeleap's own errors."""

    __module__ = "lifeleap"


class ParseError(LifeleapError, ValueError):
    """Text that is not a well-formed pattern or rule file. `line` and `column` count from 1."""

    __module__ = "lifeleap"

    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class RuleError(LifeleapError, ValueError):
    """A rule that is misspelt, or that lifeleap cannot run."""

    __module__ = "lifeleap"


class LimitError(LifeleapError):
    """A stated limit was passed. The message says which, and what to do instead."""

    __module__ = "lifeleap"


class OutOfMemoryError(LifeleapError, MemoryError):
    """The live patterns do not fit in the budget, or the system refused memory."""

    __module__ = "lifeleap"


class MismatchError(LifeleapError, AssertionError):
    """`check` found a cell on which Hashlife and the plain stepper disagree."""

    __module__ = "lifeleap"


class CheckpointError(LifeleapError, ValueError):
    """A checkpoint or a sweep's results file that is damaged, or is not this call's."""

    __module__ = "lifeleap"


class Timeout(LifeleapError, TimeoutError):
    """A call ran out of time. `pattern` is the last generation that it completed.

    `partial` is what it had made by then, if it makes more than a pattern: the values of a series
    as `{count: value}`, or the film, picture or plot of the generations that were reached.
    """

    __module__ = "lifeleap"

    def __init__(self, message: str, pattern: Pattern, partial: Any = None) -> None:
        super().__init__(message)
        self.pattern = pattern
        self.partial = partial

    def __reduce__(self) -> tuple[type[Timeout], tuple[str, Pattern, Any]]:
        return type(self), (str(self), self.pattern, self.partial)
