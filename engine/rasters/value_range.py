"""Detecting a photo's bit depth from its values, to know which value is full brightness."""

from __future__ import annotations

import numpy as np

MAX_NEGATIVE_SHARE = 0.05
"""Negative values count as black. A photo with more than this share of them causes a warning."""
_FULL_SCALES = (255.0, 1023.0, 2047.0, 4095.0, 16383.0, 65535.0)
_OUTLIER_SHARE = 0.005
"""Glints and hot pixels up to this share of a photo are clipped, so that they do not darken the rest."""


class ValueRange:
    """An accumulator of pixel values that estimates a photo's value of full brightness.

    ``bits`` is the bit depth that the file states, if it states one. Only depths from 9 to 15 are used.
    """

    def __init__(self, bits: int | None = None) -> None:
        self._scales = [2.0**bits - 1] if bits and 8 < bits < 16 else [1.0, *_FULL_SCALES]
        self._count, self._negative, self._above = 0, 0, np.zeros(len(self._scales))
        self._brightest, self._bits_used, self._stretched_bytes = 0.0, 0, True

    def add(self, values: np.ndarray) -> None:
        """Include more pixel values, all of which must be valid."""
        is_integer = values.dtype.kind != "f"
        self._count += values.size
        self._negative += int(np.count_nonzero(values < 0))
        self._brightest = max(self._brightest, float(values.max(initial=0)))
        self._bits_used |= int(np.bitwise_or.reduce(values, axis=None)) if is_integer else 1
        self._stretched_bytes = self._stretched_bytes and values.dtype == np.uint16 and not (values % 257).any()
        for index, scale in enumerate(self._scales):
            # Floats may overshoot 1 and 255, as resampling makes them.
            slack = 1.5 if not is_integer and scale <= 255 else 1
            self._above[index] += values.size if is_integer and scale == 1 else np.count_nonzero(values > slack * scale)

    @property
    def negative_share(self) -> float:
        """The fraction of the values that are below 0."""
        return self._negative / max(1, self._count)

    def full_scale(self) -> float:
        """Return the top of the smallest usual range that holds the values, or else the largest value.

        Eight-bit data that was multiplied by 257, or shifted left, gets 255 multiplied or shifted in the same way.
        """
        if self._stretched_bytes and self._brightest:
            return _FULL_SCALES[-1]
        fitting = (scale for scale, above in zip(self._scales, self._above) if above <= _OUTLIER_SHARE * self._count)
        scale = next(fitting, self._brightest) if self._count else _FULL_SCALES[0]
        shifted_bits = int(scale) >> 8
        return scale - shifted_bits if scale in _FULL_SCALES and not self._bits_used & shifted_bits else scale


def scale_for(found: float, trained: float | None) -> float:
    """Choose between the full scale ``found`` in a photo and the one that the model was ``trained`` with.

    The model's scale is kept for a photo that is merely darker, but not for one that plainly has another bit depth.
    """
    return trained if trained and trained / 10 < found <= _next_usual(trained) else found


def _next_usual(scale: float) -> float:
    return next((usual for usual in (1.0, *_FULL_SCALES) if usual >= scale), np.inf)
