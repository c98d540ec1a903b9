"""An index of corrections by place, which parses each shape only once."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from ..geometry.boxes import Bounds
from ..geometry.polygons import Shape, Transform
from ..store.corrections import Correction
from ..store.decision import Decision
from ..store.queue_info import QueueInfo


class CorrectionIndex:
    """A bounding-box index of the corrections in effect. ``rows`` holds them in order of time.

    That list is only appended to. When the index is cleared, it is replaced by a new one.
    """

    def __init__(self, info: QueueInfo) -> None:
        self._info = info
        self.rows: list[Decision] = []
        self._known: dict[str, tuple[Shape, Bounds]] = {}
        self._bounds = np.empty((0, 4))

    def clear(self) -> None:
        self.rows, self._bounds = [], np.empty((0, 4))

    def near(
        self, bounds: Bounds, sheet: int, to_pixels: Transform, wanted: Callable[[Decision], bool] = lambda _: True
    ) -> Iterator[Correction]:
        """Yield the corrections whose bounding boxes intersect ``bounds``.

        Args:
            bounds: The area, in the queue's CRS.
            sheet: The sheet's index. It matters only without georeferencing, where all sheets share coordinates.
            to_pixels: Converts the queue's coordinates to the pixel coordinates of the results.
            wanted: Selects the journal rows to include.
        """
        codes = self._info.legend.codes
        for number in self._numbers_near(bounds):
            row = self.rows[number]
            if wanted(row) and (self._info.georeferenced or row.sheet in (None, sheet)):
                yield Correction.of(number, row, self._parsed(row)[0].transformed(to_pixels), codes)

    def rows_near(self, bounds: Bounds) -> list[Decision]:
        """Return the rows whose bounding boxes intersect ``bounds``, on any sheet and in order of time."""
        return [self.rows[number] for number in self._numbers_near(bounds)]

    def shape_of(self, row: Decision) -> Shape:
        """Return the shape of a correction, also of one that is no longer in the index."""
        return self._parsed(row)[0]

    def bounds_of(self, row: Decision) -> Bounds:
        """Return the bounding box of that shape."""
        return self._parsed(row)[1]

    def _numbers_near(self, bounds: Bounds) -> list[int]:
        if new := self.rows[len(self._bounds) :]:
            self._bounds = np.asfortranarray(np.concatenate([self._bounds, [self._parsed(row)[1] for row in new]]))
        left, bottom, right, top = self._bounds.T
        intersects = (left <= bounds[2]) & (bottom <= bounds[3]) & (right >= bounds[0]) & (top >= bounds[1])
        return list(np.flatnonzero(intersects).tolist())

    def _parsed(self, row: Decision) -> tuple[Shape, Bounds]:
        """Return a row's shape and bounds, which are parsed only once."""
        if row.decision_id not in self._known:
            shape = Shape.from_wkb(row.geometry or b"")
            self._known[row.decision_id] = shape, shape.bounds()
        return self._known[row.decision_id]
