"""The features of a polygon map (a land-cover map that is stored as polygons) as review units."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
import shapely

from ..geometry.polygons import Transform
from ..legend import Legend
from ..options import QueueOptions
from ..progress import Progress
from ..vectors.polygon_map import PolygonMap
from ..vectors.reading import clipped, without_overlaps
from ..vectors.writing import Columns

Place = Callable[[np.ndarray], np.ndarray]
"""A function that converts geometries from a sheet's pixel coordinates to the queue's CRS."""


class UnitSource(Protocol):
    """The source of review units that come with a sheet, such as its map's features."""

    @property
    def path(self) -> Path:
        """The map, which messages name."""

    @property
    def map(self) -> PolygonMap | None:
        """The polygon map whose features are the units, if they are."""

    def units_on(
        self, footprint: shapely.Polygon, crs: str | None, to_pixels: Transform, place: Place, progress: Progress
    ) -> Columns:
        """Return the units on one sheet, as ``MapFeatures.units_on`` does."""


class MapFeatures:
    """The source of review units for a polygon map.

    A feature is one unit, unless it is longer than ``max_size`` pixels. Then it is cut on a grid of that size.
    """

    def __init__(self, polygons: PolygonMap, legend: Legend, options: QueueOptions) -> None:
        self.map, self.path, self._legend, self._options = polygons, polygons.path, legend, options

    def units_on(
        self, footprint: shapely.Polygon, crs: str | None, to_pixels: Transform, place: Place, progress: Progress
    ) -> Columns:
        """Return the units on one sheet, in the order of the layer's features.

        Args:
            footprint: The sheet's outline in the queue's CRS.
            crs: The queue's CRS as WKT, or None.
            to_pixels: Converts coordinates from the queue's CRS to the sheet's pixels.
            place: Converts geometries from the sheet's pixels to the queue's CRS.
            progress: Receives progress and allows cancelling.

        Returns:
            The columns ``geometry``, ``feature_id``, ``object_id`` and the class ``index``. The pieces of one feature
            share an ``object_id``.
        """
        placed = self.map.projected(self._legend, crs, self.map.path)
        near = np.flatnonzero(shapely.intersects(shapely.envelope(placed.shapes), footprint))
        near = near[np.argsort(placed.rows[near])]
        shapes = clipped(without_overlaps(placed.shapes, progress, near), footprint)
        near, shapes = near[shapely.area(shapes) > 0], shapes[shapely.area(shapes) > 0]
        in_pixels = shapely.transform(shapes, to_pixels, interleaved=False)
        boxes, pixel_areas = shapely.bounds(in_pixels).round(3), shapely.area(shapes) / shapely.area(in_pixels)
        pieces = [[shape] for shape in shapes]
        large = np.flatnonzero((boxes[:, 2:] - boxes[:, :2]).max(axis=1, initial=0) > self._options.max_size)
        for number in progress.over(large.tolist()):
            cut = list(self._cut(shapes[number], boxes[number].tolist(), place))
            pieces[number] = _merge_slivers(cut, self._options.min_size * pixel_areas[number])
        objects = np.repeat(np.arange(len(pieces)), np.array([len(item) for item in pieces], np.int64))
        return {
            "geometry": np.array([piece for item in pieces for piece in item], object),
            "feature_id": self.map.layer.ids[placed.rows[near]][objects],
            "object_id": objects,
            "index": placed.indices[near][objects].astype(np.int64),
        }

    def _cut(self, shape: shapely.Geometry, box: list[float], place: Place) -> Iterator[shapely.Geometry]:
        """Yield the parts of ``shape`` in each grid cell. ``box`` is its (min x, min y, max x, max y) in pixels.

        The shape is halved recursively, so that a long outline is not clipped once for every cell.
        """
        side = self._options.max_size
        spans = [(math.floor(box[axis] / side), math.ceil(box[axis + 2] / side)) for axis in (0, 1)]
        axis = max((0, 1), key=lambda axis: spans[axis][1] - spans[axis][0])
        if spans[axis][1] - spans[axis][0] <= 1:
            yield shape
            return
        for edge in (axis + 2, axis):
            half, frame = list(box), [box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1]
            half[edge] = frame[edge] = sum(spans[axis]) // 2 * side
            (part,) = clipped(np.array([shape]), place(np.array([shapely.box(*frame)]))[0])
            if part.area:
                yield from self._cut(part, half, place)


def _merge_slivers(pieces: list[shapely.Geometry], min_area: float) -> list[shapely.Geometry]:
    """Merge each piece under ``min_area`` into the large piece with which it shares the longest border, if any."""
    hosts = [piece for piece in pieces if piece.area >= min_area]
    tree, isolated = shapely.STRtree(hosts), []
    for sliver in (piece for piece in pieces if piece.area < min_area):
        touching = tree.query(sliver, predicate="intersects")
        if len(touching):
            host = touching[shapely.length(shapely.intersection(tree.geometries[touching], sliver)).argmax()]
            hosts[host] = hosts[host].union(sliver)
        else:
            isolated.append(sliver)
    return hosts + isolated
