"""The area of interest: the part of a photo that is to be mapped, given as an extent, polygons or both."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import shapely
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasterio.windows import Window

from ..errors import MapTriageError
from ..rasters.grid import Grid
from ..rasters.reading import window_of

if TYPE_CHECKING:
    from .reading import PolygonLayer

MAX_FEATURES = 2_000_000
_EDGE_PARTS = 32


class AreaOfInterest:
    """The area to map, as the intersection of an optional extent and an optional polygon layer.

    Args:
        extent: West, south, east and north in each photo's own coordinates, or empty for no limit.
        mask: A polygon layer as ``file`` or ``file|layername=name``, or None.

    Attributes:
        digest: A SHA-256 of the mask's CRS and geometries, or None without a mask.
    """

    def __init__(self, extent: Sequence[float], mask: str | None) -> None:
        self._extent = shapely.box(*extent) if extent else None
        self._layer: PolygonLayer | None = None
        self._trees_by_crs: dict[str | None, shapely.STRtree] = {}
        self.digest = None
        if mask:
            from .reading import read_polygons, split_source  # It imports pyogrio, which only a mask needs.

            path, name = split_source(mask)
            too_many = MapTriageError("mask_too_large", path=path, limit=MAX_FEATURES)
            self._layer = layer = read_polygons(path, name, MAX_FEATURES, too_many)
            self.digest = hashlib.sha256(b"".join([str(layer.crs).encode(), *filter(None, layer.wkb)])).hexdigest()

    def clip_to(self, grid: Grid, photo: Path) -> tuple[Window, shapely.STRtree | None]:
        """Return the window of a photo that bounds the area, and the area's polygons in the photo's CRS.

        The polygons are None if the window alone describes the area. An area that misses the photo raises
        ``MapTriageError``.
        """
        frame = footprint = grid.outline()
        if self._extent is not None:
            frame = frame.intersection(self._extent)
        parts, tree = np.array([frame]), None
        if self._layer is not None:
            polygons = self._projected(self._layer, grid, photo)
            parts = shapely.intersection(polygons.geometries[polygons.query(frame, "intersects")], frame)
        parts = parts[shapely.area(parts) > 0]
        if not len(parts):
            bounds = ",".join(f"{value:.10g}" for value in footprint.bounds)
            raise MapTriageError("outside_area", path=photo, bounds=bounds)
        if self._layer is not None or (self._extent is not None and not grid.placement.is_rectilinear):
            tree = shapely.STRtree(parts)
        cols, rows = np.round(grid.to_pixels(*shapely.get_coordinates(parts).T), 4)
        start = np.floor([rows.min(), cols.min()]).clip(0, np.subtract(grid.shape, 1))
        return window_of([*start, *np.ceil([rows.max(), cols.max()]).clip(start + 1, grid.shape)]), tree

    def _projected(self, layer: PolygonLayer, grid: Grid, photo: Path) -> shapely.STRtree:
        """Return a spatial index of the mask's polygons in the CRS of ``grid``."""
        crs = grid.crs.to_wkt() if grid.crs else None
        if crs not in self._trees_by_crs:
            self._trees_by_crs[crs] = shapely.STRtree(layer.shapes_in(crs, photo, _EDGE_PARTS))
        return self._trees_by_crs[crs]


def covered(polygons: shapely.STRtree, grid: Grid, window: Window) -> np.ndarray:
    """Return a mask of ``window`` that is True for the pixels whose centres lie in one of the polygons."""
    near = polygons.geometries[polygons.query(grid.outline(window))]
    inside = np.zeros((window.height, window.width), np.uint8)
    if len(near):
        rasterize(near, out=inside, transform=grid.placement @ Affine.translation(window.col_off, window.row_off))
    return inside.astype(bool)
