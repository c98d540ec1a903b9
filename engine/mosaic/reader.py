"""The part of a sheet that it owns in a mosaic, read block by block."""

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
    def __init__(self, mosaic: Mosaic, index: int, raster: ClassRaster) -> None:
        self.mosaic, self.index = mosaic, index
        self.sheet = mosaic.sheets[index]
        self.raster = raster
        self._rivals = mosaic.rivals(index)

    def read(self, window: Window) -> np.ndarray:
        """Class indices, with ``NO_CLASS`` where an earlier sheet owns the place."""
        return self.own(window, self.raster.read(window))

    def own(self, window: Window, indices: np.ndarray) -> np.ndarray:
        return np.where(self.mosaic.taken(self.sheet, window, self._rivals), np.uint8(NO_CLASS), indices)

    def windows(self, multiple: int = 1) -> list[Window]:
        """Blocks that cover the sheet row by row, with sides that are a multiple of ``multiple``."""
        side = max(1, BLOCK_SIDE // multiple) * multiple
        return blocks(self.sheet.grid.shape, side, side)


@contextmanager
def open_mosaic_sheet(mosaic: Mosaic, index: int) -> Iterator[MosaicSheetReader]:
    sheet = mosaic.sheets[index]
    with open_raster(sheet.classes) as dataset:
        yield MosaicSheetReader(mosaic, index, ClassRaster(dataset, sheet.legend))
