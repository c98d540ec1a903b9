"""The values of an area field: how a map measures them, which stored ones are right, and rounding new ones."""

from __future__ import annotations

import numpy as np

_AGREEMENT = 0.005
"""A stored area is right if it is off by no more than this share, besides its rounding."""
_MAX_DISTORTION = 0.02
"""A projection that distorts areas by more than this share, such as Web Mercator, is never used to measure them."""
_DIGITS, _LEAST_DECIMALS, _STORED_DECIMALS = 7, 2, 3


def rounded_areas(areas: np.ndarray) -> np.ndarray:
    """Return areas with seven significant digits, and at least two decimals."""
    decimals = _DIGITS - 1 - np.floor(np.log10(np.where(areas > 0, areas, 1)))
    scale = 10.0 ** decimals.clip(_LEAST_DECIMALS, 15)
    return np.asarray(np.rint(areas * scale) / scale)


def are_projected(stored: np.ndarray, projected: np.ndarray, ground: np.ndarray) -> bool:
    """Return whether a map's ``stored`` areas were measured in its projection, as ``ST_Area`` does, not on the ground.

    The arrays describe the same features, and a missing area is NaN.
    """
    usable = (stored > 0) & (ground > 0)
    near = usable & (np.abs(stored - projected) <= _MAX_DISTORTION * projected)
    is_fair = np.allclose(projected[usable], ground[usable], rtol=_MAX_DISTORTION, atol=0)
    # In these sums the large features decide, whose rounding is small against the projection's scale.
    is_closer = np.abs(stored - projected)[near].sum() < np.abs(stored - ground)[near].sum()
    return bool(is_fair and is_closer and near.sum() >= usable.sum() / 2)


def are_right(stored: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Return whether each ``stored`` area is the measured one, but for rounding to the decimals that they all have."""
    known = stored[np.isfinite(stored)]
    fitting = (n for n in range(_STORED_DECIMALS) if np.allclose(known, known.round(n), rtol=1e-7, atol=0))
    step = 10.0 ** -next(fitting, _STORED_DECIMALS)
    return np.asarray((stored > 0) & (np.abs(stored - areas) <= _AGREEMENT * areas + step / 2))
