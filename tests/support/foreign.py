"""Small models built and run by their own libraries (smp, transformers, ONNX), as references for the import tests."""

import json

import numpy as np
import onnx
import onnxruntime
import samples
import segmentation_models_pytorch as smp
import torch
import transformers as hf
from onnx import TensorProto, helper, numpy_helper
from torch.nn import functional

from maptriage.engine import segment
from maptriage.engine.inference.mc_dropout import dropout_mask
from maptriage.engine.models.save_load import load_model

IMAGENET = (0.485, 0.456, 0.406, 0.5), (0.229, 0.224, 0.225, 0.225)
PIXELS = samples.scene(64, 64)[0]
NAMES = {0: "background", 1: "road", 2: "forest"}


def normalised(pixels=PIXELS, statistics=IMAGENET):
    """Return the pixels as a batch of one image, scaled to 0–1 and standardised with ``statistics``."""
    mean, std = (np.reshape(values[: len(pixels)], (-1, 1, 1)) for values in statistics)
    return torch.tensor((pixels / np.iinfo(pixels.dtype).max - mean) / std, dtype=torch.float32)[None]


def probabilities(model, batch):
    """Return the class probabilities from the library's own forward pass."""

    def enlarged(values):
        return functional.interpolate(values, batch.shape[2:], mode="bilinear")

    with torch.no_grad():
        output = model.eval()(batch)
    if isinstance(model, hf.Mask2FormerForUniversalSegmentation):
        classes, masks = output.class_queries_logits.softmax(-1)[..., :-1], enlarged(output.masks_queries_logits)
        scores = torch.einsum("bqc,bqhw->bchw", classes, masks.sigmoid())[0]
        return (scores / scores.sum(0)).numpy()
    if isinstance(model, hf.PreTrainedModel):
        logits = enlarged(output.logits)[0]
    else:
        logits = (output[0] if isinstance(output, tuple) else output)[0]
    return (logits.softmax(0) if len(logits) > 1 else torch.cat([1 - logits.sigmoid(), logits.sigmoid()])).numpy()


@torch.no_grad()
def lively(model, batch, last):
    """Make an untrained model behave like a trained one, so that a wrongly imported layer changes its output.

    No two layers stay alike, the batch statistics fit ``batch``, and the logits of the layer ``last`` vary by about 1.
    """
    for parameter in model.parameters():
        parameter += 0.03 * torch.randn_like(parameter) * (parameter.ndim == 1 or parameter.abs().mean() < 0.03)
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 0.9
    model.train()(torch.cat([batch, 0.5 * batch.flip(2, 3) + 1]))
    with last.register_forward_hook(lambda _, inputs, output: setattr(last, "seen", output.clone())):
        model.eval()(batch)
    seen = last.__dict__.pop("seen").movedim(1 if isinstance(last, torch.nn.Conv2d) else -1, 0).flatten(1)
    last.bias.sub_(seen.mean(1)).div_(seen.std(1).mean())
    last.weight.div_(seen.std(1).mean())
    return model


def smp_model(name="Unet", encoder="resnet18", pixels=PIXELS, **settings):
    torch.manual_seed(0)
    model = getattr(smp, name)(encoder, encoder_weights=None, **{"classes": 3, "in_channels": len(pixels), **settings})
    last = [layer for layer in model.segmentation_head.modules() if isinstance(layer, torch.nn.Conv2d)][-1]
    return lively(model, normalised(pixels), last)


def segformer(pixels=PIXELS, **settings):
    torch.manual_seed(0)
    config = hf.SegformerConfig(**{**samples.MIT, "id2label": NAMES, "num_channels": len(pixels), **settings})
    model = hf.SegformerForSemanticSegmentation(config)
    return lively(model, normalised(pixels), model.decode_head.classifier)


def mask2former(pixels=PIXELS, swin=samples.SWIN, **settings):
    torch.manual_seed(0)
    backbone = hf.SwinConfig(**swin, num_channels=len(pixels), out_indices=[1, 2, 3, 4])
    config = hf.Mask2FormerConfig(**{**samples.MASK2FORMER, "backbone_config": backbone, "id2label": NAMES, **settings})
    model = hf.Mask2FormerForUniversalSegmentation(config)
    with torch.no_grad():
        for parameter in model.model.transformer_module.decoder.mask_predictor.parameters():
            parameter *= 4
    return lively(model, normalised(pixels), model.class_predictor)


def onnx_model(classes=3, last="Softmax", shape=(1, 3, 64, 64), stride=1, domain="", **metadata):
    """Return an ONNX model of one convolution and the operator ``last``, with Deepness's metadata."""
    weight = np.random.default_rng(0).normal(size=(classes, shape[1], 3, 3)).astype(np.float32)
    nodes = [
        helper.make_node("Conv", ["x", "w"], ["z"], pads=[1] * 4, strides=[stride] * 2, doc_string="/home/maker/a.py"),
        helper.make_node(last, ["z"], ["y"], domain=domain, **({"axis": 1} if last == "Softmax" else {})),
    ]
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, size)] for name, size in (("x", shape), ("y", None))
    ]
    graph = helper.make_graph(nodes, "model", *ends, [numpy_helper.from_array(weight, "w")])
    versions = [helper.make_opsetid("", 17), *([helper.make_opsetid(domain, 1)] if domain else [])]
    model = helper.make_model(graph, opset_imports=versions, ir_version=8)
    values = {"model_type": "Segmentor", "class_names": NAMES, **metadata}
    helper.set_model_props(model, {key: json.dumps(value) for key, value in values.items() if value is not None})
    return model


def onnx_file(path, **settings):
    onnx.save(onnx_model(**settings), path)
    return path


def onnx_output(path, batch):
    """Return ONNX Runtime's own output for a batch of one image."""
    session = onnxruntime.InferenceSession(path)
    (size, *_), name = session.get_inputs()[0].shape, session.get_inputs()[0].name
    return session.run(None, {name: batch.numpy().repeat(size if isinstance(size, int) else 1, axis=0)})[0][0]


def segmented(model, folder, pixels=PIXELS, **options):
    """Run ``segment`` on a photo of ``pixels``, by default without MC passes, and return its ``SheetResult``."""
    photo = samples.write(folder / "photo.tif", pixels)
    usual = {"passes": 0, "precision": "fp32", "device": "cpu", "probabilities": True, "overwrite": True}
    return segment(photo, folder / "map", model=model, **{**usual, **options}).sheets[0]


def assert_reproduces(model, expected, folder, pixels=PIXELS):
    """Check that ``segment`` with ``model`` writes the ``expected`` probabilities."""
    assert expected.std(axis=(1, 2)).max() > 0.02
    np.testing.assert_allclose(
        samples.read(segmented(model, folder, pixels).probabilities), expected, atol=1e-4, rtol=0
    )


@torch.no_grad()
def assert_passes_are_plain(model, folder, pixels=PIXELS):
    """Check that two optimised MC passes of ``segment`` equal those of the network as it was loaded."""
    network = load_model(model).network.eval()
    first, *others = network.trunk(torch.tensor(pixels / np.iinfo(pixels.dtype).max, dtype=torch.float32)[None])
    kept = (first * dropout_mask(seed, first.shape, network.dropout) / (1 - network.dropout) for seed in (1, 2))
    one, two = (network.head(features, *others)[0].softmax(0).numpy() for features in kept)
    assert np.abs(one - two).max() > 0.01
    found = samples.read(segmented(model, folder, pixels, passes=2).probabilities)
    np.testing.assert_allclose(found, (one + two) / 2, atol=1e-4, rtol=0)
