"""Moving the borders of polygons that were traced from pixels onto the outlines that were drawn.

The polygons are cut along the outlines. A face that holds a pixel's centre has that pixel's class, so the result agrees
with the raster. The other faces are the corners of pixels that the outline cuts off, and each joins a neighbour on its
own side of the outline. Coordinates are the sheet's columns and rows.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ..store.corrections import Correction
from ..vectors.rasterize import hold_pixels
from .coverage import Coverage, sieved
from .faces import Faces, spread
from .nodes import LineIndex, split_lines
from .outlines import Outlines
from .topology import grown_boxes

_MARGIN = 2


def follow_outlines(coverage: Coverage, outlines: Outlines, corrections: Sequence[Correction]) -> Coverage:
    """Return a corrected sheet's polygons, whose labels are class indices, with the vector outlines as borders.

    ``corrections`` are those of the sheet. An outline around no pixel's centre leaves no polygon.
    """
    lines = split_lines(outlines.shapes[outlines.is_vector])
    near = coverage.near(lines, _MARGIN)
    if not near.any():
        return coverage
    shapes, far_holes = _without_far_holes(coverage.shapes[near], lines)
    faces = Faces(shapes, lines)
    classes, known = sided_labels(faces, coverage.labels[near][faces.owners], lines)
    # What is left is enclosed by outlines, where they cross or nearly meet. The corrections themselves decide there.
    enclosed, by_number = np.flatnonzero(~known), {item.number: item for item in corrections}
    places, inside = shapely.STRtree(faces.points[enclosed]).query(outlines.shapes, "intersects")
    for place, face in zip(places, enclosed[inside]):
        correction = by_number[outlines.numbers[place]]
        if correction.from_class in (None, classes[face]):
            classes[face] = correction.to_class
    merged = sieved(faces.merged(classes), lambda polygons: ~hold_pixels(polygons.shapes))
    return coverage[~near] + _with_holes(merged, far_holes)


def sided_labels(faces: Faces, labels: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each face without a pixel's centre the label of a neighbour that none of ``lines`` separates it from.

    Returns:
        The labels, and whether each face holds a centre or could be reached from one.
    """
    return spread(labels, hold_pixels(faces.shapes), faces.edges.borders(~LineIndex(lines).holds(faces.edges)))


def _without_far_holes(shapes: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the polygons without the holes that no line comes near, and those holes' rings.

    The ground between a town's buildings is one polygon with most of the map's vertices, and this keeps them out of
    the overlay.
    """
    rings, owners = shapely.get_rings(shapes, return_index=True)
    kept = np.diff(owners, prepend=-1) != 0
    kept[shapely.STRtree(grown_boxes(lines, 2 * _MARGIN)).query(rings)[0]] = True
    return shapely.polygons(rings[kept], indices=owners[kept]), rings[~kept]


def _with_holes(coverage: Coverage, holes: np.ndarray) -> Coverage:
    """Return the coverage with each of the rings ``holes`` cut out of the polygon that it lies in."""
    if not len(holes):
        return coverage
    inner = shapely.point_on_surface(shapely.polygons(holes))
    polygon, hole = shapely.STRtree(inner).query(coverage.shapes, "intersects")
    rings, owners = shapely.get_rings(coverage.shapes, return_index=True)
    order = np.argsort(owners := np.append(owners, polygon), kind="stable")
    shapes = shapely.polygons(np.append(rings, holes[hole])[order], indices=owners[order])
    # Holes that touch at their corners can form a chain, which a cut makes into a border between two polygons.
    split = np.flatnonzero(~shapely.is_valid(shapes))
    parts, owners = shapely.get_parts(shapely.make_valid(shapes[split], method="structure"), return_index=True)
    return Coverage(np.delete(shapes, split), np.delete(coverage.labels, split)) + Coverage(
        parts, coverage.labels[split][owners]
    )
