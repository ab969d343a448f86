"""The research methods that are written in Python. The engine does their heavy parts."""

from .._attach import attach
from .._native import Pattern, Replication, Rule, Settlement

attach(Pattern, "_research.building", "map_states", "metafy", "rewind")
attach(Pattern, "_research.copies", "count", "counts", "find", "replace")
attach(Pattern, "_research.cycles", "analyse")
attach(Pattern, "_research.evolution", "lineage", "species")
attach(Pattern, "_research.fates", "classify", "replication", "settle")
attach(Pattern, "_research.pieces", "components", "objects")
attach(Pattern, "_research.rule_ranges", "rule_range")
attach(Pattern, "_research.series", "state_counts")
attach(Replication, "_research.offspring", "copies")
attach(Rule, "_research.random_rules", "random")
attach(Settlement, "_research.census", __str__="as_text", _repr_html_="as_html")
