"""`species` and `lineage`."""

import pickle
from collections import Counter

import pandas as pd
import pytest

import lifeleap as ll
from golly import PATTERNS, RULES, needs_golly
from plainly import AROUND, flood_fill, folder

REPLICATOR, GLIDER = ll.named("replicator"), ll.named("glider")
OUTLIER = (
    "MAPERETQB4eHWkQ7xD4eYZosBQZFixOBHmtFeehExrKVhURLRAqGxeIlSO1JYZP6DRi69rop7TQCkvWTIag7kAS8g"
)


def loop(name):
    return ll.load(PATTERNS / "Loops" / f"{name}.rle", rule=ll.Rule.load(RULES / f"{name}.rule"))


def test_species_counts_replicators_and_the_rest():
    others = [REPLICATOR.advance(3).rotate(1), ll.Pattern("b3o$o$o$o!"), GLIDER, ll.named("block")]
    scene = REPLICATOR.advance(36)
    for n, other in enumerate(others, 1):
        scene |= other.with_rule(scene.rule).shift(50 * n, 0)
    found, digest = scene.species(), REPLICATOR.replication().digest
    assert (found.counts, found.unplaced) == ({digest: 6}, 2)
    assert (found.replicators[digest].period, found.replicators[digest].digest) == (12, digest)
    assert pickle.loads(pickle.dumps(found)) == found
    assert REPLICATOR.advance(12 * 10**30).species().counts == {digest: 2**37}
    assert ll.Pattern("!").species() == ({}, 0, {})


def test_what_is_remembered_holds_for_one_rule_and_one_limit():
    for _ in range(2):
        assert REPLICATOR.species().unplaced == 0
        assert REPLICATOR.with_rule("B3/S23").species().unplaced == 1
        assert REPLICATOR.species(max_generations=10).unplaced == 1
        assert REPLICATOR.species(max_population=5).unplaced == 1


def test_a_replicator_in_several_parts_needs_a_longer_reach():
    parted = REPLICATOR.advance(4)
    assert (parted.species().unplaced, parted.species(reach=2).counts.total()) == (4, 1)


