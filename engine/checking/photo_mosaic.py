"""A virtual raster (VRT) of the photos under one sheet, since a queue shows one photo for each sheet.

This module only writes XML, and never parses any.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring  # nosec B405

import numpy as np
from rasterio.dtypes import dtype_rev, typename_fwd
from rasterio.enums import ColorInterp
from rasterio.transform import Affine

from ..files.paths import relative
from ..rasters.grid import Grid
from ..rasters.reading import open_raster


def mosaic_vrt(photos: Sequence[Path], folder: Path) -> bytes | None:
    """Return a VRT for a file in ``folder``, with the first photo on top and in its pixel size.

    The result is None unless the photos have one CRS, orientation and set of bands, and no palette.
    """
    grids, layouts, nodata = [], [], []
    for photo in photos:
        with open_raster(photo) as dataset:
            grids.append(Grid.of(dataset))
            layouts.append((grids[-1].crs, dataset.dtypes, dataset.colorinterp))
            nodata.append(dataset.nodata)
    _, dtypes, colours = layouts[0]
    placed = [~grids[0].placement @ grid.placement for grid in grids]
    turned = any(max(abs(x.b), abs(x.d)) > 1e-9 or min(x.a, x.e) < 0 for x in placed)
    if turned or ColorInterp.palette in colours or any(layout != layouts[0] for layout in layouts):
        return None
    boxes = np.array([(x.c, x.f, x.a * grid.shape[1], x.e * grid.shape[0]) for x, grid in zip(placed, grids)]).round(6)
    start = np.floor(boxes[:, :2].min(axis=0))
    width, height = np.ceil((boxes[:, :2] + boxes[:, 2:]).max(axis=0) - start).astype(int).tolist()
    root, boxes[:, :2] = Element("VRTDataset", rasterXSize=str(width), rasterYSize=str(height)), boxes[:, :2] - start
    if grids[0].crs:
        SubElement(root, "SRS").text = grids[0].crs.to_wkt()
    transform = grids[0].placement @ Affine.translation(*start.tolist())
    SubElement(root, "GeoTransform").text = ",".join(map(repr, transform.to_gdal()))
    for number, (dtype, colour) in enumerate(zip(dtypes, colours), 1):
        band = SubElement(root, "VRTRasterBand", dataType=typename_fwd[dtype_rev[dtype]], band=str(number))
        SubElement(band, "ColorInterp").text = colour.name.capitalize()
        if nodata[0] is not None:
            SubElement(band, "NoDataValue").text = repr(nodata[0])
        for photo, grid, box, fill in reversed(list(zip(photos, grids, boxes.tolist(), nodata))):
            source = SubElement(band, "ComplexSource")
            SubElement(source, "SourceFilename", relativeToVRT="1").text = relative(photo, folder)
            SubElement(source, "SourceBand").text = str(number)
            for name, values in (("SrcRect", (0, 0, *grid.shape[::-1])), ("DstRect", box)):
                SubElement(source, name, dict(zip(("xOff", "yOff", "xSize", "ySize"), map(repr, values))))
            if fill is not None:
                SubElement(source, "NODATA").text = repr(fill)
    return tostring(root, "unicode").encode()
