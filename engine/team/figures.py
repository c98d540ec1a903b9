"""The figures of each reviewer and each sheet, as the Team tab and the report show them."""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Optional

from ..store.decision import Decision
from ..store.queue_info import QueueInfo
from .concerns import Concern, assess_work
from .records import ReviewRecords


@dataclass(frozen=True)
class WorkFigures:
    """The work of one person, the work on one sheet, or one person's work on one sheet.

    Attributes:
        name: The name of the person or the sheet.
        units: The number of units in the person's share, or on the sheet.
        units_done: The number of those that anyone has decided.
        reviewed: The number of verdicts on units. For a person, it includes those outside their share.
        points: The number of audit points in the person's share, or on the sheet.
        points_done: The number of those that anyone has answered.
        answered: The number of audit answers. For a person, it includes those outside their share.
        seconds: The time recorded with those verdicts and answers.
        median_seconds: The median time for a unit, or None if none was recorded.
        items_per_hour: The pace over the units and points that have a time, or None if none has.
        errors_found: The number of units that were corrected or called wrong.
        errors_expected: The number in which a careful reviewer is expected to find an error. It is None if the queue
            has no risk and there is no colleague to compare with.
        unsure: The number of units that were called unsure.
        points_in_correct: The number of sure audit answers in units that were called correct.
        contradictions: The number of those where the auditor saw another class than the map's.
        concerns: What is worth a second look. For most, it is empty.
    """

    name: str
    units: int
    units_done: int
    reviewed: int
    points: int
    points_done: int
    answered: int
    seconds: float
    median_seconds: float | None
    items_per_hour: float | None
    errors_found: int
    errors_expected: float | None
    unsure: int
    points_in_correct: int
    contradictions: int
    concerns: list[Concern]


@dataclass(frozen=True)
class ReviewerFigures(WorkFigures):
    """The work of one person. It has the attributes of ``WorkFigures``, and two more.

    Attributes:
        role: ``reviewer`` or ``auditor``.
        sheets: The person's figures on each sheet where they have a share or have worked, named by the sheet.
    """

    role: str
    sheets: list[WorkFigures]


@dataclass(frozen=True)
class TeamFigures:
    """The work of a whole team.

    Attributes:
        reviewers: The figures of everyone who has a share or has decided something.
        sheets: The figures of each sheet, in the queue's order.
        doubted_units: The ids of the units that only work under a concern has decided.
    """

    reviewers: list[ReviewerFigures]
    sheets: list[WorkFigures]
    doubted_units: frozenset[int]


def measure_team(queue: Path, info: QueueInfo, rows: Sequence[Decision]) -> TeamFigures:
    """Return the figures of a queue's review, from all rows of its journals."""
    return team_figures(ReviewRecords(queue, info, rows))


def doubted_units(queue: Path, info: QueueInfo, rows: Sequence[Decision]) -> frozenset[int]:
    """Return the ids of the units that only work under a concern has decided.

    That no error was found in them is no sign that it is time to stop, so the curves of a review leave them out.
    """
    records = ReviewRecords(queue, info, rows)
    return _doubted(records, assess_work(records)[1])


def team_figures(records: ReviewRecords) -> TeamFigures:
    """Add up a review by person, by sheet, and by both."""
    chances, concerns = assess_work(records)
    cells = _tally_shares(records)
    _tally_work(records, chances.tolist(), cells)
    names = records.info.sheet_names
    by_person: dict[int | None, dict[int, _Tally]] = defaultdict(dict)
    by_sheet: dict[int, list[_Tally]] = defaultdict(list)
    for (person, sheet), tally in sorted(cells.items(), key=lambda cell: cell[0][1]):
        if tally.units or tally.points or tally.reviewed or tally.answered:
            by_person[person][sheet] = tally
            by_sheet[sheet].append(tally)
    on_sheet = _concerns_by_sheet(records, concerns)
    reviewers = []
    for person, name in enumerate(records.people):
        sheets = [
            WorkFigures(names[sheet], **tally.figures(), concerns=[x for x in on_sheet[sheet] if x.reviewer == name])
            for sheet, tally in by_person[person].items()
        ]
        total, own = _Tally.sum(by_person[person].values()), [x for x in concerns if x.reviewer == name]
        role = "auditor" if name in records.shares.auditors else "reviewer"
        reviewers.append(ReviewerFigures(name, **total.figures(), concerns=own, role=role, sheets=sheets))
    sheets = [
        WorkFigures(name, **_Tally.sum(by_sheet[x]).figures(), concerns=on_sheet[x]) for x, name in enumerate(names)
    ]
    return TeamFigures(reviewers, sheets, _doubted(records, concerns))


