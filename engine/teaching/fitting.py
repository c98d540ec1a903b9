"""Fitting the classifier: GP regression of the labels, its calibration, and its correction for the classes' shares."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from ..models.taught.classifier import Classifier
from .examples import Examples, Pool
from .task import Task
from .tuning import UNTAUGHT, Tuning, held_out, held_out_importance, tune

_CHUNK = 2048


@dataclass(frozen=True)
class Calibration:
    """What held-out examples say about a classifier.

    Attributes:
        scale: The factor from scores to logits that gives them the lowest cross-entropy.
        skill: Their accuracy, rescaled so that always guessing the commonest class gives 0.
    """

    scale: float
    skill: float


def fit(task: Task, examples: Examples, pool: Pool | None = None, tuning: Tuning | None = None) -> Classifier:
    """Fit a calibrated classifier to one or more examples.

    Args:
        task: The classes, features and settings.
        examples: Any number of examples. Beyond ``max_examples``, a balanced subset is used.
        pool: Cells of the photos. With them, the classifier allows for each class's share of the photos.
        tuning: The kernel's values. By default they are tuned on the examples.
    """
    examples = examples.at_most(task.settings.max_examples)
    tuning = tuning or tune(task, examples)
    calibration = calibrate(task, examples, tuning)
    classifier = replace(regress(task, examples, tuning), scale=torch.tensor(calibration.scale))
    if pool is None:
        return classifier
    scores = classifier.scores(pool.features, pool.places)
    return replace(classifier, bias=classifier.bias + prior_shift(task, examples, calibration, scores))


def regress(task: Task, examples: Examples, tuning: Tuning, extra_noise: Tensor | None = None) -> Classifier:
    """Return the classifier whose scores are the GP's posterior mean. It has the default scale, and no prior shift.

    Up to ``max_centres`` examples are fitted exactly. More are fitted by the subset of regressors (Nyström) method.
    In an exact fit, ``extra_noise`` adds to each example's noise, which weakens its effect on the whole photo. What
    is lost in that way is given back around the example's own place.
    """
    kernel, residuals = tuning.kernel(task), task.targets(examples)[1].double()
    centres = examples.at_most(task.settings.max_centres)
    covariance, near = kernel.terms(centres.features, centres.places, centres.features, centres.places)
    near_weights = torch.zeros(len(centres), task.classes)
    if len(centres) == len(examples):
        extra = torch.zeros(len(centres)) if extra_noise is None else extra_noise
        weights = torch.linalg.solve((covariance + (tuning.noise + extra).diag()).double(), residuals).float()
        # The extra noise leaves this residual at each example. Weakened neighbours share it, so as not to overshoot.
        near_weights = weights * (extra / (near @ extra.clamp(max=1)).clamp(min=1))[:, None]
    else:
        gram = tuning.noise * (covariance.double() + 1e-3 * torch.eye(len(centres)))
        moments = residuals.new_zeros(len(centres), task.classes)
        for start in range(0, len(examples), _CHUNK):
            part = examples[start : start + _CHUNK]
            cross = kernel(centres.features, centres.places, part.features, part.places).double()
            gram.addmm_(cross, cross.T)
            moments.addmm_(cross, residuals[start : start + _CHUNK])
        weights = torch.linalg.solve(gram, moments).float()
    scale, bias = torch.tensor(task.settings.scale), UNTAUGHT * ~task.taught(examples)
    return Classifier(
        kernel, centres.features, centres.places, weights, near_weights, task.from_base(examples), scale, bias
    )


def calibrate(task: Task, examples: Examples, tuning: Tuning) -> Calibration:
    """Measure the classifier on held-out groups: each in turn if the fit is exact, and otherwise a fifth of them."""
    settings, importance = task.settings, held_out_importance(task, examples)
    if len(examples) <= settings.max_centres:
        covariance = tuning.kernel(task)(examples.features, examples.places, examples.features, examples.places)
        before, residuals = task.targets(examples)
        scores = before + held_out(covariance + tuning.noise * torch.eye(len(examples)), residuals, examples.groups)
        labels, taught = examples.labels, task.taught(examples)
    else:
        tested = torch.unique(examples.groups, return_inverse=True)[1] % 5 == 4
        scores = regress(task, examples[~tested], tuning).scores(examples.features[tested], examples.places[tested])
        labels, taught = examples.labels[tested], task.taught(examples[~tested])
        importance = importance[tested] * taught[labels]
    if not importance.any():
        return Calibration(settings.scale, 0.0)
    lowest, highest = map(math.log10, settings.scale_limits)
    scales = torch.logspace(lowest, highest, 24)
    bias = UNTAUGHT * ~taught
    losses = torch.stack([functional.cross_entropy(scores * x + bias, labels, reduction="none") for x in scales])
    # A log-normal prior keeps a few examples that all happen to be right from claiming certainty.
    best = (losses @ importance + 2 * (scales / settings.scale).log().square()).argmin()
    accuracy = ((scores + bias).argmax(dim=1) == labels).float() @ importance / importance.sum()
    guessing = torch.bincount(labels, importance).max() / importance.sum()
    return Calibration(float(scales[best]), float((accuracy - guessing) / (1 - guessing).clamp(min=1e-6)))


def prior_shift(task: Task, examples: Examples, calibration: Calibration, pool_scores: Tensor) -> Tensor:
    """Return the bias that corrects for the classes having other shares of the photos than of the examples.

    The shares are estimated by the EM algorithm of Saerens, Latinne and Decaestecker (2002). It assumes that the
    examples are typical of their classes. Clicks on errors are not, and their low held-out skill switches it off. A
    base model has its own shares, so it gets no correction either.
    """
    settings, counts = task.settings, torch.bincount(examples.labels, minlength=task.classes)
    if task.inherited().any() or not len(pool_scores):
        return torch.zeros(task.classes)
    taught = counts > 0
    logits = pool_scores[:, taught] * calibration.scale
    among_examples = (counts[taught] + 1) / (counts[taught] + 1).sum()
    shift = torch.zeros(len(among_examples))
    for _ in range(settings.prior_steps):
        shares = 0.98 * (logits + shift).softmax(dim=1).mean(dim=0) + 0.02 / len(shift)
        shift = (shares / among_examples).log()
    trust = min(max(calibration.skill / settings.reliable_skill, 0), 1) ** 2
    return torch.zeros(task.classes).masked_scatter(taught, trust * shift)
