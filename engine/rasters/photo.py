"""An orthophoto as a network wants it: the right bands, scaled to 0–1, with a validity mask."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader
from rasterio.windows import Window
from scipy import ndimage

from ..errors import MapTriageError
from ..progress import Progress
from .grid import Grid
from .reading import read, read_valid, strips

RGB = ("red", "green", "blue")
_FULL_SCALES = (255.0, 1023.0, 2047.0, 4095.0, 16383.0, 65535.0)
_OUTLIER_SHARE = 0.005
"""Glints and hot pixels up to this share of a photo are clipped, and do not darken all the rest."""


def choose_bands(dataset: DatasetReader, needed: Sequence[str], chosen: Sequence[int]) -> list[int]:
    """Band numbers for a model whose inputs are named ``needed``: those chosen, else by colour tag, else in order."""
    if dataset.dtypes[0].startswith("complex"):
        raise MapTriageError("pixel_type", path=dataset.name, dtype=dataset.dtypes[0])
    if dataset.colorinterp[0] == ColorInterp.palette:
        raise MapTriageError("palette_photo", path=dataset.name)
    if chosen:
        if len(chosen) != len(needed):
            raise MapTriageError("band_count", count=len(chosen), needed=len(needed))
        if max(chosen) > dataset.count:
            raise MapTriageError("band_missing", path=dataset.name, count=dataset.count, band=max(chosen))
        return list(chosen)
    tags = [tag.name for tag in dataset.colorinterp]
    if set(needed) <= set(tags):
        return [tags.index(name) + 1 for name in needed]
    usable = [band for band, tag in enumerate(tags, 1) if tag != "alpha"]
    if len(usable) < len(needed):
        example = ",".join(str(band if dataset.count >= len(needed) else 1) for band in range(1, len(needed) + 1))
        raise MapTriageError("too_few_bands", path=dataset.name, count=len(usable), needed=len(needed), example=example)
    return usable[: len(needed)]


@dataclass(frozen=True)
class Survey:
    """What one reading of a whole photo finds. ``full_scale`` is the smallest usual range that holds its values."""

    digest: str
    valid_pixels: int
    dtype: str
    full_scale: float


@dataclass(frozen=True)
class Photo:
    """``full_scale`` is the pixel value that becomes 1."""

    dataset: DatasetReader
    bands: list[int]
    full_scale: float = 255.0

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Float32 pixels in 0–1, bands first, and the mask of valid ones. Others are filled in from those."""
        values, valid = self._raw(window)
        pixels = np.clip(values.astype(np.float32) / np.float32(self.full_scale), 0, 1)
        return fill_gaps(pixels, valid), valid

    def valid(self, window: Window) -> np.ndarray:
        return self._raw(window)[1]

    def _raw(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        dataset = self.dataset
        values = read(dataset, self.bands, window)
        valid = np.isfinite(values).all(axis=0)
        alphas = [band for band, tag in enumerate(dataset.colorinterp, 1) if tag == ColorInterp.alpha]
        # GDAL heeds only one of mask, nodata and alpha. All three count here, except an alpha band used as input.
        if not any(band in self.bands for band in alphas):
            valid &= read_valid(dataset, self.bands, window)
            for band in alphas:
                valid &= read(dataset, band, window) != 0
        if dataset.nodata is not None:
            valid &= (values != dataset.nodata).any(axis=0)
        return values, valid

    def survey(self, progress: Progress) -> Survey:
        """Read every pixel, so that a damaged file is found before any work is spent on it."""
        digest = hashlib.sha256(repr(Grid.of(self.dataset).describe()).encode())
        dtype = np.dtype(self.dataset.dtypes[self.bands[0] - 1])
        # Floats may overshoot their range, as resampling makes them.
        scales, slack = ((1.0, *_FULL_SCALES), 1.5) if dtype.kind == "f" else (_FULL_SCALES, 1)
        valid_pixels, brightest, above = 0, 0.0, np.zeros(len(scales))
        for window in progress.over(strips(self.dataset.shape)):
            values, valid = self._raw(window)
            digest.update(values.tobytes())
            digest.update(valid.tobytes())
            valid_pixels += int(valid.sum())
            if dtype != np.uint8:
                real = values[valid & (values != self.dataset.nodata)]
                brightest = max(brightest, float(real.max(initial=0)))
                above += [np.count_nonzero(real > slack * scale) for scale in scales]
        allowed = _OUTLIER_SHARE * valid_pixels * len(self.bands)
        full_scale = next((scale for scale, count in zip(scales, above) if count <= allowed), brightest)
        return Survey(digest.hexdigest(), valid_pixels, dtype.name, full_scale)


def fill_gaps(pixels: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Mirror the valid pixels into the others, so that the network sees no black edge along a collar."""
    if valid.all():
        return pixels
    if not valid.any():
        return np.zeros_like(pixels)
    nearest = ndimage.distance_transform_edt(~valid, return_distances=False, return_indices=True)
    limits = np.array(valid.shape).reshape(2, 1, 1) - 1
    mirrored = np.clip(2 * nearest - np.indices(valid.shape), 0, limits)
    rows, cols = np.where(valid[mirrored[0], mirrored[1]], mirrored, nearest)
    return np.ascontiguousarray(pixels[:, rows, cols])