@dataclass
class _Tally:
    """The sums behind a ``WorkFigures``."""

    units: int = 0
    units_done: int = 0
    reviewed: int = 0
    points: int = 0
    points_done: int = 0
    answered: int = 0
    errors_found: int = 0
    errors_expected: float = 0.0
    unsure: int = 0
    points_in_correct: int = 0
    contradictions: int = 0
    unit_times: list[float] = field(default_factory=list)
    point_times: list[float] = field(default_factory=list)

    @classmethod
    def sum(cls, parts: Iterable[_Tally]) -> _Tally:
        total, names = cls(), [item.name for item in fields(cls)]
        for part in parts:
            for name in names:
                vars(total)[name] += vars(part)[name]
        return total

    def figures(self) -> dict[str, Any]:
        seconds, timed = math.fsum(self.unit_times + self.point_times), len(self.unit_times) + len(self.point_times)
        return {
            **{name: value for name, value in vars(self).items() if not name.endswith("_times")},
            "errors_expected": None if math.isnan(self.errors_expected) else round(self.errors_expected, 2),
            "seconds": seconds,
            "median_seconds": statistics.median(self.unit_times) if self.unit_times else None,
            "items_per_hour": 3600 * timed / seconds if seconds >= 1e-3 else None,
        }


_Cells = dict[tuple[Optional[int], int], _Tally]
"""The sums for each person and sheet. The person is None for items that are nobody's."""


def _tally_shares(records: ReviewRecords) -> _Cells:
    """Count the items in each share, and how many of them are decided."""
    cells: _Cells = defaultdict(_Tally)
    moved, person = records.shares.moved_units, records.person
    for (sheet, name), count in records.units.counts.items():
        cells[person(name), sheet].units += count
    facts = records.units.read(moved)
    for unit_id in moved.keys() & facts.keys():
        cells[person(facts[unit_id].reviewer), facts[unit_id].sheet].units -= 1
        cells[person(moved[unit_id]), facts[unit_id].sheet].units += 1
    for unit_id, fact in {item.unit_id: item.fact for item in records.work}.items():
        cells[person(moved.get(unit_id, fact.reviewer)), fact.sheet].units_done += 1
    for point in records.points:
        tally = cells[person(point.reviewer), point.sheet]
        tally.points += 1
        tally.points_done += point.point_id in records.answers
    return cells


def _tally_work(records: ReviewRecords, chances: list[float], cells: _Cells) -> None:
    """Add each person's own verdicts and answers to ``cells``."""
    for item, chance in zip(records.work, chances):
        tally = cells[item.person, item.fact.sheet]
        tally.reviewed += 1
        tally.errors_found += item.found
        tally.errors_expected += chance
        tally.unsure += item.verdict == "unsure"
        if item.seconds is not None:
            tally.unit_times.append(item.seconds)
    answers = {(records.person(x.reviewer), x.point_id): x for x in records.decisions if x.kind == "answer"}
    for (person, _), row in answers.items():
        tally = cells[person, row.sheet or 0]
        tally.answered += 1
        if row.seconds is not None:
            tally.point_times.append(row.seconds)
    for check in records.audit_checks:
        tally = cells[records.work[check.work].person, check.point.sheet]
        tally.points_in_correct += 1
        tally.contradictions += check.contradicts


def _concerns_by_sheet(records: ReviewRecords, concerns: list[Concern]) -> dict[int, list[Concern]]:
    """Return each sheet's concerns, each with only that sheet and its units."""
    on_sheet: dict[int, list[Concern]] = defaultdict(list)
    names = records.info.sheet_names
    for concern in concerns:
        facts, unit_ids = records.units.read(concern.unit_ids), defaultdict(list)
        for unit_id in concern.unit_ids:
            unit_ids[facts[unit_id].sheet].append(unit_id)
        for sheet, part in unit_ids.items():
            on_sheet[sheet].append(replace(concern, sheets=[names[sheet]], unit_ids=part))
    return on_sheet


def _doubted(records: ReviewRecords, concerns: list[Concern]) -> frozenset[int]:
    """Return the units under a concern, but for those that someone else has decided too."""
    doubted = {(records.person(concern.reviewer), unit_id) for concern in concerns for unit_id in concern.unit_ids}
    if not doubted:
        return frozenset()
    sound = {x.unit_id for x in records.work if (x.person, x.unit_id) not in doubted and x.verdict != "unsure"}
    return frozenset(unit_id for _, unit_id in doubted if unit_id not in sound)
