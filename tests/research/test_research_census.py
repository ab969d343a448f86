"""`settle`, apgcodes, and storing results."""

import math
import pickle
import sys
from pathlib import Path

import pytest

import lifeleap as ll

BLOCK, BLINKER, GLIDER, BEEHIVE = "xs4_33", "xp2_7", "xq4_153", "xs6_696"

OBJECTS = {
    "xs0_0": "!",
    BLOCK: "2o$2o!",
    "xs7_2596": "b2o$o2bo$bobo$2bo!",
    "xs6_39c": "2o$o2bo$2b2o!",
    "xs12_g8o653z11": "2o$obo$b2o$3b2o$3bobo$4b2o!",
    BLINKER: "3o!",
    "xp2_318c": "2o$2o$2b2o$2b2o!",
    "xp15_4r4z4r4": "2bo4bo$2ob4ob2o$2bo4bo!",
    "xp30_w33z8kqrqk8zzzw33": "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!",
    GLIDER: "bo$2bo$3o!",
    "xq4_6frc": "bo2bo$o$o3bo$4o!",
    "xq4_27dee6": "3bo$bo3bo$o$o4bo$5o!",
}


@pytest.mark.parametrize(("code", "text"), OBJECTS.items())
def test_catagolues_codes_in_every_phase(code, text):
    pattern = ll.Pattern(text)
    period = pattern.classify().period
    for n in range(period):
        phase = pattern.advance(n).rotate(n).shift(10**20, n)
        assert phase.apgcode() == code
        assert phase.settle().census == ({code: 1} if pattern else {})
        assert phase.settle().lifespan == 0
    assert ll.Pattern.from_apgcode(code).digest() in {
        pattern.advance(n).digest() for n in range(period)
    }


def test_the_r_pentomino_and_the_acorn():
    found = ll.named("r-pentomino").with_generation(5).settle()
    assert (found.settled, found.growing, found.lifespan) == (True, False, 1103)
    assert found.census == {
        BLOCK: 8,
        GLIDER: 6,
        BEEHIVE: 4,
        BLINKER: 4,
        "xs5_253": 1,
        "xs7_2596": 1,
        "xs6_356": 1,
    }
    assert (found.pattern.generation, found.pattern.bounding_box) == (1108, (-240, -258, 501, 525))
    acorn = ll.named("acorn").settle()
    assert (acorn.lifespan, acorn.pattern.population, acorn.census[GLIDER]) == (5206, 633, 13)
    assert (ll.named("diehard").settle().lifespan, ll.named("diehard").settle().census) == (130, {})


@pytest.mark.parametrize(
    ("text", "census"),
    [
        ("2ob2o$2ob2o!", {BLOCK: 2}),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", {BLINKER: 4}),
        ("o2bo$4o2$2o$2o!", {"xs10_32qr": 1}),
        ("bo4bo$2bo4bo$3o2b3o!", {GLIDER: 2}),
        ("2ob2o$2ob2o2$2ob2o$2ob2o!", {BLOCK: 4}),
    ],
)
def test_objects_are_split_unless_they_need_each_other(text, census):
    assert ll.Pattern(text).settle().census == census


def test_a_distant_collision_is_waited_for():
    glider, block = ll.named("glider"), ll.Pattern("2o$2o!")
    near, far = (glider | block.shift(distance, distance) for distance in (10, 3010))
    assert far.settle().lifespan == near.settle().lifespan + 12_000
    assert far.settle().census == near.settle().census != {GLIDER: 1, BLOCK: 1}
    assert not far.settle(max_generations=2000).settled
    miss = (glider | block.shift(3030, 3010)).settle(max_generations=10)
    assert (miss.lifespan, miss.census) == (0, {GLIDER: 1, BLOCK: 1})


def test_ships_that_will_meet_have_not_settled():
    glider, ship = ll.named("glider"), ll.Pattern(OBJECTS["xq4_6frc"]).flip("x")
    assert (glider | ship.shift(-1000, 1000)).settle().lifespan > 3900
    assert (glider | ship.shift(-1000, 1100)).settle().lifespan == 0


