"""The picture of a selection or a suggestion: its outline, and a tint on exactly the pixels that would change."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsGeometry
from qgis.PyQt.QtGui import QColor, QImage

from ...engine.legend import NO_CLASS, Legend
from .crs_transform import CanvasTransform
from .overlay import WARNING_COLOUR, Preview
from .shape_effect import CHANGED, REST, WARNED, ShapeEffect

_WARNED_ALPHA, _REST_ALPHA, _STRIPE = 130, 200, 3


def preview_of(
    crs_transform: CanvasTransform, legend: Legend, shape: QgsGeometry, effect: ShapeEffect, ink: str, tint: QColor
) -> Preview:
    """Return the preview of a shape in the queue's CRS, with an outline of the colour ``ink``.

    The pixels that would change get the ``tint``, or orange stripes where someone has decided before. The rest of a
    replaced object is striped in its new classes' colours.
    """
    table = np.zeros(REST + NO_CLASS, np.uint32)
    table[CHANGED], table[WARNED] = tint.rgba(), with_alpha(WARNING_COLOUR, _WARNED_ALPHA).rgba()
    table[REST : REST + len(legend.classes)] = [with_alpha(item.color, _REST_ALPHA).rgba() for item in legend.classes]
    pictures = []
    for sheet, box, values in effect.previews:
        height, width = values.shape
        in_gap = (np.arange(height)[:, None] + np.arange(width)) // _STRIPE % 2 == 0
        pixels = table[np.where(in_gap & (values > CHANGED), CHANGED * (values == WARNED), values)].tobytes()
        image = QImage(pixels, width, height, QImage.Format.Format_ARGB32).copy()
        pictures.append((image, crs_transform.canvas_points(sheet.corners(box))))
    return Preview(crs_transform.to_screen_crs(shape), ink, pictures)


def with_alpha(colour: str, alpha: int) -> QColor:
    """Return a colour with an opacity from 0 to 255."""
    result = QColor(colour)
    result.setAlpha(alpha)
    return result
