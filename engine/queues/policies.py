"""The ranking policies. They see the map and its uncertainty, and never a reference label."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..options import QueueOptions


def _upper_tenth(values: np.ndarray) -> Any:
    count = -(-len(values) // 10)
    return np.partition(values, -count)[-count:].mean(dtype=np.float64)


_STATISTICS: dict[str, Callable[[np.ndarray], Any]] = {
    "mean": lambda values: values.mean(dtype=np.float64),
    "median": np.median,
    "p90": lambda values: np.percentile(values, 90),
    "p95": lambda values: np.percentile(values, 95),
    "top10": _upper_tenth,
}


def statistic(name: str, values: np.ndarray) -> float:
    """One of the five statistics of section 3.4.4 of the paper, or NaN for no values."""
    return float(_STATISTICS[name](values)) if len(values) else float("nan")


def class_boundaries(indices: np.ndarray) -> np.ndarray:
    """True for the pixels that share a side with another class. The edge of the valid area is no boundary."""
    valid = indices != NO_CLASS
    boundary = np.zeros(indices.shape, bool)
    for first, second in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        differs = (indices[first] != indices[second]) & valid[first] & valid[second]
        boundary[first] |= differs
        boundary[second] |= differs
    return boundary


def parse_class_weights(entries: Sequence[str], legend: Legend) -> np.ndarray:
    """A weight for each class index, from entries such as ``Building=5``. The others weigh 1."""
    weights = np.ones(len(legend))
    for entry in entries:
        name, _, text = entry.rpartition("=")
        try:
            weight = float(text)
        except ValueError:
            weight = -1
        if not name or not 0 <= weight <= 1e6:
            raise MapTriageError("class_weight", value=entry)
        weights[legend.codes.index(legend.code_of(name))] = weight
    return weights


def rank(units: Mapping[str, np.ndarray], options: QueueOptions) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's score, and the units' indices from first to last. Equal scores keep their order.

    A unit costs its pixels plus ``unit_cost``. Under ``paper``, one with no foreground scores 0 and comes last.
    """
    cost = units["pixels"] + options.unit_cost
    if options.policy == "expected-error":
        scores = units["weighted_risk"] / cost
    elif options.policy == "boundary":
        scores = units["weighted_edge"] / cost
    elif options.policy == "paper":
        scores = units["foreground_statistic"]
    else:
        scores = np.random.default_rng(options.seed).random(len(cost))
    return np.nan_to_num(scores), np.argsort(-scores, kind="stable")
