"""Choosing the kernel's block weights, length scales and noise by leave-one-group-out cross-validation."""

from __future__ import annotations

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ..models.taught.classifier import Kernel, squared_distances, squared_separations
from ..models.taught.features import OTHER_BANDS
from .examples import Examples
from .task import Task

UNTAUGHT = -40.0
"""The bias of a class that was not taught, which keeps it off the map."""


@dataclass(frozen=True)
class Tuning:
    """The tuned values, as one vector of logarithms: the block weights, the kernel's five spatial values, the noise."""

    logs: Tensor

    @classmethod
    def initial(cls, task: Task) -> Tuning:
        """Return the values that hold before any evidence."""
        settings = task.settings
        weights = [settings.block_weights[name] for name in task.sizes]
        return cls(torch.tensor([*weights, *settings.spatial, settings.noise]).log())

    @property
    def noise(self) -> Tensor:
        """The variance of the noise in a label."""
        return self.logs[-1].exp()

    def kernel(self, task: Task) -> Kernel:
        """Return the kernel that these values describe."""
        values = self.logs.exp()
        return Kernel(values[:-6].repeat_interleave(torch.tensor(list(task.sizes.values()))), values[-6:-1])


def tune(task: Task, examples: Examples) -> Tuning:
    """Return the values that best predict each group of examples from the others, under a log-normal prior.

    The loss is the cross-entropy of the held-out scores, which have a closed form. With few examples the prior
    dominates, and the result stays near ``Tuning.initial``.
    """
    settings, start = task.settings, Tuning.initial(task)
    examples = examples.at_most(settings.tuning_examples)
    importance = held_out_importance(task, examples)
    if not importance.any():
        return start
    blocks = torch.split(examples.features, list(task.sizes.values()), dim=1)
    distances = torch.stack([squared_distances(block, block) for block in blocks], dim=2)
    separations = squared_separations(examples.places, examples.places)
    (before, residuals), bias = task.targets(examples), UNTAUGHT * ~task.taught(examples)
    values = torch.cat([start.logs, torch.tensor([math.log(settings.scale)])])
    deviations = torch.full_like(start.logs, settings.prior_deviation)
    if OTHER_BANDS in task.sizes:
        deviations[list(task.sizes).index(OTHER_BANDS)] = settings.other_bands_deviation
    momentum = square = torch.zeros_like(values)
    # This is Adam, written out because importing torch.optim takes longer than all of the tuning.
    for step in range(1, settings.tuning_steps + 1):
        with torch.enable_grad():
            trial = Tuning(values.requires_grad_()[:-1])
            covariance, _ = trial.kernel(task).of_distances(distances @ trial.logs[:-6].exp(), separations)
            scores = before + held_out(covariance + trial.noise * torch.eye(len(examples)), residuals, examples.groups)
            losses = functional.cross_entropy(scores * values[-1].exp() + bias, examples.labels, reduction="none")
            penalty = ((trial.logs - start.logs) / deviations).square().sum() / 2
            (gradient,) = torch.autograd.grad(losses @ importance + penalty, values)
        momentum, square = momentum.lerp(gradient, 0.1), square.lerp(gradient.square(), 0.001)
        direction = momentum / (1 - 0.9**step) / ((square / (1 - 0.999**step)).sqrt() + 1e-8)
        values = values.detach() - settings.tuning_rate * direction
    return Tuning(values[:-1])


def held_out(covariance: Tensor, targets: Tensor, groups: Tensor) -> Tensor:
    """Return the GP's prediction of each target from those of all other groups. ``covariance`` includes the noise.

    For a group g, the targets minus their predictions are ``inv(P[g, g]) @ (P @ targets)[g]``, where P is the inverse
    of the covariance. With groups of one, this is the usual leave-one-out formula.
    """
    precision = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
    if len(torch.unique(groups)) == len(groups):
        return targets - precision @ targets / precision.diag()[:, None]
    errors: Tensor = torch.linalg.solve(precision * (groups[:, None] == groups), precision @ targets)
    return targets - errors


def held_out_importance(task: Task, examples: Examples) -> Tensor:
    """Return the weight of each example in a held-out loss.

    A group of n examples of one class counts as √n. It counts as 0 if nothing else could teach its class.
    """
    group_labels, sizes = examples.class_groups()
    learnable = (torch.bincount(group_labels, minlength=task.classes) > 1) | task.inherited()
    importance: Tensor = learnable[examples.labels] / sizes.sqrt()
    return importance
