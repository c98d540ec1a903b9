"""The settings of the taught classifier's fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

_BLOCK_WEIGHTS = {
    "colour": 0.27,
    "texture": 0.16,
    "other bands": 0.15,
    "fine decoder": 0.2,
    "coarse decoder": 0.2,
    "fine encoder": 0.08,
    "coarse encoder": 0.12,
    "colour context": 0.06,
    "texture context": 0.06,
    "encoder context": 0.06,
    "base features": 0.3,
    "base classes": 0.2,
}


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of the fit. They were chosen on the Dubai train and val scenes and on the FLAIR tiles.

    The first four are only where ``tuning`` starts. It moves them as far as the samples give evidence for.

    Attributes:
        block_weights: The weight of each block of features in the squared distance. A block has unit variance.
        spatial: The kernel's spatial weights and length scales, as in ``Kernel.spatial``.
        noise: The variance of the noise in a label.
        scale: The factor from scores to logits.
        scale_limits: The limits of that factor. Clicks on errors are all hard cases, and would make it far too low.
        temperature: The saved model's temperature. A held-out sample is a little easier than a pixel of the map.
        prior_deviation: The standard deviation of the normal prior on the logarithm of each tuned value.
        other_bands_deviation: The same for the bands beyond the colours, which may be useless or decide everything.
        tuning_steps: The number of Adam steps in tuning.
        tuning_rate: Their size, on a logarithmic scale.
        tuning_examples: The most examples that tuning uses.
        max_centres: The most examples that are fitted exactly. More are fitted with this many inducing points.
        max_examples: The most examples that are fitted at all.
        max_squares: The most squares of ``group_side`` pixels that examples are taken from. This bounds the time.
        pool_blocks: The number of blocks of 128 pixels that the pool is drawn from.
        prior_steps: The number of EM steps that estimate the classes' shares of the photo.
        reliable_skill: The held-out skill, from 0 for guessing to 1, from which those shares are trusted in full.
        group_side: The side in pixels of the squares that split a line, polygon or raster into groups of examples.
        anchor_from: The number of samples from which the interactive fit limits what one click may change.
        anchor_limit: The share of the photos that such a click may change.
    """

    block_weights: Mapping[str, float] = field(default_factory=_BLOCK_WEIGHTS.copy)
    spatial: tuple[float, float, float, float, float] = (0.4, 0.05, 0.02, 100.0, 250.0)
    noise: float = 0.05
    scale: float = 8.0
    scale_limits: tuple[float, float] = (5.0, 25.0)
    temperature: float = 1.1
    prior_deviation: float = 1.0
    other_bands_deviation: float = 3.0
    tuning_steps: int = 12
    tuning_rate: float = 0.25
    tuning_examples: int = 500
    max_centres: int = 1500
    max_examples: int = 20_000
    max_squares: int = 1000
    pool_blocks: int = 200
    prior_steps: int = 3
    reliable_skill: float = 0.5
    group_side: int = 128
    anchor_from: int = 15
    anchor_limit: float = 0.04


DEFAULTS = Hyperparameters()
INTERACTIVE = Hyperparameters(tuning_examples=120, max_centres=500, max_examples=500)
"""The settings that keep a refit and a new map of the view within a fraction of a second."""
