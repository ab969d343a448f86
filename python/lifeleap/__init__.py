"""An exact, fast Hashlife engine for cellular automata on the infinite plane."""

import importlib as _importlib
import typing as _typing

from . import _native, _pictures, _research  # noqa: F401 (these give the classes more methods)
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
    elementary,
    game_of_life,
    hashsoup,
    load,
    named,
    names,
    soup,
)

__all__ = [
    "Analysis",
    "Board",
    "Box",
    "Census",
    "CensusResult",
    "CheckpointError",
    "Classification",
    "Components",
    "Divergence",
    "LifeleapError",
    "LimitError",
    "Lineage",
    "Match",
    "Matches",
    "MismatchError",
    "Object",
    "Objects",
    "OutOfMemoryError",
    "ParseError",
    "Pattern",
    "Replication",
    "Rule",
    "RuleError",
    "RuleRange",
    "Run",
    "Settlement",
    "Species",
    "Stats",
    "SweepError",
    "Timeout",
    "__version__",
    "census",
    "check",
    "clear_cache",
    "common_name",
    "configure",
    "elementary",
    "game_of_life",
    "hashsoup",
    "load",
    "named",
    "names",
    "plot_population",
    "read_sweep",
    "soup",
    "stats",
    "step",
    "sweep",
    "until",
]

_native._connect(
    {
        "box_class": Box,
        "long_step": lambda *call: _importlib.import_module("._advance", __name__).long_step(*call),
        "bug": LifeleapError,
        "limit": LimitError,
        "mismatch": MismatchError,
        "memory": OutOfMemoryError,
        "parse": ParseError,
        "rule": RuleError,
    }
)

if _typing.TYPE_CHECKING:
    from . import until
    from ._census import CensusResult, census
    from ._events import Divergence
    from ._plots import plot_population
    from ._research.census import Census, common_name
    from ._research.copies import Match, Matches
    from ._research.cycles import Analysis
    from ._research.evolution import Lineage, Species
    from ._research.pieces import Components, Object, Objects
    from ._research.rule_ranges import RuleRange
    from ._run import Run
    from ._stack import step
    from ._sweep import SweepError, read_sweep, sweep
else:
    # Loaded on first use, so that importing lifeleap stays quick.
    _LAZY = {
        "Analysis": "._research.cycles",
        "Census": "._research.census",
        "CensusResult": "._census",
        "Components": "._research.pieces",
        "Divergence": "._events",
        "Lineage": "._research.evolution",
        "Match": "._research.copies",
        "Matches": "._research.copies",
        "Object": "._research.pieces",
        "Objects": "._research.pieces",
        "RuleRange": "._research.rule_ranges",
        "Run": "._run",
        "Species": "._research.evolution",
        "SweepError": "._sweep",
        "census": "._census",
        "common_name": "._research.census",
        "plot_population": "._plots",
        "read_sweep": "._sweep",
        "step": "._stack",
        "sweep": "._sweep",
        "until": ".until",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = _importlib.import_module(_LAZY[name], __name__)
        return module if _LAZY[name] == f".{name}" else getattr(module, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})
