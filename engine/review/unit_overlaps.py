"""How many pixels of each unit an accepted proposal has changed, which tells where to go after its undo.

A proposal belongs to no unit, so its journal row keeps these counts in ``extra``. They are estimated on a grid.
"""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..geometry.boxes import overlap, within
from ..geometry.polygons import Shape
from ..store import queue_items
from ..store.decision import Decision
from ..store.queue_info import QueueInfo

_SIDE = 256


class CoarseCover:
    """A shape that is rasterized on a square grid over its bounds."""

    def __init__(self, shape: Shape) -> None:
        left, bottom, right, top = self.bounds = shape.bounds()
        self._origin, self._step = np.array([left, bottom]), max(right - left, top - bottom) / _SIDE
        self._box = (0, 0, _SIDE, _SIDE)
        self._mask = shape.transformed(self._to_grid).cover(self._box)

    def points(self) -> np.ndarray:
        """Return the x and y of the grid's points that lie in the shape, as an array of shape (point, 2)."""
        return np.asarray((np.argwhere(self._mask)[:, ::-1] + 0.5) * self._step + self._origin)

    def share_in(self, other: Shape) -> float:
        """Return the share of the shape that lies in ``other``."""
        other = other.transformed(self._to_grid)
        part = overlap(other.box(), self._box)
        shared = np.count_nonzero(other.cover(part) & self._mask[within(part, self._box)]) if part else 0
        return int(shared) / max(1, int(np.count_nonzero(self._mask)))

    def _to_grid(self, xs: np.ndarray, ys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (xs - self._origin[0]) / self._step, (ys - self._origin[1]) / self._step


def overlaps_record(queue: Path, info: QueueInfo, sheet: int, shape: Shape, pixels: int) -> str:
    """Return the ``extra`` of a row that changes ``pixels`` pixels of a sheet, which are all those in ``shape``."""
    cover = CoarseCover(shape)
    near = [row[0] for row in queue_items.units_in(queue, cover.bounds) if row[1] == sheet]
    shares = (cover.share_in(Shape.from_wkb(wkb)) for wkb in queue_items.geometries_of(queue, near))
    counts = {unit_id: round(share * pixels) for unit_id, share in zip(near, shares) if share}
    return json.dumps({"queue_id": info.queue_id, "unit_pixels": counts})


def changed_in_units(row: Decision, queue_id: str) -> dict[int, int]:
    """Return the pixels that a row has changed by unit id, or nothing if it was carried over from another queue."""
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        record = json.loads(row.extra or "")
        if record["queue_id"] == queue_id:
            return {int(unit_id): int(pixels) for unit_id, pixels in record["unit_pixels"].items()}
    return {}
