"""Optimised inference on each device, against the unoptimised network on the CPU.

These tests need only torch, the model libraries and rasterio, so that they run on a bare GPU machine.
"""

from copy import deepcopy
from functools import cache
from importlib.util import find_spec

import numpy as np
import pytest
import torch

from benchmarks import networks, scenes
from maptriage.engine.inference.devices import Device
from maptriage.engine.inference.layer_fusion import fuse_for_inference
from maptriage.engine.inference.predictor import Predictor
from maptriage.engine.inference.sliding_window import stitch
from maptriage.engine.options import ARCHITECTURES, NetworkOptions, SegmentOptions
from maptriage.engine.progress import Progress
from maptriage.engine.rasters.photo import Photo
from maptriage.engine.rasters.reading import open_raster

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
each_device = pytest.mark.parametrize("name", ["cpu", pytest.param("cuda", marks=needs_gpu)])
CPU = Device("cpu", "fp32")
PIXELS = scenes.generated(512)
WINDOWS = np.stack([PIXELS[:, :96, :128], PIXELS[:, 200:296, 50:178]]) / np.float32(255)


def settled(architecture):
    return networks.settle(networks.build(architecture, small=True), PIXELS)


@cache
def unet():
    return settled("unet")


def network(architecture="unet"):
    """The U-Net, which most tests use, is built once and copied."""
    return deepcopy(unet()) if architecture == "unet" else settled(architecture)


@each_device
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_both_precisions_agree_with_the_plain_network(architecture, name):
    built = network(architecture)
    expected = Predictor(built, 5, CPU)(WINDOWS)
    for precision in ("fp32", "bf16"):
        device = Device(name, precision)
        found = Predictor(fuse_for_inference(deepcopy(built), device), 5, device)(WINDOWS)
        assert np.abs(found - expected).max() < 1e-3 if precision == "fp32" else np.abs(found - expected).mean() < 0.02


@each_device
def test_a_photo_is_the_same_in_batches_with_flips_and_holes(name, tmp_path):
    pixels = PIXELS.copy()
    pixels[:, :150, :150] = 0
    holed = bool(find_spec("scipy"))  # scipy is needed to fill the nodata within a window.
    path = scenes.write(tmp_path / "photo.tif", pixels, (200, 330), nodata=0 if holed else None)

    def blocks(device, batch_size):
        options = SegmentOptions(window=128, overlap=32, batch_size=batch_size)
        with open_raster(path) as dataset:
            predictor = Predictor(network(), 2, device, flips=True)
            found = stitch(Photo.of(dataset, [1, 2, 3]), predictor, options, Progress.of(None))
            return [block.channels[:, block.valid] for block in found if block.channels is not None]

    expected = blocks(CPU, 1)
    assert len(expected) == 8 - holed
    for batch_size in (3, None) if name == "cuda" else (3,):
        found = blocks(Device(name, "fp32"), batch_size)
        np.testing.assert_allclose(np.hstack(found), np.hstack(expected), atol=1e-3)


@each_device
@pytest.mark.parametrize("error", [torch.OutOfMemoryError(), RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED")])
def test_a_batch_that_runs_out_of_memory_is_halved(error, name):
    built, sizes, capacity = network(), [], [2]
    windows = np.concatenate([WINDOWS] * 4)[:7]
    expected = Predictor(built, 2, CPU)(windows)

    def fail_if_too_large(_, inputs):
        sizes.append(len(inputs[0]))
        if sizes[-1] > capacity[0]:
            raise error

    built.body.encoder.register_forward_pre_hook(fail_if_too_large)
    predictor = Predictor(built, 2, Device(name, "fp32"))
    np.testing.assert_allclose(predictor(windows), expected, atol=1e-3)
    assert (sizes, predictor.batch_size(96 * 128)) == ([7, 3, *[1] * 7], 1)
    capacity[0] = 0
    with pytest.raises(type(error)):
        predictor(windows)


@needs_gpu
def test_the_first_window_sets_the_batch_size_on_a_gpu():
    window = PIXELS[None] / np.float32(255)
    predictor = Predictor(network(), 20, Device.choose(NetworkOptions(device="cuda", precision="fp32")))
    expected = predictor(window)[0]
    size = predictor.batch_size(512**2)
    assert size > 1
    assert predictor.batch_size(2048**2) == 1
    np.testing.assert_allclose(predictor(window.repeat(size, axis=0))[-1], expected, atol=1e-3)
