"""The trunk of a ResNet U-Net or DeepLabV3+ as a plain list of layers, read from its weights without torch.

Batch norms are folded into their convolutions. ``inference.onnx_trunk`` turns the list into a graph for ONNX Runtime.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from .card import ModelCard

PIXELS = "pixels"
"""The name of the graph's input, which is the normalised window."""
BOTTLENECK = 3
"""The convolutions in a residual block of ResNet-50 and the larger ones."""
_RESNETS = {
    **{"18": (2, (2, 2, 2, 2)), "34": (2, (3, 4, 6, 3))},
    **{"50": (3, (3, 4, 6, 3)), "101": (3, (3, 4, 23, 3)), "152": (3, (3, 8, 36, 3))},
}
"""For each ResNet, the convolutions in a residual block, and the blocks in each stage."""
_BATCH_NORM_EPSILON = 1e-5
_ATROUS_RATES = 12, 24, 36


@dataclass(frozen=True)
class Layer:
    """One step of a trunk.

    Attributes:
        name: The name of its output.
        kind: ``convolution``, ``max_pool`` (3 × 3 with stride 2), ``nearest`` (upsampling by 2), ``bilinear``
            (upsampling by 4 with aligned corners), ``concatenation``, or ``mean`` (over the whole window).
        inputs: The names of its inputs. A convolution adds its second input, if it has one, before the ReLU.
        weight: A convolution's kernels, of shape (output, input per group, row, column). It pads with zeros.
        moments: The mean and the standard deviation that each channel of a convolution had in training, before the
            addition and the ReLU. They are its batch norm's shift and gain, and None if it has no batch norm.
    """

    name: str
    kind: str
    inputs: tuple[str, ...]
    weight: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 1, 1), np.float32))
    bias: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    stride: int = 1
    dilation: int = 1
    groups: int = 1
    relu: bool = True
    moments: np.ndarray | None = None


@dataclass(frozen=True)
class LayerGraph:
    """A network as its ``trunk``, whose last output goes through dropout, and the convolution of its ``head``.

    ``encoder_stages`` names the outputs of the stem and of each stage, and ``decoder_stages`` those of the decoder.
    """

    card: ModelCard
    trunk: list[Layer]
    head: Layer
    parameters: int
    encoder_stages: list[str]
    decoder_stages: list[str]


def resnet_layout(card: ModelCard) -> tuple[int, tuple[int, ...]] | None:
    """Return the convolutions per block and the blocks per stage, if the card's network can be a ``LayerGraph``."""
    match = re.fullmatch(r"(?:tu-)?resnet(18|34|50|101|152)", card.backbone)
    if card.architecture == "unet":
        usual = len(card.decoder_channels) == card.encoder_depth
    else:
        usual = card.architecture == "deeplabv3plus" and card.encoder_depth == 5 and len(card.decoder_channels) == 1
    return _RESNETS[match[1]] if match and usual and not card.config and not card.window else None


def layer_graph(card: ModelCard, weights: Mapping[str, np.ndarray]) -> LayerGraph:
    """Read the weights of a card that has a ``resnet_layout``. They are named as in segmentation-models-pytorch.

    Weights that are missing, left over, not finite or of the wrong shape raise ``ValueError``.
    """
    reader = _Reader(card, weights)
    stages = reader.encoder()
    decoded = reader.unet_decoder(stages) if card.architecture == "unet" else [reader.deeplab_decoder(stages)]
    features, side = decoded[-1], 3 if card.architecture == "unet" else 1
    weight = reader.take("segmentation_head.0.weight", len(card.legend), reader.widths[features], side, side)
    head = Layer("logits", "convolution", (features,), weight, reader.take("segmentation_head.0.bias", len(weight)))
    if extra := [name for name in reader.unread if not name.endswith(".num_batches_tracked")]:
        raise ValueError(f"{extra[0]} is no part of the network")
    learned = [name for name in weights if name.endswith((".weight", ".bias"))]
    return LayerGraph(
        card, reader.used_by(features), head, sum(weights[name].size for name in learned), stages, decoded
    )


