"""The plane in which polygons are shaped: the columns and rows of one sheet, continued beyond its edges."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise, product

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..mosaic.mosaic import Mosaic
from ..mosaic.sheets import Sheet
from ..rasters.pixel_area import pixel_areas_at, pixel_size
from .nodes import TOLERANCE

_EVEN_SCALE = 20_000.0
"""The distance in metres over which a projection's scale is taken to change linearly."""
_MAX_CUTS = 32
AREA_SLACK = 1e-7
"""The share by which an area may be off through rounding."""


class Plane:
    """The pixel coordinates of one sheet of a mosaic.

    Attributes:
        pixel_area: The ground area of the sheet's central pixel in square metres, or 1 without a CRS.
        pixel_size: The side of a pixel in the units of the queue's CRS.
        stretch: The factors of x and y that make a pixel's shape that on the ground, and keep its area.
    """

    def __init__(self, mosaic: Mosaic, sheet: Sheet) -> None:
        self._mosaic, self._sheet, self._grid = mosaic, sheet, sheet.grid
        self.pixel_area = float(self._pixel_areas(np.array([sheet.grid.shape[::-1]]) // 2 + 0.5)[0])
        self.pixel_size = float(mosaic.footprint(sheet).area / np.prod(sheet.grid.shape)) ** 0.5
        steps = sheet.grid.placement
        height, width = pixel_size(sheet.grid) if sheet.grid.crs else np.hypot([steps.b, steps.a], [steps.e, steps.d])
        self.stretch = np.array([width, height]) / (width * height) ** 0.5

    def from_map(self, shapes: np.ndarray) -> np.ndarray:
        """Convert geometries from the queue's CRS to the plane."""
        return np.asarray(shapely.transform(shapes, self.points_from_map))

    def points_from_map(self, points: np.ndarray) -> np.ndarray:
        """Convert points of shape (points, 2) from the queue's CRS to the plane."""
        return np.column_stack(self._mosaic.pixel_transform(self._sheet)(*points.T))

    def points_to_map(self, points: np.ndarray) -> np.ndarray:
        """Convert points of shape (points, 2) from the plane to the queue's CRS."""
        return np.column_stack(self._mosaic.to_map(self._sheet, *points.T))

    def to_map(self, shapes: np.ndarray, exact: np.ndarray) -> np.ndarray:
        """Convert geometries to the queue's CRS, in which the points ``exact`` keep their coordinates to the bit."""
        return restored(shapes, self.points_to_map, self.points_from_map(exact), exact)

    def ground_areas(self, shapes: np.ndarray) -> np.ndarray:
        """Return the areas of polygons of the plane in square metres on the ellipsoid, or in pixels without a CRS."""
        areas: np.ndarray = np.nan_to_num(shapely.area(shapes))
        filled = np.flatnonzero(areas > 0)
        if not self._grid.crs or not len(filled):
            return areas
        areas[filled] *= self._pixel_areas(shapely.get_coordinates(shapely.centroid(shapes[filled])))
        bounds = shapely.bounds(shapes[filled])
        cuts = np.ceil((bounds[:, 2:] - bounds[:, :2]).max(axis=1) * self.pixel_area**0.5 / _EVEN_SCALE)
        for index, box, count in zip(filled[cuts > 1], bounds[cuts > 1], cuts[cuts > 1]):
            steps = min(int(count), _MAX_CUTS) + 1
            spans = [pairwise(np.linspace(box[axis], box[axis + 2], steps)) for axis in (0, 1)]
            parts = np.array([shapely.clip_by_rect(shapes[index], x[0], y[0], x[1], y[1]) for x, y in product(*spans)])
            parts = parts[shapely.area(parts) > 0]
            areas[index] = shapely.area(parts) @ self._pixel_areas(shapely.get_coordinates(shapely.centroid(parts)))
        return areas

    def are_under(self, shapes: np.ndarray, min_area: float) -> np.ndarray:
        """Return whether the ground area of each polygon of the plane is less than ``min_area``."""
        return np.asarray(self.ground_areas(shapes) < min_area * (1 - AREA_SLACK))

    def _pixel_areas(self, centres: np.ndarray) -> np.ndarray:
        return pixel_areas_at(self._grid, *(centres - 0.5).T) if self._grid.crs else np.ones(len(centres))


def restored(
    shapes: np.ndarray, convert: Callable[[np.ndarray], np.ndarray], known: np.ndarray, exact: np.ndarray
) -> np.ndarray:
    """Convert shapes of the plane with ``convert``, but give a vertex at one of ``known`` its entry in ``exact``."""
    tree = KDTree(known, balanced_tree=False)

    def place(points: np.ndarray) -> np.ndarray:
        result = convert(points)
        if len(known):
            distances, nearest = tree.query(points, distance_upper_bound=TOLERANCE)
            result[np.isfinite(distances)] = exact[nearest[np.isfinite(distances)]]
        return result

    return np.asarray(shapely.transform(shapes, place))
