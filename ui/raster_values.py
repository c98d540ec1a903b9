"""Reading a raster's pixels block by block with QGIS's GDAL, and finding the values that a band holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal

from ..engine.errors import MapTriageError
from ..engine.files.paths import require_size
from ..engine.progress import Progress

Window = tuple[int, int, int, int]
"""The left column, top row, width and height of a block, in pixels."""

_BLOCK = 1024


def windows(dataset: Any) -> list[Window]:
    """Return the blocks that cover a GDAL dataset."""
    width, height = dataset.RasterXSize, dataset.RasterYSize
    return [
        (left, top, min(_BLOCK, width - left), min(_BLOCK, height - top))
        for top in range(0, height, _BLOCK)
        for left in range(0, width, _BLOCK)
    ]


def read_block(band: Any, window: Window) -> np.ndarray:
    """Return a block of a GDAL band as a flat array of floats. A band of 32-bit floats keeps its type."""
    kind, dtype = (gdal.GDT_Float32, "f4") if band.DataType == gdal.GDT_Float32 else (gdal.GDT_Float64, "f8")
    if (data := band.ReadRaster(*window, buf_type=kind)) is None:
        raise RuntimeError(gdal.GetLastErrorMsg())
    return np.frombuffer(data, dtype)


def distinct_values(
    path: Path, band: int, wanted: Callable[[np.ndarray], np.ndarray], limit: int, progress: Progress
) -> set[float]:
    """Return the values in a band that the test ``wanted`` selects. The search stops once it has more than ``limit``.

    Raises:
        MapTriageError: The raster is too large or cannot be read.
    """
    found: set[float] = set()
    try:
        for values in _blocks(path, band, progress):
            found.update(np.unique(values[wanted(values)])[: limit + 1].tolist())
            if len(found) > limit:
                break
    except RuntimeError as error:
        raise MapTriageError("unreadable_file", path=path, cause=error) from error
    return found


def _blocks(path: Path, band: int, progress: Progress) -> Iterator[np.ndarray]:
    if (dataset := gdal.Open(str(path))) is None:
        raise RuntimeError(gdal.GetLastErrorMsg())
    require_size(path, (dataset.RasterYSize, dataset.RasterXSize))
    for window in progress.over(windows(dataset)):
        yield read_block(dataset.GetRasterBand(band), window)
