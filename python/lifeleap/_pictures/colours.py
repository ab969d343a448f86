"""Which colour each state gets."""

from __future__ import annotations

from typing import Literal, NamedTuple

from .._arguments import choice
from .._native import Pattern, Rule

Colour = tuple[int, int, int]
ThemeName = Literal["light", "dark"]


def _parse(codes: str) -> list[Colour]:
    return [(red, green, blue) for red, green, blue in map(bytes.fromhex, codes.split())]


class _Theme(NamedTuple):
    paper: Colour
    ink: Colour
    distinct: list[Colour]
    """Told apart with any kind of colour blindness; the first four by a wide margin."""
    fading: list[Colour]
    """Stops on a ramp whose lightness goes steadily towards the paper's."""


_THEMES = {
    "light": _Theme(
        (255, 255, 255),
        (10, 40, 110),
        _parse("3d9be9 eea320 c8235f 14284b 7fd6c2 7a5ad8 7c7a1c b9b9b9"),
        _parse("14284b 2a62b8 c8609f f5a35c fbe7b2"),
    ),
    "dark": _Theme(
        (15, 20, 30),
        (160, 225, 255),
        _parse("3d9be9 eea320 dc267f f2f5fa 7fd6c2 6a4ac8 7c7a1c 858585"),
        _parse("fff3c9 f5a35c c8609f 2a62b8 1b3157"),
    ),
}


def mix(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def css(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def lightness(colour: Colour) -> float:
    return (0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2]) / 255


def _ramp(stops: list[Colour], count: int) -> list[Colour]:
    places = (index * (len(stops) - 1) / count for index in range(count))
    return [mix(stops[int(place)], stops[int(place) + 1], place % 1) for place in places]


def state_colours(rule: Rule, theme: str) -> list[Colour]:
    """A colour for every state, from 0. A rule file's own colours are used in both themes."""
    paper, ink, distinct, fading = _THEMES[choice("theme", theme, *_THEMES)]
    live = rule.states - 1
    from_file = rule.colours
    if from_file:
        # Such colours are chosen for a dark ground, unless the file gives a light one.
        light = lightness(from_file.get(0, (0, 0, 0))) > 0.5
        paper, ink, distinct, fading = _THEMES["light" if light else "dark"]
    if live == 1:
        colours = [paper, ink]
    elif rule._fades() or live > len(distinct):
        colours = [paper, *_ramp(fading, live)]
    else:
        colours = [paper, *distinct[:live]]
    return [from_file.get(state, ours) for state, ours in enumerate(colours)]


class Palette:
    """The colours of a picture. `cells` goes by the state XOR the background, as trees do."""

    def __init__(self, pattern: Pattern, theme: str, *, moving: bool = False) -> None:
        rule = pattern.rule
        colours = state_colours(rule, theme)
        # A moving picture of a background that blinks would flash, so there it is drawn dead.
        background = 0 if moving and rule.states == 2 and rule._blinks() else pattern.background
        self.paper = colours[background]
        stored = range(1 << (rule.states - 1).bit_length())
        self.cells = [colours[min(state ^ background, rule.states - 1)] for state in stored]
        contrast = (0, 10, 40) if lightness(self.paper) > 0.5 else (215, 230, 255)
        self.grid = mix(self.paper, contrast, 0.07)
        self.beyond = mix(self.paper, contrast, 0.16)
        self.text = mix(self.paper, contrast, 0.7)
