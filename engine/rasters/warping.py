"""Reading values on a grid of any other size, place and CRS."""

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


def source_window(source: Grid, target: Grid, back: Transformer | None, window: Window) -> Window | None:
    """The pixels of ``source`` under ``window`` of ``target``. ``back`` leads from the target's CRS to the source's."""
    rows, cols = (np.linspace(start, stop, _LATTICE) for start, stop in window.toranges())
    xs, ys = target.to_map(*np.meshgrid(cols, rows))
    with np.errstate(invalid="ignore"):
        points = np.reshape(source.to_pixels(*(back.transform(xs, ys) if back else (xs, ys))), (2, -1))
    points = points[:, np.isfinite(points).all(axis=0)]
    if not points.size:
        return None
    margin = 1 if back else -1e-6
    (left, top), (right, bottom) = np.floor(points.min(axis=1) - margin), np.ceil(points.max(axis=1) + margin)
    box = overlap((int(top), int(left), int(bottom), int(right)), (0, 0, *source.shape))
    return window_of(box) if box else None


def warped(
    read: Reader, count: int, source: Grid, target: Grid, back: Transformer | None, window: Window
) -> np.ndarray:
    """The mean of the valid source pixels under each pixel of ``window``, or NaN, for ``count`` bands.

    A window that lies on many source pixels is done in parts, so that a much finer source takes no more memory.
    """
    result = np.full((count, window.height, window.width), np.nan, np.float32)
    under = source_window(source, target, back, window)
    if under is None:
        return result
    if count * under.height * under.width > _MOST_VALUES and window.height * window.width > 1:
        for part in blocks(result.shape[1:], math.ceil(window.height / 2), math.ceil(window.width / 2)):
            moved = Window(window.col_off + part.col_off, window.row_off + part.row_off, part.width, part.height)
            result[(slice(None), *part.toslices())] = warped(read, count, source, target, back, moved)
        return result
    values, valid = read(under)
    # GDAL's mean would carry the source's edge outwards, unless a rim says that nothing is there.
    rimmed = np.pad(np.where(valid, values, np.nan), ((0, 0), (1, 1), (1, 1)), constant_values=np.nan)
    reproject(
        rimmed,
        result,
        src_transform=source.placement @ Affine.translation(under.col_off - 1, under.row_off - 1),
        src_crs=source.crs if back else _ANY_CRS,
        src_nodata=np.nan,
        dst_transform=target.placement @ Affine.translation(window.col_off, window.row_off),
        dst_crs=target.crs if back else _ANY_CRS,
        dst_nodata=np.nan,
        resampling=Resampling.average,
    )
    return result
