"""Rule files: reading them, finding them, and making them from functions."""

import functools
import itertools
import os
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import lifeleap as ll

COLOUR_TABLES = Path(__file__).parents[1] / "data"
HEADER = "@RULE Sample\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n"
DRIFT = HEADER + "0,1,0,0,0,1\n1,0,0,0,0,2\n"
TREE = "@RULE Sample\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n"
NODES = "1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n"


@pytest.fixture(autouse=True)
def no_rule_path(monkeypatch):
    monkeypatch.delenv("LIFELEAP_RULE_PATH", raising=False)


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize("name", ["Immigration", "QuadLife"])
def test_the_colour_tables_give_the_cells_of_the_built_in_rules(name):
    table, soup = ll.Rule.load(COLOUR_TABLES / f"{name}.rule"), ll.soup(90, 70, seed=1, rule=name)
    assert (table.family, table.is_isotropic) == ("table", True)
    assert soup.with_rule(table).advance(333).with_rule(name) == soup.advance(333)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_memo_of_patches_changes_no_cell_and_gives_its_memory_back(run_python, threads):
    """Ash recurs, so the memo takes over from single cells once the soup has died down."""
    printed = run_python(f"""
        ll.configure(threads={threads})
        table = ll.Rule.load({str(COLOUR_TABLES / "QuadLife.rule")!r})
        soup = ll.soup(400, 400, density=0.1, seed=2, rule="QuadLife")
        later = soup.with_rule(table).advance(1500, method="tiles")
        with_memo = ll.stats().bytes
        assert later.with_rule("QuadLife") == soup.advance(1500)
        assert later == soup.with_rule(table).advance(1500, method="hashlife")
        ll.clear_cache()
        print(with_memo >> 20, ll.stats().bytes >> 20)
    """)
    with_memo, cleared = map(int, printed.split())
    assert with_memo >= 4 and cleared < 2


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "010001\n100002\n",
        HEADER + "0 1 0 0 0 1  # down\n1, 0, 0, 0, 0, 2,\n",
        HEADER + "var a = {1}\nvar b{a}\n0,b,0,0,0,a\nvar a={2}\n1,0,0,0,0,a\n",
        "\ufeff" + DRIFT.replace("\n", "\r\n"),
        DRIFT.replace("\n", "\r"),
        DRIFT + "0,1,0,0,0,2\n@ICONS\nXPM\n@TABLE\nignored\n@TREE\nignored\n",
    ],
)
def test_one_table_can_be_written_in_many_ways(text):
    assert ll.Rule.from_source(text) == ll.Rule.from_source(DRIFT)


def test_tables_of_one_name_are_kept_apart():
    one, other = ll.Rule.from_source(DRIFT), ll.Rule.from_source(HEADER + "1,0,0,0,0,0\n")
    assert one != other
    assert one._table_digest() != other._table_digest()
    assert [ll.Pattern("A!", rule=rule).advance(1).population for rule in [one, other]] == [2, 0]


def test_the_digest_that_checkpoints_store_does_not_change():
    assert ll.Rule.from_source(DRIFT)._table_digest()[:16] == "22ff8e51d837c818"


@pytest.mark.parametrize(
    ("text", "line", "column", "explanation"),
    [
        ("\n", 1, 1, "is empty"),
        ("@TABLE\n", 1, 1, "starts with @RULE"),
        ("@RULE ../up\n", 1, 7, "cannot be a rule's name"),
        (HEADER.replace(":3", ":257"), 3, 10, "from 2 to 256"),
        (HEADER.replace("vonNeumann", "Margolus"), 4, 14, "BBM-Margolus-emulated"),
        (HEADER.replace("vonNeumann", "ring"), 4, 14, "unknown neighbourhood"),
        (HEADER.replace("none", "rotate8"), 5, 12, "vonNeumann has none, rotate4"),
        (HEADER.replace("symmetries:none", "010001"), 5, 1, '"symmetries:"'),
        (DRIFT + "n_states:4", 8, 1, "descriptors come before"),
        (HEADER + "0,1,0,0,1", 6, 1, "6 entries, not 5"),
        (HEADER + "0,1,0,0,0,1,1", 6, 13, "6 entries, not 7"),
        (HEADER + "\r\n\r\n0,3,0,0,0,1", 8, 3, "from 0 to 2"),
        (HEADER + "013001", 6, 3, "from 0 to 2"),
        (HEADER + "0,q,0,0,0,1", 6, 3, '"q" is no state'),
        (HEADER + "var a={1,2", 6, 11, "expected a variable"),
        (HEADER + "var a={1,2}\n0,1,0,0,0,a", 7, 11, "among the inputs"),
        (TREE.replace("=4", "=6") + NODES, 4, 15, "4 or 8"),
        (TREE.replace("=5", "=6") + NODES, 5, 11, "5 nodes follow"),
        (TREE + NODES.replace("1 0 1", "1 0 2"), 6, 5, "from 0 to 1"),
        (TREE + NODES.replace("3 1 1", "3 1 0"), 8, 5, "earlier node of depth 2"),
        (TREE + NODES.replace("3 1 1", "3 1"), 8, 1, "2 entries, not 1"),
        (TREE + NODES.replace("5 3 3", "4 2 2"), 10, 1, "must be the root"),
    ],
)
def test_an_error_names_its_file_and_line(tmp_path, text, line, column, explanation):
    path = tmp_path / "Sample.rule"
    path.write_bytes(text.encode())
    with pytest.raises(ll.ParseError) as caught:
        ll.Rule.load(path)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert explanation in str(caught.value)
    assert str(path) in str(caught.value)


