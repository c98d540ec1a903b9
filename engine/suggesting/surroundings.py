"""The pixels of a unit and of a margin around it: the map, the model's doubts, and what people have decided."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Box, widened, within
from ..legend import NO_CLASS
from ..review.decided_areas import is_unprompted
from ..similar.sheets import ReviewSheet, ReviewSheets
from ..store import queue_items
from ..store.queue_items import Unit

MAX_UNIT_PIXELS = 2048**2
"""The most pixels in the box of a unit that gets suggestions. Beyond it, the screen no longer shows the photo."""
MARGIN = 32
"""The pixels around a unit that count as its context."""
DISPUTE_MARGIN = 128
"""How far beyond its unit a disputed place is followed."""
_DISPUTED_RISK = 0.49
"""A model that prefers another class gives the mapped one at most a half, to within rounding."""


@dataclass(frozen=True)
class Surroundings:
    """The arrays of one box of a sheet. Classes are indices.

    Attributes:
        sheet: The sheet.
        box: The pixels that the arrays cover.
        unit_box: The box of the unit.
        in_unit: Whether a pixel belongs to the unit.
        classes: The classes after the corrections that may teach, which those that the audit prompted may not.
        current: The classes after all corrections.
        free: Whether a pixel has a class, and nobody has decided on it. It then still has its mapped class.
        risk: The model's risk, or NaN.
        runner_up: The model's best other class, or ``NO_CLASS``.
    """

    sheet: ReviewSheet
    box: Box
    unit_box: Box
    in_unit: np.ndarray
    classes: np.ndarray
    current: np.ndarray
    free: np.ndarray
    risk: np.ndarray
    runner_up: np.ndarray

    @property
    def is_disputed(self) -> bool:
        """Whether the runner-up is a second opinion, which exists only where a model prefers it to the mapped class."""
        named = self.runner_up != NO_CLASS
        return bool(named.any() and (self.risk[named] >= _DISPUTED_RISK).all())

    @property
    def cut_edges(self) -> np.ndarray:
        """A mask of the outermost pixels, on the sides where the sheet goes on beyond them."""
        top, left, bottom, right = np.add(self.box, np.not_equal(self.box, self.sheet.box) * (1, 1, -1, -1)).tolist()
        edges = np.ones(self.free.shape, bool)
        edges[within((top, left, bottom, right), self.box)] = False
        return edges


def unit_box(sheets: ReviewSheets, unit: Unit) -> Box | None:
    """Return the pixels around a unit's outline, or None if the unit is too large for suggestions."""
    box = sheets[unit.sheet].placed(sheets.review.geometry(unit.unit_id))[1]
    return box if box and (box[2] - box[0]) * (box[3] - box[1]) <= MAX_UNIT_PIXELS else None


def read_surroundings(sheets: ReviewSheets, unit: Unit, inner: Box, margin: int) -> Surroundings:
    """Read the ``inner`` box of a unit and ``margin`` pixels around it."""
    sheet, review = sheets[unit.sheet], sheets.review
    box = widened(inner, margin, sheet.sheet.grid.shape)
    mapped, bounds = sheet.mapped(box), sheet.bounds(box)
    current, decided = sheet.decided(box, mapped, prompted=True)
    is_taught_by_all = all(map(is_unprompted, review.fixes.rows_near(bounds)))
    classes = current if is_taught_by_all else sheet.decided(box, mapped, prompted=False)[0]
    free = ~decided & (mapped != NO_CLASS)
    if unit.sheet and review.info.georeferenced:
        free &= ~sheets.hidden(unit.sheet, box, [row[1] for row in queue_items.units_in(review.queue, bounds)])
    in_unit = sheet.placed(review.geometry(unit.unit_id))[0].cover(box)
    return Surroundings(sheet, box, inner, in_unit, classes, current, free, *sheet.doubts(box))
