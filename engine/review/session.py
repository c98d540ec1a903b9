"""The review session behind the dock: saving the decisions on the current item, and where each one leads next.

``audit_rules`` says when an audit point is due and how its answer is flagged, and ``decision_rules`` what each key
means.
"""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..active_learning.observed_errors import RepeatedConfusion
from ..store.decision import DECISIONS, Decision
from ..store.history import suggested_for
from ..store.queue_items import AuditPoint, Unit
from .audit_rules import has_corrected, is_out_of_turn, points_to_reveal
from .feature_attributes import MapFeature
from .item_order import ItemFilter
from .navigation import SessionNavigator
from .progress_stats import class_at

MAX_ITEM_SECONDS = 300.0
"""The most time recorded for a decision. An item that stays longer on the screen was left there during a break."""
UPCOMING_UNITS = 100
"""How many units ahead a reviewer may still remember an audit point, if they were told that the map is wrong there."""


class AuditDisagreement(NamedTuple):
    """An audit point where the class that the reviewer saw differs from the corrected map's. Both are class codes."""

    point: AuditPoint
    seen: int
    mapped: int


class ShapeFix(NamedTuple):
    """One polygon to relabel, with the arguments of ``Review.draw``. ``code`` and ``only`` are class codes."""

    wkb: bytes
    code: int
    only: int | None = None
    changed_pixels: int | None = None


