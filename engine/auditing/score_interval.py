"""The 95% confidence interval of a proportion or a ratio from a stratified sample.

Each point is a *hit*, a *miss* or *outside* the figure's domain, and the figure is hits / (hits + misses) by area. For
a candidate value, the strata's rates are estimated by maximum likelihood under the constraint that they give that
value. The candidate is in the interval if the observed counts fit those rates by Pearson's chi-square (the score test)
or by the likelihood-ratio test.

With one stratum, the score test alone gives Wilson's interval. Unlike an interval that is built on the observed
variance, it allows for errors in a stratum where none was seen. Where only one or two errors are expected, it rules out
a nearly perfect map too readily, and the likelihood-ratio test makes up for that.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

Z = 1.959963984540054
"""The 97.5% quantile of the normal distribution. Its square is the critical value of both tests."""

_TOLERANCE = 1e-9
_MAX_STEPS = 100


def score_interval(counts: np.ndarray, possible: np.ndarray, areas: np.ndarray, z: float = Z) -> tuple[float, float]:
    """Return the lower and the upper end of the interval.

    Args:
        counts: The hits, the misses and the points outside the domain, as three rows with a column for each stratum.
            At least one point is a hit or a miss. A stratum without points may have any of its possible outcomes.
        possible: In the same shape, whether an outcome can occur in a stratum at all. Observed outcomes always can.
        areas: The strata's areas, in any unit.
        z: The normal quantile of the confidence level.
    """
    possible = possible | (counts > 0)
    relevant = possible[:2].any(axis=0) & (areas > 0)
    counts, possible, weights = counts[:, relevant], possible[:, relevant], areas[relevant] / areas[relevant].sum()
    swapped = [1, 0, 2]
    return _lower_end(counts, possible, weights, z), 1 - _lower_end(counts[swapped], possible[swapped], weights, z)


def _lower_end(counts: np.ndarray, possible: np.ndarray, weights: np.ndarray, z: float) -> float:
    """Find the least ratio that the counts allow, by Dinkelbach's iteration.

    The ratio is ``r`` when the outcomes, valued at ``1 - r``, ``-r`` and 0, have a mean of zero. Each step finds the
    rates with the lowest such mean that the tests accept, and takes their ratio as the next ``r``.
    """
    if not counts[0].any():
        return 0.0
    ratio = 0.5
    for _ in range(_MAX_STEPS):
        values = np.array([[1 - ratio], [-ratio], [0.0]]) * weights
        costs = np.where(possible, values, np.inf)
        hits, misses, _ = _extreme_rates(counts, costs - costs.min(axis=0), z) @ weights
        previous, ratio = ratio, float(hits / (hits + misses))
        # Without points outside the domain, the value of ``ratio`` makes no difference to the rates.
        if abs(ratio - previous) < math.sqrt(_TOLERANCE) * ratio or not possible[2].any():
            break
    return ratio


def _extreme_rates(counts: np.ndarray, costs: np.ndarray, z: float) -> np.ndarray:
    """Shift the rates towards each stratum's outcome of zero cost, until both tests are about to reject them."""
    observed, sizes = counts > 0, counts.sum(axis=0)
    cheapest = costs.argmin(axis=0), np.arange(len(sizes))
    # An outcome that was not observed gets a count of zero and a cost that keeps the divisions below finite.
    costs, padding = np.where(observed, costs, 0.0), np.where(observed, 0.0, 1.0)

    def rates_at(multiplier: float) -> np.ndarray:
        rates = _constrained_rates(counts, multiplier * costs + padding)
        rates[cheapest] += 1 - rates.sum(axis=0)
        return rates

    def excess(multiplier: float) -> float:
        seen, expected = counts[observed], (rates_at(multiplier) * sizes)[observed]
        pearson, deviance = seen @ (seen / expected - 1), 2 * seen @ np.log(seen / expected)
        return math.sqrt(max(0.0, min(pearson, deviance))) - z

    spread = float((counts * costs**2 / sizes.clip(min=1) ** 2).sum())
    return rates_at(_root(excess, -z, z / math.sqrt(spread)) if spread else 0.0)


def _constrained_rates(counts: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Return the observed outcomes' rates that maximise the log-likelihood minus their cost.

    They are ``counts / (costs + offset)``, where each stratum's offset makes them add up to 1. The offset is not
    negative, so they may add up to less. The rest then belongs to an outcome of zero cost that was not observed.
    """
    sizes = counts.sum(axis=0)
    mean_cost = (counts * costs).sum(axis=0) / sizes.clip(min=_TOLERANCE)
    # Both values are below the offset, so Newton's method approaches it from one side.
    offsets = np.maximum((counts - costs).max(axis=0), sizes - mean_cost).clip(min=0)
    for _ in range(_MAX_STEPS):
        divisors = costs + offsets
        rates = counts / divisors
        totals = rates.sum(axis=0)
        if totals.max() < 1 + 1e-13:
            break
        offsets += np.maximum(totals - 1, 0) * totals / np.maximum((rates / divisors).sum(axis=0), 1e-300)
    return np.asarray(rates)


def _root(function: Callable[[float], float], start: float, guess: float) -> float:
    """Find where a function that rises from ``start`` at 0 crosses zero, by the Illinois method, without scipy."""
    low, below, high, above = 0.0, start, guess, function(guess)
    while above < 0:
        low, below, high = high, above, 3 * high
        above = function(high)
    last, value, other, other_value = high, above, low, below
    for _ in range(_MAX_STEPS):
        if abs(value) < _TOLERANCE:
            break
        middle = last - value * (last - other) / (value - other_value)
        found = function(middle)
        other, other_value = (last, value) if found * value < 0 else (other, other_value / 2)
        last, value = middle, found
    return last
