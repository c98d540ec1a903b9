"""An in-memory index of the decisions in effect, updated incrementally so that a long review stays fast."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..geometry.boxes import Bounds
from ..geometry.polygons import Shape, Transform
from ..store.absent_journals import misnamed_journals, missing_journals
from ..store.corrections import Correction
from ..store.decision import CORRECTIONS, DECISIONS, Decision
from ..store.history import is_on_unit, replay, verdict_of
from ..store.queue_info import QueueInfo
from ..store.queue_items import Unit
from .api import Review


class CorrectionIndex:
    """A bounding-box index of the corrections in effect. ``rows`` holds them in order of time."""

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

    def _numbers_near(self, bounds: Bounds) -> list[int]:
        if new := self.rows[len(self._bounds) :]:
            self._bounds = np.concatenate([self._bounds, [self._parsed(row)[1] for row in new]])
        intersects = (self._bounds[:, :2] <= bounds[2:]).all(axis=1) & (self._bounds[:, 2:] >= bounds[:2]).all(axis=1)
        return list(np.flatnonzero(intersects).tolist())

    def _parsed(self, row: Decision) -> tuple[Shape, Bounds]:
        """Return a row's shape and bounds, which are parsed only once."""
        if row.decision_id not in self._known:
            shape = Shape.from_wkb(row.geometry or b"")
            self._known[row.decision_id] = shape, shape.bounds()
        return self._known[row.decision_id]


class ReviewState(Review):
    """A ``Review`` that keeps the decisions in effect, of all reviewers, indexed in memory.

    Attributes:
        info: The queue's record.
        fixes: The corrections, indexed by location.
        on_unit: The decisions on each unit, by unit id.
        unit_verdicts: The verdict on each reviewed unit, in the order in which they were first reviewed.
        answer_rows: The audit answers in order of time.
        replays: How often the index was rebuilt from the start, so that a caller can tell when to rebuild its own.
    """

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
        """Every row of this reviewer's journal, including undone decisions and the undo and redo rows."""
        return self._journal.rows

    @property
    def journal(self) -> Path:
        """The path of this reviewer's journal, which may not exist yet."""
        return self._journal.path

    def unit(self, unit_id: int) -> Unit:
        """Read one unit. ``MapTriageError`` is raised if the queue lacks it, or has been replaced by another."""
        return self._unit(unit_id)

    def relabel_similar(self, wkb: bytes, sheet: int, old: int, new: int, changed_pixels: int, extra: str) -> None:
        """Record one change of an accepted proposal. It names no unit, and so marks none as reviewed."""
        self._correct(
            "shape", wkb, new, old, "similar", None, {"changed_pixels": changed_pixels}, sheet=sheet, extra=extra
        )

    def refresh(self) -> bool:
        """Read the journals from the disk again, update the index, and return whether anything changed."""
        self._refresh()
        return self.catch_up()

    def known_events(self, *kinds: str) -> list[Decision]:
        """Return the events of these kinds that are in effect, as of the last time that the journals were read."""
        return self._history.events(*kinds)

    def rejections(self, unit_id: int) -> list[Decision]:
        """Return the events by which any reviewer has rejected a suggestion for a unit."""
        return [row for row in self.known_events("rejection") if row.unit_id == unit_id]

    def journal_notices(self) -> list[MapTriageError]:
        """Return the warnings about colleagues' journals that are missing, and about misnamed journals."""
        missing = missing_journals(self.queue, self.info, self._history, besides=self.reviewer)
        return missing + misnamed_journals(self.queue, self.info, self._history)

    def catch_up(self) -> bool:
        """Index the journal rows that are in memory but not yet indexed, and return whether anything changed.

        One new decision or group is simply added. Several, an undo or redo, a row out of time order or a replaced
        journal file cause the index to be rebuilt.
        """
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
        if (
            swapped
            or len({row.group_id or row.decision_id for row in new}) > 1
            or new[0].target
            or new[0].time <= self._latest
        ):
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
        if row.unit_id is not None and row.kind in DECISIONS and is_on_unit(row):
            self.on_unit[row.unit_id].append(row)
            self.unit_verdicts[row.unit_id] = verdict_of(self.on_unit[row.unit_id])
