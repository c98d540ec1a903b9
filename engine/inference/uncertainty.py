"""Per-pixel classes and uncertainty measures (risk, MSP, entropy, BALD, std) from class probabilities.

Arrays have the shape (class, row, column), and entropies are in nats. ``single`` always means the probabilities of the
single forward pass with dropout off. Equation and section numbers refer to the paper.

``msp`` is one minus the maximum softmax probability. ``bald`` (Bayesian active learning by disagreement) is the entropy
of the passes' mean minus their mean entropy. The measures that start with ``mc_`` are taken on the passes' mean.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

EPSILON = 1e-12
_LOWEST_EXPONENT = np.float32(-80)
"""The floor under an exponent. A lower one would give a denormal number, which is slow on many processors."""


def entropy(probabilities: np.ndarray) -> np.ndarray:
    """Return the entropy of each pixel's class probabilities (Eq. 7)."""
    logarithms = probabilities + EPSILON
    return np.asarray(-np.einsum("k...,k...->...", np.log(logarithms, out=logarithms), probabilities))


def calibrated(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    """Apply temperature scaling, softmax(log p / T), as in section 3.4.2."""
    values = probabilities + EPSILON
    np.log(values, out=values)
    values -= values.max(axis=0)
    values *= np.float32(1 / temperature)
    np.exp(values.clip(_LOWEST_EXPONENT, np.float32(0), out=values), out=values)
    values /= values.sum(axis=0)
    return np.asarray(values)


def _likeliest(probabilities: np.ndarray) -> np.ndarray:
    """Return ``probabilities.argmax(axis=0)``, which numpy itself computes one pixel at a time."""
    last = len(probabilities) - 1
    ranks = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))[:, None, None]
    return np.asarray(last - ((probabilities == probabilities.max(axis=0)) * ranks).max(axis=0))


@dataclass(frozen=True)
class ClassAssignment:
    """Each pixel's class and runner-up, as indices into the legend, and its calibrated probabilities.

    ``others`` is True for all classes of a pixel except its own.
    """

    classes: np.ndarray
    runner_up: np.ndarray
    probabilities: np.ndarray
    others: np.ndarray


class BlendedPrediction:
    """The blended channels of one block (see ``moments.summarise``), from which its classes and measures are computed.

    Without MC passes, ``mean`` is the same as ``single``.
    """

    def __init__(self, channels: np.ndarray, class_count: int) -> None:
        self._channels = channels = np.ascontiguousarray(channels)
        self.single = channels[:class_count]
        self.mean = channels[class_count : 2 * class_count] if len(channels) > class_count else self.single

    def assign_classes(
        self, temperature: float, threshold: float | None = None, background: int | None = None
    ) -> ClassAssignment:
        """Assign each pixel its most likely class (Eq. 4), and the most likely other class as its runner-up.

        With a ``threshold``, a pixel whose highest uncalibrated probability is below it gets the class index
        ``background`` instead (Eq. 5).
        """
        classes = _likeliest(self.mean)
        if threshold is not None and background is not None:
            classes[self.mean.max(axis=0) < threshold] = background
        others = classes != np.arange(len(self.mean), dtype=classes.dtype)[:, None, None]
        runner_up = _likeliest(self.mean * others - ~others)
        return ClassAssignment(classes, runner_up, calibrated(self.mean, temperature), others)

    def measures(self, names: Sequence[str], assignment: ClassAssignment) -> np.ndarray:
        """Return the named uncertainty measures, in the shape (measure, row, column)."""
        formulas: dict[str, Callable[[], np.ndarray]] = {
            # The sum of the other classes, which unlike 1 - p stays exact for a confident pixel.
            "risk": lambda: (assignment.probabilities * assignment.others).sum(axis=0).clip(0, 1),
            "msp": lambda: 1 - self.single.max(axis=0),  # Eq. 10
            "entropy": lambda: entropy(self.single),
            "mc_msp": lambda: 1 - self.mean.max(axis=0),  # Eq. 10
            "mc_entropy": lambda: entropy(self.mean),
            "bald": lambda: self._channels[-2],
            "std": lambda: self._channels[-1],
        }
        values = np.empty((len(names), *self.mean.shape[1:]), np.float32)
        for name, out in zip(names, values):
            # Adding 0 turns -0 into 0.
            np.add(formulas[name]().clip(np.float32(0), np.float32(np.inf)), 0, out=out)
        return values
