"""Turning the log-odds of a change into clean patches, without specks, threads or pinholes."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from ..geometry.boxes import Box, within
from ..legend import NO_CLASS
from ..rasters.pixel_area import pixel_areas
from ..rasters.reading import window_of
from ..review.proposal import Patch
from ..vectors.polygonize import Polygonizer
from .sheets import ReviewSheet

MIN_PIXELS = 48
"""The size of the smallest patch, and of the smallest piece of the old class that a patch leaves behind."""
_RIM = 4
"""A piece of the old class that lies all within this many pixels of a patch is only its rim, and joins it."""
_LONGEST_EDGE = 64
"""Edges are kept this short, in pixels, so that they stay in place in another CRS."""


@dataclass(frozen=True)
class ScoredView:
    """The likeliest change of each pixel in a box of a sheet. Classes are indices.

    Attributes:
        sheet: The sheet.
        box: The pixels that the arrays cover.
        old: The class of each pixel that may change, or ``NO_CLASS``.
        new: The class that it would get.
        log_odds: The log-odds that this is right, or minus infinity.
        changes: The pairs of old and new class that occur.
    """

    sheet: ReviewSheet
    box: Box
    old: np.ndarray
    new: np.ndarray
    log_odds: np.ndarray
    changes: list[tuple[int, int]]

    def patches(self, probability: float) -> list[Patch]:
        """Return the patches whose change is right with at least this estimated probability."""
        likely = self.log_odds > math.log(probability / (1 - probability))
        free, found = self.old.copy(), []
        for old, new in self.changes:
            wanted = likely & (free == old) & (self.new == new)
            if wanted.any():
                box = _box_around(wanted, self.box)
                area = within(box, self.box)
                mask = _cleaned(wanted[area], free[area] == old)
                free[area][mask] = NO_CLASS
                found += self._outlined(mask, box, old, new)
        return found

    def _outlined(self, mask: np.ndarray, box: Box, old: int, new: int) -> list[Patch]:
        labels, count = ndimage.label(mask)
        polygonizer, window, sheet = Polygonizer(), window_of(box), self.sheet
        polygonizer.add(window, labels - 1)
        pixels = np.bincount(labels[mask] - 1).tolist()
        areas = np.bincount(labels[mask] - 1, pixel_areas(sheet.sheet.grid, window)[mask]).tolist()
        outlines = np.array([polygonizer.take(label).segmentize(_LONGEST_EDGE) for label in range(count)], object)
        wkbs = shapely.to_wkb(shapely.transform(outlines, sheet.to_map, interleaved=False))
        codes = sheet.sheet.legend.codes
        return [Patch(sheet.index, codes[old], codes[new], *values) for values in zip(wkbs, pixels, areas)]


def _box_around(mask: np.ndarray, box: Box) -> Box:
    """Return the part of ``box`` that holds the mask's pixels, and every small piece that they could leave behind."""
    rows, cols = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    top, left = (max(0, int(found[0]) - MIN_PIXELS) for found in (rows, cols))
    bottom, right = (min(side, int(found[-1]) + 1 + MIN_PIXELS) for found, side in zip((rows, cols), mask.shape))
    return box[0] + top, box[1] + left, box[0] + bottom, box[1] + right


def _cleaned(wanted: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Drop the small or thin parts of ``wanted``, and add the specks and rims of ``allowed`` that the rest leave."""
    labels, count = ndimage.label(wanted)
    has_core = np.bincount(labels[ndimage.minimum_filter(wanted, 3)], minlength=count + 1) > 0
    kept = (has_core & (np.bincount(labels.ravel()) >= MIN_PIXELS))[labels]
    labels, count = ndimage.label(allowed & ~kept)
    touches = np.bincount(labels[ndimage.binary_dilation(kept)], minlength=count + 1) > 0
    is_rim = np.bincount(labels[~ndimage.maximum_filter(kept, 2 * _RIM + 1)], minlength=count + 1) == 0
    absorbed = touches & (is_rim | (np.bincount(labels.ravel()) < MIN_PIXELS))
    absorbed[0] = False
    return np.asarray(kept | absorbed[labels])
