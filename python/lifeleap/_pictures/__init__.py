"""Still and moving pictures. The engine samples the tree; these modules frame and finish it.

Importing this package gives patterns and boards their pictures. Each module loads on first use.
"""

from .._attach import attach
from .._native import Board, Pattern

attach(Pattern, "_display", __repr__="describe")
attach(Pattern, "_pictures.output", _repr_mimebundle_="pattern_bundle")
attach(Pattern, "_pictures.still", "to_image")
attach(Pattern, "_pictures.animation", "animate")
attach(Pattern, "_pictures.spacetime", "spacetime")
attach(Pattern, "_viewer", "view")
attach(Board, "_pictures.output", _repr_mimebundle_="board_bundle")
attach(Board, "_pictures.still", to_image="board_to_image")
attach(Board, "_pictures.animation", animate="animate_board")
