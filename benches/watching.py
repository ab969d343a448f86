"""Times each way of watching a run, as a multiple of one `advance` over the same generations.

Every job runs in a cold process, and those that end on the same cells must agree on them.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import lifeleap as ll
from process import Result
from programs import Task, run_script
from report import figure, table
from rows import GEMINI, Row, golly, large, soup
from run import absolute, names_from

SAMPLES, BOX_SIDE, LIMIT = 200, 512, 900

ROWS = [
    Row("gemini", GEMINI, 33_699_586, ()),
    Row("loopship", large("loopship2000260c40007022.mc.gz"), 40_007_022, ()),
    Row("demonoid", large("0hd-demonoid-p438852.mc.gz"), 438_852, ()),
    Row("slow-demonoid", large("slow-demonoid.rle.gz"), 2**21, ()),
    Row("soup", soup(2048), 2**12, ()),
    Row("devore", golly("Self-Rep/Devore/Devore-rep.rle"), 2**26, ()),
    Row("von-neumann", golly("Self-Rep/JvN/JvN-loop-replicator.rle.gz"), 2**17, ()),
]
# Each is a function of children/watch.py, with its heading.
JOBS = {
    "loop": "Loop of `advance`",
    "frames": "`frames`",
    "box_frames": "`frames` of a box",
    "box_populations": "`populations` of a box",
    "until": "`advance_until` in a box",
    "steps_back": "Ten steps back",
    "film": "Film, less encoding",
}


def busy_box(pattern: ll.Pattern) -> list[int]:
    """A box round the densest of the pattern's blocks, which is where its machinery is."""
    x, y, width, height = pattern.bounding_box
    while max(width, height) > BOX_SIDE:
        pitch = max(BOX_SIDE, -(max(width, height) // -64))
        blocks = pattern.block_populations((x, y, width, height), pitch)
        row, column = divmod(int(blocks.argmax()), blocks.shape[1])
        x, y, width, height = x + column * pitch, y + row * pitch, pitch, pitch
    return [x, y, BOX_SIDE, BOX_SIDE]


def measure(task: Task, jobs: list[str]) -> dict[str, Result]:
    request = {"box": busy_box(task.pattern), "samples": SAMPLES, "threads": task.options.threads}
    results = {}
    for job in "advance", *jobs:
        print(f"{task.row.name}: {job} ...", file=sys.stderr, flush=True)
        one = replace(task, row=replace(task.row, job=job))
        results[job] = run_script("watch.py", Path(sys.executable), one, LIMIT, **request)
    return results


def cell_of(result: Result, advance: Result) -> str:
    if error := result.error or advance.error:
        return f"FAULT: {error}"
    if result.answer not in (None, advance.answer):
        return f"FAULT: {result.answer} cells, not {advance.answer}"
    return f"{figure(result.seconds / advance.seconds, result.cut_off)}x"


def main() -> int:
    parser, names = argparse.ArgumentParser(description=__doc__), [row.name for row in ROWS]
    add = parser.add_argument
    add("--rows", type=names_from(names), default=names, help=f"some of: {', '.join(names)}")
    add("--jobs", type=names_from([*JOBS]), default=[*JOBS], help=f"some of: {', '.join(JOBS)}")
    add("--memory", type=int, default=4000, help="the budget, in megabytes")
    add("--threads", type=int, help="(default: all cores)")
    add("--patterns", type=absolute, default=".", help="the folder of the large patterns")
    add("--golly", type=absolute, default="/usr/share/golly", help="the folder of Golly's files")
    options = parser.parse_args(namespace=argparse.Namespace(baseline=None))
    body = []
    for row in (row for row in ROWS if row.name in options.rows):
        try:
            pattern = row.source({"golly": options.golly / "Patterns", "large": options.patterns})
        except FileNotFoundError as error:
            print(f"{row.name} is skipped: {error.filename} is missing", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory(prefix="lifeleap-bench-") as folder:
            results = measure(Task(row, pattern, Path(folder), options), options.jobs)
        advance = results["advance"]
        ratios = [cell_of(results[job], advance) for job in options.jobs]
        body.append([row.name, f"{row.size:,}", figure(advance.seconds), *ratios])
    head = ["Row", "Generations", "`advance`, s", *(JOBS[job] for job in options.jobs)]
    print("\n".join(table(head, body)))
    return int(any(cell.startswith("FAULT") for cells in body for cell in cells))


if __name__ == "__main__":
    sys.exit(main())
