"""lifeleap reads Golly's files, and Golly reads lifeleap's."""

import gzip
import random
import re

import pytest

import golly
import lifeleap as ll

pytestmark = golly.needs_golly

GENERATIONS = 38
# Up to here, Golly's answer is read by the tests' own reader, which lists every cell.
LISTED = 20_000


def stated_rule(path):
    """The rule of one of Golly's files, found without lifeleap's help."""
    content = path.read_bytes()
    content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    text = content.decode("latin-1").replace("\r", "\n")
    for mark in [r"x *=.*rule *= *", "#GOLLY ", "#RULE ", "#R "]:
        if found := re.search(rf"^{mark}(\S+)", text, re.MULTILINE):
            return found[1]
    return "Life"


def algorithm(rule):
    """Golly's algorithm for a two-state or Generations rule; None for any other."""
    name = rule.partition(":")[0].replace("_S", "/S")
    counts = r"[BS]?(?:\d-?[a-z]*)*"
    if re.fullmatch(rf"{counts}/{counts}/\d+[HV]?|MAP.{{6,}}/\d+", name):
        return "Generations"
    if re.fullmatch(rf"(?i:{counts}/{counts})[HV]?|B\d+|MAP.*|[Ww]\d+|Life", name):
        return "HashLife"
    return None


def stored(pattern):
    """The cells as Golly holds them: under a B0 rule, relative to the background."""
    return {(x, y): state ^ pattern.background for x, y, state in pattern.cells(states=True)}


FILES = {
    path: found
    for path in sorted(golly.PATTERNS.rglob("*.*"))
    if path.suffix in {".rle", ".mc", ".gz", ".lif", ".mcl"}
    and (found := algorithm(stated_rule(path)))
}


def test_the_whole_collection_is_compared():
    assert len(FILES) >= 218


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_gollys_collection(path, tmp_path):
    pattern = ll.load(path).advance(GENERATIONS)
    if str(pattern.rule).startswith("B0") and pattern.advance(1).background != pattern.background:
        # A blinking rule has no macrocell, and Golly's RLE has no position.
        expected = golly.cells(path, pattern.generation, algorithm="QuickLife")
        assert golly.at_origin(stored(pattern)) == expected
        return
    end = tmp_path / "end.mc"
    golly.bgolly("-q", "-q", "-a", FILES[path], "-m", pattern.generation, "-o", end, path)
    if pattern.population <= LISTED:
        assert stored(pattern) == golly.read_macrocell(end.read_text("latin-1"))
    expected = ll.load(end)
    assert (pattern, pattern.generation) == (expected, expected.generation)


@pytest.mark.parametrize("extension", ["rle", "rle.gz", "mc", "mc.gz"])
@pytest.mark.parametrize(
    ("rule", "algorithm", "shift"),
    [
        ("B3/S23", "HashLife", (-(10**8) - 1, 12_345)),
        ("B2-a/S12", "HashLife", (0, 0)),
        ("B0123478/S01234678", "HashLife", (-7, -9)),
        ("B36/S23:T50,41", "HashLife", (0, 0)),
        ("B36/S23:K50*,41", "HashLife", (-15, -10)),
        ("345/2/200", "Generations", (5, -300)),
        ("WireWorld", "RuleLoader", (-3, 4)),
        ("Banks-I", "RuleLoader", (-3, 4)),
    ],
)
def test_golly_reads_what_lifeleap_writes(rule, algorithm, shift, extension, tmp_path):
    background = int(rule.startswith("B0"))
    pattern = ll.soup(20, 20, seed=5, rule=rule, background=background).shift(*shift)
    pattern = pattern.with_generation(10**20 + 1).with_metadata(name="N", author="O", comments="R")
    start, end = tmp_path / f"start.{extension}", tmp_path / "end.mc"
    pattern.save(start)
    for generations in (0, 3):
        golly.run(start, pattern.generation + generations, algorithm=algorithm, output=end)
        assert f"#G {pattern.generation + generations}\n" in end.read_text()
        expected = stored(pattern.advance(generations))
        assert golly.read_macrocell(end.read_text()) == expected


def test_golly_reads_rle_of_a_blinking_rule_at_an_odd_generation(tmp_path):
    pattern = ll.soup(20, 20, seed=5, rule="B03/S23").advance(3)
    pattern.save(tmp_path / "p.rle")
    expected = golly.at_origin(stored(pattern.advance(4)))
    assert golly.cells(tmp_path / "p.rle", 7, algorithm="QuickLife") == expected


@pytest.mark.parametrize(
    ("name", "rule", "shift"), [("p.lif", "B36/S23", (-40, 7)), ("p.cells", "B3/S23", (0, 0))]
)
def test_golly_reads_the_simple_formats(name, rule, shift, tmp_path):
    pattern = ll.soup(30, 30, seed=5, rule=rule).shift(*shift)
    pattern.with_metadata(name="N", author="O", comments="Oo*").save(tmp_path / name)
    assert golly.cells(tmp_path / name, 9) == stored(pattern.advance(9))


def test_dblife_pictures_are_where_golly_has_them(tmp_path):
    path = tmp_path / "p.l"
    for text in ["! glider\n2k@!\n.O\n..O\nOOO\n", "!\n5k10h@\n23.O15.3O\n.\n\n2O.12O\n"]:
        path.write_text(text)
        assert stored(ll.load(path)) == golly.cells(path, 0)


