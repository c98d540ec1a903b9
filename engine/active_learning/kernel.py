"""The covariance function that the cluster GP and the exact GP share.

Both model the residual, which is a unit's true error rate minus its prior mean. They differ in these ways:

- Each has its own amplitudes.
- The cluster GP compares the mean features of clusters, and adds a linear trend in appearance. A cluster has no
  position, so the ranker adds the effect of neighbourhoods afterwards.
- The exact GP compares single units. It adds the spatial terms and an appearance term that crosses classes, and it
  scales the result by each unit's prior mean.
- Two units without a runner-up match in the exact GP, but not in the cluster GP.
"""

from __future__ import annotations

import numpy as np

from .hyperparameters import KernelAmplitudes


def covariance(
    amplitudes: KernelAmplitudes,
    *,
    risk: np.ndarray,
    edge: np.ndarray,
    classes: np.ndarray,
    runner_up: np.ndarray,
    appearance: np.ndarray,
    trend: np.ndarray | float = 0.0,
    spatial: np.ndarray | float = 0.0,
) -> np.ndarray:
    """Combine base kernels into the prior covariance of the residuals. Each has one value for each pair of inputs.

    Args:
        amplitudes: The standard deviation of each term.
        risk: The products of the centred prior means.
        edge: The products of the shares of boundary pixels.
        classes: The dot products of the class shares.
        runner_up: The dot products of the runner-up shares. For single units, this is 1 where they match.
        appearance: The exponential (Matérn 1/2) kernel on the appearance features.
        trend: The dot products of the appearance features.
        spatial: The exponential kernel on position.
    """
    across_classes = (
        amplitudes.bias**2
        + amplitudes.risk**2 * risk
        + amplitudes.edge**2 * edge
        + amplitudes.appearance**2 * appearance
    )
    within_class = (
        amplitudes.class_bias**2
        + amplitudes.class_risk**2 * risk
        + amplitudes.class_runner_up**2 * runner_up
        + amplitudes.class_trend**2 * trend
        + amplitudes.class_appearance**2 * appearance
        + spatial * (amplitudes.class_spatial**2 + amplitudes.class_spatial_appearance**2 * appearance)
    )
    return np.asarray(across_classes + classes * within_class)
