"""Concerns about a reviewer's work: where the evidence says that their "correct" is worth a second look."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..store.team_events import named_ids
from .evidence import QUICK_SECONDS, careless_stretches, too_many_contradictions
from .expectation import JudgedUnits, find_chances
from .records import AuditCheck, ReviewRecords, UnitWork

_AUDIT_PRIOR_ERRORS = 2.0
"""The model's risk counts as this many wrong audit points, when the audit of a sheet lowers it."""
_TOLERATED_CONTRADICTIONS, _MAX_TOLERATED, _COLLEAGUES_FACTOR = 0.2, 0.8, 1.5


@dataclass(frozen=True)
class Concern:
    """Evidence that some of a reviewer's verdicts are worth a second look. It is no finding of fault.

    Attributes:
        code: The key of the message: ``concern_few_errors``, ``concern_quick_passes`` or ``concern_contradicted``.
        params: The values of the message's placeholders.
        message: The message in English, which ``str`` also gives.
        reviewer: Whose verdicts it is about.
        sheets: The names of the sheets that those verdicts are on.
        unit_ids: The units that were called correct, in the order in which to check them.
    """

    code: str
    params: dict[str, Any]
    message: str
    reviewer: str
    sheets: list[str]
    unit_ids: list[int]

    def __str__(self) -> str:
        return self.message


def assess_work(records: ReviewRecords) -> tuple[np.ndarray, list[Concern]]:
    """Return the chance of an error in each of ``records.work``, and the concerns about that work.

    The chance is 0 for an unsure verdict and for a unit that was repaired from outside, and NaN where nothing says what
    to expect. Verdicts that a lead has cleared count as no evidence.
    """
    cleared_ids = named_ids((event for event in records.events if event.kind == "settlement"), "cleared")
    is_sure = np.array([item.found or item.verdict == "correct" for item in records.work], bool)
    judged = np.flatnonzero(is_sure & ~records.repaired)
    work = [records.work[number] for number in judged.tolist()]
    units = _as_arrays(work, in_blocks=records.info.settings.get("assign") == "block")
    seconds = np.array([item.seconds for item in work], float)
    cleared = np.array([item.rows[-1].decision_id in cleared_ids for item in work], bool)
    checks: dict[int, list[AuditCheck]] = defaultdict(list)
    for check in records.audit_checks:
        if (item := records.work[check.work]).rows[-1].decision_id not in cleared_ids:
            checks[item.person].append(check)
    best, doubted = _test_yields(units, seconds, cleared, _AuditOfModel(records))
    concerns = []
    for person, name in enumerate(records.people):
        if own := np.flatnonzero(doubted & (units.people == person)).tolist():
            concerns.append(_few_errors(records, name, [work[number] for number in own], best[own]))
        if person in checks and _is_contradicted(person, checks):
            concerns.append(_contradicted(records, person, checks[person], cleared_ids))
    chances = np.zeros(len(records.work))
    chances[judged] = best
    return chances, concerns


def _test_yields(
    units: JudgedUnits, seconds: np.ndarray, cleared: np.ndarray, audit: _AuditOfModel
) -> tuple[np.ndarray, np.ndarray]:
    """Return the chance of an error in each unit, and a mask of the verdicts in stretches with too few errors found.

    The tests compare with all colleagues' work, so that one concern never leads to another. The chances that are
    returned leave out the colleagues' doubted work, which would make every careful reviewer look overzealous.
    """
    best, doubted = np.zeros(len(seconds)), np.zeros(len(seconds), bool)
    people = {person: np.flatnonzero(units.people == person) for person in np.unique(units.people).tolist()}
    for person, own in people.items():
        best[own], least = find_chances(units, person, audit.factors(besides=person))
        for start, stop in careless_stretches(units.found[own], np.where(cleared[own], 0, least), seconds[own]):
            doubted[own[start:stop]] = ~cleared[own[start:stop]]
    for person, own in people.items():
        if not (sound := ~doubted | (units.people == person)).all():
            best[own] = find_chances(units.where(sound), person, audit.factors(besides=person))[0]
    return best, doubted


