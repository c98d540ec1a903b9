"""The order in which one reviewer meets units and audit points.

An item is known by a *key*: a unit's id, or minus an audit point's.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .items import AuditPoint, UnitTable
from .session import VERDICTS

QUEUE_ONLY, AUDIT_ONLY, ONE_IN_FIVE = 0, 1, 5
STATES = ("open", *VERDICTS)
NO_CODE = -1


@dataclass(frozen=True)
class Filter:
    """``state`` is one of ``STATES``. A class leaves the audit points out, since it would give their answers away."""

    code: int | None = None
    state: str | None = None
    sheet: int | None = None


class Walk:
    """One item in ``every`` is the audit's next point. A point whose own unit would come first is asked before it.

    ``since`` has how many units and points were done when this mix was chosen. Its count starts behind those.
    """

    def __init__(self, units: UnitTable, points: Sequence[AuditPoint], every: int, since: Sequence[int]) -> None:
        self.every = every
        self._units = units = units.where(np.full(len(units.ids), every != AUDIT_ONLY))
        points = [] if every == QUEUE_ONLY else points
        start = min(since[0], len(units.ids))
        places, waiting = [start] * len(points[: since[1]]), points[since[1] :]
        self.early: set[int] = set()
        slot = start + every - 1
        for point, own in zip(waiting, units.find([point.unit_id or 0 for point in waiting]).tolist()):
            if start <= own < slot:
                places.append(own)
                self.early.add(point.point_id)
            else:
                places.append(min(slot, len(units.ids)))
                slot += every - 1
        self.keys = np.insert(units.ids, places, [-point.point_id for point in points])
        self.ranks = np.insert(units.ranks, places, 0)
        self.codes = np.insert(units.codes, places, NO_CODE)
        self.sheets = np.insert(units.sheets, places, [point.sheet for point in points])
        self.states = np.zeros(len(self.keys), np.int8)
        self._by_key = np.argsort(self.keys)
        self._sorted = self.keys[self._by_key]
        self.filter = Filter()
        self.shown = np.arange(len(self.keys))

    def place(self, key: int) -> int | None:
        found = int(np.searchsorted(self._sorted, key))
        return int(self._by_key[found]) if found < len(self.keys) and self._sorted[found] == key else None

    def mark(self, verdicts: Mapping[int, str]) -> None:
        """Set the state of these keys. Those of other reviewers' shares are passed over."""
        if verdicts and len(self.keys):
            keys = np.fromiter(verdicts, np.int64, len(verdicts))
            states = np.array([STATES.index(verdict) for verdict in verdicts.values()], np.int8)
            found = np.searchsorted(self._sorted, keys).clip(max=len(self.keys) - 1)
            known = self._sorted[found] == keys
            self.states[self._by_key[found[known]]] = states[known]

    def narrow(self, chosen: Filter) -> None:
        """Show the items that match now. They stay as they are decided, so that the list does not shift."""
        matches = np.ones(len(self.keys), bool)
        state = None if chosen.state is None else STATES.index(chosen.state)
        for values, wanted in ((self.codes, chosen.code), (self.states, state), (self.sheets, chosen.sheet)):
            if wanted is not None:
                matches &= values == wanted
        self.filter, self.shown = chosen, np.flatnonzero(matches)

    def beside(self, place: int | None, step: int) -> int | None:
        """The shown item after or before ``place``. None, which is past the end, has the last one before it."""
        place = len(self.keys) if place is None else place
        row = int(np.searchsorted(self.shown, place + (step > 0))) - (step < 0)
        return int(self.shown[row]) if 0 <= row < len(self.shown) else None

    def onward(self, place: int) -> int | None:
        """The next item to decide, coming round to skipped ones at the end. Under a verdict's filter, the next one."""
        if self.filter.state in VERDICTS:
            return self.beside(place, 1)
        waiting = self.shown[self.states[self.shown] == 0]
        return int(waiting[np.searchsorted(waiting, place + 1) % len(waiting)]) if len(waiting) else None
