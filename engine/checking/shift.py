"""Estimating the shift between a map and a photo, by cross-correlating the map's borders with the photo's edges."""

from __future__ import annotations

import numpy as np
from scipy import fft, ndimage

from ..legend import NO_CLASS
from ..rasters.reading import blocks
from .sheet import ComparedSheet
from .survey import MapObjects

MAX_SHIFT = 64
"""The largest shift that is looked for along each axis, in pixels."""
LARGE_SHIFT = 3.5
"""The length in pixels from which a shift is reported."""
_SIDE, _WINDOWS = 512 - MAX_SHIFT, 24
_SIGNIFICANT = 5.5
"""The number of standard deviations by which the best shift must stand out from the others."""
_BETTER = 1.15
"""The factor by which it must fit better than no shift."""


def estimate_shift(sheet: ComparedSheet, objects: MapObjects) -> tuple[int, int]:
    """Return the rows and columns by which the map must move to fit the photo, or 0, 0 if no shift clearly helps."""
    spectrum, size, used = np.zeros((), np.complex64), (_SIDE + MAX_SHIFT,) * 2, 0
    windows = blocks(sheet.photo.grid.shape, _SIDE, _SIDE)
    for number in np.random.default_rng(0).permutation(len(windows)):
        indices = objects.classes_at(sheet.objects.read(windows[number]))
        borders = [_borders(indices), _borders(indices.T).T]
        if min(indices.shape) < 2 or not any(x.any() for x in borders):
            continue
        pixels, valid = sheet.photo.read(windows[number])
        for axis, border in enumerate(borders):
            edges = np.abs(np.diff(pixels, axis=axis + 1)).sum(axis=0) ** 0.5
            # Only sharp edges count, so that a textured area does not attract the borders.
            edges = (edges - ndimage.uniform_filter(edges, 11)) * np.delete(valid, 0, axis) * np.delete(valid, -1, axis)
            spectrum = spectrum + fft.rfft2(edges, size) * fft.rfft2(border.astype(np.float32), size).conj()
        used += 1
        if used == _WINDOWS:
            break
    if not used:
        return 0, 0
    fits = np.roll(fft.irfft2(spectrum, size), (MAX_SHIFT,) * 2, (0, 1))[: 2 * MAX_SHIFT + 1, : 2 * MAX_SHIFT + 1]
    fits = ndimage.gaussian_filter(fits, 0.6)
    row, col = np.unravel_index(fits.argmax(), fits.shape)
    if fits.max() <= max(_SIGNIFICANT * fits.std(), _BETTER * fits[MAX_SHIFT, MAX_SHIFT]):
        return 0, 0
    return int(row) - MAX_SHIFT, int(col) - MAX_SHIFT


def _borders(indices: np.ndarray) -> np.ndarray:
    """Return where a pixel and the one below it have two different classes."""
    return np.asarray((indices[1:] != indices[:-1]) & (indices[1:] != NO_CLASS) & (indices[:-1] != NO_CLASS))
