"""Coordinate transforms between the queue's CRS and the canvas's CRS, and zooming to an item."""

from __future__ import annotations

import math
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
"""The most screen pixels for one pixel of the photo. Any closer, a reviewer sees pixels instead of objects."""
ITEM_SHARE = 0.75
_EDGE_POINTS = 8
_LONGEST_EDGE = 200
"""In screen pixels. An edge this short is straight in any CRS."""


def geometry_of(wkb: bytes) -> QgsGeometry:
    """Return WKB as a QGIS geometry."""
    geometry = QgsGeometry()
    geometry.fromWkb(wkb)
    return geometry


def bounds_of(box: QgsRectangle) -> Bounds:
    """Return a rectangle as left, bottom, right and top."""
    return box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()


class CanvasTransform:
    """Transforms geometries between the queue's CRS, ``crs``, and the canvas's current CRS.

    If either has no CRS, coordinates are left unchanged, as QGIS does for its layers.
    """

    def __init__(self, canvas: Any, crs: QgsCoordinateReferenceSystem) -> None:
        self.canvas, self.crs = canvas, crs

    def _transform(self, inward: bool) -> QgsCoordinateTransform:
        ends = (self.crs, self.canvas.mapSettings().destinationCrs())
        return QgsCoordinateTransform(*(ends[::-1] if inward else ends), QgsProject.instance())

    def to_canvas(self, geometry: QgsGeometry) -> QgsGeometry:
        """Return a copy of a geometry, transformed from the queue's CRS to the canvas's."""
        moved = QgsGeometry(geometry)
        moved.transform(self._transform(inward=False))
        return moved

    def to_queue(self, geometry: QgsGeometry) -> QgsGeometry:
        """Return a copy of a geometry, transformed from the canvas's CRS to the queue's.

        It is densified first, because edges that are straight on the screen may be curved in the queue's CRS.
        """
        transform = self._transform(inward=True)
        moved = QgsGeometry(geometry) if transform.isShortCircuited() else geometry.densifyByCount(_EDGE_POINTS)
        moved.transform(transform)
        return moved

    def to_screen_crs(self, geometry: QgsGeometry) -> QgsGeometry:
        """Do as ``to_canvas``, and bend the long edges that are straight only in the queue's CRS."""
        if self._transform(inward=False).isShortCircuited():
            return QgsGeometry(geometry)
        return self.to_canvas(
            geometry.densifyByDistance(max(_LONGEST_EDGE * self.screen_pixel(), geometry.length() / 1e4))
        )

    def queue_point(self, point: QgsPointXY) -> QgsPointXY:
        """Transform a point from the canvas's CRS to the queue's."""
        return self._transform(inward=True).transform(point)

    def aspect(self, y: float) -> float:
        """Return the ground length of the queue's unit of x at ``y``, in its units of y. It is 1 but in degrees."""
        return max(math.cos(math.radians(y)), 1e-3) if self.crs.isGeographic() else 1.0

    def screen_pixel(self) -> float:
        """Return the size of a screen pixel in the middle of the view, in the queue's units of y."""
        centre = self.canvas.center()
        first = self.queue_point(centre)
        second = self.queue_point(QgsPointXY(centre.x(), centre.y() + self.canvas.mapUnitsPerPixel()))
        return math.hypot((second.x() - first.x()) * self.aspect(first.y()), second.y() - first.y())

    def canvas_points(self, points: Any) -> list[QgsPointXY]:
        """Transform pairs of x and y from the queue's CRS to the canvas's."""
        transform = self._transform(inward=False)
        return [transform.transform(QgsPointXY(float(x), float(y))) for x, y in points]

    def visible(self) -> Bounds:
        """Return the bounds of the canvas's extent in the queue's CRS."""
        return bounds_of(self._transform(inward=True).transformBoundingBox(self.canvas.extent()))

    def screen(self, margin: int = 0) -> QgsGeometry:
        """Return the area on the screen, less ``margin`` screen pixels, as a polygon in the queue's CRS."""
        size, ground = self.canvas.mapSettings().outputSize(), self.canvas.getCoordinateTransform()
        right, bottom = size.width() - margin, size.height() - margin
        corners = ((margin, margin), (right, margin), (right, bottom), (margin, bottom))
        return self.to_queue(QgsGeometry.fromPolygonXY([[ground.toMapCoordinates(*corner) for corner in corners]]))

    def fit(self, item: QgsGeometry, pixel: np.ndarray, share: float = ITEM_SHARE) -> None:
        """Centre and zoom the canvas on ``item``, which is in the canvas's CRS, so that it fills a ``share`` of it.

        ``pixel`` holds the four corners of a photo's pixel there, in the queue's CRS, and limits the magnification.
        """
        first, second, _, fourth = self.canvas_points(pixel)
        size = self.canvas.mapSettings().outputSize()
        centre = item.boundingBox().center()
        upright = QgsGeometry(item)
        upright.rotate(self.canvas.rotation(), centre)
        box = upright.boundingBox()
        per_pixel = max(
            min(first.distance(second), first.distance(fourth)) / MAX_MAGNIFICATION,
            box.width() / (share * max(1, size.width())),
            box.height() / (share * max(1, size.height())),
        )
        self.canvas.setExtent(
            QgsRectangle.fromCenterAndSize(centre, per_pixel * size.width(), per_pixel * size.height())
        )
        self.canvas.refresh()
