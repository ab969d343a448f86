"""Makes sure that workers, which import the user's modules afresh, see in them what we see."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys

from .._engine import IMPORTED_AT
from .description import Description, Variable, label_of
from .values import Encoder


class Mismatch(Exception):
    """A worker sees other values than the caller. The arguments are their labels."""


def is_edited(module: str) -> bool:
    """Whether the module's file may be newer than what this process has imported."""
    try:
        return os.path.getmtime(sys.modules[module].__file__ or "") > IMPORTED_AT
    except (OSError, AttributeError, KeyError):
        return False


class ModuleView:
    """The caller's view of some variables. `values` are those that workers are to take over."""

    def __init__(self, variables: set[Variable], for_file: bool) -> None:
        self._variables, self._for_file = sorted(variables), for_file
        self._parts = self._describe().parts
        self.values: dict[Variable, object] = {}

    @property
    def has_edits(self) -> bool:
        return any(is_edited(module) for module, _ in self._variables)

    def _describe(self) -> Description:
        roots = {}
        for module, name in self._variables:
            with contextlib.suppress(ImportError):  # If the function needs it, that will say so.
                namespace = vars(importlib.import_module(module))
                roots[label_of(module, name)] = namespace.get(name, NotImplemented)
        return Description(roots, self._for_file)

    def adopt(self) -> Mismatch | None:
        """In a worker: takes over `values`, and returns what differs all the same."""
        for (module, name), value in self.values.items():
            setattr(importlib.import_module(module), name, value)
        own = self._describe()
        own.clear_caches()
        labels = [
            label
            for label, part in self._parts.items()
            if label.startswith("`") and own.parts.get(label, part) != part
        ]
        return Mismatch(*labels) if labels else None

    def send(self, labels: tuple[str, ...]) -> bool:
        """In the caller: adds these variables to `values`, if they are all assigned plain data."""
        by_label = {label_of(*each): each for each in self._variables if each not in self.values}
        try:
            for module, name in (by_label[label] for label in labels):
                # Other objects, such as a random generator, may be meant to differ.
                Encoder().encode(value := vars(sys.modules[module])[name])
                if is_edited(module):
                    return False
                self.values[module, name] = value
        except (KeyError, TypeError, RecursionError):
            return False
        return True
