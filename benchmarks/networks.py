"""The paper's four networks with random weights, for timing. Speed does not depend on what a network has learnt."""

from __future__ import annotations

from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import nn

from maptriage.engine.models.network import Network

from .scenes import LEGEND

_CLASSES = {"segformer": ("segformer", "SegFormer"), "mask2former": ("mask2former", "Mask2Former")}
_LOGIT_STD = 4.0
"""The standard deviation to give the logits, which is about that of a trained network."""


def build(architecture: str, small: bool = False) -> Network:
    """Build a network at the paper's size, or with a small backbone if ``small`` is set.

    Its card is a plain namespace, because a real one needs pydantic, which a GPU test machine may lack.
    """
    module, name = _CLASSES.get(architecture, ("smp_network", "SmpNetwork"))
    kind = getattr(import_module(f"maptriage.engine.models.{module}"), name)
    config: dict[str, Any] = {}
    if architecture == "segformer":
        config = kind.presets["mit-b0" if small else "mit-b2"][1]
    elif architecture == "mask2former":
        config = {"backbone_config": kind.presets["swin-tiny" if small else "swin-large"][1]}
    card = SimpleNamespace(
        architecture=architecture,
        backbone="resnet18" if small else "resnet50",
        encoder_depth=5,
        decoder_channels=[256, 128, 64, 32, 16] if architecture == "unet" else [256],
        config=config,
        legend=LEGEND,
        bands=["red", "green", "blue"],
        normalisation=SimpleNamespace(mean=[0.485, 0.456, 0.406], std=[0.229, 0.224, 0.225]),
        dropout=0.1,
        window=None,
    )
    torch.manual_seed(0)
    network: Network = kind(card).eval()
    return network


@torch.no_grad()
def settle(network: Network, pixels: np.ndarray) -> Network:
    """Fit the batch norms and the last layer's scale to a photo, so that values have their usual range."""
    corner = torch.from_numpy(pixels[:, :128, :128] / np.float32(255))
    batch = torch.stack([corner, corner.flip(0, 1)])
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.train().momentum = None
    logits = network(batch)
    if isinstance(last := network.last_layer(), nn.Conv2d):
        last.weight *= _LOGIT_STD / logits.std()
    return network.eval()
