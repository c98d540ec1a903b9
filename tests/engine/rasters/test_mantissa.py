import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from maptriage.engine.rasters.mantissa import round_mantissa


@given(st.floats(2**-60, 8, width=32), st.integers(8, 23))
def test_rounding_clears_the_low_bits_within_the_stated_relative_error(value, bits):
    (rounded,) = round_mantissa(np.array([value]), bits)
    assert abs(float(rounded) - value) <= value * 2.0 ** -(bits + 1)
    assert rounded.view(np.uint32) % 2 ** (23 - bits) == 0
