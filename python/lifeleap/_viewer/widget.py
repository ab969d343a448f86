"""The viewer as Python and the page see it.

The page sends a list of commands and gets a frame back. So nothing runs unless a page is
watching, the page sets the pace, and no thread is needed.
"""

from __future__ import annotations

import contextlib
import threading
import time
import uuid
from collections.abc import Iterator
from typing import Any

import anywidget
import traitlets
from IPython.display import publish_display_data

from .._arguments import check_type, choice, positive
from .._box import Box
from .._display import describe
from .._errors import LifeleapError
from .._native import Pattern
from .._pictures.arguments import Bounds, bounds, picture_size
from .._pictures.highlight import Highlight, Highlighted
from .report import exact_numbers, frame_of
from .script import PAGE, joined_script
from .session import Session
from .still import still_bundle

_QUICK_SECONDS = 0.025
_FIRST_WIDTH = 640


class Viewer(anywidget.AnyWidget):
    """A live view of a pattern. Show it as a cell's last expression."""

    _esm = joined_script()
    _css = PAGE / "viewer.css"
    _still_name = traitlets.Unicode().tag(sync=True)
    # Jupyter may deliver the page's messages on another thread than the one that runs cells.
    # All viewers share the lock, since one may end another's run.
    _turn = threading.RLock()

    def __init__(
        self,
        pattern: Pattern,
        box: Bounds | None,
        *,
        step: int,
        height: int,
        theme: str,
        highlight: Highlighted,
    ) -> None:
        self._theme = choice("theme", theme, "auto", "light", "dark")
        size = picture_size((_FIRST_WIDTH, height))
        self._session = Session(pattern, size, positive("step", step))
        self._session.highlight = Highlight.of(highlight)
        if box is not None:
            self._session.camera.fit(bounds(box))
        super().__init__(_still_name=f"lifeleap-{uuid.uuid4().hex}")
        self.on_msg(self._answer)

    @property
    def pattern(self) -> Pattern:
        """What is on screen, edits included. Assign to it to show another pattern."""
        with self._turn:
            return self._session.pattern

    @pattern.setter
    def pattern(self, pattern: Pattern) -> None:
        check_type(pattern, Pattern, "a viewer shows a Pattern")
        with self._changing() as session:
            session.show(pattern)

    @property
    def box(self) -> Box:
        """The cells in view. Assign a box to look at it."""
        with self._turn:
            return Box(*self._session.camera.box)

    @box.setter
    def box(self, box: Bounds) -> None:
        with self._changing() as session:
            session.camera.fit(bounds(box))
            session.following = False

    @property
    def selection(self) -> Box | None:
        """The selected rectangle, or None. Its cells are `viewer.pattern.crop(selection)`."""
        with self._turn:
            box = self._session.timeline.selection
        return None if box is None else Box(*box)

    @selection.setter
    def selection(self, box: Bounds | None) -> None:
        with self._changing() as session:
            session.timeline.selection = None if box is None else bounds(box)

    @property
    def step(self) -> int:
        """The generations from one frame to the next."""
        return self._session.step

    @step.setter
    def step(self, step: int) -> None:
        with self._changing() as session:
            session.step = positive("step", step)

    def highlight(self, what: Highlighted) -> None:
        """Marks other places, as `highlight=` does. None removes the marks."""
        with self._changing() as session:
            session.highlight = Highlight.of(what)

    def __repr__(self) -> str:
        return f"<Viewer of {describe(self.pattern)}>"

    def _ipython_display_(self) -> None:
        """Shows the widget, and after it the still picture that a saved notebook keeps."""
        widget, metadata = self._repr_mimebundle_() or ({}, {})
        with self._turn:
            theme = "dark" if self._theme == "dark" else "light"
            still = still_bundle(self._session, theme, self._still_name)
        # The blank page keeps an export from printing the widget's repr above the still.
        for output in ((widget | {"text/html": " "}, metadata), (still, None)):
            publish_display_data(*output)  # type: ignore[no-untyped-call]

    @contextlib.contextmanager
    def _changing(self) -> Iterator[Session]:
        with self._turn:
            yield self._session
        self.send({"changed": True})

    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        """Sends a frame for the request's commands, and one for each further step it wants."""
        for left in reversed(range(request["frames"])):
            began = time.perf_counter()
            with self._turn:
                reply, buffers = self._reply(request)
            quick = time.perf_counter() - began < _QUICK_SECONDS
            more = left > 0 and quick and not reply.get("stopped")
            reply.update(view=request["view"], number=request["number"])
            reply.update(quick=quick, more=more, batched=request["frames"] > 1)
            self.send(reply, buffers)
            if not more:
                return
            request = request | {"commands": [["step"]]}

    def _reply(self, request: dict[str, Any]) -> tuple[dict[str, Any], list[bytes]]:
        session, commands = self._session, request["commands"]
        reply = session.news = {}
        try:
            before = session.timeline.revision, session.camera.pose
            self._obey(request, reply)
            reply["progress"] = session.progress and session.progress._asdict()
            unchanged = (session.timeline.revision, session.camera.pose) == before
            # Drawing the same picture after every slice would slow long work down.
            is_slice = commands == [["continue"]] or (commands == [["step"]] and session.progress)
            if unchanged and is_slice and not (request["stale"] or reply.get("stopped")):
                return reply, []
            preferred = request["pageTheme"] if self._theme == "auto" else self._theme
            reply["frame"], png = frame_of(session, request["theme"] or preferred, request["exact"])
            if request["exact"]:
                reply["numbers"] = exact_numbers(session)
            return reply | {"changed": bool(commands)}, [png]
        except (Exception, KeyboardInterrupt) as error:
            # The page waits for an answer, so it must get one whatever happens.
            session.stop()
            message = str(error) or type(error).__name__
            return reply | {"message": message, "stopped": True, "progress": None}, []

    def _obey(self, request: dict[str, Any], reply: dict[str, Any]) -> None:
        """Carries out each command. One that is refused does not keep back those after it."""
        camera = self._session.camera
        camera.resize(picture_size((request["width"], camera.size[1])))
        for command in request["commands"]:
            try:
                self._session.obey(command)
            except (ValueError, LifeleapError) as error:
                reply.update(message=str(error), stopped=command[0] in ("step", "continue"))
