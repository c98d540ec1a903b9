"""The object under the pointer."""

from __future__ import annotations

import math

import numpy as np
from osgeo import gdal, ogr
from qgis.core import QgsGeometry, QgsPointXY

from ...engine.geometry.polygons import Shape, overlap
from ...engine.legend import NO_CLASS
from ...engine.review.state import Bounds
from .crs_transform import geometry_of
from .sheet_reader import SheetReader

REACH = 1024
_LONGEST_EDGE = 64


def object_at(sheet: SheetReader, point: QgsPointXY, visible: Bounds) -> QgsGeometry | None:
    """The 4-connected object of the corrected map, in the queue's CRS.

    It ends at the edge of the view, so that nothing changes unseen, and at ``REACH`` pixels from the point.
    """
    col, row = (math.floor(value[0]) for value in sheet.to_pixels(np.array([point.x()]), np.array([point.y()])))
    box = sheet.box_of(visible)
    box = box and overlap(box, (row - REACH, col - REACH, row + REACH, col + REACH))
    if not box or not overlap(box, (row, col, row + 1, col + 1)):
        return None
    top, left, bottom, right = box
    indices = sheet.classes(box)
    if (index := indices[row - top, col - left]) == NO_CLASS:
        return None
    raster = gdal.GetDriverByName("MEM").Create("", right - left, bottom - top)
    raster.SetGeoTransform((left, 1, 0, top, 0, 1))
    band = raster.GetRasterBand(1)
    band.WriteRaster(0, 0, right - left, bottom - top, (indices == index).tobytes())
    # The vector driver became part of MEM in GDAL 3.11.
    vectors = (ogr.GetDriverByName("MEM") or ogr.GetDriverByName("Memory")).CreateDataSource("")
    layer = vectors.CreateLayer("objects")
    gdal.Polygonize(band, band, layer, -1)
    layer.SetSpatialFilterRect(col + 0.4, row + 0.4, col + 0.6, row + 0.6)
    feature = layer.GetNextFeature()
    outline = geometry_of(bytes(feature.GetGeometryRef().ExportToWkb())).densifyByDistance(_LONGEST_EDGE)
    (rings,) = Shape.from_wkb(bytes(outline.asWkb())).transformed(sheet.to_map).polygons
    return QgsGeometry.fromPolygonXY([[QgsPointXY(x, y) for x, y in ring.tolist()] for ring in rings])
