"""The default band names and input normalisation, for a model that does not state its own."""

from __future__ import annotations

from collections.abc import Sequence

from ..rasters.bands import RGB
from .card import Normalisation

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_INFRARED = 0.5, 0.225


def _rgb_band_count(count: int) -> int:
    return len(RGB) if count >= len(RGB) else 0


def band_names(count: int) -> list[str]:
    """Return names for ``count`` bands. If there are three or more, the first three are red, green and blue."""
    return [*RGB[: _rgb_band_count(count)], *(f"band {number + 1}" for number in range(_rgb_band_count(count), count))]


def usual_normalisation(count: int, colours: Sequence[Sequence[float]] = IMAGENET) -> Normalisation:
    """Return the default normalisation for ``count`` bands.

    Red, green and blue get the means and standard deviations in ``colours``. Every other band gets those that the
    paper's study used for infrared.
    """
    rgb_count = _rgb_band_count(count)
    mean, std = ([*values[:rgb_count], *[other] * (count - rgb_count)] for values, other in zip(colours, _INFRARED))
    return Normalisation(mean=mean, std=std)