def test_a_missing_file_and_a_file_with_no_table(tmp_path):
    with pytest.raises(FileNotFoundError):
        ll.Rule.load(tmp_path / "Absent.rule")
    with pytest.raises(ll.RuleError, match="no @TABLE"):
        ll.Rule.load(write(tmp_path / "Paint.rule", "@RULE Paint\n@COLORS\n1 2 3 4\n"))


OLD_FILES = {
    "table": "# Falls\n" + DRIFT.partition("@TABLE\n")[2],
    "tree": ll.Rule.from_function(
        lambda cell, near: {(0, 1, 0, 0, 0): 1, (1, 0, 0, 0, 0): 2}.get((cell, *near), cell),
        states=3,
        neighbourhood="vonNeumann",
    ).source.partition("@TREE\n")[2],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", OLD_FILES)
def test_the_older_files_are_found_and_read_with_their_colours(kind, encoding, tmp_path):
    path = tmp_path / f"Kin-1.{kind}"
    path.write_bytes(OLD_FILES[kind].replace("\n", "\r\n").encode(encoding))
    expected = ll.Rule.from_source(DRIFT.replace("Sample", "Kin-1"))
    pattern = write(tmp_path / "p.rle", "x = 1, y = 1, rule = Kin-1\nA!\n")
    assert ll.Rule.load(path) == ll.load(pattern).rule == expected
    write(tmp_path / "Kin.colors", "# Shared\ngradient = 0 0 9  9 0 0\n")
    assert ll.load(pattern).rule.colours == {1: (0, 0, 9), 2: (9, 0, 0)}
    (tmp_path / "Kin-1.colors").write_bytes("color=2 4 5 6  red\rcolor = 1 1 2 3".encode(encoding))
    carried = ll.Pattern(ll.load(pattern).to_rle()).rule
    assert (carried, carried.colours) == (expected, {1: (1, 2, 3), 2: (4, 5, 6)})
    write(tmp_path / "Kin-1.rule", HEADER)
    assert ll.load(pattern).rule != expected


def test_a_mistake_in_an_older_file_has_its_own_line(tmp_path):
    with pytest.raises(ll.ParseError, match=r"line 7, column 3.*Old\.table"):
        ll.Rule.load(write(tmp_path / "Old.table", OLD_FILES["table"] + "0,7,0,0,0,1"))


def test_colours_and_names(tmp_path):
    extras = "@COLORS\n0 0 255  255 0 0 blue to red\n0 9 8 7 dark\n5 1 1 1\n@NAMES\n1 live wire\n"
    rule = ll.Rule.from_source(DRIFT.replace(":3", ":4") + extras)
    assert rule.colours == {0: (9, 8, 7), 1: (0, 0, 255), 2: (128, 0, 128), 3: (255, 0, 0)}
    assert rule.state_names == {1: "live wire"}
    write(tmp_path / "Kin-shared.rule", "@RULE Kin-shared\n@COLORS\n2 1 2 3\n")
    assert ll.Rule.load(write(tmp_path / "Kin-1.rule", DRIFT)).colours == {2: (1, 2, 3)}


def test_a_name_is_looked_up_beside_the_file_and_then_on_the_path(tmp_path, monkeypatch):
    beside, first, second = (tmp_path / name for name in ["beside", "first", "second"])
    monkeypatch.setenv("LIFELEAP_RULE_PATH", f"{first}{os.pathsep}{second}")
    pattern = write(beside / "one.rle", "x = 1, y = 1, rule = Found:T9,9\nA!\n")
    with pytest.raises(ll.RuleError) as caught:
        ll.load(pattern)
    assert all(str(one) in str(caught.value) for one in ["Found.rule", beside, first, second])
    for states, folder in enumerate([second, first, beside], 3):
        write(folder / "Found.rule", DRIFT.replace(":3", f":{states}"))
        rule = ll.load(pattern).rule
        assert (str(rule), rule.states) == ("Found:T9,9", states)
    write(beside / "Found.rule", "@RULE Found\n@COLORS\n1 2 3 4\n")
    assert ll.load(pattern).rule.states == 4
    with pytest.raises(ll.RuleError, match='Did you mean "Found"'):
        ll.Rule("Fuond")


def test_a_name_is_never_a_path(tmp_path, monkeypatch):
    write(tmp_path / "Sample.rule", DRIFT)
    write(tmp_path / "inner" / "Sample.rule", DRIFT)
    monkeypatch.setenv("LIFELEAP_RULE_PATH", f"{tmp_path}{os.pathsep}{tmp_path / 'inner'}")
    for name in ["../Sample", "inner/Sample", "./Sample", "inner\\Sample", tmp_path / "Sample"]:
        with pytest.raises(ll.RuleError, match="cannot be a path"):
            ll.Rule(str(name))


def test_a_file_outranks_a_nickname_only_if_it_is_another_rule(tmp_path, monkeypatch):
    def brain(cell, neighbours):
        return [neighbours.count(1) == 2, 2, 0][cell]

    monkeypatch.setenv("LIFELEAP_RULE_PATH", str(tmp_path))
    for name in ["BriansBrain", "Frogs", "Replicator", "Life"]:
        ll.Rule.from_function(brain, states=3, permute=True).save(tmp_path / f"{name}.rule")
    assert ll.Rule("BriansBrain") == ll.Rule("/2/3")
    assert ll.Rule("Life") == ll.Rule("B3/S23")
    assert ll.Rule("Frogs").family == ll.Rule("Replicator").family == "table"


def test_a_pickle_carries_its_table(tmp_path, run_python):
    pattern = ll.Pattern("A!", rule=ll.Rule.from_source(DRIFT + "@COLORS\n1 2 3 4\n"))
    (tmp_path / "pickled").write_bytes(pickle.dumps(pattern))
    printed = run_python("""
        import pickle
        pattern = pickle.load(open("pickled", "rb"))
        print(pattern.rule, pattern.rule.colours, pattern.advance(1).state_counts())
    """)
    assert printed == "Sample {1: (2, 3, 4)} {1: 1, 2: 1}\n"


def life(cell, neighbours):
    return sum(neighbours) == 3 or (cell == 1 and sum(neighbours) == 2)


@pytest.mark.parametrize("permute", [False, True])
def test_life_as_a_function(permute):
    rule, soup = ll.Rule.from_function(life, permute=permute), ll.soup(40, 40, seed=2)
    assert rule == ll.Rule.from_function(lambda *given: np.bool_(life(*given)))
    assert soup.with_rule(rule).advance(200).with_rule("Life") == soup.advance(200)


@pytest.mark.parametrize(
    ("neighbourhood", "offsets"),
    [
        ("Moore", [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]),
        ("hexagonal", [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)]),
        ("von Neumann", [(0, -1), (1, 0), (0, 1), (-1, 0)]),
        ("oneDimensional", [(-1, 0), (1, 0)]),
    ],
)
def test_neighbours_come_in_the_documented_order(neighbourhood, offsets):
    for at, (x, y) in enumerate(offsets):
        rule = ll.Rule.from_function(
            lambda _, neighbours, at=at: neighbours[at], states=3, neighbourhood=neighbourhood
        )
        assert not rule.is_isotropic
        moved = ll.Pattern("B!", rule=rule).advance(10**20)
        assert list(moved.cells(states=True)) == [(-x * 10**20, -y * 10**20, 2)]


