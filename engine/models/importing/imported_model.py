"""The description of a model that every importer returns, and helpers for building it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from ..card import Normalisation
from ..onnx_network import Graph

Weights = dict[str, Tensor]


@dataclass(frozen=True)
class ImportedModel:
    """What an importer read from another library's files.

    An importer that cannot interpret its source raises ``ValueError`` with the cause instead.
    """

    library: str
    layout: dict[str, Any]
    """The fields of the model card that the source determines, such as ``architecture`` and ``backbone``."""
    weights: Weights | Graph
    outputs: int
    """The number of classes that the last layer scores. One means a sigmoid, which gives two classes."""
    normalisation: Normalisation
    normalisation_stated: bool
    """False if the normalisation had to be assumed."""
    names: Any = None
    """The class names by index, as the source has them."""
    head_dropout: float = 0.0
    """The rate of the dropout that training had before the last layer, where the source shows one."""
    rescaled: bool = False
    """Whether the source's outputs are not the probabilities of classes that exclude each other."""
    unusable_threshold: str = ""
    """The decision threshold that the source states, if it cannot be used."""


def per_band(mean: Any, std: Any, bands: int, scale: float = 1.0) -> Normalisation:
    """Return the normalisation for pixels in 0–1, from statistics of pixels that range from 0 to ``scale``.

    A single mean or standard deviation applies to all bands.
    """
    parts = [np.asarray(values, float).reshape(-1) for values in (mean, std)]
    if any(len(values) not in (1, bands) for values in parts):
        raise ValueError(f"it takes {bands} bands, and states {len(parts[0])} means and {len(parts[1])} deviations")
    means, deviations = ((np.broadcast_to(values, bands) / scale).tolist() for values in parts)
    return Normalisation(mean=means, std=deviations)


def names_in_order(names: Mapping[Any, Any] | Sequence[Any]) -> list[str]:
    """Return the class names in the order of the outputs, from a list or from a mapping by index."""
    if isinstance(names, Mapping):
        by_index = {int(index): name for index, name in names.items()}
        if sorted(by_index) != list(range(len(names))):
            raise ValueError("its class names are not numbered from 0 without a gap")
        names = [by_index[index] for index in range(len(names))]
    if not isinstance(names, (list, tuple)) or not all(isinstance(name, (str, int)) for name in names):
        raise ValueError("its class names are no list of names")
    return [" ".join(str(name).split()) for name in names]
