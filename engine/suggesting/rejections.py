"""What rejected suggestions rule out, and what they teach."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import ndimage

from ..geometry.boxes import Bounds
from ..geometry.polygons import Shape
from ..review.decided_areas import is_own_fix
from ..review.state import ReviewState
from ..review.unit_overlaps import CoarseCover
from ..store.decision import Decision
from .surroundings import Surroundings

_TEACHING, _POINTS = 60, 24
"""The latest rejections teach, each by so many of its points."""
_RIM = 3
"""The pixels around a rejected outline that are ruled out with it, so that its rim does not come back."""


class Rejections:
    """The rejections in a review's journals. Each outline is parsed once."""

    def __init__(self, review: ReviewState) -> None:
        self._review = review
        self._shapes: dict[str, tuple[Shape, Bounds]] = {}
        self._points: dict[str, list[list[float]]] = {}

    def ruled_out(self, around: Surroundings) -> dict[int, np.ndarray]:
        """Return by class index a mask of the pixels for which any reviewer has rejected that class."""
        sheet, masks = around.sheet, dict[int, np.ndarray]()
        left, bottom, right, top = sheet.bounds(around.box)
        for row, index in self._rows():
            shape, bounds = self._shape(row)
            is_near = bounds[0] <= right and bounds[1] <= top and bounds[2] >= left and bounds[3] >= bottom
            if is_near and (self._review.info.georeferenced or row.sheet == sheet.index):
                masks[index] = masks.get(index, False) | shape.transformed(sheet.to_pixels).cover(around.box)
        return {index: ndimage.maximum_filter(mask, 2 * _RIM + 1) for index, mask in masks.items()}

    def in_a_row(self) -> Counter[int]:
        """Return by class index how many suggestions this reviewer has rejected since they last gave the class."""
        review = self._review
        given = {row.new_class: row.time for row in review.fixes.rows if is_own_fix(review, row)}
        return Counter(index for row, index in self._own() if row.time > given.get(review.info.legend.codes[index], ""))

    def examples(self) -> list[list[Any]]:
        """Return some points of this reviewer's latest rejections, as ``EvidenceCache.of_dropped`` takes them."""
        rows = [row for row, _ in self._own()][-_TEACHING:]
        self._points = {row.decision_id: self._points.get(row.decision_id) or self._sample(row) for row in rows}
        return [[row.sheet or 0, self._points[row.decision_id]] for row in rows]

    def _rows(self) -> Iterator[tuple[Decision, int]]:
        """Yield each rejection with the index of the rejected class."""
        codes = self._review.info.legend.codes
        for row in self._review.known_events("rejection"):
            if row.geometry and row.data.get("class") in codes:
                yield row, codes.index(row.data["class"])

    def _own(self) -> Iterator[tuple[Decision, int]]:
        return ((row, index) for row, index in self._rows() if row.reviewer == self._review.reviewer)

    def _shape(self, row: Decision) -> tuple[Shape, Bounds]:
        if row.decision_id not in self._shapes:
            shape = Shape.from_wkb(row.geometry or b"")
            self._shapes[row.decision_id] = shape, shape.bounds()
        return self._shapes[row.decision_id]

    def _sample(self, row: Decision) -> list[list[float]]:
        shape = self._shape(row)[0]
        points = CoarseCover(shape).points() if shape.area() else np.empty((0, 2))
        return list(np.random.default_rng(0).permutation(points)[:_POINTS].tolist())
