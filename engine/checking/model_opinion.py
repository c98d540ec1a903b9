"""A model's second opinion: its probabilities for the cells, and their mixture with the map's own classifier."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..external.probability_raster import ProbabilityRaster
from ..inference.segmenter import Segmenter
from ..models.taught.features import CELL
from ..options import SegmentOptions
from ..progress import Progress
from ..rasters.reading import open_raster
from ..rasters.tags import KINDS
from .scratch import ScratchArray
from .sheet import ComparedSheet, in_cells

_WEIGHTS = (0.15, 0.25, 0.35, 0.5, 0.65)
"""The shares that the model may have in the mixture. Each of the two opinions always counts."""


@dataclass(frozen=True)
class Mixture:
    """The rule that combines the probabilities of the map's own classifier with a model's.

    A model class's probability is shared among the map classes that it is paired with, in the proportions of the map's
    classifier. So a model that knows only "vegetation" never argues between forest and grass.

    Attributes:
        pairs: Whether two classes correspond, of shape (map classes, model classes).
        weight: The model's share.
    """

    pairs: np.ndarray
    weight: float = _WEIGHTS[2]

    @property
    def paired(self) -> np.ndarray:
        """A mask of the map's classes that the model knows."""
        return np.asarray(self.pairs.any(axis=1))

    def fitted(self, own: np.ndarray, opinions: np.ndarray, labels: np.ndarray) -> Mixture:
        """Return the mixture under which the labels are likeliest, given their held-out probabilities ``own``."""
        mixtures, taught = [replace(self, weight=weight) for weight in _WEIGHTS], np.ones(len(self.pairs), bool)
        return max(mixtures, key=lambda x: np.log(x(own, opinions, taught)[np.arange(len(own)), labels] + 0.01).sum())

    def __call__(self, own: np.ndarray, opinions: np.ndarray, taught: np.ndarray) -> np.ndarray:
        """Combine probabilities (..., class) with the model's (..., model class), which are NaN where it has none.

        A class that is not ``taught`` has the model's probability alone.
        """
        pairs, opinions, own = self.pairs.astype(np.float32), np.nan_to_num(opinions), own + np.float32(1e-4)
        told = own * ((opinions / (own @ pairs).clip(1e-6)) @ pairs.T)
        # The model says nothing about the classes that it lacks, nor by a class of its own that is unpaired.
        told *= (own * self.paired).sum(axis=-1, keepdims=True)
        told += own * (~self.paired + self.paired * (1 - opinions @ pairs.any(axis=0).astype(np.float32))[..., None])
        mixed = np.where(taught, own + np.float32(self.weight) * (told - own), told / (1.01 - told).clip(0.01))
        return np.asarray(mixed / mixed.sum(axis=-1, keepdims=True), np.float32)


class ModelOpinions:
    """A runner of a model over the photos. Its rasters go into ``folder``, and each photo is segmented once."""

    def __init__(self, options: SegmentOptions, folder: Path, progress: Progress) -> None:
        self._segmenter, self._folder = Segmenter(options, progress), folder
        self._rasters: dict[Path, ProbabilityRaster] = {}

    def on_cells(self, sheet: ComparedSheet, photos: Sequence[Path], path: Path, progress: Progress) -> ScratchArray:
        """Return the mean probabilities in each cell of a sheet, in an array at ``path``. The first photo counts."""
        rasters = [self._raster(photo, part) for photo, part in progress.part(0, 0.9).shares(photos)]
        rows, cols = sheet.cell_shape
        grid = sheet.photo.grid
        opinion = ScratchArray(path, (rows, cols, len(self._segmenter.model.legend)), "f2")
        for window in progress.part(0.9, 1).over(sheet.windows):
            cells, merged = in_cells(window), np.full((), np.nan, np.float32)
            for raster in rasters:
                # A raster that is matched only by its size has its cells on its own grid.
                base = raster.grid if raster.is_on(grid) else grid
                target = base.over(Window(0, 0, cols * CELL, rows * CELL), (rows, cols))
                with open_raster(raster.path) as dataset:
                    merged = np.where(np.isnan(merged), raster.read(dataset, target, sheet.photo.path, cells), merged)
            opinion.write(
                cells, np.moveaxis(np.broadcast_to(merged, (opinion.shape[2], cells.height, cells.width)), 0, 2)
            )
        return opinion

    def _raster(self, photo: Path, progress: Progress) -> ProbabilityRaster:
        if photo not in self._rasters:
            targets = {kind: self._folder / f"model{len(self._rasters)}_{kind}.tif" for kind in KINDS}
            self._segmenter.segment(photo, targets, progress.part(0, 0.95))
            self._rasters[photo] = ProbabilityRaster(targets["probabilities"], progress.part(0.95, 1))
        return self._rasters[photo]
