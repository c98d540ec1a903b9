"""Calibration metrics. Probabilities have their classes first."""

from __future__ import annotations

import numpy as np

from .classification import ratio
from .temperature import EPSILON

CONFIDENCE_BINS = 15


def tempered(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    """softmax(log p / T). With 1 / T it undoes that."""
    logits = np.log(np.maximum(probabilities, np.finfo(np.float32).tiny)) / np.float32(temperature)
    powers = np.exp(logits - logits.max(axis=0))
    return np.asarray(powers / powers.sum(axis=0))


def losses(probabilities: np.ndarray, labels: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """The sums of NLL and Brier score over the ``scored`` pixels."""
    own = np.take_along_axis(probabilities, (labels * scored)[None], axis=0)[0][scored].astype(np.float64)
    squares = np.einsum("c...,c...->...", probabilities, probabilities)[scored]
    return np.array([-np.log(np.maximum(own, EPSILON)).sum(), (squares - 2 * own + 1).sum()])


def confidence_bins(confidence: np.ndarray) -> np.ndarray:
    """Equal widths. A bin includes its upper edge."""
    return np.asarray(np.ceil(confidence.astype(np.float64) * CONFIDENCE_BINS).clip(1, CONFIDENCE_BINS) - 1, np.intp)


def ece(bins: np.ndarray) -> float:
    """Eq. 15, from each bin's pixels, sum of confidence and right pixels."""
    pixels, confidence, right = bins
    return float(ratio(np.abs(right - confidence).sum(), pixels.sum()))


def diagram(bins: np.ndarray) -> dict[str, np.ndarray]:
    pixels, confidence, right = bins
    return {
        "pixels": pixels.astype(np.int64),
        "confidence": ratio(confidence, pixels),
        "accuracy": ratio(right, pixels),
    }
