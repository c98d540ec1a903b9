"""The review order: the sequence in which one reviewer is shown units and audit points.

An item's *key* is a unit's id, or the negative of an audit point's id. Its *position* is its index in the order.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..store.decision import VERDICTS
from ..store.queue_items import AuditPoint, UnitTable

QUEUE_ONLY, AUDIT_ONLY, ONE_IN_FIVE = 0, 1, 5
STATES = ("open", *VERDICTS)
NO_CODE = -1


@dataclass(frozen=True)
class ItemFilter:
    """A restriction of the review order. A field that is None matches everything.

    Attributes:
        code: A mapped class. It excludes all audit points, since matching them would reveal their mapped class.
        state: One of ``STATES``.
        sheet: A sheet's index.
        reviewer: A name. It matches the items that this person has decided, and the open ones of their share.
    """

    code: int | None = None
    state: str | None = None
    sheet: int | None = None
    reviewer: str | None = None


class ItemOrder:
    """The units interleaved with the audit points, with each item's state and a filter.

    The points keep the audit's order and are evenly spaced, wherever their own units are. Those that are left over
    follow the last unit.

    Args:
        units: The reviewer's units, by rank.
        points: The reviewer's audit points, in the audit's order.
        every: One item in this many is an audit point. It may also be ``QUEUE_ONLY`` or ``AUDIT_ONLY``.
        since: How many units and how many points were done when the ratio was chosen. The ratio counts from there.

    Attributes:
        states: Each item's index into ``STATES``, by position.
        shown: The positions that match the filter.
    """

    def __init__(self, units: UnitTable, points: Sequence[AuditPoint], every: int, since: Sequence[int]) -> None:
        self.every, self._since = every, since
        units = units.where(np.full(len(units.ids), every != AUDIT_ONLY))
        points = [] if every == QUEUE_ONLY else points
        self._unit_count = len(units.ids)
        # These hold the units by rank and then the points, whatever the review order is.
        self._keys = np.append(units.ids, np.array([-point.point_id for point in points], np.int64))
        self._ranks = np.append(units.ranks, np.zeros(len(points), np.int64))
        self._codes = np.append(units.codes, np.full(len(points), NO_CODE))
        self._sheets = np.append(units.sheets, np.array([point.sheet for point in points], np.int64))
        self._states, self._matches = np.zeros(len(self._keys), np.int8), np.ones(len(self._keys), bool)
        self._by_key = np.argsort(self._keys)
        self._sorted = self._keys[self._by_key]
        self.filter = ItemFilter()
        self.arrange(np.arange(len(units.ids)))
        self._apply_filter()

    def arrange(self, order: np.ndarray) -> None:
        """Put the units in ``order``, which lists their indices by rank, and interleave the audit points again."""
        count = len(order)
        turns = (np.arange(1, len(self._keys) - count + 1) - self._since[1]).clip(min=0)
        positions = (self._since[0] + turns * (self.every - 1)).clip(max=count)
        self._items = np.insert(order, positions, np.arange(count, len(self._keys)))
        self.states = self._states.take(self._items)
        if self.filter != ItemFilter():
            self._apply_filter()

    @property
    def keys(self) -> np.ndarray:
        """The items' keys, by position."""
        return np.asarray(self._keys.take(self._items))

    def key(self, position: int) -> int:
        return int(self._keys[self._items[position]])

    def position_of(self, key: int) -> int | None:
        """Return the position of the item with this key, or None if the order does not contain it."""
        item = self._item(key)
        return None if item is None else int((self._items == item).argmax())

    def is_open(self, key: int) -> bool:
        """Return whether an item is undecided. An item that the order does not contain counts as open."""
        item = self._item(key)
        return item is None or not self._states[item]

    def counts(self) -> list[tuple[int, int]]:
        """Return the number decided and the total, first for the units and then for the audit points."""
        parts = np.split(self._states, [self._unit_count])
        return [(int(np.count_nonzero(states)), len(states)) for states in parts]

    def has_open(self) -> tuple[bool, bool]:
        """Return whether any unit that matches the filter is open, and whether any such audit point is."""
        units, points = np.split(self._matches & (self._states == 0), [self._unit_count])
        return bool(units.any()), bool(points.any())

    def is_upcoming(self, unit_id: int, count: int) -> bool:
        """Return whether a unit is among the first ``count`` open units of the order."""
        waiting = self._items[(self.states == 0) & (self._items < self._unit_count)]
        return unit_id in self._keys[waiting[:count]]

    def describe(self, position: int) -> tuple[int, int, int]:
        """Return an item's rank, class code and sheet. An audit point has rank 0 and ``NO_CODE``."""
        item = self._items[position]
        return int(self._ranks[item]), int(self._codes[item]), int(self._sheets[item])

    def clear(self) -> None:
        """Mark every item as open."""
        self._states[:] = self.states[:] = 0

    def mark(self, verdicts: Mapping[int, str]) -> None:
        """Set the states of items from their verdicts by key. Keys that the order does not contain are ignored."""
        if verdicts and len(self._keys):
            keys = np.fromiter(verdicts, np.int64, len(verdicts))
            states = np.array([STATES.index(verdict) for verdict in verdicts.values()], np.int8)
            found = np.searchsorted(self._sorted, keys).clip(max=len(self._keys) - 1)
            known = self._sorted[found] == keys
            self._states[self._by_key[found[known]]] = states[known]
            self.states = self._states.take(self._items)

    def set_filter(self, chosen: ItemFilter, keys: Collection[int] | None = None) -> None:
        """Show only the items that match now. They stay shown when their state changes, so the list does not shift.

        ``keys`` are those of the items that match the filter's reviewer, if it names one.
        """
        self._matches = np.ones(len(self._keys), bool) if keys is None else np.isin(self._keys, list(keys))
        state = None if chosen.state is None else STATES.index(chosen.state)
        for values, wanted in ((self._codes, chosen.code), (self._states, state), (self._sheets, chosen.sheet)):
            if wanted is not None:
                self._matches &= values == wanted
        self.filter = chosen
        self._apply_filter()

    def neighbour(self, position: int | None, step: int) -> int | None:
        """Return the shown position after (``step`` 1) or before (-1) ``position``, or None if there is none.

        A ``position`` of None means past the end.
        """
        position = len(self._keys) if position is None else position
        row = int(np.searchsorted(self.shown, position + (step > 0))) - (step < 0)
        return int(self.shown[row]) if 0 <= row < len(self.shown) else None

    def next_open(self, position: int, passed: Collection[int] | None = None, points: bool | None = None) -> int | None:
        """Return the position of the next shown item to decide, or None. Skipped items come again at the end.

        Under a filter for a verdict, this is simply the next shown item.

        Args:
            position: The position that the reviewer is leaving.
            passed: The keys that the reviewer has skipped. The first open item that is not among them comes next,
                wherever it is. If it is None, every open item before ``position`` counts as skipped.
            points: True to consider only the audit points, and False to consider only the units.
        """
        if self.filter.state in VERDICTS:
            return self.neighbour(position, 1)
        is_waiting = self._is_shown & (self.states == 0)
        if points is not None:
            is_waiting &= (self._items >= self._unit_count) == points
        waiting = np.flatnonzero(is_waiting)
        if passed is not None:
            first = waiting[: len(passed) + 1]
            for found in first[~np.isin(self._keys[self._items[first]], list(passed))][:1]:
                return int(found)
        return int(waiting[np.searchsorted(waiting, position + 1) % len(waiting)]) if len(waiting) else None

    def _apply_filter(self) -> None:
        self._is_shown = self._matches.take(self._items)
        self.shown = np.flatnonzero(self._is_shown)

    def _item(self, key: int) -> int | None:
        """Return a key's index in the arrays that hold the units by rank and then the points, or None."""
        found = int(np.searchsorted(self._sorted, key))
        return int(self._by_key[found]) if self._sorted[found : found + 1].tolist() == [key] else None
