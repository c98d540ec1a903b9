"""How a map's classes are drawn over a photo, so that they stay distinct over dark ground such as forest or asphalt.

Over dark ground, a see-through dark green is hardly there, and a pale sand colour looks grey. For display, dark colours
are therefore brightened and pale ones saturated, and each area has a border in its own colour. The legend itself never
changes.
"""

from __future__ import annotations

import colorsys
from functools import lru_cache
from itertools import combinations

import numpy as np
from qgis.PyQt.QtGui import QColor, QImage

from ...engine.teaching.class_colors import color_distance

_GAINS = (1.7, 1.5, 1.3, 1.15)
_DISTINCT = 130.0
"""The ``color_distance`` below which brightening must not bring two colours any closer."""
_FULL_GAIN_OPACITY = 0.6
_FULL_SATURATION = 0.5
_BAND_PIXELS = 3


@lru_cache(maxsize=8)
def display_colours(colours: tuple[str, ...], opacity: float) -> tuple[str, ...]:
    """Return the ``#rrggbb`` colours in which to draw a legend's ``colours`` at an ``opacity`` from 0 to 1.

    Each keeps its hue, and greys stay as they are. An opaque map has exactly the legend's colours.
    """
    gain = 1 + (_safe_gain(colours) - 1) * min(1.0, (1 - opacity) / (1 - _FULL_GAIN_OPACITY))
    return tuple(_brightened(colour, gain) for colour in colours)


def translucent(classes: QImage, opacity: float) -> QImage:
    """Return a copy of an ARGB32 image of opaque classes, with a fill of this ``opacity`` and opaque borders.

    A band inside each border is stronger than the fill, so that narrow areas show their colour too.
    """
    image = classes.copy()
    if image.isNull():
        return image
    memory = image.bits()
    memory.setsize(image.sizeInBytes())
    pixels = np.frombuffer(memory, np.uint32).reshape(image.height(), -1)
    alpha = np.full(pixels.shape, round(255 * opacity), np.uint8)
    if opacity:
        np.copyto(alpha, np.uint8(round(255 * opacity * (2 - opacity))), where=_near_border(pixels, _BAND_PIXELS))
    np.copyto(alpha, np.uint8(255), where=_near_border(pixels, 1))
    # Mapped pixels are opaque and the rest clear, so masking sets the alpha of the former alone.
    pixels &= alpha.astype(np.uint32) << 24 | 0xFFFFFF
    return image


def _near_border(pixels: np.ndarray, distance: int) -> np.ndarray:
    """Return where a pixel differs from the one ``distance`` pixels above, below, left or right of it."""
    near = np.zeros(pixels.shape, bool)
    for first, second in ((np.s_[distance:], np.s_[:-distance]), (np.s_[:, distance:], np.s_[:, :-distance])):
        differs = pixels[first] != pixels[second]
        near[first] |= differs
        near[second] |= differs
    return near


@lru_cache(maxsize=4)
def _safe_gain(colours: tuple[str, ...]) -> float:
    """Return the largest gain that keeps classes apart which differ only in brightness, such as two kinds of forest."""
    needed = [min(_DISTINCT, color_distance(*pair)) for pair in combinations(colours, 2)]
    for gain in _GAINS:
        pairs = combinations([_brightened(colour, gain) for colour in colours], 2)
        if all(color_distance(*pair) >= 0.9 * least for pair, least in zip(pairs, needed)):
            return gain
    return 1.0


def _brightened(colour: str, gain: float) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*QColor(colour).getRgbF()[:3])
    value = min(1.0, value * (1 + (gain - 1) * min(1.0, saturation / _FULL_SATURATION)))
    saturation = max(saturation, min(_FULL_SATURATION, saturation * gain**2))
    return "#" + bytes(round(255 * part) for part in colorsys.hsv_to_rgb(hue, saturation, value)).hex()
