"""The process-wide settings of the engine, and its statistics."""

import os
import re
import time
from typing import NamedTuple, SupportsIndex

from . import _native
from ._arguments import check_type, count_of, positive
from ._attach import attach

_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_SIZE = re.compile(r"\s*(\d+(?:\.\d*)?|\.\d+)\s*(?:([kmgt])i?)?b?\s*", re.IGNORECASE)
_MAX_THREADS = 1024

# A sweep asks whether a module's file was edited after this.
IMPORTED_AT = time.time()


class Stretch(NamedTuple):
    """A part of a run that one method made, and the counts of its work."""

    method: str
    """A `method` of `advance`, or "dense" for a grid that was stepped whole."""
    generations: int
    """How far it took the run: 0 while it was behind another method."""
    lookups: int
    """Lookups in hash tables."""
    new_nodes: int
    """Those that added an entry."""
    kernel_calls: int
    """Squares of 32 x 32 cells stepped by up to 8 generations."""
    tile_steps: int
    """Tiles of 48 x 48 cells stepped by up to 8 generations."""
    tiles_made: int
    """Tiles made from a tree."""
    events: int
    """Events among ships and their reactions, and the work of wires and cells in proportion."""


class Stats(NamedTuple):
    """A snapshot of the engine."""

    nodes: int
    """Nodes under all rules, live or cached."""
    bytes: int
    """Bytes charged to the budget."""
    budget: int
    """The memory budget, in bytes."""
    hit_rate: float
    """The share of Hashlife's requests that the cache answered."""
    collections: int
    """How many times the collector has run."""
    simd: str
    """The vector instructions in use: "avx512", "avx512vl", "avx2", "neon" or "portable"."""
    threads: int
    """The most threads that one call uses."""
    route: tuple[Stretch, ...] = ()
    """The methods that this thread's latest `advance` or `populations` used, in order."""


Stats.__module__ = "lifeleap"

attach(_native.Pattern, "_advance", "advance", "populations")
attach(_native.Pattern, "_run", "run", "frames")
attach(_native.Pattern, "_events", "advance_until", "divergence")


def _bytes(memory: str | SupportsIndex) -> int:
    if not isinstance(memory, str):
        check_type(memory, SupportsIndex, 'memory must be a size such as "4GB" or an int of bytes')
        size = count_of("memory", memory)
    elif match := _SIZE.fullmatch(memory):
        size = int(min(float(match[1]) * _UNITS[(match[2] or "").lower()], 2**62))
    else:
        raise ValueError(f'memory must be a size such as "512MB" or "4GB", not {memory!r}')
    return min(size, 2**62)


def configure(
    *, memory: str | SupportsIndex | None = None, threads: SupportsIndex | None = None
) -> None:
    """Set the process's memory budget and the most threads that one call uses.

    `memory` is a size such as "4GB" (2**32 bytes) or a number of bytes. A setting that is left
    out stays as it is.
    """
    if threads is not None:
        threads = positive("threads", threads, _MAX_THREADS)
    if memory is not None:
        _native._set_budget(_bytes(memory))
    if threads is not None:
        _native._set_threads(threads)


def stats() -> Stats:
    """Report nodes, bytes, hit rate, collections, and the route of the latest run."""
    return Stats(*_native._stats(), tuple(Stretch(*fields) for fields, _ in _native._route()[1]))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_native._before_fork,
        after_in_parent=_native._after_fork,
        after_in_child=_native._after_fork,
    )
