"""Gives the native classes the methods that are written in Python.

The binding never calls the package, so the package adds these itself. A method's signature and
docstring stand once, on its function, whose first parameter is `self`. The stub names it.
"""

from __future__ import annotations

import importlib


class LazyMethod:
    """Imports its function on first use, so that importing lifeleap stays quick."""

    def __init__(self, owner: type, name: str, module: str, function: str) -> None:
        self.owner, self.name, self.module, self.function = owner, name, module, function

    def __get__(self, instance: object, owner: type | None = None) -> object:
        function = getattr(importlib.import_module(self.module), self.function)
        setattr(self.owner, self.name, function)
        return function.__get__(instance, owner)


def attach(owner: type, module: str, **methods: str) -> None:
    """Makes functions of `module` methods of `owner`. `methods` maps method to function names."""
    for name, function in methods.items():
        setattr(owner, name, LazyMethod(owner, name, module, function))
