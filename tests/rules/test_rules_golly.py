"""Every family of rules, and every kind of rule table, cell for cell against bgolly."""

import base64
import doctest
import gzip
import random
import re
from pathlib import Path

import pytest

import golly
import lifeleap as ll

pytestmark = golly.needs_golly

COLOUR_TABLES = Path(__file__).parents[1] / "data"


def soup(seed, states, side=36):
    """Cells at a density that rises from west to east, so that every neighbourhood occurs."""
    draw = random.Random(seed)
    return {
        (x - 9, y - 20): draw.choice([1, draw.randrange(1, states)])
        for x in range(side)
        for y in range(side)
        if draw.random() < (x + 3) / (side + 6)
    }


def assert_agrees(rule, generations, algorithm, *, ours=None, **options):
    ours = ll.Rule(ours or rule)
    text = golly.rle(soup(rule, ours.states), rule)
    expected = golly.cells(text, generations, algorithm=algorithm, **options)
    assert expected, "a soup that dies out shows little"
    for method in ["hashlife", "tiles"]:
        found = golly.cells_of(ll.Pattern(text, rule=ours).advance(generations, method=method))
        assert (golly.at_origin(found) if algorithm == "QuickLife" else found) == expected


def random_map(seed, size, *, first_bit=0, last_bit=0):
    bits = bytearray(random.Random(seed).randbytes(size))
    bits[0], bits[-1] = bits[0] & 127 | first_bit << 7, bits[-1] & 254 | last_bit
    return "MAP" + base64.b64encode(bits).decode().rstrip("=")


