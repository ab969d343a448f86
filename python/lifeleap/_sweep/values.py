"""Values as JSON: exactly, to be read back, and plainly, for people and pandas.

In the exact form, what JSON lacks is `{"$": tag, "of": contents}`. Decoding builds data alone: it
imports nothing that the file names, and calls none of the user's constructors.
"""

from __future__ import annotations

import base64
import collections
import dataclasses
import enum
import functools
import io
import json
import math
import os
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePath
from typing import Any

from .. import _native
from .._checkpoint import VERSION as IDENTITY_VERSION
from .._checkpoint import identity
from .._digits import from_digits, legible, to_digits
from .._display import shorten
from .._research.census import Census
from .._research.pieces import Components, Objects
from .reads import contents_hash, names_a_pattern

# pandas reads no integer beyond these.
PLAIN_INTS = range(-(2**63), 2**63)

# The fields that the plain form shows.
FINDINGS = {
    "Classification": ("kind", "period", "displacement", "onset", "reason"),
    "Replication": ("period", "offsets", "orientations", "phases", "onset", "reason"),
    "Settlement": ("settled", "lifespan", "census", "reason"),
}

FACTORIES = {kind.__name__: kind for kind in (int, float, list, set, dict, collections.Counter)}


def defaultdict_parts(value: collections.defaultdict[Any, Any]) -> list[Any]:
    for name, factory in FACTORIES.items():
        if value.default_factory is factory:
            return [name, dict(value)]
    raise TypeError("a results file cannot keep this defaultdict's factory: convert it to a dict")


# For each standard type: what to store, and how to build it again from that.
STANDARD: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    int: (to_digits, from_digits),
    float: (repr, float),
    complex: (lambda z: [z.real, z.imag], lambda parts: complex(*parts)),
    Fraction: (lambda q: [q.numerator, q.denominator], lambda parts: Fraction(*map(int, parts))),
    Decimal: (str, Decimal),
    bytes: (lambda data: base64.b64encode(data).decode(), base64.b64decode),
    range: (lambda r: [r.start, r.stop, r.step], lambda parts: range(*parts)),
    tuple: (list, tuple),
    set: (list, set),
    frozenset: (list, frozenset),
    dict: (lambda d: [[*item] for item in d.items()], dict),
    collections.Counter: (dict, collections.Counter),
    Census: (dict, Census),
    collections.OrderedDict: (dict, collections.OrderedDict),
    collections.defaultdict: (
        defaultdict_parts,
        lambda parts: collections.defaultdict(FACTORIES[parts[0]], parts[1]),
    ),
    type(Path()): (str, Path),
}


def tag_of(kind: type) -> str:
    return "Path" if issubclass(kind, PurePath) else kind.__name__


BUILDERS = {tag_of(kind): build for kind, (_, build) in STANDARD.items()}


def is_plain(value: Any) -> bool:
    kind = type(value)
    return (
        value is None
        or kind in (bool, str)
        or (kind is int and value in PLAIN_INTS)
        or (kind is float and math.isfinite(value))
    )


def native_class(name: str) -> Any:
    """The class of this name, if it is one of the binding's that can be pickled."""
    kind = vars(_native).get(name)
    return kind if isinstance(kind, type) and "__reduce__" in vars(kind) else None


def is_native(value: Any) -> bool:
    return type(value) is native_class(type(value).__name__)


def is_numpy(value: Any) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and (type(value) is numpy.ndarray or isinstance(value, numpy.generic))


