"""Random patterns."""

import hashlib
from collections import Counter

import numpy as np
import pytest

import lifeleap as ll


def cells(width, height, **options):
    return ll.soup(width, height, **options).to_array((0, 0, width, height))


@pytest.mark.parametrize(
    ("size", "options", "expected"),
    [
        ((16, 16), {"seed": 7}, "2729e2ab86be1a61"),
        ((40, 23), {"seed": 0, "density": 0.3}, "04fcd939a4cbca4e"),
        ((5, 70), {"seed": -(10**40)}, "6004bd2616c3b258"),
        ((33, 33), {"seed": 1, "rule": "QuadLife"}, "597bc0268e25233f"),
        ((31, 31), {"seed": 2, "symmetry": "D8_1"}, "400a2e536a3ea02a"),
        ((20, 20), {"seed": 3, "symmetry": "C4", "rule": "345/2/4"}, "c1c86705d497aa0c"),
    ],
)
def test_a_seed_gives_the_same_soup_in_every_release(size, options, expected):
    assert hashlib.sha256(cells(*size, **options).tobytes()).hexdigest()[:16] == expected


def test_seeds_of_any_size_differ_and_none_is_fresh():
    seeds = [0, 1, -1, 255, 256, 2**64, 2**64 + 1, 10**100, None, None]
    assert len({ll.soup(16, 16, seed=seed) for seed in seeds}) == len(seeds)
    assert ll.soup(np.int8(16), 16, seed=np.uint64(7)) == ll.soup(16, 16, seed=7)


@pytest.mark.parametrize("size", [(1, 1), (16, 16), (17, 3), (100, 47)])
def test_the_extreme_densities(size):
    full = ll.soup(*size, density=1)
    assert (full.bounding_box, full.population) == ((0, 0, *size), size[0] * size[1])
    assert not ll.soup(*size, density=0)


def test_a_soup_without_room_is_empty():
    assert not ll.soup(0, 5)
    assert not ll.soup(5, 0, symmetry="C2")


@pytest.mark.parametrize("density", [0.01, 0.3, 0.5, 0.875])
def test_cells_are_independent_with_the_given_density(density):
    array = cells(512, 512, density=density, seed=1)
    assert array.mean() == pytest.approx(density, abs=0.004)
    for axis in (0, 1):
        for distance in (1, 4, 16):
            both = array & np.roll(array, distance, axis)
            assert both.mean() == pytest.approx(density**2, abs=0.006)


@pytest.mark.parametrize(("rule", "states"), [("Immigration", 3), ("QuadLife", 5), ("/2/256", 256)])
def test_every_colour_is_as_likely_and_the_live_cells_are_the_same(rule, states):
    array = cells(512, 512, seed=5, rule=rule)
    counts = Counter(array[array > 0].tolist())
    assert sorted(counts) == list(range(1, states))
    mean = counts.total() / (states - 1)
    assert all(abs(count - mean) < 5 * mean**0.5 for count in counts.values())
    assert np.array_equal(array > 0, cells(512, 512, seed=5))


def test_density_counts_the_cells_that_differ_from_the_background():
    options = {"density": 0.1, "seed": 1, "rule": "B0123478/S01234678"}
    inverse = ll.soup(30, 30, background=1, **options)
    assert inverse.background == 1
    assert np.array_equal(inverse.to_array((0, 0, 30, 30)), 1 - cells(30, 30, **options))


MAPS = {
    "left-right": np.fliplr,
    "up-down": np.flipud,
    "half": lambda array: np.rot90(array, 2),
    "quarter": np.rot90,
    "diagonal": np.transpose,
    "anti": lambda array: np.rot90(array, 2).T,
}


@pytest.mark.parametrize("side", [18, 19])
@pytest.mark.parametrize(
    ("symmetry", "kept"),
    [
        ("C1", ""),
        ("C2", "half"),
        ("C4", "half quarter"),
        ("D2_+", "up-down"),
        ("D2_x", "diagonal"),
        ("D4_+", "left-right up-down half"),
        ("D4_x", "half diagonal anti"),
        ("D8", "left-right up-down half quarter diagonal anti"),
    ],
)
def test_a_soup_has_its_symmetries_and_no_others(symmetry, kept, side):
    array = cells(side, side, seed=1, symmetry=symmetry, rule="QuadLife")
    assert [name for name, f in MAPS.items() if np.array_equal(f(array), array)] == kept.split()


@pytest.mark.parametrize(
    ("name", "group", "size"),
    [
        ("C2_1", "C2", (5, 7)),
        ("C2_2", "C2", (6, 7)),
        ("C4_4", "C4", (6, 6)),
        ("D2_+1", "D2_+", (16, 31)),
        ("D2_+2", "D2_+", (16, 32)),
        ("D4_+4", "D4_+", (6, 8)),
        ("D4_x1", "D4_x", (7, 7)),
    ],
)
def test_catagolues_names_need_their_sizes(name, group, size):
    assert ll.soup(*size, seed=1, symmetry=name) == ll.soup(*size, seed=1, symmetry=group)
    with pytest.raises(ValueError, match="needs"):
        ll.soup(size[0], size[1] + 1, symmetry=name)


def test_a_soup_is_centred_on_a_bounded_grid():
    assert ll.soup(8, 5, density=1, rule="B3/S23:T8,5").bounding_box == (-4, -2, 8, 5)
    assert ll.soup(3, 99, density=1, rule="B3/S23:P9,0").bounding_box == (-1, -49, 3, 99)
    with pytest.raises(ValueError, match="9 x 5 cells do not fit"):
        ll.soup(9, 5, rule="B3/S23:T8,5")


@pytest.mark.parametrize(
    ("size", "options", "error", "message"),
    [
        ((10**6, 10**6), {}, ll.LimitError, r"2\^32 cells"),
        ((1, 2**32), {}, ll.LimitError, r"2\^32 cells"),
        ((10**40, 0), {}, ll.LimitError, r"2\^32 cells"),
        ((-1, 4), {}, ValueError, "width"),
        ((4.0, 4), {}, TypeError, "float"),
        ((4, 4), {"density": 50}, ValueError, "density"),
        ((4, 4), {"density": float("nan")}, ValueError, "density"),
        ((4, 4), {"seed": "seven"}, TypeError, "int"),
        ((4, 4), {"symmetry": "D3"}, ValueError, "D4_x"),
        ((4, 4), {"background": 2}, ValueError, "background"),
        ((4, 4), {"background": 200, "rule": "QuadLife"}, ValueError, "background"),
    ],
)
def test_bad_arguments(size, options, error, message):
    with pytest.raises(error, match=message):
        ll.soup(*size, **options)


def test_a_hashsoup_is_the_bits_of_its_seeds_hash():
    bits = f"{int(hashlib.sha256(b'k_abc').hexdigest(), 16):0256b}"
    expected = {(23 - n % 16, 8 + n // 16) for n, bit in enumerate(bits) if bit == "1"}
    assert set(ll.hashsoup("k_abc").cells()) == expected
    assert ll.hashsoup("k_abc", rule="B3/S23:T16,16").bounding_box == (-8, -8, 16, 16)
    for symmetry in ("C2_2", "C4_1", "D2_+1", "D2_x", "D4_+2", "D4_x4", "D8_1"):
        assert ll.hashsoup("k_abc", symmetry, rule="B/S012345678").analyse().symmetry == symmetry
    with pytest.raises(ValueError, match="C1, C2_1"):
        ll.hashsoup("k_abc", "D8")
