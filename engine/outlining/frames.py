"""The square windows of a map in which outlines are found, and resampling a raster onto them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from ..geometry.boxes import Box, overlap
from ..geometry.polygons import Transform

CORE, MARGIN = 256, 64
SIDE = CORE + 2 * MARGIN
"""A frame's side in its own pixels. It answers the clicks in its core, and sees the margin around that."""
MAX_STEP = 16
_WIDENING = 4
_LATTICE = 17


@dataclass(frozen=True)
class Frame:
    """A square of pixels that is aligned with a sheet's grid. It may reach beyond that sheet, and onto others.

    Attributes:
        sheet: The sheet's index.
        top: The sheet's row at the frame's top.
        left: The sheet's column at the frame's left.
        step: The side of one of the frame's pixels, in the sheet's pixels.
        side: The number of the frame's pixels along each side.
    """

    sheet: int
    top: int
    left: int
    step: int = 1
    side: int = SIDE

    @classmethod
    def at(cls, sheet: int, col: float, row: float, step: int) -> Frame:
        """Return the frame with a place in its core. The cores tile the sheet, as a queue's default tiles do."""
        top, left = (step * (int(value // (step * CORE)) * CORE - MARGIN) for value in (row, col))
        return cls(sheet, top, left, step)

    def widened(self) -> Frame | None:
        """Return a coarser frame with this one in its middle, or None if this is the coarsest."""
        step = min(MAX_STEP, self.step * _WIDENING)
        border = (step - self.step) * self.side // 2
        return Frame(self.sheet, self.top - border, self.left - border, step, self.side) if border else None

    def to_sheet(self, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert the frame's columns and rows to the sheet's."""
        return self.left + cols * self.step, self.top + rows * self.step

    def from_sheet(self, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert the sheet's columns and rows to the frame's."""
        return (cols - self.left) / self.step, (rows - self.top) / self.step

    def outline(self) -> shapely.Polygon:
        """Return the frame's square in the sheet's pixel coordinates."""
        reach = self.side * self.step
        return shapely.box(self.left, self.top, self.left + reach, self.top + reach)


class Resampler:
    """Gives each pixel of a frame the value of the nearest pixel of a raster, which may have any grid and CRS.

    Args:
        frame: The frame.
        to_raster: Converts the columns and rows of the frame's sheet to the raster's.
        shape: The raster's height and width.

    Attributes:
        box: The raster's pixels under the frame, or None if there are none.
        step: About how many of the raster's pixels lie along the side of one of the frame's.
    """

    def __init__(self, frame: Frame, to_raster: Transform, shape: tuple[int, int]) -> None:
        knots = np.linspace(0, frame.side, _LATTICE)
        with np.errstate(invalid="ignore"):
            cols, rows = to_raster(*frame.to_sheet(*np.meshgrid(knots, knots)))
        self.box: Box | None = None
        self.step = 1.0
        if not np.isfinite([cols, rows]).all():
            return
        (top, left), (bottom, right) = ([end(x) for x in (rows, cols)] for end in (np.min, np.max))
        ends = np.floor(np.add([top, left], 1e-6)), np.ceil(np.subtract([bottom, right], 1e-6))
        top, left, bottom, right = np.concatenate(ends).astype(int).tolist()
        self.box = overlap((top, left, bottom, right), (0, 0, *shape))
        self.step = float(np.hypot(cols[0, -1] - cols[0, 0], rows[0, -1] - rows[0, 0])) / frame.side
        weights = np.array([np.interp(np.arange(frame.side) + 0.5, knots, knot) for knot in np.eye(_LATTICE)])
        if max(np.ptp(cols, axis=0).max(), np.ptp(rows, axis=1).max()) < 1e-3:
            self._rows, self._cols = (rows[:, 0] @ weights)[:, None], (cols[0] @ weights)[None]
        else:
            self._rows, self._cols = ((weights.T @ x).astype(np.float32) @ np.float32(weights) for x in (rows, cols))

    def paste(
        self, values: np.ndarray, box: Box, target: np.ndarray, is_free: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        """Copy ``values`` into those pixels of ``target`` that are still free.

        ``values`` covers ``box`` of the raster, in its last two axes and at any resolution. ``target`` covers the
        frame, and ``is_free`` returns the mask of its pixels that have no value yet.
        """
        places, inside = [], is_free(target)
        for at, start, end, count in zip((self._rows, self._cols), box[:2], box[2:], values.shape[-2:]):
            places.append(((at - start) * (count / (end - start)) + 1e-6).astype(np.int32).clip(0, count - 1))
            inside = inside & (at >= start) & (at < end)
        rows, cols = places
        taken = values[..., rows, cols] if rows.shape == cols.shape else values.take(rows[:, 0], -2).take(cols[0], -1)
        np.copyto(target, taken, where=inside)
