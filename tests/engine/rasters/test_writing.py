import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import listing

from maptriage.engine import segment
from maptriage.engine.rasters.writing import is_whole, round_mantissa


@given(st.floats(2**-60, 8, width=32), st.integers(8, 23))
def test_rounding_keeps_its_promise(value, bits):
    (rounded,) = round_mantissa(np.array([value]), bits)
    assert abs(float(rounded) - value) <= value * 2.0 ** -(bits + 1)
    assert rounded.view(np.uint32) % 2 ** (23 - bits) == 0


def test_a_cut_output_is_not_taken_for_finished(photo, small, tmp_path):
    (sheet,) = segment(photo, tmp_path / "out", **small).sheets
    assert is_whole(sheet.uncertainty)
    sheet.uncertainty.write_bytes(sheet.uncertainty.read_bytes()[:-100])
    assert not is_whole(sheet.uncertainty)
    assert not segment(photo, tmp_path / "out", overwrite=True, **small).sheets[0].skipped
    assert is_whole(sheet.uncertainty)
    assert len(listing(tmp_path / "out")) == 3