def random_table(rng, name):
    """A rule file that uses what lifeleap allows and Golly does not."""
    states = rng.randint(2, 4)
    neighbourhood, size = rng.choice([("von Neumann", 4), ("hexagonal", 6), ("moore", 8)])
    descriptors = [f"n_states : {states}", f"neighbourhood:{neighbourhood}", "Symmetries:None"]
    rng.shuffle(descriptors)
    lines = [f"  @RULE {name}", "  @TABLE # why", *descriptors, "var set1=0,1", "var a={0 1};"]
    for _ in range(12):
        if rng.random() < 0.2:
            lines.append(f"var any={{{','.join(map(str, range(rng.randint(2, states))))}}}")
        sets = ["{0,1}", "{ set1 }", "set1", "a", "{a}"] + ["{any}"] * 9 * ("any" in str(lines))
        inputs = [rng.choice(sets) for _ in range(size + 1)]
        inputs[rng.randrange(size + 1)] = rng.choice(["1", "{1}"])
        lines.append(rng.choice([",", " ", ", "]).join([*inputs, str(rng.randrange(states))]))
        lines[-1] += rng.choice(["", "", " # a remark", " # " + "1,0," * 400])
    lines.append("1" * (size + 1) + "0")
    return ll.Rule.from_source("\r\n".join(lines))


def random_words(rng):
    pieces = ["3o$", "O*", "12 34 ", "é生", " ", "#R B2/S", "!", "[code]", "`"]
    line = "".join(rng.choices(pieces, k=rng.choice([1, 5, 4000, 12_000])))
    return f"a{line}z"


def random_subject(rng, extension):
    """A pattern that Golly can hold in this format, and Golly's algorithm for it."""
    rule, algorithm = rng.choice(
        [
            (
                ll.Rule(rng.choice(["Life", "LeapLife", "B2o/S2m34H", "B2/S34H", "B13/S012V"])),
                "HashLife",
            ),
            (ll.Rule(f"345/2/{rng.choice([3, 30, 256])}"), "Generations"),
            (ll.Rule(rng.choice(["Immigration", "QuadLife"])), "RuleLoader"),
            (ll.Rule(rng.choice(["JvN29", "Nobili32", "Hutton32"])), "JvN"),
            (random_table(rng, rng.choice(["Mine", "a!", "Maze"])), "RuleLoader"),
        ]
    )
    if extension == "cells":
        rule, algorithm = ll.Rule("Life"), "HashLife"
    is_bounded = extension != "cells" and rng.random() < 0.3
    rule = rule.with_grid(rng.choice(["T60,50", "P60,50"]) if is_bounded else None)
    states = range(1, rule.states if extension in ["rle", "mc"] else 2)
    gap = 0 if is_bounded else rng.choice([0, 19_990, 19_991, 50_000])
    cells = [(x, y, rng.choice(states)) for x in range(9) for y in range(9) if rng.random() < 0.5]
    cells += [(0, 0, 1), (gap + 8, 3, 1)]
    reach = 15 if is_bounded else 10**6
    pattern = ll.Pattern.from_cells(cells, rule=rule)
    pattern = pattern.shift(rng.randint(-reach, reach), rng.randint(-reach, reach))
    pattern = pattern.with_generation(rng.choice([0, 7, 10**30]))
    name, author, *comments = (random_words(rng) for _ in range(4))
    return pattern.with_metadata(name=name, author=author, comments=comments), algorithm


@pytest.mark.parametrize("extension", ["rle", "mc", "cells", "lif"])
@pytest.mark.parametrize("seed", range(16))
def test_whatever_is_saved_golly_and_lifeleap_read_back_the_same(seed, extension, tmp_path):
    pattern, algorithm = random_subject(random.Random(f"{seed} {extension}"), extension)
    path = tmp_path / f"p.{extension}"
    pattern.save(path)
    again = ll.load(path)
    for fact in ["generation", "name", "author", "comments"]:
        assert getattr(again, fact) == getattr(pattern, fact)
    assert again == pattern

    if algorithm == "RuleLoader":
        pattern.rule.save(tmp_path / f"{pattern.rule.name}.rule")
        assert ll.Rule.load(tmp_path / f"{pattern.rule.name}.rule").family == "table"
    generation = pattern.generation if extension in ["rle", "mc"] else 0
    if extension == "cells":
        pattern = pattern.shift(-pattern.bounding_box.x, -pattern.bounding_box.y)
    for steps in (0, 5):
        found = golly.cells(path, generation + steps, algorithm=algorithm, rules=tmp_path)
        assert found == stored(pattern.advance(steps))


def test_a_macrocell_keeps_its_rule_when_golly_saves_it_again(tmp_path):
    rule = random_table(random.Random(1), "Mine")
    pattern = ll.Pattern("3A$.A!", rule=rule)
    pattern.save(tmp_path / "p.mc")
    text = (tmp_path / "p.mc").read_text()
    # Golly's window keeps the #C lines, and writes the rest anew.
    rule.save(tmp_path / "Mine.rule")
    golly.run(
        tmp_path / "p.mc", 3, algorithm="RuleLoader", rules=tmp_path, output=tmp_path / "e.mc"
    )
    first, rest = (tmp_path / "e.mc").read_text().split("\n", 1)
    comments = [line for line in text.splitlines() if line.startswith("#C")]
    assert ll.Pattern("\n".join([first, *comments, rest])) == pattern.advance(3)
