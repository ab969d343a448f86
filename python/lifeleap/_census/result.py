"""What a census found: adding results, showing them, and their stored form."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from .._checkpoint import stored_spelling
from .._errors import CheckpointError
from .._native import Rule
from .._research.census import Census

MARK, VERSION = "lifeleap census", 1
SAMPLES, LONGEST = 5, 10
ROWS_SHOWN = 20

# A seed's prefix, and the number after it.
Soup = tuple[str, int]
# The numbers from the first up to the second.
Span = tuple[int, int]


class Settings(NamedTuple):
    """What must be the same for two results to add up."""

    rule: str
    table: str | None
    symmetry: str
    max_generations: int
    max_population: int | None

    @staticmethod
    def of(rule: Rule, symmetry: str, generations: int, population: int | None) -> Settings:
        return Settings(
            stored_spelling(rule), rule._table_digest(), symmetry, generations, population
        )

    def difference(self, other: Settings) -> str | None:
        pairs = zip(self._fields, self, other, strict=True)
        return next((f"{name} ({a!r} and {b!r})" for name, a, b in pairs if a != b), None)


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with neighbours made one."""
    whole: list[Span] = []
    for start, stop in sorted(span for span in spans if span[0] < span[1]):
        if whole and start == whole[-1][1]:
            start = whole.pop()[0]
        whole.append((start, stop))
    return whole


def under_prefix(prefix: str, own_prefix: str, spans: list[Span]) -> Iterator[Span]:
    """The soups that have numbers under `prefix` too: soup 5 of "a1" is soup 15 of "a"."""
    digits = own_prefix.removeprefix(prefix)
    if own_prefix == prefix:
        yield from spans
    elif (
        prefix + digits == own_prefix and digits.isascii() and digits.isdigit() and digits[0] != "0"
    ):
        for length in range(1, 21):
            first, past, base = (
                10**length // 10 * (length > 1),
                10**length,
                int(digits) * 10**length,
            )
            yield from ((base + max(a, first), base + min(b, past)) for a, b in spans)


