"""Connected-component labelling of a block of class indices."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..legend import NO_CLASS


def label_regions(indices: np.ndarray, cell: int | None = None) -> tuple[np.ndarray, int]:
    """Label the 4-connected regions of equal class, and return the labels and the number of regions.

    Labels start at 0, and ``NO_CLASS`` pixels get -1. With ``cell``, no region crosses the lines of a grid whose cells
    have that many pixels a side.
    """
    height, width = indices.shape
    valid = indices != NO_CLASS
    # Even positions hold the pixels, and odd ones link equal neighbours. One labelling then serves all classes.
    linked = np.zeros((2 * height - 1, 2 * width - 1), bool)
    linked[::2, ::2] = valid
    linked[1::2, ::2] = valid[1:] & (indices[1:] == indices[:-1])
    linked[::2, 1::2] = valid[:, 1:] & (indices[:, 1:] == indices[:, :-1])
    if cell:
        linked[2 * cell - 1 :: 2 * cell] = linked[:, 2 * cell - 1 :: 2 * cell] = False
    labels, count = ndimage.label(linked)
    return labels[::2, ::2] - 1, count
