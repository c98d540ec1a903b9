"""Which events of an earlier review pass to a queue that differs from its own.

Attribute edits follow their feature. Reopenings and settlements name decisions by ids, which are kept, so they pass as
they are. Assignments and rejected suggestions belong to the old units, and stay behind. Added points are in
``added_points``.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from ...errors import MapTriageError
from ...geometry.polygons import Shape
from ...progress import Progress
from ...store.decision import Decision
from ...store.queue_items import geometries_of
from ...store.reversals import Reversals
from ..new_queue import NewQueue, as_geometry
from .old_map import OldMap
from .old_review import OldReview


def carried_events(old: OldReview, new: NewQueue, old_map: OldMap, progress: Progress) -> list[Decision]:
    """Return the events for the new queue's journals, and warn of the attribute edits that are left out."""
    edits = [row for row in old.events if row.kind == "attributes"]
    followed = _followed_edits(edits, old, new, old_map)
    if left := len(edits) - len(followed):
        progress.warn(MapTriageError("carry_attributes", path=old.queue, count=left))
    return [*followed, *(_unplaced(row) for row in old.events if row.kind in ("reopening", "settlement"))]


def revocations_of(carried: set[str], rows: Sequence[Decision]) -> list[Decision]:
    """Return the rows that have revoked any of the ``carried`` ids, with all that has undone or restored those.

    With them, carrying a review a second time also brings over what was revoked or restored since the first.
    """
    revoked = Reversals(rows).revoked
    found = {
        row.decision_id: row
        for row in rows
        if row.kind == "revoke" and row.target in carried and (row.target in revoked or row.decision_id in carried)
    }
    for row in rows:
        if row.target in found:
            found[row.decision_id] = row
    return [_unplaced(row) for row in found.values()]


def _unplaced(row: Decision) -> Decision:
    """Return a row without the old queue's ids of a unit, a point and a sheet."""
    return replace(row, unit_id=None, point_id=None, sheet=None)


def _followed_edits(edits: list[Decision], old: OldReview, new: NewQueue, old_map: OldMap) -> list[Decision]:
    """Return the edits whose feature has the same id at the same place in the new queue, each with a unit of it."""
    if not (edits and old.intact):
        return []
    is_map_feature, followed = ~np.ma.getmaskarray(new.units["object_id"]), []
    feature_ids = np.where(is_map_feature, np.ma.filled(new.units["feature_id"], -1), -1)
    for row, wkb in zip(edits, geometries_of(old.queue, [row.unit_id or 0 for row in edits])):
        units = np.flatnonzero(feature_ids == row.data.get("feature_id", row.data.get("part_of")))
        if not new.info.georeferenced:
            units = units[new.units["sheet"][units] == old_map.sheets.get(row.sheet or 0, -1)]
        if len(units) and (shape := old_map.to_new(Shape.from_wkb(row.geometry or wkb))):
            outline = shapely.make_valid(as_geometry(shape))
            shared = shapely.area(shapely.intersection(new.units["geometry"][units], outline))
            smaller = min(outline.area, shapely.area(new.units["geometry"][units]).sum())
            if shared.sum() > smaller / 2:
                unit_id, sheet = (int(new.units[name][units[shared.argmax()]]) for name in ("unit_id", "sheet"))
                part = shape.to_wkb() if row.geometry else None
                followed.append(replace(row, unit_id=unit_id, sheet=sheet, geometry=part))
    return followed
