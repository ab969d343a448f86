"""`replication`."""

import pickle

import pytest

import lifeleap as ll
from golly import PATTERNS, RULES, needs_golly

PRE_PULSAR = "3o3b3o$obo3bobo$3o3b3o!"


def children(found):
    return list(zip(found.orientations, found.offsets, found.phases, strict=True))


def loop(name, rule=None):
    table = ll.Rule.load(RULES / f"{rule or name}.rule")
    return ll.load(PATTERNS / "Loops" / f"{name}.rle", rule=table)


def test_the_highlife_replicator():
    replicator = ll.named("replicator")
    for pattern in (replicator, replicator.shift(10**30, 3), replicator.advance(1)):
        found = pattern.replication()
        assert (found.period, found.offsets) == (12, [(-2, -2), (2, 2)])
    assert replicator.flip("x").replication().offsets == [(-2, 2), (2, -2)]
    assert replicator.replication(max_generations=12)
    assert replicator.replication(max_generations=11) is None


def test_what_does_not_replicate():
    for name in ("glider", "gosper-gun", "r-pentomino", "diehard"):
        assert ll.named(name).replication() is None
    assert ll.Pattern("!").replication() is None
    assert ll.soup(8, 8, seed=1, rule="B2/S").replication(max_population=5000) is None


def test_doubling_once_is_not_enough():
    pre_pulsar = ll.Pattern(PRE_PULSAR)
    later = pre_pulsar.advance(15)
    assert (later.count(pre_pulsar), later.population) == (2, 2 * pre_pulsar.population)
    assert pre_pulsar.replication() is None


def test_offspring_that_wreck_each_other_late_are_noticed():
    replicator = ll.named("replicator")
    pair = replicator | replicator.flip("x").shift(1001, 0)
    assert pair.advance(12 * 127).count(pair) == 0
    in_line = replicator | replicator.shift(601, 600)
    assert in_line.advance(12 * 127).count(in_line) == 128
    assert in_line.replication(max_generations=12) is None


def test_copies_that_could_share_a_piece_are_counted_once():
    replicator = ll.named("replicator")
    half = replicator | replicator.shift(4, 4) | replicator.shift(8, 8)
    pair = half | half.shift(16, 16)
    assert pair.advance(96).count(pair) == 3
    found = pair.replication()
    assert (found.period, found.offsets) == (96, [(-16, -16), (16, 16)])


def test_parity_rules_replicate_anything_once_the_copies_are_apart():
    for text, period in [("o!", 2), ("bo$2bo$3o!", 4), ("8o!", 16)]:
        found = ll.Pattern(text, rule="B1357/S1357").replication()
        steps = (-period, 0, period)
        assert found.period == period
        assert found.offsets == [(x, y) for x in steps for y in steps if x or y]


def test_a_seed_says_when_it_becomes_the_replicator():
    seed = ll.Pattern("b3o$o$o$o!", rule="HighLife")
    found = seed.replication()
    assert (found.onset, found.period, found.offsets) == (3, 12, [(-2, -2), (2, 2)])
    assert found.pattern.digest() == ll.named("replicator").digest()
    periods = [0, 1, 2, 7, 10**30]
    assert found.copies(3 + 12 * n for n in periods) == [2 ** n.bit_count() for n in periods]
    assert seed.replication(max_generations=15) == found
    # Until then it shows two turned copies of itself, but with other cells.
    for limit in (11, 12, 14):
        assert seed.replication(max_generations=limit, explain=True).reason == "max_generations"


@needs_golly
@pytest.mark.parametrize(
    ("name", "period"), [("Langtons-Loops", 151), ("Byl-Loop", 25), ("Evoloop", 363)]
)
def test_loops_have_their_published_periods(name, period):
    found = loop(name).replication(max_generations=400)
    assert found.period == period
    assert found.orientations == ["rccw", "identity"]
    for orientation, offset, phase in children(found):
        copy = found.pattern.transform(orientation).shift(*offset)
        assert copy in found.pattern.advance(period - phase).components()
    generations = [found.onset + n * period for n in (0, 1, 2)]
    pieces = [len(loop(name).advance(n).components()) for n in generations]
    assert found.copies(generations) == pieces
    assert pieces[:2] == [1, 2]
    stored = pickle.loads(pickle.dumps(found))
    assert (stored, repr(stored), stored.pattern) == (found, repr(found), found.pattern)


