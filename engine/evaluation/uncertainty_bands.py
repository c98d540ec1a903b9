"""Reads uncertainty measures from the bands of a raster that any tool stored beside its probabilities."""

from __future__ import annotations

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..metrics.error_detection import LARGEST
from ..rasters.reading import read


def measure_bands(raster: DatasetReader | None) -> dict[str, int]:
    """Return the band numbers keyed by the bands' lower-case descriptions, or nothing if there is no raster."""
    return {(name or "").strip().lower(): band for band, name in enumerate(raster.descriptions if raster else (), 1)}


def read_measure(raster: DatasetReader, name: str, band: int, window: Window, valid: np.ndarray) -> np.ndarray:
    """Read a window of a measure as float32.

    A value at a ``valid`` pixel that is not finite, or is outside 0–``LARGEST``, raises a ``MapTriageError``.
    """
    values = read(raster, band, window, out_dtype=np.float32)
    if (valid & ~np.isfinite(values)).any():
        raise MapTriageError("measure_gaps", path=raster.name, measure=name)
    # BALD is a difference, which rounding can leave just under 0.
    if (valid & ((values < -1e-3) | (values > LARGEST))).any():
        raise MapTriageError("measure_range", path=raster.name, measure=name, limit=LARGEST)
    return values
