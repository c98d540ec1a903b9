"""The corrections in a view whose result a reviewer knows beforehand, each with its cost in keys and clicks.

These are the lasso, and the tools of release 0.2.0: the map's objects, the keys for a whole unit, and shapes that are
drawn corner by corner.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from ..geometry.boxes import Box, within
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from ..rasters.connected_components import label_regions
from ..rasters.reading import window_of
from ..vectors.polygonize import Polygonizer
from ..vectors.reading import polygonal
from .compared_map import ComparedMap, effect

ONLY_COST = 2
"""The actions that limit one correction to one old class."""
LARGEST_ERRORS = 12
"""How many of a view's errors the reviewer considers at once."""
_TOLERANCES = (2, 5, 12, 30)
"""How far, in pixels, a drawn shape may stray from the error's outline. The best for its cost is taken."""
_STROKE = 64
"""Each so many pixels of a lasso's stroke count as one action, since a drag takes longer than a click."""
_CURVES = (3, 8, 20)
"""The radii, in pixels, of the tightest bends that a careful, a usual and a quick stroke follow."""


@dataclass(frozen=True)
class HandFix:
    """A correction in pixel coordinates. Classes are indices.

    Attributes:
        kind: ``object``, ``unit``, ``drawn`` or ``lasso``.
        shape: The area.
        new: The new class.
        only: The only class that it changes, or None.
        cost: Its keys and clicks, without those that switch a tool or an option that stays on.
        gain: The wrong pixels that it makes right, less the right pixels that it makes wrong.
    """

    kind: str
    shape: Shape
    new: int
    only: int | None
    cost: int
    gain: int


def object_fixes(compared: ComparedMap, view: Box, patience: float) -> Iterator[HandFix]:
    """Yield the map's objects that gain ``patience`` pixels, cut off at the view, each with its commonest true class.

    An object may be worth one click only, which it costs when it is added to a selection with Shift.
    """
    classes, truth = compared.read(view)
    labels, count = label_regions(classes)
    known = truth != NO_CLASS
    kinds = int(truth[known].max(initial=0)) + 1
    counts = np.bincount(labels[known] * kinds + truth[known], minlength=count * kinds).reshape(count, kinds)
    gains = counts.max(axis=1) - np.bincount(labels[known & (truth == classes)], minlength=count)
    for label, outline in _outlines(labels, np.flatnonzero(gains >= patience), view):
        yield HandFix("object", Shape.from_wkb(outline.wkb), int(counts[label].argmax()), None, 2, int(gains[label]))


def leaves_view(compared: ComparedMap, fix: HandFix, view: Box) -> bool:
    """Return whether one of the ``object_fixes`` is cut off by an edge of the view, and not by the sheet's."""
    return bool((np.equal(fix.shape.box(), view) & np.not_equal(view, (0, 0, *compared.shape))).any())


def right_click_fixes(compared: ComparedMap, objects: Sequence[HandFix], view: Box, unit: Shape) -> Iterator[HandFix]:
    """Yield what a right click gives first at ``objects``. One that leaves the view gives its pieces in the unit."""
    for fix in objects:
        if not leaves_view(compared, fix, view):
            yield fix
            continue
        whole, limits = polygonal(shapely.from_wkb([fix.shape.to_wkb(), unit.to_wkb()]))
        for piece in shapely.get_parts(whole & limits):
            if piece.area:
                shape = Shape.from_wkb(piece.wkb)
                yield _fix("object", shape, compared.pairs(shape), fix.new, None, fix.cost)


def unit_fixes(compared: ComparedMap, unit: Shape) -> Iterator[HandFix]:
    """Yield the relabellings of a whole unit that undo its commonest errors."""
    pairs = compared.pairs(unit)
    for old, new in _commonest_errors(pairs):
        yield _fix("unit", unit, pairs, new, None, 1)
        yield _fix("unit", unit, pairs, new, old, 1 + ONLY_COST)


