"""The canvas item that draws the review over the photo, and its painting helpers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from qgis.core import QgsGeometry, QgsPointXY
from qgis.gui import QgsMapCanvasItem
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

ITEM_COLOUR, SELECTION_COLOUR, PROPOSAL_COLOUR = "#ffd600", "#00e5ff", "#ff4fd8"
WARNING_COLOUR = "#ff8c00"
_PROPOSAL_ALPHA = 150
_GAP, _ARM, _RING = 6, 30, 7


class Preview(NamedTuple):
    """A shape that is not saved yet, in the canvas's CRS.

    Attributes:
        outline: The shape.
        colour: The colour of its outline.
        pictures: Images of the pixels that it would change, each with its corners clockwise from the top left.
    """

    outline: QgsGeometry
    colour: str
    pictures: Sequence[tuple[QImage, Sequence[QgsPointXY]]] = ()


class Overlay(QgsMapCanvasItem):
    """A canvas item that draws the rendered map, the previews, and the item's outline or crosshair.

    It is not a layer, so it can be hidden instantly and leaves nothing in the project. Geometries are in the
    canvas's CRS.

    Attributes:
        item: The item's outline, or the point for its crosshair.
        selection: The preview of the selection, or None.
        suggestion: The preview of a suggestion, or None.
        waiting: The clicks whose outlines have not arrived yet.
    """

    def __init__(self, canvas: Any) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.item = QgsGeometry()
        self.selection: Preview | None = None
        self.suggestion: Preview | None = None
        self.waiting: list[QgsPointXY] = []
        self.picture: QImage | None = None
        self._corners: list[QgsPointXY] = []
        self._proposal: tuple[QImage, list[QgsPointXY]] | None = None
        self._area = QRectF()
        self.setZValue(10)
        self.updatePosition()

    def set_picture(self, picture: QImage | None) -> None:
        """Show an image rendered for the current view, or none. It stays fixed to the ground if the view moves."""
        self.picture, self._corners = picture, self._ground_corners()
        self.update()

    def set_proposal(self, patches: Sequence[tuple[QgsGeometry, str]]) -> None:
        """Show patches in the canvas's CRS, each with the colour of its new class. They are drawn only once."""
        self._proposal = None
        if patches:
            image = QImage(self._canvas.mapSettings().outputSize(), QImage.Format.Format_ARGB32_Premultiplied)
            image.fill(0)
            painter = QPainter(image)
            for geometry, colour in patches:
                path, fill = screen_path(self._canvas, geometry), QColor(colour)
                fill.setAlpha(_PROPOSAL_ALPHA)
                painter.fillPath(path, fill)
                painter.strokePath(path, QPen(QColor(PROPOSAL_COLOUR), 2))
            painter.end()
            self._proposal = image, self._ground_corners()
        self.update()

    def _ground_corners(self) -> list[QgsPointXY]:
        to_pixels = self._canvas.getCoordinateTransform()
        return [to_pixels.toMapCoordinates(x.toPoint()) for x in _corners(self._screen())]

    def _screen(self) -> QRectF:
        size = self._canvas.mapSettings().outputSize()
        return QRectF(0, 0, size.width(), size.height())

    def updatePosition(self) -> None:
        self.prepareGeometryChange()
        self._area = self._screen()
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self.picture is not None:
            draw_between(painter, self.picture, [screen_point(self._canvas, corner) for corner in self._corners])
        if self._proposal is not None:
            image, corners = self._proposal
            draw_between(painter, image, [screen_point(self._canvas, corner) for corner in corners])
        previews = [preview for preview in (self.suggestion, self.selection) if preview]
        for image, places in (picture for preview in previews for picture in preview.pictures):
            draw_between(painter, image, [screen_point(self._canvas, corner) for corner in places])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_item(painter)
        for preview in previews:
            stroke(painter, screen_path(self._canvas, preview.outline), preview.colour, 2)
        for point in self.waiting:
            ring = QPainterPath()
            ring.addEllipse(screen_point(self._canvas, point), _RING, _RING)
            stroke(painter, ring, SELECTION_COLOUR, 2)

    def _paint_item(self, painter: QPainter) -> None:
        if self.item.isEmpty():
            return
        if self.item.area() > 0:
            stroke(painter, screen_path(self._canvas, self.item), ITEM_COLOUR, 2)
        else:
            stroke(painter, _crosshair(screen_point(self._canvas, self.item.asPoint())), ITEM_COLOUR, 2)


def screen_point(canvas: Any, point: QgsPointXY) -> QPointF:
    """Convert a point in the canvas's CRS to screen pixels."""
    return canvas.getCoordinateTransform().transform(point).toQPointF()


def screen_path(canvas: Any, geometry: QgsGeometry) -> QPainterPath:
    """Convert a geometry in the canvas's CRS to a painter path in screen pixels."""
    on_screen = QgsGeometry(geometry)
    on_screen.mapToPixel(canvas.getCoordinateTransform())
    return on_screen.constGet().asQPainterPath()


def stroke(painter: QPainter, path: QPainterPath, colour: str, width: float) -> None:
    """Draw a path with a dark edge, so that it is visible on both light and dark ground."""
    for ink, thickness in (("#b0000000", width + 2), (colour, width)):
        pen = QPen(QColor(ink), thickness)
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        painter.strokePath(path, pen)


def draw_between(painter: QPainter, image: QImage, corners: Sequence[QPointF]) -> None:
    """Stretch ``image`` to four corners, clockwise from its top left."""
    transform, unit = QTransform(), QRectF(0, 0, image.width(), image.height())
    if QTransform.quadToQuad(QPolygonF(_corners(unit)), QPolygonF(list(corners)), transform):
        painter.save()
        painter.setTransform(transform, True)
        painter.drawImage(unit, image, unit)
        painter.restore()


def _corners(area: QRectF) -> list[QPointF]:
    return [area.topLeft(), area.topRight(), area.bottomRight(), area.bottomLeft()]


def _crosshair(centre: QPointF) -> QPainterPath:
    """Return a crosshair that is open in the middle, so that the audited pixel stays visible."""
    path = QPainterPath()
    for direction in (QPointF(1, 0), QPointF(0, 1), QPointF(-1, 0), QPointF(0, -1)):
        path.moveTo(centre + direction * _GAP)
        path.lineTo(centre + direction * _ARM)
    return path
