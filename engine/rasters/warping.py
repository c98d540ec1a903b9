"""Warping raster values onto a grid of any other resolution, position and CRS."""

from __future__ import annotations

import math

import numpy as np
from pyproj import Transformer
from rasterio.crs import CRS
from rasterio.enums import Resampling
from rasterio.transform import Affine
from rasterio.warp import reproject
from rasterio.windows import Window

from ..geometry.boxes import overlap
from .grid import Grid
from .reading import blocks, window_of
from .resampling import Reader

_MOST_VALUES = 2**24
_LATTICE = 17
_ANY_CRS = CRS.from_epsg(3857)


def source_window(source: Grid, target: Grid, to_source: Transformer | None, window: Window) -> Window | None:
    """Return the window of ``source`` that lies under ``window`` of ``target``, or None if they do not overlap.

    ``to_source`` transforms from the target's CRS to the source's. It is None if the coordinates need no transforming.
    """
    rows, cols = (np.linspace(start, stop, _LATTICE) for start, stop in window.toranges())
    xs, ys = target.to_map(*np.meshgrid(cols, rows))
    with np.errstate(invalid="ignore"):
        points = np.reshape(source.to_pixels(*(to_source.transform(xs, ys) if to_source else (xs, ys))), (2, -1))
    points = points[:, np.isfinite(points).all(axis=0)]
    if not points.size:
        return None
    margin = 1 if to_source else -1e-6
    (left, top), (right, bottom) = np.floor(points.min(axis=1) - margin), np.ceil(points.max(axis=1) + margin)
    box = overlap((int(top), int(left), int(bottom), int(right)), (0, 0, *source.shape))
    return window_of(box) if box else None


def warped(
    read: Reader, count: int, source: Grid, target: Grid, to_source: Transformer | None, window: Window
) -> np.ndarray:
    """Warp the source onto one window of the target grid, by averaging the valid source pixels under each pixel.

    A window that covers many source pixels is warped in parts, so that a much finer source takes no more memory.

    Args:
        read: Reads windows of the source.
        count: The number of bands that ``read`` returns.
        source: The grid of the source.
        target: The grid to warp onto.
        to_source: The transformer from the target's CRS to the source's, or None if none is needed.
        window: The part of ``target`` to return.

    Returns:
        Float32 values of shape (count, rows, columns), with NaN where there is no valid source pixel.
    """
    result = np.full((count, window.height, window.width), np.nan, np.float32)
    needed = source_window(source, target, to_source, window)
    if needed is None:
        return result
    if count * needed.height * needed.width > _MOST_VALUES and window.height * window.width > 1:
        for part in blocks(result.shape[1:], math.ceil(window.height / 2), math.ceil(window.width / 2)):
            moved = Window(window.col_off + part.col_off, window.row_off + part.row_off, part.width, part.height)
            result[(slice(None), *part.toslices())] = warped(read, count, source, target, to_source, moved)
        return result
    values, valid = read(needed)
    # Without a border of NaN, GDAL's average would extend the source's edge values outwards.
    padded = np.pad(np.where(valid, values, np.nan), ((0, 0), (1, 1), (1, 1)), constant_values=np.nan)
    reproject(
        padded,
        result,
        src_transform=source.placement @ Affine.translation(needed.col_off - 1, needed.row_off - 1),
        src_crs=source.crs if to_source else _ANY_CRS,
        src_nodata=np.nan,
        dst_transform=target.placement @ Affine.translation(window.col_off, window.row_off),
        dst_crs=target.crs if to_source else _ANY_CRS,
        dst_nodata=np.nan,
        resampling=Resampling.average,
    )
    return result
