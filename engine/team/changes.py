"""The changes that team leads have made to a review, as a list to read and to take back from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..store.decision import Decision

KINDS = ("assignment", "reopening", "settlement")


@dataclass(frozen=True)
class LeadChange:
    """One reassigning, reopening or settling by a team lead.

    Attributes:
        change_id: The id that ``Team.take_back`` takes. It is the ``decision_id`` of the change's first event.
        kind: ``assignment``, ``reopening`` or ``settlement``. A cleared concern is a settlement too.
        lead: Who made it.
        time: When it was saved, in UTC and ISO 8601.
        reviewer: Whose items were moved, reopened or cleared, or None if it was about nobody in particular.
        to: The number of items that each new owner got, by name.
        units: The number of units that it was about.
        points: The number of audit points that it was about.
        unit_id: The unit that a settlement was about, or None.
        point_id: The audit point that a settlement was about, or None.
        corrections: The number of corrections that a reopening took off the map.
        note: The lead's note.
        taken_back: Whether the call that returned it has just taken it back.
    """

    change_id: str
    kind: str
    lead: str
    time: str
    reviewer: str | None
    to: dict[str, int]
    units: int
    points: int
    unit_id: int | None
    point_id: int | None
    corrections: int
    note: str
    taken_back: bool = False


def lead_changes(events: Iterable[Decision]) -> list[LeadChange]:
    """Return the changes that the events in effect make, oldest first."""
    groups: dict[str, list[Decision]] = defaultdict(list)
    for event in events:
        if event.kind in KINDS:
            groups[event.group_id or event.decision_id].append(event)
    return [_change(group) for group in groups.values()]


def _change(events: list[Decision]) -> LeadChange:
    first, values = events[0], [event.data for event in events]
    sizes = [[len(x) if isinstance(x := data.get(key), list) else 0 for key in ("units", "points")] for data in values]
    counted = [size for event, size in zip(events, sizes) if event.kind == first.kind]
    reviewer, corrections = values[0].get("reviewer"), values[0].get("corrections")
    return LeadChange(
        change_id=first.decision_id,
        kind=first.kind,
        lead=first.reviewer,
        time=first.time,
        reviewer=reviewer if isinstance(reviewer, str) else None,
        to={str(data["to"]): sum(size) for data, size in zip(values, sizes) if "to" in data},
        units=sum(size[0] for size in counted) + (first.unit_id is not None),
        points=sum(size[1] for size in counted) + (first.point_id is not None),
        unit_id=first.unit_id,
        point_id=first.point_id,
        corrections=corrections if isinstance(corrections, int) else 0,
        note=first.note or "",
    )
