"""The files that results depend on. An audit hook sees each one that Python or lifeleap opens."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import Any, NamedTuple

PATTERN_SUFFIXES = (".rle", ".mc", ".cells", ".lif", ".life", ".mcl", ".rule")
# Every worker hashes what it reads, so a larger file is known by its size and date.
LARGEST_HASHED = 1 << 28
EVENTS = {"open", "sqlite3.connect", "os.listdir", "os.scandir", "os.rename", "tempfile.mkdtemp"}


class Read(NamedTuple):
    """The place of an input, a path that its call read, and the `state_of` that path."""

    position: int
    path: str
    state: str | None


def names_a_pattern(name: str | PurePath) -> bool:
    return str(name).lower().removesuffix(".gz").endswith(PATTERN_SUFFIXES)


@functools.lru_cache(1 << 14)
def is_installed_file(file: str) -> bool:
    path = Path(file)
    in_site = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    homes = Path(os.__file__).parent, Path(sys.base_prefix, "DLLs"), Path(__file__).parent.parent
    return in_site or any(map(path.is_relative_to, homes))


def contents_hash(name: str | PurePath) -> str | None:
    """None unless `name` is that of an ordinary file that can be read."""
    digest = hashlib.sha256()
    try:
        if not os.path.isfile(path := os.path.expanduser(name)):
            return None
        with open(path, "rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    except (OSError, ValueError):
        return None
    return digest.hexdigest()[:24]


def state_of(path: str) -> str | None:
    """A hash of a file, or of the names in a folder if `path` ends in a slash. None if absent."""
    with contextlib.suppress(OSError, ValueError):
        if path.endswith(os.sep):
            names = sorted(n for n in os.listdir(path) if not n.startswith((".", "__pycache__")))
            return hashlib.sha256(ascii(names).encode()).hexdigest()[:24]
        if (status := os.stat(path)).st_size > LARGEST_HASHED:
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
    return contents_hash(path)


class Recorder:
    """Notes what the calls of one sweep read in this process.

    A call may use what another has cached, so reads are reported with the next result of any.
    """

    def __init__(self) -> None:
        self._unreported: set[Read] = set()
        # The files and the temporary folders that the calls made, which are no input to them.
        self._own: set[str] = set()
        self._state_of = functools.cache(lambda path, _version: state_of(path))
        install_hook()

    @contextlib.contextmanager
    def recording(self, position: int) -> Iterator[None]:
        calls[thread := threading.get_ident()] = self, position
        try:
            yield
        except BaseException:
            # Supplying the file that an input failed for is no change to the other results.
            self._forget_absent(lambda read: read.position == position)
            raise
        finally:
            calls.pop(thread, None)

    def report(self) -> list[Read]:
        reads = list(self._unreported)
        self._unreported.difference_update(reads)  # Another thread may have added more.
        return reads

    def read(self, position: int, path: str) -> None:
        whole = Path(os.path.abspath(path))
        is_own = self._own and not self._own.isdisjoint(map(str, (whole, *whole.parents)))
        if is_own or is_installed_file(str(whole)) or whole.parts[1:2] in (("proc",), ("sys",)):
            return
        try:
            version = (status := whole.stat()).st_ino, status.st_size, status.st_mtime_ns
        except (OSError, ValueError):
            version = None
        self._unreported.add(Read(position, path, self._state_of(path, version)))

    def _forget_absent(self, is_meant: Callable[[Read], bool]) -> None:
        for read in list(self._unreported):
            if read.state is None and is_meant(read):
                self._unreported.discard(read)

    def _made(self, path: str) -> None:
        self._own.add(whole := os.path.abspath(path))
        self._forget_absent(lambda read: os.path.abspath(read.path) == whole)

    def note(self, position: int, event: str, arguments: tuple[Any, ...], opener: str) -> None:
        """Takes in an audit event, which was raised by the module called `opener`."""
        path = os.fsdecode("." if arguments[0] is None else arguments[0])
        mode, flags = arguments[1:3] if event == "open" else ("r", 0)
        is_new = flags & os.O_CREAT and not os.path.exists(path)
        if event == "os.rename":
            if os.path.abspath(path) in self._own:
                self._made(os.fsdecode(arguments[1]))
        elif event == "tempfile.mkdtemp":
            self._made(path)
        elif "w" in (mode or "") or flags & os.O_TRUNC or is_new:
            if not os.path.isdir(path):  # `tempfile` opens its files by the name of their folder.
                self._made(path)
        elif event in ("os.listdir", "os.scandir"):
            if "importlib" not in opener:  # It lists every folder in which a module might be.
                self.read(position, os.path.join(path, ""))
        elif "importlib" in opener and "__pycache__" in path:
            with contextlib.suppress(ValueError):
                self.read(position, importlib.util.source_from_cache(path))
        elif not flags & os.O_WRONLY and opener != "tokenize":  # It fetches a warning's line.
            self.read(position, path)


# The recorder and the input's place, for each thread that is in a call.
calls: dict[int, tuple[Recorder, int]] = {}
in_hook: set[int] = set()


def hook(event: str, arguments: tuple[Any, ...]) -> None:
    if not calls or event not in EVENTS or (thread := threading.get_ident()) in in_hook:
        return
    if not isinstance(arguments[0], str | bytes | os.PathLike | None):
        return
    in_hook.add(thread)
    try:
        # A thread that is in no call may have been started by any of them.
        others = [] if thread == threading.main_thread().ident else list(calls.values())
        caller = sys._getframe().f_back
        opener = str(caller and caller.f_globals.get("__name__"))
        for recorder, position in [calls[thread]] if thread in calls else others:
            recorder.note(position, event, arguments, opener)
    finally:
        in_hook.remove(thread)


@functools.cache
def install_hook() -> None:
    sys.addaudithook(hook)
