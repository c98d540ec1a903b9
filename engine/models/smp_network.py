"""The architectures of segmentation-models-pytorch (smp).

``train`` builds U-Net and DeepLabV3+. The others come only from imported models.
"""

from __future__ import annotations

import re
from typing import Any

import segmentation_models_pytorch as smp
from torch import Tensor, nn
from torch.nn import functional

from .config_allowlist import allowed_settings
from .network import Features, Network

SETTINGS = (
    *("encoder_output_stride", "encoder_output_indices", "upsampling", "upscale_mode", "decoder_interpolation"),
    *("decoder_use_norm", "decoder_use_batchnorm", "psp_use_batchnorm", "decoder_attention_type", "psp_out_channels"),
    *("decoder_atrous_rates", "decoder_aspp_separable", "decoder_aspp_dropout", "decoder_pab_channels"),
    *("decoder_pyramid_channels", "decoder_segmentation_channels", "decoder_merge_policy", "decoder_readout"),
    *("decoder_intermediate_channels", "decoder_fusion_channels", "img_size", "dynamic_img_size", "drop_path_rate"),
)
_WIDTH_PER_STAGE = ("unet", "unetplusplus", "manet")
_ONE_WIDTH = ("deeplabv3", "deeplabv3plus", "pan", "upernet")
# These decoders end with dropout. It is turned off, because the MC-dropout layer replaces it.
_WITHOUT_DROPOUT = {"fpn": {"decoder_dropout": 0.0}, "pspnet": {"psp_dropout": 0.0}}


class SmpNetwork(Network):
    """An smp model as a ``Network``. The trunk is its encoder and decoder, and the head is ``segmentation_head``."""

    def build(self, weights: str | bool | None = None) -> Any:
        """Return the smp model. ``weights`` is smp's ``encoder_weights``, and None gives random weights."""
        card = self.card
        # timm reads "hf-hub:…" and "local-dir:…" as places to load from, which an untrusted card must not choose.
        if not re.fullmatch(r"[\w.-]+", card.backbone):
            raise ValueError("a backbone is a plain name")
        settings = {**allowed_settings(card.config, SETTINGS), **_WITHOUT_DROPOUT.get(card.architecture, {})}
        if card.architecture in _WIDTH_PER_STAGE:
            settings["decoder_channels"] = card.decoder_channels
        elif card.architecture in _ONE_WIDTH:
            if len(card.decoder_channels) != 1:
                raise ValueError("it has one decoder width")
            settings["decoder_channels"] = card.decoder_channels[0]
        kind = card.architecture.removeprefix("smp-")
        sizes = {"encoder_depth": card.encoder_depth, "in_channels": len(card.bands), "classes": len(card.legend)}
        return smp.create_model(kind, card.backbone, weights, **sizes, **settings)

    def pretrain(self, backbone: str, revision: str) -> None:
        self.body = self.build(True if backbone.startswith("tu-") else "imagenet")

    def last_layer(self) -> nn.Conv2d:
        layer: nn.Conv2d = self.body.segmentation_head[0]
        return layer

    def trunk(self, pixels: Tensor) -> Features:
        """Return the decoder's features. An image that is too small for the network is padded first.

        PAN needs a larger image than the others, because it halves its deepest features three more times.
        """
        card, (height, width) = self.card, pixels.shape[2:]
        min_side = card.window or (8 * self.body.encoder.output_stride if card.architecture == "pan" else 0)
        if min(height, width) >= min_side:
            return (self.decode(self.normalise(pixels)),)
        padded = functional.pad(pixels, (0, max(0, min_side - width), 0, max(0, min_side - height)), mode="replicate")
        features = self.decode(self.normalise(padded))
        scale = features.shape[2] / padded.shape[2]
        return (features[..., : round(scale * height), : round(scale * width)],)

    def decode(self, pixels: Tensor) -> Tensor:
        """Run the layers before the dropout on normalised pixels."""
        features: Tensor = self.body.decoder(self.body.encoder(pixels))
        return features

    def head(self, *features: Tensor) -> Tensor:
        logits: Tensor = self.body.segmentation_head(*features)
        return logits


class Dpt(SmpNetwork):
    """smp's dense prediction transformer (DPT). The hidden layer of its ``segmentation_head`` is part of the trunk."""

    def last_layer(self) -> nn.Conv2d:
        layer: nn.Conv2d = self.body.segmentation_head.head[-1]
        return layer

    def decode(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.body.segmentation_head.head[:-2](self.body.decoder(*self.body.encoder(pixels)))
        return features

    def head(self, *features: Tensor) -> Tensor:
        factor = self.body.segmentation_head.upsampling_factor
        logits = self.last_layer()(*features)
        return functional.interpolate(logits, scale_factor=factor, mode="bilinear", align_corners=True)
