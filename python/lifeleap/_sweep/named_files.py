"""The contents of files that an input or a function names, since results may depend on them."""

from __future__ import annotations

import hashlib
import os
from pathlib import PurePath

# A function may well write to a file of another kind, such as a log, which is no change to it.
PATTERN_SUFFIXES = (".rle", ".mc", ".cells", ".lif", ".life", ".mcl", ".rule")


def names_a_pattern(name: str | PurePath) -> bool:
    return str(name).lower().removesuffix(".gz").endswith(PATTERN_SUFFIXES)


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
