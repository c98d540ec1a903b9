"""An exact Gaussian process over single units. It is finer than the kinds, but suits only a few hundred."""

from __future__ import annotations

import numpy as np

from ..store.unit_features import UnitFeatures
from .clustering import LOOK_RANGE, USUAL_RATE

MOST_FINDINGS, CANDIDATES = 400, 150
_NOISE, _NOISY_PIXELS = 0.08, 5000
_HOPE = 0.26
"""Standard deviations that are added to a share, so that of two equal units the less known one comes first."""

# Prior standard deviations of what each term adds to a unit's wrong share.
_MAP, _RISK, _EDGE, _ANY_LOOK = 0.04, 0.27, 0.46, 0.07
_CLASS, _CLASS_RISK, _RUNNER_UP, _LOOK, _NEAR, _NEAR_LOOK = 0.05, 0.43, 0.05, 0.26, 0.31, 0.13
_NEAR_PIXELS = 700
_STRIP = 48


class ExactGP:
    """``look`` has a row of standardised traits for each unit."""

    def __init__(self, traits: UnitFeatures, prior: np.ndarray, look: np.ndarray) -> None:
        self._traits, self._prior, self._look = traits, prior, look

    def shares(
        self, units: np.ndarray, seen: np.ndarray, found: np.ndarray, doubt: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The expected wrong share of ``units``, and a hopeful one (Rasmussen and Williams 2006, Eq. 2.23–2.24).

        ``found`` has the shares of the units ``seen``, and ``doubt`` a variance to add to each.
        """
        both, count = np.append(seen, units), len(seen)
        kernel = self._kernel(both)
        noise = (_NOISE * self._spread(seen)) ** 2 * (1 + _NOISY_PIXELS / self._traits.pixels[seen]) + doubt
        across = kernel[:count, count:]
        gains = np.linalg.solve(kernel[:count, :count] + np.diag(noise), across)
        shares = self._prior[units] + (found - self._prior[seen]) @ gains
        deviations = np.sqrt((np.diag(kernel)[count:] - (gains * across).sum(axis=0)).clip(0))
        return shares.clip(0, 1), (shares + _HOPE * deviations).clip(0, 1)

    def _spread(self, units: np.ndarray) -> np.ndarray:
        """Doubted units differ more from what is expected than trusted ones."""
        return np.asarray((self._prior[units] / USUAL_RATE + 0.1) ** 0.3)

    def _kernel(self, units: np.ndarray) -> np.ndarray:
        """One triangle is worked out, in strips that fit the cache, and mirrored."""
        traits = self._traits
        mix = np.zeros((len(units), traits.leading[units].max() + 2))
        np.put_along_axis(mix, traits.leading[units] + 1, traits.shares[units], axis=1)
        risk, edge, spread = self._prior[units] - USUAL_RATE, np.nan_to_num(traits.edge[units]), self._spread(units)
        looks, places = (x - x.mean(axis=0) for x in (self._look[units], traits.places[units]))
        looks, places, runners_up = looks / LOOK_RANGE, places / _NEAR_PIXELS, traits.runners_up[units]
        kernel = np.empty((len(units), len(units)))
        for start in range(0, len(units), _STRIP):
            rows, cols = slice(start, start + _STRIP), slice(start, None)
            risks, edges, spreads = (values[rows, None] * values[cols] for values in (risk, edge, spread))
            alike, near = _closeness(looks[rows], looks[cols]), _closeness(places[rows], places[cols])
            rivals = runners_up[rows, None] == runners_up[cols]
            within = _CLASS**2 + _CLASS_RISK**2 * risks + _RUNNER_UP**2 * rivals + _LOOK**2 * alike
            within += near * (_NEAR**2 + _NEAR_LOOK**2 * alike)
            anywhere = _MAP**2 + _RISK**2 * risks + _EDGE**2 * edges + _ANY_LOOK**2 * alike
            strip = spreads * (anywhere + (mix[rows, 1:] @ mix[cols, 1:].T) * within)
            kernel[cols, rows], kernel[rows, cols] = strip.T, strip
        return kernel


def _closeness(rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """e to the minus distance between each point of ``rows`` and each of ``cols``."""
    squares = (rows**2).sum(axis=1)[:, None] + (cols**2).sum(axis=1) - 2 * rows @ cols.T
    return np.asarray(np.exp(-np.sqrt(np.maximum(squares, 0))))
