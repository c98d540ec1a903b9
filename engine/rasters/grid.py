"""Raster grids: size, geotransform and CRS, and conversion between pixel and map coordinates."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from rasterio.crs import CRS
from rasterio.io import DatasetReader
from rasterio.transform import Affine, from_gcps
from rasterio.windows import Window

from ..errors import MapTriageError

if TYPE_CHECKING:
    import shapely


@dataclass(frozen=True)
class Grid:
    """The size and georeferencing of a raster.

    Attributes:
        shape: The height and width in pixels.
        transform: The affine transform from pixel to map coordinates, or None without georeferencing.
        crs: The CRS, or None. A raster that is placed only by a world file has a transform but no CRS.
    """

    shape: tuple[int, int]
    transform: Affine | None
    crs: CRS | None

    @classmethod
    def of(cls, dataset: DatasetReader) -> Grid:
        """Return the grid of an open raster. Without a geotransform, one is fitted to its ground control points."""
        transform, crs = dataset.transform, dataset.crs
        if transform.is_identity:
            points, crs = dataset.gcps
            if len(points) < 3:
                return cls(dataset.shape, None, None)
            transform = from_gcps(points)
        if not np.isfinite(transform.to_gdal()).all() or abs(transform.determinant) < 1e-30:
            raise MapTriageError("bad_placing", path=dataset.name)
        return cls(dataset.shape, transform, crs or None)

    @property
    def placement(self) -> Affine:
        """The transform from pixel to map coordinates, which is never None.

        Without georeferencing, the top left is at 0, 0 and y is negative below it, as in QGIS.
        """
        return Affine.scale(1, -1) if self.transform is None else self.transform

    def to_map(self, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert columns and rows to x and y. Whole numbers are the corners of pixels."""
        return _apply(self.placement, cols, rows)

    def to_pixels(self, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert x and y to fractional columns and rows."""
        return _apply(~self.placement, xs, ys)

    def outline(self, window: Window | None = None) -> shapely.Polygon:
        """Return the outline of ``window``, or of the whole grid, in map coordinates."""
        import shapely

        (top, bottom), (left, right) = (window or Window(0, 0, *self.shape[::-1])).toranges()
        corners = self.to_map(np.array([left, right, right, left]), np.array([top, top, bottom, bottom]))
        return shapely.Polygon(np.transpose(corners))

    def over(self, box: Window, shape: tuple[int, int]) -> Grid:
        """Return the grid with ``shape`` pixels that covers exactly the window ``box`` of this grid."""
        change = Affine.translation(box.col_off, box.row_off) @ Affine.scale(
            box.width / shape[1], box.height / shape[0]
        )
        if change == Affine.identity():
            return Grid(shape, self.transform, self.crs)
        return Grid(shape, self.placement @ change, self.crs)

    def box_under(self, other: Grid) -> Window | None:
        """Return the window of this grid that ``other`` covers, which is the reverse of ``over``.

        The result is None if ``other`` cannot have been made from this grid by cropping and resampling.
        """
        height, width = other.shape
        cols, rows = self.to_pixels(*other.to_map(np.array([0, width]), np.array([0, height])))
        (left, right), (top, bottom) = np.rint([cols, rows]).astype(int).tolist()
        if not (0 <= left < right <= self.shape[1] and 0 <= top < bottom <= self.shape[0]):
            return None
        box = Window(left, top, right - left, bottom - top)
        return box if _aligned(self.over(box, other.shape), other) else None

    def describe(self) -> list[object]:
        """Return the shape, the GDAL geotransform and the CRS as plain values, for example to hash them."""
        return [self.shape, self.placement.to_gdal(), self.crs.to_string() if self.crs else None]


def _apply(matrix: Affine, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return matrix.a * x + matrix.b * y + matrix.c, matrix.d * x + matrix.e * y + matrix.f


def _aligned(first: Grid, second: Grid) -> bool:
    """Return whether the corners of ``first`` lie within half a pixel of the same pixel positions on ``second``."""
    height, width = first.shape
    corners = np.array([[0, width, 0], [0, 0, height]])
    return bool(np.abs(np.array(second.to_pixels(*first.to_map(*corners))) - corners).max() < 0.5)


def require_same_grid(dataset: DatasetReader, other: DatasetReader) -> None:
    """Refuse rasters that differ in size or, where both are georeferenced, lie half a pixel apart or more.

    CRSs are not compared: label rasters often carry a local one, or none, on the right grid.
    """
    first, second = Grid.of(dataset), Grid.of(other)
    same = first.shape == second.shape
    if same and first.transform is not None and second.transform is not None:
        same = _aligned(first, second)
    if not same:
        raise MapTriageError("grid_mismatch", path=dataset.name, other=other.name)
