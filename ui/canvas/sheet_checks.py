"""Checks with QGIS's own GDAL that a class raster still is what its queue recorded.

They mirror the engine's checks in ``engine/mosaic/sheet_records.py``, as far as they can without making the reviewer
wait. The export checks every pixel.
"""

from __future__ import annotations

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, osr

from ...engine.rasters.prj_file import prj_text
from ...engine.store.queue_info import QueueInfo, SheetRecord

_MOST_PIXELS = 2**24
"""The pixels and the mask of a sheet are compared only if it has at most this many values."""
_STRIP_PIXELS = 2**21
"""The size of the strips in which the engine's ``pixel_digest`` reads the bands."""
_MOST_SHIFT = 0.01
"""Two placements are the same if they put the sheet's corners within this many pixels of each other."""


def crs_of(dataset: Any, path: Path | None) -> Any:
    """Return a raster's CRS, or else that of the ``.prj`` file beside ``path``, or None."""
    own = dataset.GetSpatialRef() or dataset.GetGCPSpatialRef()
    if path and (not own or own.IsLocal()) and (wkt := prj_text(path)):
        stated = osr.SpatialReference()
        with suppress(RuntimeError):
            if stated.ImportFromWkt(wkt) == 0:
                stated.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
                return stated
    return own


def is_in_place(dataset: Any, own: Any, info: QueueInfo, index: int, queue_crs: Any) -> bool:
    """Return whether the sheet at ``index``, whose CRS is ``own``, lies where the queue recorded it."""
    source, transform = info.sources[index], dataset.GetGeoTransform(can_return_null=True)
    if transform is None or tuple(transform) == (0, 1, 0, 0, 0, 1):
        points = dataset.GetGCPs()
        transform = gdal.GCPsToGeoTransform(points, 1) if len(points) >= 3 else None
    if not (transform and info.georeferenced):
        return not (transform or info.georeferenced)
    corners = [(col, row) for col in (0, dataset.RasterXSize) for row in (0, dataset.RasterYSize)]
    places = [gdal.ApplyGeoTransform(transform, *corner) for corner in corners]
    recorded = queue_crs if index == 0 else None
    if source.reading:
        if own and not source.reading.crs:
            return False
        recorded = osr.SpatialReference(source.reading.crs) if source.reading.crs else None
    if recorded and not own:
        return False
    if own and recorded and not (own.IsLocal() and recorded.IsLocal()):
        own, recorded = own.Clone(), recorded.Clone()
        for crs in (own, recorded):
            crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
        if not own.IsSame(recorded):
            places = [point[:2] for point in osr.CoordinateTransformation(own, recorded).TransformPoints(places)]
    inverse = gdal.InvGeoTransform(source.transform)
    found = [gdal.ApplyGeoTransform(inverse, *place) for place in places]
    return bool(np.abs(np.subtract(found, corners)).max() < _MOST_SHIFT)


def has_recorded_pixels(dataset: Any, band: Any, source: SheetRecord, masked: bool) -> bool:
    """Return whether a sheet has the recorded size, nodata value, mask and pixels. ``band`` holds its classes."""
    height, width = shape = dataset.RasterYSize, dataset.RasterXSize
    is_small, reading = height * width * dataset.RasterCount <= _MOST_PIXELS, source.reading
    if reading:
        if list(shape) != reading.shape or not _is_recorded_nodata(band, reading.nodata_tag):
            return False
        if (reading.mask and not masked) or (masked and is_small and _mask_digest(band) != reading.mask):
            return False
    nodata = dataset.GetRasterBand(1).GetNoDataValue()
    # Versions of GDAL differ in how they decode JPEG and how they report an unusual nodata value.
    lossy = "JPEG" in (dataset.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") or "")
    usual = nodata is None or nodata in (0, 255) or (band.DataType != gdal.GDT_Byte and nodata in (-9999, 65535))
    if not (is_small and usual and dataset.GetDriver().ShortName in ("GTiff", "PNG")) or lossy:
        return True
    digest, rows = hashlib.sha256(repr((shape, nodata)).encode()), max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        for number in range(1, dataset.RasterCount + 1):
            digest.update(dataset.GetRasterBand(number).ReadRaster(0, top, width, min(rows, height - top)))
    return digest.hexdigest() == source.digest


def _is_recorded_nodata(band: Any, recorded: str | None) -> bool:
    # GDAL ignores a nodata value that the band's type cannot hold, and so does the engine.
    nodata = None if band.GetMaskFlags() & gdal.GMF_ALL_VALID else band.GetNoDataValue()
    if nodata is None or recorded is None:
        return nodata is None and recorded is None
    return bool(np.isclose(nodata, float(recorded), rtol=1e-6, atol=0, equal_nan=True))


def _mask_digest(band: Any) -> str | None:
    shown = np.frombuffer(band.GetMaskBand().ReadRaster(buf_type=gdal.GDT_Byte), np.uint8) != 0
    return None if shown.all() else hashlib.sha256(shown.tobytes()).hexdigest()
