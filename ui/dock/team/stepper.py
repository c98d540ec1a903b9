"""Stepping through the items that wait for a lead, without showing the map at the viewer's unanswered audit points."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....engine.geometry.polygons import Shape
from ....engine.review.session import ReviewSession
from ....engine.store.queue_items import AuditPoint, units_in
from ....engine.team.footprints import correction_boxes, overlapping_boxes
from ....engine.team.open_items import OpenItem
from ....engine.team.records import ReviewRecords


def item_key(item: OpenItem) -> int:
    """Return an open item's key in the review order, or 0 for an overlap that belongs to no unit."""
    return -item.point_id if item.point_id else item.unit_id or 0


class Stepper:
    """A position in the list of open items, which stays on its item as the list changes.

    Attributes:
        items: The open items.
        position: The current one's position among them.
    """

    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._records: ReviewRecords | None = None
        self._unanswered: list[AuditPoint] = []
        self.items: list[OpenItem] = []
        self.position = 0

    @property
    def item(self) -> OpenItem | None:
        """The current item, or None if there is none."""
        return self.items[self.position] if self.items else None

    def set_items(self, records: ReviewRecords, items: Sequence[OpenItem]) -> None:
        """Take a new list. If the current item has left it, the one that followed it is current."""
        identities = {_identity(item): position for position, item in enumerate(items)}
        onwards = (identities.get(_identity(item)) for item in self.items[self.position :])
        self.items, self.position = list(items), next((position for position in onwards if position is not None), 0)
        if records is not self._records:
            viewer = records.shares.find(self._session.review.reviewer)
            own = (point for point in records.points if records.shares.find(point.reviewer) == viewer)
            self._records, self._unanswered = records, [x for x in own if x.point_id not in records.answers]

    def step(self, step: int) -> None:
        """Go to the next (1) or the previous (-1) item. The list's ends are joined."""
        self.position = (self.position + step) % max(1, len(self.items))

    def outline(self, item: OpenItem) -> bytes | None:
        """Return the WKB of the later correction of an overlap, or None for any other item."""
        if item.reason != "overlap" or self._records is None:
            return None
        return next((x.geometry for x in self._records.corrections if x.decision_id == item.decision_ids[-1]), None)

    def unit_at(self, wkb: bytes, sheet: int | None) -> int:
        """Return the id of a unit near a shape that may be shown, or 0. The map is drawn only around a current item."""
        near = units_in(self._session.review.queue, Shape.from_wkb(wkb).bounds())
        return next((row[0] for row in near if sheet in (None, row[1]) and not self.hides_unit(row[0])), 0)

    def hides_unit(self, unit_id: int | None) -> bool:
        """Return whether a unit holds an audit point that the viewer is still to answer blind."""
        return unit_id is not None and any(point.unit_id == unit_id for point in self._blind_points())

    def hides(self, item: OpenItem) -> bool:
        """Return whether showing an item would reveal the map at a point that the viewer is still to answer blind."""
        if self.hides_unit(item.unit_id):
            return True
        if item.reason != "overlap" or self._records is None:
            return False
        boxes = correction_boxes([x for x in self._records.corrections if x.decision_id in item.decision_ids])
        places = np.array([(point.x, point.y) * 2 for point in self._blind_points()], float).reshape(-1, 4)
        return any(True for _ in overlapping_boxes(places, boxes))

    def _blind_points(self) -> list[AuditPoint]:
        seen = set(self._session.bookmark.seen)
        return [point for point in self._unanswered if point.point_id not in seen]


def _identity(item: OpenItem) -> object:
    return tuple(item.decision_ids) if item.reason == "overlap" else item_key(item)
