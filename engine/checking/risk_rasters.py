"""The rasters of a checked sheet: each pixel's risk, which stratifies the audit, and its suggested class."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..legend import NO_CLASS
from ..mosaic.mosaic import Mosaic
from ..mosaic.reader import open_mosaic_sheet
from ..progress import Progress
from ..rasters.reading import blocks
from ..rasters.tags import Tags
from ..rasters.writing import Bands, new_raster
from ..vectors.rasterize import Rasterizer
from ..vectors.writing import Columns
from .scratch import ScratchArray
from .sheet import moved

RASTER_KINDS = ("runner_up", "uncertainty")
_SIDE, _RISK_BITS = 512, 5
_LEAST_RISK, _DISPUTED_RISK = 0.01, 0.25
"""The risk where the photo confirms the map, and where it contradicts the map outside any suspected change."""


@dataclass(frozen=True)
class RasterFile:
    """One raster to write.

    Attributes:
        temporary: The file to write.
        target: Its final path.
        tags: Its metadata.
    """

    temporary: Path
    target: Path
    tags: Tags


@dataclass(frozen=True)
class Doubts:
    """The doubt that ``find_disputes`` gave each pixel of a sheet's photo.

    Attributes:
        values: The doubts, from 0 to 255.
        factor: The number of those pixels along the side of one of the sheet's.
        shift: The rows and columns by which the map was moved to fit the photo.
    """

    values: ScratchArray
    factor: int
    shift: tuple[int, int]

    def read(self, window: Window) -> np.ndarray:
        """Return the mean doubt from 0 to 1 of each of the sheet's pixels in a window."""
        fine = self.values.read(moved(Window(*(x * self.factor for x in window.flatten())), *self.shift))
        fine = fine.reshape(window.height, self.factor, window.width, self.factor)
        return np.asarray(fine.mean(axis=(1, 3), dtype=np.float32) / 255)


def write_risk_rasters(
    mosaic: Mosaic,
    index: int,
    changes: Columns,
    doubts: Doubts | None,
    files: Mapping[str, RasterFile],
    progress: Progress,
) -> None:
    """Write the rasters ``RASTER_KINDS`` of the sheet at ``index``, given the suspected changes on it.

    The risk grows with a pixel's doubt up to ``_DISPUTED_RISK``, and inside a suspected change from there with its
    likelihood. A sheet without a photo has no ``doubts``.
    """
    sheet, chosen = mosaic.sheets[index], changes["suggested"] >= 0
    rasterizer = Rasterizer(changes["geometry"][chosen], mosaic.pixel_transform(sheet), sheet.grid.shape)
    risks = np.append(_DISPUTED_RISK + (1 - _DISPUTED_RISK) * changes["likelihood"][chosen], 0).astype(np.float32)
    codes = np.append(np.array(sheet.legend.codes)[changes["suggested"][chosen]], 0)
    bands = Bands.of_classes("runner_up", sheet.legend), Bands(["risk"], mantissa_bits=_RISK_BITS)
    with ExitStack() as stack:
        reader = stack.enter_context(open_mosaic_sheet(mosaic, index))
        runner_up, uncertainty = (
            stack.enter_context(new_raster(x.temporary, x.target, sheet.grid, own, x.tags.encode(), _SIDE))
            for x, own in zip(map(files.__getitem__, RASTER_KINDS), bands)
        )
        for window in progress.over(blocks(sheet.grid.shape, _SIDE, _SIDE)):
            valid, labels = reader.raster.read(window) != NO_CLASS, rasterizer.labels(window)
            doubt = doubts.read(window) if doubts else np.zeros(valid.shape, np.float32)
            risk = np.maximum(risks[labels], _LEAST_RISK + (_DISPUTED_RISK - _LEAST_RISK) * doubt**2)
            uncertainty.write(window, risk[None], valid)
            runner_up.write(window, codes[labels], valid & (labels >= 0))
