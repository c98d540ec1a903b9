"""The edges and arcs of a set of polygons, held in numpy arrays.

An edge is a straight segment between two vertices. An arc is a chain of edges between two nodes. Neighbours in a
coverage have the same arc, so changing an arc changes both of them alike.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np
import shapely


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the ranges of ``counts`` integers from each of ``starts``, joined into one array."""
    return np.asarray(np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts))


def as_complex(points: np.ndarray) -> np.ndarray:
    """Return points of shape (points, 2) as complex numbers, which numpy can sort and compare."""
    return np.ascontiguousarray(points, float).view(complex).ravel()


def as_points(numbers: np.ndarray) -> np.ndarray:
    """Return complex numbers as points of shape (points, 2)."""
    return np.ascontiguousarray(numbers, complex).view(float).reshape(-1, 2)


def segments(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return a line between each pair of points, which are complex numbers."""
    return np.asarray(shapely.linestrings(np.stack([as_points(starts), as_points(ends)], axis=1)))


def grown_boxes(shapes: np.ndarray, margin: float) -> np.ndarray:
    """Return each geometry's bounding box as a polygon, grown by ``margin`` on every side."""
    return np.asarray(shapely.box(*(shapely.bounds(shapes) + np.array([-1, -1, 1, 1]) * margin).T))


class Edges:
    """The edges of single polygons. A side is one ring's use of an edge, so an edge between neighbours has two sides.

    Attributes:
        shapes: The polygons.
        points: The distinct vertices as complex numbers, sorted by x and then y.
        ring_polygon: Each ring's polygon. A polygon's shell comes before its holes.
        ring: Each side's ring. The sides are in the order of the rings.
        start: Each side's first vertex.
        end: Each side's last vertex.
        edge: Each side's edge.
        first_side: One side of each edge.
        other_side: Each edge's second side, or -1 if only one ring has it.
    """

    def __init__(self, shapes: np.ndarray) -> None:
        self.shapes = shapes
        rings, self.ring_polygon = shapely.get_rings(shapes, return_index=True)
        coordinates, ring = shapely.get_coordinates(rings, return_index=True)
        del rings
        self.points, vertex = np.unique(as_complex(coordinates), return_inverse=True)
        del coordinates
        vertex, ring = vertex.astype(np.int32), ring.astype(np.int32)
        is_side = (ring[1:] == ring[:-1]) & (vertex[1:] != vertex[:-1])
        self.ring, self.start, self.end = ring[:-1][is_side], vertex[:-1][is_side], vertex[1:][is_side]
        keys = np.minimum(self.start, self.end).astype(np.int64) * len(self.points) + np.maximum(self.start, self.end)
        order = np.argsort(keys, kind="stable").astype(np.int32)
        is_first = np.diff(keys[order], prepend=-1) != 0
        self.edge = np.empty(len(order), np.int32)
        self.edge[order] = np.cumsum(is_first) - 1
        self.first_side = order[is_first]
        self.other_side = np.full(len(self.first_side), -1, np.int32)
        self.other_side[self.edge[order[~is_first]]] = order[~is_first]

    @cached_property
    def ring_signs(self) -> np.ndarray:
        """1 for each ring that has its polygon on its left, and -1 for the others."""
        is_shell = np.diff(self.ring_polygon, prepend=-1) != 0
        return np.where(shapely.is_ccw(shapely.get_rings(self.shapes)) == is_shell, 1, -1).astype(np.int8)

    def ends(self, edges: np.ndarray | slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """Return the two end points of ``edges``, or of every edge."""
        sides = self.first_side[edges]
        return self.points[self.start[sides]], self.points[self.end[sides]]

    def polygon_of(self, sides: np.ndarray) -> np.ndarray:
        """Return the polygon of each of ``sides``."""
        return np.asarray(self.ring_polygon[self.ring[sides]])

    def borders(self, passable: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each pair of neighbours in both orders, with the length of the edges that they share.

        With ``passable``, only the edges for which it is true count.
        """
        shared = np.flatnonzero((self.other_side >= 0) & (True if passable is None else passable))
        one, other = self.polygon_of(self.first_side[shared]), self.polygon_of(self.other_side[shared])
        count = max(1, len(self.shapes))
        keys, pair = np.unique(np.minimum(one, other) * count + np.maximum(one, other), return_inverse=True)
        lengths = np.bincount(pair, np.abs(np.subtract(*self.ends(shared))), len(keys))
        one, other = np.divmod(keys, count)
        return np.append(one, other), np.append(other, one), np.tile(lengths, 2)

    def degrees(self, edges: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return how many of ``edges``, or of all edges, meet at each vertex."""
        sides = self.first_side[edges]
        return np.bincount(np.append(self.start[sides], self.end[sides]), minlength=len(self.points))

    def polygons_from(self, points: np.ndarray, rings: np.ndarray) -> np.ndarray:
        """Return the polygons with new outlines for some of them.

        ``rings`` has the ring of each of ``points``, in ascending order, and holds all the rings of those polygons.
        """
        shapes = self.shapes.copy()
        if len(points):
            used, ring = np.unique(rings, return_inverse=True)
            rebuilt, polygon = np.unique(self.ring_polygon[used], return_inverse=True)
            shapes[rebuilt] = shapely.polygons(shapely.linearrings(as_points(points), indices=ring), indices=polygon)
        return shapes


class Arcs:
    """The arcs of some polygons. A run is one ring's use of an arc.

    Args:
        edges: The polygons' edges.
        nodes: Whether each vertex must end an arc. Vertices where three edges meet always do.

    Attributes:
        edge: One edge of each arc.
        is_loop: Whether each arc is a whole ring without a node, so that it may start anywhere.
        run_arc: Each run's arc.
        run_polygon: Each run's polygon.
    """

    def __init__(self, edges: Edges, nodes: np.ndarray | None = None) -> None:
        self._edges = edges
        is_node = (edges.degrees() != 2) | (False if nodes is None else nodes)
        _, firsts, sizes = np.unique(edges.ring, return_index=True, return_counts=True)
        on_loop = np.minimum.reduceat(edges.start, firsts)[~np.logical_or.reduceat(is_node[edges.start], firsts)]
        is_node[on_loop] = True
        # Each ring is turned to start at a node.
        at_node = np.flatnonzero(is_node[edges.start])
        turns = at_node[np.searchsorted(at_node, firsts)] - firsts
        sides = np.repeat(firsts, sizes) + ranges(turns, sizes) % np.repeat(sizes, sizes)
        runs = np.flatnonzero(is_node[edges.start[sides]])
        least_edges = np.minimum.reduceat(edges.edge[sides], runs)
        self.edge, model, self.run_arc = np.unique(least_edges, return_index=True, return_inverse=True)
        first, model_first = sides[runs], sides[runs[model]][self.run_arc]
        self._reversed = (edges.edge[first] != edges.edge[model_first]) | (
            edges.start[first] != edges.start[model_first]
        )
        self._run_ring, self.run_polygon = edges.ring[first], edges.polygon_of(first)
        self._counts = np.diff(runs, append=len(sides))[model]
        own_sides, ends = sides[ranges(runs[model], self._counts)], np.cumsum(self._counts)
        self._vertices = np.insert(edges.start[own_sides], ends, edges.end[own_sides[ends - 1]])
        self.is_loop = np.isin(edges.start[first[model]], on_loop)

    @cached_property
    def lines(self) -> np.ndarray:
        """Each arc as a line."""
        return self.lines_of(np.ones(len(self.edge), bool))

    def lines_of(self, chosen: np.ndarray) -> np.ndarray:
        """Return the ``chosen`` arcs as lines."""
        points = self._edges.points[self._vertices[np.repeat(chosen, self._counts + 1)]]
        arc = np.repeat(np.arange(chosen.sum()), self._counts[chosen] + 1)
        return np.asarray(shapely.linestrings(as_points(points), indices=arc))

    def polygons(self, lines: np.ndarray, changed: np.ndarray) -> np.ndarray:
        """Return the polygons with ``lines`` for their arcs. One with none of the ``changed`` arcs stays as it is."""
        runs = np.flatnonzero(np.isin(self.run_polygon, self.run_polygon[changed[self.run_arc]]))
        sizes = shapely.get_num_coordinates(lines).astype(np.int64)
        arc = self.run_arc[runs]
        counts, starts = sizes[arc] - 1, (np.cumsum(sizes) - sizes)[arc]
        # Counting up from minus its last point runs through a reversed arc.
        places = np.abs(ranges(np.where(self._reversed[runs], -starts - counts, starts), counts))
        points = as_complex(shapely.get_coordinates(lines))[places]
        return self._edges.polygons_from(points, np.repeat(self._run_ring[runs], counts))

    def collapsed(self, lines: np.ndarray) -> np.ndarray:
        """Return whether each of ``lines`` would be part of a ring with fewer than three vertices."""
        sizes = np.bincount(self._run_ring, shapely.get_num_coordinates(lines)[self.run_arc] - 1)
        return np.isin(np.arange(len(lines)), self.run_arc[sizes[self._run_ring] < 3])

    def of_polygons(self, chosen: np.ndarray) -> np.ndarray:
        """Return whether each arc is part of one of the ``chosen`` polygons."""
        return np.isin(np.arange(len(self.edge)), self.run_arc[chosen[self.run_polygon]])

    def area_changes(self, changes: np.ndarray) -> np.ndarray:
        """Return how much each polygon grows if each arc's term in the shoelace formula grows by ``changes``."""
        signs = self._edges.ring_signs[self._run_ring] * np.where(self._reversed, -1, 1)
        return np.bincount(self.run_polygon, signs * changes[self.run_arc], len(self._edges.shapes))


def rim_of(shapes: np.ndarray) -> np.ndarray:
    """Return the segments of the polygons' outlines that have no neighbour."""
    edges = Edges(shapes)
    return segments(*edges.ends(np.flatnonzero(edges.other_side < 0)))
