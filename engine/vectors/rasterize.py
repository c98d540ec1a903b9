"""Rasterizing polygons by the same pixel-centre rule that corrections use."""

from __future__ import annotations

import numpy as np
import shapely
from rasterio.windows import Window

from ..geometry.boxes import overlap, within
from ..geometry.polygons import Shape, Transform
from ..rasters.reading import blocks, box_of

_BLOCK = 1024
_FEW_PIXELS = 16
_EDGE_TOLERANCE = 1e-4
"""A pixel centre within this many pixels of a polygon's edge counts as lying on the edge."""


class Rasterizer:
    """A rasterizer that burns the positions of polygons into windows of a raster.

    Args:
        polygons: Shapely polygons in map coordinates. Where they overlap, the first takes priority.
        to_pixels: The transform from their coordinates to columns and rows.
        shape: The raster's height and width.

    Attributes:
        boxes: Each polygon's top, left, bottom and right in pixels, clipped to the raster.
    """

    def __init__(self, polygons: np.ndarray, to_pixels: Transform, shape: tuple[int, int]) -> None:
        self._shapes = [Shape.from_wkb(wkb).transformed(to_pixels) for wkb in shapely.to_wkb(polygons)]
        self.boxes = np.array([item.box() for item in self._shapes], np.int64).reshape(-1, 4).clip(0, shape * 2)
        self._tree = shapely.STRtree(shapely.box(*self.boxes.T))

    def labels(self, window: Window) -> np.ndarray:
        """Return, for each pixel of ``window``, the position of the first polygon that contains its centre, or -1."""
        labels, box = np.full((window.height, window.width), -1), box_of(window)
        for number in np.sort(self._tree.query(shapely.box(*box)))[::-1]:
            if part := overlap(self.boxes[number].tolist(), box):
                labels[within(part, box)][self._shapes[number].cover(part)] = number
        return labels


def holds_a_pixel(polygon: shapely.Geometry, to_pixels: Transform) -> bool:
    """Return whether the centre of any pixel lies inside the polygon, and not just on its edge.

    The pixel grid is taken to extend without limit.
    """
    in_pixels = shapely.transform(polygon, to_pixels, interleaved=False)
    if in_pixels.area <= _EDGE_TOLERANCE * in_pixels.length:
        return False
    shape = Shape.from_wkb(in_pixels.wkb)
    top, left, bottom, right = shape.box()
    shapely.prepare(in_pixels)
    for block in blocks((bottom - top, right - left), _BLOCK, _BLOCK):
        start = top + block.row_off, left + block.col_off
        rows, cols = np.nonzero(shape.cover((*start, start[0] + block.height, start[1] + block.width)))
        for y, x in zip(rows + start[0] + 0.5, cols + start[1] + 0.5):
            if in_pixels.contains(
                shapely.box(x - _EDGE_TOLERANCE, y - _EDGE_TOLERANCE, x + _EDGE_TOLERANCE, y + _EDGE_TOLERANCE)
            ):
                return True
    return False


def hold_pixels(polygons: np.ndarray) -> np.ndarray:
    """Return ``holds_a_pixel`` for many polygons in pixel coordinates, most of which are tiny or compact."""
    bounds = shapely.bounds(polygons)
    low = np.ceil(bounds[:, :2] - 0.5 + _EDGE_TOLERANCE)
    spans = (np.floor(bounds[:, 2:] - 0.5 - _EDGE_TOLERANCE) - low + 1).clip(0).astype(np.int64)
    counts = spans.prod(axis=1)
    large = np.flatnonzero(counts > _FEW_PIXELS)
    counts[large] = 0
    owners = np.repeat(np.arange(len(polygons)), counts)
    rows, cols = np.divmod(np.arange(len(owners)) - np.searchsorted(owners, owners), spans[owners, 0])
    inner = np.floor(shapely.get_coordinates(shapely.point_on_surface(polygons[large])))
    centres = np.vstack([low[owners] + np.column_stack([cols, rows]), inner]) + 0.5
    owners = np.append(owners, large)
    for corner in _EDGE_TOLERANCE * np.array([(-1, -1), (1, 1), (-1, 1), (1, -1)]):
        inside = shapely.contains_xy(polygons[owners], centres + corner)
        owners, centres = owners[inside], centres[inside]
    held = np.isin(np.arange(len(polygons)), owners)
    for index in large[~held[large]]:
        held[index] = holds_a_pixel(polygons[index], lambda xs, ys: (xs, ys))
    return held
