"""A U-Net on timm's ResNet-18 or ResNet-34 in plain torch, for loading the starter and the models that build on it.

It has the layers and the names of segmentation-models-pytorch's, which takes longer to import than torch itself.
"""

from __future__ import annotations

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

from .card import ModelCard
from .layer_graph import resnet_layout
from .network import Features, Network


class ResNetUnet(Network):
    """The network of a card that ``can_build`` accepts. Its weights are to be restored, and training builds another."""

    @staticmethod
    def can_build(card: ModelCard) -> bool:
        """Return whether this class has the layout of the card's network."""
        usual = card.architecture == "unet" and card.backbone in ("tu-resnet18", "tu-resnet34")
        return usual and resnet_layout(card) is not None

    def build(self) -> nn.Module:
        widths, (_, counts) = self.card.decoder_channels, resnet_layout(self.card) or (0, ())
        encoder = _Encoder(len(self.card.bands), counts[: len(widths) - 1])
        head = nn.Sequential(nn.Conv2d(widths[-1], len(self.card.legend), 3, padding=1))
        return _Unet(OrderedDict(encoder=encoder, decoder=_Decoder(widths), segmentation_head=head))

    def last_layer(self) -> nn.Conv2d:
        layer: nn.Conv2d = self.body.segmentation_head[0]
        return layer

    def trunk(self, pixels: Tensor) -> Features:
        return (self.body.decoder(self.body.encoder(self.normalise(pixels))),)

    def head(self, *features: Tensor) -> Tensor:
        logits: Tensor = self.body.segmentation_head(*features)
        return logits


class _Unet(nn.Sequential):
    """The encoder, the decoder and the head in a row."""


def _convolution(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)


class _BasicBlock(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _convolution(inputs, width, 3, width // inputs), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = _convolution(width, width), nn.BatchNorm2d(width)
        shortcut = (_convolution(inputs, width, 1, 2), nn.BatchNorm2d(width)) if width > inputs else ()
        self.downsample = nn.Sequential(*shortcut)

    def forward(self, features: Tensor) -> Tensor:
        residual: Tensor = self.bn2(self.conv2(self.bn1(self.conv1(features)).relu_()))
        return residual.add_(self.downsample(features)).relu_()


class _Encoder(nn.Module):
    """A ResNet that returns its input, its stem's output and each stage's."""

    def __init__(self, bands: int, counts: tuple[int, ...]) -> None:
        super().__init__()
        self.model = nn.ModuleDict({"conv1": _convolution(bands, 64, 7, 2), "bn1": nn.BatchNorm2d(64)})
        for stage, count in enumerate(counts):
            width = 64 << stage
            blocks = (_BasicBlock(width if block or not stage else width // 2, width) for block in range(count))
            self.model[f"layer{stage + 1}"] = nn.Sequential(*blocks)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        convolution, norm, *stages = self.model.values()
        outputs = [pixels, norm(convolution(pixels)).relu_()]
        outputs.append(stages[0](functional.max_pool2d(outputs[-1], 3, 2, 1)))
        for stage in stages[1:]:
            outputs.append(stage(outputs[-1]))
        return outputs


class UnetDecoderBlock(nn.Module):
    """Upsampling, the skip connection and two convolutions. ``layer_fusion`` treats it like the library's block."""

    interpolation_mode = "nearest"

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.conv1, self.conv2 = (
            nn.Sequential(_convolution(each, width), nn.BatchNorm2d(width), nn.ReLU(inplace=True))
            for each in (inputs, width)
        )
        self.attention1 = self.attention2 = nn.Sequential(OrderedDict(attention=nn.Identity()))

    def forward(self, coarse: Tensor, height: int, width: int, skip_connection: Tensor | None = None) -> Tensor:
        fine = functional.interpolate(coarse, (height, width))
        joined = fine if skip_connection is None else torch.cat([fine, skip_connection], dim=1)
        features: Tensor = self.conv2(self.conv1(joined))
        return features


class _Decoder(nn.Module):
    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        deepest, *skipped = [0, 64, *(64 << stage for stage in range(len(widths) - 1))][::-1]
        inputs = (coarse + skip for coarse, skip in zip([deepest, *widths], skipped))
        self.center, self.blocks = nn.Identity(), nn.ModuleList(map(UnetDecoderBlock, inputs, widths))

    def forward(self, encoded: list[Tensor]) -> Tensor:
        features = encoded[-1]
        for block, skipped in zip(self.blocks, encoded[-2::-1]):
            features = block(features, *skipped.shape[2:], None if skipped is encoded[0] else skipped)
        return features
