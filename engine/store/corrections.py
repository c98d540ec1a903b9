"""Applying corrections to pixels. Everything that shows or delivers a corrected map goes through here."""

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
    """``shape`` is in a sheet's pixel coordinates and classes are indices. ``number`` is its place in time."""

    number: int
    shape: Shape
    from_class: int | None
    to_class: int

    @classmethod
    def of(cls, number: int, row: Decision, shape: Shape, codes: list[int]) -> Correction:
        only = None if row.from_class is None else codes.index(row.from_class)
        return cls(number, shape, only, codes.index(row.new_class or 0))


def correct(indices: np.ndarray, box: Box, corrections: Iterable[Correction]) -> tuple[np.ndarray, np.ndarray]:
    """The class indices of ``box`` after the corrections, and the number of the one that changed each pixel, or -1.

    A correction covers pixels by their centres, and tests its from-class against the map as corrected so far. Pixels
    without a class never get one.
    """
    result, authors = indices.copy(), np.full(indices.shape, -1, np.int64)
    for correction in sorted(corrections, key=lambda item: item.number):
        if part := overlap(correction.shape.box(), box):
            area = within(part, box)
            now = result[area]
            changes = correction.shape.cover(part) & (now != NO_CLASS) & (now != correction.to_class)
            if correction.from_class is not None:
                changes &= now == correction.from_class
            now[changes] = correction.to_class
            authors[area][changes] = correction.number
    authors[result == indices] = -1
    return result, authors
