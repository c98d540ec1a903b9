import numpy as np
import pytest
from scipy.special import softmax

from maptriage.engine.metrics.temperature import fit_temperature


@pytest.mark.parametrize("temperature", [0.6, 1.0, 2.5])
def test_a_known_temperature_is_recovered(temperature):
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(4, 100_000))
    labels = (logits / temperature + rng.gumbel(size=logits.shape)).argmax(axis=0)
    assert fit_temperature(np.log(softmax(logits, axis=0)), labels) == pytest.approx(temperature, rel=0.02)
