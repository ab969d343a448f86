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


def attach(owner: type, module: str, *names: str, **renamed: str) -> None:
    """Makes functions of one of our modules methods of `owner`. `renamed` has `method=function`."""
    for name, function in ({name: name for name in names} | renamed).items():
        setattr(owner, name, LazyMethod(owner, name, f"{__package__}.{module}", function))
