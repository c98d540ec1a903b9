"""Every job's network on CUDA under ``FakeTensorMode``, which finds mixed devices and types without a GPU.

No number is computed there. ``test_devices.py`` compares the values, on a machine that has a GPU.
"""

import json

import numpy as np
import pytest
import torch

pytest.importorskip("pydantic")
pytest.importorskip("shapely")

import predictions
import samples
from fake_cuda import fake_gpu
from transformers import Sam2Config, Sam2Model

from maptriage.engine import calibrate, evaluate, segment, teach, train
from maptriage.engine.inference import mc_dropout
from maptriage.engine.inference.devices import Device
from maptriage.engine.options import ARCHITECTURES
from maptriage.engine.outlining.sam_network import SamNetwork
from maptriage.engine.progress import Progress

pytestmark = [
    pytest.mark.skipif(torch.cuda.is_available(), reason="A real GPU runs test_devices.py instead."),
    pytest.mark.skipif(not torch.version.cuda, reason="This build of torch knows no CUDA device."),
    pytest.mark.filterwarnings("ignore:Accessing the data pointer of FakeTensor"),
]
PIXELS, CODES = samples.scene(64, 96)
WINDOWS = {"window": 64, "overlap": 32, "passes": 2}


@pytest.fixture
def gpu():
    with fake_gpu() as fake:
        yield fake
    mc_dropout._row_weights.cache_clear()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A folder with a photo, a dataset and a tiny model of each architecture, all made on the CPU."""
    folder = tmp_path_factory.mktemp("fake_cuda")
    samples.write(folder / "photo.tif", PIXELS[:, :, :64])
    samples.write(folder / "wide.tif", PIXELS)
    samples.write(folder / "labels.tif", CODES)
    (folder / "legend.csv").write_text(samples.LEGEND_CSV)
    for seed, partition in enumerate(("train", "val", "test")):
        pixels, codes = samples.scene(64, 64, seed)
        samples.write(folder / "data" / partition / "image" / f"{partition}.tif", pixels)
        samples.write(folder / "data" / partition / "label" / f"{partition}.tif", codes)
    for architecture in ARCHITECTURES:
        samples.model(folder / architecture, architecture=architecture)
    return folder


def mapped_on_gpu(gpu, photo, out, **options):
    """Map a photo, and check that its layers ran on the GPU and that those in bf16 were given no bias to round."""
    gpu.layers.clear()
    (sheet,) = segment(photo, out, **{**WINDOWS, **options}).sheets
    assert samples.read(sheet.classes).shape[1:] == samples.read(photo).shape[1:]
    assert (torch.float32 if options.get("precision") == "fp32" else torch.bfloat16, False) in gpu.layers
    return gpu.layers


def test_the_fake_gpu_refuses_mixed_devices(gpu):
    on_gpu = torch.ones(3).to("cuda")
    with pytest.raises(RuntimeError, match="same device"):
        on_gpu + torch.ones(3)
    with pytest.raises(TypeError):
        on_gpu.numpy()
    assert on_gpu.cpu().numpy().shape == (3,)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_makes_its_passes_in_bf16(folder, gpu, architecture, tmp_path):
    layers = mapped_on_gpu(gpu, folder / "photo.tif", tmp_path, model=folder / architecture)
    assert (torch.bfloat16, True) not in layers


def test_the_starter_takes_the_gpu_unless_int8_is_asked_for(folder, gpu, tmp_path):
    assert (torch.bfloat16, True) not in mapped_on_gpu(gpu, folder / "photo.tif", tmp_path / "auto")
    gpu.layers.clear()
    assert segment(folder / "photo.tif", tmp_path / "int8", precision="int8", **WINDOWS).sheets
    assert not gpu.layers


def test_an_ensemble_with_flips_in_batches_in_fp32(folder, gpu, tmp_path):
    reordered = samples.model(tmp_path / "reordered", legend=samples.LEGEND[::-1])
    options = {"model": [folder / "deeplabv3plus", reordered], "flips": True, "batch_size": 2, "precision": "fp32"}
    assert {dtype for dtype, _ in mapped_on_gpu(gpu, folder / "wide.tif", tmp_path, **options)} == {torch.float32}


@predictions.without_report()
def test_calibrating_and_evaluating(folder, gpu, tmp_path):
    assert calibrate(folder / "data", folder / "unet", tmp_path / "calibrated", **WINDOWS).temperature > 0
    result = evaluate(folder / "data", tmp_path / "scores", model=[folder / "unet"], replicates=0, **WINDOWS)
    assert '"device": "cuda"' in json.dumps(json.loads(result.metrics.read_text()))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@samples.last_curve_only(2)
def test_each_architecture_trains(folder, gpu, architecture, tmp_path):
    """The backward pass is left out, as autograd needs a driver."""
    options = {"init": str(folder / architecture), "crop_size": 64, "batch_size": 2, "epochs": 1}
    train(folder / "data", folder / "legend.csv", tmp_path / "model", gradient_checkpointing=True, **options)
    assert json.loads((tmp_path / "model/card.json").read_text())["training"]["options"]["device"] == "cuda"
    assert torch.bfloat16 in dict(gpu.layers)


def test_teaching_on_a_base_and_mapping_with_the_taught_model(folder, gpu, tmp_path):
    photo, legend = folder / "wide.tif", folder / "legend.csv"
    taught = teach(photo, folder / "labels.tif", tmp_path / "taught", legend=legend, model=folder / "unet").model
    assert (torch.bfloat16, False) in gpu.layers
    assert (torch.bfloat16, True) not in mapped_on_gpu(gpu, photo, tmp_path, model=taught, window=128)


@pytest.fixture(scope="module")
def sam_folder(tmp_path_factory):
    backbone = {"hidden_size": 8, "embed_dim_per_stage": [8, 16, 32, 64], "blocks_per_stage": [1, 1, 2, 1]}
    backbone |= {"global_attention_blocks": [3], "window_size_per_stage": [8, 4, 6, 3]}
    vision = {
        "backbone_config": {"model_type": "sam2_hiera_det_model", **backbone},
        "backbone_channel_list": [64, 32, 16, 8],
        "fpn_hidden_size": 32,
    }
    decoder = {"hidden_size": 32, "mlp_dim": 32, "num_attention_heads": 2, "iou_head_hidden_dim": 16}
    prompts = {"hidden_size": 32, "image_size": 256}
    config = Sam2Config(vision_config=vision, prompt_encoder_config=prompts, mask_decoder_config=decoder)
    Sam2Model(config).save_pretrained(folder := tmp_path_factory.mktemp("sam"))
    return folder


def test_sam_encodes_and_decodes(sam_folder, gpu):
    network = SamNetwork(sam_folder, Device("cuda", "bf16"))
    encoding = network.start(PIXELS[:, :, :64] / 255)
    encoding.complete(Progress.of(None))
    assert all(level.is_cuda for level in encoding.features)
    for box in (None, np.array([0.1, 0.1, 0.9, 0.9])):
        masks, ious = network.decode(encoding.features, np.array([[0.5, 0.5]]), np.array([1]), box, 64)
        assert (masks.shape, ious.shape) == ((3, 64, 64), (3,))
    assert (torch.bfloat16, True) not in gpu.layers
