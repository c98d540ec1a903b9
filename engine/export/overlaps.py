"""Conflicts between reviewers whose work overlaps on the map."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import shapely

from ..geometry.polygons import Shape
from ..store.history import Conflict
from ..store.journal import CORRECTIONS, Decision
from ..store.queue_items import geometries_of
from ..vectors.filling import filled_parts

_LEAST_SHARE = 1e-6
"""Shapes that share less than this fraction of the smaller one only touch."""


def find_overlaps(
    queue: Path, decisions: Sequence[Decision], listed: Sequence[Conflict], georeferenced: bool
) -> list[Conflict]:
    """Return the corrections that overlap another reviewer's earlier correction to another class, or correct unit.

    Shapes are compared part by part, so a correction of a large object costs little for each shape near it.

    Args:
        queue: The queue file.
        decisions: The decisions in effect.
        listed: The conflicts on units that are already known, which are not repeated.
        georeferenced: Whether the sheets share one plane. Otherwise only shapes on the same sheet can overlap.
    """
    corrections = [row for row in decisions if row.kind in CORRECTIONS]
    if len({row.reviewer for row in decisions}) < 2 or not corrections:
        return []
    listed_units = {conflict.unit_id for conflict in listed} - {None}
    called_correct = [row for row in decisions if row.kind == "verdict" and row.verdict == "correct"]
    rows = [*corrections, *called_correct]
    wkbs = [row.geometry or b"" for row in corrections] + geometries_of(queue, [x.unit_id or 0 for x in called_correct])
    shapes = [Shape.from_wkb(wkb) for wkb in wkbs]
    boxes = [shapely.box(*shape.bounds()) for shape in shapes]

    @cache
    def parts(number: int) -> shapely.STRtree:
        return shapely.STRtree(filled_parts(shapes[number]))

    conflicts = []
    for first, second in shapely.STRtree(boxes[: len(corrections)]).query(boxes).T.tolist():
        one, other = rows[first], rows[second]
        disagree = one.time < other.time and one.reviewer != other.reviewer and one.new_class != other.new_class
        already_listed = one.unit_id == other.unit_id and one.unit_id in listed_units
        comparable = georeferenced or one.sheet == other.sheet
        if disagree and not already_listed and comparable and _overlap(parts(first), parts(second)):
            conflicts.append(Conflict(None, None, [one, other]))
    return conflicts


def _overlap(first: shapely.STRtree, second: shapely.STRtree) -> bool:
    """Return whether two shapes, each given as a tree of its parts, do more than touch."""
    few, many = sorted((first, second), key=len)
    least = _LEAST_SHARE * min(shapely.area(tree.geometries).sum() for tree in (few, many))
    pairs = many.query(few.geometries).T.tolist()
    return any(_share_area(few.geometries[one], many.geometries[other], least) for one, other in pairs)


def _share_area(first: shapely.Polygon, second: shapely.Polygon, least: float) -> bool:
    """Return whether two polygons share more than the area ``least``. Cheap tests settle most cases first."""
    small, large = sorted((first, second), key=shapely.get_num_coordinates)
    shapely.prepare(large)
    if not large.intersects(small):
        return False
    inner = small.representative_point().buffer(least**0.5, cap_style="square")
    if large.contains_properly(inner) and small.contains(inner):
        return True
    return bool(large.intersection(small).area > least)
