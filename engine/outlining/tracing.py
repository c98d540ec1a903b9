"""Turning a mask into a smooth polygon with few vertices."""

from __future__ import annotations

import contourpy
import numpy as np
import shapely

from ..vectors.reading import polygonal
from .frames import Frame
from .picture import blur

_SIGMA, _REACH = 0.9, 3
_LEVEL = 0.45
"""The contour of the blurred mask that is traced. Just under a half keeps corners, and lines two pixels wide."""
_SMALLEST_HOLE = 30
"""Smaller holes, in the frame's pixels, are filled. They are mostly noise, cars and chimneys."""
_TOLERANCES = 0.55, 1.2
"""How far, in the frame's pixels, the simplified outline of a small and of a large thing may stray."""


def trace(frame: Frame, mask: np.ndarray, valid: np.ndarray) -> shapely.Geometry:
    """Return the smooth outline of a mask in the pixel coordinates of the frame's sheet. It may be empty.

    Where the mask reaches it, the outline keeps to the edge of ``valid``.
    """
    (rows,), (cols,) = np.nonzero(mask.any(axis=1)), np.nonzero(mask.any(axis=0))
    if not len(rows):
        return shapely.Polygon()
    top, left = max(rows[0] - _REACH, 0), max(cols[0] - _REACH, 0)
    part = np.s_[top : rows[-1] + _REACH + 1, left : cols[-1] + _REACH + 1]
    smooth = blur(mask[part], _SIGMA)
    if not valid[part].all():
        smooth = np.where(valid[part], smooth / np.maximum(blur(valid[part], _SIGMA), 0.01), 2 * _LEVEL - 1)
    contours = contourpy.contour_generator(z=np.pad(smooth, 1, constant_values=2 * _LEVEL - 1), fill_type="OuterOffset")
    polygons = []
    for points, offsets in zip(*contours.filled(_LEVEL, np.inf)):
        shell, *holes = np.split(np.add(np.asarray(points), (left - 0.5, top - 0.5)), np.asarray(offsets)[1:-1])
        polygons.append(shapely.Polygon(shell, [hole for hole in holes if _area(hole) >= _SMALLEST_HOLE]))
    if not polygons:
        return shapely.Polygon()
    largest = max(polygon.area for polygon in polygons)
    kept = [polygon for polygon in polygons if polygon.area >= min(largest, _SMALLEST_HOLE / 3)]
    shape = shapely.MultiPolygon(kept) if len(kept) > 1 else kept[0]
    shape = shape.simplify(float(np.clip(np.sqrt(largest) / 80, *_TOLERANCES)))
    return repaired(shapely.transform(shape, frame.to_sheet, interleaved=False))


def repaired(shape: shapely.Geometry) -> shapely.Geometry:
    """Return a shape as a valid polygon or multipolygon."""
    return polygonal(np.array([shape]))[0]


def _area(ring: np.ndarray) -> float:
    return abs(float(ring[:-1, 0] @ ring[1:, 1] - ring[1:, 0] @ ring[:-1, 1])) / 2
