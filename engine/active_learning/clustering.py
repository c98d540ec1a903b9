"""Sorting a queue's units into kinds and neighbourhoods, so that learning costs little however long the queue is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..store.unit_features import UnitFeatures

KINDS = 160
"""A queue has this many at most, and one more for each class. In a shorter queue each unit is its own kind."""
NEIGHBOURHOOD, SHIFTS = 768, 3
"""The side of a neighbourhood in pixels, and on how many shifted grids a unit has one."""
_SAMPLE, _CHUNK = 6000, 8192
_SMALL_PIXELS = 1000
USUAL_RATE = 0.25

# Prior standard deviations of what each term adds to a unit's wrong share.
_MAP, _RISK, _EDGE = 0.04, 0.3, 0.4
_CLASS, _CLASS_RISK, _RUNNER_UP, _TREND, _LOOK = 0.07, 0.4, 0.06, 0.015, 0.22
LOOK_RANGE = 2.2


@dataclass(frozen=True)
class UnitClusters:
    """``of`` has each unit's kind. ``prior`` has each kind's mean, and ``covariance`` is of its miss.

    ``look`` has each unit's traits in standard deviations.
    """

    of: np.ndarray
    prior: np.ndarray
    covariance: np.ndarray
    look: np.ndarray


def cluster_units(traits: UnitFeatures, prior: np.ndarray) -> UnitClusters:
    """Units of a kind have one class, and much the same colour, size, risk, boundaries and runner-up."""
    worth = traits.pixels / traits.costs
    edge = np.nan_to_num(traits.edge)
    look = _look(traits, prior, edge, worth)
    # On a circle, any two runners-up lie apart, whatever the length of the legend.
    angle = 2.4 * np.arange(traits.runners_up.max(initial=0) + 2)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])[traits.runners_up + 1]
    of = _cluster(np.column_stack([look, 0.5 * circle, 2 * traits.shares[:, 0]]), traits.classes, worth)
    count = of.max(initial=-1) + 1
    part = worth / np.bincount(of, worth)[of]

    def mean(*columns: np.ndarray) -> np.ndarray:
        return np.column_stack([np.bincount(of, part * values, count) for values in columns])

    def mix(indices: np.ndarray, shares: np.ndarray) -> np.ndarray:
        width = indices.max(initial=0) + 2
        cells = of[:, None] * width + indices + 1
        return np.bincount(cells.ravel(), (part[:, None] * shares).ravel(), count * width).reshape(count, width)[:, 1:]

    rate, looks = mean(prior), mean(*look.T)
    risks, edges, classes, runners_up, trends = (
        values @ values.T
        for values in (
            rate - USUAL_RATE,
            mean(edge),
            mix(traits.leading, traits.shares),
            mix(traits.runners_up[:, None], np.ones(1)),
            looks,
        )
    )
    alike = np.exp(-np.linalg.norm(looks[:, None] - looks, axis=2) / LOOK_RANGE)
    within = _CLASS**2 + _CLASS_RISK**2 * risks + _RUNNER_UP**2 * runners_up + _TREND**2 * trends + _LOOK**2 * alike
    return UnitClusters(of, rate[:, 0], _MAP**2 + _RISK**2 * risks + _EDGE**2 * edges + classes * within, look)


def _look(traits: UnitFeatures, prior: np.ndarray, edge: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """Columns in standard deviations over the queue, so that the photo's range of values does not matter."""
    red, green, blue, contrast = traits.colours.T
    brightness = (red + green + blue) / 3
    known = np.abs(brightness[np.isfinite(brightness)])
    # It keeps the noise of dark units from passing for a hue.
    floor = 0.15 * known.mean() if known.any() else 1.0
    level = np.abs(brightness) + floor
    columns = (
        (2.3, brightness),
        (1.6, (red - blue) / level),
        (1.5, (2 * green - red - blue) / level),
        (0.55, np.log(contrast / floor + 0.1)),
        (0.3, np.sqrt(prior)),
        (0.5, np.sqrt(edge)),
        (0.7, np.log(traits.pixels + _SMALL_PIXELS)),
    )
    return np.array([scale * _standard(values, worth) for scale, values in columns]).T


def _standard(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What is unknown gets the mean, and what hardly varies is left out."""
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(len(values))
    weights = weights * known / weights[known].sum()
    mean = weights @ np.where(known, values, 0)
    centred = np.where(known, values - mean, 0)
    deviation = np.sqrt(weights @ centred**2)
    return centred / deviation if deviation > 1e-6 * (abs(mean) + 1e-3) else np.zeros(len(values))


def _cluster(points: np.ndarray, classes: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """Weighted farthest-point clustering (Gonzalez 1985) within each class, with centres from an even sample."""
    present, firsts = np.unique(classes, return_index=True)
    sample = np.union1d(firsts, np.arange(0, len(points), -(-len(points) // _SAMPLE) or 1))
    few, few_classes, few_worth = points[sample], classes[sample], worth[sample]
    members = {index: np.flatnonzero(few_classes == index) for index in present.tolist()}
    nearest, centres = np.full(len(sample), np.inf), list[int]()
    while len(centres) < KINDS + len(present) and nearest.any():
        centre = int((nearest * few_worth).argmax())
        same = members[int(few_classes[centre])]
        nearest[same] = np.minimum(nearest[same], ((few[same] - few[centre]) ** 2).sum(axis=1))
        centres.append(centre)
    of = np.zeros(len(points), np.int64)
    for index in present:
        own, units = np.flatnonzero(few_classes[centres] == index), np.flatnonzero(classes == index)
        middles = few[centres][own]
        for chunk in np.split(units, range(_CHUNK, len(units), _CHUNK)):
            of[chunk] = own[(points[chunk] @ middles.T - (middles**2).sum(axis=1) / 2).argmax(axis=1)]
    return (np.cumsum(np.bincount(of) > 0) - 1)[of]


@dataclass(frozen=True)
class Neighbourhoods:
    """``of`` has each unit's cell: its class in a small square. ``around`` has each cell's neighbourhoods, by grid."""

    of: np.ndarray
    around: list[np.ndarray]


def group_into_neighbourhoods(traits: UnitFeatures) -> Neighbourhoods:
    squares = np.floor(traits.places / (NEIGHBOURHOOD / SHIFTS)).astype(np.int64)
    firsts, of = _numbered(traits.classes, squares)
    grids = [(squares[firsts] + shift) // SHIFTS for shift in range(SHIFTS)]
    return Neighbourhoods(of, [_numbered(traits.classes[firsts], grid)[1] for grid in grids])


def _numbered(classes: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each class in each square, and each row's number among those."""
    keys = (squares[:, 0] % 2**26 << 35) + (squares[:, 1] % 2**26 << 9) + classes + 1
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, numbers
