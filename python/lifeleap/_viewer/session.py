"""All that the viewer knows, and what each of the page's commands does to it."""

from __future__ import annotations

import math
import time
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from .._pictures.arguments import Bounds, Size
from .._pictures.frame import middle, padded, union
from .activity import MOST_SPOTS, find_spots
from .camera import CLOSEST_FIT, Camera, Pose
from .editor import Cell, Editor
from .fields import read_field
from .job import Job, Progress
from .timeline import Timeline

if TYPE_CHECKING:
    from .._native import Pattern
    from .._pictures.highlight import Highlight

_SHORTEST_SLICE = 0.05
_POSES_KEPT = 64
_SPOT_LEVEL = -3
"""4 pixels a cell."""


class Session:
    def __init__(self, pattern: Pattern, size: Size, step: int) -> None:
        self.timeline = Timeline(pattern)
        self.editor = Editor(self.timeline)
        self.camera = Camera(size)
        self.camera.fit_pattern(pattern)
        self.step = step
        self.following = False
        self.highlight: Highlight | None = None
        self.progress: Progress | None = None
        self.news: dict[str, Any] = {}
        """What the next reply should carry once: a message, text for the clipboard."""
        self.frame_number = 0
        self._poses: dict[int, Pose] = {}
        self._job: Job | None = None
        self._pointer: tuple[int, int] | None = None
        self._selection_start: Bounds = 0, 0, 1, 1
        self._spots: tuple[Pattern, list[Bounds]] | None = None

    @property
    def pattern(self) -> Pattern:
        return self.timeline.pattern

    @property
    def floating(self) -> Pattern | None:
        """Pasted cells, where a click would place them."""
        return self.editor.floating_at(self._cell_under_pointer())

    def show(self, pattern: Pattern) -> None:
        self.stop()
        self.timeline.restart(pattern)
        self.timeline.selection = self.editor.floating = self.highlight = None
        self.camera.fit_pattern(pattern)

    def stop(self) -> None:
        self._job = self.progress = None

    def count_frame(self) -> None:
        """Notes where the camera is, since the user may click on this frame after it has moved."""
        self.frame_number += 1
        self._poses[self.frame_number] = self.camera.pose
        self._poses.pop(self.frame_number - _POSES_KEPT, None)

    def obey(self, command: list[Any]) -> None:
        generation = self.timeline.head.generation
        if not (self._run(command) or self._look(command) or self._select(command)):
            self.stop()
            self._edit(command)
        # An edit leaves the camera alone, or the picture would move under the pen.
        if self.following and self.timeline.head.generation != generation:
            self.camera.fit_pattern(self.timeline.head.whole(every_frame=True))

    def _run(self, command: list[Any]) -> bool:
        """Carries out a command about time, and returns whether it was one."""
        timeline = self.timeline
        match command:
            case ["step"]:
                self._work(self._job or timeline.step(self.step))
            case ["back"]:
                self._work(timeline.step_back(self.step))
            case ["slide", notch, notches]:
                self._work(timeline.slide(Fraction(notch, notches)))
            case ["go", text]:
                self._work(timeline.go_to(read_field(text, timeline.head.generation)))
            case ["continue"]:
                self._work(self._job)
            case ["pause"]:
                self.stop()
            case ["faster"]:
                self.step *= 2
            case ["slower"]:
                self.step = max(self.step // 2, 1)
            case ["stride", text]:
                step = read_field(text, self.step)
                if step < 1:
                    raise ValueError("the step must be at least 1")
                self.step = step
            case _:
                return False
        return True

    def _look(self, command: list[Any]) -> bool:
        """The same for the camera."""
        camera = self.camera
        match command:
            case ["fit"]:
                camera.fit_pattern(self.pattern)
            case ["follow"]:
                self.following = not self.following
                if self.following:
                    camera.fit_pattern(self.pattern)
            case ["pan", across, down]:
                self.following = False
                camera.pan(across, down)
            case ["zoom", levels]:
                self.following = False
                camera.zoom(levels, self.timeline.head.crop)
            case ["zoom", levels, column, row]:
                self.following = False
                camera.zoom_at(levels, column, row, self.timeline.head.crop)
            case ["measure"]:
                self.timeline.head.whole()
            case ["activity"]:
                self._work(self._visit_next_spot())
            case ["at frame", number, [*aimed]]:
                if self.following and number in self._poses:
                    camera.pose = self._poses[number]
                self.obey(aimed)
            case _:
                return False
        return True

    def _select(self, command: list[Any]) -> bool:
        """The same for what prepares an edit."""
        timeline, editor = self.timeline, self.editor
        match command:
            case ["pen", text]:
                editor.set_pen(read_field(text, editor.pen_on(self.pattern)))
            case ["point", column, row]:
                self._pointer = column, row
            case ["select", column, row]:
                self._selection_start, timeline.selection = self.camera.cells_at(column, row), None
            case ["select to", column, row]:
                ends = self._selection_start, self.camera.cells_at(column, row)
                timeline.selection = union(ends)
            case ["select all"]:
                timeline.selection = self.pattern.bounding_box
            case ["cancel"] if editor.floating:
                editor.floating = None
            case ["cancel"]:
                timeline.selection = None
            case ["copy"]:
                self.news.update(clipboard=editor.copy(), message="Copied.")
            case _:
                return False
        return True

    def _edit(self, command: list[Any]) -> None:
        timeline, editor, camera = self.timeline, self.editor, self.camera
        match command:
            case ["reset"]:
                timeline.reset()
                camera.fit_pattern(self.pattern)
            case ["undo"]:
                timeline.undo()
            case ["redo"]:
                timeline.redo()
            case ["draw", column, row] if editor.floating:
                # The click came before the page had heard of the paste.
                self._edit(["place", column, row])
            case ["draw", column, row]:
                editor.lift_pen()
                editor.start_stroke(self._single_cell_at(column, row))
            case ["draw to", column, row]:
                editor.draw_to(self._single_cell_at(column, row))
            case ["cut"]:
                self.news["clipboard"] = editor.copy()
                editor.clear()
            case ["clear"]:
                editor.clear()
            case ["paste", text, pointer]:
                self.news["message"] = editor.paste(text)
                self._pointer = pointer
                self._make_room_for_floating()
            case ["place", *pointer]:
                self._pointer = (pointer[0], pointer[1]) if pointer else self._pointer
                if note := editor.place(self._cell_under_pointer()):
                    self.news["message"] = note
            case ["turn", quarter_turns]:
                editor.turn(quarter_turns)
            case ["mirror", axis]:
                editor.mirror(axis)
            case _:
                raise ValueError(f"unknown command {command!r}")

    def _work(self, job: Job | None) -> None:
        """Does a slice of a job. After its end, or an error, there is no job."""
        self.stop()
        enough = time.monotonic() + _SHORTEST_SLICE
        for progress in job or ():
            if time.monotonic() >= enough:
                self._job, self.progress = job, progress
                return

    def _single_cell_at(self, column: int, row: int) -> Cell:
        if self.camera.level > 0:
            raise ValueError("zoom in to draw: a pixel is more than one cell here")
        return self.camera.cell_at(column, row)

    def _cell_under_pointer(self) -> Cell:
        width, height = self.camera.size
        return self.camera.cell_at(*(self._pointer or (width // 2, height // 2)))

    def _make_room_for_floating(self) -> None:
        box, view = self.floating.bounding_box if self.floating else None, self.camera.box
        if box and (self.editor.pinned_at or box.width > view[2] or box.height > view[3]):
            self.camera.fit(padded(box), min(self.camera.level, CLOSEST_FIT))

    def _visit_next_spot(self) -> Job:
        """Goes to the nearest spot where cells change or, from one of them, to the next."""
        pattern, camera = self.pattern, self.camera
        if not self._spots or self._spots[0] is not pattern:
            self._spots = pattern, (yield from find_spots(pattern))
        spots = self._spots[1]
        if not spots:
            raise ValueError("no cell is changing")
        distances = [
            max(math.floor(abs(a - b)) for a, b in zip(middle(spot), camera.centre, strict=True))
            for spot in spots
        ]
        index = distances.index(min(distances))
        if camera.level <= _SPOT_LEVEL and distances[index] == 0:
            index = (index + 1) % len(spots)
        self.following = False
        camera.fit(padded(spots[index]), min(camera.level, _SPOT_LEVEL))
        more = " or more" if len(spots) == MOST_SPOTS else ""
        self.news["message"] = f"Spot {index + 1} of {len(spots)}{more} where cells change."
