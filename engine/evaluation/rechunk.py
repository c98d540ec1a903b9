"""Rechunks a stream of predicted blocks into the square cells that are scored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from rasterio.windows import Window

from ..geometry.boxes import Box, overlap, widened, within
from ..rasters.reading import box_of


def rechunk(
    blocks: Iterable[tuple[Window, np.ndarray]], shape: tuple[int, int], size: int
) -> Iterator[tuple[Box, Box, np.ndarray]]:
    """Yield each cell of ``size`` pixels as soon as the blocks have covered it.

    Args:
        blocks: Windows with their layers (layers × rows × columns). They must cover the raster exactly once. If they
            come row by row, only about one row of cells is in memory at a time.
        shape: The raster's rows and columns.
        size: The side of a cell.

    Yields:
        The cell's box, that box with a margin of one pixel within the raster, and the layers of the larger box.
    """
    incomplete: dict[Box, tuple[np.ndarray, int]] = {}
    for window, layers in blocks:
        block = box_of(window)
        top, left, bottom, right = widened(block, 1, shape)
        for row, col in product(range(top - top % size, bottom, size), range(left - left % size, right, size)):
            cell = row, col, min(row + size, shape[0]), min(col + size, shape[1])
            outer = widened(cell, 1, shape)
            if part := overlap(outer, block):
                sides = outer[2] - outer[0], outer[3] - outer[1]
                if cell in incomplete:
                    values, missing_pixels = incomplete.pop(cell)
                else:
                    values, missing_pixels = np.empty((len(layers), *sides), np.float32), sides[0] * sides[1]
                values[(..., *within(part, outer))] = layers[(..., *within(part, block))]
                if missing_pixels := missing_pixels - (part[2] - part[0]) * (part[3] - part[1]):
                    incomplete[cell] = values, missing_pixels
                else:
                    yield cell, outer, values
