"""U-Net and DeepLabV3+ from segmentation-models-pytorch."""

from __future__ import annotations

import re
from typing import Any

import segmentation_models_pytorch as smp
from torch import Tensor, nn

from .network import Features, Network


class SmpNetwork(Network):
    def build(self, weights: str | bool | None = None) -> Any:
        card = self.card
        # timm reads "hf-hub:…" and "local-dir:…" as places to load from, which a stranger's card must not choose.
        if not re.fullmatch(r"[\w.-]+", card.backbone):
            raise ValueError("a backbone is a plain name")
        shared = {
            "encoder_name": card.backbone,
            "encoder_depth": card.encoder_depth,
            "encoder_weights": weights,
            "in_channels": len(card.bands),
            "classes": len(card.legend),
        }
        if card.architecture == "unet":
            return smp.Unet(decoder_channels=card.decoder_channels, **shared)
        if len(card.decoder_channels) != 1:
            raise ValueError("DeepLabV3+ has one decoder width")
        return smp.DeepLabV3Plus(decoder_channels=card.decoder_channels[0], **shared)

    def pretrain(self, backbone: str, revision: str) -> None:
        self.body = self.build(True if backbone.startswith("tu-") else "imagenet")

    def last_layer(self) -> nn.Conv2d:
        layer: nn.Conv2d = self.body.segmentation_head[0]
        return layer

    def trunk(self, pixels: Tensor) -> Features:
        return (self.body.decoder(self.body.encoder(self.normalise(pixels))),)

    def head(self, *features: Tensor) -> Tensor:
        logits: Tensor = self.body.segmentation_head(*features)
        return logits
