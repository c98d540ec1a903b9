"""Class and label rasters, read as indices into a legend."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import MAX_CODE, NO_CLASS, Legend
from .reading import read, read_valid
from .regions import compact

_UNKNOWN = -1
_COLOUR = 1 << 24
"""Added to a packed colour that is not the legend's, so that it cannot pass for a code."""
_GLANCE = 512


def class_bands(dataset: DatasetReader) -> list[int]:
    """One band of codes, or three of a painted picture."""
    bands = [band for band, tag in enumerate(dataset.colorinterp, 1) if tag != ColorInterp.alpha]
    painted = len(bands) == 3 and set(dataset.dtypes) == {"uint8"}
    if not painted and (len(bands) != 1 or dataset.dtypes[0].startswith("complex")):
        raise MapTriageError("not_classes", path=dataset.name)
    return bands


class ClassRaster:
    """A legend's code or alias is always its class. Nodata, and 255 where it is no code, are ``NO_CLASS``.

    A picture painted in the legend's colours is read by colour, whether it has three bands or a palette.
    """

    def __init__(self, dataset: DatasetReader, legend: Legend) -> None:
        self.dataset = dataset
        self._bands = class_bands(dataset)
        self._masked = MaskFlags.per_dataset in dataset.mask_flag_enums[0]
        # The last entry stands for every value that cannot be a code.
        self._indices = np.full(MAX_CODE + 2, _UNKNOWN, np.int16)
        self._indices[255] = NO_CLASS
        for index, item in enumerate(legend.classes):
            self._indices[[item.code, *item.aliases]] = index
        colours = [_pack(item.rgb) for item in legend.classes]
        self._codes = {colour: code for colour, code in zip(colours, legend.codes) if colours.count(colour) == 1}
        self._palette = self._shuffled_palette() if dataset.colorinterp[0] == ColorInterp.palette else None
        if len(self._bands) == 3:
            glance = read(dataset, self._bands, out_shape=(3, *np.minimum(dataset.shape, _GLANCE)))
            if (glance == glance[0]).all():
                # Codes saved as grey. A grey that is no code may still be a class's colour.
                greys = np.flatnonzero(self._indices[:256] != _UNKNOWN).tolist()
                self._codes.update({_pack([grey] * 3): grey for grey in greys})

    def _shuffled_palette(self) -> np.ndarray | None:
        """Each entry's code, if the palette has the legend's colours at other places than their codes."""
        palette = [_pack(colour) for _, colour in sorted(self.dataset.colormap(1).items())]
        found = set(palette) & set(self._codes)
        if not found - {0} or all(palette[self._codes[colour] :][:1] == [colour] for colour in found):
            return None
        return np.array([self._codes.get(colour, _COLOUR + colour) for colour in palette])

    def values(self, window: Window) -> np.ndarray:
        """The codes and aliases as they are stored, or as the colours stand for them."""
        values = read(self.dataset, self._bands, window)
        if len(values) == 1:
            return np.asarray(values[0] if self._palette is None else self._palette.take(values[0], mode="clip"))
        colours, inverse = compact(_pack(values.astype(np.int64)).ravel())
        codes = np.array([self._codes.get(colour, _COLOUR + colour) for colour in colours.tolist()])
        return np.asarray(codes[inverse].reshape(values.shape[1:]))

    def read(self, window: Window) -> np.ndarray:
        """Class indices as uint8. A value that is neither in the legend nor nodata is an error."""
        values = self.values(window)
        if values.dtype in (np.uint8, np.uint16):
            indices = self._indices[values]
        else:
            exact = values.astype(np.float64)
            whole = (exact >= 0) & (exact <= MAX_CODE) & (exact == np.floor(exact))
            indices = self._indices[np.where(whole, exact, -1).astype(np.int32)]
        if self._masked:
            indices[~read_valid(self.dataset, self._bands, window)] = NO_CLASS
        unknown = indices == _UNKNOWN
        if unknown.any():
            strays = values[unknown & read_valid(self.dataset, self._bands, window) & ~np.isnan(values)]
            if strays.size and (len(self._bands) == 3 or self._palette is not None):
                raise MapTriageError("unknown_color", path=self.dataset.name, value=f"#{strays[0] - _COLOUR:06x}")
            if strays.size:
                raise MapTriageError("unknown_code", path=self.dataset.name, value=strays[0].item())
            indices[unknown] = NO_CLASS
        return np.asarray(indices, np.uint8)


def _pack(rgb: Sequence[Any] | np.ndarray) -> Any:
    return rgb[0] << 16 | rgb[1] << 8 | rgb[2]
