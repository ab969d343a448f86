"""Draws gallery.png, and with --viewer takes viewer.png from a real JupyterLab."""

import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import lifeleap as ll

HERE = Path(__file__).parent
PANEL = 512, 512
MARGIN, CAPTION = 24, 56


def gallery():
    style = {"size": PANEL, "theme": "dark"}
    gun = ll.named("gosper-gun").advance(10**30)
    soup = ll.soup(88, 88, seed=3, rule="QuadLife").advance(48)
    panels = {
        "Gosper's gun at generation 10^30": gun.to_image((-4, -12, 64, 64), **style),
        "A replicator's first 12 x 2^100 generations": (
            ll.named("replicator").spacetime(12 * 2**100, **style)
        ),
        "A QuadLife soup": soup.to_image((-7, -7, 102, 102), **style),
    }
    size = len(panels) * (PANEL[0] + MARGIN) + MARGIN, MARGIN + PANEL[1] + CAPTION
    paper = ll.Pattern().to_image(size=(1, 1), theme="dark").getpixel((0, 0))
    page = Image.new("RGB", size, paper)
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(22)
    for index, (caption, panel) in enumerate(panels.items()):
        left = MARGIN + index * (PANEL[0] + MARGIN)
        page.paste(panel, (left, MARGIN))
        place = left + PANEL[0] / 2, size[1] - CAPTION / 2
        pen.text(place, caption, "#a9b8d0", font, anchor="mm")
    page.save(HERE / "gallery.png", optimize=True)


def viewer():
    sys.path.insert(0, str(HERE.parent.parent / "tests/viewer"))
    from jupyter_lab import start_jupyter

    with (
        tempfile.TemporaryDirectory() as folder,
        start_jupyter(Path(folder)) as jupyter,
        jupyter.new_notebook() as lab,
    ):
        lab.show("ll.named('gosper-gun').view((0, 0, 48, 35), height=320)")
        for generation in (300, 120):
            lab.go_to(str(generation))
            lab.until(lambda goal=generation: lab.generation() == goal)
        lab.viewer.screenshot(path=HERE / "viewer.png")


if __name__ == "__main__":
    gallery()
    if "--viewer" in sys.argv:
        viewer()
