"""How values travel to a sweep's workers and back."""

from __future__ import annotations

import functools
import io
import operator
import pickle
import pkgutil
import sys
from types import FunctionType
from typing import Any

import cloudpickle

from .reads import is_installed_file

CACHED_FUNCTION = type(functools.cache(abs))
DISPATCHER_CODE = functools.singledispatch(abs).__code__  # type: ignore[attr-defined]


def is_library(name: object) -> bool:
    """Whether the imported module of this name is Python's or an installed package's."""
    if not isinstance(name, str):
        return True  # The `__module__` of some compiled classes is no name.
    if name == "__main__":
        return False
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    return is_installed_file(file) if file else name.partition(".")[0] in sys.stdlib_module_names


def special_recipe(value: Any) -> tuple[Any, tuple[Any, ...]] | None:
    """How to make again a function that holds a cache or a generator, without that state."""
    if callable(value) and hasattr(value, "__self__"):
        # A copy of `random.randint` would have all workers draw the same numbers.
        module, name = type(value.__self__).__module__, getattr(value, "__name__", "")
        if getattr(sys.modules.get(module), name, None) is value and is_library(module):
            return pkgutil.resolve_name, (f"{module}:{name}",)
    is_cached = type(value) is CACHED_FUNCTION
    if not is_cached and not (type(value) is FunctionType and value.__code__ is DISPATCHER_CODE):
        return None
    if is_library(value.__module__) and is_importable(value):
        return None
    if is_cached:
        return cached, (value.__wrapped__, value.cache_parameters())
    return dispatcher, (dict(value.registry),)


def is_importable(function: Any) -> bool:
    try:
        found = operator.attrgetter(function.__qualname__)(sys.modules[function.__module__])
    except (AttributeError, KeyError):
        return False
    return found is function and function.__module__ != "__main__"


def cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def dispatcher(registry: dict[type, Any]) -> Any:
    function = functools.singledispatch(registry[object])
    for kind, implementation in registry.items():
        function.register(kind, implementation)
    return function


class Parcel:
    """A value that is pickled apart from its neighbours, and only if it leaves the process.

    cloudpickle carries lambdas and a notebook's functions through any executor. A value that
    cannot travel fails in `open`, for its own input alone, and does not break the pool.
    """

    def __init__(self, value: Any, sealed: bytes | None = None, fault: str | None = None) -> None:
        self._value, self._sealed, self._fault = value, sealed, fault
        self._is_here = sealed is None and fault is None

    def __reduce__(self) -> tuple[Any, ...]:
        self.seal()
        return Parcel, (None, self._sealed, self._fault)

    def seal(self) -> str | None:
        """Pickles the value, and returns the reason if that fails."""
        if self._sealed is None and self._fault is None:
            try:
                ParcelWriter(file := io.BytesIO()).dump(self._value)
                self._sealed = file.getvalue()
            except Exception as error:
                kind = type(self._value).__name__
                self._fault = f"a {kind} could not be sent between processes: {error}"
        return self._fault

    def open(self, reader: type[pickle.Unpickler] = pickle.Unpickler) -> Any:
        if not self._is_here:
            if self._sealed is None:
                raise TypeError(self._fault)
            self._value, self._is_here = reader(io.BytesIO(self._sealed)).load(), True
        return self._value


class ParcelWriter(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        recipe = special_recipe(value)
        if recipe and (recipe[0] is pkgutil.resolve_name or not is_importable(value)):
            return recipe
        return super().reducer_override(value)


class ReplyReader(pickle.Unpickler):
    """Leaves the caller's classes alone when their instances come back.

    cloudpickle would replace their methods by the worker's copies, which see frozen copies of the
    notebook's variables, and would go on seeing those after the variables have changed.
    """

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if not (module.startswith("cloudpickle") and name == "_class_setstate"):
            return found

        def fill_if_new(kind: type, state: tuple[dict[str, Any], Any]) -> None:
            # A class that is new here lacks its members. Python adds a few of its own in passing.
            if (
                state[0].keys()
                - vars(kind).keys()
                - {"__slotnames__", "__annotations__", "_abc_impl"}
            ):
                found(kind, state)

        return fill_if_new
