"""The SegFormer architecture, from the transformers library."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import SegformerConfig, SegformerForSemanticSegmentation

from ..options import TrainOptions
from .config_allowlist import allowed_settings
from .network import Features
from .transformers_base import TransformersNetwork

_SETTINGS = (
    *("num_encoder_blocks", "depths", "sr_ratios", "hidden_sizes", "patch_sizes", "strides", "num_attention_heads"),
    *("mlp_ratios", "hidden_act", "drop_path_rate", "layer_norm_eps", "decoder_hidden_size"),
)
_DEPTHS = ([2, 2, 2, 2], [2, 2, 2, 2], [3, 4, 6, 3], [3, 4, 18, 3], [3, 8, 27, 3], [3, 6, 40, 3])


def _mit(size: int) -> tuple[str, dict[str, Any]]:
    """Return the hub id and the settings of the MiT backbone B0 to B5."""
    widths = [64, 128, 320, 512] if size else [32, 64, 160, 256]
    shape = {"depths": _DEPTHS[size], "hidden_sizes": widths, "decoder_hidden_size": 768 if size > 1 else 256}
    return f"nvidia/mit-b{size}", {"model_type": "segformer", **shape}


class SegFormer(TransformersNetwork):
    """SegFormer as a ``Network``. Dropout acts on the fused decoder features, which enter the classifier."""

    presets = {f"mit-b{size}": _mit(size) for size in range(6)}  # noqa: RUF012
    aligned_corners = False

    @classmethod
    def configure(cls, backbone: str, options: TrainOptions) -> dict[str, Any]:
        published = cls.published_config(backbone, options.revision, options.pretrained)
        if published.get("model_type") != "segformer":
            raise ValueError("it is no MiT or SegFormer")
        config = allowed_settings({**SegformerConfig().to_dict(), **published}, _SETTINGS)
        return {**config, **dict(zip(["decoder_hidden_size"], options.decoder_channels))}

    def build(self) -> nn.Module:
        sizes: dict[str, Any] = {"num_channels": len(self.card.bands), "num_labels": len(self.card.legend)}
        return SegformerForSemanticSegmentation(
            SegformerConfig(**allowed_settings(self.card.config, _SETTINGS), **sizes)
        )

    def pretrain(self, backbone: str, revision: str) -> None:
        fresh = self.last_layer()
        self.body = self.fetch(type(self.body), self.body.config, backbone, revision, ("decode_head.",))
        self.body.decode_head.classifier = fresh

    def last_layer(self) -> nn.Conv2d:
        layer: nn.Conv2d = self.body.decode_head.classifier
        return layer

    def trunk(self, pixels: Tensor) -> Features:
        """Return the decoder's fused features.

        The fusion layer is linear, so each stage's part of it is applied before that stage is upsampled, which is
        faster.
        """
        decoder = self.body.decode_head
        stages = self.body.segformer(self.normalise(pixels), output_hidden_states=True).hidden_states
        fuse_weights = decoder.linear_fuse.weight.flatten(1).chunk(len(stages), dim=1)[::-1]
        parts = (
            functional.linear(stage.movedim(1, 3), fuse_weight @ layer.proj.weight).movedim(3, 1)
            for stage, fuse_weight, layer in zip(stages, fuse_weights, decoder.linear_projections)
        )
        # The stages' biases are the same at every pixel, so their sum is added once, in fp32.
        with torch.autocast(pixels.device.type, enabled=False):
            pairs = zip(fuse_weights, decoder.linear_projections)
            bias = torch.stack([weight.float() @ layer.proj.bias.float() for weight, layer in pairs]).sum(dim=0)
        fused = next(parts).add_(bias[:, None, None])
        for part in parts:
            fused += functional.interpolate(part, fused.shape[2:], mode="bilinear")
        return (decoder.activation(decoder.batch_norm(fused)),)

    def head(self, *features: Tensor) -> Tensor:
        logits = self.last_layer()(*features)
        return functional.interpolate(logits, scale_factor=self.body.config.strides[0], mode="bilinear")
