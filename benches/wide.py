"""The wide race: a part of Golly's own collection, against Golly and among lifeleap's methods.

A file's work is the furthest generation, at most 2^40, that Golly's fitting algorithms reach by
doubling their step for 1.5 s. Golly's time is the better of that run and one jump. Files that take
Golly under 0.1 s are left out. The exit status is 1 if answers disagree or lifeleap fails.
"""

import argparse
import json
import re
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import lifeleap as ll
from process import Process, Result
from programs import PEERS, Task, golly_command, run_lifeleap
from report import figure, seconds_of, table
from rows import Row, golly
from run import parser_of, set_up

DOUBLING_SECONDS = 1.5
FURTHEST = 2**40
LEAST_SECONDS = 0.1
OWN_LIMIT = 60
# Forced methods are allowed this much more than "auto" took, and "auto" is forgiven as much.
GRACE = 0.05
PATTERN_FILE = re.compile(r"\.(rle|mc|lif|mcl)(\.gz)?$")


@dataclass
class Heat:
    """One file's runs. Those of lifeleap are by the number of threads and the method."""

    name: str
    size: int
    golly: Result | None = None
    ours: dict[tuple[int, str], Result] = field(default_factory=dict)

    def over_golly(self, threads: int) -> float:
        return self.golly.seconds / self.ours[threads, "auto"].seconds

    def best_forced(self, threads: int) -> tuple[str, float] | None:
        """The fastest forced method, unless all were cut off as slower than "auto"."""
        forced = [(run.seconds, key[1]) for key, run in self.runs(threads) if key[1] != "auto"]
        return min(forced)[::-1] if forced else None

    def over_forced(self, threads: int) -> float:
        best = self.best_forced(threads)
        return max(0, self.ours[threads, "auto"].seconds - GRACE) / best[1] if best else 0

    def runs(self, threads: int) -> list[tuple[tuple[int, str], Result]]:
        return [(key, run) for key, run in self.ours.items() if key[0] == threads and run.finished]

    def fault(self) -> str | None:
        for (_, method), run in self.ours.items():
            if method == "auto" and not run.finished:
                return run.error or "out of time"
        runs = [run for run in (self.golly, *self.ours.values()) if run and run.finished]
        return "the answers differ" if len({run.answer for run in runs} - {None}) > 1 else None


def fitting_peers(rule: ll.Rule) -> list[str]:
    if rule.range > 1:
        return ["golly-larger"]
    if re.match("JvN29|Nobili32|Hutton32", rule.name):
        return ["golly-jvn"]
    by_family = {"two-state": ["golly-hash", "golly-quick"], "generations": ["golly-generations"]}
    return by_family.get(rule.family, ["golly-table"])


def doubling_run(task: Task, peer: str) -> tuple[int, float, str]:
    """The furthest generation that `peer` reaches, the negative of its time, and `peer`."""
    command = golly_command(peer, task.options.programs["golly"], task, "-2", "-m", FURTHEST)
    process = Process(command, task.folder, DOUBLING_SECONDS, start=r"\S+ pop ")
    counted = [float(match[1]) for _, match in process.find(r"(\S+) pop ")]
    reached = [match[1] for _, match in process.find(r"[\d.e+-]+ ([\d,]+)$")]
    steps = zip(reached, counted, strict=False)
    steps = [(int(size.replace(",", "")), counted[0] - when, peer) for size, when in steps]
    return max((step for step in steps if step[0] <= FURTHEST), default=(0, 0, peer))


def run_heat(name: str, options: argparse.Namespace, sizes: dict[str, list]) -> Heat | None:
    pattern = golly(name)({"golly": options.golly / "Patterns"})
    with tempfile.TemporaryDirectory(prefix="lifeleap-bench-") as folder:
        task = Task(Row(name, golly(name), 0, ()), pattern, Path(folder), options)
        if name not in sizes:
            sizes[name] = max(doubling_run(task, peer) for peer in fitting_peers(pattern.rule))
        size, doubling, peer = sizes[name][0], -sizes[name][1], sizes[name][2]
        if doubling < LEAST_SECONDS:
            return None
        task.row, heat = Row(name, golly(name), size, ()), Heat(name, size)
        if "none" not in options.peers:
            jump = PEERS[peer][1](options.programs["golly"], task, doubling)
            heat.golly = jump if jump.finished and jump.seconds < doubling else Result(doubling)
            if heat.golly.seconds < LEAST_SECONDS:
                return None
        is_forced = options.forced and pattern.rule.family == "two-state"
        for threads in options.thread_counts:
            options.threads, limit = threads, OWN_LIMIT
            for method in ["auto", *(["hashlife", "tiles", "ships"] if is_forced else [])]:
                heat.ours[threads, method] = run_lifeleap(Path(sys.executable), task, limit, method)
                limit = heat.ours[threads, "auto"].seconds + GRACE
        return heat


