"""Telling what the bands of a third-party raster hold: classes, a picture, probabilities or confidence."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from ..errors import MapTriageError
from ..legend import Legend
from ..rasters.class_codes import UNKNOWN, ClassCodes
from ..rasters.fill_values import FillValues
from ..rasters.probabilities import class_bands_of, sums_are_constant, sums_fit_a_scale
from ..rasters.reading import read_decimated

_CLASS_NAME = re.compile(r"(labels?|class(es|ification)?|pred[a-z]*|map|lulc|land[ _]?cover)", re.IGNORECASE)
_CONFIDENCE_NAME = re.compile(r"(.*confiden.*|conf|certainty|(max[ _]?)?prob(a|ability)?([ _]?max)?)", re.IGNORECASE)
_PICTURE_NAME = re.compile(r"((band|b|layer|channel)[ _.]?\d+|(vis-)?(red|green|blue)|[rgb]|gr[ae]y)?", re.IGNORECASE)
_MOST_CODES = 60
"""A band with more different values than this, which fill their range, may be graded probabilities."""
_FEW_CODES = 12
_LARGEST_SHARE = 1.001


@dataclass(frozen=True)
class LabelBand:
    """A band beside the probabilities that holds the winning class, as in a Dynamic World export.

    ``first`` is the value that stands for the first probability band, or None if the values do not count the bands.
    """

    band: int
    first: int | None


class BandRoles:
    """The evidence of what an open raster holds, from its band names and a decimated read of its values.

    Attributes:
        bands: The numbers of all bands but a real alpha band.
        names: The description of each of those, by number.
    """

    def __init__(self, raster: DatasetReader, fill: FillValues) -> None:
        self._raster, self.bands = raster, class_bands_of(raster)
        self.names = {band: (raster.descriptions[band - 1] or "").strip() for band in self.bands}
        self._picture = np.stack([read_decimated(raster, band) for band in self.bands])
        if self._picture.dtype.kind == "c":
            self._picture = self._picture.real
        tagged = FillValues(() if raster.nodata is None else (raster.nodata,))
        self._valid = np.isfinite(self._picture).all(axis=0) & ~fill.mask(self._picture) & ~tagged.mask(self._picture)

    def _values(self, bands: list[int]) -> np.ndarray:
        """Return a sample of shape (bands, pixels), without the pixels that are nodata, or 0 in all of ``bands``."""
        picture = self._picture[[self.bands.index(band) for band in bands]]
        return np.asarray(picture[:, self._valid & picture.any(axis=0)], np.float64)

    def describe(self) -> str:
        """Return the bands' numbers and names for a message."""
        listed = [f"{band} {name}".strip() for band, name in self.names.items()]
        return ", ".join(listed if len(listed) <= _MOST_CODES else [*listed[:3], "…", listed[-1]])

    @cached_property
    def confidence_band(self) -> int | None:
        """The band whose name says that it holds confidence, if there is exactly one."""
        named = [band for band, name in self.names.items() if _CONFIDENCE_NAME.fullmatch(name)]
        return named[0] if len(named) == 1 else None

    @cached_property
    def label_band(self) -> LabelBand | None:
        """The band of classes beside two or more bands of probabilities, found by its name or by its values."""
        bands = [band for band in self.bands if band != self.confidence_band]
        named = [band for band in bands if _CLASS_NAME.fullmatch(self.names[band])]
        for band in (named or [bands[-1], bands[0]]) if len(bands) > 2 else ():
            others = [other for other in bands if other != band]
            values = self._values([*others, band])
            values = values[:, values[:-1].any(axis=0)]
            shares, labels = values[:-1], values[-1]
            if not labels.size or (labels % 1).any() or not _are_shares(shares):
                continue
            agreement = [float((shares.argmax(axis=0) + first == labels).mean()) for first in (0, 1)]
            first = int(np.argmax(agreement)) if max(agreement) > 0.5 else None
            sums = values.sum(axis=0)
            adds_up = np.ptp(sums) <= np.ptp(shares.sum(axis=0)) and not _are_fractions(shares, labels)
            if named or (not adds_up and (first is not None or _are_fractions(shares, labels))):
                return LabelBand(band, first)
        return None

    @property
    def probability_bands(self) -> list[int]:
        """The bands that remain for probabilities, without those of the winning class and its confidence."""
        others = (self.label_band and self.label_band.band, self.confidence_band) if len(self.bands) > 2 else ()
        return [band for band in self.bands if band not in others]

    def holds_probabilities(self, legend: Legend | None) -> bool:
        """Return whether the raster holds probabilities, and not only class codes or class colours.

        ``classes_or_probabilities`` is raised for a single band that could be either.
        """
        if self.label_band:
            return True
        values = self._values(self.probability_bands)
        if not values.size or self._raster.dtypes[0].startswith("complex"):
            return False
        if len(self.bands) == 1:
            return values.min() >= 0 and self._is_probability_band(values, legend)
        if len(self.bands) == 3 and self._raster.dtypes[0] == "uint8":
            return len(values) == 3 and _rgb_holds_probabilities(values.astype(np.uint8)[:, None], legend)
        return not (len(self.bands) == 2 and self.confidence_band) and _are_shares(values)

    def _is_probability_band(self, values: np.ndarray, legend: Legend | None) -> bool:
        if (values % 1).any() and values.max() <= _LARGEST_SHARE:
            return True
        present = np.unique(values.round())
        if self._raster.colorinterp[0] == ColorInterp.palette or values.max() > 255 or (legend and len(legend) != 2):
            return False
        if not self.is_graded:
            return False
        if len(present) > max(_MOST_CODES, np.ptp(values) / 2):
            return True
        if legend is None and np.ptp(values) < 1.2 * len(present) and present[0] >= _FEW_CODES:
            raise MapTriageError("classes_or_probabilities", path=self._raster.name)
        return False

    @cached_property
    def distinct(self) -> np.ndarray:
        """The different values of the first band."""
        return np.unique(self._picture[0][self._valid])

    @property
    def is_grey(self) -> bool:
        """Whether all bands are equal, as when codes were saved as a picture."""
        return bool((self._picture == self._picture[0])[:, self._valid].all())

    @cached_property
    def is_graded(self) -> bool:
        """Whether the first band has many values that change from pixel to pixel, and not in patches as classes do.

        The least and the greatest value are left out, because probabilities are flat where the model is sure.
        """
        if len(self.distinct) <= _FEW_CODES:
            return False
        band = self._picture[0]
        inner = (self._valid & (band > self.distinct[0]) & (band < self.distinct[-1]))[:-1, :-1]
        flat = (band[:-1, :-1] == band[1:, :-1]) & (band[:-1, :-1] == band[:-1, 1:])
        return not inner.any() or bool(flat[inner].mean() < 0.5)

    def class_band(self, legend: Legend | None) -> int | None:
        """Return the band of classes beside a confidence band, or None for a single band or a painted picture.

        ``which_band`` is raised for any other raster with several bands, such as a stack of years.
        """
        if len(self.bands) == 1 or self._is_picture(legend):
            return None
        if len(self.bands) == 2 and self.confidence_band:
            return next(band for band in self.bands if band != self.confidence_band)
        raise MapTriageError("which_band", path=self._raster.name, bands=self.describe())

    def _is_picture(self, legend: Legend | None) -> bool:
        """Return whether three bands of bytes are the colours of one picture, and not three maps."""
        if len(self.bands) != 3 or set(self._raster.dtypes) != {"uint8"}:
            return False
        packed = np.unique(np.array([1 << 16, 1 << 8, 1]) @ self._picture[:, self._valid])
        colours = np.stack([packed >> 16, packed >> 8, packed]).astype(np.uint8)
        grey = (colours == colours[0]).all(axis=0)
        if grey.all():
            return True
        if legend:
            codes = ClassCodes(legend, preview=colours[:, None])
            if (codes.decode(colours[:, None, ~grey]) != UNKNOWN).any():
                return True
            if (codes.indices(colours[colours > 0]) != UNKNOWN).all():
                return False
        # In a stack of years, a place that never changed looks grey, and the other places mix the same values.
        unchanged = set(colours[0, grey].tolist()) - {0, 255}
        mixed = len(unchanged) > 1 and set(colours.ravel().tolist()) - {0, 255} <= unchanged
        tagged = self._raster.colorinterp[0] == ColorInterp.red or legend is not None
        return tagged and not mixed and all(map(_PICTURE_NAME.fullmatch, self.names.values()))


