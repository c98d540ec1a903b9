"""QGIS's points, rectangles and geometries, over shapely."""

import math

import shapely
from PyQt6.QtCore import QPointF
from PyQt6.QtGui import QPainterPath, QPolygonF
from shapely import affinity


class QgsPointXY:
    def __init__(self, x, y=None):
        self.xy = (x.x(), x.y()) if y is None else (x, y)

    def x(self):
        return self.xy[0]

    def y(self):
        return self.xy[1]

    def distance(self, other):
        return math.dist(self.xy, other.xy)

    def toQPointF(self):
        return QPointF(*self.xy)


class QgsRectangle:
    def __init__(self, *bounds):
        self.bounds = bounds

    @classmethod
    def fromCenterAndSize(cls, centre, width, height):
        return cls(centre.x() - width / 2, centre.y() - height / 2, centre.x() + width / 2, centre.y() + height / 2)

    xMinimum, yMinimum, xMaximum, yMaximum = (lambda self, index=index: self.bounds[index] for index in range(4))

    def width(self):
        return self.bounds[2] - self.bounds[0]

    def height(self):
        return self.bounds[3] - self.bounds[1]

    def center(self):
        return QgsPointXY(self.bounds[0] + self.width() / 2, self.bounds[1] + self.height() / 2)

    def scale(self, factor):
        self.bounds = self.fromCenterAndSize(self.center(), factor * self.width(), factor * self.height()).bounds

    def combineExtentWith(self, other):
        self.bounds = tuple(shapely.total_bounds([shapely.box(*self.bounds), shapely.box(*other.bounds)]))


def _shape(value):
    return shapely.Point(value.xy) if isinstance(value, QgsPointXY) else getattr(value, "shape", value)


def _giving_geometry(function):
    return lambda *arguments: QgsGeometry(function(*map(_shape, arguments)))


def _giving_value(function):
    return lambda *arguments: function(*map(_shape, arguments)).item()


class QgsGeometry:
    def __init__(self, source=None):
        self.shape = shapely.Polygon() if source is None else _shape(source)

    def __bool__(self):
        return not self.shape.is_empty

    fromPointXY = staticmethod(lambda point: QgsGeometry(point))
    fromMultiPointXY = staticmethod(lambda points: QgsGeometry(shapely.MultiPoint([x.xy for x in points])))
    fromPolylineXY = staticmethod(lambda points: QgsGeometry(shapely.LineString([x.xy for x in points[:1] + points])))
    fromPolygonXY = staticmethod(lambda rings: QgsGeometry(shapely.Polygon([x.xy for x in rings[0]])))
    fromRect = staticmethod(lambda box: QgsGeometry(shapely.box(*box.bounds)))
    collectGeometry = staticmethod(lambda parts: QgsGeometry(shapely.union_all([x.shape for x in parts])))
    intersection, combine, difference, simplify, centroid, pointOnSurface = map(
        _giving_geometry,
        (
            shapely.intersection,
            shapely.union,
            shapely.difference,
            shapely.simplify,
            shapely.centroid,
            shapely.point_on_surface,
        ),
    )
    area, length, distance, contains, intersects, isEmpty, isGeosValid = map(
        _giving_value,
        (
            shapely.area,
            shapely.length,
            shapely.distance,
            shapely.contains,
            shapely.intersects,
            shapely.is_empty,
            shapely.is_valid,
        ),
    )

    def fromWkb(self, wkb):
        self.shape = shapely.from_wkb(wkb)

    def asWkb(self):
        return self.shape.wkb

    def wkbType(self):
        return self.shape.geom_type

    def asPoint(self):
        return QgsPointXY(self.shape.x, self.shape.y)

    def asPolyline(self):
        return [QgsPointXY(*point) for point in self.shape.coords]

    def boundingBox(self):
        return QgsRectangle(*self.shape.bounds)

    def buffer(self, distance, *style):
        return QgsGeometry(self.shape.buffer(distance, cap_style="flat"))

    def densifyByCount(self, count):
        return QgsGeometry(self)

    def transform(self, transform):
        """All CRSs are the same here."""

    def rotate(self, degrees, centre):
        self.shape = affinity.rotate(self.shape, -degrees, centre.xy)

    def mapToPixel(self, to_pixels):
        self.shape = shapely.transform(
            self.shape, lambda x, y: to_pixels.transform(QgsPointXY(x, y)).xy, interleaved=False
        )

    def constGet(self):
        return self

    def asQPainterPath(self):
        path = QPainterPath()
        for ring in shapely.get_rings(shapely.get_parts(self.shape)):
            path.addPolygon(QPolygonF([QPointF(*point) for point in ring.coords]))
        return path
