"""The generations of a picture that must know where all of them lie before it draws the first."""

from __future__ import annotations

from collections.abc import Iterator

from .._native import Pattern, _Spare
from .._sampler import Sampler
from .frame import extent


class Moments:
    """Runs through the rising `counts` of generations, and then gives the frames that it reached.

    They are kept while the budget has room. Those that were dropped are worked out again.
    """

    def __init__(self, start: Pattern, counts: range, sampler: Sampler) -> None:
        self._start, self._step = start, counts.step
        self._kept, found = [], []
        for frame in sampler.frames(counts, None):
            self._kept.append(_Spare(frame))
            found.append((bool(frame), extent(frame)))
        self.extents = [box for is_alive, box in found if is_alive] or [found[0][1]]
        """The extent of each frame that has cells; of the first, if none has any."""

    def __iter__(self) -> Iterator[Pattern]:
        frame = self._start
        yield frame
        for spare in self._kept[1:]:
            kept = spare.get()
            frame = frame.advance(self._step, progress=False) if kept is None else kept
            yield frame
