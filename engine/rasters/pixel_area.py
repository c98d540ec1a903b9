"""The ground area and ground size of pixels, measured on the ellipsoid.

A metre in a map projection is not a metre on the ground, least of all in Web Mercator.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from pyproj import CRS, Transformer
from rasterio.windows import Window

from .grid import Grid

_LATTICE = 65


def area_unit(grid: Grid) -> str:
    """Return the unit of ``pixel_areas``: "m2", or "pixels" for a grid without a CRS."""
    return "m2" if grid.crs else "pixels"


def pixel_areas(grid: Grid, window: Window) -> np.ndarray:
    """Return the area of each pixel of ``window`` in square metres on the ellipsoid, or 1 without a CRS.

    Areas are computed exactly on a lattice of pixels, and interpolated between them.
    """
    if not grid.crs:
        return np.ones((window.height, window.width))
    rows, cols = (np.linspace(start, end - 1, min(_LATTICE, end - start)) for start, end in window.toranges())
    exact = pixel_areas_at(grid, *np.meshgrid(cols, rows))
    return _interpolate_rows(_interpolate_rows(exact.T, window.width).T, window.height)


def _interpolate_rows(rows: np.ndarray, count: int) -> np.ndarray:
    """Interpolate linearly to ``count`` evenly spaced rows, from the first row to the last."""
    before, fraction = np.divmod(np.linspace(0, len(rows) - 1, count), 1)
    rows, before = np.ascontiguousarray(rows), before.astype(int)
    result = np.diff(rows, axis=0, append=rows[-1:])[before]
    result *= fraction[:, None]
    result += rows[before]
    return np.asarray(result)


def pixel_size(grid: Grid, box: Window | None = None) -> tuple[float, float]:
    """Return the ground height and width in metres of the pixel at the centre of ``box`` or of the grid.

    The grid must have a CRS.
    """
    box = box or Window(0, 0, *grid.shape[::-1])
    first, _, right, below = _corners(
        grid, np.array(box.col_off + box.width / 2), np.array(box.row_off + box.height / 2)
    )
    return float(np.linalg.norm(below - first)), float(np.linalg.norm(right - first))


def same_size(size: Iterable[float], metres: float) -> bool:
    """Return whether each side of a pixel is within 5% of ``metres``, so that resampling would only blur."""
    return all(abs(side / metres - 1) <= 0.05 for side in size)


def pixel_areas_at(grid: Grid, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return each pixel's area, as half the length of the cross product of its diagonals."""
    corners = _corners(grid, cols, rows)
    return np.asarray(np.linalg.norm(np.cross(corners[1] - corners[0], corners[3] - corners[2], axis=0), axis=0) / 2)


def _corners(grid: Grid, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return each pixel's top left, bottom right, top right and bottom left corners as 3D points in metres.

    The result has the shape (4, 3, *cols.shape). The points are geocentric where the CRS has an ellipsoid.
    """
    crs, to_degrees = _geodetic(grid.crs.to_wkt() if grid.crs else "")
    xs, ys = np.stack([grid.to_map(cols + col, rows + row) for col, row in ((0, 0), (1, 1), (1, 0), (0, 1))], axis=1)
    flat = np.stack([xs, ys, 0 * xs], axis=1) * (crs.axis_info[0].unit_conversion_factor if crs.axis_info else 1)
    if to_degrees is None or crs.ellipsoid is None:
        return np.asarray(flat)
    major, minor = crs.ellipsoid.semi_major_metre, crs.ellipsoid.semi_minor_metre
    with np.errstate(invalid="ignore"):
        lon, lat = np.radians(to_degrees.transform(xs, ys))
        radius = major**2 / np.hypot(major * np.cos(lat), minor * np.sin(lat))
        direction = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), (minor / major) ** 2 * np.sin(lat)
    points = radius[:, None] * np.stack(direction, axis=1)
    # A pixel outside the projection's domain cannot be put on the ellipsoid, so it is measured in the plane.
    return np.asarray(np.where(np.isfinite(points).all(axis=(0, 1)), points, flat))


@lru_cache(maxsize=64)
def _geodetic(wkt: str) -> tuple[CRS, Transformer | None]:
    """Return the CRS and its transformer to longitude and latitude.

    A local grid has no such transformer. Its unit of length is then taken to be true on the ground.
    """
    crs = CRS.from_wkt(wkt)
    if crs.geodetic_crs is None or crs.ellipsoid is None:
        return crs, None
    axes = {"a": crs.ellipsoid.semi_major_metre, "b": crs.ellipsoid.semi_minor_metre}
    return crs, Transformer.from_crs(crs, CRS.from_dict({"proj": "longlat", **axes}), always_xy=True)
