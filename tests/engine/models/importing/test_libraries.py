"""Folders that transformers and segmentation-models-pytorch saved."""

import json

import foreign
import numpy as np
import pytest
import samples
import timm
import torch
import transformers as hf
from foreign import PIXELS, assert_reproduces, normalised, probabilities, segmented
from safetensors.torch import load_file, save_file
from samples import Recorder, listing, read, refused

from maptriage.engine import Cancelled, calibrate, import_model, train
from maptriage.engine.models.save_load import CARD, WEIGHTS, load_model

SMALL_UNET = {"encoder_depth": 3, "decoder_channels": (16, 8, 8)}
SMP = {
    "Unet": {
        "decoder_channels": (16,) * 5,
        "decoder_attention_type": "scse",
        "aux_params": {"classes": 2},
        "classes": 1,
    },
    "UnetPlusPlus": {**SMALL_UNET, "decoder_interpolation": "bilinear"},
    "MAnet": {"encoder_depth": 3, "decoder_channels": (32, 16, 16), "decoder_pab_channels": 8},
    "Linknet": {"encoder_depth": 3, "decoder_use_norm": False},
    "FPN": {"decoder_pyramid_channels": 32, "decoder_segmentation_channels": 32, "decoder_merge_policy": "cat"},
    "PSPNet": {"psp_out_channels": 16},
    "DeepLabV3": {"decoder_channels": 16, "decoder_atrous_rates": (2, 4, 6)},
    "DeepLabV3Plus": {"decoder_channels": 16, "encoder_output_stride": 8, "decoder_atrous_rates": (2, 4, 6)},
    "PAN": {"decoder_channels": 8},
    "UPerNet": {"decoder_channels": 16},
    "Segformer": {"decoder_segmentation_channels": 16},
    "DPT": {"encoder": "tu-test_vit", "decoder_intermediate_channels": (8,) * 4, "decoder_fusion_channels": 8},
}


def edit(path, **changes):
    path.write_text(json.dumps({**json.loads(path.read_bytes()), **changes}))


@pytest.fixture(scope="module")
def segformer():
    return foreign.segformer()


@pytest.fixture
def saved(segformer, tmp_path):
    segformer.save_pretrained(tmp_path / "saved")
    return tmp_path / "saved"


@pytest.mark.parametrize("name", SMP)
def test_every_architecture_of_smp_gives_its_own_probabilities(name, tmp_path):
    settings = {"encoder": "tu-test_resnet", **SMP[name]}
    pixels = samples.scene(*[{"DPT": 160, "PAN": 128}.get(name, 64)] * 2)[0]
    model = foreign.smp_model(name, pixels=pixels, **settings)
    model.save_pretrained(tmp_path / "saved")
    published = timm.get_pretrained_cfg(settings["encoder"].removeprefix("tu-"))
    expected = probabilities(model, normalised(pixels, (published.mean, published.std)))
    feedback = Recorder()
    out = import_model(tmp_path / "saved", tmp_path / "model", feedback=feedback).model
    assert_reproduces(out, expected, tmp_path, pixels)
    assert ("no_head_dropout" in feedback.warnings) == (name not in ("FPN", "PSPNet", "DPT"))
    if name in ("PAN", "DPT"):
        assert read(segmented(out, tmp_path, PIXELS[:, :40], passes=2).uncertainty, "bald").max() > 0


def test_smp_takes_the_pipeline_beside_it_and_passes_nothing_unknown_to_timm(tmp_path):
    model, saved = foreign.smp_model("Unet", "tu-test_resnet", **SMALL_UNET), tmp_path / "saved"
    model.save_pretrained(saved)
    step = {"__class_fullname__": "Normalize", "mean": [102] * 3, "std": [51] * 3, "max_pixel_value": 1.0}
    (saved / "albumentations_config_eval.json").write_text(json.dumps({"transform": {"transforms": [step]}}))
    edit(saved / "config.json", activation="softmax2d")
    assert_reproduces(saved, probabilities(model, normalised(PIXELS, ([0.4] * 3, [0.2] * 3))), tmp_path)
    foreign.assert_passes_are_plain(saved, tmp_path)
    edit(saved / "config.json", checkpoint_path="elsewhere.pt")
    with refused("import_unsupported", "checkpoint_path"):
        load_model(saved)


@pytest.mark.parametrize("steps", [{"image_mean": [0.3, 0.4, 0.5], "image_std": 0.2}, {"do_normalize": False}])
def test_segformer_follows_its_image_processor(steps, segformer, saved, tmp_path):
    processor = hf.SegformerImageProcessor(do_resize=False, **steps)
    processor.save_pretrained(saved)
    feedback = Recorder()
    result = import_model(saved, tmp_path / "model", feedback=feedback)
    batch = processor(PIXELS, return_tensors="pt").pixel_values
    assert_reproduces(result.model, probabilities(segformer, batch), tmp_path)
    assert (result.classes, result.dropout, feedback.warnings) == (list(foreign.NAMES.values()), 0.1, [])
    imported = load_model(result.model)
    assert (imported.hash, imported.legend.background) == (load_model(saved).hash, 0)
    assert str(tmp_path) not in (result.model / CARD).read_text("utf-8")


