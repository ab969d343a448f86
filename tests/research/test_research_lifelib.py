"""Periods, displacements, apgcodes, censuses and soups against python-lifelib's."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import lifeleap as ll

pytestmark = pytest.mark.slow

VARIABLE = "LIFELEAP_BENCH_LIFELIB_PYTHON"


@pytest.fixture
def ask_lifelib(tmp_path):
    python = os.environ.get(VARIABLE, sys.executable)
    if subprocess.run([python, "-c", "import lifelib"], capture_output=True).returncode:
        pytest.skip(f"python-lifelib is not installed, and {VARIABLE} names no Python that has it")

    def text(pattern):
        if isinstance(pattern, str):
            return pattern
        rows = ("".join("bo"[state] for state in row) for row in pattern.to_array().tolist())
        return "$".join(rows) + "!"

    def ask(rule, objects=(), soups=(), hashsoups=()):
        request = {"rule": rule, "objects": [*map(text, objects)], "soups": [*map(text, soups)]}
        request["hashsoups"] = hashsoups
        command = [python, Path(__file__).with_name("ask_lifelib.py"), "answers.json"]
        subprocess.run(command, input=json.dumps(request), text=True, cwd=tmp_path, check=True)
        return json.loads((tmp_path / "answers.json").read_text())

    return ask


def distinct_objects(rule, count):
    """What symmetric soups leave, and pairs of those that can stand close, in any phase."""
    rng, codes = random.Random(rule), {}
    for seed in range(5000):
        side, symmetry = rng.choice([31, 32]), rng.choice(["C4", "D4_+", "D4_x", "D8"])
        soup = ll.soup(side, side, seed=seed, symmetry=symmetry, rule=rule)
        codes |= soup.settle(max_generations=500).census
    found = [ll.Pattern.from_apgcode(code, rule=rule) for code in codes]

    def disguise(pattern):
        pattern = pattern.advance(rng.randrange(30)).rotate(rng.randrange(4))
        return pattern.flip("x") if rng.random() < 0.5 else pattern

    objects = {code: disguise(one) for code, one in zip(codes, found, strict=True)}
    while len(objects) < count:
        first, second = map(disguise, rng.choices(found, k=2))
        pair = first | second.shift(rng.randrange(-9, 10), rng.randrange(-9, 10))
        if pair.classify(max_generations=60).onset == 0:
            objects[pair.apgcode()] = pair
    return list(objects.values())


@pytest.mark.parametrize("rule", ["b3s23", "b36s23"])
def test_objects(ask_lifelib, rule):
    objects = distinct_objects(rule, 1000)
    # Far-flung pairs have long gaps, empty strips and joint periods.
    fixed = [one for one in objects if not one.apgcode().startswith("xq")]
    objects += [fixed[n] | fixed[-n - 1].shift(80 + 3 * n, 5 * n) for n in range(50)]
    answers = ask_lifelib(rule, objects=objects)["objects"]
    for pattern, answer in zip(objects, answers, strict=True):
        found = pattern.classify()
        assert [found.period, list(found.displacement), pattern.apgcode()] == answer
    assert {answer[2][:2] for answer in answers} == {"xs", "xp", "xq"}


@pytest.mark.parametrize("rule", ["g4b2s345", "g7b2s345"])
def test_generations_objects(ask_lifelib, rule):
    """lifelib runs each code: with other layers than its own, that would not come back."""
    counts = ll.Census()
    for seed in range(300):
        soup = ll.soup(4, 4, seed=seed, rule=rule)
        counts.update(soup.settle(max_generations=200, max_population=500).census)
    codes = [code for code in counts if code.startswith("x")]
    objects = [ll.Pattern.from_apgcode(code, rule=rule) for code in codes]
    objects = [one.advance(n).rotate(n) for n, one in enumerate(objects)]
    answers = ask_lifelib(rule, objects=codes)["objects"]
    assert [answer[2] for answer in answers] == codes == [one.apgcode() for one in objects]
    assert [answer[0] for answer in answers] == [one.classify().period for one in objects]
    assert sum(code.count("_") > 1 for code in codes) > 3


def test_lifespans_and_censuses(ask_lifelib):
    soups = [ll.soup(16, 16, seed=seed) for seed in range(100)]
    soups = [soup for soup in soups if soup.settle(max_generations=2500).settled]
    assert len(soups) > 80
    for soup, answer in zip(soups, ask_lifelib("b3s23", soups=soups)["soups"], strict=True):
        found = soup.settle()
        assert [found.lifespan, found.census] == answer


def test_catagolues_soups(ask_lifelib):
    symmetries = """C1 C2_1 C2_2 C2_4 C4_1 C4_4 D2_+1 D2_+2 D2_x D4_+1 D4_+2 D4_+4 D4_x1 D4_x4 D8_1
        D8_4 8x32 4x64 2x128 1x256 D2_+1_gO1s0 D2_+1_gO1s1 D2_+1_gO1s2 C3_1 C6 D2_xo D6_1 D6_1o D12
        G1 H2_+1 iC1 iiD8_4"""
    cases = [(symmetry, seed) for symmetry in symmetries.split() for seed in ("k_a1", "l_Zz99")]
    answers = ask_lifelib("b3s23", hashsoups=cases)["hashsoups"]
    for (symmetry, seed), cells in zip(cases, answers, strict=True):
        assert ll.hashsoup(seed, symmetry) == ll.Pattern.from_cells(cells), (symmetry, seed)
