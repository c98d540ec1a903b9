"""The hyperparameters of the active-learning ranker, and where their default values come from.

The ranker models a unit's *error rate*, which is the share of its pixels that are wrong. Every amplitude and noise
level below is a standard deviation on that scale, from 0 to 1.

The defaults were selected on the Dubai val scene, mapped by the starter model, and on the train scenes, each mapped by
a briefly trained model that had not seen it. The project's records name those scenes and nothing more: they hold no
search script and no objective, and do not say which of the values were varied. So treat each default as a chosen value,
and not as a maximum-likelihood estimate. Nothing here is fitted during a review.

``python -m benchmarks.fit_ranker`` scores other values on the same scenes. It did not produce the defaults.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class KernelAmplitudes:
    """The signal standard deviation of each term of ``kernel.covariance``. Zero switches a term off.

    The terms whose names start with ``class_`` act only between units that contain the same classes.

    Attributes:
        bias: A constant kernel, for an offset of the whole map.
        risk: A linear kernel on the prior mean, for a model that is overconfident or underconfident.
        edge: A linear kernel on the share of pixels that lie on a class boundary.
        appearance: An exponential kernel on the appearance features.
        class_bias: A constant kernel, for an offset of each class.
        class_risk: A linear kernel on the prior mean.
        class_runner_up: A categorical kernel on the runner-up class.
        class_trend: A linear kernel on the appearance features. The exact GP does not use it.
        class_appearance: An exponential kernel on the appearance features.
        class_spatial: An exponential kernel on position. The cluster GP does not use it.
        class_spatial_appearance: The product of the last two kernels. The cluster GP does not use it.
    """

    bias: float
    risk: float
    edge: float
    appearance: float
    class_bias: float
    class_risk: float
    class_runner_up: float
    class_trend: float
    class_appearance: float
    class_spatial: float
    class_spatial_appearance: float


@dataclass(frozen=True)
class Hyperparameters:
    """All settings that affect the order of ``GPRanker``."""

    # The prior mean is a unit's mean risk, if the queue has one.
    fallback_error_rate: float = 0.1
    """Without a risk, the prior mean is this rate plus the unit's share of boundary pixels."""
    max_fallback_error_rate: float = 0.5
    """The upper limit of that sum."""
    typical_error_rate: float = 0.25
    """The prior mean on which the linear risk kernels are centred."""

    # The kernel.
    cluster_kernel: KernelAmplitudes = KernelAmplitudes(
        bias=0.04,
        risk=0.3,
        edge=0.4,
        appearance=0,
        class_bias=0.07,
        class_risk=0.4,
        class_runner_up=0.06,
        class_trend=0.015,
        class_appearance=0.22,
        class_spatial=0,
        class_spatial_appearance=0,
    )
    """The amplitudes of the GP over clusters."""
    exact_kernel: KernelAmplitudes = KernelAmplitudes(
        bias=0.04,
        risk=0.27,
        edge=0.46,
        appearance=0.07,
        class_bias=0.05,
        class_risk=0.43,
        class_runner_up=0.05,
        class_trend=0,
        class_appearance=0.26,
        class_spatial=0.31,
        class_spatial_appearance=0.13,
    )
    """The amplitudes of the exact GP over single units."""
    appearance_length_scale: float = 2.2
    """The length scale of the exponential kernel on the weighted appearance features."""
    spatial_length_scale: float = 700
    """The length scale of the exact GP's exponential kernel on position, in pixels."""
    output_scale_offset: float = 0.1
    """The exact GP scales a unit's signal and noise by ``(prior mean / typical_error_rate + offset) ** exponent``."""
    output_scale_exponent: float = 0.3
    """The exponent of that scale. Zero gives all units the same scale."""

    # The appearance features are standardised and then multiplied by these weights, which are inverse length scales as
    # in automatic relevance determination (ARD).
    brightness_weight: float = 2.3
    red_blue_weight: float = 1.6
    greenness_weight: float = 1.5
    contrast_weight: float = 0.55
    risk_weight: float = 0.3
    edge_weight: float = 0.5
    size_weight: float = 0.7
    brightness_floor: float = 0.15
    """The share of the mean brightness that is added below each colour ratio, so that dark noise is not read as hue."""
    contrast_offset: float = 0.1
    """What is added to the contrast, in brightness floors, before its logarithm is taken."""
    size_offset: float = 1000
    """The pixels that are added to a unit's size before its logarithm is taken."""

    # The likelihood is Gaussian, with a variance that differs between units (heteroscedastic noise).
    cluster_noise: float = 0.1
    """The noise standard deviation of a large unit about its cluster and neighbourhood."""
    exact_noise: float = 0.08
    """The noise standard deviation of a large unit in the exact GP."""
    noise_doubling_pixels: float = 5000
    """The unit size at which both noise variances double. Smaller units are noisier still."""
    unmeasured_excess: float = 0.3
    """What is added to the prior mean where a reviewer found errors and gave no amount."""
    unmeasured_extra_variance: float = 1
    """The extra noise variance of such a unit, as a multiple of its usual variance in the cluster GP."""
    overlook_rate: float = 0.1
    """The assumed chance that a reviewer calls a unit with errors correct."""
    overlook_pseudo_count: float = 5
    """The units with errors that each class is assumed to have, beyond those that were found."""
    overlook_noise: float = 3
    """The extra noise standard deviation of a unit that was surely overlooked, as a multiple of its prior mean."""

    # The clusters have the role that inducing points have in a sparse GP.
    clusters: int = 160
    """The most clusters, besides one more for each class. In a shorter queue each distinct unit is its own cluster."""
    cluster_sample: int = 6000
    """The most units, evenly spaced by rank, from which the cluster centres are chosen."""
    cluster_runner_up_weight: float = 0.5
    """The weight of the runner-up class in the distance between units, for clustering only."""
    cluster_purity_weight: float = 2
    """The weight of the share of a unit's commonest class in that distance."""

    # A neighbourhood adds a spatial random effect to the cluster GP.
    neighbourhood_amplitude: float = 0.15
    """The prior standard deviation of that effect. It must be positive."""
    neighbourhood_pixels: float = 768
    """The side of a square neighbourhood."""
    neighbourhood_grids: int = 3
    """The number of shifted grids of neighbourhoods, whose effects are averaged."""

    # Exploration, which the dock shows as spot checks.
    spot_check_every: int = 3
    """At most one unit in this many is chosen for its exploration bonus."""
    exploration_weight: float = 0.04
    """The exploration bonus, as a fraction of the unreviewed pixels in correlated clusters."""
    exploration_horizon_pixels: float = 5e7
    """A larger map is scaled down to this many pixels when the bonus is computed."""
    exploration_max_error_rate: float = 1 / 3
    """A cluster's part in the bonus falls linearly to zero at this expected error rate."""
    exploration_variance_exponent: float = 3
    """A cluster's part in the bonus is multiplied by its ratio of posterior to prior variance, to this power."""

    # Exact re-ranking.
    exact_max_observations: int = 400
    """The exact GP takes cubic time, so it is used only up to this many observed units."""
    exact_candidates: int = 150
    """How many of the first units the exact GP reorders."""
    ucb_beta: float = 0.26
    """The posterior standard deviations that are added to the mean in the upper confidence bound (UCB)."""

    # The search for units that are similar to some examples.
    similarity_exponent: float = 4
    """The power to which the prior correlation with an example is raised."""
    similarity_runner_up_bonus: float = 1
    """The relative gain in score of a unit whose runner-up is the examples' true class."""


DEFAULTS = Hyperparameters()
