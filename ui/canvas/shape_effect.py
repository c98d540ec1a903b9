"""What relabelling a shape would do to the corrected map, pixel by pixel, for its preview and its warnings."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...engine.geometry.boxes import Box, overlap, within
from ...engine.geometry.polygons import Shape, Transform
from ...engine.legend import NO_CLASS
from ...engine.review.replace_outline import Replacement, find_replacement, window_around
from ...engine.review.selection import MOST_OFF_SCREEN
from ...engine.review.session import ReviewSession, ShapeFix
from ...engine.store import queue_items
from .sheet_reader import SheetReader

CHANGED, WARNED, REST = 1, 2, 3
"""The values of a preview's pixels. A pixel of a replaced object's rest has ``REST`` plus its new class index."""
_MOST_PIXELS = 1536**2
"""A shape in a larger box is previewed and measured on fewer pixels, and replaces no outline."""
_MOST_UNITS = 400


@dataclass
class ShapeEffect:
    """The pixels that a class key would give to a shape. Counts are in pixels of the map.

    Attributes:
        counts: Those pixels by their present class index.
        in_finished: How many of them lie in another item that has been called correct or was corrected.
        in_fixes: How many of them an earlier correction has changed.
        off_screen: Those of them that lie outside the view, by their present class index.
        replaced: The class index of the object whose outline is replaced, or None.
        erasures: The corrections that give the rest of that object to its surroundings. Its pixels count in the three
            warnings too.
        previews: For each sheet, its reader, a box, and the preview's values there.
    """

    counts: np.ndarray = field(default_factory=lambda: np.zeros(NO_CLASS))
    in_finished: float = 0
    in_fixes: float = 0
    off_screen: np.ndarray = field(default_factory=lambda: np.zeros(NO_CLASS))
    replaced: int | None = None
    erasures: list[ShapeFix] = field(default_factory=list)
    previews: list[tuple[SheetReader, Box, np.ndarray]] = field(default_factory=list)

    @property
    def rest(self) -> int:
        """The number of pixels that go to the surroundings of the replaced object."""
        return sum(fix.changed_pixels or 0 for fix in self.erasures)

    def is_out_of_view(self, index: int) -> bool:
        """Return whether so much of what the class ``index`` would change lies outside the view that it is unseen.

        Pixels that have that class already do not count, so a river may leave the view if only a spot in it is wrong.
        """
        changes = (np.arange(NO_CLASS) != index) | (self.replaced == index)
        return bool(self.off_screen[changes].sum() > MOST_OFF_SCREEN * (self.counts[changes].sum() + self.rest))


def measure_shape(
    session: ReviewSession, sheets: Sequence[SheetReader], wkb: bytes, view: bytes, only: int | None, replace: bool
) -> ShapeEffect:
    """Return the effect of relabelling a shape, by the same rule as the corrected raster is written.

    Args:
        session: The review.
        sheets: The sheets in view.
        wkb: The shape, in the queue's CRS.
        view: The area on the screen in that CRS, or no bytes if it is unknown.
        only: The code of the only class that may change, or None.
        replace: Whether the shape replaces the outline of the map's object.
    """
    effect, whole, codes = ShapeEffect(), Shape.from_wkb(wkb), session.info.legend.codes
    for sheet in sheets:
        if not (box := overlap(whole.transformed(sheet.to_pixels).box(), sheet.box)):
            continue
        shrink = max(1.0, math.sqrt((box[2] - box[0]) * (box[3] - box[1]) / _MOST_PIXELS))
        replaces = replace and shrink == 1 and not effect.erasures
        box, open_edges = window_around(box, sheet.box[2:]) if replaces else (box, (False, False, False, False))
        size = math.ceil((box[2] - box[0]) / shrink), math.ceil((box[3] - box[1]) / shrink)
        (classes, is_fixed), to_window = sheet.corrected(box, size), sheet.to_window(box, size)
        changed = whole.transformed(to_window).cover((0, 0, *size)) & (classes != NO_CLASS)
        if only is not None:
            changed &= classes == codes.index(only)
        weight = (box[2] - box[0]) * (box[3] - box[1]) / classes.size
        effect.counts += weight * np.bincount(classes[changed], minlength=NO_CLASS)
        finished = _finished_mask(session, sheet, box, size, to_window)
        preview = np.where(changed, np.where(finished | is_fixed, WARNED, CHANGED), 0).astype(np.uint16)
        if replaces and (replacement := find_replacement(classes, changed, open_edges)):
            effect.replaced, effect.erasures = replacement.old, _erasures(replacement, sheet, box, codes)
            preview[replacement.rest] = REST + replacement.fill[replacement.rest].astype(np.uint16)
            changed |= replacement.rest
        effect.in_finished += weight * np.count_nonzero(changed & finished)
        effect.in_fixes += weight * np.count_nonzero(changed & is_fixed)
        if view:
            on_screen = Shape.from_wkb(view).transformed(to_window).cover((0, 0, *size))
            effect.off_screen += weight * np.bincount(classes[changed & ~on_screen], minlength=NO_CLASS)
        effect.previews.append((sheet, box, preview))
    return effect


def _erasures(replacement: Replacement, sheet: SheetReader, box: Box, codes: Sequence[int]) -> list[ShapeFix]:
    def to_map(cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return sheet.to_map(cols + box[1], rows + box[0])

    return [
        ShapeFix(shape.transformed(to_map).to_wkb(), codes[new], codes[replacement.old], pixels)
        for shape, new, pixels in replacement.erasures()
    ]


def _finished_mask(
    session: ReviewSession, sheet: SheetReader, box: Box, size: tuple[int, int], to_window: Transform
) -> np.ndarray:
    """Return a mask of the window's pixels that lie in a finished unit other than the current one."""
    review, mask, window = session.review, np.zeros(size, bool), (0, 0, *size)
    near = queue_items.units_in(review.queue, sheet.bounds_of(box)) if review.unit_verdicts else []
    done = [
        unit_id
        for unit_id, index, *_ in near
        if index == sheet.index
        and unit_id != session.bookmark.key
        and review.unit_verdicts.get(unit_id) in ("correct", "corrected")
    ]
    for wkb in queue_items.geometries_of(review.queue, done[:_MOST_UNITS]) if done else ():
        shape = Shape.from_wkb(wkb).transformed(to_window)
        if part := overlap(shape.box(), window):
            mask[within(part, window)] |= shape.cover(part)
    return mask
