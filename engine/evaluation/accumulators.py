"""The statistics of any set of scored pixels. They add up, so no pixel has to be kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..metrics.calibration import CONFIDENCE_BINS, confidence_bins
from ..metrics.error_detection import BINS, bins_of

_COARSE_SHIFT = 8
Sparse = list[tuple[np.ndarray, np.ndarray]]
"""For each array of some counts, the flat positions and the values of what is not 0."""


@dataclass(frozen=True)
class ScoredPixels:
    """Flat arrays. ``confidence`` is before and after the temperature, and ``measures`` has a row for each."""

    reference: np.ndarray
    predicted: np.ndarray
    confidence: Sequence[np.ndarray]
    measures: Sequence[np.ndarray]
    boundary: np.ndarray


@dataclass(frozen=True)
class PixelStats:
    """A pixel's *level* is the number of thresholds that its confidence reaches.

    ``confusion`` is by level, reference and prediction. ``confidence`` is by temperature (before, after), pixels and
    their sum of confidence, level, bin, reference background and right. ``ranks`` is by measure, zone (interior,
    boundary), wrong and bin.
    """

    confusion: np.ndarray
    confidence: np.ndarray
    ranks: np.ndarray

    def merge(self, other: PixelStats) -> None:
        for own, theirs in zip(vars(self).values(), vars(other).values()):
            own += theirs

    def drain(self) -> Sparse:
        """Take the counts out, leaving zeros."""
        parts = []
        for array in vars(self).values():
            flat = array.reshape(-1)
            where = np.flatnonzero(flat != 0)
            values, flat[where] = flat[where], 0
            if values.dtype.kind == "i" and values.max(initial=0) < 2**31:
                values = values.astype(np.int32)
            parts.append((where.astype(np.int32), values))
        return parts

    def add(self, sparse: Sparse) -> None:
        for array, (where, values) in zip(vars(self).values(), sparse):
            array.reshape(-1)[where] += values

    @property
    def matrix(self) -> np.ndarray:
        return np.asarray(self.confusion.sum(axis=0))

    def histogram(self, measure: int) -> np.ndarray:
        return np.asarray(self.ranks[measure].sum(axis=0))

    def bins(self, calibrated: bool, foreground: bool = False, reassigned: int = 0) -> np.ndarray:
        """Each confidence bin's pixels, sum of confidence and right pixels. ``reassigned`` levels become background."""
        cells = self.confidence[int(calibrated), ..., : 1 if foreground else 2, :]
        right = cells[0, reassigned:, :, :, 1].sum(axis=(0, 2)) + cells[0, :reassigned, :, 1:].sum(axis=(0, 2, 3))
        return np.vstack([cells.sum(axis=(1, 3, 4)), right])


@dataclass(frozen=True)
class Accumulator:
    """Makes and fills the ``PixelStats`` of one model."""

    classes: int
    background: int | None
    thresholds: tuple[float, ...]
    measures: int

    def empty(self, coarse: bool = False) -> PixelStats:
        """Coarse counts are small enough to keep for every sheet: one zone, and bins 256 times as wide."""
        levels = len(self.thresholds) + 1
        zones, bins = (1, (BINS >> _COARSE_SHIFT) + 1) if coarse else (2, BINS)
        return PixelStats(
            np.zeros((levels, self.classes, self.classes), np.int64),
            np.zeros((2, 2, levels, CONFIDENCE_BINS, 2, 2)),
            np.zeros((self.measures, zones, 2, bins), np.float32 if coarse else np.int64),
        )

    def add(self, pixels: ScoredPixels, fine: PixelStats, coarse: PixelStats) -> None:
        wrong = pixels.reference != pixels.predicted
        levels = np.zeros(len(wrong), np.uint8)
        for threshold in self.thresholds:
            levels += pixels.confidence[0] >= np.float32(threshold)
        level = levels.astype(np.intp)
        pairs = (level * self.classes + pixels.reference) * self.classes + pixels.predicted
        confusion = _tally(pairs, fine.confusion.shape)
        outcome = level * (CONFIDENCE_BINS * 4) + (pixels.reference == self.background) * 2 + ~wrong
        shape, sums = fine.confidence.shape[2:], []
        for confidence in pixels.confidence:
            keys = outcome + confidence_bins(confidence) * 4
            sums.append([_tally(keys, shape), _tally(keys, shape, confidence)])
        for counts in (fine, coarse):
            counts.confusion[...] += confusion
            counts.confidence[...] += sums
        fine_rows, coarse_rows = (pixels.boundary * 2 + wrong) * BINS, wrong * coarse.ranks.shape[-1]
        for values, fine_ranks, coarse_ranks in zip(pixels.measures, fine.ranks, coarse.ranks):
            keys = bins_of(values)
            np.add.at(fine_ranks.reshape(-1), fine_rows + keys, 1)
            coarse_ranks += _tally(coarse_rows + (keys >> _COARSE_SHIFT), coarse_ranks.shape)


def _tally(keys: np.ndarray, shape: tuple[int, ...], weights: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(keys, weights, int(np.prod(shape))).reshape(shape)
