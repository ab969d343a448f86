"""Writes to every page of as many megabytes as its argument says, and frees them."""

import contextlib
import mmap
import sys

with mmap.mmap(-1, int(sys.argv[1]) << 20, flags=mmap.MAP_PRIVATE) as memory:
    # Huge pages are far quicker to touch, but not every system has them.
    with contextlib.suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    memory[:: mmap.PAGESIZE] = bytes(len(memory) // mmap.PAGESIZE)
