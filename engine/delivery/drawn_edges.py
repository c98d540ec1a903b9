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

_MARGIN = 2


def follow_outlines(coverage: Coverage, outlines: Outlines, corrections: Sequence[Correction]) -> Coverage:
    """Return a corrected sheet's polygons, whose labels are class indices, with the vector outlines as borders.

    ``corrections`` are those of the sheet. An outline around no pixel's centre leaves no polygon.
    """
    lines = split_lines(outlines.shapes[outlines.is_vector])
    near = coverage.near(lines, _MARGIN)
    if not near.any():
        return coverage
    faces = Faces(coverage.shapes[near], lines)
    classes, known = sided_labels(faces, coverage.labels[near][faces.owners], lines)
    # What is left is enclosed by outlines, where they cross or nearly meet. The corrections themselves decide there.
    enclosed, by_number = np.flatnonzero(~known), {item.number: item for item in corrections}
    places, inside = shapely.STRtree(faces.points[enclosed]).query(outlines.shapes, "intersects")
    for place, face in zip(places, enclosed[inside]):
        correction = by_number[outlines.numbers[place]]
        if correction.from_class in (None, classes[face]):
            classes[face] = correction.to_class
    return coverage[~near] + sieved(faces.merged(classes), lambda merged: ~hold_pixels(merged.shapes))


def sided_labels(faces: Faces, labels: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each face without a pixel's centre the label of a neighbour that none of ``lines`` separates it from.

    Returns:
        The labels, and whether each face holds a centre or could be reached from one.
    """
    return spread(labels, hold_pixels(faces.shapes), faces.edges.borders(~LineIndex(lines).holds(faces.edges)))
