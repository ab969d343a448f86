"""How fast pictures are drawn.

    python benches/pictures.py frame FILE   milliseconds for the slowest 1000 x 1000 frame
    python benches/pictures.py viewer       frames a second of the Gosper gun, in JupyterLab

Each prints one number.
"""

import argparse
import itertools
import sys
import tempfile
import time
from pathlib import Path

import lifeleap as ll

SIDE = 1000
PLAY_SECONDS = 5


def frame(path: str) -> float:
    """The slowest frame after the first, over all zooms in steps of about a quarter."""
    pattern = ll.load(path)
    x, y, width, height = pattern.bounding_box
    pattern.to_image(size=(SIDE, SIDE))
    # The middle of the bounding box may be empty space, so zoom in on a live cell as well.
    centres = [(x + width // 2, y + height // 2), next(iter(pattern.cells()))]
    sides = [16]
    while sides[-1] < 2 * max(width, height):
        sides.append(sides[-1] * 5 // 4)
    slowest = 0
    for (cx, cy), side in itertools.product(centres, sides):
        began = time.perf_counter()
        pattern.to_image((cx - side // 2, cy - side // 2, side, side), size=(SIDE, SIDE))
        slowest = max(slowest, time.perf_counter() - began)
    return 1000 * slowest


def viewer() -> float:
    """The generations painted a second, at one a frame. The viewer stops at 60."""
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    from jupyter_lab import CHROMIUM, open_notebook

    if not CHROMIUM:
        sys.exit("Chromium is not on the PATH")
    # Counting at the browser's own repaints leaves out any frame that never reached the screen.
    count_frames = """(root, seconds) => new Promise((done) => {
        const seen = new Set(), end = performance.now() + 1000 * seconds;
        const look = () => {
            seen.add(root.querySelector("[data-fact=generation]").textContent);
            if (performance.now() < end) requestAnimationFrame(look);
            else done(seen.size - 1);
        };
        look();
    })"""
    with tempfile.TemporaryDirectory() as folder, open_notebook(Path(folder)) as lab:
        lab.show("ll.named('gosper-gun').view()")
        lab.press("play")
        lab.viewer.evaluate(count_frames, 1)
        return lab.viewer.evaluate(count_frames, PLAY_SECONDS) / PLAY_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    figures = parser.add_subparsers(dest="figure", required=True)
    figures.add_parser("frame").add_argument("file")
    figures.add_parser("viewer")
    options = parser.parse_args()
    print(f"{frame(options.file) if options.figure == 'frame' else viewer():.1f}")
