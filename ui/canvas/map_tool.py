"""The review's map tool, which turns the mouse's events into clicks, boxes, corners and steps."""

from __future__ import annotations

from contextlib import suppress
from enum import Enum
from typing import Any

from qgis.core import QgsCsException, QgsGeometry, QgsPointLocator, QgsPointXY, QgsWkbTypes
from qgis.gui import QgsMapTool, QgsRubberBand, QgsSnapIndicator
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QPoint, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QApplication

from ...engine.review.selection import Mode
from . import figures
from .crs_transform import CanvasTransform
from .overlay import SELECTION_COLOUR
from .snapper import Snapper

_LEFT, _RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
_NOTCH = 120
_LINE_WIDTHS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 24, 28, 34, 40, 48, 58, 70, 84, 100, 120, 150, 200)
"""The widths of a line, in pixels of the map."""


class Tool(Enum):
    """What the left button does. Each value is the name of the command that chooses the tool."""

    OUTLINE = "outline"
    LASSO = "lasso"
    LINE = "line"
    RECTANGLE = "rectangle"
    POLYGON = "draw"


def is_editing(canvas: Any) -> bool:
    """Return whether the canvas's current map tool is one of QGIS's editing tools."""
    tool = canvas.mapTool()
    return tool is not None and bool(tool.flags() & QgsMapTool.Flag.EditTool)