class _Reader:
    """Appends layers one by one, and takes their weights."""

    def __init__(self, card: ModelCard, weights: Mapping[str, np.ndarray]) -> None:
        self.card, self.unread = card, dict(weights)
        self.layers: list[Layer] = []
        self.widths = {PIXELS: len(card.bands)}

    def take(self, name: str, *shape: int) -> np.ndarray:
        values = self.unread.pop(name, None)
        if values is None or values.shape != shape:
            raise ValueError(f"{name} is missing or has another shape than {shape}")
        if not np.isfinite(values := values.astype(np.float32, copy=False)).all():
            raise ValueError("some weights are not finite")
        return values

    def add(self, layer: Layer) -> str:
        self.layers.append(layer)
        self.widths[layer.name] = len(layer.weight) or sum(self.widths[name] for name in layer.inputs)
        return layer.name

    def plain(self, kind: str, *inputs: str) -> str:
        return self.add(Layer(f"{inputs[0]}.{kind}", kind, inputs))

    def convolution(
        self,
        name: str,
        norm: str,
        inputs: tuple[str, ...],
        width: int,
        side: int,
        stride: int = 1,
        dilation: int = 1,
        relu: bool = True,
    ) -> str:
        """Add the convolution ``name`` with the batch norm ``norm`` folded into it."""
        weight = self.take(f"{name}.weight", width, self.widths[inputs[0]], side, side)
        gain, shift, mean, variance = (
            self.take(f"{norm}.{part}", width) for part in ("weight", "bias", "running_mean", "running_var")
        )
        moments, gain = np.stack([shift, np.abs(gain)]), gain / np.sqrt(variance + np.float32(_BATCH_NORM_EPSILON))
        weight, bias = weight * gain[:, None, None, None], shift - mean * gain
        return self.add(Layer(name, "convolution", inputs, weight, bias, stride, dilation, 1, relu, moments))

    def used_by(self, output: str) -> list[Layer]:
        """Return the layers that ``output`` depends on. A shallow encoder may hold stages that it never runs."""
        needed, layers = {output}, []
        for layer in reversed(self.layers):
            if layer.name in needed:
                needed.update(layer.inputs)
                layers.append(layer)
        return layers[::-1]

    def encoder(self) -> list[str]:
        """Add the ResNet, and return the outputs of its stem and of its stages."""
        layout, depth = resnet_layout(self.card), self.card.encoder_depth
        if not (layout and depth):
            raise ValueError("it is no U-Net or DeepLabV3+ on a ResNet")
        from_timm, (convolutions, counts) = self.card.backbone.startswith("tu-"), layout
        prefix = "encoder.model." if from_timm else "encoder."
        outputs = [self.convolution(f"{prefix}conv1", f"{prefix}bn1", (PIXELS,), 64, 7, stride=2)]
        latest = self.plain("max_pool", outputs[0])
        for stage, count in enumerate(counts[: depth - 1] if from_timm else counts):
            dilated = stage == 3 and self.card.architecture == "deeplabv3plus"
            for block in range(count):
                stride = 2 if stage and not block and not dilated else 1
                # Where the stride is replaced by dilation, timm leaves the first convolution undilated.
                dilations = 1 + (dilated and not (from_timm and not block)), 1 + dilated
                name = f"{prefix}layer{stage + 1}.{block}"
                latest = self._residual_block(name, latest, 64 << stage, convolutions, stride, dilations)
            outputs.append(latest)
        return outputs[:depth]

    def _residual_block(
        self, name: str, source: str, width: int, convolutions: int, stride: int, dilations: tuple[int, int]
    ) -> str:
        if convolutions == 2:
            shapes = [(width, 3, stride, dilations[0]), (width, 3, 1, dilations[1])]
        else:
            shapes = [(width, 1, 1, 1), (width, 3, stride, dilations[0]), (4 * width, 1, 1, 1)]
        shortcut = latest = source
        if stride > 1 or self.widths[source] != shapes[-1][0]:
            parts = f"{name}.downsample.0", f"{name}.downsample.1"
            shortcut = self.convolution(*parts, (source,), shapes[-1][0], 1, stride, relu=False)
        for number, shape in enumerate(shapes, 1):
            inputs = (latest, shortcut) if number == convolutions else (latest,)
            latest = self.convolution(f"{name}.conv{number}", f"{name}.bn{number}", inputs, *shape)
        return latest

    def unet_decoder(self, stages: list[str]) -> list[str]:
        (latest, *skips), outputs = stages[::-1], []
        for number, width in enumerate(self.card.decoder_channels):
            latest = self.plain("nearest", latest)
            if number < len(skips):
                latest = self.plain("concatenation", latest, skips[number])
            for name in (f"decoder.blocks.{number}.conv1", f"decoder.blocks.{number}.conv2"):
                latest = self.convolution(f"{name}.0", f"{name}.1", (latest,), width, 3)
            outputs.append(latest)
        return outputs

    def deeplab_decoder(self, stages: list[str]) -> str:
        deepest, (width,), aspp = stages[-1], self.card.decoder_channels, "decoder.aspp.0"
        branches = [self.convolution(f"{aspp}.convs.0.0", f"{aspp}.convs.0.1", (deepest,), width, 1)]
        for number, rate in enumerate(_ATROUS_RATES, 1):
            name = f"{aspp}.convs.{number}"
            branches.append(self._separable(f"{name}.0", f"{name}.1", deepest, width, rate))
        pooled = self.convolution(f"{aspp}.convs.4.1", f"{aspp}.convs.4.2", (self.plain("mean", deepest),), width, 1)
        joined = self.plain("concatenation", *branches)
        # The pooled branch is the same at every pixel, so its share of the projection is computed once and added.
        self.widths[joined] += width
        self.convolution(f"{aspp}.project.0", f"{aspp}.project.1", (joined,), width, 1)
        whole, name = self.layers.pop(), f"{aspp}.project.pooled"
        self.add(replace(whole, name=name, inputs=(pooled,), weight=whole.weight[:, -width:], relu=False))
        rest = replace(whole, inputs=(joined, name), weight=whole.weight[:, :-width], bias=np.zeros_like(whole.bias))
        latest = self.plain("bilinear", self._separable("decoder.aspp.1", "decoder.aspp.2", self.add(rest), width, 1))
        fine = self.convolution("decoder.block1.0", "decoder.block1.1", (stages[1],), 48, 1)
        latest = self.plain("concatenation", latest, fine)
        return self._separable("decoder.block2.0", "decoder.block2.1", latest, width, 1)

    def _separable(self, name: str, norm: str, source: str, width: int, dilation: int) -> str:
        depth = self.widths[source]
        weight, bias = self.take(f"{name}.0.weight", depth, 1, 3, 3), np.zeros(depth, np.float32)
        depthwise = self.add(Layer(f"{name}.0", "convolution", (source,), weight, bias, 1, dilation, depth, relu=False))
        return self.convolution(f"{name}.1", norm, (depthwise,), width, 1)
