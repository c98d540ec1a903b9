"""A sheet of labelled regions as polygons whose neighbours share every vertex, a few at a time.

One road net can have millions of vertices. Tracing it with rasterio, or joining its parts with GEOS, takes gigabytes.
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
"""Rings have their region on the right. They head east, south, west or north, which are 0 to 3."""


def polygonize_coverage(blocks: Iterable[tuple[Window, np.ndarray]], shape: tuple[int, int]) -> Iterator[np.ndarray]:
    """Lots of polygons in pixel coordinates, by label.

    ``blocks`` cover ``shape`` row by row. Each label from 0 is one 4-connected region, and -1 is nothing.
    """
    parts = [_vertices(labels, window) for window, labels in _framed(blocks, shape)]
    counts = np.zeros(max(part["label"].max(initial=-1) for part in parts) + 1, np.int64)
    for part in parts:
        np.add.at(counts, part["label"], 1)
    firsts = np.unique(np.cumsum(counts) // BATCH_VERTICES, return_index=True)[1]
    cuts = [np.searchsorted(part["label"], [*firsts, len(counts)]) for part in parts]
    for start, end in pairwise(range(len(firsts) + 1)):
        yield _polygons(np.concatenate([part[cut[start] : cut[end]] for part, cut in zip(parts, cuts)]))


def _framed(blocks: Iterable[tuple[Window, np.ndarray]], shape: tuple[int, int]) -> Iterator[tuple[Window, np.ndarray]]:
    """Each block with the row above and the column to its left, and with nothing beyond the sheet's far edges."""
    above, left = np.full(shape[1], -1), np.empty(0)
    for window, labels in blocks:
        (_, bottom), (start, end) = window.toranges()
        column = np.vstack([above[start:end], labels])
        framed = np.column_stack([left if start else np.full(len(column), -1), column]).astype(np.int32)
        above[start:end], left = labels[-1], column[:, -1]
        yield window, np.pad(framed, ((0, int(bottom == shape[0])), (0, int(end == shape[1]))), constant_values=-1)


def _vertices(labels: np.ndarray, window: Window) -> np.ndarray:
    """Where a ring turns or its neighbour changes, in order of label."""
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
    # A region's top left vertex is on its shell, so that comes before its holes.
    vertices = vertices[np.lexsort((vertices["x"], vertices["y"], vertices["label"]))]
    following = np.empty(len(vertices), np.int32)
    following[_by_edge(vertices, "leaving")] = _by_edge(vertices, "arriving")
    ring = connected_components(_graph(following), directed=False)[1]
    _, starts, lengths = np.unique(ring, return_index=True, return_counts=True)
    # With each ring leading on to the next, one walk passes all vertices in order.
    closing = np.flatnonzero(following == starts[ring])
    following[closing] = np.roll(starts, -1)[ring[closing]]
    walk = depth_first_order(_graph(following), 0, return_predecessors=False)
    closed = vertices[np.insert(walk, np.cumsum(lengths), starts)]
    shells = np.unique(vertices["label"][starts], return_index=True)[1]
    offsets = np.append(0, np.cumsum(lengths + 1)), np.append(shells, len(starts))
    corners = np.stack([closed["x"], closed["y"]], axis=1, dtype=float)
    return np.asarray(shapely.from_ragged_array(shapely.GeometryType.POLYGON, corners, offsets))


def _by_edge(vertices: np.ndarray, side: str) -> np.ndarray:
    """Edges of one heading never overlap, so their starts and their ends sort alike."""
    headings, xs, ys = vertices[side], vertices["x"], vertices["y"]
    upright = headings % 2 == 1
    return np.lexsort((np.where(upright, ys, xs), np.where(upright, xs, ys), headings))


def _graph(following: np.ndarray) -> csr_array:
    count = len(following)
    return csr_array((np.ones(count), following, np.arange(count + 1, dtype=np.int32)), (count, count))
