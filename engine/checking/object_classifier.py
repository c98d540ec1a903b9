"""The classifier of whole objects, which also sees their shapes and their neighbours."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ..models.taught.classifier import Kernel, squared_distances
from ..progress import Progress
from ..teaching.examples import Examples, balanced_subset
from .held_out import FOLDS, fit_folds
from .hyperparameters import Hyperparameters
from .regions import RegionSums

_SPATIAL = torch.tensor([0.4, 0.05, 0.02, 200.0, 500.0])
"""The kernel's spatial values. Objects lie further apart than cells, so its lengths are longer than those of teach."""
_ENOUGH_OBJECTS = 5
_USUAL_QUANTILE = 0.75


class ObjectClassifier:
    """The classifier of ``teach`` with an object as one example, fitted once for each fold.

    Args:
        sums: The sums over the objects to learn from.
        labelled: Each one's class and fold.
        classes: The number of classes.
        weights: The weight of each feature of a cell in the squared distance.
        settings: The hyperparameters.
        progress: Receives progress and allows cancelling.
    """

    def __init__(
        self,
        sums: RegionSums,
        labelled: tuple[np.ndarray, np.ndarray],
        classes: int,
        weights: Tensor,
        settings: Hyperparameters,
        progress: Progress,
    ) -> None:
        chosen = balanced_subset(labelled[0], np.arange(len(labelled[0])), settings.object_examples)
        sums, labels, self._folds = sums[chosen], torch.from_numpy(labelled[0][chosen]), labelled[1][chosen]
        self._roots = weights.sqrt().numpy()
        blocks = self._blocks(sums)
        variances = [max(float(block.var(axis=0).sum()), 0.05) for block in blocks]
        # Far from the origin, single precision would lose the small distances between objects that all look alike.
        self._means = [block.mean(axis=0) for block in blocks]
        self._scales = np.sqrt(np.divide(settings.object_weights, variances))
        self._examples = Examples(*self._describe(sums), labels, torch.arange(len(labels)))
        kernel = Kernel(torch.ones(self._examples.features.shape[1]), _SPATIAL)
        fitting = settings.object_noise, settings.object_centres, progress
        self._classifiers = fit_folds(self._examples, self._folds, classes, kernel, *fitting)[0]
        counts = np.zeros((FOLDS, classes))
        np.add.at(counts, (self._folds, labels.numpy()), 1)
        self._trust = ((counts.sum(axis=0) - counts) / _ENOUGH_OBJECTS).clip(max=1)

    def probabilities(self, sums: RegionSums, folds: np.ndarray, by_cells: np.ndarray) -> np.ndarray:
        """Return the probabilities (region, class) of regions, each from the fit that has not seen its fold.

        A class that has few objects, such as the one ground between all others, keeps its probability ``by_cells``.
        """
        kept = by_cells * (1 - self._trust[folds])
        return np.asarray(
            kept + self._classifiers.held_out(*self._describe(sums), folds) * (1 - kept.sum(axis=1))[:, None]
        )

    def is_familiar(self, sums: RegionSums, folds: np.ndarray) -> np.ndarray:
        """Return whether each region is as like an object of another fold as the map's objects usually are."""
        if len(set(self._folds)) < 2 or not len(folds):
            return np.zeros(len(folds), bool)
        sample = np.s_[:: 1 + len(self._folds) // 500]
        usual = self._nearest(self._examples.features[sample], self._folds[sample]).quantile(_USUAL_QUANTILE)
        return (self._nearest(self._describe(sums)[0], folds) <= usual).numpy()

    def _nearest(self, features: Tensor, folds: np.ndarray) -> Tensor:
        """Return each row's squared distance to the nearest example of another fold, by the cells' features alone."""
        distances = squared_distances(*(x[:, : len(self._roots)] for x in (features, self._examples.features)))
        return distances.masked_fill(torch.from_numpy(folds[:, None] == self._folds), torch.inf).amin(dim=1)

    def _blocks(self, sums: RegionSums) -> list[np.ndarray]:
        """Return the regions' mean features, their own colour and contrast, their shape, and their neighbours."""
        pixels = sums.pixels[:, None].astype(np.float32)
        means, squares = np.split(sums.colours / pixels, 2, axis=1)
        contrast = np.log((squares - means**2).clip(0).sum(axis=1, keepdims=True) + 0.003) / 4
        neighbours = np.sqrt(sums.borders / sums.borders.sum(axis=1, keepdims=True).clip(1))
        return [sums.features / pixels * self._roots, np.hstack([means, contrast]), sums.shapes(), neighbours]

    def _describe(self, sums: RegionSums) -> tuple[Tensor, Tensor]:
        blocks = zip(self._blocks(sums), self._means, self._scales)
        features = np.hstack([((block - mean) * scale).astype(np.float32) for block, mean, scale in blocks])
        return torch.from_numpy(features), torch.from_numpy(sums.places).float()
