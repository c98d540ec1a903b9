"""Reading a map for its audit: each pixel's class, ground area and cell of risk, and the sizes of those cells.

A cell is a band of risk, in or outside the map's riskiest tiles. Those tiles are where a review begins, so they have
few errors left after it. They are the tiles of a default queue, whatever units the queue has, so that the audit does
not depend on the units.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..legend import NO_CLASS
from ..mosaic.mosaic import Mosaic
from ..mosaic.reader import BLOCK_SIDE, open_mosaic_sheet
from ..mosaic.sheets import Sheet
from ..prefetch import prefetch_map
from ..progress import Progress
from ..rasters.grid import require_same_grid
from ..rasters.pixel_area import pixel_areas
from ..rasters.reading import by_windows, open_raster, read
from ..store.audit_design import AuditDesign
from .stratification import CellSizes

RISK_EDGES = [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5]
HEAD_SHARE = 0.2
"""The share of the map's area that its riskiest tiles cover."""
_TILE, _TILE_COST = 256, 4096
_LEVELS, _LEAST_RISK = 512, 1e-4
"""A tile's mean risk is rounded to one of ``_LEVELS`` logarithmic steps from ``_LEAST_RISK`` to 1."""


@dataclass(frozen=True)
class AuditBlock:
    """One window of a sheet. The arrays are flat, with a value for each pixel.

    Attributes:
        window: The position of the block in the sheet.
        indices: The class indices, with ``NO_CLASS`` for nodata and for pixels that belong to an earlier sheet.
        ground: The ground areas.
        risk: The risks, or None if they were not asked for.
        tile_levels: The level of mean risk of each tile, by row and column, or None likewise.
    """

    window: Window
    indices: np.ndarray
    ground: np.ndarray
    risk: np.ndarray | None
    tile_levels: np.ndarray | None

    def bands(self, risk_edges: list[float]) -> np.ndarray:
        """Return the number of each pixel's risk band."""
        bands = np.zeros(len(self.indices), np.uint8)
        if self.risk is not None:
            for edge in risk_edges:
                bands += self.risk >= np.float32(edge)
        return bands

    def per_pixel(self, tile_values: np.ndarray) -> np.ndarray:
        """Give each pixel the value of its tile."""
        return tile_values.repeat(_TILE, 0)[: self.window.height].repeat(_TILE, 1)[:, : self.window.width].ravel()

    def cells(self, risk_edges: list[float], head_level: int) -> np.ndarray:
        """Return each pixel's cell, as ``AuditDesign`` defines it."""
        in_head = False if self.tile_levels is None else self.per_pixel(self.tile_levels >= head_level)
        return np.asarray(2 * self.bands(risk_edges) + in_head, np.uint8)


def has_risk(sheet: Sheet) -> bool:
    """Return whether a sheet has an uncertainty raster with the band ``risk``."""
    if sheet.uncertainty is None:
        return False
    with open_raster(sheet.uncertainty) as dataset:
        return _risk_band(dataset) is not None


def _risk_band(dataset: DatasetReader) -> int | None:
    return {(name or "").strip().lower(): band for band, name in enumerate(dataset.descriptions, 1)}.get("risk")


def read_audit_blocks(mosaic: Mosaic, number: int, with_risk: bool, progress: Progress) -> Generator[AuditBlock]:
    """Yield the blocks of the sheet ``number`` row by row. ``with_risk`` requires that the sheet ``has_risk``."""
    sheet = mosaic.sheets[number]
    with ExitStack() as files:
        reader = files.enter_context(open_mosaic_sheet(mosaic, number))
        uncertainty = files.enter_context(open_raster(sheet.uncertainty)) if with_risk and sheet.uncertainty else None
        if uncertainty:
            require_same_grid(uncertainty, reader.raster.dataset)
        files.enter_context(by_windows([uncertainty, reader.raster.dataset], BLOCK_SIDE))
        windows = progress.over(reader.windows(_TILE if with_risk else 1))
        for window, ground in prefetch_map(lambda window: (window, pixel_areas(sheet.grid, window).ravel()), windows):
            indices = reader.read(window)
            if uncertainty is None:
                yield AuditBlock(window, indices.ravel(), ground, None, None)
                continue
            mapped = indices != NO_CLASS
            risk = np.where(mapped, read(uncertainty, _risk_band(uncertainty) or 1, window), 0).astype(np.float32)
            yield AuditBlock(window, indices.ravel(), ground, risk.ravel(), _tile_levels(risk, mapped))


