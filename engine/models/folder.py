"""Model folders: ``model.safetensors`` and ``card.json``. Both are plain data, so loading runs nothing from them."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError

from ..errors import MapTriageError
from ..inputs import AnyPath, absolute, unreadable
from ..legend import Legend
from ..outputs import signature, staged, writing
from .architectures import build_network
from .card import Card, read_card, write_card
from .network import Network

CARD = "card.json"
WEIGHTS = "model.safetensors"
STARTER = Path(__file__).parents[2] / "resources" / "starter"


@dataclass(frozen=True)
class Model:
    """``hash`` covers the weights and all of the card that affects results."""

    folder: Path
    card: Card
    legend: Legend
    network: Network
    hash: str
    notices: tuple[MapTriageError, ...] = ()
    """What a job that uses the model should warn of."""


def load_model(source: AnyPath | None) -> Model:
    """Load a model folder, or the starter model for ``None``. One of the folder's two files may stand for it."""
    folder = STARTER if source is None else absolute(source)
    if folder.name in (CARD, WEIGHTS):
        folder = folder.parent
    try:
        folder.stat()
        for name in (CARD, WEIGHTS):
            if not (folder / name).is_file():
                raise MapTriageError("not_a_model", path=folder, file=name)
        weights = (folder / WEIGHTS).read_bytes()
    except OSError as error:
        raise unreadable(folder, error) from error
    card = read_card(folder / CARD)
    legend = Legend.from_json(card.legend, folder / CARD)
    network = build_network(card)
    try:
        state = safetensors.torch.load(weights)
        if not all(tensor.isfinite().all() for tensor in state.values()):
            raise ValueError("some weights are not finite")
        network.restore(state)
    except (SafetensorError, RuntimeError, ValueError, KeyError) as error:
        cause = " ".join(str(error).split())[:200]
        raise MapTriageError("bad_weights", path=folder / WEIGHTS, cause=cause) from error
    return Model(folder, card, legend, network, signature(hashlib.sha256(weights).hexdigest(), card.behaviour()))


def dump_weights(network: Network, half: bool = False) -> bytes:
    """The content of ``model.safetensors``. Batch-norm statistics stay fp32, as they can pass fp16's range."""
    state = {
        name: (tensor.half() if half and tensor.is_floating_point() and ".running_" not in name else tensor)
        for name, tensor in network.stored().items()
    }
    state = {name: tensor.cpu().contiguous() for name, tensor in state.items()}
    return safetensors.torch.save(state)


def save_model(folder: Path, card: Card, weights: bytes) -> None:
    """Write the two files. Anything else in the folder is left alone."""
    with staged(folder / CARD) as card_draft, staged(folder / WEIGHTS) as weights_draft, writing(folder):
        weights_draft.write_bytes(weights)
        write_card(card, card_draft)


def finished_card(folder: Path, job: str, wanted: str, overwrite: bool) -> Card | None:
    """The card in ``folder`` if its ``job`` section has the ``wanted`` signature. Other models need ``overwrite``."""
    present = [(folder / name).exists() for name in (CARD, WEIGHTS)]
    try:
        card = load_model(folder).card if all(present) else None
    except MapTriageError:
        card = None
    if card and getattr(card, job).get("signature") == wanted:
        return card
    if any(present) and not overwrite:
        raise MapTriageError("output_exists", path=folder)
    return None
