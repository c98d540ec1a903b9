"""Rounding floats to fewer mantissa bits, so that they compress better."""

from __future__ import annotations

import numpy as np


def round_mantissa(values: np.ndarray, bits: int) -> np.ndarray:
    """Return the nearest float32 values that use only ``bits`` mantissa bits.

    The relative error is at most 2 ** -(bits + 1).
    """
    step = 1 << (23 - bits)
    raw = np.ascontiguousarray(values, np.float32).view(np.uint32)
    return np.asarray((raw + np.uint32(step // 2)) & np.uint32(2**32 - step)).view(np.float32)
