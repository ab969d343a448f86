"""One run that is looked at again and again, under one timeout and one report of progress."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from ._box import BoxLike
from ._long_run import Control, Method, move
from ._native import Pattern, _Run
from ._progress import Progress

Result = TypeVar("Result")


class Sampler:
    """The run behind a `call` that goes as far as `last` generations, as a context manager."""

    def __init__(
        self,
        start: Pattern,
        last: int,
        call: str,
        progress: Progress,
        timeout: float | None,
        method: Method = "auto",
        *,
        goes_back: bool = False,
    ) -> None:
        self.control = Control(timeout, progress, last)
        self._run = _Run(start, method, keeps_states=goes_back)
        self._run.expect(last)
        self._call, self._is_cut_short = call, False

    def __enter__(self) -> Sampler:
        return self

    def __exit__(self, *exception: object) -> None:
        self._run.close()
        self.control.__exit__()

    def frames(self, counts: Iterable[int], box: BoxLike | None) -> Iterator[Pattern]:
        """The cells in `box` after each of `counts` generations, until the time is up."""
        run, control = self._run, self.control
        for count in counts:
            control.extend_to(count)
            # A short move arrives even after its deadline. The start needs no move.
            is_late = control.is_out_of_time and count != run.done
            if is_late or not move(run, count, control):
                self._is_cut_short = True
                return
            yield run.look(box)

    def hand_over(self, result: Result) -> Result:
        """What was made of the frames, unless they were cut short: then it goes in a `Timeout`."""
        if self._is_cut_short:
            raise self.control.timeout(self._call, self._run.done, self._run.pattern, result)
        return result
