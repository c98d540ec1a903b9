"""Turning a reviewer's corrections, confirmed units and dropped proposals into examples to learn from."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy import ndimage

from ..errors import MapTriageError
from ..geometry.boxes import Bounds, Box, overlap
from ..geometry.polygons import Shape
from ..legend import NO_CLASS
from ..models.taught.features import CELL
from ..progress import Progress
from ..review.decided_areas import is_unprompted, teaching_rows
from ..store import queue_items
from ..store.corrections import correct
from ..store.decision import Decision
from ..teaching.examples import Examples, balanced_subset
from ..teaching.feature_cache import FeatureCache
from ..teaching.labelled_pixels import LabelledPixels
from .sheet_photos import SheetPhotos
from .sheets import ReviewSheet, ReviewSheets

_EXAMPLES = 48
"""The most examples that one decision gives on one sheet."""
_MAX_SIDE = 1024
"""The side of the part of a larger shape that is learned from, in pixels."""
_RECENT_DECISIONS, _RECENT_SHEETS = 400, 16
"""How far back the evidence goes. It bounds the time and memory of a long review."""
_LEAST_SHARE = 0.15
"""The share of a correction's changed pixels that an old class needs, for that change to be repeated."""
_NOISE = {"decided": 0.1, "similar": 0.3, "dropped": 0.3}
"""The variance of the noise in a label. A proposal is judged as a whole, so each of its pixels is less certain."""


@dataclass(frozen=True)
class Evidence:
    """What one decision or dropped proposal says about some pixels of one sheet. Classes are indices.

    Attributes:
        sheet: The sheet.
        pixels: The rows and columns of the examples, of shape (example, 2).
        features: The feature space that the examples are in.
        examples: The pixels' features, and the classes that the reviewer says they have.
        mapped: Their classes on the original map.
        risk: The model's risk at them, or NaN.
        runner_up: The model's second choice at them, or ``NO_CLASS``.
        noise: The variance of the noise in their labels.
        changed: The number of all pixels that the decision changed, by old and new class.
    """

    sheet: ReviewSheet
    pixels: np.ndarray
    features: FeatureCache
    examples: Examples
    mapped: np.ndarray
    risk: np.ndarray
    runner_up: np.ndarray
    noise: float
    changed: Counter[tuple[int, int]]

    def main_changes(self) -> list[tuple[int, int]]:
        """Return the changes of class that the decision was about, without those that it made at its edges."""
        return [pair for pair, pixels in self.changed.items() if pixels >= _LEAST_SHARE * self.changed.total()]

    def is_under(self, correction: Decision) -> bool:
        """Return whether a correction covers any of the examples."""
        shape, box = self.sheet.placed(correction.geometry or b"")
        inside = (
            self.pixels[((self.pixels >= box[:2]) & (self.pixels < box[2:])).all(axis=1)] if box else self.pixels[:0]
        )
        return bool(box and len(inside) and shape.cover(box)[tuple((inside - box[:2]).T)].any())


