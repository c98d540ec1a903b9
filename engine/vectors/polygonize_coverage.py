"""Polygonizing a whole sheet of labelled regions into a coverage, in which neighbours share every vertex.

One road network can have millions of vertices. Tracing it with rasterio, or joining its parts with GEOS, takes
gigabytes. This module links the vertices in numpy arrays instead, and builds the polygons in batches.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import shapely
from rasterio.windows import Window
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, depth_first_order

BATCH_VERTICES = 2**20
_VERTEX = np.dtype([("label", "i4"), ("y", "i4"), ("x", "i4"), ("arriving", "i1"), ("leaving", "i1")])
"""A ring's vertex, with the directions of the edges that arrive at it and leave it.

The directions 0 to 3 are east, south, west and north. Every ring runs with its region on the right.
"""


def polygonize_coverage(blocks: Iterable[tuple[Window, np.ndarray]], shape: tuple[int, int]) -> Iterator[np.ndarray]:
    """Yield arrays of polygons in pixel coordinates, with one polygon for each label, in order of label.

    ``blocks`` are windows with their labels, and cover a raster of ``shape`` row by row. Each label from 0 must be one
    4-connected region, and -1 marks pixels outside every region. A batch has about ``BATCH_VERTICES`` vertices.
    """
    parts = [_vertices(labels, window) for window, labels in _with_borders(blocks, shape)]
    counts = np.zeros(max(part["label"].max(initial=-1) for part in parts) + 1, np.int64)
    for part in parts:
        np.add.at(counts, part["label"], 1)
    batch_starts = np.unique(np.cumsum(counts) // BATCH_VERTICES, return_index=True)[1]
    cuts = [np.searchsorted(part["label"], [*batch_starts, len(counts)]) for part in parts]
    for start, end in pairwise(range(len(batch_starts) + 1)):
        yield _polygons(np.concatenate([part[cut[start] : cut[end]] for part, cut in zip(parts, cuts)]))


def _with_borders(
    blocks: Iterable[tuple[Window, np.ndarray]], shape: tuple[int, int]
) -> Iterator[tuple[Window, np.ndarray]]:
    """Yield each block with the row above it and the column to its left added.

    Beyond the sheet's edges these hold -1. Blocks at the right and bottom edges also get a border of -1 there.
    """
    above, left = np.full(shape[1], -1), np.empty(0)
    for window, labels in blocks:
        (_, bottom), (start, end) = window.toranges()
        column = np.vstack([above[start:end], labels])
        bordered = np.column_stack([left if start else np.full(len(column), -1), column]).astype(np.int32)
        above[start:end], left = labels[-1], column[:, -1]
        yield window, np.pad(bordered, ((0, int(bottom == shape[0])), (0, int(end == shape[1]))), constant_values=-1)


def _vertices(labels: np.ndarray, window: Window) -> np.ndarray:
    """Return the pixel corners where a ring turns or its neighbouring region changes, sorted by label."""
    around = labels[1:, 1:], labels[1:, :-1], labels[:-1, :-1], labels[:-1, 1:]
    rows, cols = np.nonzero((around[0] != around[2]) | (around[0] != around[1]) | (around[0] != around[3]))
    pixels, found = np.array([each[rows, cols] for each in around]), []
    for heading in range(4):
        own, beside, diagonal, across = np.roll(pixels, -heading, axis=0)
        # Where a region touches itself at a corner, the ring crosses over, so that no ring touches itself.
        arriving = (heading + np.select([diagonal == own, beside == own], [1, 0], -1)) % 4
        kept = (own >= 0) & (own != across) & ((beside != own) | (diagonal != across))
        columns = own, rows + window.row_off, cols + window.col_off, arriving, np.full(len(own), heading)
        found.append(np.rec.fromarrays([column[kept] for column in columns], dtype=_VERTEX))
    vertices = np.concatenate(found)
    return np.asarray(vertices[np.argsort(vertices["label"])])


def _polygons(vertices: np.ndarray) -> np.ndarray:
    """Link the vertices of whole regions into rings, and return a polygon for each label."""
    # A region's top left vertex is on its shell, so this order puts the shell before its holes.
    vertices = vertices[np.lexsort((vertices["x"], vertices["y"], vertices["label"]))]
    following = np.empty(len(vertices), np.int32)
    following[_edge_order(vertices, "leaving")] = _edge_order(vertices, "arriving")
    ring = connected_components(_graph(following), directed=False)[1]
    _, starts, lengths = np.unique(ring, return_index=True, return_counts=True)
    # Link the end of each ring to the start of the next, so that one traversal visits all vertices in order.
    closing = np.flatnonzero(following == starts[ring])
    following[closing] = np.roll(starts, -1)[ring[closing]]
    in_ring_order = depth_first_order(_graph(following), 0, return_predecessors=False)
    closed = vertices[np.insert(in_ring_order, np.cumsum(lengths), starts)]
    shells = np.unique(vertices["label"][starts], return_index=True)[1]
    offsets = np.append(0, np.cumsum(lengths + 1)), np.append(shells, len(starts))
    corners = np.stack([closed["x"], closed["y"]], axis=1, dtype=float)
    return np.asarray(shapely.from_ragged_array(shapely.GeometryType.POLYGON, corners, offsets))


def _edge_order(vertices: np.ndarray, side: str) -> np.ndarray:
    """Return the order that sorts vertices by the edge on their ``side``, which is "leaving" or "arriving".

    Edges of one direction never overlap, so their starts and their ends sort into the same order.
    """
    headings, xs, ys = vertices[side], vertices["x"], vertices["y"]
    vertical = headings % 2 == 1
    return np.lexsort((np.where(vertical, ys, xs), np.where(vertical, xs, ys), headings))


def _graph(following: np.ndarray) -> csr_array:
    """Return the adjacency matrix in which each vertex links to the one that follows it."""
    count = len(following)
    return csr_array((np.ones(count), following, np.arange(count + 1, dtype=np.int32)), (count, count))
