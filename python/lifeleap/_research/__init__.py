"""The research methods that are written in Python. The engine does their heavy parts."""

from .._attach import attach
from .._native import Pattern, Replication, Rule, Settlement


def _attach(owner: type, module: str, *names: str) -> None:
    attach(owner, f"{__name__}.{module}", **{name: name for name in names})


_attach(Pattern, "building", "map_states", "metafy", "rewind")
_attach(Pattern, "copies", "count", "counts", "find", "replace")
_attach(Pattern, "cycles", "analyse")
_attach(Pattern, "evolution", "lineage", "species")
_attach(Pattern, "fates", "classify", "replication", "settle")
_attach(Pattern, "pieces", "components", "objects")
_attach(Pattern, "rule_ranges", "rule_range")
_attach(Pattern, "series", "state_counts")
_attach(Replication, "offspring", "copies")
_attach(Rule, "random_rules", "random")
attach(Settlement, f"{__name__}.census", __str__="as_text", _repr_html_="as_html")
