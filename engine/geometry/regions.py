"""Connected regions of a class raster in plain numpy: labelling them, tracing them, and filling them from outside."""

from __future__ import annotations

import numpy as np

from .polygons import Shape

_STEPS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
"""The row and column steps of the four directions, clockwise from the right."""
_STARTS = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
"""The corner of a pixel where its edge in each of those directions starts, going clockwise around it."""


def label_regions(values: np.ndarray) -> np.ndarray:
    """Number the 4-connected regions of equal value from 0, and return each pixel's number."""
    starts = np.ones(values.shape, bool)
    starts[:, 1:] = values[:, 1:] != values[:, :-1]
    runs = starts.cumsum(dtype=np.int32).reshape(values.shape) - 1
    joined = (values[1:] == values[:-1]) & (starts[1:] | starts[:-1])
    upper, lower, roots = runs[:-1][joined], runs[1:][joined], np.arange(runs[-1, -1] + 1)
    while (apart := roots[upper] != roots[lower]).any():
        upper, lower = upper[apart], lower[apart]
        ends = roots[upper], roots[lower]
        np.minimum.at(roots, np.maximum(*ends), np.minimum(*ends))
        while (roots != (further := roots[roots])).any():
            roots = further
    return np.asarray(np.unique(roots, return_inverse=True)[1][runs])


def trace(mask: np.ndarray) -> Shape:
    """Return a valid polygon along the pixels' edges for each 4-connected region of ``mask``, in columns and rows."""
    labels = np.pad(np.where(mask, label_regions(mask), -1), 1, constant_values=-1)
    outside = [np.roll(labels, -_STEPS[direction - 1], (0, 1)) < 0 for direction in range(4)]
    edges = np.argwhere((labels >= 0)[..., None] & np.stack(outside, axis=-1))
    pixels, directions = edges[:, :2], edges[:, 2]
    own, ahead = labels[tuple(pixels.T)], pixels + _STEPS[directions]
    diagonal = ahead + _STEPS[directions - 1]
    # Turning left wherever the region goes on diagonally makes a hole that touches the shell, as OGC requires.
    left, straight = labels[tuple(diagonal.T)] == own, labels[tuple(ahead.T)] == own
    next_pixels = np.where(left[:, None], diagonal, np.where(straight[:, None], ahead, pixels))
    next_directions = (directions + np.where(left, -1, np.where(straight, 0, 1))) % 4
    size = (*labels.shape, 4)
    keys = np.ravel_multi_index(tuple(edges.T), size)
    following = np.searchsorted(keys, np.ravel_multi_index((*next_pixels.T, next_directions), size)).tolist()
    corners = (pixels + _STARTS[directions] - 1)[:, ::-1].astype(float)
    polygons: dict[int, list[np.ndarray]] = {}
    for first in range(len(edges)):  # A region's first edge is on top of it, so its shell comes before its holes.
        ring, edge = [], first
        while following[edge] >= 0:
            ring.append(edge)
            following[edge], edge = -1, following[edge]
        if ring:
            turns = np.array(ring)[directions[ring] != np.roll(directions[ring], 1)]
            polygons.setdefault(int(own[first]), []).append(corners[np.append(turns, turns[0])])
    return Shape(list(polygons.values()))


def dilated(mask: np.ndarray) -> np.ndarray:
    """Return ``mask`` with the eight neighbours of each of its pixels."""
    padded = np.pad(mask, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return np.asarray(rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:])


def filled_from(values: np.ndarray, sources: np.ndarray, gap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each pixel of the mask ``gap`` the value of the nearest pixel of the mask ``sources``, through the gap.

    Returns:
        The new values, and a mask of the gap's pixels that were reached.
    """
    result, is_open, width = np.pad(values, 1).ravel(), np.pad(gap, 1).ravel(), values.shape[1] + 2
    front = np.flatnonzero(np.pad(sources & dilated(gap), 1))
    sides, corners = (-1, 1, -width, width), (-width - 1, -width + 1, width - 1, width + 1)
    diagonally = False
    while len(front):
        reached = []
        # Diagonal steps in every other round make the front an octagon, which is close to a circle.
        for step in sides + corners if diagonally else sides:
            origins = front[is_open[front + step]]
            result[origins + step], is_open[origins + step] = result[origins], False
            reached.append(origins + step)
        front, diagonally = np.concatenate(reached), not diagonally
    return result.reshape(-1, width)[1:-1, 1:-1], gap & ~is_open.reshape(-1, width)[1:-1, 1:-1]
