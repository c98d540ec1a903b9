"""The network of a card. Each architecture's library is imported only when it is needed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import torch

from ..errors import MapTriageError
from ..options import TrainOptions
from .card import SMP_ARCHITECTURES, ModelCard
from .network import Network

_NETWORKS = {
    **dict.fromkeys(SMP_ARCHITECTURES, (".smp_network", "SmpNetwork")),
    "dpt": (".smp_network", "Dpt"),
    "segformer": (".segformer", "SegFormer"),
    "mask2former": (".mask2former", "Mask2Former"),
}
_PAPER_BACKBONES = {"unet": "resnet50", "deeplabv3plus": "resnet50", "segformer": "mit-b2", "mask2former": "swin-large"}


def network_class(architecture: str) -> Any:
    module, name = _NETWORKS[architecture]
    return getattr(import_module(module, __package__), name)


def backbone_of(options: TrainOptions) -> str:
    return options.backbone.strip() or _PAPER_BACKBONES[options.architecture]


def layout(options: TrainOptions) -> dict[str, Any]:
    """The fields of a new card that say which network it is. The default widths are the paper's."""
    architecture, backbone, widths = options.architecture, backbone_of(options), list(options.decoder_channels)
    if architecture in ("unet", "deeplabv3plus"):
        usual = [256, 128, 64, 32, 16][-options.encoder_depth :] if architecture == "unet" else [256]
        shape = {"backbone": backbone, "encoder_depth": options.encoder_depth, "decoder_channels": widths or usual}
        return {"architecture": architecture, **shape}
    with _building(architecture, backbone):
        if len(widths) > 1:
            raise ValueError("it has one decoder width")
        config = network_class(architecture).configure(backbone, options)
    name = Path(backbone).resolve().name if Path(backbone).is_dir() else backbone
    return {"architecture": architecture, "backbone": name, "config": config}


def build_network(card: ModelCard) -> Network:
    """The card's network with fresh weights, tried on one small picture."""
    kind, side = network_class(card.architecture), card.window or 64
    with _building(card.architecture, card.backbone), torch.no_grad():
        network: Network = kind(card)
        if network.eval()(torch.zeros(1, len(card.bands), side, side)).shape[2:] != (side, side):
            raise ValueError("its output has another size than its input")
    return network


def restore(network: Network, weights: Mapping[str, torch.Tensor]) -> Network:
    """``network`` with all of ``weights`` and no others, or an error."""
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise ValueError("some weights are not finite")
    network.restore(weights)
    return network


def pretrain(network: Network, options: TrainOptions) -> None:
    try:
        network.pretrain(backbone_of(options), options.revision)
    except Exception as error:  # The same network was just built, so only its weights are left to fail.
        raise MapTriageError("backbone_download", backbone=backbone_of(options), cause=_gist(error)) from error


@contextmanager
def _building(architecture: str, backbone: str) -> Iterator[None]:
    try:
        yield
    except MapTriageError:
        raise
    except OSError as error:
        raise MapTriageError("backbone_download", backbone=backbone, cause=_gist(error)) from error
    except Exception as error:  # The libraries refuse a wrong layout with errors of many types, some their own.
        raise MapTriageError(
            "bad_architecture", architecture=architecture, backbone=backbone, cause=_gist(error)
        ) from error


def _gist(error: Exception) -> str:
    return re.split(r", supported encoders|\n", str(error).strip())[0].strip("\"'.")
