"""What is known about each pixel of a sheet, read block by block: class, boundary, runner-up, uncertainty, colour."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS
from ..mosaic.reader import MosaicSheetReader
from ..prefetch import prefetch_map
from ..progress import Progress
from ..rasters.classes import ClassRaster
from ..rasters.grid import require_same_grid
from ..rasters.reading import gdal_settings, open_raster, read
from .colour_stats import PhotoColours
from .policies import class_boundaries


@dataclass(frozen=True)
class PixelBlock:
    """``measures`` has the one that was needed, and ``risk`` if the sheet has it. ``colours`` are a sample."""

    window: Window
    indices: np.ndarray
    boundary: np.ndarray
    runner_up: np.ndarray | None
    measures: dict[str, np.ndarray]
    colours: np.ndarray | None = None


def read_pixel_blocks(
    owned: MosaicSheetReader, windows: Sequence[Window], needed: str | None, progress: Progress
) -> Generator[PixelBlock]:
    """The next block is read while the caller works, so it must close this before it touches ``owned``."""
    sheet = owned.sheet
    with ExitStack() as files:
        uncertainty, runner_up = (
            files.enter_context(open_raster(path)) if path else None for path in (sheet.uncertainty, sheet.runner_up)
        )
        for dataset in filter(None, (uncertainty, runner_up)):
            require_same_grid(dataset, owned.raster.dataset)
        bands = _bands(uncertainty, owned.raster.dataset, needed)
        seconds = ClassRaster(runner_up, sheet.legend) if runner_up else None
        photo = PhotoColours(sheet, owned.raster.dataset, files)

        def gather(window: Window) -> PixelBlock:
            with gdal_settings():
                indices, boundary = _read_with_boundaries(owned.raster, window)
                indices = owned.own(window, indices)
                measures = {name: _measure(uncertainty, name, band, window, indices) for name, band in bands.items()}
                second = seconds.read(window) if seconds else None
                return PixelBlock(window, indices, boundary, second, measures, photo.read(window))

        yield from prefetch_map(gather, progress.over(windows))


def _bands(uncertainty: DatasetReader | None, classes: DatasetReader, needed: str | None) -> dict[str, int]:
    if uncertainty is None:
        if needed:
            raise MapTriageError("no_uncertainty", path=classes.name)
        return {}
    named = {(name or "").strip().lower(): band for band, name in enumerate(uncertainty.descriptions, 1)}
    if needed and needed not in named:
        raise MapTriageError("measure_missing", path=uncertainty.name, measure=needed)
    return {name: band for name, band in named.items() if name in ("risk", needed)}


def _read_with_boundaries(classes: ClassRaster, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """One more pixel is read all round, so that a boundary along the window's edge is seen."""
    height, width = classes.dataset.shape
    (top, bottom), (left, right) = window.toranges()
    wider = Window.from_slices((max(top - 1, 0), min(bottom + 1, height)), (max(left - 1, 0), min(right + 1, width)))
    indices = classes.read(wider)
    inner = Window(left - wider.col_off, top - wider.row_off, window.width, window.height).toslices()
    return indices[inner], class_boundaries(indices)[inner]


def _measure(dataset: DatasetReader, name: str, band: int, window: Window, indices: np.ndarray) -> np.ndarray:
    values = read(dataset, band, window)
    mapped = values[indices != NO_CLASS]
    # Zero is a measure's commonest value, so it counts even where a tool has tagged it as nodata.
    if not np.isfinite(mapped).all() or (dataset.nodata and (mapped == dataset.nodata).any()):
        raise MapTriageError("measure_gaps", path=dataset.name, measure=name)
    if name == "risk" and mapped.size and not 0 <= mapped.min() <= mapped.max() <= 1:
        raise MapTriageError("risk_range", path=dataset.name)
    return values
