"""Finding the classes that a photo does not tell apart, from the held-out probabilities of the examples."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .regions import sum_rows

_FEWEST_GROUPS = 4
_MANY_GROUPS, _MANY_SHARE = 8, 0.05
"""A class with this many groups, and this share of all, is too large for its wrong labels to make it seem unclear."""
_DOUBT_OF_FEW = 0.1
"""How much lower the separation of a smaller class must be."""
_MOSTLY = 0.85
"""A large class looks like another if more than this share of it is taken for that one, whatever their separation."""


@dataclass(frozen=True)
class Separability:
    """Which classes cannot be checked, as class indices.

    Attributes:
        twins: The pairs of classes that look the same.
        unrecognised: The other classes that have no look of their own, such as a zone on any kind of ground.
    """

    twins: list[tuple[int, int]]
    unrecognised: list[int]

    def alike(self, classes: int) -> np.ndarray:
        """Return whether two classes count as one, of shape (class, class)."""
        alike = np.eye(classes, dtype=bool)
        for first, second in self.twins:
            alike[first, second] = alike[second, first] = True
        alike[self.unrecognised] = alike[:, self.unrecognised] = True
        return alike


def separability(probabilities: np.ndarray, labels: np.ndarray, groups: np.ndarray, least: float) -> Separability:
    """Compare the classes by the area under the ROC curve (AUC) of the groups' mean probabilities.

    Args:
        probabilities: Each example's held-out probabilities, of shape (example, class).
        labels: Its class.
        groups: A number that the examples of one object share, or those of one square of a large object.
        least: The AUC below which classes cannot be told apart. Guessing gives 0.5.
    """
    _, first, group_of = np.unique(np.stack([labels, groups]), axis=1, return_index=True, return_inverse=True)
    # Each example stands for its group, so that a speck with one example counts for less than a field with many.
    means = (sum_rows(probabilities, group_of, len(first)) / np.bincount(group_of)[:, None])[group_of] + 1e-6
    counts = np.bincount(labels[first], minlength=means.shape[1])
    is_large = counts >= max(_MANY_GROUPS, _MANY_SHARE * len(first))
    twins, members = [], [means[labels == index] for index in range(len(counts))]
    for one, other in combinations(np.flatnonzero(counts >= _FEWEST_GROUPS).tolist(), 2):
        odds = [members[index][:, one] / members[index][:, other] for index in (one, other)]
        mistaken = max(is_large[one] * np.mean(odds[0] < 1), is_large[other] * np.mean(odds[1] > 1))
        if mistaken > _MOSTLY or _auc(*odds) < least - (0 if is_large[one] and is_large[other] else _DOUBT_OF_FEW):
            twins.append((one, other))
    alike = Separability(twins, []).alike(len(counts))
    unrecognised = []
    for index in np.flatnonzero(is_large).tolist():
        own, strangers = means[:, alike[index]].sum(axis=1), ~alike[index][labels]
        if strangers.any() and _auc(own[labels == index], own[strangers]) < least:
            unrecognised.append(index)
    return Separability([pair for pair in twins if not set(pair) & set(unrecognised)], unrecognised)


def _auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """Return the probability that a positive has a higher value than a negative. A tie counts half."""
    negatives = np.sort(negatives)
    ranks = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(ranks.mean() / 2 / len(negatives))