def test_with_permute_only_sorted_neighbours_are_asked_about():
    asked = []
    options = {"states": 4, "neighbourhood": "hexagonal", "permute": True}
    ll.Rule.from_function(lambda *given: asked.append(given) or 0, **options)
    combinations = itertools.combinations_with_replacement(range(4), 6)
    assert sorted(set(asked)) == list(itertools.product(range(4), combinations))


@pytest.mark.parametrize("chance", [0.5, 0.001])
@pytest.mark.parametrize("permute", [False, True])
def test_a_random_function_is_refused(chance, permute):
    draw = random.Random(1)
    with pytest.raises(ValueError, match=r"for the cell . with neighbours \[.*cannot be random"):
        ll.Rule.from_function(
            lambda *given: life(*given) ^ (draw.random() < chance), permute=permute
        )


def test_a_function_may_draw_its_answers_if_it_keeps_them():
    draw = random.Random(1)
    answer = functools.cache(lambda *_: draw.randrange(2))
    assert ll.Rule.from_function(answer) == ll.Rule.from_function(answer)


@pytest.mark.parametrize(
    ("function", "options", "error", "explanation"),
    [
        (lambda cell, _: 2, {}, ValueError, "gave 2 for the cell 0"),
        (lambda cell, _: -1, {}, ValueError, "states are 0 to 1"),
        (lambda cell, _: 10**30, {}, ValueError, "huge"),
        (lambda cell, _: None, {}, TypeError, "gave NoneType for the cell 0"),
        (lambda cell, _: 1.0, {}, TypeError, "gave float"),
        (lambda cell, _: 1 // cell, {}, ZeroDivisionError, "zero"),
        ("life", {}, TypeError, "must be a function"),
        (life, {"states": 257}, ValueError, "from 2 to 256"),
        (life, {"states": 7}, ll.LimitError, "permute=True"),
        (life, {"states": 256, "permute": True}, ll.LimitError, "limit is"),
        (life, {"neighbourhood": "ring"}, ValueError, "unknown neighbourhood"),
        (life, {"name": "a/b"}, ValueError, "cannot be a rule's name"),
        (life, {"name": "b3s23"}, ValueError, "built-in"),
    ],
)
def test_a_bad_function_is_explained(function, options, error, explanation):
    with pytest.raises(error, match=explanation):
        ll.Rule.from_function(function, **options)


def test_a_table_whose_empty_space_does_not_stay_empty():
    rule = ll.Rule.from_function(
        lambda cell, neighbours: (cell + neighbours[0] + neighbours[1] + 1) % 5,
        states=5,
        neighbourhood="vonNeumann",
    )
    start = ll.soup(12, 12, seed=4, rule=rule)
    board = ll.Board(start.to_array((-30, -30, 72, 72)), rule=rule, edges="wrap")
    board.step(27, method="plain")
    assert (start.advance(27).to_array((-30, -30, 72, 72)) == board.to_array()).all()


def test_a_table_works_on_boards_and_grids_and_in_files(tmp_path):
    table = ll.Rule.load(COLOUR_TABLES / "QuadLife.rule")
    table = ll.Rule.from_source(table.source.replace("QuadLife", "Four"))
    soup = ll.soup(70, 70, seed=5, rule="QuadLife").shift(-35, -35)

    boards = [ll.Board(soup.to_array(), rule=rule) for rule in [table, "QuadLife"]]
    for board in boards:
        board.step(30)
    assert (boards[0].to_array() == boards[1].to_array()).all()

    for grid in ["T70,70", "K70*,70", "P0,70"]:
        ours = soup.with_rule(table.with_grid(grid)).advance(30)
        assert ours.with_rule(f"QuadLife:{grid}") == soup.with_rule(f"QuadLife:{grid}").advance(30)

    table.save(tmp_path / "Four.rule")
    for name in ["end.rle", "end.mc.gz"]:
        ours.save(tmp_path / name)
        assert ll.load(tmp_path / name) == ours
    with pytest.raises(ValueError, match="built in"):
        ll.Rule("Life").save(tmp_path / "Life.rule")


def test_a_table_works_in_pictures_checkpoints_and_count(tmp_path):
    rule = ll.Rule.from_source(DRIFT + "@COLORS\n0 1 2 3\n1 200 0 0\n2 0 0 200\n")
    start = ll.Pattern("A3.A!", rule=rule)
    image = start.advance(3).to_image(box=(0, 0, 5, 5), size=(50, 50)).convert("RGB")
    seen = [image.getpixel(point) for point in [(25, 25), (5, 35), (5, 5)]]
    assert seen == [(1, 2, 3), (200, 0, 0), (0, 0, 200)]

    start.advance(100, checkpoint=tmp_path / "run")
    end = start.advance(300, checkpoint=tmp_path / "run")
    assert end.state_counts() == {1: 600, 2: 2}
    assert end.count(ll.Pattern("A!", rule=rule).advance(300)) == 2
    with pytest.raises(ll.CheckpointError):
        start.with_rule(ll.Rule.from_source(HEADER)).advance(400, checkpoint=tmp_path / "run")
