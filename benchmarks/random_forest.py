"""The baseline for teaching: scikit-learn's random forest on each pixel's colour and texture."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import rasterio
from scipy import ndimage
from sklearn.ensemble import RandomForestClassifier

from .teaching_data import LabelledPhotos

SCALES = (2, 4, 8, 16)
STEP = 4
"""The forest maps every fourth pixel of every fourth row, which is scored in place of all pixels."""


class Forest:
    """A forest of 100 trees on every band, with its local mean, deviation and gradient at four Gaussian scales."""

    def __init__(self, data: LabelledPhotos) -> None:
        self._data, self._features = data, np.stack([_features(photo) for photo in data.photos])

    def scores(self, points: np.ndarray, seed: int) -> tuple[float, float, float]:
        """Fit the forest to the pixels ``points``, and return ``LabelledPhotos.scores`` of its map."""
        data, pixels = self._data, tuple(points.T)
        forest = RandomForestClassifier(random_state=seed).fit(self._features[pixels], data.labels[pixels])
        lattice, labels = self._features[:, ::STEP, ::STEP], data.labels[:, ::STEP, ::STEP]
        mapped = forest.predict(lattice.reshape(labels.size, -1)).reshape(labels.shape)
        return LabelledPhotos(data.name, data.photos, labels).scores(mapped)


def _features(photo: Path) -> np.ndarray:
    """Return the features of a photo, of shape (row, column, feature)."""
    with rasterio.open(photo) as dataset:
        bands = dataset.read().astype(np.float32)
    layers = list(bands)
    for band in bands:
        gradient = np.hypot(*np.gradient(band))
        for sigma in SCALES:
            mean, square, edges = (ndimage.gaussian_filter(x, sigma, truncate=3) for x in (band, band**2, gradient))
            layers += [mean, np.sqrt(np.maximum(square - mean**2, 0)), edges]
    return np.stack(layers, axis=2, dtype=np.float16)