class EvidenceCache:
    """Computes the evidence of each decision once, and again only if a correction by hand covers its examples."""

    def __init__(self, sheets: ReviewSheets, photos: SheetPhotos) -> None:
        self._sheets, self._photos, self._review = sheets, photos, sheets.review
        self._outlines: dict[str, tuple[bytes, Bounds, list[int]]] = {}
        self._known: dict[str, tuple[set[str], list[Evidence]]] = {}
        self._dropped: dict[str, list[Evidence]] = {}

    def clear(self) -> None:
        """Forget all evidence, as is needed when the photos' features are made anew."""
        self._known.clear()
        self._dropped.clear()

    def of_decisions(self, progress: Progress, most_new: int | None = None) -> list[tuple[Decision, Evidence]]:
        """Return the evidence of the reviewer's recent decisions, newest first.

        With ``most_new``, only that many decisions that were never computed are added, and older ones are left out.
        """
        rows = teaching_rows(self._review)[::-1][:_RECENT_DECISIONS]
        found: list[tuple[Decision, Evidence]] = []
        sheets: set[int] = set()
        new = 0
        for row in progress.over(rows):
            wkb, bounds, on_sheets = self._outline(row)
            new += row.decision_id not in self._known
            is_postponed = row.decision_id not in self._known and most_new is not None and new > most_new
            if is_postponed or len(sheets.union(on_sheets)) > _RECENT_SHEETS:
                continue
            sheets.update(on_sheets)
            # Accepted proposals never change decided pixels, so they cannot spoil the evidence.
            near = self._review.fixes.rows_near(bounds)
            later = {x.decision_id: x for x in near if x.time > row.time and is_unprompted(x) and x.origin != "similar"}
            if self._is_outdated(row, later):
                each = (self._of_decision(row, wkb, index, progress.part(0, 0)) for index in on_sheets)
                self._known[row.decision_id] = set(later), list(filter(None, each))
            self._known[row.decision_id][0].update(later)
            found += [(row, evidence) for evidence in self._known[row.decision_id][1]]
        for key in self._outlines.keys() - {row.decision_id for row in rows}:
            del self._outlines[key]
            self._known.pop(key, None)
        return found

    def of_dropped(self, dropped: Sequence[Sequence[Any]], progress: Progress, most_new: int | None) -> list[Evidence]:
        """Return the evidence of dropped proposals, which is that their points keep their mapped class."""
        keys = {json.dumps(drop): drop for drop in reversed(dropped)}
        for key in progress.over([key for key in keys if key not in self._dropped][:most_new]):
            index, points = keys[key]
            self._dropped[key] = list(filter(None, [self._of_points(index, points, progress.part(0, 0))]))
        self._dropped = {key: found for key, found in self._dropped.items() if key in keys}
        return [evidence for found in self._dropped.values() for evidence in found]

    def _is_outdated(self, row: Decision, later: dict[str, Decision]) -> bool:
        """Return whether a row's evidence must be computed, given the ``later`` corrections near it by their ids."""
        if row.decision_id not in self._known:
            return True
        seen, found = self._known[row.decision_id]
        added = (later[key] for key in later.keys() - seen)
        return not seen <= later.keys() or any(evidence.is_under(fix) for fix in added for evidence in found)

    def _outline(self, row: Decision) -> tuple[bytes, Bounds, list[int]]:
        """Return the area that a row decides, its bounds, and the sheets that it may lie on."""
        if row.decision_id not in self._outlines:
            queue, sheets = self._review.queue, [row.sheet or 0]
            wkb = row.geometry or queue_items.geometries_of(queue, [row.unit_id or 0])[0]
            bounds, info = Shape.from_wkb(wkb).bounds(), self._review.info
            if row.kind == "shape" and info.georeferenced and len(info.sources) > 1:
                sheets = sorted({unit[1] for unit in queue_items.units_in(queue, bounds)})
            self._outlines[row.decision_id] = wkb, bounds, sheets
        return self._outlines[row.decision_id]

    def _of_decision(self, row: Decision, wkb: bytes, index: int, progress: Progress) -> Evidence | None:
        """Return a decision's evidence on one sheet. A sheet that cannot be read gives none."""
        with suppress(MapTriageError):
            sheet = self._sheets[index]
            shape, whole = sheet.placed(wkb)
            if not (box := whole and _limited(shape, whole)):
                return None
            mapped = sheet.mapped(box)
            fixes = self._review.fixes.near(sheet.bounds(box), index, sheet.to_pixels, is_unprompted)
            labels = correct(mapped, box, fixes)[0]
            mask = shape.cover(box) & (mapped != NO_CLASS)
            if row.new_class is None:
                mask &= labels == mapped
            else:
                mask &= labels == self._review.info.legend.codes.index(row.new_class)
                mask &= (row.from_class is None) | (labels != mapped)
            counts = np.bincount(mapped[mask & (labels != mapped)])
            new = int(labels[mask].max(initial=0))
            changed = Counter({(old, new): int(counts[old]) for old in np.flatnonzero(counts).tolist()})
            noise = _NOISE["similar" if row.origin == "similar" else "decided"]
            return self._evidence(sheet, box, _chosen_pixels(mask, mapped), mapped, labels, noise, changed, progress)
        return None

    def _of_points(self, index: int, points: Sequence[Sequence[float]], progress: Progress) -> Evidence | None:
        with suppress(MapTriageError):
            sheet = self._sheets[index]
            pixels = np.floor(sheet.to_pixels(*np.reshape(points, (-1, 2)).T)[::-1]).T
            pixels = pixels[((pixels >= 0) & (pixels < sheet.box[2:])).all(axis=1)].astype(np.int64)
            if len(pixels):
                box = (*pixels.min(axis=0).tolist(), *(pixels.max(axis=0) + 1).tolist())
                mapped, pixels = sheet.mapped(box), pixels - box[:2]
                pixels = pixels[mapped[tuple(pixels.T)] != NO_CLASS]
                return self._evidence(sheet, box, pixels, mapped, mapped, _NOISE["dropped"], Counter(), progress)
        return None

    def _evidence(
        self,
        sheet: ReviewSheet,
        box: Box,
        pixels: np.ndarray,
        mapped: np.ndarray,
        labels: np.ndarray,
        noise: float,
        changed: Counter[tuple[int, int]],
        progress: Progress,
    ) -> Evidence | None:
        """Return the evidence of ``pixels``, which are rows and columns in ``box``, which the other arrays cover."""
        if not len(pixels):
            return None
        photo, at = self._photos.of(sheet, progress), tuple(pixels.T)
        labelled = LabelledPixels.of(photo.position, at[0] + box[0], at[1] + box[1], labels[at])
        examples, valid = photo.features.examples(labelled, progress)
        mapped, risk, runner_up = (values[at][valid] for values in (mapped, *sheet.doubts(box)))
        return Evidence(
            sheet, labelled.pixels[valid, 1:], photo.features, examples, mapped, risk, runner_up, noise, changed
        )


def _limited(shape: Shape, box: Box) -> Box | None:
    """Return ``box``, or if it is too large, the part of it around a point in the shape's largest polygon."""
    if max(box[2] - box[0], box[3] - box[1]) <= _MAX_SIDE:
        return box
    largest = max((shapely.Polygon(rings[0], rings[1:]) for rings in shape.polygons), key=shapely.area)
    point = shapely.get_coordinates(shapely.make_valid(largest).point_on_surface())[0, ::-1]
    top, left = (point.astype(int) - _MAX_SIDE // 2).clip(box[:2], np.maximum(box[:2], np.subtract(box[2:], _MAX_SIDE)))
    return overlap((int(top), int(left), int(top) + _MAX_SIDE, int(left) + _MAX_SIDE), box)


def _chosen_pixels(mask: np.ndarray, mapped: np.ndarray) -> np.ndarray:
    """Return about one pixel for each cell of ``mask``, evenly by mapped class, and away from its edge if possible."""
    core = ndimage.minimum_filter(mask, 5)
    flat = np.flatnonzero(core if 4 * core.sum() >= mask.sum() else mask)
    count = min(len(flat), max(3, int(mask.sum()) // CELL**2))
    flat = np.random.default_rng(0).choice(flat, count, replace=False)
    flat = flat[balanced_subset(mapped.ravel()[flat].astype(np.int64), np.zeros(count, np.int64), _EXAMPLES)]
    return np.column_stack(np.unravel_index(flat, mask.shape))
