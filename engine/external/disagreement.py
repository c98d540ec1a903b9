"""Comparing a map with a model's probabilities: each pixel's risk, and the best alternative to its class.

In this module, ``indices`` are the map's class indices, with shape (rows, columns). ``probabilities`` has shape (model
classes, rows, columns), with NaN for nodata. ``pairs`` is a boolean array of shape (map classes, model classes), which
is true where two classes correspond.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import entr

from ..legend import NO_CLASS

MEASURES = ("risk", "msp", "entropy")
_ROUNDING = 0.01
"""A class raster and its own probabilities, stored as bytes or percentages, may seem to differ by this much."""


def risk_and_alternative(
    indices: np.ndarray, probabilities: np.ndarray, pairs: np.ndarray, measures: Sequence[str], map_is_independent: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the uncertainty ``measures`` of each pixel, and the index of the model's best other map class.

    ``risk`` is one minus the summed probability of the model classes that the mapped class is paired with. ``msp`` is
    one minus the highest probability, and ``entropy`` is in nats.

    ``map_is_independent`` says that the map is not the model's own prediction. Then only the pixels where the model
    prefers another class get an alternative. A unit suggests the most common alternative of its pixels, and the second
    choices of all its correct pixels would otherwise outnumber those of the wrong ones.

    Returns:
        An array of shape (measures, rows, columns), and an array of class indices. A pixel without probabilities gets 0
        and ``NO_CLASS``. A pixel whose class is unpaired gets a risk of 0 and ``NO_CLASS``.
    """
    risk, other = np.zeros(indices.shape, np.float32), np.full(indices.shape, NO_CLASS, np.uint8)
    for where, mapped_probability, other_probability, best_index in _mapped_versus_best_other(
        indices, probabilities, pairs
    ):
        risk[where] = (1 - mapped_probability).clip(0, 1)
        other[where] = np.where(
            (other_probability > mapped_probability) if map_is_independent else (other_probability >= 0),
            best_index,
            NO_CLASS,
        )
    formulas: dict[str, Callable[[], np.ndarray]] = {
        "risk": lambda: risk,
        "msp": lambda: 1 - probabilities.max(axis=0),
        "entropy": lambda: entr(probabilities).sum(axis=0),
    }
    return np.nan_to_num(np.stack([formulas[name]() for name in measures])), other


def most_likely_classes(probabilities: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Return the index of the map class with the highest summed probability at each pixel, or ``NO_CLASS``."""
    best_index = np.tensordot(pairs.astype(np.float32), probabilities, 1).argmax(axis=0)
    return np.where(np.isnan(probabilities[0]), NO_CLASS, best_index).astype(np.uint8)


def disagrees(indices: np.ndarray, probabilities: np.ndarray, pairs: np.ndarray) -> bool:
    """Return whether the model prefers another class to the mapped one at any pixel, by more than rounding error."""
    return any(
        (other_probability > mapped_probability + _ROUNDING).any()
        for _, mapped_probability, other_probability, _ in _mapped_versus_best_other(indices, probabilities, pairs)
    )


def _mapped_versus_best_other(
    indices: np.ndarray, probabilities: np.ndarray, pairs: np.ndarray
) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield, for each paired class on the map: its mask, its probability, and the best other's probability and index.

    A model class that both map classes are paired with adds nothing to the other class, since it cannot tell the two
    apart. The other's probability is -1 if no other class remains.
    """
    known = ~np.isnan(probabilities[0])
    for index in np.flatnonzero(np.bincount(indices[known], minlength=len(pairs))[: len(pairs)] * pairs.any(axis=1)):
        where = known & (indices == index)
        values, others = probabilities[:, where], pairs & ~pairs[index]
        scores = others.astype(np.float32) @ values
        scores[~others.any(axis=1)] = -1
        yield where, values[pairs[index]].sum(axis=0), scores.max(axis=0), scores.argmax(axis=0)
