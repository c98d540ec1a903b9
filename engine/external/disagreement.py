"""What a model's probabilities say about the classes on a map."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import entr

from ..legend import NO_CLASS

MEASURES = ("risk", "msp", "entropy")
_ROUNDING = 0.01
"""A class raster and its own probabilities, stored as bytes or percentages, may seem to differ by this much."""


def risk_and_alternative(
    indices: np.ndarray, probabilities: np.ndarray, pairs: np.ndarray, measures: Sequence[str], disputed: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The ``measures``, and the index of the model's best other class. Where it has no opinion: 0 and ``NO_CLASS``.

    ``risk`` is one minus the probabilities of the model classes that the mapped class is paired with.

    A unit suggests the commonest of its pixels' other classes. On a ``disputed`` map only the pixels where the model
    disagrees have one, or the second choices of all the pixels that are right would outvote them.
    """
    risk, other = np.zeros(indices.shape, np.float32), np.full(indices.shape, NO_CLASS, np.uint8)
    for where, own, rival, best in _contests(indices, probabilities, pairs):
        risk[where] = (1 - own).clip(0, 1)
        other[where] = np.where((rival > own) if disputed else (rival >= 0), best, NO_CLASS)
    formulas: dict[str, Callable[[], np.ndarray]] = {
        "risk": lambda: risk,
        "msp": lambda: 1 - probabilities.max(axis=0),
        "entropy": lambda: entr(probabilities).sum(axis=0),
    }
    return np.nan_to_num(np.stack([formulas[name]() for name in measures])), other


def likeliest(probabilities: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The map that the model would draw, as class indices."""
    best = np.tensordot(pairs.astype(np.float32), probabilities, 1).argmax(axis=0)
    return np.where(np.isnan(probabilities[0]), NO_CLASS, best).astype(np.uint8)


def disagrees(indices: np.ndarray, probabilities: np.ndarray, pairs: np.ndarray) -> bool:
    return any((rival > own + _ROUNDING).any() for _, own, rival, _ in _contests(indices, probabilities, pairs))


def _contests(indices: np.ndarray, probabilities: np.ndarray, pairs: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """For each mapped class: its pixels, its probability there, and the probability and index of its best rival.

    A rival gets nothing for a model class that both are paired with, since the model cannot tell them apart by it.
    """
    known = ~np.isnan(probabilities[0])
    for index in np.flatnonzero(np.bincount(indices[known], minlength=len(pairs))[: len(pairs)] * pairs.any(axis=1)):
        where = known & (indices == index)
        values, others = probabilities[:, where], pairs & ~pairs[index]
        scores = others.astype(np.float32) @ values
        scores[~others.any(axis=1)] = -1
        yield where, values[pairs[index]].sum(axis=0), scores.max(axis=0), scores.argmax(axis=0)
