"""One way of watching one run. Each job returns the population of the last generation's box."""

import json
import time

from stopwatch import request, timed

import lifeleap as ll
from lifeleap._pictures import gif

ll.configure(memory=f"{request['megabytes']}MB", threads=request["threads"])
start, box, samples = ll.load(request["path"]), request["box"], request["samples"]
step = request["size"] // samples
last = step * samples
counts = range(step, last + 1, step)
untimed = 0.0


def advance() -> int:
    return start.advance(last).crop(box).population


def loop() -> int:
    pattern = start
    for _ in counts:
        pattern = pattern.advance(step)
    return pattern.crop(box).population


def frames() -> int:
    return [frame.crop(box).population for frame in start.frames(counts)][-1]


def box_frames() -> int:
    return [frame.population for frame in start.frames(counts, box)][-1]


def box_populations() -> int:
    return start.populations(counts, box=box)[-1]


def steps_back() -> int:
    run = start.run()
    run.advance(last)
    answer = run.crop(box).population
    for _ in range(10):
        run.goto(run.generation - 1)
        run.crop(box)
    return answer


def film() -> None:
    """The encoding is left out of the time, but the drawing is not."""
    encode = gif.encode

    def encode_later(pictures: object, fps: float) -> bytes:
        global untimed
        pictures, began = list(pictures), time.perf_counter()
        data = encode(pictures, fps)
        untimed = time.perf_counter() - began
        return data

    gif.encode = encode_later
    start.animate(frames=samples + 1, step=step)


def until() -> None:
    if start.advance_until(ll.until.population_above(10**9), last, every=step, box=box):
        raise SystemExit("the box cannot hold so many cells")


result = timed(globals()[request["job"]])
print(json.dumps(result | {"seconds": result["seconds"] - untimed}))
