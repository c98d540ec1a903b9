"""Classes and uncertainty measures from class probabilities. Equation numbers are the paper's.

Arrays have their classes first. Entropies are in nats.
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
    """Eq. 7."""
    return -(probabilities + EPSILON).log_().mul_(probabilities).sum(dim=0)


@dataclass(frozen=True)
class Moments:
    """What the measures need of the passes: each class's mean and variance, and the passes' mean entropy."""

    mean: Tensor
    variance: Tensor
    entropy: Tensor

    @classmethod
    def of(cls, single: Tensor, strips: Iterable[Tensor]) -> Moments:
        """``strips`` are as ``heads`` describes them, and are overwritten."""
        # Sums of deviations from the single pass keep their precision where the spread is tiny.
        near = single.transpose(0, 1)[:, None]
        shift, square = single.new_empty((2, *near[:, 0].shape))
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
            torch.sum(probabilities.sub_(near[rows]), dim=1, out=shift[rows])
            torch.sum(probabilities.mul_(probabilities), dim=1, out=square[rows])
        shift, square = shift.div_(count).transpose(0, 1), square.div_(count).transpose(0, 1)
        return cls(single + shift, square.sub_(shift * shift), entropies.mul_(math.log(2) / count))

    @classmethod
    def pooled(cls, parts: Sequence[Moments]) -> Moments:
        """Of all the passes of several views or models, by the law of total variance."""
        if len(parts) == 1:
            return parts[0]
        mean = average([part.mean for part in parts])
        variance = average([part.variance + (part.mean - mean).square_() for part in parts])
        return cls(mean, variance, average([part.entropy for part in parts]))


def average(parts: Sequence[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.stack(list(parts)).mean(dim=0)


def summarise(single: Tensor, passes: Moments | None) -> Tensor:
    """A window's channels that can be blended between windows.

    These are the dropout-off probabilities and, if there are passes, their mean (Eq. 6), BALD (Eq. 8) and std
    (Eq. 9). The last two are taken here, before blending, so that they show disagreement between passes alone and
    do not rise wherever windows overlap.
    """
    if passes is None:
        return single
    mean = passes.mean.clamp(0, 1)
    bald = (entropy(mean) - passes.entropy).clamp_(min=0)
    std = passes.variance.amax(dim=0).clamp_(min=0).sqrt_()
    return torch.cat([single, mean, bald[None], std[None]])


def calibrated(probabilities: Tensor, temperature: float) -> Tensor:
    """softmax(log p / T), section 3.4.2."""
    return ((probabilities + EPSILON).log_() / temperature).softmax(dim=0)


@dataclass(frozen=True)
class ClassAssignment:
    """The written class and the runner-up as indices, and the calibrated probabilities behind them."""

    classes: Tensor
    runner_up: Tensor
    probabilities: Tensor


class Summary:
    """The channels of ``summarise`` for one block, after blending."""

    def __init__(self, channels: np.ndarray, class_count: int) -> None:
        self._channels = torch.from_numpy(channels)
        self.single = self._channels[:class_count]
        self.mean = self._channels[class_count : 2 * class_count] if len(channels) > class_count else self.single

    def decide(
        self, temperature: float, threshold: float | None = None, background: int | None = None
    ) -> ClassAssignment:
        """Eq. 4, then Eq. 5 if there is a threshold. The runner-up is the likeliest class but the written one."""
        confidence, classes = self.mean.max(dim=0)
        if threshold is not None and background is not None:
            classes = classes.masked_fill(confidence < threshold, background)
        runner_up = self.mean.scatter(0, classes[None], -1.0).max(dim=0).indices
        return ClassAssignment(classes, runner_up, calibrated(self.mean, temperature))

    def measures(self, names: Sequence[str], decision: ClassAssignment) -> np.ndarray:
        formulas = {
            # The sum of the other classes, which unlike 1 - p stays exact for a confident pixel.
            "risk": lambda: decision.probabilities.scatter(0, decision.classes[None], 0.0).sum(dim=0).clamp(max=1),
            "msp": lambda: 1 - self.single.amax(dim=0),  # Eq. 10
            "entropy": lambda: entropy(self.single),
            "mc_msp": lambda: 1 - self.mean.amax(dim=0),  # Eq. 10
            "mc_entropy": lambda: entropy(self.mean),
            "bald": lambda: self._channels[-2],
            "std": lambda: self._channels[-1],
        }
        return torch.stack([formulas[name]() for name in names]).clamp_(min=0).numpy()
