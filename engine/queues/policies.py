"""The ranking policies: the formulas that give each review unit a priority score, and the sort by that score.

The unit with the highest score is reviewed first. The cost of a unit is its number of pixels plus the option
``unit_cost``, which is the fixed effort of looking at any unit. The option ``policy`` chooses the score:

- ``expected-error`` (the default) is the sum of the pixels' risk, divided by the cost. Risk is the estimated
  probability that a pixel's class is wrong, so this is the expected number of wrong pixels per cost.
- ``boundary`` is the number of pixels on a class boundary, divided by the cost. It needs no uncertainty.
- ``paper`` is a statistic (option ``statistic``) of an uncertainty measure (option ``measure``) over the pixels that
  are not background. It is the rule of the paper.
- ``random`` is a uniform random number from ``seed``, as a baseline.

The option ``class_weights`` weights each pixel in the first two. ``zonal_stats.py`` computes the sums, and ``rank``
computes the scores. A policy sees only the map and its uncertainty, and never a reference label.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..options import QueueOptions


def _mean_of_top_tenth(values: np.ndarray) -> Any:
    count = -(-len(values) // 10)
    return np.partition(values, -count)[-count:].mean(dtype=np.float64)


_STATISTICS: dict[str, Callable[[np.ndarray], Any]] = {
    "mean": lambda values: values.mean(dtype=np.float64),
    "median": np.median,
    "p90": lambda values: np.percentile(values, 90),
    "p95": lambda values: np.percentile(values, 95),
    "top10": _mean_of_top_tenth,
}


def statistic(name: str, values: np.ndarray) -> float:
    """Return the statistic ``name`` of ``values``, or NaN if there are none.

    The five statistics are those of section 3.4.4 of the paper: ``mean``, ``median``, the percentiles ``p90`` and
    ``p95``, and ``top10``, which is the mean of the highest tenth.
    """
    return float(_STATISTICS[name](values)) if len(values) else float("nan")


def class_boundaries(indices: np.ndarray) -> np.ndarray:
    """Return a mask of the pixels that share a side with a pixel of another class.

    ``indices`` is a 2-D array of class indices. The edge of the valid area does not count as a boundary.
    """
    valid = indices != NO_CLASS
    boundary = np.zeros(indices.shape, bool)
    for first, second in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        differs = (indices[first] != indices[second]) & valid[first] & valid[second]
        boundary[first] |= differs
        boundary[second] |= differs
    return boundary


def parse_class_weights(entries: Sequence[str], legend: Legend) -> np.ndarray:
    """Return a weight for each class index, from entries such as ``Building=5``. Other classes have weight 1.

    Raises:
        MapTriageError: An entry is malformed, its weight is outside 0 to 1e6, or its class is not in the legend.
    """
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
    """Score the units by ``options.policy`` and sort them, highest score first.

    Args:
        units: Columns with one value for each unit. They are ``pixels`` and the column that the policy reads, which is
            ``weighted_risk`` for ``expected-error``, ``weighted_edge`` for ``boundary`` and ``foreground_statistic``
            for ``paper``. Suspected changes have ``likelihood``, which is their score under the class weights.
        options: The source of ``policy``, ``unit_cost`` and ``seed``.

    Returns:
        The scores in the order of ``units``, and the units' indices from first rank to last. Units with equal scores
        keep their order. Under ``paper``, a unit that is all background scores 0 and comes last.
    """
    cost = units["pixels"] + options.unit_cost
    if "likelihood" in units:
        scores = units["likelihood"] * (units["weighted_risk"] / units["expected_errors"])
    elif options.policy == "expected-error":
        scores = units["weighted_risk"] / cost
    elif options.policy == "boundary":
        scores = units["weighted_edge"] / cost
    elif options.policy == "paper":
        scores = units["foreground_statistic"]
    else:
        scores = np.random.default_rng(options.seed).random(len(cost))
    return np.nan_to_num(scores), np.argsort(-scores, kind="stable")
