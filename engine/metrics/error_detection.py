"""How well a measure ranks the wrong pixels first, from histograms that can be added up.

A histogram has the right pixels in its first row and the wrong ones in its second, in bins of rising uncertainty.
What is undefined is NaN.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

# Bins follow a float's own bits, so BALD's tiny values are told apart as well as large ones. Between these limits
# they keep 5, 12, 15 and 12 bits of the mantissa. Segment writes 12. The last range is for percentages and integers.
LARGEST = 2**16
_LIMITS = np.array([0, 2.0**-56, 2.0**-4, 8, LARGEST], np.float32).view(np.int32).tolist()
_RANGES = [(low, high, 23 - bits) for (low, high), bits in zip(pairwise(_LIMITS), (5, 12, 15, 12))]
BINS = sum((high - low) >> shift for low, high, shift in _RANGES) + 1
REMOVED = np.arange(100) / 100
"""The shares of the pixels at which a sparsification curve is taken."""


def bins_of(values: np.ndarray) -> np.ndarray:
    bits = np.ascontiguousarray(values, np.float32).view(np.int32)
    keys = np.zeros(bits.shape, np.int32)
    for low, high, shift in _RANGES:
        keys += (bits.clip(low, high) - low) >> shift
    return keys


class TopK:
    """The ``size`` most uncertain pixels, exactly. Among them, bins would blur the AUPRC."""

    def __init__(self, size: int = 2**16) -> None:
        self._size = size
        self._values, self._wrong = np.empty(0, np.float32), np.empty(0, bool)
        self._floor = np.float32(0)
        """Every value above it has been kept."""

    def add(self, values: np.ndarray, wrong: np.ndarray) -> None:
        new = values > self._floor
        self._values, self._wrong = np.append(self._values, values[new]), np.append(self._wrong, wrong[new])
        if len(self._values) > 2 * self._size:
            self._floor = np.partition(self._values, -self._size)[-self._size]
            kept = self._values > self._floor
            self._values, self._wrong = self._values[kept], self._wrong[kept]

    def merge(self, other: TopK) -> None:
        self._floor = max(self._floor, other._floor)
        kept = self._values > self._floor
        self._values, self._wrong = self._values[kept], self._wrong[kept]
        self.add(other._values, other._wrong)

    def sharpen(self, histogram: np.ndarray) -> np.ndarray:
        """The histogram of the same pixels, with a bin for each value where all of a bin's pixels were kept."""
        last = bins_of(np.array([self._floor]))[0]
        exact = bins_of(self._values) > last
        values, bins = np.unique(self._values[exact], return_inverse=True)
        top = np.bincount(self._wrong[exact] * len(values) + bins, minlength=2 * len(values))
        return np.hstack([histogram[:, : last + 1], top.reshape(2, -1)])


def _descending(histogram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    right, wrong = histogram[:, histogram.any(axis=0)][:, ::-1].astype(np.float64)
    return right, wrong


def auroc(histogram: np.ndarray) -> float:
    """The chance that a wrong pixel is more uncertain than a right one. A tie counts half."""
    right, wrong = _descending(histogram)
    pairs = right.sum() * wrong.sum()
    return float(right @ (np.cumsum(wrong) - wrong / 2) / pairs) if pairs else np.nan


def auprc(histogram: np.ndarray) -> float:
    """Average precision, without interpolation."""
    right, wrong = _descending(histogram)
    return float(wrong @ (np.cumsum(wrong) / np.cumsum(right + wrong)) / wrong.sum()) if wrong.any() else np.nan


def sparsification(histogram: np.ndarray) -> np.ndarray:
    """The error rate of the pixels that remain, at each of ``REMOVED``. Ties are removed evenly."""
    right, wrong = (np.cumsum(np.append(0, row[::-1])) for row in _descending(histogram))
    kept = (1 - REMOVED) * (right[-1] + wrong[-1])
    return np.asarray(np.interp(kept, right + wrong, wrong) / kept if kept[0] else kept * np.nan)


def ideal_sparsification(error_rate: float) -> np.ndarray:
    return np.asarray(np.maximum(error_rate - REMOVED, 0) / (1 - REMOVED))


def ause(histogram: np.ndarray) -> float:
    """The mean gap to the curve that removes the errors first. It is not divided by the error rate."""
    curve = sparsification(histogram)
    return float(np.mean(curve - ideal_sparsification(curve[0])))
