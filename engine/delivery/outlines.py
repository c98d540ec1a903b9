"""The outlines of the corrections on one sheet, and which of their edges were drawn by hand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from ..export.corrected_map import CorrectedMap
from ..store.decision import Decision
from ..vectors.filling import filled_parts, merged
from ..vectors.reading import clipped
from .nodes import rounded, split_lines
from .plane import Plane

_ON_GRID = 1e-4
"""How many pixels a vertex may lie off a pixel's corner and still be that corner."""
_MARGIN = 8


@dataclass(frozen=True)
class Outlines:
    """The corrections that reach one sheet, in its pixel coordinates and in the order in which they were made.

    Attributes:
        numbers: Each one's position in ``CorrectedMap.corrections``.
        shapes: Each one's area, as a valid polygon or multipolygon.
        is_vector: Whether each one has an edge that does not follow the pixels, and that the polygons must follow.
        drawn: The segments that a person drew, which are never moved, in the queue's CRS.
        is_drawn: Whether each one has such a segment.
        corners: The vertices of the vector outlines in the queue's CRS, with shape (points, 2).
    """

    numbers: np.ndarray
    shapes: np.ndarray
    is_vector: np.ndarray
    drawn: np.ndarray
    is_drawn: np.ndarray
    corners: np.ndarray

    @classmethod
    def of(
        cls, corrected: CorrectedMap, index: int, areas: np.ndarray, as_pixels: Callable[[Decision], bool]
    ) -> Outlines:
        """Return the outlines on the sheet ``index``.

        ``areas`` is the result of ``correction_areas``. The corrections for which ``as_pixels`` is true count as
        sets of pixels, as they did in release 0.2.0.
        """
        sheet = corrected.mosaic.sheets[index]
        plane, (height, width) = Plane(corrected.mosaic, sheet), sheet.grid.shape
        numbers = np.array([item.number for item in corrected.corrector(index).corrections], np.int64)
        frame = shapely.box(-_MARGIN, -_MARGIN, width + _MARGIN, height + _MARGIN)
        shapes = shapely.transform(plane.from_map(areas[numbers]), on_pixel_corners)
        shapes = clipped(np.asarray(shapely.make_valid(shapes, method="structure", keep_collapsed=False)), frame)
        numbers, shapes = numbers[shapely.area(shapes) > 0], shapes[shapely.area(shapes) > 0]
        is_vector, drawn = np.zeros(len(numbers), bool), [np.empty(0, object)] * len(numbers)
        for place, number in enumerate(numbers):
            row = corrected.corrections[number]
            if not as_pixels(row):
                is_vector[place], drawn[place] = _classified(row, shapes[place])
        in_map = shapely.transform(np.concatenate([np.empty(0, object), *drawn]), plane.points_to_map)
        corners = shapely.get_coordinates(areas[numbers[is_vector]])
        return cls(numbers, rounded(shapes), is_vector, in_map, np.array([len(x) > 0 for x in drawn], bool), corners)


def correction_areas(corrected: CorrectedMap) -> np.ndarray:
    """Return what each correction covers, as a valid polygon or multipolygon in the queue's CRS."""
    return np.array([merged(filled_parts(shape)) for shape in corrected.shapes], object)


def on_pixel_corners(points: np.ndarray) -> np.ndarray:
    """Return points in pixel coordinates, with those that are all but on a pixel's corner moved onto it."""
    corners = np.rint(points)
    return np.where((np.abs(points - corners) < _ON_GRID).all(axis=1, keepdims=True), corners, points)


def _classified(row: Decision, shape: shapely.Geometry) -> tuple[bool, np.ndarray]:
    """Return whether a correction's outline leaves the pixels' edges, and the segments of it that were drawn.

    A selection of pixels is saved in the same way as a drawing, and is known by its steps of one pixel. If part of such
    an outline leaves the pixels' edges, then that part was added by hand.
    """
    points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(shape)), return_index=True)
    is_segment = (ring[1:] == ring[:-1]) & (points[1:] != points[:-1]).any(axis=1)
    start, end = points[:-1][is_segment], points[1:][is_segment]
    on_pixels = ((start == end) & (start == np.rint(start))).any(axis=1)
    has_steps = (on_pixels & (np.abs(end - start).sum(axis=1) == 1)).sum() >= 2
    by_hand = row.kind == "shape" and row.origin in (None, "drawn")
    if by_hand and not has_steps:
        drawn = split_lines(np.array([shape]))
    elif row.kind == "shape" and has_steps and (by_hand or on_pixels.mean() > 0.7):
        drawn = shapely.linestrings(np.stack([start, end], axis=1)[~on_pixels])
    else:
        drawn = np.empty(0, object)
    return not on_pixels.all(), drawn
