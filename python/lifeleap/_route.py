"""A run's route, as records of the `lifeleap` logger."""

import sys

from ._digits import legible
from ._engine import Stretch
from ._native import _route


def is_logged() -> bool:
    # Importing logging is slow, and until somebody has done so nobody can be listening.
    logging = sys.modules.get("logging")
    return logging is not None and logging.getLogger("lifeleap").isEnabledFor(logging.DEBUG)


class RouteLog:
    """Logs each stretch of this thread's latest run once, when it has ended."""

    def __init__(self) -> None:
        self._logged = 0

    def update(self, is_over: bool) -> None:
        if not is_logged():
            return
        log = sys.modules["logging"].getLogger("lifeleap").debug
        dropped, stretches, absentees = _route()
        ended = stretches if is_over else stretches[:-1]
        if ended and not self._logged:
            for method, reason in absentees:
                log("%s take no part: %s", method, reason)
        for fields, reason in ended[max(0, self._logged - dropped) :]:
            log("%s", describe(Stretch(*fields), reason))
        self._logged = dropped + len(ended)


def describe(stretch: Stretch, reason: str) -> str:
    counts = zip(stretch._fields[2:], stretch[2:], strict=True)
    work = "".join(f", {count:,} {name.replace('_', ' ')}" for name, count in counts if count)
    return f"{stretch.method}: {legible(stretch.generations)} generations{work} ({reason})"
