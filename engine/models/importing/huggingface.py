"""The importer for SegFormer and Mask2Former models that the transformers library saved."""

from __future__ import annotations

from typing import Any

from ...options import TrainOptions
from ..architectures import network_class
from ..card import Normalisation
from ..normalisation import usual_normalisation
from ..sources import CONFIG, ModelSource
from .checkpoints import MASK2FORMER_HEAD, SEGFORMER_HEAD, expand_binary_head, published_weights
from .imported_model import ImportedModel, per_band

MODEL_TYPES = ("segformer", "mask2former")
SEGFORMER_DROPOUT = 0.1
"""The library's default for ``classifier_dropout_prob``."""


def read_transformers(source: ModelSource, config: dict[str, Any]) -> ImportedModel:
    """Read a SegFormer or a Mask2Former whose ``config.json`` holds ``config``."""
    kind = config["model_type"]
    shape = network_class(kind).configure(str(source.required(CONFIG).parent), TrainOptions())
    is_segformer = kind == "segformer"
    bands = int((config if is_segformer else config["backbone_config"]).get("num_channels", 3))
    normalisation, stated, full_scales = _preprocessing(source.json("preprocessor_config.json"), bands)
    weights, outputs = expand_binary_head(
        published_weights(source), SEGFORMER_HEAD if is_segformer else MASK2FORMER_HEAD
    )
    return ImportedModel(
        "transformers",
        {"architecture": kind, "backbone": backbone_name(kind, shape), "config": shape, "full_scales": full_scales},
        weights,
        outputs if is_segformer else query_classes(outputs),
        normalisation,
        stated,
        config.get("id2label"),
        float(config.get("classifier_dropout_prob", SEGFORMER_DROPOUT)) if is_segformer else 0.0,
    )


def query_classes(outputs: int) -> int:
    """Return the number of classes of a Mask2Former, whose last output means "no object"."""
    if outputs < 3:
        raise ValueError("a Mask2Former of one class gives it every pixel")
    return outputs - 1


def backbone_name(kind: str, config: dict[str, Any]) -> str:
    """Return the name of the preset with the sizes in ``config``, or else the family's name, mit or swin."""
    shape = config.get("backbone_config", config)
    sizes = ("depths", "hidden_sizes", "embed_dim")
    for name, (_, preset) in network_class(kind).presets.items():
        if all(str(preset.get(size)).strip("[]") == str(shape.get(size)).strip("[]()") for size in sizes):
            return str(name)
    return "mit" if kind == "segformer" else "swin"


def _preprocessing(processor: dict[str, Any] | None, bands: int) -> tuple[Normalisation, bool, dict[str, float]]:
    """Interpret the settings of the model's image processor.

    Return the normalisation for pixels in 0–1, whether it is known to be the one that training used, and the pixel
    value of full brightness by data type.
    """
    default = usual_normalisation(bands)
    if processor is None:
        return default, False, {}
    mean, std = [0.0], [1.0]
    if processor.get("do_normalize", True):
        mean, std = processor.get("image_mean") or default.mean, processor.get("image_std") or default.std
    if not processor.get("do_rescale", True):
        # Often the training code scaled the pixels itself, in a way that the file does not show.
        return per_band(mean, std, bands, 255), False, {}
    divisor = round(1 / float(processor.get("rescale_factor", 1 / 255)), 4)
    if divisor > 256:
        return per_band(mean, std, bands), True, {"uint16": divisor}
    return per_band(mean, std, bands, 255 / divisor), True, {}
