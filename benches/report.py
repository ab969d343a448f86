"""The races as Markdown."""

from statistics import geometric_mean

from process import Result
from programs import PEERS
from race import Race
from rows import GROUPS, Row


def work_of(row: Row) -> str:
    count = f"2^{row.size.bit_length() - 1}" if row.size.bit_count() == 1 else f"{row.size:,}"
    return {"advance": count, "series": count, "census": f"{count} soups"}.get(row.job, "-")


def figure(number: float, is_bound: bool = False) -> str:
    return (">" if is_bound else "") + (f"{number:,.0f}" if number >= 100 else f"{number:.3g}")


def seconds_of(result: Result | None) -> str:
    return figure(result.seconds, result.cut_off) if result and not result.error else "-"


def versus(race: Race, rival: str | None) -> list[str]:
    ratio, result = race.ratio(rival), race.results.get(rival)
    return [seconds_of(result), f"{figure(ratio, result.cut_off)}x" if ratio else "-"]


def cells_of(race: Race, has_baseline: bool) -> list[str]:
    row, ours, peer = race.row, race.results["lifeleap"], race.best_peer
    time = seconds_of(ours)
    if row.job == "census" and ours.finished:
        time += f" ({row.size / ours.seconds:,.0f} a second)"
    cells = [row.name, work_of(row), time, figure(ours.megabytes) if ours.megabytes else "-"]
    cells += [PEERS[peer][0] if peer else "-", *versus(race, peer)]
    return cells + (versus(race, "baseline") if has_baseline else [])


def means(races: list[Race]) -> list[str]:
    lines = []
    for group in "main", "classic":
        among = [race for race in races if race.row in GROUPS[group]]
        for title, rivals in [
            ("the fastest peer", [(race, race.best_peer) for race in among]),
            ("the baseline", [(race, "baseline") for race in among]),
        ]:
            if known := [(race, rival) for race, rival in rivals if race.ratio(rival)]:
                mean = geometric_mean(race.ratio(rival) for race, rival in known)
                text = figure(mean, any(race.results[rival].cut_off for race, rival in known))
                lines.append(f"- Geometric mean of {len(known)} {group} rows: {text}x {title}")
    return lines


def table(head: list[str], body: list[list[str]]) -> list[str]:
    return [f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *body)]


def markdown(machine: str, races: list[Race]) -> str:
    has_baseline = any("baseline" in race.results for race in races)
    head = ["Row", "Generations", "lifeleap, s", "MB", "Fastest peer", "Peer, s", "Ratio"]
    head += ["Baseline, s", "Ratio"] if has_baseline else []
    body = [cells_of(race, has_baseline) for race in races if race.results]
    notes = [f"- Skipped in {r.row.name}: {', '.join(r.skipped)}" for r in races if r.skipped]
    notes += [f"- FAULT in {race.row.name}: {fault}" for race in races for fault in race.faults]
    return "\n".join([machine, "", *table(head, body), "", *means(races), *notes, ""])
