"""Selection of the corrected map's connected object under a click."""

from __future__ import annotations

import math

import numpy as np
from osgeo import gdal, ogr
from qgis.core import QgsGeometry, QgsPointXY

from ...engine.geometry.boxes import Bounds, Box
from ...engine.geometry.objects import outline_object
from ...engine.geometry.polygons import Shape
from .crs_transform import geometry_of
from .sheet_reader import SheetReader

MAX_RADIUS = 1024
_LONGEST_EDGE = 64


def visible_object(sheet: SheetReader, point: QgsPointXY, visible: Bounds) -> QgsGeometry | None:
    """Return the corrected map's 4-connected object at ``point``, in the queue's CRS, or None if there is none.

    It is cut off at the ``visible`` bounds, so that nothing changes unseen, and ``MAX_RADIUS`` pixels from the point.
    """
    col, row = (math.floor(value[0]) for value in sheet.to_pixels(np.array([point.x()]), np.array([point.y()])))
    limits = sheet.box_of(visible)
    outline = limits and outline_object((row, col), limits, MAX_RADIUS, sheet.classes, _polygonize)
    if outline is None:
        return None
    (rings,) = outline.transformed(sheet.to_map).polygons
    return QgsGeometry.fromPolygonXY([[QgsPointXY(x, y) for x, y in ring.tolist()] for ring in rings])


def _polygonize(mask: np.ndarray, box: Box, pixel: tuple[int, int]) -> Shape:
    """Trace the part of ``mask`` at ``pixel``, with edges short enough to stay in place in another CRS."""
    (top, left, bottom, right), (row, col) = box, pixel
    raster = gdal.GetDriverByName("MEM").Create("", right - left, bottom - top)
    raster.SetGeoTransform((left, 1, 0, top, 0, 1))
    band = raster.GetRasterBand(1)
    band.WriteRaster(0, 0, right - left, bottom - top, mask.tobytes())
    # The vector driver became part of MEM in GDAL 3.11.
    vectors = (ogr.GetDriverByName("MEM") or ogr.GetDriverByName("Memory")).CreateDataSource("")
    layer = vectors.CreateLayer("objects")
    gdal.Polygonize(band, band, layer, -1)
    layer.SetSpatialFilterRect(col + 0.4, row + 0.4, col + 0.6, row + 0.6)
    feature = layer.GetNextFeature()
    outline = geometry_of(bytes(feature.GetGeometryRef().ExportToWkb())).densifyByDistance(_LONGEST_EDGE)
    return Shape.from_wkb(bytes(outline.asWkb()))
