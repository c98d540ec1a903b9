"""Data augmentation of training crops. Pixels are float32 from 0 to 1, with the bands on the first axis."""

from __future__ import annotations

import numpy as np
from scipy import ndimage


def flip_turn_and_brighten(
    pixels: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Apply the augmentation of section 3.2 of the paper to a crop, and move its labels with it.

    Each of two flips has a probability of 0.5. There are 0–3 quarter turns, and the brightness is scaled by 0.8–1.2.
    """
    for axis in (-1, -2):
        if rng.random() < 0.5:
            pixels, labels = np.flip(pixels, axis), np.flip(labels, axis)
    turns = int(rng.integers(4))
    pixels, labels = np.rot90(pixels, turns, (-2, -1)), np.rot90(labels, turns)
    return np.clip(pixels * rng.uniform(0.8, 1.2), 0, 1), labels


def random_zoom(jitter: float, rng: np.random.Generator) -> float:
    """Draw a zoom factor between 1 / ``jitter`` and ``jitter``, most often near 1."""
    return float(jitter ** rng.triangular(-1, 0, 1))


def vary_colors(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Imitate another camera, light and processing: stretch, gamma, saturation, colour cast, haze and sharpness."""

    def per_band(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, (len(pixels), 1, 1))

    if rng.random() < 0.4:
        # Producers stretch each sheet's histogram, which makes a dark forest bright. The gain is capped so that
        # open water and bare sand do not become noise.
        low, high = np.quantile(pixels[:, ::4, ::4], (0.01, 0.99))
        gain = min(rng.uniform(0.7, 1.0) / max(high - low, 1e-3), 3.0)
        pixels = (pixels - low) * gain + low * rng.uniform(0, 1) / max(gain, 1.0)
    pixels = np.clip(pixels, 0, 1) ** (np.exp(rng.uniform(-0.55, 0.4)) * per_band(0.92, 1.08))
    grey = pixels.mean(axis=0)
    pixels = (grey + (pixels - grey) * np.exp(rng.uniform(-0.5, 0.5))) * per_band(0.92, 1.08)
    if rng.random() < 0.5:
        haze = rng.uniform(0, 0.25) * per_band(0.5, 1.5)
        pixels = haze + pixels * (1 - haze)
    if rng.random() < 0.5:
        blurred = ndimage.gaussian_filter(pixels, (0, 1, 1))
        pixels = pixels + (pixels - blurred) * rng.uniform(-1, 1.5)
    return np.asarray(np.clip(pixels, 0, 1), np.float32)
