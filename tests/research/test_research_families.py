"""The research questions under History, Super and Larger than Life rules."""

import pytest

import lifeleap as ll

GLIDER, BLOCK = ll.named("glider"), ll.named("block")
each_form = pytest.mark.parametrize("mark", [ll.Pattern.to_history, ll.Pattern.to_super])


@each_form
def test_the_live_cells_are_what_is_asked_about(mark):
    marked, plain = mark(GLIDER).advance(40), GLIDER.advance(40)
    assert marked.population > 5
    assert marked.classify() == plain.classify()
    assert marked.apgcode() == "xq4_153"
    assert marked.analyse() == plain.analyse()
    assert marked.rule_range() == plain.rule_range()
    assert marked.objects() == [(plain, "xq4_153")]
    assert marked.components() == [plain]
    assert list(marked.find(GLIDER)) == [(10, 10)]
    assert marked.rewind(40) == mark(GLIDER)
    assert ll.Pattern.from_apgcode("xq4_153", rule=marked.rule).rule == marked.rule
    assert mark(ll.named("replicator")).advance(1).replication().period == 12
    assert mark(ll.named("diehard")).classify().kind == "dies"


@each_form
def test_a_census_keeps_the_marks_in_its_ash(mark):
    start = ll.named("r-pentomino")
    marked, plain = mark(start).settle(), start.settle()
    assert (marked.lifespan, marked.census) == (plain.lifespan, plain.census)
    assert marked.ash == mark(start).advance(plain.ash.generation)


@each_form
def test_replace_leaves_the_marks(mark):
    marked = mark(GLIDER).advance(40)
    replaced = marked.replace(GLIDER, BLOCK.shift(5, 5))
    assert replaced.to_base_rule() == BLOCK.shift(15, 15)
    assert replaced.state_counts()[2] == marked.state_counts()[2]


@each_form
def test_a_wall_is_never_ignored(mark):
    walled = mark(GLIDER).with_cells({(x, 12): 6 for x in range(30)})
    found = walled.classify()
    assert found.kind != "spaceship"
    live = [walled.advance(found.onset + n).to_base_rule() for n in (-1, 0)]
    again = [walled.advance(found.onset + found.period + n).to_base_rule() for n in (-1, 0)]
    assert (live[0] == again[0], live[1] == again[1]) == (False, True)
    for question in ("settle", "apgcode", "objects", "analyse", "rule_range", "replication"):
        with pytest.raises(ValueError, match="state 6"):
            getattr(walled, question)()


def test_larger_than_life_gets_an_answer_or_an_error():
    block = ll.Pattern("2o$2o!", rule="R2,C2,S3,B20")
    assert block.classify().kind == "still life"
    assert (block.analyse().symmetry, block.rewind(5)) == ("D8_4", block)
    assert (block.count(BLOCK), block.components(), block.digest()) == (1, [block], BLOCK.digest())
    for question in ("settle", "apgcode", "objects", "rule_range"):
        with pytest.raises(ValueError, match="a range of 1"):
            getattr(block, question)()
    with pytest.raises(ValueError, match="a range of 1"):
        ll.Pattern.from_apgcode("xs4_33", rule=block.rule)


def test_a_parity_rule_of_range_2_replicates():
    odd = ",".join(map(str, range(1, 24, 2)))
    dot = ll.Pattern("o!", rule=f"R2,C2,S{odd},B{odd}")
    found = dot.replication(max_generations=8)
    steps = range(-4, 5, 2)
    assert (found.period, found.offsets) == (2, [(x, y) for x in steps for y in steps if x or y])
