"""Checkpoints: macrocell files whose second line says which start they belong to.

[M2] (lifeleap ...)
#C lifeleap checkpoint 2 start=<SHA-256 of the start> sum=<SHA-256 of that and all other lines>
"""

from __future__ import annotations

import contextlib
import errno
import gzip
import hashlib
import os
import re
import time
import warnings
import zlib
from pathlib import Path

from ._arguments import check_type
from ._digits import legible
from ._errors import CheckpointError, LifeleapError, ParseError, Timeout
from ._lock import Lock
from ._native import Pattern, Rule, _write_atomically

VERSION = 2
DRAFT_NAME_LENGTH = 50
OTHER_START = "belongs to another start: the cells, rule or generation differ"
START_AGAIN = "It is left as it was: give another path, or delete it to start again"
MARK = re.compile(rb"#C lifeleap checkpoint (\d{1,9}) (.*)\n")
FIELDS = re.compile(rb"start=([0-9a-f]{64}) sum=([0-9a-f]{64})")


def stored_spelling(rule: Rule) -> str:
    """The rule as stored hashes know it: hexagonal letters count as the MAP that files hold."""
    if rule.source is None and re.search(r"\d-?[omp]\S*H", rule.name):
        return Pattern(rule=rule).to_rle().partition("rule = ")[2].split()[0]
    return str(rule)


def identity(pattern: Pattern, version: int = VERSION) -> str:
    """A hash of the cells in place, the rule, the background and the generation.

    Version 1 cannot tell a cell from one that is 2^61 - 2 further on.
    """
    cells = pattern._fingerprint() if version == 1 else pattern._identity().hex()
    rule = f"{stored_spelling(pattern.rule)} {pattern.rule._table_digest() or ''}"
    facts = (cells, rule, pattern.background, hex(pattern.generation))
    return hashlib.sha256(" ".join(map(str, facts)).encode()).hexdigest()


def may_lead_to(start: Pattern, later: Pattern) -> bool:
    """False if `later` is shown not to come from `start`, which a hash of version 1 leaves open."""
    box = start.bounding_box
    # A start this wide may hold a part that has been moved by 2^61 - 2, so it gets the whole run.
    is_vast = box is not None and max(box.width, box.height) >= 2**60
    try:
        generations = later.generation - start.generation
        return start.advance(generations, progress=False, timeout=None if is_vast else 1) == later
    except Timeout:
        end = later.bounding_box
    if box is None or end is None or start.rule.grid:
        return True
    reach = generations * start.rule.range  # Nothing travels faster.
    across = box.x - reach <= end.x and end.x + end.width <= box.x + box.width + reach
    return across and box.y - reach <= end.y and end.y + end.height <= box.y + box.height + reach


def checksum(start: str, first_line: bytes, rest: bytes) -> str:
    digest = hashlib.sha256(start.encode() + first_line)
    digest.update(rest)
    return digest.hexdigest()


class CheckpointBehind(RuntimeWarning):
    """A run has ended, and its last state, `pattern`, could not be stored."""

    def __init__(self, name: str, pattern: Pattern) -> None:
        super().__init__(name, pattern)
        self.pattern = pattern

    def __str__(self) -> str:
        generation = legible(self.pattern.generation)
        return f"the checkpoint {self.args[0]} lacks generation {generation}, where the run ended"


