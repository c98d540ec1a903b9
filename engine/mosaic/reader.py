"""Reading one sheet of a mosaic block by block, without the pixels that belong to earlier sheets."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from rasterio.windows import Window

from ..legend import NO_CLASS
from ..rasters.classes import ClassRaster
from ..rasters.reading import blocks, open_raster
from .mosaic import Mosaic

BLOCK_SIDE = 1024


class MosaicSheetReader:
    """A reader of one sheet's class indices that masks its overlap with earlier sheets, so no place counts twice.

    ``index`` is the sheet's position in ``mosaic``, and ``raster`` reads the same sheet without the mask.
    """

    def __init__(self, mosaic: Mosaic, index: int, raster: ClassRaster) -> None:
        self.mosaic, self.index = mosaic, index
        self.sheet = mosaic.sheets[index]
        self.raster = raster
        self._earlier = mosaic.earlier_overlaps(index)

    def read(self, window: Window) -> np.ndarray:
        """Return the class indices in ``window``, with ``NO_CLASS`` where a pixel belongs to an earlier sheet."""
        return self.mask_overlap(window, self.raster.read(window))

    def mask_overlap(self, window: Window, indices: np.ndarray) -> np.ndarray:
        """Return a copy of the window's ``indices`` with ``NO_CLASS`` where a pixel belongs to an earlier sheet."""
        return np.where(self.mosaic.covered(self.sheet, window, self._earlier), np.uint8(NO_CLASS), indices)

    def windows(self, multiple: int = 1) -> list[Window]:
        """Return square blocks that cover the sheet row by row, with a side that is a multiple of ``multiple``.

        The blocks at the right and bottom edges are clipped to the sheet.
        """
        side = max(1, BLOCK_SIDE // multiple) * multiple
        return blocks(self.sheet.grid.shape, side, side)


@contextmanager
def open_mosaic_sheet(mosaic: Mosaic, index: int) -> Iterator[MosaicSheetReader]:
    """Open the class raster of the sheet at ``index``, and yield a reader for it."""
    sheet = mosaic.sheets[index]
    with open_raster(sheet.classes) as dataset:
        yield MosaicSheetReader(mosaic, index, ClassRaster(dataset, sheet.legend, coding=sheet.coding))
