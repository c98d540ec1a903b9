"""Reading checkpoint files as plain tensors, without running any code from them."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from ...errors import MapTriageError
from ...files.paths import unreadable
from ..sources import LIBRARY_WEIGHTS, WEIGHTS, ModelSource
from .imported_model import Weights

LIMIT_MB = 4000
SMP_HEAD, DPT_HEAD = "segmentation_head.0", "segmentation_head.head.4"
SEGFORMER_HEAD, MASK2FORMER_HEAD = "decode_head.classifier", "class_predictor"
_WRAPPERS = ("state_dict", "model_state_dict", "model_state", "model", "net", "module", "weights")
_UNUSED = re.compile(r"^classification_head\.|\.relative_position_index$")
"""Weights to ignore: smp's head for whole-image labels, and a Swin index that transformers 4 saved but is derived."""


def require_at_most(path: Path, limit_mb: int) -> None:
    """Raise ``MapTriageError`` if the file is larger than ``limit_mb`` megabytes."""
    if path.stat().st_size > limit_mb * 1_000_000:
        raise MapTriageError("file_too_large", path=path, limit=limit_mb)


def read_checkpoint(path: Path) -> Weights:
    """Return the state dict in a safetensors or ``torch.save`` file, also if it is nested under a common key."""
    content = _load(path)
    while isinstance(content, Mapping) and (
        keys := [key for key in _WRAPPERS if isinstance(content.get(key), Mapping)]
    ):
        content = content[keys[0]]
    if not isinstance(content, Mapping) or not content or not all(isinstance(x, Tensor) for x in content.values()):
        raise ValueError("it holds no state dict")
    return {str(name): tensor.detach() for name, tensor in content.items()}


def _load(path: Path) -> Any:
    try:
        require_at_most(path, LIMIT_MB)
        with path.open("rb") as file:
            is_safetensors = file.read(9)[8:] == b"{"
    except OSError as error:
        raise unreadable(path, error) from error
    try:
        if is_safetensors:
            return safetensors.torch.load(path.read_bytes())
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore")
            return torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:  # A damaged file fails anywhere in the unpickler, with any type of error.
        if needed := re.search(r"GLOBAL ([\w.]+)|(TorchScript)", str(error)):
            raise MapTriageError("import_code", path=path, name=needed[1] or needed[2]) from error
        raise ValueError(f"{path.name} is damaged, or is no file of weights") from error


def published_weights(source: ModelSource) -> Weights:
    """Return the weights that ``save_pretrained`` wrote, in one file or in shards."""
    for name in LIBRARY_WEIGHTS:
        if path := source.file(name):
            return without_unused(read_checkpoint(path))
        if index := source.json(f"{name}.index.json"):
            shards = sorted(set(index["weight_map"].values()))
            if not all(re.fullmatch(r"\w[\w.-]*", shard) for shard in shards):
                raise ValueError("its index names weights outside its folder")
            parts = [read_checkpoint(source.required(shard)) for shard in shards]
            return without_unused({key: tensor for part in parts for key, tensor in part.items()})
    raise MapTriageError("not_a_model", path=source.path, file=WEIGHTS)


def without_unused(weights: Weights) -> Weights:
    """Return the weights without those that a MapTriage network does not have."""
    return {name: tensor for name, tensor in weights.items() if not _UNUSED.search(name)}


def expand_binary_head(weights: Weights, head: str) -> tuple[Weights, int]:
    """Return the weights with at least two classes in the last layer ``head``, and its original number of outputs.

    A layer with a single output z gets a zero output before it, since the softmax of 0 and z gives the sigmoid of z.
    """
    if f"{head}.weight" not in weights:
        raise ValueError(f"it has no segmentation head: {head} is missing")
    outputs = len(weights[f"{head}.weight"])
    binary_head = {name: tensor for name, tensor in weights.items() if name.startswith(f"{head}.") and outputs == 1}
    return {**weights, **{name: torch.cat([torch.zeros_like(x), x]) for name, x in binary_head.items()}}, outputs
