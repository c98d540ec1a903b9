"""U-Net and DeepLabV3+ from segmentation-models-pytorch."""

from __future__ import annotations

import re
from typing import Any

import segmentation_models_pytorch as smp
import torch
from torch import Tensor

from ..errors import MapTriageError
from .card import Card
from .network import Network


class SmpNetwork(Network):
    body: Any

    def trunk(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.body.decoder(self.body.encoder(self.normalise(pixels)))
        return features

    def head(self, features: Tensor) -> Tensor:
        logits: Tensor = self.body.segmentation_head(features)
        return logits


def default_decoder_channels(architecture: str, encoder_depth: int) -> list[int]:
    """The library's widths, which are the paper's."""
    return [256, 128, 64, 32, 16][-encoder_depth:] if architecture == "unet" else [256]


def build_network(card: Card, pretrained: bool = False) -> Network:
    """The card's network with fresh weights. Only ``pretrained`` touches the internet, for the encoder."""
    try:
        network = _build(card, pretrained=False)
        with torch.no_grad():
            network.eval()(torch.zeros(1, len(card.bands), 64, 64))
    except (KeyError, ValueError, RuntimeError, TypeError, IndexError, AssertionError) as error:
        cause = re.split(r", supported encoders|\n", str(error))[0].strip("\"'")
        raise MapTriageError(
            "bad_architecture", architecture=card.architecture, backbone=card.backbone, cause=cause
        ) from error
    if not pretrained:
        return network
    try:
        return _build(card, pretrained=True)
    except Exception as error:  # The same network was just built, so only the download is left to fail.
        raise MapTriageError("backbone_download", backbone=card.backbone, cause=str(error).split("\n")[0]) from error


def _build(card: Card, pretrained: bool) -> Network:
    # timm reads "hf-hub:…" and "local-dir:…" as places to load from, which a stranger's card must not choose.
    if not re.fullmatch(r"[\w.-]+", card.backbone):
        raise ValueError("a backbone is a plain name")
    weights = (True if card.backbone.startswith("tu-") else "imagenet") if pretrained else None
    shared = {
        "encoder_name": card.backbone,
        "encoder_depth": card.encoder_depth,
        "encoder_weights": weights,
        "in_channels": len(card.bands),
        "classes": len(card.legend),
    }
    if card.architecture == "unet":
        return SmpNetwork(smp.Unet(decoder_channels=card.decoder_channels, **shared), card)
    if len(card.decoder_channels) != 1:
        raise ValueError("DeepLabV3+ has one decoder width")
    return SmpNetwork(smp.DeepLabV3Plus(decoder_channels=card.decoder_channels[0], **shared), card)
