"""Measures one row: lifeleap, its forced methods, and the peers."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from inputs import Input, Unavailable, prepare
from peers import MEMORY_PEERS, PEERS, family
from process import Result, run_child, warm_memory
from turns import Entry, fastest, is_undecided, median, take_turns
from workloads import Row, Soup

# A run is ended once it has taken this many times the time to beat: it can no longer matter.
PATIENCE = 1.5
# The limit is kept by another process, so a very short one would be mostly noise.
LEAST_LIMIT = 0.25
# A peer that runs on only to show its memory is ended after this long.
MEMORY_SECONDS = 60
# A row in which one run of everything takes less than this gets several times the repeats.
QUICK_SECONDS = 3
QUICK_FACTOR = 3
# "auto" and the best forced method differ by little, so noise matters most between those two.
# They get this many times the repeats, if "auto" takes less than that many seconds.
CLOSE_FACTORS = ((5, 0.5), (3, 3))
# They get this many times more again, if those runs leave it open whether "auto" is within its aim.
UNDECIDED_FACTOR = 3
AUTO_AIM = 1.25


@dataclass
class Race:
    """All that was measured on one row. Each `Result` holds the median of its runs."""

    name: str
    generations: int
    target: float
    ours: Result | None = None
    plain: Result | None = None  # As `ours`, but in turn with the next two and not with a peer.
    watched: Result | None = None  # With `progress` and `timeout`.
    forced: dict[str, Result] = field(default_factory=dict)
    peers: dict[str, Result] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    population: int | None = None

    def check(self, who: str, result: Result) -> Result:
        """Notes a population that differs from the known one, or from the first that was seen."""
        if result.finished and self.population is None:
            self.population = result.population
        elif result.finished and result.population != self.population:
            self.faults.append(f"{who} counted {result.population:,}, not {self.population:,}")
        return result

    @property
    def ratio(self) -> float | None:
        """The fastest peer's time over ours. It is a lower bound if no peer finished."""
        best = fastest(self.peers)
        peers = [self.peers[best]] if best else [p for p in self.peers.values() if p.cut_off]
        if peers and self.ours and self.ours.finished:
            return min(peer.seconds for peer in peers) / self.ours.seconds
        return None


def limit_to_beat(seconds: float, row: Row) -> float:
    return min(row.limit, max(LEAST_LIMIT, PATIENCE * seconds))


def rule_environment(options: Namespace) -> dict[str, str]:
    return {**os.environ, "LIFELEAP_RULE_PATH": str(options.golly / "Rules")}


def run_lifeleap(
    row: Row,
    source: Input,
    options: Namespace,
    limit: float,
    *,
    method: str = "auto",
    watched: bool = False,
) -> Result:
    request = {
        "job": row.job,
        "path": source.path,
        "rule": source.rule,
        "generations": row.generations,
        "megabytes": row.megabytes,
        "threads": options.threads,
        "method": method,
        "watched": watched,
    }
    if isinstance(row.source, Soup):
        request |= {"side": row.source.side, "seed": row.source.seed}
    environment = rule_environment(options)
    return run_child(
        sys.executable, "with_lifeleap.py", request, options.scratch, limit, environment
    )


def repeat_fastest(
    results: dict[str, Result], run_again: Callable[[str], Result], repeats: int, repeated: set[str]
) -> None:
    """Replaces the fastest result by its median, until the fastest is one that was repeated."""
    while (name := fastest(results)) and name not in repeated:
        repeated.add(name)
        results[name] = median([results[name], *(run_again(name) for _ in range(repeats - 1))])


def enter_peers(race: Race, row: Row, source: Input, options: Namespace) -> Callable[[str], Result]:
    """Runs each peer once, and returns the function that runs one again."""
    peers = {}
    for peer in sorted(PEERS, key=lambda peer: peer.name != row.favourite):
        if not peer.can_do(row, source) or (row.peers and not peer.is_among(row.peers)):
            continue
        if options.peers and not peer.is_among(options.peers):
            race.skipped.append(f"{peer.name} (left out by --peers)")
        elif peer.program and not getattr(options, peer.program):
            race.skipped.append(f"{peer.name} (not installed)")
        else:
            peers[peer.name] = peer

    def run(name: str, limit: float = row.limit) -> Result:
        return race.check(name, peers[name].run(row, source, options, limit))

    for name in peers:
        best = fastest(race.peers)
        if best is None:
            race.peers[name] = run(name)
        elif name in MEMORY_PEERS and "memory" in options.parts:
            race.peers[name] = run(name, min(row.limit, MEMORY_SECONDS))
        else:
            race.peers[name] = run(name, limit_to_beat(race.peers[best].seconds, row))
    return run


