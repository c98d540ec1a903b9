"""What every architecture offers: a trunk, then dropout, then a head."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from .card import Card


class Network(nn.Module):
    """A segmentation network cut at its one MC-dropout layer (section 3.3 of the paper).

    Nothing before that layer is random at inference, so MC passes share one run of the trunk. ``body`` is the
    library's own module, and its state dict is what a model folder stores.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, body: nn.Module, card: Card) -> None:
        super().__init__()
        self.body = body
        self.dropout = card.dropout
        self.register_buffer("mean", torch.tensor(card.normalisation.mean).view(-1, 1, 1))
        self.register_buffer("std", torch.tensor(card.normalisation.std).view(-1, 1, 1))

    def normalise(self, pixels: Tensor) -> Tensor:
        return ((pixels - self.mean) / self.std).contiguous(memory_format=torch.channels_last)

    def trunk(self, pixels: Tensor) -> Tensor:
        """The features that dropout acts on, from a batch in 0–1 whose sides are multiples of 32."""
        raise NotImplementedError

    def head(self, features: Tensor) -> Tensor:
        """Logits at the size of the input."""
        raise NotImplementedError

    def forward(self, pixels: Tensor) -> Tensor:
        return self.head(functional.dropout(self.trunk(pixels), self.dropout, self.training))
