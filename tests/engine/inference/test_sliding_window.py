from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from maptriage.engine.inference.sliding_window import spans, stitch
from maptriage.engine.options import InferenceOptions
from maptriage.engine.progress import Progress

layouts = st.sampled_from([(64, 0), (64, 32), (96, 32), (128, 64)])
lengths = st.integers(1, 300)


class WindowMean:
    """Passes a band through, beside a value that differs from window to window."""

    batch_size = staticmethod(lambda pixels: 2)
    margin, side_multiple = 0, 32

    def __init__(self, lookahead):
        self.lookahead = lookahead

    def start(self, windows, corners):
        assert windows.shape[2] % 32 == windows.shape[3] % 32 == 0
        results = np.concatenate([windows, np.ones_like(windows) * windows[:, :, :1, :1]], axis=1)
        for result, (top, left) in zip(results, corners, strict=True):
            result[:, :top] = result[:, :, :left] = np.nan
        return lambda: results


def stitched(pixels, valid, lookahead, **options):
    photo = SimpleNamespace(
        shape=valid.shape,
        read=lambda window: (pixels[window.toslices()][None], valid[window.toslices()]),
    )
    result, visits = np.zeros((2, *valid.shape)), np.zeros(valid.shape)
    for block in stitch(photo, WindowMean(lookahead), InferenceOptions(**options), Progress.of(None)):
        rows, cols = block.window.toslices()
        visits[rows, cols] += 1
        np.testing.assert_array_equal(block.valid, valid[rows, cols])
        if block.channels is not None:
            result[:, rows, cols] = block.channels
    assert (visits == 1).all()
    return result


@given(lengths, layouts)
def test_tapers_sum_to_one(length, layout):
    total = np.zeros(length)
    for span in spans(length, *layout):
        total[span.start : span.end] += span.taper(layout[1])
    np.testing.assert_allclose(total, 1, atol=1e-6)


@given(lengths, lengths, layouts, st.none() | st.integers(1, 5), st.integers(0, 200), st.integers(0, 4))
def test_streaming_equals_blending_the_whole_photo_at_once(height, width, layout, batch_size, collar, lookahead):
    pixels = np.random.default_rng(0).random((height, width), np.float32)
    valid = np.add(*np.indices(pixels.shape)) >= collar
    window, overlap = layout
    expected = np.zeros(pixels.shape)
    for row in spans(height, *layout):
        for col in spans(width, *layout):
            weights = np.outer(row.taper(overlap), col.taper(overlap))
            expected[row.start : row.end, col.start : col.end] += weights * pixels[row.read_start, col.read_start]
    result = stitched(pixels, valid, lookahead, window=window, overlap=overlap, batch_size=batch_size)
    np.testing.assert_allclose(result[:, valid], [pixels[valid], expected[valid]], atol=1e-5)
