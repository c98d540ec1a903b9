"""Class and label rasters, read as indices into a legend."""

from __future__ import annotations

import numpy as np
from rasterio.enums import MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import MAX_CODE, NO_CLASS, Legend
from .reading import read, read_valid

_UNKNOWN = -1


class ClassRaster:
    """A legend's code or alias is always its class. Nodata, and 255 where it is no code, are ``NO_CLASS``."""

    def __init__(self, dataset: DatasetReader, legend: Legend) -> None:
        if dataset.count != 1 or dataset.dtypes[0].startswith("complex"):
            raise MapTriageError("not_classes", path=dataset.name)
        self.dataset = dataset
        self._masked = MaskFlags.per_dataset in dataset.mask_flag_enums[0]
        # The last entry stands for every value that cannot be a code.
        self._indices = np.full(MAX_CODE + 2, _UNKNOWN, np.int16)
        self._indices[255] = NO_CLASS
        for index, item in enumerate(legend.classes):
            self._indices[[item.code, *item.aliases]] = index

    def read(self, window: Window) -> np.ndarray:
        """Class indices as uint8. A value that is neither in the legend nor nodata is an error."""
        values = read(self.dataset, 1, window)
        if values.dtype in (np.uint8, np.uint16):
            indices = self._indices[values]
        else:
            exact = values.astype(np.float64)
            whole = (exact >= 0) & (exact <= MAX_CODE) & (exact == np.floor(exact))
            indices = self._indices[np.where(whole, exact, -1).astype(np.int32)]
        if self._masked:
            indices[~read_valid(self.dataset, [1], window)] = NO_CLASS
        unknown = indices == _UNKNOWN
        if unknown.any():
            strays = values[unknown & read_valid(self.dataset, [1], window) & ~np.isnan(values)]
            if strays.size:
                raise MapTriageError("unknown_code", path=self.dataset.name, value=strays[0].item())
            indices[unknown] = NO_CLASS
        return np.asarray(indices, np.uint8)
