"""Describes a function by hashes of its code and of all that it reads, the same in any process.

The user's own functions, classes and modules are followed as far as they lead. An installed
library is known by its names and its version.
"""

from __future__ import annotations

import collections
import contextlib
import copyreg
import enum
import functools
import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from .._native import Pattern, __version__
from .bytecode import Bytecode
from .named_files import contents_hash, names_a_pattern
from .values import pattern_identity

# From each thing that a function depends on, as a message would name it, to its hash.
Parts = dict[str, str]

INPUT_CLASS = "the inputs' class "
# Code that uses these can read a variable without naming it: its own module's, or another's.
READ_ANY_GLOBAL = {"globals", "eval", "exec"}
READ_ANY_ATTRIBUTE = {"getattr", "vars", "__dict__", "attrgetter", *READ_ANY_GLOBAL}
IPYTHON_VARIABLES = {"In", "Out", "exit", "quit", "get_ipython", "open"}
DESCRIPTORS = {
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset", "fdel"),
    functools.cached_property: ("func",),
}


def describe(function: object, input_classes: Iterable[type]) -> tuple[Parts, bool]:
    """The parts, and whether any is in a module that another process would import for itself."""
    description = Description("the function", function)
    parts, is_imported = description.parts, description.is_imported
    # The function may call its input's methods.
    for kind in input_classes:
        description, label = Description("the class", kind), INPUT_CLASS + kind.__name__
        parts[label] = joined([parts.get(label, ""), stamp_of(description.parts)])
        is_imported |= description.is_imported
    parts["the version of Python"] = "{}.{}".format(*sys.version_info)
    parts["the version of lifeleap"] = __version__
    return parts, is_imported


def differences(old: Parts, new: Parts) -> list[str]:
    """The names of what has changed. Other inputs may be of other classes, which is no change."""
    changed = [name for name in new if old.get(name, new[name]) != new[name]]
    return changed or sorted(n for n in old.keys() ^ new.keys() if not n.startswith(INPUT_CLASS))


def stamp_of(parts: Parts) -> str:
    # The prefix keeps pandas from reading a hash such as 12e34 as a number.
    return "sha256:" + joined(map(repr, sorted(parts.items())))


def joined(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]


@functools.cache
def is_installed_file(file: str) -> bool:
    path = Path(file)
    in_site = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    homes = Path(os.__file__).parent, Path(sys.base_prefix, "DLLs"), Path(__file__).parent.parent
    return in_site or any(map(path.is_relative_to, homes))


def is_library(name: str) -> bool:
    """Whether the imported module of this name is Python's or an installed package's."""
    if name == "__main__":
        return False
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    return is_installed_file(file) if file else name.partition(".")[0] in sys.stdlib_module_names


def library_name(method: Any) -> str | None:
    """The name of a method such as `random.randint`, whose object a library keeps hidden."""
    if callable(method) and hasattr(method, "__self__"):
        module, name = type(method.__self__).__module__, getattr(method, "__name__", "")
        if getattr(sys.modules.get(module), name, None) is method and is_library(module):
            return f"{module}:{name}"
    return None


def is_special(name: str) -> bool:
    return name.startswith("_") and name.endswith("_")


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def closure_of(function: FunctionType) -> dict[str, Any]:
    closure = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # The variable has no value yet.
            closure[name] = cell.cell_contents
    return closure


