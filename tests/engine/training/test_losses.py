import numpy as np
import pytest
import torch
from scipy.special import softmax

from maptriage.engine.training.losses import class_weights, total_loss


def test_class_weights_follow_equation_1():
    np.testing.assert_allclose(class_weights(np.array([890, 100, 10, 0])), [0.1, 1, 2, 10])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_loss_is_cross_entropy_plus_five_focal_in_fp32(dtype):
    rng = np.random.default_rng(0)
    logits = torch.tensor(3 * rng.normal(size=(2, 3, 5, 4))).to(dtype)
    labels = rng.choice([0, 1, 2, 255], (2, 5, 4))
    weights = np.array([0.3, 1.0, 2.5])
    probabilities = softmax(logits.double().numpy(), axis=1)
    pixels = [(probabilities[n, c, y, x], weights[c]) for (n, y, x), c in np.ndenumerate(labels) if c != 255]
    expected = np.mean([-np.log(p) - 5 * weight * (1 - p) ** 2 * np.log(p) for p, weight in pixels])
    loss = total_loss(logits, torch.tensor(labels), torch.tensor(weights).float())
    assert (loss.dtype, loss.item()) == (torch.float32, pytest.approx(expected, rel=1e-5))


def test_an_unlabelled_batch_has_no_loss():
    assert total_loss(torch.zeros(1, 2, 4, 4), torch.full((1, 4, 4), 255), torch.ones(2)) == 0
