"""Class and label rasters, read as indices into a legend."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from .class_codes import COLOUR, DEFAULT_CODING, UNKNOWN, ClassCodes, ClassCoding
from .fill_values import FillValues
from .reading import read, read_decimated, read_valid, strips

Warn = Callable[[MapTriageError], None]


def class_bands(dataset: DatasetReader, band: int | None = None) -> list[int]:
    """Return the bands that hold a raster's classes: ``band``, the only band, or the three of a painted picture.

    Alpha bands are left out. Any other layout raises ``MapTriageError``.
    """
    if band and band > dataset.count:
        raise MapTriageError("class_band_missing", path=dataset.name, count=dataset.count, band=band)
    bands = [band] if band else [x for x, tag in enumerate(dataset.colorinterp, 1) if tag != ColorInterp.alpha]
    painted = len(bands) == 3 and set(dataset.dtypes) == {"uint8"}
    if not painted and (len(bands) != 1 or dataset.dtypes[bands[0] - 1].startswith("complex")):
        raise MapTriageError("not_classes", path=dataset.name)
    return bands


def palette_of(dataset: DatasetReader, bands: list[int]) -> list[tuple[int, ...]]:
    """Return the colour of each pixel value in the only one of ``bands``, or nothing if it has no palette."""
    if len(bands) > 1 or dataset.colorinterp[bands[0] - 1] != ColorInterp.palette:
        return []
    return [colour for _, colour in sorted(dataset.colormap(bands[0]).items())]


def is_masked(dataset: DatasetReader, bands: list[int], coding: ClassCoding) -> bool:
    """Return whether a mask or an alpha band hides pixels of the class ``bands``."""
    flags = dataset.mask_flag_enums[bands[0] - 1]
    return MaskFlags.per_dataset in flags and (coding.alpha_masks or MaskFlags.alpha not in flags)


def value_text(value: float) -> str:
    """Return a pixel value as the option ``nodata`` accepts it. A packed colour is written as ``#rrggbb``."""
    return f"#{int(value) - COLOUR:06x}" if COLOUR <= value < 2 * COLOUR else f"{value:.10g}"


class ClassRaster:
    """A reader that gives the pixels of an open class or label raster as indices into a legend.

    Fill values and masked pixels are read as ``NO_CLASS``. So is the raster's nodata value, unless it is a code of the
    legend.

    Args:
        dataset: The raster.
        legend: Its classes.
        codes: The ``codes`` of an earlier reader of the same raster, which saves working them out again.
        coding: The band, the fill values and the meaning of the palette.
        warn: Receives a warning for each value that is read in a way that the user did not ask for.

    Attributes:
        bands: The bands that are read.
        masked: Whether a mask or an alpha band hides pixels.
        nodata: The nodata value of the class band, if it has one.
    """

    def __init__(
        self,
        dataset: DatasetReader,
        legend: Legend,
        codes: ClassCodes | None = None,
        coding: ClassCoding = DEFAULT_CODING,
        warn: Warn | None = None,
    ) -> None:
        self.dataset, self._legend, self._warn = dataset, legend, warn
        self.bands = class_bands(dataset, coding.band)
        self.masked = is_masked(dataset, self.bands, coding)
        self.nodata: float | None = dataset.nodatavals[self.bands[0] - 1]
        self.codes = codes or self._detect_codes(coding)

    def _detect_codes(self, coding: ClassCoding) -> ClassCodes:
        """Return the decoding. A palette is read by colour only if its colours fit more values than the codes do."""
        palette = palette_of(self.dataset, self.bands)
        colours = read_decimated(self.dataset, self.bands) if len(self.bands) == 3 else None
        codes = ClassCodes(self._legend, palette, colours, coding)
        if coding.by_palette is not None or not codes.palette_conflicts:
            return codes
        by_palette = ClassCodes(self._legend, palette, colours, replace(coding, by_palette=True))
        present = np.unique(np.concatenate([np.unique(self.stored(window)) for window in strips(self.dataset.shape)]))
        as_codes, as_colours = (x.decode(present[None]) for x in (codes, by_palette))
        fits = [np.isin(indices, (UNKNOWN, NO_CLASS), invert=True).sum() for indices in (as_codes, as_colours)]
        if self._warn and fits[1] > fits[0]:
            self._warn(MapTriageError("read_by_palette", path=self.dataset.name))
        elif self._warn and ((as_colours != as_codes) & (as_colours != UNKNOWN)).any():
            self._warn(MapTriageError("palette_ignored", path=self.dataset.name))
        return by_palette if fits[1] > fits[0] else codes

    def stored(self, window: Window) -> np.ndarray:
        """Return the pixels in ``window`` as they are stored, bands first."""
        return read(self.dataset, self.bands, window)

    def values(self, window: Window) -> np.ndarray:
        """Return the class codes and aliases in ``window``, without checking them against the legend."""
        return self.codes.values(self.stored(window))

    def shown(self, window: Window) -> np.ndarray:
        """Return which pixels of ``window`` the raster's mask leaves visible. Nodata values do not count here."""
        if self.masked:
            return read_valid(self.dataset, self.bands, window)
        return np.ones((window.height, window.width), bool)

    def read(self, window: Window) -> np.ndarray:
        """Return the class indices in ``window`` as uint8.

        A value that is neither in the legend nor nodata raises ``MapTriageError``.
        """
        stored = self.stored(window)
        indices = self.codes.decode(stored)
        if self.masked:
            indices[~self.shown(window)] = NO_CLASS
        if (unknown := indices == UNKNOWN).any():
            values = self.codes.values(stored)
            unexpected = values[unknown & ~self._is_nodata(stored) & ~np.isnan(values)]
            if unexpected.size and self.codes.by_colour:
                raise MapTriageError("unknown_color", path=self.dataset.name, value=value_text(unexpected[0]))
            if unexpected.size:
                raise MapTriageError("unknown_code", path=self.dataset.name, value=unexpected[0].item())
            indices[unknown] = NO_CLASS
        if self._warn:
            self._report(self._warn, window, stored, indices)
        return np.asarray(indices, np.uint8)

    def preview(self, size: int) -> np.ndarray:
        """Return the class indices of the whole raster, reduced to at most ``size`` pixels a side, for a picture."""
        indices = self.codes.decode(read_decimated(self.dataset, self.bands, size=size))
        indices[indices == UNKNOWN] = NO_CLASS
        if self.masked:
            indices[~read_decimated(self.dataset, self.bands, masks=True, size=size).any(axis=0)] = NO_CLASS
        return np.asarray(indices, np.uint8)

    def _is_nodata(self, stored: np.ndarray) -> np.ndarray:
        return FillValues(() if self.nodata is None else (self.nodata,)).mask(stored)

    def _report(self, warn: Warn, window: Window, stored: np.ndarray, indices: np.ndarray) -> None:
        """Warn of a value that is left out though nothing marks it, and of a nodata value that is read as a class."""
        path, left_out, tagged = self.dataset.name, indices == NO_CLASS, self._is_nodata(stored)
        if (tagged & ~left_out).any():
            name = self._legend.names[indices[tagged & ~left_out][0]]
            warn(MapTriageError("nodata_is_class", path=path, value=value_text(self.nodata or 0), name=name))
        if (left_out := left_out & ~tagged).any():
            unmarked = stored[0][left_out & ~self.codes.fill.mask(stored) & self.shown(window)]
            for value in np.unique(unmarked).tolist():
                warn(MapTriageError("fill_assumed", path=path, value=value_text(value)))
