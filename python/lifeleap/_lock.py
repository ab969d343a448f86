"""Keeps a second writer away from a checkpoint or a results file.

The lock is a lease: a hidden file that names its holder, who renews it while it lives. `flock`
would not do, since the file systems of clusters often lack it, or keep it within each host.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
from pathlib import Path

from ._errors import CheckpointError

LONGEST_NAME = 200
# A holder on another host counts as dead after this long without a renewal. Every process that
# shares a file must use the same number.
LEASE_SECONDS = 30.0
RENEWALS_PER_LEASE = 15


class Lock:
    """The lock of `path`, a `kind` of file. It is held inside a `with` block."""

    def __init__(self, path: str | os.PathLike[str], kind: str) -> None:
        import filelock  # Slow to import, and a sweep's workers have no use for it.

        self._name, self._kind = os.fspath(path), kind
        # The file itself cannot carry the lock, since an atomic write replaces it.
        folder, name = os.path.split(os.path.realpath(path))
        if len(os.fsencode(name)) > LONGEST_NAME:
            name = hashlib.sha256(os.fsencode(name)).hexdigest()
        self._marker = Path(folder, f".{name}.lease")
        self._lease = filelock.SoftFileLease(
            self._marker,
            lease_duration=LEASE_SECONDS,
            heartbeat_interval=LEASE_SECONDS / RENEWALS_PER_LEASE,
            thread_local=False,
        )

    def __enter__(self) -> Lock:
        import filelock

        renewals: set[int] = set()

        def holder_is_alive() -> bool:
            # Opening the marker, unlike `stat`, makes NFS ask the server.
            with contextlib.suppress(OSError), self._marker.open("rb") as marker:
                renewals.add(os.fstat(marker.fileno()).st_mtime_ns)
            return len(renewals) > 1 or self._lease.is_lock_held_by_us

        try:
            os.stat(self._marker.parent)  # filelock would create a folder that was misspelt.
            self._lease.acquire(timeout=2 * LEASE_SECONDS, cancel_check=holder_is_alive)
        except filelock.Timeout:
            fault = "is in use by another run: wait for that one to end, or give another path"
            raise CheckpointError(f"the {self._kind} {self._name} {fault}") from None
        except OSError as error:
            raise OSError(error.errno, error.strerror, self._name) from None
        return self

    def __exit__(self, *exception: object) -> None:
        # A marker that cannot be removed will lapse, which is no reason to lose a result.
        with contextlib.suppress(OSError):
            self._lease.release()

    def confirm(self) -> None:
        """Call before a write. A process that was suspended may have lost the lock to another."""
        if self._lease.compromise is not None:
            self.__exit__()
            self.__enter__()
