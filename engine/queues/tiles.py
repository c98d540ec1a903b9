"""Tile units: a sheet cut into squares from its top left corner, and what each square holds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import shapely
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS
from ..options import QueueOptions
from ..progress import Progress
from ..rasters.classes import ClassRaster
from ..rasters.grid import require_same_grid
from ..rasters.reading import blocks, open_raster, read
from .mosaic import Mosaic
from .policies import class_boundaries, statistic
from .sheets import Sheet

_READ_SIDE = 2048
_COLUMNS = [
    *((name, np.int64) for name in ("col_off", "row_off", "width", "height", "pixels", "boundary_pixels", "index")),
    *((name, np.float64) for name in ("expected_errors", "foreground_statistic")),
]


def tile_count(sheet: Sheet, size: int) -> int:
    height, width = sheet.grid.shape
    return -(-height // size) * -(-width // size)


def tile_units(mosaic: Mosaic, index: int, options: QueueOptions, progress: Progress) -> dict[str, np.ndarray]:
    """Columns for the tiles of one sheet that own a valid pixel, row by row. ``index`` is the commonest class."""
    sheet = mosaic.sheets[index]
    rivals = mosaic.rivals(index)
    side = max(1, _READ_SIDE // options.tile_size) * options.tile_size
    parts = []
    with ExitStack() as files:
        classes = ClassRaster(files.enter_context(open_raster(sheet.classes)), sheet.legend)
        uncertainty = files.enter_context(open_raster(sheet.uncertainty)) if sheet.uncertainty else None
        bands = _bands(uncertainty, classes.dataset, options)
        for window in progress.over(blocks(sheet.grid.shape, side, side)):
            indices, boundary = _read_with_boundaries(classes, window)
            indices[mosaic.taken(sheet, window, rivals)] = NO_CLASS
            measures = {name: _measure(uncertainty, name, band, window, indices) for name, band in bands.items()}
            rows = _tiles(sheet, window, indices, boundary, measures, options)
            parts.append(np.fromiter(rows, _COLUMNS))
    table = np.concatenate(parts)
    table = table[np.lexsort((table["col_off"], table["row_off"]))]
    corner_cols = table["col_off"][:, None] + table["width"][:, None] * [0, 0, 1, 1]
    corner_rows = table["row_off"][:, None] + table["height"][:, None] * [0, 1, 1, 0]
    geometry = shapely.polygons(np.stack(mosaic.to_map(sheet, corner_cols, corner_rows), axis=-1))
    return {**{name: table[name] for name, _ in _COLUMNS}, "geometry": geometry}


def _bands(uncertainty: DatasetReader | None, classes: DatasetReader, options: QueueOptions) -> dict[str, int]:
    """The numbers of the bands to read, by name: the policy's measure, and ``risk`` if it is there."""
    needed = options.needed_measure
    if uncertainty is None:
        if needed:
            raise MapTriageError("no_uncertainty", path=classes.name)
        return {}
    require_same_grid(uncertainty, classes)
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


def _tiles(
    sheet: Sheet,
    window: Window,
    indices: np.ndarray,
    boundary: np.ndarray,
    measures: dict[str, np.ndarray],
    options: QueueOptions,
) -> Iterator[tuple[object, ...]]:
    background = sheet.legend.background
    for tile in blocks(indices.shape, options.tile_size, options.tile_size):
        area = tile.toslices()
        valid = indices[area] != NO_CLASS
        counts = np.bincount(indices[area][valid])
        if not counts.size:
            continue
        expected = summary = np.nan
        if "risk" in measures:
            expected = measures["risk"][area][valid].sum(dtype=np.float64)
        if options.policy == "paper":
            foreground = valid if background is None else valid & (indices[area] != background)
            summary = statistic(options.statistic, measures[options.measure][area][foreground])
        place = window.col_off + tile.col_off, window.row_off + tile.row_off, tile.width, tile.height
        yield (*place, counts.sum(), np.count_nonzero(boundary[area] & valid), counts.argmax(), expected, summary)
