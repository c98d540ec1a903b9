"""The whole audit of a queue: the points that were drawn with it, and those that ``points`` events have added.

When a sheet gets points of its own, its part of a stratum becomes a stratum. Given how many points fell in each part,
they are a random sample of it. So the audit is a stratified sample after every round, and a point's inclusion
probability is that of its present stratum.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import MapTriageError
from .audit_design import AuditDesign, DesignStratum, split_stratum
from .decision import Decision
from .queue_info import QueueInfo
from .queue_items import AuditPoint, read_points

_MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)


class Split(NamedTuple):
    """A sheet's part of a stratum, which becomes a stratum of its own."""

    stratum: int
    sheet: int
    pixels: int
    area: float


class AddedPoint(NamedTuple):
    """One added point. ``stratum`` is an index into the strata after the round's splits, and ``area`` its pixel's."""

    stratum: int
    sheet: int
    row: int
    col: int
    x: float
    y: float
    area: float
    unit_id: int | None
    reviewer: str | None


@dataclass(frozen=True)
class Addition:
    """The data of a ``points`` event.

    Attributes:
        after: The id of the event that this one continues, or None for the first.
        first_id: The id of its first point. The others follow in order.
        design: The strata to begin with, if the audit had no point yet. Otherwise it is None.
        splits: The strata that are split before the points are drawn, in order.
        points: The points, in the order in which to answer them.
    """

    after: str | None
    first_id: int
    design: AuditDesign | None
    splits: list[Split]
    points: list[AddedPoint]

    def to_json(self) -> dict[str, Any]:
        """Return the event's data."""
        return {**vars(self), "design": self.design and asdict(self.design)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Addition:
        """Build an addition from an event's data."""
        design = data["design"] and AuditDesign.from_json(data["design"])
        splits, points = [Split(*x) for x in data["splits"]], [AddedPoint(*x) for x in data["points"]]
        return cls(data["after"], int(data["first_id"]), design, splits, points)


@dataclass(frozen=True)
class AuditRound:
    """The audit as one draw left it.

    Attributes:
        size: The number of points that it had then, which are the first ones of the plan.
        strata: Its strata then.
        with_queue: Whether this is the draw that is stored in the queue.
    """

    size: int
    strata: list[DesignStratum]
    with_queue: bool


@dataclass(frozen=True)
class AuditPlan:
    """All points of an audit, with their strata.

    Attributes:
        design: The present strata.
        points: The points in the audit's order.
        point_strata: The index of each point's present stratum.
        parents: For each stratum, the one that it was split from, or else itself.
        rounds: Each draw that gave points, in order.
        last_event: The id of the latest ``points`` event that counts, or None.
        disputed: The ids that a clashing event gives to other places. Answers to them cannot be trusted.
        notices: The warnings about clashing events.
    """

    design: AuditDesign
    points: list[AuditPoint]
    point_strata: np.ndarray
    parents: np.ndarray
    rounds: list[AuditRound]
    last_event: str | None
    disputed: frozenset[int]
    notices: list[MapTriageError]

    def strata_in(self, audit_round: AuditRound) -> np.ndarray:
        """Return the index of each point's stratum among the strata of an earlier round."""
        now = self.point_strata
        return np.where(now < len(audit_round.strata), now, self.parents[now])


def design_of(info: QueueInfo) -> AuditDesign:
    """Return the design of the audit that was drawn with a queue."""
    if info.audit_design:
        return info.audit_design
    legend, sheets = info.legend, list(range(len(info.sources)))
    background = None if legend.background is None else legend.codes[legend.background]
    whole_map = info.settings["audit_scope"] == "map"
    strata = [
        DesignStratum(
            legend.name_of(x.code),
            x.code,
            [0],
            sheets,
            None,
            x.pixels,
            x.area,
            float(whole_map or x.code == background),
        )
        for x in info.strata
    ]
    return AuditDesign([], 0, [], strata)


def read_plan(queue: Path, info: QueueInfo, events: Iterable[Decision]) -> AuditPlan:
    """Return a queue's whole audit. ``events`` are journal rows in order of time, of which only ``points`` are read.

    Events are added under a lock, and so form one chain. If journals from separate copies of the folder give two
    chains, the earlier one counts.

    Raises:
        MapTriageError: The queue or the data of an event cannot be read.
    """
    try:
        builder = _PlanBuilder(info, read_points(queue))
    except _MALFORMED as error:
        raise MapTriageError("not_a_queue", path=queue) from error
    waiting: dict[str | None, list[tuple[Decision, Addition]]] = {}
    event = None
    try:
        for event in events:
            if event.kind == "points":
                addition = Addition.from_json(event.data)
                waiting.setdefault(addition.after, []).append((event, addition))
        last, owners = None, {}
        while waiting.get(last):
            event, addition = waiting[last].pop(0)
            builder.add(addition)
            last, owners[addition.after] = event.decision_id, event.reviewer
    except _MALFORMED as error:
        raise MapTriageError("bad_added_points", path=queue, reviewer=event.reviewer if event else "") from error
    places = {point.point_id: (point.sheet, point.row, point.col) for point in builder.points}
    disputed, notices = set(), []
    for event, addition in (pair for pairs in waiting.values() for pair in pairs):
        claimed = dict(enumerate(((x.sheet, x.row, x.col) for x in addition.points), addition.first_id))
        disputed |= {point_id for point_id, place in claimed.items() if places.get(point_id) != place}
        if addition.after in owners:
            first = owners[addition.after]
            notices.append(MapTriageError("audit_points_clash", path=queue, first=first, second=event.reviewer))
    return builder.plan(last, frozenset(disputed), notices)


class _PlanBuilder:
    """The state of an audit while its rounds are replayed."""

    def __init__(self, info: QueueInfo, points: list[AuditPoint]) -> None:
        self._info, self._names = info, info.sheet_names
        self._begin(design_of(info))
        self.points = points
        by_name = {stratum.name: index for index, stratum in enumerate(self._strata)}
        by_code = {stratum.code: index for index, stratum in enumerate(self._strata)}
        self._point_strata = [by_name[x.design_stratum] if info.audit_design else by_code[x.stratum] for x in points]
        self._rounds = [AuditRound(len(points), self._strata, True)] if points else []
        counts = np.bincount(np.array(self._point_strata, int), minlength=len(self._strata)).tolist()
        # A stored probability is the pixel's share of its stratum's area, times the stratum's number of points.
        self._areas = [
            point.inclusion_probability * self._strata[index].area / counts[index]
            for point, index in zip(points, self._point_strata)
        ]

    def _begin(self, design: AuditDesign) -> None:
        self._design, self._strata, self._parents = design, design.strata, list(range(len(design.strata)))

    def add(self, addition: Addition) -> None:
        """Apply one round. Data that does not fit the audit raises one of ``_MALFORMED``."""
        if addition.first_id != len(self.points) + 1 or (addition.design and self.points):
            raise ValueError("The round does not continue this audit.")
        if addition.design:
            self._begin(addition.design)
        if addition.splits:
            self._split(addition.splits)
        for point_id, x in enumerate(addition.points, addition.first_id):
            stratum = self._strata[x.stratum]
            if x.stratum < 0 or x.sheet not in stratum.sheets or not (x.area > 0 and math.isfinite(x.x + x.y)):
                raise ValueError("The point does not lie in its stratum.")
            place = int(x.sheet), int(x.row), int(x.col), float(x.x), float(x.y)
            self.points.append(AuditPoint(point_id, stratum.code, 0.0, x.unit_id, x.reviewer, *place))
            self._point_strata.append(x.stratum)
            self._areas.append(x.area)
        self._rounds.append(AuditRound(len(self.points), self._strata, False))

    def _split(self, splits: list[Split]) -> None:
        self._strata, parts = list(self._strata), {}
        for split in splits:
            parts[split.stratum, split.sheet] = split_stratum(self._strata, *split, self._names)
            self._parents += [split.stratum] * (len(self._strata) - len(self._parents))
        self._point_strata = [parts.get((i, x.sheet), i) for i, x in zip(self._point_strata, self.points)]

    def plan(self, last_event: str | None, disputed: frozenset[int], notices: list[MapTriageError]) -> AuditPlan:
        """Return the audit after the rounds so far."""
        point_strata, points = np.array(self._point_strata, int), self.points
        if last_event:
            counts = np.bincount(point_strata, minlength=len(self._strata)).tolist()
            points = [
                _in_stratum(point, area, self._strata[index], counts[index])
                for point, area, index in zip(points, self._areas, self._point_strata)
            ]
        design, parents = replace(self._design, strata=self._strata), np.array(self._parents, int)
        return AuditPlan(design, points, point_strata, parents, self._rounds, last_event, disputed, notices)


def _in_stratum(point: AuditPoint, area: float, stratum: DesignStratum, count: int) -> AuditPoint:
    """Return a point of a pixel of ``area`` as one of the ``count`` points of a stratum."""
    probability = 1.0 if count >= stratum.pixels else min(1.0, count * area / stratum.area)
    return replace(point, inclusion_probability=probability, design_stratum=stratum.name)
