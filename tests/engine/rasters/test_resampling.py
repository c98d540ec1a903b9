"""Resampling a raster window by window."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rasterio.windows import Window

from maptriage.engine.rasters import resampling
from maptriage.engine.rasters.reading import blocks


@given(*[st.integers(1, 60)] * 4)
def test_resampling_is_pillows_whatever_the_windows(height, width, new_height, new_width):
    values = np.random.default_rng(0).random((1, height + 2, width + 3), np.float32)

    def source(window):
        part = values[(..., *window.toslices())]
        return part, np.ones(part.shape[1:], bool)

    found = np.zeros((new_height, new_width))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resampling, "_BLOCK", 23)
        for window in blocks(found.shape, 31, 17):
            part, valid = resampling.resampled(source, Window(3, 2, width, height), found.shape, window)
            found[window.toslices()] = np.where(valid, part[0], np.nan)
    expected = Image.fromarray(values[0, 2:, 3:].copy()).resize((new_width, new_height), Image.Resampling.BILINEAR)
    np.testing.assert_allclose(found, expected, atol=1e-5)
