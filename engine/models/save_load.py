"""Saving and loading model folders, which hold ``card.json`` and the weights.

Both files are plain data, so loading a model runs no code from it. torch is imported only to build a network.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import safetensors.numpy
from safetensors import SafetensorError

from ..errors import MapTriageError
from ..files.atomic import check_targets, signature, staged, together, writing
from ..files.paths import AnyPath, unreadable
from ..legend import Legend
from ..options import ImportOptions
from ..runtime.garbage_collector import collector_paused
from .card import ONNX, ModelCard, dropout_notices, read_card, write_card
from .layer_graph import LayerGraph, layer_graph, resnet_layout
from .sources import CARD as CARD
from .sources import WEIGHTS as WEIGHTS
from .sources import ModelSource, locate_model

if TYPE_CHECKING:
    from .network import Network

GRAPH = "model.onnx"
STARTER = Path(__file__).parents[2] / "resources" / "starter"


@dataclass(frozen=True)
class Model:
    """A model's card and legend, and its network, which is built when it is first used.

    ``hash`` is a digest of the weights and of the card's fields that affect results. ``folder`` identifies the model in
    messages. For a model that was not imported first, it may be a file or a hub id.
    """

    folder: Path
    card: ModelCard
    legend: Legend
    build: Callable[[], Network] = field(repr=False)
    hash: str
    notices: tuple[MapTriageError, ...] = ()
    """The warnings that a job should give when it uses the model."""
    files: tuple[Path, ...] = ()
    """The files that the model was read from."""
    weights_source: Path | bytes = field(default=b"", repr=False)
    """The path of the weights in a model folder. For another library's model, the bytes that this file would hold."""

    @cached_property
    def network(self) -> Network:
        """The network in torch. Weights that do not fit the card raise ``MapTriageError``."""
        return self.build()

    def layer_graph(self) -> LayerGraph | None:
        """Return the network as plain layers, or None if it has another layout or only ``network`` can read it."""
        with suppress(SafetensorError, ValueError, KeyError, TypeError):
            if resnet_layout(self.card):
                return layer_graph(self.card, safetensors.numpy.load(self.weights()))
        return None

    def weights(self) -> bytes:
        """Return the content of the weights file, which later changes to the network do not affect."""
        return _read(self.weights_source) if isinstance(self.weights_source, Path) else self.weights_source

    def require_not_overwritten(self, folder: Path, card: ModelCard) -> None:
        """Raise an error if saving a model with ``card`` in ``folder`` would overwrite this model's weights."""
        check_targets([folder / weights_name(card)], self.files, (".safetensors", ".onnx"))


def weights_name(card: ModelCard) -> str:
    """Return the name of the weights file in a model folder."""
    return GRAPH if card.architecture == ONNX else WEIGHTS


def load_model(source: AnyPath | None) -> Model:
    """Load a model folder, anything that ``import-model`` accepts, or the starter model for ``None``.

    The path of a folder's card or weights file also loads that folder.
    """
    return _built(open_model(source))


def _built(model: Model) -> Model:
    model.network  # noqa: B018
    return model


def open_model(source: AnyPath | None) -> Model:
    """Return a model as ``load_model`` does, but leave the network of a model folder unbuilt and so unchecked."""
    located = locate_model(STARTER if source is None else source)
    return _stored_model(located) if located.is_maptriage_model() else foreign_model(located, None, ImportOptions())


def foreign_model(source: ModelSource, legend: AnyPath | None, options: ImportOptions) -> Model:
    """Convert another library's model in memory. It gets the same hash as it would have after ``import-model``."""
    with collector_paused():
        from .importing.converting import convert

    card, network, notices = convert(source, legend, options)
    classes, weights = Legend.from_json(card.legend, source.path), dump_weights(network)
    return Model(source.path, card, classes, lambda: network, _hash(weights, card), notices, (*source.read,), weights)


def _stored_model(source: ModelSource) -> Model:
    card_path = source.required(CARD)
    card = read_card(card_path)
    legend = Legend.from_json(card.legend, card_path)
    path = source.required(weights_name(card))
    build, notices = partial(_stored_network, card, path), dropout_notices(card, source.path)
    return Model(source.path, card, legend, build, _hash(_read(path), card), notices, (card_path, path), path)


def _stored_network(card: ModelCard, path: Path) -> Network:
    with collector_paused():
        from safetensors.torch import load

        from .architectures import empty_network, restore
        from .onnx_network import Graph, OnnxNetwork

    try:
        if card.architecture == ONNX:
            return OnnxNetwork(card, Graph(_read(path), path))
        return restore(empty_network(card), load(_read(path)))
    except (SafetensorError, RuntimeError, ValueError, KeyError) as error:
        raise MapTriageError("bad_weights", path=path, cause=" ".join(str(error).split())[:200]) from error


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error


def _hash(weights: bytes, card: ModelCard) -> str:
    return signature(hashlib.sha256(weights).hexdigest(), card.hashed_fields())


def dump_weights(network: Network, half: bool = False) -> bytes:
    """Serialise a network's weights as safetensors, or as ONNX for an ONNX network.

    With ``half`` they are stored in fp16. Batch-norm statistics stay in fp32, as they can exceed the range of fp16.
    """
    from safetensors.torch import save

    from .onnx_network import OnnxNetwork

    if isinstance(network, OnnxNetwork):
        return network.graph.content
    state = {
        name: (tensor.half() if half and tensor.is_floating_point() and ".running_" not in name else tensor)
        for name, tensor in network.weights_to_save().items()
    }
    state = {name: tensor.cpu().contiguous() for name, tensor in state.items()}
    return save(state)


def save_model(folder: Path, card: ModelCard, weights: bytes) -> None:
    """Write the card and the weights through temporary files. Other files in ``folder`` are left alone."""
    card_path, weights_path = folder / CARD, folder / weights_name(card)
    with together(), staged(card_path) as card_file, staged(weights_path) as weights_file, writing(folder):
        weights_file.write_bytes(weights)
        write_card(card, card_file)


def finished_card(folder: Path, job: str, wanted: str, overwrite: bool, weights: str = WEIGHTS) -> ModelCard | None:
    """Return the card in ``folder`` if that model is already the result of this job, and otherwise None.

    Args:
        folder: The job's output folder.
        job: The section of the card that the job writes: ``training``, ``calibration`` or ``importing``.
        wanted: The signature of the job's inputs and options, which that section must hold.
        overwrite: Whether another model in the folder may be replaced.
        weights: The name of the weights file.

    Raises:
        MapTriageError: The folder holds files of another model, and ``overwrite`` is false.
    """
    present = [(folder / name).exists() for name in (CARD, weights)]
    try:
        card = _built(_stored_model(ModelSource(folder))).card if all(present) else None
    except MapTriageError:
        card = None
    if card and getattr(card, job).get("signature") == wanted:
        return card
    if any(present) and not overwrite:
        raise MapTriageError("output_exists", path=folder)
    return None
