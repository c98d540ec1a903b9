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
    """One band of codes, or three of a painted picture."""
    bands = [band for band, tag in enumerate(dataset.colorinterp, 1) if tag != ColorInterp.alpha]
    painted = len(bands) == 3 and set(dataset.dtypes) == {"uint8"}
    if not painted and (len(bands) != 1 or dataset.dtypes[0].startswith("complex")):
        raise MapTriageError("not_classes", path=dataset.name)
    return bands


class ClassRaster:
    """Nodata that is no code of the legend is ``NO_CLASS``."""

    def __init__(self, dataset: DatasetReader, legend: Legend, codes: ClassCodes | None = None) -> None:
        self.dataset = dataset
        self._bands = class_bands(dataset)
        self._masked = MaskFlags.per_dataset in dataset.mask_flag_enums[0]
        self.codes = codes or self._coding(legend)

    def _coding(self, legend: Legend) -> ClassCodes:
        dataset = self.dataset
        palette = dataset.colormap(1) if dataset.colorinterp[0] == ColorInterp.palette else {}
        colours = read_decimated(dataset, self._bands) if len(self._bands) == 3 else None
        return ClassCodes(legend, [palette[entry] for entry in sorted(palette)], colours)

    def values(self, window: Window) -> np.ndarray:
        return self.codes.values(read(self.dataset, self._bands, window))

    def read(self, window: Window) -> np.ndarray:
        """Class indices as uint8. A value that is neither in the legend nor nodata is an error."""
        values = self.values(window)
        indices = self.codes.indices(values)
        if self._masked:
            indices[~read_valid(self.dataset, self._bands, window)] = NO_CLASS
        unknown = indices == UNKNOWN
        if unknown.any():
            strays = values[unknown & read_valid(self.dataset, self._bands, window) & ~np.isnan(values)]
            if strays.size and self.codes.by_colour:
                raise MapTriageError("unknown_color", path=self.dataset.name, value=f"#{strays[0] - COLOUR:06x}")
            if strays.size:
                raise MapTriageError("unknown_code", path=self.dataset.name, value=strays[0].item())
            indices[unknown] = NO_CLASS
        return np.asarray(indices, np.uint8)
