"""Keeps a second writer away from a checkpoint or a results file."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from ._errors import CheckpointError

LONGEST_NAME = 200


@contextlib.contextmanager
def sole_writer(path: str | os.PathLike[str], kind: str) -> Iterator[None]:
    """Holds the lock of `path`, a `kind` of file. The system frees it if the process is killed."""
    import filelock  # Slow to import, and a sweep's workers have no use for it.

    # The file itself cannot carry the lock, since an atomic write replaces it.
    folder, name = os.path.split(os.path.realpath(path))
    if len(os.fsencode(name)) > LONGEST_NAME:
        name = hashlib.sha256(os.fsencode(name)).hexdigest()
    marker = Path(folder, f".{name}.lock")
    lock = filelock.FileLock(marker, blocking=False)
    try:
        os.stat(folder)  # filelock would create a folder that was misspelt.
        lock.acquire()
    except filelock.Timeout:
        fault = "is in use by another run: wait for that one to end, or give another path"
        raise CheckpointError(f"the {kind} {os.fspath(path)} {fault}") from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        yield
    finally:
        # Safe while it is held: filelock does not accept a lock on a file that has been removed.
        with contextlib.suppress(OSError):
            marker.unlink()
        lock.release()
