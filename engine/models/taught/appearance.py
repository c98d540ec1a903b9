"""Comparing a photo's pixel values with those of the photos that a model was taught on."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np
from rasterio.windows import Window

from ...rasters.photo import Photo
from .config import Appearance
from .places import fingerprint

_LATTICE, _PATCH = 12, 8
_LEAST_DEVIATION = 0.02
"""The least spread in any direction of colour, as a fraction of the largest. It keeps JPEG noise from counting."""
_MAX_STRANGE_SHARE, _MAX_SHIFT = 0.3, 1.5


def describe_photos(photos: Sequence[Photo]) -> Appearance | None:
    """Return the distribution of the photos' pixel values, or None if too few of the sampled pixels are valid."""
    pixels = np.concatenate([_sampled_pixels(photo, Window(0, 0, *photo.shape[::-1])) for photo in photos])
    if len(pixels) < 2:
        return None
    mean = pixels.mean(axis=0)
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(pixels.T)))
    whitening = directions / np.sqrt(variances.clip(max(_LEAST_DEVIATION**2 * variances.max(), 1e-12)))
    return Appearance(
        fingerprints=[fingerprint(photo.dataset) for photo in photos],
        mean=mean.tolist(),
        whitening=whitening.tolist(),
        limit=float(np.quantile(np.linalg.norm((pixels - mean) @ whitening, axis=1), 0.99)),
    )


def is_unlike(appearance: Appearance, photo: Photo, box: Window) -> bool:
    """Return whether a part of another photo has a very different mean colour, or many colours that were not seen."""
    pixels = _sampled_pixels(photo, box)
    if fingerprint(photo.dataset) in appearance.fingerprints or not len(pixels):
        return False
    whitened = (pixels - appearance.mean) @ np.array(appearance.whitening)
    strange_share = (np.linalg.norm(whitened, axis=1) > appearance.limit).mean()
    return bool(strange_share > _MAX_STRANGE_SHARE or np.linalg.norm(whitened.mean(axis=0)) > _MAX_SHIFT)


def _sampled_pixels(photo: Photo, box: Window) -> np.ndarray:
    """Return the valid pixels (pixel, band) of small patches on a lattice over ``box``."""
    height, width = min(_PATCH, box.height), min(_PATCH, box.width)
    tops = np.linspace(box.row_off, box.row_off + box.height - height, _LATTICE).astype(int).tolist()
    lefts = np.linspace(box.col_off, box.col_off + box.width - width, _LATTICE).astype(int).tolist()
    patches = (photo.read(Window(left, top, width, height)) for top, left in product(tops, lefts))
    return np.concatenate([pixels[:, valid].T for pixels, valid in patches]).astype(np.float64)
