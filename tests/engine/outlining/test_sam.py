"""SAM's part in the outlines, with a tiny model that is built here. Only the last test needs the real weights."""

import json
import shutil

import numpy as np
import ponds
import pytest
import shapely
import torch
from transformers import Sam2Config, Sam2Model

from maptriage.engine import Cancelled, Feedback, outlines_at
from maptriage.engine.inference.devices import Device
from maptriage.engine.outlining import outliner, sam_network
from maptriage.engine.outlining.prompts import Prompt
from maptriage.engine.outlining.sam import Sam
from maptriage.engine.outlining.sam_files import REPOSITORY, REVISION, SamSource
from maptriage.engine.progress import Progress

SIDE, ROOF = 256, ponds.TRANSFORM * (95, 84)


class Watcher(Feedback):
    """Counts the reports, and cancels at each ``every``-th."""

    def __init__(self, every=0):
        self.every, self.reports, self.warnings = every, 0, []

    def cancelled(self):
        self.reports += 1
        return self.every and self.reports % self.every == 0

    def warning(self, code, params, message):
        self.warnings.append(code)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    backbone = {
        "hidden_size": 8,
        "embed_dim_per_stage": [8, 16, 32, 64],
        "blocks_per_stage": [1, 2, 3, 1],
        "global_attention_blocks": [4],
        "window_size_per_stage": [8, 4, 6, 3],
    }
    vision = {
        "backbone_config": {"model_type": "sam2_hiera_det_model", **backbone},
        "backbone_channel_list": [64, 32, 16, 8],
        "backbone_feature_sizes": [[SIDE // step] * 2 for step in (4, 8, 16)],
        "fpn_hidden_size": 32,
    }
    decoder = {"hidden_size": 32, "mlp_dim": 32, "num_attention_heads": 2, "iou_head_hidden_dim": 16}
    prompts = {"hidden_size": 32, "image_size": SIDE}
    torch.manual_seed(0)
    model = Sam2Model(Sam2Config(vision_config=vision, prompt_encoder_config=prompts, mask_decoder_config=decoder))
    for name, values in model.named_parameters():
        if "norm" not in name:
            torch.nn.init.normal_(values, std=0.2)
    model.save_pretrained(folder := tmp_path_factory.mktemp("sam"))
    return folder


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return ponds.plain_queue(tmp_path_factory.mktemp("ponds"))


@pytest.fixture
def own_sam(monkeypatch):
    """A SAM that no other test has loaded."""
    monkeypatch.setattr(outliner, "SHARED", sam := Sam())
    return sam


def test_the_encoder_in_interrupted_steps_and_the_decoder_agree_with_transformers(tiny, monkeypatch):
    monkeypatch.setattr(sam_network, "_INPUT_SHARE", 1)
    monkeypatch.setattr(sam_network, "_STEP_TOKENS", 8)
    rgb, network = np.random.default_rng(0).random((3, SIDE, SIDE)), sam_network.SamNetwork(tiny, Device("cpu", "fp32"))
    network.start(rgb).complete(Progress.of(unbroken := Watcher()))
    encoding, broken = network.start(rgb), Watcher(every=2)
    for _ in range(unbroken.reports - 1):
        with pytest.raises(Cancelled):
            encoding.complete(Progress.of(broken))
    encoding.complete(Progress.of(broken))
    assert unbroken.reports > 20

    points, box = np.array([[40.0, 100], [200, 30]]), np.array([10.0, 20, 220, 180])
    logits, ious = network.decode(encoding.features, (points + 0.5) / SIDE, np.array([1, 0]), (box + 0.5) / SIDE, 64)
    pixels = (rgb - np.reshape([0.485, 0.456, 0.406], (3, 1, 1))) / np.reshape([0.229, 0.224, 0.225], (3, 1, 1))
    with torch.no_grad():
        expected = Sam2Model.from_pretrained(tiny)(
            torch.tensor(pixels[None]).float(),
            torch.tensor(points[None, None]).float(),
            torch.tensor([[[1, 0]]]),
            torch.tensor(box[None, None]).float(),
        )
    np.testing.assert_allclose(logits, expected.pred_masks[0, 0], atol=1e-3 * float(expected.pred_masks.std()))
    np.testing.assert_allclose(ious, expected.iou_scores[0, 0], atol=1e-4)


def test_the_offline_outline_is_given_until_the_place_is_encoded(tiny, path, own_sam, monkeypatch):
    monkeypatch.setenv("MAPTRIAGE_SAM", str(tiny))
    tool, prompt = outliner.Outliner(path), Prompt(*ROOF)
    early = tool.outlines(prompt, wait=False)
    assert (early.final, early.outlines) == (False, outliner.Outliner(path, sam=False).outlines(prompt).outlines)
    assert tool.prepare([(0, ponds.placed(shapely.box(0, 0, 256, 256)).bounds)], Progress.of(None))
    monkeypatch.setattr(sam_network.SamNetwork, "start", None)
    for place in ((95, 84), (0.1, 0.1), (255.9, 255.9)):
        ready = tool.outlines(Prompt(*ponds.TRANSFORM * place), wait=False)
        assert ready.outlines[0].source == "sam"
    assert tool.outlines(Prompt(*ROOF, box=shapely.Point(ROOF).buffer(20).bounds)).outlines[0].source == "sam"


@pytest.mark.parametrize("fault", ["no folder", "pickle only", "cut short", "other model"])
def test_a_sam_that_cannot_be_used_warns_once_and_the_offline_tool_goes_on(
    tiny, path, tmp_path, own_sam, monkeypatch, fault
):
    folder = tmp_path / "sam"
    if fault != "no folder":
        shutil.copytree(tiny, folder)
    if fault == "pickle only":
        (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    elif fault == "cut short":
        (folder / "model.safetensors").write_bytes((tiny / "model.safetensors").read_bytes()[:9000])
    elif fault == "other model":
        (folder / "config.json").write_text(json.dumps({"model_type": "bert"}))
    monkeypatch.setenv("MAPTRIAGE_SAM", str(folder))
    tool, progress = outliner.Outliner(path), Progress.of(feedback := Watcher())
    assert not tool.prepare([], progress)
    answer = tool.outlines(Prompt(*ROOF), progress)
    assert (answer.final, answer.outlines[0].source, feedback.warnings) == (True, "similar", ["sam_unusable"])
    assert (own_sam.status()["sam"], str(folder) in own_sam.status()["cause"]) == ("failed", True)


def test_without_consent_nothing_is_downloaded(path, tmp_path, own_sam, monkeypatch):
    monkeypatch.delenv("MAPTRIAGE_SAM", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(SamSource, "download", None)
    assert outliner.Outliner(path).outlines(Prompt(*ROOF)).outlines[0].source == "similar"
    assert own_sam.status()["sam"] == "missing"
    monkeypatch.setenv("MAPTRIAGE_SAM", REPOSITORY)
    assert (own_sam.status()["sam"], SamSource.chosen().revision) == ("named", REVISION)
    downloads = []
    monkeypatch.setattr(SamSource, "download", lambda source, progress: downloads.append(source.name))
    outliner.Outliner(path).outlines(Prompt(*ROOF))
    assert downloads == [REPOSITORY]


def test_the_real_sam_outlines_the_roof(path, monkeypatch):
    if not (folder := SamSource(REPOSITORY, REVISION, named=False).folder()):
        pytest.skip("SAM 2.1 tiny has not been downloaded")
    monkeypatch.setenv("MAPTRIAGE_SAM", str(folder))
    assert ponds.iou(outlines_at(path, *ROOF)[0], ponds.placed(ponds.THINGS["roof"])) > 0.9
    assert outliner.Outliner(path).outlines(Prompt(*ROOF), wait=False).outlines[0].source == "sam"
