"""The model card and the network that a training starts from, either new or copied from a model to fine-tune."""

from __future__ import annotations

import torch

from ..errors import MapTriageError
from ..legend import Legend
from ..models.architectures import build_network, network_fields, pretrain
from ..models.card import DROPOUT, TAUGHT, ModelCard
from ..models.network import Network
from ..models.normalisation import band_names, usual_normalisation
from ..models.save_load import Model
from ..options import TrainOptions
from ..rasters.bands import RGB

_INHERITED = {
    *("architecture", "backbone", "encoder_depth", "decoder_channels", "config"),
    *("bands", "band_numbers", "full_scales", "normalisation", "dropout", "window", "overlap"),
}


def untrained_card(legend: Legend, options: TrainOptions, parent: Model | None) -> ModelCard:
    """Return the card of the model that is about to be trained.

    When fine-tuning, the network's layout and inputs come from ``parent``, and options that contradict it raise a
    ``MapTriageError``. In a new model, red, green and blue are normalised with ImageNet's statistics, and any other
    band with the study's statistics for infrared.
    """
    if parent:
        card = parent.card
        if card.architecture == TAUGHT:
            raise MapTriageError("taught_not_trainable", path=parent.folder)
        if not parent.network.has_passes:
            raise MapTriageError("onnx_sealed", path=parent.folder, option="init")
        if card.window not in (None, options.crop_size):
            raise MapTriageError("init_window", path=parent.folder, side=card.window)
        other_architecture = options.architecture not in (TrainOptions.architecture, card.architecture)
        other_backbone = options.backbone not in ("", card.backbone)
        if other_architecture or other_backbone:
            raise MapTriageError("init_differs", path=parent.folder, found=f"{card.architecture} on {card.backbone}")
        fields = {**card.model_dump(include=_INHERITED), "band_numbers": list(options.bands) or card.band_numbers}
        return ModelCard(**fields, legend=legend.to_json(), temperature=None)
    count = len(options.bands) or len(RGB)
    return ModelCard(
        **network_fields(options),
        legend=legend.to_json(),
        bands=band_names(count),
        band_numbers=list(options.bands),
        normalisation=usual_normalisation(count),
        dropout=DROPOUT,
        temperature=None,
    )


def initial_network(card: ModelCard, legend: Legend, options: TrainOptions, parent: Model | None) -> Network:
    """Build the card's network with the weights of ``parent``, else a pretrained backbone, else random weights."""
    network = build_network(card)
    if parent:
        _inherit(network, legend, parent)
    elif options.pretrained:
        pretrain(network, options)
    return network


@torch.no_grad()
def _inherit(network: Network, legend: Legend, parent: Model) -> None:
    """Copy the parent's weights. In the last layer, a class inherits them only if the parent has one of its name."""
    last, old_last = network.last_layer(), parent.network.last_layer()
    fresh = {name: tensor.clone() for name, tensor in last.state_dict().items()}
    own = network.body.state_dict()
    fitting = {
        name: tensor for name, tensor in parent.network.body.state_dict().items() if tensor.shape == own[name].shape
    }
    network.body.load_state_dict(fitting, strict=False)
    old_rows = {name.casefold(): row for row, name in enumerate(parent.legend.names)}
    for name, tensor in fresh.items():
        old = old_last.state_dict()[name]
        tensor[len(legend) :] = old[len(parent.legend) :]
        for row, item in enumerate(legend.names):
            if item.casefold() in old_rows:
                tensor[row] = old[old_rows[item.casefold()]]
    last.load_state_dict(fresh)
