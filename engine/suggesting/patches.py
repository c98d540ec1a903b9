"""A patch of pixels that may be suggested, and its smooth outline, which changes nothing that a person has decided."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from ..geometry.boxes import Box
from ..legend import NO_CLASS
from ..outlining.frames import Frame
from ..outlining.tracing import repaired, trace
from ..rasters.reading import window_of
from ..vectors.polygonize import Polygonizer
from .surroundings import Surroundings

_OVERLAP = 2
"""How many pixels an outline reaches over a border that it need not follow, so that it leaves no sliver there."""
_LONGEST_EDGE = 128
"""Edges are kept this short, in pixels, so that they stay in place in another CRS."""


@dataclass(frozen=True)
class Patch:
    """Pixels of some ``Surroundings`` that would get another class. Classes are indices.

    Attributes:
        mask: The pixels.
        new: The class that they would get.
        source: What points to them, as in ``Suggestion``.
        step: The side of the smallest detail that the outline keeps, in pixels.
        leaves_unit: Whether the outline may change pixels outside the unit.
    """

    mask: np.ndarray
    new: int
    source: str
    step: int
    leaves_unit: bool = False


def outline_patch(around: Surroundings, patch: Patch) -> tuple[bytes, int | None, np.ndarray] | None:
    """Return a patch as WKB in the queue's CRS, the only class that it may change, and a mask of what it changes.

    A patch of one class changes only that class, so its outline need not follow the map's borders with other classes.
    It is cut exactly where it meets decided pixels or the unit's edge. None is returned if nothing is left.
    """
    present = np.unique(around.current[patch.mask]).tolist()
    only = present[0] if len(present) == 1 else None
    changes = (around.current != patch.new) & (around.current != NO_CLASS) if only is None else around.current == only
    allowed = changes & around.free & (around.in_unit | patch.leaves_unit)
    mask = patch.mask | (ndimage.maximum_filter(patch.mask, 2 * _OVERLAP + 1) & ~allowed)
    holes, _ = ndimage.label(ndimage.binary_fill_holes(mask) & ~mask)
    mask |= (holes > 0) & ~np.isin(holes, holes[changes])
    thinned, frame = mask[:: patch.step, :: patch.step], Frame(around.sheet.index, *around.box[:2], patch.step)
    top, left, bottom, right = around.box if patch.leaves_unit else around.unit_box
    shape = repaired(trace(frame, thinned, np.ones_like(thinned)) & shapely.box(left, top, right, bottom))
    protected = changes & ~allowed
    if (near := protected & ndimage.maximum_filter(mask, 4 * patch.step + 1)).any():
        shape = repaired(shape - _polygon(near, around.box))
    if shape.is_empty:
        return None
    wkb = shapely.transform(shape.segmentize(_LONGEST_EDGE), around.sheet.to_map, interleaved=False).wkb
    covered = around.sheet.placed(wkb)[0].cover(around.box)
    return None if (covered & protected).any() or not (covered & allowed).any() else (wkb, only, covered & allowed)


def _polygon(mask: np.ndarray, box: Box) -> shapely.Geometry:
    polygonizer = Polygonizer()
    polygonizer.add(window_of(box), np.where(mask, 0, -1))
    return polygonizer.take(0)
