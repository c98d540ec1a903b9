"""The fitted weights of the signals. ``python -m benchmarks.fit_suggestions`` prints both tables.

They were fitted on parts of the Dubai train scenes and on FLAIR tiles, and on no val or test scene.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

_PIXELS = {
    "constant": ((-3.27, -1.7), (-4.23, -4.24)),
    "is runner-up": ((2.38, 1.02), (0.0, 0.0)),
    "log-odds of the risk": ((0.2, -1.42), (0.0, 0.0)),
    "risk if runner-up": ((-3.34, -1.57), (0.0, 0.0)),
    "new class within 1": ((1.35, 0.47), (0.73, 0.27)),
    "new class within 3": ((0.34, 0.99), (0.16, 0.42)),
    "new class within 8": ((-0.45, -0.11), (-0.28, 0.1)),
    "old class within 1": ((-0.29, 0.23), (-0.37, 0.71)),
    "old class within 3": ((0.58, 0.04), (0.1, 0.73)),
    "old class within 8": ((-0.05, -0.07), (0.04, -0.49)),
    "share of the new class": ((0.28, -0.14), (0.35, 0.04)),
    "share of the old class": ((0.19, 0.05), (-0.2, 0.35)),
    "looks like the new class": ((5.19, 1.6), (7.94, 2.67)),
    "looks like the old class": ((2.01, 3.39), (3.36, 7.27)),
    "fixes added the new class": ((2.21, 1.75), (1.19, 1.68)),
    "fixes added the old class": ((2.13, 2.33), (1.19, 1.2)),
    "fixes of this change": ((0.32, 0.01), (0.71, 0.15)),
    "fixes of the reverse change": ((-0.19, 0.48), (0.04, 0.52)),
}
_PATCHES = {
    "constant": -0.45,
    "mean gain": 1.24,
    "size": 0.09,
    "mean gain × size": 0.04,
    "thickness": -0.24,
    "border with the old class": -0.22,
    "border with the new class": 0.75,
    "fixes of this change": 0.19,
}


@dataclass(frozen=True)
class Weights:
    """The weights of two logistic regressions: one on pixels, and one on the patches that those give.

    Attributes:
        with_model: The weights of the ``PIXEL_SIGNALS`` in the log-odds of the new class and of the old one, each
            against any third class. Their shape is (2, signal).
        without_model: The same for a map without the model's risk and runner-up.
        patches: The weights of the ``PATCH_SIGNALS`` in the log-odds that a patch improves the map.
    """

    with_model: np.ndarray
    without_model: np.ndarray
    patches: np.ndarray


_WITH_MODEL, _WITHOUT_MODEL = np.transpose(list(_PIXELS.values()), (1, 2, 0))
FITTED = Weights(_WITH_MODEL, _WITHOUT_MODEL, np.array(list(_PATCHES.values())))