def test_a_gun_whose_gliders_are_eaten_is_one_oscillator():
    gun = ll.Pattern(
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"
    )
    eater = ll.Pattern("2o$obo$2bo$2b2o!")
    tamed = [gun | eater.shift(x, 50) for x in range(60, 68)]
    tamed = [pattern for pattern in tamed if pattern.classify(max_generations=400).period == 30]
    assert tamed
    for pattern in tamed:
        assert pattern.settle().census == {pattern.advance(400).apgcode(): 1}


def test_the_limit_is_exact():
    pentomino = ll.named("r-pentomino")
    assert pentomino.settle(max_generations=1103).settled
    early = pentomino.settle(max_generations=1102)
    assert (early.settled, early.lifespan, early.census) == (False, None, {})
    assert early.pattern == pentomino.advance(1102)
    assert ll.Pattern("2o$2o!").settle(max_generations=0).settled
    assert pentomino.settle(max_generations=10**30).lifespan == 1103


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on CPU time")
def test_a_gun_does_not_cost_the_square_of_the_limit(run_python):
    # Stepping each glider of the stream would take many times this guard against a hang.
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        found = ll.named("gosper-gun").settle(max_generations=480_000)
        print(found.growing, found.pattern.population)
    """
    assert run_python(code).split() == ["True", str(36 + 5 * 480_000 // 30)]


def test_what_stops_growing_late_still_settles():
    gun, eater = ll.named("gosper-gun"), ll.Pattern("2o$obo$2bo$2b2o!")
    near = (gun | eater.shift(x, 50) for x in range(60, 68))
    tamed = next(one for one in near if one.classify(max_generations=400).period == 30)
    far = gun | (tamed - gun).shift(1500, 1500)
    found = far.settle()
    assert found.lifespan == tamed.settle().lifespan + 6000
    assert list(found.census) == ["ov_p30"]


def test_growth_is_reported():
    gun = ll.named("gosper-gun").settle(max_generations=3000)
    assert (gun.settled, gun.growing, gun.pattern.generation) == (False, True, 3000)
    seeds = ll.soup(8, 8, seed=1, rule="B2/S").settle(max_population=2000)
    assert seeds.growing
    assert seeds.pattern.population > 2000
    assert seeds.pattern.generation < 1000


@pytest.mark.parametrize(
    "rule",
    [
        "B3/S23",
        "B36/S125",
        "B368/S245",
        "B3678/S34678",
        "B2/S34H",
        "B2-a/S12",
        "B2/S013V",
        "B017/S1",
        "B0123478/S01234678",
        "345/2/4",
        "23/3/3",
        "2345/34/7",
        "34/2/4H",
    ],
)
def test_the_census_predicts_the_far_future(rule):
    """Whatever was proved must still hold a million generations later."""
    settled = 0
    for seed in range(25):
        soup = ll.soup(10, 10, seed=seed, rule=rule)
        found = soup.settle(max_generations=3000, max_population=3000)
        if not found.settled:
            continue
        settled += 1
        objects = {code: ll.Pattern.from_apgcode(code, rule=rule) for code in found.census}
        assert all(pattern.apgcode() == code for code, pattern in objects.items())
        periods = [pattern.classify().period for pattern in objects.values()]
        period = math.lcm(2, *periods)

        start = max(found.lifespan - 1, 0)
        now = soup.populations(range(start, start + period + 2))
        far = soup.populations(range(start + period * 10**6, start + period * (10**6 + 1) + 2))
        assert now[1:] == far[1:]
        assert (now[0] != far[0]) == (found.lifespan > 0)
        expected = sum(
            sum(objects[code].populations(range(period))) * count
            for code, count in found.census.items()
        )
        assert sum(far[:period]) == expected
    assert settled > 3


def test_ash_of_many_periods_settles_before_its_population_repeats():
    figure_eight = "3o$3o$3o$3b3o$3b3o$3b3o!"
    tumbler = "bo5bo$obo3bobo$o2bobo2bo$2bo3bo$2b2ob2o!"
    twin_bees = "17b2o$2o15bobo7b2o$2o17bo7b2o$17b3o4$17b3o$2o17bo$2o15bobo$17b2o!"
    parts = [
        ll.Pattern(text) for text in (figure_eight, tumbler, twin_bees, OBJECTS["xp15_4r4z4r4"])
    ]
    assert [part.classify().period for part in parts] == [8, 14, 46, 15]
    ash = ll.Pattern("!")
    for place, part in enumerate(parts):
        ash |= part.shift(100 * place, 0)
    found = ash.settle(max_generations=10_000)
    assert (found.lifespan, found.census) == (0, {part.apgcode(): 1 for part in parts})


@pytest.mark.parametrize("grid", ["T40,30", "T40+7,30", "K40*,30", "C40,30"])
def test_objects_across_joined_edges_are_whole(grid):
    rule = f"B3/S23:{grid}"
    block_on_the_seam = [(19, -1), (19, 0), (-20, -1), (-20, 0)]
    pentadecathlon = ll.Pattern("10o!", rule=rule).shift(-5, 5)
    found = (ll.Pattern.from_cells(block_on_the_seam, rule=rule) | pentadecathlon).settle()
    assert (found.lifespan, found.census) == (2, {"xp15_4r4z4r4": 1, BLOCK: 1})


@pytest.mark.parametrize("rule", ["B3/S23:T32,32", "B3/S23:K24,24*", "B017/S1:T20,20"])
def test_soups_on_a_finite_grid(rule):
    for seed in range(20):
        soup = ll.soup(16, 16, seed=seed, rule=rule)
        found, cycle = soup.settle(), soup.classify(max_generations=100_000)
        period = math.lcm(cycle.period, 2)
        start = max(found.lifespan - 1, 0)
        now = soup.populations(range(start, cycle.onset + 2 * period + 1))
        assert now[1:-period] == now[1 + period :]
        assert (now[0] != now[period]) == (found.lifespan > 0)
        if "PATHOLOGICAL" not in found.census:
            plane = rule.split(":")[0]
            objects = [(ll.Pattern.from_apgcode(c, rule=plane), n) for c, n in found.census.items()]
            assert sum(now[-period:]) == sum(
                sum(p.populations(range(period))) * n for p, n in objects
            )
        else:
            assert not rule.startswith("B3/S23")


def test_what_needs_the_edges_is_pathological():
    assert ll.named("glider").with_rule("B3/S23:T9,8").settle().census == {GLIDER: 1}
    table_and_block = ll.Pattern("4o$o2bo5$2o$2o!").shift(0, -10).with_rule("B3/S23:P20,20")
    assert table_and_block.settle().census == {"PATHOLOGICAL": 1, BLOCK: 1}
    # Each corner of a sphere is its own neighbour: this ash looks like objects, but is not.
    cornered = ll.soup(10, 10, seed=367369222, rule="B246/SH:S14")
    assert "PATHOLOGICAL" in cornered.settle().census
    with pytest.raises(ValueError, match="strip"):
        ll.named("glider").with_rule("B3/S23:T0,9").settle()


def test_orientations_follow_the_rule():
    assert (
        ll.Pattern("o$o!", rule="B/S1H").apgcode()
        == ll.Pattern("o$bo!", rule="B/S1H").apgcode()
        == "xs2_3"
    )
    assert ll.Pattern("2o!", rule="B/S1").apgcode() == "xs2_3"
    assert ll.Pattern("o$bo!", rule="B/S1").apgcode() == "xs2_12"


def test_oversized_objects_have_only_a_prefix():
    block, blinker = ll.Pattern("2o$2o!"), ll.Pattern("3o!")
    assert (block | block.shift(31_618, 31_618)).apgcode().startswith("xs8_33zzz")
    assert (block | block.shift(31_620, 31_620)).apgcode() == "ov_s8"
    line = ll.Pattern.from_cells([(n, n) for n in range(199)], rule="B/S12")
    assert line.settle().census == {"ov_s199": 1}
    shorter = line.with_cells({(0, 0): 0})
    assert shorter.settle().census == {shorter.apgcode(): 1}
    assert (blinker | block.shift(10**30, 0)).apgcode() == "ov_p2"


@pytest.mark.parametrize(
    ("code", "column"),
    [
        ("", 1),
        ("ov_p30", 1),
        ("yl144_1_16", 1),
        ("xq_153", 1),
        ("xq4", 4),
        ("xq4_1é3", 6),
        ("xq4_15y", 8),
        ("xs5_33", 3),
        ("xp2_7_7", 6),
    ],
)
def test_bad_apgcodes(code, column):
    with pytest.raises(ll.ParseError) as caught:
        ll.Pattern.from_apgcode(code)
    assert caught.value.column == column


def test_what_has_no_apgcode():
    with pytest.raises(ValueError, match=r"advance\(1\)"):
        ll.Pattern("2o$o!").apgcode()
    with pytest.raises(ValueError, match="within 500 generations"):
        ll.named("gosper-gun").apgcode(max_generations=500)
    machine = ll.Pattern("AB$BA!", rule="JvN29")
    for call in (
        machine.apgcode,
        machine.settle,
        lambda: ll.Pattern.from_apgcode(BLOCK, rule="JvN29"),
    ):
        with pytest.raises(ValueError, match="two states"):
            call()


def test_generations_codes_have_layers():
    assert ll.Pattern("2A$2B!", rule="/2/3").apgcode() == "xq1_03_3"
    for code, rule in [("xp2_7_7", "/2/3"), ("xq1_3_03_03", "/2/3"), ("xp2_1_0_1", "/2/4")]:
        with pytest.raises(ll.ParseError, match="layers"):
            ll.Pattern.from_apgcode(code, rule=rule)


def test_cells_that_lie_far_apart_are_one_object():
    line = ll.Pattern.from_cells([(n, n) for n in range(30_000)], rule="B/S12")
    assert line.settle().census == {"ov_s30000": 1}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on CPU time")
def test_a_fleet_does_not_cost_the_square_of_its_size(run_python):
    # A comparison of each ship with each other would take many times this guard against a hang.
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        fleet = ll.named("glider")
        for power in range(9):
            fleet |= fleet.shift(10 << power, 0)
            fleet |= fleet.shift(0, 10 << power)
        print(*fleet.settle().census.values())
    """
    assert int(run_python(code)) == 4**9


