"""The shapes of the drawing tools, and the overlay of two shapes, with QGIS's geometry library."""

from __future__ import annotations

import math
from collections.abc import Sequence

from qgis.core import Qgis, QgsGeometry, QgsPointXY, QgsWkbTypes
from qgis.PyQt.QtGui import QTransform

from ...engine.review.selection import Mode
from .crs_transform import geometry_of

_JOIN_SEGMENTS, _MITER_LIMIT = 4, 2.0


def polygon(corners: Sequence[QgsPointXY]) -> QgsGeometry:
    """Return all that a ring through ``corners`` encloses, as a valid geometry even if the ring crosses itself."""
    if len(corners) < 3:
        return QgsGeometry()
    shape = QgsGeometry.fromPolygonXY([list(corners)])
    if not shape.isGeosValid():
        noded = QgsGeometry.unaryUnion([QgsGeometry.fromPolylineXY([*corners, corners[0]])])
        shape = QgsGeometry.unaryUnion(QgsGeometry.polygonize([noded]).asGeometryCollection())
    return areal(shape)


def rectangle(corners: Sequence[QgsPointXY], aspect: float) -> QgsGeometry:
    """Return the rectangle with one side between the first two corners, and the opposite side through the third.

    One unit of x is ``aspect`` units of y on the ground, where the angles are right.
    """
    if len(corners) < 3:
        return QgsGeometry()
    first, second, third = corners[:3]
    across_x, across_y = first.y() - second.y(), (second.x() - first.x()) * aspect
    reach = (third.x() - first.x()) * aspect * across_x + (third.y() - first.y()) * across_y
    depth = reach / (math.hypot(across_x, across_y) ** 2 or 1.0)
    far = [QgsPointXY(end.x() + depth * across_x / aspect, end.y() + depth * across_y) for end in (second, first)]
    return polygon([first, second, *far])


def band(corners: Sequence[QgsPointXY], width: float, aspect: float) -> QgsGeometry:
    """Return a line with flat ends and a ``width`` in units of y. ``aspect`` is as for ``rectangle``."""
    if len(corners) < 2:
        return QgsGeometry()
    line = QgsGeometry.fromPolylineXY([QgsPointXY(corner.x() * aspect, corner.y()) for corner in corners])
    shape = line.buffer(width / 2, _JOIN_SEGMENTS, Qgis.EndCapStyle.Flat, Qgis.JoinStyle.Round, _MITER_LIMIT)
    shape.transform(QTransform.fromScale(1 / aspect, 1))
    return areal(shape)


def areal(geometry: QgsGeometry) -> QgsGeometry:
    """Return the polygons of a geometry without its lines and points. The result is null if it has no area."""
    if geometry and QgsWkbTypes.flatType(geometry.wkbType()) == QgsWkbTypes.Type.GeometryCollection:
        geometry.convertGeometryCollectionToSubclass(QgsWkbTypes.GeometryType.PolygonGeometry)
    return geometry if geometry and geometry.area() > 0 else QgsGeometry()


def overlay(mode: Mode, first: bytes, second: bytes) -> bytes | None:
    """Return the union, difference or intersection of two shapes as ``Selection.combined`` needs it."""
    own, other = (x if x.isGeosValid() else areal(x.makeValid()) for x in map(geometry_of, (first, second)))
    operation = {Mode.ADD: own.combine, Mode.TAKE_AWAY: own.difference, Mode.NARROW: own.intersection}[mode]
    result = areal(operation(other))
    return bytes(result.asWkb()) if result else None
