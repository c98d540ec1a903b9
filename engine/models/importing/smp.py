"""The importer for models that segmentation-models-pytorch (smp) wrote with ``save_pretrained``."""

from __future__ import annotations

import inspect
from typing import Any

import segmentation_models_pytorch as smp
import timm

from ..card import SMP_ARCHITECTURES, Normalisation
from ..config_allowlist import allowed_settings
from ..normalisation import IMAGENET, usual_normalisation
from ..smp_network import SETTINGS
from ..sources import ModelSource
from .checkpoints import DPT_HEAD, SMP_HEAD, expand_binary_head, published_weights
from .imported_model import ImportedModel, per_band

_KNOWN_KEYS = (
    *("encoder_name", "encoder_depth", "encoder_weights", "decoder_channels", "in_channels", "classes", "activation"),
    *("aux_params", "decoder_dropout", "psp_dropout", "drop_rate"),
)
_SOFTMAX = (None, "identity", "softmax", "softmax2d", "logsoftmax", "argmax", "argmax2d")
_DPT_DROPOUT = 0.1
# smp downloads each encoder's mean and standard deviation from the hub. All but these two groups use ImageNet's.
_HALVES = (0.5,) * 3, (0.5,) * 3
_WITH_HALVES = ("inception", "xception", "timm-tf_efficientnet_lite")
_DPN = (124 / 255, 117 / 255, 104 / 255), (1 / (0.0167 * 255),) * 3


def read_smp(source: ModelSource, saved: dict[str, Any]) -> ImportedModel:
    """Read an smp model whose ``config.json`` holds ``saved``."""
    name = str(saved["_model_class"]).lower()
    architecture = "smp-segformer" if name == "segformer" else name
    if architecture not in SMP_ARCHITECTURES:
        raise ValueError(f"{saved['_model_class']} is not one of smp's own architectures")
    parameters = inspect.signature(smp.MODEL_ARCHITECTURES_MAPPING[name].__init__).parameters
    config = {key: item.default for key, item in parameters.items() if item.default is not item.empty} | saved
    encoder, activation, widths = config["encoder_name"], config["activation"], config.get("decoder_channels", [])
    # smp hands what it does not know to timm, where it may change the network or name a file to load.
    unknown = sorted(key for key in saved if key not in (*_KNOWN_KEYS, *SETTINGS) and not key.startswith("_"))
    if unknown and encoder not in smp.encoders.encoders:
        raise ValueError(f"its encoder has the setting {unknown[0]}, which is not supported")
    if activation not in (*_SOFTMAX, "sigmoid"):
        raise ValueError(f"its activation {activation} gives no probabilities")
    published = timm.models.get_pretrained_cfg(encoder[3:]) if encoder.startswith("tu-") else None
    normalisation, stated = _preprocessing(source, config, published)
    weights, outputs = expand_binary_head(published_weights(source), DPT_HEAD if name == "dpt" else SMP_HEAD)
    layout = {
        "architecture": architecture,
        "backbone": encoder,
        "encoder_depth": config["encoder_depth"],
        "decoder_channels": [widths] if isinstance(widths, int) else widths,
        "config": allowed_settings(saved, SETTINGS),
        "window": _window(config, published),
    }
    rates = {"fpn": config.get("decoder_dropout"), "pspnet": config.get("psp_dropout"), "dpt": _DPT_DROPOUT}
    return ImportedModel(
        "segmentation-models-pytorch",
        layout,
        weights,
        outputs,
        normalisation,
        stated,
        head_dropout=float(rates.get(name) or 0),
        rescaled=activation == "sigmoid" and outputs > 1,
    )


def _window(config: dict[str, Any], published: Any) -> int | None:
    """Return the fixed input size in pixels, which most of timm's transformers have, or None."""
    if not published or not published.fixed_input_size or config.get("dynamic_img_size"):
        return None
    size = config.get("img_size") or published.input_size[1:]
    sides = {size} if isinstance(size, int) else set(size)
    if len(sides) != 1:
        raise ValueError("its input is not square")
    return int(sides.pop())


def _preprocessing(source: ModelSource, config: dict[str, Any], published: Any) -> tuple[Normalisation, bool]:
    """Return the normalisation, and whether it is known and not merely assumed.

    It comes from an Albumentations pipeline saved with the model, or else from the encoder's pretraining.
    """
    bands, encoder, pretraining = int(config["in_channels"]), config["encoder_name"], config["encoder_weights"]
    pipeline = source.json("albumentations_config_eval.json") or {}
    for step in pipeline.get("transform", {}).get("transforms", []):
        if step["__class_fullname__"].rpartition(".")[2] == "Normalize":
            if step.get("normalization", "standard") != "standard":
                raise ValueError("it normalises each picture by that picture's own statistics")
            return per_band(step["mean"], step["std"], bands, 255 / float(step["max_pixel_value"])), True
    if published:
        colours = published.mean, published.std
    elif encoder.startswith(_WITH_HALVES) or pretraining == "advprop":
        colours = _HALVES
    else:
        colours = _DPN if encoder.startswith("dpn") else IMAGENET
    known = published or encoder in smp.encoders.encoders
    return usual_normalisation(bands, colours), bool(known and pretraining) and bands == 3
