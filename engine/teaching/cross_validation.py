"""Spatial cross-validation: predicting each example from those that lie in other squares of the photos."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..legend import Legend
from ..progress import Progress
from .examples import Examples, ranks_within
from .fitting import regress
from .task import Task
from .tuning import Tuning

FOLDS = 5
SQUARE_SIDE = 256
"""The side in pixels of the squares that are held out. Smaller ones are used where the samples cover too few."""
_SMALLEST_SIDE = 32
_ENOUGH_SAMPLES, _GOOD_F1 = 5, 0.6


@dataclass(frozen=True)
class ClassScore:
    """One class's cross-validated score on the samples. It is no audit, because samples are not drawn at random.

    Attributes:
        code: The class's code.
        name: Its name.
        samples: The number of its samples that were used. A line, polygon or raster counts once for each square of
            128 pixels that it covers.
        precision: The share of the held-out samples mapped as this class that have it, or None.
        recall: The share of this class's held-out samples that were mapped as it, or None.
        f1: The harmonic mean of the two. It is None if the class has no samples, or has them all in one square.
        needs_samples: Whether the class has a low score, or has few samples and does not come from a base model.
    """

    code: int
    name: str
    samples: int
    precision: float | None
    recall: float | None
    f1: float | None
    needs_samples: bool


def spatial_folds(examples: Examples, side: int = SQUARE_SIDE, count: int = FOLDS) -> Tensor:
    """Return each example's fold. A square is in one fold, and so is a group.

    The squares of each rare class are dealt out over the folds in turn, so that no fold holds all of them.
    """
    _, first, group_of = np.unique(examples.groups.numpy(), return_index=True, return_inverse=True)
    places, labels = examples.places.numpy()[first][group_of], examples.labels.numpy()
    while True:
        squares, square_of = np.unique(places // side, axis=0, return_inverse=True)
        if len(squares) >= 2 * count or side <= _SMALLEST_SIDE:
            break
        side //= 2
    return torch.from_numpy(deal_squares(labels, square_of, count)[square_of])


def deal_squares(labels: np.ndarray, square_of: np.ndarray, count: int) -> np.ndarray:
    """Return the fold of each square, given each example's class and square. Every square must have an example."""
    pairs = np.unique(np.stack([labels, square_of]), axis=1)
    by_rarity = pairs[:, np.lexsort((pairs[0], np.bincount(pairs[0])[pairs[0]]))]
    rarest = by_rarity[0, np.unique(by_rarity[1], return_index=True)[1]]
    turns = ranks_within(rarest, np.random.default_rng(0).permutation(len(rarest)))
    return np.asarray((turns + rarest) % count)


def held_out_scores(task: Task, examples: Examples, tuning: Tuning, folds: Tensor, progress: Progress) -> Tensor:
    """Return each example's logits from a fit to the other folds, without a prior shift.

    They are NaN for an example whose class the other folds do not teach.
    """
    logits = torch.full((len(examples), task.classes), math.nan)
    for fold in progress.over(torch.unique(folds).tolist()):
        training = examples[folds != fold]
        tested = (folds == fold) & task.taught(training)[examples.labels]
        if len(training) and tested.any():
            classifier = regress(task, training, tuning)
            logits[tested] = classifier.logits(classifier.scores(examples.features[tested], examples.places[tested]))
    return logits


def class_scores(task: Task, examples: Examples, logits: Tensor, legend: Legend) -> list[ClassScore]:
    """Score each class on the logits from ``held_out_scores``. Each group counts once."""
    count, tested = len(legend), ~logits[:, 0].isnan()
    group_labels, sizes = examples.class_groups()
    cells = (examples.labels * count + logits.nan_to_num().argmax(dim=1))[tested]
    confusion = torch.bincount(cells, 1 / sizes[tested], count**2).view(count, count).double()
    columns = (
        confusion.diag(),
        confusion.sum(dim=0),
        confusion.sum(dim=1),
        torch.bincount(group_labels, minlength=count),
    )
    scores = []
    rows = zip(*(column.tolist() for column in (*columns, task.inherited())))
    for item, (right, mapped, labelled, samples, inherited) in zip(legend.classes, rows):
        precision, recall = (round(right / total, 3) if labelled and total else None for total in (mapped, labelled))
        f1 = round(2 * right / (mapped + labelled), 3) if labelled else None
        too_few = not inherited and (samples < _ENOUGH_SAMPLES or f1 is None)
        weak = too_few or (f1 is not None and f1 < _GOOD_F1)
        scores.append(ClassScore(item.code, item.name, samples, precision, recall, f1, weak))
    return scores
