"""The group sequential test behind a verdict: the sizes of its planned looks, and the critical value of each.

The chance of passing a map that is just under its target is spent over the looks (Lan and DeMets 1983, "Discrete
sequential boundaries for clinical trials"). Most of it goes to the first look, which is often the only one. The rest
lasts for any number of looks. A fail is tested in the same way, with a chance of its own.
"""

from __future__ import annotations

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

FALSE_PASS_RATE = 0.03
"""The stated bound on that chance. It leaves room above ``ALPHA``, since counts are only roughly normal."""
ALPHA = 0.025
FIRST_ALPHA = 0.0165
_GRID_POINTS, _GRID_START = 300, -6.0


def look_multiple(look: int) -> float:
    """Return the size of a look as a multiple of the first one's: 1, 1.5, 2, 3, 4, 6 and so on. Looks count from 1."""
    doublings, half = divmod(look - 1, 2)
    return float(2**doublings * (1 + half / 2))


def alpha_spent(look: int) -> float:
    """Return the chance of a false pass at any look up to this one."""
    return ALPHA - (ALPHA - FIRST_ALPHA) * 4 / (look + 3)


def critical_value(look: int) -> float:
    """Return by how many standard errors the accuracy must clear its target at a look."""
    return _boundary(look)[0]


def confidence_level(look: int) -> float:
    """Return the level of the two-sided confidence interval that must clear the target at a look."""
    return 2 * NormalDist().cdf(critical_value(look)) - 1


@lru_cache(maxsize=64)
def _boundary(look: int) -> tuple[float, np.ndarray, np.ndarray]:
    """Return a look's critical value, and the distribution of its statistic among the audits that have not passed.

    The distribution is a grid of values with their probabilities. Each look's follows from the one before by numerical
    integration (Armitage, McPherson and Rowe 1969).
    """
    if look == 1:
        means, masses, spread, spent = np.zeros(1), np.ones(1), 1.0, FIRST_ALPHA
    else:
        _, values, masses = _boundary(look - 1)
        correlation = math.sqrt(look_multiple(look - 1) / look_multiple(look))
        means, spread = correlation * values, math.sqrt(1 - correlation**2)
        spent = alpha_spent(look) - alpha_spent(look - 1)
    low, high = 0.0, 8.0
    for _ in range(24):
        middle = (low + high) / 2
        tails = [math.erfc(x) / 2 for x in ((middle - means) / spread / math.sqrt(2)).tolist()]
        low, high = (middle, high) if masses @ tails > spent else (low, middle)
    step = (high - _GRID_START) / _GRID_POINTS
    grid = _GRID_START + step * (np.arange(_GRID_POINTS) + 0.5)
    densities = np.exp(-(((grid[:, None] - means) / spread) ** 2) / 2) / (spread * math.sqrt(2 * math.pi))
    return high, grid, densities @ masses * step
