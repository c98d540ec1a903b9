"""The active-learning ranker, which orders the open units by Gaussian-process (GP) estimates of their error rates.

A unit's error rate is the share of its pixels that are wrong. Its prior mean is the risk that the model gave, and the
GPs learn the residual, which is the true rate minus that mean. A ranking has four steps:

1. A GP over clusters of similar units estimates the residual of every unit.
2. What that leaves unexplained is passed on to nearby units of the same class.
3. At regular turns, an exploration bonus may put a spot check first.
4. While there are few observations, an exact GP over single units reorders the first units.

The only state is one observation for each reviewed unit, so any way to the same observations gives the same order.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..store.journal import Decision
from ..store.unit_features import UnitFeatures
from .clustering import cluster_units, group_into_neighbourhoods
from .exact_gp import ExactGP
from .hyperparameters import DEFAULTS, Hyperparameters
from .observed_errors import ObservedError, measured_error, observed_error

_WORST_LEVEL = 2**16 - 1
_LEFT_AFTER_REPAIR = 0.2
"""The least share of its expected errors that a unit keeps, however much of it was repaired, unless none is left."""


@dataclass(frozen=True)
class Repairs:
    """What corrections have already done to each unit, as shares of its pixels.

    Attributes:
        changed: The share that differs from the original map.
        covered: The share whose class a correction has decided, which includes the changed one.
    """

    changed: np.ndarray
    covered: np.ndarray

    def rates_left(self, rates: np.ndarray, units: np.ndarray) -> np.ndarray:
        """Return what remains of the expected error ``rates`` of the units at the positions ``units``."""
        unrepaired = np.maximum(rates - self.changed[units], _LEFT_AFTER_REPAIR * rates)
        return np.asarray(np.minimum(unrepaired, rates * (1 - self.covered[units])))


@dataclass(frozen=True)
class Ranking:
    """An order of the open units.

    Attributes:
        order: The positions of the open units, best first.
        error_rates: The expected error rate of every unit, or None if nothing is observed or no unit is open.
        spot_check: The position of the first unit if it is first only because of its exploration bonus.
    """

    order: np.ndarray
    error_rates: np.ndarray | None = None
    spot_check: int | None = None


class GPRanker:
    """Ranks units by their expected wrong pixels per cost, and learns from the decisions on them.

    A unit is identified by its position in ``features``, which is its place in the stored order.
    """

    def __init__(self, features: UnitFeatures, params: Hyperparameters = DEFAULTS) -> None:
        self._features, self._params = features, params
        count, weighted_pixels = len(features.pixels), features.weight * features.pixels
        fallback = np.minimum(params.fallback_error_rate + np.nan_to_num(features.edge), params.max_fallback_error_rate)
        self._prior = np.where(np.isnan(features.risk), fallback, features.risk).clip(0, 1)
        self._clusters = cluster_units(features, self._prior, params)
        self._neighbourhoods = group_into_neighbourhoods(features, params)
        self._exact_gp = ExactGP(features, self._prior, self._clusters.appearance, params)
        self._pixels_per_cost = weighted_pixels / features.costs
        self._base_noise = params.cluster_noise**2 * (1 + params.noise_doubling_pixels / features.pixels)
        horizon_scale = min(1, params.exploration_horizon_pixels / max(1, features.pixels.sum()))
        self._exploration_pixels = weighted_pixels * horizon_scale
        self._cluster_pixels = np.bincount(self._clusters.labels, self._exploration_pixels)
        # A unit with the verdict "unsure" is reviewed, but its observed rate stays NaN.
        self._reviewed, self._observed_rates = np.zeros(count, bool), np.full(count, np.nan)
        self._is_lower_bound = np.zeros(count, bool)

    def learn(
        self, unit: int, rows: Sequence[Decision], changed: Mapping[int, int] | None = None
    ) -> ObservedError | None:
        """Replace the observation of a unit, and return the error that its journal rows describe, if they tell.

        ``rows`` are all decisions in effect on the unit, in order. With none, the unit counts as not reviewed.
        ``changed`` is its net change in pixels by new class code. Without it, the change is estimated from the rows.
        """
        pixels, error = self._features.pixels[unit], None
        if rows and changed is not None:
            error = measured_error(rows, changed, pixels)
        elif rows:
            error = observed_error(rows, pixels, self._features.pixel_areas[unit])
        self._observed_rates[unit], self._reviewed[unit] = np.nan, bool(rows)
        if error:
            assumed = min(1, self._prior[unit] + self._params.unmeasured_excess) if error.is_lower_bound else 0
            self._observed_rates[unit], self._is_lower_bound[unit] = max(error.share, assumed), error.is_lower_bound
        return error

    def rank(self, is_open: np.ndarray, repairs: Repairs | None = None) -> Ranking:
        """Order the units that are true in the mask ``is_open``.

        Ties keep their stored order, and so do all units before the first observation or repair. What ``repairs``
        have done to an open unit is taken off its expected error rate.
        """
        params, observed, positions = self._params, self._observed(), np.flatnonzero(is_open)
        repaired = np.flatnonzero(is_open & (repairs.covered > 0)) if repairs else positions[:0]
        if not len(observed) and repairs and len(repaired):
            return Ranking(self._moved_back(positions, repaired, repairs))
        if not len(observed) or not len(positions):
            return Ranking(positions)
        rates, cluster_residuals, cluster_covariance = self._posterior(observed)
        if repairs:
            rates[repaired] = repairs.rates_left(rates[repaired], repaired)
        scores = (rates * self._pixels_per_cost)[is_open]
        levels, spot_check = _quantise(scores), None
        if np.count_nonzero(self._reviewed) % params.spot_check_every == params.spot_check_every - 1:
            bonus = self._exploration_bonus(observed, cluster_residuals, cluster_covariance)
            if repairs:
                bonus[repaired] *= 1 - repairs.covered[repaired]
            first = (scores + bonus[is_open]).argmax()
            if levels[first]:
                levels, spot_check = np.maximum(levels, 1), int(positions[first])
                levels[first] = 0
        order = positions.take(np.argsort(levels, kind="stable"))
        # This is a view of the order. It leaves out a spot check, which must stay first.
        best = order[0 if spot_check is None else 1 : params.exact_candidates]
        if len(observed) <= params.exact_max_observations and len(best):
            extra_variance = self._noise_variance(observed) - self._base_noise[observed]
            rates[best], bounds = self._exact_gp.predict(best, observed, self._observed_rates[observed], extra_variance)
            if repairs:
                rates[best], bounds = (repairs.rates_left(x, best) for x in (rates[best], bounds))
            best[:] = best[np.argsort(_quantise(bounds * self._pixels_per_cost[best]), kind="stable")]
        return Ranking(order, rates, spot_check)

    def most_similar(self, examples: Sequence[int], true_class: int, among: np.ndarray) -> np.ndarray:
        """Order units by their expected wrong pixels per cost, times their similarity to some examples.

        Args:
            examples: The positions of reviewed units that had the same error.
            true_class: The index of the class that they turned out to be. Units with that runner-up score higher.
            among: A mask of the units to order.

        Returns:
            The positions of those units, best first.
        """
        clusters, params, positions = self._clusters, self._params, np.flatnonzero(among)
        deviations = np.sqrt(np.diag(clusters.covariance))
        correlations = (clusters.covariance / np.outer(deviations, deviations))[clusters.labels[examples]]
        similarity = (correlations.clip(0) ** params.similarity_exponent).mean(axis=0)
        runner_up_factor = 1 + params.similarity_runner_up_bonus * (self._features.runners_up == true_class)
        rates = self._posterior(self._observed())[0]
        scores = rates * self._pixels_per_cost * similarity[clusters.labels] * runner_up_factor
        return np.asarray(positions[np.argsort(-scores[positions], kind="stable")])

    def _moved_back(self, positions: np.ndarray, repaired: np.ndarray, repairs: Repairs) -> np.ndarray:
        """Return the stored order of ``positions``, with each repaired unit behind all that promise more than it."""
        scores = np.sort(self._prior * self._pixels_per_cost)
        left = repairs.rates_left(self._prior[repaired], repaired) * self._pixels_per_cost[repaired]
        places = np.arange(len(scores), dtype=float)
        places[repaired] = np.maximum(repaired, len(scores) - np.searchsorted(scores, left) - 0.5)
        return np.asarray(positions[np.argsort(places[positions], kind="stable")])

    def _observed(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self._observed_rates))

    def _posterior(self, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each unit's expected error rate, and the posterior mean and covariance of the clusters' residuals.

        The cluster GP follows Rasmussen and Williams (2006), Eq. 2.23–2.24, with the observations in a cluster pooled
        by precision. It treats the effect of the neighbourhood as noise.
        """
        clusters = self._clusters
        labels, noise = clusters.labels[observed], self._noise_variance(observed)
        residuals = self._observed_rates[observed] - self._prior[observed]
        precisions = 1 / (noise + self._params.neighbourhood_amplitude**2)
        weights, sums = (np.bincount(labels, x, len(clusters.prior)) for x in (precisions, precisions * residuals))
        with_data = np.flatnonzero(weights)
        cross = clusters.covariance[with_data]
        gains = np.linalg.solve(cross[:, with_data] + np.diag(1 / weights[with_data]), cross)
        cluster_residuals = (sums[with_data] / weights[with_data]) @ gains
        rates = cluster_residuals.take(clusters.labels)
        rates += self._prior
        rates += self._neighbourhood_effects(observed, residuals - cluster_residuals[labels], noise)
        return rates.clip(0, 1, out=rates), cluster_residuals, clusters.covariance - cross.T @ gains

    def _neighbourhood_effects(self, observed: np.ndarray, unexplained: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """Return, for each unit, the shrunken mean of the ``unexplained`` residuals around it, averaged over grids."""
        cells, grids = self._neighbourhoods.cells, self._neighbourhoods.grids
        prior_precision, effects = self._params.neighbourhood_amplitude**-2, np.zeros(len(grids[0]))
        for grid in grids:
            weights, sums = (np.bincount(grid[cells[observed]], x, len(grid)) for x in (1 / noise, unexplained / noise))
            effects += (sums / (weights + prior_precision))[grid] / len(grids)
        return np.asarray(effects.take(cells))

    def _noise_variance(self, observed: np.ndarray) -> np.ndarray:
        """Return the noise variance of each observation.

        It is larger where the amount of error was not measured. It is also larger where a unit of high risk was called
        correct, since the reviewer may have overlooked something, unless units of its class are often correct.
        """
        params = self._params
        classes, no_error = self._features.classes[observed] + 1, self._observed_rates[observed] == 0
        wrong_in_class, correct_in_class = (np.bincount(classes, x)[classes] for x in (~no_error, no_error))
        overlooked_in_class = params.overlook_rate * (wrong_in_class + params.overlook_pseudo_count)
        chance_overlooked = no_error * np.minimum(1, overlooked_in_class / correct_in_class.clip(min=1))
        variance = self._base_noise[observed] * (1 + params.unmeasured_extra_variance * self._is_lower_bound[observed])
        return np.asarray(variance + (params.overlook_noise * chance_overlooked * self._prior[observed]) ** 2)

    def _exploration_bonus(self, observed: np.ndarray, residuals: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """Return each unit's exploration bonus per cost, from the posterior of the clusters' residuals.

        The bonus is the variance that observing the unit would remove from each cluster. Clusters count for more if
        they have many unobserved pixels, a low expected error rate and most of their prior variance left.
        """
        clusters, params = self._clusters, self._params
        prior_variance, variance = np.diag(clusters.covariance), np.diag(covariance)
        observed_pixels = np.bincount(clusters.labels[observed], self._exploration_pixels[observed], len(variance))
        trust = (1 - (clusters.prior + residuals) / params.exploration_max_error_rate).clip(0, 1)
        novelty = (variance / prior_variance) ** params.exploration_variance_exponent
        importance = (self._cluster_pixels - observed_pixels) * trust * novelty / prior_variance
        gain = params.exploration_weight * covariance**2 @ importance
        predictive_variance = (variance + params.neighbourhood_amplitude**2).take(clusters.labels) + self._base_noise
        return np.asarray(gain.take(clusters.labels) / (predictive_variance * self._features.costs))


def _quantise(scores: np.ndarray) -> np.ndarray:
    """Turn scores into 16-bit levels, of which 0 is the best.

    Sixteen bits sort in linear time, and keep the last digits of the arithmetic from deciding the order.
    """
    levels = scores / max(scores.max(), 1e-12)
    np.subtract(1, np.sqrt(levels, out=levels), out=levels)
    levels *= _WORST_LEVEL
    return np.asarray(levels, np.uint16)
