"""An exact, fast Hashlife engine for cellular automata on the infinite plane."""

import importlib as _importlib
import typing as _typing

from . import _native, _pictures  # noqa: F401 (it gives Pattern and Board their pictures)
from ._box import Box
from ._engine import Stats, configure, stats
from ._errors import (
    CheckpointError,
    LifeleapError,
    LimitError,
    MismatchError,
    OutOfMemoryError,
    ParseError,
    RuleError,
    Timeout,
)
from ._native import (
    Board,
    Classification,
    Pattern,
    Replication,
    Rule,
    Settlement,
    __version__,
    check,
    clear_cache,
    game_of_life,
    load,
    named,
    names,
    soup,
)

__all__ = [
    "Board",
    "Box",
    "CheckpointError",
    "Classification",
    "LifeleapError",
    "LimitError",
    "MismatchError",
    "OutOfMemoryError",
    "ParseError",
    "Pattern",
    "Replication",
    "Rule",
    "RuleError",
    "Settlement",
    "Stats",
    "SweepError",
    "Timeout",
    "__version__",
    "check",
    "clear_cache",
    "configure",
    "game_of_life",
    "load",
    "named",
    "names",
    "plot_population",
    "read_sweep",
    "soup",
    "stats",
    "sweep",
]

_native._set_box_class(Box)

if _typing.TYPE_CHECKING:
    from ._plots import plot_population
    from ._sweep import SweepError, read_sweep, sweep
else:
    # Loaded on first use, so that importing lifeleap stays quick.
    _LAZY = {
        "SweepError": "._sweep",
        "plot_population": "._plots",
        "read_sweep": "._sweep",
        "sweep": "._sweep",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_importlib.import_module(_LAZY[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})
