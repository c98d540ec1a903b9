"""What a classifier is to learn: its classes, the layout of its features, and what a base model already knows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn import functional

from ..legend import Legend
from ..models.taught.classifier import base_scores
from .examples import Examples
from .hyperparameters import DEFAULTS, Hyperparameters


@dataclass(frozen=True)
class Task:
    """The description of a classification problem, apart from its examples.

    Attributes:
        classes: The number of classes.
        sizes: The number of features in each block, as in ``FeatureExtractor.sizes``.
        kept: For each class of the base model, the index of the class that it becomes, or -1. See ``match_classes``.
        settings: The hyperparameters.
    """

    classes: int
    sizes: Mapping[str, int]
    kept: tuple[int, ...] = ()
    settings: Hyperparameters = field(default=DEFAULTS)

    def inherited(self) -> Tensor:
        """Return a mask of the classes that the base model maps without any sample."""
        return torch.isin(torch.arange(self.classes), torch.tensor(self.kept, dtype=torch.long))

    def taught(self, examples: Examples) -> Tensor:
        """Return a mask of the classes that have examples or are inherited."""
        return self.inherited() | (torch.bincount(examples.labels, minlength=self.classes) > 0)

    def from_base(self, examples: Examples) -> Tensor:
        """Return the scores that each of the base's classes gives, as ``Classifier.from_base``.

        A class that is kept or merged gives its new class. One that is split or dropped gives the classes that the
        examples found in it have, and those that are new to the legend count a little even without such examples.
        """
        kept = torch.tensor(self.kept, dtype=torch.long)
        probabilities = examples.features[:, examples.features.shape[1] - len(kept) :]
        new = self.taught(examples) & ~self.inherited()
        prior = (new if new.any() else self.taught(examples)).float()
        counts = probabilities.T @ self._one_hot(examples.labels) + 3 * prior / prior.sum().clamp(min=1)
        learned = counts / counts.sum(dim=1, keepdim=True).clamp(min=1e-6)
        return torch.where(kept[:, None] >= 0, self._one_hot(kept.clamp(min=0)), learned)

    def targets(self, examples: Examples) -> tuple[Tensor, Tensor]:
        """Return the examples' scores before the fit, and the residuals from their labels, which the GP fits."""
        if self.kept:
            before = base_scores(examples.features, self.from_base(examples))
        else:
            taught = self.taught(examples).float()
            before = (taught / taught.sum().clamp(min=1)).expand(len(examples), -1)
        return before, self._one_hot(examples.labels) - before

    def _one_hot(self, labels: Tensor) -> Tensor:
        return functional.one_hot(labels, self.classes).float()


def match_classes(old: Legend, new: Legend) -> tuple[int, ...]:
    """Return the index in ``new`` of each class of ``old``, or -1 for a class that is split or dropped.

    A class is kept if ``new`` has its name, in any letter case. It is merged into a class that lists its code as an
    alias. An equal code alone means nothing, because unrelated legends share their codes.
    """
    by_name = {name.casefold(): index for index, name in enumerate(new.names)}
    by_alias = {code: index for index, item in enumerate(new.classes) for code in item.aliases}
    return tuple(by_name.get(item.name.casefold(), by_alias.get(item.code, -1)) for item in old.classes)