def _as_arrays(work: Sequence[UnitWork], in_blocks: bool) -> JudgedUnits:
    """Arrange sure verdicts as arrays. With ``in_blocks``, a sheet's blocks are as unlike as different sheets are."""
    table = np.array([(x.person, x.found, x.fact.rank, x.fact.is_tile, x.fact.sheet) for x in work], int)
    people, found, ranks, is_tile, sheets = table.reshape(-1, 5).T
    areas = sheets
    if in_blocks and len(work):
        blocks = np.unique([item.fact.reviewer or "" for item in work], return_inverse=True)[1]
        areas = sheets * (blocks.max() + 1) + blocks
    risks = np.array([item.fact.risk for item in work], float)
    return JudgedUnits(people, found > 0, risks, ranks, is_tile > 0, sheets, areas)


class _AuditOfModel:
    """Compares the errors that the audit has found on each sheet with those that the model expected at its points."""

    def __init__(self, records: ReviewRecords) -> None:
        points = {x.point_id: x for x in records.points if x.unit_id and records.answers.get(x.point_id) is not None}
        facts = records.units.read(point.unit_id or 0 for point in points.values())
        auditors = {row.point_id: records.person(row.reviewer) for row in records.decisions if row.kind == "answer"}
        rows = [
            (auditors[key], point.sheet, records.answers[key] != point.stratum, facts[point.unit_id].risk or 0)
            for key, point in points.items()
            if point.unit_id in facts
        ]
        self._auditors, sheets, self._wrong, self._risks = np.array(rows, float).reshape(-1, 4).T
        self._sheets, self._count = sheets.astype(int), len(records.info.sources)

    def factors(self, besides: int) -> np.ndarray:
        """Return the factor, at most 1, that corrects each sheet's risk. The answers of ``besides`` are left out."""
        others = self._auditors != besides
        wrong, expected = (np.bincount(self._sheets, x * others, self._count) for x in (self._wrong, self._risks))
        return np.asarray(((wrong + _AUDIT_PRIOR_ERRORS) / (expected + _AUDIT_PRIOR_ERRORS)).clip(max=1))


def _is_contradicted(person: int, checks: dict[int, list[AuditCheck]]) -> bool:
    """Test a person's "correct" against the audit. What it finds in colleagues' units raises what is tolerated."""
    others = [check.contradicts for number, part in checks.items() if number != person for check in part]
    usual = _COLLEAGUES_FACTOR * sum(others) / (len(others) + 2)
    chances = np.array([check.point.inclusion_probability for check in checks[person]])
    return too_many_contradictions(
        np.array([check.contradicts for check in checks[person]]),
        (np.quantile(chances, 0.25) / chances).clip(max=1),
        float(np.clip(usual, _TOLERATED_CONTRADICTIONS, _MAX_TOLERATED)),
    )


def _few_errors(records: ReviewRecords, name: str, work: list[UnitWork], chances: np.ndarray) -> Concern:
    passed = [work[number] for number in np.argsort(-chances, kind="stable").tolist() if not work[number].found]
    params: dict[str, Any] = {"passed": len(passed), "count": len(work), "expected": round(float(np.nansum(chances)))}
    times = [item.seconds for item in passed if item.seconds is not None]
    if 2 * len(times) > len(passed) and np.median(times) < QUICK_SECONDS:
        return _concern(
            records, "concern_quick_passes", name, passed, seconds=round(float(np.median(times)), 1), **params
        )
    return _concern(records, "concern_few_errors", name, passed, **params)


def _contradicted(records: ReviewRecords, person: int, checks: list[AuditCheck], cleared_ids: set[str]) -> Concern:
    """The points are a random sample of all that the person passed, so the concern covers all of that.

    Its units are in order of rank. If those with the points came first, the audit would grade the fixes that it led to.
    """
    work = (item for item in records.work if item.person == person and item.verdict == "correct")
    passed = sorted((x for x in work if x.rows[-1].decision_id not in cleared_ids), key=lambda item: item.fact.rank)
    counts = {"contradictions": sum(check.contradicts for check in checks), "count": len(checks)}
    return _concern(records, "concern_contradicted", records.people[person], passed, **counts)


def _concern(records: ReviewRecords, code: str, name: str, work: list[UnitWork], **params: Any) -> Concern:
    notice, names = MapTriageError(code, name=name, **params), records.info.sheet_names
    sheets = [names[sheet] for sheet in sorted({item.fact.sheet for item in work})]
    return Concern(code, notice.params, str(notice), name, sheets, [item.unit_id for item in work])
