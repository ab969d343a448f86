"""The rows of the benchmark, as data. A new row is one more line in `GROUPS`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import lifeleap as ll

# The folders "golly" (Golly's patterns) and "large", by name.
Folders = dict[str, Path]
Source = Callable[[Folders], ll.Pattern]


@dataclass(frozen=True)
class Row:
    """One workload. `job` is a function of each script in `children`, and `size` its argument."""

    name: str
    source: Source
    size: int
    peers: tuple[str, ...]  # The likeliest winner first: its time cuts the others short.
    answer: int | None = None  # Where it is not known, the programs must only agree.
    job: str = "advance"
    moves_by: tuple[int, int] | None = None  # For a whole cycle, up to sign and axis.
    limit: float = 30  # Seconds for one run of a peer.


def golly(name: str) -> Source:
    return lambda folders: ll.load(folders["golly"] / name)


def large(name: str) -> Source:
    return lambda folders: ll.load(folders["large"] / name)


def soup(side: int, rule: str = "B3/S23") -> Source:
    return lambda _: ll.soup(side, side, seed=1, rule=rule)


def marked(source: Source) -> Source:
    """The pattern under LifeHistory, with every hundredth cell marked."""

    def make(folders: Folders) -> ll.Pattern:
        plain = source(folders)
        return plain.to_history().with_cells(dict.fromkeys(sorted(plain.cells())[::100], 3))

    return make


def tinted_soup(_: Folders) -> ll.Pattern:
    """Life on the odd states of 255, with inherited tints and a trail that fades."""
    sets = {"on": range(1, 255, 2), "off": range(0, 255, 2), "tint": range(3, 64, 2)}
    lines = ["@RULE Tinted", "@TABLE", "n_states:255", "neighborhood:Moore", "symmetries:permute"]
    lines += [f"var {name}={{{','.join(map(str, states))}}}" for name, states in sets.items()]
    lines += ["var any={on,off}", f"off,tint,tint,{{on}},{'{off},' * 5}tint"]
    lines += [f"off,{'{on},' * 3}{'{off},' * 5}1", f"on,{{on}},{{on}},{{any}},{'{off},' * 5}on"]
    lines += [f"on,{'{any},' * 8}2", *(f"{n},{'{any},' * 8}{n + 2}" for n in range(2, 254, 2))]
    tints = ll.soup(256, 256, seed=1, rule="345/2/32").to_array()
    return ll.Pattern.from_array(
        2 * tints + (tints > 0), rule=ll.Rule.from_source("\n".join(lines))
    )


def ash(folders: Folders) -> ll.Pattern:
    """A million cells of what a soup leaves."""
    return soup(5500)(folders).advance(4096)


def geminis(count: int) -> Source:
    """Copies of Gemini that never meet. A hundred have about as many cells as a 0E0P metaglider."""

    def make(folders: Folders) -> ll.Pattern:
        one, copies = GEMINI(folders), ll.Pattern()
        for index in range(count):
            copies |= one.shift(5_000_003 * index, 7 * index)
        return copies

    return make


def blocks(_: Folders) -> ll.Pattern:
    block = ll.named("block")
    return block.metafy(block, block, pitch=9, box=(0, 0, 1000, 1000))


def evoloops(folders: Folders) -> ll.Pattern:
    """A torus that the loops have filled, with some mutants."""
    loop = golly("Loops/Evoloop.rle")(folders)
    return loop.with_rule(loop.rule.with_grid("T500,500")).advance(20_000)


def outlier(_: Folders) -> ll.Pattern:
    table = "ERETQB4eHWkQ7xD4eYZosBQZFixOBHmtFeehExrKVhURLRAqGxeIlSO1JYZP6DRi69rop7TQCkvWTIag7kAS8g"
    return ll.Pattern("bo$3o$2bo!", rule=f"MAP{table}:T1024,1024")


DEMONOID = golly("HashLife/demonoid-c512-hashlife-friendly.mc.gz")
PROPAGATOR = golly("HashLife/linear-propagator-p237228340.mc.gz")
GEMINI, HYDRA = large("gemini.mc.gz"), large("hydra.mc.gz")
BUGS = "R5,C0,M1,S34..58,B34..45,NM:T1024,1024"

WEIGHTED = "R2,C2,S14-28,B17-23,NW1232124542350532454212321:T1024,1024"

HASHLIFE = ("gol-threads", "gol-hash", "lifelib-hash", "golly-hash")
STREAMLIFE = ("gol-stream", "lifelib-stream")
LIFELIB = ("lifelib-hash",)

# fmt: off
GROUPS = {
    "main": [
        Row("catacryst", golly("HashLife/catacryst.mc"), 2**27, HASHLIFE + STREAMLIFE,
            9_149_011_797),
        Row("pi", large("pi.mc.gz"), 2**28, HASHLIFE + STREAMLIFE, 1_189_443),
        Row("caterpillar", large("caterpillar.mc.gz"), 2**7, HASHLIFE + STREAMLIFE, 11_937_222),
        Row("gemini", GEMINI, 2**17, HASHLIFE + STREAMLIFE, 846_909),
        Row("demonoid", DEMONOID, 2**21, HASHLIFE + STREAMLIFE, 106_639),
        Row("propagator", PROPAGATOR, 2**25, STREAMLIFE + HASHLIFE, 290_928),
        Row("life-soup", soup(2048), 2**12, ("golly-quick", *HASHLIFE)),
        Row("highlife-soup", soup(1024, "B36/S23"), 2**16, (*LIFELIB, "golly-quick", "golly-hash")),
        Row("series", golly("Life/Breeders/breeder.lif"), 10_000, ("golly-hash", "golly-quick"),
            142_528, "series"),
    ],
    "cycles": [
        # No peer gets through a tenth of this in a minute.
        Row("gemini-cycle", GEMINI, 33_699_586, (), moves_by=(5120, 1024)),
        Row("loopship-cycle", large("loopship2000260c40007022.mc.gz"), 40_007_022,
            ("lifelib-stream",), moves_by=(2_000_260, 0)),
        Row("demonoid-cycle", large("0hd-demonoid-p438852.mc.gz"), 438_852, ("lifelib-stream",),
            moves_by=(65, 65)),
        Row("hydra", HYDRA, 2**18, ("lifelib-stream",)),
        Row("slow-demonoid-cycle", large("slow-demonoid.rle.gz"), 2**21, (), moves_by=(128, 128)),
        Row("camelship", large("camelship-p3948264.mc.gz"), 39_482_674, ()),
        Row("hydra-far", HYDRA, 2**22, ()),
        Row("0e0p-part", large("0e0p-subroutine.mc.gz"), 2**22, ()),
        Row("one-gemini", geminis(1), 2**20, ()),
        Row("ten-geminis", geminis(10), 2**20, ()),
        Row("hundred-geminis", geminis(100), 2**20, ()),
    ],
    "classic": [
        Row("devore", golly("Self-Rep/Devore/Devore-rep.rle"), 2**30, ("golly-table",), limit=60),
        Row("von-neumann", golly("Self-Rep/JvN/JvN-loop-replicator.rle.gz"), 2**22, ("golly-jvn",),
            limit=60),
        Row("nobili", golly("Self-Rep/JvN/N-compressed-replicator.rle"), 2**28, ("golly-jvn",)),
    ],
    "rules": [
        Row("history", marked(DEMONOID), 2**18, ("golly-table",)),
        Row("bugs", soup(1024, BUGS), 1000, ("golly-larger",)),
        # Golly 3.3 has no weights.
        Row("weighted", soup(1024, WEIGHTED), 1000, ()),
        Row("large-table", tinted_soup, 2**9, ("golly-table",), job="compile_and_advance"),
        Row("hexagonal", soup(512, "B2o/S2m34H"), 2**12, ("golly-quick", "golly-hash")),
    ],
    "research": [
        Row("find", ash, 0, LIFELIB, job="find"),
        Row("replace", ash, 0, LIFELIB, job="replace"),
        Row("components", ash, 0, LIFELIB, job="components", limit=15),
        Row("field-in-field", blocks, 32, (), 938_961, "count_fields"),
        # The time of 100 snapshots, of which the first few are cold.
        Row("species", evoloops, 100, (), job="species"),
        Row("lineage", outlier, 20_000, (), 69_197_560, "lineage"),
        Row("census", soup(16), 5000, (), job="census"),
        Row("soups", soup(16), 100_000, (), job="soups"),
        Row("highlife-soups", soup(16, "B36/S23"), 2000, (), job="soups"),
        Row("hensel-soups", soup(16, "B3/S2-i34q"), 20_000, (), job="soups"),
        Row("stack", soup(32), 10_000, (), job="stack"),
    ],
    "extra": [
        Row("history-plain", DEMONOID, 2**18, ("golly-hash",)),
        Row("propagator-cycle", PROPAGATOR, 237_228_340, ("lifelib-stream",), 580_192, limit=600),
        Row("evoloop", golly("Loops/Evoloop.rle"), 2**14, ("golly-table",), 285_820),
        Row("generations-soup", soup(512, "345/2/4"), 2**9, ("golly-generations",)),
    ],
}
# fmt: on
