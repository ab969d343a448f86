"""Long work, cut into slices between which the viewer answers the page and may give up."""

from collections.abc import Iterator
from typing import NamedTuple


class Progress(NamedTuple):
    text: str
    share: float
    """How much is done, from 0 to 1."""


Job = Iterator[Progress]
"""Each `next` does one slice. A job is given up by dropping it."""
