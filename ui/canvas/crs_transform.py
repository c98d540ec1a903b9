"""Between the queue's CRS and the canvas's, and the extent that shows an item well."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRectangle,
)

from ...engine.geometry.boxes import Bounds

MAX_MAGNIFICATION = 4
"""Screen pixels to a pixel of the photo. Closer than this, a reviewer sees squares and no longer a roof."""
ITEM_SHARE = 0.75
_EDGE_POINTS = 8


def geometry_of(wkb: bytes) -> QgsGeometry:
    geometry = QgsGeometry()
    geometry.fromWkb(wkb)
    return geometry


def bounds_of(box: QgsRectangle) -> Bounds:
    return box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()


class CanvasTransform:
    """Without a CRS on either side, coordinates are the same on both, as they are for QGIS's layers."""

    def __init__(self, canvas: Any, crs: QgsCoordinateReferenceSystem) -> None:
        self.canvas, self.crs = canvas, crs

    def _transform(self, inward: bool) -> QgsCoordinateTransform:
        ends = (self.crs, self.canvas.mapSettings().destinationCrs())
        return QgsCoordinateTransform(*(ends[::-1] if inward else ends), QgsProject.instance())

    def to_canvas(self, geometry: QgsGeometry) -> QgsGeometry:
        moved = QgsGeometry(geometry)
        moved.transform(self._transform(inward=False))
        return moved

    def to_queue(self, geometry: QgsGeometry) -> QgsGeometry:
        """Edges that are straight on the screen may be curved in the queue's CRS."""
        transform = self._transform(inward=True)
        moved = QgsGeometry(geometry) if transform.isShortCircuited() else geometry.densifyByCount(_EDGE_POINTS)
        moved.transform(transform)
        return moved

    def canvas_points(self, points: Any) -> list[QgsPointXY]:
        transform = self._transform(inward=False)
        return [transform.transform(QgsPointXY(float(x), float(y))) for x, y in points]

    def visible(self) -> Bounds:
        return bounds_of(self._transform(inward=True).transformBoundingBox(self.canvas.extent()))

    def screen(self, margin: int = 0) -> QgsGeometry:
        """What the canvas shows, less ``margin`` screen pixels, in the queue's CRS."""
        size, ground = self.canvas.mapSettings().outputSize(), self.canvas.getCoordinateTransform()
        right, bottom = size.width() - margin, size.height() - margin
        corners = ((margin, margin), (right, margin), (right, bottom), (margin, bottom))
        return self.to_queue(QgsGeometry.fromPolygonXY([[ground.toMapCoordinates(*corner) for corner in corners]]))

    def fit(self, item: QgsGeometry, pixel: np.ndarray) -> None:
        """Centre the canvas on ``item``, which is in its CRS. ``pixel`` has the corners of a photo's pixel there."""
        first, second, _, fourth = self.canvas_points(pixel)
        size = self.canvas.mapSettings().outputSize()
        centre = item.boundingBox().center()
        upright = QgsGeometry(item)
        upright.rotate(self.canvas.rotation(), centre)
        box = upright.boundingBox()
        per_pixel = max(
            min(first.distance(second), first.distance(fourth)) / MAX_MAGNIFICATION,
            box.width() / (ITEM_SHARE * max(1, size.width())),
            box.height() / (ITEM_SHARE * max(1, size.height())),
        )
        self.canvas.setExtent(
            QgsRectangle.fromCenterAndSize(centre, per_pixel * size.width(), per_pixel * size.height())
        )
        self.canvas.refresh()