class Checkpoint:
    """The checkpoint file of one start. Inside a `with` block, no other run can write it."""

    def __init__(self, path: str | os.PathLike[str], start: Pattern) -> None:
        check_type(path, str | os.PathLike, "checkpoint is a path")
        self._name = os.path.expanduser(path)
        # Resolved once, so that a link stays a link and a change of folder does no harm.
        self._path = Path(os.path.realpath(self._name))
        self._start = start
        self._identity = identity(start)
        self._stored_generation: int | None = None
        self._unstored: Pattern | None = None
        self._lock = Lock(self._name, "checkpoint")
        self._unwritable: OSError | None = None

    def __enter__(self) -> Checkpoint:
        try:
            self._lock.__enter__()
        except OSError as error:
            self._unwritable = error  # No matter if the file is already at the target.
        return self

    def __exit__(self, *exception: object) -> None:
        self._lock.__exit__()
        if self._unstored is not None:
            warnings.warn(CheckpointBehind(self._name, self._unstored), stacklevel=2)

    def resume(self, target: int) -> Pattern | None:
        """The stored pattern, if there is a file. Fails now if none could be written later."""
        stored = self._read()
        if stored is not None and stored.generation > target:
            raise self._refusal(
                f"is at generation {legible(stored.generation)}, past the target of "
                f"{legible(target)}"
            )
        if stored is None or stored.generation < target:
            self._prepare_to_write()
        return stored

    def store(self, pattern: Pattern) -> None:
        """Writes `pattern`. A failure only warns, since ending the run would lose more."""
        if pattern.generation == self._stored_generation:
            return
        try:
            self._lock.confirm()
            self.write(pattern)
            self._unstored = None
        except (OSError, LifeleapError) as error:
            self._unstored = pattern
            message = f"the checkpoint {self._name} was not written: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    def _refusal(self, fault: str) -> CheckpointError:
        return CheckpointError(f"the checkpoint {self._name} {fault}. {START_AGAIN}")

    def _read_text(self) -> tuple[int, bytes] | None:
        """The version and the macrocell, once the file is proved whole and has the start's hash."""
        try:
            with self._path.open("rb") as file:
                is_gzip = file.peek(2).startswith(b"\x1f\x8b")
                lines = gzip.GzipFile(fileobj=file) if is_gzip else file
                first_line, mark = lines.readline(200), MARK.fullmatch(lines.readline(1000))
                rest = lines.read() if mark else b""
        except FileNotFoundError:
            return None
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self._refusal(f"is damaged ({error})") from None
        if not mark:
            raise self._refusal("is damaged, or is some other file: it lacks lifeleap's mark")
        if not 1 <= (version := int(mark[1])) <= VERSION:
            raise self._refusal(f"has version {version}, and this lifeleap reads up to {VERSION}")
        fields = FIELDS.fullmatch(mark[2])
        if not fields or fields[2].decode() != checksum(fields[1].decode(), first_line, rest):
            raise self._refusal("is damaged: its checksum does not match")
        if fields[1].decode() != (identity(self._start, 1) if version == 1 else self._identity):
            raise self._refusal(OTHER_START)
        return version, first_line + rest

    def _read(self) -> Pattern | None:
        if (found := self._read_text()) is None:
            return None
        (version, text), start = found, self._start
        try:
            stored = Pattern(text.decode(), rule=start.rule)
        except (ParseError, UnicodeDecodeError) as error:
            raise self._refusal(f"is damaged ({error})") from None
        if version == 1 and not may_lead_to(start, stored):
            raise self._refusal(OTHER_START)
        self._stored_generation = stored.generation
        return stored.with_metadata(name=start.name, author=start.author, comments=start.comments)

    def _prepare_to_write(self) -> None:
        if self._unwritable:
            raise self._unwritable
        if self._path.exists() and not os.access(self._path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), self._name)
        # Clears the drafts of runs that were killed while they wrote. A draft bears only the start
        # of a long name, so then a recent one may be another checkpoint's.
        name = self._path.name
        draft = re.compile(rf"\.{re.escape(name[:DRAFT_NAME_LENGTH])}\.\w+\.partial")
        for path in self._path.parent.glob(".*.partial"):
            with contextlib.suppress(OSError):
                is_old = time.time() - path.stat().st_mtime > 3600
                if draft.fullmatch(path.name) and (len(name) < DRAFT_NAME_LENGTH or is_old):
                    path.unlink()

    def write(self, pattern: Pattern) -> None:
        """Writes `pattern`, or raises an error."""
        with warnings.catch_warnings():
            # That Golly would take another background is no news to repeat every minute.
            warnings.filterwarnings("ignore", category=UserWarning, module=re.escape(__name__))
            first_line, rest = pattern.to_macrocell().encode().split(b"\n", 1)
        first_line += b"\n"
        fields = f"start={self._identity} sum={checksum(self._identity, first_line, rest)}"
        mark = f"#C lifeleap checkpoint {VERSION} {fields}\n".encode()
        data = b"".join([first_line, mark, rest])
        if self._name.lower().endswith(".gz"):
            data = gzip.compress(data, compresslevel=1)
        self._read_text()  # Something else may have been saved under this name in the meantime.
        _write_atomically(self._path, data)
        self._stored_generation = pattern.generation
