"""``ReviewReader``, the part of ``Review`` that reads a queue's units and audit points and its journals."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from ..active_learning.repeats import is_check_queue, whole_object_units
from ..errors import MapTriageError
from ..files.paths import AnyPath, absolute
from ..store import queue_items
from ..store.absent_journals import unknown_points
from ..store.audit_plan import AuditPlan, read_plan
from ..store.decision import EVENTS, Decision
from ..store.history import Conflict, History, audit_answers, find_conflicts, replay, unit_verdicts
from ..store.map_layer import FeatureReader
from ..store.queue_info import read_info
from ..store.queue_items import AuditPoint, Unit
from ..store.shares import Shares
from .feature_attributes import MapFeature, engine_feature_reader, read_feature
from .recorder import Recorder

MAX_NAME = 60
_Item = TypeVar("_Item", Unit, AuditPoint)


class ReviewReader:
    """One reviewer's view of a queue and of all reviewers' journals. See ``Review`` for the arguments."""

    def __init__(self, queue: AnyPath, reviewer: str) -> None:
        self.queue = absolute(queue)
        name = reviewer.strip()
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise MapTriageError("reviewer_name", value=reviewer[:MAX_NAME], limit=MAX_NAME)
        self._info = read_info(self.queue)
        self._history = History(self.queue, self._info.queue_id, self._info)
        self._recorder = Recorder(self.queue, self._info.queue_id, self._history, name)
        self._journal, self.reviewer = self._recorder.journal, self._recorder.reviewer
        self.feature_reader: FeatureReader | None = None
        self._assignments: list[Decision] = []
        self._shares = Shares(self._info.settings)
        self._additions = self._history.events("points")
        self._plan = read_plan(self.queue, self._info, self._additions)
        self._indexed_points: tuple[AuditPlan | None, dict[int, AuditPoint]] = None, {}

    @property
    def audit_plan(self) -> AuditPlan:
        """The whole audit with its added points, as of the last time that the journals were read."""
        events = self._history.events("points")
        if events != self._additions:
            self._plan, self._additions = read_plan(self.queue, self._info, events), events
        return self._plan

    @property
    def shares(self) -> Shares:
        """Whose share each unit and audit point is in, as of the last time that the journals were read."""
        events = self._history.events("assignment")
        if events != self._assignments:
            self._assignments, self._shares = events, Shares(self._info.settings, events)
        return self._shares

    def units(self, everyone: bool = False) -> list[Unit]:
        """Return the queue's units in order of rank, whether or not they have been decided.

        Args:
            everyone: Include the units that are assigned to other reviewers. A reviewer who is not named in the queue
                always gets all units.

        Returns:
            The units, with the most urgent first.

        Raises:
            MapTriageError: The queue cannot be read.
        """
        self._recorder.check_queue()
        self._look_for_events()
        shares = self.shares
        units = (_with_owner(unit, shares.moved_units.get(unit.unit_id)) for unit in queue_items.read_units(self.queue))
        return [unit for unit in units if everyone or shares.has_unit(self.reviewer, unit.reviewer)]

    def points(self, everyone: bool = False) -> list[AuditPoint]:
        """Return the audit points, whether or not they have been answered.

        Args:
            everyone: Include the points that are assigned to other reviewers. A reviewer who is not named in the queue
                always gets all points.

        Returns:
            The points in the order in which to answer them, which keeps an unfinished audit a valid sample.
        """
        self._look_for_events()
        shares = self.shares
        points = (_with_owner(point, shares.moved_points.get(point.point_id)) for point in self.audit_plan.points)
        return [point for point in points if everyone or shares.has_point(self.reviewer, point.reviewer)]

    def geometry(self, unit_id: int) -> bytes:
        """Return the outline of a unit.

        Args:
            unit_id: The unit's id.

        Returns:
            A polygon or multipolygon as WKB, in the queue's CRS.

        Raises:
            MapTriageError: The queue has no such unit, or cannot be read.
        """
        return queue_items.unit_geometry(self.queue, self._unit(unit_id))

    def decisions(self) -> list[Decision]:
        """Read the journals again, and return the decisions of all reviewers that are in effect.

        Returns:
            The decisions that are neither undone nor revoked, oldest first. Events and reversals are left out.

        Raises:
            MapTriageError: A journal cannot be read or belongs to another queue, or the queue has been replaced.
        """
        self._refresh()
        return replay(self._history.rows())[0]

    def verdicts(self) -> dict[int, str]:
        """Return the latest verdict, by any reviewer, on each reviewed unit.

        Returns:
            ``correct``, ``corrected``, ``wrong`` or ``unsure`` by unit id, in the order in which the units were first
            reviewed. A unit that is called correct after a correction stays ``corrected``.

        Raises:
            MapTriageError: A journal cannot be read.
        """
        return unit_verdicts(self.decisions())

    def answers(self) -> dict[int, int | None]:
        """Return the class that was seen at each answered audit point, from each reviewer's latest answer.

        Returns:
            The class code by point id. It is None if every auditor was unsure, or two of them disagree.

        Raises:
            MapTriageError: A journal cannot be read.
        """
        answers, known = audit_answers(self.decisions()), self._points_by_id()
        return {point_id: seen for point_id, seen in answers.items() if point_id in known}

    def conflicts(self) -> list[Conflict]:
        """Return the units and audit points on which reviewers disagree.

        ``report`` also lists corrections that overlap another reviewer's work, which this method does not find.

        Returns:
            One conflict for each such unit or point, with each reviewer's latest decision on it.

        Raises:
            MapTriageError: A journal cannot be read.
        """
        return find_conflicts(self.decisions())

    def events(self, *kinds: str) -> list[Decision]:
        """Read the journals again, and return the events of all reviewers that are in effect.

        Args:
            *kinds: The kinds of event to return, as listed for ``record_event``. With none, all are returned.

        Returns:
            The rows, oldest first. Each has its values in ``data``.

        Raises:
            MapTriageError: A kind is unknown, or a journal cannot be read.
        """
        for kind in kinds:
            require_event_kind(kind)
        self._refresh()
        return self._history.events(*(kinds or EVENTS))

    def attributes(self, unit_id: int) -> dict[str, Any]:
        """Return the attributes of the polygon map's feature that a unit belongs to, with all edits so far.

        In a queue from ``check``, a suspected change to a part of a feature stands for the new feature that it would
        become, whose values are empty until they are edited. Once the unit has a verdict other than ``corrected``, it
        stands for the old feature.

        Args:
            unit_id: The unit's id. The feature's own id is the unit's ``feature_id``.

        Returns:
            The values by field name. Dates and times are ISO 8601 text. The class field is as the map stores it.

        Raises:
            MapTriageError: The unit is unknown or is no part of a polygon map's feature, or that map cannot be read.
        """
        return self._required_feature(self._unit(unit_id), self.events("attributes")).values

    def require_known_points(self) -> None:
        """Refuse to go on while decisions name audit points that were added in a journal that is not here.

        Points that were added now would get the same ids, and so inherit answers that were given at other places.

        Raises:
            MapTriageError: There are such decisions.
        """
        for notice in unknown_points(self.queue, self._info, self._history):
            raise notice

    def _feature(self, unit: Unit, edits: Iterable[Decision]) -> MapFeature | None:
        if unit.feature_id is None:
            return None
        self.feature_reader = self.feature_reader or engine_feature_reader(self.queue, self._info)
        is_new_part = self._is_suspected_part(unit) and self._verdict_on(unit) in (None, "corrected")
        return read_feature(self.feature_reader, unit, edits, is_new_part)

    def _is_suspected_part(self, unit: Unit) -> bool:
        return is_check_queue(self._info) and unit.runner_up is not None and unit.unit_id not in self._whole_objects

    @cached_property
    def _whole_objects(self) -> set[int]:
        return whole_object_units(self.queue)

    def _verdict_on(self, unit: Unit) -> str | None:
        return self.verdicts().get(unit.unit_id)

    def _required_feature(self, unit: Unit, edits: Iterable[Decision]) -> MapFeature:
        if (feature := self._feature(unit, edits)) is None:
            raise MapTriageError("no_map_feature", path=self.queue, value=unit.unit_id)
        return feature

    def _refresh(self) -> None:
        self._recorder.check_queue()
        self._history.refresh()

    def _look_for_events(self) -> None:
        """Read the journals for work that was added or reassigned. A journal that cannot be read changes nothing."""
        with suppress(MapTriageError):
            self._history.refresh()

    def _unit(self, unit_id: int) -> Unit:
        self._recorder.check_queue()
        return queue_items.read_unit(self.queue, unit_id)

    def _point(self, point_id: int) -> AuditPoint:
        if point_id not in self._points_by_id():
            self._look_for_events()
        if (point := self._points_by_id().get(point_id)) is None:
            raise MapTriageError("unknown_point", path=self.queue, value=point_id)
        return point

    def _points_by_id(self) -> dict[int, AuditPoint]:
        plan = self.audit_plan
        if self._indexed_points[0] is not plan:
            self._indexed_points = plan, {point.point_id: point for point in plan.points}
        return self._indexed_points[1]


def require_event_kind(kind: str) -> None:
    """Raise ``MapTriageError`` unless ``kind`` is a kind of event."""
    if kind not in EVENTS:
        raise MapTriageError("unknown_event", value=kind, choices=", ".join(EVENTS))


def _with_owner(item: _Item, owner: str | None) -> _Item:
    """Return a unit or a point with the reviewer that it was reassigned to, if it was."""
    return item if owner is None else replace(item, reviewer=owner)