class ReviewTool(QgsMapTool):
    """The map tool of a review. Points and shapes are in the queue's CRS.

    With the outline tool and the lasso, a click asks for an outline, and a drag draws a box or the lasso. With the
    other tools a click adds a corner, and a drag pans. The right button always pans. A mode is ``Mode.ADD`` if Shift
    was held, ``Mode.TAKE_AWAY`` if Alt or Ctrl was, and else None.

    Attributes:
        kind: The ``Tool`` in use.
        corners: The corners of the unfinished shape.
        snapping: Whether points snap to the map and the corrections. QGIS's own snapping applies either way.
        pixel: The side of a pixel of the map, in units of y.
        line_width: The width of a line, in those pixels.
        takes_wheel: Whether the wheel gives ``stepped`` instead of zooming.
        clicked: A signal with a point and a mode.
        boxed: A signal with a dragged box as a polygon, and a mode.
        begun: A signal with a mode, that a new shape is being drawn.
        sketched: A signal with that shape as far as it is drawn, which is null while it has no area.
        stepped: A signal with 1 for a notch of the wheel away from the user, and -1 for one towards them.
        right_clicked: A signal with the point of a right click that finishes no shape, and a mode.
    """

    clicked = pyqtSignal(object, object)
    boxed = pyqtSignal(object, object)
    begun = pyqtSignal(object)
    sketched = pyqtSignal(object)
    stepped = pyqtSignal(int)
    right_clicked = pyqtSignal(object, object)

    def __init__(self, crs_transform: CanvasTransform, snapper: Snapper) -> None:
        super().__init__(canvas := crs_transform.canvas)
        self._crs_transform, self._snapper = crs_transform, snapper
        self.kind, self.snapping, self.takes_wheel = Tool.OUTLINE, True, False
        self.pixel, self.line_width = 1.0, 10
        self.corners: list[QgsPointXY] = []
        self._line: list[QgsPointXY] = []
        self._lasso: list[QgsPointXY] = []
        self._hover: QgsPointXY | None = None
        self._pressed: QPoint | None = None
        self._mode: Mode | None = None
        self._dragging = self._panning = self._doubled = False
        self._wheel = 0
        self._before = canvas.mapTool()
        self._snap = QgsSnapIndicator(canvas)
        self._guide = QgsRubberBand(canvas, QgsWkbTypes.GeometryType.LineGeometry)
        self._guide.setStrokeColor(QColor(SELECTION_COLOUR))
        self._guide.setSecondaryStrokeColor(QColor(0, 0, 0, 90))
        self._guide.setFillColor(QColor(0, 0, 0, 0))
        self._guide.setLineStyle(Qt.PenStyle.DashLine)
        self._guide.setZValue(11)
        self.choose(Tool.OUTLINE)

    @property
    def drawing(self) -> bool:
        """Whether clicks add corners."""
        return self.kind not in (Tool.OUTLINE, Tool.LASSO)

    @property
    def dragging(self) -> bool:
        """Whether a box or a lasso is being dragged."""
        return self._dragging

    @property
    def has_line(self) -> bool:
        """Whether the latest shape is a line, so that ``widen`` applies."""
        return bool(self._line)

    def remove(self) -> None:
        """Restore the previous map tool if this one is active, and delete this one."""
        if self.isActive() and self._before is not None and not sip.isdeleted(self._before):
            self.canvas().setMapTool(self._before)
        self.canvas().unsetMapTool(self)
        for part in (self._guide, self._snap, self):
            sip.delete(part)

    def take_over(self) -> None:
        """Become the canvas's map tool, unless an editing tool is in use."""
        if not self.isActive() and not is_editing(self.canvas()):
            self.canvas().setMapTool(self)

    def choose(self, kind: Tool) -> None:
        """Switch to a tool. What has been drawn is finished."""
        self.kind = kind
        self.setCursor(Qt.CursorShape.ArrowCursor if kind is Tool.OUTLINE else Qt.CursorShape.CrossCursor)
        self.clear()

    def clear(self) -> None:
        """Forget the shape that is being drawn, and any drag."""
        self.corners, self._line, self._lasso, self._hover = [], [], [], None
        self._pressed, self._dragging = self._pressed if self._panning else None, False
        self._snap.setMatch(QgsPointLocator.Match())
        self._show_guide()

    def finish(self) -> None:
        """End the shape if it has an area, so that the next click starts another."""
        if self._figure(self.corners):
            self.corners = []
            self._show_guide()

    def drop_corner(self) -> None:
        """Remove the last corner of the unfinished shape."""
        if self.corners:
            self._set_corners(self.corners[:-1])

    def widen(self, step: int) -> None:
        """Make the latest line, and later ones, one step narrower (-1) or wider (1)."""
        self.line_width = _LINE_WIDTHS[min(max(_LINE_WIDTHS.index(self.line_width) + step, 0), len(_LINE_WIDTHS) - 1)]
        self._show_guide()
        self.sketched.emit(self._figure(self._line))

    def deactivate(self) -> None:
        self._pressed, self._dragging, self._lasso, self._hover = None, False, [], None
        self._snap.setMatch(QgsPointLocator.Match())
        self._show_guide()
        super().deactivate()

    def wheelEvent(self, event: Any) -> None:
        if not self.takes_wheel or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
            return
        event.accept()
        # With Alt, Qt reports the wheel as horizontal. A touchpad sends many small turns.
        self._wheel += event.angleDelta().y() or event.angleDelta().x()
        if abs(self._wheel) >= _NOTCH:
            step, self._wheel = 1 if self._wheel > 0 else -1, 0
            self.stepped.emit(step)

    def canvasPressEvent(self, event: Any) -> None:
        self._pressed, self._mode, self._doubled = event.pixelPoint(), _mode_of(event), False
        if event.button() == _LEFT and self.kind is Tool.LASSO:
            self._lasso = [point] if (point := self._locate(event, snap=True)) else []

    def canvasDoubleClickEvent(self, event: Any) -> None:
        self.canvasPressEvent(event)
        self._doubled = event.button() == _LEFT

    def canvasMoveEvent(self, event: Any) -> None:
        if self._pressed is None or not event.buttons() & (_LEFT | _RIGHT):
            self._hover = self._locate(event, snap=True) if self.drawing else None
            self._show_guide()
            return
        if (event.pixelPoint() - self._pressed).manhattanLength() > 2 * QApplication.startDragDistance():
            self._panning |= not self._dragging and (self.drawing or bool(event.buttons() & _RIGHT))
            self._dragging = not self._panning
        if self._panning:
            self.canvas().panAction(event)
        elif self._lasso and (point := self._locate(event, snap=True)):
            self._lasso.append(point)
            self._show_guide(QgsGeometry.fromPolylineXY(self._lasso))
        elif self._dragging:
            self._show_guide(self._box(self._pressed, event.pixelPoint()))

    def canvasReleaseEvent(self, event: Any) -> None:
        pressed, panned, dragged, lasso = self._pressed, self._panning, self._dragging, self._lasso
        self._pressed, self._panning, self._dragging, self._lasso = None, False, False, []
        self._show_guide()
        if panned:
            self.canvas().panActionEnd(event.pixelPoint())
        elif pressed is None:
            return
        elif dragged:
            self._end_drag(lasso, self._box(pressed, event.pixelPoint()))
        elif event.button() == _RIGHT and not self.corners:
            if point := self._locate(event, snap=False):
                self.right_clicked.emit(point, self._mode)
        elif self._doubled or event.button() == _RIGHT:
            self.finish()
        elif event.button() == _LEFT and (point := self._locate(event, snap=self.drawing)):
            self._click(point)

    def _click(self, point: QgsPointXY) -> None:
        if not self.drawing:
            self.clicked.emit(point, self._mode)
        elif not self.corners or (self.corners[-1].x(), self.corners[-1].y()) != (point.x(), point.y()):
            if not self.corners:
                self.begun.emit(self._mode)
            self._set_corners([*self.corners, point])
            if self.kind is Tool.RECTANGLE and len(self.corners) == 3:
                self.finish()
                self.drop_corner()  # The third corner is refused if it lies on the first side.

    def _end_drag(self, lasso: list[QgsPointXY], box: QgsGeometry) -> None:
        self._snap.setMatch(QgsPointLocator.Match())
        if self.kind is Tool.LASSO and len(lasso) > 2:
            line = QgsGeometry.fromPolylineXY(lasso).simplify(self._crs_transform.screen_pixel())
            self.begun.emit(self._mode)
            self.sketched.emit(figures.polygon(line.asPolyline() if line else []))
        elif self.kind is Tool.OUTLINE and box:
            self.boxed.emit(box, self._mode)

    def _set_corners(self, corners: list[QgsPointXY]) -> None:
        self.corners, self._line = corners, corners if self.kind is Tool.LINE else []
        self._show_guide()
        self.sketched.emit(self._figure(corners))

    def _figure(self, corners: list[QgsPointXY]) -> QgsGeometry:
        """Return the current tool's shape through these corners. It is null if they are too few."""
        aspect = self._crs_transform.aspect(corners[0].y()) if corners else 1.0
        if self.kind is Tool.LINE:
            return figures.band(corners, self.line_width * self.pixel, aspect)
        return figures.rectangle(corners, aspect) if self.kind is Tool.RECTANGLE else figures.polygon(corners)

    def _box(self, start: QPoint, end: QPoint) -> QgsGeometry:
        corners = (start, QPoint(end.x(), start.y()), end, QPoint(start.x(), end.y()))
        with suppress(QgsCsException):
            return figures.polygon([self._crs_transform.queue_point(self.toMapCoordinates(x)) for x in corners])
        return QgsGeometry()

    def _locate(self, event: Any, snap: bool) -> QgsPointXY | None:
        """Return where the pointer is, or None if the queue's CRS has no such place, and mark what it snaps to."""
        try:
            point = self._crs_transform.queue_point(event.snapPoint() if snap else event.mapPoint())
            match = event.mapPointMatch()
            if snap and self.snapping and not match.isValid() and (found := self._snapper.snap((point.x(), point.y()))):
                kind = QgsPointLocator.Type.Vertex if found.is_corner else QgsPointLocator.Type.Edge
                point = QgsPointXY(found.x, found.y)
                match = QgsPointLocator.Match(kind, None, 0, 0.0, self._crs_transform.canvas_points([found[:2]])[0])
        except QgsCsException:
            return None
        self._snap.setMatch(match)
        return point

    def _show_guide(self, geometry: QgsGeometry | None = None) -> None:
        """Draw a dashed ``geometry``, or else the shape that a click at the pointer would give."""
        if geometry is None and self.corners:
            corners = [*self.corners, *([self._hover] if self._hover else [])]
            geometry = self._figure(corners) or QgsGeometry.fromPolylineXY(corners)
        self._guide.reset(QgsWkbTypes.GeometryType.LineGeometry)
        if geometry:
            with suppress(QgsCsException):
                self._guide.setToGeometry(self._crs_transform.to_canvas(geometry), None)


def _mode_of(event: Any) -> Mode | None:
    modifiers, keys = event.modifiers(), Qt.KeyboardModifier
    if modifiers & (keys.AltModifier | keys.ControlModifier):
        return Mode.TAKE_AWAY
    return Mode.ADD if modifiers & keys.ShiftModifier else None
