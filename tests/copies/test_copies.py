"""`count`, `find` and `digest`."""

import itertools
import random
import threading

import pytest

import lifeleap as ll


def orientations(pattern):
    return [side.rotate(turns) for side in (pattern, pattern.flip("x")) for turns in range(4)]


def find_plainly(haystack, needle):
    states = {(x, y): state for x, y, state in haystack.cells(states=True)}
    live = {(x, y): state for x, y, state in needle.cells(states=True)}
    wanted = {(x + i, y + j): 0 for x, y in live for i in (-1, 0, 1) for j in (-1, 0, 1)} | live
    first_x, first_y = next(iter(live))
    shifts = ((x - first_x, y - first_y) for x, y in states)
    return sorted(
        (dx, dy)
        for dx, dy in shifts
        if all(states.get((x + dx, y + dy), 0) == state for (x, y), state in wanted.items())
    )


@pytest.mark.parametrize("rule", ["B3/S23", "QuadLife", "/2/200"])
@pytest.mark.parametrize("size", [1, 3, 14, 15, 31, 70])
def test_count_and_find_agree_with_trying_every_shift(rule, size):
    for seed in range(4):
        rng = random.Random(seed)
        needle = ll.soup(size, size, density=min(1, 2 / size), seed=seed, rule=rule)
        needle = needle.shift(rng.randrange(-99, 99), rng.randrange(-99, 99))
        room = 6 * size + 20
        haystack = ll.soup(room, room, density=0.1 / size**1.5, seed=seed, rule=rule)
        x, y, *_ = needle.bounding_box
        for _ in range(25):
            haystack |= needle.shift(rng.randrange(room) - x, rng.randrange(room) - y)
        haystack |= needle.shift(-x - 2 * room, -y)
        expected = find_plainly(haystack, needle)
        assert expected
        assert sorted(haystack.find(needle)) == expected
        assert haystack.count(needle) == len(expected)


def test_a_corner_is_enough_to_touch():
    block = ll.Pattern("2o$2o!")
    assert block.count(block) == 1
    assert block.with_cells({(2, 2): 1}).count(block) == 0
    assert block.with_cells({(3, 2): 1}).count(block) == 1


def test_find_goes_on_across_batches():
    dot = ll.Pattern("o!")
    dots = ll.soup(400, 400, density=0.1, seed=1)
    found = list(dots.find(dot))
    assert len(found) > 6000
    assert sorted(found) == find_plainly(dots, dot)


def test_a_hundred_billion_copies():
    replicator = ll.named("replicator")
    far = replicator.advance(12 * 10**30)
    assert far.count(replicator) == 137_438_953_472
    some = list(itertools.islice(far.find(replicator), 100))
    assert len(set(some)) == 100
    for dx, dy in some:
        k = (dx + 2 * 10**30) // 4
        assert dx == dy
        assert k & 10**30 == k
    assert list(far.find(ll.Pattern("2o$2o!"))) == []


def test_deep_trees_on_a_small_stack():
    glider, found = ll.named("glider"), []
    pair = glider | glider.shift(10**2000, -(10**1999))

    def work():
        found.extend([pair.count(glider), sorted(pair.find(glider)), len(pair.digest())])

    usual = threading.stack_size(128 * 1024)
    thread = threading.Thread(target=work)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert found == [2, [(0, 0), (10**2000, -(10**1999))], 32]


def test_a_wide_pattern_can_be_looked_for():
    glider = ll.named("glider")
    pair = glider | glider.shift(10**15, 7)
    assert sorted((pair | pair.shift(10**15, 7)).find(pair)) == [(0, 0), (10**15, 7)]
    with pytest.raises(ll.LimitError, match="look for a part"):
        glider.count(glider | glider.shift(2**61, 0))


@pytest.mark.parametrize(
    ("text", "distinct"), [("2o$2o!", 1), ("3o!", 2), ("2o$o!", 4), ("bo$2bo$3o!", 8)]
)
def test_each_orientation_is_counted_once(text, distinct):
    needle, haystack = ll.Pattern(text), ll.Pattern("!")
    for place, image in enumerate(orientations(needle)):
        haystack |= image.shift(10 * place, place)
    assert haystack.count(needle) == 8 // distinct
    assert haystack.count(needle, all_orientations=True) == 8


