"""`replication`."""

import pickle

import pytest

import lifeleap as ll
from golly import PATTERNS, RULES, needs_golly

PRE_PULSAR = "3o3b3o$obo3bobo$3o3b3o!"


def children(found):
    return list(zip(found.orientations, found.offsets, found.phases, strict=True))


def loop(name):
    return ll.load(PATTERNS / "Loops" / f"{name}.rle", rule=ll.Rule.load(RULES / f"{name}.rule"))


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
    pair = replicator | replicator.shift(4, 4)
    assert pair.advance(24).count(pair) == 3
    found = pair.replication()
    assert (found.period, found.offsets) == (24, [(-4, -4), (4, 4)])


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
    start = ll.load(
        PATTERNS / "Loops" / "Chou-Reggia-Loop-1.rle",
        rule=ll.Rule.load(RULES / "Chou-Reggia-1.rule"),
    )
    found = start.replication()
    assert (found.onset, found.period, sorted(found.phases)) == (1, 14, [0, 1])
    for orientation, offset, phase in children(found):
        copy = found.pattern.transform(orientation).shift(*offset)
        assert copy in found.pattern.advance(14 - phase).components()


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
