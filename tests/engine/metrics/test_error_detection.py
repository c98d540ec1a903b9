import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from maptriage.engine.metrics import error_detection


@given(st.integers(0, 999), st.sampled_from([1e-9, 1e-5, 1e-2, 2.4]), st.booleans(), st.sampled_from([0.002, 0.2]))
def test_auroc_and_auprc_from_histograms_agree_with_scikit_learn(seed, scale, tied, error_rate):
    rng = np.random.default_rng(seed)
    wrong = rng.random(50_000) < error_rate
    values = np.exp(-rng.exponential(np.where(wrong, 0.7, 2)))
    values = ((values.round(1) if tied else values) * scale).astype(np.float32)
    histogram = np.stack(
        [np.bincount(error_detection.bins_of(values[x]), minlength=error_detection.BINS) for x in (~wrong, wrong)]
    )
    assert error_detection.auroc(histogram) == pytest.approx(sk.roc_auc_score(wrong, values), abs=1e-4)
    top_k = error_detection.TopK(5000)
    for part in np.split(np.arange(len(wrong)), 10):
        top_k.add(values[part], wrong[part])
    refined = top_k.refine(histogram)
    assert refined.sum(axis=1).tolist() == histogram.sum(axis=1).tolist()
    assert error_detection.auprc(refined) == pytest.approx(sk.average_precision_score(wrong, values), abs=1e-4)


def test_merged_top_k_keeps_the_most_uncertain_pixels_exactly():
    rng = np.random.default_rng(0)
    values, wrong = rng.random(3000, np.float32) * np.repeat(np.float32([0.5, 1, 0.7]), 1000), rng.random(3000) < 0.3
    merged = error_detection.TopK(100)
    for part in np.split(np.arange(3000), 3):
        own = error_detection.TopK(100)
        own.add(values[part], wrong[part])
        merged.merge(own)
    histogram = np.bincount(
        wrong * error_detection.BINS + error_detection.bins_of(values), minlength=2 * error_detection.BINS
    )
    refined = merged.refine(histogram.reshape(2, -1))
    assert refined.sum() == 3000
    np.testing.assert_array_equal(refined[1, -90:], wrong[np.argsort(values)[-90:]])
