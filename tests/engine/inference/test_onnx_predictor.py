"""Networks in ONNX Runtime, in fp32 and int8, against the same networks in segmentation-models-pytorch."""

import subprocess
import sys
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import rasterio
import safetensors.numpy
import samples
import torch
from samples import Recorder, read, refused

from benchmarks import networks, scenes
from maptriage.engine import segment, teach
from maptriage.engine.inference import int8, int8_check, onnx_predictor
from maptriage.engine.inference.devices import Device
from maptriage.engine.inference.ensemble import Ensemble, _onnx_models
from maptriage.engine.inference.int8 import quantised_weights
from maptriage.engine.inference.onnx_predictor import OnnxModels
from maptriage.engine.inference.predictor import Predictor
from maptriage.engine.models.architectures import build_network
from maptriage.engine.models.layer_graph import layer_graph
from maptriage.engine.models.save_load import CARD, STARTER, WEIGHTS, load_model, open_model
from maptriage.engine.options import SegmentOptions
from maptriage.engine.progress import Progress
from maptriage.engine.rasters.tags import Tags

CPU = Device("cpu", "fp32")
PIXELS = scenes.generated(256)
WINDOW = PIXELS[None, :, :96, :160] / np.float32(255)
QUICK = {"window": 128, "overlap": 32, "passes": 2}
LAYOUTS = {
    "shallow": {
        "backbone": "resnet18",
        "encoder_depth": 3,
        "decoder_channels": [20, 10, 6],
        "legend": samples.LEGEND[::-1],
    },
    "deep": {"backbone": "tu-resnet18", "encoder_depth": 5, "decoder_channels": [32, 96, 16, 8, 8]},
    "dilated": {"architecture": "deeplabv3plus", "backbone": "resnet18", "encoder_depth": 5, "decoder_channels": [24]},
    "bottlenecks": {"architecture": "deeplabv3plus", "backbone": "tu-resnet50", "encoder_depth": 5},
}


@cache
def built(name):
    """Return a network of the library with batch norms that have seen the photo, and its layers."""
    torch.manual_seed(0)
    network = build_network(samples.card(**LAYOUTS[name]))
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.weight.data.uniform_(0.2, 0.6)
            layer.bias.data.normal_(0.2, 0.2)
    weights = networks.settle(network, PIXELS).weights_to_save()
    return network, layer_graph(network.card, {key: values.numpy() for key, values in weights.items()})


def predictor(names, passes=3, flips=False, **options):
    return OnnxModels([built(name)[1] for name in names], SegmentOptions(**options)).predictor(passes, flips)


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_librarys_results(name):
    network, graph = built(name)
    expected = Predictor(network, 3, CPU)(WINDOW)
    np.testing.assert_allclose(predictor([name])(WINDOW), expected, atol=2e-4, rtol=0)
    assert graph.parameters == sum(each.numel() for each in network.parameters())
    quantised = predictor([name], precision="int8")
    assert (quantised.device.precision == "int8") == (network.card.architecture == "unet")
    assert np.abs(quantised(WINDOW) - expected).mean() < 0.02


def test_flips_and_models_with_another_class_order_are_pooled():
    names, window = ["dilated", "shallow"], WINDOW[..., :64, :96]
    expected = Predictor([built(name)[0] for name in names], 2, CPU, flips=True)(window)
    np.testing.assert_allclose(predictor(names, 2, flips=True)(window), expected, atol=2e-4, rtol=0)


def test_the_starter_is_the_same_network_in_the_library_in_plain_torch_and_in_onnx_runtime():
    starter = load_model(None)
    library = build_network(starter.card)
    library.restore(starter.network.weights_to_save())
    expected = Predictor(library, 20, CPU)(WINDOW)
    np.testing.assert_allclose(Predictor(starter.network, 20, CPU)(WINDOW), expected, atol=1e-5, rtol=0)
    ensemble = Ensemble([], SegmentOptions(device="cpu"), Progress.of(None))
    assert ensemble.onnx
    np.testing.assert_allclose(ensemble.predictor(20, False)(WINDOW), expected, atol=2e-5, rtol=0)


@pytest.mark.parametrize("fault", ["missing", "extra", "shape", "infinite"])
def test_weights_that_do_not_fit_are_refused(fault, photo, tmp_path):
    weights, name = safetensors.numpy.load_file(STARTER / WEIGHTS), "decoder.blocks.1.conv2.0.weight"
    values = weights.pop(name)
    weights |= {"extra": {name: values, "more": values}, "shape": {name: values[1:]}}.get(fault, {})
    weights |= {name: np.full_like(values, np.inf)} if fault == "infinite" else {}
    safetensors.numpy.save_file(weights, tmp_path / WEIGHTS)
    (tmp_path / CARD).write_bytes((STARTER / CARD).read_bytes())
    assert open_model(tmp_path).layer_graph() is None
    with refused("bad_weights"):
        segment(photo, tmp_path / "out", model=tmp_path)


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return scenes.write(tmp_path_factory.mktemp("town") / "town.tif", PIXELS, (200, 250))


