"""Reading class probability rasters from any tool, whatever their data type, scale and band order."""

from __future__ import annotations

import re

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import Legend
from .reading import read, read_decimated, read_valid

_STORED_ZERO = 0.25
"""The value that replaces a 0 in an integer raster, in quantisation steps.

If a rounded 0 were taken as certain, one pixel would outweigh thousands in the negative log-likelihood.
"""
_MIN_STEPS = 50
"""Zeros are replaced only where the bands sum to at least this many steps."""


def band_descriptions(raster: DatasetReader) -> list[str]:
    """Return each band's description without a prefix such as ``prob_``. An unnamed band gives an empty string."""
    prefix = re.compile(r"^(p|prob[a-z]*|class)[ _]", re.IGNORECASE)
    return [prefix.sub("", " ".join((name or "").split())) for name in raster.descriptions]


def probability_bands(raster: DatasetReader, legend: Legend) -> list[int]:
    """Return the band number of each class, in the legend's order.

    Bands are matched by description if the descriptions are exactly the legend's names or codes. Otherwise they are
    taken in order, and a band that is named after another class raises ``MapTriageError``.
    """
    names = [name.casefold() for name in band_descriptions(raster)]
    classes = [name.casefold() for name in legend.names]
    for wanted in (classes, list(map(str, legend.codes))):
        if set(names) == set(wanted):
            return [names.index(name) + 1 for name in wanted]
    if any(name in classes and name != own for name, own in zip(names, classes)):
        found = ", ".join(name or "unnamed" for name in raster.descriptions)
        raise MapTriageError("band_order", path=raster.name, found=found, wanted=", ".join(legend.names))
    return list(raster.indexes)


def class_bands_of(raster: DatasetReader) -> list[int]:
    """Return the numbers of the bands that hold probabilities, which are all but a real alpha band.

    GDAL tags the last of four byte bands as alpha even where it holds a class, so the band's values are checked too.
    """
    bands = list(raster.indexes)
    if len(bands) > 1 and raster.colorinterp[-1] == ColorInterp.alpha:
        values = read_decimated(raster, bands).astype(np.float32)
        shown = values[-1] > 0
        if shown.any() and len(np.unique(values[-1][shown])) == 1 and values[:-1, shown].any():
            return bands[:-1]
    return bands


def sums_are_constant(sums: np.ndarray, bands: int) -> bool:
    """Return whether the pixels' ``sums`` over the bands are about equal: within 20% plus one step for each band."""
    return bool(sums.max() - sums.min() <= 0.2 * sums.max() + bands)


def valid_pixels(raster: DatasetReader, bands: list[int], window: Window) -> np.ndarray | bool:
    """Return the validity mask of ``window`` from the raster's nodata value or mask, or True if it has neither."""
    flags = raster.mask_flag_enums[0]
    masked = MaskFlags.per_dataset in flags and not (MaskFlags.alpha in flags and raster.count in bands)
    return read_valid(raster, bands, window) if masked or np.isfinite(raster.nodata or np.nan) else True


def read_probabilities(raster: DatasetReader, bands: list[int], window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Return float32 probabilities of shape (bands, rows, columns), and the mask of valid pixels.

    Percentages, bytes and the like are divided by their sum. A pixel that sums to 0 is invalid, and invalid pixels get
    equal probabilities. Negative values, or integers whose sums vary too much, raise ``MapTriageError``.
    """
    values = read(raster, bands, window, out_dtype=np.float32)
    sums = values.sum(axis=0)
    valid = np.isfinite(sums) & (sums != 0) & valid_pixels(raster, bands, window)
    if not valid.all():
        values[:, ~valid], sums[~valid] = 1 / len(bands), 1
    if values.min() < 0:
        raise MapTriageError("not_probabilities", path=raster.name)
    if "int" in raster.dtypes[0] and valid.any():
        if not sums_are_constant(sums[valid], len(bands)):
            least, most = int(sums[valid].min()), int(sums[valid].max())
            raise MapTriageError("uneven_sums", path=raster.name, least=least, most=most)
        if sums[valid].max() >= _MIN_STEPS:
            sums = np.maximum(values, _STORED_ZERO, out=values).sum(axis=0)
    unscaled = np.abs(sums - 1) > 1e-3
    return values / np.where(unscaled, sums, np.float32(1)) if unscaled.any() else values, valid


def read_sigmoid(raster: DatasetReader, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Return the first band as unscaled float32 with 0 at invalid pixels, and the mask of valid pixels."""
    values = read(raster, 1, window, out_dtype=np.float32)
    valid = np.isfinite(values) & valid_pixels(raster, [1], window)
    values[~valid] = 0
    if values.min() < 0:
        raise MapTriageError("not_probabilities", path=raster.name)
    return values, valid
