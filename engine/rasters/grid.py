"""Where a raster's pixels lie."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from rasterio.crs import CRS
from rasterio.io import DatasetReader
from rasterio.transform import Affine, from_gcps

from ..errors import MapTriageError


@dataclass(frozen=True)
class Grid:
    """A raster's size and place. ``transform`` is None without georeferencing; a world file gives no ``crs``."""

    shape: tuple[int, int]
    transform: Affine | None
    crs: CRS | None

    @classmethod
    def of(cls, dataset: DatasetReader) -> Grid:
        if not dataset.transform.is_identity:
            return cls(dataset.shape, dataset.transform, dataset.crs or None)
        points, crs = dataset.gcps
        if len(points) >= 3:
            return cls(dataset.shape, from_gcps(points), crs or None)
        return cls(dataset.shape, None, None)

    @property
    def placement(self) -> Affine:
        """Pixel to map coordinates. Without georeferencing, the top left is 0, 0 and y is negative, as in QGIS."""
        return Affine.scale(1, -1) if self.transform is None else self.transform

    def to_map(self, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _apply(self.placement, cols, rows)

    def to_pixels(self, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _apply(~self.placement, xs, ys)

    def describe(self) -> list[object]:
        """The grid as plain values."""
        return [self.shape, self.placement.to_gdal(), self.crs.to_string() if self.crs else None]


def _apply(matrix: Affine, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return matrix.a * x + matrix.b * y + matrix.c, matrix.d * x + matrix.e * y + matrix.f


def require_same_grid(dataset: DatasetReader, other: DatasetReader) -> None:
    """Refuse rasters that differ in size or, where both are georeferenced, lie half a pixel apart or more.

    CRSs are not compared: label rasters often carry a local one, or none, on the right grid.
    """
    first, second = Grid.of(dataset), Grid.of(other)
    same = first.shape == second.shape
    if same and first.transform is not None and second.transform is not None:
        height, width = first.shape
        corners = np.array([[0, width, 0], [0, 0, height]])
        same = bool(np.abs(np.array(second.to_pixels(*first.to_map(*corners))) - corners).max() < 0.5)
    if not same:
        raise MapTriageError("grid_mismatch", path=dataset.name, other=other.name)