class Description:
    """Each variable is a part of its own, so that a change can be laid to it."""

    def __init__(self, label: str, root: object) -> None:
        self.parts: Parts = {}
        self.is_imported = False
        self._waiting = collections.deque([(label, root)])
        # Both hold their values, so that no other value can take over an `id`.
        self._labels: dict[str, dict[int, tuple[str, object]]] = collections.defaultdict(dict)
        self._hashes: dict[int, tuple[str, object]] = {}
        self._namespaces: dict[int, Mapping[str, Any]] = {}
        self._names_in_code: set[str] = set()
        while self._waiting:
            label, value = self._waiting.popleft()
            try:
                self.parts[label] = joined([self._hash(value)])
            except RecursionError:
                raise TypeError(f"{label} is nested too deeply for a results file") from None
            if not self._waiting:
                self._follow_attributes()

    def _follow_attributes(self) -> None:
        """A module may be passed anywhere, so any name in any code may be its attribute."""
        any_name = not self._names_in_code.isdisjoint(READ_ANY_ATTRIBUTE)
        for namespace in self._namespaces.values():
            for name in sorted(namespace):
                is_public = not name.startswith("_") and name not in IPYTHON_VARIABLES
                if (name in self._names_in_code and not is_special(name)) or (
                    any_name and is_public
                ):
                    self._global(namespace, name)

    def _global(self, namespace: Mapping[str, Any], name: str) -> str:
        module = namespace.get("__name__", "__main__")
        return self._variable(name if module == "__main__" else f"{module}.{name}", namespace[name])

    def _variable(self, name: str, value: object) -> str:
        """The label of a variable, which is then waiting to be hashed."""
        namesakes = self._labels[name]
        if id(value) not in namesakes:
            label = f"`{name}` ({len(namesakes) + 1})" if namesakes else f"`{name}`"
            namesakes[id(value)] = label, value
            self._waiting.append((label, value))
        return namesakes[id(value)][0]

    def _is_library(self, module: str) -> bool:
        if not is_library(module):
            self.is_imported |= module != "__main__" and module in sys.modules
            return False
        package = module.partition(".")[0]
        version = getattr(sys.modules.get(package), "__dict__", {}).get("__version__")
        if isinstance(version, str) and package not in sys.stdlib_module_names:
            self.parts[f"the version of {package}"] = version
        return True

    def _note_file(self, name: str | PurePath) -> None:
        if contents := contents_hash(name):
            self.parts[f"the file {name}"] = contents

    def _hash(self, value: Any) -> str:
        kind = type(value)
        if (kind is str or isinstance(value, PurePath)) and names_a_pattern(value):
            self._note_file(value)
        if kind is int:
            return hex(value)
        if value is None or kind in (bool, float, complex, str):
            return ascii(value)
        if kind is bytes:
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self._hashes:
            self._hashes[id(value)] = f"a cycle through a {kind.__name__}", value
            hashes = [self._hash(item) for item in self._contents(value)]
            if kind in (set, frozenset):
                hashes.sort()
            self._hashes[id(value)] = joined([kind.__name__, *hashes]), value
        return self._hashes[id(value)][0]

    def _contents(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        if kind in (list, tuple, set, frozenset):
            return list(value)
        if kind in (dict, MappingProxyType):
            return [each for item in list(value.items()) for each in item]
        if kind is CodeType:
            code = Bytecode(value)
            return code.signature, code.steps, code.handlers
        if kind is FunctionType:
            return self._function(value)
        if kind in DESCRIPTORS:
            return [getattr(value, name) for name in DESCRIPTORS[kind]]
        if kind is Pattern:
            return pattern_identity(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, ModuleType):
            if not self._is_library(value.__name__):
                self._namespaces[id(vars(value))] = vars(value)
            return [value.__name__]
        if isinstance(value, enum.Enum):
            return value.name, value.value, kind
        return self._object(value)

    def _function(self, function: FunctionType) -> list[Any]:
        namespace, closure = function.__globals__, closure_of(function)
        module = namespace.get("__name__", "__main__")
        if self._is_library(module):
            # Its closure holds whatever function of the user's it decorates.
            return [module, function.__code__, closure]
        labels = [self._variable(name, value) for name, value in closure.items()]
        for code in nested_code(function.__code__):
            self._names_in_code.update(code.co_names)
            bytecode = Bytecode(code)
            names = bytecode.globals_read()
            labels += [self._global(namespace, name) for name in names if name in namespace]
            if not READ_ANY_GLOBAL.isdisjoint(names):
                self._namespaces[id(namespace)] = namespace
            for name, members, level in bytecode.imports():
                self._import(name, namespace, members, level)
        defaults = function.__defaults__, function.__kwdefaults__
        return [function.__code__, labels, defaults, vars(function)]

    def _import(self, name: str, namespace: dict[str, Any], members: Any, level: int) -> None:
        """Follows an import inside a function. One that fails is the function's to report."""
        with contextlib.suppress(Exception):
            if not level and name != "__main__":
                spec = importlib.util.find_spec(name.partition(".")[0])
                if spec is None or spec.origin in ("built-in", "frozen"):
                    return
                if spec.origin and is_installed_file(spec.origin):
                    return
            self._hash(__import__(name, namespace, None, members, level))

    def _class(self, kind: type) -> list[Any]:
        if self._is_library(kind.__module__):
            return [kind.__module__, kind.__qualname__]
        members = {
            name: member
            for name, member in sorted(vars(kind).items())
            # The rest are Python's own records and caches.
            if name != "_abc_impl"
            and not name.startswith("__annotate")
            and (not is_special(name) or type(member) in (FunctionType, *DESCRIPTORS))
        }
        if issubclass(kind, enum.Enum):
            members |= kind.__members__
        return [kind.__name__, kind.__bases__, members]

    def _object(self, value: Any) -> list[Any]:
        """What pickling would take of any other value."""
        kind = type(value)
        if name := library_name(value):
            return [name]
        if is_library(kind.__module__) and "__wrapped__" in getattr(value, "__dict__", ()):
            return [kind, value.__wrapped__]  # Without the cache that the decorator may keep.
        try:
            reducer = copyreg.dispatch_table.get(kind)
            recipe: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            # A lock, an open file or a connection has no value to compare.
            return [kind, None if is_library(kind.__module__) else getattr(value, "__dict__", None)]
        if isinstance(recipe, str):
            module = getattr(value, "__module__", None)
            return [kind, module, recipe, getattr(value, "__dict__", None)]
        contents = [list(part) if at in (3, 4) and part else part for at, part in enumerate(recipe)]
        # A method is pickled by its name alone.
        return [*contents, getattr(value, "__func__", None) if callable(value) else None]
