"""Reducing the MC-dropout passes of a torch network to the statistics that the uncertainty measures need.

Tensors have the shape (class, row, column), and entropies are in nats. ``single`` means the probabilities of the
single forward pass with dropout off. Equation numbers refer to the paper.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from .uncertainty import EPSILON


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
    bald = (-(mean + EPSILON).log_().mul_(mean).sum(dim=0) - passes.entropy).clamp_(min=0)
    std = passes.variance.amax(dim=0).clamp_(min=0).sqrt_()
    return torch.cat([single, mean, bald[None], std[None]])
