"""An orthophoto as a network wants it: the chosen bands, scaled to 0–1, with a validity mask."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rasterio.enums import MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..progress import Progress
from .bands import alpha_bands, masking_bands, palette_of
from .grid import Grid
from .reading import read, read_decimated, read_valid, strips
from .tags import SCALE_TAG
from .value_range import ValueRange


@dataclass(frozen=True)
class ImageStats:
    """What one reading of a photo finds. ``full_scale`` is the smallest usual range that holds its values."""

    digest: str
    valid_pixels: int
    dtype: str
    full_scale: float
    negative_share: float


@dataclass(frozen=True)
class Photo:
    """``masks`` are the alpha bands that count, and ``full_scale`` is the pixel value that becomes 1."""

    dataset: DatasetReader
    bands: list[int]
    masks: tuple[int, ...]
    full_scale: float = 255.0

    @classmethod
    def of(cls, dataset: DatasetReader, bands: list[int], alpha: str = "auto") -> Photo:
        """An alpha band that the model takes as input masks nothing."""
        as_input = set(bands) & set(alpha_bands(dataset)) and palette_of(dataset) is None
        return cls(dataset, bands, () if as_input else masking_bands(dataset, alpha))

    @property
    def shape(self) -> tuple[int, int]:
        return self.dataset.height, self.dataset.width

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(np.uint8 if self._palette is not None else self.dataset.dtypes[self.bands[0] - 1])

    @cached_property
    def _palette(self) -> np.ndarray | None:
        return palette_of(self.dataset)

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Float32 pixels in 0–1, bands first, and the mask of valid ones. Others are filled in from those."""
        values, valid = self.raw(window)
        return self.scaled(values, valid), valid

    def scaled(self, values: np.ndarray, valid: np.ndarray) -> np.ndarray:
        return fill_gaps(np.clip(values.astype(np.float32) / np.float32(self.full_scale), 0, 1), valid)

    def valid(self, window: Window) -> np.ndarray:
        return self.raw(window)[1]

    def raw(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """GDAL heeds only one of mask, nodata and alpha. All three count here."""
        dataset, stored = self.dataset, self.bands if self._palette is None else [1]
        values = read(dataset, stored, window)
        valid = np.isfinite(values).all(axis=0)
        if MaskFlags.alpha not in dataset.mask_flag_enums[0]:
            valid &= read_valid(dataset, stored, window)
        for band in alpha_bands(dataset):
            # Where a band that is no mask is 0 together with all colours, there is a collar all the same.
            valid &= (read(dataset, band, window) != 0) | (band not in self.masks and values.any(axis=0))
        if dataset.nodata is not None:
            valid &= (values != dataset.nodata).any(axis=0)
        if self._palette is not None:
            valid &= self._palette[3, values[0]] != 0
            values = self._palette[np.subtract(self.bands, 1)][:, values[0]]
        return values, valid

    def survey(self, progress: Progress, box: Window | None = None) -> ImageStats:
        """Read every pixel of ``box``, so that a damaged file is found before any work is spent on it.

        The brightness is that of the whole photo, since a part of it may be all water.
        """
        whole = Window(0, 0, *self.shape[::-1])
        box = box or whole
        digest = hashlib.sha256(repr(Grid.of(self.dataset).describe()).encode())
        dataset, judged, valid_pixels = self.dataset, self.dtype != np.uint8, 0
        bits = dataset.tags(1, "IMAGE_STRUCTURE").get("NBITS", "")
        brightness = ValueRange(int(bits) if bits.isdigit() and dataset.driver == "GTiff" else None)
        for strip in progress.over(strips((box.height, box.width))):
            values, valid = self.raw(Window(box.col_off, box.row_off + strip.row_off, strip.width, strip.height))
            digest.update(values.tobytes())
            digest.update(valid.tobytes())
            valid_pixels += int(valid.sum())
            if judged and box == whole:
                brightness.add(values[valid & (values != dataset.nodata)])
        if judged and box != whole:
            values = read_decimated(dataset, self.bands)
            brightness.add(values[np.isfinite(values) & (read_decimated(dataset, self.bands, masks=True) > 0)])
        scale = brightness.full_scale()
        with suppress(KeyError, ValueError):
            scale = max(1.0, float(dataset.tags()[SCALE_TAG]))
        return ImageStats(digest.hexdigest(), valid_pixels, self.dtype.name, scale, brightness.negative_share)


def fill_gaps(pixels: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Mirror the valid pixels into the others, so that the network sees no black edge along a collar."""
    if valid.all():
        return pixels
    if not valid.any():
        return np.zeros_like(pixels)
    from scipy import ndimage

    nearest = ndimage.distance_transform_edt(~valid, return_distances=False, return_indices=True)
    limits = np.array(valid.shape).reshape(2, 1, 1) - 1
    mirrored = np.clip(2 * nearest - np.indices(valid.shape), 0, limits)
    rows, cols = np.where(valid[mirrored[0], mirrored[1]], mirrored, nearest)
    return np.ascontiguousarray(pixels[:, rows, cols])
