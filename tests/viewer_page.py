"""A stand-in for the viewer's page, which sends the kernel side the same messages."""

import io

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 400, 300
MIDDLE = WIDTH // 2, HEIGHT // 2


class Page:
    def __init__(self, pattern, **options):
        self.viewer = pattern.view(height=HEIGHT, **options)
        self.sent = []
        self.viewer.send = lambda reply, buffers=(): self.sent.append((reply, buffers))
        self.ask()

    def ask(self, *commands, frames=1, exact=False):
        request = {"view": "v", "number": 1, "width": WIDTH, "theme": None, "pageTheme": "light"}
        request |= {"commands": list(commands), "frames": frames, "stale": False, "exact": exact}
        self.viewer._handle_custom_msg(request, [])
        self.reply, buffers = self.sent[-1]
        if buffers:
            self.frame, self.image = self.reply["frame"], Image.open(io.BytesIO(buffers[0]))
        return self.reply

    def finish(self, command):
        """Carries a command through, and returns its message."""
        self.ask(command)
        while self.reply["progress"]:
            self.ask(["continue"])
        return self.reply.get("message")

    def do(self, *commands):
        """Carries through commands that need no remark, and returns the pattern then on screen."""
        for command in commands:
            assert not self.finish(command)
        return self.viewer.pattern

    def inked(self):
        return np.asarray(self.image.convert("L")) < 200

    def cell_for_pixel(self):
        """Makes each pixel show the cell with its own coordinates."""
        self.viewer.box = 0, 0, WIDTH, HEIGHT
        self.ask()
        return self
