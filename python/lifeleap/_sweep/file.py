"""A sweep's results file, open for resuming and for adding to."""

from __future__ import annotations

import collections
import contextlib
import errno
import functools
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from .._checkpoint import START_AGAIN
from .._errors import LifeleapError
from .._lock import Lock
from .._native import _write_atomically
from .description import Parts, differences, listed, stamp_of
from .lines import VERSION, Lines, Record, line_of
from .old_versions import original_inputs, patterns_in
from .reads import Read
from .values import Encoder, Identifier, InputEncoder, plain

# One large pattern may be a part of thousands of inputs, each with a line of its own.
LONGEST_EXACT_INPUT = 100_000
UNRECORDED = "has no record of the function that gave its results"


class Inputs:
    """A list of inputs, the key of each, the files that each names, and the user's classes."""

    def __init__(self, values: list[Any], identifier: Identifier | None = None) -> None:
        self.values = values
        self.keys: list[str] = []
        self.files: dict[int, set[str]] = {}
        identifier, repeats = identifier or Identifier(), collections.Counter[str]()
        for index, value in enumerate(values):
            try:
                digest = hashlib.sha256(json.dumps(identifier.identify(value)).encode())
            except TypeError as error:
                raise TypeError(f"inputs[{index}]: {error}") from None
            # An input that is repeated, as for random trials, has a result for each time.
            name = digest.hexdigest()[:24]
            self.keys.append(f"{name}/{repeats[name]}")
            repeats[name] += 1
            if identifier.files:
                self.files[index] = identifier.files
        self.classes = sorted(identifier.classes, key=lambda k: (k.__module__, k.__qualname__))

    def columns(self, index: int) -> Record:
        value = self.values[index]
        readable, exact = both_forms(value, InputEncoder())
        exact = exact if exact and len(exact) <= LONGEST_EXACT_INPUT else None
        forms = {"input": readable, "exact_input": exact}
        return {"version": VERSION, "index": index, "key": self.keys[index], **forms}


def both_forms(value: Any, encoder: Encoder) -> tuple[Any, str | None]:
    exact, readable = encoder.encode(value), plain(value)
    # As text, which pandas leaves alone, and only where plain JSON has lost something.
    return readable, None if exact == readable else json.dumps(exact)


class ResultsFile:
    """`finished` has the results that the file held for `inputs`, by their index among them."""

    def __init__(self, file: IO[bytes], lock: Lock, parts: Parts, earlier: Earlier) -> None:
        self._file, self._lock, self._inputs = file, lock, earlier.inputs
        self._unwritten_files: dict[str, str | None] = {}
        self._stamp = stamp_of(parts)
        # The parts are written once, on the first line that has their stamp.
        self._unwritten_parts = None if earlier.functions.get(self._stamp) else parts
        self.finished = earlier.results

    def note(self, reads: Iterable[Read]) -> None:
        """Keeps `reads` for the next line. A file that an input names is in its key already."""
        for index, path, state in reads:
            if os.path.abspath(path) not in self._inputs.files.get(index, ()):
                self._unwritten_files.setdefault(path, state)

    def append(self, index: int, result: Any) -> Exception | None:
        """Writes one result, or returns the reason why it cannot be kept."""
        try:
            readable, exact = both_forms(result, Encoder())
            record = self._inputs.columns(index) | {"result": readable, "exact": exact}
        except (TypeError, ValueError, RecursionError, LifeleapError) as error:
            return error
        record |= {"sweep": self._stamp, "function": self._unwritten_parts}
        self._lock.confirm()
        self._file.write(line_of(record | {"files": self._unwritten_files or None}))
        self._file.flush()
        self._unwritten_parts, self._unwritten_files = None, {}
        return None


