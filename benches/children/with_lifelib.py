"""One run of one row in python-lifelib. The jobs are those of `with_lifeleap.py`."""

import json

import lifelib
import numpy  # noqa: F401 - `coords` would import it while the clock runs
from stopwatch import request, timed

HALO = "3o$3o$3o!"
TURNS = ("identity", "rot90", "rot180", "rot270")

rules = lifelib.load_rules(lifelib.sanirule(request["rule"]))
tree = rules.lifetree(memory=request["megabytes"], n_layers=request["layers"])
start = tree.load(request["path"])


def advance() -> int:
    return start[request["size"]].population


def find() -> int:
    glider = tree.pattern("bo$2bo$3o!")
    images = (glider[phase].transform(turn) for phase in range(4) for turn in TURNS)
    return sum(len(start.match(image, halo=HALO).coords()) for image in images)


def replace() -> int:
    return start.replace("2o$2o!", "2o$o!", halo=HALO).population


def components() -> int:
    return len(start.components())


print(json.dumps(timed(globals()[request["job"]])))
