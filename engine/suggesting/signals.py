"""The signals that say whether a pixel should change to another class. None of them depends on the legend."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..legend import NO_CLASS
from ..similar.evidence import Evidence
from .photo_scores import class_probabilities
from .surroundings import Surroundings

STEP = 2
"""Signals are computed at every second pixel of every second row."""
MAX_CLASSES = 8
"""The most classes that are considered at one unit."""
_BLURS = (1, 3, 8)
"""The standard deviations, in steps, over which the model's probabilities are averaged."""
PIXEL_SIGNALS = (
    "constant",
    "is runner-up",
    "log-odds of the risk",
    "risk if runner-up",
    *(f"{which} class within {blur}" for which in ("new", "old") for blur in _BLURS),
    "share of the new class",
    "share of the old class",
    "looks like the new class",
    "looks like the old class",
    "fixes added the new class",
    "fixes added the old class",
    "fixes of this change",
    "fixes of the reverse change",
)


@dataclass(frozen=True)
class UnitSignals:
    """What is known around a unit, at every ``STEP`` pixels. A class is a position in ``indices``.

    Attributes:
        indices: The legend's index of each class that is considered.
        classes: The map's class, or ``NO_CLASS`` if it is not considered.
        changeable: Whether the pixel is in the unit, and nobody has decided on it.
        risk: The model's risk. It is 0 at a decided pixel, and NaN if there is no model.
        runner_up: The model's second choice, or ``NO_CLASS``.
        shares: Each class's share of the whole map.
        fixes: The number of the reviewer's recent corrections, by old and new class.
        photo: The result of ``photo_scores``.
    """

    indices: np.ndarray
    classes: np.ndarray
    changeable: np.ndarray
    risk: np.ndarray
    runner_up: np.ndarray
    shares: np.ndarray
    fixes: np.ndarray
    photo: np.ndarray

    @classmethod
    def of(
        cls,
        around: Surroundings,
        indices: np.ndarray,
        shares: np.ndarray,
        changes: Counter[tuple[int, int]],
        photo: np.ndarray,
    ) -> UnitSignals:
        """Thin out the surroundings. ``shares`` and ``changes`` are by the legend's indices."""
        positions = np.full(NO_CLASS + 1, NO_CLASS, np.uint8)
        positions[indices], thin = np.arange(len(indices)), np.s_[..., ::STEP, ::STEP]
        classes, free, risk = positions[around.classes[thin]], around.free[thin], around.risk[thin]
        return cls(
            indices,
            classes,
            free & around.in_unit[thin] & (classes != NO_CLASS),
            risk * free,
            positions[around.runner_up[thin]],
            shares[indices],
            np.array([[changes[old, new] for new in indices.tolist()] for old in indices.tolist()]),
            photo[thin].copy(),
        )

    @cached_property
    def without_model(self) -> UnitSignals:
        """The same unit as it would be without the model's risk and runner-up."""
        return replace(self, risk=self.risk * np.nan, runner_up=np.full_like(self.runner_up, NO_CLASS))

    def pointed_to(self, new: int) -> np.ndarray:
        """Return a mask of the changeable pixels near which the model, or for whose class a fix, points to ``new``."""
        was_fixed = (self.fixes[:, new] > 0).take(self.classes, mode="clip")
        near_runner_up = ndimage.maximum_filter(self.runner_up == new, 5)
        return np.asarray(self.changeable & (self.classes != new) & (near_runner_up | was_fixed))

    def values(self, new: int, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        """Return the ``PIXEL_SIGNALS`` of a change to the class ``new`` at some pixels, of shape (pixel, signal)."""
        old, is_runner_up = self.classes[rows, cols], self.runner_up[rows, cols] == new
        has_risk = np.isfinite(self.risk[rows, cols])
        risk = np.where(has_risk, self.risk[rows, cols], 0).clip(0.005, 0.9)
        shares, fixes = np.log(self.shares.clip(0.002)) / 2 + 1, np.log1p(self.fixes.clip(max=30))
        photo = [x[which, rows, cols] for x in self.photo for which in (new, old)]
        columns = (
            1,
            is_runner_up,
            has_risk * np.log(risk / (1 - risk)) / 2,
            is_runner_up * risk,
            *(blurred[which, rows, cols] for which in (new, old) for blurred in self._blurred),
            shares[new],
            shares[old],
            *photo,
            fixes[old, new],
            fixes[new, old],
        )
        return np.stack(np.broadcast_arrays(*columns), dtype=np.float32, casting="unsafe").T

    @cached_property
    def _blurred(self) -> list[np.ndarray]:
        shares = class_probabilities(self.classes, self.risk, self.runner_up, np.arange(len(self.indices)))
        return [ndimage.gaussian_filter(shares, blur, truncate=2, axes=(1, 2)) for blur in _BLURS]


def recent_changes(evidence: Sequence[Evidence]) -> Counter[tuple[int, int]]:
    """Return how many corrections made each change, by old and new class index."""
    return Counter(change for each in evidence for change in each.main_changes())


def considered_classes(around: Surroundings, changes: Counter[tuple[int, int]]) -> np.ndarray:
    """Return the indices of the classes that a unit's pixels most often have or may get, at most ``MAX_CLASSES``."""
    at = around.in_unit & around.free
    mapped = np.bincount(around.classes[at], minlength=NO_CLASS + 1).astype(float)
    weights = mapped + np.bincount(around.runner_up[at], np.nan_to_num(around.risk[at]), NO_CLASS + 1)
    for old, new in changes:
        weights[new] += mapped[old] / 4
    likeliest = np.argsort(-weights[:NO_CLASS], kind="stable")[:MAX_CLASSES]
    return np.sort(likeliest[weights[likeliest] > 0])
