"""Running the frozen U-Net of a taught model in int8. Its other features and its classifier stay in fp32."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ..models.layer_graph import layer_graph, resnet_layout
from ..models.network import Network
from ..models.taught.network import TaughtNetwork
from .devices import cpu_threads
from .onnx_trunk import OnnxTrunk


def has_quantisable_unet(network: Network) -> bool:
    """Return whether a network is taught, and ``quantise_unet`` can be used on it."""
    return isinstance(network, TaughtNetwork) and resnet_layout(network.config.starter) is not None


def quantise_unet(network: Network) -> None:
    """Make a taught network take its U-Net's layers from ONNX Runtime. It must not have been fused yet."""
    unet = network.body.starter
    graph = layer_graph(unet.card, {name: values.numpy() for name, values in unet.weights_to_save().items()})
    encoder, decoder = graph.encoder_stages[1:], graph.decoder_stages
    trunk = OnnxTrunk(graph, "int8", cpu_threads(), [*encoder, *decoder])

    def layers(pixels: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        outputs = [torch.from_numpy(np.stack(each)) for each in zip(*map(trunk.layers, pixels.numpy()))]
        return outputs[: len(encoder)], outputs[len(encoder) :]

    network.body.unet_layers = layers
