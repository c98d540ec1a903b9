"""Reading the measures that any tool stored beside its probabilities."""

from __future__ import annotations

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..metrics.error_detection import LARGEST
from ..rasters.reading import read


def measure_bands(raster: DatasetReader | None) -> dict[str, int]:
    return {(name or "").strip().lower(): band for band, name in enumerate(raster.descriptions if raster else (), 1)}


def read_measure(raster: DatasetReader, name: str, band: int, window: Window, valid: np.ndarray) -> np.ndarray:
    values = read(raster, band, window, out_dtype=np.float32)
    if (valid & ~np.isfinite(values)).any():
        raise MapTriageError("measure_gaps", path=raster.name, measure=name)
    # BALD is a difference, which rounding can leave just under 0.
    if (valid & ((values < -1e-3) | (values > LARGEST))).any():
        raise MapTriageError("measure_range", path=raster.name, measure=name, limit=LARGEST)
    return values
