"""A map as a graph: its one-class pieces within the cells of a grid, and the borders between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ..errors import MapTriageError
from ..progress import Progress
from ..rasters.connected_components import label_regions

MAX_PIECES = 20_000_000


@dataclass(frozen=True)
class RegionGraph:
    """Pieces are numbered by their first pixel, so nothing here depends on the blocks that the map was read in.

    ``boxes`` has top, left, bottom and right in columns. ``borders`` has two pieces and a length in its rows.
    """

    cell: int
    classes: np.ndarray
    pixels: np.ndarray
    boxes: np.ndarray
    borders: np.ndarray
    _numbers: dict[tuple[int, int], np.ndarray]

    def paint(self, window: Window, indices: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For one of the blocks that were surveyed: each pixel's entry in ``values``, by piece, or -1."""
        table = np.append(values[self._numbers[window.row_off, window.col_off]], -1)
        return np.asarray(table[label_regions(indices, self.cell)[0]])


def build_region_graph(
    read: Callable[[Window], np.ndarray], windows: Sequence[Window], cell: int, path: Path, progress: Progress
) -> RegionGraph:
    """Read the map at ``path`` once. ``windows`` run row by row and start on the grid's lines."""
    width = windows[-1].col_off + windows[-1].width
    above, left = np.full(width, -1), np.empty(0, np.int64)
    tables, borders, spans, total = [], [], {}, 0
    for window in progress.over(windows):
        indices = read(window)
        labels, count = label_regions(indices, cell)
        tables.append(_describe(labels, count, indices, window, width))
        spans[window.row_off, window.col_off] = slice(total, total + count)
        numbers = np.where(labels < 0, -1, labels.astype(np.int64) + total)
        total += count
        if total > MAX_PIECES:
            raise MapTriageError("too_many_objects", path=path, limit=MAX_PIECES)
        columns = window.toslices()[1]
        pairs = [(numbers[1:], numbers[:-1]), (numbers[:, 1:], numbers[:, :-1]), (numbers[0], above[columns])]
        borders.append(_borders([*pairs, (numbers[:, 0], left)] if window.col_off else pairs))
        above[columns], left = numbers[-1], numbers[:, -1]
    table, joined = np.concatenate(tables), np.concatenate(borders, axis=1)
    order = np.argsort(table[:, 0])
    renumbered = np.argsort(order)
    joined[:2] = renumbered[joined[:2]]
    table = table[order]
    by_block = {place: renumbered[span] for place, span in spans.items()}
    return RegionGraph(cell, table[:, 1], table[:, 2], table[:, 3:], joined, by_block)


def _describe(labels: np.ndarray, count: int, indices: np.ndarray, window: Window, width: int) -> np.ndarray:
    """A row per piece: its first pixel's place in the sheet, its class, its pixels and its box."""
    starts = np.flatnonzero(np.diff(labels, axis=1, prepend=-2))
    lengths = np.diff(starts, append=labels.size)
    valid = labels.ravel()[starts] >= 0
    starts, lengths = starts[valid], lengths[valid]
    runs = labels.ravel()[starts]
    rows, cols = starts // window.width + window.row_off, starts % window.width + window.col_off
    first = np.unique(runs, return_index=True)[1]
    boxes = group_bounds(np.column_stack([rows, cols, rows + 1, cols + lengths]), runs, count)
    pixels = np.bincount(runs, lengths, count).astype(np.int64)
    return np.column_stack([(rows * width + cols)[first], indices.ravel()[starts[first]], pixels, boxes])


def _borders(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    keys = []
    for first, second in pairs:
        meet = (first != second) & (first >= 0) & (second >= 0)
        keys.append(first[meet] * MAX_PIECES + second[meet])
    unique, lengths = np.unique(np.concatenate(keys), return_counts=True)
    return np.stack([*np.divmod(unique, MAX_PIECES), lengths])


def group_bounds(boxes: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The box round each group of ``boxes``."""
    result = np.zeros((4, count), np.int64)
    result[:2] = np.iinfo(np.int64).max
    for side, reduce in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        reduce.at(result[side], groups, boxes[:, side])
    return result.T
