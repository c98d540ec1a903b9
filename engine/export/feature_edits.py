"""What corrections make of the features of a polygon map."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from ..geometry.polygons import Transform
from ..mosaic.mosaic import Mosaic
from ..mosaic.sheets import Sheet
from ..progress import Progress
from ..vectors.polygon_map import PolygonMap
from ..vectors.rasterize import holds_a_pixel
from ..vectors.reading import areas_of, clipped, polygonal, without_overlaps
from .corrected_map import CorrectedMap
from .polygons import central_pixel_area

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


@dataclass(frozen=True)
class _Scale:
    """A sheet's pixels, as the queue's CRS measures them."""

    to_pixels: Transform
    precision: float
    least_area: float

    @classmethod
    def of(cls, mosaic: Mosaic, sheet: Sheet, min_area: float) -> _Scale:
        pixel = float(mosaic.footprint(sheet).area / np.prod(sheet.grid.shape))
        return cls(
            mosaic.pixel_transform(sheet), _PRECISION * pixel**0.5, min_area / central_pixel_area(sheet.grid) * pixel
        )


def find_edits(
    reviewed: CorrectedMap, polygons: PolygonMap, sheets: Sequence[int], min_area: float, progress: Progress
) -> Iterator[Edit]:
    """For the map that ``sheets`` were drawn from.

    A feature is cut along a correction's own outline. But a piece that holds no pixel's centre goes with its
    neighbour, so a correction that was traced along pixels leaves no slivers, and the copy agrees with the raster.
    So does a piece of less than ``min_area`` square metres.
    """
    mosaic, codes = reviewed.mosaic, reviewed.legend.codes
    footprints = np.array([mosaic.footprint(mosaic.sheets[index]) for index in sheets], object)
    numbers = [n for n, row in enumerate(reviewed.fixes) if reviewed.info.georeferenced or row.sheet in (None, *sheets)]
    shapes = clipped(polygonal(reviewed.geometries[numbers]), shapely.union_all(footprints))
    fixes: list[_Fix] = [
        (shape, None if row.from_class is None else codes.index(row.from_class), codes.index(row.new_class or 0))
        for shape, row in zip(shapes, (reviewed.fixes[number] for number in numbers))
    ]
    scales = [_Scale.of(mosaic, mosaic.sheets[index], min_area) for index in sheets]
    placed = polygons.placed(reviewed.legend, mosaic.crs, mosaic.sheets[0].classes)
    features, met = shapely.STRtree(shapes).query(placed.shapes, predicate="intersects")
    touched, starts = np.unique(features, return_index=True)
    visible = without_overlaps(placed.shapes, progress.part(0, 0), touched)
    for feature, own, shown in progress.over(list(zip(touched, np.split(met, starts[1:]), visible))):
        shape, index = placed.shapes[feature], int(placed.indices[feature])
        number = int(shapely.distance(footprints, shapes[own[0]].representative_point()).argmin())
        scale = scales[number]
        regions = _replay([fixes[fix] for fix in np.sort(own)], index, shape.envelope, scale.precision)
        parts = _parts(shape, index, regions, shown, scale)
        if len(parts) > 1:
            yield Edit(int(placed.rows[feature]), None, parts, scale.precision)
        elif parts and index not in parts:
            yield Edit(int(placed.rows[feature]), next(iter(parts)), {}, scale.precision)


def _replay(fixes: list[_Fix], index: int, frame: shapely.Geometry, precision: float) -> dict[int, shapely.Geometry]:
    """Where a ``frame`` of the class ``index`` ends up with other classes."""
    shapes, classes = np.empty(0, object), np.empty(0, np.int64)
    for shape, only, to in fixes:
        (taken,) = clipped(np.array([shape]), frame.buffer(precision / _PRECISION, join_style="mitre"))
        near = np.flatnonzero(shapely.intersects(shapes, taken.envelope))
        if only == index:
            taken = _overlay(shapely.difference, taken, _union(shapes[near], precision), precision)
        elif only is not None:
            near = near[classes[near] == only]
            taken = _overlay(shapely.intersection, taken, _union(shapes[near], precision), precision)
        if only != index:
            shapes[near] = areas_of(shapely.difference(shapes[near], taken, grid_size=precision))
        if to != index and taken.area:
            shapes, classes = np.append(shapes, np.array([taken])), np.append(classes, to)
    return {int(other): _union(shapes[classes == other], precision) for other in np.unique(classes)}


def _parts(
    shape: shapely.Geometry, index: int, regions: dict[int, shapely.Geometry], shown: shapely.Geometry, scale: _Scale
) -> dict[int, shapely.Geometry]:
    """The feature by class. ``shown`` is what no smaller feature covers of it, and only that can be judged."""
    if not regions:
        return {}
    precision = scale.precision
    by_class = {other: _overlay(shapely.intersection, shape, region, precision) for other, region in regions.items()}
    by_class[index] = _overlay(shapely.difference, shape, _union(list(regions.values()), precision), precision)
    pieces, owners = shapely.get_parts(list(by_class.values()), return_index=True)
    pieces, classes = pieces[shapely.area(pieces) > 0], np.array(list(by_class))[owners[shapely.area(pieces) > 0]]
    if len(set(classes)) < 2:
        return dict.fromkeys(classes.tolist(), shape)
    judged = pieces if shown is shape else areas_of(shapely.intersection(pieces, shown))
    seen = np.array([holds_a_pixel(piece, scale.to_pixels) for piece in judged])
    seen &= shapely.area(pieces) >= scale.least_area
    if not seen.any():
        return {int(np.bincount(classes, shapely.area(pieces)).argmax()): shape}
    classes[~seen] = classes[seen][shapely.STRtree(pieces[seen]).nearest(pieces[~seen])]
    if len(set(classes)) == 1:
        return {int(classes[0]): shape}
    return {int(other): _union(pieces[classes == other], precision) for other in np.unique(classes)}


def _union(shapes: Sequence[shapely.Geometry] | np.ndarray, precision: float) -> shapely.Geometry:
    return areas_of(np.array([shapely.union_all(shapes, grid_size=precision)]))[0]


def _overlay(operation: Any, first: shapely.Geometry, second: shapely.Geometry, precision: float) -> shapely.Geometry:
    return areas_of(np.array([operation(first, second, grid_size=precision)]))[0]
