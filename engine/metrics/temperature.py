"""Temperature scaling: fits the temperature that minimises the NLL, as in section 3.4.2 of the paper."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize_scalar

from ..errors import MapTriageError
from ..progress import Progress

BOUNDS = (0.5, 5.0)
TOLERANCE = 1e-4
EPSILON = 1e-12
MAX_VALUES = 40_000_000
"""About the most probabilities that a fit holds. A larger validation set is sampled uniformly, with a fixed seed."""


def sample(blocks: Iterable[tuple[np.ndarray, np.ndarray]], pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw a uniform sample of pixels, and return their log-probabilities (classes × pixels) and labels.

    Args:
        blocks: Pairs of probabilities (classes × pixels) and reference class indices.
        pixels: The pixel count of the whole validation set, which sets the sampling rate.
    """
    rng = np.random.default_rng(0)
    log_ps, labels = [], []
    for probabilities, reference in blocks:
        kept = rng.random(len(reference)) < MAX_VALUES / len(probabilities) / pixels
        log_ps.append(np.log(probabilities[:, kept] + EPSILON))
        labels.append(reference[kept])
    return np.ascontiguousarray(np.concatenate(log_ps, axis=1)), np.concatenate(labels)


def negative_log_likelihood(log_p: np.ndarray, labels: np.ndarray, temperature: float) -> float:
    """Return the mean NLL of softmax(log p / T), for log-probabilities of the shape classes × pixels."""
    scaled = log_p / np.float32(temperature)
    own = scaled[labels, np.arange(len(labels))]
    return float(np.mean(np.log(np.exp(scaled, out=scaled).sum(axis=0)) - own, dtype=np.float64))


def fit_temperature(log_p: np.ndarray, labels: np.ndarray) -> float:
    """Return the temperature within ``BOUNDS`` that minimises the negative log-likelihood."""
    result = minimize_scalar(
        lambda temperature: negative_log_likelihood(log_p, labels, temperature),
        bounds=BOUNDS,
        method="bounded",
        options={"xatol": TOLERANCE},
    )
    return float(result.x)


def warn_at_bound(temperature: float, progress: Progress) -> None:
    """Warn if a fitted temperature lies at either end of ``BOUNDS``."""
    if min(abs(temperature - bound) for bound in BOUNDS) < 10 * TOLERANCE:
        progress.warn(MapTriageError("temperature_at_bound", value=round(temperature, 2)))
