"""Chooses the open items that a team lead moves, and deals them to their new owners as ``assignment`` events."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..options.team import ReassignOptions, checked_name
from .records import ReviewRecords, listed


def plan_reassignment(records: ReviewRecords, options: ReassignOptions) -> list[dict[str, Any]]:
    """Return the data of the ``assignment`` events that do what ``options`` ask, one for each new owner.

    Raises:
        MapTriageError: A name or a sheet is unknown, no item or too few match, or an item would go to the wrong role.
    """
    shares = records.shares
    source = records.require_person(options.reviewer) if options.reviewer.strip() else None
    to_auditors = options.items == "points" or source in shares.auditors
    takers = Takers(records, options.to, options.new, options.lead, to_auditors)
    if takers.names == [source]:
        raise MapTriageError("reassign_to_self", name=source)
    sheets = records.require_sheets(options.sheet)
    # Without a source, the roles of the new owners say which kinds of item are meant.
    any_kind = options.items == "all" and source is None
    wants_units = options.items != "points" and not (any_kind and not takers.of_units)
    wants_points = options.items != "units" and not (any_kind and not takers.of_points)
    units = _open_units(records, source, sheets, takers) if wants_units else []
    points = _open_points(records, source, sheets, takers) if wants_points else []
    available = len(units) + len(points)
    if not available:
        raise MapTriageError("nothing_to_reassign")
    count = max(1, round(options.share * available)) if options.count is None else options.count
    if count > available:
        raise MapTriageError("too_few_to_reassign", count=count, available=available)
    unit_count = round(count * len(units) / available)
    units = sorted(units)[len(units) - unit_count :] if takers.keep_neighbours else _spread(units, unit_count)
    events = takers.deal(units, _spread(points, count - unit_count))
    is_everything = count == available and options.items == "all" and not options.sheet
    if source and is_everything and source not in takers.names:
        events[0]["relieves"] = source
    return events


class Takers:
    """The people who get moved items, each in their role.

    Args:
        records: The review.
        names: Their names as the lead gave them.
        new: Whether a name may be new to the review.
        lead: The lead's own name, which is never new.
        as_auditors: Whether those without a share become auditors, in a queue that has auditors.

    Attributes:
        names: Their names, spelled as in the review.
        of_units: Those who may get units.
        of_points: Those who may get audit points.
        keep_neighbours: Whether the queue keeps neighbouring units with one person.
    """

    def __init__(self, records: ReviewRecords, names: Sequence[str], new: bool, lead: str, as_auditors: bool) -> None:
        shares, spelled = records.shares, {}
        for name in map(checked_name, names):
            person = records.person(name)
            if person is None and not new and name.casefold() != lead.strip().casefold():
                raise MapTriageError("unknown_colleague", name=name, names=listed(records.people))
            spelled[name.casefold()] = name if person is None else records.people[person]
        self.names = list(spelled.values())
        editors = {records.people[item.person] for item in records.work}
        joining = [x for x in self.names if as_auditors and shares.auditors and not shares.find(x) and x not in editors]
        self._auditors = [name for name in self.names if name in (*shares.auditors, *joining)]
        self.of_units = [name for name in self.names if name not in self._auditors]
        self.of_points = self._auditors if shares.auditors else self.names
        self.keep_neighbours = records.info.settings.get("assign", "turn") != "turn"

    def deal(self, units: list[int], points: list[int]) -> list[dict[str, Any]]:
        """Return the data of one ``assignment`` event for each person who gets any of these items, given by id."""
        if units and not self.of_units:
            raise MapTriageError("units_for_auditor", name=self.names[0])
        if points and not self.of_points:
            raise MapTriageError("points_for_editor", name=self.names[0])
        unit_parts = {name: units[turn :: len(self.of_units)] for turn, name in enumerate(self.of_units)}
        if self.keep_neighbours and units:  # Unit ids run through each sheet row by row.
            unit_parts = dict(zip(self.of_units, (x.tolist() for x in np.array_split(sorted(units), len(unit_parts)))))
        point_parts = {name: points[turn :: len(self.of_points)] for turn, name in enumerate(self.of_points)}
        return [
            {"to": name, "units": unit_parts.get(name, []), "points": point_parts.get(name, [])}
            | ({"auditor": True} if name in self._auditors else {})
            for name in self.names
            if unit_parts.get(name) or point_parts.get(name)
        ]


def _open_units(records: ReviewRecords, source: str | None, sheets: list[int], takers: Takers) -> list[int]:
    """Return the ids of the undecided units to choose from, by rank. Those that one new owner has are left out."""
    shares, sole = records.shares, records.shares.find(takers.of_units[0]) if len(takers.of_units) == 1 else None
    if source and not shares.find(source):
        return []
    table = shares.unit_table(records.queue, source or sole or "")
    owned = ~table.mine if sole and not source else table.mine
    is_open = ~np.isin(table.ids, [item.unit_id for item in records.work])
    return list(table.ids[owned & is_open & np.isin(table.sheets, sheets)].tolist())


def _open_points(records: ReviewRecords, source: str | None, sheets: list[int], takers: Takers) -> list[int]:
    """Return the ids of the unanswered points to choose from, in the audit's order."""
    wanted, find = set(sheets), records.shares.find
    points = (point for point in records.points if point.sheet in wanted and point.point_id not in records.answers)
    return [
        x.point_id for x in points if (find(x.reviewer) == source if source else [find(x.reviewer)] != takers.of_points)
    ]


def _spread(ids: list[int], count: int) -> list[int]:
    """Return ``count`` of the ids, evenly spaced, so that what moves is as urgent as what stays."""
    return [ids[(2 * number + 1) * len(ids) // (2 * count)] for number in range(count)]
