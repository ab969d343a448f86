"""A census's checkpoint: its result so far, as JSON."""

from __future__ import annotations

import os
import time
import warnings

from .._errors import CheckpointError
from .._lock import Lock
from .._native import _write_atomically
from .result import CensusResult, Settings


class CensusCheckpoint:
    """Inside a `with` block, no other census can write it."""

    def __init__(self, path: str | os.PathLike[str], interval: float) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"checkpoint is a path, not {type(path).__name__}")
        self._name = os.path.expanduser(path)
        # Resolved once, so that a change of folder does no harm.
        self._path = os.path.realpath(self._name)
        self._lock = Lock(self._name, "checkpoint")
        self._interval, self._due = interval, time.monotonic() + interval
        self._stored_soups = 0

    def __enter__(self) -> CensusCheckpoint:
        self._lock.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._lock.__exit__()

    def resume(self, settings: Settings, seed: str | None, numbers: range) -> CensusResult:
        """What the file holds of this census. Fails now if it could not be written later."""
        try:
            result = CensusResult.load(self._name)
        except FileNotFoundError:
            result = CensusResult(settings)
        fault = result._settings.difference(settings)
        for stored_seed, spans in result._done.items():
            if stored_seed != (seed := stored_seed if seed is None else seed):
                fault = f"seed ({stored_seed!r} and {seed!r})"
            elif spans[0][0] < numbers.start or spans[-1][1] > numbers.stop:
                fault = fault or f"soups ({range(spans[0][0], spans[-1][1])} and {numbers})"
        if fault:
            raise CheckpointError(
                f"the checkpoint {self._name} and this census differ in their {fault}. It is left "
                "as it was: give another path, or delete it to start again"
            )
        if not result.soups or result.soups < len(numbers):
            _write_atomically(self._path, result._to_json().encode())
        self._stored_soups = result.soups
        return result

    def store_if_due(self, result: CensusResult) -> None:
        if time.monotonic() >= self._due:
            self.store(result)
            self._due = time.monotonic() + self._interval

    def store(self, result: CensusResult) -> None:
        """A failure only warns, since ending the census would lose more."""
        if result.soups == self._stored_soups:
            return
        try:
            self._lock.confirm()
            _write_atomically(self._path, result._to_json().encode())
            self._stored_soups = result.soups
        except (OSError, CheckpointError) as error:
            message = f"the checkpoint {self._name} was not written: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
