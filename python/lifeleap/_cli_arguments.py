"""The grammar of the `lifeleap` command."""

from __future__ import annotations

import argparse
import re
from typing import NoReturn

from ._native import __version__
from ._typed_numbers import parse_integer

EXAMPLES = """examples:
  lifeleap run replicator 12e30
  lifeleap run gemini.mc.gz 2^25 -o later.mc --checkpoint gemini-run.mc --memory 2GB
  lifeleap census 1e6 --seed k_mine --checkpoint census.json
  lifeleap info --json soup.rle
  lifeleap convert glider.cells glider.rle
  lifeleap animate gosper-gun gun.gif --frames 60
  lifeleap run acorn 5206 -o - | lifeleap render - ash.png"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"lifeleap: {' '.join(message.split())} (see {self.prog} --help)\n")


def integer(text: str) -> int:
    try:
        return parse_integer(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def count(text: str) -> int:
    if (number := integer(text)) < 0:
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is negative")
    return number


def image_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,9})(?:x([0-9]{1,9}))?", text.lower())):
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a size such as 512 or 800x600")
    return int(match[1]), int(match[2] or match[1])


def build_parser() -> Parser:
    parser = Parser(
        prog="lifeleap",
        description="Run, inspect, convert, draw and film cellular automata on the infinite plane.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"lifeleap {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, purpose: str, takes_pattern: bool = True) -> Parser:
        parser = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        add = parser.add_argument
        if takes_pattern:
            add("pattern", help="a file, - for standard input, or a built-in name such as acorn")
        add("--rule", help="use this rule, whatever the pattern's own: B36/S23, HighLife, ...")
        add("--memory", metavar="SIZE", help="the memory budget, such as 500MB or 4GB")
        add("--json", action="store_true", help="report as one line of JSON")
        return parser

    def long_run(parser: Parser) -> Parser:
        add = parser.add_argument
        add("--timeout", type=float, metavar="SECONDS", help="give up then, with status 124")
        add("--threads", type=int, metavar="N", help="use at most this many (default: all cores)")
        add("--no-progress", action="store_true", help="show no progress bar")
        return parser

    formats = "in the format of its extension (.rle, .mc, .cells, .lif, and .gz after any of them)"
    output_help = f"the file to write, {formats}; - writes RLE to standard output"

    run = long_run(command("run", "advance a pattern by any number of generations"))
    add = run.add_argument
    add("generations", type=count, help="how many, exactly: 1000, 12e30, 2^100, 3*2^20+1")
    add("-o", "--output", metavar="FILE", help=output_help)
    add(
        "--method",
        choices=["auto", "hashlife", "tiles", "ships", "wires", "cells", "streamlife"],
        default="auto",
        help="all give the same cells (default: auto)",
    )

    census = long_run(command("census", "count the objects that soups leave", takes_pattern=False))
    add = census.add_argument
    add("soups", type=count, help="how many: 1000, 1e6, 2^20")
    add("--seed", metavar="TEXT", help="each soup's seed is this and a number (default: random)")
    add("--first", type=count, default=0, metavar="N", help="the first soup's number (default: 0)")
    add("--symmetry", default="C1", help="one of Catagolue's, such as D8_1 (default: C1)")
    add("--max-generations", type=count, default=100_000, metavar="N", help="for each soup")
    add("--max-population", type=count, metavar="N", help="for each soup")

    for add in (run.add_argument, census.add_argument):
        add("--checkpoint", metavar="FILE", help="keep the run's state here, and resume from it")
        add(
            "--checkpoint-every",
            type=float,
            default=60,
            metavar="SECONDS",
            help="the time between checkpoints (default: 60)",
        )

    command("info", "report a pattern's rule, generation, population and extent")

    add = command("convert", "write a pattern in another format").add_argument
    add("output", help=output_help)

    def picture(name: str, purpose: str, output_help: str, side: int) -> Parser:
        parser = command(name, purpose)
        add = parser.add_argument
        add("output", help=output_help)
        size_help = f"(default: {side}x{side})"
        add("--size", type=image_size, default=(side, side), metavar="WxH", help=size_help)
        add(
            "--box",
            type=integer,
            nargs=4,
            metavar=("X", "Y", "WIDTH", "HEIGHT"),
            help="the cells to draw (default: all)",
        )
        add("--theme", choices=["light", "dark"], default="light", help="(default: light)")
        return parser

    picture_help = "the picture to write, in the format of its extension, such as .png"
    picture("render", "draw a pattern, at any scale", picture_help, 512)

    add = long_run(picture("animate", "film a run", "the .gif file to write", 400)).add_argument
    add("--frames", type=count, default=100, metavar="N", help="(default: 100)")
    add("--step", type=count, default=1, metavar="N", help="generations a frame (default: 1)")
    add("--fps", type=float, default=20, metavar="N", help="frames a second (default: 20)")
    add("--follow", action="store_true", help="move the view with the pattern")
    add("--no-caption", action="store_true", help="leave out the generation")
    return parser
