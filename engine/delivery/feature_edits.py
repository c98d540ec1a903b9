"""Overlaying corrections on the features of a polygon map, to find which are relabelled and which are split."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from ..geometry.polygons import Transform
from ..progress import Progress
from ..vectors.rasterize import hold_pixels
from ..vectors.reading import clipped, polygon_parts, without_overlaps
from .nodes import split_lines
from .specification import Specification

_PRECISION = 1e-6
"""The grid size in pixels that overlays are rounded to. It closes thin gaps between edges that should coincide."""
_LEAST_STRIP = 500
"""A piece whose area is less than its perimeter times this many grid sizes comes from rounding, not from drawing."""
_SNAP = 1e-3
"""A drawn vertex within this many pixels of a feature's edge lies on it. It would otherwise cut that edge twice."""
_Correction = tuple[shapely.Geometry, int | None, int]
"""A correction's shape, the class index that it is limited to or None, and its new class index."""


@dataclass(frozen=True)
class Edit:
    """The change to one feature, in the queue's CRS.

    Attributes:
        feature: The feature's position among those that were given.
        parts: Its parts by class index. A feature that is relabelled whole has one, which is its own shape.
        strips: The parts of it that a drawn outline takes although they hold no pixel's centre, with their classes.
    """

    feature: int
    parts: dict[int, shapely.Geometry]
    strips: list[tuple[int, shapely.Geometry]]


@dataclass(frozen=True)
class _Cut:
    """A feature that is cut along the corrections.

    Attributes:
        pieces: Single polygons.
        painted: The class that the corrections give each piece.
        classes: The same, except that a piece without a pixel's centre has the class of the nearest piece with one.
        may_be_strip: Whether each piece has been relabelled, is not hidden by another feature, and holds no centre.
    """

    pieces: np.ndarray
    painted: np.ndarray
    classes: np.ndarray
    may_be_strip: np.ndarray


def find_edits(
    spec: Specification, shapes: np.ndarray, indices: np.ndarray, sheets: Sequence[int], progress: Progress
) -> list[Edit]:
    """Return an ``Edit`` for each feature that the corrections change.

    A feature is cut along a correction's own outline. A piece that contains no pixel centre takes the class of the
    nearest piece that does, so a correction that was traced along pixels leaves no slivers, and the copy agrees with
    the raster. Only a drawn outline that splits some feature keeps such pieces, so that it stays whole.

    Args:
        spec: The corrections.
        shapes: The features in the queue's CRS. Where two overlap, the earlier one is the one that shows.
        indices: Each feature's class index.
        sheets: The positions of the class rasters that were rasterized from the features.
        progress: Receives progress and allows cancelling.
    """
    corrected = spec.corrected
    mosaic, codes = corrected.mosaic, corrected.legend.codes
    footprints = np.array([mosaic.footprint(mosaic.sheets[index]) for index in sheets], object)
    pixel_sizes = (shapely.area(footprints) / [np.prod(mosaic.sheets[index].grid.shape) for index in sheets]) ** 0.5
    outlines = [spec.outlines(index) for index in sheets]
    numbers = np.unique(np.concatenate([item.numbers for item in outlines]))
    is_drawn = np.isin(numbers, np.concatenate([item.numbers[item.is_drawn] for item in outlines]))
    areas = clipped(spec.areas[numbers], shapely.union_all(footprints))
    if spec.shares_nodes:
        areas[is_drawn] = _snapped(areas[is_drawn], shapes, pixel_sizes.min())
    corrections: list[_Correction] = [
        (shape, None if row.from_class is None else codes.index(row.from_class), codes.index(row.new_class or 0))
        for shape, row in zip(areas, (corrected.corrections[number] for number in numbers))
    ]
    features, hits = shapely.STRtree(areas).query(shapes, predicate="intersects")
    shapely.prepare(shapes[features])
    inside = shapely.relate_pattern(shapes[features], areas[hits], "2********")
    shapely.destroy_prepared(shapes[features])
    touched, starts = np.unique(features[inside], return_index=True)
    visible, cuts = without_overlaps(shapes, progress.part(0, 0), touched), {}
    for feature, own_hits, shown in progress.over(list(zip(touched, np.split(hits[inside], starts[1:]), visible))):
        shape, index = shapes[feature], int(indices[feature])
        sheet = int(shapely.distance(footprints, areas[own_hits[0]].representative_point()).argmin())
        precision = _PRECISION * pixel_sizes[sheet]
        own = [corrections[hit] for hit in np.sort(own_hits)]
        if regions := _changed_regions(own, index, shape.envelope, precision):
            to_pixels = mosaic.pixel_transform(mosaic.sheets[sheets[sheet]])
            cuts[int(feature)] = _cut(shape, index, regions, shown, precision, to_pixels), precision
    cutting = _cutting_outlines([(cut, indices[key]) for key, (cut, _) in cuts.items()], areas[is_drawn])
    edits = (_edit(key, shapes[key], cut, cutting, precision) for key, (cut, precision) in cuts.items())
    return [edit for edit in edits if edit.strips or set(edit.parts) - {indices[edit.feature]}]


