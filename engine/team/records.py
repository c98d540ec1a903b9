"""A review at one moment, arranged for the team's figures: who decided which unit, and what the audit saw there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import MapTriageError
from ..geometry.polygons import Shape
from ..options.team import MAX_NAME
from ..store.audit_plan import read_plan
from ..store.decision import CORRECTIONS, DECISIONS, Decision
from ..store.history import audit_answers, is_on_unit, replay, suggested_for, verdict_of
from ..store.journal_files import file_stamp
from ..store.queue_info import QueueInfo
from ..store.queue_items import AuditPoint
from ..store.shares import Shares
from .footprints import correction_boxes, overlapping_boxes
from .unit_facts import UnitFact, unit_facts

_LISTED_NAMES = 20
_REPAIRED_SHARE = 0.05
"""A unit counts as repaired from outside if another item's correction covers about this share of it."""


class UnitWork(NamedTuple):
    """One person's work on one unit.

    Attributes:
        person: The person's position in ``ReviewRecords.people``.
        unit_id: The unit's id.
        fact: What the queue says of the unit.
        verdict: The person's verdict on it.
        found: Whether they corrected something in it, or called it wrong.
        seconds: The time that they spent on it, or None if none was recorded.
        rows: Their decisions on it, oldest first.
    """

    person: int
    unit_id: int
    fact: UnitFact
    verdict: str
    found: bool
    seconds: float | None
    rows: list[Decision]


class AuditCheck(NamedTuple):
    """An answered audit point in a unit that someone called correct.

    Attributes:
        work: That verdict's position in ``ReviewRecords.work``.
        point: The audit point.
        contradicts: Whether the auditor saw another class than the map had when the unit was called correct.
    """

    work: int
    point: AuditPoint
    contradicts: bool


