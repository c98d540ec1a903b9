import json
import pickle
import shutil
from pathlib import Path

import pytest
import samples
import segmentation_models_pytorch as smp
import torch
from safetensors.torch import load_file
from samples import refused

from maptriage.engine.models.save_load import CARD, STARTER, WEIGHTS, dump_weights, load_model, save_model
from maptriage.engine.options import ARCHITECTURES


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


def edit_card(folder, **changes):
    (folder / CARD).write_text(json.dumps({**json.loads((folder / CARD).read_bytes()), **changes}))
    return folder


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize(("half", "tolerance"), [(False, 0), (True, 0.05)])
def test_a_saved_model_predicts_as_before(architecture, half, tolerance, tmp_path):
    card = samples.card(architecture)
    network = samples.network(card)
    save_model(tmp_path, card, dump_weights(network, half))
    loaded = load_model(tmp_path)
    pixels = torch.rand(2, 3, 64, 96)
    assert (loaded.card, loaded.network.eval()(pixels).shape) == (card, (2, 3, 64, 96))
    torch.testing.assert_close(loaded.network(pixels), network(pixels), atol=tolerance, rtol=0)


def test_the_weights_are_the_librarys_own(model):
    backbone = samples.LAYOUTS["unet"]["backbone"]
    stock = smp.Unet(backbone, encoder_depth=3, encoder_weights=None, decoder_channels=(16, 8, 8), classes=3)
    assert set(load_file(model / WEIGHTS)) == set(stock.state_dict())


def test_the_hash_covers_what_changes_results(model, copy):
    original = load_model(model).hash
    assert load_model(edit_card(copy, description="ours", owner="survey office")).hash == original
    assert load_model(edit_card(copy, temperature=1.3)).hash != original


def test_a_released_model_keeps_its_hash(tmp_path):
    """Stored rasters carry it. In a card of that time, a field named like a later one is the user's own."""
    folder = shutil.copytree(STARTER, tmp_path / "starter")
    for source in (None, edit_card(folder, window="June to August", overlap=0.25)):
        assert load_model(source).hash.startswith("5a0ea4845278")
    save_model(folder, load_model(folder).card, load_model(folder).weights())
    assert load_model(folder).hash == load_model(None).hash


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"format_version": 3}, "newer_format"),
        ({"temperature": 0}, "bad_card"),
        ({"bands": ["red"]}, "bad_card"),
        ({"backbone": "no-such-net"}, "bad_architecture"),
        ({"backbone": "tu-local-dir:/somewhere"}, "bad_architecture"),
        ({"decoder_channels": [8, 8, 8]}, "bad_weights"),
        ({"legend": samples.LEGEND[:2]}, "bad_weights"),
    ],
)
def test_a_faulty_card_is_refused(changes, code, copy):
    with refused(code):
        load_model(edit_card(copy, **changes))


def test_loading_runs_no_code(copy, tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (copy / WEIGHTS).write_bytes(pickle.dumps(Payload()))
    with refused("bad_weights"):
        load_model(copy)
    assert not (tmp_path / "ran").exists()
    with refused("not_a_model"):
        load_model(tmp_path)
