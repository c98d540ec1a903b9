"""What corrections make of the features of a polygon map."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from ..progress import Progress
from ..rasters.burning import holds_a_pixel
from ..rasters.polygon_files import clipped, polygonal, without_overlaps
from ..rasters.polygon_maps import PolygonMap
from ..review.shapes import Transform
from .reviewed import Reviewed

_PRECISION = 1e-6
"""In pixels. Overlays are rounded to it, which closes the hairlines between edges that are meant to be one."""
_Fix = tuple[shapely.Geometry, int | None, int]
"""A correction's shape, from-class and to-class. Classes are indices."""


@dataclass(frozen=True)
class Edit:
    """The feature in ``row`` of the layer has the class ``index`` as a whole, or else is split into ``parts``.

    Those are in the queue's CRS, by class index. ``precision`` is how far their vertices may have been rounded.
    """

    row: int
    index: int | None
    parts: dict[int, shapely.Geometry]
    precision: float


def find_edits(reviewed: Reviewed, polygons: PolygonMap, sheets: Sequence[int], progress: Progress) -> Iterator[Edit]:
    """For the map that ``sheets`` were drawn from.

    A feature is cut along a correction's own outline. But a piece that holds no pixel's centre goes with its
    neighbour, so a correction that was traced along pixels leaves no slivers, and the copy agrees with the raster.
    """
    mosaic, codes = reviewed.mosaic, reviewed.legend.codes
    footprints = np.array([mosaic.footprint(mosaic.sheets[index]) for index in sheets], object)
    numbers = [n for n, row in enumerate(reviewed.fixes) if reviewed.info.georeferenced or row.sheet in (None, *sheets)]
    shapes = clipped(polygonal(reviewed.geometries[numbers]), shapely.union_all(footprints))
    fixes: list[_Fix] = [
        (shape, None if row.from_class is None else codes.index(row.from_class), codes.index(row.new_class or 0))
        for shape, row in zip(shapes, (reviewed.fixes[number] for number in numbers))
    ]
    placed = polygons.placed(reviewed.legend, mosaic.crs, mosaic.sheets[0].classes)
    features, met = shapely.STRtree(shapes).query(placed.shapes, predicate="intersects")
    touched, starts = np.unique(features, return_index=True)
    visible = without_overlaps(placed.shapes, progress.part(0, 0), touched)
    for feature, own, shown in progress.over(list(zip(touched, np.split(met, starts[1:]), visible))):
        shape, index = placed.shapes[feature], int(placed.indices[feature])
        number = int(shapely.distance(footprints, shapes[own[0]].representative_point()).argmin())
        sheet = mosaic.sheets[sheets[number]]
        precision = _PRECISION * float(np.sqrt(footprints[number].area / np.prod(sheet.grid.shape)))
        regions = _replay([fixes[number] for number in np.sort(own)], index, shape.envelope, precision)
        parts = _parts(shape, index, regions, shown, mosaic.pixel_transform(sheet), precision)
        if len(parts) > 1:
            yield Edit(int(placed.rows[feature]), None, parts, precision)
        elif parts and index not in parts:
            yield Edit(int(placed.rows[feature]), next(iter(parts)), {}, precision)


def _replay(fixes: list[_Fix], index: int, frame: shapely.Geometry, precision: float) -> dict[int, shapely.Geometry]:
    """Where a ``frame`` of the class ``index`` ends up with other classes."""
    shapes, classes = np.empty(0, object), np.empty(0, np.int64)
    for shape, only, to in fixes:
        (taken,) = clipped(np.array([shape]), frame.buffer(1 / _PRECISION * precision, join_style="mitre"))
        near = np.flatnonzero(shapely.intersects(shapes, taken.envelope))
        if only == index:
            taken = _overlay(shapely.difference, taken, _union(shapes[near], precision), precision)
        elif only is not None:
            near = near[classes[near] == only]
            taken = _overlay(shapely.intersection, taken, _union(shapes[near], precision), precision)
        if only != index:
            shapes[near] = polygonal(shapely.difference(shapes[near], taken, grid_size=precision))
        if to != index and taken.area:
            shapes, classes = np.append(shapes, np.array([taken])), np.append(classes, to)
    return {int(other): _union(shapes[classes == other], precision) for other in np.unique(classes)}


def _parts(
    shape: shapely.Geometry,
    index: int,
    regions: dict[int, shapely.Geometry],
    shown: shapely.Geometry,
    to_pixels: Transform,
    precision: float,
) -> dict[int, shapely.Geometry]:
    """The feature by class. ``shown`` is what no smaller feature covers of it, and only that can be judged."""
    if not regions:
        return {}
    by_class = {other: _overlay(shapely.intersection, shape, region, precision) for other, region in regions.items()}
    by_class[index] = _overlay(shapely.difference, shape, _union(list(regions.values()), precision), precision)
    pieces, owners = shapely.get_parts(list(by_class.values()), return_index=True)
    pieces, classes = pieces[shapely.area(pieces) > 0], np.array(list(by_class))[owners[shapely.area(pieces) > 0]]
    if len(set(classes)) < 2:
        return dict.fromkeys(classes.tolist(), shape)
    judged = pieces if shown is shape else polygonal(shapely.intersection(pieces, shown))
    seen = np.array([holds_a_pixel(piece, to_pixels) for piece in judged])
    if not seen.any():
        return {int(np.bincount(classes, shapely.area(pieces)).argmax()): shape}
    classes[~seen] = classes[seen][shapely.STRtree(pieces[seen]).nearest(pieces[~seen])]
    if len(set(classes)) == 1:
        return {int(classes[0]): shape}
    return {int(other): _union(pieces[classes == other], precision) for other in np.unique(classes)}


def _union(shapes: Sequence[shapely.Geometry] | np.ndarray, precision: float) -> shapely.Geometry:
    return polygonal(np.array([shapely.union_all(shapes, grid_size=precision)]))[0]


def _overlay(operation: Any, first: shapely.Geometry, second: shapely.Geometry, precision: float) -> shapely.Geometry:
    return polygonal(np.array([operation(first, second, grid_size=precision)]))[0]
