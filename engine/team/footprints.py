"""The bounding boxes of corrections, and the search for boxes that overlap."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from ..geometry.boxes import Bounds
from ..geometry.polygons import Shape
from ..store.decision import Decision

_LEAST_SHARE = 1e-6
"""Boxes that share less than this fraction of a side only touch."""
_BATCH = 64


def correction_boxes(corrections: Sequence[Decision]) -> np.ndarray:
    """Return the left, bottom, right and top of each correction, as an array of shape (correction, 4)."""
    return np.array([_bounds(row.geometry or b"") for row in corrections], float).reshape(-1, 4)


@lru_cache(maxsize=200_000)
def _bounds(wkb: bytes) -> Bounds:
    return Shape.from_wkb(wkb).bounds()


def overlapping_boxes(first: np.ndarray, second: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, in batches, the positions of the boxes of ``first`` and ``second`` that do more than touch.

    A box without area, such as a point, overlaps the boxes that it lies strictly inside. Boxes are taken in order from
    left to right, so each batch is compared only with a narrow strip of the others.
    """
    margins = _LEAST_SHARE * (first[:, 2:] - first[:, :2])
    first = first + np.hstack([margins, -margins])
    order = np.argsort(first[:, 0], kind="stable")
    left, bottom, right, top = np.ascontiguousarray(second.T)
    for start in range(0, len(order), _BATCH):
        batch = order[start : start + _BATCH]
        boxes = first[batch, :, None]
        near = np.flatnonzero((left < boxes[:, 2].max()) & (right > boxes[:, 0].min()))
        across = (left[near] < boxes[:, 2]) & (right[near] > boxes[:, 0])
        rows, columns = np.nonzero(across & (bottom[near] < boxes[:, 3]) & (top[near] > boxes[:, 1]))
        if len(rows):
            yield batch[rows], near[columns]
