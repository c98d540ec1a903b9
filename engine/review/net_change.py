"""The net change of each unit: how the corrected map differs from the original there, whatever steps led to it.

Erasing a building and drawing it again changes many pixels twice, but few in the end. So the learner and the Progress
tab count pixels of the map, and not what each journal row says about itself. Fixes that an audit point prompted are
left out, since they may teach nothing.

The counts are kept up to date as corrections come and go. The ground is divided into square cells, and a cell is
measured again only where a correction was added or taken back, so the time does not grow with the review.
"""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..geometry.boxes import Bounds
from ..store.decision import Decision
from ..store.queue_info import QueueInfo
from ..store.queue_items import reading
from .change_counts import OriginalMap, UnitChange, count_difference
from .correction_index import CorrectionIndex

_CELL_PIXELS = 512
_CELLS_AT_A_CORNER = 4
"""The most cells that one small correction can touch."""
_MOST_CELLS = 4096
"""A correction whose bounding box has more cells than this is measured only in the cells that have units."""
_UNIT_BOXES = (
    "SELECT minx, miny, maxx, maxy FROM rtree_queue_geom WHERE maxx >= ? AND maxy >= ? AND minx <= ? AND miny <= ?"
)

_Cell = tuple[int, int, int]
"""A cell's column and row, after the index of its sheet, which is -1 if the sheets are georeferenced."""


