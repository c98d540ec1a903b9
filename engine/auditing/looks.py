"""The planned looks of an audit: which points each one uses, for the whole map and for a sheet.

The first draw fixes the size of every look. Whoever adds points decides how many looks are reached, but never which
points one of them uses.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..store.audit_design import DesignStratum
from ..store.audit_plan import AuditPlan, AuditRound
from .alpha_spending import look_multiple

MIN_POINTS = 10
"""No look is spent on fewer points than this, unless the queue's own sample was planned that small."""
MIN_BASE = 30
"""The later looks are multiples of at least this many points, so that a tiny start does not use them up."""
MAX_SHEETS_AHEAD = 2
"""If more sheets than this have more than their share of points, the whole map's figures leave the surplus out."""
POOL = -1
"""The group of the strata that belong to no single sheet."""


@dataclass(frozen=True)
class Look:
    """One look that an audit has reached.

    Attributes:
        number: Its number, from 1.
        points: The positions in the plan of the points that it uses.
        audit_round: The round that completed it, in whose strata it is evaluated.
    """

    number: int
    points: np.ndarray
    audit_round: AuditRound


def groups_of(strata: Sequence[DesignStratum]) -> np.ndarray:
    """Return the sheet that each stratum belongs to, or ``POOL``."""
    return np.array([POOL if stratum.sheet is None else stratum.sheet for stratum in strata], int)


def _scaled(base: np.ndarray | float, look: int) -> np.ndarray:
    return np.asarray(np.floor(base * look_multiple(look) + 1e-9), np.int64)


class SheetLooks:
    """The looks of one sheet, which are reached by its own number of points.

    Args:
        plan: The audit.
        in_sheet: The positions in the plan of the sheet's points, in order.
        sheet: The sheet's position in the queue.

    Attributes:
        reached: The looks that have their points. Each also uses the earlier points of other sheets, since a stratum
            of the whole map needs them.
    """

    def __init__(self, plan: AuditPlan, in_sheet: np.ndarray, sheet: int) -> None:
        self._count, self._base = len(in_sheet), MIN_BASE
        self.reached: list[Look] = []
        sizes = [audit_round.size for audit_round in plan.rounds]
        for audit_round, count in zip(plan.rounds, np.searchsorted(in_sheet, sizes).tolist()):
            was_planned = audit_round.with_queue and any(stratum.sheet == sheet for stratum in audit_round.strata)
            if count >= (1 if was_planned else MIN_POINTS):
                self._base = max(count, MIN_BASE)
                self.reached.append(Look(1, np.arange(audit_round.size), audit_round))
                break
        while self.reached and (size := self.size(number := len(self.reached) + 1)) <= self._count:
            end = int(in_sheet[size - 1]) + 1
            self.reached.append(Look(number, np.arange(end), plan.rounds[np.searchsorted(sizes, end)]))

    def size(self, look: int) -> int:
        """Return the sheet's number of points at a look that is still to come."""
        return int(_scaled(self._base, look))

    def lacking(self, look: int) -> int:
        """Return how many points must be added to the sheet to reach that look."""
        return max(0, self.size(look) - self._count)


class MapLooks:
    """The looks of the whole map, which are reached when every sheet has its share of points.

    A look uses only that share of a sheet that has more. Otherwise a lead could raise the estimate, by leaving the
    sheets that were lucky as they are and adding points to the others.

    Attributes:
        reached: The looks that have their points.
        groups: The sheets that have strata of their own, after ``POOL`` if there are other strata.
    """

    def __init__(self, plan: AuditPlan) -> None:
        self._plan, self._first_size = plan, MIN_BASE
        self._first_counts: np.ndarray | None = None
        self.reached: list[Look] = []
        self._round: AuditRound = AuditRound(0, plan.design.strata, False)
        self._use(self._round)
        for audit_round in plan.rounds:
            if audit_round.strata is not self._round.strata:
                self._use(audit_round)
            self._round = audit_round
            if not self.reached:
                self._try_first_look()
            while self.reached and self._is_reached(number := len(self.reached) + 1):
                self.reached.append(Look(number, self._points_of(number), audit_round))

    def _use(self, audit_round: AuditRound) -> None:
        """Take up the strata of a round. The groups are then numbered from 0, in the order of ``groups``."""
        self._round, strata = audit_round, audit_round.strata
        self.groups, by_stratum = np.unique(groups_of(strata), return_inverse=True)
        self._point_groups = by_stratum[self._plan.strata_in(audit_round)]
        self._pixels = np.bincount(by_stratum, [x.pixels * bool(x.spread) for x in strata]).astype(np.int64)
        self._areas = np.bincount(by_stratum, [x.area * bool(x.spread) for x in strata])

    @property
    def counts(self) -> np.ndarray:
        """The number of points that each of ``groups`` has."""
        return np.bincount(self._point_groups[: self._round.size], minlength=len(self.groups))

    @property
    def shares(self) -> np.ndarray:
        """The points of each of ``groups`` that the later looks are multiples of."""
        weights = self._areas if self._first_counts is None else self._first_counts
        return np.asarray(max(self._first_size, MIN_BASE) * weights / (weights.sum() or 1))

    @property
    def sheets_ahead(self) -> int:
        """The number of sheets that have more points than the others' share would give them."""
        counts, shares = self.counts, self.shares
        growing = (counts < self._pixels) & (shares > 0)
        level = ((counts + 1)[growing] / shares[growing]).min(initial=np.inf)
        return int(((counts > level * shares.clip(min=1e-9) + 1e-9) & (self.groups != POOL)).sum())

    def _try_first_look(self) -> None:
        audit_round, counts = self._round, self.counts
        if audit_round.with_queue or (audit_round.size >= MIN_POINTS and counts[self._pixels > 0].all()):
            self._first_size = audit_round.size
            if audit_round.with_queue and POOL not in self.groups:
                self._first_counts = counts
            self.reached.append(Look(1, np.arange(audit_round.size), audit_round))

    def _needed(self, look: int) -> np.ndarray:
        return np.asarray(np.minimum(_scaled(self.shares, look), self._pixels))

    def _is_reached(self, look: int) -> bool:
        return not self.lacking(look) and self.size(look - 1) < self._pixels.sum()

    def _points_of(self, look: int) -> np.ndarray:
        groups = self._point_groups[: self._round.size]
        order = np.argsort(groups, kind="stable")
        number = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
        return np.sort(order[number < self._needed(look)[groups[order]]])

    def size(self, look: int) -> int:
        """Return the number of points that a look uses."""
        return int(self._needed(look).sum())

    def lacking(self, look: int) -> int:
        """Return how many points must be added for the whole map to reach a look."""
        return int((self._needed(look) - self.counts).clip(min=0).sum())


def whole_map_sample(plan: AuditPlan) -> tuple[np.ndarray, AuditRound]:
    """Return the positions of the points that the whole map's figures use, and the round whose strata weight them.

    They are all points, unless several sheets are ahead of the others. Sheets get more points because they looked bad,
    so each adds a small bias, and over many sheets that outgrows the interval. The latest look is then used instead.
    """
    looks = MapLooks(plan)
    if looks.reached and looks.sheets_ahead > MAX_SHEETS_AHEAD:
        return looks.reached[-1].points, looks.reached[-1].audit_round
    return np.arange(len(plan.points)), AuditRound(len(plan.points), plan.design.strata, False)
