"""The region adjacency graph of a class raster, built block by block.

The raster is divided into square cells. A piece is a connected region of one class within one cell. The pieces are the
graph's nodes, and the borders between them are its edges. ``region_merging`` joins pieces into polygons.
"""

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
    """The pieces of a class raster and the borders between them.

    Pieces are numbered in the order of their first pixels, so the numbers do not depend on the blocks in which the
    raster was read.

    Attributes:
        cell: The side of a grid cell, in pixels.
        classes: Each piece's class index.
        pixels: Each piece's number of pixels.
        boxes: Each piece's top, left, bottom and right, with shape (pieces, 4).
        borders: An array of shape (3, borders). Its rows are one piece, the piece next to it, and the length of their
            border in pixel sides. A pair of pieces may appear more than once.
    """

    cell: int
    classes: np.ndarray
    pixels: np.ndarray
    boxes: np.ndarray
    borders: np.ndarray
    _pieces_by_block: dict[tuple[int, int], np.ndarray]

    def paint(self, window: Window, indices: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return an image in which each pixel has its piece's entry in ``values``, or -1 if it has no class.

        ``window`` must be one of the blocks that the graph was built from, and ``indices`` its class indices.
        """
        table = np.append(values[self._pieces_by_block[window.row_off, window.col_off]], -1)
        return np.asarray(table[label_regions(indices, self.cell)[0]])


def build_region_graph(
    read: Callable[[Window], np.ndarray], windows: Sequence[Window], cell: int, path: Path, progress: Progress
) -> RegionGraph:
    """Read a class raster once, and return its region adjacency graph.

    Args:
        read: Returns the class indices in a window.
        windows: Blocks that cover the raster row by row. Each must start on the lines of the cell grid.
        cell: The side of a grid cell, in pixels.
        path: The raster's path, which error messages name.
        progress: Receives progress and allows cancelling.

    Raises:
        MapTriageError: The raster has more than ``MAX_PIECES`` pieces.
    """
    width = windows[-1].col_off + windows[-1].width
    above, left = np.full(width, -1), np.empty(0, np.int64)
    tables, borders, spans, total = [], [], {}, 0
    for window in progress.over(windows):
        indices = read(window)
        labels, count = label_regions(indices, cell)
        tables.append(_piece_table(labels, count, indices, window, width))
        spans[window.row_off, window.col_off] = slice(total, total + count)
        numbers = np.where(labels < 0, -1, labels.astype(np.int64) + total)
        total += count
        if total > MAX_PIECES:
            raise MapTriageError("too_many_objects", path=path, limit=MAX_PIECES)
        columns = window.toslices()[1]
        pairs = [(numbers[1:], numbers[:-1]), (numbers[:, 1:], numbers[:, :-1]), (numbers[0], above[columns])]
        borders.append(_border_lengths([*pairs, (numbers[:, 0], left)] if window.col_off else pairs))
        above[columns], left = numbers[-1], numbers[:, -1]
    table, joined = np.concatenate(tables), np.concatenate(borders, axis=1)
    order = np.argsort(table[:, 0])
    renumbered = np.argsort(order)
    joined[:2] = renumbered[joined[:2]]
    table = table[order]
    by_block = {place: renumbered[span] for place, span in spans.items()}
    return RegionGraph(cell, table[:, 1], table[:, 2], table[:, 3:], joined, by_block)


def _piece_table(labels: np.ndarray, count: int, indices: np.ndarray, window: Window, width: int) -> np.ndarray:
    """Return a row for each piece of a block: its first pixel's flat index in the sheet, class, size and box."""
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


def _border_lengths(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Return borders as in ``RegionGraph.borders``, from pairs of arrays with the piece numbers of adjacent pixels."""
    keys = []
    for first, second in pairs:
        adjacent = (first != second) & (first >= 0) & (second >= 0)
        keys.append(first[adjacent] * MAX_PIECES + second[adjacent])
    unique, lengths = np.unique(np.concatenate(keys), return_counts=True)
    return np.stack([*np.divmod(unique, MAX_PIECES), lengths])


def group_bounds(boxes: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Return the bounding box of each of ``count`` groups. ``groups`` has the group number of each of ``boxes``."""
    result = np.zeros((4, count), np.int64)
    result[:2] = np.iinfo(np.int64).max
    for side, reduce in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        reduce.at(result[side], groups, boxes[:, side])
    return result.T
