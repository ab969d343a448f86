"""Writes a sample of everything that the installed lifeleap stores, and what each one holds.

    cd tests && python -m samples.make 0.2.0

Run it once with each release, and commit the new folder. `test_samples.py` opens them all.
"""

import json
import os
import pickle
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lifeleap as ll
from samples.facts import checkpoint_starts, facts_of, mod3, sweep_inputs

WIRES = """@RULE Wires
@TABLE
n_states:4
neighborhood:Moore
symmetries:permute
var any={0,1,2,3}
var calm={0,2,3}
1,{any},{any},{any},{any},{any},{any},{any},{any},2
2,{any},{any},{any},{any},{any},{any},{any},{any},3
3,1,{any},{calm},{calm},{calm},{calm},{calm},{calm},1
@COLORS
3 255 128 0
@NAMES
1 head
"""


def patterns():
    labels = {"name": "Glider é", "author": "Richard Guy", "comments": ["one", "", "  two"]}
    return {
        "labelled": ll.named("glider").shift(-7, 3).advance(41).with_metadata(**labels),
        "empty": ll.Pattern("!", rule="HighLife").with_generation(5),
        "torus": ll.soup(6, 5, seed=1, rule="B36/S23:T12,9"),
        "background": ll.Pattern("3o!", rule="B013/S23").advance(1).with_generation(0),
        "colours": ll.Pattern(".AB$CD$.A!", rule="QuadLife").shift(-(10**20), 3),
        "generations": ll.soup(6, 6, seed=2, rule="345/2/4").advance(3),
        "function": ll.Pattern("AB$B!", rule=mod3()),
        "table": ll.Pattern("BA4C!", rule=ll.Rule.from_source(WIRES)),
        "history": ll.Pattern(".A$2.C$3A!", rule="LifeHistory").advance(9),
        "hexagonal": ll.soup(6, 6, seed=3, rule="B2o/S2m34H").shift(5, -9),
        "ranged": ll.soup(9, 9, seed=4, rule="R2,C0,M1,S5..9,B7..8,NM"),
        "von-neumann": ll.Pattern("MIIL!", rule="JvN29"),
    }


def findings():
    glider, gun, replicator = map(ll.named, ("glider", "gosper-gun", "replicator"))
    return [
        *(glider.classify(), ll.named("diehard").classify(), gun.classify(max_generations=9)),
        *(replicator.replication(), ll.named("r-pentomino").settle()),
        gun.settle(max_generations=600),
    ]


def measurements():
    glider, ash = ll.named("glider"), ll.named("r-pentomino").advance(1103)
    seed = ll.Pattern("b3o$o$o$o!", rule="HighLife")
    return [
        *(ll.named("gosper-gun").classify(), seed.replication(), glider.replication(explain=True)),
        *(ll.named("pulsar").analyse(), glider.rule_range(), ll.Census(ash.settle().census)),
        min(ash.find(glider, all_orientations=True, phases=True)),
        glider.objects()[0],
    ]


def caught(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except ll.LifeleapError as error:
        return error
    raise AssertionError("nothing was raised")


def pickles(executor):
    spellings = ["Life", "B2-a/S12", "B2/S34H", "W22", "345/2/4", "Immigration", "B3/S23:K9*,8"]
    board = ll.Board([[0, 1, 0], [1, 1, 1]], rule="HighLife", edges="wrap", stuck=[(1, 0)])
    board.step(3)
    return {
        "patterns": [*patterns().values(), ll.named("replicator").advance(12 * 10**30)],
        "rules": [*map(ll.Rule, spellings), mod3(), ll.Rule.from_source(WIRES).with_grid("T8,8")],
        "boards": [board, ll.Board([[0, 1, 2]], rule=mod3())],
        "findings": findings(),
        "measurements": measurements(),
        "box": ll.Box(-1, 2, 3, 10**30),
        "stats": ll.stats(),
        "animation": ll.named("glider").animate(frames=2, size=(8, 8), caption=False),
        "errors": [
            caught(ll.Pattern, "x = 3, y = 1\noCo!"),
            caught(ll.sweep, lambda n: 6 // n, [1, 0], executor=executor),
            ll.Timeout("out of time", ll.named("glider")),
            *(kind("why") for kind in (ll.RuleError, ll.LimitError, ll.CheckpointError)),
        ],
    }


def write_files():
    for rule in mod3(), ll.Rule.from_source(WIRES):
        rule.save(f"{rule.name}.rule")
        yield f"{rule.name}.rule", ll.Rule.load(f"{rule.name}.rule")
    for name, pattern in patterns().items():
        suffixes = ["rle", "mc", *(["cells", "lif"] if pattern.rule.states == 2 else [])]
        for suffix in suffixes + [f"{each}.gz" for each in suffixes if name == "labelled"]:
            pattern.save(f"{name}.{suffix}")
            yield f"{name}.{suffix}", ll.load(f"{name}.{suffix}")


def write_all(executor):
    yield from write_files()
    for name, value in pickles(executor).items():
        Path(f"{name}.pickle").write_bytes(pickle.dumps(value))
        yield f"{name}.pickle", value
    for name, start in checkpoint_starts().items():
        start.advance(30, checkpoint=f"checkpoint-{name}")
        yield f"checkpoint-{name}", ll.load(f"checkpoint-{name}")
    for name, function, inputs in [
        ("values.jsonl", lambda value: value, sweep_inputs()),
        ("findings.jsonl", findings().__getitem__, range(6)),
        ("measurements.jsonl", measurements().__getitem__, range(8)),
    ]:
        yield name, ll.sweep(function, inputs, executor=executor, results=name)


if __name__ == "__main__":
    folder = Path(__file__).parent / sys.argv[1]
    folder.mkdir()
    os.chdir(folder)
    warnings.simplefilter("ignore", UserWarning)
    with ThreadPoolExecutor(1) as executor:
        facts = {name: facts_of(value) for name, value in write_all(executor)}
    lines = (f"{json.dumps(name)}: {json.dumps(held)}" for name, held in facts.items())
    Path("facts.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
