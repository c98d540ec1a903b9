"""Builds the selection from the map tool's clicks, boxes and shapes, with outlines from the engine server.

The rules of stepping, adding and swapping are in ``engine.review.selection``.
"""

from __future__ import annotations

import time
from collections.abc import Iterable
from functools import partial

from qgis.core import QgsGeometry, QgsPointXY
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...engine.errors import MapTriageError
from ...engine.outlining.prompts import Outlines, Prompt
from ...engine.review.selection import GLANCE_SECONDS, Mode, Outline, OutlineChoice, Selection, SelectionPart
from ...engine.review.session import ReviewSession
from ..canvas import figures
from ..canvas.crs_transform import bounds_of, geometry_of
from ..canvas.object_selection import map_object
from ..canvas.review_canvas import ReviewCanvas
from .outline_requests import OutlineRequests

_PATIENCE_MS = 700
"""How long a click waits for the server before it shows the map's object."""


class SelectionBuilder(QObject):
    """Holds the selection of a review. Points and shapes are in the queue's CRS.

    Attributes:
        selection: Its parts.
        missed: Whether the last click or shape has selected nothing.
        changed: A signal that a part or its outline has changed.
        started: A signal that a new selection has replaced the last one.
        answered: A signal with None when the server has answered a click, or else with its error.
    """

    changed = pyqtSignal()
    started = pyqtSignal()
    answered = pyqtSignal(object)

    def __init__(self, session: ReviewSession, review_canvas: ReviewCanvas, requests: OutlineRequests) -> None:
        super().__init__()
        self._session, self._canvas, self._tool, self._requests = session, review_canvas, review_canvas.tool, requests
        self.selection, self.missed = Selection(), False
        # The prompts and boxes of the parts whose choice still lacks the map's object, which is slow to trace if large.
        self._lacking_object: dict[SelectionPart, tuple[Prompt, QgsGeometry | None]] = {}
        self._sketches: list[SelectionPart | None] = []
        self._arrived_at = -GLANCE_SECONDS
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS, timeout=self._stop_waiting)
        self._tool.clicked.connect(self.click)
        self._tool.boxed.connect(self._box)
        self._tool.begun.connect(self._begin_sketch)
        self._tool.sketched.connect(self._update_sketch)

    @property
    def unseen(self) -> bool:
        """Whether an outline is still to come, or has only just appeared."""
        return self.selection.waiting or time.monotonic() - self._arrived_at < GLANCE_SECONDS

    @property
    def last(self) -> SelectionPart | None:
        """The part that the wheel steps through, or None if it is drawn or there is none."""
        return next((part for part in self.selection.parts[-1:] if part not in self._sketches), None)

    @property
    def has_sketch(self) -> bool:
        """Whether a drawing tool has made a part."""
        return any(part in self._sketches for part in self.selection.parts)

    @property
    def has_larger(self) -> bool:
        """Whether the last part can also step to a large object of the map, which its choice does not list yet."""
        return self.last in self._lacking_object

    def clear(self) -> None:
        """Drop the selection, and the requests for it."""
        had_any = bool(self.selection.parts) or self.missed
        self.selection, self.missed, self._sketches, self._lacking_object = Selection(), False, [], {}
        self._arrived_at = -GLANCE_SECONDS
        self._patience.stop()
        self._tool.clear()
        if had_any:
            self._requests.cancel()
            self.changed.emit()

    def drop_last(self) -> bool:
        """Remove the last corner, or else the last part, and return whether there was one."""
        if self._tool.corners:
            self._tool.drop_corner()
        elif len(self.selection.parts) > 1:
            self.selection.parts.pop()
            self._tool.clear()
            self.changed.emit()
        elif self.selection.parts or self.missed:
            self.clear()
        else:
            return False
        return True

    def settle(self) -> None:
        """Keep the outlines that the reviewer has seen, because they are about to be saved."""
        if self.selection.settle(time.monotonic()):
            self.changed.emit()

    def step(self, step: int) -> None:
        """Show the last part's next smaller (-1) or larger (1) outline, or make its line narrower or wider."""
        if self._tool.has_line:
            self._tool.widen(step)
        elif (part := self.last) and part.choice.current:
            if step > 0 and part.choice.current == part.choice.outlines[-1]:
                part.choice.include(self._map_objects(part))
            part.choice.step(step)
            self.changed.emit()

    def click(self, point: QgsPointXY, mode: Mode | None = None, object_first: bool = False) -> None:
        """Outline the thing at a point, as a new selection or as a part of the present one.

        With ``object_first``, the map's object is shown at once, and the photo's outlines are only there to step to.
        """
        if part := self._begin(mode, (point.x(), point.y())):
            part.choice.is_settled = object_first
            self._ask(part, point, None)

    def _box(self, box: QgsGeometry, mode: Mode | None) -> None:
        """Outline the thing in a box. A box over the selection cuts it, and one with Alt is taken away as it is."""
        point, first = box.centroid().asPoint(), self.selection.first_click
        if mode is None and self._canvas.selection.intersects(box):
            mode, point = Mode.NARROW, QgsPointXY(*first) if first and box.contains(QgsPointXY(*first)) else point
        if part := self._begin(mode, None):
            if mode in (Mode.NARROW, Mode.TAKE_AWAY):
                part.choice.offer(_outlines([box], "drawn"))
                part.choice.is_settled = True
            self._ask(part, point, box)

    def _begin(self, mode: Mode | None, point: tuple[float, float] | None) -> SelectionPart | None:
        if not self._session.can_correct or (mode is Mode.TAKE_AWAY and not self.selection.parts):
            return None
        if mode is None:
            self._requests.cancel()
            self._lacking_object = {}
            self.started.emit()
        self.missed = False
        return self.selection.begin(mode, point, time.monotonic())

    def _begin_sketch(self, mode: Mode | None) -> None:
        self._sketches.append(self._begin(mode, None))

    def _update_sketch(self, shape: QgsGeometry) -> None:
        part = self._sketches[-1] if self._sketches else None
        if part is None or part not in self.selection.parts:
            self._tool.clear()
            return
        part.choice = OutlineChoice()
        part.choice.offer(_outlines([shape], "drawn"))
        if not (shape or self._tool.corners):
            self._remove(part)
        self.changed.emit()

    def _remove(self, part: SelectionPart) -> None:
        self.selection.parts.remove(part)
        self.missed = not self.selection.parts

    def _ask(self, part: SelectionPart, point: QgsPointXY, box: QgsGeometry | None) -> None:
        found = self._canvas.class_at((point.x(), point.y()))
        sheet = found[0] if found else None
        prompt = Prompt(point.x(), point.y(), sheet, box=bounds_of(box.boundingBox()) if box else None)
        self._lacking_object[part] = prompt, box
        if has_photo := self._requests.has_photo(sheet):
            self._requests.ask(prompt, partial(self._receive, part, box), partial(self._fail, part))
        if has_photo and self._requests.answers_soon and not part.choice.is_settled:
            self._patience.start()
        else:
            self._show_map_object(part)
        self.changed.emit()

    def _receive(self, part: SelectionPart, box: QgsGeometry | None, answer: Outlines) -> None:
        self.answered.emit(None)
        if part not in self.selection.parts:
            return
        outlines = [
            clipped
            for outline in answer.outlines
            for clipped in _outlines([geometry_of(outline.wkb)], outline.source, box)
        ]
        if part.choice.current is None:
            self._arrived_at = time.monotonic()
        part.choice.offer([*outlines, *_outlines([box] if box else [], "drawn")], time.monotonic())
        if not answer.large_object:
            self._lacking_object.pop(part, None)
        self._show_map_object(part)
        self.changed.emit()

    def _fail(self, part: SelectionPart, error: MapTriageError) -> None:
        self.answered.emit(error)
        self._stop_waiting([part])

    def _stop_waiting(self, parts: Iterable[SelectionPart] | None = None) -> None:
        for part in list(self.selection.parts if parts is None else parts):
            if part.choice.current is None and part not in self._sketches and part in self.selection.parts:
                self._show_map_object(part)
                self._arrived_at = time.monotonic()
                self.changed.emit()

    def _show_map_object(self, part: SelectionPart) -> None:
        """Give the map's object to a part that has no outline, or remove the part if the map has nothing there."""
        if part.choice.current is None:
            part.choice.offer(self._map_objects(part))
        if part.choice.current is None:
            self._remove(part)

    def _map_objects(self, part: SelectionPart) -> list[Outline]:
        """Trace the map's object at a part's click, once. If it leaves the view, its part in the item comes first."""
        prompt, box = self._lacking_object.pop(part, (None, None))
        if prompt is None or prompt.sheet is None:
            return []
        point, shapes = (prompt.x, prompt.y), []
        with self._canvas.reporting_errors("classes"):
            shapes = [map_object(self._canvas.sheets[prompt.sheet], point)]
        if box:
            return [*_outlines(shapes, "map", box), *_outlines([box], "drawn")]
        item = self._canvas.item
        if shapes and not self._canvas.view().contains(shapes[0]) and item.contains(QgsPointXY(*point)):
            pieces = figures.areal(shapes[0].intersection(item)).asGeometryCollection()
            click = QgsGeometry.fromPointXY(QgsPointXY(*point))
            shapes = [*(piece for piece in pieces if piece.intersects(click)), *shapes]
        return _outlines(shapes, "map")


def _outlines(shapes: Iterable[QgsGeometry], source: str, box: QgsGeometry | None = None) -> list[Outline]:
    """Return those shapes that have an area as outlines, cut to ``box`` if there is one."""
    cut = (figures.areal(shape.intersection(box)) if box and not box.contains(shape) else shape for shape in shapes)
    return [Outline(bytes(shape.asWkb()), shape.area(), source) for shape in cut if shape]
