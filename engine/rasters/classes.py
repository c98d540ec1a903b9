"""Class and label rasters, read as indices into a legend."""

from __future__ import annotations

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from .class_codes import COLOUR, UNKNOWN, ClassCodes
from .reading import read, read_decimated, read_valid


def class_bands(dataset: DatasetReader) -> list[int]:
    """Return the bands that hold a raster's classes: one band of codes, or the three bands of a painted picture.

    Alpha bands are left out. Any other layout raises ``MapTriageError``.
    """
    bands = [band for band, tag in enumerate(dataset.colorinterp, 1) if tag != ColorInterp.alpha]
    painted = len(bands) == 3 and set(dataset.dtypes) == {"uint8"}
    if not painted and (len(bands) != 1 or dataset.dtypes[0].startswith("complex")):
        raise MapTriageError("not_classes", path=dataset.name)
    return bands


class ClassRaster:
    """A reader that gives the pixels of an open class or label raster as indices into a legend.

    Nodata is read as ``NO_CLASS``, unless the nodata value is also a code of the legend. Without ``codes``, the
    decoding is worked out from the raster's palette or pixels.
    """

    def __init__(self, dataset: DatasetReader, legend: Legend, codes: ClassCodes | None = None) -> None:
        self.dataset = dataset
        self._bands = class_bands(dataset)
        self._masked = MaskFlags.per_dataset in dataset.mask_flag_enums[0]
        self.codes = codes or self._detect_codes(legend)

    def _detect_codes(self, legend: Legend) -> ClassCodes:
        dataset = self.dataset
        palette = dataset.colormap(1) if dataset.colorinterp[0] == ColorInterp.palette else {}
        colours = read_decimated(dataset, self._bands) if len(self._bands) == 3 else None
        return ClassCodes(legend, [palette[entry] for entry in sorted(palette)], colours)

    def values(self, window: Window) -> np.ndarray:
        """Return the class codes and aliases in ``window``, without checking them against the legend."""
        return self.codes.values(read(self.dataset, self._bands, window))

    def read(self, window: Window) -> np.ndarray:
        """Return the class indices in ``window`` as uint8.

        A value that is neither in the legend nor nodata raises ``MapTriageError``.
        """
        values = self.values(window)
        indices = self.codes.indices(values)
        if self._masked:
            indices[~read_valid(self.dataset, self._bands, window)] = NO_CLASS
        unknown = indices == UNKNOWN
        if unknown.any():
            unexpected = values[unknown & read_valid(self.dataset, self._bands, window) & ~np.isnan(values)]
            if unexpected.size and self.codes.by_colour:
                raise MapTriageError("unknown_color", path=self.dataset.name, value=f"#{unexpected[0] - COLOUR:06x}")
            if unexpected.size:
                raise MapTriageError("unknown_code", path=self.dataset.name, value=unexpected[0].item())
            indices[unknown] = NO_CLASS
        return np.asarray(indices, np.uint8)