@pytest.mark.parametrize("method", ["classify", "replication", "settle", "apgcode"])
def test_bad_limits(method):
    call = getattr(ll.named("glider"), method)
    with pytest.raises(ValueError, match="max_generations"):
        call(max_generations=-1)
    with pytest.raises(TypeError, match=r"10\*\*30"):
        call(max_generations=1e4)


def results():
    glider, gun = ll.named("glider"), ll.named("gosper-gun")
    return [
        glider.classify(),
        gun.classify(max_generations=9),
        ll.named("replicator").replication(),
        ll.named("r-pentomino").settle(),
        gun.settle(max_generations=900),
    ]


def test_results_pickle_and_old_pickles_open():
    fresh = results()
    stored = pickle.loads((Path(__file__).parents[1] / "samples/research-1.pickle").read_bytes())
    for copies in (pickle.loads(pickle.dumps(fresh)), stored):
        assert [[a == b for a in copies] for b in fresh] == [[a is b for a in fresh] for b in fresh]
    assert repr(pickle.loads(pickle.dumps(fresh))) == repr(fresh)
    assert (stored[1].reason, stored[2].orientations) == (None, ["identity"] * 2)
    assert stored[3].ash == fresh[3].ash
    kind, (version, *arguments) = fresh[0].__reduce__()
    with pytest.raises(ValueError, match=f"format {version + 1}"):
        kind(version + 1, *arguments)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_a_proof_that_does_not_fit_the_budget_is_refused(run_python):
    code = """
        import resource
        ll.configure(memory="64MB", threads=1)
        field = ll.Pattern("3o!")
        for power in range(10):
            field |= field.shift(6 << power, 0)
            field |= field.shift(0, 6 << power)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (160 << 20),) * 2)
        for side in 1200, 1500, 2000, 6144:
            try:
                print(field.crop((0, 0, side, side)).settle().census["xp2_7"])
            except MemoryError:
                print("refused")
    """
    first, *_, last = run_python(code).split()
    assert (first, last) == ("40000", "refused")


def test_a_small_budget_is_enough_for_many_soups(run_python):
    code = """
        import sys
        ll.configure(memory=sys.argv[1])
        print([ll.soup(16, 16, seed=seed).settle() for seed in range(400)])
    """
    assert run_python(code, "1MB") == run_python(code, "1GB")
