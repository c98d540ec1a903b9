"""One reviewer at one queue: the item before them, and where each decision takes them. The dock is its window."""

from __future__ import annotations

import time
from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..active_learning.observed_errors import RepeatedConfusion
from ..files.atomic import signature
from ..store import queue_items
from ..store.journal import Decision
from ..store.queue_items import AuditPoint, Unit
from .item_order import AUDIT_ONLY, ONE_IN_FIVE, ItemFilter, ItemOrder
from .progress_stats import class_at
from .reranking import Reranker
from .saved_position import SavedPosition
from .state import ReviewState

MAX_ITEM_SECONDS = 300.0
"""Seconds. An item that stays longer on the screen was left there during a break."""
MAX_SKIPPED_POINTS = 3
"""Audit points in a row. An answer beyond more than these is a jump, and out of turn."""
LEARNING_POLICIES = ("expected-error", "boundary")
"""Queues that learn unless they are told not to. Whoever ranks by the others wants just that order."""


class AuditDisagreement(NamedTuple):
    """An audit point where the class that the reviewer saw differs from the corrected map's. Both are class codes."""

    point: AuditPoint
    seen: int
    mapped: int


class ReviewSession:
    """The item is ``unit`` or ``point``, and neither when nothing is left. A decision that fails changes nothing."""

    def __init__(self, queue: Path, reviewer: str, bookmarks: Path) -> None:
        self.review = review = ReviewState(queue, reviewer)
        self.info = review.info
        self._file = bookmarks / f"{signature(self.info.queue_id, review.reviewer.casefold())[:32]}.json"
        self.bookmark = SavedPosition.read(self._file)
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
        self._rebuild_order(self.bookmark.every, ItemFilter())
        self.go(self.next_open(-1) if self.position is None else self.position)

    @property
    def blind(self) -> bool:
        """Whether the map must be hidden: at a point that this reviewer has not answered."""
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
        rows = (row for row in reversed(self.review.answer_rows) if row.point_id == point.point_id)
        return next((row for row in rows if row.reviewer == self.review.reviewer), None)

    def go(self, position: int | None) -> None:
        key = 0 if position is None else self.item_order.key(position)
        self.unit = queue_items.read_unit(self.review.queue, key) if key > 0 else None
        self.position, self.point, self._shown_at = position, self.points.get(-key), time.monotonic()
        self.bookmark.key = key
        self._mark_seen([-key] if self.point and not self.blind else self._points_in.get(key, []))

    def go_to(self, key: int) -> None:
        """An item that this kind of walk leaves out brings the mixed walk back."""
        if self.item_order.position_of(key) is None and (
            -key in self.points or self.units.mine[self.units.find([key])[0]]
        ):
            self._rebuild_order(ONE_IN_FIVE, self.item_order.filter)
        if (position := self.item_order.position_of(key)) is not None:
            self.go(position)

    def step(self, step: int) -> None:
        if (position := self.item_order.neighbour(self.position, step)) is not None:
            if step > 0 and self.item_order.is_open(key := self.bookmark.key):
                self.bookmark.passed = [*filter(self.item_order.is_open, {*self.bookmark.passed, key})]
            self.go(position)

    def next_open(self, position: int) -> int | None:
        """Where to go once the item at ``place`` is done with."""
        return self.item_order.next_open(position, self.bookmark.passed if self.reranker else None)

    def set_audit_ratio(self, every: int) -> None:
        self._rebuild_order(every, self.item_order.filter)
        self.go(self.next_open(-1))

    def learn(self, learning: bool) -> None:
        """Change to the learning order or the stored one, and go to its first open item."""
        self.reranker = Reranker(self.review, self.units) if learning else None
        self.bookmark.order = "learning" if learning else "fixed"
        self._rebuild_order(self.bookmark.every, self.item_order.filter, restart=True)
        self.go(self.next_open(-1))

    def pattern(self) -> RepeatedConfusion | None:
        """After a decision: what its unit has in common with the last ones of its class."""
        row = self.review.own_rows[-1]
        return self.reranker.pattern(row.unit_id) if self.reranker and row.unit_id and not row.point_id else None

    def prioritise_similar(self, pattern: RepeatedConfusion) -> None:
        if self.reranker:
            self.reranker.bring_forward(pattern)
            self._rerank()
            self.go(self.next_open(-1))

    def set_filter(self, chosen: ItemFilter) -> None:
        self.item_order.set_filter(chosen)
        if self.position is None or self.item_order.neighbour(self.position - 1, 1) != self.position:
            position = self.next_open(-1)
            self.go(self.item_order.neighbour(-1, 1) if position is None else position)

    def save_position(self) -> None:
        self.bookmark.write(self._file)

    def decide(self, unit: Unit, verdict: str, note: str) -> None:
        self.review.decide(unit.unit_id, verdict, **self._details(note))
        self._after_decision()

    def relabel(self, unit: Unit, code: int, only: int | None, changed_pixels: int | None, note: str) -> None:
        self.review.relabel(unit.unit_id, code, only=only, changed_pixels=changed_pixels, **self._details(note))
        self._after_decision()

    def answer(self, point: AuditPoint, code: int | None, note: str) -> None:
        flags = {"out_of_turn": self._out_of_turn(point), "map_seen": point.point_id in self.bookmark.seen}
        self.review.answer(point.point_id, code, **flags, **self._details(note))
        if self.reranker and point.point_id in self.item_order.early:
            self.bookmark.held = sorted({*self.bookmark.held, point.point_id})
        self._after_decision()

    def fix(self, wkb: bytes, code: int, only: int | None, changed_pixels: int | None, note: str) -> None:
        """Correct a part of the item. It stays on the screen, since there may be more to fix."""
        item = {"unit_id": self.unit and self.unit.unit_id, "point_id": self.point and self.point.point_id}
        details: dict[str, Any] = {**item, **self._details(note)}
        self.review.draw(wkb, code, only=only, changed_pixels=changed_pixels, **details)
        self._after_decision(advance=False)

    def audit_disagreement(self) -> AuditDisagreement | None:
        """After a decision, return an audit point where this reviewer's answer differs from the corrected map.

        The point is then marked as seen, so a later answer there is not blind. A point that was asked just before
        its own unit is returned only after that unit is decided. Otherwise the disagreement would prompt a correction
        that is recorded as the unit's, and the audit would measure its own repair.
        """
        for point_id in self._points_to_compare(self.review.own_rows[-1]):
            point = self.points[point_id]
            answer, mapped = self.own_answer(point), self.info.legend.codes[class_at(self.review, point, prompted=True)]
            if answer and answer.new_class is not None and answer.new_class != mapped:
                self._mark_seen([point_id])
                return AuditDisagreement(point, answer.new_class, mapped)
        return None

    def undo(self) -> Decision | None:
        """Take the last decision back, and return to its item."""
        return self._return_to(self.review.undo())

    def redo(self) -> Decision | None:
        return self._return_to(self.review.redo())

    def refresh(self) -> bool:
        """Take in what other reviewers have decided. True if there was something."""
        if changed := self.review.refresh():
            self._mark_all()
            self._rerank()
        return changed

    def _points_to_compare(self, row: Decision) -> list[int]:
        """Return the ids of the audit points whose mapped class may be revealed after the decision ``row``."""
        point = self.points.get(row.point_id or 0)
        unit_id = point.unit_id if point else row.unit_id
        early, held = self.item_order.early, self.bookmark.held
        asked_early = [key for key in self._points_in.get(unit_id, []) if key in early or key in held]
        is_part = row.kind == "shape"
        if point is None:  # After a correction of a part, the unit is not finished yet.
            return [] if is_part else asked_early
        if point.point_id not in asked_early:
            return [point.point_id] if row.kind == "answer" else []
        if self.item_order.is_open(unit_id or 0):
            return []
        index = asked_early.index(point.point_id)
        return asked_early[index + 1 :] if is_part else asked_early[index:]

    def _details(self, note: str) -> dict[str, Any]:
        return {"seconds": round(min(MAX_ITEM_SECONDS, time.monotonic() - self._shown_at), 3), "note": note.strip()}

    def _mark_seen(self, point_ids: list[int]) -> None:
        self.bookmark.seen = sorted({*self.bookmark.seen, *point_ids})
        self.save_position()

    def _out_of_turn(self, point: AuditPoint) -> bool:
        """Passing a point over is the auditor's choice, and must not hold back every answer after it."""
        in_turn = {row.point_id for row in self.review.answer_rows if not row.out_of_turn}
        earlier = list(takewhile(lambda key: key != point.point_id, self.points))
        if point.point_id in self.item_order.early or self.item_order.filter != ItemFilter():
            return any(self.item_order.is_open(-key) for key in earlier)
        passed = takewhile(lambda key: key not in in_turn, reversed(earlier))
        return sum(self.item_order.is_open(-key) for key in passed) > MAX_SKIPPED_POINTS

    def _rebuild_order(self, every: int, chosen: ItemFilter, restart: bool = False) -> None:
        units, bookmark = self.units.where(self.units.mine), self.bookmark
        if restart or every != bookmark.every:
            answered = [row.point_id or 0 for row in self.review.answer_rows]
            done = np.isin(units.ids, list(self.review.unit_verdicts)), np.isin(list(self.points), answered)
            bookmark.every, bookmark.since = every, [int(np.append(marks, False).argmin()) for marks in done]
            if self.reranker:
                bookmark.since[0] = int(done[0].sum())
        self.item_order = ItemOrder(units, list(self.points.values()), every, bookmark.since)
        self._mark_all()
        self._rerank()
        self.item_order.set_filter(chosen)

    def _rerank(self) -> None:
        """The present item stays, at its new place."""
        if self.reranker and self.item_order.every != AUDIT_ONLY:
            order, since = self.reranker.order(), self.bookmark.since
            since[0] = min(since[0], self.reranker.decided)  # The walk shares the list. An undo may go back past it.
            self.item_order.arrange(order)
        self.position = self.item_order.position_of(self.bookmark.key)

    def _mark_all(self) -> None:
        self.item_order.clear()
        self.item_order.mark(self.review.unit_verdicts)
        self.item_order.mark({-(row.point_id or 0): str(row.verdict) for row in self.review.answer_rows})

    def _after_decision(self, advance: bool = True) -> None:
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
        self.review.catch_up()
        self._mark_all()
        self._rerank()
        if row and (key := -row.point_id if row.point_id else row.unit_id):
            self.go_to(key)
        return row

    # Former names, which only tests/engine/active_learning uses.
    mix, dispute, more_like = set_audit_ratio, audit_disagreement, prioritise_similar
    walk, steering = property(lambda self: self.item_order), property(lambda self: self.reranker)
