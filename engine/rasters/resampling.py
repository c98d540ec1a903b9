"""Reading a photo on another grid with the same axes."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from rasterio.windows import Window
from scipy import sparse

from .reading import blocks

Reader = Callable[[Window], tuple[np.ndarray, np.ndarray]]
"""Gives a window's values, bands first, and its mask of valid pixels."""
_BLOCK = 2048


def resampled(read: Reader, box: Window, shape: tuple[int, int], window: Window) -> tuple[np.ndarray, np.ndarray]:
    """``window`` of a raster of ``shape`` that covers exactly ``box`` of the source.

    A pixel is the mean of the valid source pixels under a triangular kernel, so a collar darkens nothing. It is valid
    if those carry half of the weight. GDAL's own resampling would read from whatever overviews the file has.
    """
    if shape == (box.height, box.width):
        return read(Window(box.col_off + window.col_off, box.row_off + window.row_off, window.width, window.height))
    top, down = _weights(box.height, shape[0], window.row_off, window.height)
    left, across = _weights(box.width, shape[1], window.col_off, window.width)
    sums = np.zeros((), np.float32)
    for block in blocks((down.shape[1], across.shape[1]), _BLOCK, _BLOCK):
        rows, cols = block.toslices()
        start = box.col_off + left + block.col_off, box.row_off + top + block.row_off
        values, valid = read(Window(*start, block.width, block.height))
        planes = (np.where(valid, plane, 0).astype(np.float32) for plane in (*values, valid))
        sums = sums + np.stack([down[:, rows] @ plane @ across[:, cols].T for plane in planes])
    return sums[:-1] / np.maximum(sums[-1], np.float32(0.1)), sums[-1] > 0.499


def _weights(source: int, target: int, start: int, length: int) -> tuple[int, sparse.csc_array]:
    """Along one axis: the first source pixel that is needed, and the matrix from there to the target's pixels."""
    step = source / target
    reach = max(step, 1.0)
    centres = (np.arange(start, start + length)[:, None] + 0.5) * step - 0.5
    pixels = np.ceil(centres - reach).astype(int) + np.arange(int(2 * reach) + 1)
    weights = np.maximum(0, 1 - np.abs(pixels - centres) / reach) * ((pixels >= 0) & (pixels < source))
    weights /= weights.sum(axis=1, keepdims=True)
    rows, taps = np.nonzero(weights)
    cols = pixels[rows, taps]
    return int(cols.min()), sparse.csc_array((weights[rows, taps].astype(np.float32), (rows, cols - cols.min())))