class ReviewRecords:
    """The decisions and events in effect, from all ``rows`` of a queue's journals. No raster is read.

    Attributes:
        queue: The queue file.
        info: The queue's record.
        decisions: The decisions in effect.
        events: The events in effect.
        shares: Whose each item is now.
        units: The cache of the queue's units.
        people: Everyone who has a share or has ever decided something.
    """

    def __init__(self, queue: Path, info: QueueInfo, rows: Sequence[Decision]) -> None:
        self.queue, self.info = queue, info
        self.decisions, self.events = replay(rows)
        self.shares = Shares(info.settings, self.events)
        self.units = unit_facts(queue, file_stamp(queue))
        self._numbers: dict[str, int] = {}
        self.people: list[str] = []
        for name in (*self.shares.names, *sorted({row.reviewer for row in rows if row.kind in DECISIONS})):
            if self._numbers.setdefault(name.casefold(), len(self.people)) == len(self.people):
                self.people.append(name)

    def person(self, name: str | None) -> int | None:
        """Return a name's position in ``people``, or None if it is not there."""
        return self._numbers.get((name or "").casefold())

    def require_person(self, name: str) -> str:
        """Return a name as ``people`` spells it, or raise ``MapTriageError`` if it is not there."""
        if (person := self.person(name.strip())) is None:
            raise MapTriageError("unknown_reviewer", name=name[:MAX_NAME], names=listed(self.people))
        return self.people[person]

    def require_sheets(self, names: Sequence[str]) -> list[int]:
        """Return the positions of the sheets with these names, or of all if there is no name."""
        known, wanted = self.info.sheet_names, {name.strip().casefold(): name for name in names}
        spellings = [{name.casefold(), Path(x.classes).stem.casefold()} for name, x in zip(known, self.info.sources)]
        for unknown in sorted(wanted.keys() - set().union(*spellings)):
            raise MapTriageError("unknown_team_sheet", name=wanted[unknown][:MAX_NAME], names=listed(known))
        return [sheet for sheet, spelled in enumerate(spellings) if not wanted or spelled & wanted.keys()]

    @cached_property
    def points(self) -> list[AuditPoint]:
        """All audit points in the audit's order, each with its present owner."""
        points, moved = read_plan(self.queue, self.info, self.events).points, self.shares.moved_points
        return [replace(x, reviewer=moved[x.point_id]) if x.point_id in moved else x for x in points]

    @cached_property
    def answers(self) -> dict[int, int | None]:
        """The class that was seen at each answered point, by id, as ``audit_answers`` gives it."""
        return audit_answers(self.decisions)

    @cached_property
    def corrections(self) -> list[Decision]:
        """The corrections in effect, oldest first."""
        return [row for row in self.decisions if row.kind in CORRECTIONS]

    @cached_property
    def correction_boxes(self) -> np.ndarray:
        """The bounding box of each of ``corrections``."""
        return correction_boxes(self.corrections)

    @cached_property
    def work(self) -> list[UnitWork]:
        """Each person's work on each unit, in the order in which it began."""
        grouped: dict[tuple[int, int], list[Decision]] = defaultdict(list)
        with_suggestion = set()
        for row in self.decisions:
            if is_on_unit(row):
                grouped[self._numbers[row.reviewer.casefold()], row.unit_id or 0].append(row)
            elif row.verdict is not None:
                with_suggestion.add((self.person(row.reviewer), suggested_for(row)))
        facts, work = self.units.read(unit_id for _, unit_id in grouped), []
        for (person, unit_id), rows in grouped.items():
            if unit_id in facts:
                verdict = verdict_of(rows, (person, unit_id) in with_suggestion)
                times = [row.seconds for row in rows if row.seconds is not None]
                found = verdict in ("corrected", "wrong") or any(row.kind in CORRECTIONS for row in rows)
                seconds = sum(times) if times else None
                work.append(UnitWork(person, unit_id, facts[unit_id], verdict, found, seconds, rows))
        return work

    @cached_property
    def repaired(self) -> np.ndarray:
        """A mask of the ``work`` that called a unit correct after a correction from outside had reached into it.

        Fix similar, a relabelled object or a large drawn shape may have removed the errors that the model expected.
        """
        mask = np.zeros(len(self.work), bool)
        passed = np.array([number for number, item in enumerate(self.work) if item.verdict == "correct"], int)
        facts, boxes = self.units.read(()), self.correction_boxes
        own = np.array([facts[x.unit_id].bounds if x.unit_id in facts else (np.nan,) * 4 for x in self.corrections])
        own = own.reshape(-1, 4)
        reaching = np.flatnonzero(~((boxes[:, :2] >= own[:, :2]) & (boxes[:, 2:] <= own[:, 2:])).all(axis=1))
        units = np.array([self.work[number].fact.bounds for number in passed], float).reshape(-1, 4)
        for fixes, reached in overlapping_boxes(boxes[reaching], units):
            first, second = boxes[reaching[fixes]], units[reached]
            shared = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
            large = shared.prod(axis=1) >= _REPAIRED_SHARE * (second[:, 2:] - second[:, :2]).prod(axis=1)
            for fix, number in zip(reaching[fixes[large]].tolist(), passed[reached[large]].tolist()):
                mask[number] |= self._precedes(self.corrections[fix], self.work[number])
        return mask

    @cached_property
    def audit_checks(self) -> list[AuditCheck]:
        """The sure audit answers in units that were called correct, in the audit's order."""
        passed: dict[int | None, list[int]] = defaultdict(list)
        for number, item in enumerate(self.work):
            if item.verdict == "correct":
                passed[item.unit_id].append(number)
        points = [x for x in self.points if x.unit_id in passed and self.answers.get(x.point_id) is not None]
        places = np.array([(point.x, point.y) * 2 for point in points], float).reshape(-1, 4)
        near: dict[int, list[int]] = defaultdict(list)
        for found, fixes in overlapping_boxes(places, self.correction_boxes):
            for place, fix in zip(found.tolist(), fixes.tolist()):
                near[place].append(fix)
        return [
            AuditCheck(number, point, self.answers[point.point_id] != self._class_passed(point, number, near[place]))
            for place, point in enumerate(points)
            for number in passed[point.unit_id]
        ]

    def _class_passed(self, point: AuditPoint, work: int, fixes: list[int]) -> int | None:
        """Return the class code that the map had at a point when its unit was called correct."""
        code: int | None = point.stratum
        for fix in (self.corrections[number] for number in fixes):
            if fix.from_class in (None, code) and self._precedes(fix, self.work[work]):
                shape = Shape.from_wkb(fix.geometry or b"").transformed(
                    lambda x, y: (x - point.x + 0.5, point.y - y + 0.5)
                )
                code = fix.new_class if shape.cover((0, 0, 1, 1)).any() else code
        return code

    def _precedes(self, fix: Decision, work: UnitWork) -> bool:
        """Return whether a correction was on a unit's sheet by the time of the last decision of ``work``."""
        return fix.time < work.rows[-1].time and (self.info.georeferenced or fix.sheet in (None, work.fact.sheet))


def listed(names: Sequence[str]) -> str:
    """Return names as a list for a message. A long one is cut."""
    return ", ".join([*names[:_LISTED_NAMES], *(["…"] if len(names) > _LISTED_NAMES else [])]) or "–"