def fields_of(value: Any) -> dict[str, Any] | None:
    """The fields of a named tuple or a dataclass."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def named_parts(value: Any) -> dict[Any, Any] | None:
    """The items of a dict, or the fields of a record or of what a question returned."""
    if is_native(value) and type(value).__name__ in FINDINGS:
        return {name: getattr(value, name) for name in FINDINGS[type(value).__name__]}
    return value if isinstance(value, dict) else fields_of(value)


def pattern_identity(pattern: _native.Pattern, version: int = IDENTITY_VERSION) -> list[Any]:
    """All that a function can learn of a pattern, however its tree happens to be aligned."""
    labels = pattern.name, pattern.author, pattern.comments
    return [identity(pattern, version), pattern.rule.source, *labels]


def find_class(module: str, name: str) -> Any:
    """A class of a module that is already imported, or None."""
    found: Any = sys.modules.get(module)
    if module == "lifeleap" and name in found.__all__:
        found = getattr(found, name)  # The package loads some of its own on first use.
    else:
        for part in name.split("."):
            found = getattr(found, "__dict__", {}).get(part)
    return found if isinstance(found, type) else None


class Encoder:
    """Makes the exact form of a result."""

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if is_plain(value):
            return value
        if kind in (list, Components, Objects):
            return [self.encode(item) for item in value]
        if kind is dict and "$" not in value and all(type(key) is str for key in value):
            return {key: self.encode(item) for key, item in value.items()}
        tag, contents = self.take_apart(value)
        contents = self.encode(contents)
        if kind in (set, frozenset):
            contents.sort(key=json.dumps)
        return {"$": tag, "of": contents}

    def take_apart(self, value: Any) -> tuple[str, Any]:
        kind = type(value)
        if kind in STANDARD:
            return tag_of(kind), STANDARD[kind][0](value)
        if is_native(value):
            return kind.__name__, list(value.__reduce__()[1])
        if is_numpy(value):
            return "numpy", self._take_numpy_apart(value)
        if isinstance(value, enum.Enum):
            # A combination of flags has no name to look up.
            member = value.name if value.name in kind.__members__ else value.value
            return "enum", [*self.name_class(kind), member]
        if (attributes := self.attributes(value)) is not None:
            return "record", [*self.name_class(kind), attributes]
        raise TypeError(
            f"a results file cannot keep a {kind.__name__}: use numbers, strings, bytes, lists, "
            "tuples, sets, dicts, dataclasses, numpy arrays and lifeleap's own values"
        )

    def _take_numpy_apart(self, value: Any) -> list[Any]:
        import numpy

        if value.dtype.hasobject:
            if value.dtype != object:
                raise TypeError(f"a results file cannot keep a numpy array of {value.dtype}")
            return ["objects", [list(value.shape), list(value.flat)]]
        file = io.BytesIO()
        numpy.save(file, value, allow_pickle=False)
        return ["array" if isinstance(value, numpy.ndarray) else "scalar", file.getvalue()]

    def attributes(self, record: Any) -> dict[str, Any] | None:
        """A record's fields, and whatever else a dataclass was given, as in `__post_init__`."""
        fields = fields_of(record)
        if fields is None or isinstance(record, tuple):
            return fields
        return fields | {
            name: item
            for name, item in getattr(record, "__dict__", {}).items()
            if not name.startswith("__")
            and not isinstance(getattr(type(record), name, None), functools.cached_property)
        }

    def name_class(self, kind: type) -> list[str]:
        if find_class(kind.__module__, kind.__qualname__) is None:
            raise TypeError(
                f"a results file cannot keep a {kind.__name__}, because a later run could not find "
                "the class: define it at the top level of a module or notebook"
            )
        return [kind.__module__, kind.__qualname__]


class InputEncoder(Encoder):
    """Makes the exact form of an input. Only `read_sweep` reads it, which needs no classes."""

    def attributes(self, record: Any) -> dict[str, Any] | None:
        return fields_of(record)

    def name_class(self, kind: type) -> list[str]:
        return [kind.__module__, kind.__qualname__]


