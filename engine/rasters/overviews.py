"""Overviews (pyramids) of float rasters, with rounded values.

GDAL's own averages keep all their mantissa bits, and so take twice the space once compressed.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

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


class FirstOverview:
    """The finest overview, summed up from the windows as they are written, so that they need not be read back.

    Each of its pixels is the mean of the valid pixels that it covers, weighted by area as in GDAL's average.

    Args:
        shape: The raster's bands, height and width.
        factor: The overview's reduction.
        scratch: An empty file. It holds the sums and their weights as (row, column, sum or weight, band).
    """

    def __init__(self, shape: tuple[int, ...], factor: int, scratch: BinaryIO) -> None:
        self._bands, self._full, self._scratch = shape[0], shape[1:], scratch
        self._shape = -(-shape[1] // factor), -(-shape[2] // factor)

    def add(self, window: Window, values: np.ndarray) -> None:
        """Add a window's values (band, row, column), which are NaN where invalid. No pixel may be added twice."""
        missing = np.isnan(values)
        holed = missing.any()
        parts = [np.where(missing, 0, values), ~missing] if holed else [values, np.ones((1, *values.shape[1:]), bool)]
        starts = []
        for axis, offset, full, reduced in zip((1, 2), (window.row_off, window.col_off), self._full, self._shape):
            start, pixels, weights = _coverage(int(offset), values.shape[axis], full / reduced)
            along = weights[:, :, None] if axis == 1 else weights
            parts = [sum(part.take(x, axis) * weight for x, weight in zip(pixels, along)) for part in parts]
            starts.append(start)
        sums = np.stack(np.broadcast_arrays(*parts)).transpose(2, 3, 0, 1)
        for row, line in enumerate(sums[: self._shape[0] - starts[0], : self._shape[1] - starts[1]], starts[0]):
            total = self._read(row, starts[1], len(line))
            total += line
            self._scratch.write(total.tobytes())
        self._scratch.flush()

    def write(self, path: Path, threads: int) -> None:
        """Write the means into the reserved overview of the closed raster at ``path``."""
        with rasterio.open(path, "r+", overview_level=0, num_threads=threads) as target, np.errstate(invalid="ignore"):
            for block in blocks(self._shape, *np.multiply(target.block_shapes[0], (1, 8)).tolist()):
                sums = np.stack([self._read(row, block.col_off, block.width) for row in range(*block.toranges()[0])])
                means = np.moveaxis(sums[:, :, 0] / sums[:, :, 1], 2, 0)
                target.write(round_mantissa(means, _MANTISSA_BITS), window=block)

    def _read(self, row: int, col: int, count: int) -> np.ndarray:
        """Return the sums of some pixels of a row, and leave the file at their start."""
        sums = np.zeros((count, 2, self._bands), np.float32)
        start = self._scratch.seek((row * self._shape[1] + col) * sums[0].nbytes)
        content = self._scratch.read(sums.nbytes)
        sums.ravel()[: len(content) // 4] = np.frombuffer(content, np.float32)
        self._scratch.seek(start)
        return sums


def _coverage(offset: int, length: int, step: float) -> tuple[int, np.ndarray, np.ndarray]:
    """Return the first overview pixel that a span touches, and the span's pixels under each with their shares.

    ``step`` is the side of an overview pixel. Both arrays have the shape (tap, overview pixel).
    """
    first = int(offset / step)
    starts = np.arange(first, math.ceil((offset + length) / step)) * step - offset
    pixels = np.floor(starts).astype(int) + np.arange(math.ceil(step) + (step % 1 > 0))[:, None]
    shares = np.minimum(pixels + 1, starts + step) - np.maximum(pixels, starts)
    counted = (shares > 1e-9) & (pixels >= 0) & (pixels < length)
    return first, pixels.clip(0, length - 1), (shares * counted).astype(np.float32)


def fill(path: Path, level: int) -> None:
    """Write the overview ``level``, which is 1 for the second, as the rounded averages of the next finer level."""
    with (
        rasterio.open(path, OVERVIEW_LEVEL=f"{level - 1}only") as source,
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
