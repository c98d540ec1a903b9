"""The parts of a map that a person has decided on, which no proposal may change and from which one may learn."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..files.atomic import signature
from ..geometry.boxes import Bounds, Box, overlap, within
from ..geometry.polygons import Shape, Transform
from ..store import queue_items
from ..store.corrections import correct
from ..store.decision import CORRECTIONS, Decision
from .state import ReviewState


def is_unprompted(row: Decision) -> bool:
    """Return whether a row may teach. Audit answers and the fixes that an audit point prompted may not."""
    return row.point_id is None


def confirmation(rows: Sequence[Decision]) -> Decision | None:
    """Return the verdict among the rows on one unit that calls it correct or finished, unless a later one differs."""
    last = next((row for row in reversed(rows) if row.kind == "verdict"), None)
    return last if last and last.verdict in ("correct", "corrected") else None


def confirmed_units(review: ReviewState, bounds: Bounds, sheet: int | None = None) -> list[int]:
    """Return the ids of the units near ``bounds`` that any reviewer has called correct, on one sheet or on all."""
    near = queue_items.units_in(review.queue, bounds) if review.on_unit else []
    return sorted(row[0] for row in near if sheet in (None, row[1]) and confirmation(review.on_unit.get(row[0], ())))


def decisions_digest(review: ReviewState, bounds: Bounds) -> str:
    """Return a digest of the corrections and confirmed units near ``bounds``. Work elsewhere does not change it."""
    return signature([row.decision_id for row in review.fixes.rows_near(bounds)], confirmed_units(review, bounds))


def confirmed_mask(review: ReviewState, sheet: int, box: Box, bounds: Bounds, to_pixels: Transform) -> np.ndarray:
    """Return a mask of the pixels of ``box`` that lie in a confirmed unit. See ``decided_pixels`` for the arguments."""
    mask = np.zeros((box[2] - box[0], box[3] - box[1]), bool)
    units = confirmed_units(review, bounds, None if review.info.georeferenced else sheet)
    for wkb in queue_items.geometries_of(review.queue, units) if units else ():
        shape = Shape.from_wkb(wkb).transformed(to_pixels)
        if part := overlap(shape.box(), box):
            mask[within(part, box)] |= shape.cover(part)
    return mask


def decided_pixels(
    review: ReviewState, sheet: int, box: Box, bounds: Bounds, to_pixels: Transform, mapped: np.ndarray, prompted: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the corrected class indices of a box, and a mask of the pixels whose class any reviewer has decided.

    A pixel is decided if it is in a confirmed unit, or if a correction has given it its class or covers it with that
    class. Every other pixel still has its mapped class.

    Args:
        review: The decisions.
        sheet: The sheet's index.
        box: The pixels of that sheet.
        bounds: Their extent in the queue's CRS.
        to_pixels: Converts the queue's coordinates to the sheet's columns and rows.
        mapped: The original class indices of ``box``.
        prompted: Whether the fixes that audit points prompted count too.
    """
    fixes = list(review.fixes.near(bounds, sheet, to_pixels, lambda row: prompted or is_unprompted(row)))
    corrected = correct(mapped, box, fixes)[0]
    decided = confirmed_mask(review, sheet, box, bounds, to_pixels) | (corrected != mapped)
    for fix in fixes:
        if part := overlap(fix.shape.box(), box):
            area = within(part, box)
            decided[area] |= fix.shape.cover(part) & ((fix.from_class is None) | (corrected[area] == fix.to_class))
    return corrected, decided


def teaching_rows(review: ReviewState) -> list[Decision]:
    """Return this reviewer's decisions that teach, oldest first: their corrections and their confirmations of units."""
    rows = [*review.fixes.rows, *filter(None, map(confirmation, review.on_unit.values()))]
    own = (row for row in rows if row.reviewer == review.reviewer and is_unprompted(row))
    return sorted(own, key=lambda row: row.time)


def is_own_fix(review: ReviewState, row: Decision) -> bool:
    """Return whether a row is a correction by this reviewer that may teach."""
    return row.kind in CORRECTIONS and row.reviewer == review.reviewer and is_unprompted(row)
