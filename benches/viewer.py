"""Measures the viewer in JupyterLab and Chromium: frames a second, and the time of a step back.

The viewer asks for at most 60 frames a second. Each row plays a new viewer, from its first frame.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from report import figure, table

sys.path.append(str(Path(__file__).parents[1] / "tests/viewer"))
from jupyter_lab import Notebook, start_jupyter

STEPS_BACK = 10
# Records when each new generation comes on screen.
WATCH = """facts => {
    const times = (window.frameTimes = []);
    const generation = () => facts.querySelector("[data-fact=generation]").textContent;
    let shown = generation();
    new MutationObserver(() => {
        if (generation() !== shown) times.push(performance.now() / 1000);
        shown = generation();
    }).observe(facts, { childList: true });
}"""


def measure(lab: Notebook, pattern: str, is_close: bool, step: int, seconds: float) -> list[str]:
    lab.run("ll.clear_cache()")
    lab.show(f"{pattern}.view(step={step})")
    if is_close:
        lab.keys("j")
        lab.until(lambda: "Spot" in lab.note())
    lab.viewer.locator(".lifeleap-facts").evaluate(WATCH)
    began = lab.page.evaluate("performance.now() / 1000")
    lab.keys("Space")
    lab.page.wait_for_timeout(1000 * seconds)
    lab.keys("Space")
    times = [each for each in lab.page.evaluate("frameTimes") if each <= began + seconds]
    longest = max(b - a for a, b in zip([began, *times], [*times, began + seconds], strict=True))

    at = int(lab.run("print(viewer.pattern.generation)"))
    lab.until(lambda: lab.generation() == at)
    steps, frames = min(at // step, STEPS_BACK), lab.page.evaluate("frameTimes.length")
    began = time.monotonic()
    for done in range(steps):
        lab.keys("b")
        lab.page.wait_for_function(f"frameTimes.length > {frames + done}")
    back = (time.monotonic() - began) / steps
    return [figure(each) for each in (len(times) / seconds, longest, back)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "gemini", type=Path, help="gemini.mc.gz, from the res folder of gol_engines"
    )
    parser.add_argument("--seconds", type=float, default=8, help="how long each row plays")
    options = parser.parse_args()
    gemini = f"ll.load({str(options.gemini.resolve())!r})"
    rows = [
        ("Gemini, one reaction", gemini, True, 1),
        ("Gemini, one reaction", gemini, True, 64),
        ("Gemini, all of it", gemini, False, 64),
        ("A soup of 1024 x 1024, close", "ll.soup(1024, 1024, seed=1)", True, 1),
        ("Gosper's gun", "ll.named('gosper-gun')", False, 1),
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        start_jupyter(Path(folder)) as jupyter,
        jupyter.new_notebook() as lab,
    ):
        lines = [[name, str(row[-1]), *measure(lab, *row, options.seconds)] for name, *row in rows]
    head = ["In view", "Step", "Frames a second", "Longest wait, s", "Step back, s"]
    print(*table(head, lines), sep="\n")


if __name__ == "__main__":
    main()
