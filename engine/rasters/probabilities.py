"""Reading class probability rasters from any tool, whatever their data type, scale and band order."""

from __future__ import annotations

import re

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import Legend
from ..progress import Progress
from .fill_values import NO_FILL, FillValues
from .reading import read, read_decimated, read_valid, strips

SCALES = (1, 100, 255, 1000, 10_000, 65_535)
"""The values that tools store for a probability of 1."""
_STORED_ZERO = 0.25
"""The value that replaces a 0 in an integer raster, in quantisation steps.

If a rounded 0 were taken as certain, one pixel would outweigh thousands in the negative log-likelihood.
"""
_MIN_STEPS = 50
"""Zeros are replaced only where the bands sum to at least this many steps."""
_LARGEST_SHARE = 1.001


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


def sums_fit_a_scale(least: float, most: float, steps: int) -> bool:
    """Return whether sums from ``least`` to ``most`` are all near one of ``SCALES``.

    They may miss it by 3% and, if the bands hold whole numbers, by ``steps`` for their rounding.
    """
    return any(max(scale - least, most - scale) <= 0.03 * scale + steps * (scale > 1) for scale in SCALES)


def check_sums(raster: DatasetReader, bands: list[int], progress: Progress, fill: FillValues = NO_FILL) -> None:
    """Read a whole raster of probabilities, and warn if its bands do not sum to 1 on a usual scale.

    Negative values, and sums that vary too much for probabilities, raise ``MapTriageError``.
    """
    least, most, largest = np.inf, 0.0, 0.0
    for window in progress.over(strips((raster.height, raster.width * len(bands)))):
        values, sums, valid = _read_stored(raster, bands, Window(0, window.row_off, raster.width, window.height), fill)
        if valid.any():
            least, most = min(least, float(sums[valid].min())), max(most, float(sums[valid].max()))
            largest = max(largest, float(values.max()))
    if most and not sums_fit_a_scale(least, most, len(bands) * (largest > _LARGEST_SHARE)):
        _require_even_sums(raster, np.array([least, most]), len(bands), largest)
        progress.warn(MapTriageError("sums_rescaled", path=raster.name, least=f"{least:.4g}", most=f"{most:.4g}"))


def valid_pixels(raster: DatasetReader, bands: list[int], window: Window) -> np.ndarray | bool:
    """Return the validity mask of ``window`` from the raster's nodata value or mask, or True if it has neither."""
    flags = raster.mask_flag_enums[0]
    masked = MaskFlags.per_dataset in flags and not (MaskFlags.alpha in flags and raster.count in bands)
    return read_valid(raster, bands, window) if masked or np.isfinite(raster.nodata or np.nan) else True


def _read_stored(
    raster: DatasetReader, bands: list[int], window: Window, fill: FillValues
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the bands as float32, their sums, and the mask of valid pixels. Invalid pixels get equal shares of 1."""
    values = read(raster, bands, window, out_dtype=np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        sums = values.sum(axis=0)
    valid = np.isfinite(sums) & (sums != 0) & valid_pixels(raster, bands, window) & ~fill.mask(values)
    if not valid.all():
        values[:, ~valid], sums[~valid] = 1 / len(bands), 1
    if values.min() < 0:
        raise MapTriageError("not_probabilities", path=raster.name)
    return values, sums, valid


def _require_even_sums(raster: DatasetReader, sums: np.ndarray, bands: int, largest: float) -> None:
    """Refuse sums that vary, unless the values are floats up to 1, as a model's independent sigmoids are."""
    whole = "int" in raster.dtypes[0]
    if (whole or largest > _LARGEST_SHARE) and not sums_are_constant(sums, bands * (whole or largest > _MIN_STEPS)):
        least, most = (int(x) if whole else round(float(x), 2) for x in (sums.min(), sums.max()))
        raise MapTriageError("uneven_sums", path=raster.name, least=least, most=most)


def read_probabilities(
    raster: DatasetReader, bands: list[int], window: Window, fill: FillValues = NO_FILL
) -> tuple[np.ndarray, np.ndarray]:
    """Return float32 probabilities of shape (bands, rows, columns), and the mask of valid pixels.

    Percentages, bytes and the like are divided by their sum. A pixel that sums to 0 or is ``fill`` is invalid, and
    invalid pixels get equal probabilities. Negative values, or values above 1 whose sums vary too much, raise
    ``MapTriageError``.
    """
    values, sums, valid = _read_stored(raster, bands, window, fill)
    if valid.any():
        _require_even_sums(raster, sums[valid], len(bands), float(values.max()))
        if "int" in raster.dtypes[0] and sums[valid].max() >= _MIN_STEPS:
            sums = np.maximum(values, _STORED_ZERO, out=values).sum(axis=0)
    unscaled = np.abs(sums - 1) > 1e-3
    return values / np.where(unscaled, sums, np.float32(1)) if unscaled.any() else values, valid


def read_sigmoid(raster: DatasetReader, window: Window, fill: FillValues = NO_FILL) -> tuple[np.ndarray, np.ndarray]:
    """Return the first band as unscaled float32 with 0 at invalid pixels, and the mask of valid pixels."""
    values = read(raster, 1, window, out_dtype=np.float32)
    valid = np.isfinite(values) & valid_pixels(raster, [1], window) & ~fill.mask(values[None])
    values[~valid] = 0
    if values.min() < 0:
        raise MapTriageError("not_probabilities", path=raster.name)
    return values, valid
