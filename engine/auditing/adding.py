"""Planning a further round of an audit: which sheets and strata get the new points, and in which order.

Within the whole map or a sheet, the allocation never depends on the answers.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import MapTriageError
from ..store.audit_design import DesignStratum, split_stratum
from ..store.audit_plan import AuditPlan, Split
from ..store.queue_info import QueueInfo
from .acceptance import Judgement
from .allocation import NeymanAllocation
from .looks import MapLooks, groups_of
from .stratification import CellSizes

TARGETED_SHARE = 1 / 3
"""The classes with a target of their own get the new points until together they have this share of the sample."""


@dataclass(frozen=True)
class RoundPlan:
    """The strata of the points that are about to be added.

    Attributes:
        splits: The parts of strata that become strata first.
        strata: All strata after that.
        order: The index of each new point's stratum, in answering order.
    """

    splits: list[Split]
    strata: list[DesignStratum]
    order: np.ndarray


class RoundPlanner:
    """The allocation of further points to the strata of an audit.

    Args:
        info: The queue's record.
        plan: The audit so far.
        targeted: The indices of the classes that have a target of their own.
        path: The queue file, for messages.
    """

    def __init__(self, info: QueueInfo, plan: AuditPlan, targeted: Sequence[int], path: Path) -> None:
        self._info, self._plan, self._path = info, plan, path
        self._targeted = np.isin(np.arange(len(info.legend)), targeted)
        self._counts = np.bincount(plan.point_strata, minlength=len(plan.design.strata))

    def for_whole_map(self, count: int) -> RoundPlan:
        """Plan ``count`` points that bring the whole map nearer its next look, so that sheets that lag come first."""
        strata, looks = self._plan.design.strata, MapLooks(self._plan)
        allocation, groups = NeymanAllocation(strata, self._info.legend, self._counts), groups_of(strata)
        members = [np.flatnonzero(groups == group) for group in looks.groups]
        turns = self._deal(count, looks.shares, looks.counts, [allocation.room(among) for among in members])
        return RoundPlan([], strata, self._allocate(allocation, members, turns, len(members) == 1))

    def for_sheets(self, count: int, weights: Mapping[int, float], sizes: CellSizes) -> RoundPlan:
        """Plan ``count`` points for some sheets, in proportion to their ``weights``. ``sizes`` has their cells."""
        design, legend, names = self._plan.design, self._info.legend, self._info.sheet_names
        by_sheet, members = design.strata_by_sheet(len(names)), []
        parts: list[Split] = []
        for sheet in weights:
            members.append(np.arange(len(by_sheet[sheet])) + len(parts))
            for index in by_sheet[sheet]:
                cells = sheet, legend.codes.index(design.strata[index].code), design.strata[index].cells
                parts.append(Split(index, sheet, int(sizes.pixels[cells].sum()), float(sizes.areas[cells].sum())))
        found = Counter(zip(self._plan.point_strata.tolist(), (point.sheet for point in self._plan.points)))
        had = np.array([found[part.stratum, part.sheet] for part in parts], np.int64)
        as_strata = [replace(design.strata[part.stratum], pixels=part.pixels, area=part.area) for part in parts]
        allocation = NeymanAllocation(as_strata, legend, had)
        rooms = [allocation.room(among) for among in members]
        turns = self._deal(count, np.array(list(weights.values())), np.zeros(len(members), int), rooms)
        order = self._allocate(allocation, members, turns, True)
        strata, splits, indices, left = list(design.strata), [], [], self._counts.copy()
        for part, before, after in zip(parts, had, allocation.points):
            indices.append(part.stratum)
            # A part is split off if it gets points, and also if that leaves no stratum without one.
            is_free = not part.pixels or part.pixels == strata[part.stratum].pixels or 0 < before < left[part.stratum]
            if strata[part.stratum].sheet is None and (after > before or is_free):
                splits.append(part)
                left[part.stratum] -= before
                indices[-1] = split_stratum(strata, *part, names)
        return RoundPlan(splits, strata, np.array(indices, int)[order])

    def _deal(self, count: int, weights: np.ndarray, had: np.ndarray, rooms: Sequence[int]) -> list[int]:
        """Return the group of each of ``count`` new points, so that the groups' totals follow ``weights``.

        This is Jefferson's apportionment method. It gives every group the whole part of its share before any gets more.
        """
        if count > sum(rooms):
            raise MapTriageError("audit_exhausted", path=self._path, count=count, left=sum(rooms))
        added, turns = [0] * len(rooms), []
        waiting = [((had[group] + 1) / (weights[group] or 1e-9), group) for group, room in enumerate(rooms) if room]
        heapq.heapify(waiting)
        for _ in range(count):
            _, group = heapq.heappop(waiting)
            turns.append(group)
            added[group] += 1
            if added[group] < rooms[group]:
                heapq.heappush(waiting, ((had[group] + added[group] + 1) / (weights[group] or 1e-9), group))
        return turns

    def _allocate(
        self, allocation: NeymanAllocation, members: Sequence[np.ndarray], turns: Sequence[int], own_floors: bool
    ) -> np.ndarray:
        """Return the stratum of each new point. With ``own_floors``, the classes' floors hold within each group."""
        order, every = [], np.arange(len(allocation.points))
        own_floors = own_floors or bool(self._info.settings.get("audit_per_sheet"))
        for group in turns:
            among = members[group]
            scope = among if own_floors else every
            points = allocation.by_class(allocation.points, scope)
            wanted = points < allocation.floors(int(points.sum()) + 1, scope)
            if self._targeted.any() and not wanted.any():
                targeted = self._targeted & (allocation.by_class(allocation.pixels, scope) > 0)
                wanted = targeted & (points * targeted.sum() < TARGETED_SHARE * points.sum())
            order.append(allocation.add_point(among, wanted))
        return np.array(order, int)


def undecided_weights(judgements: Sequence[Judgement], count: int) -> dict[int, float]:
    """Return the number of points that each undecided sheet should get of ``count``, by the sheet's position.

    Each gets what it is advised, in proportion if that is too much in all. The rest is shared evenly, also with the
    sheets that are too near their target. Sheets without a point count as undecided.
    """
    codes = ("add_points", "too_near", "settle_unsure", "no_audit")
    needs = {sheet: x.advice.points for sheet, x in enumerate(judgements) if x.advice.code in codes}
    spare = max(0, count - sum(needs.values())) / max(1, len(needs))
    return {sheet: need + spare for sheet, need in needs.items() if need + spare}
