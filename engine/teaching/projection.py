"""Fitting a ``FeatureExtractor`` to photos, without labels: the bands' gains and each block's principal components."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

from ..models.taught.features import CONTEXT_BLOCKS, FeatureExtractor, RawBlocks

_DIM_BELOW, _BRIGHTENED_TO = 0.4, 0.8
"""A band that stays below the first fraction of full scale is stretched so that it reaches the second."""


def fit_gains(extractor: FeatureExtractor, pixels: Tensor) -> None:
    """Stretch bands that use little of their range, given pixels (band, pixel). Red, green and blue share one gain."""
    brightest = pixels[:, :: 1 + pixels.shape[1] // 50_000].quantile(0.995, dim=1)
    if len(brightest) >= 3:
        brightest[:3] = brightest[:3].max()
    is_dim = (brightest > 0) & (brightest < _DIM_BELOW)
    extractor.gains.copy_(torch.where(is_dim, _BRIGHTENED_TO / brightest, 1.0)[:, None, None])


def fit_projections(extractor: FeatureExtractor, patches: Sequence[RawBlocks], valid: Sequence[Tensor]) -> None:
    """Set each block's projection to its half-whitened principal components, scaled to a total variance of 1.

    Half whitening divides a component by the square root of its standard deviation. That lets small components count
    without raising noise to the level of the large ones.

    Args:
        extractor: The extractor to change.
        patches: The raw blocks of some windows of the photos, each as a batch of one.
        valid: Each window's mask of valid cells.
    """
    for name in extractor.projections:
        parts = [
            torch.cat([part[0][:, mask] for part, mask in zip(across, valid)], dim=1)
            for across in zip(*(patch[name] for patch in patches))
        ]
        # Each part gets a total variance of 1. The floor keeps the noise of a nearly constant band small.
        deviations = torch.stack([part.var(dim=1, correction=0).sum().sqrt() for part in parts])
        deviations = deviations.clamp(min=max(0.02 * float(deviations.median()), 1e-4))
        scales = (1 / deviations).repeat_interleave(torch.tensor([len(part) for part in parts]))
        values = torch.cat(parts)
        mean = values.mean(dim=1)
        centred = (values - mean[:, None]) * scales[:, None]
        variances, vectors = torch.linalg.eigh((centred @ centred.T).double() / centred.shape[1])
        count = extractor.sizes[name]
        variances, vectors = variances.flip(0)[:count].float(), vectors.flip(1)[:, :count].float()
        variances = variances.clamp(min=max(1e-4 * float(variances[0]), 1e-4))
        weight = (vectors * variances**-0.25).T * scales / variances.sqrt().sum().sqrt()
        extractor.projections[name].load_state_dict({"weight": weight, "bias": -weight @ mean})
    extractor.context_scales.fill_(1)
    features = torch.cat([extractor.project(patch)[0][mask] for patch, mask in zip(patches, valid)])
    blocks = dict(zip(extractor.sizes, torch.split(features, list(extractor.sizes.values()), dim=1)))
    variances = torch.stack([blocks[name].var(dim=0, correction=0).sum() for name in CONTEXT_BLOCKS])
    extractor.context_scales.copy_(variances.clamp(min=0.05).rsqrt())
