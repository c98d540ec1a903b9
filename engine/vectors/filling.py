"""The area that a drawn shape covers, as valid polygons, by the same rule as ``Shape.cover`` uses for pixels."""

from __future__ import annotations

import numpy as np
import shapely

from ..geometry.polygons import Shape


def filled_parts(shape: Shape) -> list[shapely.Polygon]:
    """Return valid polygons that together cover what ``shape`` covers. They may touch or overlap each other."""
    parts: list[shapely.Polygon] = []
    for shell, *holes in shape.polygons:
        polygon = shapely.Polygon(shell, holes)
        if not polygon.is_valid:
            polygon = _enclosed(shell).difference(shapely.union_all([_enclosed(hole) for hole in holes]))
        parts += (part for part in shapely.get_parts(polygon) if part.area > 0)
    return parts


def merged(parts: list[shapely.Polygon]) -> shapely.Geometry:
    """Return the result of ``filled_parts`` as one valid polygon or multipolygon, which may be empty."""
    if len(parts) < 2:
        return parts[0] if parts else shapely.Polygon()
    return shapely.union_all(parts)


def _enclosed(ring: np.ndarray) -> shapely.Geometry:
    """Return the area that a ring winds around. The ring may cross itself."""
    if (polygon := shapely.Polygon(ring)).is_valid:
        return polygon
    edges = shapely.get_parts(shapely.union_all([shapely.LineString(polygon.exterior.coords)]))
    faces = shapely.get_parts(shapely.polygonize(edges))
    outline = Shape([[ring]])
    inside = [_covers(outline, point) for point in shapely.get_coordinates(shapely.point_on_surface(faces))]
    return shapely.union_all(faces[np.array(inside, bool)])


def _covers(shape: Shape, point: np.ndarray) -> bool:
    """Ask the rule for pixels about one point, by making it the centre of the first pixel."""
    moved = shape.transformed(lambda xs, ys: (xs - point[0] + 0.5, ys - point[1] + 0.5))
    return bool(moved.cover((0, 0, 1, 1))[0, 0])