class Identifier(Encoder):
    """Makes a form that tells an input from every other, and is the same in every run."""

    def __init__(self, version: int = IDENTITY_VERSION) -> None:
        self._version = version
        self.classes: set[type] = set()
        self.files: set[str] = set()  # Those whose contents are a part of the latest form.
        self._contents_hash = functools.cache(contents_hash)

    def identify(self, value: Any) -> Any:
        self.files = set()
        is_name = isinstance(value, str | PurePath)
        return [self.encode(value), self._contents(value) if is_name else None]

    def _contents(self, name: str | PurePath) -> str | None:
        if contents := self._contents_hash(name):
            self.files.add(os.path.abspath(os.path.expanduser(name)))
        return contents

    def encode(self, value: Any) -> Any:
        if isinstance(value, str | PurePath) and names_a_pattern(value):
            return {"$": "file", "of": [super().encode(value), self._contents(value)]}
        return super().encode(value)

    def take_apart(self, value: Any) -> tuple[str, Any]:
        if type(value) is _native.Pattern:
            return "Pattern", pattern_identity(value, self._version)
        return super().take_apart(value)

    def name_class(self, kind: type) -> list[str]:
        self.classes.add(kind)
        return [kind.__qualname__]


def decode(data: Any, *, lenient: bool = False) -> Any:
    """With `lenient`, a record whose class is gone or changed is a dict, and an enum its name."""
    if isinstance(data, list):
        return [decode(item, lenient=lenient) for item in data]
    if not isinstance(data, dict):
        return data
    if "$" not in data:
        return {key: decode(item, lenient=lenient) for key, item in data.items()}
    tag, contents = data["$"], decode(data["of"], lenient=lenient)
    if tag in BUILDERS:
        return BUILDERS[tag](contents)
    if kind := native_class(tag):
        return getattr(kind, "_restore", kind)(*contents)
    if tag == "numpy":
        return build_numpy(*contents)
    if tag not in ("enum", "record"):
        raise ValueError(f"{tag!r} is not a kind of value")
    try:
        return build_instance(*contents)
    except (ValueError, KeyError):
        if not lenient:
            raise
        return Fields(contents[2]) if tag == "record" else contents[2]


class Fields(dict[str, Any]):
    """Stands in for a record, which may have been in a set or a dict's key."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))


def build_numpy(form: str, contents: Any) -> Any:
    import numpy

    if form == "objects":
        shape, items = contents
        return numpy.fromiter(items, dtype=object, count=len(items)).reshape(shape)
    array = numpy.load(io.BytesIO(contents), allow_pickle=False)
    return array if form == "array" else array[()]


def build_instance(module: str, name: str, fields: Any) -> Any:
    kind = find_class(module, name)
    if kind is None:
        raise ValueError(f"the class {module}.{name} must be defined or imported before the sweep")
    if issubclass(kind, enum.Enum):
        is_flags = issubclass(kind, enum.Flag) and isinstance(fields, int)
        return kind(fields) if is_flags else kind.__members__[fields]
    if issubclass(kind, tuple) and list(fields) == list(getattr(kind, "_fields", [None])):
        return tuple.__new__(kind, fields.values())
    if dataclasses.is_dataclass(kind) and {*fields} >= {f.name for f in dataclasses.fields(kind)}:
        instance = object.__new__(kind)  # type: ignore[arg-type]
        for field, value in fields.items():
            object.__setattr__(instance, field, value)
        return instance
    raise ValueError(f"{module}.{name} is not a named tuple or dataclass of {', '.join(fields)}")


def plain(value: Any) -> Any:
    """The nearest thing in ordinary JSON, for a value that has an exact form."""
    if is_plain(value):
        return value
    if is_numpy(value):
        simple = value.tolist()
        return str(value) if is_numpy(simple) else plain(simple)
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, int):
        return to_digits(value)
    if isinstance(value, float):
        return None
    if (fields := named_parts(value)) is not None:
        return {str(plain(key)): plain(item) for key, item in fields.items()}
    if isinstance(value, list | tuple | set | frozenset | Components | Objects):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, _native.Rule | PurePath) else brief(value)


def brief(value: Any) -> str:
    """A short `repr` that cannot fail."""
    try:
        text = legible(value) if type(value) is int and value not in PLAIN_INTS else repr(value)
    except Exception:
        return f"<{type(value).__name__}>"
    return shorten(text, 200)
