"""The common names of objects, and a census as a table."""

from __future__ import annotations

import html
from collections import Counter

from .._native import Settlement

COMMON_NAMES = {
    "xs4_33": "block",
    "xs4_252": "tub",
    "xs5_253": "boat",
    "xs6_696": "beehive",
    "xs6_356": "ship",
    "xs6_25a4": "barge",
    "xs6_39c": "aircraft carrier",
    "xs6_bd": "snake",
    "xs7_2596": "loaf",
    "xs7_25ac": "long boat",
    "xs7_178c": "eater 1",
    "xs7_3lo": "long snake",
    "xs8_6996": "pond",
    "xs8_69ic": "mango",
    "xs8_25ak8": "long barge",
    "xs8_35ac": "long ship",
    "xs8_3pm": "shillelagh",
    "xs8_178k8": "tub with tail",
    "xs8_312ko": "canoe",
    "xs8_32qk": "hook with tail",
    "xs8_31248c": "very long snake",
    "xs9_31ego": "integral sign",
    "xs9_4aar": "hat",
    "xs9_25ako": "very long boat",
    "xs9_178ko": "trans-boat with tail",
    "xs9_178kc": "cis-boat with tail",
    "xs10_g8o652z01": "boat-tie",
    "xs10_35ako": "very long ship",
    "xs10_32qr": "block on table",
    "xs10_69ar": "loop",
    "xs10_178kk8": "beehive with tail",
    "xs11_g8o652z11": "boat tie ship",
    "xs11_g0s453z11": "elevener",
    "xs12_g8o653z11": "ship-tie",
    "xs12_raar": "table on table",
    "xs13_g88m96z121": "beehive at loaf",
    "xs14_g88m952z121": "half-bakery",
    "xs14_69bqic": "paperclip",
    "xs14_g88b96z123": "big S",
    "xs14_69bo8a6": "fourteener",
    "xs15_354cgc453": "moose antlers",
    "xs16_g88m996z1221": "bipond",
    "xs17_2ege1ege2": "twin hat",
    "xs18_rhe0ehr": "dead spark coil",
    "xp2_7": "blinker",
    "xp2_7e": "toad",
    "xp2_318c": "beacon",
    "xp2_2a54": "clock",
    "xp2_31ago": "bipole",
    "xp2_rhewehr": "spark coil",
    "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401": "pulsar",
    "xp4_37bkic": "mold",
    "xp5_idiidiz01w1": "octagon 2",
    "xp6_ccb7w66z066": "unix",
    "xp8_gk2gb3z11": "figure eight",
    "xp14_j9d0d9j": "tumbler",
    "xp15_4r4z4r4": "pentadecathlon",
    "xq4_153": "glider",
    "xq4_6frc": "lightweight spaceship",
    "xq4_27dee6": "middleweight spaceship",
    "xq4_27deee6": "heavyweight spaceship",
    "xq7_3nw17862z6952": "loafer",
    "xq10_o5995ozes88sezw33": "copperhead",
}
# The codes of growth spell no cells.
NAMES = COMMON_NAMES | {
    "yl144_1_16_afb5f3db909e60548f086e22ee3353ac": "block-laying switch engine",
    "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326": "glider-producing switch engine",
}


def common_name(apgcode: str) -> str | None:
    """What Life's commonest objects are called, such as "block" for "xs4_33". None for others."""
    if not isinstance(apgcode, str):
        kind = type(apgcode).__name__
        raise TypeError(f"expected an apgcode, as Pattern.apgcode() gives it, not {kind}")
    return NAMES.get(apgcode.strip())


class Census(Counter[str]):
    """A `Counter` of apgcodes that prints as a table, with the objects' common names."""

    __module__ = "lifeleap"

    def _rows(self) -> list[tuple[str, str, str]]:
        rows = [(f"{n:,}", str(code), NAMES.get(code, "")) for code, n in self.most_common()]
        return [("count", "apgcode", "name"), *rows]

    def __str__(self) -> str:
        rows = self._rows()
        digits, letters = (max(len(row[column]) for row in rows) for column in (0, 1))
        return "\n".join(
            f"{n:>{digits}}  {code:{letters}}  {name}".rstrip() for n, code, name in rows
        )

    def _repr_html_(self) -> str:
        def line(tag: str, row: tuple[str, str, str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in row) + "</tr>"

        head, *body = self._rows()
        return f"<table>{line('th', head)}{''.join(line('td', row) for row in body)}</table>"


def heading(settlement: Settlement) -> str | None:
    if settlement.settled:
        return f"Settled after {settlement.lifespan:,} generations"
    return "Grows for ever" if settlement.census else None


def as_text(self: Settlement) -> str:
    return f"{text}\n{Census(self.census)}" if (text := heading(self)) else repr(self)


def as_html(self: Settlement) -> str | None:
    return f"<p>{text}</p>{Census(self.census)._repr_html_()}" if (text := heading(self)) else None
