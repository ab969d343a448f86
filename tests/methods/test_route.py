"""The route of a run: which methods `auto` used, and the counts of their work."""

import logging
import random
import threading

import pytest

import lifeleap as ll


def soup_and_gun():
    return ll.soup(300, 300, seed=1) | ll.named("gosper-gun").shift(900, 700)


def methods_used():
    return [stretch.method for stretch in ll.stats().route]


@pytest.mark.parametrize("method", ["hashlife", "tiles", "ships"])
def test_a_forced_method_is_the_whole_route(method):
    ll.clear_cache()
    ll.soup(40, 40, seed=1).advance(500, method=method)
    (stretch,) = ll.stats().route
    assert (stretch.method, stretch.generations) == (method, 500)
    counted = {"hashlife": "kernel_calls", "tiles": "tile_steps", "ships": "events"}[method]
    assert getattr(stretch, counted) > 500 // 8
    assert (stretch.lookups > 0) == (method == "hashlife")


def test_a_soup_goes_to_tiles_and_its_ash_to_hashlife():
    ll.clear_cache()
    soup_and_gun().advance(10**12)
    route = ll.stats().route
    assert sum(stretch.generations for stretch in route) == 10**12
    assert sum(stretch.generations for stretch in route if stretch.method == "tiles") > 1000
    assert route[-1].method == "hashlife"


def test_series_and_grids_have_routes_too():
    ll.clear_cache()
    ll.soup(300, 300, seed=1).populations(range(400))
    assert methods_used()[-1] == "tiles"
    ll.soup(30, 30, seed=1, rule="B3/S23:T64,64").advance(100)
    assert methods_used() == ["dense"]


def test_one_thread_takes_the_same_route_however_it_is_put_down(run_python):
    code = """
        import sys, time
        ll.configure(threads=1)
        run = ll._native._Run(ll.soup(200, 200, seed=2) | ll.named("gosper-gun").shift(900, 0))
        while not run.goto(10**7, pause=float(sys.argv[1])):
            time.sleep(0.001)
        print(ll.stats().route)
    """
    whole, in_pieces = run_python(code, 1000), run_python(code, 0)
    assert whole == in_pieces
    assert whole.count("Stretch") >= 3


def test_each_thread_sees_its_own_route():
    ll.named("glider").advance(40, method="tiles")
    other = threading.Thread(target=lambda: ll.named("glider").advance(40, method="hashlife"))
    other.start()
    other.join()
    assert methods_used() == ["tiles"]


def test_each_stretch_is_logged_once(caplog):
    ll.clear_cache()
    with caplog.at_level(logging.DEBUG, logger="lifeleap"):
        soup_and_gun().advance(10**12)
    wires, cells, *stretches = caplog.messages
    assert wires == "wires take no part: they need one of von Neumann's rules"
    assert cells == "cells take no part: they need a rule table, on empty ground"
    assert [message.split(":")[0] for message in stretches] == methods_used()
    assert f"{ll.stats().route[-1].lookups:,} lookups" in stretches[-1]
    assert stretches[0].endswith("(has the first turn)")


@pytest.mark.parametrize("threads", [1, 2])
def test_a_puffer_train_costs_about_what_hashlife_does(run_python, threads):
    # Bill Gosper's puffer train. Its exhaust is chaos for thousands of generations, and then leaps.
    code = f"""
        ll.configure(threads={threads})
        train = ll.Pattern("3bo$4bo$o3bo$b4o4$o$b2o$2bo$2bo$bo3$3bo$4bo$o3bo$b4o!")
        for method in "hashlife", "auto":
            ll.clear_cache()
            population, route = train.advance(2**40, method=method).population, ll.stats().route
            print(population, sum(each.lookups + 20 * each.tile_steps for each in route))
    """
    population, hashlife, same_population, auto = map(int, run_python(code).split())
    assert population == same_population > 2**40
    assert auto < 3 * hashlife


def test_a_very_deep_tree_costs_a_few_passes_over_its_levels():
    glider = ll.named("glider")
    apart = glider | glider.shift(2**16000, 12345)
    assert apart.advance(4) == apart.shift(1, 1)
    assert sum(stretch.lookups for stretch in ll.stats().route) < 16_000 * 5000


def tape(count):
    """Two streams of unevenly spaced gliders that pass each other."""
    rng, glider, cells, distance = random.Random(1), ll.named("glider"), [], 0
    for _ in range(count):
        distance += rng.randrange(12, 60)
        cells += glider.advance(rng.randrange(4)).shift(-distance, -distance).cells()
    stream = ll.Pattern.from_cells(cells)
    return stream | stream.rotate(2).shift(40, 0)


def test_long_streams_go_to_ships_in_jumps_and_in_series():
    start = tape(3000)
    ll.clear_cache()
    later = start.advance(400_000)
    assert methods_used()[-1] == "ships"
    assert later == start.advance(400_000, method="ships")

    ll.clear_cache()
    assert start.populations(range(0, 400_001, 1000))[-1] == later.population
    assert "ships" in methods_used()

    start |= ll.Pattern("2o$2o!").shift(3000, 3001) | ll.named("pulsar").shift(900, 0)
    ll.clear_cache()
    series = start.populations(range(30_003))
    assert "ships" in methods_used()
    for n in (1, 4097, 12_345, 20_002, 30_002):
        assert series[n] == start.advance(n, method="hashlife").population


def test_a_loop_over_a_soup_spends_little_on_other_methods(run_python):
    code = """
        ll.configure(threads=1)
        soup, lookups, tile_steps = ll.soup(512, 512, seed=1), 0, 0
        for _ in range(100):
            soup = soup.advance(20)
            lookups += sum(each.lookups for each in ll.stats().route)
            tile_steps += sum(each.tile_steps for each in ll.stats().route)
        print(lookups, tile_steps)
    """
    lookups, tile_steps = map(int, run_python(code).split())
    assert lookups < 3 * tile_steps
