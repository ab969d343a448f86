"""The lines of a results file. Each is a JSON object with the same keys, so pandas reads them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._checkpoint import START_AGAIN
from .._errors import CheckpointError
from .values import decode

VERSION = 3
OPENING = b'{"version": '

COMMON_KEYS = {"sweep": str, "index": int, "input": object, "result": object, "exact": str | None}
KEYS: dict[int, dict[str, Any]] = {1: COMMON_KEYS}
KEYS[2] = KEYS[1] | {"exact_input": str | None, "key": str, "function": dict | None}
KEYS[3] = KEYS[2] | {"files": dict | None}

Record = dict[str, Any]


def line_of(record: Record) -> bytes:
    keys = "version", *KEYS[record["version"]]
    return json.dumps({key: record.get(key) for key in keys}).encode() + b"\n"


class Lines:
    """Iterates over the number and the record of each line. After that, `size` is the number of
    bytes without a last line that a kill cut short, and `is_ended` is whether they end a line."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name = os.fspath(path)
        self.size, self.is_ended = 0, True

    def refusal(self, fault: str, advice: str = START_AGAIN) -> CheckpointError:
        return CheckpointError(f"the results file {self.name} {fault}. {advice}")

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        self.size, self.is_ended = 0, True
        with Path(self.name).open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    if (record := self._parse(number, line)) is None:
                        return
                    yield number, record
                self.size, self.is_ended = self.size + len(line), line.endswith(b"\n")

    def _parse(self, number: int, line: bytes) -> Record | None:
        try:
            record: Record = json.loads(line)
            if record["version"] not in KEYS and "sweep" in record:
                fault = (
                    f"has version {record['version']!r}, and this lifeleap reads up to {VERSION}"
                )
            elif all(
                isinstance(record[key], kind) for key, kind in KEYS[record["version"]].items()
            ):
                return record
            else:
                raise TypeError
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            is_ours = OPENING.startswith(line) or line.startswith(OPENING)
            if is_ours and isinstance(error, ValueError) and not line.endswith(b"\n"):
                return None
            fault = f"is damaged at line {number}, or is some other file"
        raise self.refusal(fault)

    def value(self, number: int, readable: Any, exact: str | None, *, lenient: bool = False) -> Any:
        """A result or an input, from its two forms on line `number`."""
        try:
            return readable if exact is None else decode(json.loads(exact), lenient=lenient)
        except MemoryError:
            raise
        except Exception as error:
            fault = f"cannot be read at line {number} ({type(error).__name__}: {error})"
            raise self.refusal(fault) from None
