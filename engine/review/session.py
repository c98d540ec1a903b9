"""The review session behind the dock: one reviewer's current item, and where each decision takes them next.

``audit_rules`` says when an audit point is due and how its answer is flagged, and ``decision_rules`` what each key
means.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..active_learning.observed_errors import RepeatedConfusion
from ..store import queue_items
from ..store.journal import Decision
from ..store.queue_items import AuditPoint, Unit
from .audit_rules import has_corrected, is_out_of_turn, point_is_due, points_to_reveal
from .bookmark import Bookmark, bookmark_file
from .item_order import AUDIT_ONLY, ONE_IN_FIVE, QUEUE_ONLY, ItemFilter, ItemOrder
from .progress_stats import class_at
from .reranking import Reranker
from .state import ReviewState

MAX_ITEM_SECONDS = 300.0
"""The most time recorded for a decision. An item that stays longer on the screen was left there during a break."""
UPCOMING_UNITS = 100
"""How many units ahead a reviewer may still remember an audit point, if they were told that the map is wrong there."""
LEARNING_POLICIES = ("expected-error", "boundary")
"""The ranking policies that use active learning by default. The others are chosen to get exactly their order."""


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


class ReviewSession:
    """One reviewer's progress through one queue: the current item, the review order and the saved position.

    Each decision is saved with the seconds spent on the item. If it cannot be saved, ``MapTriageError`` is raised and
    the session is unchanged. See ``item_order`` for an item's key and position.

    Args:
        queue: The path of the queue.
        reviewer: The reviewer's name.
        bookmarks: The folder of the saved positions, which has one file for each queue and reviewer.
        audit_only: True to start with the audit alone, False to start with units, and None to go on as last time.

    Attributes:
        review: The decisions of all reviewers.
        info: The queue's record.
        bookmark: The reviewer's saved position and settings.
        units: All units of the queue.
        points: This reviewer's audit points by id, in the audit's order.
        item_order: The review order.
        reranker: The source of the active-learning order, or None if the stored order is used.
        position: The current item's position in the review order, or None if no item is left.
        unit: The current item if it is a unit, else None.
        point: The current item if it is an audit point, else None.
    """

    def __init__(self, queue: Path, reviewer: str, bookmarks: Path, audit_only: bool | None = None) -> None:
        self.review = review = ReviewState(queue, reviewer)
        self.info = review.info
        self._file = bookmark_file(bookmarks, self.info.queue_id, review.reviewer)
        self.bookmark = Bookmark.read(self._file)
        self.units = queue_items.read_unit_table(review.queue, self.info.settings["reviewers"], review.reviewer)
        self.points = {point.point_id: point for point in review.points()}
        self._points_in: dict[int | None, list[int]] = defaultdict(list)
        for point in self.points.values():
            self._points_in[point.unit_id].append(point.point_id)
        self.position: int | None = None
        self.unit: Unit | None = None
        self.point: AuditPoint | None = None
        self._shown_at = time.monotonic()
        order = self.bookmark.order
        learning = order == "learning" if order else self.info.settings["policy"] in LEARNING_POLICIES
        self.reranker = Reranker(review, self.units) if learning else None
        every = self.bookmark.every
        if audit_only is not None and audit_only != (every == AUDIT_ONLY):
            every, self.bookmark.key = AUDIT_ONLY if audit_only else ONE_IN_FIVE, 0
        self._resumed_at = self.bookmark.key
        self._last_unit = next((row.unit_id for row in reversed(review.own_rows) if row.unit_id), 0)
        self._rebuild_order(every, ItemFilter())
        self.go(self.next_open(-1) if self.position is None else self.position)

    @property
    def audit_ratio(self) -> int:
        """The ratio in effect. It is audit only once no unit is left to show, and queue only once no point is."""
        units, points = self.item_order.has_open()
        return self.item_order.every if units == points else AUDIT_ONLY if points else QUEUE_ONLY

    @property
    def blind(self) -> bool:
        """Whether the map must be hidden, because the item is an audit point that this reviewer has not answered."""
        return self.point is not None and self.own_answer(self.point) is None

    @property
    def can_correct(self) -> bool:
        """Whether the reviewer may see the map, select objects and draw: at any item but a blind audit point."""
        return self.position is not None and not self.blind

    @property
    def sheet(self) -> int | None:
        """The index of the current item's sheet, or None if there is no item."""
        item = self.unit or self.point
        return item.sheet if item else None

    def own_answer(self, point: AuditPoint) -> Decision | None:
        """Return this reviewer's latest answer in effect at an audit point, or None."""
        rows = (row for row in reversed(self.review.answer_rows) if row.point_id == point.point_id)
        return next((row for row in rows if row.reviewer == self.review.reviewer), None)

    def go(self, position: int | None) -> None:
        """Make the item at ``position`` the current one, or none if it is None, and save the position.

        The audit points whose place the reviewer is now working on are marked as seen.
        """
        key = 0 if position is None else self.item_order.key(position)
        self.unit = self.review.unit(key) if key > 0 else None
        self.position, self.point, self._shown_at = position, self.points.get(-key), time.monotonic()
        self.bookmark.key, self._last_unit = key, key if key > 0 else self._last_unit
        self._mark_seen([-key] if self.point and not self.blind else self._points_in.get(key, []))

    def go_to(self, key: int) -> None:
        """Go to the item with this key, unless it is assigned to another reviewer.

        If the review order is queue only or audit only and lacks the item, the default audit ratio is restored.
        """
        is_mine = -key in self.points or self.units.mine[self.units.find([key])[0]]
        if is_mine and self.item_order.position_of(key) is None:
            self._rebuild_order(ONE_IN_FIVE, self.item_order.filter)
        if (position := self.item_order.position_of(key)) is not None:
            self.go(position)

    def step(self, step: int) -> None:
        """Go to the next (1) or the previous (-1) item without deciding. A skipped open item is remembered."""
        if (position := self.item_order.neighbour(self.position, step)) is not None:
            if step > 0 and self.item_order.is_open(key := self.bookmark.key):
                self.bookmark.passed = [*filter(self.item_order.is_open, {*self.bookmark.passed, key})]
                if self.point:
                    self._restart_count()
            self.go(position)

    def next_open(self, position: int) -> int | None:
        """Return the position to go to after the item at ``position``, or None. Pass -1 to find the first one.

        The first open audit point comes when one is due, and otherwise the next open unit. So the ratio holds for the
        reviewer's latest items, whatever was skipped, filtered or decided by others.
        """
        order, passed = self.item_order, self.bookmark.passed if self.reranker else None
        if order.every in (AUDIT_ONLY, QUEUE_ONLY) or order.filter.state not in (None, "open"):
            return order.next_open(position, passed)
        has_units, has_points = order.has_open()
        if has_points and (not has_units or point_is_due(self.review, order.every, self.bookmark.counted_from)):
            return order.next_open(-1, self.bookmark.passed, points=True)
        if position >= 0 and order.key(position) < 0:  # The units go on from the last one, unless it was skipped.
            last = order.position_of(self._last_unit)
            position = -1 if last is None else last - (self._last_unit not in self.bookmark.passed)
        return order.next_open(position, passed, points=False)

    def set_audit_ratio(self, every: int) -> None:
        """Make one item in ``every`` an audit point, and go to the first open item. See ``ItemOrder``."""
        self._rebuild_order(every, self.item_order.filter)
        self.go(self.next_open(-1))

    def set_active_learning(self, learning: bool) -> None:
        """Switch to the active-learning order or to the stored order, and go to its first open item."""
        self.reranker = Reranker(self.review, self.units) if learning else None
        self.bookmark.order = "learning" if learning else "fixed"
        self._rebuild_order(self.bookmark.every, self.item_order.filter, restart=True)
        self.go(self.next_open(-1))

    def repeated_confusion(self) -> RepeatedConfusion | None:
        """After a decision on a unit, return the error that it shares with recent units of its class, if any."""
        row = self.review.own_rows[-1]
        return (
            self.reranker.repeated_confusion(row.unit_id)
            if self.reranker and row.unit_id and not row.point_id
            else None
        )

    def prioritise_similar(self, pattern: RepeatedConfusion) -> None:
        """Move the units most like those of ``pattern`` to the front of the order, and go to the first open item."""
        if self.reranker:
            self.reranker.bring_forward(pattern)
            self._rerank()
            self.go(self.next_open(-1))

    def set_filter(self, chosen: ItemFilter) -> None:
        """Restrict the review order to matching items. If the current item does not match, go to one that does."""
        self.item_order.set_filter(chosen)
        if self.position is None or self.item_order.neighbour(self.position - 1, 1) != self.position:
            position = self.next_open(-1)
            self.go(self.item_order.neighbour(-1, 1) if position is None else position)

    def save_position(self) -> None:
        """Write the bookmark to its file. A failure to write is ignored."""
        self.bookmark.write(self._file)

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

    def reject_suggestion(self, wkb: bytes, code: int) -> None:
        """Record that the reviewer has turned down this polygon and class for the current unit, and stay on it."""
        self.review.record_event("rejection", {"class": code}, geometry=wkb, unit_id=self.unit and self.unit.unit_id)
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
        row = self.review.own_rows[-1]
        unit_id = self.points[row.point_id].unit_id if row.point_id else row.unit_id
        held = [key for key in self._points_in.get(unit_id, []) if key in self.bookmark.held]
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

    def refresh(self) -> bool:
        """Read the other reviewers' new decisions, and return whether there were any."""
        if changed := self.review.refresh():
            self._mark_all()
            self._rerank()
        return changed

    def _draw(self, shape: ShapeFix, origin: str, details: dict[str, Any]) -> None:
        item = {"unit_id": self.unit and self.unit.unit_id, "point_id": self.point and self.point.point_id}
        details = {**item, **details, "changed_pixels": shape.changed_pixels}
        self.review.draw(shape.wkb, shape.code, only=shape.only, origin=origin, **details)

    def _catch_up(self) -> None:
        """Update the states and the order from the rows that have been read or written."""
        self.review.catch_up()
        self._mark_all()
        self._rerank()

    def _details(self, note: str) -> dict[str, Any]:
        return {"seconds": round(min(MAX_ITEM_SECONDS, time.monotonic() - self._shown_at), 3), "note": note.strip()}

    def _mark_seen(self, point_ids: list[int]) -> None:
        """Remember that the map at these audit points has been shown, and save the position."""
        self.bookmark.seen = sorted({*self.bookmark.seen, *point_ids})
        self.save_position()

    def _out_of_turn(self, point: AuditPoint) -> bool:
        """Return whether an answer at this point would be ahead of the audit's order."""
        order, skipped = self.item_order, self.bookmark.passed
        if is_out_of_turn(self.review, self.points, point.point_id, order.is_open, order.filter != ItemFilter()):
            return True
        # A bookmark of release 0.2.0 may be at a point that was asked early because its unit ranks high.
        return self._resumed_at == -point.point_id and is_out_of_turn(
            self.review, self.points, point.point_id, lambda key: order.is_open(key) and key not in skipped, True
        )

    def _restart_count(self) -> None:
        """Count the units until the next audit point from now on."""
        self.bookmark.counted_from = next((row.time for row in reversed(self.review.own_rows)), "")

    def _rebuild_order(self, every: int, chosen: ItemFilter, restart: bool = False) -> None:
        """Build the review order. With a new ratio or ``restart``, the ratio is counted from the work done so far."""
        units, bookmark = self.units.where(self.units.mine), self.bookmark
        if restart or every != bookmark.every:
            answered = [row.point_id or 0 for row in self.review.answer_rows]
            units_done = np.isin(units.ids, list(self.review.unit_verdicts))
            points_done = np.isin(list(self.points), answered)
            first_open = [int(np.append(done, False).argmin()) for done in (units_done, points_done)]
            bookmark.every, bookmark.since = every, first_open
            self._restart_count()
            if self.reranker:
                bookmark.since[0] = int(units_done.sum())
        self.item_order = ItemOrder(units, list(self.points.values()), every, bookmark.since)
        self._mark_all()
        self._rerank()
        self.item_order.set_filter(chosen)

    def _rerank(self) -> None:
        """Apply the active-learning order if it is on, and find the current item's new position."""
        if self.reranker and self.item_order.every != AUDIT_ONLY:
            order, since = self.reranker.order(), self.bookmark.since
            # An undo may go back to before the ratio was chosen. ItemOrder shares this list, so it is changed in place.
            since[0] = min(since[0], self.reranker.decided)
            self.item_order.arrange(order)
        self.position = self.item_order.position_of(self.bookmark.key)

    def _mark_all(self) -> None:
        """Set the state of every item in the review order from the decisions in effect."""
        self.item_order.clear()
        self.item_order.mark(self.review.unit_verdicts)
        self.item_order.mark({-(row.point_id or 0): str(row.verdict) for row in self.review.answer_rows})

    def _after_decision(self, advance: bool = True) -> None:
        """Update the states and the order after a saved decision. With ``advance``, go to the next open item."""
        replays = self.review.replays
        self.review.catch_up()
        if self.review.replays > replays:  # Saving has found rows that another QGIS wrote.
            self._mark_all()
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
        if row and (key := -row.point_id if row.point_id else row.unit_id):
            self.go_to(key)
        return row
