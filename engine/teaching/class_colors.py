"""Default colours for new classes, which stay distinct from each other when they are laid over a dark photo."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

_RED, _GREEN, _BLUE, _YELLOW, _WHITE = "#ff3b30", "#00c853", "#2979ff", "#ffe600", "#f5f5f5"
_MAGENTA, _CYAN, _ORANGE, _VIOLET, _LIME = "#ff4fd8", "#00e5ff", "#ff9100", "#a259ff", "#b2ff59"
_PALETTE = (_MAGENTA, _YELLOW, _CYAN, _ORANGE, _VIOLET, _WHITE, _RED, _GREEN, _BLUE, _LIME)
"""The colours that readers associate with no land cover come first, to leave the others for the names below."""
_CONVENTIONS = (
    (r"\b(water|rivers?|lakes?|sea|ponds?|pools?)\b|수역|하천|호수|바다|^물$", (_BLUE, _CYAN)),
    (r"\b(forests?|trees?|wood\w*|vegetation|mangroves?)\b|산림|나무|식생|숲", (_GREEN, _LIME)),
    (r"\b(grass\w*|meadows?|lawns?|pastures?)\b|초지|잔디", (_LIME, _GREEN)),
    (r"\b(buildings?|built|roofs?|houses?|urban)\b|건물|주거", (_RED, _MAGENTA)),
    (r"\b(roads?|streets?|paved|pavement|asphalt)\b|도로", (_WHITE, _VIOLET)),
    (r"\b(crop\w*|farm\w*|fields?|arable)\b|농경|농지|^논$|^밭$", (_YELLOW, _ORANGE)),
    (r"\b(bare|soil|sand)\b|나지", (_ORANGE, _YELLOW)),
)
_LEVELS = (0, 64, 128, 192, 255)
_LEAST_BRIGHTNESS = 110
_DISTINCT = 130.0


def default_color(name: str, taken: Sequence[str]) -> str:
    """Return a bright colour for a new class that differs from the colours ``taken``. All are ``#rrggbb``.

    A name such as "Water" gets its conventional colour if that is free.
    """
    usual = [color for pattern, colors in _CONVENTIONS if re.search(pattern, name.casefold()) for color in colors]

    def clearance(color: str) -> float:
        return min((color_distance(color, other) for other in taken), default=math.inf)

    free = next((color for color in (*usual, *_PALETTE) if clearance(color) >= _DISTINCT), None)
    return free or max(_bright_colors(), key=clearance)


def color_distance(first: str, second: str) -> float:
    """Return the "redmean" approximation of how different two colours look, from 0 to about 765."""
    one, other = bytes.fromhex(first[1:]), bytes.fromhex(second[1:])
    mean_red = (one[0] + other[0]) / 512
    weights = 2 + mean_red, 4, 3 - mean_red
    return math.sqrt(sum(weight * (a - b) ** 2 for weight, a, b in zip(weights, one, other)))


def _bright_colors() -> list[str]:
    colors = ((red, green, blue) for red in _LEVELS for green in _LEVELS for blue in _LEVELS)
    bright = (
        x for x in colors if max(x) >= _LEVELS[-2] and 0.3 * x[0] + 0.59 * x[1] + 0.11 * x[2] >= _LEAST_BRIGHTNESS
    )
    return ["#" + bytes(color).hex() for color in bright]
