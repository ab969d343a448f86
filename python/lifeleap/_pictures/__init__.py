"""Still and moving pictures. The engine samples the tree; these modules frame and finish it.

Importing this package gives patterns and boards their pictures. Each module loads on first use.
"""

from .._attach import attach
from .._native import Board, Pattern

attach(Pattern, "lifeleap._display", __repr__="describe")
attach(Pattern, "lifeleap._pictures.output", _repr_mimebundle_="pattern_bundle")
attach(Pattern, "lifeleap._pictures.still", to_image="to_image")
attach(Pattern, "lifeleap._pictures.animation", animate="animate")
attach(Pattern, "lifeleap._pictures.spacetime", spacetime="spacetime")
attach(Pattern, "lifeleap._viewer", view="view")
attach(Board, "lifeleap._pictures.output", _repr_mimebundle_="board_bundle")
attach(Board, "lifeleap._pictures.still", to_image="board_to_image")
attach(Board, "lifeleap._pictures.animation", animate="animate_board")
