"""Generated photos, maps and models for the engine's tests."""

from contextlib import contextmanager
from copy import deepcopy
from unittest import mock

import numpy as np
import pytest
import rasterio
import torch
from rasterio.transform import from_origin
from scipy import ndimage

from maptriage.engine import Feedback, MapTriageError
from maptriage.engine.models.architectures import build_network
from maptriage.engine.models.card import ModelCard
from maptriage.engine.models.save_load import dump_weights, save_model

LEGEND = [
    {"code": 10, "name": "Land", "color": "#e8dcc0", "background": True},
    {"code": 20, "name": "Road", "color": "#636363"},
    {"code": 70, "name": "Forest", "color": "#1a9641", "aliases": [71, 75]},
]
LEGEND_CSV = "code,name,background,aliases\n10,Land,yes,\n20,Road,,\n70,Forest,,71 75\n"
CODES = np.array([10, 20, 70], np.uint8)
SMALL = {"window": 64, "overlap": 32, "passes": 3, "precision": "fp32", "device": "cpu"}
PLACE = {"crs": "EPSG:2154", "transform": from_origin(650000, 6860000, 0.5, 0.5)}


def write(path, values, names=None, **profile):
    """Write ``values`` as a raster with the band descriptions ``names``, georeferenced at ``PLACE`` by default."""
    values = np.asarray(values).reshape(-1, *np.shape(values)[-2:])
    count, height, width = values.shape
    path.parent.mkdir(parents=True, exist_ok=True)
    shape = {"count": count, "height": height, "width": width, "dtype": values.dtype}
    with rasterio.open(path, "w", **{**PLACE, **shape, **profile}) as dataset:
        dataset.write(values)
        if names:
            dataset.descriptions = names
    return path


def read(path, band=None):
    """Read all bands of a raster, or one band by its number or description."""
    with rasterio.open(path) as dataset:
        return dataset.read(dataset.descriptions.index(band) + 1 if isinstance(band, str) else band)


def scene(height=100, width=130, seed=0):
    """Return a photo of rounded patches, in which the brightest band gives the class, and its class codes."""
    rng = np.random.default_rng(seed)
    indices = ndimage.gaussian_filter(rng.random((3, height, width)), (0, 8, 8)).argmax(axis=0)
    pixels = 40 + 140 * (indices == np.arange(3)[:, None, None]) + rng.integers(0, 50, (3, height, width))
    return pixels.astype(np.uint8), CODES[indices]


MIT = {
    "depths": [1] * 4,
    "hidden_sizes": [8, 16, 16, 16],
    "num_attention_heads": [1, 1, 2, 2],
    "decoder_hidden_size": 16,
}
SWIN = {"embed_dim": 8, "depths": [1] * 4, "num_heads": [1, 1, 2, 2], "window_size": 2, "drop_path_rate": 0.0}
MASK2FORMER = {
    **dict.fromkeys(("feature_size", "mask_feature_size", "hidden_dim", "dim_feedforward"), 32),
    **{"encoder_feedforward_dim": 32, "encoder_layers": 1, "decoder_layers": 2, "num_attention_heads": 2},
    **{"num_queries": 6, "backbone_config": SWIN},
}
# timm's smallest ResNet. A ResNet-18 has 11 million weights to draw, save and hash, whatever the encoder's depth.
LAYOUTS = {
    "unet": {"backbone": "tu-test_resnet", "encoder_depth": 3, "decoder_channels": [16, 8, 8]},
    "deeplabv3plus": {"backbone": "tu-test_resnet", "encoder_depth": 3, "decoder_channels": [16]},
    "segformer": {"backbone": "tiny-mit", "config": MIT},
    "mask2former": {"backbone": "tiny-swin", "config": MASK2FORMER},
}


def card(architecture="unet", **changes):
    """Return the model card of a tiny network for ``LEGEND``."""
    fields = {
        "architecture": architecture,
        **LAYOUTS[architecture],
        "legend": LEGEND,
        "bands": ["red", "green", "blue"],
        "normalisation": {"mean": [0.5] * 3, "std": [0.25] * 3},
        "dropout": 0.1,
        "temperature": 0.7,
    }
    return ModelCard(**{**fields, **changes})


_networks = {}


def network(model_card):
    """Return an untrained network whose batch statistics and last layer make it predict all classes.

    Each card's network is built once, and callers get copies. torch's generator is left in the same state either way.
    """
    key = repr(model_card)
    if key not in _networks:
        _networks[key] = _new_network(model_card), torch.get_rng_state()
    built, random_state = _networks[key]
    torch.set_rng_state(random_state)
    return deepcopy(built)


def _new_network(model_card):
    torch.manual_seed(0)
    built = build_network(model_card)
    pixels = torch.from_numpy(np.stack([scene(64, 64, seed)[0] for seed in range(2)]) / np.float32(255))
    with torch.no_grad():
        for _ in range(30):
            built.train()(pixels)
        last = built.last_layer()
        last.weight /= built.eval()(pixels).std(dim=(0, 2, 3)).mean().clamp(min=0.01)
        last.bias[:3] -= built(pixels).mean(dim=(0, 2, 3))[:3]
    return built


def model(folder, **changes):
    """Save a tiny untrained model in ``folder``, and return the folder."""
    model_card = card(**changes)
    save_model(folder, model_card, dump_weights(network(model_card)))
    return folder


@contextmanager
def last_curve_only(epochs):
    """Draw the learning curve only after the last of ``epochs``, as a drawing takes longer than a tiny epoch."""
    from maptriage.engine.training.learning_curve import draw_curve

    def draw_last(path, fit):
        if len(fit.losses) == epochs:
            draw_curve(path, fit)

    with mock.patch("maptriage.engine.training.loop.draw_curve", draw_last):
        yield


class Recorder(Feedback):
    """A ``Feedback`` that records progress and warning codes, and cancels once the progress reaches ``cancel_at``."""

    def __init__(self, cancel_at=2.0):
        self.fractions, self.messages, self.warnings, self.cancel_at = [], [], [], cancel_at

    def progress(self, fraction, message):
        self.fractions.append(fraction)
        self.messages.append(message)

    def warning(self, code, params, message):
        self.warnings.append(code)

    def cancelled(self):
        return max(self.fractions, default=0) >= self.cancel_at


@contextmanager
def refused(code, mentioning=""):
    """Check that the block raises a ``MapTriageError`` with ``code``, whose message contains ``mentioning``."""
    with pytest.raises(MapTriageError) as caught:
        yield
    assert caught.value.code == code, str(caught.value)
    assert str(mentioning) in str(caught.value)


def listing(folder):
    """Return the sorted relative paths of everything in ``folder``."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))