def repeats_for(row: Row, options: Namespace, entries: dict[str, Entry]) -> int:
    """Short runs are the noisiest, and the cheapest to repeat."""
    if row.repeats or options.repeats == 1:
        return min(options.repeats, row.repeats or 1)
    seconds = sum(entry.runs[0].seconds for entry in entries.values() if entry.runs[0].finished)
    return options.repeats * (QUICK_FACTOR if seconds < QUICK_SECONDS else 1)


def own_repeats(options: Namespace, first: Result) -> int:
    """The repeats for lifeleap's variants, given a run of "auto"."""
    if options.repeats == 1 or not first.finished:
        return 1
    factors = (factor for factor, seconds in CLOSE_FACTORS if first.seconds < seconds)
    return options.repeats * next(factors, 1)


def compare_variants(
    race: Race, row: Row, source: Input, options: Namespace, run: Callable[..., Result]
) -> None:
    """Times "auto" against the forced methods, and against itself when it is watched.

    These differ by less than a host's paging can, so each run finds the memory warm. The race with
    the peers does without that, since it would favour whichever program ends sooner.
    """

    def entry(limit: float = row.limit, **variant: Any) -> Entry:
        def run_warm(limit: float = row.limit) -> Result:
            warm_memory(race.ours.megabytes)
            return run(limit, **variant)

        return Entry([run_warm(limit)], run_warm)

    entries = {}
    if "watched" in options.parts and row.repeats is None and race.ours.finished:
        entries["watched"] = entry(watched=True)
    forced = {
        method: entry(limit_to_beat(race.ours.seconds, row), method=method)
        for method in (row.methods if "methods" in options.parts else ())
        if method != "streamlife" or family(source.rule) == "life"
    }
    race.forced = {method: tried.runs[0] for method, tried in forced.items()}
    if best := fastest(race.forced):
        entries[best] = forced[best]
    if not entries:
        return
    entries["auto"] = entry()
    repeats = own_repeats(options, race.ours)
    take_turns(entries, dict.fromkeys(entries, repeats))
    if best and is_undecided(entries["auto"].runs, entries[best].runs, AUTO_AIM):
        take_turns(entries, dict.fromkeys(("auto", best), UNDECIDED_FACTOR * repeats))
    results = {name: median(variant.runs) for name, variant in entries.items()}
    race.plain, race.watched = results.pop("auto"), results.pop("watched", None)
    race.forced |= results


def note_failures(race: Race, row: Row) -> None:
    ours = {"auto": race.ours, "plain": race.plain, "watched": race.watched, **race.forced}
    for name, result in ours.items():
        if result and result.error:
            race.faults.append(f"lifeleap ({name}) failed with {result.error}")
    if race.ours.cut_off:
        race.faults.append(f"lifeleap did not finish in {row.limit:g} s")


def measure(row: Row, options: Namespace) -> Race:
    race = Race(row.name, row.generations, row.target, population=row.population)
    try:
        source = prepare(row, options)
    except Unavailable as reason:
        race.skipped.append(f"the whole row ({reason})")
        return race

    def run_ours(limit: float = row.limit, **variant: Any) -> Result:
        return race.check("lifeleap", run_lifeleap(row, source, options, limit, **variant))

    entries = {"auto": Entry([run_ours()], run_ours)} if "lifeleap" in options.parts else {}
    run_peer = enter_peers(race, row, source, options) if "peers" in options.parts else None
    if leader := fastest(race.peers):
        entries[leader] = Entry([race.peers[leader]], partial(run_peer, leader))
    repeats = repeats_for(row, options, entries)
    counts = dict.fromkeys(entries, repeats)
    if "auto" in entries:
        counts["auto"] = max(repeats, own_repeats(options, entries["auto"].runs[0]))
    take_turns(entries, counts)
    if leader:
        race.peers[leader] = median(entries[leader].runs)
        repeat_fastest(race.peers, run_peer, repeats, repeated={leader})
    if "auto" in entries:
        race.ours = median(entries["auto"].runs)
        if row.job == "advance" and race.ours.error is None:
            compare_variants(race, row, source, options, run_ours)
        note_failures(race, row)
    return race
