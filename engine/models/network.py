"""What every architecture offers: a trunk, then dropout, then a head."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

if TYPE_CHECKING:
    from .card import ModelCard

Features = tuple[Tensor, ...]


class Network(nn.Module):
    """A segmentation network cut at its one MC-dropout layer (section 3.3 of the paper).

    Nothing before that layer is random at inference, so MC passes share one run of the trunk. ``body`` is the
    library's own module.
    """

    has_passes: ClassVar[bool] = True
    """False for a network that cannot be cut before its last layer."""
    aligned_corners: ClassVar[bool] = True
    """How the head enlarges the result of a convolution that is its last layer. It does so bilinearly."""
    body: Any
    mean: Tensor
    std: Tensor

    def __init__(self, card: ModelCard) -> None:
        """With fresh weights. It touches neither the disk nor the internet."""
        super().__init__()
        self.card = card
        self.dropout = card.dropout
        self.body = self.build()
        self.register_buffer("mean", torch.tensor(card.normalisation.mean).view(-1, 1, 1))
        self.register_buffer("std", torch.tensor(card.normalisation.std).view(-1, 1, 1))

    def build(self) -> nn.Module:
        raise NotImplementedError

    def pretrain(self, backbone: str, revision: str) -> None:
        """Take the published weights of ``backbone``, for all but the last layer."""
        raise NotImplementedError

    def last_layer(self) -> nn.Conv2d | nn.Linear:
        """The layer after the dropout. Its first outputs are the legend's classes."""
        raise NotImplementedError

    def trunk(self, pixels: Tensor) -> Features:
        """From a batch in 0–1 whose sides are multiples of 32. Dropout acts on the first of the features."""
        raise NotImplementedError

    def head(self, *features: Tensor) -> Tensor:
        """Logits at the size of the input."""
        raise NotImplementedError

    def stored(self) -> dict[str, Tensor]:
        """The weights as a model folder has them."""
        return dict(self.body.state_dict())

    def restore(self, weights: Mapping[str, Tensor]) -> None:
        """Take all of the stored ``weights``, or raise."""
        self.body.load_state_dict(weights)

    def normalise(self, pixels: Tensor) -> Tensor:
        return ((pixels - self.mean) / self.std).contiguous(memory_format=torch.channels_last)

    def drop(self, features: Tensor) -> Tensor:
        return functional.dropout(features, self.dropout, self.training)

    def forward(self, pixels: Tensor) -> Tensor:
        first, *others = self.trunk(pixels)
        return self.head(self.drop(first), *others)

    def learn(self, pixels: Tensor, labels: Tensor) -> tuple[Tensor, Tensor | None]:
        """The logits, and the architecture's native loss unless that is their cross-entropy."""
        return self(pixels), None
