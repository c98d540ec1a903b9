"""The Teach page's map tool, which makes samples from clicks and scribbles."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsPointXY, QgsWkbTypes
from qgis.gui import QgsMapTool, QgsRubberBand
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QPoint, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QApplication

from ...canvas.map_tool import is_editing

_VERTEX_SPACING = 3
"""The least distance between two points of a scribble, in screen pixels."""


class SampleTool(QgsMapTool):
    """A map tool where the left button clicks or scribbles, and the right button deletes a sample or pans.

    Attributes:
        drawn: A signal with the points of a click or a scribble, in the canvas's CRS.
        right_clicked: A signal with the screen position of a right click.
    """

    drawn = pyqtSignal(list)
    right_clicked = pyqtSignal(object)

    def __init__(self, canvas: Any) -> None:
        super().__init__(canvas)
        self._pressed: QPoint | None = None
        self._last = QPoint()
        self._points: list[QgsPointXY] = []
        self._dragged = False
        self._before = canvas.mapTool()
        self._sketch = QgsRubberBand(canvas, QgsWkbTypes.GeometryType.LineGeometry)
        self._sketch.setSecondaryStrokeColor(QColor("black"))
        self._sketch.setWidth(3)
        self._sketch.setZValue(11)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def remove(self) -> None:
        """Give way, and delete this tool."""
        self.give_way()
        for part in (self._sketch, self):
            sip.delete(part)

    def give_way(self) -> None:
        """Restore the previous map tool if this one is active."""
        if self.isActive() and self._before is not None and not sip.isdeleted(self._before):
            self.canvas().setMapTool(self._before)
        self.canvas().unsetMapTool(self)

    def take_over(self) -> None:
        """Become the canvas's map tool, unless an editing tool is in use."""
        if not self.isActive() and not is_editing(self.canvas()):
            self.canvas().setMapTool(self)

    def set_colour(self, colour: str) -> None:
        """Set the colour of the scribble that is being drawn."""
        self._sketch.setStrokeColor(QColor(colour))

    def discard(self) -> None:
        """Drop the scribble that is being drawn."""
        if self._points:
            self._pressed, self._points = None, []
        self._sketch.reset(QgsWkbTypes.GeometryType.LineGeometry)

    def deactivate(self) -> None:
        self.discard()
        super().deactivate()

    def canvasPressEvent(self, event: Any) -> None:
        self.discard()
        self._pressed = self._last = event.pixelPoint()
        self._dragged = False
        if event.button() == Qt.MouseButton.LeftButton:
            self._add(event)

    def canvasDoubleClickEvent(self, event: Any) -> None:
        # A quick second click or scribble starts this way. One on the same spot finds the first sample there.
        self.canvasPressEvent(event)

    def canvasMoveEvent(self, event: Any) -> None:
        if self._pressed is None:
            return
        self._dragged |= (event.pixelPoint() - self._pressed).manhattanLength() > QApplication.startDragDistance()
        if self._points and (event.pixelPoint() - self._last).manhattanLength() >= _VERTEX_SPACING:
            self._add(event)
        elif self._dragged and event.buttons() & Qt.MouseButton.RightButton:
            self.canvas().panAction(event)

    def canvasReleaseEvent(self, event: Any) -> None:
        if self._pressed is None:
            return
        points, self._pressed = self._points, None
        self.discard()
        if points:
            self.drawn.emit(points if self._dragged else points[:1])
        elif event.button() == Qt.MouseButton.RightButton and self._dragged:
            self.canvas().panActionEnd(event.pixelPoint())
        elif event.button() == Qt.MouseButton.RightButton:
            self.right_clicked.emit(event.pixelPoint())

    def _add(self, event: Any) -> None:
        self._last = event.pixelPoint()
        self._points.append(QgsPointXY(event.mapPoint()))
        self._sketch.addPoint(self._points[-1])
