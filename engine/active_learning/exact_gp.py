"""An exact Gaussian process over single units. It is finer than the cluster GP, but suits only a few hundred units."""

from __future__ import annotations

import numpy as np

from ..store.unit_features import UnitFeatures
from .hyperparameters import Hyperparameters
from .kernel import covariance

_STRIP_ROWS = 48


class ExactGP:
    """Gaussian-process regression of the units' error rates (Rasmussen and Williams 2006, Eq. 2.23–2.24).

    ``prior`` has each unit's prior mean, and ``appearance`` has a row of appearance features for each unit.
    """

    def __init__(
        self, features: UnitFeatures, prior: np.ndarray, appearance: np.ndarray, params: Hyperparameters
    ) -> None:
        self._features, self._prior, self._appearance, self._params = features, prior, appearance, params

    def predict(
        self, units: np.ndarray, observed: np.ndarray, error_rates: np.ndarray, extra_variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the posterior mean error rates of ``units`` and their upper confidence bounds, clipped to 0 to 1.

        Ranking by the bound puts the less known of two equal units first.

        Args:
            units: The positions of the units to predict.
            observed: The positions of the units whose error rate is known.
            error_rates: The error rate of each observed unit.
            extra_variance: A variance to add to the noise of each observed unit.
        """
        params, count = self._params, len(observed)
        kernel = self._kernel(np.append(observed, units))
        size_factor = 1 + params.noise_doubling_pixels / self._features.pixels[observed]
        noise = (params.exact_noise * self._output_scale(observed)) ** 2 * size_factor + extra_variance
        cross = kernel[:count, count:]
        gains = np.linalg.solve(kernel[:count, :count] + np.diag(noise), cross)
        means = self._prior[units] + (error_rates - self._prior[observed]) @ gains
        deviations = np.sqrt((np.diag(kernel)[count:] - (gains * cross).sum(axis=0)).clip(0))
        return means.clip(0, 1), (means + params.ucb_beta * deviations).clip(0, 1)

    def _output_scale(self, units: np.ndarray) -> np.ndarray:
        """Return a factor on each unit's signal and noise. Units of high risk differ more from their prior mean."""
        params = self._params
        relative_risk = self._prior[units] / params.typical_error_rate
        return np.asarray((relative_risk + params.output_scale_offset) ** params.output_scale_exponent)

    def _kernel(self, units: np.ndarray) -> np.ndarray:
        """Return the prior covariance matrix. One triangle is computed, in strips that fit the cache, and mirrored."""
        features, params = self._features, self._params
        # Column 0 receives the shares of the class -1, which is no class, and is not used.
        class_shares = np.zeros((len(units), features.top_classes[units].max() + 2))
        np.put_along_axis(class_shares, features.top_classes[units] + 1, features.top_shares[units], axis=1)
        risk, edge = self._prior[units] - params.typical_error_rate, np.nan_to_num(features.edge[units])
        scale, runners_up = self._output_scale(units), features.runners_up[units]
        appearance = _centred(self._appearance[units]) / params.appearance_length_scale
        centres = _centred(features.centres[units]) / params.spatial_length_scale
        kernel = np.empty((len(units), len(units)))
        for start in range(0, len(units), _STRIP_ROWS):
            rows, cols = slice(start, start + _STRIP_ROWS), slice(start, None)
            strip = (scale[rows, None] * scale[cols]) * covariance(
                params.exact_kernel,
                risk=risk[rows, None] * risk[cols],
                edge=edge[rows, None] * edge[cols],
                classes=class_shares[rows, 1:] @ class_shares[cols, 1:].T,
                runner_up=runners_up[rows, None] == runners_up[cols],
                appearance=_exponential_kernel(appearance[rows], appearance[cols]),
                spatial=_exponential_kernel(centres[rows], centres[cols]),
            )
            kernel[cols, rows], kernel[rows, cols] = strip.T, strip
        return kernel


def _centred(points: np.ndarray) -> np.ndarray:
    return np.asarray(points - points.mean(axis=0))


def _exponential_kernel(rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """Return ``exp(-distance)`` between each point of ``rows`` and each of ``cols``."""
    squares = (rows**2).sum(axis=1)[:, None] + (cols**2).sum(axis=1) - 2 * rows @ cols.T
    return np.asarray(np.exp(-np.sqrt(np.maximum(squares, 0))))
