"""Reading any photo as red, green and blue in 0–1, at its own resolution or a coarser one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.enums import Resampling
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..geometry.boxes import Box
from ..rasters.bands import RGB, band_tags, choose_bands, palette_of
from ..rasters.grid import Grid
from ..rasters.photo import Photo
from ..rasters.reading import open_raster, window_of

_LATTICE, _PATCH = 7, 32
_CLIPPED_SHARE = 0.005

ValueRange = tuple[float, float]


@dataclass(frozen=True)
class RgbPhoto:
    """How to read a photo as a colour picture. One with fewer than three bands is grey. The file is not kept open.

    Attributes:
        path: The file.
        grid: Its size and georeferencing.
        bands: The numbers of its red, green and blue bands.
        masks: The numbers of the alpha bands that are used as masks.
        dtype: The type of its values.
        value_range: The values of black and white, or None if the sampled pixels do not tell.
    """

    path: Path
    grid: Grid
    bands: list[int]
    masks: tuple[int, ...]
    dtype: np.dtype
    value_range: ValueRange | None

    @classmethod
    def of(cls, path: Path) -> RgbPhoto:
        """Look at a photo's bands and at a sample of its pixels, or raise ``MapTriageError`` if it cannot be read."""
        with open_raster(path) as dataset:
            is_grey = sum(tag != "alpha" for tag in band_tags(dataset)) < len(RGB)
            photo = Photo.of(dataset, choose_bands(dataset, RGB, [1] * len(RGB) if is_grey else ()))
            value_range = (0.0, 255.0) if photo.dtype == np.uint8 else _sampled_range(photo)
            return cls(path, Grid.of(dataset), photo.bands, photo.masks, photo.dtype, value_range)

    def read(self, box: Box, step: float, like: RgbPhoto) -> np.ndarray:
        """Return a box as (band, row, column), with NaN where it is not valid. Each ``step`` pixels are averaged.

        It is brightened as the photo ``like`` is, if that has the same type, so that no seam shows between the two.
        """
        window = window_of(box)
        with open_raster(self.path) as dataset:
            photo = Photo(dataset, self.bands, self.masks)
            if step >= 1.5:
                shape = max(1, round(window.height / step)), max(1, round(window.width / step))
                photo = replace(photo, dataset=_ReducedDataset(dataset, shape))
            values, valid = photo.raw(window)
        known = like.value_range if like.dtype == self.dtype else None
        black, white = known or self.value_range or _range_of(values[:, valid]) or (0.0, 1.0)
        return np.where(valid, ((values.astype(np.float32) - black) / (white - black)).clip(0, 1), np.float32(np.nan))


class _ReducedDataset:
    """A dataset that returns every window in ``shape`` pixels. GDAL reads from overviews if there are any."""

    def __init__(self, dataset: DatasetReader, shape: tuple[int, int]) -> None:
        self._dataset, self._shape = dataset, shape
        self._resampling = Resampling.average if palette_of(dataset) is None else Resampling.nearest

    def __getattr__(self, name: str) -> Any:
        return getattr(self._dataset, name)

    def read(self, bands: int | list[int], window: Window) -> Any:
        shape = *np.shape(bands), *self._shape
        return self._dataset.read(bands, window=window, out_shape=shape, resampling=self._resampling)

    def read_masks(self, bands: list[int], window: Window) -> Any:
        return self._dataset.read_masks(bands, window=window, out_shape=(len(bands), *self._shape))


def _sampled_range(photo: Photo) -> ValueRange | None:
    """Return the range of the valid values in small patches on a lattice over the photo."""
    height, width = (min(_PATCH, side) for side in photo.shape)
    tops, lefts = (np.linspace(0, n - size, _LATTICE).astype(int) for n, size in zip(photo.shape, (height, width)))
    patches = (photo.raw(Window(left, top, width, height)) for top, left in product(tops.tolist(), lefts.tolist()))
    return _range_of(np.concatenate([values[:, valid] for values, valid in patches], axis=1))


def _range_of(values: np.ndarray) -> ValueRange | None:
    """Return the values of black and white. Black is 0 unless many values are negative."""
    low, high = np.quantile(values, (_CLIPPED_SHARE, 1 - _CLIPPED_SHARE)).tolist() if values.size else (0, 0)
    black = min(0.0, low)
    return (black, high + (high - black) / 5) if high > black else None
