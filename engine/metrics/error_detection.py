"""Error-detection metrics (AUROC, AUPRC, AUSE): how well an uncertainty measure ranks the wrong pixels first.

They are computed from histograms, which can be added up over tiles. A histogram counts the correct pixels in its
first row and the wrong ones in its second, in bins of rising uncertainty. A metric that is undefined is NaN.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

# The bins follow the bit pattern of a float32, so they separate BALD's tiny values as well as large ones. In the four
# ranges between these limits they keep 5, 12, 15 and 12 bits of the mantissa, and ``segment`` writes 12 bits. The last
# range is for measures that are stored as percentages or integers.
LARGEST = 2**16
_LIMITS = np.array([0, 2.0**-56, 2.0**-4, 8, LARGEST], np.float32).view(np.int32).tolist()
_RANGES = [(low, high, 23 - bits) for (low, high), bits in zip(pairwise(_LIMITS), (5, 12, 15, 12))]
BINS = sum((high - low) >> shift for low, high, shift in _RANGES) + 1
REMOVED_SHARES = np.arange(100) / 100
"""The shares of removed pixels at which a sparsification curve is sampled."""


def bins_of(values: np.ndarray) -> np.ndarray:
    """Return each uncertainty value's histogram bin, from 0 to ``BINS - 1``. Values are clipped to 0–``LARGEST``."""
    bits = np.ascontiguousarray(values, np.float32).view(np.int32)
    keys = np.zeros(bits.shape, np.int32)
    for low, high, shift in _RANGES:
        keys += (bits.clip(low, high) - low) >> shift
    return keys


class TopK:
    """Keeps the exact values of about the ``size`` most uncertain pixels, because bins would distort the AUPRC."""

    def __init__(self, size: int = 2**16) -> None:
        self._size = size
        self._values, self._wrong = np.empty(0, np.float32), np.empty(0, bool)
        self._floor = np.float32(0)
        """Every value above it has been kept."""

    def add(self, values: np.ndarray, wrong: np.ndarray) -> None:
        """Add pixels, given as flat arrays of their uncertainty and of whether they are wrong."""
        new = values > self._floor
        self._values, self._wrong = np.append(self._values, values[new]), np.append(self._wrong, wrong[new])
        if len(self._values) > 2 * self._size:
            self._floor = np.partition(self._values, -self._size)[-self._size]
            kept = self._values > self._floor
            self._values, self._wrong = self._values[kept], self._wrong[kept]

    def merge(self, other: TopK) -> None:
        """Add the pixels that ``other`` has kept."""
        self._floor = max(self._floor, other._floor)
        kept = self._values > self._floor
        self._values, self._wrong = self._values[kept], self._wrong[kept]
        self.add(other._values, other._wrong)

    def refine(self, histogram: np.ndarray) -> np.ndarray:
        """Return the ``histogram`` of the same pixels with its top bins replaced by a bin for each distinct value.

        A bin is replaced only if all of its pixels were kept.
        """
        last = bins_of(np.array([self._floor]))[0]
        exact = bins_of(self._values) > last
        values, bins = np.unique(self._values[exact], return_inverse=True)
        top = np.bincount(self._wrong[exact] * len(values) + bins, minlength=2 * len(values))
        return np.hstack([histogram[:, : last + 1], top.reshape(2, -1)])


def _descending(histogram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the correct and the wrong counts of the bins that are not empty, most uncertain first."""
    right, wrong = histogram[:, histogram.any(axis=0)][:, ::-1].astype(np.float64)
    return right, wrong


def auroc(histogram: np.ndarray) -> float:
    """Return the area under the ROC curve: the chance that a wrong pixel is more uncertain than a correct one.

    A tie counts as half.
    """
    right, wrong = _descending(histogram)
    pairs = right.sum() * wrong.sum()
    return float(right @ (np.cumsum(wrong) - wrong / 2) / pairs) if pairs else np.nan


def auprc(histogram: np.ndarray) -> float:
    """Return the area under the precision-recall curve, as average precision without interpolation."""
    right, wrong = _descending(histogram)
    return float(wrong @ (np.cumsum(wrong) / np.cumsum(right + wrong)) / wrong.sum()) if wrong.any() else np.nan


def sparsification(histogram: np.ndarray) -> np.ndarray:
    """Return the error rate that remains after removing each of ``REMOVED_SHARES`` of the most uncertain pixels.

    Within a bin, correct and wrong pixels are removed in proportion.
    """
    right, wrong = (np.cumsum(np.append(0, row[::-1])) for row in _descending(histogram))
    kept = (1 - REMOVED_SHARES) * (right[-1] + wrong[-1])
    return np.asarray(np.interp(kept, right + wrong, wrong) / kept if kept[0] else kept * np.nan)


def ideal_sparsification(error_rate: float) -> np.ndarray:
    """Return the sparsification curve of an oracle that removes all the wrong pixels first."""
    return np.asarray(np.maximum(error_rate - REMOVED_SHARES, 0) / (1 - REMOVED_SHARES))


def ause(histogram: np.ndarray) -> float:
    """Return the area under the sparsification error curve: the mean gap between the curve and the oracle's.

    It is not divided by the error rate.
    """
    curve = sparsification(histogram)
    return float(np.mean(curve - ideal_sparsification(curve[0])))
