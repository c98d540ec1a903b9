"""Grouping of a queue's units into clusters and neighbourhoods, so that learning is cheap however long the queue is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..store.unit_features import UnitFeatures
from .hyperparameters import Hyperparameters
from .kernel import covariance

_CHUNK_UNITS = 8192
_GOLDEN_ANGLE = 2.4
"""Steps of this many radians spread any number of points around a circle."""


@dataclass(frozen=True)
class UnitClusters:
    """Clusters of similar units, with the prior of the Gaussian process over them.

    Attributes:
        labels: Each unit's cluster.
        prior: Each cluster's prior mean error rate.
        covariance: The prior covariance of the clusters' residuals, of shape (clusters, clusters).
        appearance: The standardised and weighted features of each unit, of shape (units, 7).
    """

    labels: np.ndarray
    prior: np.ndarray
    covariance: np.ndarray
    appearance: np.ndarray


def cluster_units(features: UnitFeatures, prior: np.ndarray, params: Hyperparameters) -> UnitClusters:
    """Cluster the units of each class by colour, size, risk, boundary density, purity and runner-up.

    ``prior`` has each unit's prior mean error rate. A unit's weight in its cluster is its pixels per cost.
    """
    weights = features.pixels / features.costs
    edge = np.nan_to_num(features.edge)
    appearance = _appearance(features, prior, edge, weights, params)
    # On a circle, any two runners-up lie apart, whatever the length of the legend.
    angle = _GOLDEN_ANGLE * np.arange(features.runners_up.max(initial=0) + 2)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])[features.runners_up + 1]
    purity = features.top_shares[:, 0]
    points = np.column_stack(
        [appearance, params.cluster_runner_up_weight * circle, params.cluster_purity_weight * purity]
    )
    labels = _farthest_point_clusters(points, features.classes, weights, params)
    count = labels.max(initial=-1) + 1
    share_of_cluster = weights / np.bincount(labels, weights)[labels]

    def cluster_means(*columns: np.ndarray) -> np.ndarray:
        return np.column_stack([np.bincount(labels, share_of_cluster * values, count) for values in columns])

    def class_shares(indices: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Return each cluster's mean share of each class, without the class -1."""
        width = indices.max(initial=0) + 2
        cells = labels[:, None] * width + indices + 1
        sums = np.bincount(cells.ravel(), (share_of_cluster[:, None] * shares).ravel(), count * width)
        return sums.reshape(count, width)[:, 1:]

    mean_prior, mean_appearance = cluster_means(prior), cluster_means(*appearance.T)
    distances = np.linalg.norm(mean_appearance[:, None] - mean_appearance, axis=2)
    kernel = covariance(
        params.cluster_kernel,
        risk=_linear_kernel(mean_prior - params.typical_error_rate),
        edge=_linear_kernel(cluster_means(edge)),
        classes=_linear_kernel(class_shares(features.top_classes, features.top_shares)),
        runner_up=_linear_kernel(class_shares(features.runners_up[:, None], np.ones(1))),
        appearance=np.exp(-distances / params.appearance_length_scale),
        trend=_linear_kernel(mean_appearance),
    )
    return UnitClusters(labels, mean_prior[:, 0], kernel, appearance)


def _linear_kernel(points: np.ndarray) -> np.ndarray:
    return np.asarray(points @ points.T)


def _appearance(
    features: UnitFeatures, prior: np.ndarray, edge: np.ndarray, weights: np.ndarray, params: Hyperparameters
) -> np.ndarray:
    """Return the appearance features. They are standardised, so the photo's range of values does not matter."""
    red, green, blue, contrast = features.colours.T
    brightness = (red + green + blue) / 3
    known = np.abs(brightness[np.isfinite(brightness)])
    # The floor keeps the noise of dark units from being read as a hue.
    floor = params.brightness_floor * known.mean() if known.any() else 1.0
    level = np.abs(brightness) + floor
    columns = (
        (params.brightness_weight, brightness),
        (params.red_blue_weight, (red - blue) / level),
        (params.greenness_weight, (2 * green - red - blue) / level),
        (params.contrast_weight, np.log(contrast / floor + params.contrast_offset)),
        (params.risk_weight, np.sqrt(prior)),
        (params.edge_weight, np.sqrt(edge)),
        (params.size_weight, np.log(features.pixels + params.size_offset)),
    )
    return np.array([scale * _standardise(values, weights) for scale, values in columns]).T


def _standardise(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return weighted z-scores. An unknown value gets 0, and so do all values if they hardly vary."""
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(len(values))
    weights = weights * known / weights[known].sum()
    mean = weights @ np.where(known, values, 0)
    centred = np.where(known, values - mean, 0)
    deviation = np.sqrt(weights @ centred**2)
    return centred / deviation if deviation > 1e-6 * (abs(mean) + 1e-3) else np.zeros(len(values))


def _farthest_point_clusters(
    points: np.ndarray, classes: np.ndarray, weights: np.ndarray, params: Hyperparameters
) -> np.ndarray:
    """Return cluster labels from weighted farthest-point clustering (Gonzalez 1985) within each class.

    The centres are chosen from an evenly spaced sample that also has the first point of every class.
    """
    present, firsts = np.unique(classes, return_index=True)
    stride = -(-len(points) // params.cluster_sample) or 1
    sample = np.union1d(firsts, np.arange(0, len(points), stride))
    sample_points, sample_classes, sample_weights = points[sample], classes[sample], weights[sample]
    members = {index: np.flatnonzero(sample_classes == index) for index in present.tolist()}
    # This is the squared distance from each sampled point to the nearest centre of its class.
    nearest, centres = np.full(len(sample), np.inf), list[int]()
    while len(centres) < params.clusters + len(present) and nearest.any():
        centre = int((nearest * sample_weights).argmax())
        same = members[int(sample_classes[centre])]
        nearest[same] = np.minimum(nearest[same], ((sample_points[same] - sample_points[centre]) ** 2).sum(axis=1))
        centres.append(centre)
    labels = np.zeros(len(points), np.int64)
    for index in present:
        candidates, units = np.flatnonzero(sample_classes[centres] == index), np.flatnonzero(classes == index)
        centre_points = sample_points[centres][candidates]
        for chunk in np.split(units, range(_CHUNK_UNITS, len(units), _CHUNK_UNITS)):
            closeness = points[chunk] @ centre_points.T - (centre_points**2).sum(axis=1) / 2
            labels[chunk] = candidates[closeness.argmax(axis=1)]
    # Number the clusters again, without the empty ones.
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


@dataclass(frozen=True)
class Neighbourhoods:
    """Groups of nearby units of one class, on several square grids that are shifted against each other.

    Attributes:
        cells: Each unit's cell. A cell holds the units of one class in a square whose side is the shift between grids.
        grids: For each grid, the neighbourhood of each cell.
    """

    cells: np.ndarray
    grids: list[np.ndarray]


def group_into_neighbourhoods(features: UnitFeatures, params: Hyperparameters) -> Neighbourhoods:
    """Assign each unit, by its class and its centre, to one neighbourhood on each grid."""
    count = params.neighbourhood_grids
    squares = np.floor(features.centres / (params.neighbourhood_pixels / count)).astype(np.int64)
    firsts, cells = _group(features.classes, squares)
    grids = [(squares[firsts] + shift) // count for shift in range(count)]
    return Neighbourhoods(cells, [_group(features.classes[firsts], grid)[1] for grid in grids])


def _group(classes: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Group rows by class and square. Return the first row of each group, and each row's group."""
    keys = (squares[:, 0] % 2**26 << 35) + (squares[:, 1] % 2**26 << 9) + classes + 1
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, groups
