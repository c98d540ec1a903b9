"""Snapping a point to the corners and edges of shapes, and to the borders of a class raster."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .polygons import Shape


class Snap(NamedTuple):
    """Where a point has snapped to, and whether that is a corner rather than a place on an edge."""

    x: float
    y: float
    is_corner: bool


def edges_of(shapes: Iterable[Shape]) -> np.ndarray:
    """Return the edges of all rings, as an array of shape (edge, end, x and y)."""
    rings = (ring for shape in shapes for polygon in shape.polygons for ring in polygon)
    return np.concatenate([np.empty((0, 2, 2)), *(np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings)])


def border_corners(classes: np.ndarray) -> np.ndarray:
    """Return the column and row of each inner corner of the pixels that lies on a border between two classes."""
    first = classes[:-1, :-1]
    on_border = (first != classes[1:, :-1]) | (first != classes[:-1, 1:]) | (first != classes[1:, 1:])
    return np.asarray(np.argwhere(on_border)[:, ::-1] + 1)


def snap_to_edges(point: tuple[float, float], edges: np.ndarray, tolerance: float, aspect: float = 1.0) -> Snap | None:
    """Return the nearest corner within ``tolerance`` of a point, else the nearest place on an edge, else None.

    ``edges`` are as ``edges_of`` gives them. ``tolerance`` is in units of y, and one unit of x is ``aspect`` of those.
    """
    if not len(edges):
        return None
    offsets = (edges - point) * (aspect, 1.0)
    distances = np.hypot(*offsets.reshape(-1, 2).T)
    if distances.min() <= tolerance:
        x, y = edges.reshape(-1, 2)[distances.argmin()].tolist()
        return Snap(x, y, True)
    starts, steps = offsets[:, 0], offsets[:, 1] - offsets[:, 0]
    lengths = (steps**2).sum(axis=1)
    along = (-(starts * steps).sum(axis=1) / np.where(lengths > 0, lengths, 1)).clip(0, 1)
    distances = np.hypot(*(starts + along[:, None] * steps).T)
    if distances[nearest := distances.argmin()] > tolerance:
        return None
    start, end = edges[nearest]
    x, y = (start + along[nearest] * (end - start)).tolist()
    return Snap(x, y, False)
