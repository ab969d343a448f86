"""One run of one row in lifeleap. Each job returns a number on which all programs must agree."""

import json
import os

from stopwatch import request, timed

import lifeleap as ll

if request["rules"]:
    folders = os.environ.get("LIFELEAP_RULE_PATH"), request["rules"]
    os.environ["LIFELEAP_RULE_PATH"] = os.pathsep.join(filter(None, folders))
ll.configure(memory=f"{request['megabytes']}MB", threads=request["threads"])
start, size = ll.load(request["path"]), request["size"]


def advance() -> int:
    global end
    end = start.advance(size, method=request["method"])
    return end.population


def compile_and_advance() -> int:
    # Loading has compiled the table, but a new comment makes it another file.
    ll.Rule.from_source(f"{start.rule.source}#")
    return advance()


def series() -> int:
    return start.populations(range(size + 1))[-1]


def find() -> int:
    return len(list(start.find(ll.named("glider"), all_orientations=True, phases=True)))


def replace() -> int:
    return start.replace(ll.Pattern("2o$2o!"), ll.Pattern("2o$o!")).population


def components() -> int:
    return len(list(start.components()))


def count_fields() -> int:
    return start.count(start.crop((0, 0, 9 * size, 9 * size)), isolated=False)


def species() -> int:
    world, living = start, 0
    for _ in range(size):
        world = world.advance(100)
        living += sum(world.species().counts.values())
    return living


def lineage() -> int:
    return len(start.lineage(size).links["child"])


def census() -> int:
    soups = (ll.soup(16, 16, seed=seed) for seed in range(size))
    return sum(sum(soup.settle().census.values()) for soup in soups)


def soups() -> int:
    return ll.census(size, seed="k_", rule=start.rule).counts.total()


def stack() -> int:
    return int(ll.step(boards).any(axis=(1, 2)).sum())


if request["job"] == "stack":
    boards = start.to_array()[None].repeat(size, axis=0)
result = timed(globals()[request["job"]])
if request["moves_by"]:
    dx, dy = end.bounding_box.x - start.bounding_box.x, end.bounding_box.y - start.bounding_box.y
    if end != start.shift(dx, dy) or sorted([abs(dx), abs(dy)]) != sorted(request["moves_by"]):
        raise SystemExit(f"it did not end as the start moved by {request['moves_by']}")
print(json.dumps(result))
