import numpy as np
import pytest
import samples
import torch
from scipy.special import entr
from torch.nn.functional import interpolate

from maptriage.engine.inference.devices import Device
from maptriage.engine.inference.mc_dropout import dropout_mask
from maptriage.engine.inference.predictor import Predictor
from maptriage.engine.options import ARCHITECTURES

CPU = Device("cpu", "fp32")
WINDOWS = np.stack([samples.scene(64, 96, seed)[0] for seed in range(3)]) / np.float32(255)


def whole_forward(network, window, seed):
    """The library's own forward pass, with one mask applied just before its last layer."""

    def drop(_, inputs):
        return inputs[0] * dropout_mask(seed, inputs[0].shape, 0.1) / 0.9 if seed else None

    def enlarged(values):
        return interpolate(values.double(), window.shape[1:], mode="bilinear")[0]

    with network.last_layer().register_forward_pre_hook(drop), torch.no_grad():
        output = network.body((torch.from_numpy(window)[None] - 0.5) / 0.25)
    if network.card.architecture != "mask2former":
        return enlarged(getattr(output, "logits", output)).softmax(dim=0).numpy()
    classes = output.class_queries_logits[0].double().softmax(dim=1)[:, :-1]
    scores = torch.einsum("qc,qhw->chw", classes, enlarged(output.masks_queries_logits).sigmoid())
    return (scores / scores.sum(dim=0)).numpy()


def channels_of(single, passes):
    mean = np.mean(passes, axis=0)
    bald = entr(mean).sum(axis=0) - entr(passes).sum(axis=1).mean(axis=0)
    return [*single, *mean, bald, np.std(passes, axis=0).max(axis=0)]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_trunk_once_equals_twenty_whole_passes(architecture):
    network = samples.network(samples.card(architecture))
    single, *passes = (whole_forward(network, WINDOWS[0], seed) for seed in range(21))
    expected = channels_of(single, passes)
    assert expected[-1].mean() > 0.01, "the masks must matter for this test to mean anything"

    trunk_runs = []
    next(x for x in network.modules() if isinstance(x, torch.nn.Conv2d)).register_forward_hook(
        lambda *_: trunk_runs.append(1)
    )
    channels = Predictor(network, 20, CPU)(WINDOWS[:1])[0]
    np.testing.assert_allclose(channels, expected, atol=1e-5, rtol=0)
    assert len(trunk_runs) == 1


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_window_does_not_depend_on_its_batch(architecture):
    predict = Predictor(samples.network(samples.card(architecture)), 5, CPU)
    alone = np.concatenate([predict(window[None]) for window in WINDOWS])
    np.testing.assert_allclose(predict(WINDOWS[::-1].copy())[::-1], alone, atol=1e-5, rtol=0)


def test_masks_drop_a_tenth_and_differ_by_seed():
    first, again, second = (dropout_mask(seed, (1, 16, 64, 64), 0.1) for seed in (1, 1, 2))
    assert torch.equal(first, again)
    assert first.float().mean() == pytest.approx(0.9, abs=0.005)
    assert (first & second).float().mean() == pytest.approx(0.81, abs=0.01)


def test_flips_and_several_networks_pool_all_their_passes():
    """The second network has its classes in another order."""
    networks = [
        samples.network(samples.card()),
        samples.network(samples.card("segformer", legend=samples.LEGEND[::-1])),
    ]
    views = np.array(
        [
            [np.flip(whole_forward(network, np.flip(WINDOWS[0], axes).copy(), seed), axes)[::step] for seed in range(4)]
            for network, step in zip(networks, (1, -1))
            for axes in ((), (1,), (2,))
        ]
    )
    expected = channels_of(views[:, 0].mean(axis=0), np.concatenate(views[:, 1:]))
    np.testing.assert_allclose(Predictor(networks, 3, CPU, flips=True)(WINDOWS[:1])[0], expected, atol=1e-5, rtol=0)
