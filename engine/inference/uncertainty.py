"""Per-pixel classes and uncertainty measures (risk, MSP, entropy, BALD, std) from class probabilities.

Arrays have the shape (class, row, column), and entropies are in nats. ``single`` always means the probabilities of the
single forward pass with dropout off. Equation and section numbers refer to the paper.

``msp`` is one minus the maximum softmax probability. ``bald`` (Bayesian active learning by disagreement) is the entropy
of the passes' mean minus their mean entropy. The measures that start with ``mc_`` are taken on the passes' mean.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

EPSILON = 1e-12


def entropy(probabilities: Tensor) -> Tensor:
    """Return the entropy of each pixel's class probabilities (Eq. 7)."""
    return -(probabilities + EPSILON).log_().mul_(probabilities).sum(dim=0)


@dataclass(frozen=True)
class Moments:
    """The statistics of a window's MC-dropout passes, from which the uncertainty measures follow.

    Attributes:
        mean: The mean probability of each class over the passes.
        variance: The population variance of each class's probability.
        entropy: The mean of the passes' entropies, of shape (row, column).
    """

    mean: Tensor
    variance: Tensor
    entropy: Tensor

    @classmethod
    def of(cls, single: Tensor, strips: Iterable[Tensor]) -> Moments:
        """Reduce the strips of logits from ``mc_dropout.DropoutPasses.strips``, and overwrite them in doing so."""
        # Sums of deviations from the single pass keep their precision where the spread is tiny.
        reference = single.transpose(0, 1)[:, None]
        deviations, squares = single.new_empty((2, *reference[:, 0].shape))
        entropies = torch.empty_like(single[0])
        top = count = 0
        for logits in strips:
            rows, count = slice(top, top + len(logits)), logits.shape[1]
            top = rows.stop
            probabilities = logits.sub_(logits.amax(dim=2, keepdim=True)).exp2()
            totals = probabilities.sum(dim=2, keepdim=True)
            # The entropy of a softmax is the logarithm of its total less the mean logit.
            means = logits.mul_(probabilities.div_(totals)).sum(dim=2, keepdim=True)
            torch.sum(totals.log2_().sub_(means), dim=(1, 2), out=entropies[rows])
            torch.sum(probabilities.sub_(reference[rows]), dim=1, out=deviations[rows])
            torch.sum(probabilities.mul_(probabilities), dim=1, out=squares[rows])
        deviations, squares = deviations.div_(count).transpose(0, 1), squares.div_(count).transpose(0, 1)
        return cls(single + deviations, squares.sub_(deviations * deviations), entropies.mul_(math.log(2) / count))

    @classmethod
    def pooled(cls, parts: Sequence[Moments]) -> Moments:
        """Combine the moments of several flips or models with equally many passes, by the law of total variance."""
        if len(parts) == 1:
            return parts[0]
        mean = average([part.mean for part in parts])
        variance = average([part.variance + (part.mean - mean).square_() for part in parts])
        return cls(mean, variance, average([part.entropy for part in parts]))


def average(parts: Sequence[Tensor]) -> Tensor:
    """Return the element-wise mean of the tensors."""
    return parts[0] if len(parts) == 1 else torch.stack(list(parts)).mean(dim=0)


def summarise(single: Tensor, passes: Moments | None) -> Tensor:
    """Stack a window's results as channels that can be blended with those of overlapping windows.

    These are the dropout-off probabilities and, if there are passes, their mean (Eq. 6), BALD (Eq. 8) and std (Eq. 9).
    The last two are taken here, before blending, so that they show disagreement between passes alone and do not rise
    wherever windows overlap.
    """
    if passes is None:
        return single
    mean = passes.mean.clamp(0, 1)
    bald = (entropy(mean) - passes.entropy).clamp_(min=0)
    std = passes.variance.amax(dim=0).clamp_(min=0).sqrt_()
    return torch.cat([single, mean, bald[None], std[None]])


def calibrated(probabilities: Tensor, temperature: float) -> Tensor:
    """Apply temperature scaling, softmax(log p / T), as in section 3.4.2."""
    return ((probabilities + EPSILON).log_() / temperature).softmax(dim=0)


@dataclass(frozen=True)
class ClassAssignment:
    """Each pixel's class and runner-up, as indices into the legend, and its calibrated probabilities."""

    classes: Tensor
    runner_up: Tensor
    probabilities: Tensor


class BlendedPrediction:
    """The blended channels of one block (see ``summarise``), from which its classes and measures are computed.

    Without MC passes, ``mean`` is the same as ``single``.
    """

    def __init__(self, channels: np.ndarray, class_count: int) -> None:
        self._channels = torch.from_numpy(channels)
        self.single = self._channels[:class_count]
        self.mean = self._channels[class_count : 2 * class_count] if len(channels) > class_count else self.single

    def assign_classes(
        self, temperature: float, threshold: float | None = None, background: int | None = None
    ) -> ClassAssignment:
        """Assign each pixel its most likely class (Eq. 4), and the most likely other class as its runner-up.

        With a ``threshold``, a pixel whose highest uncalibrated probability is below it gets the class index
        ``background`` instead (Eq. 5).
        """
        confidence, classes = self.mean.max(dim=0)
        if threshold is not None and background is not None:
            classes = classes.masked_fill(confidence < threshold, background)
        runner_up = self.mean.scatter(0, classes[None], -1.0).max(dim=0).indices
        return ClassAssignment(classes, runner_up, calibrated(self.mean, temperature))

    def measures(self, names: Sequence[str], assignment: ClassAssignment) -> np.ndarray:
        """Return the named uncertainty measures, in the shape (measure, row, column)."""
        formulas = {
            # The sum of the other classes, which unlike 1 - p stays exact for a confident pixel.
            "risk": lambda: assignment.probabilities.scatter(0, assignment.classes[None], 0.0).sum(dim=0).clamp(max=1),
            "msp": lambda: 1 - self.single.amax(dim=0),  # Eq. 10
            "entropy": lambda: entropy(self.single),
            "mc_msp": lambda: 1 - self.mean.amax(dim=0),  # Eq. 10
            "mc_entropy": lambda: entropy(self.mean),
            "bald": lambda: self._channels[-2],
            "std": lambda: self._channels[-1],
        }
        return torch.stack([formulas[name]() for name in names]).clamp_(min=0).numpy()
