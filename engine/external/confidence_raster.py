"""Reading a raster of confidence, which is the probability that a classifier gave to the class that it mapped."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..files.atomic import signature
from ..files.paths import absolute
from ..legend import Legend
from ..progress import Progress
from ..rasters.fill_values import NO_FILL, FillValues
from ..rasters.grid import Grid
from ..rasters.probabilities import SCALES, valid_pixels
from ..rasters.reading import open_raster, pixel_digest, read, read_tags, strips
from .band_roles import BandRoles
from .probability_raster import ModelClasses, ProbabilityRaster

_BYTE_FILL = 255
_LARGEST_CODE = 20
"""Whole numbers that never exceed this are class codes, since no classifier is that unsure everywhere."""


class ConfidenceRaster(ProbabilityRaster):
    """One band of confidence, read as the probabilities of two outcomes: the mapped class is wrong, or it is right.

    ``fill`` marks pixels without confidence, apart from the values 0 and 1, which are ordinary confidences.

    Attributes:
        full_scale: The value that means certainty.
        guessed: Whether the file leaves ``full_scale`` open.
    """

    def __init__(self, path: Path, band: int, progress: Progress, fill: FillValues) -> None:
        self.path, self._bands, self.tags, self.label_band = path, [band], None, None
        self._fill = FillValues(tuple(number for number in fill.numbers if number not in (0, 1)))
        outcomes = Legend.from_json([{"code": 0, "name": "Wrong"}, {"code": 1, "name": "Right"}], path)
        self.classes = ModelClasses(outcomes, named=False, coded=False, sigmoid=True)
        with open_raster(path) as raster:
            self.grid = Grid.of(raster)
            self.full_scale, self.guessed = self._find_scale(raster, progress.part(0, 0))
            self.digest = signature("confidence", pixel_digest(raster, progress), band, repr(self._fill))

    def _stored(self, raster: DatasetReader, window: Window) -> tuple[np.ndarray, np.ndarray]:
        values = read(raster, self._bands, window, out_dtype=np.float32)
        return values[0], np.isfinite(values[0]) & valid_pixels(raster, self._bands, window) & ~self._fill.mask(values)

    def _find_scale(self, raster: DatasetReader, progress: Progress) -> tuple[float, bool]:
        """Return the value that means certainty, and whether it is a guess.

        Percentages with a gap up to 255 are percentages with that fill value, and not bytes.
        """
        largest, has_byte_fill = 0.0, False
        for window in progress.over(strips(raster.shape)):
            values, valid = self._stored(raster, window)
            values = values[valid]
            for value in values[(values < 0) | (values > SCALES[-1])][:1]:
                raise MapTriageError("confidence_range", path=self.path, value=f"{value:.10g}")
            has_byte_fill = has_byte_fill or bool((values == _BYTE_FILL).any())
            largest = max(largest, float(values[values != _BYTE_FILL].max(initial=0)))
        if has_byte_fill and 0 < largest <= 100:
            self._fill = FillValues((*self._fill.numbers, _BYTE_FILL))
        elif has_byte_fill:
            largest = max(largest, _BYTE_FILL)
        factor = raster.scales[self._bands[0] - 1]
        stated = [1 / factor] if 0 < factor < 1 else []
        scale = next(scale for scale in (*stated, *SCALES) if largest <= scale * 1.001)
        if 2 <= largest <= _LARGEST_CODE and not (largest % 1 or stated):
            raise MapTriageError("not_confidence", path=self.path)
        if scale == 100 and largest < 2 and not stated:
            raise MapTriageError("confidence_range", path=self.path, value=f"{largest:.7g}")
        return float(scale), scale not in (1, *stated)

    def _read(self, raster: DatasetReader, window: Window) -> tuple[np.ndarray, np.ndarray]:
        values, valid = self._stored(raster, window)
        values = np.where(valid, np.minimum(values / np.float32(self.full_scale), 1), np.float32(0))
        return np.stack([1 - values, values]), valid


def confidence_source(source: str, class_bands: dict[Path, int | None]) -> tuple[Path, int]:
    """Return the file and the band that ``file`` or ``file|band=N`` names.

    Without a number, the band is the only one, or the one that is named as confidence. ``class_bands`` has the class
    band of each map, which is not a candidate.
    """
    match = re.fullmatch(r"(.*)\|band=0*([1-9][0-9]{0,4})", source, re.DOTALL)
    path = absolute(match[1] if match else source)
    with open_raster(path) as raster:
        roles = BandRoles(raster, NO_FILL)
        bands = [band for band in roles.bands if band != class_bands.get(path, 0)]
        if read_tags(path) or raster.colorinterp[bands[0] - 1 if bands else 0] == ColorInterp.palette:
            raise MapTriageError("not_confidence", path=path)
        if match and int(match[2]) > raster.count:
            raise MapTriageError("class_band_missing", path=path, count=raster.count, band=int(match[2]))
        if not (match or len(bands) == 1 or roles.confidence_band):
            raise MapTriageError("which_confidence_band", path=path, bands=roles.describe())
        band = int(match[2]) if match else roles.confidence_band or bands[0]
    if path in class_bands and class_bands[path] in (None, band):
        raise MapTriageError("not_confidence", path=path)
    return path, band


def read_confidences(
    sources: Sequence[tuple[Path, int]], fill: FillValues, progress: Progress
) -> list[ProbabilityRaster]:
    """Read the confidence rasters of one queue, and report the scale if it had to be guessed.

    Rasters whose scale is guessed share the largest, so that a doubtful sheet of bytes is not read as percentages.
    """
    rasters = [ConfidenceRaster(path, band, part, fill) for (path, band), part in progress.shares(sources)]
    guessed = [raster for raster in rasters if raster.guessed]
    scale = max((raster.full_scale for raster in guessed), default=1)
    for raster in guessed:
        raster.full_scale, raster.digest = scale, signature(raster.digest, scale)
        progress.warn(MapTriageError("confidence_scale", path=raster.path, value=int(scale)))
    return [*rasters]
