"""One reviewer's way through a queue: the current item, the review order and its filter, and the saved position."""

from __future__ import annotations

import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import numpy as np

from ..active_learning.observed_errors import RepeatedConfusion
from ..store.decision import Decision
from ..store.queue_items import AuditPoint, Unit, UnitTable
from .audit_rules import point_is_due
from .bookmark import Bookmark, bookmark_file
from .change_counts import OriginalMap
from .item_order import AUDIT_ONLY, ONE_IN_FIVE, QUEUE_ONLY, ItemFilter, ItemOrder
from .net_change_cache import load_net_changes, save_net_changes
from .reranking import Reranker
from .session_items import SessionItems
from .state import ReviewState

LEARNING_POLICIES = ("expected-error", "boundary")
"""The ranking policies that use active learning by default. The others are chosen to get exactly their order."""
_SECONDS_AT_OPENING, _CELLS_AT_OPENING = 0.2, 8
_SECONDS_WORTH_CACHING = 1.0

OpenMap = Callable[[ReviewState, dict[str, str]], OriginalMap]
"""A function that opens the original map of a review, given the bookmark's table of moved files."""


class SessionNavigator:
    """The part of ``ReviewSession`` that saves no decision. See ``item_order`` for an item's key and position.

    Args:
        queue: The path of the queue.
        reviewer: The reviewer's name.
        bookmarks: The folder of the saved positions, which has one file for each queue and reviewer.
        audit_only: True to start with the audit alone, False to start with units, and None to go on as last time.
        open_map: Opens the original map in QGIS, where nobody may wait for it. Measuring the net changes is then
            spread over calls of ``measure_changes``. By default, rasterio reads the map, and all is measured at once.

    Attributes:
        review: The decisions of all reviewers.
        info: The queue's record.
        bookmark: The reviewer's saved position and settings.
        item_order: The review order.
        reranker: The source of the active-learning order, or None if the stored order is used.
        position: The current item's position in the review order, or None if no item is left.
        unit: The current item if it is a unit, else None.
        point: The current item if it is an audit point, else None.
    """

    def __init__(
        self,
        queue: Path,
        reviewer: str,
        bookmarks: Path,
        audit_only: bool | None = None,
        open_map: OpenMap | None = None,
    ) -> None:
        self.review = review = ReviewState(queue, reviewer)
        self.info = review.info
        self._file = bookmark_file(bookmarks, self.info.queue_id, review.reviewer)
        self.bookmark = Bookmark.read(self._file)
        self._items = SessionItems(review)
        self._revision: object = review.revision
        self._net_file, self._seconds_cached = bookmarks / "net_changes" / self._file.name, 0.0
        self._start_measuring(open_map)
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
    def units(self) -> UnitTable:
        """All units of the queue."""
        return self._items.units

    @property
    def points(self) -> dict[int, AuditPoint]:
        """This reviewer's audit points by id, in the audit's order."""
        return self._items.points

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
        self._mark_seen([-key] if self.point and not self.blind else self._items.points_in.get(key, []))

    def go_to(self, key: int) -> None:
        """Go to the item with this key, unless it is assigned to another reviewer.

        If the review order is queue only or audit only and lacks the item, the default audit ratio is restored.
        """
        if self._items.has(key) and self.item_order.position_of(key) is None:
            self._rebuild_order(ONE_IN_FIVE, self.item_order.filter)
        if (position := self.item_order.position_of(key)) is not None:
            self.go(position)

    def visit(self, key: int) -> None:
        """Go to any unit or audit point, even another reviewer's or one that the filter leaves out."""
        if not self._items.has(key):
            self._items.visit(key)
            self._rebuild_order(self.item_order.every, self.item_order.filter)
        self.go_to(key)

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

    def prioritise_similar(self, pattern: RepeatedConfusion) -> None:
        """Move the units most like those of ``pattern`` to the front of the order, and go to the first open item."""
        if self.reranker:
            self.reranker.bring_forward(pattern)
            self._rerank()
            self.go(self.next_open(-1))

    def set_filter(self, chosen: ItemFilter) -> None:
        """Restrict the review order to matching items. If the current item does not match, go to one that does."""
        if chosen.reviewer is None and self.item_order.filter.reviewer is None:
            self.item_order.set_filter(chosen)
        else:
            self._rebuild_order(self.item_order.every, chosen)
        if self.position is None or self.item_order.neighbour(self.position - 1, 1) != self.position:
            position = self.next_open(-1)
            self.go(self.item_order.neighbour(-1, 1) if position is None else position)

    def save_position(self) -> None:
        """Write the bookmark to its file. A failure to write is ignored."""
        self.bookmark.write(self._file)

    def refresh(self) -> bool:
        """Read the other reviewers' new rows, and return whether there were any.

        The current item stays. If there was none, work that was added or reassigned becomes the current item.
        """
        self.review.refresh()
        if changed := self.review.revision != self._revision:
            self._catch_up()
        return changed

    def measure_changes(self, seconds: float) -> bool:
        """Go on measuring the net changes for about ``seconds``, and return whether that has just been completed.

        The order is then brought up to date. Only a session with ``open_map`` leaves any measuring for later.
        """
        net = self.review.net_changes
        before = len(net.touched)
        net.measure(seconds, least_cells=1)
        if completed := not net.is_pending and len(net.touched) > before:
            self._rerank()
        if net.is_complete and net.seconds - self._seconds_cached > _SECONDS_WORTH_CACHING:
            save_net_changes(net, self._net_file)
            self._seconds_cached = net.seconds
        return completed

    def _start_measuring(self, open_map: OpenMap | None) -> None:
        """Give the net changes their map and their cached counts, and measure what is new."""
        net = self.review.net_changes
        net.original = (open_map or _rasterio_map)(self.review, self.bookmark.moved)
        load_net_changes(net, self._net_file, self.review.indexed_rows)
        if open_map:
            net.measure(_SECONDS_AT_OPENING, _CELLS_AT_OPENING)
            net.time_limit = 0

    def _catch_up(self) -> None:
        """Update the items, their states and their order from the rows that have been read or written."""
        self.review.catch_up()
        self._revision = self.review.revision
        if self._items.follow_events():
            if self.position is not None and not self._items.has(self.bookmark.key):
                self._items.visit(self.bookmark.key)  # It has gone to someone else, but may not change under a key.
            self._rebuild_order(self.item_order.every, self.item_order.filter)
            if self.position is None:
                self.go(self.next_open(-1))
            elif self.point:
                self.point = self.points[self.point.point_id]
        else:
            self._mark_all()
            self._rerank()

    def _mark_seen(self, point_ids: list[int]) -> None:
        """Remember that the map at these audit points has been shown, and save the position."""
        self.bookmark.seen = sorted({*self.bookmark.seen, *point_ids})
        self.save_position()

    def _restart_count(self) -> None:
        """Count the units until the next audit point from now on."""
        self.bookmark.counted_from = next((row.time for row in reversed(self.review.own_rows)), "")

    def _rebuild_order(self, every: int, chosen: ItemFilter, restart: bool = False) -> None:
        """Build the review order. With a new ratio or ``restart``, the ratio is counted from the work done so far."""
        keys = self._items.filter_by(chosen.reviewer)
        units, bookmark = self.units.where(self.units.mine), self.bookmark
        if self.reranker:
            self.reranker.set_share(self.units)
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
        self.item_order.set_filter(chosen, keys)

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


def _rasterio_map(review: ReviewState, moved: dict[str, str]) -> OriginalMap | None:
    """Return the original map as the engine reads it, or None in a Python without the engine's libraries."""
    try:
        module = import_module("..mosaic.original_map", __package__)  # QGIS loads this file, but never that one.
    except ImportError:
        return None
    original: OriginalMap = module.MosaicMap.of_queue(review.queue, review.info, moved)
    return original