def against_golly(heats: list[Heat], threads: int) -> list[str]:
    heats = sorted(heats, key=lambda heat: heat.over_golly(threads))
    ratios = [heat.over_golly(threads) for heat in heats]
    rows = [
        [heat.name, f"{heat.size:,}", *map(seconds_of, runs), f"{figure(ratio)}x"]
        for heat, ratio in zip(heats, ratios, strict=True)
        for runs in [(heat.ours[threads, "auto"], heat.golly)]
    ]
    slower, over_2 = sum(ratio < 1 for ratio in ratios), sum(ratio > 2 for ratio in ratios)
    return [
        *table(["File", "Generations", "lifeleap, s", "Golly, s", "Ratio"], rows),
        "",
        f"- {len(heats)} files on {threads} threads: median {figure(median(ratios))}x Golly, "
        f"{over_2} over 2x, {slower} slower",
        "",
    ]


def against_forced(heats: list[Heat], threads: int) -> list[str]:
    heats = sorted(heats, key=lambda heat: -heat.over_forced(threads))
    ratios = [heat.over_forced(threads) for heat in heats]
    rows = [
        [heat.name, seconds_of(heat.ours[threads, "auto"]), best[0], figure(best[1]), figure(ratio)]
        for heat, ratio in zip(heats, ratios, strict=True)
        if ratio > 1 and (best := heat.best_forced(threads))
    ]
    return [
        *table(["File", "auto, s", "Best forced", "Forced, s", f"(auto - {GRACE}) / forced"], rows),
        "",
        f"- {len(heats)} two-state files on {threads} threads: at worst {figure(ratios[0])}x the "
        f"best forced method, {sum(ratio <= 1.5 for ratio in ratios)} within 1.5x",
        "",
    ]


def markdown(machine: str, heats: list[Heat], thread_counts: list[int]) -> str:
    lines, sound = [machine, ""], [heat for heat in heats if not heat.fault()]
    if raced := [heat for heat in sound if heat.golly]:
        lines += against_golly(raced, thread_counts[-1])
    for threads in thread_counts:
        if forced := [heat for heat in sound if (threads, "tiles") in heat.ours]:
            lines += against_forced(forced, threads)
    lines += [f"- FAULT in {heat.name}: {heat.fault()}" for heat in heats if heat.fault()]
    return "\n".join([*lines, ""])


def main() -> int:
    parser = parser_of(__doc__)
    parser.add_argument("--part", default="0/3", help="K/N is every Nth file from the Kth")
    parser.add_argument("--match", default="", help="only files whose path holds this expression")
    parser.add_argument(
        "--forced", action="store_true", help="race forced methods, on 1 thread too"
    )
    options = parser.parse_args()
    machine, heats, (first, step) = set_up(options), [], map(int, options.part.split("/"))
    threads = options.threads or ll.stats().threads
    options.thread_counts = sorted({1, threads}) if options.forced else [threads]
    # Finding each file's work takes longer than the race, so it is kept.
    sizes_file, folder = options.output / "wide-sizes.json", options.golly / "Patterns"
    sizes = json.loads(sizes_file.read_text()) if sizes_file.exists() else {}
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    names = [name for name in names if PATTERN_FILE.search(name)][first::step]
    try:
        for name in (name for name in names if re.search(options.match, name)):
            print(f"{name} ...", file=sys.stderr, flush=True)
            heats += filter(None, [run_heat(name, options, sizes)])
            ll.clear_cache()
    finally:
        sizes_file.write_text(json.dumps(sizes, indent=1))
        text = markdown(machine, heats, options.thread_counts)
        (options.output / "wide.md").write_text(text)
        print(text, end="")
    return 1 if any(heat.fault() for heat in heats) else 0


if __name__ == "__main__":
    sys.exit(main())
