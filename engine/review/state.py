"""What stands of a review, kept up to date at a cost that does not grow with the decisions made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ..geometry.boxes import Bounds
from ..geometry.polygons import Shape, Transform
from ..store.corrections import Correction
from ..store.history import is_on_unit, replay, verdict_of
from ..store.journal import CORRECTIONS, Decision
from ..store.queue_info import QueueInfo
from .api import Review


class CorrectionIndex:
    """The standing corrections, found by place."""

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
        """Those that may reach into ``bounds`` on a sheet."""
        if new := self.rows[len(self._bounds) :]:
            self._bounds = np.concatenate([self._bounds, [self._parsed(row)[1] for row in new]])
        intersects = (self._bounds[:, :2] <= bounds[2:]).all(axis=1) & (self._bounds[:, 2:] >= bounds[:2]).all(axis=1)
        codes = self._info.legend.codes
        for number in np.flatnonzero(intersects).tolist():
            row = self.rows[number]
            if wanted(row) and (self._info.georeferenced or row.sheet in (None, sheet)):
                yield Correction.of(number, row, self._parsed(row)[0].transformed(to_pixels), codes)

    def _parsed(self, row: Decision) -> tuple[Shape, Bounds]:
        if row.decision_id not in self._known:
            shape = Shape.from_wkb(row.geometry or b"")
            self._known[row.decision_id] = shape, shape.bounds()
        return self._known[row.decision_id]


class ReviewState(Review):
    """A review with everyone's standing decisions at hand: ``on_unit`` by unit, and the ``answer_rows`` in order."""

    def __init__(self, queue: Path, reviewer: str) -> None:
        super().__init__(queue, reviewer)
        self.info = self._info
        self.fixes = CorrectionIndex(self.info)
        self.on_unit: dict[int, list[Decision]] = defaultdict(list)
        self.unit_verdicts: dict[int, str] = {}
        self.answer_rows: list[Decision] = []
        self.replays = 0
        self._read: dict[Path, tuple[int, str]] = {}
        self._latest = ""
        self.catch_up()

    @property
    def own_rows(self) -> list[Decision]:
        """This reviewer's whole journal, with what has been undone."""
        return self._journal.rows

    @property
    def journal(self) -> Path:
        return self._journal.path

    def refresh(self) -> bool:
        """Read what others have decided since. True if there was something."""
        self._history.refresh()
        return self.catch_up()

    def catch_up(self) -> bool:
        """Take in the rows that the journals have gained. Only an undo, or a row out of order, replays them all."""
        new: list[Decision] = []
        swapped = False
        for path, journal in self._history.journals.items():
            count, last = self._read.pop(path, (0, ""))
            swapped |= count > 0 and [row.decision_id for row in journal.rows[count - 1 : count]] != [last]
            new += journal.rows[count:]
            if journal.rows:
                self._read[path] = len(journal.rows), journal.rows[-1].decision_id
        if not (new or swapped):
            return False
        if swapped or len(new) > 1 or new[0].target or new[0].time <= self._latest:
            for collection in (self.fixes, self.on_unit, self.unit_verdicts, self.answer_rows):
                collection.clear()
            new = replay(self._history.rows())[0]
            self.replays += 1
        self._latest = self._history.latest_time()
        for row in new:
            self._add(row)
        return True

    def _add(self, row: Decision) -> None:
        if row.kind == "answer":
            self.answer_rows.append(row)
        if row.kind in CORRECTIONS:
            self.fixes.rows.append(row)
        if row.unit_id is not None and is_on_unit(row):
            self.on_unit[row.unit_id].append(row)
            self.unit_verdicts[row.unit_id] = verdict_of(self.on_unit[row.unit_id])