@needs_golly
@pytest.mark.parametrize("name", ["Evoloop", "Langtons-Loops", "Byl-Loop"])
def test_loops_in_any_phase_and_across_edges_are_one_species(name):
    start = loop(name)
    found = start.replication()
    torus = (start - start).with_rule(start.rule.with_grid("T600,100"))
    for n in range(6):
        torus |= start.advance(n * found.period // 17).rotate(n).with_rule(torus.rule)
        torus = torus.shift(100, 17)
    species = torus.species()
    assert (species.counts, species.unplaced) == ({found.digest: 6}, 0)


@needs_golly
def test_dead_loops_are_not_placed():
    start = loop("Langtons-Loops")
    colony, found = start.advance(1000), start.replication()
    dead = [piece for piece in colony.components() if piece.classify(max_generations=200).period]
    species = colony.species()
    assert species.unplaced == len(dead) > 0
    assert species.counts == {found.digest: len(colony.components()) - len(dead)}


@needs_golly
def test_remembering_changes_no_answer():
    start = loop("Evoloop")
    crowded = start.with_rule(start.rule.with_grid("T130,130")).advance(6000)
    pieces, one_by_one = crowded.components(unrolled=True), Counter()
    for piece in pieces:
        GLIDER.species()  # Another rule empties the memory.
        one_by_one += piece.species().counts
    crowded.advance(7).species()
    found = crowded.species()
    assert (found.counts, found.unplaced) == (one_by_one, len(pieces) - one_by_one.total())
    assert found.counts and found.unplaced


def plain_lineage(start, last, reach, around, is_listed):
    """The listed pieces as (generation, cells), and each one's latest listed ancestors."""
    fold, table, handed_on = folder(start.rule), {}, {}
    for generation in range(last + 1):
        before, handed_on = handed_on, {}
        for piece in flood_fill(start.advance(generation), reach):
            near = {fold(x + i, y + j) for x, y in piece for i, j in around}
            ancestors = set().union(*(before[cell] for cell in near & before.keys()))
            latest = max((ancestor[0] for ancestor in ancestors), default=0)
            ancestors = {ancestor for ancestor in ancestors if ancestor[0] == latest}
            if is_listed(generation, piece):
                table[generation, piece], ancestors = ancestors, {(generation, piece)}
            handed_on |= dict.fromkeys(piece, ancestors)
    return table


def as_plain(lineage):
    patterns = [lineage.pattern(row) for row in range(len(lineage.pieces["x"]))]
    pieces = [(pattern.generation, frozenset(pattern.cells())) for pattern in patterns]
    table = {piece: set() for piece in pieces}
    for parent, child in zip(*lineage.links.values(), strict=True):
        table[pieces[child]].add(pieces[parent])
    assert len(lineage.links["child"]) == sum(map(len, table.values()))
    assert list(lineage.pieces["population"]) == [len(cells) for _, cells in pieces]
    return table, patterns


HEXAGON = [step for step in AROUND if step not in [(1, -1), (-1, 1)]]
CROSS = [(i, j) for i, j in AROUND if not i * j]
WIDE = [(i, j) for i in range(-2, 3) for j in range(-2, 3)]


@pytest.mark.parametrize(
    ("rule", "reach", "around"),
    [
        ("B3/S23", 1, AROUND),
        ("B3/S23", 3, AROUND),
        ("QuadLife:T16,17", 1, AROUND),
        ("B2/S:K16*,17", 1, AROUND),
        ("B2/S:S16", 2, AROUND),
        ("B2/S34H", 1, HEXAGON),
        ("B2/S013V", 1, CROSS),
        ("B017/S1", 1, AROUND),
        ("/2/3", 1, AROUND),
        ("R2,C0,M0,S5..8,B7..8,NM", 1, WIDE),
    ],
)
@pytest.mark.parametrize("generations", [12, [2, 3, 9]], ids=["all", "some"])
def test_lineage_agrees_with_sets_of_cells(rule, reach, around, generations):
    start = ll.soup(16, 16, density=0.25, seed=5, rule=rule)
    listed = range(13) if generations == 12 else generations
    lineage = start.lineage(generations, reach=reach)
    table, patterns = as_plain(lineage)
    assert table == plain_lineage(start, max(listed), reach, around, lambda n, _: n in listed)
    assert any(table.values())
    if "K" not in rule and ":S" not in rule:
        small = [
            max(p.components(reach=reach, unrolled=True)[0].bounding_box[2:]) for p in patterns
        ]
        rows = zip(lineage.pieces["shape"], patterns, small, strict=True)
        pairs = {(shape, pattern.digest()) for shape, pattern, size in rows if size < 15}
        assert len(pairs) == len({shape for shape, _ in pairs}) == len({d for _, d in pairs})


def test_the_family_tree_of_one_shape():
    start = ll.Pattern("bo$3o$2bo!", rule=OUTLIER).advance(2)
    digest = start.digest()

    def is_copy(_, cells):
        return len(cells) == start.population and ll.Pattern.from_cells(cells).digest() == digest

    start = start.with_generation(0)
    table, _ = as_plain(start.lineage(300, of=start))
    assert table == plain_lineage(start, 300, 1, AROUND, is_copy)
    assert len(table) > 3


def test_a_lineage_is_fit_for_pandas_and_pickles():
    lineage = pickle.loads(pickle.dumps(REPLICATOR.lineage(36, of=[REPLICATOR])))
    pieces, links = pd.DataFrame(lineage.pieces), pd.DataFrame(lineage.links)
    assert list(pieces.generation) == [0, 12, 12, 24, 24, 36, 36, 36, 36]
    assert links.join(pieces, on="parent").generation.max() == 24
    assert repr(lineage) == f"<Lineage: 9 pieces, {len(links)} links>"
    assert lineage.pattern(0) == REPLICATOR


def test_a_lineage_ends_with_the_pattern_and_reports_progress():
    reports = []
    lineage = ll.named("diehard").lineage(10**9, progress=lambda done, _: reports.append(done))
    assert (lineage.pieces["generation"].max(), reports[-1]) == (129, 130)
    assert len(GLIDER.lineage([]).pieces["x"]) == 0


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: GLIDER.lineage(-1), ValueError, "generations"),
        (lambda: GLIDER.lineage(1e3), TypeError, "float"),
        (lambda: GLIDER.lineage(10**30), ll.LimitError, "every generation"),
        (lambda: GLIDER.lineage(5, reach=10**9), ll.LimitError, "reach"),
        (lambda: GLIDER.shift(10**9, 0).lineage(5), ll.LimitError, "origin"),
        (lambda: GLIDER.lineage(5, of=ll.named("pulsar")), ValueError, "one piece"),
        (lambda: GLIDER.lineage(5, of=["glider"]), TypeError, "patterns"),
        (lambda: GLIDER.species(reach=0), ValueError, "reach"),
        (lambda: GLIDER.species(max_generations=-1), ValueError, "max_generations"),
    ],
)
def test_wrong_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()
