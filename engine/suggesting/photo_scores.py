"""What the photo says about each pixel's class, by Gaussian-process regression on the features of ``teaching``."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from ..geometry.boxes import within
from ..legend import NO_CLASS
from ..models.taught.features import CELL
from ..rasters.reading import box_of
from ..similar.evidence import Evidence
from ..teaching.examples import Examples, balanced_subset
from ..teaching.feature_cache import FeatureCache
from ..teaching.task import Task
from ..teaching.tuning import Tuning
from ..teaching.view import View
from .surroundings import Surroundings

_MAP_EXAMPLES, _NEAR_EXAMPLES, _FAR_EXAMPLES = 200, 150, 250
_NEAR_PIXELS = 256
_MAP_NOISE = 1.0
"""The variance of the noise in a label that only the map gives."""
_CHUNK = 2048


def class_probabilities(mapped: np.ndarray, risk: np.ndarray, runner_up: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return the model's probability of each of ``classes`` along a new first axis.

    The rasters keep only two classes of each pixel, so all of its risk goes to the runner-up.
    """
    risk, classes = np.nan_to_num(risk).astype(np.float32), classes.reshape(-1, *[1] * mapped.ndim)
    return np.asarray((mapped == classes) * (1 - risk) + (runner_up == classes) * risk)


def photo_scores(
    around: Surroundings, view: View, features: FeatureCache, evidence: Sequence[Evidence], classes: np.ndarray
) -> np.ndarray:
    """Return two scores for each of ``classes`` at each pixel of ``around``, in the shape (2, class, row, column).

    The first is the class as the map around the pixel and the decisions teach it. The second is how much more often
    than the model expected the reviewer has given the class to pixels that look alike. It is 0 without ``evidence``.
    """
    task = Task(len(classes), features.extractor.sizes)
    kernel, cells, places = Tuning.initial(task).kernel(task), view.features.flatten(0, 1), view.places.flatten(0, 1)
    rows, labels = _map_examples(around, view, classes)
    centres, at, noise = cells[rows], places[rows], np.full(len(rows), _MAP_NOISE)
    surprises = np.zeros((0, len(classes)))
    if evidence:
        examples = Examples.join([each.examples for each in evidence])
        mapped, risk, runner_up = (
            np.concatenate([getattr(each, name) for each in evidence]) for name in ("mapped", "risk", "runner_up")
        )
        owners = np.repeat(np.arange(len(evidence)), [len(each.examples) for each in evidence])
        chosen = _chosen_examples(examples, mapped, owners, view)
        decided = examples.labels.numpy()[chosen, None] == classes
        surprises = decided - class_probabilities(mapped[chosen], risk[chosen], runner_up[chosen], classes).T
        centres, at = torch.cat([examples.features[chosen], centres]), torch.cat([examples.places[chosen], at])
        noise = np.append(np.array([each.noise for each in evidence])[owners[chosen]], noise)
        labels = np.concatenate([decided, labels])
    covariance, known = kernel(centres, at, centres, at).double() + torch.from_numpy(noise).diag(), len(surprises)
    weights = torch.zeros(len(centres), 2, len(classes))
    weights[:, 0] = torch.linalg.solve(covariance, torch.from_numpy(labels).double())
    weights[:known, 1] = torch.linalg.solve(covariance[:known, :known], torch.from_numpy(surprises).double())
    parts = zip(torch.split(cells, _CHUNK), torch.split(places, _CHUNK))
    scores = torch.cat([kernel(*part, centres, at) @ weights.flatten(1) for part in parts])
    pixels = view.upsampled(view.edges.smooth(scores.reshape(*view.features.shape[:2], -1)))
    return pixels.reshape(2, len(classes), *pixels.shape[1:])


def _map_examples(around: Surroundings, view: View, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat indices of some cells of the view, and the model's class probabilities at their middles."""
    rows, cols = np.indices(view.features.shape[:2]).reshape(2, -1) * CELL + CELL // 2
    inside = within(around.box, box_of(view.outer))
    valid, rows, cols = view.valid[rows, cols], rows - inside[0].start, cols - inside[1].start
    (cells,) = np.nonzero(valid & (rows >= 0) & (cols >= 0) & (rows < len(around.free)) & (cols < around.free.shape[1]))
    cells = cells[around.classes[rows[cells], cols[cells]] != NO_CLASS]
    mapped = around.classes[rows[cells], cols[cells]].astype(np.int64)
    cells = cells[balanced_subset(mapped, np.zeros_like(mapped), _MAP_EXAMPLES)]
    at = rows[cells], cols[cells]
    risk = np.where(around.free[at], around.risk[at], 0)
    return cells, class_probabilities(around.classes[at], risk, around.runner_up[at], classes).T


def _chosen_examples(examples: Examples, mapped: np.ndarray, owners: np.ndarray, view: View) -> np.ndarray:
    """Return some examples from around the view and some from elsewhere, evenly by change and by decision."""
    places, corners = examples.places, view.places.flatten(0, 1).aminmax(dim=0)
    near = ((places > corners.min - _NEAR_PIXELS) & (places < corners.max + _NEAR_PIXELS)).all(dim=1).numpy()
    kinds = examples.labels.numpy() * (NO_CLASS + 1) + mapped
    parts = (np.flatnonzero(near), _NEAR_EXAMPLES), (np.flatnonzero(~near), _FAR_EXAMPLES)
    return np.concatenate([rows[balanced_subset(kinds[rows], owners[rows], most)] for rows, most in parts])
