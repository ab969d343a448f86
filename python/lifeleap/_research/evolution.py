"""The species of a pattern's replicators, and the descent of its pieces."""

from __future__ import annotations

import dataclasses
import operator
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, SupportsIndex

from .._arguments import count_of, positive
from .._errors import LimitError
from .._native import Pattern, Replication
from .._progress import Progress
from .fates import search

if TYPE_CHECKING:
    from numpy import int32
    from numpy.typing import NDArray

LAST_GENERATION = 2**31 - 1


class Species(NamedTuple):
    """What `Pattern.species` found."""

    counts: Counter[str]
    """The number of living pieces for each `Replication.digest`, the commonest first."""
    unplaced: int
    """The number of all other pieces: the dead, the dying and the barren."""
    replicators: dict[str, Replication]
    """For each digest, how that species replicates. Its `pattern` is one of them."""


def species(
    self: Pattern,
    *,
    reach: SupportsIndex = 1,
    max_generations: SupportsIndex = 1_000,
    max_population: SupportsIndex = 10_000,
) -> Species:
    """Counts the pieces that, left alone, are replicators or turn into them, by species.

    Pieces are as in `components`, and the limits, which hold for each, as in `replication`. Shapes
    are remembered, so later snapshots of a run are much quicker than the first.
    """
    limits = max_generations, count_of("max_population", max_population), None, None
    living, unplaced = self._species(positive("reach", reach), limits)
    living.sort(key=lambda one: -one[1])
    return Species(
        Counter({digest: count for digest, count, _ in living}),
        unplaced,
        {digest: found for digest, _, found in living},
    )


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Lineage:
    """What `Pattern.lineage` found: two tables, each a dict of columns for `pandas.DataFrame`."""

    pieces: dict[str, NDArray[int32]]
    """A row for each piece: its `generation`, the `x` and `y` of its first cell, its `population`,
    and a number for its `shape`."""
    links: dict[str, NDArray[int32]]
    """A row for each descent: the rows of the `parent` and the `child` among the pieces."""
    start: Pattern
    reach: int

    def pattern(self, row: SupportsIndex) -> Pattern:
        """The cells of the piece in a row, in their place."""
        generation, x, y = (
            int(self.pieces[name][operator.index(row)]) for name in ("generation", "x", "y")
        )
        pieces = self.start.advance(generation).components(reach=self.reach)
        return pieces[int(pieces.labels((x, y, 1, 1))[0, 0]) - 1]

    def __repr__(self) -> str:
        return f"<Lineage: {len(self.pieces['x']):,} pieces, {len(self.links['child']):,} links>"


Lineage.__module__ = Species.__module__ = "lifeleap"


def lineage(
    self: Pattern,
    generations: SupportsIndex | Iterable[SupportsIndex],
    *,
    reach: SupportsIndex = 1,
    of: Pattern | Iterable[Pattern] | None = None,
    progress: Progress = None,
) -> Lineage:
    """Which piece came from which, in every generation up to a number, or in those of a list.

    Pieces are as in `components`. `of` lists only the copies of some pieces, in any orientation.
    Every generation is followed, and each listed piece is linked to its latest listed ancestors.
    """
    reach, listed = positive("reach", reach), None
    if isinstance(generations, Iterable):
        listed = sorted({count_of("a count of generations", count) for count in generations})
        last = max(listed, default=0)
    else:
        last = count_of("generations", generations)
    if last > LAST_GENERATION:
        raise LimitError(f"lineage() follows every generation, up to {LAST_GENERATION:,} at most")
    shapes = None if of is None else [of] if isinstance(of, Pattern) else list(of)
    for shape in shapes or []:
        if not isinstance(shape, Pattern):
            raise TypeError(f"of must hold patterns, not {type(shape).__name__}")
        if (count := shape.components(reach=reach).total) != 1:
            raise ValueError(f"each pattern in of must be one piece at reach {reach}, not {count}")
    question = partial(self._lineage, reach, listed, shapes)
    pieces, links = search(question, last, None, None, progress)
    return Lineage(
        dict(zip(("generation", "x", "y", "population", "shape"), pieces, strict=True)),
        dict(zip(("parent", "child"), links, strict=True)),
        self,
        reach,
    )
