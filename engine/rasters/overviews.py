"""Overviews of float rasters. GDAL's own averages keep all their bits, and so take twice the room."""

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

_BITS = 8
_BLOCK = 256


def reserve(empty: DatasetWriter, factors: Sequence[int]) -> None:
    """Give a new raster overviews that have no tiles yet."""
    with rasterio.Env(SPARSE_OK_OVERVIEW="YES"):
        empty.build_overviews(factors, Resampling.nearest)


def fill(path: Path, level: int) -> None:
    """With the rounded averages of the level before."""
    with (
        rasterio.open(path, OVERVIEW_LEVEL=f"{level - 1}only" if level else "NONE") as source,
        rasterio.open(path, "r+", overview_level=level) as target,
    ):
        down, across = np.divide(source.shape, target.shape)
        for band in target.indexes:
            for block in blocks(target.shape, _BLOCK, _BLOCK):
                under = Window(block.col_off * across, block.row_off * down, block.width * across, block.height * down)
                shape = block.height, block.width
                means = source.read(band, window=under, out_shape=shape, resampling=Resampling.average)
                target.write(round_mantissa(means, _BITS), band, window=block)
