"""The units and audit points that one reviewer's session offers, as work is added, reassigned or looked into."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ..store.queue_items import AuditPoint
from .state import ReviewState


class SessionItems:
    """A reviewer's share of the queue, and the items of colleagues that they look at. Keys are as in ``item_order``.

    Attributes:
        units: All units of the queue, with those on offer marked as ``mine``.
        points: The audit points on offer by id, in the audit's order.
        points_in: The ids of those points, by the id of their unit.
    """

    def __init__(self, review: ReviewState) -> None:
        self._review = review
        self._events = self._event_ids()
        self._share = self.units = review.shares.unit_table(review.queue, review.reviewer)
        self._visited: set[int] = set()
        self._filtered: set[int] = set()
        self.points: dict[int, AuditPoint] = {}
        self.points_in: dict[int | None, list[int]] = {}
        self._gather()

    def follow_events(self) -> bool:
        """Read the share again if audit points were added or work was reassigned, and return whether that is so."""
        if (events := self._event_ids()) == self._events:
            return False
        self._share = self._review.shares.unit_table(self._review.queue, self._review.reviewer)
        self._events = events
        self._gather()
        return True

    def has(self, key: int) -> bool:
        """Return whether the item with this key is on offer."""
        position = self.units.find([key])[0]
        return -key in self.points or bool(position >= 0 and self.units.mine[position])

    def visit(self, key: int) -> None:
        """Offer an item for the rest of the session, whoever it is assigned to."""
        self._visited.add(key)
        self._gather()

    def filter_by(self, reviewer: str | None) -> set[int] | None:
        """Offer a colleague's items while the filter names them, and return their keys. None ends that.

        They are the units and points that the colleague has decided, and the open units of their share. Their open
        audit points match too, but are offered only to those who may answer them.
        """
        review, keys = self._review, set()
        if reviewer is not None:
            name = reviewer.casefold()
            keys = {key for key, rows in review.on_unit.items() if any(x.reviewer.casefold() == name for x in rows)}
            keys.update(-(row.point_id or 0) for row in review.answer_rows if row.reviewer.casefold() == name)
            if review.shares.find(reviewer):
                share = review.shares.unit_table(review.queue, reviewer)
                keys.update(set(share.ids[share.mine].tolist()) - review.unit_verdicts.keys())
        if keys != self._filtered:
            self._filtered = keys
            self._gather()
        if reviewer is None:
            return None
        answered = {row.point_id for row in review.answer_rows}
        waiting = (point for point in self.points.values() if point.point_id not in answered)
        return keys | {-point.point_id for point in waiting if (point.reviewer or "").casefold() == name}

    def _event_ids(self) -> list[str]:
        return [row.decision_id for row in self._review.known_events("assignment", "points")]

    def _gather(self) -> None:
        review, others = self._review, self._visited | self._filtered
        self.units = self._share
        if others:
            self.units = replace(self._share, mine=self._share.mine | np.isin(self._share.ids, list(others)))
        others.update(-point.point_id for point in review.points())
        self.points = {point.point_id: point for point in review.points(everyone=True) if -point.point_id in others}
        self.points_in = defaultdict(list)
        for point in self.points.values():
            self.points_in[point.unit_id].append(point.point_id)