class ReviewSession(SessionNavigator):
    """One reviewer's progress through one queue: the current item, the review order and the saved position.

    Each decision is saved with the seconds spent on the item. If it cannot be saved, ``MapTriageError`` is raised and
    the session is unchanged. See ``SessionNavigator`` for the arguments, the attributes and moving between items.
    """

    @property
    def last_decision(self) -> Decision:
        """The last decision that this reviewer has saved, whatever events followed it. There must be one."""
        return next(row for row in reversed(self.review.own_rows) if row.kind in DECISIONS)

    def repeated_confusion(self) -> RepeatedConfusion | None:
        """After a decision on a unit, return the error that it shares with recent units of its class, if any."""
        row = self.last_decision
        return (
            self.reranker.repeated_confusion(row.unit_id)
            if self.reranker and row.unit_id and not row.point_id
            else None
        )

    def decide(self, unit: Unit, verdict: str, note: str) -> None:
        """Save a verdict on the current unit, and go to the next open item."""
        self.review.decide(unit.unit_id, verdict, **self._details(note))
        self._after_decision()

    def relabel(
        self, unit: Unit, code: int, only: int | None, changed_pixels: int | None, note: str, origin: str = "drawn"
    ) -> None:
        """Relabel the current unit as ``Review.relabel`` does, and go to the next open item."""
        details = {"changed_pixels": changed_pixels, **self._details(note)}
        self.review.relabel(unit.unit_id, code, only=only, origin=origin, **details)
        self._after_decision()

    def answer(self, point: AuditPoint, code: int | None, note: str) -> None:
        """Save the class seen at the current audit point, or None for unsure, and go to the next open item.

        The answer is recorded as not blind if this reviewer has worked on that place: its unit has been their item,
        one of their corrections covers it, or they have been told its mapped class.
        """
        seen = point.point_id in self.bookmark.seen or has_corrected(self.review, point)
        self.review.answer(
            point.point_id, code, map_seen=seen, out_of_turn=self._out_of_turn(point), **self._details(note)
        )
        if self.item_order.is_upcoming(point.unit_id or 0, UPCOMING_UNITS):
            self.bookmark.held = sorted({*self.bookmark.held, point.point_id})
        self._after_decision()

    def relabel_shape(
        self, wkb: bytes, code: int, only: int | None, changed_pixels: int | None, note: str, origin: str = "drawn"
    ) -> None:
        """Relabel a polygon as ``Review.draw`` does, and stay on the item, since there may be more to fix."""
        self._draw(ShapeFix(wkb, code, only, changed_pixels), origin, self._details(note))
        self._after_decision(advance=False)

    def relabel_shapes(
        self, shapes: Sequence[ShapeFix], note: str, origin: str = "drawn", finish: bool = False
    ) -> None:
        """Relabel polygons in order, as one step for undo.

        With ``finish``, the same step calls the current unit corrected, and the next open item follows.
        """
        if not shapes:
            return
        finished = self.unit if finish else None
        with self.review.group():
            for index, shape in enumerate(shapes):
                self._draw(shape, origin, {} if index else self._details(note))
            if finished:
                self.review.decide(finished.unit_id, "corrected")
        self._after_decision(advance=finished is not None)

    def accept_suggestion(self, wkb: bytes, code: int, only: int | None, changed_pixels: int | None) -> None:
        """Relabel a polygon that was suggested for the current unit, which stays current and is not marked."""
        if self.unit:
            self.review.relabel_suggested(self.unit, wkb, code, only, changed_pixels)
            self._catch_up()

    def reject_suggestion(self, wkb: bytes, code: int) -> None:
        """Record that the reviewer has turned down this polygon and class for the current unit, and stay on it."""
        if self.unit:
            self.review.reject_suggestion(self.unit.unit_id, wkb, code)
            self._catch_up()

    def edit_attributes(self, unit_id: int, feature: MapFeature, values: Mapping[str, Any]) -> None:
        """Edit the attributes of a unit's feature as ``Review.edit_attributes`` does, and stay on the item."""
        self.review.edit_feature(unit_id, feature, values)
        self._catch_up()

    def revoke(self, decision_id: str) -> list[Decision]:
        """Take back a decision or its group as ``Review.revoke`` does, and stay on the item."""
        rows = self.review.revoke(decision_id)
        self._catch_up()
        return rows

    def restore(self, decision_id: str) -> list[Decision]:
        """Bring back a revoked decision or group as ``Review.restore`` does, and stay on the item."""
        rows = self.review.restore(decision_id)
        self._catch_up()
        return rows

    def audit_disagreement(self) -> AuditDisagreement | None:
        """After a decision, return an audit point where this reviewer's answer differs from the corrected map.

        The point is then marked as seen, so a later answer there is not blind. A point in one of the upcoming units
        is returned only after that unit is decided. Shown earlier, it would lead the reviewer to fix that pixel as
        part of the unit, which would inflate the audited accuracy.
        """
        row = self.last_decision
        unit_id = self.points[row.point_id].unit_id if row.point_id else row.unit_id
        held = [key for key in self._items.points_in.get(unit_id, []) if key in self.bookmark.held]
        for point_id in points_to_reveal(row, held, self.item_order.is_open(unit_id or 0)):
            point = self.points[point_id]
            answer, mapped = self.own_answer(point), self.info.legend.codes[class_at(self.review, point, prompted=True)]
            if answer and answer.new_class is not None and answer.new_class != mapped:
                self._mark_seen([point_id])
                return AuditDisagreement(point, answer.new_class, mapped)
        return None

    def undo(self) -> Decision | None:
        """Undo the last decision, go to its item, and return it. Return None if there is nothing to undo."""
        return self._return_to(self.review.undo())

    def redo(self) -> Decision | None:
        """Restore the last undone decision, go to its item, and return it. Return None if there is none."""
        return self._return_to(self.review.redo())

    def _draw(self, shape: ShapeFix, origin: str, details: dict[str, Any]) -> None:
        item = {"unit_id": self.unit and self.unit.unit_id, "point_id": self.point and self.point.point_id}
        details = {**item, **details, "changed_pixels": shape.changed_pixels}
        self.review.draw(shape.wkb, shape.code, only=shape.only, origin=origin, **details)

    def _details(self, note: str) -> dict[str, Any]:
        return {"seconds": round(min(MAX_ITEM_SECONDS, time.monotonic() - self._shown_at), 3), "note": note.strip()}

    def _out_of_turn(self, point: AuditPoint) -> bool:
        """Return whether an answer at this point would be ahead of the audit's order."""
        order, skipped = self.item_order, self.bookmark.passed
        if is_out_of_turn(self.review, self.points, point.point_id, order.is_open, order.filter != ItemFilter()):
            return True
        # A bookmark of release 0.2.0 may be at a point that was asked early because its unit ranks high.
        return self._resumed_at == -point.point_id and is_out_of_turn(
            self.review, self.points, point.point_id, lambda key: order.is_open(key) and key not in skipped, True
        )

    def _after_decision(self, advance: bool = True) -> None:
        """Update the states and the order after a saved decision. With ``advance``, go to the next open item."""
        replays = self.review.replays
        self.review.catch_up()
        self._revision = self.review.revision
        if self.review.replays > replays:  # Saving has found rows that another QGIS wrote.
            self._mark_all()
            self._revision = None  # They may bring other items, which the next refresh looks for.
        verdict = self.review.unit_verdicts[self.unit.unit_id] if self.unit else self.review.own_rows[-1].verdict
        if self.unit or advance:
            self.item_order.mark({self.bookmark.key: str(verdict)})
        if self.unit or self.review.replays > replays:
            self._rerank()
        self._shown_at = time.monotonic()
        if advance and self.position is not None:
            self.go(self.next_open(self.position))

    def _return_to(self, row: Decision | None) -> Decision | None:
        """Update the states and the order after an undo or a redo, and go to the item of ``row``."""
        self._catch_up()
        if row and (key := -row.point_id if row.point_id else row.unit_id or suggested_for(row)):
            self.go_to(key)
        return row
