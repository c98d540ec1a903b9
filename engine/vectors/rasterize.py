"""Polygons as pixels, by the rule that corrections follow."""

from __future__ import annotations

import numpy as np
import shapely
from rasterio.windows import Window

from ..geometry.boxes import overlap, within
from ..geometry.polygons import Shape, Transform
from ..rasters.reading import blocks, box_of

_BLOCK = 1024
_HAIR = 1e-4


class Rasterizer:
    """``boxes`` has each polygon's top, left, bottom and right on a raster of ``shape``."""

    def __init__(self, polygons: np.ndarray, to_pixels: Transform, shape: tuple[int, int]) -> None:
        self._shapes = [Shape.from_wkb(wkb).transformed(to_pixels) for wkb in shapely.to_wkb(polygons)]
        self.boxes = np.array([item.box() for item in self._shapes], np.int64).reshape(-1, 4).clip(0, shape * 2)
        self._tree = shapely.STRtree(shapely.box(*self.boxes.T))

    def labels(self, window: Window) -> np.ndarray:
        """For each pixel, the first polygon that holds its centre, or -1."""
        labels, box = np.full((window.height, window.width), -1), box_of(window)
        for number in np.sort(self._tree.query(shapely.box(*box)))[::-1]:
            if part := overlap(self.boxes[number].tolist(), box):
                labels[within(part, box)][self._shapes[number].cover(part)] = number
        return labels


def holds_a_pixel(polygon: shapely.Geometry, to_pixels: Transform) -> bool:
    """Whether a pixel's centre lies inside, and not just on the edge. The grid is taken to have no end."""
    placed = shapely.transform(polygon, to_pixels, interleaved=False)
    if placed.area <= _HAIR * placed.length:
        return False
    shape = Shape.from_wkb(placed.wkb)
    top, left, bottom, right = shape.box()
    shapely.prepare(placed)
    for block in blocks((bottom - top, right - left), _BLOCK, _BLOCK):
        start = top + block.row_off, left + block.col_off
        rows, cols = np.nonzero(shape.cover((*start, start[0] + block.height, start[1] + block.width)))
        for y, x in zip(rows + start[0] + 0.5, cols + start[1] + 0.5):
            if placed.contains(shapely.box(x - _HAIR, y - _HAIR, x + _HAIR, y + _HAIR)):
                return True
    return False