class NetChanges:
    """The net change of every unit under the corrections of an index.

    Args:
        queue: The queue's path.
        info: The queue's record.
        fixes: The corrections in effect. Its changes are followed at each ``measure``.
        original: The reader of the original map, or None if there is none, so that nothing can be measured.

    Attributes:
        units: The change of each unit that has had any, by id.
        touched: A log that only grows, of the ids of the units whose change was measured anew.
        counted: The corrections that ``units`` stands for once nothing is pending, by id.
        seconds: The time spent on measuring.
        time_limit: The seconds after which ``measure`` leaves the rest pending, unless it is told otherwise.
    """

    def __init__(self, queue: Path, info: QueueInfo, fixes: CorrectionIndex, original: OriginalMap | None) -> None:
        self._queue, self._info, self._fixes, self.original = queue, info, fixes, original
        self.units: dict[int, UnitChange] = defaultdict(UnitChange)
        self.touched: list[int] = []
        self.counted: dict[str, Decision] = {}
        self.seconds, self.time_limit = 0.0, math.inf
        left, across, skew, top, tilt, down = info.sources[0].transform
        self._origin, self._side = (left, top), _CELL_PIXELS * math.sqrt(abs(across * down - skew * tilt))
        self._followed: tuple[list[Decision], int] = [], 0
        # By cell, the corrections that have come or gone since it was last measured. The newest cell is the last.
        self._pending: dict[_Cell, dict[str, Decision]] = {}
        self._unreadable: dict[_Cell, dict[str, Decision]] = {}

    @property
    def is_pending(self) -> bool:
        """Whether ``measure`` has work left."""
        return bool(self._pending) and self.original is not None

    @property
    def is_complete(self) -> bool:
        """Whether ``units`` stands for exactly the corrections in ``counted``."""
        return not (self._pending or self._unreadable)

    def unmeasured(self) -> set[int]:
        """Return the ids of the units with a correction that is not counted yet, or whose raster cannot be read."""
        cells = (*self._pending.values(), *self._unreadable.values())
        return {row.unit_id for rows in cells for row in rows.values() if row.unit_id}

    def measure(self, seconds: float | None = None, least_cells: int = 0) -> None:
        """Follow the index, and measure the cells that have changed, the newest first.

        It stops after ``seconds``, but not before ``least_cells`` are done, nor before a small correction that has
        just come or gone is. The other cells stay pending.
        """
        least_cells = max(least_cells, min(self._follow(), _CELLS_AT_A_CORNER))
        start, done, seconds = time.perf_counter(), 0, self.time_limit if seconds is None else seconds
        while self.original is not None and self._pending:
            if done >= least_cells and time.perf_counter() - start >= seconds:
                break
            cell, rows = self._pending.popitem()
            try:
                self._measure_cell(cell, rows, self.original)
            except MapTriageError:
                self._unreadable[cell] = rows
            done += 1
        self.seconds += time.perf_counter() - start

    def retry(self) -> None:
        """Try the cells whose raster could not be read again, at the next ``measure``."""
        self._pending.update(self._unreadable)
        self._unreadable.clear()

    def _follow(self) -> int:
        """Note the cells of the corrections that have entered or left the index, and return how many there are."""
        rows, (known, count) = self._fixes.rows, self._followed
        if rows is known:
            changed = [row for row in rows[count:] if row.point_id is None]
            self.counted.update((row.decision_id, row) for row in changed)
        else:
            now = {row.decision_id: row for row in rows if row.point_id is None}
            changed = [row for key, row in now.items() if key not in self.counted]
            changed += (row for key, row in self.counted.items() if key not in now)
            self.counted = now
        self._followed, cells = (rows, len(rows)), set()
        for row in changed:
            self.touched += [row.unit_id] if row.unit_id else []
            for cell in self._cells_of(row):
                toggled = self._pending.pop(cell, None) or self._unreadable.pop(cell, {})
                if toggled.pop(row.decision_id, None) is None:
                    toggled[row.decision_id] = row
                if toggled:
                    self._pending[cell] = toggled
                    cells.add(cell)
        return len(cells)

    def _cells_of(self, row: Decision) -> Iterable[_Cell]:
        bounds, sheet = self._fixes.bounds_of(row), -1 if self._info.georeferenced else row.sheet or 0
        cols, rows = self._spans(bounds)
        if (cols.stop - cols.start) * (rows.stop - rows.start) <= _MOST_CELLS:
            return product([sheet], cols, rows)
        with reading(self._queue) as connection:
            spans = set(map(self._spans, connection.execute(_UNIT_BOXES, bounds)))
        return sorted({cell for span in spans for cell in product([sheet], *span)})

    def _spans(self, bounds: Bounds) -> tuple[range, range]:
        """Return the columns and the rows of the cells that ``bounds`` reach into."""
        (x, y), side = self._origin, self._side
        left, bottom, right, top = bounds
        return (
            range(math.floor((left - x) / side), math.ceil((right - x) / side)),
            range(math.floor((bottom - y) / side), math.ceil((top - y) / side)),
        )

    def _measure_cell(self, cell: _Cell, toggled: dict[str, Decision], original: OriginalMap) -> None:
        """Add what the corrections that came or went have changed in one cell. An error leaves the counts as is."""
        (sheet, col, row), (x, y), side = cell, self._origin, self._side
        square = x + col * side, y + row * side, x + (col + 1) * side, y + (row + 1) * side
        boxes = np.array([self._fixes.bounds_of(fix) for fix in toggled.values()])
        low, high = np.maximum(boxes[:, :2].min(axis=0), square[:2]), np.minimum(boxes[:, 2:].max(axis=0), square[2:])
        area = (*low.tolist(), *high.tolist())
        near = self._fixes.rows_near(area)
        after = {fix.decision_id: fix for fix in near if fix.point_id is None and sheet in (-1, fix.sheet or 0)}
        before = [fix for key, fix in after.items() if key not in toggled]
        before += (fix for key, fix in toggled.items() if key not in self.counted)
        before.sort(key=lambda fix: (fix.time, fix.reviewer))
        states = before, list(after.values())
        place = square, area, None if sheet < 0 else sheet
        for unit_id, change in count_difference(self._queue, self._info, self._fixes, original, place, states).items():
            self.units[unit_id].add(change)
            self.touched.append(unit_id)
        self.touched += (fix.unit_id for fix in toggled.values() if fix.unit_id)
