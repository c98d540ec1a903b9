"""Estimating for each cell of a view how likely it is that a change of class is right.

A classifier that is refitted on corrections alone is unsafe, because they are a biased sample of hard cases. So its
opinion is only one of the ``SIGNALS`` of a logistic regression, whose weights were fitted on simulated reviews.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..legend import NO_CLASS
from ..models.taught.classifier import squared_distances
from ..models.taught.features import CELL
from ..teaching.examples import Examples, balanced_subset
from ..teaching.task import Task
from ..teaching.tuning import Tuning
from ..teaching.view import View
from .evidence import Evidence

SIGNALS = {
    "constant": -0.14,
    "classifier's margin": 0.79,
    "like confirmed": -2.45,
    "distance to fixes": -1.47,
    "area of fixes": 0.33,
    "inside the old class": -0.93,
    "surer than at fixes": 1.6,
    "other runner-up": 0.88,
}
"""The weight of each signal in the log-odds. ``python -m benchmarks.fit_similar`` fits them on train and val scenes."""
_NEAR_EXAMPLES, _FAR_EXAMPLES, _MAP_EXAMPLES, _FIX_EXAMPLES = 200, 150, 150, 400
_NEAR_PIXELS = 256
_MAP_NOISE = 1.0
"""The variance of the noise in a label that only the map gives."""
_MOST_FIXED_CELLS = 2000
"""The area of fixes stops counting here, so that a long review does not grow ever bolder."""
_LEAST_RISK = 0.005
_NEIGHBOURS = 3
_CHUNK = 2048


@dataclass(frozen=True)
class MapCells:
    """The map at the middle pixel of each cell of a view, as arrays of shape (cell row, cell column).

    Attributes:
        classes: The class indices after the corrections that may teach.
        undecided: Whether the cell has a class that no such decision covers.
        risk: The model's risk, or NaN.
        runner_up: The model's second choice, or ``NO_CLASS``.
    """

    classes: np.ndarray
    undecided: np.ndarray
    risk: np.ndarray
    runner_up: np.ndarray


class ChangeScorer:
    """Scores changes of class in one view, from at least one piece of evidence in the view's feature space."""

    def __init__(self, view: View, cells: MapCells, evidence: Sequence[Evidence], classes: int) -> None:
        self._view, self._cells, self._evidence = view, cells, evidence
        task = Task(classes, evidence[0].features.extractor.sizes)
        self._kernel = Tuning.initial(task).kernel(task)
        self._examples = Examples.join([each.examples for each in evidence])
        self._labels, sizes = self._examples.labels.numpy(), [len(each.examples) for each in evidence]
        self._owners = np.repeat(np.arange(len(evidence)), sizes)
        self._mapped = np.concatenate([each.mapped for each in evidence]).astype(np.int64)
        self._risk = np.concatenate([each.risk for each in evidence])
        self._runner_up = np.concatenate([each.runner_up for each in evidence])
        self._with_map, self._without_map = self._regress(classes)

    def log_odds(self, old: int, new: int) -> Tensor | None:
        """Return each cell's log-odds that it is ``new`` rather than ``old``, or None if no fix made that change."""
        signals = self.signals(old, new)
        return None if signals is None else signals @ torch.tensor(list(SIGNALS.values()))

    def signals(self, old: int, new: int) -> Tensor | None:
        """Return the ``SIGNALS`` of a change, of shape (cell row, cell column, signal).

        Risk and runner-up count only as far as they told the fixed pixels apart. So they do not hold back the repair
        of an error that the model was sure of, and they are 0 for a map that has neither.
        """
        (fixes,) = np.nonzero((self._mapped == old) & (self._labels == new))
        if not len(fixes):
            return None
        cells, risks = self._cells, self._risk[fixes][np.isfinite(self._risk[fixes])]
        usual_risk = max(float(np.quantile(risks, 0.75)), _LEAST_RISK) if len(risks) else _LEAST_RISK
        risk = np.log(np.nan_to_num(cells.risk, nan=usual_risk).clip(_LEAST_RISK, 1) / usual_risk)
        other_runner_up = (cells.runner_up != new) & (cells.runner_up != NO_CLASS)
        raw = np.stack([self._distances(fixes), cells.classes == old, risk, other_runner_up], axis=2)
        distance, inside, surer, other = self._view.edges.smooth(torch.from_numpy(raw).float()).unbind(dim=2)
        rivals = self._with_map.index_fill(2, torch.tensor([new]), -math.inf).amax(dim=2)
        fixed_cells = sum(each.changed[old, new] for each in self._evidence) / CELL**2
        signals = (
            torch.ones_like(distance),
            self._with_map[..., new] - rivals,
            self._without_map[..., old],
            (distance + 0.1).log(),
            torch.full_like(distance, math.log1p(min(fixed_cells, _MOST_FIXED_CELLS))),
            inside,
            surer.clamp(max=0),
            -other * float(np.mean(self._runner_up[fixes] == new)),
        )
        return torch.stack(signals, dim=2)

    def _regress(self, classes: int) -> tuple[Tensor, Tensor]:
        """Return the cells' class scores by GP regression: with the map in view as noisy labels, and without it."""
        view, rows = self._view, self._chosen_examples()
        features, places = view.features.flatten(0, 1), view.places.flatten(0, 1)
        (undecided,) = np.nonzero(self._cells.undecided.ravel())
        mapped = self._cells.classes.ravel().astype(np.int64)
        weak = undecided[balanced_subset(mapped[undecided], np.zeros_like(undecided), _MAP_EXAMPLES)]
        centres = torch.cat([self._examples.features[rows], features[weak]])
        at = torch.cat([self._examples.places[rows], places[weak]])
        noise = np.array([each.noise for each in self._evidence])[self._owners[rows]]
        noise = np.append(noise, np.full(len(weak), _MAP_NOISE))
        covariance = self._kernel(centres, at, centres, at).double() + torch.from_numpy(noise).diag()
        targets = torch.eye(classes).double()[np.append(self._labels[rows], mapped[weak])]
        weights, known = torch.zeros(len(centres), 2 * classes), len(rows)
        weights[:, :classes] = torch.linalg.solve(covariance, targets)
        weights[:known, classes:] = torch.linalg.solve(covariance[:known, :known], targets[:known])
        parts = zip(torch.split(features, _CHUNK), torch.split(places, _CHUNK))
        scores = torch.cat([self._kernel(*part, centres, at) @ weights for part in parts])
        smooth = view.edges.smooth(scores.reshape(*view.features.shape[:2], -1))
        return smooth[..., :classes], smooth[..., classes:]

    def _chosen_examples(self) -> np.ndarray:
        """Return some examples from around the view and some from elsewhere, evenly by change and by decision."""
        places, corners = self._examples.places, self._view.places.flatten(0, 1).aminmax(dim=0)
        near = ((places > corners.min - _NEAR_PIXELS) & (places < corners.max + _NEAR_PIXELS)).all(dim=1).numpy()
        kinds = self._labels * (NO_CLASS + 1) + self._mapped
        parts = (np.flatnonzero(near), _NEAR_EXAMPLES), (np.flatnonzero(~near), _FAR_EXAMPLES)
        return np.concatenate([rows[balanced_subset(kinds[rows], self._owners[rows], most)] for rows, most in parts])

    def _distances(self, fixes: np.ndarray) -> np.ndarray:
        """Return each cell's mean distance in feature space to the most similar of the examples ``fixes``."""
        fixes = fixes[balanced_subset(np.zeros_like(fixes), self._owners[fixes], _FIX_EXAMPLES)]
        scales, count = self._kernel.feature_weights.sqrt(), min(_NEIGHBOURS, len(fixes))
        examples = self._examples.features[fixes] * scales
        nearest = [
            squared_distances(part * scales, examples).topk(count, largest=False).values.clamp(min=0).sqrt().mean(dim=1)
            for part in torch.split(self._view.features.flatten(0, 1), _CHUNK)
        ]
        return np.asarray(torch.cat(nearest).reshape(self._view.features.shape[:2]))
