"""The review's map tool, which selects objects, draws shapes and pans."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsGeometry, QgsPointLocator, QgsPointXY, QgsWkbTypes
from qgis.gui import QgsMapTool, QgsRubberBand, QgsSnapIndicator
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QPoint, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QApplication

from .overlay import SELECTION_COLOUR


def is_editing(canvas: Any) -> bool:
    """Return whether the canvas's current map tool is one of QGIS's editing tools."""
    tool = canvas.mapTool()
    return tool is not None and bool(tool.flags() & QgsMapTool.Flag.EditTool)


class ReviewTool(QgsMapTool):
    """A map tool where dragging pans, and a click selects an object or, while drawing, adds a corner.

    Points and shapes are in the canvas's CRS.

    Attributes:
        drawing: Whether clicks add corners.
        corners: The corners of the unfinished shape.
        picked: A signal with a clicked point, and whether Shift was held to add to the selection.
        drawn: A signal with a finished polygon. A double click or a right click finishes it.
        right_clicked: A signal with the point of a right click that finishes no shape.
    """

    picked = pyqtSignal(object, bool)
    drawn = pyqtSignal(object)
    right_clicked = pyqtSignal(object)

    def __init__(self, canvas: Any) -> None:
        super().__init__(canvas)
        self.drawing = False
        self.corners: list[QgsPointXY] = []
        self._pressed: QPoint | None = None
        self._panning = self._doubled = False
        self._before = canvas.mapTool()
        self._snap = QgsSnapIndicator(canvas)
        self._sketch = QgsRubberBand(canvas, QgsWkbTypes.GeometryType.PolygonGeometry)
        self._sketch.setStrokeColor(QColor(SELECTION_COLOUR))
        self._sketch.setSecondaryStrokeColor(QColor("black"))
        self._sketch.setFillColor(QColor(0, 0, 0, 0))
        self._sketch.setWidth(2)
        self._sketch.setZValue(11)
        self.set_drawing(False)

    def remove(self) -> None:
        """Restore the previous map tool if this one is active, and delete this one."""
        if self.isActive() and self._before is not None and not sip.isdeleted(self._before):
            self.canvas().setMapTool(self._before)
        self.canvas().unsetMapTool(self)
        for part in (self._sketch, self._snap, self):
            sip.delete(part)

    def take_over(self) -> None:
        """Become the canvas's map tool, unless an editing tool is in use."""
        if not self.isActive() and not is_editing(self.canvas()):
            self.canvas().setMapTool(self)

    def set_drawing(self, drawing: bool) -> None:
        """Switch between drawing and selecting, and discard any unfinished shape."""
        self.drawing = drawing
        self.setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)
        self.clear()

    def clear(self) -> None:
        """Discard the unfinished shape."""
        self.corners = []
        self._snap.setMatch(QgsPointLocator.Match())
        self._show([])

    def finish(self) -> None:
        """Close the shape and emit ``drawn``, if it has at least three corners."""
        if len(self.corners) >= 3:
            shape = QgsGeometry.fromPolygonXY([self.corners])
            self.clear()
            self.drawn.emit(shape)

    def drop_corner(self) -> None:
        """Remove the last corner of the unfinished shape."""
        del self.corners[-1:]
        self._show(self.corners)

    def deactivate(self) -> None:
        self._snap.setMatch(QgsPointLocator.Match())
        super().deactivate()

    def canvasPressEvent(self, event: Any) -> None:
        self._pressed = event.pixelPoint() if event.button() == Qt.MouseButton.LeftButton else None

    def canvasDoubleClickEvent(self, event: Any) -> None:
        self._doubled = True

    def canvasMoveEvent(self, event: Any) -> None:
        if self._pressed is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self._panning |= (
                event.pixelPoint() - self._pressed
            ).manhattanLength() > 2 * QApplication.startDragDistance()
            if self._panning:
                self.canvas().panAction(event)
        elif self.drawing:
            self._show([*self.corners, event.snapPoint()])
            self._snap.setMatch(event.mapPointMatch())

    def canvasReleaseEvent(self, event: Any) -> None:
        panned, self._panning, self._pressed = self._panning, False, None
        doubled, self._doubled = self._doubled, False
        if panned:
            self.canvas().panActionEnd(event.pixelPoint())
        elif event.button() == Qt.MouseButton.RightButton and not self.corners:
            self.right_clicked.emit(event.mapPoint())
        elif doubled or event.button() == Qt.MouseButton.RightButton:
            self.finish()
        elif event.button() == Qt.MouseButton.LeftButton and not self.drawing:
            self.picked.emit(event.mapPoint(), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif event.button() == Qt.MouseButton.LeftButton and self.corners[-1:] != [corner := event.snapPoint()]:
            self.corners.append(corner)
            self._show(self.corners)

    def _show(self, corners: list[QgsPointXY]) -> None:
        self._sketch.reset(QgsWkbTypes.GeometryType.PolygonGeometry)
        for corner in corners:
            self._sketch.addPoint(corner)
