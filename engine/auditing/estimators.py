"""The audit's estimators: proportions from a stratified random sample, with 95% confidence intervals.

Estimates and standard errors are those of Stehman (2014), "Estimating area and map accuracy for stratified random
sampling when the strata are different from the map classes".
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

Z = 1.959963984540054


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


def wilson(share: float, size: float) -> tuple[float, float]:
    """Return the 95% Wilson score interval of the proportion ``share`` in a sample of ``size`` points."""
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    half = Z * math.sqrt(share * (1 - share) * size + Z**2 / 4) / (size + Z**2)
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))


@dataclass(frozen=True)
class StratifiedSample:
    """A stratified random sample of points, with the estimators of proportions on it.

    Attributes:
        strata: Each point's stratum, as an index into the other two arrays.
        areas: The ground area of each stratum.
        pixels: The number of pixels in each stratum, for the finite population correction.
    """

    strata: np.ndarray
    areas: np.ndarray
    pixels: np.ndarray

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

    def ratio(self, hits: np.ndarray, domain: np.ndarray) -> Estimate | None:
        """Estimate the share of ``domain`` that is also ``hits``. Both are boolean arrays with one value a point.

        Return None if no point is in the domain. The interval is Wilson's, for the size of a simple random sample with
        the same variance. If the points show no variance, Kish's effective sample size is used instead, so the interval
        never has zero width.
        """
        if not domain.any():
            return None
        weights, counts = self.weights, self.counts
        total = weights[domain].sum()
        share = float(weights[hits & domain].sum() / total)
        residuals = (hits - share) * domain
        sums, squares = (np.bincount(self.strata, values, len(counts)) for values in (residuals, residuals**2))
        variances = (squares - sums**2 / counts.clip(min=1)).clip(min=0) / (counts - 1).clip(min=1)
        # One point gives no variance, so its stratum is assumed to have the largest possible one.
        variances[(counts == 1) & (np.bincount(self.strata, domain, len(counts)) > 0)] = 0.25
        finite_correction = (1 - counts / self.pixels.clip(min=1)).clip(min=0)
        variance = float((self.areas**2 * finite_correction * variances / counts.clip(min=1)).sum() / total**2)
        size = total**2 / (weights[domain] ** 2).sum()
        if variance > 1e-14 and 0 < share < 1:
            size = share * (1 - share) / variance
        return Estimate(share, math.sqrt(variance), *wilson(share, float(size)))

    def share(self, hits: np.ndarray) -> Estimate | None:
        """Estimate the share of the whole area that is ``hits``, or return None if there is no point.

        The interval is widened to allow for any value in the strata that have no point.
        """
        found = self.ratio(hits, np.ones(len(hits), bool))
        if found is None:
            return None
        gap = self.unsampled_share
        return Estimate(found.estimate, found.se, found.low * (1 - gap), found.high * (1 - gap) + gap)
