"""Finding where polygons fail to form a coverage: gaps, overlaps, and edges whose nodes do not match.

Edges that two neighbours have in opposite directions cancel. Every gap and overlap is bounded by the edges that are
left, so only those are overlaid. The time therefore stays linear where one polygon has a hundred thousand holes.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from .nodes import vertices_on_sides
from .topology import Arcs, Edges, as_points

_NEAR = 1e-7
"""A vertex within this many pixels of an edge lies on it."""
_LEAST_WIDTH = 1e-6
"""A gap or overlap that is narrower than this many pixels comes from nodes that do not match, and is listed as that."""


@dataclass(frozen=True)
class CoverageFaults:
    """The faults of a coverage. Polygons are given by their positions.

    Attributes:
        gaps: The areas that the polygons enclose and none of them covers.
        overlaps: The areas that several polygons cover, each with those polygons.
        unmatched: The vertices that lie on another polygon's edge without being its vertex too, each with that polygon.
    """

    gaps: np.ndarray
    overlaps: list[tuple[shapely.Polygon, list[int]]]
    unmatched: list[tuple[shapely.Point, int]]


def find_coverage_faults(shapes: np.ndarray, pixel_size: float) -> CoverageFaults:
    """Return the faults among valid single polygons. ``pixel_size`` is in the units of their coordinates."""
    if not len(shapes):
        return CoverageFaults(np.empty(0, object), [], [])
    edges = Edges(shapes)
    balance = np.bincount(edges.edge, edges.ring_signs[edges.ring] * np.sign(edges.end - edges.start))
    is_open = balance != 0
    sides = np.flatnonzero(is_open[edges.edge])
    side, vertex, _ = vertices_on_sides(edges, sides, np.unique(edges.start[sides]), _NEAR * pixel_size)
    # A polygon's hole may touch its shell anywhere.
    polygon, count = edges.polygon_of(side), len(shapes)
    own = edges.start[sides].astype(np.int64) * count + edges.polygon_of(sides)
    vertex, polygon = np.divmod(np.setdiff1d(vertex.astype(np.int64) * count + polygon, own), count)
    unmatched = list(zip(shapely.points(as_points(edges.points[vertex])), polygon.tolist()))
    arcs = Arcs(edges)
    linework = shapely.union_all([shapely.multilinestrings(arcs.lines_of(is_open[arcs.edge]))])
    del edges, arcs
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(linework)))
    faces = faces[shapely.area(faces) > _LEAST_WIDTH * pixel_size * shapely.length(faces)]
    points = shapely.point_on_surface(faces)
    polygon, face = shapely.STRtree(points).query(shapes, "intersects")
    covering: dict[int, list[int]] = {}
    layers = np.bincount(face, minlength=len(faces))
    for one, other in zip(face[layers[face] > 1].tolist(), polygon[layers[face] > 1].tolist()):
        covering.setdefault(one, []).append(other)
    # The inner point of a face may lie on a border between neighbours, which is no overlap.
    shapely.prepare(shapes[polygon[layers[face] > 1]])
    overlaps = [(faces[one], own) for one, own in covering.items() if _overlap(points[one], shapes[own])]
    return CoverageFaults(faces[layers == 0], overlaps, unmatched)


def _overlap(point: shapely.Point, shapes: np.ndarray) -> bool:
    """Return whether polygons that all have ``point`` inside or on their outline overlap."""
    return bool(
        shapely.contains(shapes, point).any() or shapely.relate_pattern(shapes[0], shapes[1:], "2********").any()
    )
