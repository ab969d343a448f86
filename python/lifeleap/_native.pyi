import os
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableSequence, Sequence
from typing import (
    IO,
    Any,
    ClassVar,
    Literal,
    NoReturn,
    SupportsIndex,
    TypeAlias,
    TypeVar,
    final,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _advance, _display, _events, _run, _viewer
from ._box import Box, BoxLike
from ._pictures import animation, output, still
from ._pictures import spacetime as _spacetime
from ._research import building as _building
from ._research import census as _census
from ._research import copies as _copies
from ._research import cycles as _cycles
from ._research import evolution as _evolution
from ._research import fates as _fates
from ._research import offspring as _offspring
from ._research import pieces as _pieces
from ._research import random_rules as _random_rules
from ._research import rule_ranges as _rule_ranges
from ._research import series as _series

_T = TypeVar("_T")
_Point: TypeAlias = tuple[SupportsIndex, SupportsIndex]
_Control: TypeAlias = tuple[float | None, Callable[[int], object] | None]
_Stretch: TypeAlias = tuple[str, int, int, int, int, int, int, int]
_Limits: TypeAlias = tuple[
    SupportsIndex, SupportsIndex | None, float | None, Callable[[int], object] | None
]
_Wanted: TypeAlias = tuple[Sequence[Pattern], bool, bool]
_Limit: TypeAlias = Literal["max_generations", "max_population", "timeout"]

__all__ = [
    "Board",
    "Classification",
    "Pattern",
    "Replication",
    "Rule",
    "Settlement",
    "_Components",
    "_Copies",
    "_CopyCounter",
    "_Counts",
    "_Run",
    "_Search",
    "_SoupCensus",
    "_Spare",
    "__version__",
    "_after_fork",
    "_before_fork",
    "_connect",
    "_route",
    "_set_budget",
    "_set_threads",
    "_stats",
    "_step_stack",
    "_write_atomically",
    "check",
    "clear_cache",
    "elementary",
    "game_of_life",
    "hashsoup",
    "load",
    "named",
    "names",
    "soup",
]

__version__: str

@final
class Rule:
    """A cellular-automaton rule, from any common spelling or name."""

    def __new__(cls, rule: str | Rule) -> Rule: ...
    random = _random_rules.draw
    @staticmethod
    def load(path: str | os.PathLike[str]) -> Rule:
        """The rule that a Golly `.rule`, `.table` or `.tree` file defines."""
    @staticmethod
    def from_source(text: str) -> Rule:
        """The rule that the text of a Golly `.rule` file defines."""
    @staticmethod
    def from_function(
        f: Callable[[int, tuple[int, ...]], SupportsIndex],
        *,
        states: SupportsIndex = 2,
        neighbourhood: str = "Moore",
        permute: bool = False,
        name: str | None = None,
    ) -> Rule:
        """The rule whose next state is `f(cell, neighbours)`, compiled to a table."""
    @staticmethod
    def from_weights(
        weights: Iterable[Iterable[SupportsIndex]],
        *,
        birth: Iterable[SupportsIndex],
        survival: Iterable[SupportsIndex],
        states: SupportsIndex = 2,
        state_weights: Iterable[SupportsIndex] | None = None,
        tiling: Literal["square", "hexagonal", "triangular"] = "square",
    ) -> Rule:
        """The Larger than Life rule that adds up live cells, each times its place's weight."""
    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a table rule's `.rule` file. Patterns find it if it is called `NAME.rule`."""
    def with_grid(self, grid: str | None) -> Rule:
        """The same rule on a bounded grid such as `"T64,64"`, or on the infinite plane."""
    @property
    def name(self) -> str:
        """The canonical spelling, without the grid."""
    @property
    def grid(self) -> str | None:
        """The bounded grid, such as `"T64,64"`, or `None` on the infinite plane."""
    @property
    def states(self) -> int:
        """The number of states, from 2 to 256."""
    @property
    def range(self) -> int:
        """How far away a neighbour can be. It is over 1 only for Larger than Life."""
    @property
    def base(self) -> Rule | None:
        """For a History or Super rule, the two-state rule that its live cells follow."""
    @property
    def family(
        self,
    ) -> Literal[
        "two-state",
        "colours",
        "generations",
        "table",
        "history",
        "super",
        "investigator",
        "larger-than-life",
        "von-neumann",
    ]:
        """The kind of rule."""
    @property
    def neighbourhood(self) -> str:
        """The neighbours that matter, such as `"Moore"`, `"hexagonal"` or `"weighted"`."""
    @property
    def is_isotropic(self) -> bool:
        """Whether every rotation and reflection of the square grid leaves the rule as it is."""
    @property
    def colours(self) -> dict[int, tuple[int, int, int]]:
        """`{state: (red, green, blue)}`, for the states that the rule gives a colour."""
    @property
    def state_names(self) -> dict[int, str]:
        """`{state: name}`, for the states that the rule names."""
    @property
    def source(self) -> str | None:
        """The text of a table rule's `.rule` file, or `None` for a built-in rule."""
    def _table_digest(self) -> str | None: ...
    @classmethod
    def _restore(cls, version: int, spelling: str, source: str | None) -> Rule: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def __reduce__(self) -> tuple[Any, ...]: ...
    def _fades(self) -> bool: ...
    def _blinks(self) -> bool: ...
    def _grid_size(self) -> tuple[int, int]: ...

@final
class Pattern:
    """An immutable pattern on the infinite plane."""

    def __new__(cls, text: str | bytes = "!", *, rule: str | Rule | None = None) -> Pattern:
        """Reads a pattern from text in any format. `rule` overrides the text's."""
    @property
    def name(self) -> str | None:
        """What the pattern is called."""
    @property
    def author(self) -> str | None:
        """Who found or built the pattern."""
    @property
    def comments(self) -> tuple[str, ...]:
        """The lines of comment that came with the pattern."""
    def with_metadata(
        self,
        *,
        name: str | None = ...,
        author: str | None = ...,
        comments: str | Iterable[str] | None = ...,
    ) -> Pattern:
        """A copy with another name, author or comments. None removes one."""
    def to_rle(self, *, table: bool = True) -> str:
        """The pattern as extended RLE. With `table=False`, a rule table is only named."""
    def to_macrocell(self) -> str:
        """The pattern as macrocell text, whose size follows the tree and not the cells."""
    def save(
        self,
        path: str | bytes | os.PathLike[str] | os.PathLike[bytes],
        *,
        format: Literal["rle", "mc", "cells", "lif"] | None = None,
    ) -> None:
        """Writes a file, whole or not at all, in the format that its extension gives."""
    def __reduce__(self) -> tuple[Any, ...]: ...
    def __copy__(self) -> Pattern: ...
    def __deepcopy__(self, memo: object, /) -> Pattern: ...
    @classmethod
    def _restore(cls, version: int, state: object, /) -> Pattern: ...
    @staticmethod
    def from_cells(
        cells: Iterable[Iterable[SupportsIndex]],
        *,
        rule: str | Rule = "B3/S23",
        background: SupportsIndex = 0,
    ) -> Pattern:
        """A pattern from `(x, y)` or `(x, y, state)` items."""
    @staticmethod
    def from_array(
        array: ArrayLike,
        *,
        rule: str | Rule = "B3/S23",
        origin: _Point = (0, 0),
        background: SupportsIndex = 0,
    ) -> Pattern:
        """A pattern from states indexed `[y, x]`, with the top-left cell at `origin`."""
    @property
    def generation(self) -> int: ...
    @property
    def population(self) -> int:
        """The number of cells that differ from the background."""
    @property
    def rule(self) -> Rule: ...
    @property
    def bounding_box(self) -> Box | None:
        """The least box round the cells that differ from the background."""
    @property
    def background(self) -> int:
        """The state of the endless surroundings."""
    advance = _advance.advance
    populations = _advance.populations
    run = _run.run
    frames = _run.frames
    advance_until = _events.advance_until
    divergence = _events.divergence
    def _advance(self, n: SupportsIndex, method: str, seconds: float) -> Pattern | _Run: ...
    def to_array(
        self, box: BoxLike | None = None, *, step: SupportsIndex | _Point | None = None
    ) -> NDArray[np.uint8]:
        """The states in `box`, by default the bounding box, `step` apart and indexed `[y, x]`."""
    def block_populations(
        self, box: BoxLike | None, pitch: SupportsIndex | _Point
    ) -> NDArray[np.int64]:
        """The population of each block of `box`, or of the bounding box, indexed `[y, x]`."""
    def crop(self, box: BoxLike) -> Pattern:
        """The cells inside `box`, unmoved."""
    state_counts = _series.state_counts
    @overload
    def cells(
        self, box: BoxLike | None = None, states: Literal[False] = False
    ) -> Iterator[tuple[int, int]]:
        """A lazy iterator of each `(x, y)`, or `(x, y, state)`, in no promised order."""
    @overload
    def cells(
        self, box: BoxLike | None = None, *, states: Literal[True]
    ) -> Iterator[tuple[int, int, int]]: ...
    @overload
    def cells(self, box: BoxLike | None, states: bool) -> Iterator[tuple[int, ...]]: ...
    def with_cells(self, cells: Mapping[tuple[int, int], SupportsIndex]) -> Pattern:
        """A copy with each cell of `{(x, y): state}` set."""
    def with_rule(self, rule: str | Rule) -> Pattern: ...
    def to_base_rule(self) -> Pattern:
        """The live cells of a History or Super pattern, under its base rule."""
    def to_history(self) -> Pattern:
        """The pattern under the History form of its rule, where cells leave a trail."""
    def to_super(self) -> Pattern:
        """The pattern under the Super form of its rule."""
    def with_generation(self, n: SupportsIndex) -> Pattern: ...
    def shift(self, dx: SupportsIndex, dy: SupportsIndex) -> Pattern: ...
    def rotate(self, quarter_turns: SupportsIndex = 1) -> Pattern:
        """The cells turned clockwise on screen: one quarter turn takes `(x, y)` to `(-y, x)`."""
    def flip(self, axis: Literal["x", "y"]) -> Pattern:
        """The mirror image: "x" takes `(x, y)` to `(-x, y)`, and "y" to `(x, -y)`."""
    def __getitem__(self, cell: _Point, /) -> int: ...
    def __bool__(self) -> bool: ...
    def __or__(self, other: Pattern, /) -> Pattern: ...
    def __ror__(self, other: Pattern, /) -> Pattern: ...
    def __and__(self, other: Pattern, /) -> Pattern: ...
    def __rand__(self, other: Pattern, /) -> Pattern: ...
    def __xor__(self, other: Pattern, /) -> Pattern: ...
    def __rxor__(self, other: Pattern, /) -> Pattern: ...
    def __sub__(self, other: Pattern, /) -> Pattern: ...
    def __rsub__(self, other: Pattern, /) -> Pattern: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def _fingerprint(self) -> int: ...
    def _identity(self) -> bytes: ...
    def to_board(self, box: BoxLike | None = None, *, edges: str | None = None) -> Board:
        """The true states in `box`: by default the whole bounded grid, or else the bounding box."""
    classify = _fates.classify
    replication = _fates.replication
    settle = _fates.settle
    count = _copies.count
    counts = _copies.counts
    find = _copies.find
    replace = _copies.replace
    components = _pieces.components
    objects = _pieces.objects
    analyse = _cycles.analyse
    rule_range = _rule_ranges.rule_range
    map_states = _building.map_states
    metafy = _building.metafy
    rewind = _building.rewind
    species = _evolution.species
    lineage = _evolution.lineage
    def transform(self, orientation: str) -> Pattern:
        """The cells turned or reflected about the origin, as `find` and `replication` name it."""
    def _classify(self, limits: _Limits) -> Classification: ...
    def _cycle(self, limits: _Limits) -> Classification: ...
    def _replication(self, limits: _Limits) -> Replication: ...
    def _settle(self, limits: _Limits) -> Settlement: ...
    def _components(self, reach: int, unrolled: bool = False) -> _Components: ...
    def _species(
        self, reach: int, limits: _Limits
    ) -> tuple[list[tuple[str, int, Replication]], int]: ...
    def _lineage(
        self,
        reach: int,
        generations: list[int] | None,
        shapes: list[Pattern] | None,
        limits: _Limits,
    ) -> tuple[list[NDArray[np.int32]], list[NDArray[np.int32]]]: ...
    def _objects(self, max_period: int) -> tuple[_Components, list[str | None]]: ...
    def _transitions(self, generations: int) -> list[tuple[int, bool]]: ...
    def _map_states(self, table: dict[int, int], rule: Rule | str) -> Pattern: ...
    def _state_counts(self) -> dict[int, int]: ...
    def _repeated(self, places: Pattern, pitch: _Point) -> Pattern: ...
    def _unmarked(self, question: str) -> Pattern: ...
    def _live_cells(self, question: str) -> Pattern: ...
    def _unrolled(self) -> Pattern: ...
    def _wrapped_onto(self, rule: Rule) -> Pattern: ...
    def _orientations(self) -> list[str]: ...
    def apgcode(self, *, max_generations: SupportsIndex = 10000) -> str:
        """Catagolue's name for this still life, oscillator or spaceship."""
    @staticmethod
    def from_apgcode(code: str, *, rule: Rule | str = "B3/S23") -> Pattern:
        """The object that an apgcode such as "xq4_153" spells."""
    def digest(self) -> str:
        """A hash of the cells, the same in any position and orientation, and in every release."""
    to_image = still.to_image
    animate = animation.animate
    spacetime = _spacetime.spacetime
    view = _viewer.view
    _repr_mimebundle_ = output.pattern_bundle
    __repr__ = _display.describe
    def _differences(self, other: Pattern) -> Pattern: ...
    def _render(
        self,
        corner: tuple[int, int],
        scale: tuple[int, int],
        size: tuple[int, int],
        colours: list[tuple[int, int, int]],
    ) -> bytes: ...
    def _render_shadow(
        self,
        vertical: bool,
        start: int,
        scale: tuple[int, int],
        pixels: int,
        colours: list[tuple[int, int, int]],
    ) -> bytes: ...

@final
class Board:
    """A finite grid of cells that is stepped in place."""

    def __new__(
        cls,
        rows: str | Iterable[str] | Iterable[Sequence[int]] | ArrayLike,
        *,
        rule: str | Rule = "B3/S23",
        edges: str | None = None,
        stuck: Iterable[tuple[int, int]] | Mapping[tuple[int, int], int] | None = None,
    ) -> Board:
        """Copy `rows`. `edges` is "dead" (the default), "wrap" or a bounded grid."""
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def generation(self) -> int: ...
    @property
    def population(self) -> int:
        """The number of cells that are not in state 0."""
    @property
    def rule(self) -> Rule:
        """The rule, without a bounded grid: `edges` tells that."""
    @property
    def edges(self) -> str:
        """One of "dead" and "wrap", or a bounded grid such as "K30*,20"."""
    @property
    def stuck(self) -> dict[tuple[int, int], int]:
        """A new dict from each stuck cell to its state."""
    def step(
        self,
        n: SupportsIndex = 1,
        *,
        method: Literal["auto", "packed", "plain"] = "auto",
        timeout: float | None = None,
        progress: Callable[[int, int], object] | bool | None = None,
    ) -> None:
        """Take `n` generations in place. `timeout` and `progress` are as in `Pattern.advance`."""
    def _step(self, n: int, method: str, control: _Control) -> int: ...
    @overload
    def get(self, x: SupportsIndex, y: SupportsIndex, default: int = 0) -> int:
        """The state of a cell, or `default` off the board."""
    @overload
    def get(self, x: SupportsIndex, y: SupportsIndex, default: _T) -> int | _T: ...
    def map(self, f: Callable[[int, int, int], SupportsIndex]) -> Board:
        """A new board of `f(x, y, state)`."""
    def filter(self, f: Callable[[int, int, int], object]) -> Board:
        """A new board, with cells cleared where `f(x, y, state)` is false."""
    def reduce(self, f: Callable[[_T, int, int, int], _T], initial: _T) -> _T:
        """Fold `f(total, x, y, state)` over the cells, row by row."""
    def copy(self) -> Board: ...
    def to_array(self) -> NDArray[np.uint8]:
        """A new array of the states, indexed `[y, x]`."""
    def to_pattern(self, origin: tuple[SupportsIndex, SupportsIndex] = (0, 0)) -> Pattern:
        """The cells on the infinite plane, with the top-left one at `origin`."""
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    def __getitem__(self, cell: tuple[SupportsIndex, SupportsIndex], /) -> int: ...
    def __setitem__(
        self, cell: tuple[SupportsIndex, SupportsIndex], state: SupportsIndex, /
    ) -> None: ...
    def __delitem__(self, cell: NoReturn, /) -> NoReturn: ...
    def __len__(self) -> int:
        """The number of cells."""
    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        """Each `(x, y, state)`, row by row."""
    def __eq__(self, other: object, /) -> bool: ...
    __hash__: ClassVar[None]  # type: ignore[assignment]
    to_image = still.board_to_image
    animate = animation.animate_board
    _repr_mimebundle_ = output.board_bundle

@final
class Classification:
    """What `Pattern.classify` found. For "unknown", `reason` says why, and the rest is None."""

    def __new__(
        cls, version: int, fate: object, reason: str | None = None, /
    ) -> Classification: ...
    def __eq__(self, value: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    @property
    def kind(
        self,
    ) -> Literal[
        "dies", "still life", "oscillator", "spaceship", "gun", "puffer", "rake", "unknown"
    ]: ...
    @property
    def period(self) -> int | None: ...
    @property
    def displacement(self) -> tuple[int, int] | None:
        """How far it moves in one period."""
    @property
    def onset(self) -> int | None:
        """The number of generations before the cycle starts. None for what grows."""
    @property
    def reason(self) -> _Limit | None:
        """The limit that left the kind unknown."""

@final
class Replication:
    """When a replicator first becomes two or more copies of itself, and where."""

    def __new__(
        cls,
        version: int,
        period: int | None,
        offsets: object,
        details: object = None,
        reason: str | None = None,
        member: Pattern | None = None,
        /,
    ) -> Replication: ...
    def __bool__(self) -> bool: ...
    def __eq__(self, value: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    @property
    def period(self) -> int | None:
        """The number of generations that it takes to make a copy. None only with a `reason`."""
    @property
    def onset(self) -> int | None:
        """The number of generations before the pattern is the replicator."""
    @property
    def offsets(self) -> list[tuple[int, int]]:
        """The shift of each copy, sorted."""
    @property
    def orientations(self) -> list[str]:
        """How each copy is turned, as `Pattern.transform` takes it, before it is shifted."""
    @property
    def phases(self) -> list[int]:
        """How many generations old each copy is when the period ends."""
    @property
    def reason(self) -> _Limit | Literal["dies", "stops", "no room"] | None:
        """Why there is no replication, or None if there is."""
    @property
    def pattern(self) -> Pattern | None:
        """The replicator itself: the pattern after `onset` generations, or one member of it."""
    @property
    def digest(self) -> str | None:
        """A hash that is the same for every phase and orientation of one replicator."""
    @property
    def _start(self) -> Pattern | None: ...
    copies = _offspring.copies

@final
class _SoupCensus:
    def __new__(
        cls, rule: Rule, prefix: str, symmetry: str, kept: tuple[int, int]
    ) -> _SoupCensus: ...
    def count(self, start: int, stop: int, limits: Any) -> None: ...
    def take(
        self,
    ) -> tuple[
        list[tuple[int, int]],
        list[tuple[str, tuple[int, list[int]]]],
        list[tuple[int, int]],
        list[tuple[int, str]],
    ]: ...

@final
class Settlement:
    """What `Pattern.settle` found."""

    def __new__(
        cls,
        version: int,
        start: Pattern,
        generations: int,
        census: object,
        growing: bool,
        reason: str | None = None,
        /,
    ) -> Settlement: ...
    def __eq__(self, value: object, /) -> bool: ...
    __hash__: ClassVar[None]  # type: ignore[assignment]
    @property
    def settled(self) -> bool:
        """Whether it was proved to become objects that repeat and never meet."""
    @property
    def growing(self) -> bool:
        """Whether it did not settle and its population was still rising."""
    @property
    def lifespan(self) -> int | None:
        """The number of generations after which the population is periodic."""
    @property
    def census(self) -> dict[str, int]:
        """The count of each object by apgcode, the commonest first. Empty if not settled."""
    @property
    def pattern(self) -> Pattern:
        """The pattern after `lifespan` generations, or else where the run gave up."""
    @property
    def ash(self) -> Pattern | None:
        """The pattern once it has become the objects of the census; None if not settled."""
    @property
    def reason(self) -> _Limit | None:
        """The limit that it did not settle within."""
    _repr_html_ = _census.as_html

@final
class _Search:
    def __new__(
        cls,
        haystack: Pattern,
        phases: Sequence[Pattern],
        replacements: Sequence[Pattern],
        all_orientations: bool,
        isolated: bool,
    ) -> _Search: ...
    def images(self) -> list[tuple[str, int, Pattern]]: ...
    def count(self, haystack: Pattern) -> int: ...
    def find(self, haystack: Pattern) -> _Copies: ...
    def matched(self, haystack: Pattern) -> Pattern: ...
    def replace(self, haystack: Pattern) -> Pattern: ...

@final
class _Copies:
    def next_batch(self) -> list[tuple[int, tuple[int, int]]]: ...

@final
class _Components:
    @property
    def count(self) -> int: ...
    def some(self, first: int, most: int) -> list[tuple[Pattern, int]]: ...
    def shapes(self) -> list[Pattern]: ...
    def multiplicities(self) -> list[int]: ...
    def digests(self) -> list[str]: ...
    def label(self, rect: Box, labels: NDArray[np.int64]) -> None: ...
    @property
    def cells(self) -> Pattern: ...
    def selected(self, shapes: set[int]) -> Pattern: ...

@final
class _CopyCounter:
    def __new__(cls, wanted: _Wanted, box: BoxLike | None) -> _CopyCounter: ...
    def view(self, start: Pattern) -> Box | None: ...
    def count(self, cells: Pattern) -> int: ...

@final
class _Counts:
    def __new__(cls, counts: Iterable[SupportsIndex]) -> _Counts: ...
    @property
    def greatest(self) -> int: ...
    def to_list(self) -> list[int]: ...

@final
class _Spare:
    def __new__(cls, pattern: Pattern) -> _Spare: ...
    def get(self) -> Pattern | None: ...

@final
class _Run:
    def __new__(
        cls, pattern: Pattern, method: str = "auto", *, keeps_states: bool = False
    ) -> _Run: ...
    def goto(
        self, n: SupportsIndex, control: _Control = ..., pause: float | None = None
    ) -> bool: ...
    def populations(
        self, counts: _Counts, box: BoxLike | None, control: _Control
    ) -> tuple[bool, list[int | None]]: ...
    def until(
        self,
        condition: tuple[str, object],
        box: BoxLike | None,
        last_and_every: tuple[int, int],
        control: _Control,
    ) -> tuple[bool, bool]: ...
    def divergence(
        self,
        other: _Run,
        last_and_every: tuple[int, int | None],
        max_period: int,
        control: _Control,
    ) -> tuple[bool, Box | None]: ...
    def look(self, box: BoxLike | None) -> Pattern: ...
    def expect(self, n: SupportsIndex) -> None: ...
    def remember(self, later: Pattern, n: int) -> None: ...
    def new_route(self) -> None: ...
    @property
    def done(self) -> int: ...
    @property
    def pattern(self) -> Pattern: ...
    def frame(self) -> Pattern: ...
    @property
    def population(self) -> int: ...
    def crop(self, box: BoxLike) -> Pattern: ...
    def finish(self) -> Pattern: ...
    def close(self) -> None: ...

def load(
    source: str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[str] | IO[bytes],
    *,
    rule: str | Rule | None = None,
    member: str | None = None,
) -> Pattern:
    """Reads a pattern from a path or an open file. In a zip archive, `member` can name it."""

def elementary(
    number: SupportsIndex,
    row: ArrayLike,
    generations: SupportsIndex,
    *,
    edges: Literal["wrap", "dead", "infinite"] = "wrap",
) -> NDArray[np.uint8]:
    """`row` and its next `generations` under Wolfram's rule `number`, indexed `[t, x]`."""

def named(name: str, *, rule: str | Rule | None = None) -> Pattern:
    """A classic pattern, such as "glider". `names()` lists them."""

def names() -> list[str]:
    """The names that `named` knows."""

def game_of_life(rows: Sequence[MutableSequence[Any]] | NDArray[Any]) -> None:
    """Take one generation of Life in place, with dead cells beyond the edges."""

def check(pattern: Pattern, generations: SupportsIndex) -> None:
    """Raise `MismatchError` unless Hashlife and the plain stepper agree on every cell."""

def soup(
    width: SupportsIndex,
    height: SupportsIndex,
    *,
    density: float = 0.5,
    seed: SupportsIndex | None = None,
    rule: Rule | str = "B3/S23",
    background: SupportsIndex = 0,
    symmetry: str = "C1",
) -> Pattern:
    """A random pattern. A seed gives the same one on every platform and in every release."""

def hashsoup(seed: str, symmetry: str = "C1", *, rule: Rule | str = "B3/S23") -> Pattern:
    """The soup that Catagolue lists under `seed` and `symmetry`."""

def clear_cache() -> None:
    """Frees all that the engine holds but the live patterns."""

def _route() -> tuple[int, list[tuple[_Stretch, str]], list[tuple[str, str]]]: ...
def _step_stack(
    states: NDArray[np.uint8],
    stepped: NDArray[np.uint8],
    size: tuple[int, int],
    n: SupportsIndex,
    rule: Rule,
    edges: str | None,
) -> None: ...
def _connect(package: dict[str, object]) -> None: ...
def _write_atomically(path: str | os.PathLike[str], data: bytes) -> None: ...
def _set_budget(bytes: int) -> None: ...
def _set_threads(threads: int) -> None: ...
def _stats() -> tuple[int, int, int, float, int, str, int]: ...
def _before_fork() -> None: ...
def _after_fork() -> None: ...
