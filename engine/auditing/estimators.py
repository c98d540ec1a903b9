"""The audit's estimators: proportions from a stratified random sample, with 95% confidence intervals.

Estimates and standard errors are those of Stehman (2014), "Estimating area and map accuracy for stratified random
sampling when the strata are different from the map classes". The intervals come from ``score_interval``.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from .score_interval import Z, score_interval


@dataclass(frozen=True)
class Estimate:
    """An estimate from the audit's sample, with its uncertainty.

    Attributes:
        estimate: The estimated value.
        se: Its standard error.
        low: The lower end of its 95% confidence interval.
        high: The upper end of that interval.
    """

    estimate: float
    se: float
    low: float
    high: float

    def scaled(self, factor: float) -> Estimate:
        """Return the estimate multiplied by ``factor``, for example to turn a share into an area."""
        return Estimate(self.estimate * factor, self.se * factor, self.low * factor, self.high * factor)


@dataclass(frozen=True)
class StratifiedSample:
    """A stratified random sample of points, with the estimators of proportions on it.

    Attributes:
        strata: Each point's stratum, as an index into the other two arrays.
        areas: The ground area of each stratum.
        pixels: The number of pixels in each stratum, for the finite population correction.
        z: The normal quantile of the intervals' confidence level.
        finer: Whether the strata are finer than the classes, so that many have only a few points. The score interval
            underestimates the variance of such strata, so it is then widened to at least ``z`` standard errors a side.
    """

    strata: np.ndarray
    areas: np.ndarray
    pixels: np.ndarray
    z: float = Z
    finer: bool = False

    def where(self, kept: np.ndarray) -> StratifiedSample:
        """Return the sample of the points that are true in ``kept``."""
        return replace(self, strata=self.strata[kept])

    def for_classes(self, mapped: np.ndarray, reference: np.ndarray) -> StratifiedSample:
        """Return the sample with ``finer`` set if more strata have points than classes occur at the points."""
        return replace(self, finer=bool(np.count_nonzero(self.counts) > len(np.union1d(mapped, reference))))

    @property
    def counts(self) -> np.ndarray:
        """The number of points in each stratum."""
        return np.bincount(self.strata, minlength=len(self.areas))

    @property
    def unsampled_share(self) -> float:
        """The share of the area in strata that have no point."""
        return float(self.areas[self.counts == 0].sum() / self.areas.sum())

    @property
    def weights(self) -> np.ndarray:
        """Each point's sampling weight, which is the area that it represents."""
        return np.asarray(self.areas[self.strata] / self.counts[self.strata])

    def proportion(self, hits: np.ndarray, domain: np.ndarray) -> float | None:
        """Return the point estimate of ``ratio`` alone, or None if no point is in the domain."""
        weights = self.weights
        return float(weights[hits & domain].sum() / weights[domain].sum()) if domain.any() else None

    def share(self, hits: np.ndarray) -> Estimate | None:
        """Estimate the share of the whole area that is ``hits``, or return None if there is no point.

        The interval allows for any value in the strata that have no point.
        """
        everywhere = np.ones(len(self.areas), bool)
        return self._estimate(hits, np.ones(len(hits), bool), np.array([everywhere, everywhere, ~everywhere]))

    def ratio(self, hits: np.ndarray, domain: np.ndarray) -> Estimate | None:
        """Estimate the share of ``domain`` that is also ``hits``. Both are boolean arrays with one value a point.

        The domain is a part of the map, such as a mapped class. It is taken to lie in the strata in which it has a
        point. Return None if it has none.
        """
        inside = self._has_any(domain)
        return self._estimate(hits, domain, np.array([inside, inside, self._has_any(~domain)]))

    def ratio_in(
        self, hits: np.ndarray, domain: np.ndarray, inside: np.ndarray, outside: np.ndarray
    ) -> Estimate | None:
        """Estimate as ``ratio`` does, and allow for what the sample has not met.

        ``inside`` and ``outside`` say of each stratum whether it may have pixels in the domain, and outside it.
        """
        inside = inside | self._has_any(domain)
        return self._estimate(hits, domain, np.array([inside, inside, outside]))

    def recall(self, mapped: np.ndarray, present: np.ndarray) -> Estimate | None:
        """Estimate the share of a class on the ground (``present``) that is ``mapped`` as that class.

        The interval allows for omissions wherever the map shows another class, even if the sample has found none there.
        Return None if the class is present at no point.
        """
        unsampled = self.counts == 0
        can_hit, can_miss = self._has_any(mapped) | unsampled, self._has_any(~mapped) | unsampled
        return self._estimate(mapped, present, np.array([can_hit, can_miss, np.ones(len(self.areas), bool)]))

    def _has_any(self, points: np.ndarray) -> np.ndarray:
        """Return whether each stratum has one of the ``points``."""
        return np.bincount(self.strata[points], minlength=len(self.areas)) > 0

    def _estimate(self, hits: np.ndarray, domain: np.ndarray, possible: np.ndarray) -> Estimate | None:
        """Estimate a ratio. ``possible`` says which outcomes each stratum can have, as ``score_interval`` takes it."""
        if not domain.any():
            return None
        outcomes = hits & domain, ~hits & domain, ~domain
        table = np.array([np.bincount(self.strata[points], minlength=len(self.areas)) for points in outcomes])
        counts = table.sum(axis=0)
        hit_area, missed_area, _ = table @ (self.areas / counts.clip(min=1))
        total = hit_area + missed_area
        share = float(hit_area / total)
        residuals = np.array([1 - share, -share, 0])
        sums, squares = residuals @ table, residuals**2 @ table
        variances = (squares - sums**2 / counts.clip(min=1)).clip(min=0) / (counts - 1).clip(min=1)
        # One point gives no variance, so its stratum is assumed to have the largest possible one.
        variances[(counts == 1) & (table[2] == 0)] = 0.25
        finite_correction = (1 - counts / self.pixels.clip(min=1)).clip(min=0)
        variance = float((self.areas**2 * finite_correction * variances / counts.clip(min=1)).sum() / total**2)
        # Sampling much of a stratum gives the precision of a larger sample from an endless one.
        low, high = score_interval(table / finite_correction.clip(min=1e-4), possible, self.areas, self.z)
        if self.finer:
            unknown = self.unsampled_share if not possible[2].any() else 0
            lacking = max(0, self.z * math.sqrt(variance) - (high - low - unknown) / 2)
            low, high = max(0.0, low - lacking), min(1.0, high + lacking)
        return Estimate(share, math.sqrt(variance), min(low, share), max(high, share))
