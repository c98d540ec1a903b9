"""Resampling a photo to another resolution, without rotation or reprojection."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from rasterio.windows import Window

from .reading import blocks

if TYPE_CHECKING:
    from scipy import sparse

Reader = Callable[[Window], tuple[np.ndarray, np.ndarray]]
"""A function that returns a window's values of shape (bands, rows, columns), and its mask of valid pixels."""
_BLOCK = 2048


def resampled(read: Reader, box: Window, shape: tuple[int, int], window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Read one window of a resampled raster, and return its values and its mask of valid pixels.

    Each pixel is the mean of the valid source pixels under a triangular kernel, so a nodata collar darkens nothing. A
    pixel is valid if those source pixels carry half of the weight. GDAL's own resampling is not used, because it would
    read from whatever overviews the file has.

    Args:
        read: Reads windows of the source.
        box: The part of the source that the resampled raster covers.
        shape: The height and width of the whole resampled raster.
        window: The part of the resampled raster to return.
    """
    if shape == (box.height, box.width):
        return read(Window(box.col_off + window.col_off, box.row_off + window.row_off, window.width, window.height))
    top, row_weights = _weights(box.height, shape[0], window.row_off, window.height)
    left, col_weights = _weights(box.width, shape[1], window.col_off, window.width)
    sums = np.zeros((), np.float32)
    for block in blocks((row_weights.shape[1], col_weights.shape[1]), _BLOCK, _BLOCK):
        rows, cols = block.toslices()
        start = box.col_off + left + block.col_off, box.row_off + top + block.row_off
        values, valid = read(Window(*start, block.width, block.height))
        planes = (np.where(valid, plane, 0).astype(np.float32) for plane in (*values, valid))
        sums = sums + np.stack([row_weights[:, rows] @ plane @ col_weights[:, cols].T for plane in planes])
    return sums[:-1] / np.maximum(sums[-1], np.float32(0.1)), sums[-1] > 0.499


def _weights(source: int, target: int, start: int, length: int) -> tuple[int, sparse.csc_array]:
    """Return the kernel weights along one axis that is resampled from ``source`` pixels to ``target`` pixels.

    The result is the first source pixel needed, and a sparse matrix that maps the source pixels from there on to the
    ``length`` target pixels from ``start``.
    """
    from scipy import sparse

    step = source / target
    radius = max(step, 1.0)
    centres = (np.arange(start, start + length)[:, None] + 0.5) * step - 0.5
    pixels = np.ceil(centres - radius).astype(int) + np.arange(int(2 * radius) + 1)
    weights = np.maximum(0, 1 - np.abs(pixels - centres) / radius) * ((pixels >= 0) & (pixels < source))
    weights /= weights.sum(axis=1, keepdims=True)
    rows, taps = np.nonzero(weights)
    cols = pixels[rows, taps]
    return int(cols.min()), sparse.csc_array((weights[rows, taps].astype(np.float32), (rows, cols - cols.min())))
