"""The steps that the History tab lists: each decision, group or attribute edit that has not been undone."""

from __future__ import annotations

from ..geometry.polygons import Shape
from ..store import queue_items
from ..store.decision import CORRECTIONS, DECISIONS, Decision
from ..store.history import suggested_for
from ..store.reversals import Reversals
from ..store.team_events import apply_team_events
from .state import ReviewState

_LISTED = frozenset((*DECISIONS, "attributes"))

Step = list[Decision]
"""The rows that are revoked as one, in order of time."""


class HistorySteps:
    """The steps of all reviewers, oldest first. ``update`` adds new ones without going through the old ones again.

    Attributes:
        steps: All steps.
        own: Those of the review's own reviewer.
    """

    def __init__(self, review: ReviewState) -> None:
        self._review = review
        self.steps: list[Step] = []
        self.own: list[Step] = []
        self._groups: dict[str, Step] = {}
        self._reversals = Reversals(())
        self._set_aside: set[str] = set()
        self._followed: tuple[list[Decision], int] = [], 0

    def update(self) -> bool:
        """Follow the rows that the review has indexed, and return whether there were any new ones."""
        rows, (known, count) = self._review.indexed_rows, self._followed
        if rows is known and count == len(rows):
            return False
        if rows is not known:
            self.steps, self.own, self._groups, self._reversals, count = [], [], {}, Reversals(rows), 0
            decisions = [row for row in rows if row.kind in DECISIONS]
            standing = apply_team_events(decisions, self._review.known_events("reopening", "settlement"))
            self._set_aside = set()
            if len(standing) < len(decisions):
                self._set_aside = {row.decision_id for row in decisions} - {row.decision_id for row in standing}
        for row in rows[count:]:
            if row.kind in _LISTED and row.decision_id not in self._reversals.undone:
                self._add(row)
        self._followed = rows, len(rows)
        return True

    def revocation(self, step: Step) -> Decision | None:
        """Return the row that has revoked a step, or None if it is not revoked."""
        return next(iter(self._reversals.revoked.get(step[0].decision_id, ())), None)

    def is_set_aside(self, step: Step) -> bool:
        """Return whether a team lead has reopened or overruled all of a step."""
        return all(row.decision_id in self._set_aside for row in step)

    def _add(self, row: Decision) -> None:
        if row.group_id in self._groups:
            self._groups[row.group_id].append(row)
            return
        self.steps.append(step := [row])
        if row.reviewer == self._review.reviewer:
            self.own.append(step)
        if row.group_id:
            self._groups[row.group_id] = step


def main_row(step: Step) -> Decision:
    """Return the row that says best what a step did, which is its last correction if it has one."""
    return next((row for row in reversed(step) if row.kind in CORRECTIONS), step[-1])


def outline_of(step: Step) -> bytes | None:
    """Return all shapes of a step as the WKB of one multipolygon, or None if it has none."""
    shapes = (Shape.from_wkb(row.geometry) for row in step if row.geometry and row.kind != "unit")
    polygons = [polygon for shape in shapes for polygon in shape.polygons]
    return Shape(polygons).to_wkb() if polygons else None


def item_of(review: ReviewState, step: Step) -> int | None:
    """Return the key of the item at which a step was made, or else of the unit nearest to its shape, or None."""
    row = main_row(step)
    if key := -row.point_id if row.point_id else row.unit_id or suggested_for(row):
        return key
    if not row.geometry:
        return None
    left, bottom, right, top = bounds = Shape.from_wkb(row.geometry).bounds()
    distances = {
        unit_id: abs(complex(x - (left + right) / 2, y - (bottom + top) / 2))
        for unit_id, sheet, x, y in queue_items.units_in(review.queue, bounds)
        if review.info.georeferenced or sheet == (row.sheet or 0)
    }
    return min(distances, key=distances.__getitem__, default=None)
