"""Model folders: ``card.json`` and the weights. Both are plain data, so loading runs nothing from them."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError

from ..errors import MapTriageError
from ..files.atomic import check_targets, signature, staged, writing
from ..files.paths import AnyPath, unreadable
from ..legend import Legend
from ..options import ImportOptions
from .architectures import build_network, restore
from .card import ONNX, ModelCard, read_card, write_card
from .importing.converting import convert, dropout_notices
from .network import Network
from .onnx_network import Graph, OnnxNetwork
from .sources import CARD as CARD
from .sources import WEIGHTS as WEIGHTS
from .sources import ModelSource, locate_model

GRAPH = "model.onnx"
STARTER = Path(__file__).parents[2] / "resources" / "starter"


@dataclass(frozen=True)
class Model:
    """``hash`` covers the weights and all of the card that affects results.

    ``folder`` names the model for the user. For one that was not imported first, it may be a file or a hub id.
    """

    folder: Path
    card: ModelCard
    legend: Legend
    network: Network
    hash: str
    notices: tuple[MapTriageError, ...] = ()
    """What a job that uses the model should warn of."""
    files: tuple[Path, ...] = ()
    """The files that it was read from."""
    stored: Path | bytes = field(default=b"", repr=False)
    """The file of its weights in a model folder, or else what that file would hold."""

    def weights(self) -> bytes:
        """As they were loaded, whatever has become of the network since."""
        return _read(self.stored) if isinstance(self.stored, Path) else self.stored

    def protect_from(self, folder: Path, card: ModelCard) -> None:
        """Refuse to save the model of ``card`` in ``folder``, if that would replace this one's weights."""
        check_targets([folder / weights_name(card)], self.files, (".safetensors", ".onnx"))


def weights_name(card: ModelCard) -> str:
    return GRAPH if card.architecture == ONNX else WEIGHTS


def load_model(source: AnyPath | None) -> Model:
    """Load a model folder, anything that ``import-model`` takes, or the starter model for ``None``.

    One of a folder's files may stand for it.
    """
    found = locate_model(STARTER if source is None else source)
    return _stored_model(found) if found.is_ours() else foreign_model(found, None, ImportOptions())


def foreign_model(source: ModelSource, legend: AnyPath | None, options: ImportOptions) -> Model:
    """Another library's model, with the hash that it has once it is imported."""
    card, network, notices = convert(source, legend, options)
    classes, weights = Legend.from_json(card.legend, source.path), dump_weights(network)
    return Model(source.path, card, classes, network, _hash(weights, card), notices, (*source.read,), weights)


def _stored_model(source: ModelSource) -> Model:
    card_path = source.required(CARD)
    card = read_card(card_path)
    legend = Legend.from_json(card.legend, card_path)
    path = source.required(weights_name(card))
    weights = _read(path)
    try:
        if card.architecture == ONNX:
            network: Network = OnnxNetwork(card, Graph(weights, path))
        else:
            network = restore(build_network(card), safetensors.torch.load(weights))
    except (SafetensorError, RuntimeError, ValueError, KeyError) as error:
        raise MapTriageError("bad_weights", path=path, cause=" ".join(str(error).split())[:200]) from error
    notices = dropout_notices(card, source.path)
    return Model(source.path, card, legend, network, _hash(weights, card), notices, (card_path, path), path)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error


def _hash(weights: bytes, card: ModelCard) -> str:
    return signature(hashlib.sha256(weights).hexdigest(), card.behaviour())


def dump_weights(network: Network, half: bool = False) -> bytes:
    """The content of the weights' file. Batch-norm statistics stay fp32, as they can pass fp16's range."""
    if isinstance(network, OnnxNetwork):
        return network.graph.content
    state = {
        name: (tensor.half() if half and tensor.is_floating_point() and ".running_" not in name else tensor)
        for name, tensor in network.stored().items()
    }
    state = {name: tensor.cpu().contiguous() for name, tensor in state.items()}
    return safetensors.torch.save(state)


def save_model(folder: Path, card: ModelCard, weights: bytes) -> None:
    """Write the two files. Anything else in the folder is left alone."""
    with staged(folder / CARD) as card_draft, staged(folder / weights_name(card)) as weights_draft, writing(folder):
        weights_draft.write_bytes(weights)
        write_card(card, card_draft)


def finished_card(folder: Path, job: str, wanted: str, overwrite: bool, weights: str = WEIGHTS) -> ModelCard | None:
    """The card in ``folder`` if its ``job`` section has the ``wanted`` signature. Other models need ``overwrite``."""
    present = [(folder / name).exists() for name in (CARD, weights)]
    try:
        card = _stored_model(ModelSource(folder)).card if all(present) else None
    except MapTriageError:
        card = None
    if card and getattr(card, job).get("signature") == wanted:
        return card
    if any(present) and not overwrite:
        raise MapTriageError("output_exists", path=folder)
    return None
