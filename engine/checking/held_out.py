"""The classifier of ``teach``, fitted once for each fold to the examples of all other folds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..models.taught.classifier import Kernel
from ..progress import Progress
from ..teaching.examples import Examples
from ..teaching.tuning import UNTAUGHT

FOLDS = 6
_CHUNK_VALUES = 2**18
_SCALES = torch.logspace(0, 1.2, 16)
_WRONG_LABELS = 0.03
"""The share of wrong labels that the calibration allows for. Without it they would make every fit seem unsure."""


@dataclass(frozen=True)
class FoldClassifiers:
    """One kernel classifier for each fold, which has seen no label of that fold.

    They are fitted by the Nyström method and share their centres, whose labels play no part. So all the folds together
    cost little more than one fit.

    Attributes:
        kernel: The covariance function.
        centres: The features and places of the centres.
        weights: Their weights, of shape (centre, fold, class).
        priors: The scores of a place that is like no example, of shape (fold, class).
        taught: Whether the other folds have examples of a class, of shape (fold, class).
        scale: The factor from scores to logits.
    """

    kernel: Kernel
    centres: tuple[Tensor, Tensor]
    weights: Tensor
    priors: Tensor
    taught: Tensor
    scale: float

    def scores(self, features: Tensor, places: Tensor) -> Tensor:
        """Return the scores (row, fold, class) for features (row, feature) at places (row, 2)."""
        size, weights = max(1, _CHUNK_VALUES // len(self.weights)), self.weights.flatten(1)
        parts = zip(torch.split(features, size), torch.split(places, size))
        scores = torch.cat([self.kernel(*part, *self.centres) @ weights for part in parts])
        return torch.unflatten(scores, 1, self.priors.shape) + self.priors

    def probabilities(self, scores: Tensor) -> Tensor:
        """Return the calibrated probabilities for scores of shape (..., fold, class)."""
        return (scores * self.scale + UNTAUGHT * ~self.taught).softmax(dim=-1)

    def held_out(self, features: Tensor, places: Tensor, folds: np.ndarray) -> np.ndarray:
        """Return each row's probabilities (row, class) from the classifier that has not seen its fold."""
        parts = [
            self.probabilities(self.scores(own, at))[torch.arange(len(own)), fold]
            for own, at, fold in zip(*(torch.split(x, 4096) for x in (features, places, torch.from_numpy(folds))))
        ]
        return torch.cat(parts).numpy()


def fit_folds(
    examples: Examples,
    folds: np.ndarray,
    classes: int,
    kernel: Kernel,
    noise: float,
    centres: int,
    progress: Progress,
    buffered: np.ndarray | None = None,
) -> tuple[FoldClassifiers, np.ndarray]:
    """Fit the classifiers, and return them with each example's held-out probabilities.

    Args:
        examples: One or more examples.
        folds: The fold of each.
        classes: The number of classes.
        kernel: The covariance function.
        noise: The variance of the noise in a label. The higher it is, the less a wrong label is learned.
        centres: The most centres.
        progress: Receives progress and allows cancelling.
        buffered: Whether a fold's fit leaves out an example of another fold too, of shape (example, fold).
    """
    chosen = examples[np.sort(np.random.default_rng(0).permutation(len(examples))[:centres])]
    basis, size = (chosen.features, chosen.places), max(1, _CHUNK_VALUES // len(chosen))
    # In the basis that whitens the centres' covariance, the normal equations are well conditioned in single precision.
    root = torch.linalg.cholesky(kernel(*basis, *basis).double() + 1e-2 * torch.eye(len(chosen))).float()
    cross = torch.cat(
        [
            kernel(*part, *basis)
            for part in zip(torch.split(examples.features, size), torch.split(examples.places, size))
        ]
    )
    cross = torch.linalg.solve_triangular(root.T, cross, upper=True, left=False)
    targets, members = functional.one_hot(examples.labels, classes).float(), folds[:, None] == np.arange(FOLDS)
    unseen = members if buffered is None else members | buffered
    # Examples that are left out of the same fits share one Gram matrix, so each example is multiplied only once.
    patterns, pattern_of = np.unique(unseen, axis=0, return_inverse=True)
    grams, weights = noise * torch.eye(len(chosen)).repeat(FOLDS, 1, 1), torch.zeros(len(chosen), FOLDS, classes)
    for number in progress.part(0, 0.5).over(range(len(patterns))):
        rows = cross[pattern_of == number]
        gram = rows.T @ rows
        for fold in np.flatnonzero(~patterns[number]).tolist():
            grams[fold] += gram
    taught = torch.stack([targets[~own].sum(dim=0) > 0 for own in unseen.T])
    priors, scores = taught / taught.sum(dim=1, keepdim=True).clamp(min=1), torch.zeros_like(targets)
    for fold in progress.part(0.5, 1).over(range(FOLDS)):
        own, residuals = members[:, fold], (targets - priors[fold]) * torch.from_numpy(~unseen[:, fold])[:, None]
        weights[:, fold] = torch.linalg.solve(grams[fold], cross.T @ residuals)
        scores[own] = cross[own] @ weights[:, fold] + priors[fold]
    weights = torch.linalg.solve_triangular(root.T, weights.flatten(1), upper=True).view_as(weights)
    bias = UNTAUGHT * ~taught[folds]
    scale = _calibrated_scale(scores, bias, examples.labels)
    held_out = (scores * scale + bias).softmax(dim=1).numpy()
    return FoldClassifiers(kernel, basis, weights, priors, taught, scale), held_out


def _calibrated_scale(scores: Tensor, bias: Tensor, labels: Tensor) -> float:
    """Return the factor from held-out scores to logits under which the labels are likeliest."""
    floor = _WRONG_LABELS / scores.shape[1]
    fits = [((scores * x + bias).softmax(dim=1).gather(1, labels[:, None]) + floor).log().sum() for x in _SCALES]
    return float(_SCALES[int(torch.stack(fits).argmax())])
