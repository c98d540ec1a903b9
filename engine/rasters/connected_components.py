"""Labelling the regions of a block of pixels."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..legend import NO_CLASS


def label_regions(indices: np.ndarray, cell: int | None = None) -> tuple[np.ndarray, int]:
    """Labels from 0 for the 4-connected areas of one class, and their count. ``NO_CLASS`` gets -1.

    With ``cell``, no region crosses the lines of a grid of that size.
    """
    height, width = indices.shape
    valid = indices != NO_CLASS
    # The pixels with the links between them, so that one labelling serves any number of classes.
    linked = np.zeros((2 * height - 1, 2 * width - 1), bool)
    linked[::2, ::2] = valid
    linked[1::2, ::2] = valid[1:] & (indices[1:] == indices[:-1])
    linked[::2, 1::2] = valid[:, 1:] & (indices[:, 1:] == indices[:, :-1])
    if cell:
        linked[2 * cell - 1 :: 2 * cell] = linked[:, 2 * cell - 1 :: 2 * cell] = False
    labels, count = ndimage.label(linked)
    return labels[::2, ::2] - 1, count
