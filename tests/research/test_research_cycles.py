"""`classify`, and the limits that it shares with `replication` and `settle`."""

import math
import random
from collections import Counter

import pytest

import lifeleap as ll
from golly import PATTERNS, needs_golly


def fields(found):
    return found.kind, found.period, found.displacement, found.onset


def classify_plainly(pattern, limit):
    """Remembers every generation."""
    seen = {}
    bounded = ":" in str(pattern.rule)
    for now in range(limit + 1):
        x, y = pattern.bounding_box[:2] if pattern and not bounded else (0, 0)
        if not pattern:
            return "dies", now
        shape = frozenset((a - x, b - y, state) for a, b, state in pattern.cells(states=True))
        key = (shape, pattern.background)
        if key in seen:
            onset, old_x, old_y = seen[key]
            period, moved = now - onset, (x - old_x, y - old_y)
            kind = "spaceship" if any(moved) else "oscillator" if period > 1 else "still life"
            return kind, period, moved, onset
        seen[key] = (now, x, y)
        pattern = pattern.advance(1)
    return "unknown", None, None, None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("!", ("dies", 1, (0, 0), 0)),
        ("6bo$2o$bo3b3o!", ("dies", 1, (0, 0), 130)),
        ("2o$2o!", ("still life", 1, (0, 0), 0)),
        ("2o$o!", ("still life", 1, (0, 0), 1)),
        ("3o!", ("oscillator", 2, (0, 0), 0)),
        ("10o!", ("oscillator", 15, (0, 0), 2)),
        ("bo$2bo$3o!", ("spaceship", 4, (1, 1), 0)),
        ("bo2bo$o$o3bo$4o!", ("spaceship", 4, (-2, 0), 0)),
        ("b2o$2o$bo!", ("unknown", None, None, None)),
    ],
)
def test_known_fates(text, expected):
    pattern = ll.Pattern(text)
    assert fields(pattern.classify()) == expected
    assert fields(pattern.shift(10**40, -(10**25)).with_generation(77).classify()) == expected


@pytest.mark.parametrize(
    "rule",
    [
        "B3/S23",
        "B36/S125",
        "B2/S34H",
        "B017/S1",
        "QuadLife",
        "23/3/4",
        "B3/S23:T7,6",
        "B3/S23:K6*,6",
    ],
)
def test_classify_agrees_with_remembering_every_generation(rule):
    kinds = set()
    for seed in range(40):
        soup, limit = ll.soup(5, 4, seed=seed, rule=rule), 3 * seed
        found = soup.classify(max_generations=limit)
        got = ("dies", found.onset) if found.kind == "dies" else fields(found)
        assert got == classify_plainly(soup, limit), seed
        kinds.add(found.kind)
    assert len(kinds) > 1


def test_the_limit_is_exact():
    row, diehard = ll.Pattern("10o!"), ll.named("diehard")
    assert [row.classify(max_generations=n).period for n in (0, 16, 17, 10**30)] == [
        None,
        None,
        15,
        15,
    ]
    assert [diehard.classify(max_generations=n).onset for n in (129, 130)] == [None, 130]
    assert diehard.classify(max_population=5).kind == "unknown"


def test_a_bounded_grid_leaves_only_its_infinite_sides_to_fly_along():
    glider = ll.named("glider")
    on = lambda grid: fields(glider.with_rule(f"B3/S23:{grid}").classify())  # noqa: E731
    assert on("T31,37") == ("oscillator", 4 * 31 * 37, (0, 0), 0)
    assert on("T0,10") == ("spaceship", 40, (10, 0), 0)
    assert on("P40,40")[0] == "still life"


def test_a_long_wait_is_crossed_in_strides():
    distance = 10**5
    found = (
        ll.named("glider") | ll.named("glider").rotate(2).shift(distance, distance + 1)
    ).classify(max_generations=10**7)
    assert 2 * distance - 50 < found.onset < 2 * distance + 500


def test_a_gun_is_named_with_its_period():
    gun = ll.named("gosper-gun")
    for pattern in (gun, gun.shift(10**30, 5) | ll.named("pulsar").shift(10**30, -40)):
        assert fields(pattern.classify()) == ("gun", 30, (0, 0), None)
    assert fields(gun.classify(max_generations=10**30, max_population=2000))[:2] == ("gun", 30)
    assert gun.classify(max_generations=500).reason == "max_generations"


def test_cells_whose_hashes_collide_do_not_hide_a_cycle():
    """The quick hash cannot tell apart places that are 2^61 - 2 cells from each other."""
    eight, block = ll.Pattern.from_apgcode("xp8_gk2gb3z11"), ll.named("block")
    pair = eight | eight.advance(4).shift(2**61 - 2, 0) | block.shift(-20, -20)
    for limit in range(8, 20):
        assert fields(pair.classify(max_generations=limit)) == ("oscillator", 8, (0, 0), 0)


GUN, GLIDER, LWSS = ll.named("gosper-gun"), ll.named("glider"), ll.Pattern("bo2bo$o$o3bo$4o!")
FAR = 10**6


