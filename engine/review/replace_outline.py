"""The rule of "replace outline": which object a new outline replaces, and what becomes of the rest of that object."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import Box, widened
from ..geometry.polygons import Shape
from ..geometry.regions import dilated, filled_from, label_regions, trace
from ..legend import NO_CLASS

REACH = 256
"""How many pixels the old object may extend beyond the new outline. A road network or a desert is not replaced."""
_LEAST_SHARE = 0.2
"""The share of the new outline that an object must cover, unless most of the object lies inside that outline."""


@dataclass(frozen=True)
class Replacement:
    """What a new outline does to the object that it replaces. The arrays cover one window of a sheet.

    Attributes:
        old: The object's class index.
        rest: A mask of its pixels outside the new outline.
        fill: For each pixel of the object, and of a rim of one pixel around it, the class index of the nearest
            surroundings. It is ``NO_CLASS`` elsewhere.
    """

    old: int
    rest: np.ndarray
    fill: np.ndarray

    def erasures(self) -> list[tuple[Shape, int, int]]:
        """Return the corrections that erase the object, to be saved for its class only and before the new outline.

        Each is a shape in the window's columns and rows, its new class index, and its number of pixels of ``rest``.
        The shapes include the rim, so that no sliver is left of a feature of a polygon map.
        """
        masks = ((index, self.fill == index) for index in np.unique(self.fill[self.fill != NO_CLASS]).tolist())
        return [(trace(mask), index, int(np.count_nonzero(mask & self.rest))) for index, mask in masks]


def window_around(box: Box, shape: tuple[int, int]) -> tuple[Box, tuple[bool, bool, bool, bool]]:
    """Return the window to read for a new outline in ``box``, and whether the sheet goes on beyond each of its sides.

    ``shape`` is the sheet's height and width. The sides are in the order of a ``Box``.
    """
    top, left, bottom, right = window = widened(box, REACH, shape)
    return window, (top > 0, left > 0, bottom < shape[0], right < shape[1])


def find_replacement(
    classes: np.ndarray, selected: np.ndarray, open_edges: tuple[bool, bool, bool, bool]
) -> Replacement | None:
    """Return what the new outline ``selected`` replaces, or None if it leaves no rest of any object.

    The old object is the one with the highest intersection over union, among those that end inside the window. Other
    objects of its class go with it if they lie mostly inside the new outline.

    Args:
        classes: The corrected map's class indices in the window.
        selected: A mask of the pixels that the new outline covers.
        open_edges: Whether the sheet goes on beyond each side of the window, as ``window_around`` gives it.
    """
    labels, selected = label_regions(classes), selected & (classes != NO_CLASS)
    sizes = np.bincount(labels.ravel())
    inside = np.bincount(labels[selected], minlength=len(sizes))
    for edge, is_open in zip((labels[0], labels[:, 0], labels[-1], labels[:, -1]), open_edges):
        if is_open:
            inside[edge] = 0
    area, mostly_inside = np.count_nonzero(selected), 2 * inside >= sizes
    scores = np.where(mostly_inside | (inside >= _LEAST_SHARE * area), inside / (sizes + area - inside), 0)
    if not scores.any():
        return None
    best = labels == scores.argmax()
    old = int(classes[best][0])
    replaced = best | (mostly_inside[labels] & (classes == old))
    # The rim of the object belongs to the shapes too, but not where it is another object of the same class.
    others = (classes == old) & ~replaced
    surroundings = (classes != old) & (classes != NO_CLASS)
    fill, reached = filled_from(classes, surroundings & ~selected, (replaced | selected) & ~others)
    rest = replaced & reached & ~selected
    if not rest.any():
        return None
    erased = (replaced & reached) | (dilated(replaced) & surroundings & (reached | ~selected))
    return Replacement(old, rest, np.where(erased, fill, NO_CLASS).astype(np.uint8))
