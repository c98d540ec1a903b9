"""Selection of the corrected map's connected object under a click."""

from __future__ import annotations

import math

import numpy as np
from osgeo import gdal, ogr
from qgis.core import QgsGeometry, QgsPointXY

from ...engine.geometry.boxes import Box
from ...engine.geometry.objects import outline_object
from ...engine.geometry.polygons import Shape
from ...engine.legend import NO_CLASS
from .crs_transform import geometry_of
from .sheet_reader import SheetReader

_RADII = (128, 1024)
"""How far an object is followed from the click, in pixels. The first is quick, and enough for most objects."""
_LONGEST_EDGE = 64


def pixel_at(sheet: SheetReader, point: tuple[float, float]) -> tuple[int, int]:
    """Return the row and the column of a point in the queue's CRS. They may lie outside the sheet."""
    col, row = (math.floor(value[0]) for value in sheet.to_pixels(np.array([point[0]]), np.array([point[1]])))
    return row, col


def class_at(sheet: SheetReader, point: tuple[float, float]) -> int | None:
    """Return the corrected map's class index at a point, or None if the sheet has none there."""
    row, col = pixel_at(sheet, point)
    if not (0 <= row < sheet.box[2] and 0 <= col < sheet.box[3]):
        return None
    index = int(sheet.classes((row, col, row + 1, col + 1))[0, 0])
    return None if index == NO_CLASS else index


def map_object(sheet: SheetReader, point: tuple[float, float]) -> QgsGeometry:
    """Return the corrected map's 4-connected object at a point, in the queue's CRS. It is null if there is none."""
    row, col = pixel_at(sheet, point)
    for radius in _RADII:
        if (outline := outline_object((row, col), sheet.box, radius, sheet.classes, _polygonize)) is None:
            break
        if radius == _RADII[-1] or np.abs(np.subtract(outline.bounds(), (col, row, col, row))).max() < radius:
            (rings,) = outline.transformed(sheet.to_map).polygons
            return QgsGeometry.fromPolygonXY([[QgsPointXY(x, y) for x, y in ring.tolist()] for ring in rings])
    return QgsGeometry()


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
