"""The fused MC passes in numpy, against one plain convolution in double precision for each pass."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from maptriage.engine.inference.cpu_passes import HeadPasses, dropout_mask
from maptriage.engine.models.layer_graph import Layer


def torchs_mask(seed, shape, rate):
    return torch.rand(shape, generator=torch.Generator().manual_seed(seed)) >= rate


@pytest.mark.parametrize("rate", [0, 0.1, 0.37])
def test_the_masks_are_those_that_torch_draws(rate):
    for seed in (1, 20):
        assert np.array_equal(dropout_mask(seed, (1, 5, 40, 70), rate), torchs_mask(seed, (1, 5, 40, 70), rate))


def check(classes, depth, side, size, factor, count, gain, corner=(0, 0)):
    rng = np.random.default_rng(classes)
    weight = (gain * rng.normal(size=(classes, depth, side, side)) / side / depth**0.5).astype(np.float32)
    bias, features = rng.normal(size=classes).astype(np.float32), rng.random((depth, *size), np.float32)
    shape = size[0] * factor, size[1] * factor
    found = HeadPasses(Layer("", "convolution", (), weight, bias), 0.2, count)(features, shape, corner)

    scales = [torch.ones(features.shape), *(torchs_mask(x + 1, features.shape, 0.2) / 0.8 for x in range(count))]
    inputs, kernel, offset = (
        torch.as_tensor(x).double() for x in (torch.stack(scales).numpy() * features, weight, bias)
    )
    logits = functional.conv2d(inputs, kernel, offset, padding=side // 2)
    logits = functional.interpolate(logits, shape, mode="bilinear", align_corners=True)
    single, *passes = logits[..., corner[0] :, corner[1] :].softmax(dim=1)
    expected = [single]
    if count:
        passes = torch.stack(passes)
        expected += [passes.mean(dim=0), passes.var(dim=0, correction=0), torch.special.entr(passes).sum(1).mean(0)]
    for ours, theirs in zip(found, expected):
        np.testing.assert_allclose(ours, theirs, atol=5e-6 * gain, rtol=0)


@given(
    classes=st.integers(1, 12),
    depth=st.integers(1, 20),
    layout=st.sampled_from([(3, 1), (1, 4)]),
    size=st.tuples(st.integers(8, 20), st.integers(8, 50)),
    count=st.integers(0, 5),
    gain=st.sampled_from([1, 10, 300]),
    share=st.tuples(st.floats(0, 0.99), st.floats(0, 0.99)),
)
def test_the_statistics_match_separate_passes(classes, depth, layout, size, count, gain, share):
    """With a gain of 300, the passes' logits differ by more than an exponential can hold."""
    corner = tuple(int(part * side * layout[1]) for part, side in zip(share, size))
    check(classes, depth, layout[0], size, layout[1], count, gain, corner)


@pytest.mark.parametrize("corner", [(0, 0), (17, 161)])
def test_a_wide_window_with_many_classes_is_cut_into_strips_and_products(corner):
    check(11, 16, 3, (40, 512), 1, 20, 3, corner)
