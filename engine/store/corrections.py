"""Applies a review's corrections to class pixels. Everything that shows or exports a corrected map uses this."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Box, overlap, within
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from .journal import Decision


@dataclass(frozen=True)
class Correction:
    """One correction from a journal, placed on one sheet.

    Attributes:
        number: Its place in time. Corrections apply in this order.
        shape: The area that it covers, in the sheet's pixel coordinates.
        from_class: The index of the only class that it changes, or None if it changes every class.
        to_class: The index of the new class.
    """

    number: int
    shape: Shape
    from_class: int | None
    to_class: int

    @classmethod
    def of(cls, number: int, row: Decision, shape: Shape, codes: list[int]) -> Correction:
        """Make the correction for a journal row. ``codes`` are the legend's class codes, in order."""
        from_class = None if row.from_class is None else codes.index(row.from_class)
        return cls(number, shape, from_class, codes.index(row.new_class or 0))


def correct(
    indices: np.ndarray, box: Box, corrections: Iterable[Correction], decided: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Apply corrections to a copy of ``indices``, which holds the class indices of ``box``.

    A correction covers pixels by their centres, and tests its from-class against the map as corrected so far. Pixels
    without a class never get one. If the mask ``decided`` is given, it is set where a correction changes a pixel or
    covers it without a from-class.

    Returns:
        The corrected indices, and the number of the correction that last changed each pixel. That number is -1 where
        a pixel ends with its original class.
    """
    result, changed_by = indices.copy(), np.full(indices.shape, -1, np.int64)
    for correction in sorted(corrections, key=lambda item: item.number):
        if part := overlap(correction.shape.box(), box):
            area = within(part, box)
            current = result[area]
            reached = correction.shape.cover(part) & (current != NO_CLASS)
            if correction.from_class is not None:
                reached &= current == correction.from_class
            if decided is not None:
                decided[area] |= reached
            changes = reached & (current != correction.to_class)
            current[changes] = correction.to_class
            changed_by[area][changes] = correction.number
    changed_by[result == indices] = -1
    return result, changed_by
