"""Reading the probabilities and measures of any tool, whatever their type and band order."""

from __future__ import annotations

import re

import numpy as np
from rasterio.enums import MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import Legend
from ..rasters.reading import read, read_valid
from .detection import LARGEST

_ROUNDED_AWAY = 0.25
"""What a stored 0 stands for, in steps. Taken as certainty, one rounded pixel would outweigh thousands in the NLL."""
_FEWEST_STEPS = 50


def probability_bands(raster: DatasetReader, legend: Legend) -> list[int]:
    """Each class's band: by the bands' names or codes if they are all the legend's, and else in order."""
    names = [re.sub(r"^(p|prob[a-z]*|class)[ _]", "", (name or "").strip().casefold()) for name in raster.descriptions]
    classes = [name.casefold() for name in legend.names]
    for wanted in (classes, list(map(str, legend.codes))):
        if set(names) == set(wanted):
            return [names.index(name) + 1 for name in wanted]
    if any(name in classes and name != own for name, own in zip(names, classes)):
        found = ", ".join(name or "unnamed" for name in raster.descriptions)
        raise MapTriageError("band_order", path=raster.name, found=found, wanted=", ".join(legend.names))
    return list(raster.indexes)


def measure_bands(raster: DatasetReader | None) -> dict[str, int]:
    return {(name or "").strip().lower(): band for band, name in enumerate(raster.descriptions if raster else (), 1)}


def read_probabilities(raster: DatasetReader, bands: list[int], window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Percentages, bytes and the like are divided by their sum. A pixel that sums to 0 is not valid."""
    values = read(raster, bands, window, out_dtype=np.float32)
    sums = values.sum(axis=0)
    valid = np.isfinite(sums) & (sums != 0)
    if MaskFlags.per_dataset in raster.mask_flag_enums[0] or np.isfinite(raster.nodata or np.nan):
        valid &= read_valid(raster, bands, window)
    if not valid.all():
        values[:, ~valid], sums[~valid] = 1 / len(bands), 1
    if values.min() < 0:
        raise MapTriageError("not_probabilities", path=raster.name)
    if "int" in raster.dtypes[0] and valid.any():
        least, most = sums[valid].min(), sums[valid].max()
        if most - least > 0.2 * most + len(bands):
            raise MapTriageError("uneven_sums", path=raster.name, least=int(least), most=int(most))
        if most >= _FEWEST_STEPS:
            sums = np.maximum(values, _ROUNDED_AWAY, out=values).sum(axis=0)
    unscaled = np.abs(sums - 1) > 1e-3
    return values / np.where(unscaled, sums, np.float32(1)) if unscaled.any() else values, valid


def read_measure(raster: DatasetReader, name: str, band: int, window: Window, valid: np.ndarray) -> np.ndarray:
    values = read(raster, band, window, out_dtype=np.float32)
    if (valid & ~np.isfinite(values)).any():
        raise MapTriageError("measure_gaps", path=raster.name, measure=name)
    # BALD is a difference, which rounding can leave just under 0.
    if (valid & ((values < -1e-3) | (values > LARGEST))).any():
        raise MapTriageError("measure_range", path=raster.name, measure=name, limit=LARGEST)
    return values
