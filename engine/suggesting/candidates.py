"""The patches of a unit that might be suggested, with the signals that say whether each would improve the map."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from .patches import Patch
from .signals import STEP, UnitSignals
from .surroundings import Surroundings
from .weights import FITTED, Weights

LEAST_CHANCE = 0.34
"""The estimated chance of improving the map that a suggestion needs. It was chosen on the val scene.

The estimate runs low there, where about seven in ten of the patches just above this floor improve the map.
"""
_MOST_PATCHES = 8
"""How many of a unit's likely patches get a mask. Only the best is shown, unless it cannot be outlined."""
MIN_PIXELS = 128
"""A smaller change is not worth the reviewer's attention."""
LEVELS = (0.3, 0.1, -0.05, -0.2)
"""A patch is a connected area in which the expected gain of each pixel is above one of these."""
_AGAINST_MODEL = 0.2
"""How much higher the gain without the model must be than that with it, to count instead."""
PATCH_SIGNALS = (
    "constant",
    "mean gain",
    "size",
    "mean gain × size",
    "thickness",
    "border with the old class",
    "border with the new class",
    "fixes of this change",
)


@dataclass(frozen=True)
class Candidate:
    """A connected area of one class that might change to another, on the grid of ``UnitSignals``.

    Attributes:
        old: Its class, as a position in ``UnitSignals.indices``.
        new: The class that it would get.
        area: The rows and columns around it.
        mask: Its pixels in ``area``.
        signals: Its ``PATCH_SIGNALS``.
    """

    old: int
    new: int
    area: tuple[slice, slice]
    mask: np.ndarray
    signals: tuple[float, ...]


def scored_patches(
    around: Surroundings, unit: UnitSignals, ruled_out: Mapping[int, np.ndarray], doubt: Mapping[int, float]
) -> Iterator[tuple[float, Patch]]:
    """Yield the most promising patches that are likely to improve the map, each after that estimated chance.

    ``doubt`` has the log-odds to take off by the legend's class index. See ``find_candidates`` for ``ruled_out``.
    """
    scored = (
        (float(special.expit(FITTED.patches @ each.signals - doubt.get(unit.indices[each.new], 0))), each)
        for each in find_candidates(unit, FITTED, ruled_out)
    )
    likely = (pair for pair in scored if pair[0] >= LEAST_CHANCE)
    for chance, each in heapq.nlargest(_MOST_PATCHES, likely, key=lambda pair: promise(pair[0], pair[1].mask)):
        old, new = unit.indices[[each.old, each.new]].tolist()
        thinned = np.zeros(unit.classes.shape, bool)
        thinned[each.area] = each.mask
        mask = thinned.repeat(STEP, 0).repeat(STEP, 1)[: len(around.free), : around.free.shape[1]]
        source = "fixes" if unit.fixes[each.old, each.new] else "model"
        yield chance, Patch(mask & around.free & (around.current == old), new, source, STEP)


def promise(chance: float, mask: np.ndarray) -> float:
    """Return the value by which patches are ordered, which grows with their size and their chance of being right."""
    return np.count_nonzero(mask) * (chance - LEAST_CHANCE + 0.1)


def find_candidates(unit: UnitSignals, weights: Weights, ruled_out: Mapping[int, np.ndarray]) -> Iterator[Candidate]:
    """Yield the patches that might change. They may overlap.

    A pixel's expected *gain* is the chance that the change makes it right, less the chance that it makes it wrong. A
    change that the reviewer has made before is also judged without the model, which may be sure and wrong.

    Args:
        unit: What is known around the unit.
        weights: The weights of the signals.
        ruled_out: By the legend's class index, a mask of the sheet's pixels that must not be offered that class.
    """
    for new, index in enumerate(unit.indices.tolist()):
        allowed = ~ruled_out[index][::STEP, ::STEP] if index in ruled_out else True
        gains = np.full(unit.classes.shape, np.nan, np.float32)
        has_risk = np.isfinite(unit.risk)
        if len((at := np.nonzero(unit.pointed_to(new) & allowed & has_risk))[0]):
            gains[at] = _gains(weights.with_model, unit.values(new, *at))
        if len((at := np.nonzero(unit.without_model.pointed_to(new) & allowed))[0]):
            alone = _gains(weights.without_model, unit.without_model.values(new, *at))
            gains[at] = np.fmax(gains[at], alone - _AGAINST_MODEL * has_risk[at])
        if (gains > LEVELS[-1]).any():
            yield from _patches(unit, new, gains)


def _gains(weights: np.ndarray, signals: np.ndarray) -> np.ndarray:
    odds = np.exp((weights @ signals.T).clip(-30, 30))
    return np.asarray((odds[0] - odds[1]) / (1 + odds.sum(axis=0)))


def _patches(unit: UnitSignals, new: int, gains: np.ndarray) -> Iterator[Candidate]:
    """Yield the patches that might change to ``new``. ``gains`` has each pixel's expected gain, or NaN."""
    known = np.isfinite(gains)
    smooth = ndimage.gaussian_filter(np.where(known, gains, 0), 1) / ndimage.gaussian_filter(1.0 * known, 1).clip(1e-6)
    for old in np.unique(unit.classes[known & (smooth > LEVELS[-1])]).tolist():
        is_old = unit.classes == old
        for level in LEVELS:
            wanted = known & is_old & (smooth > level)
            if wanted.sum() * STEP**2 < MIN_PIXELS:
                continue
            labels = ndimage.label(ndimage.binary_opening(wanted, np.ones((2, 2), bool)))[0]
            sizes, boxes = np.bincount(labels.ravel()), ndimage.find_objects(labels)
            for label in (np.flatnonzero(sizes[1:] * STEP**2 >= MIN_PIXELS) + 1).tolist():
                rows, cols = (slice(max(part.start - 1, 0), part.stop + 1) for part in boxes[label - 1])
                mask = labels[rows, cols] == label
                border = unit.classes[rows, cols][ndimage.binary_dilation(mask) & ~mask]
                mean, size, edge = float(gains[rows, cols][mask].mean()), np.log(sizes[label] / 128), len(border) + 1
                signals = (
                    1,
                    mean,
                    size,
                    mean * size,
                    np.log(sizes[label] / edge),
                    (border == old).sum() / edge,
                    (border == new).sum() / edge,
                    np.log1p(min(unit.fixes[old, new], 30)),
                )
                yield Candidate(old, new, (rows, cols), mask, signals)
