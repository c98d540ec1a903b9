"""Places: where a pixel lies relative to a taught model's samples, which count for most near where they were made."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

import numpy as np
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.io import DatasetReader
from rasterio.transform import Affine
from rasterio.windows import Window

from ...rasters.grid import Grid
from ...rasters.reading import read
from .config import NOWHERE, Frame

_FRAME_SPACING, _FRAMES_PER_ROW = 2**17, 64
"""Frames lie this many pixels apart in a grid. That makes them unrelated, and keeps places exact enough in float32."""
_PROBE_SIDE = 64


def fingerprint(dataset: DatasetReader) -> str:
    """Return a digest of a photo's size and of a few small windows, which recognises it under another name."""
    digest = hashlib.sha256(repr(dataset.shape).encode())
    for quarter in (1, 2, 3):
        top, left = (side * quarter // 4 for side in dataset.shape)
        window = Window(left, top, min(_PROBE_SIDE, dataset.width - left), min(_PROBE_SIDE, dataset.height - top))
        digest.update(read(dataset, 1, window).tobytes())
    return digest.hexdigest()[:16]


def new_frame(number: int, dataset: DatasetReader, grid: Grid) -> Frame:
    """Return the model's frame with this ``number``, whose places are the pixels of the photo's ``grid``."""
    row, col = divmod(number, _FRAMES_PER_ROW)
    to_places = Affine.translation(col * _FRAME_SPACING, row * _FRAME_SPACING) @ ~grid.placement
    return Frame(key=grid.crs.to_wkt() if grid.crs else fingerprint(dataset), to_places=to_places.to_gdal())


def pixels_to_places(frames: Sequence[Frame], dataset: DatasetReader, grid: Grid) -> Affine | None:
    """Return the transform from the columns and rows of the photo's ``grid`` to places, or None if it has no frame."""
    key = grid.crs or fingerprint(dataset)
    for frame in frames:
        if key == (_crs(frame.key) if grid.crs else frame.key):
            return Affine.from_gdal(*frame.to_places) @ grid.placement
    return None


def places_of(to_places: Affine | None, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """Return the places of points, as float32 with x and y on the first axis. Whole numbers are pixels' corners."""
    if to_places is None:
        return np.full((2, *np.broadcast(rows, cols).shape), NOWHERE, np.float32)
    a, b, c, d, e, f = to_places[:6]
    return np.stack([a * cols + b * rows + c, d * cols + e * rows + f]).astype(np.float32)


def _crs(key: str) -> CRS | None:
    try:
        return CRS.from_wkt(key) if "[" in key else None
    except CRSError:
        return None
