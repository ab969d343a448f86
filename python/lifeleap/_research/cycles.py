"""The statistics of an oscillator or a ship."""

from __future__ import annotations

from typing import NamedTuple, SupportsIndex

from .._native import Pattern
from .fates import period_of


class Analysis(NamedTuple):
    """What `Pattern.analyse` found."""

    kind: str
    period: int
    displacement: tuple[int, int]
    mod: int
    """The least number of generations after which it comes back, perhaps turned or mirrored."""
    heat: float
    """The mean number of cells that change in a generation."""
    volatility: float | None
    """The rotor's share of the envelope. None for a ship, like the rotor and the stator."""
    symmetry: str
    """Catagolue's name for the symmetry that every phase has, such as "D8_1"."""
    min_population: int
    max_population: int
    rotor: Pattern | None
    """The cells that change."""
    stator: Pattern | None
    """The live cells that never change."""
    envelope: Pattern
    """The cells that are live in any phase of one period."""


Analysis.__module__ = "lifeleap"


def analyse(self: Pattern, *, max_generations: SupportsIndex = 10_000) -> Analysis:
    """The mod, heat, volatility, symmetry and more of a still life, an oscillator or a ship.

    It is a ValueError if the pattern does not come back within `max_generations`.
    """
    phase = self._unmarked("analyse()").with_metadata(name=None, author=None, comments=None)
    if not phase:
        raise ValueError("analyse() needs a pattern with cells")
    cycle = period_of(phase, max_generations, "analyse()")
    period, displacement = cycle.period, cycle.displacement
    assert period is not None and displacement is not None

    first = at_origin(phase._unrolled())
    images = {name: at_origin(first.transform(name)) for name in first._orientations()}
    symmetries = {name for name, image in images.items() if image == first}
    cells = envelope = foreground(phase)
    rotor, populations, changes, mod = cells - cells, [], 0, period
    for generation in range(1, period + 1):
        populations.append(phase.population)
        phase = phase.advance(1)
        changed = cells._differences(later := foreground(phase))
        envelope, rotor, cells = envelope | cells, rotor | changed, later
        changes += changed.population
        if mod == period and period % generation == 0:
            mod = generation if at_origin(phase._unrolled()) in images.values() else mod

    stays = displacement == (0, 0)
    return Analysis(
        kind=cycle.kind,
        period=period,
        displacement=displacement,
        mod=mod,
        heat=changes / period,
        volatility=rotor.population / envelope.population if stays else None,
        symmetry=symmetry_name(first, symmetries, is_hexagonal="rot60" in images),
        min_population=min(populations),
        max_population=max(populations),
        rotor=envelope & rotor if stays else None,
        stator=envelope - rotor if stays else None,
        envelope=envelope,
    )


def at_origin(pattern: Pattern) -> Pattern:
    x, y, *_ = pattern.bounding_box or (0, 0)
    return pattern.shift(-x, -y)


def foreground(pattern: Pattern) -> Pattern:
    """The cells that differ from the background, on background 0."""
    if pattern.background == 0:
        return pattern
    return pattern._map_states({pattern.background: 0, 0: pattern.background}, pattern.rule)


def symmetry_name(pattern: Pattern, symmetries: set[str], *, is_hexagonal: bool) -> str:
    has_mirror = any(name.startswith(("flip", "swap")) for name in symmetries)
    group = f"{'D' if has_mirror else 'C'}{len(symmetries)}"
    if is_hexagonal or group == "C1":
        return group
    *_, width, height = pattern.bounding_box or (0, 0)
    # How many cells touch the centre, or lie side by side at the mirror.
    columns, rows = 2 - width % 2, 2 - height % 2
    if group == "D2" and symmetries & {"flip_x", "flip_y"}:
        return f"D2_+{columns if 'flip_x' in symmetries else rows}"
    if group == "D2":
        return "D2_x"
    mirrors = "" if group != "D4" else "+" if "flip_x" in symmetries else "x"
    return f"{group}_{mirrors}{columns * rows}"
