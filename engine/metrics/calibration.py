"""Calibration metrics: expected calibration error (ECE), NLL, Brier score and reliability diagrams.

Probability arrays have the classes on their first axis.
"""

from __future__ import annotations

import numpy as np

from .classification import ratio
from .temperature import EPSILON

CONFIDENCE_BINS = 15


def apply_temperature(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    """Return the temperature-scaled probabilities softmax(log p / T). Applying 1 / T reverses the scaling."""
    logits = np.log(np.maximum(probabilities, np.finfo(np.float32).tiny)) / np.float32(temperature)
    powers = np.exp(logits - logits.max(axis=0))
    return np.asarray(powers / powers.sum(axis=0))


def losses(probabilities: np.ndarray, labels: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """Return the sums of the negative log-likelihood and of the Brier score over the pixels in the mask ``scored``."""
    own = np.take_along_axis(probabilities, (labels * scored)[None], axis=0)[0][scored].astype(np.float64)
    squares = np.einsum("c...,c...->...", probabilities, probabilities)[scored]
    return np.array([-np.log(np.maximum(own, EPSILON)).sum(), (squares - 2 * own + 1).sum()])


def confidence_bins(confidence: np.ndarray) -> np.ndarray:
    """Return each confidence's index among ``CONFIDENCE_BINS`` equal bins. A bin includes its upper edge."""
    return np.asarray(np.ceil(confidence.astype(np.float64) * CONFIDENCE_BINS).clip(1, CONFIDENCE_BINS) - 1, np.intp)


def ece(bins: np.ndarray) -> float:
    """Return the expected calibration error (Eq. 15 of the paper).

    ``bins`` has three rows: each bin's pixel count, sum of confidence and count of correct pixels.
    """
    pixels, confidence, right = bins
    return float(ratio(np.abs(right - confidence).sum(), pixels.sum()))


def diagram(bins: np.ndarray) -> dict[str, np.ndarray]:
    """Return the data of a reliability diagram: each bin's pixel count, mean confidence and accuracy.

    ``bins`` is as for ``ece``.
    """
    pixels, confidence, right = bins
    return {
        "pixels": pixels.astype(np.int64),
        "confidence": ratio(confidence, pixels),
        "accuracy": ratio(right, pixels),
    }
