"""Describes a function by hashes of its code and of all that it reads, the same in any process.

The user's own functions, classes and modules are followed as far as they lead. An installed
library is known by its names and its version.
"""

from __future__ import annotations

import collections
import contextlib
import enum
import functools
import hashlib
import importlib.util
import io
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import cloudpickle

from .._native import Pattern, __version__
from .bytecode import IMPORTERS, Bytecode
from .parcel import CACHED_FUNCTION, is_library, special_recipe
from .reads import contents_hash, is_installed_file, names_a_pattern
from .values import pattern_identity

# From each thing that a function depends on, as a message would name it, to its hash.
Parts = dict[str, str]
# The names of a module and of a variable in it.
Variable = tuple[str, str]

INPUT_CLASS = "the inputs' class "
LOCKS = type(threading.Lock()), type(threading.RLock())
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


def describe(function: object, input_classes: Iterable[type], for_file: bool) -> Description:
    whole = Description({"the function": function}, for_file)
    # The function may call its input's methods.
    for kind in input_classes:
        own, label = Description({"the class": kind}, for_file), INPUT_CLASS + kind.__name__
        whole.parts[label] = joined([whole.parts.get(label, ""), stamp_of(own.parts)])
        whole.variables |= own.variables
        whole.caches += own.caches
        whole.imports_any |= own.imports_any
    whole.parts["the version of Python"] = "{}.{}".format(*sys.version_info)
    whole.parts["the version of lifeleap"] = __version__
    return whole


def differences(old: Parts, new: Parts) -> list[str]:
    """The names of what has changed. Other inputs may be of other classes, which is no change."""
    changed = [name for name in new if old.get(name, new[name]) != new[name]]
    return changed or sorted(n for n in old.keys() ^ new.keys() if not n.startswith(INPUT_CLASS))


def listed(labels: Sequence[str]) -> str:
    return ", ".join(labels[:5]) + (" and more" if labels[5:] else "")


def stamp_of(parts: Parts) -> str:
    # The prefix keeps pandas from reading a hash such as 12e34 as a number.
    return "sha256:" + joined(map(repr, sorted(parts.items())))


def joined(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]


def label_of(module: str, name: str) -> str:
    return f"`{name}`" if module == "__main__" else f"`{module}.{name}`"


def user_modules() -> list[ModuleType]:
    """The modules that were imported from the user's own files."""
    return [
        module
        for name, module in sorted(sys.modules.copy().items())
        if name not in ("__main__", "__mp_main__") and not is_library(name)
        if getattr(module, "__dict__", {}).get("__file__")
    ]


def is_special(name: str) -> bool:
    return name.startswith("_") and name.endswith("_")


