"""Reading a sheet block by block: each pixel's class, boundary flag, runner-up class, uncertainty and colour."""

from __future__ import annotations

import math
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
from ..rasters.reading import by_windows, open_raster, read
from .colour_stats import PhotoColours
from .policies import class_boundaries


@dataclass(frozen=True)
class PixelBlock:
    """The per-pixel values of one window of a sheet. Arrays have the window's shape, except for ``colours``.

    Attributes:
        window: The position of the block in the sheet.
        indices: Class indices, with ``NO_CLASS`` for nodata and for pixels that belong to an earlier sheet.
        boundary: True for the pixels that share a side with another class.
        runner_up: The index of the most likely other class, or None if the sheet has no such raster.
        measures: Uncertainty by name. It has the measure that the policy needs, and ``risk`` if the sheet has it.
        colours: A sample of the photo from ``PhotoColours.read``, or None.
    """

    window: Window
    indices: np.ndarray
    boundary: np.ndarray
    runner_up: np.ndarray | None
    measures: dict[str, np.ndarray]
    colours: np.ndarray | None = None


def read_pixel_blocks(
    reader: MosaicSheetReader, windows: Sequence[Window], needed: str | None, progress: Progress
) -> Generator[PixelBlock]:
    """Yield a ``PixelBlock`` for each window. ``needed`` names the uncertainty measure that the sheet must have.

    The next block is read on another thread while the caller works, so the caller must close this generator before it
    uses ``reader`` again.
    """
    sheet = reader.sheet
    with ExitStack() as files:
        uncertainty, runner_up = (
            files.enter_context(open_raster(path)) if path else None for path in (sheet.uncertainty, sheet.runner_up)
        )
        for dataset in filter(None, (uncertainty, runner_up)):
            require_same_grid(dataset, reader.raster.dataset)
        bands = _measure_bands(uncertainty, reader.raster.dataset, needed)
        runner_up_raster = ClassRaster(runner_up, sheet.legend) if runner_up else None
        photo = PhotoColours(sheet, reader.raster.dataset, files)
        datasets = reader.raster.dataset, uncertainty, runner_up, photo.dataset
        rows = math.ceil(max((window.height for window in windows), default=0) * photo.scale)

        def read_block(window: Window) -> PixelBlock:
            with by_windows(datasets, rows):
                indices, boundary = _read_with_boundaries(reader.raster, window)
                indices = reader.mask_overlap(window, indices)
                measures = {
                    name: _read_measure(uncertainty, name, band, window, indices) for name, band in bands.items()
                }
                runner_up_indices = runner_up_raster.read(window) if runner_up_raster else None
                return PixelBlock(window, indices, boundary, runner_up_indices, measures, photo.read(window))

        yield from prefetch_map(read_block, progress.over(windows))


def _measure_bands(uncertainty: DatasetReader | None, classes: DatasetReader, needed: str | None) -> dict[str, int]:
    """Return the band numbers of the ``needed`` measure, which must exist, and of ``risk``, which is optional."""
    if uncertainty is None:
        if needed:
            raise MapTriageError("no_uncertainty", path=classes.name)
        return {}
    named = {(name or "").strip().lower(): band for band, name in enumerate(uncertainty.descriptions, 1)}
    if needed and needed not in named:
        raise MapTriageError("measure_missing", path=uncertainty.name, measure=needed)
    return {name: band for name, band in named.items() if name in ("risk", needed)}


def _read_with_boundaries(classes: ClassRaster, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Return a window's class indices and boundary mask.

    A margin of one pixel is read too, so that a boundary along the window's edge is found.
    """
    height, width = classes.dataset.shape
    (top, bottom), (left, right) = window.toranges()
    wider = Window.from_slices((max(top - 1, 0), min(bottom + 1, height)), (max(left - 1, 0), min(right + 1, width)))
    indices = classes.read(wider)
    inner = Window(left - wider.col_off, top - wider.row_off, window.width, window.height).toslices()
    return indices[inner], class_boundaries(indices)[inner]


def _read_measure(dataset: DatasetReader, name: str, band: int, window: Window, indices: np.ndarray) -> np.ndarray:
    """Read one uncertainty band. Raise an error if a mapped pixel has no value, or a risk is outside 0 to 1."""
    values = read(dataset, band, window)
    mapped = values[indices != NO_CLASS]
    # Zero is a measure's commonest value, so it counts even where a tool has tagged it as nodata.
    if not np.isfinite(mapped).all() or (dataset.nodata and (mapped == dataset.nodata).any()):
        raise MapTriageError("measure_gaps", path=dataset.name, measure=name)
    if name == "risk" and mapped.size and not 0 <= mapped.min() <= mapped.max() <= 1:
        raise MapTriageError("risk_range", path=dataset.name)
    return values