def drawn_fixes(compared: ComparedMap, view: Box, patience: float) -> Iterator[HandFix]:
    """Yield the best shape around each of the largest errors, and rectangles over the view that change one class."""
    frame = shapely.box(view[1], view[0], view[3], view[2])
    pairs = compared.pairs(whole := Shape.from_wkb(frame.wkb))
    for old, new in _commonest_errors(pairs):
        yield _fix("drawn", whole, pairs, new, old, 2 + 4 + ONLY_COST)
    labels, largest = largest_errors(compared, view, compared.errors(view), 5 * patience)
    classes, truth = compared.read(view)
    for label, outline in _outlines(labels, largest, view):
        mask = labels == label
        new, old = int(truth[mask][0]), int(np.bincount(classes[mask]).argmax())
        shell, options = shapely.Polygon(outline.exterior), list[HandFix]()
        shapes = [shell.oriented_envelope, *(x.simplify(t) for x in (shell, shell.convex_hull) for t in _TOLERANCES)]
        for shape in shapely.intersection(shapes, frame):
            cost = 1 + int(shapely.get_num_coordinates(shape.exterior)) if shape.geom_type == "Polygon" else 0
            if cost and 0 < cost * patience <= shape.area:
                pairs = compared.pairs(drawn := Shape.from_wkb(shape.wkb))
                options.append(_fix("drawn", drawn, pairs, new, None, cost))
                options.append(_fix("drawn", drawn, pairs, new, old, cost + ONLY_COST))
        if options:
            yield max(options, key=lambda fix: fix.gain - patience * fix.cost)


def lasso_fixes(compared: ComparedMap, view: Box, patience: float) -> Iterator[HandFix]:
    """Yield the best freehand stroke around each of the largest errors. It is smooth, and strays by up to 2 pixels."""
    frame = shapely.box(view[1], view[0], view[3], view[2])
    labels, largest = largest_errors(compared, view, compared.errors(view), 2 * patience)
    for label, outline in _outlines(labels, largest, view):
        new, options = int(compared.read(view)[1][labels == label][0]), list[HandFix]()
        shell = shapely.Polygon(outline.exterior).simplify(1)
        rounded = [shell.buffer(r, 3).buffer(-2 * r, 3).buffer(r, 3) for r in _CURVES]
        for part in shapely.get_parts(shapely.intersection([shell.convex_hull, *rounded], frame)):
            if part.area < 2 * patience:
                continue
            stroke = shapely.Polygon(part.exterior).simplify(_TOLERANCES[0])
            cost, pairs = 1 + math.ceil(stroke.length / _STROKE), compared.pairs(drawn := Shape.from_wkb(stroke.wkb))
            commonest = int(pairs[:NO_CLASS].sum(axis=1).argmax())
            options += [_fix("lasso", drawn, pairs, new, only, cost) for only in (None, commonest)]
        if options:
            yield max(options, key=lambda fix: fix.gain - patience * (fix.cost + (fix.only is not None) / 2))


def largest_errors(compared: ComparedMap, view: Box, wrong: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray]:
    """Label the connected ``wrong`` pixels of one true class, and return the labels and the largest of them.

    Those have at least ``least`` pixels, and are at most ``LARGEST_ERRORS``.
    """
    labels, count = label_regions(np.where(wrong, compared.read(view)[1], np.uint8(NO_CLASS)))
    sizes = np.bincount(labels[labels >= 0], minlength=count)
    largest = np.argsort(-sizes)[:LARGEST_ERRORS]
    return labels, largest[sizes[largest] >= least]


def _fix(kind: str, shape: Shape, pairs: np.ndarray, new: int, only: int | None, cost: int) -> HandFix:
    repaired, spoiled = effect(pairs, new, only)
    return HandFix(kind, shape, new, only, cost, repaired - spoiled)


def _commonest_errors(pairs: np.ndarray) -> list[tuple[int, int]]:
    """Return the three commonest pairs of mapped and true class among the wrong pixels."""
    found = [(old, new) for old, new in np.argwhere(pairs[:NO_CLASS, :NO_CLASS]).tolist() if old != new]
    return sorted(found, key=lambda pair: -pairs[pair])[:3]


def _outlines(labels: np.ndarray, chosen: np.ndarray, view: Box) -> Iterator[tuple[int, shapely.Polygon]]:
    boxes = ndimage.find_objects(labels + 1) if len(chosen) else []
    for label in chosen.tolist():
        (rows, cols), polygonizer = boxes[label], Polygonizer()
        box = view[0] + rows.start, view[1] + cols.start, view[0] + rows.stop, view[1] + cols.stop
        polygonizer.add(window_of(box), np.where(labels[within(box, view)] == label, 0, -1))
        yield label, polygonizer.take(0)
