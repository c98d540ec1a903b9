"""Finding a photo's collar: the black or white fill around the picture that no mask marks.

A collar has one exact value and touches the photo's edge. So can a deep shadow, snow or a saturated roof, which are
told from it by their outline and by how they meet the rest of the picture. The search works on a bounded grid of cells.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from rasterio.windows import Window

from ..progress import Progress
from .reading import strips

if TYPE_CHECKING:
    from .resampling import Reader

_SMALLEST_CELL, _MOST_CELLS = 4, 1024
_FRAY_FLOOR = 10
"""JPEG's noise swings around the fill, so a frayed cell has a pixel this near to it, which dark ground has not."""
_NEARLY = 3
"""A fill value may lie this far from black or white, as 254 does where 255 is kept for nodata."""


@dataclass(frozen=True)
class _Cells:
    """A grid of cells over a part of a photo.

    The outermost rows and columns are one pixel wide, so that the thinnest collar fills some cells.

    Attributes:
        rows: The photo's row at which each row of cells starts, and then the end of the last.
        cols: The same for the columns.
        side: The side of the other cells in pixels.
    """

    rows: np.ndarray
    cols: np.ndarray
    side: int

    @classmethod
    def over(cls, box: Window) -> _Cells:
        side = max(_SMALLEST_CELL, math.ceil(max(box.height, box.width) / _MOST_CELLS))
        rows, cols = (np.unique([start, *range(start + 1, end, side), end - 1, end]) for start, end in box.toranges())
        return cls(rows, cols, side)

    def under(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return the cell row of each row of ``window``, and the cell column of each of its columns."""
        rows, cols = (
            np.searchsorted(starts[1:-1], np.arange(*span), side="right")
            for starts, span in zip((self.rows, self.cols), window.toranges())
        )
        return rows, cols

    def raise_to_maximum(self, maxima: np.ndarray, values: np.ndarray, strip: Window) -> None:
        """Raise each cell of ``maxima`` to the largest of its ``values`` in a strip of the grid's full width."""
        rows, firsts = np.unique(self.under(strip)[0], return_index=True)
        by_row = np.maximum.reduceat(values, firsts, axis=0)
        maxima[rows] = np.maximum(maxima[rows], np.maximum.reduceat(by_row, self.cols[:-1] - self.cols[0], axis=1))


@dataclass(frozen=True, eq=False)
class Collar:
    """The collar of one fill value.

    Attributes:
        fill: The value of each band.
        cells: The grid of ``tolerances``.
        tolerances: For each cell, how far a pixel may differ from ``fill`` and belong to the collar, or -1.
        share: The approximate share of the searched part of the photo that it covers.
    """

    fill: tuple[float, ...]
    cells: _Cells
    tolerances: np.ndarray
    share: float

    def covers(self, values: np.ndarray, window: Window) -> np.ndarray:
        """Return which of a window's ``values``, of the shape (bands, rows, columns), belong to the collar."""
        rows, cols = self.cells.under(window)
        tolerances = self.tolerances[rows][:, cols]
        return np.asarray(tolerances >= 0 if tolerances.max() < 0 else _difference(values, self.fill) <= tolerances)


@dataclass(frozen=True)
class Collars:
    """The result of a search for collars.

    Attributes:
        found: The collars, one for each fill value.
        doubtful: The fill value of a large area at the edge that may be a collar but was kept, or None.
    """

    found: tuple[Collar, ...] = ()
    doubtful: float | None = None


def find_collars(read: Reader, box: Window, lossy: bool, by_value: bool, progress: Progress) -> Collars:
    """Search a part of a photo for collars. It is read whole only if a corner or the middle of a side could be one.

    Args:
        read: Reads windows of the photo.
        box: The part to search.
        lossy: Whether the photo's compression adds noise along edges.
        by_value: Whether invalid pixels are known by their value, which that noise hides, and not by a mask.
        progress: Receives the progress.
    """
    found, doubtful, cells = [], None, _Cells.over(box)
    for fill, part in progress.shares(_fill_candidates(read, box, lossy, by_value)):
        peaks = np.zeros((len(cells.rows) - 1, len(cells.cols) - 1), np.float32)
        unmasked, dips, is_bytes = np.zeros(peaks.shape, bool), np.zeros(peaks.shape, bool), False
        for strip in part.over(strips((box.height, box.width))):
            window = Window(box.col_off, box.row_off + strip.row_off, strip.width, strip.height)
            values, valid = read(window)
            differences = np.where(valid, _difference(values, fill), 0)
            cells.raise_to_maximum(peaks, differences, window)
            cells.raise_to_maximum(dips, differences <= _FRAY_FLOOR, window)
            cells.raise_to_maximum(unmasked, valid, window)
            is_bytes = values.dtype == np.uint8
        from .collar_shapes import CollarShapes  # It needs scipy, which most photos can be segmented without.

        sizes, unmarked = (np.diff(cells.rows), np.diff(cells.cols)), unmasked | (lossy and by_value)
        shapes = CollarShapes(sizes, cells.side, peaks, unmarked, is_bytes, lossy)
        tolerances, share = shapes.tolerances(fill[0] > (_NEARLY if is_bytes else 0), dips)
        if share:
            found.append(Collar(fill, cells, tolerances, share))
        elif shapes.has_long_area:
            doubtful = fill[0]
    return Collars(tuple(found), doubtful)


def _difference(values: np.ndarray, fill: tuple[float, ...]) -> np.ndarray:
    """Return each pixel's largest difference from ``fill`` in any band."""
    largest = np.zeros(values.shape[1:], np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for band, value in zip(values, fill):
            np.maximum(largest, np.abs(band.astype(np.float32) - np.float32(value)), out=largest)
    return largest


def _fill_candidates(read: Reader, box: Window, lossy: bool, by_value: bool) -> list[tuple[float, ...]]:
    """Return the black and the white, if any, that are commonest at the corners and the middles of the sides."""
    rows, cols = ((start, (start + end) // 2, end - 1) for start, end in box.toranges())
    blacks: list[tuple[float, ...]] = []
    whites: list[tuple[float, ...]] = []
    for row, col in [(row, col) for row in rows for col in cols if (row, col) != (rows[1], cols[1])]:
        values, valid = read(Window(col, row, 1, 1))
        pixel, is_float = values.ravel(), values.dtype.kind == "f"
        if not valid.all() and not (lossy and by_value):
            # An untagged collar may lie inside a masked one, as after warping a photo that had a collar.
            blacks += [] if by_value and not pixel.any() else [(0.0,) * len(pixel)]
        elif pixel.max() <= (0 if is_float else _NEARLY):
            blacks.append(tuple(pixel.tolist()))
        elif np.isin(pixel, (1, 255)).all() if is_float else pixel.min() >= np.iinfo(pixel.dtype).max - _NEARLY:
            whites.append(tuple(pixel.tolist()))
    return [max(fills, key=fills.count) for fills in (blacks, whites) if fills]
