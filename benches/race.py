"""Measures one row: lifeleap, the baseline and the peers."""

import sys
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from process import Result
from programs import PEERS, Task, run_lifeleap
from rows import Row

OWN_LIMIT = 900
# A peer is ended once it has taken this many times the best peer's time: it can no longer matter.
PATIENCE = 1.25
# The limit is kept by another process, so a very short one would be mostly noise.
LEAST_LIMIT = 0.5


@dataclass
class Race:
    """The median run of "lifeleap", of "baseline" and of each peer."""

    row: Row
    results: dict[str, Result] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def best_peer(self) -> str | None:
        """The fastest that finished, or else the first to be cut off."""
        ran = {name: run for name, run in self.results.items() if name in PEERS and not run.error}
        return min(ran, key=lambda name: (ran[name].cut_off, ran[name].seconds), default=None)

    def ratio(self, rival: str | None) -> float | None:
        """The rival's time over ours. It is a lower bound if the rival was cut off."""
        ours, theirs = self.results.get("lifeleap"), self.results.get(rival)
        if ours and ours.finished and theirs and not theirs.error:
            return theirs.seconds / ours.seconds
        return None


def measure(task: Task) -> Race:
    row, options, race = task.row, task.options, Race(task.row)
    limit = options.limit or row.limit
    entrants = {
        "lifeleap": partial(run_lifeleap, Path(sys.executable), task, OWN_LIMIT, options.method)
    }
    if options.baseline:
        entrants["baseline"] = partial(run_lifeleap, options.baseline, task, OWN_LIMIT)
    race.results = {name: run() for name, run in entrants.items()}
    for name in row.peers:
        family = name.split("-")[0]
        if {name, family}.isdisjoint(options.peers):
            continue
        if not options.programs[family]:
            race.skipped.append(f"{name} (not installed)")
            continue
        run, best = partial(PEERS[name][1], options.programs[family], task), race.best_peer
        to_beat = max(LEAST_LIMIT, PATIENCE * race.results[best].seconds) if best else limit
        race.results[name] = run(min(limit, to_beat))
        entrants[name] = partial(run, limit)

    # They take turns, so that a busy spell of the machine falls on all alike.
    runs = {name: [first] for name, first in race.results.items()}
    leaders = [name for name in ("lifeleap", "baseline", race.best_peer) if name in runs]
    for _ in range(options.repeats - 1):
        for name in leaders:
            if runs[name][0].finished and runs[name][0].seconds < options.slow:
                runs[name].append(entrants[name]())
    for name, each in runs.items():
        race.results[name] = sorted(each, key=lambda run: run.seconds)[len(each) // 2]
    check(race, runs)
    return race


def check(race: Race, runs: dict[str, list[Result]]) -> None:
    """Notes each failure, and each answer that differs from the known one or from lifeleap's."""
    expected = race.row.answer
    for name, run in ((name, run) for name, each in runs.items() for run in each):
        if run.finished and expected is None:
            expected = run.answer
        elif run.finished and run.answer != expected:
            race.faults.append(f"{name} counted {run.answer:,}, not {expected:,}")
        elif name == "lifeleap" and not run.finished:
            race.faults.append(f"lifeleap failed: {run.error or 'out of time'}")
        elif run.error:
            race.skipped.append(f"{name} ({run.error[:100]})")
