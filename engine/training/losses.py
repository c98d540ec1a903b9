"""The loss function of section 3.2 of the paper: cross-entropy plus a class-weighted focal loss."""

from __future__ import annotations

import numpy as np
from torch import Tensor

from ..legend import NO_CLASS

GAMMA = 2.0
ALPHA = 5.0


def class_weights(counts: np.ndarray) -> np.ndarray:
    """Return each class's weight from its pixel count (Eq. 1 of the paper).

    A weight is minus the decimal logarithm of the class's share, clipped to 0.1–10. An absent class gets 10.
    """
    with np.errstate(divide="ignore"):
        return np.asarray(np.clip(-np.log10(counts / counts.sum()), 0.1, 10.0))


def total_loss(logits: Tensor, labels: Tensor, weights: Tensor, native: Tensor | None = None) -> Tensor:
    """Return the cross-entropy plus 5 times the weighted focal loss (Eq. 2–3 of the paper), computed in fp32.

    Both are means over the labelled pixels.

    Args:
        logits: The network's output, as batch × classes × rows × columns.
        labels: Class indices as batch × rows × columns, with ``NO_CLASS`` for unlabelled pixels.
        weights: The focal loss's weight for each class.
        native: The architecture's own loss, if it has one. It takes the place of the cross-entropy.
    """
    labelled = labels != NO_CLASS
    target = labels * labelled
    log_p = logits.float().contiguous().log_softmax(dim=1).gather(1, target[:, None])[:, 0]
    focal_factor = weights[target] * (1 - log_p.exp()) ** GAMMA
    factor = float(native is None) + ALPHA * focal_factor
    loss: Tensor = -(log_p * factor * labelled).sum() / labelled.sum().clamp(min=1)
    return loss if native is None else loss + native
