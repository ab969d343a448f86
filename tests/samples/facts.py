"""What a stored value holds, as JSON, read through the documented interface alone."""

import collections
import dataclasses
import enum
import hashlib

import lifeleap as ll


@dataclasses.dataclass(frozen=True)
class Trial:
    seed: int
    offset: tuple


class Verdict(enum.Enum):
    GROWS = 1


Point = collections.namedtuple("Point", "x y")

FIELDS = {
    "Classification": "kind period displacement onset",
    "Replication": "period offsets",
    "Settlement": "settled growing lifespan census pattern",
    "Stats": "nodes bytes budget hit_rate collections simd threads",
    "Board": "width height generation rule edges stuck",
    "Pattern": "rule generation background name author comments population bounding_box",
    "Rule": "states grid family",
    "ParseError": "args line column",
    "Timeout": "pattern",
    "SweepError": "results failures",
    "Animation": "data path",
}
# Fields that the facts of 0.1.0 lack.
LATER_FIELDS = {
    "Classification": "reason",
    "Replication": "onset pattern orientations phases reason",
    "Settlement": "ash reason",
}


def cells_of(pattern):
    """A hash of the cells in place. Of a vast pattern, those near the corner of its box."""
    box = (*pattern.bounding_box[:2], 99, 99) if pattern.population > 10**5 else None
    cells = sorted(pattern.cells(box, states=True))
    return hashlib.sha256(repr(cells).encode()).hexdigest()[:16]


def facts_of(value, later_fields=True):
    kind = type(value).__name__
    if kind not in FIELDS:
        if isinstance(value, list | tuple):
            return {kind: [facts_of(item, later_fields) for item in value]}
        if kind == "OrderedDict":  # Its repr changed in Python 3.12.
            return f"OrderedDict({list(value.items())})"
        return hex(value) if kind == "int" and abs(value) > 10**99 else repr(value)
    names = FIELDS[kind].split() + (LATER_FIELDS.get(kind, "").split() if later_fields else [])
    facts = {"type": kind} | {name: facts_of(getattr(value, name)) for name in names}
    if kind == "Rule":
        facts["spelling"] = str(value)
        if value.family == "table":
            facts["looks"] = repr((value.colours, value.state_names))
    if kind == "Board":
        facts["cells"] = repr(value.to_array().tolist())
    if kind == "Pattern":
        facts |= {"cells": cells_of(value), "later": cells_of(value.advance(12))}
    return facts


def fredkin(cell, neighbours):
    return sum(neighbours) % 3


def mod3():
    return ll.Rule.from_function(fredkin, states=3, neighbourhood="vonNeumann", name="Mod3")


def checkpoint_starts():
    """The pattern that each sample checkpoint was run from, for 30 generations."""
    return {
        "life.mc": ll.named("acorn"),
        "far.mc.gz": ll.named("acorn").shift(-(10**30), 7).with_generation(10**40),
        "table.mc": ll.Pattern("AB$B!", rule=mod3()),
        "table.mc.gz": ll.Pattern("AB$B!", rule=mod3().with_grid("T9,7")),
        "colours.mc": ll.Pattern(".AB$CD$.A!", rule="QuadLife"),
        "generations.mc": ll.soup(9, 9, seed=5, rule="345/2/4"),
        "hensel.mc": ll.soup(9, 9, seed=5, rule="B2-a/S12:K31*,20"),
        "background.mc": ll.soup(9, 9, seed=3, rule="B013/S23", background=1),
        "history.mc": ll.Pattern(".A$2.C$3A!", rule="LifeHistory"),
        "hexagonal.mc": ll.soup(9, 9, seed=3, rule="B2o/S2m34H"),
        "ranged.mc": ll.soup(9, 9, seed=4, rule="R2,C0,M1,S5..9,B7..8,NM"),
    }


def sweep_inputs():
    """The inputs of the sample sweep: one of each kind. The function returned its input."""
    from decimal import Decimal
    from fractions import Fraction
    from pathlib import Path

    import numpy as np

    return [
        *(None, True, 0, 2**63, -(10**400), 0.1, -0.0, float("inf"), float("nan"), 1 + 2j),
        *("é\n\u2028", b"\0\xff", (), (1, [2, (3,)]), {1, 2}, frozenset({(0, 1)}), range(1, 9, 2)),
        *({"a": 1}, {"$": "int", "of": "5"}, {(0, 1): "cell", 2: None}, Path("a b")),
        *(collections.Counter("aab"), collections.OrderedDict(b=1), Fraction(1, 3), Decimal("1.0")),
        *(collections.defaultdict(list, {1: [2]}), Trial(1, (2, 3)), Verdict.GROWS, Point(1, 2)),
        *(
            np.int8(-3),
            np.float64(0.1),
            np.eye(2, dtype=np.uint8),
            np.array([10**30], dtype=object),
        ),
        *(ll.named("glider"), ll.Pattern("AB$B!", rule=mod3()), ll.Box(1, 2, 3, 4)),
        *(ll.Rule("HighLife"), ll.Rule("QuadLife"), mod3(), ll.Board([[0, 1]], edges="wrap")),
    ]
