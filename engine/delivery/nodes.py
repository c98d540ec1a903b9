"""Giving neighbours the same nodes, and removing the nodes that an overlay has left on straight edges.

Coordinates are in pixels.
"""

from __future__ import annotations

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..mosaic.region_merging import component_labels
from .topology import Arcs, Edges, as_complex, as_points, segments

GRID_SIZE = 2.0**-20
"""The size in pixels of the grid that overlays round to. Pixel corners, and points halfway between them, lie on it."""
TOLERANCE = 1e-5
"""Points that are closer than this many pixels are the same point."""
_SPACING = 4.0
_BATCH = 2**18


def rounded(shapes: np.ndarray) -> np.ndarray:
    """Return the geometries with their vertices on the overlays' grid."""
    return np.asarray(shapely.transform(shapes, lambda points: np.rint(points / GRID_SIZE) * GRID_SIZE))


def split_lines(lines: np.ndarray) -> np.ndarray:
    """Return the straight segments of lines, or of the outlines of polygons."""
    parts = shapely.get_parts(lines)
    parts = np.append(parts[shapely.get_dimensions(parts) == 1], shapely.get_rings(parts))
    coordinates, line = shapely.get_coordinates(parts, return_index=True)
    points = as_complex(coordinates)
    kept = (line[1:] == line[:-1]) & (points[1:] != points[:-1])
    return segments(points[:-1][kept], points[1:][kept])


class LineIndex:
    """An index of straight segments, which tells the edges that run along them."""

    def __init__(self, lines: np.ndarray) -> None:
        self.lines = lines
        self._tree = shapely.STRtree(lines)
        self._samples = KDTree(shapely.get_coordinates(shapely.segmentize(lines, _SPACING)), balanced_tree=False)

    def holds(self, edges: Edges) -> np.ndarray:
        """Return whether each edge lies on one of the segments."""
        held = np.zeros(len(edges.first_side), bool)
        for first in range(0, len(held) if len(self.lines) else 0, _BATCH):
            found = np.arange(first, min(first + _BATCH, len(held)))
            # At these odd fractions, an edge that only crosses a segment is not on it.
            for fraction in (0.37, 0.71):
                start, end = edges.ends(found)
                points = as_points(start + fraction * (end - start))
                near = np.isfinite(self._samples.query(points, distance_upper_bound=_SPACING * 0.51)[0])
                on_line = self._tree.query(shapely.points(points[near]), "dwithin", TOLERANCE)[0]
                found = found[near][np.unique(on_line)]
            held[found] = True
        return held


def share_nodes(shapes: np.ndarray, givers: np.ndarray | None = None) -> np.ndarray:
    """Return single polygons in which each has the vertices of the others that lie on its outline.

    Only edges that no neighbour has are looked at, and a polygon that needs no change stays the same object.

    Args:
        shapes: The polygons.
        givers: Whether each polygon's vertices are passed on. By default, all are.
    """
    edges = Edges(shapes)
    sides = edges.first_side[edges.other_side < 0]
    loose = np.unique(np.append(edges.start[sides], edges.end[sides]))
    if not len(loose):
        return shapes
    is_given = np.ones(len(edges.points), bool)
    if givers is not None:
        is_given = np.isin(np.arange(len(edges.points)), edges.start[givers[edges.ring_polygon[edges.ring]]])
    # Vertices that nearly coincide become one. A vertex that is not passed on stays where it is.
    loose = loose[np.argsort(is_given[loose], kind="stable")]
    pairs = KDTree(as_points(edges.points[loose])).query_pairs(TOLERANCE, output_type="ndarray")
    cluster = component_labels(len(loose), pairs[:, 0], pairs[:, 1])
    same = np.arange(len(edges.points))
    same[loose] = np.where(is_given[loose], loose[np.unique(cluster, return_index=True)[1]][cluster], loose)
    side, vertex, along = vertices_on_sides(edges, sides, np.unique(same[loose[is_given[loose]]]), TOLERANCE)
    is_new = (vertex != same[edges.start[side]]) & (vertex != same[edges.end[side]])
    side, vertex, along = side[is_new], vertex[is_new], along[is_new]
    changed = edges.polygon_of(np.append(side, np.flatnonzero(same[edges.start] != edges.start)))
    own = np.flatnonzero(np.isin(edges.ring_polygon, changed)[edges.ring])
    order = np.lexsort((np.append(np.zeros(len(own)), along), np.append(own, side)))
    vertex, ring = np.append(same[edges.start[own]], vertex)[order], edges.ring[np.append(own, side)[order]]
    kept = (np.diff(vertex, prepend=-1) != 0) | (np.diff(ring, prepend=-1) != 0)
    # A ring that would collapse keeps its repeated vertices, so that it is still a ring.
    kept |= np.bincount(ring, kept)[ring] < 4
    return edges.polygons_from(edges.points[vertex[kept]], ring[kept])


def vertices_on_sides(
    edges: Edges, sides: np.ndarray, vertices: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find those of ``vertices`` that lie between the ends of one of ``sides``, to within ``tolerance``.

    Returns:
        For each find, the side, the vertex, and the fraction of the side at which the vertex lies.
    """
    tree, pairs = shapely.STRtree(shapely.points(as_points(edges.points[vertices]))), [np.empty((2, 0), np.int64)]
    for first in range(0, len(sides), _BATCH):
        batch = sides[first : first + _BATCH]
        start, end = as_points(edges.points[edges.start[batch]]), as_points(edges.points[edges.end[batch]])
        boxes = shapely.box(*(np.minimum(start, end) - tolerance).T, *(np.maximum(start, end) + tolerance).T)
        side, vertex = tree.query(boxes)
        pairs.append(np.stack([batch[side], vertices[vertex]]))
    side, vertex = np.hstack(pairs)
    start, end = edges.points[edges.start[side]], edges.points[edges.end[side]]
    place = (edges.points[vertex] - start) / (end - start)
    found = (np.abs(place.imag * (end - start)) <= tolerance) & (place.real > 0) & (place.real < 1)
    found &= (vertex != edges.start[side]) & (vertex != edges.end[side])
    return side[found], vertex[found], place.real[found]


def without_spare_nodes(shapes: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """Return single polygons without the vertices on straight edges at which no third polygon begins.

    ``needed`` are points, as complex numbers, that stay in any case.
    """
    if not len(shapes):
        return shapes
    edges = Edges(shapes)
    arcs = Arcs(edges, np.isin(edges.points, needed))
    lines = shapely.simplify(arcs.lines, TOLERANCE / 2, preserve_topology=False)
    lines = np.where(arcs.collapsed(lines), arcs.lines, lines)
    return arcs.polygons(lines, shapely.get_num_coordinates(lines) < shapely.get_num_coordinates(arcs.lines))
