"""Cutting a stream of blocks again, into the squares that are scored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from rasterio.windows import Window

from ..geometry.boxes import Box, overlap, widened, within
from ..rasters.reading import box_of


def regroup(
    blocks: Iterable[tuple[Window, np.ndarray]], shape: tuple[int, int], size: int
) -> Iterator[tuple[Box, Box, np.ndarray]]:
    """Each cell of ``size`` once it is whole: its box, that box with a rim of one pixel, and the latter's layers.

    The blocks cover the raster once, row by row, so about a row of cells is open at a time.
    """
    filling: dict[Box, tuple[np.ndarray, int]] = {}
    for window, layers in blocks:
        block = box_of(window)
        top, left, bottom, right = widened(block, 1, shape)
        for row, col in product(range(top - top % size, bottom, size), range(left - left % size, right, size)):
            cell = row, col, min(row + size, shape[0]), min(col + size, shape[1])
            outer = widened(cell, 1, shape)
            if part := overlap(outer, block):
                sides = outer[2] - outer[0], outer[3] - outer[1]
                values, lacking = filling.pop(cell, None) or (
                    np.empty((len(layers), *sides), np.float32),
                    np.prod(sides),
                )
                values[(..., *within(part, outer))] = layers[(..., *within(part, block))]
                if lacking := lacking - (part[2] - part[0]) * (part[3] - part[1]):
                    filling[cell] = values, int(lacking)
                else:
                    yield cell, outer, values
