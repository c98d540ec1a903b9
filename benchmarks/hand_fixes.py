"""The corrections that a simulated reviewer can make by hand in a view, each with its cost in keys and clicks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from maptriage.engine.geometry.boxes import Box, overlap, within
from maptriage.engine.geometry.polygons import Shape
from maptriage.engine.rasters.connected_components import label_regions
from maptriage.engine.rasters.reading import window_of
from maptriage.engine.vectors.polygonize import Polygonizer

from .scoring import UNLABELLED

ONLY_COST = 2
"""The clicks that open the list "Only where the map says" and choose a class."""
_TOLERANCES = (2, 5, 12, 30)
"""How far, in pixels, a drawn shape may stray from the error's outline. The best for its cost is taken."""
_DRAWN_ERRORS = 12


@dataclass(frozen=True)
class HandFix:
    """A correction in pixel coordinates. Classes are indices.

    Attributes:
        kind: ``object``, ``unit`` or ``drawn``.
        shape: The area.
        new: The new class.
        only: The only class that it changes, or None.
        cost: Its keys and clicks.
        gain: The wrong pixels that it makes right, less the right pixels that it makes wrong.
    """

    kind: str
    shape: shapely.Geometry
    new: int
    only: int | None
    cost: int
    gain: int


@dataclass(frozen=True)
class Scene:
    """The class indices of the map as corrected so far, and of the reference labels."""

    classes: np.ndarray
    truth: np.ndarray

    def errors(self, box: Box | None = None) -> np.ndarray:
        """Return a mask of the wrong pixels, in ``box`` or everywhere."""
        area = window_of(box).toslices() if box else np.s_[:, :]
        return np.asarray((self.classes[area] != self.truth[area]) & (self.truth[area] != UNLABELLED))

    def changed(self, shape: shapely.Geometry, new: int, only: int | None) -> tuple[tuple[slice, slice], np.ndarray]:
        """Return the slices of a correction's box, and a mask of the pixels there that it would change."""
        polygon = Shape.from_wkb(shape.wkb)
        box = overlap(polygon.box(), (0, 0, len(self.classes), self.classes.shape[1])) or (0, 0, 0, 0)
        area = window_of(box).toslices()
        return area, polygon.cover(box) & (self.classes[area] != new if only is None else self.classes[area] == only)

    def effect(self, shape: shapely.Geometry, new: int, only: int | None) -> tuple[int, int]:
        """Return how many wrong pixels a correction would make right, and how many right ones it would make wrong."""
        area, mask = self.changed(shape, new, only)
        truth = self.truth[area][mask]
        return int((truth == new).sum()), int((truth == self.classes[area][mask]).sum())

    def fix(self, kind: str, shape: shapely.Geometry, new: int, only: int | None, cost: int) -> HandFix:
        """Return a correction with its gain."""
        repaired, spoiled = self.effect(shape, new, only)
        return HandFix(kind, shape, new, only, cost, repaired - spoiled)


def hand_fixes(scene: Scene, view: Box, unit: Box | None, patience: float) -> list[HandFix]:
    """Return the corrections in a view that gain at least ``patience`` pixels for each action, the best first.

    An object may be worth one click only, which it costs when it is added to a selection with Shift.
    """
    found = [
        *_objects(scene, view, patience),
        *_drawn(scene, view, patience),
        *(_relabels(scene, unit) if unit else ()),
    ]
    worthwhile = (fix for fix in found if fix.gain >= patience * (1 if fix.kind == "object" else fix.cost))
    return sorted(worthwhile, key=lambda fix: -fix.gain / fix.cost)


def _objects(scene: Scene, view: Box, least: float) -> Iterator[HandFix]:
    """Yield the map's objects, cut off at the view, each with its commonest true class."""
    area = window_of(view).toslices()
    classes, truth = scene.classes[area], scene.truth[area]
    labels, count = label_regions(classes)
    known, kinds = (truth != UNLABELLED) & (labels >= 0), int(scene.truth[area][truth != UNLABELLED].max(initial=0)) + 1
    counts = np.bincount(labels[known] * kinds + truth[known], minlength=count * kinds).reshape(count, kinds)
    gains = counts.max(axis=1) - np.bincount(labels[known & (truth == classes)], minlength=count)
    for label, outline in _outlines(labels, np.flatnonzero(gains >= least), view):
        yield HandFix("object", outline, int(counts[label].argmax()), None, 2, int(gains[label]))


def _relabels(scene: Scene, unit: Box) -> Iterator[HandFix]:
    shape = shapely.box(unit[1], unit[0], unit[3], unit[2])
    for old, new in _commonest_errors(scene, unit):
        yield scene.fix("unit", shape, new, None, 1)
        yield scene.fix("unit", shape, new, old, 1 + ONLY_COST)


def _drawn(scene: Scene, view: Box, patience: float) -> Iterator[HandFix]:
    """Yield the best shape around each of the largest errors, and rectangles over the view that change one class."""
    frame, area = shapely.box(view[1], view[0], view[3], view[2]), window_of(view).toslices()
    for old, new in _commonest_errors(scene, view):
        yield scene.fix("drawn", frame, new, old, 2 + 4 + ONLY_COST)
    truth = np.where(scene.errors(view), scene.truth[area], np.uint8(UNLABELLED))
    labels, count = label_regions(truth)
    sizes = np.bincount(labels[labels >= 0], minlength=count)
    largest = np.argsort(-sizes)[:_DRAWN_ERRORS]
    for label, outline in _outlines(labels, largest[sizes[largest] >= 5 * patience], view):
        mask = labels == label
        new, old = int(truth[mask][0]), int(np.bincount(scene.classes[area][mask]).argmax())
        shell = shapely.Polygon(outline.exterior)
        shapes = [shell.oriented_envelope, *(x.simplify(t) for x in (shell, shell.convex_hull) for t in _TOLERANCES)]
        options = [
            scene.fix("drawn", shape, new, only, 2 + len(shape.exterior.coords) - 1 + ONLY_COST * (only is not None))
            for shape in shapely.intersection(shapes, frame)
            if shape.geom_type == "Polygon" and shape.area and (len(shape.exterior.coords) + 1) * patience <= shape.area
            for only in (None, old)
        ]
        if options:
            yield max(options, key=lambda fix: fix.gain - patience * fix.cost)


def _commonest_errors(scene: Scene, box: Box) -> list[tuple[int, int]]:
    """Return the three commonest pairs of mapped and true class among the wrong pixels of a box."""
    area, wrong = window_of(box).toslices(), scene.errors(box)
    counts = np.bincount(scene.classes[area][wrong].astype(np.int64) * 256 + scene.truth[area][wrong])
    return [divmod(int(pair), 256) for pair in np.argsort(-counts)[:3] if counts[pair]]


def _outlines(labels: np.ndarray, chosen: np.ndarray, view: Box) -> Iterator[tuple[int, shapely.Polygon]]:
    boxes = ndimage.find_objects(labels + 1) if len(chosen) else []
    for label in chosen.tolist():
        rows, cols = boxes[label]
        box, polygonizer = (
            (view[0] + rows.start, view[1] + cols.start, view[0] + rows.stop, view[1] + cols.stop),
            Polygonizer(),
        )
        polygonizer.add(window_of(box), np.where(labels[within(box, view)] == label, 0, -1))
        yield label, polygonizer.take(0)
