"""The nodata setting of a raster layer, which QGIS keeps in the project and not in the file."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from osgeo import gdal
from qgis.core import QgsRasterLayer, QgsRasterRange

from ..engine.errors import MapTriageError
from ..engine.progress import Progress
from .raster_values import read_block, windows

Range = tuple[float, float]
"""The least and the greatest value of a range, which both belong to it. An open end is infinite."""


@dataclass(frozen=True)
class LayerNodata:
    """What a layer's Transparency page changes about its file's nodata. It is false if it changes nothing.

    Attributes:
        name: The layer's name.
        ranges: The additional nodata ranges of each band, by band number. Alpha bands are left out.
        switched_off: The file's own nodata value if the layer does not use it, and otherwise None.
    """

    name: str
    ranges: dict[int, tuple[Range, ...]]
    switched_off: float | None

    @classmethod
    def of(cls, layer: QgsRasterLayer, band: int | None = None) -> LayerNodata:
        """Read the setting of one band, or of all. QGIS applies it itself to any layer that GDAL does not read."""
        provider = layer.dataProvider()
        if not layer.isValid() or layer.providerType() != "gdal":
            return cls(layer.name(), {}, None)
        bands = [
            number
            for number in range(1, layer.bandCount() + 1)
            if number == band or (band is None and provider.colorInterpretation(number) != gdal.GCI_AlphaBand)
        ]
        unused = [
            provider.sourceNoDataValue(number)
            for number in bands
            if provider.sourceHasNoDataValue(number) and not provider.useSourceNoDataValue(number)
        ]
        ranges = {number: tuple(sorted(map(_closed, provider.userNoDataValues(number)))) for number in bands}
        return cls(layer.name(), ranges, next(iter(unused), None))

    def __bool__(self) -> bool:
        return any(self.ranges.values()) or self.switched_off is not None

    @property
    def values(self) -> list[float] | None:
        """The additional nodata values, or None if there is a range of values or the bands differ."""
        distinct = set(self.ranges.values()) or {()}
        ranges = distinct.pop()
        return None if distinct or any(low != high for low, high in ranges) else [low for low, _ in ranges]

    @property
    def fits_option(self) -> bool:
        """Whether the option ``nodata`` can state the whole setting."""
        return self.values is not None and self.switched_off is None

    def option(self, given: Iterable[str] = ()) -> list[str]:
        """Return the option ``nodata``: the values ``given`` by the user, and the layer's if they fit the option."""
        return list(dict.fromkeys([*given, *map(value_text, self.values or ())]))

    def notices(self) -> list[MapTriageError]:
        """Return the messages that tell the user what the setting does."""
        found = []
        if ranges := sorted({item for ranges in self.ranges.values() for item in ranges}):
            texts = ["…".join(map(value_text, dict.fromkeys(item))) for item in ranges]
            found.append(MapTriageError("layer_nodata", name=self.name, values=", ".join(texts)))
        if self.switched_off is not None:
            found.append(MapTriageError("layer_nodata_off", name=self.name, value=value_text(self.switched_off)))
        return found

    def covers(self, band: int, values: np.ndarray) -> np.ndarray:
        """Return which of a band's ``values`` are in its additional ranges. Bounds are rounded to the values' type."""
        covered = np.zeros(values.shape, bool)
        with np.errstate(over="ignore"):
            for low, high in np.array(self.ranges[band], values.dtype):
                covered |= (low <= values) & (values <= high)
        return covered

    def write_mask(self, dataset: Any, progress: Progress) -> None:
        """Mask the pixels of a copy of the layer that are no data in every band that has additional ranges.

        ``dataset`` is open for update. What its mask or its nodata value left out before stays out.
        """
        bands = {number: dataset.GetRasterBand(number) for number, ranges in self.ranges.items() if ranges}
        had_mask = dataset.GetRasterBand(1).GetMaskFlags() == gdal.GMF_PER_DATASET
        if not had_mask:
            dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
        mask = dataset.GetRasterBand(1).GetMaskBand()
        for window in progress.over(windows(dataset)):
            empty = np.ones(window[2] * window[3], bool)
            for number, band in bands.items():
                values, own = read_block(band, window), band.GetNoDataValue()
                empty &= self.covers(number, values) | (values == (math.nan if own is None else own))
            if had_mask:
                empty |= read_block(mask, window) == 0
            mask.WriteRaster(*window, np.where(empty, 0, 255).astype(np.uint8).tobytes())


def value_text(value: float) -> str:
    """Return a pixel value as text that reads back exactly. A whole number has no decimals."""
    return repr(float(value)).removesuffix(".0")


def _closed(item: QgsRasterRange) -> Range:
    """Convert QGIS's range, whose ends may be excluded, or NaN for no limit."""
    kinds = QgsRasterRange.BoundsType
    low, high = item.min(), item.max()
    if item.bounds() in (kinds.IncludeMax, kinds.Exclusive):
        low = _next_float(low, math.inf)
    if item.bounds() in (kinds.IncludeMin, kinds.Exclusive):
        high = _next_float(high, -math.inf)
    return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high


def _next_float(value: float, towards: float) -> float:
    """Return the neighbour of ``value`` among 32-bit floats, which still differs from it in a band of that type."""
    with np.errstate(over="ignore"):
        return float(np.nextafter(np.float32(value), np.float32(towards)))
