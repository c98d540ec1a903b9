"""Mask2Former on Swin, from transformers."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Mask2FormerConfig, Mask2FormerForUniversalSegmentation, SwinBackbone, SwinConfig

from ..legend import NO_CLASS
from ..options import TrainOptions
from .config_allowlist import allowed_settings
from .network import Features
from .transformers_base import TransformersNetwork

_SWIN_SETTINGS = (
    *("patch_size", "embed_dim", "depths", "num_heads", "window_size", "mlp_ratio", "qkv_bias", "drop_path_rate"),
    *("hidden_act", "layer_norm_eps"),
)
_WIDTHS = ("feature_size", "mask_feature_size", "hidden_dim")
_SETTINGS = (
    *(*_WIDTHS, "encoder_feedforward_dim", "dim_feedforward", "encoder_layers", "decoder_layers", "num_queries"),
    *("num_attention_heads", "activation_function", "pre_norm", "enforce_input_projection"),
)
_PIXELS_PER_POINT = 512**2 / 112**2
"""The matching loss samples points. They keep the density that the library gives them on 512 pixels a side."""
_ABSENT = -30.0
_TINY = 1e-12


def _swin(name: str, width: int, depth: int, window: int) -> tuple[str, dict[str, Any]]:
    heads = [width // 32 * 2**stage for stage in range(4)]
    shape = {"embed_dim": width, "depths": [2, 2, depth, 2], "num_heads": heads, "window_size": window}
    return f"facebook/mask2former-{name}-cityscapes-semantic", {"model_type": "swin", "drop_path_rate": 0.3, **shape}


class Mask2Former(TransformersNetwork):
    """Dropout acts on the final queries that enter ``class_predictor``. The masks belong to the trunk.

    A backbone may be a whole Mask2Former, or a Swin alone.
    """

    presets = {  # noqa: RUF012
        "swin-tiny": _swin("swin-tiny", 96, 6, 7),
        "swin-small": _swin("swin-small", 96, 18, 7),
        "swin-base": _swin("swin-base-IN21k", 128, 18, 12),
        "swin-large": _swin("swin-large", 192, 18, 12),
    }

    @classmethod
    def configure(cls, backbone: str, options: TrainOptions) -> dict[str, Any]:
        found = cls.published_config(backbone, options.revision, options.pretrained)
        whole = found.get("model_type") == "mask2former"
        swin = (found.get("backbone_config") or {}) if whole else found
        if swin.get("model_type") != "swin":
            raise ValueError("it is neither a Swin nor a Mask2Former on one")
        usual = {name: getattr(Mask2FormerConfig, name) for name in _SETTINGS}
        config = allowed_settings({**usual, **(found if whole else {})}, _SETTINGS)
        for width in options.decoder_channels:
            config.update(dict.fromkeys(_WIDTHS, width), encoder_feedforward_dim=4 * width, dim_feedforward=8 * width)
        return {**config, "backbone_config": allowed_settings({**vars(SwinConfig()), **swin}, _SWIN_SETTINGS)}

    def build(self) -> nn.Module:
        card = self.card
        stages: dict[str, Any] = {"out_indices": [1, 2, 3, 4], "num_channels": len(card.bands)}
        swin = SwinConfig(**allowed_settings(card.config["backbone_config"], _SWIN_SETTINGS), **stages)
        own: dict[str, Any] = {**allowed_settings(card.config, _SETTINGS), "num_labels": len(card.legend)}
        return Mask2FormerForUniversalSegmentation(Mask2FormerConfig(backbone_config=swin, **own))

    def pretrain(self, backbone: str, revision: str) -> None:
        config, fresh = self.body.config, self.last_layer()
        if self.published_config(backbone, revision)["model_type"] == "swin":
            encoder = self.fetch(SwinBackbone, config.backbone_config, backbone, revision, ("hidden_states_norms",))
            self.body.model.pixel_level_module.encoder.load_state_dict(encoder.state_dict())
            return
        criterion = self.body.criterion
        self.body = self.fetch(type(self.body), config, backbone, revision, ("class_predictor", "criterion"))
        self.body.class_predictor, self.body.criterion = fresh, criterion

    def last_layer(self) -> nn.Linear:
        layer: nn.Linear = self.body.class_predictor
        return layer

    def trunk(self, pixels: Tensor) -> Features:
        queries, masks = self._layers(pixels)[-1]
        return queries, _coverage(masks, pixels)

    def head(self, *features: Tensor) -> Tensor:
        queries, coverage = features
        return _semantic(self.last_layer()(queries), coverage)

    def learn(self, pixels: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The library's matching loss over all decoder layers, with one target mask for each class of a crop."""
        *earlier, (queries, masks) = self._layers(pixels)
        layers = [(self.last_layer()(states), shapes) for states, shapes in (*earlier, (self.drop(queries), masks))]
        logits = _semantic(layers[-1][0], _coverage(masks, pixels))
        present = [codes[codes != NO_CLASS] for codes in map(torch.unique, labels)]
        if not any(map(len, present)):
            return logits, logits.new_zeros(())
        # The loss knows no unlabelled pixel. There every mask is forced to be absent, as every target is.
        unlabelled = functional.interpolate((labels == NO_CLASS)[:, None].float(), masks.shape[2:], mode="area") > 0.5
        outputs = [
            {
                "class_queries_logits": classes.float(),
                "masks_queries_logits": shapes.float().where(~unlabelled, _ABSENT),
            }
            for classes, shapes in layers
        ]
        targets = [(crop == codes[:, None, None]).float() for crop, codes in zip(labels, present)]
        criterion = self.body.criterion
        criterion.num_points = criterion.matcher.num_points = round(labels[0].numel() / _PIXELS_PER_POINT)
        with torch.autocast(pixels.device.type, enabled=False):
            losses = self.body.get_loss_dict(
                **outputs[-1], mask_labels=targets, class_labels=present, auxiliary_predictions=outputs[:-1]
            )
        return logits, self.body.get_loss(losses)

    def _layers(self, pixels: Tensor) -> list[tuple[Tensor, Tensor]]:
        """The queries and their mask logits after each decoder layer."""
        outputs = self.body.model(self.normalise(pixels).contiguous(), output_hidden_states=True)
        queries = (states.transpose(0, 1) for states in outputs.transformer_decoder_intermediate_states)
        return list(zip(queries, outputs.masks_queries_logits))


def _coverage(masks: Tensor, pixels: Tensor) -> Tensor:
    return functional.interpolate(masks.float(), pixels.shape[2:], mode="bilinear").sigmoid()


def _semantic(classes: Tensor, coverage: Tensor) -> Tensor:
    """The logarithm of class softmax without "no object" times mask, summed over the queries. Softmax renormalises."""
    with torch.autocast(classes.device.type, enabled=False):
        scores = classes.float().softmax(dim=-1)[..., :-1].transpose(1, 2) @ coverage.flatten(2)
    return (scores + _TINY).log().view(len(coverage), -1, *coverage.shape[2:])
