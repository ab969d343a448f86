"""The cells method gives the cells of the plain stepper, and "auto" takes it for an ant."""

import random

import pytest

import lifeleap as ll
from large_tables import bridge
from rule_samples import assert_plain_stepper_agrees

SIDES = {"vonNeumann": 4, "Moore": 8, "hexagonal": 6}


def random_table(rng):
    """A table with some states that stay as they are, and few or many changes among the others."""
    neighbourhood = rng.choice(list(SIDES))
    states, sides = rng.choice([2, 3, 5, 17, 40]), SIDES[neighbourhood]
    head = ["@RULE Drawn", "@TABLE", f"n_states:{states}", f"neighborhood:{neighbourhood}"]
    anything = f"{{{','.join(map(str, range(states)))}}}"
    lines = [f"var any{side}={anything}" for side in range(sides + 1)]
    for _ in range(rng.randrange(2, 3 * states)):
        block = [f"any{side}" for side in range(sides + 1)]
        block[rng.randrange(sides + 1)] = rng.randrange(states)
        block[rng.randrange(sides + 1)] = rng.randrange(1, states)
        lines.append(",".join(map(str, [*block, rng.randrange(states)])))
    return ll.Rule.from_source("\n".join([*head, "symmetries:none", *lines]))


def ant(turns):
    """An ant that turns left or right on each colour. A state is a colour and a heading or none."""
    colours = len(turns)

    def heading_after(state):
        heading, colour = divmod(state, colours)
        return (heading - 1 + (1 if turns[colour] == "R" else -1)) % 4 if heading else None

    def next_state(cell, neighbours):
        colour = (cell + (cell >= colours)) % colours
        coming = [way for way in range(4) if heading_after(neighbours[(way + 2) % 4]) == way]
        return colour + colours * (coming[0] + 1 if coming else 0)

    rule = ll.Rule.from_function(next_state, states=5 * colours, neighbourhood="vonNeumann")
    return ll.Pattern.from_cells([(0, 0, colours)], rule=rule)


@pytest.mark.parametrize("seed", range(40))
def test_soups_under_random_tables_agree_with_the_plain_stepper(seed):
    rng = random.Random(seed)
    rule = {0: "Nobili32", 1: ll.Rule.from_source(bridge())}.get(seed) or random_table(rng)
    width, height = rng.randrange(1, 140), rng.randrange(1, 140)
    start = ll.soup(width, height, density=rng.random(), seed=seed, rule=rule)
    reach = rng.choice([50, 10**30])
    start, n = start.shift(*(rng.randrange(-reach, reach) for _ in "xy")), rng.randrange(1, 70)
    assert_plain_stepper_agrees(start, n, {"cells": start.advance(n, method="cells")})


def test_langtons_ant_agrees_with_hashlife_along_its_highway():
    start = ant("RL")
    assert start.advance(40_000, method="cells") == start.advance(40_000, method="hashlife")


def test_auto_takes_it_for_a_chaotic_ant_and_leaves_it_to_leap():
    ll.clear_cache()
    ant("RLR").advance(10**6)
    assert sum(leg.generations for leg in ll.stats().route if leg.method == "cells") > 900_000
    # The highway gains 12 cells in 104 generations.
    start = ant("RL")
    near, far = (start.advance(104 * laps).population for laps in (200, 10**30))
    assert far - near == 12 * (10**30 - 200)


def test_it_counts_every_generation():
    start = ant("RLR")
    ll.clear_cache()
    series = start.populations(range(30_000))
    assert "cells" in [leg.method for leg in ll.stats().route]
    for count in range(0, 30_000, 2999):
        assert series[count] == start.advance(count, method="tiles").population


def test_what_has_come_to_rest_stays_so_for_ever():
    start = ll.Pattern("2A$A!", rule=ant("RL").rule)
    assert start.advance(10**40, method="cells") == start
    assert not ll.Pattern(rule=start.rule).advance(10**40, method="cells")


def test_a_budget_that_is_too_small_is_an_error_and_auto_goes_on(run_python, tmp_path):
    ant("RL").save(tmp_path / "ant.rle")
    code = """
        import sys
        start = ll.load(sys.argv[1])
        expected = start.advance(10**8, method="hashlife")
        ll.configure(memory="6MB")
        try:
            start.advance(10**8, method="cells")
        except ll.OutOfMemoryError:
            print(start.advance(10**8) == expected)
    """
    assert run_python(code, tmp_path / "ant.rle").split() == ["True"]


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (lambda: ll.named("glider"), "only rule tables"),
        (lambda: ll.Pattern(rule="JvN29").with_cells({(0, 0): 9, (2**70, 0): 9}), "cells wide"),
    ],
)
def test_what_it_cannot_run_is_named(start, cause):
    with pytest.raises(ll.LimitError, match=cause):
        start().advance(1, method="cells")