def is_output(file: io.IOBase) -> bool:
    return file.closed or file in (sys.stdout, sys.stderr) or not file.readable()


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
    """Each variable is a part of its own, so that an error can name the one that changed.

    `variables` are those in modules that another process would import for itself. `for_file` is
    for a results file: it imports what the code will import, and refuses what has no description.
    """

    def __init__(self, roots: Mapping[str, object], for_file: bool) -> None:
        self.parts: Parts = {}
        self.variables: set[Variable] = set()
        self.caches: list[Any] = []
        self.imports_any = False  # Whether some code can work out the name of a module.
        self._for_file = for_file
        self._waiting: collections.deque[tuple[str, object]] = collections.deque()
        # Both hold their values, so that no other value can take over an `id`.
        self._labels: dict[str, dict[int, tuple[str, object]]] = collections.defaultdict(dict)
        self._hashes: dict[int, tuple[str, object]] = {}
        self._namespaces: dict[int, Mapping[str, Any]] = {}
        self._names_in_code: set[str] = set()
        for label, root in roots.items():
            self._enqueue(label, root)
        while self._waiting:
            label, value = self._waiting.popleft()
            self._label = label
            try:
                self.parts[label] = joined([self._hash(value)])
            except RecursionError:
                self._refuse("is nested too deeply")
            except Exception:
                if for_file:  # Otherwise a value that resists is merely left uncompared.
                    raise
            if not self._waiting:
                self._follow_attributes()

    def _refuse(self, fault: str) -> None:
        if self._for_file:
            harm = "so a results file could not tell if it changed"
            raise TypeError(f"{self._label} {fault}, {harm}") from None

    def clear_caches(self) -> None:
        """A file must be read again to be noted, though a function has cached what it held."""
        for function in self.caches if self._for_file else ():
            function.cache_clear()

    def _follow_attributes(self) -> None:
        """A module may be passed anywhere, so any name in any code may be its attribute."""
        if self.imports_any:
            self._namespaces |= {id(vars(module)): vars(module) for module in user_modules()}
        any_name = not self._names_in_code.isdisjoint(READ_ANY_ATTRIBUTE)
        for namespace in self._namespaces.values():
            for name in sorted(namespace):
                is_named = name in self._names_in_code and not is_special(name)
                is_public = not name.startswith("_") and name not in IPYTHON_VARIABLES
                if is_named or name == "__getattr__" or (any_name and is_public):
                    self._global(namespace, name)

    def _global(self, namespace: Mapping[str, Any], name: str) -> str:
        module = namespace.get("__name__", "__main__")
        self._note_variable(module, name)
        return self._enqueue(label_of(module, name), namespace[name])

    def _note_variable(self, module: str, name: str) -> None:
        namespace = getattr(sys.modules.get(module), "__dict__", {})
        # pytest rewrites the code of tests, which workers import as it was written.
        is_rewritten = "@pytest_ar" in namespace and callable(namespace.get(name))
        if module != "__main__" and name in namespace and name.isidentifier() and not is_rewritten:
            self.variables.add((module, name))

    def _enqueue(self, label: str, value: object) -> str:
        """Has `value` hashed in its turn, and returns a label that no other value has."""
        namesakes = self._labels[label]
        if id(value) not in namesakes:
            namesakes[id(value)] = f"{label} ({len(namesakes) + 1})" if namesakes else label, value
            self._waiting.append(namesakes[id(value)])
        return namesakes[id(value)][0]

    def _is_library(self, module: str, qualified_name: str = "") -> bool:
        if not is_library(module):
            self._note_variable(module, qualified_name.partition(".")[0])
            return False
        package = str(module).partition(".")[0]
        version = getattr(sys.modules.get(package), "__dict__", {}).get("__version__")
        if isinstance(version, str) and package not in sys.stdlib_module_names:
            self.parts[f"the version of {package}"] = version
        return True

    def _hash(self, value: Any) -> str:
        kind = type(value)
        is_name = kind is str or isinstance(value, PurePath)
        # The function may hand the name to another program, whose reads are not seen.
        if is_name and names_a_pattern(value) and (contents := contents_hash(value)):
            self.parts[f"the file {value}"] = contents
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
        if recipe := special_recipe(value):
            if kind is CACHED_FUNCTION:
                self.caches.append(value)
            self._is_library(value.__module__ or "builtins", getattr(value, "__qualname__", ""))
            return recipe[1]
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
        if self._is_library(module, function.__qualname__):
            # Its closure holds whatever function of the user's it decorates.
            return [module, function.__code__, closure]
        labels = [self._enqueue(f"`{name}`", value) for name, value in closure.items()]
        for code in nested_code(function.__code__):
            self._names_in_code.update(code.co_names)
            bytecode = Bytecode(code)
            names = bytecode.globals_read()
            labels += [self._global(namespace, name) for name in names if name in namespace]
            if not READ_ANY_GLOBAL.isdisjoint(names):
                self._namespaces[id(namespace)] = namespace
            self.imports_any |= not {*IMPORTERS, "modules"}.isdisjoint(code.co_names)
            for name, members, level in bytecode.imports():
                if self._for_file or level or name in sys.modules:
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
            self._hash(sys.modules[name])

    def _class(self, kind: type) -> list[Any]:
        if self._is_library(kind.__module__, kind.__qualname__):
            return [str(kind.__module__), kind.__qualname__]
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
        return [kind.__name__, kind.__bases__, type(kind), members]

    def _object(self, value: Any) -> list[Any]:
        """What pickling would take of any other value."""
        kind = type(value)
        if kind in LOCKS or (isinstance(value, io.IOBase) and is_output(value)):
            return []  # No result can come of these.
        if kind is weakref.ref:
            return [value()]
        if is_library(kind.__module__) and "__wrapped__" in getattr(value, "__dict__", ()):
            return [kind, value.__wrapped__]  # Without the cache that the decorator may keep.
        try:
            reducer = cloudpickle.Pickler.dispatch_table.get(kind)
            recipe: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            self._refuse(f"holds a {kind.__name__} (make it in the function instead)")
            return [kind]
        if isinstance(recipe, str):
            module = getattr(value, "__module__", None)
            return [kind, module, recipe, getattr(value, "__dict__", None)]
        return [list(part) if at in (3, 4) and part else part for at, part in enumerate(recipe)]