@needs_golly
def test_a_loop_that_touches_its_neighbour_when_it_is_due():
    start = loop("Chou-Reggia-Loop-1", "Chou-Reggia-1")
    found = start.replication()
    assert (found.onset, found.period, sorted(found.phases)) == (1, 14, [0, 1])
    for orientation, offset, phase in children(found):
        copy = found.pattern.transform(orientation).shift(*offset)
        assert copy in found.pattern.advance(14 - phase).components()


@pytest.mark.parametrize(
    ("start", "period", "phases"),
    [
        (ll.named("replicator"), 12, range(62)),
        (ll.Pattern("bo$2bo$3o!", rule="B1357/S1357"), 4, range(9)),
    ],
    ids=["HighLife", "parity"],
)
def test_every_phase_has_one_period_and_one_digest(start, period, phases):
    found = [start.advance(n).rotate(n).shift(n, 10**20).replication() for n in phases]
    assert {(one.period, one.digest) for one in found} == {(period, found[0].digest)}


@needs_golly
@pytest.mark.parametrize(
    ("name", "rule", "period", "phases"),
    [
        ("Evoloop", "Evoloop", 363, [0, 160, 362]),
        ("Langtons-Loops", "Langtons-Loops", 151, [0, 135, 150]),
        ("Byl-Loop", "Byl-Loop", 25, range(0, 30, 4)),
        ("Chou-Reggia-Loop-1", "Chou-Reggia-1", 14, range(16)),
        ("Chou-Reggia-Loop-2", "Chou-Reggia-2", 15, range(0, 18, 3)),
    ],
)
def test_every_phase_of_a_loop_has_one_period_and_one_digest(name, rule, period, phases):
    start, limit = loop(name, rule), {"max_generations": 3 * period + 20}
    found = [start.advance(n).rotate(n).replication(**limit) for n in phases]
    assert {(one.period, one.digest) for one in found} == {(period, found[0].digest)}


@needs_golly
def test_a_loop_whose_population_stands_still_is_not_given_up():
    just_parted = loop("Evoloop").advance(333).components()
    assert [piece.replication().period for piece in just_parted] == [363, 363]


def test_a_family_is_answered_for_by_one_member():
    replicator = ll.named("replicator")
    family = replicator.advance(26)
    found = family.replication()
    assert (found.onset, found.period, found.offsets) == (10, 12, [(-2, -2), (2, 2)])
    assert found.pattern in family.advance(10).components()
    assert found.pattern.digest() == replicator.digest()
    assert found.copies([10, 22]) == [4, 2]
    stored = pickle.loads(pickle.dumps(found))
    assert (stored, stored.pattern, stored.digest) == (found, found.pattern, found.digest)
    assert family.replication(max_generations=21) is None


@pytest.mark.parametrize("grid", ["T0,60", "T60,60", "P60,60"])
def test_a_family_on_a_grid(grid):
    family = ll.named("replicator").with_rule(f"B36/S23:{grid}").advance(5)
    found = family.replication()
    assert (found.period, found.digest) == (12, ll.named("replicator").replication().digest)


def test_the_digest_tells_replicators_apart_and_never_changes():
    texts = ["o!", "2o!", "2o$o!", "bo$2bo$3o!", "3o$o!"]
    digests = {ll.Pattern(text, rule="B1357/S1357").replication().digest for text in texts}
    assert len(digests) == len(texts)
    replicator = ll.named("replicator")
    others = replicator.with_rule("B36/S23:T40,40").shift(19, 19), replicator.flip("x")
    assert {one.replication().digest for one in (replicator, *others)} == {
        "60aadae66a06e6ee810764941c4a19a1"
    }
    assert ll.named("glider").replication(explain=True).digest is None


def test_the_digest_ignores_the_turns_of_the_hexagonal_grid():
    start = ll.Pattern("3o$o!", rule="B135/S135H")
    turns = ["identity", "rot60", "rot120", "swap_xy_rot60"]
    assert len({start.transform(turn).replication().digest for turn in turns}) == 1


def test_explain_says_why_not():
    reasons = {
        "dies": ll.named("diehard"),
        "stops": ll.Pattern(PRE_PULSAR),
        "max_generations": ll.named("glider"),
    }
    for reason, pattern in reasons.items():
        failure = pickle.loads(pickle.dumps(pattern.replication(explain=True)))
        assert (bool(failure), failure.reason, failure.period) == (False, reason, None)
    with pytest.raises(ValueError, match="no replicator"):
        failure.copies([0])