def random_hensel(seed):
    draw = random.Random(seed)
    few = ["ce", "aceikn", "aceijknqry"]
    letters = [*few, "aceijknqrtwyz", *reversed(few)]

    def half():
        picks = ["".join(draw.sample(some, len(some) // 2)) for some in letters]
        return "".join(f"{n}{draw.choice(['', '-'])}{pick}" for n, pick in enumerate(picks, 1))

    return f"B{half()}/S{half()}"


@pytest.mark.parametrize(
    "rule",
    [
        *["B3/S23", "B36/S23", "B2/S", "B1357/S02468", "B3678/S34678", "B35678/S5678"],
        *["B2/S34H", "B1356/S0246H", "B13/S012V", "B24/S134V", "B2-a/S12", "B3/S2-i34q"],
        *["W22", "W30", "W110", "W184"],
        *map(random_hensel, range(8)),
        *[random_map(seed, size) for size in [64, 16, 4] for seed in range(2)],
    ],
)
def test_two_state_rules(rule):
    assert_agrees(rule, 29, "HashLife")


@pytest.mark.parametrize("generations", [28, 29])
@pytest.mark.parametrize(
    "rule",
    [
        *["B0123478/S01234678", "B013568/S01", "B03/S23", "B026/S1H", "B01/S246H"],
        *["B01/S1V", "B02/S124V", "B0124-k/S1c25", "B012-a4k/S1e5-y8"],
        *[random_map(5, 64, first_bit=1, last_bit=last) for last in [0, 1]],
    ],
)
def test_b0_rules(rule, generations):
    assert_agrees(rule, generations, "QuickLife")


@pytest.mark.parametrize(
    "rule",
    [
        *["/2/3", "345/2/4", "2/13/21", "23/2/8", "012345/458/3", "345/2/256", "23/12/5H"],
        *["12/13/3V", "1e2-a4/2-c3i/5", random_map(6, 64) + "/7", random_map(7, 16) + "/3"],
        random_map(7, 16) + "/2",
    ],
)
def test_generations_rules(rule):
    assert_agrees(rule, 43, "Generations")


@pytest.mark.parametrize("name", ["Immigration", "QuadLife"])
def test_colour_rules_and_their_tables(name):
    table = ll.Rule.load(COLOUR_TABLES / f"{name}.rule")
    for ours in [name, table]:
        assert_agrees(name, 75, "RuleLoader", ours=ours, rules=COLOUR_TABLES)


def test_life_history_does_just_what_its_table_does():
    table = ll.Rule.load(golly.RULES / "LifeHistory.rule")
    assert ll.Rule("LifeHistory")._table_digest() == table._table_digest()
    assert ll.Rule("LifeHistory").colours.items() >= table.colours.items()


@pytest.mark.parametrize("rule", ["JvN29", "Nobili32", "Hutton32"])
def test_von_neumanns_rules(rule):
    draw, states = random.Random(rule), ll.Rule(rule).states
    cells = {(x, y): draw.randrange(1, states) for x in range(300) for y in range(300)}
    text = golly.rle({at: state for at, state in cells.items() if draw.random() < 0.9}, rule)
    for generations in [1, 9]:
        expected = golly.cells(text, generations, algorithm="JvN")
        assert golly.cells_of(ll.Pattern(text).advance(generations)) == expected


@pytest.mark.parametrize(
    ("rule", "algorithm"),
    [
        ("B2o/S2m34H", "QuickLife"),
        ("2-o34/2-p3o/4H", "Generations"),
        *[
            (rule, "Larger than Life")
            for rule in [
                "R5,C0,M1,S34..58,B34..45,NM:T61,47",
                "R8,C0,M0,S163..223,B74..252,NM",
                "R3,C7,M0,S5..11,B6..9,NN:P50,64",
                "R6,C0,M1,S40..90,B35..60,NC",
                "R2,C3,S12,B2,NN",
                "R40,C0,M1,S1..500,B300..340,NC",
            ]
        ],
    ],
)
def test_golly_runs_what_is_saved(rule, algorithm, tmp_path):
    start = ll.soup(40, 40, seed=4, rule=rule)
    start.save(tmp_path / "start.rle")
    golly.run(tmp_path / "start.rle", 11, algorithm=algorithm, output=tmp_path / "end.rle")
    expected = golly.read_rle((tmp_path / "end.rle").read_text())
    assert expected, "a soup that dies out shows little"
    assert golly.at_origin(golly.cells_of(start.advance(11))) == golly.at_origin(expected)


SYMMETRIES = {
    ("Moore", 8): "rotate4 rotate8 reflect_horizontal rotate4reflect rotate8reflect",
    ("vonNeumann", 4): "rotate4 reflect_horizontal rotate4reflect",
    ("hexagonal", 6): "rotate2 rotate3 rotate6 rotate6reflect",
    ("oneDimensional", 2): "reflect",
}


@pytest.mark.parametrize(
    ("neighbourhood", "size", "symmetries"),
    [(*key, one) for key, some in SYMMETRIES.items() for one in ["none", "permute", *some.split()]],
)
def test_tables_with_every_neighbourhood_and_symmetry(tmp_path, neighbourhood, size, symmetries):
    """Variables repeat at random, so the order in which their values are tried matters too."""
    draw = random.Random(neighbourhood + symmetries)
    variables = {"z": "2,1", "y": "3,0,1", "x": "0,z", "w": "3,2"}
    variables |= {f"any{at}": "0,1,2,3" for at in range(size + 1)}
    lines = [f"n_states:4\nneighborhood:{neighbourhood}\nsymmetries:{symmetries}"]
    lines += [f"var {name}={{{states}}}" for name, states in variables.items()]
    lines += [",".join("0" * (size + 2))]
    for _ in range(14):
        inputs = [f"any{at}" for at in range(size + 1)]
        for at in draw.sample(range(size + 1), min(size + 1, 4)):
            inputs[at] = draw.choice("0123wxyzwxyz")
        lines += [",".join([*inputs, draw.choice([one for one in inputs if len(one) == 1])])]
    path = tmp_path / "Random.rule"
    path.write_text("@RULE Random\n@TABLE\n" + "\n".join(lines) + "\n")
    for generations in [1, 11]:
        assert_agrees("Random", generations, "RuleLoader", ours=ll.Rule.load(path), rules=tmp_path)


@pytest.mark.parametrize("neighbourhood", [name for name, _ in SYMMETRIES])
def test_golly_runs_the_file_of_a_function(tmp_path, neighbourhood):
    def weighted(cell, neighbours):
        return (cell + neighbours[0] + 2 * neighbours[1] + neighbours[-1] * sum(neighbours)) % 3

    rule = ll.Rule.from_function(weighted, states=3, neighbourhood=neighbourhood, name="Mix")
    rule.save(tmp_path / "Mix.rule")
    assert_agrees("Mix", 13, "RuleLoader", ours=rule, rules=tmp_path)


def patterns_with_tables():
    tables = {path.stem for path in golly.RULES.glob("*.rule")}
    for path in sorted(golly.PATTERNS.rglob("*")):
        if {".rle", ".mc", ".mcl"} & set(path.suffixes):
            content = path.read_bytes()
            content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
            named = re.search(rb"^(?:x.*rule *= *|#R +|#GOLLY +)([\w-]+)", content, re.MULTILINE)
            if named and named[1].decode() in tables:
                yield path


COLLECTION = list(patterns_with_tables())


def test_the_whole_collection_is_found():
    assert len(COLLECTION) >= 87


@pytest.mark.parametrize("path", COLLECTION, ids=lambda path: path.name)
def test_gollys_collection(path, tmp_path, monkeypatch):
    monkeypatch.setenv("LIFELEAP_RULE_PATH", str(golly.RULES))
    start = ll.load(path)
    end = tmp_path / "end.mc"
    golly.run(path, start.generation + 38, algorithm="RuleLoader", output=end)
    expected = ll.load(end)
    assert expected.generation == start.generation + 38
    assert start.advance(38) == expected


def test_the_example_of_langtons_loops(monkeypatch):
    """The page skips it, since it needs Golly's rule file."""
    monkeypatch.setenv("LIFELEAP_RULE_PATH", str(golly.RULES))
    page = (Path(__file__).parents[2] / "docs/rules.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)>>> loop = .*?(?=```)", page)[0].replace("+SKIP", "+ELLIPSIS")
    test = doctest.DocTestParser().get_doctest(example, {"ll": ll}, "rules.md", None, 0)
    assert tuple(doctest.DocTestRunner().run(test)) == (0, 3)
