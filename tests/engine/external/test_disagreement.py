"""Risk and the alternative class, checked against their definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maptriage.engine.external.disagreement import risk_and_alternative


@given(st.integers(0, 2**31))
def test_risk_and_suggestion_follow_their_definition(seed):
    rng = np.random.default_rng(seed)
    pairs, indices = rng.random((4, 5)) < 0.3, rng.integers(0, 4, (1, 12)).astype(np.uint8)
    values = rng.dirichlet([0.5] * 5, (1, 12)).transpose(2, 0, 1).astype(np.float32)
    (risk,), other = risk_and_alternative(indices, values, pairs, ["risk"], map_is_independent=True)
    sets = [set(np.flatnonzero(row)) for row in pairs]
    for pixel, index in enumerate(indices[0]):
        own = sum(values[band, 0, pixel] for band in sets[index])
        others = [sum(values[band, 0, pixel] for band in theirs - sets[index]) for theirs in sets]
        assert risk[0, pixel] == pytest.approx(1 - own if sets[index] else 0, abs=1e-6)
        assert other[0, pixel] == (np.argmax(others) if sets[index] and max(others) > own else 255)
