"""Bare state dicts, as the study saved them."""

import json
from functools import cache
from pathlib import Path

import foreign
import numpy as np
import pytest
import torch
from foreign import PIXELS, assert_reproduces, normalised, probabilities
from safetensors.torch import load_file
from samples import Recorder, refused

from maptriage.engine import import_model
from maptriage.engine.models.save_load import load_model

UINT16_PIXELS = np.concatenate([PIXELS, PIXELS[:1, ::-1]]).astype(np.uint16) * 257
MIT_B0 = {"hidden_sizes": [32, 64, 160, 256], "num_attention_heads": [1, 2, 5, 8], "depths": [1, 2, 1, 1]}


@cache
def built(kind):
    if kind == "unet":
        return foreign.smp_model("Unet", "resnet18", UINT16_PIXELS, encoder_depth=3, decoder_channels=(16, 8, 8))
    if kind == "deeplabv3plus":
        return foreign.smp_model("DeepLabV3Plus", "resnet18", decoder_channels=16)
    return foreign.segformer(**MIT_B0) if kind == "segformer" else foreign.mask2former(UINT16_PIXELS)


def older_names(model, folder):
    """transformers 5 still saves under the names of version 4, which also had Swin's indices and one norm less."""
    model.save_pretrained(folder)
    weights = {name: x for name, x in load_file(folder / "model.safetensors").items() if ".swin." not in name}
    tables = [name for name in weights if name.endswith("bias_table")]
    return {**weights, **{name.replace("bias_table", "index"): torch.zeros(4, 4).long() for name in tables}}


@pytest.mark.parametrize(
    ("kind", "form"),
    [
        *(("unet", "wrapped"), ("deeplabv3plus", "plain")),
        *(("segformer", "plain"), ("segformer", "older wrapped"), ("mask2former", "plain"), ("mask2former", "older")),
    ],
)
def test_the_architecture_is_recognised_and_gives_its_own_probabilities(kind, form, tmp_path):
    model, pixels = built(kind), UINT16_PIXELS if kind in ("unet", "mask2former") else PIXELS
    content = older_names(model, tmp_path / "saved") if "older" in form else model.state_dict()
    if "wrapped" in form:
        moved = {
            "module." + name.replace("head.0.", "head.1.").replace("fier.", "fier.1."): content[name]
            for name in content
        }
        content = {"epoch": 3, "state_dict": moved, "optimizer": {"state": {}}}
    torch.save(content, tmp_path / "best.pt")
    feedback = Recorder()
    result = import_model(tmp_path / "best.pt", tmp_path / "model", feedback=feedback)
    assert (result.architecture, result.bands) == (kind, len(pixels))
    assert_reproduces(result.model, probabilities(model, normalised(pixels)), tmp_path, pixels)
    assert ("no_head_dropout" in feedback.warnings) == (kind in ("deeplabv3plus", "mask2former"))
    assert {"normalisation_assumed", "classes_unnamed"} <= set(feedback.warnings)


def test_class_mappings_beside_a_checkpoint_give_its_legend(tmp_path):
    torch.save(built("segformer").state_dict(), tmp_path / "best.pt")
    mappings = {"dn_map": {"1": 20, "0": 0, "2": "70"}, "color_map": {"0": [0, 0, 0], "1": [255, 0, 16]}}
    (tmp_path / "class_mappings.json").write_text(json.dumps(mappings))
    legend = load_model(tmp_path).legend
    assert (legend.codes, legend.names[1], legend.classes[1].color) == ([0, 20, 70], "Class 20", "#ff0010")


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        ("deeplabv3plus", "encoder.layer1.0.bn1.bias", None),
        ("segformer", "decode_head.batch_norm.running_var", None),
        ("segformer", "adapter.weight", torch.ones(1)),
        ("segformer", "decode_head.classifier.bias", torch.full((3,), torch.nan)),
        ("mask2former", "model.transformer_module.level_embed.weight", torch.ones(3, 5)),
    ],
)
def test_weights_are_never_loaded_in_part(kind, name, value, tmp_path):
    weights = {**built(kind).state_dict(), name: value}
    torch.save({key: x for key, x in weights.items() if x is not None}, tmp_path / "best.pt")
    with refused("import_misfit", "best.pt"):
        import_model(tmp_path / "best.pt", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_what_is_no_known_state_dict_is_refused(tmp_path):
    path = tmp_path / "best.pt"
    for content in ([1, 2], {"fc.weight": torch.ones(2, 2)}, foreign.segformer().state_dict()):
        torch.save(content, path)
        with refused("import_unsupported", path):
            load_model(path)
    for content in (path.read_bytes()[:5000], b"", b"version https://git-lfs.github.com/spec/v1\n"):
        path.write_bytes(content)
        with refused("import_unsupported", "damaged"):
            load_model(path)
    with path.open("wb") as file:
        file.truncate(4001 * 10**6)
    with refused("file_too_large"):
        load_model(path)


def test_a_file_that_would_run_code_is_refused(tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    for content in ({"state_dict": {}, "extra": Payload()}, torch.nn.Conv2d(1, 1, 1)):
        torch.save(content, tmp_path / "best.pt")
        with refused("import_code"):
            import_model(tmp_path / "best.pt", tmp_path / "model")
    assert not (tmp_path / "ran").exists()