def test_states_must_match_but_rules_need_not():
    colours = ll.Pattern("2A3.2B3.2D$2A3.2B3.2D!", rule="QuadLife")
    assert list(colours.find(ll.Pattern("2o$2o!"))) == [(0, 0)]
    assert ll.Pattern("2o$2o!").count(colours.crop((10, 0, 2, 2))) == 0
    assert (
        ll.Pattern("2o$2o!", rule="B3/S23:T8,8").count(ll.Pattern("2o$2o!"), all_orientations=True)
        == 1
    )


def test_what_cannot_be_looked_for():
    glider = ll.named("glider")
    for search in (glider.count, glider.find):
        with pytest.raises(ValueError, match="no cells"):
            search(ll.Pattern("!"))
        with pytest.raises(ValueError, match="background"):
            search(ll.Pattern("o!", rule="B0/S").advance(1))
        with pytest.raises(TypeError):
            search("bo$2bo$3o!")
    assert ll.Pattern("!").count(glider) == 0


@pytest.mark.parametrize("rule", ["B3/S23", "QuadLife"])
@pytest.mark.parametrize("size", [(1, 1), (14, 15), (16, 16), (70, 33)])
def test_the_digest_ignores_position_and_orientation_only(size, rule):
    soup = ll.soup(*size, density=0.9, seed=1, rule=rule)
    moved = [image.shift(7 * n, -(10**n)) for n, image in enumerate(orientations(soup))]
    assert {image.with_generation(5).digest() for image in moved} == {soup.digest()}
    assert soup.with_cells({(0, 0): 0 if soup[0, 0] else 1}).digest() != soup.digest()


def test_the_digest_tells_all_small_shapes_apart():
    places = list(itertools.product(range(3), repeat=2))
    shapes = {}
    for bits in range(1, 512):
        shape = ll.Pattern.from_cells([at for n, at in enumerate(places) if bits >> n & 1])
        images = (image.to_array().tolist() for image in orientations(shape))
        shapes.setdefault(str(min(images)), set()).add(shape.digest())
    assert all(len(digests) == 1 for digests in shapes.values())
    assert len(set.union(*shapes.values())) == len(shapes)


def test_digests_are_the_same_in_every_release():
    glider = ll.named("glider")
    assert (
        glider.digest()
        == glider.with_rule("QuadLife").digest()
        == "1e39135e282b211f8565c6f7a2d7352c"
    )
    assert ll.Pattern("AB$.D!", rule="QuadLife").digest() == "dd2d3f49cb3fd2d7b1458cec10a974e5"
    assert (
        ll.named("replicator").advance(12 * 10**30).digest() == "94f849b721ebc7a93f045b25a95f60bf"
    )


def test_everything_works_under_a_rule_table():
    def sum_of_neighbours(cell, neighbours):
        return sum(neighbours) % 3

    rule = ll.Rule.from_function(sum_of_neighbours, states=3, neighbourhood="vonNeumann")
    pattern = ll.Pattern.from_cells([(0, 0, 1), (1, 0, 2)], rule=rule)
    offsets = [(-3, 0), (0, -3), (0, 3), (3, 0)]
    found = pattern.replication()
    assert (found.period, found.offsets) == (3, offsets)
    assert sorted(pattern.advance(3).find(pattern)) == offsets
    assert pattern.advance(3**4).count(pattern) == 4
    assert pattern.classify(max_generations=50).kind == "unknown"


@pytest.mark.parametrize("rule", ["B3/S23", "QuadLife"])
@pytest.mark.parametrize("pitch", [3, 4, 7])
def test_a_field_in_a_larger_field_with_holes(rule, pitch):
    """Most places match for a long way, so many are tried at once."""
    rng, unit = random.Random(pitch), ll.soup(2, 2, density=1, seed=1, rule=rule)
    places = {(x, y) for x in range(50) for y in range(40) if rng.random() > 0.004}

    def field(cells):
        return ll.Pattern.from_cells(cells).metafy(unit - unit, unit, pitch=pitch)

    square = [(i, j) for i in range(13) for j in range(11)]
    whole = [(x, y) for x, y in places if all((x + i, y + j) in places for i, j in square)]
    found = field(places).find(field(square), isolated=False)
    assert sorted(found) == sorted((pitch * x, pitch * y) for x, y in whole) != []