def _snapped(drawn: np.ndarray, features: np.ndarray, pixel_size: float) -> np.ndarray:
    """Return the ``drawn`` shapes with each vertex that all but lies on an edge of a feature moved onto that edge."""
    coordinates, reach = shapely.get_coordinates(drawn), _SNAP * pixel_size
    points = shapely.points(coordinates)
    edges = split_lines(features[np.unique(shapely.STRtree(features).query(points)[1])])
    (point, edge), distances = shapely.STRtree(edges).query_nearest(points, reach, True, all_matches=False)
    point, edge = (each[distances > _PRECISION * pixel_size / 4] for each in (point, edge))
    if not len(point):
        return drawn
    coordinates[point] = shapely.get_coordinates(shapely.shortest_line(edges[edge], points[point]))[::2]
    moved = shapely.set_coordinates(drawn.copy(), coordinates)
    return np.where(shapely.is_valid(moved), moved, drawn)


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


def _cut(
    shape: shapely.Geometry,
    index: int,
    regions: dict[int, shapely.Geometry],
    visible: shapely.Geometry,
    precision: float,
    to_pixels: Transform,
) -> _Cut:
    """Cut a feature of class ``index`` along ``regions``.

    ``visible`` is the part of the feature that no smaller feature covers. Only pixel centres in that part count.
    """
    by_class = {other: _overlay(shapely.intersection, shape, region, precision) for other, region in regions.items()}
    by_class[index] = _overlay(shapely.difference, shape, _union(list(regions.values()), precision), precision)
    pieces, owners = shapely.get_parts(list(by_class.values()), return_index=True)
    pieces, painted = pieces[shapely.area(pieces) > 0], np.array(list(by_class))[owners[shapely.area(pieces) > 0]]
    classes, may_be_strip = painted.copy(), np.zeros(len(pieces), bool)
    if len(set(painted)) > 1:
        shown = pieces if visible is shape else polygon_parts(shapely.intersection(pieces, visible))
        kept = shapely.area(shown) > 0
        kept[kept] = hold_pixels(shapely.transform(shown[kept], to_pixels, interleaved=False))
        if kept.any():
            classes[~kept] = classes[kept][shapely.STRtree(pieces[kept]).nearest(pieces[~kept])]
            is_wide = shapely.area(pieces) > _LEAST_STRIP * precision * shapely.length(pieces)
            may_be_strip = (classes != painted) & (painted != index) & is_wide
            may_be_strip &= np.isclose(shapely.area(shown), shapely.area(pieces), rtol=1e-3, atol=0)
        else:
            classes[:] = np.bincount(painted, shapely.area(pieces)).argmax()
    return _Cut(pieces, painted, classes, may_be_strip)


def _cutting_outlines(cuts: list[tuple[_Cut, int]], drawn: np.ndarray) -> shapely.STRtree:
    """Return those of the ``drawn`` shapes that split a feature. Each of ``cuts`` comes with the feature's class."""
    pieces = [
        cut.pieces[(cut.classes != index) & (cut.painted != index)] for cut, index in cuts if len(set(cut.classes)) > 1
    ]
    points = shapely.point_on_surface(np.concatenate([np.empty(0, object), *pieces]))
    return shapely.STRtree(drawn[np.unique(shapely.STRtree(points).query(drawn, "contains")[0])])


def _edit(feature: int, shape: shapely.Geometry, cut: _Cut, cutting: shapely.STRtree, precision: float) -> Edit:
    places = np.flatnonzero(cut.may_be_strip)
    places = places[np.unique(cutting.query(shapely.point_on_surface(cut.pieces[places]), "within")[0])]
    pieces, classes = np.delete(cut.pieces, places), np.delete(cut.classes, places)
    if len(set(classes)) < 2 and not len(places):
        return Edit(feature, dict.fromkeys(classes.tolist(), shape), [])
    parts = {int(other): _union(pieces[classes == other], precision) for other in np.unique(classes)}
    return Edit(feature, parts, list(zip(cut.painted[places].tolist(), cut.pieces[places])))


def _union(shapes: Sequence[shapely.Geometry] | np.ndarray, precision: float) -> shapely.Geometry:
    return polygon_parts(np.array([shapely.union_all(shapes, grid_size=precision)]))[0]


def _overlay(operation: Any, first: shapely.Geometry, second: shapely.Geometry, precision: float) -> shapely.Geometry:
    return polygon_parts(np.array([operation(first, second, grid_size=precision)]))[0]
