"""The Mask2Former architecture with a Swin backbone, from the transformers library."""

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
"""The matching loss samples points. This keeps the density that the library uses for a crop of 512 × 512 pixels."""
_ABSENT = -30.0
"""The mask logit of a pixel that is certainly outside the mask."""
_TINY = 1e-12


def _swin(name: str, width: int, depth: int, window: int) -> tuple[str, dict[str, Any]]:
    """Return the hub id and the settings of a Swin preset."""
    heads = [width // 32 * 2**stage for stage in range(4)]
    shape = {"embed_dim": width, "depths": [2, 2, depth, 2], "num_heads": heads, "window_size": window}
    return f"facebook/mask2former-{name}-cityscapes-semantic", {"model_type": "swin", "drop_path_rate": 0.3, **shape}


class Mask2Former(TransformersNetwork):
    """Mask2Former as a ``Network``, whose features are the object queries and their masks.

    Dropout acts on the final queries, which enter ``class_predictor``. The masks are computed in the trunk. The
    pretrained backbone may be a whole Mask2Former or only a Swin.
    """

    presets = {  # noqa: RUF012
        "swin-tiny": _swin("swin-tiny", 96, 6, 7),
        "swin-small": _swin("swin-small", 96, 18, 7),
        "swin-base": _swin("swin-base-IN21k", 128, 18, 12),
        "swin-large": _swin("swin-large", 192, 18, 12),
    }

    @classmethod
    def configure(cls, backbone: str, options: TrainOptions) -> dict[str, Any]:
        published = cls.published_config(backbone, options.revision, options.pretrained)
        is_mask2former = published.get("model_type") == "mask2former"
        swin = (published.get("backbone_config") or {}) if is_mask2former else published
        if swin.get("model_type") != "swin":
            raise ValueError("it is neither a Swin nor a Mask2Former on one")
        defaults = {name: getattr(Mask2FormerConfig, name) for name in _SETTINGS}
        config = allowed_settings({**defaults, **(published if is_mask2former else {})}, _SETTINGS)
        for width in options.decoder_channels:
            config.update(dict.fromkeys(_WIDTHS, width), encoder_feedforward_dim=4 * width, dim_feedforward=8 * width)
        return {**config, "backbone_config": allowed_settings({**vars(SwinConfig()), **swin}, _SWIN_SETTINGS)}

    def build(self) -> nn.Module:
        card = self.card
        stages: dict[str, Any] = {"out_indices": [1, 2, 3, 4], "num_channels": len(card.bands)}
        swin = SwinConfig(**allowed_settings(card.config["backbone_config"], _SWIN_SETTINGS), **stages)
        settings: dict[str, Any] = {**allowed_settings(card.config, _SETTINGS), "num_labels": len(card.legend)}
        return Mask2FormerForUniversalSegmentation(Mask2FormerConfig(backbone_config=swin, **settings))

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
        return queries, _mask_probabilities(masks, pixels)

    def head(self, *features: Tensor) -> Tensor:
        queries, mask_probabilities = features
        return _semantic_logits(self.last_layer()(queries), mask_probabilities)

    def training_forward(self, pixels: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits and the library's matching loss over all decoder layers.

        Each class that occurs in a crop is one target mask.
        """
        *earlier, (queries, masks) = self._layers(pixels)
        layers = [
            (self.last_layer()(states), mask_logits) for states, mask_logits in (*earlier, (self.drop(queries), masks))
        ]
        logits = _semantic_logits(layers[-1][0], _mask_probabilities(masks, pixels))
        present = [codes[codes != NO_CLASS] for codes in map(torch.unique, labels)]
        if not any(map(len, present)):
            return logits, logits.new_zeros(())
        # The loss cannot ignore unlabelled pixels, so every mask is forced to be absent there, as every target is.
        unlabelled = functional.interpolate((labels == NO_CLASS)[:, None].float(), masks.shape[2:], mode="area") > 0.5
        outputs = [
            {
                "class_queries_logits": classes.float(),
                "masks_queries_logits": mask_logits.float().where(~unlabelled, _ABSENT),
            }
            for classes, mask_logits in layers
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
        """Return the queries and their mask logits after each decoder layer."""
        outputs = self.body.model(self.normalise(pixels).contiguous(), output_hidden_states=True)
        queries = (states.transpose(0, 1) for states in outputs.transformer_decoder_intermediate_states)
        return list(zip(queries, outputs.masks_queries_logits))


def _mask_probabilities(masks: Tensor, pixels: Tensor) -> Tensor:
    """Upsample the queries' mask logits to the size of ``pixels``, and return them as probabilities."""
    return functional.interpolate(masks.float(), pixels.shape[2:], mode="bilinear").sigmoid()


def _semantic_logits(classes: Tensor, mask_probabilities: Tensor) -> Tensor:
    """Combine the queries' class logits and mask probabilities into class logits for each pixel.

    The result is the logarithm of the sum, over the queries, of class probability (without "no object") times mask
    probability. A later softmax renormalises it.
    """
    with torch.autocast(classes.device.type, enabled=False):
        scores = classes.float().softmax(dim=-1)[..., :-1].transpose(1, 2) @ mask_probabilities.flatten(2)
    return (scores + _TINY).log().view(len(mask_probabilities), -1, *mask_probabilities.shape[2:])
