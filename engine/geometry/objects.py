"""The rule for which pixels form the object under a point. The dock and the public ``object_at`` share it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ..legend import NO_CLASS
from .boxes import Box, overlap

Outline = TypeVar("Outline")


def outline_object(
    pixel: tuple[int, int],
    limits: Box,
    radius: int,
    read_classes: Callable[[Box], np.ndarray],
    polygonize: Callable[[np.ndarray, Box, tuple[int, int]], Outline],
) -> Outline | None:
    """Return the outline of the 4-connected area of one class around a pixel.

    The caller supplies the reading and the tracing, because QGIS has GDAL's own bindings and the engine has rasterio.

    Args:
        pixel: The row and column on the sheet.
        limits: The part of the sheet that the object may cover.
        radius: How many pixels the object may extend from ``pixel`` in each direction.
        read_classes: Gives the class indices of a box.
        polygonize: Takes a mask, the box that it covers and ``pixel``, and traces the part of the mask at that pixel.

    Returns:
        What ``polygonize`` returns, or None if the pixel has no class or lies outside ``limits``.
    """
    row, col = pixel
    box = overlap(limits, (row - radius, col - radius, row + radius, col + radius))
    if not box or not overlap(box, (row, col, row + 1, col + 1)):
        return None
    indices = read_classes(box)
    index = indices[row - box[0], col - box[1]]
    return None if index == NO_CLASS else polygonize(indices == index, box, pixel)
