"""Floats with fewer bits, which compress."""

from __future__ import annotations

import numpy as np


def round_mantissa(values: np.ndarray, bits: int) -> np.ndarray:
    """The nearest Float32 values with only ``bits`` mantissa bits. The relative error is at most 2 ** -(bits + 1)."""
    step = 1 << (23 - bits)
    raw = np.ascontiguousarray(values, np.float32).view(np.uint32)
    return np.asarray((raw + np.uint32(step // 2)) & np.uint32(2**32 - step)).view(np.float32)