def precision_of(sheet):
    with rasterio.open(sheet.classes) as dataset:
        return Tags.decode(dataset.tags(), sheet.classes).settings["precision"]


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_results_depend_on_no_thread_batch_or_other_sheet(precision, town, photo, tmp_path, monkeypatch):
    found = []
    for cores, batch_size, photos in ((1, None, [town]), (3, None, [photo, town]), (3, 2, [town])):
        monkeypatch.setattr(onnx_predictor, "cpu_threads", lambda cores=cores: cores)
        options = {"precision": precision, "device": "cpu", "batch_size": batch_size, **QUICK}
        sheet = segment(photos, tmp_path / str(len(found)), **options).sheets[-1]
        found.append(np.concatenate([read(sheet.classes), read(sheet.uncertainty)]))
    assert precision_of(sheet) == precision
    assert all(np.array_equal(found[0], other) for other in found[1:])


def test_int8_changes_few_classes_in_a_difficult_window(data, tmp_path):
    """This corner is denser than any whole scene. ``tests/figures.py`` holds whole scenes to 99%."""
    photo = scenes.write(tmp_path / "photo.tif", scenes.real(data / "dubai/val/image/scene2.tif"), (512, 512))
    feedback = Recorder()
    exact, quantised = (
        read(segment(photo, tmp_path / name, precision=name, passes=0, feedback=feedback).sheets[0].classes)
        for name in ("fp32", "int8")
    )
    assert 0.985 <= np.mean(exact == quantised) < 1
    assert not feedback.warnings


def test_int8_warns_once_where_it_changes_many_classes(town, tmp_path, monkeypatch):
    monkeypatch.setitem(int8._DEVIATIONS, "encoder", 0.1)
    monkeypatch.setattr(int8_check, "_SIDE", 96)
    other, feedback = scenes.write(tmp_path / "other.tif", PIXELS, (96, 96)), Recorder()
    tiny = scenes.write(tmp_path / "tiny.tif", PIXELS, (20, 20))
    segment([tiny, town, other], tmp_path / "out", precision="int8", feedback=feedback, **QUICK)
    assert feedback.warnings == ["int8_differs"]


def test_int8_is_left_out_for_another_network_and_refused_on_cuda(photo, small, tmp_path):
    feedback = Recorder()
    (sheet,) = segment(photo, tmp_path, feedback=feedback, **{**small, "precision": "int8"}).sheets
    assert feedback.warnings == ["int8_unused"]
    assert precision_of(sheet) != "int8"
    with refused("int8_on_cuda"):
        segment(photo, tmp_path, precision="int8", device="cuda")


@pytest.mark.parametrize("copies", [1, 2])
def test_no_pair_of_int8_weights_can_saturate_sixteen_bits(copies):
    weight = np.random.default_rng(0).normal(1, 0.01, (8, 16, 3, 3)) * np.array([1, -1] * 4)[:, None, None, None]
    rounded, scales = quantised_weights(weight.astype(np.float32), np.zeros(8), copies)
    for part in (np.floor(rounded / copies), np.ceil(rounded / copies)):
        assert np.abs(part).max() <= 127
        assert 255 * np.abs(part.reshape(8, 8, 2, 9).sum(axis=2)).max() < 2**15
    np.testing.assert_allclose(rounded * scales[:, None, None, None], weight, rtol=0.03)


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A photo, and a model that was taught on it."""
    folder, (pixels, codes) = tmp_path_factory.mktemp("taught"), samples.scene(64, 64)
    photo, labels = samples.write(folder / "photo.tif", pixels), samples.write(folder / "labels.tif", codes)
    return photo, teach(photo, labels, folder / "model").model


def test_a_taught_model_maps_nearly_the_same_in_int8(taught, tmp_path):
    feedback = Recorder()
    exact, quantised = (
        segment(
            taught[0], tmp_path / name, model=taught[1], precision=name, flips=True, feedback=feedback, **QUICK
        ).sheets[0]
        for name in ("fp32", "int8")
    )
    assert (precision_of(quantised), feedback.warnings) == ("int8", [])
    assert np.mean(read(exact.classes) == read(quantised.classes)) >= 0.99
    assert 0 < np.abs(read(exact.uncertainty) - read(quantised.uncertainty)).mean() < 0.03


def test_the_starter_and_a_taught_model_import_only_what_they_use_and_without_telemetry(taught):
    script = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
from maptriage.engine import segment
large = {"torch", "segmentation_models_pytorch", "timm", "torchvision", "transformers", "scipy", "pyogrio"}
for number, model in enumerate(([], [sys.argv[2]])):
    segment(sys.argv[1], f"{sys.argv[1]}.{number}", model=model, device="cpu", passes=2)
    print(*large & set(sys.modules))
print(os.environ["ORT_DISABLE_TELEMETRY"])
"""
    printed = subprocess.check_output([sys.executable, "-c", script, *taught], text=True)
    assert printed.splitlines() == ["", "torch", "1"]


@pytest.mark.parametrize(("name", "in_onnx"), [("shallow", True), ("bottlenecks", False)])
def test_only_a_large_resnet_prefers_native_bf16(name, in_onnx, monkeypatch):
    monkeypatch.setattr("maptriage.engine.inference.ensemble.native_bf16", lambda cuda: True)
    model = SimpleNamespace(card=built(name)[1].card, layer_graph=lambda: built(name)[1])
    assert bool(_onnx_models([model], SegmentOptions())) == in_onnx