def _are_shares(values: np.ndarray) -> bool:
    """Return whether a sample of shape (bands, pixels) is fractions up to 1, or sums to one of the usual scales."""
    if (values % 1).any():
        values = values[:, (values >= 0).all(axis=0)]
        if not values.size or values.max() <= _LARGEST_SHARE:
            return bool(values.size)
    elif values.min() < 0 or (values == values[0]).all(axis=0).mean() > 0.5:
        return False
    sums = values.sum(axis=0)
    steps = len(values) * (values.max() > _LARGEST_SHARE)
    return sums_are_constant(sums, steps) and sums_fit_a_scale(sums.max(), sums.max(), steps)


def _are_fractions(shares: np.ndarray, labels: np.ndarray) -> bool:
    """Return whether ``shares`` are fractions up to 1 and ``labels`` exceed that, so that they are no probability."""
    return bool((shares % 1).any() and shares.max() <= _LARGEST_SHARE < labels.max())


def _rgb_holds_probabilities(colours: np.ndarray, legend: Legend | None) -> bool:
    """Return whether three bands of bytes are probabilities and not class colours.

    They are if they sum to about 255 or 100, unless they are all colours of the legend or, without a legend, pure red,
    green and blue.
    """
    sums = colours.sum(axis=0, dtype=np.int64)
    if not any((np.abs(sums - total) <= 3).all() for total in (100, 255)) or (colours == colours[0]).all():
        return False
    if legend is None:
        return not np.isin(colours, (0, 255)).all()
    return bool((ClassCodes(legend, preview=colours).decode(colours) == UNKNOWN).any())
