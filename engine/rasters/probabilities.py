"""Reading the probabilities of any tool, whatever their type, scale and band order."""

from __future__ import annotations

import re

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import Legend
from .reading import read, read_decimated, read_valid

_ROUNDED_AWAY = 0.25
"""What a stored 0 stands for, in steps. Taken as certainty, one rounded pixel would outweigh thousands in the NLL."""
_FEWEST_STEPS = 50


def band_descriptions(raster: DatasetReader) -> list[str]:
    """Without a lead such as ``prob_``. A band that has no name gives an empty one."""
    lead = re.compile(r"^(p|prob[a-z]*|class)[ _]", re.IGNORECASE)
    return [lead.sub("", " ".join((name or "").split())) for name in raster.descriptions]


def probability_bands(raster: DatasetReader, legend: Legend) -> list[int]:
    """Each class's band: by the bands' names or codes if they are all the legend's, and else in order."""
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
    """All bands but a true alpha. GDAL calls the last of four byte bands alpha even where it is a class."""
    bands = list(raster.indexes)
    if len(bands) > 1 and raster.colorinterp[-1] == ColorInterp.alpha:
        values = read_decimated(raster, bands).astype(np.float32)
        shown = values[-1] > 0
        if shown.any() and len(np.unique(values[-1][shown])) == 1 and values[:-1, shown].any():
            return bands[:-1]
    return bands


def are_even(sums: np.ndarray, bands: int) -> bool:
    """Whether whole numbers sum to one total, but for rounding."""
    return bool(sums.max() - sums.min() <= 0.2 * sums.max() + bands)


def valid_pixels(raster: DatasetReader, bands: list[int], window: Window) -> np.ndarray | bool:
    """By the raster's nodata value or mask."""
    flags = raster.mask_flag_enums[0]
    masked = MaskFlags.per_dataset in flags and not (MaskFlags.alpha in flags and raster.count in bands)
    return read_valid(raster, bands, window) if masked or np.isfinite(raster.nodata or np.nan) else True


def read_probabilities(raster: DatasetReader, bands: list[int], window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Percentages, bytes and the like are divided by their sum. A pixel that sums to 0 is not valid."""
    values = read(raster, bands, window, out_dtype=np.float32)
    sums = values.sum(axis=0)
    valid = np.isfinite(sums) & (sums != 0) & valid_pixels(raster, bands, window)
    if not valid.all():
        values[:, ~valid], sums[~valid] = 1 / len(bands), 1
    if values.min() < 0:
        raise MapTriageError("not_probabilities", path=raster.name)
    if "int" in raster.dtypes[0] and valid.any():
        if not are_even(sums[valid], len(bands)):
            least, most = int(sums[valid].min()), int(sums[valid].max())
            raise MapTriageError("uneven_sums", path=raster.name, least=least, most=most)
        if sums[valid].max() >= _FEWEST_STEPS:
            sums = np.maximum(values, _ROUNDED_AWAY, out=values).sum(axis=0)
    unscaled = np.abs(sums - 1) > 1e-3
    return values / np.where(unscaled, sums, np.float32(1)) if unscaled.any() else values, valid


def read_sigmoid(raster: DatasetReader, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """The first band on its own scale, with 0 where it is not valid."""
    values = read(raster, 1, window, out_dtype=np.float32)
    valid = np.isfinite(values) & valid_pixels(raster, [1], window)
    values[~valid] = 0
    if values.min() < 0:
        raise MapTriageError("not_probabilities", path=raster.name)
    return values, valid
