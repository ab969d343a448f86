"""Digests, pieces and copies do not depend on where the edges of a grid are joined."""

import random
from collections import Counter

import pytest

import lifeleap as ll
from plainly import JOINED_GRIDS, folder, states_of

GLIDER = ll.named("glider")


def laid_on(rule, cells, dx=0, dy=0):
    """`{(x, y): state}` of the plane, shifted and wrapped round the edges."""
    fold = folder(rule := ll.Rule(rule))
    moved = {fold(x + dx, y + dy): state for (x, y), state in cells.items()}
    return ll.Pattern("!", rule=rule).with_cells(moved)


@pytest.mark.parametrize("grid", ["T8,8", "T5,4", "T0,5", "T6,0", *JOINED_GRIDS[:6]])
def test_a_glider_has_one_digest_anywhere(grid):
    shifts = [(dx, dy) for dx in range(12) for dy in range(9)]
    gliders = [laid_on(f"B3/S23:{grid}", states_of(GLIDER), *shift) for shift in shifts]
    assert {glider.digest() for glider in gliders} == {GLIDER.digest()}


@pytest.mark.parametrize("grid", ["C12,9", "S10"])
def test_a_glider_across_the_middle_of_a_twisted_edge(grid):
    gliders = [laid_on(f"B3/S23:{grid}", states_of(GLIDER), dx, -1) for dx in range(8)]
    assert {glider.digest() for glider in gliders} == {GLIDER.digest()}


def crowded_cells(rng):
    """Cells that leave no gap, or many equal ones, with and without symmetries."""
    places = [(x, y) for x in range(-3, 3) for y in range(-3, 3)]
    yield {place: rng.randrange(1, 3) for place in places if rng.random() < 0.5}
    yield {(x, y): 1 for x, y in zip(range(-3, 3), rng.sample(range(-3, 3), 6), strict=True)}
    yield {(x, y): 1 for y in range(-3, 3) for x in rng.sample(range(-3, 3), 3)}
    tile = [[rng.randrange(3) for _ in range(3)] for _ in range(2)]
    yield {(x, y): tile[y % 2][x % 3] for x, y in places}


@pytest.mark.parametrize("grid", ["T6,6", "T6+2,6", "T6,6-1", "T6,0", "T7,9"])
def test_the_digest_of_a_full_torus_ignores_shifts(grid):
    rng, seen = random.Random(grid), set()
    for cells in (cells for _ in range(4) for cells in crowded_cells(rng)):
        shifts = [(rng.randrange(20), rng.randrange(20)) for _ in range(8)]
        copies = [laid_on(f"Immigration:{grid}", cells, *shift) for shift in shifts]
        copies.append(laid_on(f"Immigration:{grid}", {(-x, -y): s for (x, y), s in cells.items()}))
        digests = {copy.digest() for copy in copies}
        assert len(digests) == 1
        seen |= digests
    assert len(seen) > 12


def test_the_digest_tells_the_patterns_of_a_torus_apart():
    """All 3 x 3 tori, against the least of their 72 shifts and orientations."""
    digests = {}
    for bits in range(512):
        cells = [(n % 3, n // 3) for n in range(9) if bits >> n & 1]
        images = [
            sorted(((a * x + dx) % 3, (b * y + dy) % 3)[::order] for x, y in cells)
            for a in (1, -1)
            for b in (1, -1)
            for order in (1, -1)
            for dx in range(3)
            for dy in range(3)
        ]
        digest = laid_on("B3/S23:T3,3", dict.fromkeys(cells, 1)).digest()
        digests.setdefault(str(min(images)), set()).add(digest)
    assert len(set.union(*digests.values())) == sum(map(len, digests.values())) == len(digests)


def test_the_digest_of_a_klein_bottle_ignores_shifts_along_it():
    for cells in crowded_cells(random.Random(1)):
        assert len({laid_on("Immigration:K6*,6", cells, 0, dy).digest() for dy in range(12)}) == 1


@pytest.mark.parametrize("grid", JOINED_GRIDS)
def test_unrolled_pieces_are_whole(grid):
    for seed in range(5):
        soup = ll.soup(9, 9, density=0.2, seed=seed, rule=f"QuadLife:{grid}")
        pieces, whole = soup.components(), soup.components(unrolled=True)
        assert [laid_on(soup.rule, states_of(piece)) for piece in whole] == pieces
        assert all(piece.rule.grid is None and len(piece.components()) == 1 for piece in whole)
        assert pieces.census == Counter(piece.digest() for piece in pieces)


def test_a_piece_that_a_long_reach_joins_across_an_edge():
    pair = GLIDER | GLIDER.shift(40, 0)
    torus = pair.with_rule("B3/S23:T200,200").shift(80, 99)
    [whole] = torus.components(reach=40, unrolled=True)
    assert (whole.bounding_box[2:], whole.digest()) == ((43, 3), pair.digest())


def test_copies_whose_hashes_collide_are_both_counted():
    block = ll.named("block").with_rule("B3/S23:T0,8").shift(0, 3)
    assert (block | block.shift(2**61 - 2, 0)).count(ll.named("block")) == 2
