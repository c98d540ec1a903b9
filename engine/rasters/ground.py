"""How much ground a pixel covers. A map metre is not a ground metre, least of all in Web Mercator."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from pyproj import CRS, Transformer
from rasterio.windows import Window

from .grid import Grid

_LATTICE = 65


def area_unit(grid: Grid) -> str:
    return "m2" if grid.crs else "pixels"


def pixel_areas(grid: Grid, window: Window) -> np.ndarray:
    """Each pixel's area on the ellipsoid in square metres, or 1 without a CRS.

    It is exact on a lattice of pixels, and interpolated between them.
    """
    if not grid.crs:
        return np.ones((window.height, window.width))
    (rows, down), (cols, across) = _lattice(window.row_off, window.height), _lattice(window.col_off, window.width)
    return np.asarray(down @ _exact_areas(grid, *np.meshgrid(cols, rows)) @ across.T)


def _lattice(start: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions along an axis, and the matrix that interpolates from them to every pixel."""
    count = min(_LATTICE, length)
    position = np.linspace(0, count - 1, length)
    return np.linspace(start, start + length - 1, count), np.maximum(
        0, 1 - np.abs(position[:, None] - np.arange(count))
    )


def _exact_areas(grid: Grid, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
    crs, to_degrees = _geodetic(grid.crs.to_wkt() if grid.crs else "")
    nominal = abs(grid.placement.determinant) * (crs.axis_info[0].unit_conversion_factor if crs.axis_info else 1) ** 2
    if to_degrees is None or crs.ellipsoid is None:
        return np.full(cols.shape, nominal)
    major, minor = crs.ellipsoid.semi_major_metre, crs.ellipsoid.semi_minor_metre
    corners = []
    with np.errstate(invalid="ignore"):
        for col, row in ((0, 0), (1, 1), (1, 0), (0, 1)):
            lon, lat = np.radians(to_degrees.transform(*grid.to_map(cols + col, rows + row)))
            radius = major**2 / np.hypot(major * np.cos(lat), minor * np.sin(lat))
            direction = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), (minor / major) ** 2 * np.sin(lat)
            corners.append(radius * np.array(direction))
        areas = np.linalg.norm(np.cross(corners[1] - corners[0], corners[3] - corners[2], axis=0), axis=0) / 2
    # A point outside the projection's domain has no place on the ellipsoid.
    return np.asarray(np.where(areas > 0, areas, nominal))


@lru_cache(maxsize=64)
def _geodetic(wkt: str) -> tuple[CRS, Transformer | None]:
    """The CRS and its way to degrees. A local grid has none, and its unit of length is taken at its word."""
    crs = CRS.from_wkt(wkt)
    if crs.geodetic_crs is None or crs.ellipsoid is None:
        return crs, None
    axes = {"a": crs.ellipsoid.semi_major_metre, "b": crs.ellipsoid.semi_minor_metre}
    return crs, Transformer.from_crs(crs, CRS.from_dict({"proj": "longlat", **axes}), always_xy=True)