class CensusResult:
    """What `census` found. Results of other soups add up, with `+` or `sum`."""

    __module__ = "lifeleap"

    counts: Census
    """The number of each object, by apgcode."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._done: dict[str, list[Span]] = {}
        self.counts = Census()
        self._samples: dict[str, list[Soup]] = {}
        self._longest: list[tuple[Soup, int]] = []
        self._unsettled: dict[Soup, str] = {}

    @property
    def rule(self) -> str:
        """The rule's spelling."""
        return self._settings.rule

    @property
    def symmetry(self) -> str:
        return self._settings.symmetry

    @property
    def soups(self) -> int:
        """How many soups have been run, the unsettled ones included."""
        return sum(stop - start for spans in self._done.values() for start, stop in spans)

    @property
    def seeds(self) -> dict[str, list[range]]:
        """Those soups: for each `seed`, the numbers that followed it."""
        return {seed: [range(*span) for span in spans] for seed, spans in self._done.items()}

    @property
    def samples(self) -> dict[str, list[str]]:
        """For each object, the commonest first, the seeds of up to five soups that leave it."""
        codes = (code for code, _ in self.counts.most_common() if code in self._samples)
        return {code: [f"{seed}{i}" for seed, i in self._samples[code]] for code in codes}

    @property
    def longest(self) -> dict[str, int]:
        """The lifespans of the ten longest-lived soups by their seeds, the longest first."""
        return {f"{seed}{i}": lifespan for (seed, i), lifespan in self._longest}

    @property
    def unsettled(self) -> dict[str, str]:
        """The seeds of the soups that could not be counted, each with the limit that it reached."""
        return {f"{seed}{i}": reason for (seed, i), reason in sorted(self._unsettled.items())}

    def _add(
        self,
        done: dict[str, list[Span]],
        objects: Iterable[tuple[str, int, list[Soup]]],
        longest: Iterable[tuple[Soup, int]],
        unsettled: Iterable[tuple[Soup, str]],
    ) -> None:
        """Adds other soups, all at once, so that an interrupt cannot leave half of them added."""
        spans = {seed: joined(self._done.get(seed, []) + more) for seed, more in done.items()}
        counts, samples = dict(self.counts), dict(self._samples)
        for code, count, soups in objects:
            counts[code] = counts.get(code, 0) + count
            samples[code] = sorted(samples.get(code, []) + soups)[:SAMPLES]
        ranked = sorted([*self._longest, *longest], key=lambda pair: (-pair[1], pair[0]))
        vars(self).update(
            _done={seed: all for seed, all in sorted((self._done | spans).items()) if all},
            counts=Census(dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))),
            _samples=samples,
            _longest=ranked[:LONGEST],
            _unsettled=self._unsettled | more if (more := dict(unsettled)) else self._unsettled,
        )

    def _add_result(self, other: CensusResult) -> None:
        objects = ((code, n, other._samples.get(code, [])) for code, n in other.counts.items())
        self._add(other._done, objects, other._longest, other._unsettled.items())

    def _shared_soup(self, other: CensusResult) -> str | None:
        for seed, spans in self._done.items():
            for other_seed, other_spans in other._done.items():
                for start, stop in under_prefix(seed, other_seed, other_spans):
                    for first, past in spans:
                        if max(start, first) < min(stop, past):
                            return f"{seed}{max(start, first)}"
        return None

    def __add__(self, other: CensusResult) -> CensusResult:
        if not isinstance(other, CensusResult):
            return NotImplemented
        if difference := self._settings.difference(other._settings):
            raise ValueError(f"the two censuses differ in their {difference}, and do not add up")
        if shared := self._shared_soup(other) or other._shared_soup(self):
            raise ValueError(f"both censuses have the soup {shared!r}, which would count twice")
        total = CensusResult(self._settings)
        total._add_result(self)
        total._add_result(other)
        return total

    def __radd__(self, other: Literal[0]) -> CensusResult:
        return self if other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if isinstance(other, CensusResult) else NotImplemented

    def __repr__(self) -> str:
        return f"<CensusResult of {self._summary()}>"

    def _summary(self) -> str:
        objects = f"{self.counts.total():,} objects of {len(self.counts):,} kinds"
        soups = f"{self.soups:,} soups, {self.rule} {self.symmetry}"
        return f"{soups}: {objects}, {len(self._unsettled):,} unsettled"

    def __str__(self) -> str:
        return f"{self._summary()}\n{self.counts}"

    def _repr_html_(self) -> str:
        table = Census(dict(self.counts.most_common(ROWS_SHOWN)))._repr_html_()
        hidden = len(self.counts) - ROWS_SHOWN
        rest = f"<p>and {hidden:,} more, in <code>counts</code></p>" if hidden > 0 else ""
        return f"<p>{html.escape(self._summary())}</p>{table}{rest}"

    def _to_json(self) -> str:
        """The text of a checkpoint, which a pickle holds too."""
        objects = [(code, n, self._samples.get(code, [])) for code, n in self.counts.items()]
        return json.dumps(
            {
                MARK: VERSION,
                "settings": self._settings._asdict(),
                "soups": self._done,
                "objects": objects,
                "longest": self._longest,
                "unsettled": sorted(self._unsettled.items()),
            }
        )

    def __getstate__(self) -> str:
        return self._to_json()

    def __setstate__(self, text: str) -> None:
        vars(self).update(vars(from_json(text, "the stored census")))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> CensusResult:
        """The result in a census's checkpoint, finished or not."""
        with open(os.path.expanduser(path), "rb") as file:
            return from_json(file.read(), f"the checkpoint {os.fspath(path)}")


def from_json(text: str | bytes, name: str) -> CensusResult:
    def exactly(kind: type, value: Any) -> Any:
        if type(value) is not kind or (isinstance(value, int) and value < 0):
            raise TypeError(f"{value!r:.40} is out of place")
        return value

    def soup(pair: Any) -> Soup:
        seed, number = pair
        return exactly(str, seed), exactly(int, number)

    def spans(pairs: Any) -> list[Span]:
        return [(exactly(int, start), exactly(int, stop)) for start, stop in pairs]

    try:
        fields = json.loads(text)
        if (version := fields[MARK]) == VERSION:
            result = CensusResult(Settings(**fields["settings"]))
            result._add(
                {seed: spans(pairs) for seed, pairs in fields["soups"].items()},
                [
                    (exactly(str, code), exactly(int, count), list(map(soup, samples)))
                    for code, count, samples in fields["objects"]
                ],
                [(soup(pair), exactly(int, lifespan)) for pair, lifespan in fields["longest"]],
                [(soup(pair), exactly(str, reason)) for pair, reason in fields["unsettled"]],
            )
            return result
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise CheckpointError(f"{name} is damaged, or is not a census's: {cause}") from None
    raise CheckpointError(f"{name} has version {version!r:.20}, and this lifeleap reads {VERSION}")