def test_the_optimised_passes_of_a_segformer_are_the_plain_ones(saved, tmp_path):
    foreign.assert_passes_are_plain(saved, tmp_path)


def test_mask2former_in_shards_gets_passes_and_a_note(tmp_path):
    model = foreign.mask2former()
    model.save_pretrained(tmp_path / "saved", max_shard_size="300KB")
    out = import_model(tmp_path / "saved", tmp_path / "model", dropout=0.2).model
    assert_reproduces(out, probabilities(model, normalised()), tmp_path)
    feedback = Recorder()
    assert read(segmented(out, tmp_path, passes=2, feedback=feedback).uncertainty, "bald").max() > 0
    assert "no_head_dropout" in feedback.warnings
    assert "no dropout before its last layer" in json.loads((out / CARD).read_bytes())["importing"]["notes"][0]


def test_a_legend_follows_the_outputs_or_their_names(saved, legend, tmp_path):
    assert import_model(saved, tmp_path / "a", legend=legend).classes == ["Land", "Road", "Forest"]
    legend.write_text("code,name\n7,Forest\n8,Road\n9,Background\n")
    assert load_model(import_model(saved, tmp_path / "b", legend=legend).model).legend.codes == [9, 8, 7]
    with refused("import_legend", "11 classes"):
        import_model(saved, tmp_path / "c", legend="aihub")


def test_outputs_are_kept_or_need_overwrite_and_inputs_never_change(saved, dataset, tmp_path):
    out, before = tmp_path / "model", listing(saved)
    with pytest.raises(Cancelled):
        import_model(saved, out, feedback=Recorder(cancel_at=0.7))
    assert not out.exists()
    assert [import_model(saved, out).skipped for _ in range(2)] == [False, True]
    with refused("output_exists"):
        import_model(saved, out, resolution=0.5)
    assert import_model(saved, out, resolution=0.5, overwrite=True).resolution == 0.5
    with refused("output_is_input"):
        import_model(saved, saved, overwrite=True)
    with refused("output_is_input"):
        calibrate(dataset, saved, saved, overwrite=True)
    with refused("already_imported"):
        import_model(out, tmp_path / "again")
    assert listing(saved) == before


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"model_type": "custom", "auto_map": {"AutoModel": "evil.Model"}}, "import_unsupported"),
        ({"depths": [10**6] * 4}, "import_unsupported"),
        ({"depths": [1, 1, 2, 1]}, "import_misfit"),
        ({"decoder_hidden_size": 32}, "import_misfit"),
        ({"id2label": {"0": "a", "1": "b"}}, "import_unsupported"),
        ({"num_channels": None}, "import_unsupported"),
    ],
)
def test_a_configuration_that_does_not_fit_is_refused(changes, code, saved, tmp_path):
    edit(saved / "config.json", **changes)
    with refused(code, saved):
        import_model(saved, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_backbone_alone_is_refused(saved, tmp_path):
    weights = load_file(saved / WEIGHTS)
    save_file({name: x.clone() for name, x in weights.items() if "decode_head" not in name}, tmp_path / WEIGHTS)
    (tmp_path / WEIGHTS).replace(saved / WEIGHTS)
    with refused("import_unsupported", "no segmentation head"):
        load_model(saved)


def test_a_librarys_folder_is_calibrated_and_fine_tuned(dataset, legend, tmp_path):
    pixels = samples.scene(160, 160)[0]
    model = foreign.smp_model("DPT", pixels=pixels, **SMP["DPT"])
    model.save_pretrained(tmp_path / "saved")
    options = {"init": tmp_path / "saved", "epochs": 1, "batch_size": 2, "precision": "fp32"}
    with refused("init_window", "--crop-size 160"):
        train(dataset, legend, tmp_path / "tuned", **options)
    tuned = load_model(train(dataset, legend, tmp_path / "tuned", crop_size=160, **options).model)
    assert (tuned.card.window, tuned.legend.codes, tuned.notices) == (160, [10, 20, 70], ())

    (tmp_path / "saved/class_mappings.json").write_text('{"dn_map": {"0": 10, "1": 20, "2": 70}}')
    for path in dataset.glob("val/label/*.png"):
        samples.write(path, np.minimum(read(path), 70), crs=None, transform=None)
    result = calibrate(dataset, tmp_path / "saved", tmp_path / "calibrated", **samples.SMALL)
    assert result.nll_after <= result.nll_before
    torch.testing.assert_close(load_file(result.model / WEIGHTS), dict(model.state_dict()))
