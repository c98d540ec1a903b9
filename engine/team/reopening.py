"""Chooses the decisions of one reviewer that a team lead reopens, as the data of a ``reopening`` event."""

from __future__ import annotations

from typing import Any

from ..errors import MapTriageError
from ..options.team import ReopenOptions
from ..store.decision import CORRECTIONS
from ..store.history import is_on_unit, suggested_for
from .concerns import assess_work
from .records import ReviewRecords


def plan_reopening(records: ReviewRecords, options: ReopenOptions) -> dict[str, Any]:
    """Return the data of the ``reopening`` event that does what ``options`` ask.

    Besides the keys that ``store.team_events`` describes, it has the ``reviewer``, the ids of the ``units`` and
    ``points``, and the number of ``corrections`` that leave the map.

    Raises:
        MapTriageError: The name or a sheet is unknown, or none of that person's decisions matches.
    """
    name = records.require_person(options.reviewer)
    person, sheets = records.person(name), set(records.require_sheets(options.sheet))
    own = [row for row in records.decisions if records.person(row.reviewer) == person]
    own = [row for row in own if row.sheet in sheets or not options.sheet]
    work = [item for item in records.work if item.person == person and item.fact.sheet in sheets]
    if options.only == "concern":
        doubted = {key for x in assess_work(records)[1] if x.reviewer == name for key in x.unit_ids}
        work = [item for item in work if item.unit_id in doubted]
    elif options.only != "units":
        work = [item for item in work if item.verdict == options.only]
    units, withdraw = {item.unit_id for item in work}, options.corrections == "withdraw"
    if options.only == "answers":
        rows = [row for row in own if row.kind == "answer"]
    elif options.only == "units" and withdraw:  # This includes what belongs to no unit, such as Fix similar.
        rows = [row for row in own if row.kind != "answer"]
    else:
        rows = [row for row in own if (row.unit_id if is_on_unit(row) else suggested_for(row)) in units]
    if not rows:
        raise MapTriageError("nothing_to_reopen", name=name)
    return {
        "reviewer": name,
        "units": [item.unit_id for item in sorted(work, key=lambda item: item.fact.rank)],
        "points": sorted({row.point_id or 0 for row in rows if row.kind == "answer"}),
        "corrections": sum(withdraw and row.kind in CORRECTIONS for row in rows),
        "withdrawn": [row.decision_id for row in rows if withdraw or row.kind not in CORRECTIONS],
        "unmarked": [row.decision_id for row in rows if not withdraw and row.kind in CORRECTIONS],
    }
