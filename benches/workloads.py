"""The rows of the benchmark, as data. A new row is one more line in `TABLES`."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Soup:
    """A seeded square in which half of the cells are alive, in `colours` states."""

    side: int
    rule: str = "B3/S23"
    colours: int = 1
    seed: int = 1


@dataclass(frozen=True)
class Row:
    """One workload.

    `source` is a `Soup`, "golly:" and a path in Golly's `Patterns` folder, or "large:" and a name
    in the folder of large patterns. A file runs under its own rule. The `job` is one of:

    - "advance": one jump and one population count.
    - "series": the population at every generation, through `populations`.
    - "loop": the same, through a Python loop of `advance(1)`.
    - "soups": `copies` different soups, each made, advanced and counted from Python.
    - "board": a dense grid with dead edges.
    - "load": reading the file, and one population count.
    """

    name: str
    source: Soup | str
    generations: int
    population: int | None = None  # Where it is not known, the programs must only agree.
    favourite: str = ""  # The peer to try first: its time cuts the others short.
    peers: tuple[str, ...] = ()  # Only these; by default, all that can do the job.
    job: str = "advance"
    target: float = 2  # The least ratio that the project aims for.
    megabytes: int = 4000
    limit: float = 30  # Seconds, for any one run.
    repeats: int | None = None  # At most this many of the peer, where it takes minutes.
    methods: tuple[str, ...] = ("hashlife", "tiles", "streamlife")
    copies: int = 1


CATACRYST = "golly:HashLife/catacryst.mc"
DEMONOID = "golly:HashLife/demonoid-c512-hashlife-friendly.mc.gz"
PROPAGATOR = "golly:HashLife/linear-propagator-p237228340.mc.gz"
BREEDER = "golly:Life/Breeders/breeder.lif"
CATERPILLAR = "large:caterpillar.mc.gz"
GEMINI = "large:gemini.mc.gz"
TEN_MEGABYTE_RLE = Soup(3700)
GOLLY = ("golly",)
BRIEF = {"limit": 10}

# fmt: off
TABLES = {
    "core": [
        Row("catacryst", CATACRYST, 2**27, 9_149_011_797, "gol-threads"),
        Row("pi", "large:pi.mc.gz", 2**28, 1_189_443, "gol-hash"),
        Row("caterpillar", CATERPILLAR, 2**7, 11_937_222, "gol-hash"),
        Row("gemini", GEMINI, 2**17, 846_909, "gol-threads"),
        Row("demonoid", DEMONOID, 2**21, 106_639, "gol-threads"),
        Row("propagator", PROPAGATOR, 2**25, 290_928, "gol-stream"),
        Row("life-soup", Soup(2048), 2**12, None, "golly-quick"),
        Row("highlife-soup", Soup(1024, "B36/S23"), 2**16, None, "lifelib-hash"),
        Row("series", BREEDER, 10_000, 142_528, "golly-hash", job="series"),
    ],
    # Picked after the engine was tuned, without running it. Golly's files and some well-known
    # rules were shuffled, and the first taken that keep the fastest peer busy for a second. The
    # generations are the first of 1,000, 3,000, 10,000 and so on up to 10^9 that do so.
    "fresh": [
        Row("hasslers", "golly:Life/Oscillators/traffic-light-hasslers.rle", 3_000_000, None,
            "golly-quick", **BRIEF),
        Row("phase-shift", "golly:Life/Oscillators/phase-shift.rle", 10_000_000, None,
            "golly-quick", **BRIEF),
        Row("cambrian", "golly:Life/Miscellaneous/Cambrian-Explosion.rle", 100_000_000, None,
            "lifelib-hash", **BRIEF),
        Row("cordership-gun", "golly:Life/Guns/7-in-a-row-Cordership-V-gun.rle", 10_000_000, None,
            "lifelib-hash", **BRIEF),
        Row("geology-soup", Soup(1800, "B3578/S24678"), 1_000, None, "golly-quick", **BRIEF),
        Row("land-rush-soup", Soup(1800, "B35/S234578"), 3_000, None, "golly-quick", **BRIEF),
    ],
    "more": [
        Row("diagonal-puffer", "golly:Life/Puffers/c4-diagonal-puffer.rle", 10_000_000, None,
            "lifelib-hash", **BRIEF),
        Row("fermat-primes", "golly:Life/Miscellaneous/fermat-primes.rle", 300_000, None,
            "lifelib-hash", **BRIEF),
        Row("log-width", "golly:HashLife/logarithmic-width.mc", 30_000_000, None, "lifelib-hash",
            **BRIEF),
        Row("loafer-gun", "golly:HashLife/loafer-gun-p8388608-linear.mc.gz", 100_000, None,
            "lifelib-hash", **BRIEF),
        Row("maze-soup", Soup(1800, "B3/S12345"), 10_000, None, "lifelib-hash", **BRIEF),
        Row("lowdeath-soup", Soup(1800, "B368/S238"), 10_000, None, "golly-quick", **BRIEF),
        Row("memory-loop", "golly:Life/Signal-Circuitry/constructor-memory-loop.rle", 300_000, None,
            "lifelib-hash", **BRIEF),
        Row("reflectors", "golly:Life/Signal-Circuitry/reflectors.rle", 10_000_000, None,
            "lifelib-hash", **BRIEF),
        Row("four-primers", "golly:Life/Miscellaneous/four-primers.rle.gz", 100_000, None,
            "golly-hash-bits", **BRIEF),
        Row("jagged", "golly:HashLife/jagged.mc", 3_000_000, None, "golly-hash-bits", **BRIEF),
        Row("honeylife-soup", Soup(1800, "B38/S238"), 10_000, None, "golly-quick", **BRIEF),
        Row("diamoeba-soup", Soup(1800, "B35678/S5678"), 100_000, None, "golly-quick", **BRIEF),
        Row("persian-rugs", "golly:Life-Like/persian-rugs.lif", 3_000, None, "golly-quick"),
        Row("coral", "golly:Life-Like/coral.rle", 30_000, None, "golly-quick"),
        Row("total-periodic", "golly:HashLife/totalperiodic.mc", 1_000_000, None,
            "golly-hash-bits", **BRIEF),
        Row("traffic-lights", "golly:Life/Signal-Circuitry/traffic-lights-extruder.rle",
            30_000_000, None, "lifelib-hash", **BRIEF),
        Row("metapixel-gun", "golly:HashLife/metapixel-p216-gun.mc.gz", 300_000, None,
            "lifelib-hash", **BRIEF),
        Row("two-by-two-soup", Soup(1800, "B36/S125"), 3_000, None, "golly-quick", **BRIEF),
        Row("34-life-soup", Soup(1800, "B34/S34"), 1_000, None, "golly-quick", **BRIEF),
        Row("oddity-1", "golly:HashLife/hashlife-oddity1.mc", 10_000_000, None, "lifelib-hash",
            **BRIEF),
        Row("oddity-2", "golly:HashLife/hashlife-oddity2.mc", 100_000_000, None, "lifelib-hash",
            **BRIEF),
        Row("white-whale", "golly:Life-Like/white-whale.rle", 10_000_000, None, "golly-quick",
            **BRIEF),
        Row("ping-pong", "golly:Life/Breeders/switch-engine-ping-pong.rle", 100_000_000, None,
            "lifelib-hash", **BRIEF),
        Row("drylife-soup", Soup(1800, "B37/S23"), 3_000, None, "golly-quick", **BRIEF),
        Row("anneal-soup", Soup(1800, "B4678/S35678"), 10_000, None, "golly-quick", **BRIEF),
        Row("broken-lines", "golly:HashLife/broken-lines.mc", 3_000_000, None, "lifelib-hash",
            **BRIEF),
        Row("metacatacryst", "golly:HashLife/metacatacryst.mc", 1_000_000_000, None,
            "lifelib-hash", **BRIEF),
        Row("stable-puffer", "golly:Life/Puffers/line-puffer-superstable.rle", 100_000, None,
            "lifelib-hash", **BRIEF),
        Row("loafer-loop", "golly:Life/Signal-Circuitry/loafer-mwss-signal-loop.rle.gz",
            10_000_000, None, "lifelib-hash", **BRIEF),
        Row("eightlife-soup", Soup(2000, "B3/S238"), 9_000, None, "golly-quick", **BRIEF),
        Row("holstein-soup", Soup(1500, "B35678/S4678"), 5_000, None, "golly-quick", **BRIEF),
        Row("nick-gotts-2", "golly:HashLife/nick-gotts-2.mc", 30_000_000, None, "lifelib-hash",
            **BRIEF),
        Row("wedge", "golly:HashLife/wedge-grow.mc", 1_000_000_000, None, "lifelib-hash", **BRIEF),
        Row("puzzle", "golly:HashLife/puzzle.mc", 30_000_000, None, "lifelib-hash", **BRIEF),
        Row("wick-extruder", "golly:HashLife/triple-Snark-wick-extruder.rle.gz", 10_000, None,
            "lifelib-hash", **BRIEF),
        Row("pedestrian-soup", Soup(1300, "B38/S23"), 7_000, None, "golly-quick", **BRIEF),
        Row("logarithmic-soup", Soup(1600, "B36/S245"), 10_000, None, "golly-quick", **BRIEF),
        Row("nick-gotts", "golly:HashLife/nick-gotts-1.mc", 1_000_000, None, "lifelib-hash",
            **BRIEF),
        Row("hexadecimal", "golly:HashLife/hexadecimal.mc.gz", 300_000, None, "lifelib-hash",
            **BRIEF),
        Row("parity", "golly:HashLife/metapixel-parity64.mc.gz", 2_000_000, None, "lifelib-hash",
            **BRIEF),
        Row("ark", "golly:Life/Methuselahs/ark1.rle", 5_000_000, None, "lifelib-hash", **BRIEF),
        Row("hotel", "golly:Life/Miscellaneous/infinity-hotel3.rle", 100_000, None, "lifelib-hash",
            **BRIEF),
        Row("pseudo-life-soup", Soup(1200, "B357/S238"), 5_000, None, "golly-quick", **BRIEF),
        Row("mosquito", "golly:HashLife/mosquito5.mc", 300_000_000, None, "lifelib-hash", **BRIEF),
        Row("novelty", "golly:HashLife/unlimited-novelty.mc", 300_000, None, "lifelib-hash",
            **BRIEF),
        Row("galaxy", "golly:HashLife/metapixel-galaxy.mc.gz", 20_000_000, None, "lifelib-hash",
            **BRIEF),
        Row("twin-primes", "golly:Life/Miscellaneous/twinprimes.rle", 500_000, None,
            "lifelib-hash", **BRIEF),
        Row("spiral", "golly:Life/Signal-Circuitry/single-channel-spiral-growth.rle.gz", 300_000,
            peers=("lifelib-hash", "golly-hash"), repeats=1, methods=("tiles",)),
        Row("line-puffer", "golly:Life/Puffers/line-puffer-unstable.rle", 100_000, None,
            "lifelib-hash", **BRIEF),
        Row("day-night-soup", Soup(1500, "B3678/S34678"), 3_000, None, "golly-quick", **BRIEF),
        Row("morley-soup", Soup(1500, "B368/S245"), 6_000, None, "golly-quick", **BRIEF),
    ],
    "rules": [
        Row("quadlife-soup", Soup(512, "QuadLife", colours=4), 2**10, target=20),
        Row("hensel-soup", Soup(2048, "B3/S2-i34q"), 2**12, None, "golly-quick", GOLLY),
        Row("generations-soup", Soup(512, "345/2/4"), 2**9),
        Row("evoloop", "golly:Loops/Evoloop.rle", 2**14, 285_820, target=3),
        Row("hpp", "golly:Other-Rules/HPP-demo.rle", 2**10, 61_622, target=3),
        Row("dla", "golly:Margolus/DLA.rle", 2**12, 73_868, target=3),
    ],
    "special": [
        Row("small-soups", Soup(16), 4096, job="soups", copies=300, target=5),
        Row("board", Soup(1000), 200, job="board", target=25),
        Row("series-loop", BREEDER, 10_000, 142_528, "golly-hash", job="loop", target=1),
        # Gemini's tiles do not fit in this budget.
        Row("tight-memory", GEMINI, 2**17, 846_909, peers=("golly-hash",), megabytes=100, target=1,
            methods=("hashlife", "streamlife")),
        Row("load-rle", TEN_MEGABYTE_RLE, 0, job="load", target=1),
        Row("load-caterpillar", CATERPILLAR, 0, peers=("golly-hash", "lifelib"), job="load",
            target=1),
        Row("full-replication", PROPAGATOR, 237_228_340, 580_192, "lifelib-stream",
            ("lifelib-stream", "golly-hash"), target=3, limit=600, repeats=1,
            methods=("streamlife",)),
    ],
}
# fmt: on

# Sets of rows whose geometric mean is reported, with the mean that the project aims for. Each
# name is a table or a row.
MEANS = [
    (("core",), 3),
    (("fresh",), 3),
    (("more",), 3),
    (("catacryst", "pi", "caterpillar", "gemini", "demonoid"), 1.7),
]


def rows_named(names: Collection[str]) -> list[Row]:
    """The rows that `names` pick, by their own name or their table's."""
    return [
        row for table, rows in TABLES.items() for row in rows if table in names or row.name in names
    ]
