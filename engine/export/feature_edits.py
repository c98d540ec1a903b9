"""Overlaying corrections on the features of a polygon map, to find which are relabelled and which are split."""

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
from ..vectors.filling import filled_parts, merged
from ..vectors.polygon_map import PolygonMap
from ..vectors.rasterize import holds_a_pixel
from ..vectors.reading import clipped, polygon_parts, without_overlaps
from .corrected_map import CorrectedMap
from .polygons import central_pixel_area

_PRECISION = 1e-6
"""The grid size in pixels that overlays are rounded to. It closes thin gaps between edges that should coincide."""
_Correction = tuple[shapely.Geometry, int | None, int]
"""A correction's shape, the class index that it is limited to or None, and its new class index."""


@dataclass(frozen=True)
class Edit:
    """The change to one feature: either a new class for all of it, or a split into parts.

    Attributes:
        row: The feature's position in the layer.
        index: The new class index of the whole feature, or None if it is split.
        parts: The parts of a split feature by class index, in the queue's CRS.
        precision: How far the parts' vertices may have been rounded, in the units of that CRS.
    """

    row: int
    index: int | None
    parts: dict[int, shapely.Geometry]
    precision: float


@dataclass(frozen=True)
class _SheetScale:
    """A sheet's pixel grid, rounding precision and minimum piece area, in the units of the queue's CRS."""

    to_pixels: Transform
    precision: float
    min_area: float

    @classmethod
    def of(cls, mosaic: Mosaic, sheet: Sheet, min_area: float) -> _SheetScale:
        pixel = float(mosaic.footprint(sheet).area / np.prod(sheet.grid.shape))
        return cls(
            mosaic.pixel_transform(sheet), _PRECISION * pixel**0.5, min_area / central_pixel_area(sheet.grid) * pixel
        )


def find_edits(
    corrected: CorrectedMap, polygons: PolygonMap, sheets: Sequence[int], min_area: float, progress: Progress
) -> Iterator[Edit]:
    """Yield an ``Edit`` for each feature that the corrections change.

    ``sheets`` are the positions of the class rasters that were rasterized from ``polygons``.

    A feature is cut along a correction's own outline. A piece that contains no pixel centre takes the class of the
    nearest piece that does, so a correction that was traced along pixels leaves no slivers, and the copy agrees with
    the raster. A piece of less than ``min_area`` square metres is merged in the same way.
    """
    mosaic, codes = corrected.mosaic, corrected.legend.codes
    footprints = np.array([mosaic.footprint(mosaic.sheets[index]) for index in sheets], object)
    numbers = [
        n for n, row in enumerate(corrected.corrections) if corrected.info.georeferenced or row.sheet in (None, *sheets)
    ]
    shapes = clipped(
        np.array([merged(filled_parts(corrected.shapes[n])) for n in numbers], object), shapely.union_all(footprints)
    )
    corrections: list[_Correction] = [
        (shape, None if row.from_class is None else codes.index(row.from_class), codes.index(row.new_class or 0))
        for shape, row in zip(shapes, (corrected.corrections[number] for number in numbers))
    ]
    scales = [_SheetScale.of(mosaic, mosaic.sheets[index], min_area) for index in sheets]
    projected = polygons.projected(corrected.legend, mosaic.crs, mosaic.sheets[0].classes)
    features, hits = shapely.STRtree(shapes).query(projected.shapes, predicate="intersects")
    touched, starts = np.unique(features, return_index=True)
    visible = without_overlaps(projected.shapes, progress.part(0, 0), touched)
    for feature, own_hits, visible_part in progress.over(list(zip(touched, np.split(hits, starts[1:]), visible))):
        shape, index = projected.shapes[feature], int(projected.indices[feature])
        number = int(shapely.distance(footprints, shapes[own_hits[0]].representative_point()).argmin())
        scale = scales[number]
        regions = _changed_regions(
            [corrections[hit] for hit in np.sort(own_hits)], index, shape.envelope, scale.precision
        )
        parts = _split_by_class(shape, index, regions, visible_part, scale)
        if len(parts) > 1:
            yield Edit(int(projected.rows[feature]), None, parts, scale.precision)
        elif parts and index not in parts:
            yield Edit(int(projected.rows[feature]), next(iter(parts)), {}, scale.precision)


def _changed_regions(
    corrections: list[_Correction], index: int, frame: shapely.Geometry, precision: float
) -> dict[int, shapely.Geometry]:
    """Apply the corrections in order to a ``frame`` of class ``index``, and return the area of each other class."""
    shapes, classes = np.empty(0, object), np.empty(0, np.int64)
    for shape, from_class, to_class in corrections:
        (affected,) = clipped(np.array([shape]), frame.buffer(precision / _PRECISION, join_style="mitre"))
        near = np.flatnonzero(shapely.intersects(shapes, affected.envelope))
        if from_class == index:
            affected = _overlay(shapely.difference, affected, _union(shapes[near], precision), precision)
        elif from_class is not None:
            near = near[classes[near] == from_class]
            affected = _overlay(shapely.intersection, affected, _union(shapes[near], precision), precision)
        if from_class != index:
            shapes[near] = polygon_parts(shapely.difference(shapes[near], affected, grid_size=precision))
        if to_class != index and affected.area:
            shapes, classes = np.append(shapes, np.array([affected])), np.append(classes, to_class)
    return {int(other): _union(shapes[classes == other], precision) for other in np.unique(classes)}


def _split_by_class(
    shape: shapely.Geometry,
    index: int,
    regions: dict[int, shapely.Geometry],
    visible: shapely.Geometry,
    scale: _SheetScale,
) -> dict[int, shapely.Geometry]:
    """Cut a feature of class ``index`` along ``regions``, merge the slivers, and return its parts by class.

    ``visible`` is the part of the feature that no smaller feature covers. Only pixel centres in that part count.
    """
    if not regions:
        return {}
    precision = scale.precision
    by_class = {other: _overlay(shapely.intersection, shape, region, precision) for other, region in regions.items()}
    by_class[index] = _overlay(shapely.difference, shape, _union(list(regions.values()), precision), precision)
    pieces, owners = shapely.get_parts(list(by_class.values()), return_index=True)
    pieces, classes = pieces[shapely.area(pieces) > 0], np.array(list(by_class))[owners[shapely.area(pieces) > 0]]
    if len(set(classes)) < 2:
        return dict.fromkeys(classes.tolist(), shape)
    visible_pieces = pieces if visible is shape else polygon_parts(shapely.intersection(pieces, visible))
    kept = np.array([holds_a_pixel(piece, scale.to_pixels) for piece in visible_pieces])
    kept &= shapely.area(pieces) >= scale.min_area
    if not kept.any():
        return {int(np.bincount(classes, shapely.area(pieces)).argmax()): shape}
    classes[~kept] = classes[kept][shapely.STRtree(pieces[kept]).nearest(pieces[~kept])]
    if len(set(classes)) == 1:
        return {int(classes[0]): shape}
    return {int(other): _union(pieces[classes == other], precision) for other in np.unique(classes)}


def _union(shapes: Sequence[shapely.Geometry] | np.ndarray, precision: float) -> shapely.Geometry:
    return polygon_parts(np.array([shapely.union_all(shapes, grid_size=precision)]))[0]


def _overlay(operation: Any, first: shapely.Geometry, second: shapely.Geometry, precision: float) -> shapely.Geometry:
    return polygon_parts(np.array([operation(first, second, grid_size=precision)]))[0]
