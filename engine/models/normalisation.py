"""What a network's input is taken to be where nothing says otherwise."""

from __future__ import annotations

from collections.abc import Sequence

from ..rasters.bands import RGB
from .card import Normalisation

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_INFRARED = 0.5, 0.225


def _colours(count: int) -> int:
    return len(RGB) if count >= len(RGB) else 0


def band_names(count: int) -> list[str]:
    """Of three or more bands, the first are red, green and blue."""
    return [*RGB[: _colours(count)], *(f"band {number + 1}" for number in range(_colours(count), count))]


def usual_normalisation(count: int, colours: Sequence[Sequence[float]] = IMAGENET) -> Normalisation:
    """The means and deviations of ``colours`` for red, green and blue, and the study's infrared ones for the rest."""
    known = _colours(count)
    mean, std = ([*values[:known], *[other] * (count - known)] for values, other in zip(colours, _INFRARED))
    return Normalisation(mean=mean, std=std)
