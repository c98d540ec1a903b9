"""Overviews (pyramids) of float rasters, with rounded values.

GDAL's own averages keep all their mantissa bits, and so take twice the space once compressed.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.io import DatasetWriter
from rasterio.windows import Window

from .mantissa import round_mantissa
from .reading import blocks

_MANTISSA_BITS = 8
_BLOCK = 256


def reserve(empty: DatasetWriter, factors: Sequence[int]) -> None:
    """Add empty overviews at the reduction ``factors`` to a new raster, for ``fill`` to write later."""
    with rasterio.Env(SPARSE_OK_OVERVIEW="YES"):
        empty.build_overviews(factors, Resampling.nearest)


def fill(path: Path, level: int) -> None:
    """Write the overview ``level``, counted from 0, as the rounded averages of the next finer level."""
    with (
        rasterio.open(path, OVERVIEW_LEVEL=f"{level - 1}only" if level else "NONE") as source,
        rasterio.open(path, "r+", overview_level=level) as target,
    ):
        row_scale, col_scale = np.divide(source.shape, target.shape)
        for band in target.indexes:
            for block in blocks(target.shape, _BLOCK, _BLOCK):
                source_window = Window(
                    block.col_off * col_scale,
                    block.row_off * row_scale,
                    block.width * col_scale,
                    block.height * row_scale,
                )
                shape = block.height, block.width
                means = source.read(band, window=source_window, out_shape=shape, resampling=Resampling.average)
                target.write(round_mantissa(means, _MANTISSA_BITS), band, window=block)
