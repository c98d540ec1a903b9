"""What every architecture must do. The networks from transformers start from small local folders."""

import json

import numpy as np
import predictions
import pytest
import samples
import torch
import transformers as hf
from samples import read, refused, write

from maptriage.engine import calibrate, evaluate, segment, train
from maptriage.engine.models.architectures import build_network, network_fields
from maptriage.engine.models.save_load import CARD, load_model
from maptriage.engine.options import ARCHITECTURES, MEASURES, TrainOptions
from maptriage.engine.training.gradient_checkpointing import recompute_blocks
from maptriage.engine.training.losses import total_loss

PIXELS, CODES = (np.stack(parts) for parts in zip(*(samples.scene(64, 64, seed) for seed in range(2))))
BATCH = torch.from_numpy(PIXELS / np.float32(255)), torch.from_numpy(np.searchsorted(samples.CODES, CODES))


def published(kind):
    """As the hub has them: classifiers, and a Mask2Former for another legend."""
    torch.manual_seed(1)
    if kind == "mit":
        return hf.SegformerForImageClassification(hf.SegformerConfig(**samples.MIT))
    if kind == "swin":
        return hf.SwinForImageClassification(hf.SwinConfig(**samples.SWIN))
    swin = hf.SwinConfig(**samples.SWIN, out_indices=[1, 2, 3, 4])
    config = hf.Mask2FormerConfig(**{**samples.MASK2FORMER, "backbone_config": swin}, num_labels=19)
    return hf.Mask2FormerForUniversalSegmentation(config)


def options_for(architecture, folder, kind=None):
    options = {"architecture": architecture, "crop_size": 64, "batch_size": 2, "precision": "fp32"}
    if "config" not in samples.LAYOUTS[architecture]:
        return {**options, **samples.LAYOUTS[architecture], "pretrained": False}
    published(kind or {"segformer": "mit", "mask2former": "whole"}[architecture]).save_pretrained(folder / "backbone")
    return {**options, "backbone": str(folder / "backbone")}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@predictions.without_report()
@samples.last_curve_only(8)
def test_it_trains_calibrates_segments_and_evaluates(architecture, dataset, legend, tmp_path):
    rate = 0.003 if architecture == "mask2former" else 0.01
    options = {**options_for(architecture, tmp_path), "epochs": 8, "learning_rate": rate}
    trained = train(dataset, legend, tmp_path / "trained", **options)
    assert trained.validation_miou > 0.6
    assert "Validation mIoU" in trained.curve.read_text(encoding="utf-8")
    assert str(tmp_path) not in (trained.model / CARD).read_text("utf-8")
    calibrated = calibrate(dataset, trained.model, tmp_path / "calibrated", **samples.SMALL)
    assert calibrated.nll_after <= calibrated.nll_before

    pixels, reference = samples.scene(seed=9)
    photo = write(tmp_path / "new/image/a.tif", pixels)
    write(tmp_path / "new/label/a.tif", reference)
    (sheet,) = segment(photo, tmp_path / "map", model=calibrated.model, **samples.SMALL).sheets
    accuracy = np.mean(read(sheet.classes, 1) == reference)
    assert accuracy > 0.75
    assert read(sheet.uncertainty, "bald").max() > 0
    (scored,) = evaluate(tmp_path / "new", tmp_path / "out", model=calibrated.model, **samples.SMALL).models
    assert scored["overall_accuracy"] == accuracy
    assert list(scored["auroc"]) == list(MEASURES)
    assert scored["auroc"]["risk"] > 0.7


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_gradient_checkpointing_saves_memory_and_changes_no_gradient(architecture):
    def step(recomputing):
        torch.manual_seed(0)
        network, kept = build_network(samples.card(architecture)).train(), []
        if recomputing:
            recompute_blocks(network)
        with torch.autograd.graph.saved_tensors_hooks(lambda x: kept.append(x.numel()) or x, lambda x: x):
            logits, native = network.training_forward(*BATCH)
        total_loss(logits, BATCH[1], torch.ones(3), native).backward()
        gradients = [x.grad for x in network.parameters() if x.grad is not None]
        return sum(kept), [*gradients, *(x for x in network.buffers() if x.is_floating_point())]

    (plain, expected), (less, found) = step(False), step(True)
    assert less < 0.9 * plain
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-3)


def test_mask2former_learns_by_the_librarys_matching_loss():
    network = build_network(samples.card("mask2former", dropout=0)).eval()
    pixels, labels = BATCH
    torch.manual_seed(0)
    native = network.training_forward(pixels, labels)[1]
    masks = [(crop == crop.unique()[:, None, None]).float() for crop in labels]
    torch.manual_seed(0)
    stock = network.body(network.normalise(pixels), mask_labels=masks, class_labels=[x.unique() for x in labels])
    torch.testing.assert_close(native, stock.loss)
    assert network.training_forward(pixels, torch.full_like(labels, 255))[1] == 0


@pytest.mark.parametrize(
    ("architecture", "kind"), [("segformer", "mit"), ("mask2former", "swin"), ("mask2former", "whole")]
)
def test_a_local_backbones_weights_are_taken(architecture, kind, dataset, legend, tmp_path):
    options = {**options_for(architecture, tmp_path, kind), "epochs": 1, "learning_rate": 1e-8, "batch_size": 16}
    model = train(dataset, legend, tmp_path / "model", decoder_channels="32" if kind == "swin" else (), **options).model
    ours, theirs = (
        next(x.weight for x in network.modules() if isinstance(x, torch.nn.Conv2d))
        for network in (load_model(model).network, published(kind))
    )
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize(
    ("options", "millions"),
    [
        ({"architecture": "segformer", "backbone": "mit-b0"}, 3.7),
        ({"architecture": "segformer"}, 27.4),
        ({"architecture": "mask2former", "backbone": "swin-tiny"}, 47.4),
    ],
)
def test_presets_have_their_published_sizes(options, millions):
    fields = {**samples.card().model_dump(), **network_fields(TrainOptions(pretrained=False, **options))}
    network = build_network(samples.ModelCard(**fields))
    assert sum(x.numel() for x in network.parameters()) / 1e6 == pytest.approx(millions, abs=0.1)


def test_a_wrong_backbone_is_refused(dataset, legend, tmp_path):
    folder = options_for("segformer", tmp_path)["backbone"]
    for architecture, backbone in (("mask2former", folder), ("segformer", "mit-b9"), ("segformer", str(dataset))):
        with refused("bad_architecture"):
            train(dataset, legend, tmp_path / "model", architecture=architecture, backbone=backbone)


def test_a_card_cannot_name_code_or_a_huge_network(tmp_path):
    folder = samples.model(tmp_path, architecture="segformer")
    card = json.loads((folder / CARD).read_bytes())
    card["config"].update(auto_map={"AutoModel": "evil.Model"}, attn_implementation="someone/kernel")
    (folder / CARD).write_text(json.dumps(card))
    config = load_model(folder).network.body.config
    assert "evil" not in config.to_json_string()
    assert "someone" not in str(config._attn_implementation)
    card["config"]["depths"] = [10**6] * 4
    (folder / CARD).write_text(json.dumps(card))
    with refused("bad_architecture", "too large"):
        load_model(folder)
