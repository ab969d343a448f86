"""Finds the inputs of old results files. Version 1 holds only a hash of their whole list."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from .._checkpoint import identity
from .._native import Pattern
from .values import Encoder, decode, fields_of, plain


class Identifier(Encoder):
    """Each input as that hash took it in."""

    def take_apart(self, value: Any) -> tuple[str, Any]:
        return (
            ("Pattern", identity(value, 1)) if type(value) is Pattern else super().take_apart(value)
        )

    def name_class(self, kind: type) -> list[str]:
        return [kind.__name__]

    def attributes(self, record: Any) -> dict[str, Any] | None:
        return fields_of(record)


def start_with_hash(inputs: list[Any], stamp: str) -> list[Any] | None:
    digest, encoder = hashlib.sha256(), Identifier()
    for count, value in enumerate(inputs, 1):
        digest.update(json.dumps(encoder.encode(value)).encode() + b"\n")
        if f"sha256:{digest.hexdigest()[:24]}" == stamp:
            return inputs[:count]
    return None


def original_inputs(stamp: str, shown: dict[int, Any], inputs: list[Any]) -> list[Any] | None:
    """The list that has the hash `stamp`, if `inputs` and the file's own plain ones can make it."""
    if found := start_with_hash(inputs, stamp):
        return found
    by_looks = {json.dumps(plain(value)): value for value in inputs}
    guess = dict(enumerate(inputs))
    guess |= {index: by_looks.get(json.dumps(value), value) for index, value in shown.items()}
    return start_with_hash([guess.get(index) for index in range(len(guess))], stamp)


def patterns_in(exact: str) -> list[str]:
    """The identities of the patterns in the exact form of an input."""
    found = []

    def note(form: dict[str, Any]) -> Any:
        if form.get("$") == "Pattern":
            found.append(identity(decode(form)))
        return form

    json.loads(exact, object_hook=note)
    return sorted(found)
