import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import entr, softmax

from maptriage.engine.inference.moments import Moments, summarise
from maptriage.engine.inference.uncertainty import BlendedPrediction
from maptriage.engine.options import MEASURES


def summary(single, passes):
    single, moments = torch.tensor(single, dtype=torch.float32), None
    if len(passes):
        logits = torch.tensor(np.log2(np.add(passes, 1e-30)) + 3, dtype=torch.float32).permute(2, 0, 1, 3)
        moments = Moments.of(single, logits.split(4))
    return BlendedPrediction(summarise(single, moments).numpy(), len(single))


@given(st.integers(0, 10**6), st.integers(2, 12), st.integers(1, 20), st.floats(0.1, 6), st.floats(0.5, 2))
def test_measures_match_the_equations(seed, classes, count, sharpness, temperature):
    rng = np.random.default_rng(seed)
    logits = sharpness * rng.normal(size=(classes, 6, 7))
    single, passes = softmax(logits, axis=0), softmax(logits + rng.normal(size=(count, *logits.shape)), axis=1)
    mean = passes.mean(axis=0)
    calibrated = softmax(np.log(mean) / temperature, axis=0)
    expected = {
        "risk": 1 - calibrated.max(axis=0),
        "msp": 1 - single.max(axis=0),
        "entropy": entr(single).sum(axis=0),
        "mc_msp": 1 - mean.max(axis=0),
        "mc_entropy": entr(mean).sum(axis=0),
        "bald": entr(mean).sum(axis=0) - entr(passes).sum(axis=1).mean(axis=0),
        "std": passes.std(axis=0).max(axis=0),
    }
    block = summary(single, passes)
    assignment = block.assign_classes(temperature)
    np.testing.assert_array_equal(assignment.classes, mean.argmax(axis=0))
    np.testing.assert_array_equal(assignment.runner_up, mean.argsort(axis=0)[-2])
    for name, values in zip(MEASURES, block.measures(MEASURES, assignment)):
        power, tolerance = (2, 5e-7) if name == "std" else (1, 2e-5)  # A root magnifies rounding near 0.
        np.testing.assert_allclose(values**power, expected[name] ** power, atol=tolerance, err_msg=name)


def test_certain_pixels_have_no_uncertainty():
    certain = np.eye(3)[:, None]
    block = summary(certain, [certain] * 4)
    np.testing.assert_allclose(block.measures(MEASURES, block.assign_classes(1.0)), 0, atol=1e-10)


def test_the_threshold_writes_background_and_risk_follows():
    probabilities = np.array([[0.2, 0.1], [0.45, 0.8], [0.35, 0.1]])[:, None]
    block = summary(probabilities, [])
    assignment = block.assign_classes(1.0, threshold=0.5, background=0)
    assert assignment.classes.tolist() == [[0, 1]]
    assert assignment.runner_up[0, 0] == 1
    np.testing.assert_allclose(block.measures(["risk"], assignment), [[[0.8, 0.2]]], atol=1e-6)
