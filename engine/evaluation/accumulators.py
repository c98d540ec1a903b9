"""Additive pixel statistics for evaluation: confusion matrices, confidence bins and uncertainty histograms.

The statistics of two sets of pixels can be added, so no pixel has to be kept in memory.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..metrics.calibration import CONFIDENCE_BINS, confidence_bins
from ..metrics.error_detection import BINS, bins_of

_COARSE_SHIFT = 8
Sparse = list[tuple[np.ndarray, np.ndarray]]
"""A ``PixelStats`` in sparse form: for each of its arrays, the flat positions and values of the non-zero entries."""


@dataclass(frozen=True)
class ScoredPixels:
    """Pixels that have both a label and a prediction, as flat arrays of one length.

    Attributes:
        reference: The reference class indices.
        predicted: The predicted class indices.
        confidence: Two arrays of the highest class probability, before and after temperature scaling.
        measures: An array for each uncertainty measure.
        boundary: Whether the pixel is near a class boundary of the reference.
    """

    reference: np.ndarray
    predicted: np.ndarray
    confidence: Sequence[np.ndarray]
    measures: Sequence[np.ndarray]
    boundary: np.ndarray


@dataclass(frozen=True)
class PixelStats:
    """The counts from which the metrics of a set of pixels are computed.

    A pixel's *level* is the number of confidence thresholds that it reaches before temperature scaling.

    Attributes:
        confusion: Pixel counts with the axes level, reference class and predicted class.
        confidence: Sums with the axes temperature (before, after), quantity (pixel count, sum of confidence), level,
            confidence bin, reference (foreground, background) and outcome (wrong, correct).
        histograms: Pixel counts with the axes measure, zone (interior, boundary), outcome (correct, wrong) and
            uncertainty bin.
    """

    confusion: np.ndarray
    confidence: np.ndarray
    histograms: np.ndarray

    def merge(self, other: PixelStats) -> None:
        """Add the counts of ``other`` in place."""
        for own, theirs in zip(vars(self).values(), vars(other).values()):
            own += theirs

    def drain(self) -> Sparse:
        """Return the counts in sparse form, and reset them to zero."""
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
        """Add counts that ``drain`` returned, in place."""
        for array, (where, values) in zip(vars(self).values(), sparse):
            array.reshape(-1)[where] += values

    @property
    def matrix(self) -> np.ndarray:
        """The confusion matrix of all levels together, with the reference in rows."""
        return np.asarray(self.confusion.sum(axis=0))

    def histogram(self, measure: int) -> np.ndarray:
        """Return the error-detection histogram of the measure at this index, for all zones together."""
        return np.asarray(self.histograms[measure].sum(axis=0))

    def bins(self, calibrated: bool, foreground: bool = False, reassigned: int = 0) -> np.ndarray:
        """Return three rows: each confidence bin's pixel count, sum of confidence and count of correct pixels.

        Args:
            calibrated: Use the confidence after temperature scaling.
            foreground: Count only the pixels that are foreground in the reference.
            reassigned: Treat the pixels below this level as predicted to be background.
        """
        cells = self.confidence[int(calibrated), ..., : 1 if foreground else 2, :]
        right = cells[0, reassigned:, :, :, 1].sum(axis=(0, 2)) + cells[0, :reassigned, :, 1:].sum(axis=(0, 2, 3))
        return np.vstack([cells.sum(axis=(1, 3, 4)), right])


@dataclass(frozen=True)
class Accumulator:
    """Creates the ``PixelStats`` of one model, and adds pixels to them.

    Attributes:
        classes: The number of classes.
        background: The index of the background class, if there is one.
        thresholds: The confidence thresholds, in rising order.
        measures: The number of uncertainty measures.
    """

    classes: int
    background: int | None
    thresholds: tuple[float, ...]
    measures: int

    def empty(self, coarse: bool = False) -> PixelStats:
        """Return statistics that are all zero.

        ``coarse`` histograms have one zone and bins 256 times as wide, so that one can be kept for every sheet.
        """
        levels = len(self.thresholds) + 1
        zones, bins = (1, (BINS >> _COARSE_SHIFT) + 1) if coarse else (2, BINS)
        return PixelStats(
            np.zeros((levels, self.classes, self.classes), np.int64),
            np.zeros((2, 2, levels, CONFIDENCE_BINS, 2, 2)),
            np.zeros((self.measures, zones, 2, bins), np.float32 if coarse else np.int64),
        )

    def add(self, pixels: ScoredPixels, fine: PixelStats, coarse: PixelStats) -> None:
        """Count the pixels into both the ``fine`` and the ``coarse`` statistics."""
        wrong = pixels.reference != pixels.predicted
        levels = np.zeros(len(wrong), np.uint8)
        for threshold in self.thresholds:
            levels += pixels.confidence[0] >= np.float32(threshold)
        level = levels.astype(np.intp)
        pairs = (level * self.classes + pixels.reference) * self.classes + pixels.predicted
        confusion = _count_keys(pairs, fine.confusion.shape)
        outcome = level * (CONFIDENCE_BINS * 4) + (pixels.reference == self.background) * 2 + ~wrong
        shape, sums = fine.confidence.shape[2:], []
        for confidence in pixels.confidence:
            keys = outcome + confidence_bins(confidence) * 4
            sums.append([_count_keys(keys, shape), _count_keys(keys, shape, confidence)])
        for counts in (fine, coarse):
            counts.confusion[...] += confusion
            counts.confidence[...] += sums
        fine_rows, coarse_rows = (pixels.boundary * 2 + wrong) * BINS, wrong * coarse.histograms.shape[-1]
        for values, fine_histogram, coarse_histogram in zip(pixels.measures, fine.histograms, coarse.histograms):
            keys = bins_of(values)
            np.add.at(fine_histogram.reshape(-1), fine_rows + keys, 1)
            coarse_histogram += _count_keys(coarse_rows + (keys >> _COARSE_SHIFT), coarse_histogram.shape)


def _count_keys(keys: np.ndarray, shape: tuple[int, ...], weights: np.ndarray | None = None) -> np.ndarray:
    """Count each flat index of an array of ``shape``, or sum its ``weights``."""
    return np.bincount(keys, weights, int(np.prod(shape))).reshape(shape)
