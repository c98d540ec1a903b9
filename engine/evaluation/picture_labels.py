"""The reference labels of an evaluation, without those that lie on a photo's collar."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..datasets.labels import Labels, OpenTile
from ..datasets.tiles import Tile
from ..legend import NO_CLASS, Legend
from ..options import EvaluateOptions
from ..progress import Progress
from ..rasters.bands import band_tags
from ..rasters.collar import Collars
from ..rasters.photo import Photo


class PictureLabels(Labels):
    """Opens tiles so that a collar is unlabelled, and no model or stored prediction is scored on it."""

    def __init__(self, legend: Legend, options: EvaluateOptions, progress: Progress | None = None) -> None:
        super().__init__(legend, options, progress)
        self._alpha, self._collar = options.alpha, options.collar
        self._collars: dict[Path, Collars] = {}

    @property
    def collared(self) -> list[Path]:
        """The photos opened so far that have a collar."""
        return [path for path, collars in self._collars.items() if collars.found]

    @contextmanager
    def open(self, tile: Tile) -> Iterator[OpenTile]:
        """Open a tile's files. Each photo's first three bands are searched for a collar once."""
        with super().open(tile) as opened:
            bands = [band for band, tag in enumerate(band_tags(opened.base_raster), 1) if tag != "alpha"][:3]
            if tile.image is None or not bands or self._collar == "keep":
                yield opened
                return
            photo = Photo.of(opened.base_raster, bands, self._alpha)
            if tile.image not in self._collars:
                self._collars[tile.image] = photo.without_collar(self._collar, Progress.of(None)).collars
            photo = replace(photo, collars=self._collars[tile.image])

            def labels(window: Window) -> np.ndarray:
                return np.where(photo.valid(window), opened.labels(window), np.uint8(NO_CLASS))

            yield replace(opened, labels=labels) if photo.collars.found else opened
