"""Testing whether pairs of polygons overlap, also where one is the ground between a hundred thousand others."""

from __future__ import annotations

import numpy as np
import shapely

_OVERLAP = "2********"
_MANY_HOLES = 200
_BATCH = 64


def interiors_meet(shapes: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return whether the polygons at each pair of positions in ``shapes`` share some area.

    GEOS looks at every hole of a polygon for each test. So one with many is tested with only the holes nearby.
    """
    used, holes = np.union1d(first, second), np.zeros(len(shapes))
    parts, owners = shapely.get_parts(shapes[used], return_index=True)
    holes[used] = np.bincount(owners, shapely.get_num_interior_rings(parts), len(used))
    swapped = holes[second] > np.maximum(holes[first], _MANY_HOLES)
    first, second = np.where(swapped, second, first), np.where(swapped, first, second)
    result, plain = np.zeros(len(first), bool), holes[first] <= _MANY_HOLES
    shapely.prepare(shapes[first[plain]])
    result[plain] = shapely.relate_pattern(shapes[first[plain]], shapes[second[plain]], _OVERLAP)
    shapely.destroy_prepared(shapes[first[plain]])
    for position in np.unique(first[~plain]):
        pairs = np.flatnonzero(first == position)
        others = shapes[second[pairs]]
        pieces = shapely.get_parts(shapes[position])
        found, near = shapely.STRtree(others).query(pieces)
        numbers, starts = np.unique(found, return_index=True)
        for piece, own in zip(pieces[numbers], np.split(near, starts[1:])):
            result[pairs[own]] |= _meets(piece, others[own])
    return result


def _meets(polygon: shapely.Polygon, others: np.ndarray) -> np.ndarray:
    """Return whether a polygon shares some area with each of ``others``."""
    rings, result = shapely.get_rings(polygon), np.zeros(len(others), bool)
    tree = shapely.STRtree(rings[1:])
    for start in range(0, len(others), _BATCH):
        batch = others[start : start + _BATCH]
        local = shapely.Polygon(rings[0], list(rings[1:][np.unique(tree.query(batch)[1])]))
        shapely.prepare(local)
        result[start : start + _BATCH] = shapely.relate_pattern(local, batch, _OVERLAP)
    return result
