"""A Deepness model gives the map that Deepness would: its scale, its threshold and its centred output."""

import numpy as np
import onnx
import pytest
import samples
import torch
from foreign import PIXELS, assert_reproduces, normalised, onnx_file, onnx_model, onnx_output, segmented
from samples import Recorder
from scipy.special import softmax

from maptriage.engine import import_model

PLAIN = (0, 0, 0), (1, 1, 1)


def test_sixteen_bits_are_divided_by_255_and_not_clipped(tmp_path):
    pixels, path = PIXELS.astype(np.uint16) * 4, onnx_file(tmp_path / "m.onnx")
    expected = onnx_output(path, torch.tensor(pixels[None] / 255).float())
    assert_reproduces(import_model(path, tmp_path / "model").model, expected, tmp_path, pixels)


@pytest.mark.parametrize("channels", [1, 3])
def test_a_class_must_reach_seg_thresh(channels, tmp_path):
    settings = {"classes": 1, "last": "Sigmoid", "class_names": None} if channels == 1 else {}
    scores = onnx_output(onnx_file(tmp_path / "plain.onnx", **settings), normalised(PIXELS, PLAIN))
    threshold = float(np.median(scores.max(axis=0)))
    reached = scores.max(axis=0) >= threshold
    expected = reached * (1 if channels == 1 else scores.argmax(axis=0))
    result = segmented(onnx_file(tmp_path / "m.onnx", seg_thresh=threshold, **settings), tmp_path)
    assert 0.1 < (expected > 0).mean() < 0.9
    assert (samples.read(result.classes, 1) == expected).mean() > 0.999


def test_an_unusable_seg_thresh_is_reported(tmp_path):
    import_model(onnx_file(tmp_path / "m.onnx", seg_thresh=50), tmp_path / "model", feedback=(feedback := Recorder()))
    assert "threshold_ignored" in feedback.warnings


@pytest.mark.parametrize(("side", "margin"), [(64, 1), (64, 16), (108, 6), (None, 3)])
def test_a_smaller_output_is_centred_and_covers_the_photo(side, margin, tmp_path):
    model = onnx_model(shape=(1, 3, side or "h", side or "w"))
    convolution = model.graph.node[0]
    next(x for x in convolution.attribute if x.name == "pads").ints[:] = [0] * 4
    convolution.attribute.append(onnx.helper.make_attribute("dilations", [margin] * 2))
    onnx.save(model, tmp_path / "m.onnx")
    pixels = samples.scene(150, 200)[0]
    padded = np.pad(pixels / 255, [(0, 0), (margin, margin), (margin, margin)], mode="symmetric")
    weight = torch.tensor(onnx.numpy_helper.to_array(model.graph.initializer[0])).double()
    logits = torch.nn.functional.conv2d(torch.tensor(padded), weight, dilation=margin)
    assert_reproduces(tmp_path / "m.onnx", softmax(logits.numpy(), axis=0), tmp_path, pixels)


def test_segment_leaves_out_a_collar_and_named_fill_values(tmp_path):
    pixels, path = np.clip(PIXELS, 60, 200), onnx_file(tmp_path / "m.onnx")
    pixels[:, :9], pixels[:, 30:33, 30:33] = 0, 7
    classes = samples.read(
        segmented(path, tmp_path, pixels, nodata=["7"], feedback=(feedback := Recorder())).classes, 1
    )
    np.testing.assert_array_equal(classes == 255, pixels[0] < 60)
    assert "collar_left_out" in feedback.warnings
    assert (samples.read(segmented(path, tmp_path, pixels, collar="keep").classes, 1) != 255).all()
