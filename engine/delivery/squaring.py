"""Giving the buildings of a coverage right angles, and fitting their neighbours to them. Coordinates are in pixels.

The squared outlines are fitted to the polygons as they were traced. They are laid over the coverage once its other
borders are smooth. A building then takes the faces inside its new outline, and gives those outside to its neighbours.
Neither spreads across a fixed edge.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import shapely

from ..progress import Progress
from .coverage import Coverage, sieved
from .faces import Faces, spread
from .footprints import Footprint, squared_footprint
from .nodes import TOLERANCE, LineIndex, rounded
from .topology import Edges, as_complex, as_points, segments

_MARGIN = 2
_CRUMB = 4.0
"""A polygon of fewer pixels than this, which squaring has cut off from a neighbour, is merged away."""


def squared_outlines(
    buildings: Coverage, rim: np.ndarray, fixed: LineIndex, stretch: np.ndarray, tolerance: float, progress: Progress
) -> tuple[np.ndarray, int]:
    """Fit a squared outline to each building.

    Args:
        buildings: The polygons to square.
        rim: The segments of the map's outer edge, which stay.
        fixed: The other segments that stay.
        stretch: The factors of x and y that make the plane's angles those on the ground.
        tolerance: The size of the details that may be lost.
        progress: Receives progress and allows cancelling.

    Returns:
        Each building's outline, or None if it stays as it is, and the number that no squared outline is like.
    """
    edges = Edges(buildings.shapes)
    is_fixed = (fixed.holds(edges) | LineIndex(rim).holds(edges))[edges.edge]
    points = as_complex(as_points(edges.points) * stretch)[edges.start]
    side_starts = np.searchsorted(edges.ring, np.arange(len(edges.ring_polygon) + 1))
    ring_starts = np.searchsorted(edges.ring_polygon, np.arange(len(buildings) + 1))
    adjoining: dict[int, list[int]] = {}
    for one, other in zip(*edges.borders()[:2]):
        adjoining.setdefault(int(one), []).append(int(other))
    outlines, failed = np.full(len(buildings), None, object), 0
    footprints: dict[int, Footprint] = {}
    for index in progress.over(np.argsort(-shapely.area(buildings.shapes), kind="stable").tolist()):
        spans = [slice(*side_starts[ring : ring + 2]) for ring in range(*ring_starts[index : index + 2])]
        if all(is_fixed[span].all() for span in spans):
            continue
        neighbours = [footprints[other] for other in adjoining.get(index, ()) if other in footprints]
        footprint = squared_footprint([(points[span], is_fixed[span]) for span in spans], neighbours, tolerance)
        if footprint is None:
            failed += 1
            continue
        outlines[index] = footprint.shape
        if index in adjoining:
            footprints[index] = footprint
    return rounded(shapely.transform(outlines, lambda points: points / stretch)), failed


def with_outlines(
    coverage: Coverage,
    outlines: np.ndarray,
    is_square: Callable[[np.ndarray], np.ndarray],
    fixed: LineIndex,
    noded: bool,
) -> Coverage:
    """Return the coverage in which each polygon that has one of ``outlines`` has taken that shape.

    Args:
        coverage: The polygons, with their vertices on the overlays' grid.
        outlines: Each polygon's new outline, or None.
        is_square: Says of labels whether they have right angles.
        fixed: The segments that nothing spreads across.
        noded: Whether the polygons are known to share their nodes.
    """
    squared = ~shapely.is_missing(outlines)
    if not squared.any():
        return coverage
    near = coverage.near(np.append(outlines[squared], coverage.shapes[squared]), _MARGIN)
    local, outlines, squared = coverage[near], outlines[near], squared[near]
    lines = np.append(shapely.get_rings(outlines[squared]), _connectors(local.shapes, outlines, squared))
    faces = Faces(local.shapes, lines, TOLERANCE if noded else None)
    owners = _new_owners(faces, outlines, is_square(local.labels), fixed)
    # Labels of their own keep two buildings apart that have come to touch.
    merged = faces.merged(owners)
    areas = shapely.area(merged.shapes)
    largest = np.zeros(len(local))
    np.maximum.at(largest, merged.labels, areas)

    def is_crumb(pieces: Coverage) -> np.ndarray:
        return np.asarray(shapely.area(pieces.shapes) < np.minimum(_CRUMB, largest[pieces.labels] * 0.999))

    merged = sieved(merged, is_crumb, lambda _, host: (~is_square(local.labels[host])).astype(int))
    return coverage[~near] + Coverage(merged.shapes, local.labels[merged.labels])


def _new_owners(faces: Faces, outlines: np.ndarray, is_square: np.ndarray, fixed: LineIndex) -> np.ndarray:
    """Return the polygon that each face belongs to once the buildings have their ``outlines``."""
    owners, squared = faces.owners, ~shapely.is_missing(outlines)
    building, face = shapely.STRtree(faces.points).query(outlines, "intersects")
    claims = np.full(len(owners), -1)
    claims[face] = building
    stays = face[owners[face] == building]
    claims[stays] = owners[stays]
    one, other, length = faces.edges.borders(~fixed.holds(faces.edges))
    inside = (claims[one] >= 0) & (claims[one] == claims[other])
    owners, is_built = spread(owners, claims == owners, (one[inside], other[inside], length[inside]))
    is_given_up = squared[owners] & ~is_built
    for takers in (~is_square[owners], ~squared[owners]):
        free = is_given_up[one] & (is_given_up | takers)[other]
        owners, known = spread(owners, ~is_given_up, (one[free], other[free], length[free]))
        is_given_up = ~known
    return owners


def _connectors(shapes: np.ndarray, outlines: np.ndarray, squared: np.ndarray) -> np.ndarray:
    """Return lines that continue the borders between a building's neighbours up to its new outline.

    Without them, the strip that a building gives up would go to one neighbour, and run along the other as a sliver.
    """
    edges = Edges(shapes)
    sides = np.flatnonzero((edges.degrees() > 2)[edges.start] & squared[edges.ring_polygon[edges.ring]])
    nodes, outline = edges.points[edges.start[sides]], outlines[edges.polygon_of(sides)]
    outside = ~shapely.intersects_xy(outline, as_points(nodes))
    nodes, outline = nodes[outside], outline[outside]
    feet = as_complex(shapely.get_coordinates(shapely.shortest_line(shapely.points(as_points(nodes)), outline))[1::2])
    return rounded(segments(nodes, feet)[np.abs(feet - nodes) > TOLERANCE])
