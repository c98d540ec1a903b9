"""Converting between the view of QGIS's canvas and windows of the photos."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..rasters.grid import Grid
from ..vectors.reading import crs_transformer

MAX_PIXELS = 2_200_000
"""The most pixels that are mapped for one view, which is a little more than a full HD screen."""
_EDGE_POINTS = 9


class PhotoPlacement:
    """Converts between a photo's pixels and coordinates in ``crs``. Without a CRS, they are taken as they are."""

    def __init__(self, grid: Grid, path: Path, crs: str) -> None:
        self.shape, self._grid = grid.shape, grid
        self._transformer = crs_transformer(crs or None, grid.crs.to_wkt() if grid.crs else None, path, path)

    def to_pixels(self, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert x and y to fractional columns and rows, which are not finite where that is impossible."""
        with np.errstate(invalid="ignore"):
            return self._grid.to_pixels(*(self._transformer.transform(xs, ys) if self._transformer else (xs, ys)))

    def to_map(self, cols: Sequence[float], rows: Sequence[float]) -> list[tuple[float, float]]:
        """Convert columns and rows to pairs of x and y."""
        xs, ys = self._grid.to_map(np.array(cols, float), np.array(rows, float))
        if self._transformer:
            xs, ys = self._transformer.transform(xs, ys, direction="INVERSE")
        return list(zip(xs.tolist(), ys.tolist()))

    def corners(self, window: Window) -> list[tuple[float, float]]:
        """Return a window's corners as x and y, clockwise from its top left."""
        (top, bottom), (left, right) = window.toranges()
        return self.to_map([left, right, right, left], [top, top, bottom, bottom])

    def window(self, bounds: Sequence[float]) -> Window | None:
        """Return the part of the photo within left, bottom, right and top, or None if there is none."""
        xs, ys = np.meshgrid(*(np.linspace(bounds[axis], bounds[axis + 2], _EDGE_POINTS) for axis in (0, 1)))
        points = np.stack(self.to_pixels(xs.ravel(), ys.ravel()), axis=1)
        if not len(points := points[np.isfinite(points).all(axis=1)]):
            return None
        ends = np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))
        (left, top), (right, bottom) = np.clip(ends, 0, self.shape[::-1]).astype(int).tolist()
        return Window(left, top, right - left, bottom - top) if left < right and top < bottom else None


def windows_in_view(
    photos: Sequence[PhotoPlacement], bounds: Sequence[float], focus: Sequence[float] | None = None
) -> tuple[dict[int, Window], bool]:
    """Return the window of each photo in view, by the photo's position, and whether they were cut to ``MAX_PIXELS``.

    A view that is too large is shrunk towards ``focus``, or else towards the middle of the photo nearest its centre.
    """
    windows = _windows(photos, bounds)
    if _pixels(windows) <= MAX_PIXELS:
        return windows, False
    corners = {index: np.array(photos[index].corners(window)) for index, window in windows.items()}
    everything = np.concatenate(list(corners.values()))
    low, high = everything.min(axis=0), everything.max(axis=0)
    middles = [each.mean(axis=0) for each in corners.values()]
    centre = np.array(focus) if focus else min(middles, key=lambda middle: math.dist(middle, (low + high) / 2))
    size = high - low
    while _pixels(windows) > MAX_PIXELS:
        size = size * min(0.98, math.sqrt(MAX_PIXELS / _pixels(windows)))
        start = np.clip(centre - size / 2, low, high - size)
        windows = _windows(photos, [*start, *(start + size)])
    return windows, True


def _windows(photos: Sequence[PhotoPlacement], bounds: Sequence[float]) -> dict[int, Window]:
    return {index: window for index, photo in enumerate(photos) if (window := photo.window(bounds))}


def _pixels(windows: dict[int, Window]) -> int:
    return sum(window.width * window.height for window in windows.values())
