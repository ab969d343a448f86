"""A sweep's results file, open for resuming and for adding to."""

from __future__ import annotations

import collections
import contextlib
import errno
import hashlib
import json
import os
import warnings
from collections.abc import Iterator
from typing import IO, Any

from .._errors import LifeleapError
from .._lock import Lock
from .._native import _write_atomically
from .description import Parts, differences, stamp_of
from .lines import START_AGAIN, Lines, Record, line_of
from .values import Encoder, Identifier, InputEncoder, plain
from .version_1 import original_inputs

# One large pattern may be a part of thousands of inputs, each with a line of its own.
LONGEST_EXACT_INPUT = 100_000


class Inputs:
    """A list of inputs, the key of each, and the user's classes among them."""

    def __init__(self, values: list[Any]) -> None:
        self.values = values
        self.keys: list[str] = []
        identifier, repeats = Identifier(), collections.Counter[str]()
        for index, value in enumerate(values):
            try:
                digest = hashlib.sha256(json.dumps(identifier.identify(value)).encode())
            except TypeError as error:
                raise TypeError(f"inputs[{index}]: {error}") from None
            # An input that is repeated, as for random trials, has a result for each time.
            name = digest.hexdigest()[:24]
            self.keys.append(f"{name}/{repeats[name]}")
            repeats[name] += 1
        self.classes = sorted(identifier.classes, key=lambda k: (k.__module__, k.__qualname__))

    def columns(self, index: int) -> Record:
        value = self.values[index]
        readable, exact = both_forms(value, InputEncoder())
        exact = exact if exact and len(exact) <= LONGEST_EXACT_INPUT else None
        return {"index": index, "input": readable, "exact_input": exact, "key": self.keys[index]}


def both_forms(value: Any, encoder: Encoder) -> tuple[Any, str | None]:
    exact, readable = encoder.encode(value), plain(value)
    # As text, which pandas leaves alone, and only where plain JSON has lost something.
    return readable, None if exact == readable else json.dumps(exact)


class ResultsFile:
    """`finished` has the results that the file held for `inputs`, by their index among them."""

    def __init__(self, file: IO[bytes], inputs: Inputs, parts: Parts, earlier: Earlier) -> None:
        self._file, self._inputs = file, inputs
        self._stamp = stamp_of(parts)
        # The parts are written once, on the first line that has their stamp.
        self._unwritten_parts = None if earlier.functions.get(self._stamp) else parts
        self.finished = earlier.results

    def append(self, index: int, result: Any) -> Exception | None:
        """Writes one result, or returns the reason why it cannot be kept."""
        try:
            readable, exact = both_forms(result, Encoder())
            record = self._inputs.columns(index) | {"result": readable, "exact": exact}
        except (TypeError, ValueError, RecursionError, LifeleapError) as error:
            return error
        record |= {"sweep": self._stamp, "function": self._unwritten_parts}
        self._file.write(line_of(record) + b"\n")
        self._file.flush()
        self._unwritten_parts = None
        return None


class Earlier:
    """What a file holds from earlier sweeps. Reading it changes nothing."""

    def __init__(self, lines: Lines, inputs: Inputs) -> None:
        self._lines, self._inputs = lines, inputs
        self.functions: dict[str, Parts | None] = {}
        self.results: dict[int, Any] = {}
        self._originals: dict[str, Inputs] = {}  # The inputs of each stamp of version 1.
        shown: dict[str, dict[int, Any]] = collections.defaultdict(dict)
        self._wanted: dict[int, tuple[int, Any, str | None]] = {}
        self._indexes = {key: index for index, key in enumerate(inputs.keys)}
        for number, record in lines:
            stamp = record["sweep"]
            if record["version"] == 1:
                shown[stamp][record["index"]] = record["input"]
            else:
                self.functions[stamp] = self.functions.get(stamp) or record["function"]
                self._take(record["key"], number, record)
        if shown:
            self._read_version_1(shown)

    @property
    def has_version_1(self) -> bool:
        return bool(self._originals)

    def _take(self, key: str, number: int, record: Record) -> None:
        if key in self._indexes:
            self._wanted[self._indexes[key]] = number, record["result"], record["exact"]

    def _read_version_1(self, shown: dict[str, dict[int, Any]]) -> None:
        for stamp, plain_inputs in shown.items():
            if (values := original_inputs(stamp, plain_inputs, self._inputs.values)) is None:
                raise self._lines.refusal(
                    "has version 1, and comes from a sweep of other inputs",
                    "It is left as it was: sweep those inputs once more, and it will take any",
                )
            self._originals[stamp] = Inputs(values)
        for number, record in self._lines:
            if record["version"] == 1:
                keys, index = self._originals[record["sweep"]].keys, record["index"]
                if not 0 <= index < len(keys):
                    raise self._lines.refusal(
                        f"is damaged at line {number}: it has no input {index}"
                    )
                self._take(keys[index], number, record)

    def changes(self, parts: Parts) -> list[str]:
        """What differs between this function and those that gave the results."""
        stamp, changes = stamp_of(parts), list[str]()
        for old_stamp, old in self.functions.items():
            if old_stamp != stamp:
                changes += differences(old, parts) if old else ["the function, or what it reads,"]
        return list(dict.fromkeys(changes))

    def decode_results(self) -> None:
        self.results = {index: self._lines.value(*forms) for index, forms in self._wanted.items()}

    def rewrite_for(self, parts: Parts) -> None:
        """Makes every line one of the present version, and a result of this function."""
        stamp, rewritten = stamp_of(parts), bytearray()
        for _, record in self._lines:
            if record["version"] == 1:
                record |= self._originals[record["sweep"]].columns(record["index"])
            record |= {"sweep": stamp, "function": None if rewritten else parts}
            rewritten += line_of(record) + b"\n"
        _write_atomically(self._lines.name, bytes(rewritten))
        self.functions = {stamp: parts}


@contextlib.contextmanager
def open_results(
    path: str | os.PathLike[str], inputs: Inputs, parts: Parts, keep_results: bool
) -> Iterator[ResultsFile]:
    """Locks the file, and opens it if its results are those of the function that has `parts`."""
    with Lock(path, "results file"):
        open(path, "ab").close()
        lines = Lines(path)
        earlier = Earlier(lines, inputs)
        changes = earlier.changes(parts)
        if changes and not keep_results:
            listed = ", ".join(changes[:5]) + (" and more" if changes[5:] else "")
            advice = f"{START_AGAIN}. If its results still hold, pass keep_results=True once"
            raise lines.refusal(f"is out of date: {listed} changed since it was written", advice)
        earlier.decode_results()
        if earlier.has_version_1 and not keep_results:
            fault = "has version 1, which did not record its function"
            message = f"the results file {lines.name} {fault}: its results now count as this one's"
            warnings.warn(message, stacklevel=5)
        is_rewritten = changes or earlier.has_version_1
        if is_rewritten:
            earlier.rewrite_for(parts)
        with open(path, "ab") as file:
            if not is_rewritten:
                file.truncate(lines.size)
                file.write(b"" if lines.is_ended else b"\n")
            try:
                yield ResultsFile(file, inputs, parts, earlier)
            finally:
                sync(file)


def sync(file: IO[bytes]) -> None:
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP):
            raise
