"""The training objective of section 3.2 of the paper."""

from __future__ import annotations

import numpy as np
from torch import Tensor

from ..legend import NO_CLASS

GAMMA = 2.0
ALPHA = 5.0


def class_weights(counts: np.ndarray) -> np.ndarray:
    """Eq. 1: minus the decimal logarithm of each class's share, clipped to 0.1–10. An absent class gets 10."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.clip(-np.log10(counts / counts.sum()), 0.1, 10.0))


def total_loss(logits: Tensor, labels: Tensor, weights: Tensor, native: Tensor | None = None) -> Tensor:
    """Eq. 2–3 in fp32: the ``native`` loss, else cross-entropy, plus 5 × the weighted focal loss.

    Both pixel losses are means over the labelled pixels.
    """
    labelled = labels != NO_CLASS
    target = labels * labelled
    log_p = logits.float().contiguous().log_softmax(dim=1).gather(1, target[:, None])[:, 0]
    focal_factor = weights[target] * (1 - log_p.exp()) ** GAMMA
    factor = float(native is None) + ALPHA * focal_factor
    loss: Tensor = -(log_p * factor * labelled).sum() / labelled.sum().clamp(min=1)
    return loss if native is None else loss + native
