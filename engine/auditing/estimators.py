"""Proportions from a stratified random sample, with 95% intervals.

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
    """A value, its standard error, and the ends of its 95% interval."""

    estimate: float
    se: float
    low: float
    high: float

    def scaled(self, factor: float) -> Estimate:
        return Estimate(self.estimate * factor, self.se * factor, self.low * factor, self.high * factor)


def wilson(share: float, size: float) -> tuple[float, float]:
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    half = Z * math.sqrt(share * (1 - share) * size + Z**2 / 4) / (size + Z**2)
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))


@dataclass(frozen=True)
class StratifiedSample:
    """``strata`` has each point's stratum, as an index into the strata's ``areas`` and ``pixels``."""

    strata: np.ndarray
    areas: np.ndarray
    pixels: np.ndarray

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.strata, minlength=len(self.areas))

    @property
    def unsampled_share(self) -> float:
        return float(self.areas[self.counts == 0].sum() / self.areas.sum())

    @property
    def weights(self) -> np.ndarray:
        """The area that each point stands for."""
        return np.asarray(self.areas[self.strata] / self.counts[self.strata])

    def ratio(self, hits: np.ndarray, domain: np.ndarray) -> Estimate | None:
        """The share of ``domain`` that is ``hits``, or None if no point is in the domain.

        The interval is Wilson's, on the size of a simple random sample with the same variance. Where the points show
        no variance, that size is Kish's, so the interval never collapses.
        """
        if not domain.any():
            return None
        weights, counts = self.weights, self.counts
        total = weights[domain].sum()
        share = float(weights[hits & domain].sum() / total)
        residuals = (hits - share) * domain
        sums, squares = (np.bincount(self.strata, values, len(counts)) for values in (residuals, residuals**2))
        variances = (squares - sums**2 / counts.clip(min=1)).clip(min=0) / (counts - 1).clip(min=1)
        # One point shows no spread, so its stratum is given the largest that there can be.
        variances[(counts == 1) & (np.bincount(self.strata, domain, len(counts)) > 0)] = 0.25
        finite_correction = (1 - counts / self.pixels.clip(min=1)).clip(min=0)
        variance = float((self.areas**2 * finite_correction * variances / counts.clip(min=1)).sum() / total**2)
        size = total**2 / (weights[domain] ** 2).sum()
        if variance > 1e-14 and 0 < share < 1:
            size = share * (1 - share) / variance
        return Estimate(share, math.sqrt(variance), *wilson(share, float(size)))

    def share(self, hits: np.ndarray) -> Estimate | None:
        """The share of the whole area. The interval allows for anything in the strata that have no point."""
        found = self.ratio(hits, np.ones(len(hits), bool))
        if found is None:
            return None
        gap = self.unsampled_share
        return Estimate(found.estimate, found.se, found.low * (1 - gap), found.high * (1 - gap) + gap)
