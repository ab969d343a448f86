"""Each question keeps within the memory budget, or is refused with a `MemoryError`."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")

# The cap leaves room for the budget, as much again for the allocator's slack, and nothing else.
CHILD = """
    import resource
    import numpy, psutil

    ll.configure(memory={budget} << 20, threads=1)
    dot, block = ll.Pattern("o!"), ll.named("block")

    def field(unit, side, pitch, rule="B3/S23"):
        cells = dot.metafy(unit, unit, pitch=pitch, box=(-side // 2, -side // 2, side, side))
        return cells.with_rule(rule)

    dot.components(), dot.count(dot), dot.rule_range(1)
    cap = psutil.Process().memory_info().vms + (2 * {budget} + 16 << 20)
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    try:
        print({call})
    except MemoryError as error:
        print("refused" if "memory budget" in str(error) else repr(error))
"""

TOO_LARGE = {
    "find": "sum(1 for _ in field(dot, 2**12, 2).find(dot | dot.shift(4000, 0)))",
    "replace": "field(dot, 2**13, 2).replace(dot | dot.shift(4000, 0), block)",
    "replace with a sparse pattern": "field(dot, 40, 17).replace(dot, field(dot, 90, 2000))",
    "a sparse pattern to look for": "dot.count(field(block.shift(15, 15), 400, 32))",
    "many phases": "dot.count(ll.named('glider'), phases=20_000, all_orientations=True)",
    "copies at the edges": "field(block, 2**19, 4, 'B3/S23:T2097152,2097152').count(block)",
    "a replacement round a torus": (
        "block.with_rule('B3/S23:T8,8').replace(block, dot | dot.shift(10**5, 10**5))"
    ),
    "pieces": "ll.soup(3000, 3000, density=0.1, seed=1).components()",
    "a piece along the edges": "field(dot, 2**19, 1, 'B3/S23:T524288,524288').components()",
    "digest": "ll.soup(5000, 5000, seed=1).digest()",
    "digest of a torus": "ll.soup(2000, 2000, seed=1, rule='B3/S23:T2000,2000').digest()",
    "rule_range": "field(dot, 450, 3, 'B3/S23:P2000,2000').rule_range(1)",
    "hexagonal turn": "field(dot, 450, 40, '/2/200').transform('rot60').population",
    "lineage": "field(block, 100, 4).lineage(10**6)",
}


@pytest.mark.parametrize("call", TOO_LARGE.values(), ids=TOO_LARGE)
def test_what_does_not_fit_is_refused(run_python, call):
    assert run_python(CHILD.format(budget=32, call=call)) == "refused\n"


def test_replace_takes_room_for_its_result_and_not_for_each_copy(run_python):
    call = "field(block, 40, 5).replace(block, field(dot, 400, 1)).population"
    assert run_python(CHILD.format(budget=32, call=call)) == f"{(39 * 5 + 400) ** 2}\n"


@pytest.mark.parametrize("call", ["hash(p)", "p.state_counts()"])
def test_a_memo_of_every_node_is_charged(call, run_python):
    code = f"""
        p = ll.soup(3000, 3000, seed=1, rule="Immigration")
        ll.clear_cache()
        ll.configure(memory=ll.stats().bytes + 200_000)
        try:
            {call}
        except MemoryError:
            print("refused")
    """
    assert run_python(code) == "refused\n"