def _tile_levels(risk: np.ndarray, mapped: np.ndarray) -> np.ndarray:
    rows, cols = (np.arange(0, side, _TILE) for side in risk.shape)
    expected, pixels = (np.add.reduceat(np.add.reduceat(x, cols, 1, dtype=float), rows, 0) for x in (risk, mapped))
    scores = np.nan_to_num(expected / (pixels + _TILE_COST)).clip(_LEAST_RISK, 1)
    return np.asarray((1 - np.log(scores) / np.log(_LEAST_RISK)) * (_LEVELS - 1), np.int64)


def measure_cells(mosaic: Mosaic, with_risk: bool, progress: Progress) -> tuple[CellSizes, np.ndarray]:
    """Read the map once, and return the sizes of its cells and the area of each class.

    Without ``with_risk``, each class has one cell.
    """
    return _measure(mosaic, range(len(mosaic.sheets)), RISK_EDGES if with_risk else [], None, progress)


def measure_sheets(mosaic: Mosaic, sheets: Sequence[int], design: AuditDesign, progress: Progress) -> CellSizes:
    """Return the sizes of the cells of an existing ``design`` in some ``sheets``. They are 0 in the other sheets."""
    return _measure(mosaic, sheets, design.risk_edges, design.head_level, progress)[0]


def _measure(
    mosaic: Mosaic, sheets: Sequence[int], edges: list[float], head_level: int | None, progress: Progress
) -> tuple[CellSizes, np.ndarray]:
    classes, with_risk = len(mosaic.sheets[0].legend), bool(edges)
    shape = (_LEVELS if with_risk else 1, classes, len(edges) + 1)
    # The riskiest tiles are known only at the end, so the sums are kept by level until then, without the empty ones.
    by_sheet, level_areas, class_areas = {}, np.zeros(shape[0]), np.zeros(classes)
    for number, part in progress.shares(sheets):
        sums = np.zeros((3, *shape))
        for block in read_audit_blocks(mosaic, number, with_risk, part):
            levels, found = _block_sums(block, classes, edges)
            sums[:, levels] += found
            class_areas += found[1].sum(axis=(0, 2))
        level_areas += sums[1].sum(axis=(1, 2))
        by_sheet[number] = np.nonzero(sums[0]), sums[:, sums[0] > 0]
    if head_level is None:
        from_level = np.append(level_areas[::-1].cumsum()[::-1], 0)
        head_level = int(np.abs(from_level - HEAD_SHARE * from_level[0]).argmin())
    cells = np.zeros((3, len(mosaic.sheets), classes, 2 * shape[2] if with_risk else 1))
    for number, ((levels, indices, bands), values) in by_sheet.items():
        for total, part_values in zip(cells[:, number], values):
            np.add.at(total, (indices, 2 * bands + (levels >= head_level) * with_risk), part_values)
    return CellSizes(list(edges), head_level, cells[0].astype(np.int64), cells[1], cells[2]), class_areas


def _block_sums(block: AuditBlock, classes: int, risk_edges: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """Return the levels of a block's tiles, and its pixels, area and risky area by those levels, class and band."""
    bands = len(risk_edges) + 1
    keys = np.minimum(block.indices, classes).astype(np.intp) * bands + block.bands(risk_edges)
    levels = np.zeros(1, int)
    if block.tile_levels is not None:
        levels, positions = np.unique(block.tile_levels, return_inverse=True)
        keys += block.per_pixel(positions.reshape(block.tile_levels.shape) * (classes + 1) * bands)
    sums = np.zeros((3, len(levels) * (classes + 1) * bands))
    sums[0], sums[1] = (np.bincount(keys, weights, sums.shape[1]) for weights in (None, block.ground))
    if block.risk is not None:
        sums[2] = np.bincount(keys, block.ground * block.risk, sums.shape[1])
    return levels, sums.reshape(3, len(levels), classes + 1, bands)[:, :, :classes]
