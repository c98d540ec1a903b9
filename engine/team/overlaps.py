"""Finds corrections that overlap another reviewer's work, with numpy alone, so that the dock can list them.

The rule is that of ``export.overlaps``, which the report uses. Here two shapes are compared on a grid over the box that
they share, and not exactly.
"""

from __future__ import annotations

import math
import time

import numpy as np

from ..geometry.polygons import Shape
from ..store.decision import Decision
from ..store.history import Conflict
from ..store.queue_items import geometries_of
from .footprints import overlapping_boxes
from .records import ReviewRecords

_SIDE = 96


class OverlapFinder:
    """Finds the overlaps of one queue. It remembers each pair that it has compared, so later searches are quick."""

    def __init__(self) -> None:
        self._compared: dict[tuple[str, str], bool] = {}
        self._waiting: list[tuple[Decision, Decision, np.ndarray]] = []
        self._pairs: list[tuple[Decision, Decision]] = []
        self._records: ReviewRecords | None = None

    @property
    def finished(self) -> bool:
        """Whether the last search has compared all pairs."""
        return not self._waiting

    def find(self, records: ReviewRecords, seconds: float = math.inf) -> list[Conflict]:
        """Return the corrections that overlap a colleague's earlier correction to another class, or correct unit.

        After ``seconds``, it returns those found so far. The next call goes on from there.
        """
        if records is not self._records:
            candidates = _candidates(records)
            self._records, self._pairs = records, [(one, other) for one, other, _ in candidates]
            self._waiting = [x for x in candidates if (x[0].decision_id, x[1].decision_id) not in self._compared]
        deadline = time.monotonic() + seconds
        while self._waiting and time.monotonic() < deadline:
            batch = self._waiting[-32:]
            unit_ids = [one.unit_id or 0 for one, _, _ in batch if not one.geometry]
            outlines = dict(zip(unit_ids, geometries_of(records.queue, unit_ids)))
            for one, other, box in batch:
                wkbs = one.geometry or outlines[one.unit_id or 0], other.geometry or b""
                self._compared[one.decision_id, other.decision_id] = _share_area(*wkbs, box)
            del self._waiting[-len(batch) :]
        found = (pair for pair in self._pairs if self._compared.get((pair[0].decision_id, pair[1].decision_id)))
        return [Conflict(None, None, list(pair)) for pair in found]


def _candidates(records: ReviewRecords) -> list[tuple[Decision, Decision, np.ndarray]]:
    """Return the pairs of an earlier and a later decision that disagree, with the box that they share."""
    if len(records.people) < 2 or not records.corrections:
        return []
    passed = [(x, row) for x in records.work for row in x.rows if row.kind == "verdict" and row.verdict == "correct"]
    rows = [*records.corrections, *(row for _, row in passed)]
    boxes = np.vstack([records.correction_boxes, np.reshape([item.fact.bounds for item, _ in passed], (-1, 4))])
    people = np.array([records.person(row.reviewer) for row in rows])
    candidates = []
    for later, earlier in overlapping_boxes(records.correction_boxes, boxes):
        colleagues = people[later] != people[earlier]
        for second, first in zip(later[colleagues].tolist(), earlier[colleagues].tolist()):
            one, other = rows[first], rows[second]
            # Different units never overlap, so two decisions on whole units need no comparison.
            are_apart = one.kind in ("unit", "verdict") and other.kind == "unit" and one.unit_id != other.unit_id
            comparable = records.info.georeferenced or one.sheet == other.sheet
            if one.time < other.time and one.new_class != other.new_class and comparable and not are_apart:
                pair = boxes[[first, second]]
                candidates.append((one, other, np.append(pair[:, :2].max(axis=0), pair[:, 2:].min(axis=0))))
    return sorted(candidates, key=lambda pair: (pair[1].time, pair[0].time))


def _share_area(first: bytes, second: bytes, box: np.ndarray) -> bool:
    """Return whether two shapes both cover a point of a grid over ``box``."""
    # The grid is a little off centre, so that its points do not fall on the edges that neighbours share.
    x_scale, y_scale = (_SIDE - 0.137) / np.maximum(box[2:] - box[:2], 1e-300)

    def cover(wkb: bytes) -> np.ndarray:
        shape = Shape.from_wkb(wkb).transformed(lambda x, y: ((x - box[0]) * x_scale, (y - box[1]) * y_scale))
        return shape.cover((0, 0, _SIDE, _SIDE))

    return bool((cover(first) & cover(second)).any())
