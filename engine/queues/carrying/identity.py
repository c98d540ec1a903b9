"""Deciding whether a new queue is the one that a lost queue's journals were made on."""

from __future__ import annotations

import math
import mmap
from collections import Counter
from contextlib import suppress
from enum import IntEnum

import numpy as np

from ...errors import MapTriageError
from ...geometry.polygons import Shape
from ...options import QueueOptions
from ...store.decision import DECISIONS, Decision
from ..new_queue import NewQueue
from ..queue_ids import has_digests, names_same_queue
from .old_review import OldReview

_CHANCE = 1e-3
"""The largest probability that the classes of the reviewed units match by chance, for them to count as evidence."""


class Identity(IntEnum):
    """How sure it is that two queues are the same."""

    DIFFERENT = 0
    """They differ, or the audit answers cannot be tied to the new points."""
    POSSIBLE = 1
    """Every row fits the new queue, but the rows are too few to show that its units are the same."""
    FITTING = 2
    """Every row fits the new queue, and the rows show that its units are the same."""
    PROVEN = 3
    """A digest of the whole queue is the same."""


def compare_with_lost(old: OldReview, new: NewQueue) -> Identity:
    """Compare a queue that is missing or damaged with a new one, by its id, its remains or else its journals."""
    if has_digests(old.queue_id):
        return Identity.PROVEN if names_same_queue(old.queue_id, new.info.queue_id) else Identity.DIFFERENT
    if old.queue_id and any(source.reading and source.reading.needs_version_2 for source in new.info.sources):
        return Identity.DIFFERENT  # The release that wrote such ids read this map in another way.
    if old.info:
        if old.info.signature == new.info.signature and new.info.reads_like(old.info):
            return Identity.PROVEN
        before, after = (
            (x.settings, x.legend.codes, x.legend.names, [(sheet.digest, sheet.transform) for sheet in x.sources])
            for x in (old.info, new.info)
        )
        if before != after:
            return Identity.DIFFERENT
    elif _remains_hold(old, new.info.signature):
        return Identity.PROVEN
    rows = [row for row in old.rows if row.kind in DECISIONS]
    if any(row.kind == "points" for row in old.rows):  # The points that were added are not among the new queue's own.
        rows = [row for row in rows if (row.point_id or 0) <= len(new.points["sheet"])]
    if not rows or not all(_fits(row, new) for row in rows) or not (old.info or _same_sample(rows, new)):
        return Identity.DIFFERENT
    on_map = [new.touches_map(Shape.from_wkb(row.geometry)) for row in rows if row.geometry]
    if on_map and not any(on_map):
        return Identity.DIFFERENT
    return Identity.FITTING if old.info or _same_units(rows, new) else Identity.POSSIBLE


def _remains_hold(old: OldReview, text: str) -> bool:
    """Return whether the bytes of a damaged queue have both its id and ``text``."""
    with suppress(OSError, ValueError), old.queue.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with data:
            return old.queue_id is not None and all(data.find(x.encode()) >= 0 for x in (old.queue_id, text))
    return False


def _fits(row: Decision, new: NewQueue) -> bool:
    """Return whether a review of the new queue could have written this row."""
    codes = {None, *new.info.legend.codes}
    if not {row.old_class, row.new_class, row.from_class} <= codes:
        return False
    try:
        shape = Shape.from_wkb(row.geometry) if row.geometry else None
    except MapTriageError:
        return False
    if row.point_id is not None:
        point = row.point_id - 1
        if not 0 <= point < len(new.points["sheet"]) or new.points["sheet"][point] != row.sheet:
            return False
        if row.kind == "answer":
            return bool(new.points["stratum"][point] == row.old_class)
    if row.unit_id is None:
        return True
    unit = new.unit_row(row.unit_id)
    if unit is None or (row.point_id is None and new.units["sheet"][unit] != row.sheet):
        return False
    if row.kind == "verdict":
        return bool(new.units["class"][unit] == row.old_class)
    if row.kind == "unit" and shape:
        return unit in new.units_with_outline(shape)
    if row.kind == "object" and shape:
        pieces = np.flatnonzero(np.ma.filled(new.units["object_id"], 0) == row.object_id)
        area = sum(piece.area for piece in new.units["geometry"][pieces])
        return unit in pieces and math.isclose(area, shape.area(), rel_tol=1e-6)
    return True


def _same_units(rows: list[Decision], new: NewQueue) -> bool:
    """Return whether rows that all fit show that their unit ids mean the same units as before."""
    if any(row.kind in ("unit", "object") for row in rows):
        return True
    if all(row.unit_id is None for row in rows):
        # No row depends on the units, so a fix that lies on its audit point is evidence enough.
        return any(row.point_id is not None and row.geometry for row in rows)
    counts = Counter(new.units["class"].tolist())
    classes = {row.unit_id: row.old_class for row in rows if row.kind == "verdict"}
    return math.prod(counts[code] / len(new.units["class"]) for code in classes.values()) < _CHANCE


def _same_sample(rows: list[Decision], new: NewQueue) -> bool:
    """Return whether the rows' point ids can be taken to mean the same pixels as before.

    An answer records no place, and every seed gives the points the same strata. A fix that a point prompted lies on
    that point, which settles it. Without one, only the default seed is believed.
    """
    fixes = [(row.point_id, row.geometry) for row in rows if row.point_id is not None and row.geometry]
    if fixes:
        return any(point_id - 1 in new.points_under(Shape.from_wkb(wkb), None) for point_id, wkb in fixes)
    return all(row.point_id is None for row in rows) or bool(new.info.settings["seed"] == QueueOptions.seed)
