"""Building the network that a model card describes. Each architecture's library is imported only when it is needed."""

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
from ..runtime.garbage_collector import collector_paused
from .card import SMP_ARCHITECTURES, TAUGHT, ModelCard
from .network import Network
from .resnet_unet import ResNetUnet

_NETWORKS = {
    **dict.fromkeys(SMP_ARCHITECTURES, (".smp_network", "SmpNetwork")),
    "dpt": (".smp_network", "Dpt"),
    "segformer": (".segformer", "SegFormer"),
    "mask2former": (".mask2former", "Mask2Former"),
    TAUGHT: (".taught.network", "TaughtNetwork"),
}
_PAPER_BACKBONES = {"unet": "resnet50", "deeplabv3plus": "resnet50", "segformer": "mit-b2", "mask2former": "swin-large"}


def network_class(architecture: str) -> Any:
    """Import and return the ``Network`` subclass of an architecture."""
    module, name = _NETWORKS[architecture]
    with collector_paused():
        return getattr(import_module(module, __package__), name)


def backbone_of(options: TrainOptions) -> str:
    """Return the backbone that the options name, or else the paper's backbone for the architecture."""
    return options.backbone.strip() or _PAPER_BACKBONES[options.architecture]


def network_fields(options: TrainOptions) -> dict[str, Any]:
    """Return the fields of a new model card that define its network. The default decoder widths are the paper's."""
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
    """Build the card's network with random weights, and check that it runs on a small image."""
    network_type, side = network_class(card.architecture), card.window or 64
    with _building(card.architecture, card.backbone), torch.no_grad():
        network: Network = network_type(card)
        if network.eval()(torch.zeros(1, len(card.bands), side, side)).shape[2:] != (side, side):
            raise ValueError("its output has another size than its input")
    return network


def empty_network(card: ModelCard) -> Network:
    """Build the card's network for ``restore``. One with the starter's layout needs no library besides torch."""
    return ResNetUnet(card).eval() if ResNetUnet.can_build(card) else build_network(card)


def restore(network: Network, weights: Mapping[str, torch.Tensor]) -> Network:
    """Load ``weights`` into ``network`` and return it. Missing, extra or non-finite weights raise an error."""
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise ValueError("some weights are not finite")
    network.restore(weights)
    return network


def pretrain(network: Network, options: TrainOptions) -> None:
    """Load the published weights of the options' backbone into ``network``, downloading them if needed."""
    try:
        network.pretrain(backbone_of(options), options.revision)
    except Exception as error:  # The same network was just built, so only its weights are left to fail.
        raise MapTriageError("backbone_download", backbone=backbone_of(options), cause=_short_message(error)) from error


@contextmanager
def _building(architecture: str, backbone: str) -> Iterator[None]:
    """Turn a library's error in building a network into a ``MapTriageError``."""
    try:
        yield
    except MapTriageError:
        raise
    except OSError as error:
        raise MapTriageError("backbone_download", backbone=backbone, cause=_short_message(error)) from error
    except Exception as error:  # The libraries refuse a wrong configuration with errors of many types, some their own.
        raise MapTriageError(
            "bad_architecture", architecture=architecture, backbone=backbone, cause=_short_message(error)
        ) from error


def _short_message(error: Exception) -> str:
    """Return the first line of an error's message, without smp's long list of encoders."""
    return re.split(r", supported encoders|\n", str(error).strip())[0].strip("\"'.")
