"""The results as Markdown."""

import statistics
from collections.abc import Iterator

from figures import Record
from peers import MEMORY_PEERS, PEERS
from process import Result
from race import Race
from turns import fastest
from workloads import MEANS, TABLES, rows_named


def table(header: list[str], lines: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *lines]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def time_of(result: Result | None) -> str:
    if result is None:
        return "-"
    if result.error:
        return "failed"
    return (">" if result.cut_off else "") + number(result.seconds)


def memory_of(result: Result | None) -> str:
    if result is None or result.error:
        return "-"
    return (">" if result.cut_off else "") + number(result.megabytes)


def against(ratio: float, target: float) -> str:
    return f"{ratio:.2f}x" + ("" if ratio >= target else f" (under {target:g}x)")


def count(generations: int) -> str:
    is_power = generations > 64 and generations.bit_count() == 1
    return f"2^{generations.bit_length() - 1}" if is_power else f"{generations:,}"


def times(races: list[Race]) -> str:
    names = sorted(peer.name for peer in PEERS if any(peer.name in race.peers for race in races))
    lines = []
    for race in races:
        best = fastest(race.peers)
        peers = [time_of(race.peers.get(name)) for name in names]
        lines.append(
            [
                race.name,
                count(race.generations),
                "-" if race.population is None else f"{race.population:,}",
                time_of(race.ours),
                ("" if best else ">") + against(race.ratio, race.target) if race.ratio else "-",
                *(f"**{t}**" if name == best else t for name, t in zip(names, peers, strict=True)),
            ]
        )
    return table(["Row", "Generations", "Population", "lifeleap", "Ratio", *names], lines)


def means(races: list[Race]) -> Iterator[str]:
    ratios = {race.name: race.ratio for race in races if race.ratio}
    for names, target in MEANS:
        rows = [row.name for row in rows_named(names)]
        if measured := [ratios[name] for name in rows if name in ratios]:
            mean = against(statistics.geometric_mean(measured), target)
            extent = f"{len(measured)} of {len(rows)} rows"
            yield f"- Geometric mean over {', '.join(names)} ({extent}): {mean}"


def excess(result: Result | None, baseline: Result | None) -> str:
    if result and baseline and result.finished and baseline.finished:
        return f"{result.seconds / baseline.seconds - 1:+.0%}"
    return "-"


def methods_and_memory(races: list[Race]) -> str:
    methods = ("hashlife", "tiles", "streamlife")
    lines = [
        [
            race.name,
            time_of(race.plain or race.ours),
            *(time_of(race.forced.get(method)) for method in methods),
            excess(race.plain, race.forced.get(fastest(race.forced))),
            excess(race.watched, race.plain),
            memory_of(race.ours),
            memory_of(next((race.peers[n] for n in MEMORY_PEERS if n in race.peers), None)),
        ]
        for race in races
    ]
    costs = ["auto over the best", "Cost of progress and timeout"]
    return table(["Row", "auto", *methods, *costs, "lifeleap, MB", "Golly hashing, MB"], lines)


def figure_line(figure: Record) -> list[str]:
    value, most, least = figure["value"], figure["at_most"], figure["at_least"]
    target = f"at most {number(most)}" if most else f"at least {number(least)}"
    met = value <= most if most else value >= least
    measured = f"{number(value)} {figure['unit']}"
    return [figure["description"], measured, target + ("" if met else " (missed)")]


def skipped(races: list[Race], figures: list[Record]) -> Iterator[str]:
    for race in races:
        if race.skipped:
            yield f"- {race.name}: {', '.join(race.skipped)}"
        for name, result in race.peers.items():
            if result.error:
                yield f"- {race.name}: {name} failed with {result.error}"
    yield from (f"- {f['name']}: {f['skipped']}" for f in figures if "skipped" in f)


def faults(races: list[Race], figures: list[Record]) -> Iterator[str]:
    yield from (f"- {race.name}: {fault}" for race in races for fault in race.faults)
    yield from (f"- {f['name']}: {f['error']}" for f in figures if "error" in f)


def markdown(machine: dict[str, str], races: list[Race], figures: list[Record]) -> str:
    run = [race for race in races if race.ours or race.peers]
    sections = {"Machine": "\n".join(f"- {name}: {text}" for name, text in machine.items())}
    for title, rows in TABLES.items():
        if chosen := [race for race in run if race.name in {row.name for row in rows}]:
            sections[f"Seconds: {title}"] = times(chosen)
    sections["Means"] = "\n".join(means(run))
    sections["Methods and memory"] = methods_and_memory(run) if run else ""
    if lines := [figure_line(figure) for figure in figures if "value" in figure]:
        sections["Figures"] = table(["Figure", "Measured", "Target"], lines)
    sections["Skipped"] = "\n".join(skipped(races, figures))
    sections["Faults"] = "\n".join(faults(races, figures))
    return "\n\n".join(f"## {title}\n\n{body}" for title, body in sections.items() if body) + "\n"