class Earlier:
    """What a file holds from earlier sweeps. Reading it changes nothing."""

    def __init__(self, lines: Lines, inputs: Inputs) -> None:
        self._lines, self.inputs = lines, inputs
        self.functions: dict[str, Parts | None] = {}
        self.files: dict[str, list[str | None]] = collections.defaultdict(list)
        self.results: dict[int, Any] = {}
        # For the number of a line of an old version, the columns that it is to have.
        self._upgrades: dict[int, Record] = {}
        self._wanted: dict[int, tuple[int, Any, str | None]] = {}
        indexes = {key: index for index, key in enumerate(inputs.keys)}
        for number, record in lines:
            if record["version"] < VERSION and (upgrade := self._upgrade(number, record)):
                self._upgrades[number] = upgrade
                record |= upgrade
            stamp = record["sweep"]
            self.functions[stamp] = self.functions.get(stamp) or record.get("function")
            for path, state in (record.get("files") or {}).items():
                self.files[path].append(state)
            if record["version"] == VERSION and record["key"] in indexes:
                self._wanted[indexes[record["key"]]] = number, record["result"], record["exact"]

    def _upgrade(self, number: int, record: Record) -> Record | None:
        """The columns of the present version. A line whose input we lack stays as it is: None."""
        if record["version"] == 1:
            inputs, index = self._version_1_inputs[record["sweep"]], record["index"]
            if not 0 <= index < len(inputs.keys):
                raise self._lines.refusal(f"is damaged at line {number}: it has no input {index}")
            return inputs.columns(index)
        if (index := self._version_2_indexes.get(record["key"])) is None:
            return None
        columns = self.inputs.columns(index) | {"index": record["index"]}
        # Two patterns can share a key of version 2, but the line shows which one it had.
        old, new = record["exact_input"], columns["exact_input"]
        return None if old and new and patterns_in(old) != patterns_in(new) else columns

    @functools.cached_property
    def _version_2_indexes(self) -> dict[str, int]:
        keys = Inputs(self.inputs.values, Identifier(version=1)).keys
        return {key: index for index, key in enumerate(keys)}

    @functools.cached_property
    def _version_1_inputs(self) -> dict[str, Inputs]:
        shown: dict[str, dict[int, Any]] = collections.defaultdict(dict)
        for _, record in Lines(self._lines.name):
            if record["version"] == 1:
                shown[record["sweep"]][record["index"]] = record["input"]
        found = {each: original_inputs(each, shown[each], self.inputs.values) for each in shown}
        if None in found.values():
            raise self._lines.refusal(
                "has version 1, and comes from a sweep of other inputs",
                "It is left as it was: sweep those inputs once more, and it will take any",
            )
        return {stamp: Inputs(values or []) for stamp, values in found.items()}

    def changes(self, parts: Parts, files: dict[str, str | None]) -> list[str]:
        """What differs between this function and these files, and those that gave the results."""
        stamp, changes = stamp_of(parts), list[str]()
        for old_stamp, old in self.functions.items():
            if old_stamp != stamp:
                changes += differences(old, parts) if old else [UNRECORDED]
        for path, states in self.files.items():
            if any(state != files[path] for state in states):
                changes.append(f"the {'folder' if path.endswith(os.sep) else 'file'} {path}")
        return list(dict.fromkeys(changes))

    def decode_results(self) -> None:
        self.results = {index: self._lines.value(*forms) for index, forms in self._wanted.items()}

    def rewrite_for(self, parts: Parts, files: dict[str, str | None]) -> None:
        """Makes every line a result of this function and these files."""
        stamp, rewritten = stamp_of(parts), bytearray()
        for number, record in self._lines:
            record |= self._upgrades.get(number, {})
            record["files"] = {path: files[path] for path in record.get("files") or ()} or None
            record |= {"sweep": stamp, "function": None if rewritten else parts}
            rewritten += line_of(record)
        _write_atomically(self._lines.name, bytes(rewritten))
        self.functions = {stamp: parts}


@contextlib.contextmanager
def open_results(
    path: str,
    inputs: Inputs,
    parts: Parts,
    states_of: Callable[[list[str]], list[str | None]],
    keep_results: bool,
) -> Iterator[ResultsFile]:
    """Locks the file, and opens it if its results are those of the function that has `parts`."""
    with Lock(path, "results file") as lock:
        open(path, "ab").close()
        lines = Lines(path)
        earlier = Earlier(lines, inputs)
        files = dict(zip(earlier.files, states_of(list(earlier.files)), strict=True))
        changes = earlier.changes(parts, files)
        if changes and not keep_results:
            fault = f"is out of date: {listed(changes)} changed since it was written"
            advice = f"{START_AGAIN}. If its results still hold, pass keep_results=True once"
            raise lines.refusal(UNRECORDED if UNRECORDED in changes else fault, advice)
        earlier.decode_results()
        if changes:
            earlier.rewrite_for(parts, files)
        with open(path, "ab") as file:
            if not changes:
                file.truncate(lines.size)
                file.write(b"" if lines.is_ended else b"\n")
            try:
                yield ResultsFile(file, lock, parts, earlier)
            finally:
                sync(file)


def sync(file: IO[bytes]) -> None:
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP):
            raise
