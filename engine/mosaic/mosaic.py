"""A mosaic of several sheets: their common CRS, and which sheet a pixel belongs to where they overlap."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely
from pyproj import Transformer
from pyproj.exceptions import ProjError
from rasterio.windows import Window, intersect, intersection

from ..errors import MapTriageError
from ..geometry.polygons import Transform
from ..legend import NO_CLASS
from ..rasters.classes import ClassRaster
from ..rasters.grid import Grid
from ..rasters.reading import blocks, open_raster
from .sheets import Sheet

_READ_SIDE = 4096
_OUTLINE_STEPS = 16


def require_same_georeferencing(grids: Sequence[tuple[Path, Grid]]) -> None:
    """Raise an error if only some of the rasters have a geotransform, or only some have a CRS."""
    for (other, first), (path, grid) in pairwise(grids):
        if (grid.crs is None, grid.transform is None) != (first.crs is None, first.transform is None):
            raise MapTriageError("mixed_georeferencing", path=path, other=other)


class Mosaic:
    """Several sheets that are treated as one map, without being resampled or merged.

    The first sheet's CRS is the queue's CRS, and ``crs`` holds it as WKT. Where sheets overlap, a place belongs to the
    first sheet that has a class there. Sheets without georeferencing never overlap.
    """

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.sheets = sheets
        first = sheets[0]
        self.crs: str | None = first.grid.crs.to_wkt() if first.grid.crs else None
        require_same_georeferencing([(sheet.classes, sheet.grid) for sheet in sheets])
        self._tree = shapely.STRtree([self.footprint(sheet) for sheet in sheets])

    def footprint(self, sheet: Sheet) -> shapely.Polygon:
        """Return the outline of ``sheet`` in the queue's CRS."""
        return shapely.Polygon(np.column_stack(self.to_map(sheet, *_outline(sheet))))

    def geometries_to_map(self, sheet: Sheet, geometries: np.ndarray) -> np.ndarray:
        """Convert an array of geometries from the pixel coordinates of ``sheet`` to the queue's CRS."""
        return np.asarray(shapely.transform(geometries, partial(self.to_map, sheet), interleaved=False))

    def pixel_transform(self, sheet: Sheet) -> Transform:
        """Return a function that converts x and y in the queue's CRS to columns and rows of ``sheet``."""
        return lambda xs, ys: sheet.grid.to_pixels(*self._reproject(xs, ys, self.sheets[0], sheet))

    def to_map(self, sheet: Sheet, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert columns and rows of ``sheet`` to x and y in the queue's CRS."""
        return self._reproject(*sheet.grid.to_map(cols, rows), sheet, self.sheets[0])

    def overlaps(self, index: int) -> bool:
        """Return whether another sheet's footprint covers more than half a pixel of the sheet at ``index``."""
        sheet, footprints = self.sheets[index], self._tree.geometries
        others = [other for other in self._tree.query(footprints[index]) if other != index]
        pixel = footprints[index].area / np.prod(sheet.grid.shape)
        shared = shapely.area(shapely.intersection(footprints[index], footprints[others]))
        return sheet.grid.transform is not None and bool((shared > pixel / 2).any())

    def earlier_overlaps(self, index: int) -> list[tuple[Sheet, Window]]:
        """Return the earlier sheets that may overlap the sheet at ``index``.

        Each comes with the window of the sheet at ``index`` that it may cover.
        """
        sheet = self.sheets[index]
        if sheet.grid.transform is None:
            return []
        found = []
        for other in sorted(self._tree.query(self._tree.geometries[index])):
            if other < index:
                corners = np.array(self._convert_pixels(*_outline(self.sheets[other]), self.sheets[other], sheet))
                # Rounding keeps the pixels whose centres are inside. An edge that is curved here gets a margin.
                margin = 0 if self.sheets[other].grid.crs == sheet.grid.crs else 2
                low = np.maximum(np.floor(corners.min(axis=1) + 0.49 - margin), 0).astype(int)
                high = np.minimum(np.ceil(corners.max(axis=1) - 0.49 + margin), sheet.grid.shape[::-1]).astype(int)
                if (high > low).all():
                    found.append((self.sheets[other], Window(*low.tolist(), *(high - low).tolist())))
        return found

    def covered(self, sheet: Sheet, window: Window, earlier: Sequence[tuple[Sheet, Window]]) -> np.ndarray:
        """Return a mask of the pixels in ``window`` of ``sheet`` at whose centres an earlier sheet has a class.

        ``earlier`` is the result of ``earlier_overlaps``.
        """
        mask = np.zeros((window.height, window.width), bool)
        for other, shared in earlier:
            if intersect(window, shared):
                part = intersection(window, shared)
                rows, cols = np.mgrid[part.toslices()]
                there = np.floor(self._convert_pixels(cols + 0.5, rows + 0.5, sheet, other)).astype(np.int64)
                mask[rows - window.row_off, cols - window.col_off] |= _has_class(other, *there)
        return mask

    def _convert_pixels(
        self, cols: np.ndarray, rows: np.ndarray, source: Sheet, target: Sheet
    ) -> tuple[np.ndarray, np.ndarray]:
        """Convert pixel coordinates of ``source`` to pixel coordinates of ``target``."""
        return target.grid.to_pixels(*self._reproject(*source.grid.to_map(cols, rows), source, target))

    @staticmethod
    def _reproject(xs: np.ndarray, ys: np.ndarray, source: Sheet, target: Sheet) -> tuple[np.ndarray, np.ndarray]:
        if source is target or not source.grid.crs or not target.grid.crs or source.grid.crs == target.grid.crs:
            return xs, ys
        try:
            return _transformer(source.grid.crs.to_wkt(), target.grid.crs.to_wkt()).transform(xs, ys, errcheck=True)
        except ProjError as error:
            raise MapTriageError("crs_unreachable", path=source.classes, other=target.classes) from error


@lru_cache(maxsize=64)
def _transformer(source: str, target: str) -> Transformer:
    return Transformer.from_crs(source, target, always_xy=True)


def _outline(sheet: Sheet) -> tuple[np.ndarray, np.ndarray]:
    """Return columns and rows along the sheet's edge, dense enough to follow its curve in another CRS."""
    height, width = sheet.grid.shape
    unit_square = shapely.get_coordinates(shapely.box(0, 0, 1, 1).segmentize(1 / _OUTLINE_STEPS))
    return unit_square[:, 0] * width, unit_square[:, 1] * height


def _has_class(sheet: Sheet, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return whether ``sheet`` has a class at each of the given pixels, which may lie outside it.

    The sheet is read in blocks, because it may be much finer than the sheet that the pixels come from.
    """
    result = np.zeros(cols.shape, bool)
    height, width = sheet.grid.shape
    top, left = max(0, int(rows.min())), max(0, int(cols.min()))
    shape_to_read = min(height, int(rows.max()) + 1) - top, min(width, int(cols.max()) + 1) - left
    with open_raster(sheet.classes) as dataset:
        raster = ClassRaster(dataset, sheet.legend, coding=sheet.coding)
        for block in blocks(shape_to_read, _READ_SIDE, _READ_SIDE):
            window = Window(left + block.col_off, top + block.row_off, block.width, block.height)
            row, col = rows - window.row_off, cols - window.col_off
            inside = (row >= 0) & (row < window.height) & (col >= 0) & (col < window.width)
            result[inside] = raster.read(window)[row[inside], col[inside]] != NO_CLASS
    return result
