"""The Z values of rewritten features, taken from the old outlines."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ..vectors.polygon_map import PolygonMap
from ..vectors.reading import open_polygons
from .topology import as_complex, segments


def old_heights(polygons: PolygonMap) -> np.ndarray:
    """Return each feature with its Z values, or None if it has none. A layer that has none gives an empty array."""
    layer = polygons.layer
    with open_polygons(layer.path, layer.name) as (address, name):
        kind = layer.text.info(address, name)["geometry_type"]
        if not any(word in kind for word in ("Z", "3D", "Unknown")):
            return np.empty(0, object)
        shapes = shapely.from_wkb(layer.text.read(address, name, columns=[])[2], on_invalid="fix")
    shapes[~(shapely.has_z(shapes) & (shapely.area(shapes) > 0))] = None
    return np.asarray(shapes)


def with_heights(shape: shapely.Geometry, old: Sequence[shapely.Geometry]) -> shapely.Geometry:
    """Return ``shape`` with each vertex at the height of the nearest point on the outlines ``old``.

    Where several are equally near, the first outline counts.
    """
    known, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(old)), include_z=True, return_index=True)
    flat = as_complex(known[:, :2])
    starts = np.flatnonzero((ring[1:] == ring[:-1]) & (flat[1:] != flat[:-1]))
    points = shapely.get_coordinates(shape)
    point, nearest = shapely.STRtree(segments(flat[starts], flat[starts + 1])).query_nearest(shapely.points(points))
    first = np.full(len(points), len(starts))
    np.minimum.at(first, point, nearest)
    start = starts[first]
    along = ((as_complex(points) - flat[start]) / (flat[start + 1] - flat[start])).real.clip(0, 1)
    low, high = known[start, 2], known[start + 1, 2]
    heights = np.where(as_complex(points) == flat[start + 1], high, low + along * (high - low))
    return shapely.set_coordinates(shapely.force_3d(shape), np.column_stack([points, heights]))