@pytest.mark.parametrize(
    "other",
    [
        GLIDER.flip("y").shift(-3000, 3000),
        GLIDER.shift(-(10**30), -(10**30)),
        ll.named("block").shift(FAR + 14, FAR),
        GLIDER.flip("x").shift(2 * FAR, 0),
        LWSS.shift(FAR, FAR // 4),
        GUN.flip("x").shift(FAR, 0),
        GUN.rotate(2).shift(FAR + 28, FAR),
    ],
    ids=["at the gun", "from afar", "in the lane", "across", "ahead", "crossfire", "head on"],
)
def test_a_gun_that_will_be_disturbed_is_not_called_one(other):
    assert (GUN | other).classify(max_generations=2000).kind == "unknown"


@pytest.mark.parametrize(
    "other",
    [
        GLIDER.flip("y").shift(-3000, 2900),
        GLIDER.rotate(2).shift(-(10**30), -(10**30)),
        ll.named("block").shift(FAR + 40, FAR),
        GLIDER.flip("x").shift(0, FAR),
        GLIDER.shift(FAR, FAR),
        LWSS.shift(FAR, FAR),
        GUN.shift(FAR, 0),
        ll.named("pentadecathlon").shift(-50, 0),
    ],
    ids=["past", "leaving", "beside", "away", "in front", "in time", "parallel", "oscillator"],
)
def test_a_gun_among_things_that_stay_clear(other):
    assert fields((GUN | other).classify(max_generations=2000))[:2] == ("gun", 30)


def test_a_gun_is_named_only_if_it_is_never_disturbed():
    """Against the population long after any meeting."""
    rng, kinds = random.Random(1), Counter()
    for _ in range(40):
        ship = rng.choice([GLIDER, LWSS]).advance(rng.randrange(4)).rotate(rng.randrange(4))
        along = rng.choice([0, 0, rng.randrange(3000)])
        near = [along + rng.randrange(-60, 60) for _ in "xy"]
        ship = ship.shift(*near).rewind(4 * rng.randrange(1000, 4000))
        kinds[kind := (GUN | ship).classify(max_generations=1200).kind] += 1
        if kind == "gun":
            assert (GUN | ship).advance(30_000) == GUN.advance(30_000) | ship.advance(30_000)
    assert min(kinds["gun"], kinds["unknown"]) > 5


@needs_golly
def test_a_rake_that_will_run_into_a_block():
    rake = ll.load(PATTERNS / "Life" / "Rakes" / "spider-rake.rle")
    found = rake.classify(max_generations=6000)
    x, y, width, height = rake.bounding_box
    dx, dy = (1000 * along for along in found.displacement)
    ahead = ll.named("block").shift(x + width // 2 + dx, y + height // 2 + dy)
    assert (found.kind, (rake | ahead).classify(max_generations=6000).kind) == ("rake", "unknown")


@needs_golly
@pytest.mark.parametrize(
    ("file", "kind", "period", "speed"),
    [
        ("Guns/period-52-glider-gun", "gun", 52, 0),
        ("Puffers/puffer-train", "puffer", 140, 70),
        ("Rakes/c3-forward-rake-p159", "rake", 159, 53),
    ],
)
def test_published_periods_of_growing_patterns(file, kind, period, speed):
    found = ll.load(PATTERNS / "Life" / f"{file}.rle").classify()
    assert (found.kind, found.period, max(map(abs, found.displacement))) == (kind, period, speed)


each_search = pytest.mark.parametrize(
    "search",
    [
        ll.Pattern.classify,
        ll.Pattern.settle,
        lambda pattern, **limits: pattern.replication(explain=True, **limits),
    ],
    ids=["classify", "settle", "replication"],
)


@each_search
def test_the_reason_names_the_limit(search):
    chaos = ll.soup(8, 8, seed=1, rule="B2/S")
    assert search(chaos, max_generations=20).reason == "max_generations"
    assert search(chaos, max_population=300).reason == "max_population"
    for seconds in (0, 0.05):
        endless = {"max_generations": 10**30, "max_population": 10**30}
        assert search(chaos, timeout=seconds, **endless).reason == "timeout"
    with pytest.raises(ValueError, match="timeout"):
        search(chaos, timeout=-1)


@each_search
def test_progress_counts_generations_and_can_stop_the_search(search):
    reports, acorn = [], ll.named("acorn")

    def report(done, total):
        reports.append((done, total, acorn.advance(1).population))

    search(acorn, max_generations=300, progress=report)
    assert reports == sorted(reports)
    assert reports[0][0] < 300
    assert reports[-1] == (300, 300, 8)
    with pytest.raises(ZeroDivisionError):
        search(acorn, progress=lambda done, total: 1 / 0)


def clockwork():
    """Thousands of cells in oscillators of the periods 8, 14, 15 and 46."""
    twin_bees = ll.Pattern("17b2o$2o15bobo7b2o$2o17bo7b2o$17b3o4$17b3o$2o17bo$2o15bobo$17b2o!")
    codes = ["xp8_gk2gb3z11", "xp14_j9d0d9j", "xp15_4r4z4r4"]
    unit = twin_bees.shift(0, 30)
    for n, code in enumerate(codes):
        unit |= ll.Pattern.from_apgcode(code).shift(20 * n, 0)
    return ll.Pattern("o!").metafy(unit, unit, pitch=64, box=(0, 0, 6, 6))


@pytest.mark.parametrize(("extra", "onset"), [("!", 0), ("6bo$2o$bo3b3o!", 130)])
def test_a_long_period_of_a_large_pattern(extra, onset):
    """A limit this high sends the search ahead by populations."""
    pattern, period = clockwork() | ll.Pattern(extra).shift(-100, 0), math.lcm(8, 14, 15, 46)
    assert pattern.population > 2000
    for limit in (40_000, 10**30):
        found = pattern.classify(max_generations=limit)
        assert fields(found) == ("oscillator", period, (0, 0), onset)


def test_populations_that_come_back_are_not_taken_for_a_cycle():
    leaving = clockwork() | ll.named("glider").shift(1000, 1000)
    assert leaving.classify(max_generations=50_000).reason == "max_generations"


@pytest.mark.parametrize("age", [6 * 10**9, 10**30])
def test_a_gun_with_a_billion_cells_behind_it(age):
    gun = ll.named("gosper-gun").advance(age)
    assert fields(gun.classify()) == ("gun", 30, (0, 0), None)
