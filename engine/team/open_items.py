"""The items that wait for a team lead: conflicts, unsure items, and units that were called wrong and not fixed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..store.decision import Decision
from ..store.history import Conflict, find_conflicts, is_on_unit, verdict_of
from ..store.queue_info import QueueInfo
from ..store.team_events import is_settled
from .overlaps import OverlapFinder
from .records import ReviewRecords

REASONS = ("conflict", "overlap", "unsure", "wrong")


@dataclass(frozen=True)
class Side:
    """What one person has said about an open item.

    Attributes:
        reviewer: The person's name.
        verdict: Their verdict. At an audit point, it says whether they saw the mapped class.
        class_code: The class that they last gave or saw, or None.
        note: Their notes on the item, one on each line.
        time: When they last decided on it, in UTC and ISO 8601.
        decision_ids: The ids of their decisions on it, oldest first.
    """

    reviewer: str
    verdict: str
    class_code: int | None
    note: str
    time: str
    decision_ids: list[str]


@dataclass(frozen=True)
class OpenItem:
    """A unit, an audit point or an overlap that waits for a team lead to settle it.

    Attributes:
        reason: ``conflict`` if reviewers disagree on it, ``overlap`` if a correction overlaps another reviewer's work,
            ``unsure``, or ``wrong`` for a unit that is not fixed.
        unit_id: The unit, or None. For an overlap, it is the unit of one of its decisions, if they have one.
        point_id: The audit point, or None.
        sheet: The position of its sheet in the queue, or None if that is unknown.
        sides: What each person has said. An overlap has the earlier decision first.
    """

    reason: str
    unit_id: int | None
    point_id: int | None
    sheet: int | None
    sides: list[Side]

    @property
    def decision_ids(self) -> list[str]:
        """The ids of the decisions of all sides."""
        return [key for side in self.sides for key in side.decision_ids]


def open_items(
    queue: Path, info: QueueInfo, rows: Sequence[Decision], overlaps: Sequence[Conflict] | None = None
) -> list[OpenItem]:
    """Return what waits for a team lead, from all rows of a queue's journals. See ``find_open_items``.

    ``overlaps`` are the corrections that overlap another reviewer's work, if the caller has found them already.
    """
    records = ReviewRecords(queue, info, rows)
    return find_open_items(records, OverlapFinder().find(records) if overlaps is None else overlaps)


def find_open_items(records: ReviewRecords, overlaps: Sequence[Conflict]) -> list[OpenItem]:
    """Return the unsettled items in the order of ``REASONS``, and for each reason the oldest first."""
    on_item = decisions_by_item(records.decisions)
    several = [row for rows in on_item.values() if any(x.reviewer != rows[0].reviewer for x in rows) for row in rows]
    disputed = {(conflict.unit_id, conflict.point_id) for conflict in find_conflicts(several)}
    settlements = [event for event in records.events if event.kind == "settlement"]
    items = []
    for (unit_id, point_id), rows in on_item.items():
        if (unit_id, point_id) in disputed:
            reason = "conflict"
        elif point_id is not None:
            reason = "unsure" if records.answers[point_id] is None else ""
        else:
            reason = str(rows[-1].verdict)
        if reason == "conflict" or (reason in REASONS and not is_settled(rows, settlements)):
            by_person: dict[str, list[Decision]] = defaultdict(list)
            for row in rows:
                by_person[row.reviewer.casefold()].append(row)
            items.append(OpenItem(reason, unit_id, point_id, rows[0].sheet, [_side(x) for x in by_person.values()]))
    for one, other in (conflict.decisions for conflict in overlaps):
        is_listed = one.unit_id == other.unit_id and (one.unit_id, None) in disputed
        if not (is_listed or is_settled([one, other], settlements)):
            placed, sides = one if one.unit_id else other, [_side([one]), _side([other])]
            items.append(OpenItem("overlap", placed.unit_id, None, placed.sheet, sides))
    return sorted(items, key=lambda item: REASONS.index(item.reason))


def decisions_by_item(decisions: Iterable[Decision]) -> dict[tuple[int | None, int | None], list[Decision]]:
    """Group the decisions on units under the key (unit id, None), and the audit answers under (None, point id)."""
    on_item: dict[tuple[int | None, int | None], list[Decision]] = defaultdict(list)
    for row in decisions:
        if row.kind == "answer":
            on_item[None, row.point_id].append(row)
        elif is_on_unit(row):
            on_item[row.unit_id, None].append(row)
    return dict(on_item)


def _side(rows: list[Decision]) -> Side:
    code = rows[-1].new_class
    if rows[-1].kind != "answer":
        code = next((row.new_class for row in reversed(rows) if row.new_class is not None), None)
    note = "\n".join(dict.fromkeys(row.note for row in rows if row.note))
    return Side(rows[-1].reviewer, verdict_of(rows), code, note, rows[-1].time, [row.decision_id for row in rows])
