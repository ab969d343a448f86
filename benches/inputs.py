"""Finds or makes the file of each row.

Soups are made here, not by lifeleap, so that peers can be measured without it.
"""

import gzip
import random
import re
import subprocess
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from workloads import Row, Soup

# A macrocell can hold more cells than any RLE could list.
CONVERSION_SECONDS = 10


class Unavailable(Exception):
    """Something that a row needs is not on this machine. The message says what."""


@dataclass(frozen=True)
class Input:
    path: Path
    rule: str
    generation: int


def prepare(row: Row, options: Namespace) -> Input:
    if row.job == "soups":
        path = options.scratch / f"{row.name}.txt"
        rng = random.Random(row.source.seed)
        soups = ("$".join(soup_rows(row.source, rng)) + "!\n" for _ in range(row.copies))
        path.write_text("".join(soups))
        return Input(path, row.source.rule, 0)
    return describe(locate(row.source, options))


def locate(source: Soup | str, options: Namespace) -> Path:
    if isinstance(source, Soup):
        return write_soup(source, options.scratch)
    place, name = source.split(":", 1)
    if place == "golly":
        path, advice = options.golly / "Patterns" / name, "install Golly, or give --golly"
    else:
        path, advice = options.patterns and options.patterns / name, "give --patterns"
    if not (path and path.is_file()):
        raise Unavailable(f"{name} was not found: {advice}")
    return path


def describe(path: Path) -> Input:
    """Reads the rule and the generation from the head of a file."""
    with path.open("rb") as file:
        compressed = file.read(2) == b"\x1f\x8b"
    with (gzip.open if compressed else open)(path, "rt", encoding="latin-1") as file:
        head = file.read(200_000)
    rule = re.search(r"^(?:x\b.*rule *= *|#R +|#RULE +)(\S+)", head, re.MULTILINE)
    generation = re.search(r"^(?:#G +|#CXRLE.*Gen=)(\d+)", head, re.MULTILINE)
    return Input(path, rule[1] if rule else "B3/S23", int(generation[1]) if generation else 0)


def soup_rows(soup: Soup, rng: random.Random) -> Iterator[str]:
    """Yields each row of a soup as RLE."""
    states = "bo" if soup.colours == 1 else "." * soup.colours + "ABCDEFGH"[: soup.colours]
    for _ in range(soup.side):
        cells = "".join(rng.choices(states, k=soup.side))
        yield re.sub(r"(.)\1+", lambda run: f"{len(run[0])}{run[1]}", cells)


def write_soup(soup: Soup, folder: Path) -> Path:
    rule = re.sub(r"\W", "_", soup.rule)
    path = folder / f"soup-{soup.side}-{rule}-{soup.colours}-{soup.seed}.rle"
    if not path.exists():
        with path.open("w") as file:
            file.write(f"x = {soup.side}, y = {soup.side}, rule = {soup.rule}\n")
            for y, row in enumerate(soup_rows(soup, random.Random(soup.seed)), 1):
                row += "!" if y == soup.side else "$"
                file.writelines(line + "\n" for line in re.findall(r".{0,69}\D", row))
    return path


def converted(source: Input, extension: str, options: Namespace) -> Input:
    """The pattern as ".mc" or ".rle", for a peer that reads no other, if Golly can convert it."""
    if extension in source.path.suffixes or not options.bgolly:
        return source
    path = options.scratch / f"{source.path.name}{extension}"
    if not path.exists():
        command = [options.bgolly, "-a", "HashLife", "-m", "0", "-o", path, source.path]
        try:
            subprocess.run(command, capture_output=True, check=True, timeout=CONVERSION_SECONDS)
        except subprocess.SubprocessError:
            path.unlink(missing_ok=True)
            return source
    return describe(path)
