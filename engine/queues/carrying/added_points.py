"""Carrying the points that were added to an audit into a queue that has drawn the same audit again."""

from __future__ import annotations

import json
from dataclasses import replace

import numpy as np
import shapely

from ...store.audit_plan import AddedPoint, Addition, design_of, read_plan
from ...store.decision import Decision
from ...store.queue_items import read_points
from ...store.shares import Shares
from ..new_queue import NewQueue
from .old_review import OldReview


def carried_additions(old: OldReview, new: NewQueue) -> tuple[list[Decision], range]:
    """Return the ``points`` events for the new queue's journals, and the ids of their points, which stay the same.

    There are none unless both queues have the same pixels, strata and first points. Each point gets its unit in the new
    queue, and a new reviewer if its own has no share there.
    """
    events = [row for row in old.events if row.kind == "points"]
    if not (events and old.info and old.intact and _has_same_audit(old, new)):
        return [], range(0)
    plan = read_plan(old.queue, old.info, events)
    if plan.notices:
        return [], range(0)
    takers, tree = Shares(new.info.settings).point_takers, shapely.STRtree(new.units["geometry"])

    def placed(point_id: int, point: AddedPoint) -> AddedPoint:
        rows = tree.query(shapely.Point(point.x, point.y), predicate="intersects")
        unit_ids = new.units["unit_id"][rows[new.units["sheet"][rows] == point.sheet]].tolist()
        reviewer = point.reviewer if point.reviewer in takers else takers[point_id % len(takers)] if takers else None
        return point._replace(unit_id=next(iter(unit_ids), None), reviewer=reviewer)

    rows = []
    for event in events:
        addition = Addition.from_json(event.data)
        points = [placed(*pair) for pair in enumerate(addition.points, addition.first_id)]
        rows.append(replace(event, extra=json.dumps(replace(addition, points=points).to_json())))
    return rows, range(len(new.points["order"]) + 1, len(plan.points) + 1)


def _has_same_audit(old: OldReview, new: NewQueue) -> bool:
    if old.info is None:
        return False
    before, after = (
        (
            [(sheet.digest, sheet.transform) for sheet in info.sources],
            design_of(info).cell_digests,
            [(x.code, x.cells, x.sheets, x.pixels, bool(x.spread)) for x in design_of(info).strata],
        )
        for info in (old.info, new.info)
    )
    places = np.column_stack([new.points[name] for name in ("sheet", "row", "col")]).tolist()
    return before == after and [[x.sheet, x.row, x.col] for x in read_points(old.queue)] == places
